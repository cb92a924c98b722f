"""Everything that the probe must get right, in one script so that torch is imported once.

Each part runs in a scope of its name. What the script computes goes to the JSON file in argv[1].
"""
import hashlib
import json
import sys
import threading

import torch
from torch.autograd.profiler import record_function

RESULTS = {"state after import": [
    torch.is_grad_enabled(), str(torch.get_default_dtype()), torch.get_num_threads(),
    torch.autograd._profiler_enabled(), type(torch.__loader__).__name__]}
STEPS = 3


def digest(*tensors):
    return hashlib.sha256(repr([tensor.tolist() for tensor in tensors]).encode()).hexdigest()


def training():
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), torch.nn.ReLU(), torch.nn.Flatten(),
                                torch.nn.Linear(144, 5))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(STEPS):
        optimizer.zero_grad()
        model(torch.randn(2, 3, 8, 8)).square().mean().backward()
        optimizer.step()
    return digest(*model.parameters(), torch.get_rng_state())


def shapes():
    torch.cat([torch.ones(2, 300), torch.ones(5, 300)])
    torch.ones(2, 3, dtype=torch.int16).unbind()
    torch.ones(1, 2, 3, 1, 2, 3, 4, dtype=torch.bfloat16).neg()
    torch.ones(4, 6).max(dim=1)
    torch.ones(4, 6)[:, torch.tensor([1, 2])]
    torch.tensor(2.0, dtype=torch.float64).exp()
    torch.nn.functional.layer_norm(torch.ones(2, 9), [9])
    torch.empty(1 << 40, device="meta").t()
    torch.stack([torch.ones(1)] * 6000)


def failure():
    try:
        torch.mm(torch.ones(2, 3), torch.ones(2, 3))
    except RuntimeError as error:
        return str(error)


def script():
    unit = torch.jit.CompilationUnit("def scripted(a, b):\n    return torch.atan2(a, b.sinh())\n")
    return digest(unit.scripted(torch.ones(3, 1), torch.ones(7)))


def threads():
    """Scopes may end in any order, and on another thread."""
    def work():
        torch.ones(11).cos()
        scope.__exit__(None, None, None)

    scope = record_function("handed over")
    scope.__enter__()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def pool():
    """In PyTorch 2 this operator calls others on the threads of the pool."""
    torch.set_num_threads(2)
    return digest(torch.conv_transpose2d(torch.ones(8, 4, 5, 6, dtype=torch.float64),
                                         torch.ones(4, 4, 3, 3, dtype=torch.float64)))


def own_profiler():
    with torch.autograd.profiler.profile(record_shapes=True) as profile:
        torch.ones(2, 5).t().contiguous()
    return [(event.name, event.input_shapes) for event in profile.function_events]


def squares(batch):
    return torch.tensor(batch).square()


def workers():
    loader = torch.utils.data.DataLoader(range(8), batch_size=2, num_workers=2, collate_fn=squares,
                                         multiprocessing_context="fork")
    return digest(*loader)


torch.manual_seed(1)
for part in (workers, training, shapes, failure, script, threads, pool, own_profiler):
    with record_function(part.__name__):
        RESULTS[part.__name__] = part()
with record_function('my::scope, "quoted"\n=算子'):
    torch.ones(13).sin()
with open(sys.argv[1], "w") as file:
    json.dump(RESULTS, file)
