import html
import re

import pytest

from clismo_exp.present.report import write_report


def words_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


class Page:
    def __init__(self, folder):
        self.path = write_report(folder).resolve()
        self.html = self.path.read_text(encoding="utf-8")
        self.sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', self.html))
        self.sentence = words_of(re.search(r'<p class="answer">(.*)</p>', self.html)[1])

    def text(self, section):
        return words_of(self.sections[section])


@pytest.fixture
def report_of():
    return lambda results: Page(results.folder)
