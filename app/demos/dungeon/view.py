"""Draws each screen."""

from curses import A_BOLD, A_DIM, A_REVERSE

from .canvas import BLUE, CYAN, GREEN, MAGENTA, PLAIN, RED, YELLOW, Canvas
from .game import Game
from .level import CORRIDOR, DEEPEST, DOOR, FLOOR, STAIRS, WALL
from .things import CROWN, GOLD, POTION, SCROLL, WHETSTONE

TILE_COLOURS = {FLOOR: PLAIN, WALL: BLUE, CORRIDOR: PLAIN, DOOR: YELLOW, STAIRS: CYAN}
ITEM_LOOKS = {
    GOLD: ("$", YELLOW),
    POTION: ("!", MAGENTA),
    SCROLL: ("?", CYAN),
    WHETSTONE: (")", GREEN),
    CROWN: ("*", RED),
}
HELP = [
    "arrows or h j k l   move; walk into a monster to attack",
    ">                   go down the stairs you stand on",
    "i                   open your pack",
    ".                   wait a turn",
    "q                   quit",
    "",
    "@ you     $ gold     ! potion   ? scroll   ) whetstone",
    "+ door    > stairs   * the Ember Crown     letters bite",
]


def draw_map(canvas: Canvas, game: Game) -> None:
    canvas.window.erase()
    canvas.put(0, 0, " ".join(game.messages), style=A_BOLD)
    level = game.level
    for point in level.seen & level.tiles.keys():
        lit = point in game.visible
        glyph = level.tiles[point]
        colour, style = TILE_COLOURS[glyph], A_BOLD if lit and glyph != FLOOR else A_DIM
        if lit and point in level.monsters:
            monster = level.monsters[point]
            glyph, colour, style = monster.name[0], GREEN if monster.rooted else RED, A_BOLD
        elif point in level.items:
            (glyph, colour), style = ITEM_LOOKS[level.items[point]], A_BOLD
        canvas.put(point[0], point[1] + 1, glyph, colour, style)
    canvas.put(game.position[0], game.position[1] + 1, "@", YELLOW, A_BOLD)
    _draw_status(canvas, game)
    canvas.put(0, 23, "arrows/hjkl move   > descend   i pack   . wait   ? help   q quit", style=A_DIM)


def draw_help(canvas: Canvas) -> None:
    _draw_panel(canvas, "How to play", HELP, "Press any key to go back")


def draw_pack(canvas: Canvas, pack: list[str], cursor: int) -> None:
    rows = [f"{'>' if slot == cursor else ' '} {item}" for slot, item in enumerate(pack)]
    _draw_panel(canvas, "Your pack", rows or ["It is empty."], "up/down choose   Enter use   Esc close")
    for slot, row in enumerate(rows):
        if slot == cursor:
            canvas.put(12, 5 + slot, f"{row} ", style=A_REVERSE)


def draw_ending(canvas: Canvas, game: Game) -> None:
    title = "Victory" if game.won else "Rest in peace"
    fate = "You escape with the Ember Crown!" if game.won else f"You die on level {game.level.depth}."
    _draw_panel(canvas, title, [fate, f"You gathered {game.gold} gold."], "r play again   q quit")


def _draw_status(canvas: Canvas, game: Game) -> None:
    filled = -(-12 * game.health // game.max_health)
    canvas.put(0, 22, f"Level {game.level.depth}/{DEEPEST}", CYAN, A_BOLD)
    health = f"HP {game.health:2}/{game.max_health} [{'=' * filled:12}]"
    canvas.put(12, 22, health, GREEN if filled > 4 else RED, A_BOLD)
    canvas.put(38, 22, f"Attack {game.strength}", MAGENTA, A_BOLD)
    canvas.put(49, 22, f"Gold {game.gold}", YELLOW, A_BOLD)


def _draw_panel(canvas: Canvas, title: str, rows: list[str], hint: str) -> None:
    canvas.put(9, 3, f"+{f' {title} ':-^60}+", CYAN, A_BOLD)
    for y in range(4, len(rows) + 7):
        canvas.put(9, y, f"|{'':60}|", CYAN, A_BOLD)
    canvas.put(9, len(rows) + 7, f"+{'':-^60}+", CYAN, A_BOLD)
    for y, row in enumerate(rows, start=5):
        canvas.put(12, y, row)
    canvas.put(12, len(rows) + 6, hint, style=A_DIM)
