import json
from pathlib import Path


def test_it_says_what_would_be_run_and_runs_nothing(shop, clismo_cli):
    said = clismo_cli("check", shop, "--sweep", "Desk.servers=3..8").stdout
    assert "would run 6 designs, each for 30 replications" in said
    assert "until it has converged" in clismo_cli("check", shop, "--mode", "optimize").stdout
    assert not Path("results").exists()


def test_errors_have_their_places_in_json(shop, write_model, clismo_cli):
    text = Path(shop).read_text().replace("=speed", "=sped").replace("=demand", "=demnd")
    result = clismo_cli("check", write_model(text), "--json", status=2)
    assert [found["line"] for found in json.loads(result.stdout)["diagnostics"]] == [6, 22]
    assert result.stderr.startswith("model.csm:6:")


def test_a_missing_or_binary_file_is_named(write_model, clismo_cli):
    assert "none.csm" in clismo_cli("check", "none.csm", status=2).stderr
    assert "binary" in clismo_cli("check", write_model("\0\1"), status=2).stderr
