"""Draws each frame in two halves, with the named kind of gap between them."""

import os
import queue
import subprocess
import sys
import threading
import time
import tty


def think():
    sum(range(200_000))


def second_half(frame):
    think()
    os.write(1, b" right %d" % frame)


def serve():
    while True:
        second_half(frames.get())


tty.setcbreak(0)
kind, frame, frames = sys.argv[1], 0, queue.Queue()
if kind == "thread":
    threading.Thread(target=serve, daemon=True).start()
while True:
    os.write(1, b"\x1b[H\x1b[2Jleft %d" % frame)
    if kind == "thread":
        frames.put(frame)
    elif kind == "background":
        if not os.fork():
            second_half(frame)
            os._exit(0)
    elif kind == "child":
        subprocess.run(["sh", "-c", f"sleep 0.01; printf ' right {frame}' | cat"], check=True)
    else:
        time.sleep(0.02 * (kind == "sleep"))
        second_half(frame)
    os.read(0, 1)
    frame += 1
