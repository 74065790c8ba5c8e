"""Prints its argument, then shows in hexadecimal what it reads, and each new size."""

import os
import signal
import sys
import tty

tty.setraw(0)
signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b"%dx%d\r\n" % tuple(os.get_terminal_size())))
os.write(1, "".join(sys.argv[1:]).encode() + b"keys\r\n")
while True:
    os.write(1, os.read(0, 4096).hex().encode() + b"\r\n")
