"""Writes logs in the grammar of the vendor's simulator, and reads what msprof makes of them."""
import csv
import json
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

from product import only

BASE = 0x10d15000
MEGAHERTZ = 1850
PATH_FIELD = 4096


class Step(NamedTuple):
    start: int
    end: int
    offset: int
    pipe: str
    name: str
    detail: str = ""


def a2_line(tick, step):
    return (f"[info] [{tick:08}] (PC: {BASE + step.offset:#x}) {step.pipe:<9}: "
            f"(Binary: 0x073a7f80) {step.name}  {step.detail}\n")


def line_310p(tick, step):
    return (f"[{tick:08}](PC: {BASE + step.offset:#x})@CORE0 {step.pipe} : (Binary: 0x07000001) "
            f"{step.name}({step.detail})\n")


def line_950(tick, step):
    return a2_line(tick, step).replace(f") {step.name}", f") (ID: {step.start:06}) {step.name}")


def log_texts(steps, line=a2_line):
    """The start log and the end log."""
    return ("".join(line(step.start, step) for step in sorted(steps, key=lambda s: s.start)),
            "".join(line(step.end, step) for step in sorted(steps, key=lambda s: s.end)))


def write_core(directory, steps, prefix="core0.veccore0.", line=a2_line):
    directory.mkdir(parents=True, exist_ok=True)
    paths = [directory / f"{prefix}{log}.dump" for log in ("instr_popped_log", "instr_log")]
    for path, text in zip(paths, log_texts(steps, line)):
        path.write_text(text)
    return paths


def flag(source, target, number=0):
    return f"PIPE:{source}, TRIGGER PIPE:{target}, FLAG ID:{number}, "


def move(bursts, blocks, to=0):
    return f"XD:X1={to:#x}, XN:X2=0x142f7e00, XM:X3={blocks << 16 | bursts << 4:#x},  id: 7"


def transfer_lines(instruction, interface, requests):
    """`requests` are (tick, size) on the bus; `interface` is the other side, such as UBWIF."""
    bus = "BRIF" if interface.endswith("WIF") else "BWIF"
    return "".join(
        [f"[info] {requests[0][0]}: {interface} send instr_id: {instruction}\n"] +
        [f"[info] {tick}: {bus} recv instr_id: {instruction}, req_id: {number}, size: {size}.\n"
         for number, (tick, size) in enumerate(requests)])


def tile(number, length=400):
    """Copy in, add and copy out, with the flags between them."""
    at = 100 + number * length
    return [
        Step(at, at + 1, 0, "SCALAR", "ADD_IMM", f"XD:X1={number:#x}, XN:X1=0, IMM:0x1, "),
        Step(at + 1, at + 200, 4, "MTE2", "MOV_OUT_TO_UB", move(2, 64)),
        Step(at + 2, at + 201, 8, "MTE2", "SET_FLAG", flag("MTE2", "VEC")),
        Step(at + 3, at + 202, 12, "VEC", "WAIT_FLAG", flag("MTE2", "VEC")),
        Step(at + 203, at + 204, 16, "VEC", "MOVEMASK", "XN:X0=0xffffffffffffffff, Pos:0, Id:1"),
        Step(at + 205, at + 250, 20, "VEC", "VADD",
             "XD:X4=0, XN:X5=0x1000, XM:X6=0x2100, XT:X7=0x3300080808010101, Dtype:F32, Id:2"),
        Step(at + 251, at + 380, 24, "MTE3", "MOV_UB_TO_OUT", move(1, 64)),
    ]


def link_kernel(source, dump, *flags):
    """Linked at address 0 and marked with the vendor's machine number, as a real kernel is."""
    binary = dump / "aicore_binary.o"
    subprocess.run(["cc", "-O1", "-fcf-protection=none", "-nostdlib", "-static", *flags,
                    "-Wl,-Ttext=0,-e,kernel,--build-id=none", source.name, "-o", binary],
                   cwd=source.parent, check=True)
    with open(binary, "r+b") as file:
        file.seek(18)
        file.write((0x1029).to_bytes(2, "little"))


def visualize_blocks(file):
    """(type, source path or None, payload) for each block of visualize_data.bin."""
    data, blocks = file.read_bytes(), []
    while data:
        length, kind, padding, version, reserved = struct.unpack_from("<Q4B", data)
        assert length % 4 == 0 and (version, reserved) == (0 if kind == 4 else 0x5a, 0x5a)
        begin = 12 + PATH_FIELD * (kind == 1)
        path = data[12:begin].rstrip(b"\0").decode() or None
        blocks.append((kind, path, data[begin:begin + length - padding]))
        data = data[begin + length:]
    return blocks


class Results:
    """A kernel's simulator/ directory."""

    def __init__(self, kernel_directory):
        self.path = Path(kernel_directory) / "simulator"

    @property
    def cores(self):
        return sorted(path.name for path in self.path.iterdir() if path.is_dir())

    @property
    def summary(self):
        return json.loads((self.path / "summary.json").read_text())

    def table(self, name, core="core0.veccore0"):
        path = only((self.path / core).glob(f"{core}_{name}_exe*.csv"))
        with open(path, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def events(self, core="", phases="X"):
        """Of one core's trace, or of the merged one."""
        document = json.loads((self.path / core / "trace.json").read_text(encoding="utf-8"))
        return [event for event in document["traceEvents"] if event["ph"] in phases]

    def blocks(self):
        return visualize_blocks(self.path / "visualize_data.bin")

    def block(self, wanted):
        return json.loads(only(payload for kind, _, payload in self.blocks() if kind == wanted))

    def waveform_bytes(self):
        """The integral of each path's throughput, which holds until the next sample."""
        series = {}
        for event in self.events(phases="C"):
            series.setdefault(event["name"], []).append(
                (event["ts"], event["args"]["throughput(MB/s)"]))
        assert all(points[-1][1] == 0 for points in series.values())
        return {name: round(sum(rate * (later - time) * 2**20 / 1e6
                                for (time, rate), (later, _) in zip(points, points[1:])))
                for name, points in series.items()}

    def files(self):
        return {path.relative_to(self.path): path.read_bytes()
                for path in self.path.rglob("*") if path.is_file()}


def opprof_in(output):
    return only(Path(output).glob("OPPROF_*"))
