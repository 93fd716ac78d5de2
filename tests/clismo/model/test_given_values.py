"""Setting an attribute and varying it are refused, or allowed, alike."""

import pytest

import clismo

MODEL = """\
client Part:
    pass
step Press:
    servers = 1
    attend_client():
        return 1
step Pack:
    servers = 1
    becomes = DefaultClient
    attend_client():
        return 1
simulation M:
    steps = [Press, Pack]
    time_limit = 10
    arrive(DefaultClient):
        return 1
"""


@pytest.mark.parametrize("name", ["always_fed", "becomes", "repaired_by"])
def test_what_has_no_default_must_be_in_the_file(name):
    key = f"Press.{name}"
    for given in {"settings": {key: "Part"}}, {"varied": {key: ["Part"]}}:
        with pytest.raises(clismo.ModelError, match=f"Press has no '{name}', and it has no def"):
            clismo.loads(MODEL, **given)


def test_once_it_is_there_it_can_be_set_or_varied():
    assert clismo.loads(MODEL, settings={"Pack.becomes": "Part"}).run({})["Part.completed"] > 0
    varied = clismo.loads(MODEL, varied={"Pack.becomes": ["Part"]})
    assert varied.run({"Pack.becomes": "Part"})["Part.completed"] > 0
