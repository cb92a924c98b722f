"""libmspti, and its records as dictionaries."""
import ctypes
import functools
import os
import struct
from pathlib import Path
from typing import Any, Iterator

from .constant import MsptiActivityKind as Kind
from .constant import MsptiActivitySourceKind

LIBRARIES = Path(__file__).with_name("lib64")
CompleteCallback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)

# For struct: P is a string's address. A marker's pair is read as deviceId and streamId.
LAYOUTS = {
    kind.value: (struct.Struct("=" + codes.replace("P", "Q")), names.split(),
                 [name for code, name in zip(codes, names.split()) if code == "P"])
    for kind, codes, names in [
        (Kind.MSPTI_ACTIVITY_KIND_MARKER, "IIIQQIIPP",
         "kind flag sourceKind timestamp id deviceId streamId name domain"),
        (Kind.MSPTI_ACTIVITY_KIND_KERNEL, "IQQIIQPP",
         "kind start end deviceId streamId correlationId type name"),
        (Kind.MSPTI_ACTIVITY_KIND_HCCL, "IQQIIdPP",
         "kind start end deviceId streamId bandWidth name commName"),
        (Kind.MSPTI_ACTIVITY_KIND_COMMUNICATION, "IIQIIQQPPPQ",
         "kind dataType count deviceId streamId start end algType name commName correlationId"),
    ]}


def load() -> ctypes.CDLL:
    """Prefers a preloaded one. It goes into the global scope, where CANN and mstx look for it."""
    try:
        return ctypes.CDLL("libmspti.so", os.RTLD_NOLOAD | os.RTLD_GLOBAL)
    except OSError:
        return ctypes.CDLL(str(LIBRARIES / "libmspti.so"), os.RTLD_GLOBAL)


library = load()
buffers = ctypes.CDLL(str(LIBRARIES / "libmspti_buffers.so"))
# It keeps the interpreter's lock, which could take milliseconds to win back after each record.
next_record = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p)(
    ("msptiActivityGetNextRecord", library))


@functools.lru_cache(maxsize=4096)
def text_at(address: int) -> str:
    return ctypes.string_at(address).decode(errors="replace") if address else ""


def place_marker(fields: dict[str, Any]) -> None:
    if fields["sourceKind"] == MsptiActivitySourceKind.MSPTI_ACTIVITY_SOURCE_KIND_HOST.value:
        fields.update(processId=fields["deviceId"], threadId=fields["streamId"], deviceId=-1,
                      streamId=-1)


def records(buffer: int, size: int) -> Iterator[dict[str, Any]]:
    """Those of the kinds that monitors take."""
    memory = (ctypes.c_char * size).from_address(buffer)
    record = ctypes.c_size_t()
    while next_record(buffer, size, ctypes.byref(record)) == 0:
        offset = record.value - buffer
        kind, = struct.unpack_from("=I", memory, offset)
        if kind not in LAYOUTS:
            continue
        layout, names, strings = LAYOUTS[kind]
        fields = dict(zip(names, layout.unpack_from(memory, offset)))
        for name in strings:
            fields[name] = text_at(fields[name])
        if kind == Kind.MSPTI_ACTIVITY_KIND_MARKER.value:
            place_marker(fields)
        yield fields
