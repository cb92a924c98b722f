"""The stamp, step and tensor calls of acl/acl_prof.h."""
import subprocess

import pytest

from marking import (ON, marking, markers, messages, ns, on_device, on_host, results, run,
                     stored_markers)
from product import only, summary, timeline
from service import both_modes


def test_stamps_mark_nest_and_overlap(site):
    job = run(site, "stamp category=7 message=mark stamp_mark message=outer push message=range "
                    "range message=inner push destroy_stamp sleep=10 pop pop stop", ON)
    rows = markers(job.capture)

    assert {word.split(":")[1] for word in results(job).split()[1:]} == {"0"}
    placed = [("mark", "marker"), ("outer", "push/pop"), ("range", "start/end"),
              ("inner", "push/pop")]
    assert [(row["message"], row["event_type"]) for row in rows] == placed
    assert {(row["category"], row["domain"]) for row in rows} == {("7", "N/A")}
    mark, outer, span, inner = map(on_host, rows)
    assert mark[1] < outer[0] < span[0] < inner[0] < inner[1] - 9e6 < inner[1] < outer[1] < span[1]
    assert [(row[0], row[2]) for row in stored_markers(job.capture)] == placed
    assert [(event["name"], event["args"]["Category"]) for event in timeline(job.capture)
            if event["ph"] == "X"] == [(message, "7") for message, _ in placed]


@pytest.mark.parametrize("steps, codes", [
    ("null_stamp message=a category=1 stamp_mark push range destroy_stamp",
     "message:-1 category:-1 stamp_mark:-1 push:100000 range:100000"),
    ("stamp destroy_stamp destroy_stamp message=a stamp_mark push range",
     "stamp:1 message:-1 stamp_mark:-1 push:-1 range:-1"),
    ("stamp pop stop range_without_id push pop pop range stop stop",
     "stamp:1 pop:-1 stop:-1 range_without_id:100000 push:0 pop:0 pop:-1 range:0 stop:0 stop:-1"),
    (f"stamp message message={'a' * 128} message={'a' * 127}",
     "stamp:1 message:-1 message:-1 message:0"),
    (f"open=0 mark_ex=a on_stream mark_ex mark_ex= mark_ex={'a' * 156} mark_ex_wrong_length=ab "
     f"mark_ex={'a' * 155} on_no_such_stream mark_ex=a sync",
     "mark_ex:-1 " * 4 + "mark_ex_wrong_length:-1 mark_ex:0 mark_ex:-1"),
    ("step_start step step_start open=0 step step_start step_start step_end step_end sync",
     "step_start:100000 step_start:500002 step_start:0 step_start:100000 step_end:0 "
     "step_end:100000"),
    ("push_null_attributes pop_attributes", "push_null_attributes:100000 pop_attributes:100000"),
], ids=["null", "destroyed", "unmatched", "message", "mark-ex", "step", "attributes"])
def test_return_codes(site, steps, codes):
    assert results(run(site, f"mark=a {steps}", ON)) == codes


def test_stamps_are_refused_while_off(site):
    steps = "open=0 on_stream stamp stamp_mark push pop mark_ex=a launch=1 sync"
    job = run(site, steps)
    alone = subprocess.run(marking(steps), capture_output=True, text=True, check=True)

    assert results(job) == "stamp:0 stamp_mark:-1 push:100000 pop:-1 mark_ex:-1"
    assert alone.stdout in job.console and alone.stdout and not alone.stderr
    assert not list(job.capture.rglob("*msproftx*"))


def test_a_stamp_that_outgrows_its_record_keeps_its_message(site):
    job = run(site, ["stamp", "message=" + "\udcff" * 127, "stamp_mark", "message=open", "push"],
              ON)
    assert messages(job.capture) == [r"\xff" * 127, "open (no end)"]
    assert "no end: 1." in job.notes


@both_modes
def test_steps_and_mark_ex_reach_the_device(site, mode):
    site.serve(mode)
    three = " ".join(f"step step_start launch={count} step_end" for count in (1, 3, 2))
    job = run(site, f"open=0 on_stream {three} mark_ex=last sync", ON)
    kernels = [ns(row["Task Start Time(us)"]) for row in job.operators]
    steps = summary(job.capture, "step_trace")
    ends = [ns(row["Iteration End(us)"]) for row in steps]

    assert [row["Iteration ID"] for row in steps] == ["1", "2", "3"]
    assert [sum(end - ns(row["Iteration Time(us)"]) < kernel < end for kernel in kernels)
            for row, end in zip(steps, ends)] == [1, 3, 2]
    last = only(markers(job.capture))
    assert (last["message"], last["event_type"]) == ("last", "marker_ex")
    assert on_device(last)[0] > ends[-1] and job.verdict["complete"]


def test_steps_need_no_msproftx(site):
    job = run(site, "open=0 on_stream step step_start launch=1 step_end sync")
    assert only(summary(job.capture, "step_trace"))["Iteration ID"] == "1"


def test_a_launch_gets_the_tensors_pushed_around_it(site):
    job = run(site, "open=0" + " tensors=7" * 20 + " sync")

    # A launch goes without when the thread was held up for longer than the launch took.
    assert {(row["Input Shapes"], row["Output Shapes"], row["Output Data Types"])
            for row in job.operators} - {("N/A",) * 3} \
        == {('"1,2;2,2;3,2;4,2;5,2;6,2"', '"7,2"', "INT32")}
