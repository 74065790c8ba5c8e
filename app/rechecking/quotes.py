"""A report's quote no longer shows. Is that a fix, or has the message been reworded?"""

import re

from playtroupe.evidence.code_index import CodeIndex, probes_hit
from playtroupe.evidence.phrases import still_stands, words_of
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Origin
from playtroupe.model.reports import Conditions, is_a_bare_quote, pattern_of
from playtroupe.model.symptoms import Symptom
from playtroupe.oracles.game_files import GameFiles
from playtroupe.oracles.plan.failures import DOES_NOT_APPLY
from playtroupe.oracles.ruling import HELD, Answer, Ruling, not_checked
from playtroupe.perception.news import news
from playtroupe.rechecking.ways import Walk

_NUMBER = re.compile(r"-?\d+")
_NO_WAY_TO_TELL = "What it shows now may be right or wrong, and is not the report's `expected` text."


def _shows_what_was_expected(expected: Symptom, origin: Origin, said: str) -> bool:
    """Its `expected` text, or the words of the quote with the numbers in that text."""
    if origin.lacked_expected and pattern_of(expected.expected).search(said):
        return True
    words, quoted = words_of(expected.identity).lower(), set(_NUMBER.findall(expected.identity))
    wanted = set(_NUMBER.findall(expected.expected)) - quoted
    lines = (line for line in said.split("\n") if words.strip() and words in words_of(line).lower())
    return any(wanted.intersection(_NUMBER.findall(line)) for line in lines)


def _resembles(quote: str, origin: Origin, said: str) -> bool:
    """Whatever their case, marks and numbers, the step has the quote's words, or a phrase of them."""
    parts = [words_of(quote), *(f" {phrase.words} " for phrase in origin.phrases)]
    return any(part.strip() and part.lower() in words_of(said).lower() for part in parts)


def ruling_on_a_quote(
    expected: Symptom, origin: Origin, seen: Observation, index: CodeIndex, files: GameFiles
) -> Ruling:
    """`seen` is the step that once showed it."""
    if Conditions.of(expected).rule or _shows_what_was_expected(expected, origin, seen.said):
        return HELD
    stands = bool(origin.phrases) and all(still_stands(phrase, files) for phrase in origin.phrases)
    line = index.find(origin.statement, origin.function) if origin.statement and index.code.probes else None
    if line is not None and index.statement(line) == origin.statement:
        if line not in index.positions(probes_hit(seen)):
            return HELD
        if not (
            stands or is_a_bare_quote(expected)
        ):  # Only its words have changed, and they were not the fault.
            return Ruling(
                Answer.BROKEN, "The code that printed the quote still runs at that step, with other words."
            )
        return not_checked(f"The code that printed the quote still runs at that step. {_NO_WAY_TO_TELL}")
    if _resembles(expected.identity, origin, seen.said):
        return not_checked(f"That step still shows words of the quote. {_NO_WAY_TO_TELL}")
    return HELD if stands else not_checked("The quote has gone, and may only have been reworded.")


def ruling_on_silence(origin: Origin, walk: Walk, files: GameFiles) -> Ruling:
    """A plan's rule no longer applies at its step. It is a fix if the game has its old words and omits them."""
    if not (origin.phrases and all(still_stands(phrase, files) for phrase in origin.phrases)):
        return not_checked(f"{DOES_NOT_APPLY} The game's words may only have changed.")
    stop = walk.stops[-1] if walk.stops else None
    said = words_of(news(stop.played[-1], stop.before, stop.seen) if stop else walk.first.text)
    if all(f" {phrase.words} " in said for phrase in origin.phrases):
        return not_checked(f"{DOES_NOT_APPLY} The game still says the same there.")
    return HELD
