"""What msPTI adds to a call for each record that it yields, beside the same loop without it."""
import re
from statistics import quantiles

from product import BUILD
from service import temporary_site

TARGET_NS = 150
ROUNDS = 9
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
    return [float(time) for time in re.findall(r"burst (\S+)", console)]


def undisturbed(bursts):
    """The lowest decile: a neighbour on the core doubles a burst's CPU time, in either loop."""
    return quantiles(bursts, n=10)[0]


def main():
    with temporary_site(BUILD) as site:
        for case, (call, kinds, records) in CASES.items():
            plain, recorded = [], []
            for _ in range(ROUNDS):
                plain += run(site, call, [], 0)
                recorded += run(site, call, kinds, records)
            cost, peer = undisturbed(recorded), undisturbed(plain)
            print(f"msPTI, {case}: {cost:.0f} ns a call, {peer:.0f} ns without: "
                  f"{(cost - peer) / records:.0f} ns a record (target {TARGET_NS})")


if __name__ == "__main__":
    main()
