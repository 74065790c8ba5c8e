"""The monsters and items of the dungeon."""

Point = tuple[int, int]

BREAD = "loaf of bread"
POTION = "healing potion"
SCROLL = "scroll of lightning"
WHETSTONE = "whetstone"
GOLD = "gold"
CROWN = "Ember Crown"


class Monster:
    def __init__(self, name: str, health: int, strength: int, *, rooted: bool = False) -> None:
        self.name = name
        self.health = health
        self.strength = strength
        self.rooted = rooted


def monsters_for(depth: int) -> list[Monster]:
    if depth == 1:
        return [Monster("rat", 3, 1) for _ in range(3)] + [Monster("kobold", 5, 2)]
    fungi = [Monster("fungus", 4, 1, rooted=True) for _ in range(3)]
    if depth == 2:
        return fungi + [Monster("goblin", 7, 3) for _ in range(3)]
    return [*fungi, Monster("goblin", 7, 3), Monster("goblin", 7, 3), Monster("troll", 16, 5)]


PURSES = {"rat": 1, "kobold": 5, "goblin": 12, "troll": 50}
