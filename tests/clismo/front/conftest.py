import textwrap

import pytest

import clismo
from clismo.frontend import translate
from clismo.ir.verify import breaches
from clismo.syntax.diagnostics import ModelError
from clismo.syntax.source import Source

STEP = "step P:\n    servers = 1\n    attend_client():\n        return 1\n"
SIMULATION = (
    "simulation M:\n    steps = [P]\n    client_limit = 1\n"
    "    arrive(DefaultClient):\n        return 1\n"
)


@pytest.fixture
def complete():
    """Adds the step P and the simulation M where they are missing. `+M:` adds members to M."""

    def add(text):
        text = textwrap.dedent(text) + "\n"
        if "+M:\n" in text:
            before, after = text.split("+M:\n")
            members, _, rest = after.partition("\n\n")
            text = f"{before}simulation M:\n{members}\n{SIMULATION.partition(chr(10))[2]}{rest}"
        text += STEP * ("step P:" not in text)
        return text + SIMULATION * ("simulation " not in text)

    return add


@pytest.fixture
def compiled(complete):
    def run(text, **options):
        translation = translate(Source("m.csm", complete(text)), **options)
        assert list(breaches(translation.program)) == []
        return translation

    return run


@pytest.fixture
def refused(compiled):
    def run(text, **options):
        with pytest.raises(ModelError) as caught:
            compiled(text, **options)
        return caught.value

    return run


@pytest.fixture
def value_of(complete, compiled):
    """The value of M.x, from the interpreter."""

    def run(text):
        compiled(text)
        value = clismo.loads(complete(text)).design()["M.x"]
        return list(value) if isinstance(value, tuple) else value

    return run


@pytest.fixture
def marked():
    """Asserts that each `#! words` in a text is one diagnostic on that line, with no others."""

    def compare(text, diagnostics):
        wanted = [
            (number, words.strip())
            for number, line in enumerate(text.splitlines(), 1)
            for words in line.split("#!")[1:]
        ]
        found = [(each.at.line, f"{each.message}; {each.hint}") for each in diagnostics]
        assert [line for line, _ in found] == [line for line, _ in wanted], found
        for (_, message), (_, words) in zip(found, wanted, strict=True):
            assert words in message
            assert not message.endswith("None")

    return compare


@pytest.fixture
def spanned():
    """The text of a span."""

    def cut(source, at):
        lines = source.lines[at.line - 1 : at.end_line]
        lines[-1] = lines[-1][: at.end_column - 1]
        return "\n".join(lines)[at.column - 1 :]

    return cut
