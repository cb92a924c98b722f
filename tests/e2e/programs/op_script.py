"""An application for `msprof op` that loads CANN as frameworks do, privately and by handle.

It takes a kernel object and steps. Every kernel gets x (all 1), y (all 2) and z (at first all 0).

  KERNEL        launch it on 8 blocks; KERNEL:N on N
  serve=KERNEL  launch the server that makes the next launch of KERNEL an MC2 kernel
  z-from=LIB    go on with a z that this library's allocate() has made
  aclnn         z = x + y by the single-operator call
  [TEXT  ]      start and end an mstx range
  sync  stream  wait for the stream; go on with a new one
  default       go on with the default stream
  copy          queue y = z
  device=N      go on with fresh memory on that device
  fill          take all device memory that is left, unseen by a preloaded library
  z             wait, and print the distinct values of z
  say=TEXT  wait-stdin  ignore-sigint  exit=N  crash
  fork          a child runs the remaining steps, and then the parent does
  runs=PATH     count the runs of this script there; after the first, skip the next step
  writer        from now on a thread writes to memory of its own, and checks that it stays
"""
import ctypes
import os
import signal
import sys
import threading
from ctypes import byref, c_float, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

import mstx

LENGTH = 8 * 2048
SIZE = c_size_t(4 * LENGTH)
TO_DEVICE, TO_HOST, IN_DEVICE = 1, 2, 3
FUSED_SERVER = 5
acl = ctypes.CDLL("libascendcl.so")


def call(name, *arguments):
    status = getattr(acl, name)(*arguments)
    if status:
        sys.exit(f"{name} failed with {status}")


def made_by(name, *arguments):
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


def fill(memory, value):
    call("aclrtMemcpy", memory, SIZE, (c_float * LENGTH)(*[value] * LENGTH), SIZE, TO_DEVICE)


def filled(value):
    memory = c_void_p()
    call("aclrtMalloc", byref(memory), SIZE, 0)
    fill(memory, value)
    return memory


def values(memory):
    host = (c_float * LENGTH)()
    call("aclrtMemcpy", host, SIZE, memory, SIZE, TO_HOST)
    return sorted(set(host))


class Device:
    def __init__(self, number):
        self.number = number
        call("aclrtSetDevice", number)
        self.stream = made_by("aclrtCreateStream")
        self.binary = made_by("aclrtBinaryLoadFromFile", sys.argv[1].encode(), None)
        self.memory = (c_void_p * 3)(filled(1), filled(2), filled(0))
        self.x, self.y, self.z = map(c_void_p, self.memory)

    def launch(self, kernel, blocks="8"):
        function = made_by("aclrtBinaryGetFunction", self.binary, kernel.encode())
        call("aclrtLaunchKernelWithHostArgs", function, int(blocks), self.stream, None, self.memory,
             c_size_t(ctypes.sizeof(self.memory)), None, c_size_t(0))

    def aclnn_add(self):
        acl.aclCreateTensor.restype = acl.aclCreateScalar.restype = c_void_p
        shape, stride, one = (c_int64 * 1)(LENGTH), (c_int64 * 1)(1), c_uint64(1)
        layout = (shape, one, 0, stride, c_int64(0), 2, shape, one)
        x, y, z = (c_void_p(acl.aclCreateTensor(*layout, at))
                   for at in (self.x, self.y, self.z))
        alpha = c_void_p(acl.aclCreateScalar(byref(c_float(1)), 0))
        size, workspace = c_uint64(), c_void_p()
        executor = made_by("aclnnAddGetWorkspaceSize", x, y, alpha, z, byref(size))
        if size:
            call("aclrtMalloc", byref(workspace), size, 0)
        call("aclnnAdd", workspace, size, executor, self.stream)

    def sync(self):
        call("aclrtSynchronizeStream", self.stream)


def keep_writing(number, started, done):
    call("aclrtSetDevice", number)
    memory, value = filled(0), 0
    while not done.is_set():
        value += 1
        fill(memory, value)
        started.set()
        if values(memory) != [value]:
            print("a write was undone", flush=True)


def main():
    steps = iter(sys.argv[2:])
    device, ranges, done = None, [], threading.Event()
    for step in steps:
        word, _, value = step.partition("=")
        if word == "say":
            print(value, flush=True)
        elif word == "wait-stdin":
            sys.stdin.readline()
        elif word == "ignore-sigint":
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        elif word == "exit":
            sys.exit(int(value))
        elif word == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        elif word == "fork":
            if child := os.fork():
                os.waitpid(child, 0)
        elif word == "runs":
            if Path(value).exists():
                next(steps)
            with open(value, "a") as file:
                file.write("run\n")
        elif word.startswith("["):
            ranges.append(mstx.range_start(word[1:]))
        elif word == "]":
            mstx.range_end(ranges.pop())
        else:
            if not device:
                call("aclInit", None)
            if not device or word == "device":
                device = Device(int(value) if word == "device" else 0)
            use_device(device, word, value, done)
    done.set()
    if device:
        device.sync()


def use_device(device, word, value, done):
    if word == "sync":
        device.sync()
    elif word in ("stream", "default"):
        device.stream = made_by("aclrtCreateStream") if word == "stream" else None
    elif word == "copy":
        call("aclrtMemcpyAsync", device.y, SIZE, device.z, SIZE, IN_DEVICE, device.stream)
    elif word == "z":
        device.sync()
        print("z is", values(device.z), flush=True)
    elif word == "fill":
        for bits in range(36, 8, -1):
            acl.aclrtMallocImpl(byref(c_void_p()), c_size_t(1 << bits), 0)
    elif word == "serve":
        assert not ctypes.CDLL(None).rtAicpuKernelLaunchExWithArgs(
            FUSED_SERVER, f"{value}Mc2AicpuKernel".encode(), 1, None, None,
            made_by("aclrtCreateStream"), 0)
    elif word == "z-from":
        ctypes.CDLL(value).allocate(acl.aclrtMalloc, byref(device.z), SIZE)
        device.memory[2] = device.z
        fill(device.z, 0)
    elif word == "aclnn":
        device.aclnn_add()
    elif word == "writer":
        started = threading.Event()
        threading.Thread(target=keep_writing, args=(device.number, started, done)).start()
        started.wait()
    elif word != "device":
        device.launch(*word.split(":"))


main()
