"""Usage: workload.py acl|torch DEVICE LAUNCHES. Adds two vectors that often, and checks the sum."""
from __future__ import annotations

import ctypes
import importlib
import sys
from ctypes import byref, c_float, c_int64, c_size_t, c_uint64, c_void_p

LENGTH = 1 << 14
ACL_FLOAT, ACL_FORMAT_ND = 0, 2
HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2
Vector = c_float * LENGTH


class Acl:
    """CANN through ctypes, so that no compiler or header is needed."""

    def __init__(self) -> None:
        for name in ("ascendcl", "nnopbase", "opapi"):
            ctypes.CDLL(f"lib{name}.so", mode=ctypes.RTLD_GLOBAL)
        self.process = ctypes.CDLL(None)

    def call(self, name: str, *arguments: object) -> None:
        status = self.process[name](*arguments)
        if status != 0:
            sys.exit(f"{name} failed with {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function = self.process[name]
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def tensor(self, value: float) -> tuple[c_void_p, c_void_p]:
        host, memory = Vector(*[value] * LENGTH), c_void_p()
        size, shape = c_size_t(ctypes.sizeof(host)), byref(c_int64(LENGTH))
        self.call("aclrtMalloc", byref(memory), size, 0)
        self.call("aclrtMemcpy", memory, size, host, size, HOST_TO_DEVICE)
        return memory, self.create("aclCreateTensor", shape, c_uint64(1), ACL_FLOAT,
                                   byref(c_int64(1)), c_int64(0), ACL_FORMAT_ND, shape,
                                   c_uint64(1), memory)


def add_with_acl(device: int, launches: int) -> bool:
    acl, stream = Acl(), c_void_p()
    acl.call("aclInit", None)
    acl.call("aclrtSetDevice", device)
    acl.call("aclrtCreateStream", byref(stream))
    (_, x), (_, y), (memory, z) = acl.tensor(1), acl.tensor(2), acl.tensor(0)
    alpha = acl.create("aclCreateScalar", byref(c_float(1)), ACL_FLOAT)
    workspace = c_void_p()
    for _ in range(launches):
        needed, executor = c_uint64(), c_void_p()
        acl.call("aclnnAddGetWorkspaceSize", x, y, alpha, z, byref(needed), byref(executor))
        if needed.value and not workspace:
            acl.call("aclrtMalloc", byref(workspace), needed, 0)
        acl.call("aclnnAdd", workspace, needed, executor, stream)
    acl.call("aclrtSynchronizeStream", stream)

    host, size = Vector(), c_size_t(ctypes.sizeof(Vector))
    acl.call("aclrtMemcpy", host, size, memory, size, DEVICE_TO_HOST)
    acl.call("aclrtDestroyStream", stream)
    acl.call("aclrtResetDevice", device)
    acl.call("aclFinalize")
    return set(host) == {3}


def add_with_torch(device: int, launches: int) -> bool:
    torch = importlib.import_module("torch")
    importlib.import_module("torch_npu")
    # Made and compared on the host, so that the adds are the only kernels.
    x, y = (torch.full((LENGTH,), value).to(f"npu:{device}") for value in (1.0, 2.0))
    for _ in range(launches):
        z = x + y
    return set(z.cpu().tolist()) == {3}


if __name__ == "__main__":
    add = {"acl": add_with_acl, "torch": add_with_torch}[sys.argv[1]]
    sys.exit(0 if add(int(sys.argv[2]), int(sys.argv[3])) else "The device's sum is wrong.")
