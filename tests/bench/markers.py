"""What an mstx mark costs the calling thread, beside writing a line to a file."""
from statistics import median

from product import BUILD
from service import temporary_site
from transport import bursts

MARKER = BUILD / "bench/marker"


def main():
    with temporary_site(BUILD) as site:
        site.serve()
        peer = median(bursts(site.start([MARKER, site.path / "lines"]).end()))
        consoles = {
            "recorded": site.job([MARKER], "--msproftx=on", "--formats=csv", "--strict").end(),
            "with --msproftx=off": site.job([MARKER]).end(None),
            "with no tool": site.start([MARKER]).end(),
        }
    for case, console in consoles.items():
        cost = median(bursts(console))
        print(f"An mstx mark, {case}: {cost:.1f} ns, a line to a file {peer:.0f} ns: "
              f"{cost / peer:.3f}")


if __name__ == "__main__":
    main()
