"""Captures that hold every kind of raw file, each file to be damaged in a copy of its own."""
import json
import shutil
import struct

import full_capture
import raw_capture as raw
from full_capture import MS
from task_model import Workload
from test_host_export import EPOCH, INFO, START, STREAMS

RUNS = 40
CAPTURED_OPERATOR = (raw.RUNTIME, "6I3Q6I", 1, 0, 8, 1, 0, 4, "mm", "mm", 0, 0, 1, 0, 2, 1, 8)
# Host streams that the other builders do not write: their level, and a payload that names "mm".
FURTHER_STREAMS = {
    "compact.node_attr_info": (raw.NODE, "QIQ", "mm", 0, "mm"),
    "compact.memcpy_info": (raw.RUNTIME, "QQH", 4096, 1024, 1),
    "compact.capture_stream_info": (raw.RUNTIME, "5H", 0, 7, 8, 1, 0),
    "compact.expand_stream_spec": (raw.RUNTIME, "B", 0),
    "compact.task_track_v2": (raw.RUNTIME, "H2xIIIQ", 0, 8, 1, 0, "mm"),
    "additional.context_id_info": (raw.NODE, "QII", "other", 1, 0),
    "additional.graph_id_map": (raw.MODEL, "QII", "mm", 1, 1),
    "additional.fusion_op_info": (raw.MODEL, "QI6Q", "mm", 1, 1, 2, 3, 4, 10, "mm"),
    "additional.logic_stream_info": (raw.MODEL, "III", 70, 1, 7),
    "additional.capture_op_info": CAPTURED_OPERATOR,
    "variable.capture_op_info": CAPTURED_OPERATOR,
}


def with_everything():
    capture = full_capture.everything()
    for stream, (level, layout, *values) in FURTHER_STREAMS.items():
        values = [capture.hash(value) if isinstance(value, str) else value for value in values]
        capture.info(f"unaging.{stream}", level, 1, 11 * MS - 99_940, (24, layout, *values),
                     length=232)
    capture.add(0, "lpmFreqConv.data", 0,
                raw.record(888, (0, "I4xQI", 1, raw.device_ticks(MS), 900)))
    capture.add(0, "DATA_PREPROCESS.AICPU", 0, raw.record(
        128, (0, "4H", raw.HOST_MAGIC, 60, 7, 2), (16, "Q32xQ", *[raw.device_ticks(22 * MS)] * 2)))
    for start, end in (MS, 9 * MS), (2 * MS, 3 * MS):
        capture.add(None, "framework.operators", end, struct.pack(
            "<HBBIIHHQQQq8B", 0xf7a5, 1, 0, 56, 1, 4, 4, capture.hash("aten::mm"),
            raw.host_ticks(start), raw.host_ticks(end), -1, *[6, 2, 8, 8] * 2))
    return capture


def with_samples():
    capture = raw.RawCapture(group="PipeUtilization", events=(0x8, 0xa, 0x9))
    capture.sample.update(ai_core_profiling_mode="sample-based", aiv_profiling_mode="sample-based")
    for stream in "ffts_profile.data", "aiVectorCore.data":
        for time in MS, 2 * MS:
            full_capture.add_core_sample(capture, time, 3, 900, 50, stream)
    return capture


def write_full(parent):
    path = with_everything().write(parent)
    (path / "collection.json").write_text(json.dumps({
        "finished": True, "simulated": True, "application": {"status": 137, "signal": 9},
        "notes": ["a"], "sources": [{"name": "stars_soc", "device": 0, "received": 5, "lost": 1}]}))
    return path


def write_host_samples(parent):
    capture = raw.RawCapture(devices=())
    capture.sample["host_disk_freq"] = 50
    path = capture.write(parent)
    for stream, text in STREAMS.items():
        (path / "host" / "data" / f"{stream}.slice_0").write_text(text)
    (path / "host" / "info.json").write_text(json.dumps(INFO))
    (path / "host" / "start_info").write_text(
        json.dumps({"collectionTimeBegin": str(EPOCH // 1000), "clockMonotonicRaw": str(START)}))
    return path


def files(scratch):
    """Yields (name, capture, file): all of the full capture, and what the others decode anew."""
    captures = {
        "910b": (write_full, "**/*"),
        "host": (write_host_samples, "host/data/[!u]*"),
        "sampled": (with_samples().write, "device_0/data/*"),
        "910a": (Workload(1, raw.CHIP_910A, count=8).capture.write, "device_0/data/*"),
        "950": (Workload(1, raw.CHIP_950, count=8).capture.write, "device_0/data/*"),
        "mixed": (Workload(3, count=12, expanded_ids=True).capture.write, "device_0/data/*"),
    }
    for label, (write, pattern) in captures.items():
        path = write(scratch / label)
        for done in list(path.rglob("*.done")):
            done.unlink()
        for file in sorted(filter(lambda file: file.is_file(), path.glob(pattern))):
            place = file.relative_to(path)
            name = "-".join([label, *place.parts]).replace("-data-", "-").removesuffix(".slice_0")
            copy = shutil.copytree(path, scratch / "copies" / name)
            yield name, copy, copy / place
