"""libghostty's C types, parsed together: cffi reads all its type names again for each one that it is given."""

from typing import Any

from pyghostty._ffi import ffi

_NAMES = (
    "GhosttyCell",
    "GhosttyCellContentTag",
    "GhosttyCellWide",
    "GhosttyCellsView",
    "GhosttyColorRgb",
    "GhosttyFormatter",
    "GhosttyRenderState",
    "GhosttyRenderStateRowIterator",
    "GhosttyTerminalModeConfig",
    "GhosttySnapshotDecoder",
    "GhosttyTerminal",
    "GhosttyTerminalScreen",
    "GhosttyTerminalSizeFn",
    "size_t",
    "uint8_t",
    "uint16_t",
    "uint32_t",
    "uint64_t",
)
_POINTERS = dict(zip(_NAMES, ffi.typeof(f"void(*)({'*,'.join(_NAMES)}*)").args, strict=True))


def c_type(name: str) -> Any:
    return _POINTERS[name].item


def new(name: str) -> Any:
    """A pointer to a zeroed value."""
    return ffi.new(_POINTERS[name])
