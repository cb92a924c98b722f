"""profd with every device held and a long queue, then with thousands of jobs in a row."""
import shutil
import time
from pathlib import Path

from crowd import run_crowd
from service import descriptors, moved_tree, proc_status, temporary_site, wait_until

DEVICES = 8
WAITING = 200
IN_A_ROW = 5000
WARM_UP = 1000
IDLE_SECONDS = 5


def footprint(site, daemon):
    wait_until(lambda: site.status()["counters"]["connections"] == 1)
    time.sleep(0.2)
    return int(proc_status(daemon.pid)["RssAnon"].split()[0]), descriptors(daemon)


def run_in_a_row(site, count):
    for _ in range(count):
        job = site.job("open=0 launch=3 sync close", "--strict", "--formats=csv")
        job.end()
        assert len(job.operators) == 3
        shutil.rmtree(job.output)
        site.processes.remove(job)


def activity(daemon):
    """Nanoseconds on a processor, over all threads."""
    return sum(int(path.read_text().split()[0])
               for path in Path(f"/proc/{daemon.pid}/task").glob("*/schedstat"))


def main():
    with moved_tree() as tree, temporary_site(tree) as site:
        daemon = site.serve(devices=DEVICES, limits={"jobs_per_user": 256, "journal_jobs": WARM_UP})
        began = time.monotonic()
        run_crowd(site, DEVICES, WAITING)
        print(f"{DEVICES} jobs with {WAITING} waiting: no double grant, no record lost, "
              f"{time.monotonic() - began:.1f} s")

        run_in_a_row(site, WARM_UP)
        before = footprint(site, daemon)
        began = time.monotonic()
        run_in_a_row(site, IN_A_ROW)
        each = (time.monotonic() - began) / IN_A_ROW
        after = footprint(site, daemon)
        print(f"{IN_A_ROW} jobs in a row, {each * 1000:.0f} ms each: profd's RssAnon "
              f"{before[0]} kB, then {after[0]} kB; descriptors {before[1]}, then {after[1]}")

        time.sleep(2)
        busy = activity(daemon)
        time.sleep(IDLE_SECONDS)
        print(f"Idle for {IDLE_SECONDS} s: profd ran for {activity(daemon) - busy} ns")


if __name__ == "__main__":
    main()
