"""The application of pytorch_cost.py. Each line of input names a measurement and its mode.

Modes: "off" silences every callback, "on" leaves msprof's if it is there, "peer" is torch.profiler.
"""
import contextlib
import functools
import json
import os
import resource
import sys
import tempfile
import time

import torch

ROUND_OPERATORS = 5000


@contextlib.contextmanager
def observed(mode):
    if mode == "peer":
        with torch.profiler.profile(record_shapes=True) as profiler:
            yield profiler
    else:
        torch.autograd._enable_record_function(mode == "on")
        yield None
        torch.autograd._enable_record_function(True)


def additions(count):
    """Makes the operands now, and returns what runs the operators."""
    a, b, add = torch.ones(4, 4), torch.ones(4, 4), torch.add

    def run():
        for _ in range(count):
            add(a, b)
    return run


def cpu_seconds(work, mode):
    """While recording only: what torch.profiler takes to start and stop is left out."""
    with observed(mode):
        start = time.process_time()
        work()
        return time.process_time() - start


def operator(mode):
    return cpu_seconds(additions(ROUND_OPERATORS), mode) / ROUND_OPERATORS


@functools.lru_cache(maxsize=None)
def resnet_step():
    import torchvision
    model = torchvision.models.resnet50(num_classes=10).requires_grad_(False)
    optimizer = torch.optim.Adam(model.fc.requires_grad_(True).parameters())
    images, labels = torch.randn(2, 3, 224, 224), torch.tensor([1, 2])

    def step():
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
    step()
    return step


def resnet(mode):
    return cpu_seconds(resnet_step(), mode)


def whole_run(mode, count):
    with observed(mode) as profiler:
        additions(int(count))()
        ended = time.monotonic()
    if profiler:
        with tempfile.TemporaryDirectory() as folder:
            profiler.export_chrome_trace(os.path.join(folder, "trace.json"))
    return {"ended": ended, "exported": time.monotonic(),
            "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6}


def main():
    torch.set_num_threads(1)
    for line in sys.stdin:
        name, *arguments = line.split()
        print("answer", json.dumps(globals()[name](*arguments)), flush=True)
    os._exit(0)  # the interpreter's slow shutdown belongs to neither profiler


main()
