"""Shows the engine's price, and asks the person to agree to the most that a job can cost."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from playtroupe.model.errors import InputError
from playtroupe.model.results.money import Estimate, dollars
from playtroupe.project.options import Options
from playtroupe.tui.panes.pane import Pane
from playtroupe.tui.widgets.dialogs import Question
from playtroupe.tui.widgets.key_form import ask_for_key

if TYPE_CHECKING:
    from playtroupe.jobs.personas.pricing import Consent


def price_question(estimate: Estimate) -> Question:
    most = dollars(estimate.max_usd)
    players = "\n".join(
        f"  {line.name:<22}{f'up to {dollars(line.max_usd)}' if line.model else 'free':<16}{line.model}"
        for line in estimate.lines
    )
    likely = dollars(estimate.expected_usd)
    text = f"This job can cost {most} at the most, and stops there. It should cost about {likely}."
    server = f"\n\nRequests go to {estimate.server}." if estimate.server else ""
    server += " The team's allowance pays." * estimate.hub_pays
    return Question(f"Spend up to {most}?", f"{text}\n\n{players}{server}", {"spend": f"Spend up to {most}"})


def obtain_consent(pane: Pane, options: Options, then: Callable[["Consent"], None]) -> None:
    context = pane.context

    def prepare() -> "Consent | None":
        from playtroupe.jobs.personas.authorization import offer
        from playtroupe.jobs.personas.lineup import IncompleteBrief
        from playtroupe.personas.keys import NoKey

        try:
            return offer(context.pricer(), options, context.typed_key.key)
        except NoKey:
            return None
        except IncompleteBrief as error:
            names = ", ".join(each.label.lower() for each in error.missing)
            raise InputError(
                f"Personas need more of the brief: {names}.",
                "Press 1 to fill it in, and d there for a draft.",
            ) from None

    def ask(consent: "Consent | None") -> None:
        pane.notice.clear()
        if not pane.screen.is_active or context.job_state.running:
            return
        if consent is None:
            again = partial(obtain_consent, pane, options, then)
            ask_for_key(
                pane.app,
                context.background,
                context.typed_key,
                lambda _: again(),
                "Personas need a key, and there is none.",
            )
        else:
            pane.app.push_screen(price_question(consent.estimate), lambda yes: then(consent) if yes else None)

    pane.notice.say("Working out the price…", "muted")
    pane.in_background(prepare, ask, slow=True)
