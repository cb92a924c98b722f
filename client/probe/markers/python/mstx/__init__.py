"""Marks and ranges for `msprof --msproftx=on`. With no tool attached, every call does nothing.

    mstx.mark("loaded")
    with mstx.annotate("step"):
        ...

A stream is an aclrtStream as an integer. Without one, a marker has only the host's time.
"""
import contextlib
import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_uint, c_uint64, c_void_p
from typing import Any, Callable, Iterator, Optional, Union

__all__ = ["Domain", "annotate", "get_tool_id", "mark", "range_end", "range_start"]

Text = Union[str, bytes, None]

# The tables of mstx/ms_tools_ext_tool.h: for each module, its functions and their addresses.
_CORE, _DOMAIN = 1, 2
_SIZES = {_CORE: 5, _DOMAIN: 6}
_SUCCESS, _FAIL = 0, 1
_functions = {module: (c_void_p * size)() for module, size in _SIZES.items()}
_tables = {
    module: (c_void_p * (size + 1))(None, *(
        ctypes.addressof(_functions[module]) + slot * ctypes.sizeof(c_void_p)
        for slot in range(1, size)))
    for module, size in _SIZES.items()}


def _give_table(module: int, table: Any, size: Any) -> int:
    if module not in _tables:
        return _FAIL
    table[0] = ctypes.addressof(_tables[module])
    size[0] = _SIZES[module]
    return _SUCCESS


def _open_tool() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(os.environ.get("MSTX_INJECTION_PATH") or None)
    except OSError:
        return ctypes.CDLL(None)


_init = getattr(_open_tool(), "InitInjectionMstx", None)
_getter = _init and CFUNCTYPE(c_int, c_int, POINTER(c_void_p), POINTER(c_uint))(_give_table)
_bound = _init is not None and _init(_getter) == _SUCCESS


def _nothing(*arguments: object) -> int:
    return 0


def _function(module: int, slot: int, result: Any, *arguments: Any) -> Callable[..., int]:
    address = _functions[module][slot] if _bound else None
    if not address:
        return _nothing
    return CFUNCTYPE(result, *arguments)(address)


_mark = _function(_CORE, 1, None, c_char_p, c_void_p)
_range_start = _function(_CORE, 2, c_uint64, c_char_p, c_void_p)
_range_end = _function(_CORE, 3, None, c_uint64)
_get_tool_id = _function(_CORE, 4, None, POINTER(c_uint64))
_domain_create = _function(_DOMAIN, 1, c_void_p, c_char_p)
_domain_mark = _function(_DOMAIN, 3, None, c_void_p, c_char_p, c_void_p)
_domain_range_start = _function(_DOMAIN, 4, c_uint64, c_void_p, c_char_p, c_void_p)
_domain_range_end = _function(_DOMAIN, 5, None, c_void_p, c_uint64)


# Arguments are checked with or without a tool, so that profiling never changes what a script does.
def _text(text: Text) -> Optional[bytes]:
    if isinstance(text, str):
        text = text.encode("utf-8", "backslashreplace")
    elif text is None:
        return None
    elif not isinstance(text, bytes):
        raise TypeError(f"mstx takes a str or bytes here, not {type(text).__name__}")
    return text.replace(b"\0", rb"\x00")


def _number(number: Optional[int], what: str) -> int:
    if number is None:
        return 0
    if not isinstance(number, int):
        raise TypeError(f"{what} must be an int or None, not {type(number).__name__}")
    if not 0 <= number < 1 << 64:
        raise OverflowError(f"{what} must fit in 64 bits without a sign")
    return number


def mark(message: Text = None, stream: Optional[int] = None) -> None:
    """Marks this instant."""
    _mark(_text(message), _number(stream, "stream"))


def range_start(message: Text = None, stream: Optional[int] = None) -> int:
    """Returns the id for range_end, which is 0 if the range is not recorded."""
    return _range_start(_text(message), _number(stream, "stream"))


def range_end(rangeId: int = 0) -> None:
    """Ends a range, from any thread. The parameter has the vendor's name."""
    _range_end(_number(rangeId, "rangeId"))


@contextlib.contextmanager
def annotate(message: Text, stream: Optional[int] = None) -> Iterator[None]:
    """A range around a `with` block or, as a decorator, around each call of a function."""
    started = range_start(message, stream)
    try:
        yield
    finally:
        range_end(started)


def get_tool_id() -> int:
    """0x1000 under msprof; 0 with no tool."""
    tool = c_uint64()
    _get_tool_id(ctypes.byref(tool))
    return tool.value


class Domain:
    """The same calls under a name that --mstx-domain-include and --mstx-domain-exclude can list."""

    def __init__(self, name: Union[str, bytes]) -> None:
        self.name = name
        self._handle = _domain_create(_text(name))

    def __reduce__(self) -> Any:
        """A handle means nothing in another process, so a pickle holds only the name."""
        return type(self), (self.name,)

    def mark(self, message: Text = None, stream: Optional[int] = None) -> None:
        _domain_mark(self._handle, _text(message), _number(stream, "stream"))

    def range_start(self, message: Text = None, stream: Optional[int] = None) -> int:
        return _domain_range_start(self._handle, _text(message), _number(stream, "stream"))

    def range_end(self, rangeId: int = 0) -> None:
        _domain_range_end(self._handle, _number(rangeId, "rangeId"))

    @contextlib.contextmanager
    def annotate(self, message: Text, stream: Optional[int] = None) -> Iterator[None]:
        started = self.range_start(message, stream)
        try:
            yield
        finally:
            self.range_end(started)
