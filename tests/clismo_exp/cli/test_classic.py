from pathlib import Path

from click.testing import CliRunner

from clismo_exp.cli.classic import main

TWO = """\
step Desk:
    servers = 1
    attend_client():
        print("serving at", time)
        return 2
simulation Short:
    steps = [Desk]
    client_limit = 1
    arrive(DefaultClient):
        return 3
simulation Long:
    steps = [Desk]
    time_limit = 12
    logs = True
    arrive(DefaultClient):
        return 3
"""


def classic(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_each_simulation_runs_once(write_model):
    short, long = classic(write_model(TWO)).split("Simulation Long\n")
    assert short == "Simulation Short\nserving at 3.0\nTotal time: 5.0\nClients attended: 1\n"
    assert long.count("arrives") == 4
    assert long.endswith("Total time: 12.0\nClients attended: 3\n")


def test_the_tree_is_dumped_before_the_run(write_model):
    assert "attend_client" in classic("-d", write_model(TWO)).partition("Simulation Short")[0]


def test_a_search_writes_a_model_that_runs(loop, write_model):
    text = Path(loop).read_text() + '    mode = "optimize"\n    budget = 100\n'
    assert "A.queue_limit = 2" in classic(write_model(text))
    wanted = text.replace("queue_limit = 5", "queue_limit = 2").replace('"optimize"', '"run"')
    assert Path("opt_model.csm").read_text().splitlines()[:-1] == wanted.splitlines()
    assert "Total time: 50.0" in classic("opt_model.csm")


def test_only_its_own_unedited_output_is_replaced(loop, write_model):
    text = Path(loop).read_text() + '    mode = "optimize"\n    budget = 100'
    classic(write_model(text))
    classic(write_model(text.replace("time_limit = 50", "time_limit = 60")))
    written = Path("opt_model.csm").read_text()
    assert "time_limit = 60" in written
    for own in written.replace("= 60", "= 70"), written + "# a note\n", "my own work\n", "":
        Path("opt_model.csm").write_text(own)
        result = CliRunner().invoke(main, ["model.csm"])
        assert (result.exit_code, result.stdout) == (2, "")
        assert "opt_model.csm" in result.stderr
        assert Path("opt_model.csm").read_text() == own
