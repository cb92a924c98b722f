"""Small captures, one with every stream, in values that can be followed by hand."""
import struct
from dataclasses import replace

import raw_capture as raw
from raw_capture import NONE, TICK, device_ticks, host_ticks, record
from task_model import Task, launch, run

US, MS = 1000, 1000_000
MB = 2**20
MARKS, AI_CPU = 20500, 6000
LONG_MESSAGE = "a long message " * 20
MESSAGE_PART = 155
ON_CHIP, HCCS, PCIE, ROCE = range(4)
SDMA, RDMA = range(2)
PAYLOAD = 1
PIPE_EVENTS = (0x8, 0xa, 0x9, 0xb, 0xc, 0xd, 0x54, 0x55)
MODEL, PERIOD = 3, MS


def add_kernels(capture, device=0, names=("add", "mm", "sort"), first_id=0):
    """They run for 2 ms each, from 1, 11 and 21 ms."""
    for number, (name, kind) in enumerate(zip(names, ("AI_VECTOR_CORE", "AI_CORE", "AI_CPU"))):
        start = (10 * number + 1) * MS
        task = Task(kind, device, 7, first_id + number, start, start + 2 * MS, thread=1 + device,
                    called=start - 100 * US, name=name, type=name, blocks=8,
                    inputs=[("FLOAT16", [8, 2048])], outputs=[("FLOAT16", [8, 2048])])
        if kind != "AI_CPU":
            task.readings[kind == "AI_VECTOR_CORE"] = 8000, [1000] * 8
        launch(capture, task)
        run(capture, task)


def add_bandwidths(capture):
    """Samples at 10 and 20 ms."""
    capture.sample["llc_profiling"] = "read"
    for time in 10 * MS, 20 * MS:
        for unit, write, megabytes in (0, 0, 1), (0, 1, 2), (1, 0, 3), (1, 1, 4):
            capture.add(0, "hbm.data", time,
                        struct.pack("<QQII", time // US, megabytes * MB // 32, write, unit))
        for write, megabytes in (0, 5), (1, 6):
            capture.add(0, "ddr.data", time,
                        struct.pack("<5I", time // US, megabytes * MB // 16, write, 0, NONE))
        for event, count in (0x00, 200), (0x01, 56), (0x02, 10), (0x22, 15), (0x20, 100):
            capture.add(0, "llc.data", time, struct.pack("<QQII", time // US, count, event, 0))


def add_links(capture):
    capture.add(0, "hccs.data", 0, b"timestamp tx rx\n")
    for step, time in enumerate((10 * MS, 20 * MS, 30 * MS), 1):
        capture.add(0, "pcie.data", time,
                    struct.pack("<QI21I", time, 0, *[0, 8192, 4096 * step] * 7))
        capture.add(0, "hccs.data", time, f"{time}: {step * step * MB} {step * MB}\n".encode())
        for stream in "nic.data", "roce.data":
            capture.add(0, stream, time, f"{time}: 800 {1000 * step} {25 * MB} 500 9 5 0 "
                                         f"40 {50 * MB} 100 9 0 2 3\n".encode())


def add_memory(capture):
    capture.add(0, "npu_mem.data", 0, struct.pack("<IIQQQ", 5000, 1, 0, 1 * MB, 7 * MB))
    capture.add(0, "npu_mem.app", 0, struct.pack("<IIQQQ", 25000, 0, 0, 0, 2 * MB))
    for module, size in (7, 3 * MB), (3, 2**63):
        capture.add(0, "npu_module_mem.data", 0,
                    struct.pack("<I4xQQ", module, host_ticks(MS), size))
    for time, name, address, change, total in (
            (1, "add", 64, 2048, 2048), (2, "mm", 4096, 512, 2560), (5, "add", 64, -2048, 512)):
        capture.info("aging.additional.task_memory_info", raw.NODE, 1, time * MS,
                     (24, "QqQQQI", address, change, capture.hash(name), total, 4096, 0))
    capture.info("unaging.additional.static_op_mem", raw.NODE, 1, 0,
                 (24, "q5QI", 3072, capture.hash("mm"), 2, 5, 0, capture.hash("net"), 9))


def add_levels(capture):
    for kind, time, value in (0, 15 * MS, 800), (1, 5 * MS, 850):
        capture.add(0, "lpmInfoConv.data", time,
                    record(888, (0, "IIQI", 1, kind, device_ticks(time), value)))


def add_mark(capture, start, end, message, event, mark_id=None, category=0):
    """Without an id it is an msproftx stamp."""
    text = message.encode(errors="surrogateescape")
    for part, at in enumerate(range(0, len(text), MESSAGE_PART)):
        capture.info("aging.additional.msproftx", MARKS, 0, start,
                     (24, "HH", mark_id is not None, part),
                     (36, "5I5Q", raw.PID, 9, category, event, 0, 77, host_ticks(start),
                      host_ticks(end), mark_id or 0, capture.hash("net")),
                     (100, "156s", text[at:at + MESSAGE_PART]))


def add_marks(capture):
    add_mark(capture, 1 * MS, 12 * MS, "forward", 2, mark_id=1)
    add_mark(capture, 13 * MS, 13 * MS, LONG_MESSAGE, 0, mark_id=2)
    add_mark(capture, 14 * MS, 15 * MS, "stamp", 1, category=3)
    for time in 2 * MS, 14 * MS:
        capture.step_point(0, time, NONE, 1, 11, stream=7)


def add_torch_call(capture, start, end, name_hash):
    capture.add(None, "framework.operators", end, struct.pack(
        "<HBBIIHHQQQq", 0xF7A5, 1, 0, 48, 1, 0, 0, name_hash, raw.MONOTONIC + start,
        raw.MONOTONIC + end, -1))


def add_core_sample(capture, time, core, cycles, count, stream="ffts_profile.data"):
    capture.add(0, stream, time,
                record(96, (0, "B", 1), (8, "10QBB", *[count] * 8, cycles, time, 8, core)))


def add_task_details(capture):
    def ai_cpu(kind, time, *fields):
        head = (0, "HHIIIQ", raw.HOST_MAGIC, AI_CPU, kind, 0, 0, time)
        capture.add(0, "aicpu.data", kind, record(256, head, *fields))

    start = 21 * MS + 100 * US
    ai_cpu(0, 0, (24, "HH", 7, 2), (40, "4Q", device_ticks(start), 100, 130, 135),
           (80, "Q", device_ticks(start + 40 * US)), (96, "Q", device_ticks(start - 10 * US)),
           (120, "Q", device_ticks(start + 50 * US)), (132, "I", 6))
    ai_cpu(1, raw.MONOTONIC + 4 * MS, (24, "16s64s", b"Last dequeue", b"iterator"), (112, "Q", 5))
    ai_cpu(3, device_ticks(4 * MS), (24, "I4x3Q", 1, 5, 700, 730))
    capture.sample["l2CacheTaskProfilingEvents"] = "0xF6,0xFB,0xFC,0xBF,0x90,0x91,0x9C,0x9D"
    capture.add(0, "l2_cache.data", 0, struct.pack("<4H8Q", 0, 7, 1, 0, 1, 30, 10, 1, 1, 1, 5, 1))


def add_collective(capture, name, called, first_task, tasks, device=0):
    """A task is (name, plane, start us, end us, bytes, link). Plane 0 is the master."""
    group, thread = capture.hash("world"), 5 + device
    capture.call(raw.NODE, "launch", thread, called, called + 50 * US, name)
    capture.operator(thread, called + TICK, name, name, "COMMUNICATION")
    capture.info("aging.compact.hccl_op_info", raw.NODE, thread, called + TICK,
                 (24, "BBQQQ", 0, 3, capture.hash("RING"), 4096, group))
    for task, (kind, plane, start, end, size, link) in enumerate(tasks, first_task):
        called += 2 * US
        remote, by_rdma = NONE if link == ON_CHIP else 1, link == ROCE
        capture.call(raw.HCCL, "slave" if plane else "master", thread, called, called + US, kind)
        capture.info("aging.additional.hccl_info", raw.HCCL, thread, called + TICK,
                     (24, "3Q6I", capture.hash(kind), 0, group, 0, remote, 2, 0, plane, NONE),
                     (112, "Q5I", size, 0, 3, link, RDMA if by_rdma else SDMA,
                      PAYLOAD if by_rdma and size else NONE))
        capture.track(thread, called + TICK, device, 20 + plane, task, "NOTIFY_WAIT")
        capture.run(device, 20 + plane, task, start * US, end * US, 7)


def add_collectives(capture, device=0):
    add_collective(capture, "hcom_allReduce_", 29 * MS, 0, [
        ("Notify_Wait", 0, 30000, 30100, 0, HCCS), ("Memcpy", 0, 30100, 30200, 10**6, ON_CHIP),
        ("Memcpy", 0, 30200, 32200, 40 * 10**6, HCCS), ("Notify_Wait", 0, 32200, 32500, 0, HCCS),
        ("Reduce_Inline", 1, 30050, 31050, 2 * 10**6, HCCS)], device)
    add_collective(capture, "hcom_send_", 39 * MS, 5, [
        ("RDMASend", 0, 40000, 40010, 10**6, ROCE), ("RDMASend", 0, 40010, 40020, 10**6, ROCE),
        ("RDMASend", 0, 40020, 40030, 0, ROCE), ("Notify_Wait", 0, 40030, 40400, 0, ROCE)], device)


def add_iterations(capture):
    for index, start in (1, 500 * US), (2, 10 * MS):
        capture.step_point(0, start, NONE, index, 60000)
        capture.step_point(0, start + 5 * MS, NONE, index, 60001)


def kernels_only(chip=raw.CHIP_910B, **kernels):
    capture = raw.RawCapture(chip, group="PipeUtilization", events=PIPE_EVENTS)
    capture.end = 50 * MS
    add_kernels(capture, **kernels)
    return capture


def everything(chip=raw.CHIP_910B):
    capture = kernels_only(chip)
    for add in (add_bandwidths, add_links, add_memory, add_levels, add_marks, add_task_details,
                add_collectives, add_iterations):
        add(capture)
    return capture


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
