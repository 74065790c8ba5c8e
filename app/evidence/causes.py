"""Tells when findings with different signatures are one bug, by what their shrunk inputs share."""

import re
from collections import Counter
from dataclasses import replace

from playtroupe.evidence.replaying import Replayer, Trial
from playtroupe.model.actions import Action, Resize, Text, typed_by
from playtroupe.model.replay import Replay
from playtroupe.model.size import Size
from playtroupe.model.symptoms import FAILS_TO_START, Kind, Symptom
from playtroupe.model.text import last_lines
from playtroupe.oracles.masking import OVERLONG, shape, without_values
from playtroupe.oracles.statements import digest
from playtroupe.perception.lines import template_of

_HARMLESS_LENGTH, _ACTIONS_TO_A_CRASH = 32, 3
_HEAP_DAMAGE = re.compile(r"(?:free|malloc|realloc|munmap_chunk)\(\)|double free|corrupted")
_MEMORY_FAULTS = frozenset({"SIGSEGV", "SIGBUS", "SIGABRT", "SIGILL"})


def _is_overlong(action: Action) -> bool:
    return isinstance(action, Text) and len(action.text) >= OVERLONG


def _is_memory_fault(symptom: object) -> bool:
    return isinstance(symptom, Symptom) and symptom.kind is Kind.CRASH and symptom.identity in _MEMORY_FAULTS


def overflows(replay: Replay, replayer: Replayer) -> bool:
    """Whether a crash goes once its over-long inputs are cut short. It saves shrinking each crash site."""
    if not _is_memory_fault(replay.expects) or not any(map(_is_overlong, replay.actions)):
        return False
    cut = tuple(
        replace(a, text=a.text[:_HARMLESS_LENGTH]) if isinstance(a, Text) else a for a in replay.actions
    )
    return not replayer(Trial(replace(replay, actions=cut))).reproduced


def ends_in_an_overflow(replay: Replay) -> bool:
    return _is_memory_fault(replay.expects) and any(map(_is_overlong, replay.actions[-_ACTIONS_TO_A_CRASH:]))


def overflowed_question(replay: Replay) -> str:
    """A hash of the question that took the over-long input of a crash. Empty for any other failure."""
    steps = [
        step for step, action in enumerate(replay.actions[: len(replay.screens)]) if _is_overlong(action)
    ]
    if not (steps and _is_memory_fault(replay.expects)):
        return ""
    return digest(template_of(last_lines(replay.screens[steps[-1]], 1)))


def _commands(replay: Replay) -> set[str]:
    """Its words, less the answers that any game asks for."""
    return {
        shape(action) for action in replay.actions if isinstance(action, Text) and len(shape(action)) > 3
    } - {"Enter"}


def _found_heap_damage(replay: Replay) -> bool:
    return isinstance(replay.expects, Symptom) and bool(_HEAP_DAMAGE.search(replay.expects.title))


def _damages_memory_alike(one: Replay, other: Replay) -> bool:
    """Damaged memory brings a game down wherever it is next used, so the sites say little."""
    if any(map(_is_overlong, one.actions)) or any(map(_is_overlong, other.actions)):
        return any(map(_is_overlong, one.actions)) and any(map(_is_overlong, other.actions))
    damaged = [replay for replay in (one, other) if _found_heap_damage(replay)]
    shared = _commands(one) & _commands(other)
    # The allocator found damage both times after a command in common, or once after commands that both take.
    return bool(shared) and (len(damaged) == 2 or any(_commands(replay) == shared for replay in damaged))


def _last_words(replay: Replay) -> object:
    """Other actions that get the same reply have most likely run the same code."""
    if len(replay.screens) < 2:
        return object()
    before, after = (screen.split("\n") for screen in replay.screens[-2:])
    new = Counter(map(template_of, after)) - Counter(map(template_of, before))
    typed = [typed_by(replay.actions[-1]).strip()] if replay.actions else []
    return frozenset(
        row for row in new if not any(word and row.rstrip().endswith(template_of(word)) for word in typed)
    )


def _lacks_room(replay: Replay, usual: Size) -> bool:
    sizes = [replay.setup.size, *(each.size for each in replay.actions if isinstance(each, Resize))]
    return any(size.cols < usual.cols or size.rows < usual.rows for size in sizes)


def _error_of(symptom: Symptom) -> tuple[str, str]:
    """Whatever the function, and whether or not the game had started."""
    return symptom.identity.partition(" in ")[0], without_values(symptom.title.removeprefix(FAILS_TO_START))


def same_cause(one: Replay, other: Replay, usual: Size) -> bool:
    """`usual` is the game's own size, at which shrinking has tried both."""
    first, second = one.expects, other.expects
    if not (isinstance(first, Symptom) and isinstance(second, Symptom)):
        return False
    if first.is_in_code and second.is_in_code and _error_of(first) == _error_of(second):
        # A screen that is too small fails at whichever line first draws beyond it.
        is_by_size = any(not each.actions or isinstance(each.actions[-1], Resize) for each in (one, other))
        if is_by_size and _lacks_room(one, usual) and _lacks_room(other, usual):
            return True
        if first.site == second.site and {first.kind, second.kind} > {Kind.STARTUP_FAILURE}:
            return True
    if first.kind is not second.kind:
        return False
    if first.signature == second.signature:
        return True
    if first.kind is Kind.RULE:
        is_one_check = (first.rule_name, first.trigger) == (second.rule_name, second.trigger)
        return is_one_check and _last_words(one) == _last_words(other)
    if _is_memory_fault(first) and _is_memory_fault(second) and _damages_memory_alike(one, other):
        return True
    if first.site or second.site or first.identity != second.identity:
        return False
    # The same way in, and then a different last key.
    last = 2 if first.kind is Kind.HANG else 1
    way_in = [shape(action) for action in one.actions[:-last]]
    return bool(way_in) and way_in == [shape(action) for action in other.actions[:-last]]
