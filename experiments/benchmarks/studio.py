"""How soon the studio answers a keystroke and a control, timed inside Chromium's page."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.measure import CLISMO_EXP, print_table
from clismo_exp.bundled import BUNDLED, STARTER, files_of, write_new

REPEATS = 20
PAUSE = 200  # milliseconds between keystrokes, as of someone who types fluently
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
CONTROLS = {
    STARTER: "Desks.service",
    "bank": "Tellers.servers",
    "emergency_department": "Doctors.pace",
    "factory": None,
    "long": "Station0.service",
}
STATION = """\
step Station{n}:
    servers = 2
    service = 1.{n}
    queue_limit = 20
    attend_client():
        var length = lognormal(mean=service, sd=0.5)
        if current_client.urgent:
            length = length * 0.8
        return length

"""
AROUND = """\
client Job:
    urgent = False
    init():
        self.urgent = bernoulli(0.2)
simulation Line:
    steps = [{steps}]
    time_limit = 1000
    arrive(Job):
        return exponential(mean=1.5)
    warmup = 1"""
# From the key going down to the frame after the element has changed.
STOPWATCH = """id => {
  window.lap = new Promise(done => addEventListener("keydown", ({timeStamp}) => {
    new MutationObserver((_, observer) => {
      observer.disconnect();
      requestAnimationFrame(() => done(performance.now() - timeStamp));
    }).observe(document.getElementById(id), {childList: true});
  }, {once: true, capture: true}));
}"""


def long_model() -> str:
    """Of 500 lines."""
    names = ", ".join(f"Station{n}" for n in range(49))
    return "".join(STATION.format(n=n) for n in range(49)) + AROUND.format(steps=names)


def press(page: Page, key: str, watched: str) -> float:
    page.evaluate(STOPWATCH, watched)
    page.keyboard.press(key)
    return float(page.evaluate("window.lap"))


def settle(page: Page) -> None:
    expect(page.locator("#figures .basis")).to_be_attached()
    expect(page.locator("#seeing")).not_to_have_class("working")
    expect(page.locator("#figures .basis")).not_to_contain_text("first look")


def summary(what: str, times: list[float], target: int) -> list[object]:
    return [what, median(times), quantiles(times, n=10)[-1], target]


def keystrokes(page: Page) -> Iterator[list[object]]:
    """Each error comes while the last text without one is being drawn and simulated."""
    page.select_option("#file", "long.csm")
    settle(page)
    page.locator(".cm-content").press("Control+End")
    times = []
    for _ in range(REPEATS):
        times.append(press(page, "+", "problems"))
        page.wait_for_timeout(PAUSE)
        press(page, "1", "problems")
        page.wait_for_timeout(PAUSE)
    yield summary("a keystroke to its error, in 500 lines", times, 150)


def controls(page: Page) -> Iterator[list[object]]:
    page.get_by_role("tab", name="What if").click()
    for name, key in CONTROLS.items():
        page.select_option("#file", f"{name}.csm")
        slider = page.get_by_label(f"Slide {key}" if key else "Slide ").first
        slider.press("ArrowRight")
        expect(page.locator("#figures .basis")).to_contain_text("same random numbers")
        settle(page)
        times = []
        for turn in range(REPEATS):
            times.append(press(page, ("ArrowRight", "ArrowLeft")[turn % 2], "figures"))
            page.wait_for_timeout(PAUSE)
        what = "49 steps in 500 lines" if name == "long" else f"`{name}`"
        yield summary(f"a control to new figures, {what}", times, 300)


def rows(folder: Path) -> Iterator[list[object]]:
    command = [*CLISMO_EXP, "studio", str(folder), "--no-browser"]
    with (
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as server,
        sync_playwright() as playwright,
    ):
        try:
            assert server.stdout
            chromium = shutil.which("chromium")
            page = playwright.chromium.launch(executable_path=chromium, args=FLAGS).new_page()
            page.goto(server.stdout.readline().strip())
            settle(page)
            yield from keystrokes(page)
            yield from controls(page)
        finally:
            server.terminate()


def main() -> None:
    expect.set_options(timeout=120_000)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "long.csm").write_text(long_model())
        for name in CONTROLS.keys() & {STARTER, *BUNDLED}:
            write_new(files_of(name, folder / f"{name}.csm"))
        header = ["from", "median", "90th percentile", "target"]
        print_table("The studio's answers, in milliseconds", header, rows(folder))


if __name__ == "__main__":
    main()
