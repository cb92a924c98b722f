from typing import Callable

from .._native import library
from ..activity_data import Fields, MarkerData, RangeMarkerData
from ..constant import MsptiActivityFlag as Flag
from ..constant import MsptiActivityKind, MsptiResult
from .base_monitor import BaseMonitor, refuse

STARTS = (Flag.MSPTI_ACTIVITY_FLAG_MARKER_START.value,
          Flag.MSPTI_ACTIVITY_FLAG_MARKER_START_WITH_DEVICE.value)
ENDS = (Flag.MSPTI_ACTIVITY_FLAG_MARKER_END.value,
        Flag.MSPTI_ACTIVITY_FLAG_MARKER_END_WITH_DEVICE.value)


def ignore(data: object) -> None:
    """The callback for what nobody asked for."""


def switch_domain(call: Callable[[bytes], int], name: str) -> int | MsptiResult:
    if not isinstance(name, str) or not name or "\0" in name:
        return refuse(f"A domain's name is a string that is not empty, not {name!r}.")
    return call(name.encode(errors="replace"))


class MstxMonitor(BaseMonitor):
    """Each mstx mark and range: once from the host and, if it was on a stream, from the device."""

    kind = MsptiActivityKind.MSPTI_ACTIVITY_KIND_MARKER

    def start(self, mark_cb: Callable[[MarkerData], object] | None = ignore,
              range_cb: Callable[[RangeMarkerData], object] | None = ignore) -> MsptiResult:
        given = [cb for cb in (mark_cb, range_cb) if cb is not None]
        if not given or not all(map(callable, given)):
            return refuse(f"MstxMonitor.start takes callables, not {mark_cb!r} and {range_cb!r}.")
        starts: dict[tuple[int, int], Fields] = {}

        def pair(fields: Fields) -> None:
            key = (fields["id"], fields["sourceKind"])
            if fields["flag"] in STARTS:
                starts[key] = fields
            elif fields["flag"] not in ENDS:
                if mark_cb is not None:
                    mark_cb(MarkerData(fields))
            elif (start := starts.pop(key, None)) and range_cb is not None:
                range_cb(RangeMarkerData(start, fields["timestamp"]))

        return self._start(lambda fields: fields, pair)

    def enable_domain(self, domain_name: str) -> int | MsptiResult:
        """As the vendor's, it returns the C call's number, or an MsptiResult for a bad name."""
        return switch_domain(library.msptiActivityEnableMarkerDomain, domain_name)

    def disable_domain(self, domain_name: str) -> int | MsptiResult:
        return switch_domain(library.msptiActivityDisableMarkerDomain, domain_name)
