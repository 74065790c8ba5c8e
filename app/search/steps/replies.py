"""Tells what a game says to one answer from what it says to anything. No phrase has a say in that."""

import re

from playtroupe.perception.lines import template_of
from playtroupe.search import tuning

_MOST_REPLIES, _MOST_TYPED = 30_000, 40
_TOKEN = re.compile(r"[^\W_]+(?:'[a-z]+)?")


def garbles_the_reply(typed: str) -> bool:
    """The echo of such a line wraps, or is cut or misspelled, so that the reply looks new whatever it says."""
    return len(typed) > _MOST_TYPED or not typed.isascii()


def without_quotes(template: str, typed: str) -> str:
    words = [word for word in _TOKEN.findall(template_of(typed[:_MOST_TYPED]).lower()) if word not in "a i"]

    def masked(token: re.Match[str]) -> str:
        text = token[0].lower()[:_MOST_TYPED]  # A game may cut a long word short.
        return (
            "_"
            if any(text == word or (len(text) > 4 and word.startswith(text)) for word in words)
            else token[0]
        )

    return _TOKEN.sub(masked, template) if words else template


class Replies:
    def __init__(self) -> None:
        self._causes: dict[object, set[str]] = {}
        self.to_nonsense: set[object] = set()

    def _causes_of(self, reply: object) -> set[str]:
        if (causes := self._causes.get(reply)) is None:
            if len(self._causes) >= _MOST_REPLIES:
                self._causes.clear()
            causes = self._causes[reply] = set()
        return causes

    def is_stock(self, reply: object, cause: str) -> bool:
        """It has had many different causes, of which this is one."""
        if len(causes := self._causes_of(reply)) < tuning.CAUSES_OF_A_STOCK_REPLY:
            causes.add(cause)
        return len(causes) >= tuning.CAUSES_OF_A_STOCK_REPLY

    def varies(self, move: object, reply: str) -> bool:
        if len(replies := self._causes_of(("of", move))) < 2:
            replies.add(reply)
        return len(replies) > 1

    def ignores_tail(self, reply: object, typed: str, had_effect: bool) -> bool:
        """The same reply has come to the line without its last words, or its first word often acts alone."""
        words, causes = typed[:_MOST_TYPED].split(), self._causes_of(("to", reply))
        if len(words) > 1 and len(idle_tails := self._causes_of(("after", words[0]))) >= tuning.TRIES:
            return True
        if any(" ".join(words[:length]) in causes for length in range(1, len(words))):
            if had_effect and words[0] in causes:
                idle_tails.add(typed)
            return True
        if len(causes) < _MOST_TYPED:
            causes.add(" ".join(words))
        return False
