"""Asks for an API key."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from playtroupe.model.errors import CredentialsError
from playtroupe.tui.background import Background
from playtroupe.tui.state.context import TypedKey
from playtroupe.tui.widgets.dialogs import Field, Form


def ask_for_key(
    app: App[Any],
    background: Background,
    typed_key: TypedKey,
    then: Callable[[str], None],
    why: str = "",
    more: str = "",
) -> None:
    """`then` is told where the key went."""
    from playtroupe.personas import keys

    def keep(answers: list[str]) -> str:
        typed_key.key = keys.checked_key(answers[0])
        try:
            keys.store_key(typed_key.key)
        except CredentialsError as error:
            return f"{error.cause} It serves until you quit."
        return "The key is in your keyring."

    text = (
        f"{why or 'The bots are free and need no key.'} {more or keys.WHAT_PERSONAS_ADD}\n\n"
        "The key goes into your system's keyring. Without one, it is kept until you quit."
    )
    form = Form(background, "API key", text, [Field("Anthropic API key", hint="sk-ant-…", secret=True)], keep)
    app.push_screen(form, lambda news: then(news) if news else None)
