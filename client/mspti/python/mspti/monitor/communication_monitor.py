from typing import Callable

from ..activity_data import CommunicationData
from ..constant import MsptiActivityKind, MsptiResult
from .base_monitor import BaseMonitor


class CommunicationMonitor(BaseMonitor):
    """Each collective that a device has run."""

    kind = MsptiActivityKind.MSPTI_ACTIVITY_KIND_COMMUNICATION

    def start(self, cb: Callable[[CommunicationData], object]) -> MsptiResult:
        return self._start(CommunicationData, cb)
