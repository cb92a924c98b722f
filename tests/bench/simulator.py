"""Time and memory of a 1 GB simulator export, beside mawk counting the fields of the same logs."""
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from export import MB, measure, summarize
from product import BUILD, MSPROF
from simulator_logs import BASE, Results, Step, flag, log_texts, move, opprof_in

TOTAL_BYTES, CORES, FEW_CORES, ROUNDS = 10**9, 24, 6, 3
SITES = 2000
BLOCK_LINE = "XD:X0={:#x}, SPR:BLOCKID, "

# The shares of a real matmul's log: mostly scalar work, with copies, vector work and flags.
KINDS = [
    (30, 1, "SCALAR", "ADD_IMM", "dtype:S64, XD:X17={0:#x}, XN:X0={1:#x}, IMM:0x28, "),
    (22, 4, "SCALAR", "LD_XD_XN_IMM", "dtype:B64, XD:X5={0:#x}, XN:X30={1:#x}, IMM:0x950, "),
    (14, 3, "SCALAR", "ST_XD_XN_IMM", "dtype:B64, XD:X3={0:#x}, XN:X30={1:#x}, IMM:0x2b8, "),
    (10, 1, "SCALAR", "MOV_XD_IMM", "XD:X9={0:#x}, IMM:0x7f80, "),
    (8, 1, "FC", "JUMPC", "Target PC:{1:#x}, cond_flag:1"),
    (4, 30, "VEC", "VADD", "XD:X1={0:#x}, XN:X2=0, XM:X4=0x24000, XT:X6=0x400080808010101, "
     "Dtype:F16, Id:1639"),
    (2, 2, "VEC", "MOVEMASK", "XN:X0=0xffffffffffffffff, Pos:0, Id:11"),
    (2, 400, "MTE2", "MOV_OUT_TO_UB", "Src:OUT, Dst:UB, " + move(4, 64)),
    (4, 400, "MTE2", "SET_FLAG", flag("MTE2", "VEC")),
    (4, 410, "VEC", "WAIT_FLAG", flag("MTE2", "VEC")),
]


def core_steps(count):
    """Values change with every execution, as addresses and counters do."""
    chance = random.Random(1)
    code = chance.choices(KINDS, [kind[0] for kind in KINDS], k=SITES)
    steps = [Step(0, 1, 0, "SCALAR", "MOV_XD_SPR", BLOCK_LINE.format(0)),
             Step(1, 2, 4, "SCALAR", "MOV_XD_SPR", "XD:X1=0, SPR:SUBBLOCKID, ")]
    for number in range(count):
        _, cycles, pipe, name, detail = code[number % SITES]
        start = 10 + 3 * number
        steps.append(Step(start, start + cycles, 8 + 4 * (number % SITES), pipe, name,
                          detail.format(chance.getrandbits(24), chance.getrandbits(28))))
    return steps


def write_logs(dump):
    """Returns the instructions of a core."""
    per_step = sum(map(len, log_texts(core_steps(SITES)))) / SITES
    steps = core_steps(int(TOTAL_BYTES / CORES / per_step))
    dump.mkdir()
    for log, text in zip(("instr_popped_log", "instr_log"), log_texts(steps)):
        for core in range(CORES):
            (dump / f"core{core}.veccore0.{log}.dump").write_text(
                text.replace(BLOCK_LINE.format(0), BLOCK_LINE.format(core), 1))
    return len(steps)


def add_debug_information(dump):
    """msprof's own optimised code stands in for a kernel, since it has inlined frames too."""
    symbols = subprocess.run(["nm", MSPROF], capture_output=True, text=True, check=True).stdout
    address = next(int(line.split()[0], 16) for line in symbols.splitlines()
                   if line.endswith(" grammar_instruction"))
    shutil.copy(MSPROF, dump / "aicore_binary.o")
    (dump / "pc_start_addr.txt").write_text(hex(BASE - address))


def export(dump, instructions, cores=CORES):
    """Returns the cost and the bytes written."""
    output = dump.with_name("out")
    os.sync()
    cost = measure([MSPROF, "op", "simulator", f"--export={dump}", "--soc-version=Ascend910B1",
                    f"--output={output}", "--core-id=" + "|".join(map(str, range(cores)))])
    results = Results(opprof_in(output))
    assert [core["instructions"] for core in results.summary["cores"]] == [instructions] * cores
    assert bool(results.table("code")) == (dump / "aicore_binary.o").exists()
    written = sum(path.stat().st_size for path in output.rglob("*") if path.is_file())
    shutil.rmtree(output)
    return cost, written


def compare(label, dump, instructions):
    ours, theirs = [], []
    for _ in range(ROUNDS):
        os.sync()
        theirs.append(measure(["mawk", "{n+=NF}", *dump.glob("*.dump")]))
        cost, written = export(dump, instructions)
        ours.append(cost)
    export_cost, mawk = summarize(ours), summarize(theirs)
    print(f"{label}: {export_cost.seconds:.2f} s for {written / 1e9:.1f} GB of results, mawk "
          f"{mawk.seconds:.2f} s: {export_cost.seconds / mawk.seconds:.2f} times, target at most 4")
    return export_cost


def main():
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        dump = Path(scratch, "dump")
        # A child starts with its parent's peak memory, so the logs are made in another process.
        instructions = int(subprocess.run([sys.executable, "-B", __file__, dump], check=True,
                                          stdout=subprocess.PIPE).stdout)
        size = sum(path.stat().st_size for path in dump.iterdir())
        print(f"Simulator logs of {CORES} cores, {size / MB:.0f} MB, {CORES * instructions:,} "
              f"instructions, on {len(os.sched_getaffinity(0))} processors")
        whole = compare("Export", dump, instructions)
        few, _ = export(dump, instructions, FEW_CORES)
        print(f"Peak RSS {whole.peak_bytes / MB:.0f} MB, and {few.peak_bytes / MB:.0f} MB for "
              f"{FEW_CORES} of the cores; the largest core has {size / CORES / MB:.0f} MB of logs")
        add_debug_information(dump)
        compare("With source lines", dump, instructions)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(write_logs(Path(sys.argv[1])))
    else:
        main()
