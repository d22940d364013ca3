"""usage: use-page.py PAGE JSON FAILED_PAGE

Uses the HTML report as a reader would, and compares what it shows with the JSON report.
"""
import json
import sys
from pathlib import Path

import browser

report = json.loads(Path(sys.argv[2]).read_text())
[target] = report["targets"]
kernels = target["kernels"]
names = [kernel["readableName"] for kernel in kernels]
WIDTH = "node.getBoundingClientRect().width"


def shown(page):
    return page.each(".kernel > td:first-child")


def sort_by(page, title):
    page.click(f"//th[.='{title}']/button")


def check_names_stay_text(page):
    assert len(names) > 2000 and shown(page) == names
    assert any('"' in name for name in names) and any("<img<" in name for name in names)
    assert page.each("h1") == [f"Link of {report['output']}"] and "<script>" in report["output"]
    assert page.each("img, b, link, [src]") == [] and len(page.each("script", "1")) == 2


def check_sorting(page):
    sort_by(page, "VGPRs")
    assert shown(page)[0] == "registers"
    sort_by(page, "LDS")
    assert shown(page)[0] == "tiles"
    sort_by(page, "LDS")
    sizes = {kernel["readableName"]: kernel["ldsBytes"] for kernel in kernels}
    assert [sizes[name] for name in shown(page)] == sorted(sizes.values())
    assert page.each("[aria-sort=ascending]") == ["LDS"]


def check_filters(page):
    page.type("#search", "MANY<1234>")
    assert shown(page) == ["void many<1234>(int*)"]
    assert page.each("#count") == [f"1 of {len(names):,} kernels"]
    page.click("#clear")
    page.click("#scratch")
    assert shown(page) == ["stack"]
    page.click("#scratch")
    page.click("#limit option[value=LDS]")
    assert shown(page) == ["tiles"]


def check_drawings(page):
    page.click(".kernel button")
    assert page.each(".lds li") == ["24,576 bytes at 0: tiles::wide",
                                    "8,192 bytes at 24576: tiles::narrow"]
    wide, narrow = page.each(".lds .block", WIDTH)
    assert narrow > 50 and abs(wide - 3 * narrow) < 1
    assert page.each(".limits .bad") == ["LDS"]
    assert page.each("#occupancy .lane") == [f"8 of 8 waves{len(names) - 2}", "2 of 8 waves2"]

    assert len(page.each("#timeline .slice")) == len(target["slices"])
    steps = page.each("#timeline .lane:first-child .block", WIDTH)
    times = [phase["microseconds"] for phase in report["phases"]]
    assert abs(max(steps) / sum(steps) - max(times) / sum(times)) < 0.05
    page.each('.slice[title*=": registers;"]', "node.click()")
    assert shown(page) == ["registers"]


with browser.start() as page:
    page.open(sys.argv[1])
    for check in check_names_stay_text, check_sorting, check_filters, check_drawings:
        check(page)
    page.open(sys.argv[3])
    assert "The link failed" in page.each("#error:not([hidden])")[0] and "registers" in shown(page)
    assert page.console() == [], "the page logged an error"
