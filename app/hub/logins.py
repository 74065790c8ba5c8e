"""How a person proves who they are: an invitation sets a password, and the password approves a device's code."""

import hashlib
import hmac
import json
import secrets
import threading
import time
import unicodedata

from playtroupe.hub.accounts import DAY, Accounts, Caller, hashed
from playtroupe.hub.records import Records, Row
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import DeviceCode, DeviceRequest, Grant

SHORTEST_PASSWORD, INVITE_DAYS = 10, 7
_TOKEN_SECONDS, _CODE_SECONDS, _POLL_SECONDS, _MOST_CODES = 90 * DAY, 600, 1, 1000
_FREE_TRIES, _PAUSE_SECONDS = 5, 60
_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_COST = 2**15
_HASHING = threading.Semaphore(2)  # Each takes 32 MB.


def _stretched(password: str, salt: str, cost: int = _COST) -> str:
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
    with _HASHING:
        key = hashlib.scrypt(typed, salt=salt.encode(), n=cost, r=8, p=1, maxmem=2**27)
    return f"scrypt:{cost}:{salt}:{key.hex()}"


def _tidy(code: str) -> str:
    letters = "".join(filter(str.isalnum, code.upper()))
    return f"{letters[:4]}-{letters[4:]}"


class Logins:
    def __init__(self, records: Records) -> None:
        self._records, self._accounts = records, Accounts(records)

    def invite(self, user: str) -> str:
        """It takes the place of any earlier one."""
        self._records.change("DELETE FROM tokens WHERE kind = 'invite' AND user = ?", user)
        return self._accounts.issue("invite", user, (), INVITE_DAYS * DAY)

    def invited(self, invitation: str) -> Caller:
        if caller := self._accounts.holder_of(invitation, "invite"):
            return caller
        raise ApiError(
            404, "not_found", "This link has been used, or has expired.", "Ask the admin for another."
        )

    def set_password(self, invitation: str, password: str) -> None:
        self.invited(invitation)
        if len(password) < SHORTEST_PASSWORD:
            raise ApiError(400, "weak_password", f"A password has at least {SHORTEST_PASSWORD} characters.")
        stretched = _stretched(password, secrets.token_hex(16))
        with self._records.transaction():
            user = self.invited(invitation).user
            self._records.change("UPDATE users SET password = ?, tries = 0 WHERE name = ?", stretched, user)
            self._records.change("DELETE FROM tokens WHERE user = ? AND kind IN ('invite', 'session')", user)

    def prove(self, name: str, password: str) -> str:
        """Returns the user's name. A try counts before it is checked, so that many at once gain nothing."""
        user = name.strip().lower()
        with self._records.transaction():
            row = self._records.row("SELECT * FROM users WHERE name = ?", user)
            if row and row["tries"] >= _FREE_TRIES and time.time() < row["tried_at"] + _PAUSE_SECONDS:
                raise ApiError(429, "slow_down", "There were too many wrong passwords.", "Wait a minute.")
            self._records.change(
                "UPDATE users SET tries = tries + 1, tried_at = ? WHERE name = ?", time.time(), user
            )
        known = (row and row["password"]) or f"scrypt:{_COST}::"
        _, cost, salt, _ = known.split(":")
        if not hmac.compare_digest(_stretched(password, salt, int(cost)), known):
            raise ApiError(403, "wrong_password", "That name and password do not match.")
        self._records.change("UPDATE users SET tries = 0 WHERE name = ?", user)
        return user

    def begin(self, request: DeviceRequest, hub_url: str) -> DeviceCode:
        secret, code = secrets.token_hex(24), _tidy("".join(secrets.choice(_CODE_LETTERS) for _ in range(8)))
        with self._records.transaction():
            self._records.change("DELETE FROM devices WHERE expires_at < ?", time.time())
            if self._records.value("SELECT count(*) FROM devices") >= _MOST_CODES:
                raise ApiError(429, "slow_down", "Too many logins are waiting.", "Try again in ten minutes.")
            self._records.insert(
                "devices",
                hash=hashed(secret),
                code=code,
                client=", version ".join(filter(None, (request.client, request.client_version)))
                or "an unnamed program",
                games=json.dumps(request.games),
                expires_at=time.time() + _CODE_SECONDS,
            )
        return DeviceCode(
            device_code=secret,
            user_code=code,
            verification_uri=f"{hub_url}/device",
            expires_in=_CODE_SECONDS,
            interval=_POLL_SECONDS,
        )

    def waiting(self, code: str) -> Row:
        query = "SELECT * FROM devices WHERE code = ? AND expires_at > ? AND user IS NULL AND NOT denied"
        if row := self._records.row(query, _tidy(code), time.time()):
            return row
        raise ApiError(404, "not_found", "No login is waiting with that code.", "Check it, or log in again.")

    def _games(self, device: Row, user: str) -> list[str]:
        wanted = json.loads(device["games"])
        return [game for game in self._accounts.roles(user) if game in wanted or not wanted]

    def decide(self, code: str, user: str, approve: bool) -> list[str]:
        """Returns the games that the token will be for."""
        with self._records.transaction():
            games = self._games(device := self.waiting(code), user)
            if approve and not games:
                cause = f"{user} is in no game that this login asks for."
                raise ApiError(403, "forbidden", cause, "Ask the hub's admin to add you.")
            self._records.change(
                "UPDATE devices SET user = ?, denied = ? WHERE code = ?", user, not approve, device["code"]
            )
        return games

    def poll(self, secret: str) -> Grant:
        """A code gives one token."""
        now, key = time.time(), hashed(secret)
        with self._records.transaction():
            device = self._records.row("SELECT * FROM devices WHERE hash = ? AND expires_at > ?", key, now)
            if not device:
                raise ApiError(
                    400, "expired_token", "The code has expired, or has been used.", "Log in again."
                )
            if device["denied"]:
                raise ApiError(403, "access_denied", "The login was denied on the hub's page.")
            if user := device["user"]:
                self._records.change("DELETE FROM devices WHERE hash = ?", key)
                games, roles = self._games(device, user), self._accounts.roles(user)
                return Grant(
                    token=self._accounts.issue("cli", user, games, _TOKEN_SECONDS, device["client"]),
                    games=games,
                    scopes=Caller(user, "", {game: roles[game] for game in games}).scopes,
                    expires_at=now + _TOKEN_SECONDS,
                )
            self._records.change("UPDATE devices SET polled_at = ? WHERE hash = ?", now, key)
        if now - device["polled_at"] < _POLL_SECONDS * 0.9:
            raise ApiError(429, "slow_down", "Ask less often.", retry_after=_POLL_SECONDS)
        raise ApiError(428, "authorization_pending", "The code has not been approved yet.")
