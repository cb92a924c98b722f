"""The targets of each fuzzing program, and their first inputs.

TARGETS maps a program to a function that takes a scratch directory and yields its targets.
A program without an entry is one target that starts from nothing.
"""
import json
import struct
from dataclasses import dataclass, field

import board_seeds
import capture_seeds
import daemon_seeds
import simulator_seeds


@dataclass
class Target:
    name: str
    seeds: list = field(default_factory=list)
    runs: int = 20000
    environment: dict = field(default_factory=dict)


def capture_targets(scratch):
    for name, capture, file in capture_seeds.files(scratch):
        yield Target(name, [file.read_bytes()], capture_seeds.RUNS,
                     {"FUZZ_CAPTURE": str(capture), "FUZZ_FILE": str(file)})


def board_targets(scratch):
    for name, kernel, file in board_seeds.files(scratch):
        yield Target(name, [file.read_bytes()], board_seeds.RUNS,
                     {"FUZZ_KERNEL": str(kernel), "FUZZ_FILE": str(file)})


def simulator_targets(scratch):
    for name, soc, kernel, file in simulator_seeds.files(scratch):
        yield Target(name, [file.read_bytes()], simulator_seeds.RUNS,
                     {"FUZZ_SOC": soc, "FUZZ_KERNEL": str(kernel), "FUZZ_FILE": str(file)})


def text_targets(scratch):
    document = '{"a": [1.5e3, true, null, "卷\\u79ef\\n"]}'
    yield Target("text", [document.encode(), document.encode("utf-16"), b"1.5:200ms"])


def kernel_object():
    """The least of an ELF file: a symbol table with one function, and its strings."""
    names = b"\0add_1_mix_aic\0"
    sections = [(0, 0, 0, 0), (2, 256, 24, 2), (3, 280, len(names), 0)]
    return (struct.pack("<5s35xQ12xHH", b"\x7fELF\2", 64, len(sections), 2)
            + b"".join(struct.pack("<4xI16xQQI20x", *section) for section in sections)
            + struct.pack("<IBxHQQ", 1, 0x12, 1, 0, 4) + names)


def config_targets(scratch):
    data = scratch / "d"
    data.write_bytes(bytes(8))
    tensor = {"name": "x", "type": "float16", "shape": [2, 2]}
    document = json.dumps({
        "kernel_name": "add", "kernel_path": str(data), "magic": "RT_DEV_BINARY_MAGIC_ELF",
        "mode": "onboard", "blockdim": 8, "device_id": 0, "tiling_key": 10**19 + 1,
        "output_data_path": "out", "test_cases": [{"case_name": "one", "param_desc": [
            {"param_type": "tiling", "tiling_data_size": 8, "tiling_data_path": str(data)},
            {"param_type": "input", **tensor, "data_path": str(data)},
            {"param_type": "input", "name": "bias", "data_path": "null"},
            {"param_type": "output", **tensor}, {"param_type": "fftsAddr", "data_size": 8},
            {"param_type": "workspace", "user_workspace_size": 64}]}]})
    yield Target("config", [document.encode(), document.encode("utf-16"), kernel_object()], 10000)


TARGETS = {"config_fuzz": config_targets,
           "frame_fuzz": lambda _: [Target("frame", daemon_seeds.frames())],
           "request_fuzz": lambda _: [Target("request", daemon_seeds.requests(), 3000)],
           "ring_fuzz": lambda _: [Target("ring", daemon_seeds.rings(), 2000)],
           "board_fuzz": board_targets, "simulator_fuzz": simulator_targets,
           "capture_fuzz": capture_targets, "text_fuzz": text_targets}
