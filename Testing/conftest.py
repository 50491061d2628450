import os
import shutil
from pathlib import Path

import pytest
from cohorts import edit_case, write_cohort
from hypothesis import settings
from remembering import remember_steps
from threadpoolctl import threadpool_limits

from SEACLib.cohort import Workers, read_cases, run_batch
from SEACLib.errors import NoLesionError

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")

LONGEST = ("Desktop", "Scene", "cohort", "test_docs.py", "segmentation", "cli", "test_wheel.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests share a process and so their exams. The longest start first, so that all end together."""

    def group(item):
        return item.path.name if item.path.parent.name in ("Testing", "Library") else item.path.parent.name

    items.sort(key=lambda item: (*LONGEST, group(item)).index(group(item)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Around a test and the fixtures that it sets up, whatever their scope."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        remember_steps(monkeypatch, item.path)
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The tests run in parallel, where the threads of linear algebra only get in each other's way."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def refusing_method(monkeypatch):
    """A later method, which gives none of the stored outlines."""

    def refuse(*_arguments):
        raise NoLesionError("This method refuses every click.")

    monkeypatch.setattr("SEACLib.segmentation.segmenter._method", refuse)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public exams and format samples, whose licences keep them out of the repository."""
    folder = Path(os.environ.get("SEAC_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real data are absent: set SEAC_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def finished_cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    edit_case(write_cohort(folder, 3), 2, i="-1")
    run_batch(read_cases(folder / "cases.csv"), folder / "out", workers=Workers(1))
    return folder


@pytest.fixture
def batch_folder(finished_cohort, tmp_path):
    """The results of three cases, of which the last failed. The case list and the exams lie beside them."""
    return shutil.copytree(finished_cohort, tmp_path, dirs_exist_ok=True) / "out"
