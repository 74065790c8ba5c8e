"""The commands for the machine that the hub runs on."""

import json
import time
from contextlib import closing
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING

import click

from playtroupe.cli.shared import json_option, print_document, print_lines
from playtroupe.model.errors import InputError, UsageError
from playtroupe.model.results.money import in_dollars
from playtroupe.model.text import counted

if TYPE_CHECKING:
    from playtroupe.hub.records import Records

_PORT = 8765
_data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="PLAYTROUPE_HUB_DATA",
    show_envvar=True,
    metavar="DIR",
    help="The hub's folder. By default, in the user's data folder.",
)
_games_option = click.option("--game", "games", multiple=True, metavar="GAME", help="Repeatable.")
_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@_data_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=_PORT, show_default=True, metavar="N")
@click.option("--tls", type=_PEM, nargs=2, metavar="CERT KEY", help="Serve HTTPS.")
@click.option("--public-url", metavar="URL", help="The address that the team uses, if it is another.")
@click.option("--upstream", metavar="URL", help="A model server other than Anthropic's.")
@click.option(
    "--silence",
    type=click.FloatRange(0.1, 10**6),
    default=1800,
    metavar="SECONDS",
    help="After this long with no heartbeat, a run is interrupted.  [default: 1800]",
)
@click.option("--min-version", default="0.1.0", metavar="X.Y.Z", help="Refuse jobs from an older Playtroupe.")
def serve(
    data: Path | None,
    host: str,
    port: int,
    tls: tuple[Path, Path] | None,
    public_url: str | None,
    upstream: str | None,
    silence: float,
    min_version: str,
) -> None:
    """Run a hub. It uses ANTHROPIC_API_KEY, or the stored key, for the team's personas."""
    import re
    from importlib.util import find_spec

    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError(
            "Serving a hub needs FastAPI and uvicorn, which are not installed.",
            "Install Playtroupe with its hub extra: pip install '.[hub]' in its folder.",
        )
    from playtroupe.hub import server
    from playtroupe.hub.context import Settings
    from playtroupe.personas import keys
    from playtroupe.remote.tokens import checked_url

    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,2}", min_version):
        raise UsageError(f"{min_version!r} is not a version.", "Write it like 0.1.0.")
    models, key = keys.server_url(upstream), keys.find_key() or ""
    if key and not keys.keeps_a_key_private(models):
        raise UsageError(
            f"The key would travel to {models} unencrypted.", "Use https, or a tunnel to localhost."
        )

    def announce(url: str, folder: Path) -> None:
        keyless = not key and models == keys.ANTHROPIC_URL
        personas = (
            "There is no API key, so only bots' jobs are taken." if keyless else f"Personas go to {models}."
        )
        print_lines([f"The hub is at {url}", f"Its data is in {folder}. {personas}"])

    settings = Settings(
        data, checked_url(public_url) if public_url else "", models, key, silence, min_version
    )
    server.serve(settings, host, port, tls, announce)


@click.group()
@_data_option
@click.pass_context
def admin(context: click.Context, data: Path | None) -> None:
    """Make games, users and allowances, on the hub's machine. The hub may be running."""
    context.obj = data


def _records() -> "Records":
    from playtroupe.hub.records import Records

    context = click.get_current_context()
    return context.with_resource(closing(Records(context.obj)))


@admin.command()
@click.argument("game")
@click.option("--name", metavar="TEXT", help="As people see it.")
@click.option("--max-active-jobs", type=click.IntRange(1, 10_000), metavar="N", help="At first, 3.")
def game(game: str, name: str | None, max_active_jobs: int | None) -> None:
    """Make a game, or change one."""
    from playtroupe.hub.accounts import Accounts

    (accounts := Accounts(_records())).put_game(game, name, max_active_jobs)
    most = counted(accounts.require_game(game)["most_active_jobs"], "job")
    print_lines([f"The game {game} may run {most} at once."])


@admin.command()
@click.argument("user")
@_games_option
@click.option(
    "--role",
    type=click.Choice(["member", "runner", "viewer"]),
    default="member",
    help="In those games. A runner does not see the balance, and a viewer only reads.  [default: member]",
)
@click.option("--invite", is_flag=True, help="Print a new link for setting the password.")
def user(user: str, games: tuple[str, ...], role: str, invite: bool) -> None:
    """Make a user, or add one to games. A new user gets a link for setting a password."""
    from playtroupe.hub.accounts import Accounts
    from playtroupe.hub.logins import INVITE_DAYS, Logins

    accounts = Accounts(records := _records())
    new = accounts.put_user(user, games, role)
    roles = ", ".join(f"a {role} of {game}" for game, role in accounts.roles(user).items())
    print_lines([f"{user} is {roles or 'in no game yet'}."])
    if new or invite:
        url = records.setting("url") or f"http://127.0.0.1:{_PORT}"
        print_lines([f"Send them this link. It sets their password, once, within {INVITE_DAYS} days:"])
        click.echo(f"{url}/invite/{Logins(records).invite(user)}")


@admin.command()
@click.argument("user")
@_games_option
def remove(user: str, games: tuple[str, ...]) -> None:
    """Take a user out of games, or with none named, off the hub."""
    from playtroupe.hub.accounts import Accounts

    Accounts(_records()).remove(user, games)
    print_lines([f"{user} is no longer {'in ' + ', '.join(games) if games else 'on the hub'}."])


@admin.command(context_settings={"ignore_unknown_options": True})
@click.argument("game")
@click.argument("usd")
@click.option("--note", default="", metavar="TEXT", help="For the ledger.")
def allowance(game: str, usd: str, note: str) -> None:
    """Add US dollars to a game's allowance. A negative amount takes some back."""
    from playtroupe.hub.ledger import Ledger

    try:
        cents = Decimal(usd.removeprefix("$")) * 100
        if abs(cents) > 10**9 or cents % 1:
            raise InvalidOperation
    except ArithmeticError:
        raise UsageError(f"{usd!r} is not an amount in whole cents.", "Write it like 25, or 12.50.") from None
    (ledger := Ledger(_records(), game)).grant(int(cents), note)
    print_lines([f"The allowance of {game} has {in_dollars(ledger.balance())}."])


@admin.command()
@click.argument("user")
@_games_option
@click.option(
    "--days", type=click.FloatRange(0, 3650, min_open=True), default=365, metavar="N", help="[default: 365]"
)
@click.option("--label", default="CI", metavar="TEXT", help="What it is for.")
def token(user: str, games: tuple[str, ...], days: float, label: str) -> None:
    """Print a token for CI. It cannot be shown again."""
    from playtroupe.hub.accounts import Accounts

    click.echo(Accounts(_records()).issue_for(user, games, days, label))
    print_lines(["Set PLAYTROUPE_HUB_TOKEN to that, and PLAYTROUPE_HUB_URL to the hub's address."], err=True)


@admin.command()
@click.argument("which", metavar="TOKEN_ID_OR_USER")
def revoke(which: str) -> None:
    """Revoke a token, or all of a user's."""
    from playtroupe.hub.accounts import Accounts

    if not (count := Accounts(_records()).revoke(which) if which.isascii() else 0):
        raise InputError("No token has that id or user.", "`playtroupe hub admin show` lists them.")
    print_lines([f"Revoked {counted(count, 'token')}."])


@admin.command()
@json_option
def show(as_json: bool) -> None:
    """List the games, users and tokens."""
    from playtroupe.hub.accounts import Accounts
    from playtroupe.hub.ledger import Ledger

    records = _records()
    games = {
        name: Ledger(records, name).balance() for (name,) in records.read("SELECT id FROM games ORDER BY id")
    }
    users = {
        name: Accounts(records).roles(name)
        for (name,) in records.read("SELECT name FROM users ORDER BY name")
    }
    query = "SELECT id, user, games, label, expires_at FROM tokens WHERE kind = 'cli' AND expires_at > ?"
    tokens = [dict(row) | {"games": json.loads(row["games"])} for row in records.read(query, time.time())]
    if as_json:
        print_document(
            {"data": str(records.folder), "balances_cents": games, "users": users, "tokens": tokens}
        )
        return
    lines = [
        f"data   {records.folder}",
        *(f"game   {name}: {in_dollars(cents)}" for name, cents in games.items()),
    ]
    for name, roles in users.items():
        lines.append(
            f"user   {name}: {', '.join(f'{role} of {game}' for game, role in roles.items()) or 'in no game'}"
        )
    for each in tokens:
        until = time.strftime("%Y-%m-%d", time.localtime(each["expires_at"]))
        lines.append(
            f"token  {each['id']}: {each['user']}, {', '.join(each['games'])}, until {until}, {each['label']}"
        )
    print_lines(lines)
