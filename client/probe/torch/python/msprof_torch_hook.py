"""Attaches msprof's probe to PyTorch as soon as `import torch` has finished.

Until then this imports nothing and costs one string comparison per import.
"""
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any, List, Optional, Sequence

PROBE_PATH = os.path.join(os.path.dirname(os.path.abspath(__file__)), os.pardir, os.pardir,
                          "libmsprof_probe.so")

# Dtype, its number in libtorch, shape. client/probe/torch/calibrate.h says how they are used.
SAMPLES = (
    ("float64", 7, (3, 5, 4)),
    ("float64", 7, (2, 3, 1, 4, 1, 5, 2)),
    ("int16", 2, (11, 6)),
    ("bfloat16", 15, (1, 2, 3, 4, 5)),
    ("uint8", 0, (2, 1, 3, 1, 2, 4)),
)
SAMPLE_MAX_RANK = 8


def make_samples(torch: "Any") -> "List[Any]":
    """Left uninitialised, so no kernel runs and no random number is drawn."""
    return [torch.empty(shape, dtype=getattr(torch, dtype), device="cpu")
            for dtype, _, shape in SAMPLES]


def describe_samples(tensors: "List[Any]") -> "List[int]":
    """The words of an array of struct torch_sample."""
    words = []
    for tensor, (_, number, shape) in zip(tensors, SAMPLES):
        words += [tensor._cdata, number, len(shape), *shape] + [0] * (SAMPLE_MAX_RANK - len(shape))
    return words


def run_sample_operators(torch: "Any", first: "Any", second: "Any") -> None:
    """Each returns its own argument, so its output is known beforehand."""
    with torch.enable_grad():
        first.type_as(second)
    with torch.no_grad():
        second.type_as(first)
    torch.atleast_1d(first, second)


def attach(torch: "Any") -> None:
    import ctypes

    probe = ctypes.CDLL(None)
    if not hasattr(probe, "msprof_torch_open"):  # a wrapper script replaced LD_PRELOAD
        probe = ctypes.CDLL(PROBE_PATH)
    if not probe.msprof_torch_open(os.fsencode(getattr(torch._C, "__file__", "torch._C"))):
        return
    failure = None
    try:
        tensors = make_samples(torch)
        words = describe_samples(tensors)
        probe.msprof_torch_calibrate((ctypes.c_uint64 * len(words))(*words),
                                     ctypes.c_size_t(len(tensors)))
        run_sample_operators(torch, tensors[0], tensors[1])
    except Exception as error:
        failure = ascii(error).encode()
    finally:
        probe.msprof_torch_record(failure)


def attach_safely(module: "ModuleType") -> None:
    if not hasattr(module, "_C"):  # some other module called torch
        return
    try:
        attach(module)
    except Exception as error:
        print("[WARNING] msprof cannot record PyTorch operators: " + ascii(error), file=sys.stderr)


def attach_after_loading(loader: "Any") -> None:
    """Shadows one method of the loader, so that it keeps its type and its other methods."""
    exec_module = loader.exec_module

    def exec_then_attach(module: "ModuleType") -> None:
        exec_module(module)
        if module.__name__ == "torch":
            loader.exec_module = exec_module
            attach_safely(module)

    loader.exec_module = exec_then_attach


class TorchFinder:
    """Lets the other finders locate torch. It stays installed: a search need not be an import."""

    def __init__(self) -> None:
        self.searching = False

    def find_spec(self, name: str, path: "Optional[Sequence[str]]" = None,
                  target: "Optional[ModuleType]" = None) -> "Optional[ModuleSpec]":
        if name != "torch" or self.searching:
            return None
        self.searching = True  # another hook may ask every finder too
        try:
            specs = (finder.find_spec(name, path, target) for finder in list(sys.meta_path)
                     if hasattr(finder, "find_spec"))
            spec = next(filter(None, specs), None)
        finally:
            self.searching = False
        if spec and hasattr(spec.loader, "exec_module") and hasattr(spec.loader, "__dict__"):
            attach_after_loading(spec.loader)
        return spec


def watch_imports() -> None:
    if "torch" in sys.modules:  # a .pth file imported it
        attach_safely(sys.modules["torch"])
    else:
        sys.meta_path.insert(0, TorchFinder())
