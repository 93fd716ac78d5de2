"""The grammar's LALR table, and the loop that runs it over one line.

lark builds the table once. It is cached as plain JSON, so a warm start does not import lark.
"""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from clismo.cache import digest, read, write
from clismo.syntax import builders
from clismo.syntax.lines import Token

END = "$END"
STARTS = ("top_line", "member_line", "statement_line", "value_line")
_GRAMMAR = Path(__file__).with_name("grammar.lark")
_PASS, _SPLICE = "?", "_"


class UnexpectedToken(Exception):
    def __init__(self, token: Token, expected: set[str]) -> None:
        self.token = token
        self.expected = expected


def parse_line(tokens: list[Token], start: str) -> Any:
    table = _table()
    actions, rules = table["actions"], table["rules"]
    first, last = table["starts"][start]
    states: list[int] = [first]
    values: list[Any] = []
    for token in (*tokens, tokens[-1]._replace(kind=END)):
        # A word such as `step` or `to` is a keyword only where the grammar has a place for it.
        kind = token.kind
        if kind == "NAME" and f"'{token.text}" in actions[states[-1]]:
            kind = f"'{token.text}"
        elif kind not in ("NAME", "NUMBER", "STRING", END):
            kind = f"'{kind}"
        while (action := actions[states[-1]].get(kind)) is not None and action < 0:
            origin, size, builder = rules[~action]
            if builder != _PASS:
                values[-size:] = [_build(builder, values[-size:])]
            states[-size:] = [actions[states[-size - 1]][origin]]
            if kind == END and states[-1] == last:
                return values[0]
        if action is None:
            raise UnexpectedToken(token, {name.lstrip("'") for name in actions[states[-1]]})
        states.append(action)
        values.append(token if kind[0] != "'" else token._replace(kind=token.text))
    raise AssertionError("the end of a line is never shifted")


def _build(builder: str, values: list[Any]) -> Any:
    """A repetition in the grammar is a list, whose items become its parent's children."""
    children = values.pop(0) if type(values[0]) is list else []
    for value in values:
        children += value if type(value) is list else [value]
    return children if builder == _SPLICE else getattr(builders, builder)(*children)


@lru_cache
def _table() -> Any:
    name = f"grammar-{digest(_GRAMMAR.read_bytes(), Path(__file__).read_bytes())}.json"
    data = read(name)
    if data is None:
        data = json.dumps(_build_table()).encode()
        write(name, data)
    return json.loads(data)


def _build_table() -> dict[str, Any]:
    """An action is the next state, or ~n to reduce by rule n. A sign or keyword has a ' first."""
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    grammar = _GRAMMAR.read_text(encoding="utf-8")
    lark = Lark(grammar, parser="lalr", lexer="basic", start=list(STARTS))
    table: Any = lark.parse_interactive("", STARTS[0]).parser_state.parse_conf.parse_table
    signs = {terminal.name: f"'{terminal.pattern.value}" for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    actions = [
        {
            signs.get(symbol, symbol): target if action is Shift else ~numbers[target]
            for symbol, (action, target) in table.states[state].items()
        }
        for state in range(len(table.states))
    ]
    rules = [(rule.origin.name, len(rule.expansion), _builder_of(rule)) for rule in lark.rules]
    starts = {start: (table.start_states[start], table.end_states[start]) for start in STARTS}
    return {"actions": actions, "rules": rules, "starts": starts}


def _builder_of(rule: Any) -> str:
    if rule.origin.name.startswith("_"):
        return _SPLICE
    return str(rule.alias or (_PASS if rule.options.expand1 else rule.origin.name))
