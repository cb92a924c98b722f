"""What msPTI adds to a call for each record that it yields, beside the same loop without it."""
import os
import subprocess
import time
from statistics import median, quantiles

from product import BUILD

TARGET_NS = 150
PAIRS = 7
WARMING_SECONDS, MEASURING_SECONDS = 0.05, 0.4
# The call, the kinds, and the records that a call must yield.
CASES = {
    "aclrtMemcpy, MEMCPY": ("copy", [7], 1),
    "aclrtMemcpy, RUNTIME_API": ("copy", [12], 1),
    "aclrtMalloc and aclrtFree, MEMORY": ("allocate", [5], 1),
    "a launch, KERNEL": ("launch", [2], 1),
    "a launch, KERNEL, API and RUNTIME_API": ("launch", [2, 3, 12], 3),
    "mstxMarkA, MARKER": ("mark", [1], 1),
}


def start(call, kinds):
    preload = {"LD_PRELOAD": "libmspti.so", "LD_LIBRARY_PATH": str(BUILD / "lib")} if kinds else {}
    return subprocess.Popen([BUILD / "bench/mspti_calls", call, *map(str, kinds)], text=True,
                            env={**os.environ, "PROFD_SOCKET": "", **preload}, bufsize=1,
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def turn(process):
    process.stdin.write("\n")
    return float(process.stdout.readline())


def take_turns(pair, seconds):
    until = time.monotonic() + seconds
    turns = []
    while time.monotonic() < until:
        turns.append(tuple(map(turn, pair)))
    return turns


def measure(call, kinds, records):
    """A machine's speed changes by the tenth of a second, so the two loops take short turns."""
    with start(call, []) as plain, start(call, kinds) as recorded:
        take_turns((plain, recorded), WARMING_SECONDS)
        turns = take_turns((plain, recorded), MEASURING_SECONDS)
        assert recorded.communicate()[0] == f"records {records:.2f}\n"
    return turns


def main():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for name, (call, kinds, records) in CASES.items():
        turns = [each for _ in range(PAIRS) for each in measure(call, kinds, records)]
        low, added, high = quantiles((cost - peer) / records for peer, cost in turns)
        peer, cost = map(median, zip(*turns))
        print(f"msPTI, {name}: {cost:.0f} ns a call, {peer:.0f} ns without: {added:.0f} ns a "
              f"record (quartiles {low:.0f} and {high:.0f}; target {TARGET_NS})", flush=True)


if __name__ == "__main__":
    main()
