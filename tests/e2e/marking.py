"""Runs tests/markers/marking.c under msprof, and reads markers back."""
import os
import re
import sqlite3
from decimal import Decimal

from product import BUILD, only, summary

MARKING = BUILD / "tests/marking"
ON = "--msproftx=on"
UNDER_TSAN = os.environ.get("MSPROF_SANITIZE") == "thread"


def launch(site, command, *options, **popen):
    if not site.socket:
        site.serve()
    return site.job(command, *options, **popen)


def start(site, steps, *options, **popen):
    """`steps` is a list, or a text that is split at spaces."""
    return launch(site, [MARKING, *(steps.split() if isinstance(steps, str) else steps)], *options,
                  **popen)


def run(site, steps, *options, status=0, **popen):
    job = start(site, steps, *options, **popen)
    job.end(status)
    return job


def results(job):
    """What the steps printed, as "step:number" words."""
    return " ".join(map(":".join, re.findall(r"^(\w+) -> (-?\d+)$", job.console, re.MULTILINE)))


def markers(capture):
    return summary(capture, "msprof_tx")


def messages(capture):
    return [row["message"] for row in markers(capture)]


def notes(job):
    return "\n".join(job.verdict["notes"])


def source(job):
    return only(source for source in job.verdict["sources"] if source["name"] == "msproftx")


def ns(microseconds):
    return int(Decimal(microseconds) * 1000)


def on_host(row):
    return ns(row["Start_time(us)"]), ns(row["End_time(us)"])


def on_device(row):
    return ns(row["Device Start_time(us)"]), ns(row["Device End_time(us)"])


def query(capture, statement):
    database = sqlite3.connect(only(capture.glob("msprof_*.db")))
    try:
        return database.execute(statement).fetchall()
    finally:
        database.close()


def stored_markers(capture):
    """Message, domain, event type, start and end."""
    return query(capture, """
        SELECT text.value, domain.value, kind.name, startNs, endNs FROM MSTX_EVENTS
        JOIN STRING_IDS text ON text.id = message JOIN STRING_IDS domain ON domain.id = domainId
        JOIN ENUM_MSTX_EVENT_TYPE kind ON kind.id = eventType ORDER BY startNs""")
