import random

import pytest

from playtroupe.model.observation import Observation
from playtroupe.search.memory.world import World
from playtroupe.search.state.bot import BotState
from playtroupe.search.tactics.keys import Keys
from playtroupe.search.tactics.line_input import LineInput


@pytest.mark.parametrize(
    ("screen", "controls"),
    [
        ("[x] Shadows\n[ ] Subtitles\n[p] Play", {"Play"}),
        ("[x] Shadows\n[x] Subtitles\n[p] Play", {"Play"}),
        ("[x] Examine\n[p] Play", {"Examine", "Play"}),
    ],
)
def test_a_ticked_box_is_no_control_that_could_be_called_dead(screen, controls):
    bot = BotState(World(), random.Random(1))
    bot.here.update(None, Observation(screen, full_screen=True, cursor_visible=False))
    keys = Keys(bot, LineInput(bot))
    assert {move.control for _ in range(300) for move in keys.propose()} - {""} == controls
