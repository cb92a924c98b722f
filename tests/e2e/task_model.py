"""Random workloads: the tasks that ran, and the raw capture that a collector would make of them."""
import random
from dataclasses import dataclass, field
from decimal import Decimal

import raw_capture as raw
from raw_capture import BEGIN, TICK

# Kind: the runtime's task type and the scheduler's.
KINDS = {"AI_CORE": ("KERNEL_AICORE", 0), "AI_VECTOR_CORE": ("KERNEL_AIVEC", 0),
         "MIX_AIC": ("KERNEL_MIX_AIC", 0), "AI_CPU": ("KERNEL_AICPU", 1),
         "MEMCPY_ASYNC": ("MEMCPY_ASYNC", 11), "EVENT_RECORD": ("EVENT_RECORD", 4)}
CALLS = {"MEMCPY_ASYNC": "aclrtMemcpyAsync", "EVENT_RECORD": "aclrtRecordEvent"}
CUSTOM_EVENTS = (0x8, 0x54, 0x303)
CALL_TIME = 10 * TICK
STREAM_CREATION_TIME = 2_000_000


@dataclass
class Task:
    kind: str
    device: int
    stream: int
    id: int
    start: int
    end: int
    thread: int = 1
    called: int = 0
    batch: int = 0
    name: str = ""
    type: str = ""
    blocks: int = 0
    inputs: list = field(default_factory=list)
    outputs: list = field(default_factory=list)
    readings: dict = field(default_factory=dict)  # (cycles, counters), by "on vector cores"

    @property
    def is_operator(self):
        return self.kind not in CALLS


@dataclass
class Stream:
    id: int
    next_task: int
    batch: int = 0
    idle_from: int = 0
    unflipped: bool = False


def nanoseconds(microseconds):
    return int(Decimal(microseconds) * 1000)


def elapsed(instant):
    """From an exported time to one of raw_capture."""
    return nanoseconds(instant) - BEGIN


def is_divided(capture, task):
    return task.kind == "MIX_AIC" and capture.chip != raw.CHIP_950


def launch(capture, task, static=False):
    """Writes the host's records of a task. A node lies a tick inside its acl call."""
    thread, time = task.thread, task.called
    capture.call(raw.ACL, CALLS.get(task.kind, "aclnnRun"), thread, time, time + CALL_TIME)
    if task.is_operator:
        capture.call(raw.NODE, "launch", thread, time + TICK, time + CALL_TIME - TICK, task.name)
        block_dim = task.blocks | (task.kind == "MIX_AIC") << 17
        capture.operator(thread, time + 2 * TICK, task.name, task.type, task.kind, block_dim,
                         static)
        capture.tensors(thread, time + 2 * TICK, task.name, task.inputs, task.outputs)
    if is_divided(capture, task):
        capture.contexts(thread, time + 2 * TICK, task.name, [0])
    capture.track(thread, time + 3 * TICK, task.device, task.stream, task.id, KINDS[task.kind][0],
                  f"{task.name}_kernel" if task.is_operator else None)


def run(capture, task):
    """Writes the device's records of a task."""
    where = (task.device, task.stream, task.id)
    if is_divided(capture, task):
        capture.run(*where, task.start - TICK, task.end + TICK)
        capture.run_sub_task(*where, 0, task.start, task.end)
    else:
        on_950_cpu = capture.chip == raw.CHIP_950 and task.kind == "AI_CPU"
        capture.run(*where, task.start, task.end, 5 if on_950_cpu else KINDS[task.kind][1])
    for vector, (cycles, counters) in sorted(task.readings.items(), reverse=True):
        capture.pmu(*where, task.start, task.end, cycles, counters, vector, task.kind == "MIX_AIC")


class Workload:
    """Threads that launch on a few streams of each device, whose task ids are about to wrap."""

    def __init__(self, seed, chip=raw.CHIP_910B, count=150, devices=(0,), expanded_ids=False,
                 group="Custom:0x8,0x54,0x303", events=CUSTOM_EVENTS):
        self.capture = raw.RawCapture(chip, devices, group, events, expanded_ids)
        self._random = random.Random(seed)
        self._events = events
        self._now = 100 * TICK
        self._next_wide_id = 0xFFF0
        self._kinds = [kind for kind in KINDS
                       if kind != "MIX_AIC" or chip in (raw.CHIP_910B, raw.CHIP_950)]
        ids = self._random.sample(range(30000 if expanded_ids else 2048), 3)
        self._streams = [(device, Stream(stream, 0xFFFF - self._random.randrange(12)))
                         for device in devices for stream in ids]
        self.tasks = [self._add_task() for _ in range(count)]
        for device, stream in self._streams:
            if stream.unflipped:
                self._flip(device, stream, stream.next_task)
        self.tasks.sort(key=lambda task: (task.device, task.start))
        self.operators = [task for task in self.tasks if task.is_operator]

    def _ticks(self, most):
        return self._random.randint(1, most) * TICK

    def _flip(self, device, stream, task):
        self._now += TICK
        stream.idle_from = max(stream.idle_from, self._now) + 2 * TICK
        self.capture.flip(1, self._now, device, stream.idle_from - TICK, stream.id, task)
        stream.unflipped = False

    def _take_id(self, device, stream):
        if self.capture.chip == raw.CHIP_950:
            self._next_wide_id += 1
            return self._next_wide_id
        if stream.next_task > 0xFFFF:
            stream.next_task, stream.unflipped = 0, True
            stream.batch += 1
        if stream.unflipped and self._random.random() < 0.5:
            self._flip(device, stream, stream.next_task)
            stream.next_task += 1
        elif not stream.unflipped and self._random.random() < 0.02:
            self._flip(device, stream, None)
            self._now += STREAM_CREATION_TIME
            stream.next_task = 0
            stream.batch += 1
        stream.next_task += 1
        return stream.next_task - 1

    def _tensors(self, most):
        pick = self._random
        return [(pick.choice(list(raw.DATA_TYPES)),
                 [pick.randint(1, 4096) for _ in range(pick.randint(0, 8))])
                for _ in range(pick.randint(1, most))]

    def _describe(self, task):
        pick = self._random
        task.type = f"Op{pick.randrange(4)}"
        task.name = f"layer{pick.randrange(30)}/{task.type}"
        task.inputs, task.outputs = self._tensors(7), self._tensors(2)
        task.blocks = pick.randint(1, 64)
        sides = {"AI_CORE": [False], "AI_VECTOR_CORE": [True], "MIX_AIC": [False, True]}
        for vector in sides.get(task.kind, []) if self._events else []:
            cycles = pick.randint(1000, 10**7)
            task.readings[vector] = cycles, [pick.randrange(cycles) for _ in self._events]

    def _add_task(self):
        device, stream = self._random.choice(self._streams)
        number = self._take_id(device, stream)
        called = self._now + self._ticks(40)
        self._now = called + CALL_TIME
        start = max(stream.idle_from, self._now) + TICK + self._ticks(20)
        task = Task(self._random.choice(self._kinds), device, stream.id, number, start,
                    start + self._ticks(80), self._random.randint(1, 3), called, stream.batch)
        stream.idle_from = task.end + TICK
        if task.is_operator:
            self._describe(task)
        launch(self.capture, task)
        run(self.capture, task)
        return task
