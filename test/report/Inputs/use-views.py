"""Uses the pages of views.test, which are in the current folder, as a reader would."""
import json
import re
from pathlib import Path

import browser

TAB, ENTER, LEFT, RIGHT = "\ue004", "\ue007", "\ue012", "\ue014"
BOX = "node.getBoundingClientRect().toJSON()"
HEIGHT = 900
report = json.loads(Path("cold.json").read_text())


def visit(page, name, fragment=""):
    page.visit(Path(f"{name}.html").resolve().as_uri() + "#" + fragment)


def shown(page):
    return page.each(".kernel > td:first-child")


def row(page, kernel):
    cells = page.each(".kernel", "[...node.cells].map(cell => cell.textContent)")
    return dict(zip(page.each("#kernels th"), next(one for one in cells if one[0] == kernel)))


def text(page, selector):
    return " ".join(page.each(selector))


def is_on_screen(page, selector):
    [box] = page.each(selector, BOX)
    return -1 <= box["top"] < HEIGHT - 100 and box["height"] > 0


def spills(page):
    visit(page, "cold", "open=spiller&target=gfx90a")
    [kernel] = [one for one in report["targets"][0]["kernels"] if one["name"] == "spiller"]
    assert int(row(page, "spiller")["Spills"]) == kernel["calleeSpills"] + kernel["sgprSpills"]
    advice = text(page, ".advice")
    assert "all of them in crowded" in advice and "__launch_bounds__" in advice
    assert "arrays" not in advice


def registers(page):
    visit(page, "cold", "open=matrix")
    figures = row(page, "matrix")
    assert [figures[title] for title in ("Target", "VGPRs", "AGPRs")] == [
        "gfx90a, 1 of 2", "128", "incl. 64"]
    assert "128 VGPRs, including 64 AGPRs" in text(page, ".build:first-child")


def one_target_in_a_row(page):
    visit(page, "cold", "sort=-SGPRs")
    for name in ("matrix", "spiller"):
        figures = row(page, name)
        [kernel] = [one for target in report["targets"] for one in target["kernels"]
                    if figures["Target"].startswith(target["target"]) and one["name"] == name]
        assert (figures["VGPRs"], figures["SGPRs"]) == (str(kernel["vgprs"]), str(kernel["sgprs"]))


def nothing_cut_off(page):
    visit(page, "cold")
    [width] = page.each("html", "node.clientWidth")
    assert page.each("html", "node.scrollWidth") == [width]
    assert all(box["right"] <= width for box in page.each("#kernels th", BOX))
    assert re.fullmatch(r":\d+", page.each(".line")[0])
    fits = "node.getBoundingClientRect().right <= node.parentNode.getBoundingClientRect().right"
    assert all(page.each(".kernel:nth-child(-n+5) .line", fits))
    assert not any(page.each(".kernel > :not(.source)", "node.scrollWidth > node.clientWidth"))


def search(page):
    visit(page, "cold", "search=crowded")
    assert sorted(shown(page)) == ["spiller", "spillerToo"]
    visit(page, "cold", "search=partial_sums")
    assert shown(page) == ["reduce"]
    page.click(".kernel button")
    advice = page.each(".advice li")[0]
    assert is_on_screen(page, ".build:first-child .advice")
    assert "::partial_sums with 32000" in advice and len(advice) < 160


def slowest_from_advice(page):
    visit(page, "cold", "sort=-VGPRs")
    page.click("//a[.='Show the slowest slice']")
    assert is_on_screen(page, "#slice") and "the slowest slice" in text(page, "#slice")
    assert page.each("[aria-sort=descending]") == ["VGPRs"]
    assert len(page.each(".slowest.chosen")) == 1


def slice_without_kernels(page):
    visit(page, "cold", "open=spiller")
    page.click("//dd//a[.='function crowded']")
    assert "It has no kernels" in text(page, "#slice")
    assert sorted(shown(page)) == ["spiller", "spillerToo"]


def timeline_by_keyboard(page):
    visit(page, "cold", "search=filler")
    page.click("//nav/a[.='Timeline']")
    page.visit(page.address())
    assert is_on_screen(page, "#timeline") and len(shown(page)) == 60
    page.press(TAB)
    assert len(page.each(".slowest:focus")) == 1
    assert "the slowest slice" in text(page, "#focused-slice")
    is_first = page.each(".slice", "node.matches(':focus')")[0]
    page.press(*((RIGHT, LEFT) if is_first else (LEFT, RIGHT)), ENTER)
    assert "the slowest slice" in text(page, "#slice")
    page.call("/back", {})
    assert is_on_screen(page, "#timeline")


def link_to_kernel(page):
    visit(page, "cold", "sort=Kernel&open=spillerToo")
    assert is_on_screen(page, ".details") and page.each(".details", BOX)[0]["top"] < HEIGHT / 2


def clear_stays(page):
    visit(page, "cold", "sort=Kernel&open=spillerToo&search=spiller")
    page.each("#clear", "node.scrollIntoView({block: 'center'})")
    before = page.each("#clear", BOX)
    page.click("#clear")
    assert page.each("#clear", BOX) == before and len(shown(page)) > 60


def openmp(page):
    visit(page, "openmp")
    page.click("//a[.='1 kernel in generic mode']")
    page.click(".kernel button")
    assert "in its sequential part. Inline" in text(page, ".advice")
    assert page.each(".kernel .line") == [":26"]


def replan(page):
    visit(page, "replan")
    page.click("//a[.='An image was planned again']")
    assert is_on_screen(page, "#replans") and "became self-contained" in text(page, "#replans")


def warm(page):
    visit(page, "warm", "view=timeline")
    assert "late" in page.each("#slowest a") and "spiller" not in page.each("#slowest a")
    assert (row(page, "late")["Cache"], row(page, "matrix")["Cache"]) == ("miss", "hit")


def failed(page):
    visit(page, "failed")
    assert is_on_screen(page, "#error") and "matrix" in shown(page)


def build(page):
    visit(page, "build")
    assert page.each("#attention li")[0] == "Lost target: gfx906"
    assert page.each("#removed li") == ["<b>gone, for gfx90a"] and page.each("b") == []
    assert page.each("#timeline-section:not([hidden])") == []
    assert shown(page)[0] == "late" and row(page, "late")["Change"] == "worse"
    assert row(page, "matrix")["File"] == "hip.so" and "generic" in page.each(".kernel .bad")
    page.click(".kernel button")
    assert "scratch: 0 \u2192 4" in text(page, ".details .bad")


with browser.start() as page:
    for width in (960, 1920):
        page.resize(width)
        for check in (spills, registers, one_target_in_a_row, nothing_cut_off, search,
                      slowest_from_advice, slice_without_kernels, timeline_by_keyboard,
                      link_to_kernel, clear_stays, openmp, replan, warm, failed, build):
            try:
                check(page)
            finally:
                page.photograph(f"{check.__name__}-{width}.png")
    assert page.console() == [], "the page logged an error"
