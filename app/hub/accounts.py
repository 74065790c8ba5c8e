"""Users, games, who may do what in each, and their tokens. A token is stored only as its hash."""

import hashlib
import json
import re
import secrets
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple

from playtroupe.hub.records import Records, Row
from playtroupe.model.errors import InputError
from playtroupe.model.link import NAME_PATTERN
from playtroupe.model.text import harmless
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import BILLING, READ, WRITE

SCOPES = {"viewer": (READ,), "runner": (READ, WRITE), "member": (READ, WRITE, BILLING)}
DAY = 24 * 3600
Kind = Literal["cli", "run", "session", "invite"]
_USUAL_ACTIVE_JOBS = 3


class Caller(NamedTuple):
    user: str
    token: str
    """Its id, which is no secret."""
    roles: dict[str, str]
    """By game: those that the token is for, and that the user is still in."""
    run: int | None = None

    @property
    def scopes(self) -> list[str]:
        return sorted({scope for role in self.roles.values() for scope in SCOPES[role]})

    def may(self, scope: str, game: str) -> bool:
        return game in self.roles and scope in SCOPES[self.roles[game]]

    def require(self, scope: str, game: str) -> None:
        """A game that does not exist gets the same answer as one that is not theirs."""
        if game not in self.roles:
            raise ApiError(
                403,
                "forbidden",
                f"{self.user}'s token is not for the game {harmless(game)[:40]!r}.",
                "Check the name. If you were added to it after you logged in, log in again.",
            )
        if not self.may(scope, game):
            cause = f"{self.user} is a {self.roles[game]} of {game}, and that takes {scope}."
            raise ApiError(403, "forbidden", cause, "Ask the hub's admin for another role.")


def hashed(secret: str) -> str:
    """Tokens are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _checked_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(f"{name!r} cannot be a name.", "Use up to 40 small letters, digits, - and _.")
    return name


class Accounts:
    def __init__(self, records: Records) -> None:
        self._records = records

    def require_game(self, game: str) -> Row:
        if row := self._records.row("SELECT * FROM games WHERE id = ?", _checked_name(game)):
            return row
        raise InputError(f"There is no game {game!r}.", f"Make it: playtroupe hub admin game {game}")

    def require_user(self, user: str) -> Row:
        if row := self._records.row("SELECT * FROM users WHERE name = ?", _checked_name(user)):
            return row
        raise InputError(f"There is no user {user!r}.", f"Make one: playtroupe hub admin user {user}")

    def put_game(self, game: str, name: str | None = None, most_active_jobs: int | None = None) -> None:
        self._records.change(
            "INSERT INTO games VALUES (?1, coalesce(?2, ?1), coalesce(?3, ?4)) ON CONFLICT (id) DO UPDATE"
            " SET name = coalesce(?2, name), most_active_jobs = coalesce(?3, most_active_jobs)",
            *(_checked_name(game), name and harmless(name)[:200], most_active_jobs, _USUAL_ACTIVE_JOBS),
        )

    def put_user(self, user: str, games: Sequence[str], role: str) -> bool:
        """Returns whether the user is new."""
        with self._records.transaction():
            new = self._records.change("INSERT OR IGNORE INTO users (name) VALUES (?)", _checked_name(user))
            for game in games:
                self.require_game(game)
                self._records.change("INSERT OR REPLACE INTO members VALUES (?, ?, ?)", game, user, role)
        return bool(new)

    def remove(self, user: str, games: Sequence[str]) -> None:
        """From those games, or with none, from the hub. Their jobs and marks stay."""
        with self._records.transaction():
            self.require_user(user)
            for game in games:
                self.require_game(game)
                self._records.change("DELETE FROM members WHERE user = ? AND game = ?", user, game)
            if not games:
                for table in ("members", "tokens", "devices"):
                    self._records.change(f"DELETE FROM {table} WHERE user = ?", user)
                self._records.change("DELETE FROM users WHERE name = ?", user)

    def roles(self, user: str) -> dict[str, str]:
        rows = self._records.read("SELECT game, role FROM members WHERE user = ? ORDER BY game", user)
        return {row["game"]: row["role"] for row in rows}

    def issue(
        self,
        kind: Kind,
        user: str,
        games: Sequence[str],
        seconds: float,
        label: str = "",
        run: int | None = None,
        parent: str | None = None,
    ) -> str:
        token = f"{'' if kind == 'invite' else 'pthub_'}{secrets.token_hex(24)}"
        self._records.insert(
            "tokens",
            id=secrets.token_hex(6),
            hash=hashed(token),
            kind=kind,
            user=user,
            games=json.dumps(list(games)),
            label=harmless(label),
            expires_at=time.time() + seconds,
            run=run,
            parent=parent,
        )
        return token

    def issue_for(self, user: str, games: Sequence[str], days: float, label: str) -> str:
        """For CI, where nobody can approve a code."""
        self.require_user(user)
        roles = self.roles(user)
        if not roles or not set(games) <= roles.keys():
            game = min(set(games) - roles.keys(), default="GAME")
            raise InputError(
                f"{user} is not in {game if games else 'any game'}.",
                f"Add them: playtroupe hub admin user {user} --game {game}",
            )
        return self.issue("cli", user, games or list(roles), days * DAY, label)

    def revoke(self, token_or_user: str) -> int:
        """With the tokens of the runs that it registered."""
        return self._records.change("DELETE FROM tokens WHERE ?1 IN (id, parent, user)", token_or_user)

    def _caller(self, column: str, value: str, kind: Kind) -> Caller | None:
        query = f"SELECT * FROM tokens WHERE {column} = ? AND kind = ? AND expires_at > ?"
        if not (row := self._records.row(query, value, kind, time.time())):
            return None
        games = json.loads(row["games"])
        roles = {
            game: role for game, role in self.roles(row["user"]).items() if kind == "session" or game in games
        }
        return Caller(row["user"], row["id"], roles, row["run"])

    def holder_of(self, token: str, kind: Kind) -> Caller | None:
        return self._caller("hash", hashed(token), kind)

    def by_id(self, token_id: str) -> Caller | None:
        return self._caller("id", token_id, "cli")


def unauthorized() -> ApiError:
    return ApiError(
        401, "unauthorized", "The token is missing, expired or revoked.", "Run: playtroupe hub login"
    )
