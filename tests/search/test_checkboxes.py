import random

import pytest

from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.model.observation import Observation
from playtroupe.search.bot import Bot
from playtroupe.search.sources.offered import Offered
from playtroupe.search.steps.reader import StepReader
from playtroupe.search.steps.step import Step
from playtroupe.search.world import World


@pytest.mark.parametrize(
    ("screen", "controls"),
    [
        ("[x] Shadows\n[ ] Subtitles\n[p] Play", {"Play"}),
        ("[x] Shadows\n[x] Subtitles\n[p] Play", {"Play"}),
        ("[x] Examine\n[p] Play", {"Examine", "Play"}),
    ],
)
def test_a_ticked_box_is_no_control_that_could_be_called_dead(screen, controls):
    bot, seen = (
        Bot(World(), random.Random(1), Setup(1)),
        Observation(screen, full_screen=True, cursor_visible=False),
    )
    step = StepReader(Config(command=["game"]), bot.world, None).read(Step(), None, None, seen)
    assert {move.control for _ in range(300) for move in Offered(bot).offer(step)} - {""} == controls
