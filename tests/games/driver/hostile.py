"""Misbehaves in the named way, after one line of input."""

import os
import signal
import sys
import threading
import time


def flood():
    while True:
        os.write(1, b"flood " * 1000)


def queries():
    while True:
        os.write(1, b"\x1b[6n" * 1000)


def spin():
    while True:
        pass


def sleep():
    while True:
        time.sleep(1)


def deadlock():
    threading.Event().wait()


def stop():
    os.kill(os.getpid(), signal.SIGSTOP)


def deaf():
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGQUIT):
        signal.signal(number, signal.SIG_IGN)


def daemon():
    deaf()
    if not os.fork():
        os.setsid()
        if not os.fork():
            os.closerange(0, 3)
            deadlock()
        os._exit(0)


def orphan():
    daemon()
    sys.exit(3)


def garbage():
    os.write(1, b"\xff\xfe\xc3(\xe2\x82\x00\xed\xa0\x80\x1b[999999999999;9999999999H\r\n")


def memory():
    hoard = [bytearray(b"x") * (8 << 20) for _ in range(64)]
    while hoard:
        pass


def forks():
    for _ in range(40):
        if not os.fork():
            deadlock()
    spin()


def hangup():
    os.closerange(0, 3)
    deadlock()


input("ready\n")
globals()[sys.argv[1]]()
while True:
    input("alive\n")
