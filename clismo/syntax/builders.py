"""One function for each rule of the grammar, from its children to a node.

A line that opens a block gets an empty one here; the parser fills it in.
"""

from typing import Any, NamedTuple

from clismo.syntax import tree
from clismo.syntax.lines import Token
from clismo.syntax.literals import read_number, read_string


class Clause(NamedTuple):
    """An `if`, `elif` or `else` line."""

    keyword: Token
    condition: tree.Expression | None


def structure(kind: Any, word: Token, _: Token) -> tree.Structure:
    return tree.Structure(word.at, kind.text, word.text, ())


def helper(_: Token, word: Token, *rest: Token) -> tree.Helper:
    return tree.Helper(word.at, word.text, _names(rest), ())


def attribute(word: Token, _: Token, value: tree.Expression) -> tree.Attribute:
    return tree.Attribute(word.at, word.text, value)


def function(word: Token, *rest: Token) -> tree.Function:
    return tree.Function(word.at, word.text, _names(rest), ())


def declaration(keyword: Token, word: Token, _: Token, value: tree.Expression) -> tree.Declaration:
    return tree.Declaration(keyword.at, word.text, value)


def assignment(target: tree.Expression, sign: Any, value: tree.Expression) -> tree.Assignment:
    return tree.Assignment(target.at, target, sign.text, value)


def evaluation(value: tree.Expression) -> tree.Evaluation:
    return tree.Evaluation(value.at, value)


def return_(keyword: Token, value: tree.Expression | None = None) -> tree.Return:
    return tree.Return(keyword.at, value)


def jump(keyword: Any) -> tree.Jump:
    return tree.Jump(keyword.at, keyword.text)


def branch(keyword: Token, condition: tree.Expression, _: Token) -> Clause:
    return Clause(keyword, condition)


def else_(keyword: Token, _: Token) -> Clause:
    return Clause(keyword, None)


def walk(keyword: Token, word: Token, _: Token, items: tree.Expression, __: Token) -> tree.Walk:
    return tree.Walk(keyword.at, word.text, items, ())


def count(*parts: Any) -> tree.Count:
    after = {keyword.text: part for keyword, part in zip(parts[::2], parts[1::2], strict=False)}
    word = after["loop"].text if after["loop"].kind == "NAME" else None
    return tree.Count(parts[0].at, word, after.get("from"), after.get("to"), after.get("by"), ())


def conditional(*parts: Any) -> tree.Conditional:
    pairs = zip(parts[:-1:4], parts[2::4], strict=True)
    options = tuple(tree.Option(value.at, value, condition) for value, condition in pairs)
    return tree.Conditional(parts[0].at, options, parts[-1])


def logical(*parts: Any) -> tree.Logical:
    return tree.Logical(parts[0].at, parts[1].text, parts[::2])


def unary(sign: Any, operand: tree.Expression) -> tree.Unary:
    return tree.Unary(sign.at, sign.text, operand)


def compare(first: tree.Expression, *rest: Any) -> tree.Compare:
    return tree.Compare(first.at, first, _run(tree.Link, rest))


def not_in(keyword: Token, _: Token) -> Token:
    return keyword._replace(text="not in")


def binary(first: tree.Expression, *rest: Any) -> tree.Binary:
    return tree.Binary(first.at, first, _run(tree.Term, rest))


def name(word: Token) -> tree.Name:
    return tree.Name(word.at, word.text)


def literal(token: Token) -> tree.Literal:
    if token.kind == "NUMBER":
        return tree.Literal(token.at, read_number(token))
    if token.kind == "STRING":
        return tree.Literal(token.at, read_string(token))
    return tree.Literal(token.at, token.kind == "True")


def bracketed(_: Token, inner: tree.Expression, __: Token) -> tree.Expression:
    return inner


def list_(opener: Token, *rest: Any) -> tree.List:
    return tree.List(opener.at, rest[:-1:2])


def call(word: Token, _: Token, *rest: Any) -> tree.Call:
    return tree.Call(word.at, word.text, rest[:-1:2])


def argument(*parts: Any) -> tree.Argument:
    return tree.Argument(parts[0].at, parts[0].text if len(parts) > 1 else None, parts[-1])


def member(subject: tree.Expression, _: Token, word: Token) -> tree.Member:
    return tree.Member(subject.at, subject, word.text)


def index(subject: tree.Expression, _: Token, item: tree.Expression, __: Token) -> tree.Index:
    return tree.Index(subject.at, subject, item)


def _names(tokens: tuple[Token, ...]) -> tuple[tree.Name, ...]:
    return tuple(name(token) for token in tokens if token.kind == "NAME")


def _run(node: Any, parts: tuple[Any, ...]) -> tuple[Any, ...]:
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return tuple(node(sign.at, sign.text, operand) for sign, operand in pairs)
