"""The model-driven players of a job: one thread a persona, the supervisor, and the summary at the end."""

import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from playtroupe.drivers import open_driver
from playtroupe.jobs.context import JobContext
from playtroupe.jobs.personas.authorization import Authorization
from playtroupe.jobs.personas.lineup import SUMMARY, SUPERVISOR
from playtroupe.jobs.personas.persona_recorder import PersonaRecorder
from playtroupe.jobs.personas.supervision import supervise
from playtroupe.model.errors import (
    CredentialsError,
    Declined,
    ExitCode,
    Interrupted,
    ModelError,
    OverBudget,
    PlaytroupeError,
    StoreError,
    ToolFault,
)
from playtroupe.model.replay import Replay
from playtroupe.model.results.balance import Balance
from playtroupe.model.results.events import player_name
from playtroupe.model.results.findings import Result
from playtroupe.model.results.money import Charge, dollars
from playtroupe.model.results.opinions import Ending, PersonaRun, Summary, Verdict
from playtroupe.model.text import counted
from playtroupe.personas import summary
from playtroupe.personas.background import Background
from playtroupe.personas.budget import Budget
from playtroupe.personas.counsel import Counsel
from playtroupe.personas.playing import Part, PersonaPlayer
from playtroupe.project.briefs import Briefs
from playtroupe.project.options import Options
from playtroupe.project.shared_source import agreed_code
from playtroupe.proving.claims import ClaimBook
from playtroupe.reports.balance import as_lines
from playtroupe.store.charges import Charges
from playtroupe.store.opinions import Opinions
from playtroupe.workers.pool import POLL_SECONDS

_GRAVEST_FIRST = (ExitCode.CREDENTIALS, ExitCode.MODEL, ExitCode.BUDGET, ExitCode.ENVIRONMENT)
_ENDINGS = {
    OverBudget: Ending.BUDGET,
    ModelError: Ending.MODEL_FAILED,
    CredentialsError: Ending.MODEL_FAILED,
    Declined: Ending.STOPPED,
}


class PersonaRunner:
    def __init__(self, context: JobContext, authorization: Authorization, options: Options) -> None:
        lineup, estimate, self._providers = authorization
        self._context, self._lineup, self._most_actions = context, lineup, options.persona_actions
        self._game = context.pool.game
        caps = {self._player(line.name): line.max_usd for line in estimate.lines}
        # The summary may also use what the players left, to read more of the play or to try again.
        self._budget = Budget(
            estimate.max_usd, caps | {SUMMARY: estimate.max_usd}, self._record, self._reserve
        )
        if caps.get(SUMMARY, 0) <= estimate.max_usd - sum(line.expected_usd for line in estimate.lines):
            self._budget.held_back = caps.get(SUMMARY, 0)
        self._claims = ClaimBook(context.store, context.pool, context.job, context.log, context.listener)
        self._answered, self._bots_done = threading.Event(), threading.Event()
        self._threads: list[threading.Thread] = []
        self._players: dict[str, PersonaPlayer] = {}
        self._runs: dict[str, PersonaRun] = {}
        self._failures: list[PlaytroupeError] = []
        self._unknown: list[Charge] = []
        self._processes_left: list[int | None] = []
        self.recorders = {
            name: PersonaRecorder(context, self._player(name), self._claims, self._answered)
            for name in lineup.personas
        }
        self.not_tested: list[str] = []
        if options.resumes:
            self._take_over(options.resumes)

    def _take_over(self, job: str) -> None:
        self._runs |= self._lineup.earlier
        for name, run in self._runs.items():
            self.recorders[name].keep(run)
        for claim in Opinions(self._context.store).claims(job):
            if self._runs.keys() & claim.personas:
                self._claims.carry_over(claim)

    def _player(self, name: str) -> str:
        return player_name(name, persona=True) if name in self._lineup.personas else name

    def _record(self, charge: Charge) -> None:
        self._unknown += [charge] * (not charge.known)
        with suppress(StoreError):
            Charges(self._context.store, self._game).settle(self._context.job, charge)

    def _reserve(self, player: str, worst_usd: float) -> None:
        model = self._lineup.models[player.rpartition(":")[2]]
        with suppress(StoreError):
            Charges(self._context.store, self._game).reserve(self._context.job, player, model, worst_usd)

    def _counsel(self, name: str, should_stop: Callable[[], bool]) -> Counsel:
        model, listener = self._lineup.models[name], self._context.listener
        price = self._lineup.prices.of(model)
        return Counsel(
            self._player(name), model, price, self._providers[name], self._budget, listener, should_stop
        )

    def _attempt(self, name: str, work: Callable[[], object]) -> tuple[Ending, str] | None:
        """How it was cut short, if it was. One player's failure leaves the others playing."""
        try:
            work()
            return None
        except Interrupted:
            return Ending.STOPPED, "It was stopped."
        except PlaytroupeError as error:
            failure = error
        except Exception:
            failure = ToolFault(f"Playtroupe itself failed.\n{traceback.format_exc()}", "Please report this.")
        self._failures.append(failure)
        self._context.log.note(f"{name}: {failure.cause} {failure.next_step}".strip())
        return _ENDINGS.get(type(failure), Ending.FAILED), failure.cause

    def _start(self, name: str, work: Callable[[], object]) -> None:
        self._threads.append(thread := threading.Thread(target=work, name=name))
        thread.start()

    @property
    def has_a_question(self) -> bool:
        return bool(self._lineup.personas and self._lineup.briefing.brief.question)

    def provenance(self) -> dict[str, str]:
        edition, record = self._lineup.edition, {"pack": self._lineup.pack.identity}
        if edition.text:
            with suppress(StoreError):
                record["brief_version"] = str(Briefs(self._game).record(edition.text))
        return record

    def begin(self, start: Replay | None) -> None:
        """Before the bots play. Raises if the key is refused. With no start, the personas wait for `wait`."""
        if start:
            self._begin_playing(start)
        if refusal := self._refusal:
            raise refusal
        if SUPERVISOR in self._lineup.models:
            counsel = self._counsel(SUPERVISOR, self._bots_done.is_set)
            work = partial(supervise, self._context, self._lineup.briefing, counsel, self._bots_done.is_set)
            self._start(SUPERVISOR, partial(self._attempt, SUPERVISOR, work))

    def _begin_playing(self, start: Replay) -> None:
        """Returns after the first reply: by then a bad key is known, and the shared prompt is in the cache."""
        self._context.switches.enrol(map(self._player, self._lineup.to_play))
        for index, name in enumerate(self._lineup.to_play):
            part = Part(
                index,
                name,
                self._lineup.pack,
                self._lineup.briefing,
                start,
                self._most_actions,
                self._lineup.earlier.get(name),
            )
            self._start(name, partial(self._play, part))
            while not index and self._threads[-1].is_alive() and not self._answered.wait(POLL_SECONDS):
                continue
            if self._refusal:
                return

    @property
    def _refusal(self) -> CredentialsError | None:
        """Set when the key was refused before any persona had played."""
        refusals = (error for error in self._failures if isinstance(error, CredentialsError))
        return None if self._answered.is_set() else next(refusals, None)

    def _play(self, part: Part) -> None:
        name, recorder = part.name, self.recorders[part.name]

        def perform() -> None:
            driver = open_driver(self._game, recorder.should_stop)
            try:
                counsel = self._counsel(name, recorder.should_stop)
                self._players[name] = PersonaPlayer(part, driver, counsel, recorder, self._context.listener)
                self._players[name].play()
            finally:
                self._processes_left.append(driver.close())

        cut_short = self._attempt(name, perform)
        run = (
            self._players[name].run
            if name in self._players
            else part.earlier or PersonaRun(name, self._lineup.models[name])
        )
        if cut_short:
            run = replace(run, ending=cut_short[0], reason=cut_short[1])
            self.not_tested.append(
                f"Persona {name} was cut short after {counted(run.actions, 'action')}: {run.ending}."
            )
        self._runs[name] = run
        recorder.keep(run)
        self._context.switches.finish(self._player(name), f"{run.ending}: {run.reason}")

    def wait(self, late_start: Replay | None = None) -> None:
        """Once the bots have ended."""
        self._bots_done.set()
        if late_start and not self._context.cancelled():
            self._begin_playing(late_start)
        for thread in self._threads:
            thread.join()

    def _summary(self, runs: list[PersonaRun], figures: Balance | None) -> Summary:
        briefing, played = self._lineup.briefing, [run for run in runs if run.actions or run.impressions]
        why, written = "no persona got to play.", []
        if any(error.exit_code is ExitCode.CREDENTIALS for error in self._failures):
            why = "the key was refused."
        elif played:
            self._budget.held_back = 0
            counsel, claims = (
                self._counsel(SUMMARY, self._context.cancelled),
                list(self._claims.claims.values()),
            )
            lines = as_lines(figures, bars=False) if figures else []
            code = {} if self._lineup.terms else agreed_code(self._game, self._lineup.server)
            known = Background([" ".join(line.split()) for line in lines if line], code)
            cut_short = self._attempt(
                SUMMARY,
                lambda: written.append(summary.write_summary(briefing, played, claims, counsel, known)),
            )
            why = f"{cut_short[0]}." if cut_short else ""
        return written[0] if written else summary.without_a_model(briefing.brief, runs, why)

    def added_to(self, result: Result) -> Result:
        runs = [self._runs[name] for name in self._lineup.personas if name in self._runs]
        written = self._summary(runs, result.balance) if self._lineup.personas else None
        if written:
            with suppress(StoreError):
                Opinions(self._context.store).save_summary(written, self._context.job)
            self.not_tested += [
                f"Criterion: {each.text}" for each in written.criteria if each.verdict is Verdict.NOT_TESTED
            ]
        if unknown := self._unknown:
            self._context.log.note(
                f"The cost includes {dollars(sum(charge.usd for charge in unknown))} for "
                f"{counted(len(unknown), 'request')} of unknown outcome, counted at the worst case."
            )
        codes = {error.exit_code for error in self._failures}
        for left in self._processes_left:
            self._context.pool.count_left(left)
        return replace(
            result,
            stats=replace(
                result.stats,
                cost_usd=round(self._budget.spent(), 6),
                persona_actions=sum(r.actions for r in runs),
            ),
            personas=tuple(runs),
            claims=tuple(self._claims.claims.values()),
            summary=written,
            not_tested=(*result.not_tested, *self.not_tested),
            notes=tuple(self._context.log.notes),
            model_exit=next((code for code in _GRAVEST_FIRST if code in codes), None),
        )
