"""Many kinds of statement. Each line of input runs some of them."""

from __future__ import annotations

import contextlib
import functools

calls: int = 0


class Loud:
    """Tells on anything that looks into it."""

    limit: int

    def __eq__(self, other):
        print("compared")
        return False

    __hash__ = None

    @property
    def size(self):
        print("measured")
        return 1


@functools.cache
def twice(
    number,
):
    """A docstring."""
    global calls
    calls += 1
    return (
        number  # On several lines.
        * 2
    )


def countdown(number):
    while number:
        number -= 1
        if number == 3:
            continue
        if number == 7:
            break
        yield number
    else:
        yield -1


def careful(word):
    try:
        number = int(word)
    except KeyError:
        number = -2
    except ValueError:
        number = 0
    else:
        number += 1
    finally:
        print("tried")
    return number


loud = Loud()
while (line := input("> ")) != "quit":
    with contextlib.suppress(ZeroDivisionError):
        value = careful(line)
        print(twice(value), list(countdown(value)), loud == line, 1 < value < 4)
        print(10 // value)
        print([letter for letter in line if letter != "4"] or "none")
    if line == "never":
        pass
    elif line == "fail":
        print({"a": 1}[line] + loud.size)
