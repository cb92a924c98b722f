"""Each case is an application of its own, with libmspti preloaded: `mspti_cases.py NAME`."""
import ctypes
import itertools
import os
import sys
import threading
import time
from ctypes import byref, c_size_t, c_uint64, c_void_p

import mspti_client as pti
from mspti_client import Client, Device, c, dropped, mark, ok


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def case_bad_arguments():
    record, value = c_void_p(), c_uint64()
    assert c.msptiUnsubscribe(None) == c.msptiEnableDomain(1, None, 9) == 0
    assert c.msptiActivityFlushAll(0) == 0
    client = Client()
    request, complete, _ = client.callbacks
    refused = [
        c.msptiSubscribe(None, None, None), c.msptiUnsubscribe(None),
        c.msptiActivityRegisterCallbacks(None, complete),
        c.msptiActivityRegisterCallbacks(request, None),
        *(call(kind) for call in (c.msptiActivityEnable, c.msptiActivityDisable)
          for kind in (0, 13, -1)),
        *(call(name) for name in (None, b"x" * 255) for call in (
            c.msptiActivityEnableMarkerDomain, c.msptiActivityDisableMarkerDomain)),
        c.msptiEnableDomain(1, None, 1), c.msptiEnableDomain(1, client.handle, 0),
        c.msptiEnableDomain(1, client.handle, 3), c.msptiEnableCallback(1, client.handle, 1, 64),
        c.msptiActivityGetNextRecord(None, c_size_t(8), byref(record)),
        c.msptiActivityGetNextRecord(b"12345678", c_size_t(8), None),
        c.msptiActivityPopExternalCorrelationId(pti.CUSTOM0, None),
        c.msptiActivityGetNumDroppedRecords(None)]
    assert set(refused) == {pti.INVALID}, refused
    assert c.msptiSubscribe(byref(record), None, None) == pti.BUSY
    assert c.msptiActivityPopExternalCorrelationId(pti.CUSTOM0, byref(value)) == pti.EMPTY
    for buffer, result in [(b"", pti.END), (b"garbage!", pti.INNER), (b"\2\0\0\0cut", pti.INNER)]:
        assert c.msptiActivityGetNextRecord(buffer, c_size_t(len(buffer)), byref(record)) == result
    c.msptiActivityIsEnabled.restype = ctypes.c_bool
    ok(c.msptiActivityEnable(pti.API), c.msptiActivityDisableMarkerDomain(b"x" * 254))
    assert [kind for kind in range(-40, 80) if c.msptiActivityIsEnabled(kind)] == [pti.API]


def case_all_twelve_kinds():
    began = time.time_ns()
    device = Device()
    communicator = device.join_itself()
    client = Client(*range(1, 13))
    ok(c.msptiActivityPushExternalCorrelationId(pti.CUSTOM0, c_uint64(5)))
    memory, size = pti.allocate(64), c_size_t(64)
    ok(c.aclrtMemset(memory, size, 7, c_size_t(48)),
       c.aclrtMemcpyAsync(memory, size, bytes(64), size, 1, device.stream))
    mark("here", device.stream)
    device.add()
    device.all_reduce(communicator)
    assert c.aclrtFree(c_void_p(8)) != 0
    ok(c.aclrtFree(memory))
    records = client.end()
    assert {record.kind for record in records} == set(range(1, 13)) and dropped() == 0
    assert all(began - 10 ** 7 < record.start <= record.end < time.time_ns() + 10 ** 7
               for record in records if hasattr(record, "end"))

    def of(kind):
        return [record for record in records if record.kind == kind]

    (kernel,), (fill,), (copy,), (hccl,), (collective,) = map(
        of, [pti.KERNEL, pti.MEMSET, pti.MEMCPY, pti.HCCL, pti.COMMUNICATION])
    assert (kernel.type, kernel.name) == ("KERNEL_AIVEC", "aclnnAdd_AxpyAiCore_Axpy")
    assert {(record.kind, record.name) for record in records
            if hasattr(record, "thread") and record.correlation == kernel.correlation} == {
        (pti.API, kernel.name), (pti.NODE_API, kernel.name), (pti.RUNTIME_API, "LaunchKernel"),
        (pti.ACL_API, "aclrtLaunchKernelWithHostArgs")}
    assert "aclrtGetDevice" not in [call.name for call in of(pti.ACL_API)]
    assert [(use.release, use.address, use.bytes, use.process) for use in of(pti.MEMORY)] == [
        (release, memory.value, 64, os.getpid()) for release in (0, 1)]
    assert (fill.value, fill.bytes, fill.is_async, fill.stream) == (7, 48, 0, pti.NO_STREAM)
    assert (copy.direction, copy.bytes, copy.is_async, copy.stream) == (2, 64, 1, kernel.stream)
    assert [(marker.flag, marker.source, marker.id, marker.name) for marker in of(pti.MARKER)] == [
        (8, 0, 1, "here"), (8, 1, 1, "")]
    assert (hccl.name, hccl.stream) == ("HcclAllReduce", kernel.stream)
    assert hccl.bandwidth == 32 / (hccl.end - hccl.start)
    assert (collective.type, collective.count, collective.algorithm) == (4, 8, "MESH")
    assert hccl.communicator == collective.communicator == "group_0"
    assert 0 < collective.end - collective.start < hccl.end - hccl.start
    assert [call.correlation for call in of(pti.API)] == [kernel.correlation,
                                                          collective.correlation]
    assert kernel.correlation in [link.correlation for link in of(pti.EXTERNAL)]


def case_kinds_come_and_go():
    device = Device()
    client = Client(pti.KERNEL)
    device.add(2)
    ok(c.msptiActivityDisable(pti.KERNEL))
    device.add(4)
    ok(c.msptiActivityEnable(pti.KERNEL))
    device.add(8)
    assert len(client.end()) == 10
    device.add(16)
    again = Client()
    assert c.msptiUnsubscribe(client.handle) == pti.INVALID
    device.add()
    ok(c.aclrtResetDevice(0))
    Device().add(2)
    assert len(again.end()) == 3 and dropped() == 0


def case_kinds_without_a_subscriber():
    device, client = Device(), Client()
    client.end()
    ok(c.msptiActivityEnable(pti.KERNEL))
    device.add(3)
    ok(c.msptiActivityDisable(pti.KERNEL))
    assert len(client.flush()) == 3


def case_streams_whose_ids_come_round():
    device, client = Device(), Client(pti.KERNEL, pti.API, pti.MARKER)
    for turn in range(200):
        device.renew_stream()
        if turn % 2:
            mark("takes the first task id", device.stream)
        device.add()
    kernels, calls = client.end(pti.KERNEL), client.flush(pti.API)
    assert [kernel.correlation for kernel in kernels] == [call.correlation for call in calls]
    assert len(kernels) == 200 and all(kernel.end > kernel.start for kernel in kernels)


def case_each_thread_has_its_stacks():
    client, popped = Client(pti.EXTERNAL, pti.MEMORY), c_uint64()
    push, pop = c.msptiActivityPushExternalCorrelationId, c.msptiActivityPopExternalCorrelationId

    def other():
        assert pop(pti.CUSTOM0, byref(popped)) == pti.EMPTY
        ok(push(pti.CUSTOM0, c_uint64(9)), c.aclrtSetDevice(0))
        pti.allocate(3)

    ok(c.aclrtSetDevice(0), *(push(pti.CUSTOM0, c_uint64(n)) for n in range(100)),
       push(pti.CUSTOM1, c_uint64(2 ** 63)))
    pti.allocate(1)
    thread = threading.Thread(target=other)
    thread.start()
    thread.join()
    ok(pop(pti.CUSTOM1, byref(popped)), pop(pti.CUSTOM0, byref(popped)))
    pti.allocate(2)
    links = client.end(pti.EXTERNAL)
    assert popped.value == 99
    assert {use.bytes: [link.external for link in links if link.correlation == use.correlation]
            for use in client.flush(pti.MEMORY)} == {1: [99, 2 ** 63], 2: [98], 3: [9]}


def case_abandoned_walks():
    client, walks = Client(pti.MARKER), []

    def walk_oddly(buffer, used):
        next(pti.walk(buffer, used))
        walks.append(sorted(pti.walk(buffer, used)))
        walks.append([a for a, b in zip(pti.walk(buffer, used), pti.walk(buffer, used)) if a == b])
        outer = itertools.islice(pti.walk(buffer, used), 9)
        walks.append([each for each in outer if each in list(pti.walk(buffer, used))])
        record = c_void_p(12345)
        for _ in range(2):
            walks.append([])
            while not c.msptiActivityGetNextRecord(c_void_p(buffer), c_size_t(used), byref(record)):
                walks[-1].append(record.value)
        walks.append([])
        while len(walks[-1]) < 9 and not c.msptiActivityGetNextRecord(
                c_void_p(buffer), c_size_t(used), byref(record)):
            walks[-1].append(record.value)
            record.value = None

    client.on_complete = walk_oddly
    for text in "abc":
        mark(text)
    assert [marker.name for marker in client.end()] == ["a", "b", "c"]
    assert len(walks[0]) == 3 and walks == [walks[0]] * 6


def case_operators_are_reported_once_a_kind_wants_them():
    device, client = Device(), Client(pti.KERNEL)
    device.add(2)
    ok(c.msptiActivityEnable(pti.API))
    device.add()
    kernels, (call,) = client.end(pti.KERNEL), client.flush(pti.API)
    assert len(kernels) == 3 and len({kernel.name for kernel in kernels}) == 1
    assert call.correlation == kernels[2].correlation


def case_a_release_names_the_device_of_its_allocation():
    client = Client(pti.MEMORY)
    Device(1)
    memory = pti.allocate(77)
    Device(0)
    ok(c.aclrtFree(memory))
    assert [(use.release, use.device) for use in client.end() if use.bytes == 77] == \
        [(0, 1), (1, 1)]


def case_markers_and_domains():
    ok(c.msptiActivityDisableMarkerDomain(b"net"))
    client = Client(pti.MARKER)
    net, network = (c_void_p(c.mstxDomainCreateA(name)) for name in (b"net", b"network"))
    assert c.mstxDomainRangeStartA(net, b"left out", None) == 0
    opened = c_uint64(c.mstxDomainRangeStartA(network, b"x" * 1000, None))
    for _ in range(2):
        c.mstxDomainRangeEnd(network, opened)
    ok(c.msptiActivityEnableMarkerDomain(b"net"), c.msptiActivityDisableMarkerDomain(b"default"))
    mark("left out")
    c.mstxDomainMarkA(net, None, None)
    assert [(each.flag, each.id, each.name, each.domain) for each in client.end()] == [
        (2, 1, "x" * 1000, "network"), (4, 1, "", ""), (1, 2, "", "net")]
    assert (client.records[0].device, client.records[0].stream) == (os.getpid(), os.getpid())


def case_a_stream_that_refuses():
    Device()
    client = Client(pti.MARKER)
    mark("astray", c_void_p(987654))
    assert [(marker.flag, marker.name) for marker in client.end()] == [(1, "astray")]
    assert dropped() == 1


def case_absent_and_tiny_buffers():
    ok(c.msptiActivityEnable(pti.MARKER))
    mark("before the callbacks")
    client = Client()
    for size in (None, 0, 55):
        client.size = size
        mark("lost")
    client.size = 56
    for text in "ab":
        mark(text)
    assert [marker.name for marker in client.end()] == ["a", "b"] and dropped() == 4
    assert client.completed == list(map(ctypes.addressof, client.given))


def case_completions_keep_their_order():
    client = Client(pti.MARKER, most=3)
    client.on_complete = lambda *_: time.sleep(0.02 if len(client.completed) % 8 == 0 else 0)
    for number in range(100):
        mark(str(number))
    assert [int(marker.name) for marker in client.end()] == list(range(100))
    assert len(client.completed) == 34


def case_periodic_flush():
    device, client = Device(), Client(pti.KERNEL)
    ok(c.msptiActivityFlushPeriod(5))
    for count in (1, 2):
        device.add()
        eventually(lambda: len(client.records) == count)
    ok(c.msptiActivityFlushPeriod(0))
    client.flush()
    time.sleep(0.1)
    device.add()
    time.sleep(0.1)
    assert len(client.records) == 2 and len(client.end()) == 3


def case_buffer_callbacks_that_call_back_in():
    device, client = Device(), Client(pti.KERNEL, pti.API, pti.MARKER, pti.RUNTIME_API, most=1)

    def meddle(*_):
        mark("from a callback")
        ok(c.aclrtSetDevice(0), c.msptiActivityFlushAll(0), c.msptiActivityEnable(pti.MEMSET),
           c.msptiActivityDisable(pti.COMMUNICATION),
           c.msptiActivityRegisterCallbacks(*client.callbacks[:2]))

    client.on_request = client.on_complete = meddle
    device.add(3)
    kernels = client.flush(pti.KERNEL)
    assert len(kernels) == 3
    assert [each.correlation for each in kernels] == [
        each.correlation for each in client.records if each.kind == pti.API]
    client.on_request = client.on_complete = lambda *_: ok(c.msptiUnsubscribe(client.handle))
    client.flush()
    assert Client().subscribed == 0 and dropped() > 0
    assert any(marker.name == "from a callback" for marker in client.records)
    os._exit(0)


def case_callback_fields():
    seen = []

    def note(userdata, domain, cbid, call):
        size = (c_size_t * 2).from_address(call.arguments)[1] if cbid == 15 else None
        seen.append((userdata, domain, cbid, call.site, call.name, call.symbol, size,
                     call.result[0], call.data[0], list(call.reserved), call.correlation))
        call.data[0] = 40 + cbid
        ok(c.aclrtFree(pti.allocate()))

    device, client = Device(), Client(pti.KERNEL, on_call=note)
    ok(*(c.msptiEnableCallback(1, client.handle, pti.RUNTIME_DOMAIN, cbid) for cbid in (10, 15)))
    device.add()
    failure = c.aclrtMalloc(None, c_size_t(123), 0)
    ok(c.msptiEnableDomain(0, client.handle, pti.RUNTIME_DOMAIN))
    device.add()
    kernel, _ = client.end()
    launch = (b"aclrtLaunchKernelWithHostArgs", kernel.name.encode(), None, 0)
    assert [call[:-1] for call in seen] == [
        (77, 1, 10, 0, *launch, 0, [0, 0]), (77, 1, 10, 1, *launch, 50, [0, 0]),
        (77, 1, 15, 0, b"aclrtMalloc", b"", 123, 0, 0, [0, 0]),
        (77, 1, 15, 1, b"aclrtMalloc", b"", 123, failure, 55, [0, 0])], seen
    assert seen[0][-1] == seen[1][-1] == kernel.correlation != seen[2][-1] == seen[3][-1]


def case_a_callback_that_unsubscribes():
    sites = []

    def leave(userdata, domain, cbid, call):
        sites.append(call.site)
        ok(c.msptiActivityFlushAll(0), c.msptiUnsubscribe(client.handle))

    device, client = Device(), Client(pti.KERNEL, on_call=leave)
    ok(c.msptiEnableDomain(1, client.handle, pti.RUNTIME_DOMAIN))
    device.add()
    assert sites == [0]


def case_calls_that_the_software_device_lacks():
    device, ids = Device(), []
    client = Client(pti.HCCL, pti.MEMORY, pti.MEMCPY, pti.MEMSET,
                    on_call=lambda _, domain, cbid, call: ids.append((domain, cbid, call.name)))
    place = [device.join_itself().value, device.stream.value]
    slot, counts = c_uint64(4096), c_uint64(6)
    batch = (c_uint64 * 8)(0, 0, 3, 4, 1, 0, 5, 0)
    out, counts_at, batch_at = map(ctypes.addressof, (slot, counts, batch))
    runtime = {
        "LaunchKernelV2": (10, 0, 2, 3, 4, 5, 6), "MallocCached": (15, out, 10, 3),
        "MallocForTaskScheduler": (15, out, 20, 3, 4), "ReserveMemAddress": (30, out, 30, 3, 4, 5),
        "ReleaseMemAddress": (31, 4096), "Memcpy2d": (25, 1, 2, 3, 4, 5, 6, 2),
        "Memcpy2dAsync": (26, 1, 2, 3, 4, 7, 8, 7, place[1]),
        "MemsetAsync": (28, 1, 2, 3, 9, place[1]), "MemFlush": (20, 1, 2),
        "MemInvalidate": (21, 1, 2), "GetMemInfo": (29, 1, 2, 3),
        "MallocPhysical": (32, 1, 2, 3, 4), "FreePhysical": (33, 1),
        "MemExportToShareableHandle": (34, 1, 2, 3, 4),
        "MemImportFromShareableHandle": (35, 1, 2, 3), "MemSetPidToShareableHandle": (36, 1, 2, 3)}
    hccl = {"Broadcast": (2, 1, 2, 4, 0), "AllGather": (3, 1, 2, 3, 3),
            "ReduceScatter": (4, 1, 2, 3, 5, 0), "Reduce": (5, 1, 2, 3, 0, 1, 2),
            "AlltoAll": (6, 1, 5, 4, 2, 5, 4),
            "AlltoAllV": (7, 1, counts_at, 2, 0, 3, counts_at, 4, 4), "Barrier": (8,),
            "Scatter": (9, 1, 2, 7, 4, 0), "Send": (10, 1, 9, 0, 1), "Recv": (11, 1, 5, 1, 1),
            "BatchSendRecv": (12, batch_at, 2)}
    for domain, prefix, calls, last in [(1, "aclrt", runtime, []), (2, "Hccl", hccl, place)]:
        ok(c.msptiEnableDomain(1, client.handle, domain))
        for name, (cbid, *arguments) in calls.items():
            ids.clear()
            arguments += last
            ok(getattr(c, prefix + name)(*map(c_uint64, arguments)))
            assert ids == [(domain, cbid, (prefix + name).encode())] * 2
            arrived = (c_uint64 * len(arguments)).in_dll(c, "mock_arguments")
            assert [n & 0xffffffff for n in arrived] == [n & 0xffffffff for n in arguments], name
    ctypes.c_int32.in_dll(c, "mock_result").value = 5
    assert c.HcclSend(1, c_uint64(9), 0, 1, *map(c_void_p, place)) == 5
    ok(c.aclrtSynchronizeStream(device.stream))
    assert [round(call.bandwidth * (call.end - call.start)) for call in client.end(pti.HCCL)] == [
        8, 6, 24, 3, 20, 24, 28, 9, 10, 17]
    assert [each.bytes for each in client.records if each.kind != pti.HCCL] == [
        10, 20, 30, 30, 30, 56, 9]
    assert [copy.direction for copy in client.flush(pti.MEMCPY)] == [3, 0] and dropped() == 0


def case_fork():
    device, client = Device(), Client(pti.KERNEL, pti.MARKER)
    mark("parent")
    device.add()
    child = os.fork()
    if child == 0:
        mark("unrecorded")
        assert client.end() == []
        own = Client(pti.MARKER)
        mark("child")
        assert [(each.name, each.device) for each in own.end()] == [("child", os.getpid())]
        sys.exit(0)
    assert os.waitpid(child, 0)[1] == 0
    device.add()
    assert [each.kind for each in client.end()] == [pti.MARKER, pti.KERNEL, pti.KERNEL]


def check_clocks_agree(counts_ticks):
    choice = ctypes.CFUNCTYPE(ctypes.c_int8)(lambda: counts_ticks)
    ok(c.MsprofRegisterProfileCallback(13, choice, 8))
    c.MsprofSysCycleTime()
    Device()
    client = Client(pti.RUNTIME_API, pti.MEMORY)
    for _ in range(300):
        pti.allocate()
        time.sleep(0.0001)
    calls, uses = client.end(pti.RUNTIME_API), client.flush(pti.MEMORY)
    # The runtime's call lies within ours. A step of the wall clock may upset a pair.
    assert sum(use.start - 2000 < call.start < call.end < use.end + 2000
               for call, use in zip(calls, uses)) >= 295


def case_a_runtime_that_counts_ticks():
    check_clocks_agree(1)


def case_a_runtime_that_counts_nanoseconds():
    check_clocks_agree(0)


def case_the_software_device_has_contexts():
    first, second, current, number = c_void_p(), c_void_p(), c_void_p(), ctypes.c_int32()
    ok(c.aclrtCreateContext(byref(first), 1), c.aclrtCreateContext(byref(second), 2),
       c.aclrtSetCurrentContext(first), c.aclrtGetCurrentContext(byref(current)),
       c.aclrtGetDevice(byref(number)))
    assert (current.value, number.value) == (first.value, 1)
    ok(c.aclrtDestroyContext(first))
    assert all([c.aclrtGetDevice(byref(number)), c.aclrtSetCurrentContext(first),
                c.aclrtDestroyContext(first), c.aclrtCreateContext(byref(first), 99)])


def case_the_software_device_adds_many_tiles_and_refuses_other_shapes():
    device, count, one = Device(), 20001, c_uint64(1)
    values = (ctypes.c_float * count)(*range(count))
    size, shape = c_size_t(ctypes.sizeof(values)), byref(ctypes.c_int64(count))
    memory, small = pti.allocate(size.value), device.tensor
    device.tensor = c_void_p(c.aclCreateTensor(shape, one, 0, None, ctypes.c_int64(0), 2, shape,
                                               one, memory))
    ok(c.aclrtMemcpy(memory, size, values, size, 1))
    device.add()
    ok(c.aclrtMemcpy(values, size, memory, size, 2))
    assert list(values) == list(range(0, 2 * count, 2))
    assert c.aclnnAddGetWorkspaceSize(small, device.tensor, device.alpha, small, byref(one),
                                      byref(c_void_p())) == 161002


def case_the_software_device_has_securec():
    securec, room = ctypes.CDLL("libc_sec.so"), ctypes.create_string_buffer(b"....", 4)
    for call, source, size, result, left in [
            (securec.memcpy_s, b"ab", 2, 0, b"ab.."), (securec.memset_s, 120, 9, 162, b"xxx."),
            (securec.memcpy_s, b"abcd", 4, 162, b"\0\0\0.")]:
        assert (call(room, c_size_t(3), source, c_size_t(size)), room.raw) == (result, left)


if __name__ == "__main__":
    globals()["case_" + sys.argv[1]]()
