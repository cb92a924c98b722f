"""Runs an export and reads its results in forms that are short to compare."""
import csv
import sqlite3
from contextlib import closing
from decimal import Decimal

from product import msprof, only, summary, timeline
from raw_capture import BEGIN

TEXT = "mindstudio_profiler_output"


def export(path, *options, status=0, **popen):
    return msprof("--export=on", f"--output={path}", *options, status=status, **popen)


def milliseconds(instant):
    """From epoch microseconds to the time since the collection began."""
    return float((Decimal(instant) * 1000 - BEGIN) / 10**6)


def rows(path, name):
    """Instants become milliseconds, and other numbers floats."""
    def value(cell):
        try:
            return milliseconds(cell) if cell.endswith("\t") else float(cell)
        except ValueError:
            return cell

    return [tuple(map(value, row.values())) for row in summary(path, name)]


def summaries(parent, name):
    """The rows of a summary, from every capture at or under `parent` that has it."""
    for path in parent.glob(f"**/{TEXT}/{name}_[0-9]*.csv"):
        with open(path, newline="", encoding="utf-8") as file:
            yield from csv.DictReader(file)


def layers(events):
    return {event["pid"]: event["args"]["name"] for event in events
            if event["name"] == "process_name"}


def counter(path, layer, name):
    """The distinct (milliseconds, value, ...) of a counter, in order."""
    events = timeline(path)
    names = layers(events)
    return sorted({(milliseconds(event["ts"]), *event["args"].values()) for event in events
                   if event["ph"] == "C" and (names[event["pid"]], event["name"]) == (layer, name)})


def select(database, sql):
    """In the query, text(id) looks up a string and ms(time) counts from the collection's start."""
    with closing(sqlite3.connect(database)) as connection:
        def text(string_id):
            return connection.execute("SELECT value FROM STRING_IDS WHERE id = ?",
                                      [string_id]).fetchone()[0]

        connection.create_function("text", 1, text)
        connection.create_function("ms", 1, lambda time: (time - BEGIN) / 10**6)
        return connection.execute(sql).fetchall()


def table(path, sql):
    return select(only(path.glob("msprof_*.db")), sql)


def contents(path):
    """Every file below a directory, with its bytes."""
    return {str(file.relative_to(path)): file.read_bytes()
            for file in path.rglob("*") if file.is_file()}


def error_line(console):
    return only(line for line in console.splitlines() if line.startswith("[ERROR]"))
