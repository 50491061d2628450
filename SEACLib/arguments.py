"""The one check of the types that the public functions are given. It reads their annotations.

It is as lenient as Python's users expect: any number does for a number, and a list or an array for a tuple. Values,
lengths and shapes are for the functions themselves to check.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache, wraps
from itertools import chain, repeat
from numbers import Real
from os import PathLike
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import ArrayLike, NDArray

from SEACLib.errors import WrongTypeError

_Target = TypeVar("_Target", bound=Callable[..., Any])

_ARRAY, _IMAGE, _PATH = "an array", "a SimpleITK image", "a path"
_NOUNS: dict[type, str] = {NoneType: "None", str: "a string", PathLike: _PATH, np.ndarray: _ARRAY, Real: "a number"}
_ABSTRACT: dict[object, str] = {Iterable: "a list", Mapping: "a dict", Callable: "a function"}
_REMEDIES: dict[str, dict[str | None, str]] = {
    "a Series": {
        _ARRAY: "Make one with SEACLib.Series(phases, SEACLib.Grid(size, spacing)).",
        _IMAGE: "Convert it with SEACLib.io.series_from_sitk(images).",
        "a PreparedExam": "Give the series that it was prepared from.",
        "an Exam": "Give exam.series.",
        None: "Read one with SEACLib.read_series(path).",
    },
    "a Region": {
        _ARRAY: "Make one with SEACLib.Region.from_mask(array, series.grid).",
        _IMAGE: "Convert it with SEACLib.io.region_from_sitk(image, series.grid).",
        None: "Read one with SEACLib.io.read_region(path, series.grid).",
    },
    "a Lesion": {None: "Make one with SEACLib.Lesion.of(region)."},
    "a Grid": {None: "Give series.grid, or make one with SEACLib.Grid(size, spacing)."},
    "a Box": {
        "a Region": "Give region.box.",
        "a Lesion": "Give lesion.box.",
        None: "Make one with SEACLib.Box.spanning([first_voxel, last_voxel]).",
    },
    "a Clicks": {None: "Make one with SEACLib.Clicks(include=[(i, j, k)])."},
    "a Settings": {None: "Make one with SEACLib.Settings(...) or SEACLib.Settings.from_preset(name)."},
    "a Segmenter": {None: "Make one with SEACLib.Segmenter(series)."},
    "an Entry": {None: "Make one with SEACLib.report.Entry.of(series, lesion)."},
    "a Case": {None: "Read the list with SEACLib.cohort.read_cases(path)."},
    "a Model": {None: "Load one with SEACLib.classification.load_model(path)."},
    _ARRAY: {
        _IMAGE: "Convert it with series_from_sitk or region_from_sitk, which are in SEACLib.io.",
        "a Region": "Give region.mask.",
        "a Lesion": "Give lesion.mask.",
        "a Series": "Give one of series.phases.",
    },
    _IMAGE: {
        _ARRAY: "Convert it with SEACLib.io.array_to_sitk(array, grid).",
        None: "Read one with SimpleITK.ReadImage(path).",
    },
    _PATH: {
        _ARRAY: "For arrays there are SEACLib.Series(phases, grid) and SEACLib.Region.from_mask(array, grid).",
        _IMAGE: "For such images there are series_from_sitk and region_from_sitk in SEACLib.io.",
    },
}
"""By what is wanted, and then by what was given. None stands for anything else."""


def checked(target: _Target) -> _Target:
    """Makes a function raise `WrongTypeError` for an argument that its annotation rules out.

    Of a class, it checks the constructor, the public methods and the operators on sets.
    """
    if not isinstance(target, type):
        return cast(_Target, _guarded(target))
    for name, member in list(vars(target).items()):
        if not name.startswith("_") or name in ("__init__", "__or__", "__and__", "__sub__"):
            if isinstance(member, staticmethod | classmethod):
                setattr(target, name, type(member)(_guarded(member.__func__)))
            elif inspect.isfunction(member):
                setattr(target, name, _guarded(member))
    return target


def _guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        names, hints = _parameters(function)
        for name, value in chain(zip(names, args, strict=False), kwargs.items()):
            if name in hints and _misfit(value, hints[name]):
                raise _refusal(function, name, dict(zip(names, args, strict=False)) | kwargs)
        return function(*args, **kwargs)

    return guarded


@cache
def _parameters(function: Callable[..., Any]) -> tuple[list[str], dict[str, Any]]:
    """The names of the positional parameters, and each parameter's type, unless that is imported for typing alone."""
    parameters = inspect.signature(function).parameters.values()
    hints: dict[str, Any] = {}
    for each in parameters:
        if each.annotation is not each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            with suppress(NameError):
                alone = SimpleNamespace(__annotations__={each.name: each.annotation})
                hints |= get_type_hints(alone, inspect.unwrap(function).__globals__)
    return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD], hints


def _misfit(value: Any, hint: Any) -> tuple[Any, Any] | None:
    """The value, or the item within it, that is not of its type, and that type. None if all fits."""
    if type(value) is hint:
        return None
    kind, arguments = _parts(hint)
    if kind is UnionType:
        misfits = []
        for option in arguments:
            if not (misfit := _misfit(value, option)):
                return None
            misfits.append(misfit)
        return next((misfit for misfit in misfits if misfit[0] is not value), (value, hint))
    if not _is_a(value, kind):
        return value, hint
    return next(filter(None, (_misfit(*pair) for pair in _items(value, kind, arguments))), None)


@cache
def _parts(hint: Any) -> tuple[type, tuple[Any, ...]]:
    """The class that stands for a type, and the types of its options or items."""
    kind = get_origin(hint) or hint
    if hint == ArrayLike or kind in (np.ndarray, NDArray):
        return np.ndarray, ()
    if kind in (Union, UnionType):
        return UnionType, get_args(hint)
    if kind in (tuple, list, set, frozenset, Sequence, Collection, Iterable):
        is_fixed = kind is tuple and ... not in get_args(hint)
        return (tuple, get_args(hint)) if is_fixed else (Iterable, get_args(hint)[:1])
    if kind in (dict, Mapping):
        return Mapping, get_args(hint)[1:]
    is_free = kind in (Any, bool, bytes) or not isinstance(kind, type) or issubclass(kind, Enum)
    return object if is_free else {int: Real, float: Real, Path: PathLike}.get(kind, kind), ()


def _is_a(value: Any, kind: type) -> bool:
    if kind is Real:
        return isinstance(value, Real) or getattr(value, "shape", None) == ()
    if kind is np.ndarray:
        return isinstance(value, Real | list | tuple | range) or (
            hasattr(value, "__array__") and not _is_image(type(value))
        )
    if kind in (tuple, Iterable):  # A string is iterable too, and so is an image: voxel by voxel.
        return isinstance(value, Iterable) and not isinstance(value, str) and not _is_image(type(value))
    return isinstance(value, str | PathLike if kind is PathLike else kind)


def _items(value: Any, kind: type, types: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
    """Each item of a container with its type. Those of a generator stay unseen, as looking would use them up."""
    if types and isinstance(value, Collection):
        items = value.values() if kind is Mapping and isinstance(value, Mapping) else value
        yield from zip(items, types if kind is tuple else repeat(types[0]), strict=False)


def _refusal(function: Callable[..., Any], name: str, given: dict[str, Any]) -> WrongTypeError:
    (names, hints), value = _parameters(function), given[name]
    culprit, hint = _misfit(value, hints[name]) or (value, hints[name])
    is_swapped = any(
        _misfit(given[other], hints[other]) and not _misfit(value, hints[other]) for other in given.keys() & hints
    )
    caller = function.__qualname__.removesuffix(".__init__")
    if is_swapped:
        remedy = f"Check the order of the arguments: {', '.join(each for each in names if each in hints)}."
    elif _parts(_options(hint)[0])[0] in (Iterable, tuple) and not _misfit([value], hints[name]):
        remedy = "Put it in a list, even if it is the only one."
    else:
        remedy = _remedy(culprit, hint) or f"See help({caller})."
    found = _noun(type(value)) + ("" if culprit is value else f" that holds {_noun(type(culprit))}")
    return WrongTypeError(f"{caller} takes {_described(hints[name])} for '{name}', not {found}.\n{remedy}")


def _remedy(value: Any, hint: Any) -> str | None:
    """That for the first type in a hint that has one, by the value or else by the first thing that it holds."""
    while isinstance(value, list | tuple) and value:
        value = value[0]
    kind, arguments = _parts(hint)
    remedies = _REMEDIES.get(_noun(kind), {})
    own = remedies.get(_noun(type(value)), remedies.get(None))
    return own or next(filter(None, (_remedy(value, each) for each in arguments)), None)


def _options(hint: Any) -> list[Any]:
    """Those of a union other than None. A string beside a path is that path."""
    options = [each for each in (get_args(hint) if _parts(hint)[0] is UnionType else [hint]) if each is not NoneType]
    has_path = any(_parts(each)[0] is PathLike for each in options)
    return [each for each in options if not (has_path and each is str)]


def _described(hint: Any) -> str:
    """Such as "a Region, or a list whose items are each a Region"."""

    def described(option: Any) -> str:
        kind, items = _parts(option)
        if kind is tuple:
            return f"({', '.join(map(_described, items))})"
        return _noun(kind) + "".join(f" whose items are each {_described(item)}" for item in items)

    return ", or ".join(map(described, _options(hint)))


def _noun(kind: type) -> str:
    if _is_image(kind):
        return _IMAGE
    if noun := _ABSTRACT.get(kind) or next((noun for base, noun in _NOUNS.items() if issubclass(kind, base)), None):
        return noun
    return f"{'an' if kind.__name__[0].lower() in 'aeiou' else 'a'} {kind.__name__}"


def _is_image(kind: type) -> bool:
    """Without importing SimpleITK."""
    return kind.__name__ == "Image" and kind.__module__.startswith("SimpleITK")
