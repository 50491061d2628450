"""A test file here that imports ``desktop_user`` runs inside one Slicer, which need not have pytest.

Each of its tests takes the `User` first. Any other argument is a fixture whose value is JSON or a path.
"""

import ast
from inspect import Parameter, Signature

import desktop
import pytest
from models import write_model


@pytest.fixture(scope="session")
def needs_desktop():
    if reason := desktop.why_unavailable():
        pytest.skip(reason)


@pytest.fixture(scope="session")
def in_slicer(needs_desktop):
    with desktop.application() as call:
        yield call


@pytest.fixture(autouse=True)
def remembered_steps():
    """In place of the suite's, which needs a module. These files are imported in Slicer, which does all the work."""


@pytest.fixture
def model_file(tmp_path):
    return write_model(tmp_path, "all")


def pytest_pycollect_makemodule(module_path, parent):
    if "from desktop_user import" in module_path.read_text(encoding="utf-8"):
        return InSlicer.from_parent(parent, path=module_path)
    return None


class InSlicer(pytest.File):
    def collect(self):
        for node in ast.parse(self.path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith("test_"):
                fixtures = [argument.arg for argument in node.args.args[1:]]
                yield pytest.Function.from_parent(self, name=node.name, callobj=_proxy(self.path, node.name, fixtures))


def _proxy(path, name, fixtures):
    def test(in_slicer, **arguments):
        in_slicer(path, name, **arguments)

    test.__signature__ = Signature([Parameter(each, Parameter.KEYWORD_ONLY) for each in (*fixtures, "in_slicer")])
    return test
