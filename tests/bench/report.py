"""The size of the report of 1,000,000 tasks, and how soon Chromium has it ready for use."""
import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from browser import CHROMIUM, browser
from export import LARGE, MB, check_rows, export_command, fresh_copy, make_input, measure
from report_page import report

ROUNDS = 5
SIZE_TARGET, OPENING_TARGET = 50 * MB, 3


def timed(act):
    began = time.monotonic()
    act()
    return time.monotonic() - began


def time_views(path):
    """From the navigation to the second frame after the view is drawn."""
    with browser() as tab:
        openings = {view: median(timed(lambda: tab.open(path, view)) for _ in range(ROUNDS))
                    for view in ("overview", "operators", "timeline")}
        assert "Merged" in tab.text(".notice")
        step = median(timed(lambda: tab.press("w")) for _ in range(ROUNDS))
        assert tab.complaints == [], tab.complaints
    for view, seconds in openings.items():
        print(f"  opening at the {view}: {seconds:.2f} s (target: {OPENING_TARGET} s)")
    print(f"  a step of zoom: {1000 * step:.0f} ms")
    return max(openings.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", default="")
    inputs = parser.parse_args().inputs
    if not CHROMIUM:
        sys.exit("This bench needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        Path(inputs or scratch).mkdir(parents=True, exist_ok=True)
        with fresh_copy(make_input(Path(inputs or scratch), LARGE)) as capture:
            began = time.monotonic()
            page = report(capture)
            making = time.monotonic() - began
            peer = measure(export_command(capture, "--formats=csv")).seconds
            assert sum(row["count"] for row in page.operators()) == check_rows(capture)
            size, trace = page.path.stat().st_size, page["0-trace"]
            print(f"The report of {LARGE:,} tasks: {size / MB:.1f} MB (target: "
                  f"{SIZE_TARGET / MB:.0f} MB), made in {making:.1f} s, {making / peer:.2f} times "
                  "--formats=csv")
            print(f"  {trace['events']:,} events as {len(trace['bars']) // 5:,} bars")
            slowest = time_views(page.path)
            first = trace["bars"][0] // 1000
            part = report(capture, f"--time-range={first}us:{first + 1_000_000}us")
            print(f"  one second with --time-range: {part['0-trace']['events']:,} events as "
                  f"{len(part['0-trace']['bars']) // 5:,} bars, "
                  f"{part.path.stat().st_size / MB:.1f} MB")
    if size > SIZE_TARGET or slowest > OPENING_TARGET:
        print("  A target is missed.")


if __name__ == "__main__":
    main()
