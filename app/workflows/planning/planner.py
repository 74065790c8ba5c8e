"""The conversation in which a model writes a plan, from its first request to the tidied file."""

import secrets
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from playtroupe.model.errors import (
    CredentialsError,
    ExitCode,
    Interrupted,
    ModelError,
    OverBudget,
    PlaytroupeError,
    StoreError,
)
from playtroupe.model.plan import Part, Plan
from playtroupe.model.results.events import Listener, PlannerActed
from playtroupe.model.results.findings import Result
from playtroupe.model.results.money import Charge, Usage
from playtroupe.model.text import counted
from playtroupe.oracles.plan.process import PlanProcess
from playtroupe.personas.anthropic_provider import AnthropicProvider
from playtroupe.personas.budget import Budget
from playtroupe.personas.counsel import Counsel
from playtroupe.personas.forecast import BYTES_PER_TOKEN
from playtroupe.personas.provider import Conversation, Reply, Said
from playtroupe.personas.tools import Mistake, call_in
from playtroupe.project import history
from playtroupe.project.plans import with_current_plan
from playtroupe.project.shared_source import note_consent
from playtroupe.store.charges import Charges
from playtroupe.store.store import Store
from playtroupe.workflows.planning import tools
from playtroupe.workflows.planning.desk import Desk
from playtroupe.workflows.planning.quote import PLANNER, REPLY_TOKENS, Quote, conversation, opening

_MOST_CALLS, _MOST_MISTAKES, _CALLS_TO_WIND_UP = 45, 4, 4
_USUAL_TURN = Usage(output=900, cache_write=2500)
_MOST_PROMPT_TOKENS = 175_000


@dataclass(frozen=True, slots=True)
class Planned:
    plan: Plan | None
    written: tuple[str, ...]
    """The parts that are new or changed."""
    dropped: dict[str, str]
    """What the model wrote and could not stay, with the reason."""
    summary: str
    result: Result | None
    """Of the bots' last round."""
    cost_usd: float
    calls: int
    cut_short: PlaytroupeError | None = None
    cancelled: bool = False

    @property
    def exit_code(self) -> ExitCode:
        if self.cancelled:
            return ExitCode.CANCELLED
        return self.cut_short.exit_code if self.cut_short else ExitCode.CLEAN


def _likely_prompt_tokens(talk: Conversation) -> float:
    """`most_prompt_tokens` counts a token for each byte that the provider has not counted yet."""
    usages = (each.usage for each in reversed(talk.turns) if isinstance(each, Reply) and each.usage)
    counted_so_far = next((each.prompt + each.output for each in usages), 0)
    return counted_so_far + (talk.most_prompt_tokens() - counted_so_far) / BYTES_PER_TOKEN


class Planner:
    """The quote has been agreed to. `run` blocks, and raises only if nothing has been spent."""

    def __init__(self, quote: Quote, key: str, listener: Listener, should_stop: Callable[[], bool]) -> None:
        self._quote, self._key, self._listener, self._should_stop = quote, key, listener, should_stop
        self._desk = Desk(quote, listener, should_stop)
        self._dropped: dict[str, str] = {}

    def _parts(self) -> dict[str, Part]:
        plan = with_current_plan(self._quote.game).config.test_plan
        return dict(plan.parts) if plan else {}

    def _budget(self, store: Store) -> Budget:
        charges, cap = Charges(store, self._quote.game), self._quote.estimate.max_usd
        name = f"plan-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"

        def reserved(player: str, worst: float) -> None:
            with suppress(StoreError):
                charges.reserve(name, player, self._quote.model, worst)

        def charged(charge: Charge) -> None:
            with suppress(StoreError):
                charges.settle(name, charge)

        return Budget(cap, {PLANNER: cap}, charged, reserved)

    def _calls_left(self, talk: Conversation, counsel: Counsel) -> int:
        """About how many fit in the allowance, and under the cap with the last one at its worst."""
        quote, prompt = self._quote, _likely_prompt_tokens(talk)
        last = quote.price.worst_case(prompt + _USUAL_TURN.cache_write * _CALLS_TO_WIND_UP, REPLY_TOKENS)
        room = min(quote.allowance_usd, quote.estimate.max_usd - last) - counsel.cost_usd
        usual = quote.price.of_total(_USUAL_TURN._replace(cache_read=prompt))
        by_context = (_MOST_PROMPT_TOKENS - prompt) / _USUAL_TURN.cache_write
        return int(min(_MOST_CALLS - counsel.calls, by_context, room / usual if usual else _MOST_CALLS))

    def _first_words(self) -> Said:
        quote = self._quote
        if plan := quote.game.config.test_plan:
            PlanProcess(plan, quote.game.config)
        screen = self._desk.first_screen()
        text = f"{opening(quote.game, quote.sources, quote.shown)}\nThe game's first screen: {screen}"
        if quote.options.changed is not None:
            return Said(
                text,
                "Update the plan for those changes alone: mend what they outdate, and cover what they add.",
            )
        return Said(text, "Extend the plan where it is thinnest." if plan else "Write the plan.")

    def _objection(self) -> str:
        """To finishing now."""
        review = self._desk.review
        if review.unjudged:
            return f"First judge {', '.join(review.unjudged)}."
        return "" if review.rounds or not self._parts() else "First run_bots."

    def _converse(self, said: Said, counsel: Counsel) -> str:
        """Returns the model's summary."""
        talk, mistakes, has_objected = conversation(self._quote.briefing), 0, False
        while mistakes < _MOST_MISTAKES:
            talk.turns.append(said)
            left = self._calls_left(talk, counsel)
            if left < 0 and counsel.calls:
                raise OverBudget(
                    "The planner has used up its share before it was done.", "Run it again to go on."
                )
            pace = f"About {counted(max(1, left), 'call')} left."
            if left <= _CALLS_TO_WIND_UP:
                pace += " Wind up: judge what is open, and finish."
            talk.turns[-1] = said._replace(instructions=f"{said.instructions} {pace}".strip())
            if (reply := counsel.ask(talk)).stop == "too long":
                raise ModelError(
                    f"The game does not fit in the context of {counsel.model}.",
                    "Use a model with a larger one.",
                )
            try:
                request = call_in(reply, tools.TOOLS)
            except Mistake as mistake:
                said, mistakes = Said("", str(mistake), is_error=True), mistakes + 1
                continue
            if not isinstance(request, tools.Finish):
                said, mistakes = self._desk.answer(request), 0
            elif has_objected or left <= 1 or not self._objection():
                return request.summary
            else:
                said, has_objected = Said("Not done.", self._objection(), is_error=True), True
        raise ModelError(
            f"{counsel.model} gave {_MOST_MISTAKES} unusable replies in a row.", "Try another --model."
        )

    def _drop(self, reasons: dict[str, str]) -> None:
        parts = self._parts()
        if reasons := {
            name: why for name, why in reasons.items() if name in parts and parts[name].is_the_models
        }:
            self._desk.edit("", list(reasons))
            self._dropped |= reasons
            self._listener(PlannerActed("drops", ", ".join(reasons)))

    def _tidy(self) -> None:
        """What would fail every later run, or is known to raise false alarms, does not stay."""
        review = self._desk.review
        wrong = set(review.false.values()) - set(review.real.values())
        self._drop(dict.fromkeys(sorted(wrong), "the planner judged it wrong, and did not mend it"))
        file = with_current_plan(self._quote.game).plan_file
        if file and file.text != review.plan_text and not self._should_stop():
            self._listener(PlannerActed("runs the bots", "on the finished plan"))
            review.play()
        if result := review.result:
            self._drop({each.name: each.remark for each in result.plan if each.faulty})

    def _result(self) -> Result | None:
        if not (result := self._desk.review.result):
            return None
        parts, result = self._parts(), history.as_it_stands(self._quote.game, result)
        return replace(
            result,
            plan=tuple(each for each in result.plan if each.name in parts),
            findings=tuple(each for each in result.findings if each.symptom.rule_name in ("", *parts)),
        )

    def run(self) -> Planned:
        quote, before = self._quote, self._parts()
        note_consent(quote.game, quote.server, quote.sources.files)
        summary, cancelled = "", False
        cut_short: PlaytroupeError | None = None
        with (
            closing(self._desk),
            closing(Store(quote.game.project)) as store,
            closing(AnthropicProvider(self._key, quote.server)) as provider,
        ):
            said = self._first_words()
            counsel = Counsel(
                PLANNER,
                quote.model,
                quote.price,
                provider,
                self._budget(store),
                self._listener,
                self._should_stop,
            )
            try:
                try:
                    summary = self._converse(said, counsel)
                except (OverBudget, ModelError, CredentialsError) as error:
                    if not counsel.calls:
                        raise
                    cut_short = error
                self._tidy()
            except Interrupted:
                cancelled = True
            except PlaytroupeError as error:
                if not (counsel.calls or counsel.cost_usd):
                    raise
                cut_short = cut_short or error
        plan = with_current_plan(quote.game).config.test_plan
        written = (
            name
            for name, part in self._parts().items()
            if name not in before or before[name].stamp != part.stamp
        )
        return Planned(
            plan,
            tuple(written),
            self._dropped,
            summary,
            self._result(),
            counsel.cost_usd,
            counsel.calls,
            cut_short,
            cancelled,
        )
