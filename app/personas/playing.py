"""The loop: the persona sees the screen, makes one call, and is told what came of it."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace

from playtroupe.drivers.contract import Driver
from playtroupe.model.actions import Action, Hold, Point, Wait
from playtroupe.model.errors import ModelError
from playtroupe.model.observation import Observation
from playtroupe.model.replay import Goal, Replay
from playtroupe.model.reports import pattern_of
from playtroupe.model.results.events import Acted, Impressed, Listener
from playtroupe.model.results.opinions import (
    Claim,
    ClaimStatus,
    Criterion,
    Ending,
    Feeling,
    PersonaRun,
    Verdict,
)
from playtroupe.model.size import Size
from playtroupe.model.text import counted
from playtroupe.personas.counsel import Counsel
from playtroupe.personas.diary import Diary
from playtroupe.personas.grammar import grammars
from playtroupe.personas.packs import Pack
from playtroupe.personas.prompts import Briefing, already_reported, play_conversation
from playtroupe.personas.provider import Conversation, Said
from playtroupe.personas.quotes import FalseQuote, check_conditions, step_showing
from playtroupe.personas.seat import Closing, Recorder, Seat
from playtroupe.personas.tools import (
    PLAY_TOOLS,
    Act,
    Arguments,
    GiveUp,
    Leaving,
    Mistake,
    Note,
    ReportBug,
    call_in,
)

_CONTEXT_TOKENS, _SCREENS_IN_CONTEXT = 12_000, 2
_WARNING_SHARE, _MOST_WARNINGS = 0.8, 2
_TO_GO_ON = "You have been playing for a while. Go on from your notes."
_TO_WRITE_NOTES = (
    "After this call you will forget all but your memory notes, so put one in it: what you have learned and tried, "
    "what you mean to do next, and what you will need for the feedback questions and any success criteria."
)
_MISTAKES_IN_A_ROW, _CLOSING_TURNS = 3, 4
_LONGEST_WAIT_MS, _MOST_RIDERS = 60_000, 6


def most_turns(actions: int) -> int:
    """One for each action, and a fifth more for notes, reports and mistakes."""
    return actions + max(10, actions // 5)


def context_tokens(conversation: Conversation, size: Size) -> int:
    """A conversation that would pass this starts again from the notes."""
    return max(_CONTEXT_TOKENS, conversation.preamble_bytes() + _SCREENS_IN_CONTEXT * size.cols * size.rows)


@dataclass(frozen=True, slots=True)
class Part:
    """What one persona is to do."""

    index: int
    name: str
    pack: Pack
    briefing: Briefing
    start: Replay
    most_actions: int
    earlier: PersonaRun | None = None
    """Its run so far, if that was interrupted."""


class PersonaPlayer:
    def __init__(
        self, part: Part, driver: Driver, counsel: Counsel, recorder: Recorder, listener: Listener
    ) -> None:
        self._part, self._counsel, self._recorder, self._listener = part, counsel, recorder, listener
        self._persona, self._brief = part.pack.persona(part.name), part.briefing.brief
        self._diary = Diary(part.name, counsel.model)
        if part.earlier:
            self._diary.run = replace(part.earlier, ending=Ending.PLAYING, reason="", model=counsel.model)
        self._seat = Seat(
            driver,
            part.briefing.config,
            part.start,
            self._persona,
            part.most_actions,
            self._diary,
            recorder,
            self._show,
        )
        self._conversation = play_conversation(part.briefing, part.pack, self._persona)
        self._context = context_tokens(self._conversation, part.start.setup.size)
        self._warnings = self._notes_when_warned = 0
        self._told_of = set(part.briefing.claimed)

    @property
    def run(self) -> PersonaRun:
        run, counsel = self._diary.run, self._counsel
        return replace(
            run,
            calls=run.calls + counsel.calls,
            usage=run.usage.plus(counsel.usage),
            cost_usd=run.cost_usd + counsel.cost_usd,
        )

    def _show(self, action: Action | None, commentary: str, seen: Observation) -> None:
        part = self._part
        self._listener(
            Acted(
                part.index,
                part.name,
                self._persona.description,
                action,
                commentary,
                replace(seen, printed=""),
                persona=True,
            )
        )

    def play(self) -> None:
        """Whatever it raises, `run` holds all that happened until then."""
        try:
            self._seat.go_on() if self._part.earlier else self._seat.begin_life()
            self._converse()
        finally:
            self._seat.close()

    def _converse(self) -> None:
        seat, turns_left, mistakes = self._seat, most_turns(max(1, self._seat.actions_left)), 0
        midway = " The play so far has been done for you." * bool(self._part.start.actions)
        said = (
            self._start_afresh()
            if self._part.earlier
            else Said(f"The game is running.{midway}\n{seat.screen()}")
        )
        while turns_left and self._diary.run.ending is Ending.PLAYING:
            if turns_left <= _CLOSING_TURNS:
                seat.closing = seat.closing or Closing(Ending.OUT_OF_ACTIONS, "Its turns ran out.")
            turns_left = (min(turns_left, _CLOSING_TURNS) if seat.closing else turns_left) - 1
            self._say(said)
            seat.freeze()
            self._recorder.hold()
            self._conversation.grammars = grammars(seat.latest, self._persona.actions_per_turn)
            reply = self._counsel.ask(self._conversation)
            self._recorder.answered()
            try:
                said, mistakes = Said(self._obey(call_in(reply, PLAY_TOOLS))), 0
            except Mistake as mistake:
                said, mistakes = Said("", str(mistake), is_error=True), mistakes + 1
                if mistakes == _MISTAKES_IN_A_ROW and not seat.closing:
                    raise ModelError(
                        f"{self._counsel.model} gave {mistakes} unusable replies in a row. The last: {mistake}",
                        "Try another --model. What was found so far is kept.",
                    ) from None
                if reply.stop == "too long":
                    self._context = min(
                        self._context, int(self._conversation.most_prompt_tokens() * _WARNING_SHARE)
                    )
                if reply.stop in ("too long", "refused"):
                    said = self._start_afresh()
            self._recorder.keep(self.run)
        if self._diary.run.ending is Ending.PLAYING and seat.closing:
            self._end(*seat.closing)

    def _start_afresh(self) -> Said:
        self._conversation, self._warnings = replace(self._conversation, turns=[]), 0
        self._told_of = set(self._part.briefing.claimed)
        return Said(f"{self._diary.recap()}\n{self._seat.screen()}", _TO_GO_ON)

    def _others_claims(self) -> str:
        standing = (each for each in self._recorder.claims() if each.status is not ClaimStatus.DROPPED)
        titles = [
            each.title[:200]
            for each in standing
            if self._part.name not in each.personas and each.title not in self._told_of
        ]
        self._told_of.update(titles)
        return already_reported(titles, self._persona)

    def _say(self, said: Said) -> None:
        conversation, seat = self._conversation, self._seat
        length = replace(conversation, turns=[*conversation.turns, said]).most_prompt_tokens()
        status = f"{counted(seat.actions_left, 'action')} left."
        if seat.closing:
            status = (
                f"Play is over. {seat.closing.reason} Note any last criterion, then call finish or give_up."
            )
        elif self._warnings and (
            len(self._diary.run.memory) > self._notes_when_warned
            or length > self._context
            or self._warnings == _MOST_WARNINGS
        ):
            # What the last call brought may be more than the screen now shows.
            fresh = self._start_afresh()
            said = Said(
                f"{said.text}\n{fresh.text}".strip(), f"{said.instructions} {fresh.instructions}".strip()
            )
        elif conversation.turns and length > self._context * _WARNING_SHARE:
            self._warnings, self._notes_when_warned = self._warnings + 1, len(self._diary.run.memory)
            status += f" {_TO_WRITE_NOTES}"
        picture = (
            seat.picture()
            if self._counsel.takes_pictures and self._persona.reads != "screen-reader"
            else None
        )
        instructions = "\n".join(filter(None, (said.instructions, self._others_claims(), status)))
        self._conversation.turns.append(said._replace(instructions=instructions, picture=picture))

    def _obey(self, call: Arguments) -> str:
        match call:
            case Act():
                return self._act(call)
            case Note():
                return self._note(call)
            case ReportBug():
                return self._report(call)
        assert isinstance(call, Leaving)
        answers = tuple(zip(self._brief.feedback_questions, call.answers, strict=False))
        self._diary.run = replace(self._diary.run, answers=answers)
        ending, closing = Ending.GAVE_UP if isinstance(call, GiveUp) else Ending.FINISHED, self._seat.closing
        self._end(closing.ending if closing and closing.ending is not Ending.GAVE_UP else ending, call.reason)
        return ""

    def _end(self, ending: Ending, reason: str) -> None:
        self._diary.run = replace(self._diary.run, ending=ending, reason=reason)
        if ending is Ending.GAVE_UP:
            self._listener(Impressed(self._diary.feel(Feeling.QUIT, reason)))

    def _act(self, call: Act) -> str:
        if self._seat.closing and not (call.notes or call.bugs):
            raise Mistake("No more actions can be played.")
        most, seen = self._persona.actions_per_turn, self._seat.latest
        actions = [move.action(self._persona.odd_input) for move in call.actions[:most]]
        if refused := [action for action in actions if not self._recorder.allow(action, seen)]:
            raise Mistake(f"{refused[0]} is not allowed in this playtest, so nothing was played.")
        if not seen.scene and (odd := [action for action in actions if isinstance(action, Hold | Point)]):
            raise Mistake(f"This game cannot {odd[0]}, so nothing was played.")
        if not seen.scene and any(isinstance(each, Wait) and each.ms > _LONGEST_WAIT_MS for each in actions):
            raise Mistake(f"wait: give milliseconds, up to {_LONGEST_WAIT_MS}.")
        excess = f"Only the first {most} actions were taken.\n" * (len(call.actions) > most)
        riders = [*map(self._note, call.notes[:_MOST_RIDERS]), *map(self._report, call.bugs[:_MOST_RIDERS])]
        if self._seat.closing:
            return "\n".join([*riders, "No more actions were played."])
        return "\n".join([*riders, excess + self._seat.play(actions, " ".join(call.commentary.split()))])

    def _note(self, call: Note) -> str:
        diary, criteria = self._diary, self._brief.success_criteria
        if call.kind == "memory":
            diary.remember(call.text)
        elif not call.kind.startswith("criterion"):
            step = call.step
            with suppress(FalseQuote):
                step = step_showing(call.quote, diary.run.moments, step) if call.quote else step
            self._listener(Impressed(diary.feel(Feeling(call.kind), call.text, step)))
        elif "success_criteria" in self._persona.not_told:
            return "Not noted: you were given no criteria."
        elif not 1 <= call.criterion <= len(criteria):
            return f"Not noted: criterion is a number from 1 to {len(criteria)}."
        else:
            try:
                step = step_showing(call.quote, diary.run.moments, call.step)
            except FalseQuote as why:
                return f"Not noted: {why}."
            verdict = Verdict.MET if call.kind == "criterion_met" else Verdict.NOT_MET
            diary.settle(
                Criterion(criteria[call.criterion - 1], verdict, self._part.name, step, call.quote, call.text)
            )
        return "Noted."

    def _report(self, call: ReportBug) -> str:
        diary = self._diary
        name = hashlib.sha256(f"{call.title}\0{call.quote}".encode()).hexdigest()
        claim = Claim(
            name,
            (self._part.name,),
            call.title,
            call.expected,
            call.observed,
            call.quote,
            diary.step,
            ClaimStatus.DROPPED,
            after=tuple(filter(None, call.after)),
            without=tuple(filter(None, call.without)),
        )
        try:
            step = step_showing(call.quote, diary.run.moments, call.step)
            check_conditions(claim, diary.run.moments[: step + 1])
        except FalseQuote as why:
            claim = replace(claim, reason=str(why))
        else:
            replay = replace(
                diary.run.replay_to(step),
                expects=Goal(call.title, pattern_of(call.quote).pattern, at_end=True),
            )
            claim = replace(claim, step=step, replay=replay, status=ClaimStatus.UNCHECKED)
            if step in diary.crashed_at:
                claim = replace(
                    claim,
                    status=ClaimStatus.DROPPED,
                    reason="an oracle caught that step, so it is tried as a finding",
                )
        claim = self._recorder.judge(replace(claim, screen=diary.run.moments[claim.step].screen))
        diary.reported.append(call.title)
        return f"Not recorded: {claim.reason}." if claim.status is ClaimStatus.DROPPED else "Recorded."
