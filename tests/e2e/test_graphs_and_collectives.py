"""Graphs that run many times, their iterations, collectives and sampled cores."""
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

import raw_capture as raw
from product import msprof, only, summary, timeline, verdict
from raw_capture import BEGIN, NONE, TICK
from task_model import Task, Workload, elapsed, launch, nanoseconds, run

US = 1000
MODEL = 3
PERIOD = 1000 * US
PIPE_EVENTS = (0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55)


def export(capture, parent, *options):
    path = capture.write(parent)
    msprof("--export=on", f"--output={path}", *options)
    assert verdict(path)["complete"], verdict(path)
    return path


def query(path, sql):
    with closing(sqlite3.connect(only(path.glob("msprof_*.db")))) as db:
        return db.execute(sql).fetchall()


def spans(path):
    events = timeline(path)
    threads = {(e["pid"], e["tid"]): e["args"]["name"]
               for e in events if e["name"] == "thread_name"}
    return [(threads[e["pid"], e["tid"]], e["name"], elapsed(e["ts"]), round(e["dur"] * US))
            for e in events if e["ph"] == "X"]


def graph_capture():
    """A model of two operators, loaded before the collection began and run three times."""
    capture = raw.RawCapture(group="PipeUtilization", events=PIPE_EVENTS)
    tasks = [Task("AI_CORE", 0, 7, 0, 20 * US, 50 * US, called=-900 * US, name="mm", type="MatMul",
                  blocks=2),
             Task("MIX_AIC", 0, 7, 1, 60 * US, 90 * US, called=-800 * US, name="fa", type="Flash",
                  blocks=1)]
    capture.call(raw.MODEL, "ModelLoad", 1, -1000 * US, -500 * US, MODEL)
    capture.info("unaging.additional.graph_id_map", raw.MODEL, 1, -990 * US,
                 (24, "QII", capture.hash("net"), 0, MODEL))
    capture.info("unaging.additional.fusion_op_info", raw.MODEL, 1, -980 * US,
                 (24, "QI5Q2Q", capture.hash("mm"), 2, 1024, 2048, 512, 0, 3584, capture.hash("a"),
                  capture.hash("b")))
    for task in tasks:
        launch(capture, task, static=True)
    for number in 1, 2, 3:
        at = number * PERIOD
        capture.call(raw.MODEL, "ModelExecute", 1, at - 10 * US, at - 5 * US, MODEL)
        for point, time in (0, 0), (2, 10), (10000, 55), (10001, 58), (3, 100), (4, 130), (1, 131):
            capture.step_point(0, at + time * US, MODEL, number, point)
        for task in tasks:
            readings = {vector: (1000 * number + vector, [100] * 8)
                        for vector in (False, True)[:1 + (task.kind == "MIX_AIC")]}
            run(capture, replace(task, start=at + task.start, end=at + task.end, readings=readings))
    return capture


def test_each_run_of_a_graph_has_its_rows_and_counters(tmp_path):
    path = export(graph_capture(), tmp_path)
    assert [(row["Model ID"], row["Op Name"], row["OP State"], row["aic_total_cycles"])
            for row in summary(path, "op_summary")] == [
        (str(MODEL), name, "static", str(cycles))
        for cycles in (1000, 2000, 3000) for name in ("mm", "fa")]
    assert query(path, "SELECT count(*) FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId) "
                       "GROUP BY globalTaskId") == [(3,), (3,)]
    fusion = only(summary(path, "fusion_op"))
    assert [fusion[name] for name in ("Model Name", "Fusion Op", "Original Ops")] == [
        "net", "mm", "a;b"]
    assert float(fusion["Memory Total(KB)"]) == 3.5


def test_step_trace_times_each_iteration(tmp_path):
    path = export(graph_capture(), tmp_path)
    columns = ("Iteration Time(us)", "FP to BP Time(us)", "Iteration Refresh(us)",
               "Data Aug Bound(us)", "Reduce Duration(us)")
    assert [[float(row[column]) for column in columns] for row in summary(path, "step_trace")] == [
        [130, 90, 30, 0, 3], [130, 90, 30, 880, 3], [130, 90, 30, 880, 3]]
    row = f"Step Trace(Model ID:{MODEL})"
    assert {(row, "Iteration 2", 2 * PERIOD, 130 * US),
            (row, "FP_BP Time 2", 2 * PERIOD + 10 * US, 90 * US),
            (row, "Reduce_2_0", 2 * PERIOD + 55 * US, 3 * US)} <= set(spans(path))


def test_a_step_without_passes_shows_none(tmp_path):
    capture = raw.RawCapture()
    capture.step_point(0, 10 * US, NONE, 7, 60000)
    capture.step_point(0, 50 * US, NONE, 7, 60001)
    row = only(summary(export(capture, tmp_path), "step_trace"))
    assert (row["Iteration ID"], row["Iteration Time(us)"]) == ("7", "40.000")
    assert [name for name, value in row.items() if value == "N/A"] == [
        "FP Start(us)", "BP End(us)", "FP to BP Time(us)", "Iteration Refresh(us)",
        "Data Aug Bound(us)"]


def test_a_core_with_both_units_uses_no_cube_in_a_vector_kernel(tmp_path):
    capture = raw.RawCapture(raw.CHIP_310P, group="PipeUtilization", events=PIPE_EVENTS)
    for number, mac in enumerate((0, 500)):
        task = Task("AI_CORE", 0, 7, number, (number + 1) * PERIOD, (number + 1) * PERIOD + US,
                    called=number * US, name="op", type="Op", blocks=1,
                    readings={False: (1000, [250, mac, 0, 0, 100, 0, 0, 0])})
        launch(capture, task)
        run(capture, task)
    assert [(row["cube_utilization(%)"], row["memory_bound"])
            for row in summary(export(capture, tmp_path), "op_summary")] == [
        ("0.000", "0.4"), ("5.000", "0.2")]


def test_a_metric_that_the_chip_does_not_support_is_unavailable(tmp_path):
    work = Workload(1, raw.CHIP_310B, 20, group="PipeUtilization", events=PIPE_EVENTS)
    rows = [row for row in summary(export(work.capture, tmp_path), "op_summary")
            if row["Task Type"] != "AI_CPU"]
    assert {(row["vec_ratio"], row["vec_time(us)"]) for row in rows} == {("N/A", "N/A")}
    assert all(float(row["mac_ratio"]) < 1 for row in rows)


def test_one_iteration_exports_alone_with_both_sides_of_a_mixed_kernel(tmp_path):
    path = export(graph_capture(), tmp_path, f"--model-id={MODEL}", "--iteration-id=2")
    columns = ("Model Name", "Infer ID", "Op Name", "aic_total_cycles", "aiv_total_cycles",
               "aicore_time(us)", "mix_aiv_total_cycles")
    assert [[row[column] for column in columns] for row in summary(path, "op_summary")] == [
        ["net", "2", "mm", "2000", "0", "1.0", "N/A"],
        ["net", "2", "fa", "2000", "0", "2.0", "2001"]]
    assert [name for _, name, _, _ in spans(path) if name.startswith("Iteration ")] == [
        "Iteration 2", "Iteration Refresh 2"]
    assert len(summary(path, "step_trace")) == 3


def add_collective(capture, called, first_task, transfers):
    """A transfer is (name, plane, start, end, bytes); plane 0 is the master."""
    group = capture.hash("world")
    capture.call(raw.NODE, "launch", 1, called, called + 50 * US, "hcom_allReduce_")
    capture.operator(1, called + TICK, "hcom_allReduce_", "hcom_allReduce_", "COMMUNICATION")
    capture.info("aging.compact.hccl_op_info", raw.NODE, 1, called + TICK,
                 (24, "BBQQQ", 0, 3, capture.hash("RING"), 4096, group))
    for task, (name, plane, start, end, size) in enumerate(transfers, first_task):
        called += 2 * US
        capture.call(raw.HCCL, "slave" if plane else "master", 1, called, called + US, name)
        capture.info("aging.additional.hccl_info", raw.HCCL, 1, called + TICK,
                     (24, "3Q6I", capture.hash(name), 0, group, 0, 1, 2, 0, plane, NONE),
                     (112, "Q5I", size, 0, 3, 1, 0, NONE))
        capture.track(1, called + TICK, 0, 20 + plane, task, "NOTIFY_WAIT")
        capture.run(0, 20 + plane, task, start, end, 7)


def test_collectives_span_their_master_tasks_and_overlap_with_computing(tmp_path):
    capture = raw.RawCapture()
    kernel = Task("AI_CORE", 0, 7, 0, 100 * US, 220 * US, called=US, name="mm", type="MatMul")
    launch(capture, kernel)
    run(capture, kernel)
    add_collective(capture, 10 * US, 0, [("Memcpy", 0, 200 * US, 210 * US, 20000),
                                         ("Reduce_Inline", 1, 190 * US, 300 * US, 0),
                                         ("Notify_Wait", 0, 240 * US, 250 * US, 0)])
    add_collective(capture, 70 * US, 3, [("Memcpy", 0, 400 * US, 430 * US, 3000)])
    path = export(capture, tmp_path)

    first, second = (f"hcom_allReduce__{capture.hash('world') % 1000:03}_{n}_1" for n in (0, 1))
    assert [(row["Op Name"], row["Task Type"], row["Task ID"],
             nanoseconds(row["Task Duration(us)"]))
            for row in summary(path, "op_summary")][1:] == [
        (first, "COMMUNICATION", "N/A", 50 * US), (second, "COMMUNICATION", "N/A", 30 * US)]
    totals = only(summary(path, "communication_statistic"))
    assert (totals["OP Type"], totals["Count"], totals["Total Time(us)"]) == (
        "hcom_allReduce_", "2", "80")
    hidden = "Communication(Not Overlapped)"
    assert {("Group world Communication", first, 200 * US, 50 * US),
            ("Plane 1", "Reduce_Inline", 190 * US, 110 * US),
            (hidden, hidden, 220 * US, 30 * US), (hidden, hidden, 400 * US, 30 * US),
            ("Free", "Free", 250 * US, 150 * US)} <= set(spans(path))
    assert query(path, f"SELECT o.startNs - {BEGIN}, count, rankSize, bandwidth FROM "
                       "COMMUNICATION_OP o JOIN COMMUNICATION_TASK_INFO USING (opId) "
                       "WHERE size") == [
        (200 * US, 4096, 2, 2e9), (400 * US, 4096, 2, 1e8)]


def test_sampled_cores_give_ratios_and_utilization(tmp_path):
    capture = raw.RawCapture(group="PipeUtilization", events=PIPE_EVENTS)
    capture.sample.update(ai_core_profiling_mode="sample-based", aiv_profiling_mode="sample-based")
    for time in PERIOD, 2 * PERIOD:
        for core, cycles in (0, 200_000), (1, 600_000), (25, 100_000):
            capture.add(0, "ffts_profile.data", time, raw.record(
                96, (0, "B", 1), (8, "10QBB", *[50_000] * 8, cycles, time, 8, core)))
    path = export(capture, tmp_path)

    assert [(row["Core ID"], float(row["mac_ratio"]))
            for row in summary(path, "ai_core_utilization")] == [
        ("Core0", 0.25), ("Core1", 0.083), ("Average", 0.167)]
    assert summary(path, "ai_vector_core_utilization")[0]["vec_ratio"] == "0.5"
    assert {e["name"]: e["args"]["Utilization(%)"] for e in timeline(path)
            if "Utilization(%)" in e.get("args", {}) and elapsed(e["ts"]) == 2 * PERIOD} == {
        "Core 0": 20, "Core 1": 60, "Average": 40}
    assert query(path, f"SELECT coreId, usage FROM SAMPLE_PMU_TIMELINE WHERE timestampNs = "
                       f"{BEGIN + 2 * PERIOD}") == [(0, 20), (1, 60), (25, pytest.approx(10))]
