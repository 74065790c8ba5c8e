"""A line game with two unrelated segfaults, and an error that it prints and survives."""

import ctypes
import sys
import traceback


def peek():
    ctypes.string_at(0)


def poke():
    ctypes.memset(0, 1, 1)


print("You are in the cellar.")
for line in sys.stdin:
    match line.split():
        case ["peek"]:
            peek()
        case ["poke"]:
            poke()
        case ["go", room]:
            try:
                print({"up": "The hatch is shut."}[room])
            except KeyError:
                traceback.print_exc()
    print("What now?")
