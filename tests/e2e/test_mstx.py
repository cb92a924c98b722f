"""mstx marks, ranges and domains, placed by a program and found again in every output."""
import signal
import time

import pytest

from marking import (ON, UNDER_TSAN, marking, markers, messages, ns, on_device, on_host, results,
                     run, stored_markers)
from product import PROFD, behind_preload, capture_in, msprof, only, summary, timeline, verdict
from results import table
from service import both_modes

LIMIT = 64 << 10
PAUSE = "say=paused wait-stdin"
THREE_DOMAINS = "mark=0 domain=net mark=1 start=2 end domain=network mark=3 start=4 end"


def test_host_markers_need_no_device(site, tmp_path):
    socket = f"--socket={site.path}/profd.sock"
    site.configure()
    site.daemons.append(site.start([PROFD, socket, f"--config={site.path}/profd.json"]))
    site.daemons[0].wait_for("Listening")
    before = time.time_ns()
    console = msprof(ON, socket, f"--output={tmp_path}", *marking(
        "tool mark=ready start=outer domain=load start=inner sleep=30 end domain sleep=20 end"))
    after = time.time_ns()
    capture = capture_in(tmp_path)
    rows = markers(capture)

    assert "tool -> 4096" in console and not list(capture.glob("device_*"))
    assert verdict(capture)["complete"] and not verdict(capture)["simulated"]
    placed = [("ready", "default", "marker"), ("outer", "default", "start/end"),
              ("inner", "load", "start/end")]
    assert [(row["message"], row["domain"], row["event_type"]) for row in rows] == placed
    assert {(row["Device_id"], row["Device Start_time(us)"].strip(), row["pid"], row["tid"])
            for row in rows} == {("host", "N/A", *[str(verdict(capture)["process"]["pid"])] * 2)}
    ready, outer, inner = times = [on_host(row) for row in rows]
    assert before < ready[0] == ready[1] < outer[0] < inner[0] < outer[1] < after
    assert inner[1] - inner[0] > 29e6 and outer[1] - inner[1] > 19e6
    assert stored_markers(capture) == [(*what, *when) for what, when in zip(placed, times)]
    assert [(event["name"], event["args"]["domain"], event["args"]["event_type"], ns(event["ts"]))
            for event in timeline(capture) if event["ph"] == "X"] \
        == [(*what, when[0]) for what, when in zip(placed, times)]


@both_modes
def test_markers_on_a_stream_enclose_its_kernels(site, mode):
    site.serve(mode)
    job = run(site, "open=1 on_stream launch=1 start=two launch=2 end launch=1 mark=done "
                    "on_host mark=aside sync", ON)
    two, done, aside = markers(job.capture)
    kernels = [ns(row["Task Start Time(us)"]) for row in job.operators]
    begin, end = on_device(two)

    assert job.verdict["complete"] and job.source("msproftx")["received"] == 4
    assert [row["Device_id"] for row in (two, done, aside)] == ["1", "1", "host"]
    assert [begin < kernel < end for kernel in kernels] == [False, True, True, False]
    assert on_device(done)[0] == on_device(done)[1] > kernels[-1]

    events = timeline(job.capture)
    drawn = [event for event in events if event["name"] == "two"]
    assert [ns(event["ts"]) for event in drawn if "Task Id" in event["args"]] == [begin]
    assert [ns(event["ts"]) for event in drawn if "domain" in event["args"]] == [on_host(two)[0]]
    assert {event["tid"] for event in drawn} == {int(two["tid"]),
                                                 int(job.operators[0]["Stream ID"])}
    assert sorted(event["ph"] for event in events if event.get("cat") == "MsTx") == list("ffss")
    assert table(job.capture, """
        SELECT value, deviceId, TASK.startNs, TASK.endNs FROM MSTX_EVENTS JOIN TASK
        USING (connectionId) JOIN STRING_IDS ON id = message ORDER BY TASK.startNs""") \
        == [("two", 1, begin, end), ("done", 1, *on_device(done))]


def test_markers_on_a_stream_need_no_task_times(site):
    job = run(site, "open=0 on_stream start=a launch=1 end sync", ON, "--task-time=off",
              "--ai-core=off")
    begin, end = on_device(only(markers(job.capture)))
    assert begin < end and job.verdict["complete"]


@pytest.mark.parametrize("options", [[], ["--msproftx=off"]])
def test_off_records_nothing_and_queues_nothing(site, options):
    job = run(site, "open=0 on_stream mark=a start=b launch=1 end domain=d mark=c sync", *options)

    assert results(job) == "start:0" and len(job.operators) == 1
    assert not [path for path in job.capture.rglob("*") if "tx" in path.name]
    assert "PROFILER_TRACE_EX" not in {row["kernel_type"]
                                       for row in summary(job.capture, "task_time")}


@pytest.mark.parametrize("option, kept", [
    ("--mstx-domain-include=net", "12"),
    ("--mstx-domain-include=network,default", "034"),
    ("--mstx-domain-include= net , default,", "012"),
    ("--mstx-domain-exclude=net", "034"),
    ("--mstx-domain-exclude=default,network", "12"),
])
def test_domains_are_chosen_by_whole_name(site, option, kept):
    job = run(site, f"open=0 on_stream {THREE_DOMAINS} sync", ON, option)

    assert messages(job.capture) == list(kept) and job.verdict["complete"]
    assert results(job).count("start:0") == 1
    points = [row for row in summary(job.capture, "task_time")
              if row["kernel_type"] == "PROFILER_TRACE_EX"]
    assert len(points) == len(kept) + 1
    assert "placed no marker" not in job.notes


def test_what_gave_nothing_is_named(site):
    misspelt = run(site, THREE_DOMAINS, ON, "--mstx-domain-include=net,nett")
    assert misspelt.notes.count("no marker in the domain") == 1 and "nett." in misspelt.notes
    assert "placed no marker" in run(site, "open=0 launch=1 sync", ON).notes


@pytest.mark.parametrize("options, complaint", [
    (["--mstx-domain-include=a"], "--mstx-domain-include must be used with --msproftx=on"),
    (["--msproftx=off", "--mstx-domain-exclude", "a"], "exclude must be used with --msproftx=on"),
    ([ON, "--mstx-domain-include=a", "--mstx-domain-exclude=b"], "at the same time"),
    ([ON, "--mstx-domain-include=, "], "names no domain"),
    ([ON, "--mstx-domain-exclude=" + "d" * 4096], "over 4095 bytes"),
    (["--msproftx=yes"], "Please input 'on' or 'off'"),
])
def test_conflicting_options_are_refused(tmp_path, options, complaint):
    console = msprof(*options, f"--socket={tmp_path}/none", f"--output={tmp_path}/out", "true",
                     status=255)
    assert complaint in only(console.splitlines()) and not (tmp_path / "out").exists()


def test_messages_stay_as_they_are(site):
    texts = ['a,"b"\r\nc', "'); DROP TABLE TASK; --", "%s%n\\", "\x01\x7f", "x" * 155, "y" * 156,
             "a" + "昇腾🙂" * 300, "z" * LIMIT, "=1+1"]
    job = run(site, ["domain=d:é,\"", *(f"mark={text}" for text in texts)], ON)

    assert messages(job.capture) == texts[:-1] + ["'=1+1"]
    assert [row[:2] for row in stored_markers(job.capture)] == [(text, "d:é,\"") for text in texts]
    assert [event["name"] for event in timeline(job.capture) if event["ph"] == "X"] == texts
    assert job.verdict["complete"] and "cut" not in job.notes
    # The vendor's parser decodes each record by itself.
    raw = only(job.capture.glob("host/data/aging.additional.msproftx.slice_0")).read_bytes()
    assert "".join(raw[at + 100:at + 256].split(b"\0")[0].decode()
                   for at in range(0, len(raw), 256)) == "".join(texts)


def test_other_bytes_are_spelt_and_longer_messages_are_cut(site):
    texts = [b"a\xffb\xe6\x98", b"\x80" * LIMIT, b"z" * (LIMIT + 1)]
    job = run(site, ["mark=" + text.decode(errors="surrogateescape") for text in texts], ON)

    assert [row[0] for row in stored_markers(job.capture)] \
        == [r"a\xffb\xe6\x98", r"\x80" * LIMIT, "z" * LIMIT]
    assert "cut to the limit of 64 KiB: 1." in job.notes


def test_a_domains_name_cannot_harm_the_dictionary(site):
    name = "a\udcff\n1:b"
    job = run(site, [f"domain={name}", "mark=m"], ON, f"--mstx-domain-include={name}")

    assert only(markers(job.capture))["domain"] == r"a\xff\x0a1:b" and not job.notes


def test_null_and_stale_arguments_lose_nothing(site):
    job = run(site, "mark mark= start end end_id=0 domain= mark=a domain=default mark=b "
                    "domain=gone start=c destroy_domain end mark=d destroy_domain", ON)

    assert [row[:2] for row in stored_markers(job.capture)] \
        == [(text, "default") for text in ("", "", "", "a", "b")] + [("c", "gone"), ("d", "gone")]
    assert job.verdict["complete"] and "Range" not in job.notes


@pytest.mark.parametrize("first, code", [("open=0", 107003), ("tool", 107002)])
def test_a_refused_stream_leaves_the_host_time(site, first, code):
    job = run(site, f"{first} on_no_such_stream mark=a start=b end", ON)

    assert [(row["message"], row["Device_id"]) for row in markers(job.capture)] \
        == [("a", "host"), ("b", "host")]
    assert f"refused their stream (code {code}): 2." in job.notes


def test_markers_that_the_device_did_not_report_are_counted(site):
    site.serve()
    site.inject(0, "mute=44")
    job = run(site, "open=0 mark=host on_stream mark=a start=b end start=open sync", ON)

    assert {row["Device_id"] for row in markers(job.capture)} == {"host"}
    assert [finding["count"] for finding in job.verdict["findings"]
            if "unreached_marker" in finding.values()] == [2]
    assert not job.verdict["complete"]


def test_ends_without_a_start_are_counted(site):
    job = run(site, "end_id=1 start=a sleep=10 end end_id=1 end_id=1 end_id=77", ON)

    begin, end = on_host(only(markers(job.capture)))
    assert results(job) == "start:1" and end - begin > 9e6
    assert "no start in this capture: 4." in job.notes


@pytest.mark.parametrize("last, status", [("sync", 0), ("kill", 137)])
def test_open_ranges_are_shown_even_after_a_kill(site, last, status):
    job = run(site, f"open=0 start=whole end start=host on_stream start=stream sync "
                    f"sleep=20 {last}", ON, status=status)
    rows = markers(job.capture)

    assert [row["message"] for row in rows] == ["whole", "host (no end)", "stream (no end)"]
    assert on_host(rows[2])[1] - on_host(rows[2])[0] > 19e6
    assert "Ranges with no end: 2." in job.notes and "on streams" not in job.problems


def test_a_range_may_end_on_another_thread(site):
    job = run(site, "start=a sleep=10 end_on_thread", ON)
    row = only(markers(job.capture))
    assert row["message"] == "a" and row["tid"] == row["pid"] and on_host(row)[1] > on_host(row)[0]


def test_more_threads_than_rings(site):
    job = run(site, "rounds_on_threads=200", ON, "--on-full=wait", "--formats=csv")
    rows = markers(job.capture)

    assert sorted((row["message"], row["event_type"], row["domain"]) for row in rows) == sorted(
        (f"{thread}.{round}", *kind) for thread in range(200) for round in range(100)
        for kind in (("marker", ("even", "odd")[round % 2]), ("start/end", "default"),
                     ("push/pop", "N/A")))
    assert len({(row["message"].split(".")[0], row["tid"]) for row in rows}) == 200
    assert job.verdict["complete"] and "Range" not in job.notes


@pytest.mark.skipif(UNDER_TSAN, reason="it allows no thread in the child of a threaded process")
def test_a_forked_child_has_its_own_capture(site):
    job = run(site, "domain=d start=parent fork mark=child end start=own end exit-now join end", ON)
    found = {tuple(messages(capture)): capture for capture in job.output.glob("PROF_*")}

    assert set(found) == {("parent",), ("child", "own")}
    child = found["child", "own"]
    assert {(row["domain"], row["tid"]) for row in markers(child)} \
        == {("d", str(verdict(child)["process"]["pid"]))}
    assert "no start in this capture: 1." in str(verdict(child)["notes"])


def test_markers_that_find_no_room_are_counted(site):
    daemon = site.serve()
    job = site.job(marking(f"mark=first {PAUSE} flood=100000 {PAUSE}"), ON, "--formats=csv")
    job.wait_for("paused")
    daemon.signal(signal.SIGSTOP)
    job.type().wait_for("paused", 2)
    daemon.signal(signal.SIGCONT)
    job.end()

    kept = len(markers(job.capture))
    assert 0 < job.source("msproftx")["lost"] == 100001 - kept and not job.verdict["complete"]


def test_each_job_of_an_attached_process_has_its_own_settings(site):
    site.serve()
    stage = "domain=a mark=a{0} domain=b mark=b{0} {1} sync " + PAUSE + " "
    steps = f"open=0 on_stream domain=a start=before {PAUSE} " + stage.format(1, "end") \
        + stage.format(2, "start=across") + stage.format(3, "end") + stage.format(4, "")
    target = site.start(marking(steps), env={
        "PROFILING_MODE": "dynamic", "MSPROF_SIM_MACHINE": f"{site.socket}.sim",
        **behind_preload()}).wait_for("paused")
    jobs = []
    for options in ([ON, "--mstx-domain-include=a"], [ON, "--mstx-domain-exclude=a"], [ON], []):
        jobs.append(site.job([], "--dynamic=on", f"--pid={target.pid}", "--strict", *options))
        jobs[-1].type("start").wait_for("start success")
        target.type().wait_for("paused", len(jobs) + 1)
        jobs[-1].type("quit").end()
    target.end()

    assert [[(row["message"], row["domain"], row["Device_id"]) for row in markers(job.capture)]
            for job in jobs[:3]] == [[("a1", "a", "0")],
                                     [("b2", "b", "0"), ("across (no end)", "b", "host")],
                                     [("a3", "a", "0"), ("b3", "b", "0")]]
    assert ["no start in this" in job.notes for job in jobs] == [False, False, True, False]
    assert not list(jobs[3].capture.rglob("*msproftx*"))
