"""Each `#! words` in refused.cases is one message on that line, and there are no others."""

import pickle
import re
from pathlib import Path

import pytest

from clismo.frontend import translate
from clismo.syntax.diagnostics import ModelError
from clismo.syntax.source import Source, read_source

TEXT = Path(__file__).with_name("refused.cases").read_text(encoding="utf-8")
PIECES = re.split(r"^### (.*)\n", TEXT, flags=re.M)


@pytest.mark.parametrize("text", PIECES[2::2], ids=PIECES[1::2])
def test_every_error_is_reported_at_its_line(text, refused, marked):
    marked(text, refused(text).diagnostics)


def test_a_message_shows_the_line_underlined_and_survives_pickling(refused):
    error = pickle.loads(pickle.dumps(refused("client A:\n\tsize = sqr(2)  # \x1b[2J")))
    assert str(error).splitlines() == [
        "m.csm:2:9: error: unknown function 'sqr'",
        "        size = sqr(2)  # ?[2J",
        "               ^^^",
        "  hint: did you mean 'sqrt'?",
    ]


def test_a_file_needs_exactly_one_simulation_or_a_choice(compiled, refused):
    with pytest.raises(ModelError, match="no simulation"):
        translate(Source("m.csm", ""))
    body = "    steps = [P]\n    time_limit = 1\n    initial(DefaultClient):\n        return 1\n"
    two = f"simulation A:\n{body}simulation B:\n{body}"
    assert "--simulation" in str(refused(two))
    assert "no simulation 'C'" in str(refused(two, simulation="C"))
    program = compiled(two, simulation="B").program
    assert (program.simulation, program.structures["A"].functions) == ("B", ())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot read"),
        (b"\x89PNG\r\n\x1a\n\0\0", "UTF-8"),
        (b"a\0", "binary"),
        (b"#" * 2**20, "too large"),
    ],
    ids=["missing", "not UTF-8", "binary", "large"],
)
def test_a_bad_file_is_refused(tmp_path, content, words):
    if content:
        (tmp_path / "m.csm").write_bytes(content)
    with pytest.raises(ModelError, match=words):
        read_source(tmp_path / "m.csm")


def test_old_mac_line_ends_are_named():
    with pytest.raises(ModelError, match="CR alone"):
        translate(Source("m.csm", "# a comment\rclient A:\r    pass\r"))
