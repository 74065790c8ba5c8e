"""`playtroupe hub`. These modules are imported only when one of its commands is asked for."""

import click

from playtroupe.cli.hub.admin import admin, serve
from playtroupe.cli.hub.joining import link, login, logout, status
from playtroupe.cli.hub.sharing import brief, cancel, delete, download, findings, jobs, report, upload

COMMANDS: list[click.Command] = [
    *(serve, admin, login, logout, link, status),
    *(brief, jobs, report, findings, download, upload, cancel, delete),
]
