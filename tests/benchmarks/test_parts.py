from pathlib import Path

from click.testing import CliRunner

from benchmarks import __main__ as benchmarks

FOLDER = Path(benchmarks.__file__).parent


def test_make_bench_runs_every_benchmark():
    programs = {
        ".".join(path.relative_to(FOLDER).with_suffix("").parts).removesuffix(".__main__")
        for path in FOLDER.rglob("*.py")
        if 'if __name__ == "__main__"' in path.read_text()
    }
    assert {part.split()[0] for part in benchmarks.ALL} == programs - {"__main__"}
    assert {part.split()[0] for part in benchmarks.HEADLINES} <= programs


def test_a_part_that_fails_is_named_after_the_rest_have_run(monkeypatch):
    monkeypatch.setattr(benchmarks, "HEADLINES", ("absent", "measure"))
    monkeypatch.setattr(benchmarks, "LIBRARIES", ())
    result = CliRunner().invoke(benchmarks.main, ["--quick"])
    assert result.exit_code == 1
    assert "| done |" in result.output
    assert "these failed: absent\n" in result.output
