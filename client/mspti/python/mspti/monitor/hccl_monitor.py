from typing import Callable

from ..activity_data import HcclData
from ..constant import MsptiActivityKind, MsptiResult
from .base_monitor import BaseMonitor


class HcclMonitor(BaseMonitor):
    """Each Hccl call. It needs libmspti.so in LD_PRELOAD."""

    kind = MsptiActivityKind.MSPTI_ACTIVITY_KIND_HCCL

    def start(self, cb: Callable[[HcclData], object]) -> MsptiResult:
        return self._start(HcclData, cb)
