"""Generated tasks, written as raw records and exported, come back as they were in every output."""
import itertools
import json
import math
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from types import SimpleNamespace

import pytest

import raw_capture as raw
from product import only, summary, timeline, verdict
from raw_capture import BEGIN, NONE, TICK
from results import TEXT, export
from task_model import CALL_TIME, CALLS, KINDS, Workload, elapsed, is_divided, nanoseconds

SETUPS = {
    "910b": {},
    "910b-expanded-ids": {"expanded_ids": True},
    "910b-two-devices": {"devices": (2, 5)},
    "310b": {"chip": raw.CHIP_310B},
    "910a": {"chip": raw.CHIP_910A},
    "310p": {"chip": raw.CHIP_310P},
    "950": {"chip": raw.CHIP_950},
}


@pytest.fixture(scope="module", params=itertools.product(SETUPS, range(2)),
                ids=lambda param: f"{param[0]}-{param[1]}")
def case(request, tmp_path_factory):
    setup, seed = request.param
    work = Workload(f"{setup}{seed}", **SETUPS[setup])
    path = work.capture.write(tmp_path_factory.mktemp("tasks"), slice_bytes=(1000, 2**21)[seed])
    export(path)
    with closing(sqlite3.connect(only(path.glob("msprof_*.db")))) as db:
        yield SimpleNamespace(work=work, path=path, db=db, events=timeline(path))


def shapes(tensors):
    return '"' + ";".join(",".join(map(str, shape)) for _, shape in tensors) + '"'


def layer(case, name):
    """Its spans, each with the label of its process and the name of its thread."""
    names = {(e["name"], e["pid"], e["tid"]): e["args"].get("name", e["args"].get("labels"))
             for e in case.events if e["ph"] == "M"}
    return [{**e, "label": names["process_labels", e["pid"], 0],
             "thread": names["thread_name", e["pid"], e["tid"]]}
            for e in case.events if e["ph"] == "X" and names["process_name", e["pid"], 0] == name]


def operator_rows(case):
    rows = {(int(row["Device_id"]), int(row["Stream ID"]), elapsed(row["Task Start Time(us)"])): row
            for row in summary(case.path, "op_summary")}
    assert len(rows) == len(case.work.operators)
    return [(task, rows[task.device, task.stream, task.start]) for task in case.work.operators]


def test_a_sound_capture_has_no_findings(case):
    assert verdict(case.path)["complete"] is True
    assert verdict(case.path)["findings"] == []


def test_op_summary_describes_each_operator(case):
    for task, row in operator_rows(case):
        assert (row["Op Name"], row["OP Type"]) == (task.name, task.type)
        assert row["Task Type"] == task.kind
        assert (int(row["Task ID"]), int(row["Block Num"])) == (task.id, task.blocks)
        assert nanoseconds(row["Task Duration(us)"]) == task.end - task.start
        assert row["Input Shapes"] == shapes(task.inputs)
        assert row["Output Shapes"] == shapes(task.outputs)
        assert row["Input Data Types"] == ";".join(kind for kind, _ in task.inputs)
        assert row["Context ID"] == ("0" if is_divided(case.work.capture, task) else "N/A")


def test_op_summary_is_in_order_and_waits_from_the_row_before(case):
    rows = summary(case.path, "op_summary")
    order = [(int(row["Device_id"]), elapsed(row["Task Start Time(us)"])) for row in rows]
    assert order == sorted(order)
    idle_from = {}
    for (device, start), row in zip(order, rows):
        wait = max(0, start - idle_from.get(device, start))
        assert nanoseconds(row["Task Wait Time(us)"]) == wait
        idle_from[device] = start + nanoseconds(row["Task Duration(us)"])


def core_time(chip, task, vector, cycles):
    if chip == raw.CHIP_950:
        return (task.end - task.start) / 1000
    blocks = task.blocks * (2 if vector and task.kind == "MIX_AIC" else 1)
    cores = raw.VECTOR_CORES if vector and chip == raw.CHIP_910B else raw.CUBE_CORES
    return cycles / raw.MEGAHERTZ / blocks * math.ceil(blocks / cores)


def test_each_task_keeps_its_own_counters(case):
    chip = case.work.capture.chip
    split = chip in (raw.CHIP_910B, raw.CHIP_950)
    for task, row in operator_rows(case):
        if not task.readings:
            assert row["aicore_time(us)"] == "N/A"
        for vector, (cycles, counters) in task.readings.items():
            prefix = ("aic_", "aiv_")[vector] if split else ""
            time = row["aiv_time(us)" if prefix == "aiv_" else "aicore_time(us)"]
            assert float(time) == pytest.approx(core_time(chip, task, vector, cycles), abs=0.001)
            assert int(row[f"{prefix}total_cycles"]) == cycles
            assert [float(row[prefix + name]) for name in ("r8", "r54", "r303")] == counters


def test_task_time_lists_every_task(case):
    found = Counter((int(row["Device_id"]), int(row["stream_id"]), int(row["task_id"]),
                     row["kernel_name"], row["kernel_type"], elapsed(row["task_start(us)"]),
                     elapsed(row["task_stop(us)"])) for row in summary(case.path, "task_time"))
    assert found == Counter(
        (t.device, t.stream, t.id, f"{t.name}_kernel" if t.name else "N/A", t.kind, t.start, t.end)
        for t in case.work.tasks)


def test_statistics_add_up(case):
    groups = defaultdict(list)
    for task in case.work.operators:
        groups[str(task.device), task.type, task.kind].append(task.end - task.start)
    rows = summary(case.path, "op_statistic")
    assert len(rows) == len(groups)
    for row in rows:
        times = groups[row["Device_id"], row["OP Type"], row["Core Type"]]
        whole = sum(sum(own) for key, own in groups.items() if key[0] == row["Device_id"])
        found = [nanoseconds(row[f"{name} Time(us)"]) for name in ("Total", "Min", "Max")]
        assert [int(row["Count"]), *found] == [len(times), sum(times), min(times), max(times)]
        assert float(row["Ratio(%)"]) == pytest.approx(100 * sum(times) / whole, abs=0.001)

    calls = Counter(CALLS.get(task.kind, "aclnnRun") for task in case.work.tasks)
    calls["launch"] = len(case.work.operators)
    assert {row["API Name"]: int(row["Count"])
            for row in summary(case.path, "api_statistic")} == calls


def call_start(task):
    return task.called + (TICK if task.is_operator else 0)


def test_timeline_draws_each_task_and_the_arrow_from_its_call(case):
    spans = layer(case, "Ascend Hardware")
    assert Counter((e["label"], e["thread"], e["name"], elapsed(e["ts"]), round(e["dur"] * 1000),
                    e["args"]["Task Id"], e["args"]["Batch Id"]) for e in spans) == Counter(
        (f"NPU {t.device}", f"Stream {t.stream}", t.name or t.kind, t.start, t.end - t.start, t.id,
         t.batch) for t in case.work.tasks)

    sources = {e["id"]: (e["tid"], elapsed(e["ts"])) for e in case.events if e["ph"] == "s"}
    assert Counter((sources[e["id"]], e["tid"], elapsed(e["ts"]))
                   for e in case.events if e["ph"] == "f") == Counter(
        ((t.thread, call_start(t)), t.stream, t.start) for t in case.work.tasks)
    assert Counter((e["tid"], elapsed(e["ts"]), round(e["dur"] * 1000))
                   for e in layer(case, "CANN") if e["args"]["level"] == "acl") == Counter(
        (t.thread, t.called, CALL_TIME) for t in case.work.tasks)


def united(spans):
    merged = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return merged


def test_overlap_analysis_divides_the_run(case):
    drawn = defaultdict(list)
    for event in layer(case, "Overlap Analysis"):
        start = elapsed(event["ts"])
        drawn[event["label"], event["name"]].append((start, start + round(event["dur"] * 1000)))
    for device in case.work.capture.devices:
        tasks = [task for task in case.work.tasks if task.device == device]
        busy = united((task.start, task.end) for task in tasks if task.is_operator)
        edges = [tasks[0].start, *itertools.chain(*busy), max(task.end for task in tasks)]
        assert drawn[f"NPU {device}", "Computing"] == busy
        assert drawn[f"NPU {device}", "Free"] == [
            (start, end) for start, end in zip(edges[::2], edges[1::2]) if start < end]
        assert case.db.execute(
            "SELECT startNs - ?1, endNs - ?1 FROM OVERLAP_ANALYSIS "
            "WHERE deviceId = ?2 AND type = 0",
            (BEGIN, device)).fetchall() == drawn[f"NPU {device}", "Computing"]


def test_database_links_tasks_calls_operators_and_counters(case):
    assert case.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    text = dict(case.db.execute("SELECT id, value FROM STRING_IDS"))
    rows = case.db.execute("""
        SELECT deviceId, streamId, taskId, t.startNs - ?1, t.endNs - ?1, a.startNs - ?1, globalTid,
               t.taskType, o.name, inputShapes, contextId
        FROM TASK t JOIN CANN_API a USING (connectionId)
        JOIN COMPUTE_TASK_INFO o USING (globalTaskId)""", (BEGIN,))
    assert Counter((*row[:7], *map(text.get, row[7:10]), row[10]) for row in rows) == Counter(
        (t.device, t.stream, t.id, t.start, t.end, call_start(t), raw.PID << 32 | t.thread,
         KINDS[t.kind][0], t.name, shapes(t.inputs),
         0 if is_divided(case.work.capture, t) else NONE)
        for t in case.work.operators)

    cycles = case.db.execute("""
        SELECT deviceId, streamId, startNs - ?, p.value
        FROM TASK JOIN TASK_PMU_INFO p USING (globalTaskId) JOIN STRING_IDS s ON s.id = p.name
        WHERE s.value LIKE '%total_cycles' AND p.value > 0""", (BEGIN,))
    assert Counter(cycles) == Counter((t.device, t.stream, t.start, count)
                                      for t in case.work.tasks for count, _ in t.readings.values())


def test_json_summaries_hold_the_same_operators(tmp_path):
    work = Workload(1)
    path = work.capture.write(tmp_path)
    export(path, "--summary-format=json")
    rows = json.loads(only(path.glob(f"{TEXT}/op_summary_*")).read_text())
    assert Counter((row["Op Name"], row["Input Shapes"], elapsed(row["Task Start Time(us)"]),
                    row["aic_total_cycles"]) for row in rows) == Counter(
        (t.name, shapes(t.inputs), t.start, t.readings.get(False, [0])[0] if t.readings else "N/A")
        for t in work.operators)
