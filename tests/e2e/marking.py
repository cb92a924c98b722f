"""Runs tests/markers/marking.c under msprof, and reads markers back."""
import os
import re
from decimal import Decimal

from product import BUILD, summary
from results import table

ON = "--msproftx=on"
UNDER_TSAN = os.environ.get("MSPROF_SANITIZE") == "thread"


def marking(steps):
    """`steps` is a list, or a text that is split at spaces."""
    return [BUILD / "tests/marking", *(steps.split() if isinstance(steps, str) else steps)]


def profile(site, command, *options, status=0, **popen):
    if not site.socket:
        site.serve()
    job = site.job(command, *options, **popen)
    job.end(status)
    return job


def run(site, steps, *options, **more):
    return profile(site, marking(steps), *options, **more)


def results(job):
    """What the steps printed, as "step:number" words."""
    return " ".join(map(":".join, re.findall(r"^(\w+) -> (-?\d+)$", job.console, re.MULTILINE)))


def markers(capture):
    return summary(capture, "msprof_tx")


def messages(capture):
    return [row["message"] for row in markers(capture)]


def ns(microseconds):
    return int(Decimal(microseconds) * 1000)


def on_host(row):
    return ns(row["Start_time(us)"]), ns(row["End_time(us)"])


def on_device(row):
    return ns(row["Device Start_time(us)"]), ns(row["Device End_time(us)"])


def stored_markers(capture):
    """Message, domain, event type, start and end."""
    return table(capture, """
        SELECT text(message), text(domainId), name, startNs, endNs FROM MSTX_EVENTS
        JOIN ENUM_MSTX_EVENT_TYPE ON id = eventType ORDER BY startNs""")
