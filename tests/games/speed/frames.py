"""Draws each frame in three writes, with work and a sleep between them, so that an early look sees it torn."""

import os
import random
import time
import tty

tty.setcbreak(0)
count = 0
while True:
    os.write(1, f"\x1b[Htop {count}\x1b[K".encode())
    sum(range(random.randrange(5000)))
    os.write(1, f"\r\nmiddle {count}\x1b[K".encode())
    if count % 10 == 0:
        time.sleep(0.008)
    os.write(1, f"\r\nbottom {count}\x1b[K".encode())
    count += len(os.read(0, 1))
