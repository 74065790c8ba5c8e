"""Shows the planner's price and the files that it would send, and asks."""

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from textual.message import Message

from playtroupe.model.errors import CredentialsError, PlaytroupeError
from playtroupe.model.game import Game
from playtroupe.model.results.money import dollars
from playtroupe.project.options import Options
from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.widgets.dialogs import LongQuestion
from playtroupe.tui.widgets.key_form import ask_for_key

if TYPE_CHECKING:
    from playtroupe.workflows.planning.quote import Quote

_ROUND_SECONDS = 30
_WITHOUT_A_KEY = "You or a coding agent can also write the plan, with no key."


@dataclass
class StartPlanner(Message):
    """The user has agreed to this quote."""

    quote: "Quote"
    key: str = field(repr=False)


def _planner_options(options: Options) -> Options:
    return Options(
        seconds=min(options.seconds or _ROUND_SECONDS, _ROUND_SECONDS),
        seed=options.seed,
        workers=options.workers,
        live=True,
        brief=options.brief,
        model=options.model,
        base_url=options.base_url,
        price=options.price,
        budget=options.budget,
        changed=options.changed,
    )


def _question(quote: "Quote") -> LongQuestion:
    estimate, most = quote.estimate, dollars(quote.estimate.max_usd)
    lines = [
        f"The planner can cost {most} at the most, and stops there. "
        f"It should cost about {dollars(estimate.expected_usd)}, for {estimate.lines[0].basis}.",
        f"Requests go to {quote.model} at {quote.server}.",
        "",
        *quote.file_lines(),
        "",
        *estimate.notes,
    ]
    return LongQuestion(
        f"Send these files, and spend up to {most}?",
        "\n".join(lines),
        {"spend": f"Send and spend up to {most}"},
    )


def _ask_for_key(pane: Pane, quote: "Quote | None", why: str) -> None:
    """Then starts the quote that was agreed to, or asks again."""
    context = pane.context

    def entered(_: str) -> None:
        if quote and context.typed_key.key:
            pane.post_message(StartPlanner(quote, context.typed_key.key))
        else:
            offer_the_planner(pane)

    ask_for_key(pane.app, context.background, context.typed_key, entered, why, _WITHOUT_A_KEY)


def explain_failure(pane: Pane, error: PlaytroupeError) -> None:
    """The planner did not start, so nothing has been spent."""
    if isinstance(error, CredentialsError):
        rekey = partial(_ask_for_key, pane, None, error.cause)
        pane.fail(CredentialsError(error.cause, "You can enter another key here."), rekey)
    else:
        pane.fail(error, partial(offer_the_planner, pane))


def offer_the_planner(pane: Pane) -> None:
    context = pane.context

    def prepare() -> tuple[Game, "Quote", str | None]:
        from playtroupe.personas.keys import keeps_a_key_private
        from playtroupe.workflows.planning.quote import quote_for

        game = context.game_on_disk()
        quote, typed = quote_for(game, _planner_options(context.options)), context.typed_key.key
        return game, quote, typed if typed and keeps_a_key_private(quote.server) else quote.find_key()

    def answered(quote: "Quote", key: str | None, answer: str | None) -> None:
        if answer and key is None:
            _ask_for_key(pane, quote, "The planner needs a key, and there is none.")
        elif answer and key is not None:
            pane.post_message(StartPlanner(quote, key))

    def ask(prepared: tuple[Game, "Quote", str | None]) -> None:
        pane.notice.clear()
        if not pane.screen.is_active or context.job_state.running:
            return
        context.game, quote, key = prepared
        if quote.has_work:
            pane.app.push_screen(_question(quote), partial(answered, quote, key))
        else:
            pane.notice.say(f"No source differs from {quote.options.changed}, so the planner has no work.")

    pane.notice.say("Working out the price…", "muted")
    pane.in_background(prepare, ask, slow=True)
