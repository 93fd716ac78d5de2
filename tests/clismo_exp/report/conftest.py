import html
import re

import pytest

from clismo_exp.report import write_report


class Page:
    def __init__(self, folder):
        self.path = write_report(folder).resolve()
        self.html = self.path.read_text(encoding="utf-8")
        self.sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', self.html))
        self.sentence = html.unescape(re.search(r'<p class="answer">(.*)</p>', self.html)[1])

    def text(self, section):
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", self.sections[section])).split())


@pytest.fixture
def report_of():
    return lambda results: Page(results.folder)
