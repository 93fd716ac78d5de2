"""An answer in a notebook."""

from collections.abc import Iterable
from html import escape

from clismo_exp.present.answer.blocks import Block, Listing
from clismo_exp.present.notebook import html_table

_TAGS = {"plain": "span", "answer": "strong", "trouble": "strong", "aside": "small"}


def blocks_html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_html, blocks))


def _html(block: Block) -> str:
    if isinstance(block, Listing):
        return html_table(block.header, block.rows)
    tag = _TAGS[block.tone]
    return f"<p><{tag}>{escape(block.text)}</{tag}></p>"
