from SEACLib.cli.main import main
from SEACLib.results import read_result


def test_the_demo_finds_its_lesion_and_its_files_give_the_same_result_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    demo = read_result("seac-demo")
    assert demo.record["comparison"]["dice"] > 0.85
    click = [str(index) for index in demo.clicks.seed]
    words = ["seac-demo/exam.seq.nrrd", "--ijk", *click, "--reference", "seac-demo/reference.seg.nrrd"]
    assert main(["segment", *words, "--out", "again"]) == 0
    assert read_result("again").record["comparison"] == demo.record["comparison"]
    assert main(["demo"]) == 1
