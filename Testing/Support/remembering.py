"""Many tests open the same few exams. The slow steps that depend on their arguments alone are done once for each.

A step is known by all the bytes of its arguments, and each caller gets a copy of its result. A step's own tests always
run it, and so do other processes: `test_workers.py` holds their files against this one's.
"""

from copy import deepcopy
from functools import cache, partial
from pkgutil import resolve_name
from types import SimpleNamespace

import joblib

_results = {}


def remember_steps(monkeypatch, test_file):
    """All but those that this file tests."""
    for tests, (remembering, *places) in _STEPS.items():
        for place in places if {test_file.name, test_file.parent.name}.isdisjoint(tests) else ():
            monkeypatch.setattr(f"SEACLib.{place}", partial(remembering, resolve_name(f"SEACLib.{place}")))


def _function(step, *arguments, **options):
    return _once(step, (arguments, options), partial(step, *arguments, **options))


def _tracker(kind, reference, detail):
    """It is built only for a phase that is new."""
    built, given = cache(partial(kind, reference, detail)), joblib.hash((reference, detail), "sha1")
    return SimpleNamespace(track=lambda phase: _once(kind, (given, phase), lambda: built().track(phase)))


def _once(step, arguments, work):
    if (key := (step, joblib.hash(arguments, "sha1"))) not in _results:
        _results[key] = work()
    return deepcopy(_results[key])


_STEPS = {
    ("anatomy",): (
        _function,
        "anatomy.anatomy.find_chest",
        "anatomy.nipple.find_nipple",
        "anatomy.breast.gland_shares",
    ),
    ("phantom",): (_function, "phantom.exam.make_exam", "phantom.pair.make_exam"),
    ("test_bias.py",): (_function, "preparation.prepared.estimate_bias"),
    ("test_motion.py", "test_preparing.py"): (_tracker, "preparation.motion.motion.Tracker"),
    ("report",): (_function, "report.overview.curve_chart", "report.document.curve_chart"),
}
"""By the folders or files of their own tests: how they are remembered, and where in SEACLib each is looked up."""
