"""`report.html`: one page, without scripts, that works offline."""

from clismo_exp.present.report.page import write_report

__all__ = ["write_report"]
