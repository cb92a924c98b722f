"""What msPTI adds to a call for each record that it yields, beside the same loop without it."""
import re
from statistics import mean, median, quantiles

from product import BUILD
from service import temporary_site

TARGET_NS = 150
ROUNDS = 15
# The call, the kinds, and the records that a call must yield.
CASES = {
    "aclrtMemcpy, MEMCPY": ("copy", [7], 1),
    "aclrtMemcpy, RUNTIME_API": ("copy", [12], 1),
    "aclrtMalloc and aclrtFree, MEMORY": ("allocate", [5], 1),
    "a launch, KERNEL": ("launch", [2], 1),
    "a launch, KERNEL, API and RUNTIME_API": ("launch", [2, 3, 12], 3),
    "mstxMarkA, MARKER": ("mark", [1], 1),
}


def run(site, call, kinds, records):
    preload = {"LD_PRELOAD": "libmspti.so", "LD_LIBRARY_PATH": str(BUILD / "lib")} if kinds else {}
    console = site.start([BUILD / "bench/mspti_calls", call, *kinds], env=preload).end()
    assert f"records {records:.2f}" in console, console
    bursts = [float(time) for time in re.findall(r"burst (\S+)", console)]
    return mean(bursts[len(bursts) // 4:])  # the first quarter warms up


def main():
    """The two runs of a round follow each other, so that they meet the same machine."""
    with temporary_site(BUILD) as site:
        for case, (call, kinds, records) in CASES.items():
            rounds = [(run(site, call, [], 0), run(site, call, kinds, records))
                      for _ in range(ROUNDS)]
            low, added, high = quantiles((cost - peer) / records for peer, cost in rounds)
            peer, cost = map(median, zip(*rounds))
            print(f"msPTI, {case}: {cost:.0f} ns a call, {peer:.0f} ns without: {added:.0f} ns a "
                  f"record (quartiles {low:.0f} and {high:.0f}; target {TARGET_NS})")


if __name__ == "__main__":
    main()
