"""The key and the price. No job calls a model unless the person has said yes to the most that it can cost."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import App

from playtroupe.model.errors import CredentialsError, InputError
from playtroupe.model.game import Game
from playtroupe.model.money import Estimate, dollars
from playtroupe.tui.dialogs import Field, Form, Question
from playtroupe.tui.errands import Errands

if TYPE_CHECKING:
    from playtroupe.jobs.options import Options
    from playtroupe.jobs.pricing import Consent, Pricer
    from playtroupe.tui.pane import Desk, Pane


@dataclass
class Wallet:
    key: str | None = field(default=None, repr=False)
    """Typed here. It serves until the app ends, in place of any other."""


def ask_for_key(
    app: App[Any], errands: Errands, wallet: Wallet, then: Callable[[str], None], why: str = ""
) -> None:
    """`then` is told where the key went."""
    from playtroupe.personas import keys

    def keep(answers: list[str]) -> str:
        wallet.key = keys.checked_key(answers[0])
        try:
            keys.store_key(wallet.key)
        except CredentialsError as error:
            return f"{error.cause} It serves until you quit."
        return "The key is in your keyring."

    text = (
        f"{why or 'The bots are free and need no key.'} {keys.WHAT_PERSONAS_ADD}\n\n"
        "The key goes into your system's keyring. Without one, it is kept until you quit."
    )
    form = Form(errands, "API key", text, [Field("Anthropic API key", hint="sk-ant-…", secret=True)], keep)
    app.push_screen(form, lambda news: then(news) if news else None)


class Till:
    """One game's pricer. Its first estimate plays for a moment, so callers take turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pricer: tuple[Game, Pricer] | None = None

    def quote(self, desk: "Desk", options: "Options") -> "Consent":
        from playtroupe.jobs.pricing import Consent, Pricer

        with self._lock:
            if self._pricer is None or self._pricer[0] != desk.game:
                self._pricer = (desk.game, Pricer(desk.game, desk.should_stop))
            return Consent(self._pricer[1], self._pricer[1].estimate(options), desk.wallet.key)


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


def obtain_consent(pane: "Pane", options: "Options", then: Callable[["Consent"], None]) -> None:
    desk = pane.desk

    def prepare() -> "Consent | None":
        from playtroupe.jobs.casting import casting_for

        casting = casting_for(desk.game, options)
        if casting.personas and (missing := casting.edition.brief.missing("personas")):
            names = ", ".join(each.label.lower() for each in missing)
            raise InputError(
                f"Personas need more of the brief: {names}.",
                "Press 1 to fill it in, and d there for a draft.",
            )
        return desk.till.quote(desk, options) if desk.wallet.key or casting.find_key() is not None else None

    def ask(consent: "Consent | None") -> None:
        pane.notice.clear()
        if not pane.screen.is_active or desk.show.job:
            return
        if consent is None:
            again = partial(obtain_consent, pane, options, then)
            ask_for_key(
                pane.app,
                desk.errands,
                desk.wallet,
                lambda _: again(),
                "Personas need a key, and there is none.",
            )
        else:
            pane.app.push_screen(price_question(consent.estimate), lambda yes: then(consent) if yes else None)

    pane.notice.say("Working out the price…", "muted")
    pane.errand(prepare, ask, slow=True)
