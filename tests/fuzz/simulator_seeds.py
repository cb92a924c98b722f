"""Sound simulator logs and results, of which the fuzzer replaces one file at a time."""
import json
import shutil

from simulator_logs import (Step, a2_line, line_310p, line_950, move, tile, transfer_lines,
                            write_core)

RUNS = 250
OPERANDS = "XD:X1=0, XN:X2=0x20, XM:X3=0x700090010, XS:X5=0x10001, XT:X4=0x1000c0400010001, "
A2_STEPS = tile(0) + tile(1)[:4] + [
    Step(at, at + 2, 4 * at, pipe, name, detail) for at, (pipe, name, detail) in enumerate([
        ("SCALAR", "MOV_XD_SPR", "XD:X0=0x2, SPR:BLOCKID, "),
        ("SCALAR", "MOV_XD_SPR", "XD:X0=0, SPR:SUBBLOCKID, "),
        ("SCALAR", "MOV_SPR_XN", "SPR:LPCNT, XN:X6=0x80000001, "), ("MTE2", "NOP_PIPE", ""),
        ("SCALAR", "MOV_SPR_XN", "SPR:CTRL, XN:X9=0x100000000000000, "),
        ("SCALAR", "LD4_XD_XN", OPERANDS), ("MTE2", "LOAD_IMAGE", OPERANDS),
        ("FIXP", "FIX_L0C_TO_DST", OPERANDS), ("VEC", "VCADD", OPERANDS + "Dtype:F16"),
        ("SCALAR", "MOV_SPR_XN", "SPR:LPCNT, XN:X6=0xc0000001, "), ("ALL", "BAR", "PIPE:ALL"),
        ("FC", "END", "")], 20)]
STEPS_310P = [Step(1, 2, 0, "VEC0 ISSUE", "movemask", "mask: 0, X5: 0xff"),
              Step(2, 9, 4, "VEC0", "vadd", "type: 7, repeat: 5, dest_addr:0x0, dst_stride:1, "
                   "src_addr:0x100, src_stride:1"),
              Step(3, 4, 8, "SCALAR", "scalar_ldp", "x[3]= 0x1, xn:0x1f")]
STEPS_950 = [Step(at, at + 5, 0, "MTE2", "MOV_OUT_TO_UB", move(1, 2)) for at in range(3)]
MISS = "[info] 5: icache read address is 0x10d15080, size is 0x00000080, status is MISS\n"

RESULTS = {
    "core0/core0_instr_exe.csv": "instr,addr,pipe,call_count,cycles,running_time(us),detail\n"
                                 'VADD,0x10,VECTOR,2,30,0.020000,"XD:X1=0,"\n',
    "core0/trace.json": json.dumps({"traceEvents": [
        {"args": {"code": 'a"}.c:1'}, "dur": 0.5, "name": "VADD", "ph": "X", "pid": 30, "ts": 1}]}),
    "summary.json": json.dumps({"megahertz": 1800, "soc": "Ascend910B2", "cores": [
        {"name": "core1", "cycles": 9, "busy_cycles": {"MTE2": 4}}]}),
}


def write_kernels(scratch):
    """Yields the chip, a kernel directory and the files in it that are worth replacing."""
    for soc, steps, line, prefix in (("Ascend910B1", A2_STEPS, a2_line, "core0.veccore0."),
                                     ("Ascend310P3", STEPS_310P, line_310p, "core0_"),
                                     ("Ascend950PR_9599", STEPS_950, line_950, "core0.veccore0.")):
        dump = scratch / soc / "dump"
        logs = write_core(dump, steps, prefix, line)
        if line is not a2_line:
            yield soc, dump.parent, logs[:1]
            continue
        others = {dump / f"{prefix}ifu.icache_log.dump": MISS,
                  dump / "core0.mte_log.dump": transfer_lines(1, "UBWIF", [(9, 512), (1900, 32)])}
        for path, text in others.items():
            path.write_text(text)
        yield soc, dump.parent, [*logs, *others]
    results = scratch / "results/simulator"
    (results / "core0").mkdir(parents=True)
    for name, text in RESULTS.items():
        (results / name).write_text(text)
    yield "", results.parent, [results / name for name in RESULTS]


def files(scratch):
    """Yields a target's name, the chip, its own copy of the kernel directory and the file there."""
    for soc, kernel, paths in write_kernels(scratch):
        for path in paths:
            name = f"simulator-{kernel.name}-{path.name}"
            copy = shutil.copytree(kernel, scratch / "copies" / name)
            yield name, soc, copy, copy / path.relative_to(kernel)
