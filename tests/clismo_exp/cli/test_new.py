from pathlib import Path

import pytest

import clismo

STUDIES = sorted((Path(__file__).parents[3] / "experiments/studies").rglob("*.csm"))
WITH_DATA = next(path for path in STUDIES if "column(" in path.read_text(encoding="utf-8"))


def test_the_starter_runs_without_warnings(clismo_cli):
    assert "clismo-exp run work/mine.csm" in clismo_cli("new", "work/mine").output
    model = clismo.load("work/mine.csm")
    assert not model.warnings
    assert model.run()["Desks.utilization"] == pytest.approx(2.5 / 3, abs=0.1)


@pytest.mark.parametrize("study", STUDIES, ids=lambda path: path.stem)
def test_a_bundled_study_is_copied_with_its_data(study, clismo_cli):
    clismo_cli("new", study.stem)
    assert Path(study.name).read_bytes() == study.read_bytes()
    clismo_cli("check", study.name)


def test_copies_share_their_data(clismo_cli):
    for name in "one", "two.csm":
        clismo_cli("new", name, "--from", WITH_DATA.stem)
    assert clismo.load("one.csm").data_files == clismo.load("two.csm").data_files


def test_nothing_is_overwritten(clismo_cli, tmp_path):
    (data, *_) = clismo.load(WITH_DATA).data_files
    for taken, name in ("mine.csm", "mine"), (data, WITH_DATA.stem):
        Path(taken).parent.mkdir(exist_ok=True)
        Path(taken).write_text("my own")
        before = set(tmp_path.rglob("*"))
        assert "already exists" in clismo_cli("new", name, status=2).output
        assert Path(taken).read_text() == "my own"
        assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", ["", ".", "..", "folder/"])
def test_a_name_must_name_a_file(name, clismo_cli):
    assert "names no file" in clismo_cli("new", name, status=2).output
