"""What a record costs beside LTTng-UST, and the rate to disk beside a plain socket copy."""
import json
import os
import re
import shutil
import signal
import subprocess
import time
from statistics import median

from product import BUILD, capture_in
from service import ALICE, as_user, temporary_site, wait_until

ROUNDS = 5
BURSTS = 100
LAUNCHES = 1_000_000
BYTES_A_LAUNCH = 3 * 40 + 2 * 64 + 256


def bursts(console):
    return [float(text) for text in re.findall(r"^burst (\S+)", console, re.M)]


def time_appending(site):
    """LTTng runs as an ordinary user with a home of its own, so it meets no system daemon."""
    who = {**as_user(ALICE if os.geteuid() == 0 else None), "env": {"LTTNG_HOME": str(site.path)}}
    peer = shutil.copy(BUILD / "bench/lttng_producer", site.path)
    daemon = site.start(["lttng-sessiond", "--no-kernel"], **who)

    def lttng(*words):
        process = site.start(["lttng", "--no-sessiond", *words], **who)
        process.end(None)
        return process.popen.returncode == 0

    wait_until(lambda: lttng("create", "bench", f"--output={site.path}/trace"), "lttng-sessiond")
    assert (lttng("enable-channel", "-u", "--subbuf-size=1M", "--num-subbuf=4", "records")
            and lttng("enable-event", "-u", "-c", "records", "bench:call") and lttng("start"))
    ours, theirs = [], []
    for _ in range(ROUNDS):
        theirs += bursts(site.start([peer, BURSTS], **who).end())
        ours += bursts(collect(site, "append", BURSTS)[0])
    lttng("destroy", "bench")
    daemon.signal(signal.SIGTERM)
    daemon.end(None)
    return median(ours), median(theirs)


def collect(site, *words):
    """Returns the console, when the last record was on disk, and the bytes there."""
    output = site.path / "out"
    with subprocess.Popen([BUILD / "bin/msprof", f"--socket={site.socket}", f"--output={output}",
                           "--on-full=wait", BUILD / "bench/producer", *map(str, words)],
                          stdout=subprocess.PIPE, text=True) as msprof:
        console = ""
        while "Start export" not in (line := msprof.stdout.readline()):
            assert line, console
            console += line
        ended = time.monotonic()
        msprof.kill()
    report = json.loads((capture_in(output) / "collection.json").read_text())
    assert report["finished"] and not any(source["lost"] for source in report["sources"]), report
    size = sum(path.stat().st_size for path in output.glob("*/host/data/aging.*[0-9]"))
    shutil.rmtree(output)
    return console, ended, size


def time_flooding(site):
    total = LAUNCHES * BYTES_A_LAUNCH
    ours, theirs = [], []
    for _ in range(ROUNDS):
        theirs.append(float(site.start([BUILD / "bench/socket_copy", "copy", total]).end()))
        (site.path / "copy").unlink()
        console, ended, size = collect(site, "flood", LAUNCHES)
        assert size == total, (size, total)
        ours.append(ended - int(re.search(r"began (\d+)", console).group(1)) / 1e9)
    return total / median(ours) / 1e6, total / median(theirs) / 1e6


def main():
    with temporary_site(BUILD) as site:
        site.serve()
        ours, theirs = time_appending(site)
        print(f"Appending a record: {ours:.1f} ns, LTTng-UST {theirs:.1f} ns: {ours / theirs:.2f}, "
              "target at most 0.33")
        ours, theirs = time_flooding(site)
        print(f"Application to disk, nothing lost: {ours:.0f} MB/s, socket copy {theirs:.0f} MB/s: "
              f"{ours / theirs:.2f}, target at least 0.5")


if __name__ == "__main__":
    main()
