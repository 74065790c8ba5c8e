"""The report as one HTML file that loads nothing, and runs no script but its own."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from playtroupe.model.results.coverage import share
from playtroupe.model.results.money import dollars
from playtroupe.model.results.opinions import DISCLAIMER
from playtroupe.model.text import counted, harmless
from playtroupe.reports import balance, drawings, trails
from playtroupe.reports.alike import told_apart
from playtroupe.reports.model import Report


def _asset(name: str) -> str:
    return (files("playtroupe.styles") / name).read_text(encoding="utf-8")


def content_policy() -> str:
    script = base64.b64encode(hashlib.sha256(_asset("report.js").encode()).digest()).decode()
    return f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script}'"


def html(report: Report) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"dollars": dollars, "counted": counted}
    environment.loader = FunctionLoader(_asset)
    script = _asset("report.js")
    page = environment.from_string(_asset("report.html")).render(
        report=report,
        source=report._source,
        share=share,
        zip=zip,
        tags=told_apart(report.findings),
        trail_picture=lambda trail: base64.b64encode(
            trails.trail_picture(trail.visits, trail.deaths)
        ).decode(),
        legend=trails.LEGEND,
        drawings=drawings,
        words=balance,
        disclaimer=DISCLAIMER,
        css=Markup(_asset("report.css")),
        script=Markup(script),
        policy=Markup(content_policy()),
    )
    return harmless(page)
