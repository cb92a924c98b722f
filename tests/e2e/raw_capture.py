"""Writes raw captures record by record, independently of the product's own encoders.

Times are nanoseconds since the collection began, and must be whole ticks of both counters.
"""
import json
import struct
from collections import defaultdict

BEGIN = 1_750_000_000_123_456_000
MONOTONIC = 7_000_000_000
TICK = 20
HOST_TICK, HOST_TICKS_AT_BEGIN = 10, 5_000_000
DEVICE_TICKS_AT_BEGIN = 900_000_000
PID = 4242
MEGAHERTZ, CUBE_CORES, VECTOR_CORES = 1000, 20, 40
NONE = 0xFFFFFFFF

CHIP_910A, CHIP_310P, CHIP_910B, CHIP_310B, CHIP_950 = 1, 4, 5, 7, 15
HWTS_CHIPS = (CHIP_910A, CHIP_310P)
ACL, MODEL, NODE, HCCL, RUNTIME = 20000, 15000, 10000, 5500, 5000
HOST_MAGIC, DEVICE_MAGIC = 0x5A5A, 0x6BD3

TYPES = {
    ACL: {"aclrtMalloc": 0x30001, "aclrtMemcpyAsync": 0x30002, "aclrtRecordEvent": 0x30003,
          "aclnnRun": 0x50001},
    MODEL: {"ModelExecute": 1, "ModelLoad": 2},
    NODE: {"launch": 5},
    HCCL: {"master": 0x10001, "slave": 0x10002},
    RUNTIME: {"KERNEL_AICORE": 0, "KERNEL_AICPU": 1, "EVENT_RECORD": 2, "MEMCPY_ASYNC": 5,
              "NOTIFY_WAIT": 14, "FFTS_PLUS": 52, "KERNEL_AIVEC": 66, "FLIP_TASK": 98,
              "KERNEL_MIX_AIC": 108},
}
INFO_TYPES = {"node_basic_info": 0, "tensor_info": 1, "fusion_op_info": 2, "context_id_info": 4,
              "hccl_op_info": 10, "memcpy_info": 801, "task_track": 802,
              "capture_stream_info": 803, "expand_stream_spec": 804}
OP_TASK_TYPES = {"AI_CORE": 0, "AI_CPU": 1, "AI_VECTOR_CORE": 2, "MIX_AIC": 4, "COMMUNICATION": 9}
DATA_TYPES = {"FLOAT": 0, "FLOAT16": 1, "INT64": 9}
FORMAT_ND = 2
TENSORS_PER_RECORD = 5
SUB_TASK_MIX_AIC = 6


def host_ticks(time):
    return HOST_TICKS_AT_BEGIN + time // HOST_TICK


def device_ticks(time):
    return DEVICE_TICKS_AT_BEGIN + time // TICK


def record(size, *fields):
    """Fields are (offset, format, value, ...); other bytes are zero."""
    data = bytearray(size)
    for offset, layout, *values in fields:
        struct.pack_into("<" + layout, data, offset, *values)
    return bytes(data)


class RawCapture:
    def __init__(self, chip=CHIP_910B, devices=(0,), group="", events=(), expanded_ids=False):
        self.chip, self.devices, self.expanded_ids = chip, devices, expanded_ids
        self.end = 10**9
        mode, listed = "task-based" if events else "", ",".join(map(hex, events))
        self.sample = {
            "profLevel": "l1", "llc_profiling": "",
            "ai_core_profiling": "on", "ai_core_profiling_mode": mode, "ai_core_metrics": group,
            "ai_core_profiling_events": listed, "aicore_sampling_interval": 10,
            "aiv_profiling": "on", "aiv_profiling_mode": mode, "aiv_metrics": group,
            "aiv_profiling_events": listed, "aiv_sampling_interval": 10}
        self._hashes = {}
        self._types = defaultdict(dict, {level: dict(names) for level, names in TYPES.items()})
        self._streams = defaultdict(list)
        if expanded_ids:
            self.info("unaging.compact.expand_stream_spec", RUNTIME, 0, 0, (24, "B", 1))

    def hash(self, name):
        serial = len(self._hashes) + 1
        return self._hashes.setdefault(name, serial * 0x9E3779B97F4A7C15 % 2**64)

    def add(self, device, stream, time, data):
        """Adds bytes to a stream of a device, or with None the host's. It is written by time."""
        self._streams[device, stream].append((time, data))

    def info(self, stream, level, thread, time, *payload, length=0):
        name = stream.split(".")[-1]
        number = self._types[level].setdefault(name, INFO_TYPES.get(name, 0))
        head = (0, "HHIIIQ", HOST_MAGIC, level, number, thread, length, host_ticks(time))
        self.add(None, stream, time, record(64 if "compact" in stream else 256, head, *payload))

    def call(self, level, name, thread, start, end, item=0):
        item = self.hash(item) if isinstance(item, str) else item
        self.add(None, "aging.api_event.data", end, struct.pack(
            "<HHIIIQQQ", HOST_MAGIC, level, TYPES[level][name], thread, 0, host_ticks(start),
            host_ticks(end), item))

    def operator(self, thread, time, name, op_type, task_type, block_dim=0, static=False):
        self.info(f"{'unaging' if static else 'aging'}.compact.node_basic_info", NODE, thread, time,
                  (24, "QIQI", self.hash(name), OP_TASK_TYPES[task_type], self.hash(op_type),
                   block_dim))

    def tensors(self, thread, time, name, inputs, outputs):
        """A tensor is (data type, shape)."""
        listed = [(0, *tensor) for tensor in inputs] + [(1, *tensor) for tensor in outputs]
        for first in range(0, len(listed), TENSORS_PER_RECORD):
            part = listed[first:first + TENSORS_PER_RECORD]
            self.info("aging.additional.tensor_info", NODE, thread, time,
                      (24, "QI", self.hash(name), len(part)),
                      *((36 + 44 * i, f"III{len(shape)}I",
                         side, FORMAT_ND, DATA_TYPES[kind], *shape)
                        for i, (side, kind, shape) in enumerate(part)))

    def contexts(self, thread, time, name, ids, level=NODE):
        self.info("aging.additional.context_id_info", level, thread, time,
                  (24, f"QI{len(ids)}I", self.hash(name), len(ids), *ids))

    def track(self, thread, time, device, stream, task, task_type, kernel=None):
        """The runtime's record of a task. On 16-bit chips the upper half of `task` is the flips."""
        self.info("aging.compact.task_track", RUNTIME, thread, time,
                  (24, "HHIQQ", device, stream, task, TYPES[RUNTIME][task_type],
                   self.hash(kernel) if kernel else 0), length=24)

    def _scheduler_record(self, device, tag, time, *fields):
        self.add(device, "ts_track.data", time,
                 record(40, (0, "BBH", 1, tag, 40), (8, "Q", device_ticks(time)), *fields))

    def flip(self, thread, host_time, device, device_time, stream, task=None):
        """A wrap of a stream's task ids, or without a task the end of the stream."""
        self.track(thread, host_time, device, stream, NONE if task is None else task, "FLIP_TASK")
        self._scheduler_record(device, 14, device_time,
                               (16, "4H", stream, 0xFFFF if task is None else 1, 98, task or 0))

    def step_point(self, device, time, model, index, point, stream=0):
        ids = ("HHI", point, stream, 0) if self.chip == CHIP_950 else ("HHH", stream, 0, point)
        self._scheduler_record(device, 10, time, (16, "QQ", index, model), (32, *ids))

    def _head(self, function, sqe_type, stream, task, swapped=False):
        if self.chip == CHIP_950:
            stream, task = task & 0xFFFF, task >> 16
        elif swapped:
            moved = 0x7FFF if self.expanded_ids else 0xFFF
            flag = 0x8000 if self.expanded_ids else 0x2000
            stream, task = flag | task & moved, task & ~moved | stream
        return (0, "4H", function | sqe_type << 10, DEVICE_MAGIC, stream, task)

    def edge(self, device, stream, task, time, is_end, sqe_type=0):
        ticks = (8, "Q", device_ticks(time))
        if self.chip == CHIP_910A and sqe_type == 1:
            self._scheduler_record(device, 12, time, (16, "HHHB", stream, task, 1, 1 + is_end))
        elif self.chip in HWTS_CHIPS:
            self.add(device, "hwts.data", time, record(
                64, (0, "BBH", is_end, sqe_type, DEVICE_MAGIC), (6, "H", task), ticks,
                (16, "I", stream)))
        else:
            self.add(device, "stars_soc.data", time, record(
                32 if self.chip == CHIP_950 else 64, self._head(is_end, sqe_type, stream, task),
                ticks))

    def run(self, device, stream, task, start, end, sqe_type=0):
        self.edge(device, stream, task, start, False, sqe_type)
        self.edge(device, stream, task, end, True, sqe_type)

    def run_sub_task(self, device, stream, task, context, start, end, kind=SUB_TASK_MIX_AIC):
        for function, time in (34, start), (35, end):
            self.add(device, "stars_soc.data", time, record(
                64, self._head(function, 0, stream, task, swapped=True),
                (8, "Q", device_ticks(time)), (16, "BxHH", kind, context, 4 << 13)))

    def pmu(self, device, stream, task, start, end, cycles, counters, vector, mixed=False):
        """In a mixed task the cube cores lead, and a vector record holds all the other side."""
        values = (f"{len(counters)}Q", *counters)
        times = (112, "QQ", device_ticks(start), device_ticks(end))
        if self.chip in HWTS_CHIPS:
            fields = (6, "H", task), (16, "Q", cycles), (32, *values), (96, "I", stream)
        elif self.chip == CHIP_950:
            flags = (2 | (not vector)) if mixed else 1
            fields = (self._head(42, 0, stream, task), (8, "Q", cycles), (17, "B", flags),
                      (20, "B", vector), (32, *values), times)
        else:
            kinds = (SUB_TASK_MIX_AIC, 0, 4 << 13 | vector) if mixed else (0, 0, vector << 13)
            fields = (self._head(41 if mixed and vector else 40, 0, stream, task, swapped=mixed),
                      (16, "3H", *kinds), (32, "Q", cycles), (48, *values), times)
        self.add(device, "aicore.data" if self.chip in HWTS_CHIPS else "ffts_profile.data", end,
                 record(128, *fields))

    def _metadata(self, device):
        hardware = {"id": device, "hwts_frequency": str(1000 // TICK), "ai_core_num": CUBE_CORES,
                    "aiv_num": VECTOR_CORES, "aic_frequency": str(MEGAHERTZ),
                    "aiv_frequency": str(MEGAHERTZ)}
        info = {"platform_version": str(self.chip), "version": "1.0", "drvVersion": 467992,
                "devices": "64" if device is None else str(device), "pid": str(PID),
                "hostname": "test", "memoryTotal": 1, "netCard": [],
                "CPU": [{"Id": 0, "Frequency": f"{1000 // HOST_TICK}.000000"}],
                "DeviceInfo": [] if device is None else [hardware]}
        files = {
            "info.json": json.dumps(info),
            "start_info": json.dumps({"collectionTimeBegin": str(BEGIN // 1000),
                                      "clockMonotonicRaw": str(MONOTONIC)}),
            "end_info": json.dumps({"collectionTimeEnd": str((BEGIN + self.end) // 1000),
                                    "clockMonotonicRaw": str(MONOTONIC + self.end)}),
            "host_start.log": f"[{'Host' if device is None else f'Device{device}'}]\n"
                              f"clock_monotonic_raw: {MONOTONIC}\ncntvct: {HOST_TICKS_AT_BEGIN}\n"
                              "cntvct_diff: 0\n"}
        if device is not None:
            files["dev_start.log"] = f"clock_monotonic_raw: 0\ncntvct: {DEVICE_TICKS_AT_BEGIN}\n"
            files = {f"{name}.{device}": text for name, text in files.items()}
        return {**files, "sample.json": json.dumps({**self.sample, "devices": info["devices"]})}

    def _dictionaries(self):
        hashes = "".join(f"{value}:{name}\n" for name, value in self._hashes.items())
        types = "".join(f"{level}_{value}:{name}\n"
                        for level, names in self._types.items() for name, value in names.items())
        return {"unaging.additional.hash_dic": hashes, "unaging.additional.type_info_dic": types}

    def _slices(self, device, stream, slice_bytes):
        """A host's slices hold whole records; a device's are cut anywhere."""
        records = [data for _, data in sorted(self._streams[device, stream], key=lambda r: r[0])]
        if stream in ("stars_soc.data", "hwts.data"):
            shift = 6 if stream == "stars_soc.data" else 4
            records = [struct.pack("<H", struct.unpack_from("<H", data)[0] | i % 16 << shift) +
                       data[2:] for i, data in enumerate(records)]
        if device is None:
            slice_bytes = max(slice_bytes // len(records[0]), 1) * len(records[0])
        whole = b"".join(records)
        return [whole[at:at + slice_bytes] for at in range(0, len(whole), slice_bytes)]

    def write(self, parent, slice_bytes=2**21):
        """Returns the new PROF directory."""
        path = parent / f"PROF_000001_20250615150640123_{PID:08}ABCDEFGH"
        folders = {None: path / "host", **{d: path / f"device_{d}" for d in self.devices}}
        for device, folder in folders.items():
            (folder / "data").mkdir(parents=True)
            for name, text in self._metadata(device).items():
                (folder / name).write_text(text)
        for name, text in self._dictionaries().items():
            write_slice(folders[None] / "data" / f"{name}.slice_0",
                        text.encode(errors="surrogateescape"))
        for device, stream in self._streams:
            stem = stream if device is None else f"{stream}.{device}"
            for number, data in enumerate(self._slices(device, stream, slice_bytes)):
                write_slice(folders[device] / "data" / f"{stem}.slice_{number}", data)
        return path


def write_slice(path, data):
    path.write_bytes(data)
    path.with_name(path.name + ".done").write_text(f"filesize:{len(data)}\n")
