"""Changes attributes' values in a model's text, and keeps its comments and layout."""

from collections.abc import Iterator, Mapping

from clismo.syntax.lines import Line, outline

_Edit = tuple[int, int, str]


def with_values(text: str, values: Mapping[str, str], drop_possible: bool) -> str:
    """`values` are expressions by `Structure.attribute`; the text must parse."""
    edits = [edit for line in outline(text) for edit in _edits(text, line, values, drop_possible)]
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _edits(text: str, top: Line, values: Mapping[str, str], drop_possible: bool) -> Iterator[_Edit]:
    prefix = f"{top.tokens[1].text}."
    own = {key.removeprefix(prefix): new for key, new in values.items() if key.startswith(prefix)}
    if top.tokens[0].text == "function" or not own:
        return
    missing = dict(own)
    for member in top.children:
        words = [token.text for token in member.tokens]
        if words[1:2] == ["="] and words[0] in own:
            yield member.tokens[2].offset, member.tokens[-1].end, missing.pop(words[0])
        elif drop_possible and words[:2] == ["possible", "("] and words[2] in own:
            last = member
            while last.children:
                last = last.children[-1]
            yield _line_start(text, member), _line_end(text, last), ""
    first, after = top.children[0], _line_end(text, top)
    indent = text[_line_start(text, first) : first.tokens[0].offset]
    ending = "\r\n" if text[:after].endswith("\r\n") else "\n"
    yield after, after, "".join(f"{indent}{name} = {new}{ending}" for name, new in missing.items())


def _line_start(text: str, line: Line) -> int:
    return text.rfind("\n", 0, line.tokens[0].offset) + 1


def _line_end(text: str, line: Line) -> int:
    return text.find("\n", line.tokens[-1].end) + 1 or len(text)
