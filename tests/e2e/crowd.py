"""Every device held, and a queue of jobs of several users that want one or two devices each."""
import os

from service import ALICE, wait_until

LAUNCHES = 20
USERS = 8

# A second job inside a device's lease would find its directory there and fail.
GUARDED = """locks=$1; shift; for lock in $locks; do mkdir "$lock" || exit 99; done
"$@"; status=$?; for lock in $locks; do rmdir "$lock"; done; exit $status"""


def run_crowd(site, devices, waiting):
    def start(number, wanted, pause=""):
        steps = f"open={wanted[0]} launch={LAUNCHES} sync {pause} close"
        return site.job(["sh", "-c", GUARDED, "sh", " ".join(f"lock{each}" for each in wanted),
                         *site.workload(steps)], "--wait", "--strict", "--formats=csv",
                        "--devices=" + ",".join(map(str, wanted)),
                        uid=ALICE + number % USERS if os.geteuid() == 0 else None)

    holders = [start(device, [device], "say=ready wait-stdin").wait_for("ready")
               for device in range(devices)]
    waiters = [start(number, sorted({number % devices, number * number % devices}))
               for number in range(waiting)]
    wait_until(lambda: len(site.status()["jobs"]) == devices + waiting, "the queue to fill")
    for job in holders + waiters:
        job.end()
        assert len(job.operators) == LAUNCHES
    counters = site.status()["counters"]
    assert counters["dropped_records"] == counters["dropped_bytes"] == counters["jobs_refused"] == 0
