"""Both kinds of report in headless Chromium, used with the pointer and the keys.

One test, so that one browser serves all of it however the tests are spread over processes.
"""
from unittest import mock

import pytest

import board_dump
import raw_capture
import simulator_logs
from browser import CHROMIUM, browser
from product import BUILD, SANITIZED, msprof
from report_page import HOSTILE, report, write_visualize
from scenario import Scenario, write_ranks

# In the canvas: the width of the labels, and the height of the ruler and of a layer's heading.
LABELS, RULER, HEADING = 232, 34, 24


def first_cells(tab):
    return [row[0] for row in tab.rows()]


def use_the_tables(tab):
    assert "Simulated" not in tab.text("#badges") and "Top operator types" in tab.text()
    tab.click("nav a", "Operators")
    assert first_cells(tab) == ["MatMul", HOSTILE, "Add"]
    assert tab.rows("main tfoot tr")[0][2:4] == ["5", "1,030.000"]
    assert "80.0%" in tab.rows()[0]
    tab.click("th button", "Count")
    assert first_cells(tab)[0] == "Add"
    tab.click("th button", "Count")
    assert first_cells(tab)[-1] == "Add"
    tab.press("/")
    tab.type("<script>")
    assert first_cells(tab) == [HOSTILE]
    tab.click("tbody a")
    tab.wait_for(".details h2", HOSTILE)


def use_the_timeline(tab):
    assert "Ascend Hardware" in tab.text(".details") and "300.000 µs" in tab.text(".details")
    tab.click(".details button", "Node@launch")
    tab.wait_for(".details h2", "Node@launch")
    tab.press("Escape", "0")
    box, whole = tab.box("canvas"), tab.text(".in-sight")
    middle = box["x"] + LABELS + (box["width"] - LABELS) * 0.3
    # Below the calls' two lanes and the next heading lies the stream.
    stream = (middle, box["y"] + RULER + 2 * HEADING + 2.5 * 26)
    tab.zoom(*stream, 2)
    zoomed = tab.text(".in-sight")
    assert zoomed != whole
    tab.drag(stream, stream)
    tab.wait_for(".details h2", "mm")
    tab.press("ArrowRight")
    tab.wait_for(".details h2", HOSTILE)
    tab.press("0", "w", "w")
    assert tab.text(".in-sight") == zoomed
    before = tab.run("document.querySelector('canvas').toDataURL()")
    tab.drag((middle + 200, stream[1]), stream)
    assert tab.run("document.querySelector('canvas').toDataURL()") != before
    tab.press("/")
    tab.type("_ADD")
    assert tab.text(".matches") == "3 matches"
    tab.press("Enter")
    tab.wait_for(".details h2", "aclnnAdd")


def visit_every_view(tab):
    """Returns the text of those that have data, by title."""
    shown = {}
    for title in tab.texts("nav a"):
        tab.click("nav a", title)
        assert tab.texts("nav a[aria-current]") == [title] and "cannot be shown" not in tab.text()
        if not tab.texts("nav a.absent[aria-current]"):
            shown[title] = tab.text()
    return shown


def use_a_capture(tab, directory):
    scenario = Scenario().kernel("MatMul", 700, name="mm").kernel(HOSTILE, 300, name=HOSTILE)
    page = report(scenario.repeat(lambda run: run.kernel(time=10), 3).write(directory))
    tab.open(page.path)
    use_the_tables(tab)
    use_the_timeline(tab)
    background = "getComputedStyle(document.body).backgroundColor"
    light = tab.run(background)
    tab.press("Escape", "t")
    assert tab.run(background) != light
    assert len(visit_every_view(tab)) == 4
    tab.click(".choices button", "Streams")
    assert tab.texts("main h2") == ["Streams"] and "Median (µs)" in tab.text("th")


def use_ranks(tab, directory):
    tab.open(report(write_ranks(directory, lambda rank, step: 900 if rank == 2 else 300)).path)
    assert ["Slow" in cell for cell in first_cells(tab)[:4]] == [False, False, True, False]
    with mock.patch.object(raw_capture, "BEGIN", raw_capture.BEGIN + 60 * 10**9):
        write_ranks(directory / "again", lambda rank, step: 300)
    tab.open(report(directory).path)
    assert "they are of several runs" in tab.text()


def use_board_kernels(tab, directory):
    msprof("op", "--sim", f"--output={directory}", "--aic-metrics=Source,MemoryDetail",
           "--warm-up=0", BUILD / "examples/tuning", "polynomial")
    board_dump.write_mc2(directory / "served")
    tab.open(report(directory).path)
    tab.click("tbody a", "OPPROF")
    assert tab.text("#badges") == "Simulated"
    views = visit_every_view(tab)
    assert "GB/s" in views["Memory heatmap"] and "Peak" in views["Roofline"]
    assert "Sets used" in views["Cache heatmap"] and "core 0 vector0" in views["Load per core"]
    tab.click("nav a", "Memory heatmap")
    tab.click(".choices button", "Requests")
    assert "req." in tab.text("svg.memory-map") and "Pipe" in views["Metrics"]
    tab.click("nav a", "Code hot spots")
    assert "the hot line" in tab.text("tr.chosen")
    tab.click("tr[data-line]:not(.chosen)")
    assert "the hot line" not in tab.text("tr.chosen")
    tab.press("]")
    tab.click("nav a", "Communication pipeline")
    tab.press("ArrowRight")
    tab.wait_for(".details", "Duration")


def use_a_simulation(tab, directory):
    simulator_logs.write_core(directory, simulator_logs.tile(0, 4000) + simulator_logs.tile(1))
    (directory / "core0.mte_log.dump").write_text(simulator_logs.transfer_lines(
        7, "UBWIF", [(100 + 200 * number, 512) for number in range(30)]))
    tab.open(report(directory).path)
    views = visit_every_view(tab)
    assert "GM to UB" in views["Memory throughput"] and "VADD" in views["Code hot spots"]
    tab.click("nav a", "Instruction pipeline")
    whole = tab.text(".in-sight")
    tab.press("/")
    tab.type("wait_flag")
    tab.press("Enter", "Escape", "f")
    tab.wait_for(".details", "SET_FLAG")
    assert tab.text(".in-sight") != whole


def use_a_crowd_of_both_kinds(tab, directory):
    Scenario().kernel().write(directory / "prof")
    maps = [{"core_no": "0", "advice": ["slow", "idle"]}, {"core_no": "1", "advice": ["slow"]}]
    for launch in range(101):
        write_visualize(directory / "my add" / str(launch),
                        [(5, {"duration": 7.25}), (8, {"core_memory_map": maps})])
    page = report(directory)
    tab.open(page.path)
    assert first_cells(tab)[1] == "my add/0" and "1 listed without" in tab.text()
    assert tab.texts("main h2")[0].startswith("Captures")
    tab.open(page.path, "timeline?part=1")
    assert tab.texts(".finding li") == ["idle, in 1 of 2 blocks", "slow"]
    tab.open(page.path, "roofline?part=101")
    assert f"msprof report '{directory}/my add/100'" in tab.text() and "7.25 µs" in tab.text()


def use_hostile_source(tab, directory):
    row = {"Address": "0x0", "Source": HOSTILE, "Pipe": HOSTILE, "Cycles": [5]}
    line = {"Line": 1, "Cycles": [5], "Address Range": [["0x0", "0x0"]]}
    write_visualize(directory, [
        (1, HOSTILE + "\r\n", HOSTILE),
        (5, {"name": HOSTILE, "advice": [HOSTILE], "device_id": 0}),
        (3, {"Files Dtype": {"Lines": {"Cycles": 1}},
             "Files": [{"Source": HOSTILE, "Lines": [line]}]}),
        (4, {"Instructions Dtype": {"Instructions": {"Cycles": 1}}, "Instructions": [row]})])
    tab.open(report(directory).path, "source")
    assert tab.texts("td.source") == [HOSTILE, HOSTILE] and HOSTILE in tab.text("h1")
    overview = visit_every_view(tab)["Overview"]
    assert HOSTILE in overview and "Device0" in overview


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
@pytest.mark.skipif(SANITIZED, reason="the plain build tests the viewer")
def test_reports_open_zoom_click_and_sort_without_a_complaint(tmp_path):
    with browser() as tab:
        for use in (use_a_capture, use_ranks, use_board_kernels, use_a_simulation,
                    use_a_crowd_of_both_kinds, use_hostile_source):
            use(tab, tmp_path / use.__name__)
            assert tab.complaints == [] and tab.texts("body img, main script") == []
        tab.run("document.body.append(Object.assign(document.createElement('style'), "
                "{textContent: 'a {}'}))")
        tab.settle()
        assert "Content Security Policy" in str(tab.complaints)
