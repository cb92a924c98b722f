"""A target for each file of a board dump that has a decoder of its own."""
import struct

import board_dump as board

RUNS = 50


def write_counted(directory):
    dump = board.write_dump(directory, board.mix_cores(1))
    board.write_source(dump, [(0, 4, 2), (8, 12, "50 MTE2 MOV_OUT_TO_UB")])
    board.write_collection(dump, board.TEN_PASSES, "Roofline,Occupancy,Source", Simulated=1)
    return dump


def write_raw_counts(directory):
    dump = write_counted(directory)
    (dump / "fdata").unlink()
    (dump / "kernel0.extra.0").write_bytes(struct.pack("<I", 1) * 300 * 64)
    return dump


def write_moves(directory):
    dump = board.write_dump(directory, board.mix_cores(1), "Ascend910B4")
    (dump / "MemoryChart.bin").write_bytes(
        board.move(board.GM, board.L0A, 0, 1024, 0) + board.move(board.UB, board.GM, 0, 512, 4))
    return dump


def write_lccl(directory):
    dump = board.write_dump(directory, board.mix_cores(1), info={"Is Lccl": 1})
    (dump / "aic_timestamp.bin").write_bytes(
        struct.pack("<2I2Q8x", 2, 50, board.START_TICK + 50, 0) * 2)
    return dump


def write_310p(directory):
    return board.write_dump(directory, [board.Core(0, "cube")], "Ascend310P3")


DUMPS = [
    ("mc2", board.write_mc2, "op_basic_info.txt DeviceProf3.bin DeviceProf10.bin duration.bin "
                             "L2Cache.bin aicpu.bin aic_timestamp.bin pc_start_addr.txt"),
    ("ours", write_counted, "op_collection.txt fdata kernel0Stub.o.bbbmap.0"),
    ("raw", write_raw_counts, "kernel0Stub.o.bbbmap.0 kernel0.extra.0"),
    ("moves", write_moves, "MemoryChart.bin"),
    ("lccl", write_lccl, "aic_timestamp.bin"),
    ("310p", write_310p, "DeviceProf7.bin duration.bin L2Cache.bin")]


def files(scratch):
    """Yields a name, the kernel directory, and the file in it that the input replaces."""
    for label, write, names in DUMPS:
        for name in names.split():
            target = f"board-{label}-{name}"
            yield target, scratch / target, write(scratch / target) / name
