"""An answer in a notebook."""

from collections.abc import Iterable
from html import escape

from clismo_exp.present.answer.blocks import Block, Listing
from clismo_exp.present.answer.compose import compose
from clismo_exp.present.notebook import html_table
from clismo_exp.results.reader import ResultFolder

_TAGS = {"plain": "span", "answer": "strong", "trouble": "strong", "aside": "small"}


def answer_html(results: ResultFolder) -> str:
    return blocks_html(compose(results))


def blocks_html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_html, blocks))


def _html(block: Block) -> str:
    if isinstance(block, Listing):
        return html_table(block.header, block.rows)
    tag = _TAGS[block.tone]
    return f"<p><{tag}>{escape(block.text)}</{tag}></p>"
