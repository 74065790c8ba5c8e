"""The rooms of the manor and what is in them."""


class Room:
    def __init__(self, description: str, exits: dict[str, str], things: list[str]) -> None:
        self.description = description
        self.exits = exits
        self.things = things


def build_rooms() -> dict[str, Room]:
    return {
        "porch": Room(
            "Rain drips from the ivy. The front door of Thistledown Manor stands ajar.",
            {"north": "hall"},
            ["letter"],
        ),
        "hall": Room(
            "Dust sheets cover the furniture, and a wide staircase climbs into the gloom.",
            {"south": "porch", "west": "library", "east": "dining room", "up": "landing"},
            ["portrait"],
        ),
        "library": Room(
            "Shelves sag under a century of almanacs. One armchair faces a cold hearth.",
            {"east": "hall"},
            ["diary", "matches"],
        ),
        "dining room": Room(
            "The long table is laid for twelve guests who never came.",
            {"west": "hall", "north": "kitchen"},
            ["candle", "bell"],
        ),
        "kitchen": Room(
            "Copper pans hang over the range. Stone steps lead down into darkness.",
            {"south": "dining room", "down": "cellar"},
            ["teapot"],
        ),
        "cellar": Room(
            "Your candle gleams on rows of empty bottles.",
            {"up": "kitchen"},
            ["crank"],
        ),
        "landing": Room(
            "The floorboards creak. A door to the north bears a brass plate: STUDY.",
            {"down": "hall", "north": "study"},
            [],
        ),
        "study": Room(
            "Moonlight falls across a bare desk and a very tall clock.",
            {"south": "landing"},
            ["clock"],
        ),
    }


DESCRIPTIONS = {
    "letter": '"My dear, the house is yours if you can find my will and carry it out of the '
    'front door. I always wrote things down. Aunt Odile."',
    "portrait": "Aunt Odile, pouring tea and looking as if she knows something.",
    "diary": '"Hid the study key where I keep my tea. The crank is in the cellar, so take a '
    'light. Wind the clock, and midnight will do the rest."',
    "matches": "A box of matches, dry enough to light something.",
    "candle": "A stout beeswax candle.",
    "bell": "A silver bell. You could ring it, though the servants left long ago.",
    "teapot": "A fat brown teapot with a lid. You could open it.",
    "key": "A small key that smells of bergamot. It should unlock a door.",
    "crank": "A brass crank, made to wind a clock.",
    "clock": "A grandfather clock with a square socket in its face. You could wind it.",
    "will": '"I leave everything to whoever had the wit to find this."',
}
FIXTURES = {"portrait", "clock"}
ECHOES = {
    "porch": "A crow answers from the roof.",
    "hall": "The note circles the staircase and fades.",
    "library": "The books swallow the sound.",
    "dining room": "Twelve glasses hum in sympathy.",
    "kitchen": "The pans ring back, and something rattles in the teapot.",
    "cellar": "The bottles whistle softly.",
}
