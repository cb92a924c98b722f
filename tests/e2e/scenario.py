"""A program on a 910B, acted out call by call into a raw capture. Times are microseconds.

With its defaults it is healthy: the host runs ahead of kernels that keep every core and pipe busy.
"""
import json

import full_capture
import raw_capture as raw
from full_capture import PIPE_EVENTS, US
from product import msprof
from task_model import Task, launch, run

LATENCY, DISPATCH, LAUNCH = 5, 1, 4
BLOCKING_CALLS = {"aclrtSynchronizeStream": 0x30004, "aclrtMemcpy": 0x30005}
raw.TYPES[raw.ACL].update(BLOCKING_CALLS)
SHAPE = [8, 1024]


def ns(microseconds):
    return round(microseconds * US / raw.TICK) * raw.TICK


class Scenario:
    def __init__(self, device=0, level="l1", counters=True, clock=True, skew=0, drift=0):
        """The device's clock is `skew` ahead of the host's, and gains `drift` parts in one."""
        self.capture = raw.RawCapture(devices=(device,), group="PipeUtilization",
                                      events=PIPE_EVENTS if counters else ())
        self.capture.sample["profLevel"] = level
        self.device, self._counters, self._skew, self._drift = device, counters, skew, drift
        self.now = 1000
        self._idle_from = {}
        self._next_task = 0
        if clock:
            self.set_clock(raw.MEGAHERTZ)

    @property
    def drained(self):
        return max(self.now, *self._idle_from.values(), 0)

    def _on_device(self, time):
        return ns(time + self._skew + time * self._drift)

    def _queue(self, stream, time):
        start = max(self._idle_from.get(stream, 0) + DISPATCH, self.now + LATENCY)
        self._idle_from[stream] = start + time
        self._next_task += 1
        return self._on_device(start), self._on_device(start) + ns(time)

    def _task(self, kind, stream, time, **details):
        span = self._queue(stream, time)
        task = Task(kind, self.device, stream, self._next_task, *span, called=ns(self.now),
                    **details)
        launch(self.capture, task)
        run(self.capture, task)
        self.now += LAUNCH
        return self

    def kernel(self, type="Add", time=100, kind="AI_VECTOR_CORE", name=None, stream=1, shape=SHAPE,
               blocks=raw.VECTOR_CORES, vector=0.8, scalar=0.2, loads=0.7):
        cycles = int(time * raw.MEGAHERTZ * blocks)
        counts = [int(cycles * share) for share in (vector, 0, scalar, 0, loads, 0.1, 0, 0)]
        measured = self._counters and kind == "AI_VECTOR_CORE"
        return self._task(kind, stream, time, name=name or f"aclnn{type}_{type}AiCore_{type}",
                          type=type, blocks=blocks, inputs=[("FLOAT16", shape)],
                          outputs=[("FLOAT16", shape)],
                          readings={True: (cycles, counts)} if measured else {})

    def copy(self, time, stream=1):
        return self._task("MEMCPY_ASYNC", stream, time)

    def hold(self, time, stream=1):
        """The stream waits, as for an event."""
        self._queue(stream, time)
        return self

    def work(self, time):
        """The host is busy with its own code."""
        self.now += time
        return self

    def block(self, call="aclrtSynchronizeStream", time=10):
        """A call that returns `time` after the device has drained."""
        end = self.drained + time
        self.capture.call(raw.ACL, call, 1, ns(self.now), ns(end))
        self.now = end + 1
        return self

    def collective(self, time, overlapped=False, until=0):
        """It lasts for `time` after this rank's arrival, or after `until`, the last rank's."""
        start = self.now + 60 if overlapped else max(self._idle_from[1] + DISPATCH, self.now + 60)
        start, end = round(start), round(max(start, until) + time)
        if not overlapped:
            self._idle_from[1] = end
        self._next_task += 1
        full_capture.add_collective(
            self.capture, "hcom_allReduce_", ns(self.now), self._next_task,
            [("Memcpy", 0, start, end, 10**6, full_capture.HCCS)], self.device)
        self.now += 55
        return self

    def set_clock(self, megahertz, time=None):
        when = ns(self.drained if time is None else time)
        self.capture.add(self.device, "lpmInfoConv.data", when,
                         raw.record(888, (0, "IIQI", 1, 0, raw.device_ticks(when), megahertz)))
        return self

    def repeat(self, body, times=30):
        for _ in range(times):
            body(self)
        return self

    def write(self, parent):
        self.capture.end = ns(self.drained + 10_000)
        return self.capture.write(parent)


def write_ranks(parent, kernel_times, steps=6):
    """Each step is kernel_times(rank, step) and an all-reduce, which waits for the last rank."""
    ranks = [Scenario(device) for device in range(4)]
    for step in range(steps):
        for rank in ranks:
            rank.kernel(time=kernel_times(rank.device, step))
        last = max(rank.drained for rank in ranks)
        for rank in ranks:
            rank.collective(20, until=last)
    for rank in ranks:
        rank.write(parent / f"rank{rank.device}")
    return parent


def ask(command, *words, status=0):
    return json.loads(msprof(command, *words, "--json", status=status))
