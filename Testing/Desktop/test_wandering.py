"""Six exams, and actions in an order that nobody chose. SEAC_WALK="seed steps" asks for another walk."""

import os

import numpy as np
from desktop_exams import reopen
from desktop_user import User
from walk import walk


def _number(text):
    return float(text.removeprefix("no residual").split(" ")[0] or 0)


def test_nothing_misleads_on_a_random_walk(user: User, tmp_path):
    user.find("followUpSection").collapsed = False
    workspace, table = user.workspace, user.find("findings")

    def settle():
        """The walk checks the scene, and this the panel."""
        user.wait()
        if not workspace.attention.isActive:
            return
        reading = workspace.reading
        lesions = reading.exam.lesions if reading else []
        assert [table.item(row, 0).text() for row in range(table.rowCount)] == [lesion.title for lesion in lesions]
        for row, lesion in enumerate(lesions):
            found = reading.measuring.of(lesion)
            volume, diameter = (_number(table.item(row, column).text()) for column in (1, 3))
            assert abs(volume - (lesion.region.volume_ml if lesion.region else 0)) <= 0.0051
            assert abs(diameter - (found.size.longest_diameter_mm if found else 0)) <= 0.051
        course, changes = reading and reading.changes.course, user.find("changes")
        volumes = [_number(changes.item(1, column).text()) for column in (1, 2)] if changes.rowCount else [0, 0]
        assert np.allclose(volumes, [each.volume_ml for each in course.visits[-2:]] if course else 0, atol=0.0051)
        assert user.find("exam").currentText.partition(" · ")[0] == (workspace.exam.name if workspace.exam else "")

    seed, steps = map(int, os.environ.get("SEAC_WALK", "0 120").split())
    print(walk(workspace, settle, lambda path: reopen(user, path), tmp_path, seed, steps))
