"""`report.html`: one page, without scripts, that works offline."""
