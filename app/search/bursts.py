"""Plays on with no look at the screen, for as long as the game prints and runs only what it has before.

A burst is only a filter. It adds nothing to the archive and reports nothing: when it meets something new, its
moves are played again step by step, with every oracle watching.
"""

import re
from collections.abc import Iterator

from playtroupe.drivers.contract import Glance
from playtroupe.evidence.session import Session
from playtroupe.model.observation import STALLED
from playtroupe.search import tuning
from playtroupe.search.bot import Bot
from playtroupe.search.player import Move
from playtroupe.search.sources.mixer import Mixer
from playtroupe.search.steps.replies import garbles_the_reply
from playtroupe.search.steps.step import Step
from playtroupe.search.tables import RecentSet

_DIGITS = b"0123456789"
_CONTROLS = re.compile(rb"\x1b[\[(][?;]*[A-Za-z@]")
_PHRASE = re.compile(rb"[A-Za-z]{2,}[ ,]+[A-Za-z]{2,}[ ,]+[A-Za-z]{2,}")
_MOST_REMEMBERED, _STEPS_BETWEEN_HITS = 500, 16


class Bursts:
    def __init__(self, bot: Bot, mixer: Mixer) -> None:
        self._bot, self._mixer = bot, mixer
        self._familiar = RecentSet()
        self._after_output: dict[bytes, Step] = {}
        self._after_move: dict[tuple[str, str], Step] = {}
        """With those, what the game prints is enough to guess where it stands, and so what to try next."""
        self.moves: list[Move] = []
        self.found = False
        self._news = b""
        """What the burst's last move printed, if that is what was new."""
        self.is_met_again = False

    def learn(self, before: Step, move: Move | None, step: Step) -> None:
        """From a step that was seen whole."""
        printed = step.seen.printed.encode(errors="replace")
        self._is_new(printed, step.typed, step.view.transcript)
        self.is_met_again |= bool(self._news) and self._reply(printed) == self._news
        if step.seen.over:
            self._familiar.add(hash((step.seen.exit, step.seen.fault)))
            return
        for table in (self._after_output, self._after_move):
            if len(table) > _MOST_REMEMBERED:
                table.clear()
        if step.view.transcript:
            text = self._reply(printed)
            self._after_output[text[text.rfind(b"\n", 0, -2) + 1 :]] = step
            if step.topic != before.topic:
                self._after_output[text] = step
        elif move and move.label:
            self._after_move[before.prompt, move.label] = step

    def _reply(self, printed: bytes) -> bytes:
        """Less its echo and its numbers."""
        return printed[printed.find(b"\n") + 1 :].translate(None, _DIGITS)

    def _is_new(self, printed: bytes, typed: str, is_transcript: bool) -> bool:
        if garbles_the_reply(typed):
            return False  # What it breaks still shows in how the game ends.
        if not is_transcript:
            phrases = _PHRASE.findall(_CONTROLS.sub(b"\n", printed.translate(None, _DIGITS)))
            return bool([phrase for phrase in phrases if self._familiar.add(hash(phrase))])
        text = self._reply(printed).lower()
        if not self._familiar.add(hash(text)):
            return False
        words, is_new = typed.lower().encode().translate(None, _DIGITS).split(), False
        for line in text.split(b"\n"):
            # Refusals quote what was typed, so a line is new only if it also is without that.
            masked = line
            for word in words:
                masked = masked.replace(word, b"")
            is_new |= self._familiar.add(hash(line)) & (masked == line or self._familiar.add(hash(masked)))
        return is_new

    def propose(self, length: int) -> Iterator[Move]:
        self.moves, self.found = [], False
        self.forget_news()
        for _ in range(length):
            for move in self._mixer.next_moves(in_burst=True):
                self.moves.append(move)
                yield move
                if self.found:
                    return

    def forget_news(self) -> None:
        self._news, self.is_met_again = b"", False

    def replays(self) -> Iterator[tuple[Move, ...]]:
        """To be played in turn until the news is met again. Often only the last few moves matter."""
        if self._news and len(self.moves) > tuning.PATIENCE:
            yield tuple(self.moves[-tuning.TOURNAMENT :])
        yield tuple(self.moves)

    def glimpse(self, glance: Glance, session: Session, cost_of_ending: float) -> None:
        bot, before, move = self._bot, self._bot.step, self.moves[-1]
        typed = getattr(move.action, "text", "")
        self.found = self._is_new(glance.printed, typed, before.view.transcript)
        if self.found and glance.is_ready and before.view.transcript:
            self._news = self._reply(glance.printed)
        if bot.code and not (glance.is_ready and len(self.moves) % _STEPS_BETWEEN_HITS):
            hits = session.hits() if glance.is_ready else (session.latest.signals or before.signals).hits
            self.found |= bot.code.has_new_probe(hits)
        if not glance.is_ready:
            seen = session.latest
            has_stalled = seen.activity in STALLED
            self.found |= self._familiar.add(
                hash((before.prompt, move.label) if has_stalled else (seen.exit, seen.fault))
            )
            self._mixer.source = ""
            self._mixer.reward(before, move, 0, 0, tuning.HANG if has_stalled else cost_of_ending)
        elif before.view.transcript:
            text = self._reply(glance.printed)
            last = self._after_output.get(text[text.rfind(b"\n", 0, -2) + 1 :], before)
            bot.stand_at(self._after_output.get(text) or (before if last.site == before.site else last))
        else:
            after = self._after_move.get((before.prompt, move.label), before)
            bot.stand_at(before if after.site == before.site else after)
