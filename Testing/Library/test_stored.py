"""Files as each version of the formats wrote them, with generated voxels. They must always open: never renew them."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pytest
from cohorts import edit_case, results
from stored import ball, lay_out

from SEACLib import Box, Clicks, FtvRule, SEACError, Segmenter, read_series
from SEACLib.classification import load_model
from SEACLib.cli.main import main
from SEACLib.cohort import Review, Verdict, Workers, read_cases, run_batch
from SEACLib.cohort.folder import BatchFolder
from SEACLib.features import Recipe, describe
from SEACLib.io import read_lesion, write_series
from SEACLib.io.tables import read_table
from SEACLib.results import read_finding, read_record, read_result, read_visits
from SEACLib.stored import is_same_exam

pytestmark = pytest.mark.usefixtures("refusing_method")


@pytest.fixture
def stored(tmp_path):
    return lay_out(tmp_path)


@pytest.fixture
def second(tmp_path):
    return lay_out(tmp_path, 2)


def test_a_result_opens_and_still_matches_its_exam(stored):
    result = read_result(stored / "batch" / "mass")
    assert (result.clicks.include, result.settings.alpha) == (((9, 9, 5),), 1.6)
    assert is_same_exam(read_record(stored / "batch" / "mass")["input"], read_series(stored / "exam.seq.nrrd"))


def test_a_reviewed_batch_opens_with_its_verdict_and_both_outlines(stored):
    review = Review(stored / "batch", stored / "cases.csv")
    grid = review.series("mass").grid
    assert (review.verdict("mass"), review.row("mass")["review_note"]) == (Verdict.CORRECTED, "too tight")
    assert (review.outline("mass", grid).voxel_count, review.automatic_outline("mass", grid).voxel_count) == (136, 149)


def test_a_result_is_reported_as_it_was_stored(stored):
    exam, out = str(stored / "exam.seq.nrrd"), stored / "again"
    assert main(["measure", exam, "--mask", str(stored / "batch/mass"), "--out", str(out), "--report"]) == 0
    before, after = read_record(stored / "batch/mass"), read_record(out)
    assert [after[key] for key in ("id", "clicks")] == [before[key] for key in ("id", "clicks")]
    assert after["settings"] | {"motion_correction": False} == before["settings"]
    assert "1.01 mL" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("change", ["nothing", "times", "saved again", "renamed"])
@pytest.mark.parametrize(("verdict", "voxels"), [("corrected", 136), ("accepted", 149), ("rejected", None)])
def test_a_rerun_keeps_the_decision_and_its_volume(stored, verdict, voxels, change):
    if verdict != "corrected":
        outline = hashlib.sha256((stored / "batch/mass/lesion.seg.nrrd").read_bytes()).hexdigest()
        record = {"format_version": 1, "verdict": verdict, "note": "too tight", "outline": outline}
        (stored / "batch/mass/review.json").write_text(json.dumps(record))
    series = read_series(stored / "exam.seq.nrrd")
    if change == "saved again":
        write_series(replace(series, phases=[phase.astype("f4") for phase in series.phases]), stored / "exam.seq.nrrd")
    edit_case(stored / "cases.csv", 0, **{"times": {"times_s": "0 60 300"}, "renamed": {"case": "new"}}.get(change, {}))
    for _round in range(2):
        run_batch(read_cases(stored / "cases.csv"), stored / "batch", workers=Workers(1))
        [row] = results(stored / "batch").values()
        assert (row["review"], row["review_note"]) == (verdict, "too tight")
        assert row["volume_ml"] == "" if voxels is None else row.number("volume_ml") == pytest.approx(voxels * 0.00675)


def test_an_earlier_batchs_descriptors_are_the_papers(tmp_path):
    manifest = lay_out(tmp_path, 2) / "batch/batch.json"
    manifest.write_text(manifest.read_text().replace('"descriptors": null', '"descriptors": "all"'))
    assert {each.descriptors for each in BatchFolder.open(manifest.parent).cases.values()} == {Recipe("paper", True)}


def test_a_model_gives_the_score_that_it_gave(stored):
    values = {"kinetic_haralick_entropy_c0": 1, "peak_grey_range_5": 2}
    assert load_model(stored / "model.json").score(values) == pytest.approx(0.742436918)


def test_a_model_of_the_first_definition_refuses_todays_descriptors_by_name(stored):
    found = describe(read_series(stored / "exam.seq.nrrd"), read_result(stored / "batch/mass"))
    with pytest.raises(
        SEACError, match=r"descriptor_definition 1, but these values are of 3.\nCompute the training table again"
    ):
        load_model(stored / "model.json").score(found.values)


@pytest.mark.parametrize("version", [1, 2])
def test_a_result_keeps_its_figures_under_the_keys_of_their_definitions(tmp_path, version):
    folder = lay_out(tmp_path, version) / "batch/mass"
    saved, record = json.loads((folder / "result.json").read_bytes())["measurements"], read_record(folder)
    size, kinetics = record["measurements"]["size"], record["measurements"]["kinetics"]
    for found in (record["figures"], size | kinetics):
        assert found["enhancing_volume_ml"] == saved["kinetics"]["ftv_ml"] > 0
        assert found["extent_mm"] == saved["size"]["longest_diameter_mm"] > 0
        assert (found["ftv_ml"], found["longest_diameter_mm"]) == (None, None)
    assert (record["figures_version"], read_result(folder).ftv) == (1, FtvRule())


@pytest.mark.parametrize("version", [1, 2])
def test_a_table_marks_earlier_figures_until_the_batch_is_run_again(tmp_path, version):
    def measured():
        return [row for row in read_table(tmp_path / "batch/results.csv").rows if row["volume_ml"]]

    lay_out(tmp_path, version)
    saved = {row["volume_ml"]: row["ftv_ml"] for row in measured()}
    review = Review(tmp_path / "batch", tmp_path / "cases.csv")
    review.accept(review.names[-1])
    for row in measured():
        assert (row["figures_version"], row["ftv_ml"], row["longest_diameter_mm"]) == ("1", "", "")
        assert row["enhancing_volume_ml"] == saved.get(row["volume_ml"], row["enhancing_volume_ml"]) != ""
    review.correct("mass", review.series("mass"), review.outline("mass", review.series("mass").grid))
    assert all(row["figures_version"] == ("2" if row["case"] == "mass" else "1") for row in measured())
    run_batch(read_cases(tmp_path / "cases.csv"), tmp_path / "batch", workers=Workers(1))
    assert {(row["figures_version"], round(row.number("ftv_ml") / 0.00675)) for row in measured()} == {("2", 136)}


@pytest.mark.parametrize("source", ["result", "outline file"])
def test_a_version_2_finding_opens_with_its_strokes_and_its_drawing(second, source):
    series, folder = read_series(second / "exam.seq.nrrd"), second / "result"
    lesion = read_result(folder) if source == "result" else read_lesion(folder / "lesion.seg.nrrd")
    assert is_same_exam(read_record(folder)["input"], series)
    assert (lesion.id, lesion.name, lesion.origin) == ("757cf7dc-d548-5e78-beb0-c5b00fbbb232", "Index", "drawn")
    assert (lesion.settings.beta, lesion.method_version) == (3.2, 1)
    assert replace(lesion.clicks, strokes=()) == Clicks([(9, 9, 5)], [(2, 2, 2)], Box((1, 1, 1), (18, 18, 10)))
    assert [stroke.intent for stroke in lesion.clicks.strokes] == ["include", "avoid"]
    strokes = [stroke.on(series.grid).mask for stroke in lesion.clicks.strokes]
    np.testing.assert_array_equal(strokes, [ball(6), ball(160) & ~ball(149)])
    np.testing.assert_array_equal(lesion.mask, ball(149))
    np.testing.assert_array_equal(Segmenter(series).correct(lesion, Clicks(), lesion.settings).mask, ball(160))


def test_a_version_2_result_is_reported_as_it_was_stored(second):
    exam, out = str(second / "exam.seq.nrrd"), second / "again"
    assert main(["measure", exam, "--mask", str(second / "result"), "--out", str(out), "--report"]) == 0
    before, after = read_result(second / "result"), read_result(out)
    assert (after.id, after.clicks, after.settings) == (before.id, before.clicks, before.settings)
    assert (after.digest, after.drawing.region.digest) == (before.digest, before.drawing.region.digest)
    assert read_record(second / "result")["figures"]["dice"] == pytest.approx(2 * 136 / (149 + 136))
    assert "1.01 mL" in (out / "report.html").read_text(encoding="utf-8")


def check_the_second_review(folder):
    review = Review(folder / "batch", folder / "cases.csv")
    grid = review.series("mass").grid
    found = {name: review.lesions(name, grid) for name in ("mass", "right", "wrong")}
    assert [(each.name, each.origin, each.voxel_count) for lesions in found.values() for each in lesions] == [
        ("Lesion", "edited", 136),
        ("Core", "drawn", 20),
        ("Lesion", "computed", 149),
        ("Lesion", "computed", 149),
    ]
    corrected = found["mass"][0]
    [stroke] = corrected.clicks.strokes
    assert (corrected.id, stroke.intent) == ("6478e949-648b-5875-b28f-40648c2e4d14", "avoid")
    np.testing.assert_array_equal(stroke.on(grid).mask, ball(149) & ~ball(136))
    np.testing.assert_array_equal(corrected.drawing.region.mask, ball(149))
    rows = read_table(folder / "batch/results.csv").rows
    assert [(row["case"], row["finding"], row["grade"], row["review"], row["review_note"]) for row in rows] == [
        ("mass", "", "2", "corrected", "too wide"),
        ("mass", "Core", "", "corrected", "too wide"),
        ("right", "", "3", "accepted", ""),
        ("wrong", "", "1", "rejected", "a vessel"),
    ]
    assert [float(row["volume_ml"] or 0) / 0.00675 for row in rows] == pytest.approx([136, 20, 149, 0])
    return review


def test_a_version_2_batch_opens_whole_and_takes_a_verdict(second):
    review = check_the_second_review(second)
    assert [(review.row(name)["status"], review.row(name)["error"]) for name in review.names] == [("ok", None)] * 3
    (second / "batch/results.csv").unlink()
    review.accept("right")
    check_the_second_review(second)


def test_a_rerun_keeps_every_decision_of_version_2(second):
    edit_case(second / "cases.csv", 0, times_s="0 60 300")
    result = run_batch(read_cases(second / "cases.csv"), second / "batch", workers=Workers(1))
    assert "Review decisions kept: 3." in result.notes
    check_the_second_review(second)


@pytest.fixture
def third(tmp_path):
    return lay_out(tmp_path, 3)


def test_a_version_3_result_opens_with_its_ftv_rule_and_its_exam_with_the_injection(third):
    series, lesion = read_series(third / "exam.seq.nrrd"), read_result(third / "result")
    assert (series.injection_s, series.notes) == (70, ("The scans were ordered by AcquisitionTime.",))
    assert (lesion.name, lesion.voxel_count, lesion.settings.beta, lesion.method_version) == ("Index", 149, 3.2, 2)
    assert lesion.ftv == FtvRule(Box((2, 2, 1), (17, 17, 10)), 80, 50)
    record = read_record(third / "result")
    assert is_same_exam(record["input"], series)
    assert (record["figures_version"], record["figures"]["ftv_ml"]) == (2, pytest.approx(136 * 0.00675))
    assert record["prepared"]["since_injection_s"] == [-25, 200, 560]


def test_a_version_3_batch_keeps_its_decisions_and_its_options_through_a_rerun(third):
    for _round in range(2):
        review = Review(third / "batch", third / "cases.csv")
        assert [review.verdict(name) for name in review.names] == [Verdict.CORRECTED, Verdict.ACCEPTED]
        assert [review.series(name).motion_correction for name in review.names] == [True, False]
        found = [review.lesions(name, review.series(name).grid)[0] for name in review.names]
        assert [(each.voxel_count, each.ftv.enhancement_percent) for each in found] == [(136, 70), (149, 80)]
        edit_case(third / "cases.csv", 0, times_s="0 60 300")
        run_batch(read_cases(third / "cases.csv"), third / "batch", workers=Workers(1))


def test_a_version_2_model_gives_the_score_that_it_gave(third):
    values = {"early_haralick_entropy_3mm": 1, "early_grey_range_5mm": 2, "descriptor_definition": 3}
    assert load_model(third / "model.json").score(values) == pytest.approx(0.289400481)


def test_a_finding_of_version_2_follows_none(third):
    lesion = read_result(third / "result")
    assert (lesion.lineage, lesion.track, read_record(third / "result")["lineage"]) == (None, lesion.id, None)


def test_a_version_4_result_that_is_gone_opens_with_all_its_visits(tmp_path):
    lay_out(tmp_path, 4)
    series, lesion = read_finding(tmp_path / "gone", read_series(tmp_path / "exam.seq.nrrd"))
    first, second = read_result(tmp_path / "result"), read_result(tmp_path / "followed")
    assert (lesion.is_gone, lesion.track, lesion.lineage.earlier) == (True, first.id, second.id)
    np.testing.assert_array_equal(lesion.site.mask, ball(149))
    visits = read_visits(tmp_path / "gone", series, lesion)
    assert [visit.volume_ml / 0.00675 for visit in visits] == pytest.approx([149, 37, 0])
    assert (visits[0].protocol, second.origin) == (visits[-1].protocol, "followed")


def test_a_version_4_batch_writes_its_changes_again(tmp_path):
    (lay_out(tmp_path, 4) / "batch/changes.csv").unlink()
    Review(tmp_path / "batch", tmp_path / "cases.csv").accept("followed")
    [row] = read_table(tmp_path / "batch/changes.csv").rows
    assert (row["visit"], row["review"], row["remarks"]) == ("day 42", "accepted", "")
    assert row.number("volume_percent") == pytest.approx(100 * (37 / 149 - 1))
