"""Draws each screen."""

from curses import A_BOLD, A_DIM

from .canvas import BLUE, CYAN, GREEN, MAGENTA, PLAIN, RED, YELLOW, Canvas
from .sky import COMETS_TO_WIN, HEIGHT, SHIP_ROW, WIDTH, Sky

LEFT, TOP = 11, 2
LOGO = [
    " ####   ###   #   #  #####  #####",
    "#      #   #  ## ##  #        #  ",
    "#      #   #  # # #  ####     #  ",
    "#      #   #  #   #  #        #  ",
    " ####   ###   #   #  #####    #  ",
]


def draw_title(canvas: Canvas) -> None:
    _draw_border(canvas)
    for row, (line, colour) in enumerate(zip(LOGO, (RED, YELLOW, GREEN, CYAN, MAGENTA), strict=True)):
        _centre(canvas, 3 + row, line, colour)
    _centre(canvas, 10, f"Shoot {COMETS_TO_WIN} comets before they flatten the colony.")
    _centre(canvas, 11, "Catch [+] for a bigger gun.")
    _centre(canvas, 14, "Press SPACE to start, q to quit", YELLOW)


def draw_sky(canvas: Canvas, sky: Sky) -> None:
    _draw_border(canvas)
    canvas.put(LEFT, 0, f"Comets {sky.destroyed}/{COMETS_TO_WIN}", YELLOW, A_BOLD)
    canvas.put(LEFT + 18, 0, f"Shields {sky.shields}", CYAN, A_BOLD)
    canvas.put(LEFT + 34, 0, f"Colony {sky.colony}", GREEN, A_BOLD)
    canvas.put(LEFT + 51, 0, f"Gun {sky.gun + 1}", MAGENTA, A_BOLD)
    for x, y in sky.stars:
        _sprite(canvas, x, y, ".", BLUE, A_DIM)
    for comet in sky.comets:
        _sprite(canvas, comet.x, comet.row - 2, "'", RED, A_DIM)
        _sprite(canvas, comet.x, comet.row - 1, ":", RED)
        _sprite(canvas, comet.x, comet.row, "(O)", YELLOW)
    for upgrade in sky.upgrades:
        _sprite(canvas, upgrade.x, upgrade.row, "[+]", MAGENTA)
    for shot in sky.shots:
        _sprite(canvas, shot.x, shot.row, "|", GREEN)
    for blast, until in sky.blasts:
        _sprite(canvas, blast.x, blast.row, "***" if until - sky.frame > 2 else "* + *", RED)
    _sprite(canvas, sky.ship, SHIP_ROW, "/=A=\\", CYAN)
    _centre(canvas, HEIGHT + 1, "left/right or a/d move   SPACE fire   p pause   q quit", style=A_DIM)


def draw_pause(canvas: Canvas) -> None:
    _centre(canvas, 8, "  PAUSED: press p to go on  ", YELLOW)


def draw_result(canvas: Canvas, sky: Sky) -> None:
    _draw_border(canvas)
    _centre(canvas, 6, "THE COLONY IS SAFE" if sky.won else "GAME OVER", GREEN if sky.won else RED)
    _centre(canvas, 9, f"Comets {sky.destroyed}   Accuracy {sky.accuracy}%")
    _centre(canvas, 12, "Press r to play again, q to quit", YELLOW)


def _draw_border(canvas: Canvas) -> None:
    canvas.window.erase()
    for y in range(TOP, TOP + HEIGHT):
        canvas.put(LEFT - 1, y, f"|{'':{WIDTH}}|", BLUE)
    canvas.put(LEFT - 1, TOP - 1, f"+{'-' * WIDTH}+", BLUE)
    canvas.put(LEFT - 1, TOP + HEIGHT, "_n__/\\_nn_" * 6, GREEN)


def _sprite(canvas: Canvas, x: int, y: int, text: str, colour: int, style: int = A_BOLD) -> None:
    if y >= 0:
        canvas.put(LEFT + x - len(text) // 2, TOP + y, text, colour, style)


def _centre(canvas: Canvas, y: int, text: str, colour: int = PLAIN, style: int = A_BOLD) -> None:
    _sprite(canvas, WIDTH // 2, y, text, colour, style)
