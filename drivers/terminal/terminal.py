"""One pseudo-terminal with its emulator: bytes in, screen out."""

import fcntl
import os
import select
import struct
import termios
import time
from contextlib import suppress

from playtroupe.drivers.process.launcher import Launched
from playtroupe.drivers.terminal.screens import Screen
from playtroupe.model.size import Size

_KEPT_OUTPUT_BYTES = 1 << 16
_MOST_QUEUED_REPLY_BYTES = 1 << 16
_READS_PER_DRAIN = 64
_LINUX_MODES = struct.Struct(f"=I8xI{1 + termios.VLNEXT}xB")


class Terminal:
    def __init__(self, launched: Launched, screen: Screen, size: Size) -> None:
        self.master, self.slave = launched.master, launched.slave
        self.screen, self.size = screen, size
        self.output = bytearray()
        """The end of what was printed since `send`."""
        self.printed_bytes = self.sent_bytes = 0
        self.last_output_at = time.monotonic()
        self._unsent = b""
        self.half_a_line = False
        """If the game reads whole lines, the kernel holds some typing for it."""
        self._read_bytes = 0
        self._has_output, self._has_input = select.poll(), select.poll()
        self._has_output.register(self.master, select.POLLIN)
        self._has_input.register(self.slave, select.POLLIN)

    def send(self, data: bytes) -> None:
        self.output.clear()
        self._read_bytes = -1  # Half a line becomes unread input when the game turns to single keys.
        self._unsent += data
        self.half_a_line = not data.endswith((b"\r", b"\n")) if data else self.half_a_line
        self._flush()

    def _flush(self) -> None:
        """Never blocks: a game that is not reading keeps the rest waiting."""
        if self._unsent:
            with suppress(OSError):
                written = os.write(self.master, self._unsent)
                self._unsent = self._unsent[written:]
                self.sent_bytes += written

    def drain(self) -> bool:
        """Draws what the game has printed and answers its queries. Returns whether there was anything."""
        drained = False
        for _ in range(_READS_PER_DRAIN):
            # Polling also pushes through what the kernel still has queued.
            if not self._has_output.poll(0):
                break
            try:
                data = os.read(self.master, 65536)
            except OSError:
                break
            if not data:
                break
            drained = True
            self.printed_bytes += len(data)
            self.output += data
            if (replies := self.screen.feed(data)) and len(self._unsent) < _MOST_QUEUED_REPLY_BYTES:
                self._unsent += replies
        if drained:
            self.last_output_at = time.monotonic()
            del self.output[:-_KEPT_OUTPUT_BYTES]
        self._flush()
        return drained

    @property
    def output_is_cut(self) -> bool:
        return len(self.output) >= _KEPT_OUTPUT_BYTES

    def input_unread(self) -> bool:
        if self._read_bytes == self.sent_bytes and not self._unsent:
            return False
        if self._unsent or any(events & select.POLLIN for _, events in self._has_input.poll(0)):
            return True
        self._read_bytes = self.sent_bytes
        return False

    def _modes(self) -> tuple[int, int, int]:
        """The input flags, the local flags and the key that quotes the next. `tcgetattr` is slower."""
        try:
            if hasattr(termios, "TCGETS"):
                modes = fcntl.ioctl(self.slave, termios.TCGETS, bytes(64))
                return _LINUX_MODES.unpack_from(modes)
            inputs, _, _, local, _, _, keys = termios.tcgetattr(self.slave)
        except (OSError, termios.error):
            return termios.ICRNL, 0, 0
        return inputs, local, ord(keys[termios.VLNEXT])

    def buffers_lines(self) -> bool:
        return bool(self._modes()[1] & termios.ICANON)

    def reads_lines(self, full_screen: bool) -> bool:
        """Readline collects the line itself. It is known by the modes that it sets."""
        inputs, local, quoting_key = self._modes()
        readline = local & termios.ISIG and not (inputs & termios.ICRNL or quoting_key or full_screen)
        return bool(local & termios.ICANON or readline)

    def resize(self, size: Size) -> None:
        self.size = size
        self.screen.resize(size)
        with suppress(OSError, termios.error):
            termios.tcsetwinsize(self.master, (size.rows, size.cols))
        # A game that asked for sizes in its input ignores SIGWINCH, and the emulator has just reported one.
        self.send(self.screen.feed(b""))

    def close(self) -> None:
        os.close(self.master)
        os.close(self.slave)
