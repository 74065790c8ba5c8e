"""A line game that fails once a lamp has been taken, filled and lit. A short screen pages its greeting."""

import os
import sys
import traceback

if os.get_terminal_size().lines < 24:
    input("--More--")
held = []
while True:
    match input("> "), held:
        case ("take" as word, []) | ("fill" as word, ["take"]):
            held.append(word)
        case "light", ["take", "fill"] if sys.argv[1] == "hang":
            any(iter(int, 1))
        case "light", ["take", "fill"] if sys.argv[1] == "crash":
            os.abort()
        case "light", ["take", "fill"] if sys.argv[1] == "print":
            try:
                raise KeyError("wick")
            except KeyError:
                traceback.print_exc()
        case "light", ["take", "fill"]:
            raise KeyError("wick")
        case "", _:
            sys.exit()
    print("You have", held, os.urandom(2).hex())
