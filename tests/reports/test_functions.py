"""Which functions never ran, and which of those nothing calls."""

from playtroupe.model.code.source import Function, SourceFile
from playtroupe.model.results.coverage import Coverage, FileCoverage
from playtroupe.reports.coverage import how_far
from playtroupe.reports.unreached import unreached

TEXT = """func _ready():
    if won:
        damage()
        greet()
func damage():
    die()
func die():
    a()
    b()
    c()
func greet():
    a()
    b()
func old_shop():
    a()
    b()
    c()
    d()
func _on_button_pressed():
    a()
"""


def test_what_play_came_near_leads_and_what_nothing_calls_is_apart():
    spans = {"_ready": (2, 4), "damage": (6, 6), "die": (8, 10), "greet": (12, 13), "old_shop": (15, 18)}
    functions = tuple(
        Function(name, *span) for name, span in (spans | {"_on_button_pressed": (20, 20)}).items()
    )
    lines = tuple(line for each in functions for line in range(each.first, each.last + 1))
    coverage = Coverage(
        (FileCoverage(SourceFile("src/Enemy.gd", "", TEXT, lines, functions), frozenset({2})),)
    )
    assert how_far(coverage, ["res://shop.tscn"]) == [
        "Play never got to: Enemy.damage, Enemy.greet, Enemy.die, Enemy._on_button_pressed.",
        "Scenes never reached: shop.tscn.",
        "Nothing in the code calls: Enemy.old_shop.",
    ]
    last = unreached(coverage)[-1]
    assert (last.name, last.guard) == ("old_shop", "nothing in the code calls it")
