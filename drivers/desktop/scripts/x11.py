"""The agent for a game that we cannot get inside. It runs beside it, on the same private display.

It presses keys through XTest, reads the screen, and does the little that a game needs of a window manager.
"""

import ctypes
import json
import os
import socket
import zlib
from ctypes import POINTER, byref, c_int, c_long, c_uint, c_ulong, c_void_p
from typing import Any

_SAMPLES, _VIEWABLE, _WHOLE_PIXELS, _REVERT_TO_PARENT = (64, 48), 2, 2, 2
_SMALLEST_WINDOW = 32
_KEYSYMS = {
    **{8: 0xFF08, 9: 0xFF09, 13: 0xFF0D, 27: 0xFF1B, 127: 0xFFFF},
    **{1 << 30 | 58 + number: 0xFFBE + number for number in range(12)},
    **{1 << 30 | code: keysym for code, keysym in ((73, 0xFF63), (74, 0xFF50), (75, 0xFF55), (77, 0xFF57))},
    **{1 << 30 | code: keysym for code, keysym in ((78, 0xFF56), (79, 0xFF53), (80, 0xFF51), (81, 0xFF54))},
    **{
        1 << 30 | code: keysym for code, keysym in ((82, 0xFF52), (224, 0xFFE3), (225, 0xFFE1), (226, 0xFFE9))
    },
}
"""By SDL's key code, which is what an order holds. A printable key has the same number in both."""


class _Attributes(ctypes.Structure):
    _fields_ = (
        *((name, c_int) for name in ("x", "y", "width", "height")),
        ("before", ctypes.c_char * 76),
        ("map_state", c_int),
        ("masks", c_long * 3),
        ("is_a_popup", c_int),
        ("screen", c_void_p),
    )


class _Image(ctypes.Structure):
    _fields_ = (("size", c_int * 4), ("data", c_void_p))


class Display:
    def __init__(self) -> None:
        self._x, self._test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self._x.XOpenDisplay.restype, self._x.XGetImage.restype = c_void_p, POINTER(_Image)
        # A window may be gone by the time that it is asked about.
        self._ignore = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)(lambda *_: 0)
        self._x.XSetErrorHandler(self._ignore)
        self._link = c_void_p(self._x.XOpenDisplay(None))
        self._root = self._x.XDefaultRootWindow(self._link)
        self._x.XAutoRepeatOff(self._link)
        self._screen, self._focused = self._attributes(self._root), 0
        self._size = (0, 0)

    def _attributes(self, window: int) -> _Attributes:
        self._x.XGetWindowAttributes(self._link, c_ulong(window), byref(found := _Attributes()))
        return found

    def _manage(self) -> None:
        """The first window goes to the top left, and the latest gets the keys."""
        children, count, unused = POINTER(c_ulong)(), c_uint(), c_ulong()
        self._x.XQueryTree(
            self._link, c_ulong(self._root), *(byref(each) for each in (unused, unused, children, count))
        )
        windows = {window: self._attributes(window) for window in children[: count.value]}
        self._x.XFree(children)
        shown = {
            window: its
            for window, its in windows.items()
            if its.map_state == _VIEWABLE and min(its.width, its.height) >= _SMALLEST_WINDOW
        }
        if not shown:
            return
        main = max(shown, key=lambda window: shown[window].width * shown[window].height)
        if shown[main].x or shown[main].y:
            self._x.XMoveWindow(self._link, c_ulong(main), 0, 0)
            shown[main].x = shown[main].y = 0
        self._size = (
            min(self._screen.width, max(its.x + its.width for its in shown.values())),
            min(self._screen.height, max(its.y + its.height for its in shown.values())),
        )
        if (
            top := next((each for each in reversed(shown) if not shown[each].is_a_popup), main)
        ) != self._focused:
            self._focused = top
            self._x.XSetInputFocus(self._link, c_ulong(top), _REVERT_TO_PARENT, c_ulong(0))

    def follow(self, orders: str) -> dict[str, Any]:
        self._manage()
        for order in filter(None, orders.split(";")):
            kind, one, other = order[0], *map(int, order[1:].split())
            if kind == "k" and (
                code := self._x.XKeysymToKeycode(self._link, c_ulong(_KEYSYMS.get(one, one))) & 0xFF
            ):
                self._test.XTestFakeKeyEvent(self._link, code, other, c_ulong(0))
            elif kind == "b":
                self._test.XTestFakeButtonEvent(self._link, one, other, c_ulong(0))
            elif kind == "m":
                self._test.XTestFakeMotionEvent(self._link, 0, one, other, c_ulong(0))
            elif kind == "r":
                self._test.XTestFakeRelativeMotionEvent(self._link, one, other, c_ulong(0))
        self._x.XSync(self._link, 1)
        return {"has_a_window": all(self._size)}

    def _pixels(self) -> bytes:
        width, height = self._size
        if not (width and height):
            return b""
        image = self._x.XGetImage(
            self._link, c_ulong(self._root), 0, 0, width, height, c_ulong(-1), _WHOLE_PIXELS
        )
        pixels = ctypes.string_at(image.contents.data, 4 * width * height)
        self._x.XDestroyImage(image)
        return pixels

    def look(self) -> dict[str, Any]:
        pixels, (width, height), (across, down) = self._pixels(), self._size, _SAMPLES
        rows = (4 * width * (row * height // down) for row in range(down if pixels else 0))
        columns = [4 * (column * width // across) for column in range(across)]
        samples = bytes(sum(pixels[row + at : row + at + 3]) // 3 for row in rows for at in columns)
        picture = zlib.crc32(pixels) | 1 if pixels else 0
        return {"size": self._size, "picture": picture, "samples": samples.hex()}

    def screenshot(self) -> dict[str, Any]:
        pixels = bytearray(self._pixels())
        del pixels[3::4]
        return {"size": self._size, "pixels": pixels.hex()}


def _serve() -> None:
    display, link = Display(), socket.socket(socket.AF_UNIX)
    link.connect(f"\0{os.environ['PLAYTROUPE_LINK']}")
    for line in link.makefile("rb"):
        request = json.loads(line)
        if request["method"] == "step":
            result = display.follow(request["params"]["orders"])
        else:
            result = display.screenshot() if request["method"] == "screenshot" else display.look()
        link.sendall(json.dumps({"id": request["id"], "result": result}).encode() + b"\n")


if __name__ == "__main__":
    _serve()
