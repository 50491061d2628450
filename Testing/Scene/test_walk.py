"""For a longer walk, set SEAC_WALK to a seed and a number of steps, such as "7 3000"."""

import os
from functools import partial

from scenes import reopen
from walk import walk


def test_nothing_misleads_whatever_the_order_of_actions(workspace, tmp_path):
    seed, steps = map(int, os.environ.get("SEAC_WALK", "1 350").split())
    done = walk(workspace, workspace.settle, partial(reopen, workspace), tmp_path, seed, steps)
    assert done.total() == steps
    assert done["save"]
