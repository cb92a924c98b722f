"""What profiling PyTorch costs, as ratios to torch.profiler with shapes in the same run.

Usage: pytorch_cost.py MSPROF, run by the Python whose PyTorch is to be measured.
"""
import contextlib
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

WORKER = [sys.executable, "-W", "ignore", str(Path(__file__).with_name("pytorch_worker.py"))]
OPERATOR_ROUNDS = 101
RESNET_ROUNDS = range(5, 41)
RESNET_SECONDS = 30  # of steps; Debian's PyTorch takes seconds for each
RUN_OPERATORS = 200000


class Worker:
    def __init__(self, command):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT, text=True)

    def ask(self, request):
        print(request, file=self.process.stdin, flush=True)
        console = []
        for line in self.process.stdout:
            if line.startswith("answer "):
                return json.loads(line.split(" ", 1)[1])
            console.append(line)
        sys.exit("".join(console))

    def finish(self):
        console = self.process.communicate()[0]
        if self.process.returncode:
            sys.exit(console)
        return time.monotonic()


@contextlib.contextmanager
def profiled_worker(option="--strict"):
    """--strict fails the bench if a record was dropped, which would flatter it."""
    with tempfile.TemporaryDirectory() as output:
        yield Worker([sys.argv[1], option, f"--output={output}", *WORKER])


def report(work, figures, value, limit, at_most=True):
    met = value <= limit if at_most else value >= limit
    print(f"{work}: {figures}: {value:.3g}, target {'at most' if at_most else 'at least'} {limit}"
          f"{'' if met else '  MISSED'}", flush=True)


def pair(worker, name, mode, round_number):
    """(unobserved, observed), taken back to back and in alternating order."""
    order = ("off", mode) if round_number % 2 else (mode, "off")
    times = {each: worker.ask(f"{name} {each}") for each in order}
    return times["off"], times[mode]


def bench_operator(ours, plain):
    rounds = [(pair(ours, "operator", "on", n), pair(plain, "operator", "peer", n))
              for n in range(OPERATOR_ROUNDS)]
    # As shares of the unobserved time beside them, since a shared machine's speed drifts.
    base_ns = median(off for pairs in rounds for off, _ in pairs) * 1e9
    added, peer = (median(on / off - 1 for off, on in series) * base_ns for series in zip(*rounds))
    report("time added per operator", f"{added:.0f} ns / torch.profiler's {peer:.0f} ns",
           added / peer, 0.7)


def bench_outside_window():
    with profiled_worker("--delay=3600") as idle:
        rounds = [pair(idle, "operator", "on", n) for n in range(OPERATOR_ROUNDS)]
        idle.finish()
    report("an operator outside a window", "with the probe / unobserved",
           median(on / off for off, on in rounds), 1.03)


def bench_resnet(ours):
    if not importlib.util.find_spec("torchvision"):
        print("ResNet-50 step: SKIPPED, this Python has no torchvision")
        return
    rounds = []
    while len(rounds) < RESNET_ROUNDS.start or (
            len(rounds) in RESNET_ROUNDS and sum(map(sum, rounds)) < RESNET_SECONDS):
        rounds.append(pair(ours, "resnet", "on", len(rounds)))
    report("ResNet-50 step", f"profiled / unprofiled {median(off for off, _ in rounds):.3f} s, "
           f"{len(rounds)} pairs",
           median(on / off for off, on in rounds), 1.03)


def whole_run(worker, mode):
    return {**worker.ask(f"whole_run {mode} {RUN_OPERATORS}"), "finished": worker.finish()}


def bench_whole_run():
    plain, peer = whole_run(Worker(WORKER), "off"), whole_run(Worker(WORKER), "peer")
    with profiled_worker() as worker:
        ours = whole_run(worker, "on")
    our_wait, peer_wait = ours["finished"] - ours["ended"], peer["exported"] - peer["ended"]
    report(f"{RUN_OPERATORS} operators, end of run to results",
           f"torch.profiler's {peer_wait:.2f} s / {our_wait:.3f} s", peer_wait / our_wait, 10,
           at_most=False)
    report(f"{RUN_OPERATORS} operators, memory added",
           f"MB (torch.profiler adds {peer['peak_mb'] - plain['peak_mb']:.0f})",
           ours["peak_mb"] - plain["peak_mb"], 32)


def main():
    if not importlib.util.find_spec("torch"):
        print(f"PyTorch: SKIPPED, {sys.executable} has no torch")
        return
    with profiled_worker() as ours:
        plain = Worker(WORKER)
        bench_operator(ours, plain)
        plain.finish()
        bench_resnet(ours)
        ours.finish()
    bench_outside_window()
    bench_whole_run()


main()
