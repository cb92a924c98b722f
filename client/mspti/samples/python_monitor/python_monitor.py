"""Watches kernels and mstx ranges from Python.

The work is an addition through ctypes, so that the sample needs no framework. In a training
script, the model's steps take its place.
"""
import ctypes
from ctypes import byref, c_float, c_int64, c_size_t, c_uint64, c_void_p

import mstx
from mspti import KernelData, KernelMonitor, MsptiResult, MstxMonitor, RangeMarkerData

COUNT = 1024
FLOAT, FORMAT_ND = 0, 2
acl, base, operators = map(ctypes.CDLL, ["libascendcl.so", "libnnopbase.so", "libopapi.so"])
base.aclCreateTensor.restype = base.aclCreateScalar.restype = c_void_p


def check(result: int | MsptiResult) -> None:
    if result not in (0, MsptiResult.MSPTI_SUCCESS):
        raise SystemExit(f"A call failed: {result}")


def allocate(size: int) -> c_void_p:
    memory = c_void_p()
    if size:
        check(acl.aclrtMalloc(byref(memory), c_size_t(size), 0))
    return memory


def make_tensor() -> c_void_p:
    shape, strides, rank = byref(c_int64(COUNT)), byref(c_int64(1)), c_uint64(1)
    memory = allocate(COUNT * ctypes.sizeof(c_float))
    return c_void_p(base.aclCreateTensor(shape, rank, FLOAT, strides, c_int64(0), FORMAT_ND,
                                         shape, rank, memory))


def add(tensors: list[c_void_p], alpha: c_void_p, stream: c_void_p) -> None:
    a, b, out = tensors
    size, executor = c_uint64(), c_void_p()
    check(operators.aclnnAddGetWorkspaceSize(a, b, alpha, out, byref(size), byref(executor)))
    check(operators.aclnnAdd(allocate(size.value), size, executor, stream))


def show_kernel(kernel: KernelData) -> None:
    print(f"kernel {kernel.name} ({kernel.type}) on device {kernel.device_id}, "
          f"stream {kernel.stream_id}: {kernel.end - kernel.start} ns")


def show_range(marked: RangeMarkerData) -> None:
    print(f"range {marked.name}: {marked.end - marked.start} ns")


def main() -> None:
    stream = c_void_p()
    check(acl.aclInit(None))
    check(acl.aclrtSetDevice(0))
    check(acl.aclrtCreateStream(byref(stream)))
    tensors = [make_tensor() for _ in range(3)]
    alpha = c_void_p(base.aclCreateScalar(byref(c_float(1)), FLOAT))

    kernels, markers = KernelMonitor(), MstxMonitor()
    check(kernels.start(show_kernel))
    check(markers.start(range_cb=show_range))
    for step in range(3):
        marked = mstx.range_start(f"step {step}", None)
        add(tensors, alpha, stream)
        check(acl.aclrtSynchronizeStream(stream))
        mstx.range_end(marked)
    check(kernels.stop())
    check(markers.stop())

    check(acl.aclrtDestroyStream(stream))
    check(acl.aclrtResetDevice(0))
    check(acl.aclFinalize())


if __name__ == "__main__":
    main()
