"""Time of stats, advise and diff on a large capture, beside an export of its CSVs alone."""
import argparse
import json
import sys
import tempfile
from pathlib import Path

from export import LARGE, MB, check_rows, export_command, fresh_copy, make_input, measure, summarize
from product import BUILD, MSPROF, msprof

ROUNDS = 5
PEER = "--formats=csv"


def run(capture):
    costs = {}
    for _ in range(ROUNDS):
        with fresh_copy(capture) as copy:
            commands = {"stats": [MSPROF, "stats", copy], "advise": [MSPROF, "advise", copy],
                        "diff": [MSPROF, "diff", copy, copy], PEER: export_command(copy, PEER)}
            for name, command in commands.items():
                costs.setdefault(name, []).append(measure(command))
            rows = check_rows(copy)
    groups = json.loads(msprof("stats", capture, "--json"))["groups"]
    assert sum(group["count"] for group in groups) == rows
    peer = summarize(costs.pop(PEER)).seconds
    print(f"{LARGE:,} tasks, {PEER}: {peer:.2f} s")
    for name, cost in costs.items():
        seconds, peak, _ = summarize(cost)
        print(f"{name}: {seconds:.2f} s, {peak / MB:.0f} MB, {seconds / peer:.2f} of the export's "
              f"time{', target at most 1' * (name == 'stats')}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", default="")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        inputs = Path(options.inputs or scratch).resolve()
        inputs.mkdir(parents=True, exist_ok=True)
        run(make_input(inputs, LARGE))


if __name__ == "__main__":
    main()
