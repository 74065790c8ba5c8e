"""What personas suspect. A claim waits for a person's judgement, and confirming it makes it a finding."""

from textual.binding import Binding

from playtroupe.model.reports import Conditions
from playtroupe.model.results.events import ClaimChanged, Event
from playtroupe.model.results.opinions import Claim, ClaimStatus
from playtroupe.project import history, timeline
from playtroupe.proving.claims import judge_claim
from playtroupe.tui.panes.finding_text import screen_paras, step_paras
from playtroupe.tui.panes.list_pane import TO_DETAILS, ListPane
from playtroupe.tui.panes.pane import Visit
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.widgets.page import GAP, Para, labelled, say, section
from playtroupe.tui.words import Line, fit

_EMPTY = "No persona has made a claim.\nA claim is a bug that an AI player suspects. Press 2 to add personas."
_LOOKS = {
    ClaimStatus.REPRODUCED: ("? to judge", "warn"),
    ClaimStatus.UNCHECKED: ("? unchecked", "warn"),
    ClaimStatus.CONFIRMED: ("● confirmed", "bad"),
    ClaimStatus.DISMISSED: ("- intended", "muted"),
    ClaimStatus.DROPPED: ("✘ dropped", "muted"),
}


def _row(claim: Claim, width: int) -> Line:
    word, tone = _LOOKS[claim.status]
    return [
        (fit(word, 13), tone),
        (fit(claim.title, width - 31), ""),
        (" " + fit(", ".join(claim.personas), 17), "muted"),
    ]


def claim_paras(claim: Claim) -> list[Para]:
    only = str(Conditions(claim.after, claim.without))
    return [
        say(claim.title, "bold"),
        say(": ".join(filter(None, (claim.status.wording, claim.reason))), _LOOKS[claim.status][1]),
        GAP,
        labelled("Expected", claim.expected),
        labelled("Observed", claim.observed),
        labelled("Quote", claim.quote),
        *[labelled("Only", only)] * bool(only),
        *[labelled("Finding", claim.finding)] * bool(claim.finding),
        labelled("From", f"{', '.join(claim.personas)}. It is a model's opinion."),
        *section("Steps", step_paras(claim.replay) if claim.replay else []),
        *section("Screen", screen_paras(claim.screen)),
    ]


class ClaimsPane(ListPane[Claim]):
    HEADING = "Claims"
    ABOUT = (
        "A claim is a model's opinion. Its quote has been checked against the screens and replayed with no "
        "model, and only you can say whether it is a bug. Later personas are told of those that you call intended."
    )
    BINDINGS = [
        Binding(
            "c",
            "judge('confirmed')",
            "Confirm",
            tooltip="Confirm: it is a bug. It is shrunk, and becomes a finding",
        ),
        Binding("i", "judge('dismissed')", "Intended", tooltip="Dismiss it as intended"),
        Binding("u", "judge('')", "Undo", tooltip="Take your judgement back"),
        Binding("t", "travel", "Step through", tooltip="Time travel: step through it"),
        TO_DETAILS,
    ]

    def __init__(self, context: GameContext) -> None:
        super().__init__(context, _row, _EMPTY)

    def hear(self, event: Event | None) -> None:
        if self.display and (event is None or isinstance(event, ClaimChanged)):
            self.reload()

    def reload(self) -> None:
        job = self.context.reopened.job if self.context.reopened else None

        def loaded(claims: list[Claim]) -> None:
            self.rows.put(
                sorted(claims, key=lambda claim: claim.status is ClaimStatus.DROPPED), lambda claim: claim.id
            )
            self.rows.border_title = f"Claims ({len(claims):,})" + (f" · job {job}" if job else "")
            self.show_details(keep_place=True)

        self.in_background(lambda: history.claims(self.context.game, job), loaded)

    def describe(self, item: Claim) -> list[Para]:
        return claim_paras(item)

    def can(self, action: str) -> bool:
        claim = self.rows.current
        return claim is not None and (
            claim.replay is not None if action == "travel" else claim.status is not ClaimStatus.DROPPED
        )

    def action_judge(self, name: str) -> None:
        def judged(claim: Claim) -> None:
            self.notice.done(
                f"{claim.id}: {claim.status.wording}."
                + f" It is finding {claim.finding}; 4 shows it." * bool(claim.finding)
            )
            self.reload()

        def judge() -> Claim:
            game, judgement = self.context.game, ClaimStatus(name) if name else None
            assert claim is not None
            return judge_claim(
                game.project, claim.id, judgement, trusted=game.trusted, should_stop=self.context.should_stop
            )

        if claim := self.rows.current:
            if name == ClaimStatus.CONFIRMED:
                self.notice.say("Proving and shrinking it…", "muted")
            self.in_background(judge, judged, slow=name == ClaimStatus.CONFIRMED)

    def action_travel(self) -> None:
        if (claim := self.rows.current) and (replay := claim.replay):
            self.in_background(
                lambda: timeline.adopt(self.context.game, replay, timeline.CLAIM, claim.title),
                lambda run: self.post_message(Visit("timeline", run)),
            )
