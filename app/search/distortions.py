"""Moves after which every line looks new, though the game has shown nothing that it had not before."""

from playtroupe.model.actions import Text, Use
from playtroupe.perception.language import LANGUAGE_NAME
from playtroupe.search.player import Proposal
from playtroupe.search.state.situation import Situation
from playtroupe.search.tactics.prompts import NAMES, Prompts


def switched_language(here: Situation, proposal: Proposal | None) -> bool:
    chose_one = (
        proposal and isinstance(proposal.action, Use) and LANGUAGE_NAME.fullmatch(proposal.action.control)
    )
    return bool(chose_one) and len(here.fresh) > 2


def gave_odd_name(here: Situation, proposal: Proposal | None, prompts: Prompts) -> bool:
    if (
        not proposal
        or not isinstance(proposal.action, Text)
        or here.no_effect
        or proposal.action.text in NAMES
    ):
        return False
    before = here.before
    if prompts.is_open(before.question_id):
        return True
    if before.options or before.asks_yes_or_no or (here.reply and here.reply.refuses):
        return False
    moved_on = here.view.question_id != before.question_id and not before.paging
    return moved_on and proposal.is_odd and len(proposal.action.text) > 3
