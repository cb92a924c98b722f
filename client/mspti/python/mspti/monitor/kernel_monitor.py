from typing import Callable

from ..activity_data import KernelData
from ..constant import MsptiActivityKind, MsptiResult
from .base_monitor import BaseMonitor


class KernelMonitor(BaseMonitor):
    """Each kernel that a device has run."""

    kind = MsptiActivityKind.MSPTI_ACTIVITY_KIND_KERNEL

    def start(self, cb: Callable[[KernelData], object]) -> MsptiResult:
        return self._start(KernelData, cb)
