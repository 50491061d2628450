import inspect
import re
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import SEACLib
from SEACLib import Box, Clicks, Grid, Lesion, Region, SEACError, Segmenter, Series, Settings, io
from SEACLib.errors import WrongTypeError
from SEACLib.evaluation import agreement, compare
from SEACLib.measurement import measure, measure_parenchyma, subtraction
from SEACLib.report import render_report
from SEACLib.results import write_result

GRID = Grid((6, 5, 4))
ARRAY = np.ones(GRID.shape, np.int16)
IMAGE = sitk.GetImageFromArray(ARRAY)
SERIES = Series([ARRAY, 2 * ARRAY], GRID)
REGION = Region.from_mask(ARRAY, GRID)

PACKAGE_TABLE = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8").partition("| Package |")[2]
PACKAGES = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*?\|", PACKAGE_TABLE, re.MULTILINE)))
MISTAKEN = re.compile(r"\b(Series|Region|Lesion|Entry|Grid|Paths?|PathLike|Case)\b")


def public_functions():
    """Those of the packages that the manual lists, and the methods of their classes."""
    for module in (SEACLib, *(import_module(f"SEACLib.{name}") for name in (*PACKAGES, "cohort.study"))):
        for thing in map(partial(getattr, module), module.__all__):
            members = [getattr(thing, name) for name in vars(thing) if name[0] != "_"] if inspect.isclass(thing) else []
            yield from filter(inspect.isfunction, (getattr(each, "__func__", each) for each in (thing, *members)))


def test_every_public_function_refuses_anything_else_for_a_series_a_region_or_a_path():
    refusing, lax = set(), set()
    for function, wrong in product(set(public_functions()), (ARRAY, IMAGE, [IMAGE])):
        for name, parameter in inspect.signature(function).parameters.items():
            if MISTAKEN.search(str(parameter.annotation)):
                try:
                    function(**{name: wrong})
                except TypeError as error:
                    (refusing if isinstance(error, WrongTypeError) else lax).add(function.__qualname__)
                else:
                    lax.add(function.__qualname__)
    assert not lax, "these need @checked, from SEACLib.arguments"
    assert {"segment", "read_region", "measure", "Entry.of", "Review.correct", "run_study"} <= refusing


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: SEACLib.segment(ARRAY, [(1, 1, 1)]), r"a Series for 'series', not an array.\n.*Series\(phases"),
        (lambda: SEACLib.segment(IMAGE, [(1, 1, 1)]), r"not a SimpleITK image.\n.*series_from_sitk"),
        (lambda: SEACLib.find([IMAGE, IMAGE]), r"not a list.\n.*series_from_sitk"),
        (lambda: SEACLib.prepare("exam.nrrd"), r"not a string.\n.*read_series"),
        (lambda: Segmenter(Path("exam")), r"^Segmenter takes a Series.*not a path.\n.*read_series"),
        (lambda: subtraction(SEACLib.prepare(SERIES)), "prepared from"),
        (lambda: SEACLib.segment(SERIES, (1, 1, 1)), "Put it in a list"),
        (lambda: SEACLib.segment(SERIES, [(1, 1, 1)], settings="paper"), "Settings.from_preset"),
        (lambda: SEACLib.segment(SERIES, [(1, 1, 1)], limit=((0, 0, 0), (2, 2, 2))), "Box.spanning"),
        (lambda: Segmenter(SERIES).evolve([(1, 1, 1)], Settings()), r"SEACLib.Clicks\(include"),
        (lambda: Segmenter(SERIES).correct(REGION, Clicks(), Settings()), "Lesion.of"),
        (lambda: measure(SERIES, ARRAY > 0), "Region.from_mask"),
        (lambda: measure(REGION, SERIES), "order of the arguments: series, region"),
        (lambda: measure(SERIES, None), "not None"),
        (lambda: compare(REGION, IMAGE), "'reference'.*\n.*region_from_sitk"),
        (lambda: compare("mask.nii", REGION), "read_region"),
        (lambda: agreement({"A": REGION, "B": ARRAY}), "not a dict that holds an array.\n.*from_mask"),
        (lambda: measure_parenchyma(SERIES, REGION), "Put it in a list"),
        (lambda: render_report(SERIES, [Lesion.of(REGION)]), "holds a Lesion.\n.*Entry.of"),
        (lambda: write_result("out", SERIES, ARRAY), "from_mask"),
        (lambda: Settings(alpha="1.6"), r"a number for 'alpha', not a string.\nSee help\(Settings\)"),
        (lambda: SEACLib.prepare(SERIES).curves(REGION), "Give region.box"),
        (lambda: REGION | ARRAY, "from_mask"),
        (lambda: Region.from_mask(IMAGE, GRID), "region_from_sitk"),
        (lambda: Region.from_mask(ARRAY, SERIES), "series.grid"),
        (lambda: Series([IMAGE, IMAGE], GRID), "series_from_sitk"),
        (lambda: SEACLib.read_series(IMAGE), "takes a path, or a list.*\n.*series_from_sitk"),
        (lambda: io.read_region("mask.nii", SERIES), "series.grid"),
        (lambda: io.write_region("mask.nii", REGION), "order of the arguments: region, path"),
        (lambda: io.series_from_sitk("exam.nrrd"), "ReadImage"),
        (lambda: io.series_from_sitk(iter([ARRAY, ARRAY])), "array_to_sitk"),
    ],
)
def test_the_error_names_the_remedy_in_two_lines(call, message):
    with pytest.raises(TypeError, match=message) as raised:
        call()
    assert isinstance(raised.value, SEACError)
    assert len(str(raised.value).splitlines()) == 2


def test_what_python_users_take_for_the_same_passes():
    series = Series(np.stack(SERIES.phases), GRID, times_s=np.array([0, 60]), pre_contrast=np.int64(1))
    assert series.times_s == (0, 60)
    assert Series(iter(SERIES.phases), GRID).digests == SERIES.digests
    assert Clicks(np.array([[1.0, 2, 3]]), [[np.int16(3), 2, 1]]) == Clicks(((1, 2, 3),), ((3, 2, 1),))
    assert Region(GRID, Box.spanning((1, 1, 1)), [[[1]]]).voxel_count == 1
