"""Graphs that run many times, their iterations, collectives and sampled cores."""
import json

import pytest

import raw_capture as raw
import results
from full_capture import (HCCS, MODEL, PERIOD, PIPE_EVENTS, US, add_collective, add_core_sample,
                          add_torch_call, graph_capture)
from product import only, summary, timeline
from raw_capture import BEGIN, NONE
from results import TEXT, table
from task_model import Task, Workload, elapsed, launch, nanoseconds, run


def export(capture, parent, *options):
    path = capture.write(parent)
    results.export(path, "--strict", *options)
    return path


def spans(path):
    events = timeline(path)
    threads = {(e["pid"], e["tid"]): e["args"]["name"]
               for e in events if e["name"] == "thread_name"}
    return [(threads[e["pid"], e["tid"]], e["name"], elapsed(e["ts"]), round(e["dur"] * US))
            for e in events if e["ph"] == "X"]


def test_each_run_of_a_graph_has_its_rows_and_counters(tmp_path):
    path = export(graph_capture(), tmp_path)
    assert [(row["Model ID"], row["Op Name"], row["OP State"], row["aic_total_cycles"])
            for row in summary(path, "op_summary")] == [
        (str(MODEL), name, "static", str(cycles))
        for cycles in (1000, 2000, 3000) for name in ("mm", "fa")]
    assert table(path, "SELECT count(*) FROM TASK JOIN COMPUTE_TASK_INFO USING (globalTaskId) "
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


def test_an_idle_side_keeps_the_names_of_its_columns_in_json(tmp_path):
    capture = graph_capture()
    task = Task("AI_VECTOR_CORE", 0, 7, 2, 2 * PERIOD + 92 * US, 2 * PERIOD + 95 * US,
                called=-700 * US, name="add", type="Add", blocks=1,
                readings={True: (500, [100] * 8)})
    launch(capture, task, static=True)
    run(capture, task)
    path = export(capture, tmp_path, f"--model-id={MODEL}", "--iteration-id=2",
                  "--summary-format=json")
    rows = json.loads(only(path.glob(f"{TEXT}/op_summary_*")).read_text())
    assert [(row["aic_total_cycles"], row["mix_aic_total_cycles"]) for row in rows] == [
        (2000, "N/A"), (2000, 0), (0, "N/A")]


def test_an_iteration_has_the_pytorch_calls_that_prepare_it(tmp_path):
    capture = graph_capture()
    for number in 1, 2, 3:
        add_torch_call(capture, number * PERIOD - 20 * US, number * PERIOD - US,
                       capture.hash(f"step {number}"))
    path = export(capture, tmp_path, f"--model-id={MODEL}", "--iteration-id=2")
    assert [name for _, name, _, _ in spans(path) if name.startswith("step ")] == ["step 2"]
    assert table(path, "SELECT text(name) FROM PYTORCH_API") == [("step 2",)]


def test_collectives_span_their_master_tasks_and_overlap_with_computing(tmp_path):
    capture = raw.RawCapture()
    kernel = Task("AI_CORE", 0, 7, 0, 100 * US, 220 * US, called=US, name="mm", type="MatMul")
    launch(capture, kernel)
    run(capture, kernel)
    add_collective(capture, "hcom_allReduce_", 10 * US, 0, [
        ("Memcpy", 0, 200, 210, 20000, HCCS), ("Reduce_Inline", 1, 190, 300, 0, HCCS),
        ("Notify_Wait", 0, 240, 250, 0, HCCS)])
    add_collective(capture, "hcom_allReduce_", 70 * US, 3, [("Memcpy", 0, 400, 430, 3000, HCCS)])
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
    assert table(path, f"SELECT o.startNs - {BEGIN}, count, rankSize, bandwidth FROM "
                       "COMMUNICATION_OP o JOIN COMMUNICATION_TASK_INFO USING (opId) "
                       "WHERE size") == [
        (200 * US, 4096, 2, 2e9), (400 * US, 4096, 2, 1e8)]


def sampled_capture():
    capture = raw.RawCapture(group="PipeUtilization", events=PIPE_EVENTS)
    capture.sample.update(ai_core_profiling_mode="sample-based", aiv_profiling_mode="sample-based")
    for time in PERIOD, 2 * PERIOD:
        for core, cycles in (0, 200_000), (1, 600_000), (25, 100_000):
            add_core_sample(capture, time, core, cycles, 50_000)
    return capture


def test_sampled_cores_give_ratios_and_utilization(tmp_path):
    path = export(sampled_capture(), tmp_path)
    assert [(row["Core ID"], float(row["mac_ratio"]))
            for row in summary(path, "ai_core_utilization")] == [
        ("Core0", 0.25), ("Core1", 0.083), ("Average", 0.167)]
    assert summary(path, "ai_vector_core_utilization")[0]["vec_ratio"] == "0.5"
    assert {e["name"]: e["args"]["Utilization(%)"] for e in timeline(path)
            if "Utilization(%)" in e.get("args", {}) and elapsed(e["ts"]) == 2 * PERIOD} == {
        "Core 0": 20, "Core 1": 60, "Average": 40}
    assert table(path, f"SELECT coreId, usage FROM SAMPLE_PMU_TIMELINE WHERE timestampNs = "
                       f"{BEGIN + 2 * PERIOD}") == [(0, 20), (1, 60), (25, pytest.approx(10))]


@pytest.mark.parametrize("options", [["--time-range=2.5ms:"],
                                     [f"--model-id={NONE}", "--iteration-id=1"]])
def test_a_part_sums_only_its_own_samples(tmp_path, options):
    capture = sampled_capture()
    add_core_sample(capture, 3 * PERIOD, 0, 1000, 900)
    capture.step_point(0, 2500 * US, NONE, 1, 60000)
    capture.step_point(0, 3500 * US, NONE, 1, 60001)
    path = export(capture, tmp_path, *options)
    assert [(row["Core ID"], row["mac_ratio"]) for row in summary(path, "ai_core_utilization")] == [
        ("Core0", "0.9"), ("Average", "0.9")]
