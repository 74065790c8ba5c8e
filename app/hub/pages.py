"""The pages for people: set a password, approve a login, list jobs and read a report."""

import json
import re
import time
from importlib.resources import files
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, StrictUndefined

from playtroupe.hub import reports
from playtroupe.hub.access import HubUrl, Paged, TheHub
from playtroupe.hub.accounts import DAY, Accounts, Caller
from playtroupe.hub.context import Hub
from playtroupe.hub.jobs import Jobs
from playtroupe.hub.ledger import Ledger
from playtroupe.hub.logins import SHORTEST_PASSWORD, Logins
from playtroupe.hub.records import Row
from playtroupe.hub.uploads import Uploads
from playtroupe.model.results.money import in_dollars
from playtroupe.model.text import harmless
from playtroupe.remote.allowlist import JOB_REPORT
from playtroupe.remote.errors import ApiError
from playtroupe.remote.wire import READ
from playtroupe.reports.html import content_policy

router = APIRouter()
_COOKIE, _SESSION_SECONDS = "playtroupe_hub", 7 * DAY
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
_ENVIRONMENT = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.filters |= {
    "dollars": in_dollars,
    "when": lambda at: time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(at)),
}
_TEMPLATE = _ENVIRONMENT.from_string((files("playtroupe.styles") / "hub.html").read_text(encoding="utf-8"))


def _page(view: str, title: str, problem: ApiError | None = None, **values: object) -> Response:
    text = harmless(_TEMPLATE.render(view=view, title=title, problem=problem, **values))
    return HTMLResponse(text, problem.status if problem else 200, {"content-security-policy": _POLICY})


def error_page(request: Request, error: ApiError) -> Response:
    if error.status == 401:
        return _page("sign-in", "Sign in", error, back=request.url.path)
    return _page("notice", "That did not work", error, text="")


def report_page(hub: Hub, job: Row) -> Response:
    """It holds a game's text, so the sandbox gives it an origin of its own: no cookie, form or request of the hub's."""
    text = reports.rendered(reports.report_in(Uploads(hub, job).require(JOB_REPORT)), "html")
    policy = f"sandbox allow-scripts; {content_policy()}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    return HTMLResponse(text, headers={"content-security-policy": policy})


async def _form(request: Request) -> dict[str, str]:
    if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise ApiError(
            403, "forbidden", "That form was sent from another site.", "Fill it in on the hub's page."
        )
    typed = dict(parse_qsl((await request.body())[:8192].decode(errors="replace")))
    return dict.fromkeys(("name", "password", "again", "code", "decision", "back"), "") | typed


def _visitor(request: Request, hub: TheHub) -> Caller:
    """The cookie only reads pages. The API never takes it."""
    if caller := Accounts(hub.reader).holder_of(request.cookies.get(_COOKIE, ""), "session"):
        return caller
    raise ApiError(401, "unauthorized", "This page is for the team.")


Form = Annotated[dict[str, str], Depends(_form)]
Visitor = Annotated[Caller, Depends(_visitor)]


def _signed_in(response: Response, hub: Hub, url: str, user: str) -> Response:
    session = Accounts(hub.records).issue("session", user, (), _SESSION_SECONDS)
    response.set_cookie(_COOKIE, session, _SESSION_SECONDS, secure=url.startswith("https:"), httponly=True)
    return response


@router.get("/invite/{invitation}")
def invitation(invitation: str, hub: TheHub) -> Response:
    user = Logins(hub.records).invited(invitation).user
    return _page("invite", "Choose a password", user=user, shortest=SHORTEST_PASSWORD)


@router.post("/invite/{invitation}")
def accept_invitation(invitation: str, form: Form, hub: TheHub, url: HubUrl) -> Response:
    user = (logins := Logins(hub.records)).invited(invitation).user
    try:
        if form["password"] != form["again"]:
            raise ApiError(400, "weak_password", "The two passwords differ.")
        logins.set_password(invitation, form["password"])
    except ApiError as problem:
        return _page("invite", "Choose a password", problem, user=user, shortest=SHORTEST_PASSWORD)
    return _page("notice", "Your password is set", text=f"Next, in a terminal: playtroupe hub login {url}")


@router.get("/device")
def device() -> Response:
    """The code is typed, never linked to: a link could be someone else's login."""
    return _page("code", "Log in a terminal")


@router.post("/device")
def decide(form: Form, hub: TheHub, url: HubUrl) -> Response:
    logins = Logins(hub.records)
    try:
        waiting = logins.waiting(form["code"])
    except ApiError as problem:
        return _page("code", "Log in a terminal", problem)
    shown = {"device": waiting, "games": json.loads(waiting["games"])}
    if not form["decision"]:
        return _page("approve", "Approve this login?", None, **shown)
    try:
        user = logins.prove(form["name"], form["password"])
        games = logins.decide(form["code"], user, approve := form["decision"] == "approve")
    except ApiError as problem:
        return _page("approve", "Approve this login?", problem, **shown)
    if not approve:
        return _page("notice", "Denied", text="That terminal gets no token.")
    text = f"That terminal can now act as {user} in {', '.join(games)}. You can go back to it."
    return _signed_in(_page("notice", "Approved", text=text), hub, url, user)


@router.post("/sign-in")
def sign_in(form: Form, hub: TheHub, url: HubUrl) -> Response:
    back = form["back"] if re.fullmatch(r"(/[A-Za-z0-9_-]+)+", form["back"]) else "/"
    try:
        user = Logins(hub.records).prove(form["name"], form["password"])
    except ApiError as problem:
        return _page("sign-in", "Sign in", problem, back=back)
    return _signed_in(RedirectResponse(back, 303), hub, url, user)


@router.post("/sign-out")
def sign_out(_: Form, visitor: Visitor, hub: TheHub) -> Response:
    Accounts(hub.records).revoke(visitor.token)
    return RedirectResponse("/", 303)


@router.get("/")
def home(visitor: Visitor, hub: TheHub) -> Response:
    games = [Accounts(hub.records).require_game(game) for game in visitor.roles]
    return _page("games", f"{visitor.user}'s games", games=games)


@router.get("/games/{game}")
def jobs(game: str, window: Paged, visitor: Visitor, hub: TheHub) -> Response:
    visitor.require(READ, game)
    name, page = Accounts(hub.records).require_game(game)["name"], Jobs(hub.records, game).page(window)
    return _page("jobs", name, game=game, page=page, balance=Ledger(hub.records, game).balance_for(visitor))


@router.get("/games/{game}/jobs/{job}")
def report(game: str, job: str, visitor: Visitor, hub: TheHub) -> Response:
    visitor.require(READ, game)
    if (row := Jobs(hub.records, game).row(job))["headline"] is None:
        return _page(
            "notice", f"Job {job}", text=f"{row['user']}'s job has no report yet. Its state: {row['state']}."
        )
    return report_page(hub, row)
