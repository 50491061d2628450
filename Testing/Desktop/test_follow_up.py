"""From the demo's mass to its change, with the mouse."""

import qt
from desktop_exams import layers
from desktop_user import User, sliceWidget

from SEACLib.phantom import demo_exam, demo_visit


def test_the_demo_is_followed_corrected_unpaired_and_paired_again(user: User):
    user.press("demo")
    user.clickVoxel(demo_exam().click)
    earlier = user.workspace.exam
    user.press("demoVisit")
    user.press("follow")
    later, lesion = user.workspace.exam, user.workspace.lesion
    assert (later is not earlier, demo_visit().click in lesion.region) == (True, True)
    assert (layers("SEACbeside")[0], sliceWidget("SEACbeside").visible) == ("Early phase", True)

    def volumes():
        cells = next(cells for label, cells in user.rows("changes").items() if label.startswith("Volume"))
        return [float(cell.split(" ")[0]) for cell in cells]

    before, after, percent = volumes()
    assert abs(before - earlier.lesion.region.volume_ml) + abs(after - lesion.region.volume_ml) < 0.011
    assert abs(percent - 100 * (after / before - 1)) < 1
    user.press("nothingRemains")
    assert (volumes(), user.rows("findings")["Lesion 1"][0]) == ([before, 0, -100], "no residual")
    assert any("complete response" in label for label in user.rows("changes"))
    user.clickVoxel(demo_visit().click)
    assert 0.5 * after < volumes()[1] < 2 * after

    asked, canvas = (earlier.lesion.asked, lesion.asked), sliceWidget("SEACbeside").sliceView()
    user.drag(canvas, [(canvas.width / 2, canvas.height / 2)], modifiers=qt.Qt.ControlModifier)
    assert (user.workspace.exam, (earlier.lesion.asked, lesion.asked)) == (earlier, asked)
    assert volumes()[0] == before

    user.press("unpair")
    assert (user.find("changes").visible, sliceWidget("SEACbeside").visible) == (False, False)
    user.pick("exam", "after treatment")
    user.pick("earlierLesion", "Lesion 1")
    assert volumes()[0] == before
