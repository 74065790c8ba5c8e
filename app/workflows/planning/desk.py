"""Does what the planner's model asks for, and words the answer."""

from collections.abc import Callable

from playtroupe.model.errors import InputError
from playtroupe.model.game import Game
from playtroupe.model.plan import PlanFile, parse_plan
from playtroupe.model.replay import Replay
from playtroupe.model.results.events import FindingChanged, Listener, PlannerActed, RulesCounted
from playtroupe.model.text import counted
from playtroupe.oracles.plan.process import PlanProcess
from playtroupe.personas.forecast import BYTES_PER_TOKEN
from playtroupe.personas.provider import Said
from playtroupe.personas.senses import untrusted
from playtroupe.project.plan_edits import checked_expression
from playtroupe.project.plans import editing, with_current_plan, with_plan
from playtroupe.workflows.planning import reading, tools
from playtroupe.workflows.planning.accepting import forget_suspicions
from playtroupe.workflows.planning.quote import MOST_TOKENS_READ, Quote
from playtroupe.workflows.planning.review import Review
from playtroupe.workflows.playing import replies
from playtroupe.workflows.playing.session import Session
from playtroupe.workflows.trying_plans import try_plan

MOST_ROUNDS = 3
_SECONDS_TO_TRY = 3


class Desk:
    def __init__(self, quote: Quote, listener: Listener, should_stop: Callable[[], bool]) -> None:
        self._game, self._files, self._listener, self._should_stop = (
            quote.game,
            quote.sources.files,
            listener,
            should_stop,
        )
        self._seconds = min(_SECONDS_TO_TRY, quote.options.seconds / 4)
        self._session = Session(self._without_the_plan, should_stop)
        self._own: set[str] = set()
        self._room = int(1.5 * MOST_TOKENS_READ * BYTES_PER_TOKEN)
        self._plays: list[Replay] = []
        self.review = Review(quote.game, quote.options, listener, should_stop)

    def _without_the_plan(self) -> Game:
        return with_plan(self._game, None)

    def _tell(self, verb: str, text: str, request: tools.Request | None = None) -> None:
        self._listener(PlannerActed(verb, text, request.commentary if request else ""))

    def first_screen(self) -> str:
        """Raises if the game cannot be played, which is before anything is spent."""
        self._tell("starts", self._game.name)
        turn = self._session.start()
        self._plays = [self._session.replay]
        return replies.of_turn(turn, whole=True)

    def answer(self, request: tools.Request) -> Said:
        try:
            return self._answer(request)
        except InputError as error:
            self._tell("is told", error.cause)
            return Said(untrusted("error", str(error)), is_error=True)

    def _answer(self, request: tools.Request) -> Said:
        match request:
            case tools.Read():
                self._tell("reads", ", ".join(request.places), request)
                return self._reading(reading.read(self._files, request.places, self._room))
            case tools.Search():
                self._tell("searches", ", ".join(request.texts), request)
                return self._reading(reading.search(self._files, request.texts, request.files))
            case tools.Play():
                self._tell("plays", counted(len(request.actions), "action"), request)
                return self._play(request)
            case tools.Write():
                return self._write(request)
            case tools.Judge():
                return self._judge(request)
        return self._run_bots(request)

    def _reading(self, text: str) -> Said:
        self._room -= len(text)
        return Said(text, "" if self._room > 0 else "You have read as much as fits. Write the plan now.")

    def _play(self, request: tools.Play) -> Said:
        session, expressions = self._session, [*map(checked_expression, request.evaluate)]
        if request.restart:
            session.rewind(0)
        before = session.act().seen
        parts = [
            replies.of_turn(session.act(*request.actions), before, whole=not (request.actions or expressions))
        ]
        self._plays = [session.replay]
        if expressions:
            parts.append(replies.of_values(expressions, session.evaluate(*expressions)))
        return Said("\n".join(parts).removesuffix(replies.TO_SAVE_A_SYMPTOM))

    def edit(self, code: str, remove: list[str]) -> tuple[list[str], list[str]]:
        """Returns the parts that were written, and those that were removed. The file is never left unusable."""
        with editing(self._game, self._own) as text:
            before = parse_plan(text.file).parts
            for name in remove:
                text.withdraw(name)
            text.propose(PlanFile("your code", code))
            after = parse_plan(text.file)
            PlanProcess(after, with_plan(self._game, text.file).config)
        self._own = text.own
        written = [
            name
            for name, part in after.parts.items()
            if name not in before or before[name].stamp != part.stamp
        ]
        removed = [name for name in before if name not in after.parts]
        forget_suspicions(self._game, written, but=self.review.real)
        forget_suspicions(self._game, removed)
        for name in (*written, *removed):
            self.review.rewritten(name)
        return written, removed

    def _write(self, request: tools.Write) -> Said:
        written, removed = self.edit(request.code, request.remove)
        self._tell("writes", ", ".join(written) or "no part", request)
        if removed:
            self._tell("removes", ", ".join(removed))
        tried = try_plan(with_current_plan(self._game), self._should_stop, self._plays, self._seconds)
        self._listener(RulesCounted(tried.results))
        self.review.sightings |= {each.symptom.signature: each for each in tried.failures}
        self.review.script_seconds = tried.script_seconds
        rules = [each for each in tried.results if each.kind == "rule"]
        applied, broke = sum(bool(each.applied) for each in rules), sum(bool(each.broke) for each in rules)
        self._tell("tries", f"{applied} of {counted(len(rules), 'rule')} applied, and {broke} broke")
        rows = tried.plan.text.split("\n")
        faults = [_quoted_line(each, rows) for each in tried.checks.faults.values()]
        return Said("\n".join([replies.of_tried(tried), *filter(None, faults)]))

    def _run_bots(self, request: tools.Request) -> Said:
        review = self.review
        if review.unjudged:
            return Said("Not run.", f"First judge {', '.join(review.unjudged)}.", is_error=True)
        if review.rounds >= MOST_ROUNDS:
            return Said("Not run.", "The bots have had their last round. Now finish.", is_error=True)
        self._tell("runs the bots", f"round {review.rounds + 1} of at most {MOST_ROUNDS}", request)
        self._session.close()
        news = review.news(review.play())
        left = f"The bots have {counted(MOST_ROUNDS - review.rounds, 'round')} left."
        return Said(news, f"Now judge {', '.join(review.unjudged)}. {left}" if review.unjudged else left)

    def _judge(self, request: tools.Judge) -> Said:
        review = self.review
        for verdict in request.verdicts:
            if finding := review.judge(verdict):
                self._listener(FindingChanged(finding))
                self._tell("judges", f"{finding.symptom.title}. {finding.triage.notes[-1]}")
        todo = [f"Still to judge: {', '.join(review.unjudged)}."] if review.unjudged else []
        if review.false:
            todo.append(
                f"Mend these, or they will be removed: {', '.join(dict.fromkeys(review.false.values()))}."
            )
        return Said("Noted.", " ".join(todo))

    def close(self) -> None:
        self._session.close()


def _quoted_line(fault: str, rows: list[str]) -> str:
    """The model has not seen the file's line numbers."""
    number = fault.split(":")[1].strip()
    if not (number.isdecimal() and 0 < int(number) <= len(rows)):
        return ""
    return untrusted("plan", f"line {number}: {rows[int(number) - 1].strip()}")
