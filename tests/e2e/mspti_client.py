"""The inside of an application that uses msPTI's C API, through ctypes, on the software device."""
import ctypes
import struct
from ctypes import byref, c_char_p, c_float, c_int64, c_size_t, c_uint64, c_void_p
from types import SimpleNamespace

(MARKER, KERNEL, API, HCCL, MEMORY, MEMSET, MEMCPY, EXTERNAL, COMMUNICATION, ACL_API, NODE_API,
 RUNTIME_API) = range(1, 13)
INVALID, BUSY, END, OFFLINE, EMPTY, NO_PRELOAD, INNER = 1, 2, 3, 4, 5, 6, 999
RUNTIME_DOMAIN, HCCL_DOMAIN = 1, 2
CUSTOM0, CUSTOM1 = 2, 3
NO_STREAM = 0xffffffff

CALL = ("QQIIQP", "start end process thread correlation name")
TRANSFER = "bytes start end device stream correlation is_async"
LAYOUTS = {
    MARKER: ("IIQQIIPP", "flag source time id device stream name domain"),
    KERNEL: ("QQIIQPP", "start end device stream correlation type name"),
    API: CALL, ACL_API: CALL, NODE_API: CALL, RUNTIME_API: CALL,
    HCCL: ("QQIIdPP", "start end device stream bandwidth name communicator"),
    MEMORY: ("IIQQQQQIII",
             "release space correlation start end address bytes process device stream"),
    MEMSET: ("IQQQIIQB", f"value {TRANSFER}"),
    MEMCPY: ("IQQQIIQB", f"direction {TRANSFER}"),
    EXTERNAL: ("IQQ", "external_kind external correlation"),
    COMMUNICATION: ("IQIIQQPPPQ",
                    "type count device stream start end algorithm name communicator correlation"),
}

REQUEST = ctypes.CFUNCTYPE(None, *map(ctypes.POINTER, [c_void_p, c_size_t, c_size_t]))
COMPLETE = ctypes.CFUNCTYPE(None, c_void_p, c_size_t, c_size_t)


class CallbackData(ctypes.Structure):
    _fields_ = [("site", ctypes.c_int), ("name", c_char_p), ("arguments", c_void_p),
                ("result", ctypes.POINTER(ctypes.c_int32)), ("symbol", c_char_p),
                ("correlation", c_uint64), ("reserved", c_uint64 * 2),
                ("data", ctypes.POINTER(c_uint64))]


CALLBACK = ctypes.CFUNCTYPE(None, c_void_p, ctypes.c_int, ctypes.c_int,
                            ctypes.POINTER(CallbackData))

for library in ("libascendcl.so", "libms_tools_ext.so", "libmspti.so"):
    ctypes.CDLL(library, ctypes.RTLD_GLOBAL)
c = ctypes.CDLL(None)
c.aclCreateTensor.restype = c.aclCreateScalar.restype = c.mstxDomainCreateA.restype = c_void_p


def ok(*results):
    assert not any(results), results


def decode(address):
    kind = ctypes.c_int.from_address(address).value
    codes, names = LAYOUTS[kind]
    layout = struct.Struct("=" + codes.replace("P", "Q"))
    values = layout.unpack(ctypes.string_at(address + 4, layout.size))
    return SimpleNamespace(kind=kind, **{
        name: ctypes.string_at(value).decode() if code == "P" else value
        for name, code, value in zip(names.split(), codes, values)})


def walk(buffer, used):
    record = c_void_p()
    while c.msptiActivityGetNextRecord(c_void_p(buffer), c_size_t(used), byref(record)) == 0:
        yield record.value


def dropped():
    count = c_size_t()
    ok(c.msptiActivityGetNumDroppedRecords(byref(count)))
    return count.value


class Client:
    """Subscribes, enables the kinds and keeps their records. A size of None gives no buffer."""

    def __init__(self, *kinds, size=1 << 16, most=0, on_call=None):
        self.size, self.most = size, most
        self.records, self.given, self.completed = [], [], []
        self.on_request = self.on_complete = lambda *_: None
        self.handle = c_void_p()
        self.callbacks = (REQUEST(self.request), COMPLETE(self.complete),
                          on_call and CALLBACK(lambda *call: on_call(*call[:3], call[3].contents)))
        self.subscribed = c.msptiSubscribe(byref(self.handle), self.callbacks[2], 77)
        ok(c.msptiActivityRegisterCallbacks(*self.callbacks[:2]))
        ok(*map(c.msptiActivityEnable, kinds))

    def request(self, buffer, size, most):
        self.on_request()
        if self.size is not None:
            self.given.append(ctypes.create_string_buffer(self.size + 1))
            buffer[0], size[0], most[0] = ctypes.addressof(self.given[-1]), self.size, self.most

    def complete(self, buffer, size, used):
        self.on_complete(buffer, used)
        self.records += map(decode, walk(buffer, used))
        self.completed.append(buffer)

    def flush(self, kind=None):
        ok(c.msptiActivityFlushAll(1))
        return [record for record in self.records if kind in (None, record.kind)]

    def end(self, kind=None):
        ok(c.msptiUnsubscribe(self.handle))
        return self.flush(kind)


def allocate(size=32):
    memory = c_void_p()
    ok(c.aclrtMalloc(byref(memory), c_size_t(size), 0))
    return memory


def mark(text="mark", stream=None):
    c.mstxMarkA(text.encode(), stream)


class Device:
    def __init__(self, number=0):
        c.aclInit(None)
        self.stream = c_void_p()
        ok(c.aclrtSetDevice(number), c.aclrtCreateStream(byref(self.stream)))
        self.memory = allocate()
        shape, one = byref(c_int64(8)), c_uint64(1)
        self.tensor = c_void_p(c.aclCreateTensor(shape, one, 0, None, c_int64(0), 2, shape, one,
                                                 self.memory))
        self.alpha = c_void_p(c.aclCreateScalar(byref(c_float(1)), 0))

    def add(self, times=1):
        """Launches, and waits."""
        size, executor = c_uint64(), c_void_p()
        for _ in range(times):
            ok(c.aclnnAddGetWorkspaceSize(self.tensor, self.tensor, self.alpha, self.tensor,
                                          byref(size), byref(executor)),
               c.aclnnAdd(None, size, executor, self.stream))
        ok(c.aclrtSynchronizeStream(self.stream))

    def renew_stream(self):
        ok(c.aclrtDestroyStream(self.stream), c.aclrtCreateStream(byref(self.stream)))

    def join_itself(self):
        """A communicator of this device alone."""
        communicator = c_void_p()
        ok(c.HcclCommInitAll(1, byref(ctypes.c_int32(0)), byref(communicator)))
        return communicator

    def all_reduce(self, communicator):
        ok(c.HcclAllReduce(self.memory, self.memory, c_uint64(8), 4, 0, communicator, self.stream),
           c.aclrtSynchronizeStream(self.stream))
