"""Replies to the queries that ask about the window and not about the screen."""

from playtroupe.model.size import Size

CELL_WIDTH, CELL_HEIGHT = 8, 16
FOREGROUND, BACKGROUND = (229, 229, 229), (0, 0, 0)


def window_report(query: int, size: Size) -> str:
    return {
        14: f"\x1b[4;{size.rows * CELL_HEIGHT};{size.cols * CELL_WIDTH}t",
        16: f"\x1b[6;{CELL_HEIGHT};{CELL_WIDTH}t",
        18: f"\x1b[8;{size.rows};{size.cols}t",
    }.get(query, "")


def colour_report(command: str, terminator: str) -> str:
    colour = {"10;?": FOREGROUND, "11;?": BACKGROUND}.get(command)
    if colour is None:
        return ""
    return f"\x1b]{command[:2]};rgb:{'/'.join(f'{part:02x}' * 2 for part in colour)}{terminator}"
