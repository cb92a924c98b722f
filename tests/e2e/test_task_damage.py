"""A damaged capture exports what is sound, invents nothing, and its verdict says what was lost."""
import json
import random
import shutil
import struct
from types import SimpleNamespace

import pytest

import full_capture
import raw_capture as raw
import results
from product import only, summary, timeline, verdict
from raw_capture import TICK
from task_model import Task, Workload, elapsed, launch, run

TASK_LOG = "device_0/data/stars_soc.data.0"
PMU = "device_0/data/ffts_profile.data.0"
CALLS = "host/data/aging.api_event.data"
TRACKS = "host/data/aging.compact.task_track"
BASICS = "host/data/aging.compact.node_basic_info"
TENSORS = "host/data/aging.additional.tensor_info"
NAMES = "host/data/unaging.additional.hash_dic"
TYPES = "host/data/unaging.additional.type_info_dic"
CONTEXTS = "host/data/aging.additional.context_id_info"
FLIPS = "device_0/data/ts_track.data.0"
MEASURED = ("Op Name", "Task Duration(us)", "aic_total_cycles", "aiv_total_cycles")


def export(path):
    console = results.export(path)
    result = verdict(path)
    listed = list(path.glob(f"{results.TEXT}/op_summary_*"))
    rows = {(row["Stream ID"], elapsed(row["Task Start Time(us)"])): row
            for row in (summary(path, "op_summary") if listed else [])}
    return SimpleNamespace(console=console, complete=result["complete"], rows=rows,
                           findings={found["kind"]: found for found in result["findings"]})


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return export(Workload(3).capture.write(tmp_path_factory.mktemp("sound")))


@pytest.fixture
def path(tmp_path):
    return Workload(3).capture.write(tmp_path)


def first_slice(path, stream):
    return path / f"{stream}.slice_0"


def patch(file, offset, layout, value):
    data = bytearray(file.read_bytes())
    struct.pack_into("<" + layout, data, offset, value)
    file.write_bytes(data)


def assert_nothing_invented(damaged, sound):
    """A name may become its kernel's or a hash, and a mixed kernel the task that encloses it."""
    for (stream, start), row in damaged.rows.items():
        whole = sound.rows.get((stream, start))
        if whole:
            assert row["Task Duration(us)"] == whole["Task Duration(us)"]
        else:
            whole = sound.rows[stream, start + TICK]
            assert whole["Task Type"] == "MIX_AIC"
        name = row["Op Name"].removesuffix("_kernel")
        assert name == whole["Op Name"] or name.isdigit()
        assert row.get("aic_total_cycles", "N/A") in (whole["aic_total_cycles"], "N/A")


def assert_reported(damaged, kind, count):
    assert not damaged.complete
    assert damaged.findings[kind]["count"] == count
    assert damaged.console.count(damaged.findings[kind]["where"]) >= 1


@pytest.mark.parametrize("stream", [TASK_LOG, PMU, FLIPS, CALLS, TRACKS, BASICS, TENSORS, CONTEXTS,
                                    NAMES, TYPES], ids=lambda stream: stream.split("/")[-1])
def test_a_stream_cut_at_any_byte(path, sound, stream):
    file = first_slice(path, stream)
    whole = file.read_bytes()
    for size in [0, 1, len(whole) - 1, *random.Random(stream).sample(range(len(whole)), 5)]:
        file.write_bytes(whole[:size])
        damaged = export(path)
        assert_reported(damaged, "cut_slice", len(whole) - size)
        assert_nothing_invented(damaged, sound)
        assert timeline(path)


def test_a_cut_task_log_keeps_all_tasks_that_ended_before_the_cut(path, sound):
    file = first_slice(path, TASK_LOG)
    kept = file.read_bytes()[:100 * 64 + 37]
    file.write_bytes(kept)
    file.with_name(file.name + ".done").unlink()
    last = (struct.unpack_from("<Q", kept, 99 * 64 + 8)[0] - raw.DEVICE_TICKS_AT_BEGIN) * TICK

    damaged = export(path)
    assert_reported(damaged, "partial_record", 37)
    ended = [(str(task.stream), task.start) for task in Workload(3).operators if task.end < last]
    assert len(ended) > 20
    assert [damaged.rows[key] for key in ended] == [sound.rows[key] for key in ended]
    assert "launch_without_task" in damaged.findings


@pytest.mark.parametrize("stream", [TASK_LOG, PMU, CALLS, TRACKS, TENSORS],
                         ids=lambda stream: stream.split("/")[-1])
@pytest.mark.parametrize("number", [0, 2])
def test_a_missing_slice_costs_only_its_records(tmp_path, sound, stream, number):
    path = Workload(3).capture.write(tmp_path, slice_bytes=1000)
    for file in path.glob(f"{stream}.slice_{number}"), path.glob(f"{stream}.slice_{number}.done"):
        only(file).unlink()
    damaged = export(path)
    assert_reported(damaged, "missing_slice", 1)
    assert_nothing_invented(damaged, sound)
    same = [key for key, row in damaged.rows.items()
            if all(row[column] == sound.rows[key][column] for column in MEASURED)]
    assert len(same) >= len(sound.rows) - 17


@pytest.mark.parametrize("seed", range(4))
def test_tasks_keep_their_names_when_the_device_lost_its_flips(tmp_path, seed):
    work = Workload(seed, count=400)
    path = work.capture.write(tmp_path)
    for file in path.glob(f"{FLIPS}.*"):
        file.unlink()
    result = export(path)
    assert result.findings["unequal_batches"]["count"] == 3
    assert {key: row["Op Name"] for key, row in result.rows.items()} == {
        (str(task.stream), task.start): task.name for task in work.operators}


def test_a_missing_last_slice_is_noticed_by_its_done_file(tmp_path):
    path = Workload(3).capture.write(tmp_path, slice_bytes=20000)
    (path / f"{TENSORS}.slice_1").unlink()
    assert_reported(export(path), "missing_slice", 1)


@pytest.mark.parametrize("stream, size, at", [(TASK_LOG, 64, 2), (PMU, 128, 2), (CALLS, 40, 0),
                                              (TRACKS, 64, 0), (TENSORS, 256, 0)])
def test_a_bad_magic_costs_one_record(path, sound, stream, size, at):
    patch(first_slice(path, stream), 7 * size + at, "H", 0x1234)
    damaged = export(path)
    assert_reported(damaged, "bad_magic", size)
    assert_nothing_invented(damaged, sound)
    assert len(damaged.rows) >= len(sound.rows) - 1


def test_stray_bytes_between_records_cost_no_task(path, sound):
    file = first_slice(path, TASK_LOG)
    whole = file.read_bytes()
    file.write_bytes(whole[:640] + b"\xff" * 11 + whole[640:])
    damaged = export(path)
    assert_reported(damaged, "bad_magic", 11)
    assert damaged.rows == sound.rows


def test_unknown_record_types_are_counted_once(tmp_path, sound):
    capture = Workload(3).capture
    for time in 4000, 8000:
        capture.add(0, "stars_soc.data", time, raw.record(64, (0, "HH", 63, raw.DEVICE_MAGIC)))
    capture.add(0, "ffts_profile.data", 4000, raw.record(128, (0, "HH", 63, raw.DEVICE_MAGIC)))
    capture.add(0, "ts_track.data", 4000, raw.record(40, (0, "BBH", 1, 99, 40)))
    damaged = export(capture.write(tmp_path))
    assert_reported(damaged, "unknown_record", 4)
    assert damaged.console.count("unknown type") == 1
    assert damaged.rows == sound.rows


def test_log_records_that_time_no_task_are_named(tmp_path, sound):
    capture = Workload(3).capture
    capture.add(0, "stars_soc.data", 4000, raw.record(64, (0, "HH", 36, raw.DEVICE_MAGIC)))
    exported = export(capture.write(tmp_path))
    assert "block and fusion logs" in exported.console
    assert exported.rows == sound.rows


@pytest.mark.parametrize("is_end, kind", [(False, "start_without_end"),
                                          (True, "end_without_start")])
def test_a_task_with_one_edge_is_left_out(tmp_path, sound, is_end, kind):
    capture = Workload(3).capture
    capture.edge(0, 77, 5, 4000, is_end)
    damaged = export(capture.write(tmp_path))
    assert_reported(damaged, kind, 1)
    assert damaged.rows == sound.rows


@pytest.mark.parametrize("stream", [TENSORS, CONTEXTS])
def test_a_count_that_overruns_its_record(path, sound, stream):
    patch(first_slice(path, stream), 32, "I", 0x40000001)
    damaged = export(path)
    assert_reported(damaged, "overrun_count", 1)
    assert_nothing_invented(damaged, sound)
    assert len(damaged.rows) == len(sound.rows)


def test_without_end_info_everything_exports(path, sound):
    for file in path.glob("*/end_info*"):
        file.unlink()
    damaged = export(path)
    assert_reported(damaged, "no_end_info", 2)
    assert damaged.rows == sound.rows


@pytest.mark.parametrize("dictionary", [NAMES, TYPES])
def test_without_a_dictionary_tasks_keep_their_times(path, sound, dictionary):
    for file in path.glob(f"{dictionary}.*"):
        file.unlink()
    damaged = export(path)
    assert not damaged.complete and "missing_name" in damaged.findings
    assert_nothing_invented(damaged, sound)
    assert damaged.rows.keys() == sound.rows.keys()


def test_a_name_that_pytorch_or_the_graph_engine_lacks_is_counted_too(tmp_path):
    capture = raw.RawCapture()
    full_capture.add_torch_call(capture, TICK, 2 * TICK, name_hash=77)
    capture.info("aging.additional.task_memory_info", raw.NODE, 1, TICK, (24, "QqQ", 64, 8, 78))
    assert_reported(export(capture.write(tmp_path)), "missing_name", 2)


@pytest.mark.parametrize("gone, kind", [("device_0", "launch_without_task"),
                                        ("device_0/data", "launch_without_task"),
                                        ("host/data", "task_without_launch"),
                                        ("host", "task_without_launch")])
def test_one_side_alone_exports(path, gone, kind):
    shutil.rmtree(path / gone)
    damaged = export(path)
    assert not damaged.complete and kind in damaged.findings
    assert summary(path, "api_statistic" if gone.startswith("device") else "task_time")


def cut_at_both_ends(work):
    """Adds a kernel that was running when collection began, one when it ended, and one queued."""
    capture, stream, end = work.capture, work.tasks[0].stream, max(t.end for t in work.tasks)
    capture.edge(0, stream, 30000, TICK, is_end=True)
    capture.pmu(0, stream, 30000, 0, TICK, 5, [1, 2, 3], vector=False)
    for number in 30001, 30002:
        launch(capture, Task("AI_CORE", 0, stream, number, 0, 0, called=end + number * 400,
                             name="late", type="Late"))
    capture.edge(0, stream, 30001, end + 40000 * 400, is_end=False)


@pytest.mark.parametrize("window", [False, True])
def test_what_the_edges_of_a_window_cut_is_no_loss(tmp_path, sound, window):
    work = Workload(3)
    cut_at_both_ends(work)
    path = work.capture.write(tmp_path)
    (path / "collection.json").write_text(json.dumps({"finished": True, "window": window}))
    result = export(path)
    assert result.complete == window
    assert {kind: found["count"] for kind, found in result.findings.items()} == (
        {"cut_by_window": 5} if window else
        {"end_without_start": 1, "start_without_end": 1, "pmu_without_task": 1,
         "launch_without_task": 2})
    assert result.rows == sound.rows


def test_a_loss_inside_a_window_is_one(tmp_path):
    capture = raw.RawCapture()
    for number in range(3):
        task = Task("AI_CORE", 0, 1, number, 1000 * number + 500, 1000 * number + 600,
                    called=1000 * number, name="mm", type="MatMul")
        launch(capture, task)
        if number != 1:
            run(capture, task)
    path = capture.write(tmp_path)
    (path / "collection.json").write_text(json.dumps({"finished": True, "window": True}))
    assert_reported(export(path), "launch_without_task", 1)


def test_a_stream_that_is_not_decoded_is_named(path, sound):
    raw.write_slice(path / "device_0/data/future.data.0.slice_0", bytes(100))
    result = export(path)
    assert result.findings["undecoded_stream"]["where"] == "device_0/data/future.data"
    assert result.rows == sound.rows


@pytest.mark.parametrize("chip, named", [(0, "Ascend310 "), (21, "platform_version 21")])
def test_an_unknown_chip_is_refused_by_name(tmp_path, chip, named):
    path = raw.RawCapture(chip).write(tmp_path)
    assert named in results.export(path, status=255)
    assert not list(path.glob("m*"))


def test_metadata_from_an_editor_reads_the_same(path, sound):
    for file in [*path.glob("*/*.*"), *path.glob("*/*_info"),
                 *path.glob("host/data/*_dic.slice_0")]:
        text = file.read_text()
        if text.startswith("{"):
            text = json.dumps(json.loads(text), indent=4) + "\n"
        file.write_text("\ufeff" + text, newline="\r\n")
    edited = export(path)
    assert edited.complete and edited.rows == sound.rows


def test_unusable_metadata_costs_only_its_device(tmp_path):
    work = Workload(3, devices=(0, 1))
    path = work.capture.write(tmp_path)
    only(path.glob("device_1/info.json*")).write_text('{"platform_')
    damaged = export(path)
    assert_reported(damaged, "bad_metadata", 1)
    assert len(damaged.rows) == sum(task.device == 0 for task in work.operators)
