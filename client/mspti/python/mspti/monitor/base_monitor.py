import ctypes
from typing import Callable, ClassVar, TypeVar

from .. import _native
from .._subscription import print_error, subscription
from ..activity_data import Fields
from ..constant import MsptiActivityKind, MsptiResult

Data = TypeVar("Data")

LARGEST_BUFFER_MIB = 256
LONGEST_PERIOD_MS = 2 ** 32 - 1


def refuse(text: str) -> MsptiResult:
    print_error(text)
    return MsptiResult.MSPTI_ERROR_INVALID_PARAMETER


class BaseMonitor:
    """Callbacks run one at a time, on a thread of the library's or on the one that flushes."""

    kind: ClassVar[MsptiActivityKind]

    def _start(self, make: Callable[[Fields], Data], cb: Callable[[Data], object]) -> MsptiResult:
        def take(fields: Fields) -> None:
            cb(make(fields))

        if not callable(cb):
            return refuse(f"{type(self).__name__}.start takes a callable, not {cb!r}.")
        return subscription.add(self, self.kind.value, take)

    def stop(self) -> MsptiResult:
        """Delivers the remaining records. An error says that a device was refused or lost."""
        return subscription.remove(self)

    @classmethod
    def flush_all(cls) -> MsptiResult:
        """Delivers every monitor's records so far."""
        return MsptiResult(_native.library.msptiActivityFlushAll(1))

    @classmethod
    def flush_period(cls, time_ms: int) -> MsptiResult:
        """Does so every time_ms milliseconds; 0 stops that."""
        if not isinstance(time_ms, int) or not 0 <= time_ms <= LONGEST_PERIOD_MS:
            return refuse(f"A period is 0 to {LONGEST_PERIOD_MS} whole ms, not {time_ms!r}.")
        return MsptiResult(_native.library.msptiActivityFlushPeriod(ctypes.c_uint32(time_ms)))

    @classmethod
    def set_buffer_size(cls, size: int) -> MsptiResult:
        """The MiB of each further buffer; 8 at first."""
        if not isinstance(size, int) or not 1 <= size <= LARGEST_BUFFER_MIB:
            return refuse(f"A buffer has 1 to {LARGEST_BUFFER_MIB} whole MiB, not {size!r}.")
        _native.buffers.mspti_buffers_set_mib(ctypes.c_size_t(size))
        return MsptiResult.MSPTI_SUCCESS

    @classmethod
    def dropped_records(cls) -> int:
        """How many records the process has lost so far."""
        count = ctypes.c_size_t()
        _native.library.msptiActivityGetNumDroppedRecords(ctypes.byref(count))
        return count.value
