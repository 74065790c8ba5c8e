"""The commands that connect a person and a project to a hub."""

import os
import socket
from contextlib import suppress

import click

from playtroupe import __version__
from playtroupe.cli.shared import json_option, print_document, print_lines, to_the_minute
from playtroupe.model.errors import CredentialsError, InputError, PlaytroupeError, UsageError
from playtroupe.model.results.money import in_dollars
from playtroupe.model.text import counted

_url_argument = click.argument("url", required=False)


def _address(given: str | None) -> str:
    from playtroupe.remote.tokens import URL_VARIABLE, checked_url
    from playtroupe.team.linking import link_of, linked_game, nearest_config

    if not given:
        with suppress(InputError):
            nearest_config()
            given = link_of(linked_game()).url
    if url := given or os.environ.get(URL_VARIABLE):
        return checked_url(url)
    raise UsageError(
        "No project here is linked to a hub.", "Give the hub's address, like https://hub.example.com."
    )


@click.command()
@_url_argument
@click.option("--game", "games", multiple=True, metavar="GAME", help="For this game only. Repeatable.")
def login(url: str | None, games: tuple[str, ...]) -> None:
    """Log in to a hub, by default this project's, with a code that you approve on its page."""
    from playtroupe.model.schema import validated
    from playtroupe.remote import tokens, wire
    from playtroupe.remote.client import Client
    from playtroupe.remote.transport import Transport

    def show(code: wire.DeviceCode) -> None:
        print_lines(
            [f"Open {url}/device and enter this code: {code.user_code}", "Waiting for your approval…"]
        )

    url = _address(url)
    fields = {
        "client": f"Playtroupe on {socket.gethostname()}",
        "client_version": __version__,
        "games": games,
    }
    with Client(Transport(url)) as hub:
        hub.versions()
        grant = hub.log_in(validated(wire.DeviceRequest, fields, "The login"), show)
    earlier, kept = tokens.stored(url), tokens.keep(url, grant.token)
    if earlier:
        with suppress(PlaytroupeError), Client(Transport(url, earlier.token)) as hub:
            hub.revoke()
    where = (
        "your keyring" if kept.source == "keyring" else f"{tokens.token_file(url)}, since there is no keyring"
    )
    lines = [f"Logged in to {url} for {', '.join(grant.games)}.", f"The token is in {where}."]
    print_lines(
        [*lines, *["PLAYTROUPE_HUB_TOKEN is set too, and wins."] * bool(tokens.from_environment(url))]
    )


@click.command()
@_url_argument
def logout(url: str | None) -> None:
    """Revoke your token on the hub, and delete it here."""
    from playtroupe.remote import tokens
    from playtroupe.remote.client import Client
    from playtroupe.remote.errors import ApiError
    from playtroupe.remote.transport import Transport

    if credential := tokens.stored(url := _address(url)):
        tokens.forget(url)
        try:
            with Client(Transport(url, credential.token)) as hub:
                hub.revoke()
        except ApiError as error:
            if error.code != "unauthorized":
                cause = f"The token is deleted here, but not revoked. {error.cause}"
                raise CredentialsError(cause, "The hub's admin can revoke it.") from None
    print_lines([f"Logged out of {url}." if credential else f"No token for {url} was stored."])
    print_lines(["PLAYTROUPE_HUB_TOKEN is still set, and will be used."] * bool(tokens.from_environment(url)))


@click.command()
@click.argument("url")
@click.argument("game")
def link(url: str, game: str) -> None:
    """Link this project to a game on a hub, in playtroupe.toml."""
    from playtroupe.project.games import load_game
    from playtroupe.remote.client import Client
    from playtroupe.team.linking import nearest_config, write_link

    load_game(config := nearest_config())
    with Client.logged_in(url) as hub:
        if game not in (games := [each.id for each in hub.whoami().games]):
            raise CredentialsError(
                f"Your token is for {', '.join(games) or 'no game'}, and not for {game!r}.",
                "Check the name. If you were added to it after you logged in, log in again.",
            )
    write_link(config, hub.url, game)
    print_lines(
        [f"Linked to {game} on {hub.url}. Jobs here are now shared.", f"Commit {config.name} for the team."]
    )


@click.command()
@click.option("--ledger", is_flag=True, help="Also list every grant, charge and refund.")
@json_option
def status(ledger: bool, as_json: bool) -> None:
    """Show who you are on the project's hub, its allowance, and what is still to upload."""
    from playtroupe.team import delivery
    from playtroupe.team.linking import client_for, linked_game

    with client_for(game := linked_game()) as hub:
        user, summary, entries = hub.whoami().user, hub.summary(), hub.ledger() if ledger else []
    waiting = delivery.waiting(game)
    if as_json:
        fields = {"url": hub.url, "game": hub.game, "user": user, "waiting": waiting} | summary.model_dump()
        print_document(fields | ({"ledger": [entry.model_dump() for entry in entries]} if ledger else {}))
        return
    brief = f"brief version {summary.brief_version}" if summary.brief_version else "no brief"
    jobs = f"{counted(summary.jobs, 'job')}, {summary.active_jobs} running"
    lines = [
        f"{user} in {summary.name}: {hub.url}/games/{hub.game}",
        f"{jobs}; {counted(summary.findings, 'finding')}; {brief}.",
    ]
    if summary.balance_cents is not None:
        lines.append(f"The allowance has {in_dollars(summary.balance_cents)}.")
    lines += [f"Not uploaded yet: {counted(len(waiting), 'job')}. Run: playtroupe hub upload"] * bool(waiting)
    for entry in reversed(entries):
        when = to_the_minute(entry.at)
        lines.append(
            f"{when}  {entry.kind:<7}{in_dollars(entry.cents):>10}  {entry.job or ''} {entry.note}".rstrip()
        )
    print_lines(lines)
