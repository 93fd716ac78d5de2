import html
import re

import pytest

from clismo_exp.present.report.page import write_report


def words_of(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


class Page:
    def __init__(self, folder):
        self.path = write_report(folder).resolve()
        self.html = self.path.read_text(encoding="utf-8")
        self.sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', self.html))
        self.sentence = words_of(re.search(r'<p class="answer">(.*)</p>', self.html)[1])

    def text(self, *sections):
        return words_of(" ".join(self.sections.get(each, "") for each in sections))

    def fold(self, title):
        """The words of the method, from this fold to the end of the first one in it."""
        return words_of(
            self.sections["method"].split(f"<summary>{title}")[1].split("</details>")[0]
        )


@pytest.fixture
def report_of():
    return lambda results: Page(results.folder)


@pytest.fixture
def page_of(write_model, run_study, report_of):
    return lambda text, **keywords: report_of(run_study(write_model(text), **keywords))
