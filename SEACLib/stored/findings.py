"""A finding without its voxels, as results, reviews, outline files and scenes all hold it."""

from __future__ import annotations

import base64
import math
import zlib
from pathlib import Path

from SEACLib.clicks import Clicks, Intent, Stroke
from SEACLib.geometry import Box, Grid
from SEACLib.lesion import Doubt, Drawing, FtvRule, Lesion, Lineage, Origin
from SEACLib.region import Region
from SEACLib.settings import Settings
from SEACLib.stored.formats import Format, Json


def _from_version_1(record: Json, _folder: Path) -> Json:
    return record | {"ftv": {"box": None, "enhancement_percent": 70.0, "background_percent": 60.0}, "beyond_ml": 0.0}


def _from_version_2(record: Json, _folder: Path) -> Json:
    return record | {"lineage": None}


_UPGRADES = {1: _from_version_1, 2: _from_version_2}
FINDING = Format("finding", 3, "Restore the file from a backup.", _UPGRADES, key="finding_version")
FINDING_KEYS = (
    *(FINDING.key, "id", "name", "origin", "method_version", "clicks", "settings", "doubts"),
    *("single_slice", "ftv", "beyond_ml", "outline_sha256", "drawing", "lineage"),
)
SETTING_KEYS = (
    "preset",
    "representation",
    "alpha",
    "beta",
    "zeta",
    "sigma",
    "single_slice",
    "max_window_mm",
    "bias_correction",
)


def finding_record(lesion: Lesion) -> Json:
    drawing, lineage = lesion.drawing, lesion.lineage
    return FINDING.stamped(
        {
            "id": lesion.id,
            "name": lesion.name,
            "origin": lesion.origin.value,
            "method_version": lesion.method_version,
            "clicks": clicks_record(lesion.clicks),
            "settings": lesion.settings and settings_record(lesion.settings),
            "doubts": [doubt.name.lower() for doubt in lesion.doubts],
            "single_slice": lesion.single_slice,
            "ftv": ftv_record(lesion.ftv),
            "beyond_ml": lesion.beyond_ml,
            "outline_sha256": lesion.digest,
            "drawing": drawing and _region_record(drawing.region) | {"clicks": clicks_record(drawing.clicks)},
            "lineage": lineage and _lineage_record(lineage),
        }
    )


def restore_finding(record: Json | str, region: Region, name: str = "The finding") -> Lesion:
    """The finding with these voxels. If they are not those that it was stored with, it has been edited by hand."""
    region = region.trimmed()
    with FINDING.opened(record, name) as stored:
        drawing, lineage = stored["drawing"], stored["lineage"]
        lesion = Lesion(
            region.grid,
            region.box,
            region.inside,
            id=str(stored["id"]),
            name=str(stored["name"]),
            origin=Origin(stored["origin"]),
            clicks=restore_clicks(stored["clicks"]),
            settings=stored["settings"] and restore_settings(stored["settings"]),
            method_version=stored["method_version"],
            doubts=tuple(doubt for doubt in Doubt if doubt.name.lower() in stored["doubts"]),
            single_slice=bool(stored["single_slice"]),
            ftv=restore_ftv(stored["ftv"]),
            beyond_ml=float(stored["beyond_ml"]),
            drawing=drawing and Drawing(restore_stroke(drawing).on(region.grid), restore_clicks(drawing["clicks"])),
            lineage=lineage and _restore_lineage(lineage, region.grid),
        )
        return lesion if stored["outline_sha256"] in (None, lesion.digest) else lesion.redrawn(region)


def first_release_finding(id: str, name: str, clicks: Json | None, settings: Json | None, doubts: list[str]) -> Json:
    """The record of a finding of which version 1 of a result or a scene holds this much."""
    is_clicked = bool(clicks and clicks["include"])
    return {
        FINDING.key: 1,
        "id": id,
        "name": name,
        "origin": "computed" if is_clicked else "drawn",
        "method_version": 1 if is_clicked else None,
        "clicks": clicks or {"include": [], "exclude": [], "limit": None},
        "settings": settings if is_clicked else None,
        "doubts": [doubt.lower() for doubt in doubts],
        "single_slice": bool(is_clicked and settings and settings["single_slice"]),
        "outline_sha256": None,
        "drawing": None,
    }


def clicks_record(clicks: Clicks) -> Json:
    record = {"include": clicks.include, "exclude": clicks.exclude, "limit": clicks.limit and _box_record(clicks.limit)}
    return record | ({"strokes": list(map(stroke_record, clicks.strokes))} if clicks.strokes else {})


def restore_clicks(record: Json) -> Clicks:
    limit, strokes = record["limit"] and _restore_box(record["limit"]), map(restore_stroke, record.get("strokes", ()))
    return Clicks(record["include"], record["exclude"], limit, tuple(strokes))


def stroke_record(stroke: Stroke) -> Json:
    bits = base64.b64encode(zlib.compress(stroke.bits)).decode()
    return {"intent": stroke.intent.value, **_box_record(stroke.box), "bits": bits}


def restore_stroke(record: Json) -> Stroke:
    box = _restore_box(record)
    try:
        bits = zlib.decompressobj().decompress(base64.b64decode(record["bits"]), math.prod(box.size) // 8 + 1)
    except zlib.error as error:
        raise ValueError("the bits are damaged") from error
    return Stroke(Intent(record["intent"]), box, bits)


def settings_record(settings: Settings) -> Json:
    return {key: getattr(settings, key) for key in SETTING_KEYS}


def restore_settings(record: Json) -> Settings:
    return Settings(**{key: record[key] for key in SETTING_KEYS})


def ftv_record(rule: FtvRule) -> Json:
    thresholds = {"enhancement_percent": rule.enhancement_percent, "background_percent": rule.background_percent}
    return {"box": rule.box and _box_record(rule.box), **thresholds}


def restore_ftv(record: Json) -> FtvRule:
    box = record["box"] and _restore_box(record["box"])
    return FtvRule(box, record["enhancement_percent"], record["background_percent"])


def _lineage_record(lineage: Lineage) -> Json:
    known = {"is_aligned": lineage.is_aligned, "is_whole": lineage.is_whole}
    return {"track": lineage.track, "earlier": lineage.earlier, "bed": _region_record(lineage.bed), **known}


def _restore_lineage(record: Json, grid: Grid) -> Lineage:
    bed, is_aligned, is_whole = restore_stroke(record["bed"]).on(grid), record["is_aligned"], record["is_whole"]
    return Lineage(str(record["track"]), str(record["earlier"]), bed, bool(is_aligned), bool(is_whole))


def _region_record(region: Region) -> Json:
    return stroke_record(Stroke.of(Intent.INCLUDE, region))


def _box_record(box: Box) -> Json:
    return {"start": box.start, "stop": box.stop}


def _restore_box(record: Json) -> Box:
    return Box(record["start"], record["stop"])
