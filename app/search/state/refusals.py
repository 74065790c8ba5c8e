"""Judges by what the code did whether the game refused an answer. No phrase has a say in that."""

from playtroupe.search.player import NONSENSE
from playtroupe.search.state.code_view import CodeView

_MOST_REMEMBERED = 50_000
_ANSWERS_TO_KNOW_A_REFUSAL = 3


class Refusals:
    def __init__(self, code: CodeView) -> None:
        self._code = code
        self._answers: dict[tuple[int, str], set[str]] = {}

    @property
    def changed_nothing(self) -> bool:
        code = self._code
        return bool(code.signals.variables) and not code.moved and code.signals.waits_at == code.waited_at

    def judge(self, typed: str, reply: str, same_question: bool) -> bool:
        """It has refused when different answers all run the same code, get the same reply, and gain nothing."""
        code = self._code
        if not same_question or code.signals.waits_at != code.waited_at or code.got_on:
            return False
        if len(self._answers) > _MOST_REMEMBERED:
            self._answers.clear()
        answers = self._answers.setdefault((code.path.id, reply), set())
        if len(answers) < _ANSWERS_TO_KNOW_A_REFUSAL:
            answers.add(typed)
        return len(answers) >= _ANSWERS_TO_KNOW_A_REFUSAL or any(NONSENSE in each for each in answers)
