"""Answers each line with its value as a Python expression."""

import os
import socket
import subprocess
import sys
from pathlib import Path


def connect(address):
    with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as link:
        link.connect(address)
    return "connected"


def run(*command):
    return subprocess.check_output(command, text=True).strip()


print("probe", flush=True)
for line in sys.stdin:
    try:
        print("=", eval(line, {"os": os, "sys": sys, "Path": Path, "connect": connect, "run": run}))
    except OSError as error:
        print("=", type(error).__name__)
