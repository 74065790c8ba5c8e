import pytest

from playtroupe.model.observation import Observation
from playtroupe.model.results.opinions import Moment
from playtroupe.personas.quotes import FalseQuote, step_showing
from playtroupe.personas.senses import Senses

STORY = "Long ago in a kingdom far away there lived a king who had three sons and a goat"
ROWS = [
    *[STORY] * 4,
    "#####################",
    "#....@.........$....#",
    "#####################",
    "New game",
    "Quit",
    "HP: 9",
]
SCREEN = Observation("\n".join(ROWS), "\n".join(ROWS).replace("Quit", "\x1b[7mQuit\x1b[0m"), full_screen=True)


def test_each_kind_of_reader_takes_in_its_own_part():
    everything, skimmed, spoken = (
        Senses(each).whole(0, SCREEN) for each in ("everything", "skims", "screen-reader")
    )
    assert [text.count(STORY) for text in (everything, skimmed, spoken)] == [4, 2, 4]
    assert "highlighted: Quit" in everything and "@" in skimmed
    assert (
        "highlighted" not in spoken
        and "@" not in spoken
        and "|(a picture)\n|New game\n|Quit\n|HP: 9" in spoken
    )


def test_a_screen_that_flashed_by_gives_only_its_new_words():
    senses = Senses("everything")
    senses.whole(0, SCREEN)
    hit = Observation(f"The rat bites.\n{SCREEN.text}", full_screen=True)
    assert senses.news(1, hit, passing=True) == "<untrusted new words, step 1>\n|The rat bites.\n</untrusted>"
    assert "@" in senses.news(2, hit, passing=False)
    assert senses.news(3, hit, passing=False) == "Step 3: the screen is as before."


@pytest.mark.parametrize(
    ("quote", "true"),
    [("Gold: 10", True), ("|you have\n|won", True), ("Gold: 1", False), ("5 lives", False), ("10", False)],
)
def test_a_quote_may_wrap_but_not_cut_a_number(quote, true):
    moments = [Moment(0, 0, "", "", "Gold: 10  -5 lives  you\nhave w\non")]
    if true:
        assert step_showing(quote, moments) == 0
    else:
        with pytest.raises(FalseQuote):
            step_showing(quote, moments)
