"""The one subscription that all monitors share. No flush runs under its lock."""
import atexit
import ctypes
import os
import threading
import time
from typing import Callable

from . import _native
from ._native import library
from .activity_data import Fields
from .constant import MsptiResult

SUCCESS = MsptiResult.MSPTI_SUCCESS
# What the devices are given to finish, for a program that stops without synchronising.
GRACE_SECONDS = 0.05


def print_error(text: str) -> None:
    now = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime())
    print(f"{now} [ERROR] [MSPTI] [{os.getpid()}]: {text}")


class Subscription:
    def __init__(self) -> None:
        self.complete = _native.CompleteCallback(self.dispatch)
        self.reset()

    def reset(self) -> None:
        self.lock = threading.RLock()
        self.handle = ctypes.c_void_p()
        self.kinds: dict[object, int] = {}
        # One that is stopping stays here until its last records have been flushed.
        self.takers: dict[object, tuple[int, Callable[[Fields], None]]] = {}

    def dispatch(self, buffer: int, size: int, used: int) -> None:
        try:
            for fields in _native.records(buffer, used):
                for kind, take in list(self.takers.values()):
                    if kind == fields["kind"]:
                        self.give(take, fields)
        finally:
            _native.buffers.mspti_buffers_free(ctypes.c_void_p(buffer))

    @staticmethod
    def give(take: Callable[[Fields], None], fields: Fields) -> None:
        try:
            take(fields)
        except Exception as error:
            print_error(f"A monitor's callback raised {error!r}")

    def subscribe(self) -> MsptiResult:
        result = MsptiResult(library.msptiSubscribe(ctypes.byref(self.handle), None, None))
        if result is not SUCCESS:
            return result
        return MsptiResult(library.msptiActivityRegisterCallbacks(
            _native.buffers.mspti_buffers_request, self.complete))

    def release(self, kind: int) -> None:
        if not self.kinds:
            library.msptiUnsubscribe(self.handle)
        if kind not in self.kinds.values():
            library.msptiActivityDisable(kind)

    def add(self, monitor: object, kind: int, take: Callable[[Fields], None]) -> MsptiResult:
        with self.lock:
            result = SUCCESS if self.kinds else self.subscribe()
            if result is not SUCCESS:
                return result
            self.takers[monitor] = (kind, take)
            result = MsptiResult(library.msptiActivityEnable(kind))
            if result is SUCCESS:
                self.kinds[monitor] = kind
            elif monitor not in self.kinds:
                del self.takers[monitor]
                self.release(kind)
            return result

    def remove(self, monitor: object) -> MsptiResult:
        if monitor in self.kinds:
            time.sleep(GRACE_SECONDS)
        with self.lock:
            if monitor not in self.kinds:
                return SUCCESS
            self.release(self.kinds.pop(monitor))
        result = MsptiResult(library.msptiActivityFlushAll(1))
        with self.lock:
            if monitor not in self.kinds:
                self.takers.pop(monitor, None)
        return result

    def close(self) -> None:
        """Delivers what is left while the interpreter can still run callbacks."""
        for monitor in list(self.kinds):
            self.remove(monitor)
        if self.handle:
            library.msptiActivityFlushAll(1)


subscription = Subscription()
atexit.register(subscription.close)
os.register_at_fork(after_in_child=subscription.reset)
