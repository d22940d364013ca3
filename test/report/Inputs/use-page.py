"""usage: use-page.py PAGE JSON FAILED_PAGE

Uses the HTML report as a reader would, and compares what it shows with the JSON report.
"""
import json
import sys
from pathlib import Path

import browser

report = json.loads(Path(sys.argv[2]).read_text())
target, other = report["targets"]
kernels = target["kernels"]
names = [kernel["shortName"] for kernel in kernels]
TAB, ENTER = "\ue004", "\ue007"
WIDTH = "node.getBoundingClientRect().width"


def shown(page):
    return page.each(".kernel > td:first-child")


def sort_by(page, title):
    page.click(f"//th[.='{title}']/button")


def check_first_view(page):
    assert shown(page)[0] == "stack" and set(shown(page)[1:3]) == {"registers", "tiles"}
    assert "1 kernel with scratch memory" in page.each("#attention a")
    assert page.each("#link-advice li")[0].startswith("Most time went to")


def check_names_stay_text(page):
    assert len(names) == len(set(names)) > 500 and len(shown(page)) == 500
    page.click("#more")
    assert sorted(shown(page)) == sorted(names) and max(map(len, names)) <= 60
    assert not any(page.each(".kernel button", "node.scrollWidth > node.clientWidth"))
    assert any('"' in name for name in names) and any("<img<" in name for name in names)
    assert page.each("h1") == [f"Link of {report['output']}"] and "<script>" in report["output"]
    assert page.each("img, b, link, [src]") == [] and len(page.each("script", "1")) == 2


def check_sorting(page):
    sort_by(page, "VGPRs")
    assert shown(page)[0] == "registers"
    sort_by(page, "LDS")
    assert shown(page)[0] == "tiles"
    sort_by(page, "LDS")
    sizes = {kernel["shortName"]: kernel["ldsBytes"] for kernel in kernels}
    assert [sizes[name] for name in shown(page)] == sorted(sizes.values())
    assert page.each("[aria-sort=ascending]") == ["LDS"]


def check_filters(page):
    page.type("#search", "DEFAULT_CONFIG<123U")
    assert shown(page) == ["sort_kernel<123u>"]
    assert page.each("#count") == [f"1 of {len(names):,} kernels"]
    page.click("#clear")
    page.click("#problem option[value=scratch]")
    assert shown(page) == ["stack"]
    page.click("#clear")


def check_keyboard_and_address(page):
    page.open(sys.argv[1])
    while page.each(":focus") != ["1 kernel limited by LDS"]:
        page.press(TAB)
    page.press(ENTER)
    while page.each(":focus") != ["LDS"]:
        page.press(TAB)
    page.press(ENTER)
    while page.each(":focus") != ["tiles"]:
        page.press(TAB)
    page.press(ENTER)
    page.visit(page.address())
    assert shown(page) == ["tiles"] and page.each("[aria-sort=descending]") == ["LDS"]
    assert page.each(".build > h3") == [target["target"], other["target"]]
    left, right = page.each(".build", "node.getBoundingClientRect().toJSON()")
    assert left["top"] == right["top"] and left["right"] <= right["left"]
    assert "tiles::wide with 24576" in "".join(page.each(".build:first-child .advice li"))


def check_drawings(page):
    assert page.each(".build:first-child .lds li") == ["24,576 bytes at 0: tiles::wide",
                                                       "8,192 bytes at 24576: tiles::narrow"]
    wide, narrow = page.each(".build:first-child .lds .block", WIDTH)
    assert narrow > 50 and abs(wide - 3 * narrow) < 1
    assert page.each(".build:first-child .limits .bad") == ["LDS"]
    assert page.each("#occupancy > :first-child .lane") == [f"8 of 8 waves{len(names) - 2}",
                                                            "2 of 8 waves2"]

    assert len(page.each("#timeline .slice")) == len(target["slices"]) + len(other["slices"])
    steps = page.each("#timeline .lane:first-child .block", WIDTH)
    times = [phase["microseconds"] for phase in report["phases"]]
    assert abs(max(steps) / sum(steps) - max(times) / sum(times)) < 0.05
    page.each('.slice[title^=gfx90a][title*=": registers;"]', "node.click()")
    page.visit(page.address())
    assert shown(page) == ["registers"]


with browser.start() as page:
    page.open(sys.argv[1])
    for check in (check_first_view, check_names_stay_text, check_sorting, check_filters,
                  check_keyboard_and_address, check_drawings):
        check(page)
    page.open(sys.argv[3])
    assert "The link failed" in page.each("#error:not([hidden])")[0] and "registers" in shown(page)
    assert page.console() == [], "the page logged an error"
