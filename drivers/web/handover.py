"""Stands in for the browser as Playwright launches it: trades the DevTools pipe for ours, then becomes the browser.

It runs alone, as `python -I -S handover.py SOCKET BROWSER ARGUMENT...`.
"""

import os
import socket
import sys

PIPE = (3, 4)  # Chromium reads commands from the first, and answers on the second.


def main(address: str, *command: str) -> None:
    with socket.socket(socket.AF_UNIX) as driver:
        driver.connect(address)
        socket.send_fds(driver, [b"."], PIPE)
        for number in PIPE:
            os.dup2(driver.fileno(), number)
    os.execv(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
