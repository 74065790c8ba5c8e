"""The commands around personas: estimate, personas, claims, login and logout."""

import sys
from pathlib import Path
from typing import Any

import click

from playtroupe.cli.run_options import run_options
from playtroupe.cli.shared import (
    WithCommand,
    condition_options,
    json_option,
    print_document,
    print_lines,
    trust_option,
)


@click.command(cls=WithCommand)
@run_options
def estimate(as_json: bool, yes: bool, **options: Any) -> None:
    """The price of a run, without spending. Takes run's options."""
    from playtroupe import api
    from playtroupe.reports.opinions import estimate_document, estimate_lines

    price = api.estimate(**options)
    if as_json:
        print_document(estimate_document(price))
    else:
        hint = ["Add --personas to price AI players; `playtroupe personas` lists them."] * (
            not price.uses_a_model
        )
        print_lines([*estimate_lines(price), *hint])


@click.command()
@click.argument("game", required=False)
@click.option(
    "--seal",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write a folder's SHA256SUMS, which is then checked whenever it loads.",
)
@json_option
def personas(game: str | None, seal: Path | None, as_json: bool) -> None:
    """List the personas, your own included."""
    from playtroupe.jobs.personas.lineup import pack_for
    from playtroupe.model.config import CONFIG_NAME
    from playtroupe.project import packs
    from playtroupe.project.games import load_game

    if seal:
        print_lines([f"Sealed {seal} as {packs.seal(seal)}."], err=as_json)
    chosen = load_game(game) if game or Path(CONFIG_NAME).is_file() else None
    pack = pack_for(chosen, refresh=True)
    if as_json:
        listed = {name: persona.model_dump(mode="json") for name, persona in pack.personas.items()}
        print_document({"pack": pack.identity, "personas": listed, "routing": pack.routing})
    elif not seal:
        width = max(map(len, pack.personas))
        print_lines(f"{name:<{width}}  {persona.description}" for name, persona in pack.personas.items())
        print_lines(["", f"Pack {pack.identity}", f"Add your own in {packs.user_personas()}"])


@click.command()
@click.option("--job", metavar="ID", help="Only this job's.")
@click.option("--confirm", metavar="ID", help="Agree that it is a bug, which makes it a finding.")
@click.option("--dismiss", metavar="ID", help="It is not. Later personas are told that it is intended.")
@click.option("--reopen", metavar="ID", help="Take either back.")
@condition_options
@trust_option
@json_option
def claims(
    job: str | None,
    confirm: str | None,
    dismiss: str | None,
    reopen: str | None,
    after: tuple[str, ...],
    without: tuple[str, ...],
    rule: str,
    trust: bool,
    as_json: bool,
) -> None:
    """List and judge what personas suspect."""
    from playtroupe.model.reports import Conditions
    from playtroupe.model.results.opinions import ClaimStatus
    from playtroupe.project.subjects import nearest_project
    from playtroupe.proving.claims import judge_claim, stored_claims
    from playtroupe.reports.opinions import claim_document, claim_lines

    project, conditions = nearest_project(), Conditions(after, without, rule)
    if any(conditions) and not confirm:
        raise click.UsageError("--after, --without and --rule go with --confirm.")
    judgements = ((confirm, ClaimStatus.CONFIRMED), (dismiss, ClaimStatus.DISMISSED), (reopen, None))
    listed = [
        judge_claim(project, name, status, conditions, trust) for name, status in judgements if name
    ] or stored_claims(project, job)
    if as_json:
        print_document({"claims": [claim_document(claim) for claim in listed]})
    else:
        print_lines(
            [line for claim in listed for line in (*claim_lines(claim), "")][:-1]
            or ["No persona has made a claim."]
        )


@click.command()
def login() -> None:
    """Store an Anthropic API key in the system's keyring.

    The key is asked for without echo, or read from a pipe.
    """
    from playtroupe.model.secrets import KEY_VARIABLE
    from playtroupe.personas import keys

    if not keys.has_keyring():
        raise keys.no_keyring()
    keys.store_key(
        click.prompt("Anthropic API key", hide_input=True, err=True)
        if sys.stdin.isatty()
        else sys.stdin.readline()
    )
    print_lines(
        [
            "The key is in your keyring.",
            *[f"{KEY_VARIABLE} is set too, and wins."] * bool(keys.key_from_environment()),
        ]
    )


@click.command()
def logout() -> None:
    """Remove the stored key."""
    from playtroupe.model.secrets import KEY_VARIABLE
    from playtroupe.personas import keys

    print_lines(["The key is removed." if keys.forget_key() else "No key was stored."])
    if keys.key_from_environment():
        print_lines([f"{KEY_VARIABLE} is still set, and will be used."])
