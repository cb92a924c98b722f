"""What the monitors pass to their callbacks. Times are nanoseconds since the Unix epoch.

Each is made from a dictionary whose keys are the fields of the C record.
"""
from typing import Any, Mapping

from .constant import (MsptiActivityFlag, MsptiActivityKind, MsptiActivitySourceKind,
                       MsptiCommunicationDataType)

Fields = Mapping[str, Any]

DATA_TYPES = {member.value: member for member in MsptiCommunicationDataType}


class _Data:
    def __repr__(self) -> str:
        members = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({members})"


class _StreamWork(_Data):
    def __init__(self, origin_data: Fields) -> None:
        self.kind = MsptiActivityKind(origin_data.get("kind", 0))
        self.name: str = origin_data.get("name", "")
        self.start: int = origin_data.get("start", 0)
        self.end: int = origin_data.get("end", 0)
        self.device_id: int = origin_data.get("deviceId", 0)
        self.stream_id: int = origin_data.get("streamId", 0)


class KernelData(_StreamWork):
    def __init__(self, origin_data: Fields) -> None:
        super().__init__(origin_data)
        self.correlation_id: int = origin_data.get("correlationId", 0)
        self.type: str = origin_data.get("type", "")


class HcclData(_StreamWork):
    """An Hccl call as its stream saw it. The bandwidth is in GB/s."""

    def __init__(self, origin_data: Fields) -> None:
        super().__init__(origin_data)
        self.bandwidth: float = origin_data.get("bandWidth", 0)
        self.comm_name: str = origin_data.get("commName", "")


class CommunicationData(_StreamWork):
    """A collective, from the start of its first task to the end of its last."""

    def __init__(self, origin_data: Fields) -> None:
        super().__init__(origin_data)
        # A newer HCCL may have types that the enum lacks.
        self.data_type = DATA_TYPES.get(
            origin_data.get("dataType", 0),
            MsptiCommunicationDataType.MSPTI_ACTIVITY_COMMUNICATION_INVALID_TYPE)
        self.count: int = origin_data.get("count", 0)
        self.alg_type: str = origin_data.get("algType", "")
        self.comm_name: str = origin_data.get("commName", "")
        self.correlation_id: int = origin_data.get("correlationId", 0)


class MsptiObjectId(_Data):
    """Where a marker was placed. In a monitor's data, the pair that does not apply is -1."""

    def __init__(self, origin_data: Fields) -> None:
        self.process_id: int = origin_data.get("processId", -1)
        self.thread_id: int = origin_data.get("threadId", -1)
        self.device_id: int = origin_data.get("deviceId", 0)
        self.stream_id: int = origin_data.get("streamId", 0)


class _Marked(_Data):
    def __init__(self, origin_data: Fields) -> None:
        self.kind = MsptiActivityKind(origin_data.get("kind", 0))
        self.source_kind = MsptiActivitySourceKind(origin_data.get("sourceKind", 0))
        self.id: int = origin_data.get("id", 0)
        self.object_id = MsptiObjectId(origin_data)
        self.name: str = origin_data.get("name", "")
        self.domain: str = origin_data.get("domain", "")


class MarkerData(_Marked):
    """A mark. One from a device has no name or domain; its id is that of the host's."""

    def __init__(self, origin_data: Fields) -> None:
        super().__init__(origin_data)
        self.flag = MsptiActivityFlag(origin_data.get("flag", 1))
        self.timestamp: int = origin_data.get("timestamp", 0)


class RangeMarkerData(_Marked):
    """A range, made from the fields of its start and the time of its end."""

    def __init__(self, start: Fields | None = None, end: int = 0) -> None:
        start = start or {"kind": MsptiActivityKind.MSPTI_ACTIVITY_KIND_MARKER}
        super().__init__(start)
        self.start: int = start.get("timestamp", 0)
        self.end = end
