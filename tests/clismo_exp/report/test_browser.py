"""Pages as a browser lays them out, in frames as wide as a desktop's screen and a phone's."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--allow-file-access-from-files",
    *["--no-sandbox"] * (os.geteuid() == 0),
]
MEASURE = """<script>
onload = () => {
  const found = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, root = page.documentElement;
    const all = query => [...page.querySelectorAll(query)];
    const width = element => element.getBoundingClientRect().width;
    return {
      overflow: root.scrollWidth - root.clientWidth,
      narrowest_chart: Math.min(...all("svg.chart").map(width)),
      foreign: all("script, img, marquee").length,
      text: page.body.textContent,
    };
  });
  document.body.textContent = JSON.stringify(found);
};
</script>"""
MARKUP = "</title><img src=x><marquee>&amp;"


def laid_out(pages, folder):
    frames = [
        f'<iframe width="{width}" src="{page.path.as_uri()}"></iframe>'
        for page in pages
        for width in (1280, 360)
    ]
    (folder / "frames.html").write_text(MEASURE + "".join(frames))
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}", "--dump-dom"]
    done = subprocess.run(
        [*command, (folder / "frames.html").as_uri()], capture_output=True, check=True, timeout=120
    )
    return json.loads(html.unescape(re.search("(?s)<body>(.*)</body>", done.stdout.decode())[1]))


def test_pages_fit_the_screen_and_show_markup_as_text(shop, run_study, report_of, tmp_path):
    with open(shop, "a") as model:
        model.write(f'    label = "x"  # {MARKUP}\n')
    (tmp_path / "plans.csv").write_text(f"name,Desk.servers\n{MARKUP},3\nmore,4\n")
    studies = [
        run_study(shop, set={"Shop.label": f'"{MARKUP}"'}),
        run_study(shop, sweep={"Desk.servers": "3..8", "Shop.label": ['"<img>"', f'"{MARKUP}"']}),
        run_study(shop, scenarios="plans.csv"),
        run_study(shop, mode="optimize", budget=300),
    ]
    frames = laid_out([report_of(results) for results in studies], tmp_path)
    assert len(frames) == 8
    for frame in frames:
        assert frame["overflow"] == 0
        assert frame["narrowest_chart"] > 120
        assert frame["foreign"] == 0
        assert MARKUP in frame["text"]
