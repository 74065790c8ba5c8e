"""A model looks at a place where the bots are stuck, and proposes actions. That is all it can return."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from playtroupe.model.actions import Action
from playtroupe.perception.news import new_words
from playtroupe.personas.counsel import Counsel
from playtroupe.personas.prompts import REPLY_TOKENS, UNTRUSTED, Briefing
from playtroupe.personas.provider import Conversation, Said
from playtroupe.personas.senses import untrusted
from playtroupe.personas.tools import Arguments, Listed, Move, Words, call_in

CONSULTATIONS = 8
MOST_PLANS, MOST_ACTIONS = 3, 12
STORY_BYTES = 4000
_TASK = f"""\
Bots are exploring a game and have stopped finding new places. You are shown the words that they met on the way, \
and the screen where they stand. Call propose once, with up to {MOST_PLANS} different plans of up to \
{MOST_ACTIONS} actions each that may open something new. Bots already try every listed option and simple \
command, so look for what takes understanding: a riddle, a sum, a clue read earlier, an order of steps.

{UNTRUSTED}"""


class _Plan(Arguments):
    reason: Words
    actions: Annotated[list[Move], Listed, Field(min_length=1)]


class Propose(Arguments):
    """Propose plans, each played from the screen shown. key presses one key: a character, Up, Enter, Space and
    the like. line types the value and presses Enter; text only types it. wait takes milliseconds."""

    tool = "propose"
    plans: Annotated[list[_Plan], Listed]


def supervisor_conversation(briefing: Briefing) -> Conversation:
    told = "\n\n".join(filter(None, (_TASK, briefing.told(("goals", "controls")), briefing.restrictions())))
    return Conversation((told,), (Propose.as_tool(),), REPLY_TOKENS, cached=False)


def propose(briefing: Briefing, screens: Sequence[str], counsel: Counsel) -> list[tuple[Action, ...]]:
    """`screens` lead from the game's start to the frontier. Raises Mistake if the reply is of no use."""
    met = dict.fromkeys(line for screen in screens[:-1] for line in new_words(screens[-1], screen))
    story = "\n".join(met).encode(errors="replace")[-STORY_BYTES:].decode(errors="ignore")
    conversation = supervisor_conversation(briefing)
    conversation.turns.append(Said(f"{untrusted('words met', story)}\n{untrusted('screen', screens[-1])}"))
    plans = call_in(counsel.ask(conversation), (Propose,)).plans[:MOST_PLANS]
    return [tuple(move.action(odd_input=False) for move in plan.actions[:MOST_ACTIONS]) for plan in plans]
