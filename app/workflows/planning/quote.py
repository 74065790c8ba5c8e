"""What the planner would send, where, and at what price. Making a quote spends nothing."""

import math
from dataclasses import dataclass

from playtroupe.jobs.personas.lineup import SUMMARY, briefing_for, pack_for, with_own_price
from playtroupe.jobs.personas.pricing import unknown_prices
from playtroupe.model.errors import CredentialsError, OverBudget
from playtroupe.model.formats.brief import FIELDS
from playtroupe.model.game import Game
from playtroupe.model.results.money import Estimate, EstimateLine, Usage, dollars
from playtroupe.model.secrets import KEY_VARIABLE
from playtroupe.model.text import counted
from playtroupe.personas import keys
from playtroupe.personas.forecast import BYTES_PER_TOKEN
from playtroupe.personas.prices import Price
from playtroupe.personas.provider import Conversation, Said, size_of
from playtroupe.personas.senses import untrusted
from playtroupe.project.options import Options
from playtroupe.project.packs import load_prices
from playtroupe.project.plans import plan_path
from playtroupe.project.sources import Sources, is_the_game
from playtroupe.workflows.planning import reading
from playtroupe.workflows.planning.instructions import for_the_planner
from playtroupe.workflows.planning.tools import TOOLS

PLANNER = "planner"
REPLY_TOKENS, MOST_TOKENS_READ = 9000, 80_000
_TURNS, _TOKENS_READ_IN_A_TURN = 12, 9000
_PLAN_TOKENS, _TURN_REPLY_TOKENS, _RESULT_TOKENS = 5000, 550, 1000
_ALLOWANCE = 1.3
"""How far over the expected price the work may go before it has to end."""


@dataclass(frozen=True, slots=True)
class Quote:
    game: Game
    options: Options
    sources: Sources
    shown: dict[str, str]
    """By path, what the first request holds. The model may ask for any other of the sources."""
    briefing: str
    model: str
    price: Price
    server: str
    estimate: Estimate
    allowance_usd: float
    """The cap is higher by the worst case of one last request."""

    @property
    def has_work(self) -> bool:
        return self.options.changed is None or bool(self.shown)

    def find_key(self) -> str | None:
        return keys.key_for(self.server, [self.model])

    def file_lines(self) -> list[str]:
        lines = []
        unasked = [each for each in self.sources.files if each not in self.shown]
        for heading, paths in (
            ("Sent to the model", list(self.shown)),
            ("Sent if it asks for them", unasked),
        ):
            if paths:
                lines.append(f"{heading} ({counted(len(paths), 'file')}):")
                for folder, inside in reading.by_folder(paths):
                    names = ", ".join(each.rpartition("/")[2] for each in inside)
                    lines.append(f"    {names}" if folder == "." else f"    {folder}/: {names}")
        if not lines:
            lines.append(f"No source will be sent: {self.sources.folder} has none that is not ignored.")
        return [
            *lines,
            "It also sees the brief, the plan and the game's screens. Ignored files and secrets stay here.",
            "Later summaries of personas on this server may read parts of the same files.",
        ]


def no_key() -> CredentialsError:
    return keys.NoKey(
        "The planner needs an Anthropic API key, and there is none.",
        f"Run `playtroupe login`, or set {KEY_VARIABLE}. With no key, a coding agent can write the plan through "
        "`playtroupe mcp`, or you can write it yourself.",
    )


def conversation(briefing: str) -> Conversation:
    system = (for_the_planner(), *filter(None, [briefing]))
    return Conversation(system, tuple(each.as_tool() for each in TOOLS), REPLY_TOKENS)


def opening(game: Game, sources: Sources, shown: dict[str, str]) -> str:
    parts = [untrusted("game", f"{game.name}, played by the {game.config.driver} driver")]
    if others := {path: text for path, text in sources.files.items() if path not in shown}:
        parts += [
            "The files that you can read, with their lengths in lines:",
            untrusted("files", reading.listing(others)),
        ]
    parts += shown.values()
    if game.plan_file:
        plan = sources.cleaned(game.plan_file.name, game.plan_file.text)
        parts += [
            "The plan so far. You can replace only the parts that are marked as proposed:",
            untrusted("plan", plan),
        ]
    return "\n".join(parts)


def _forecast(opening_tokens: float, unread_tokens: float) -> tuple[Usage, float]:
    """All of the requests together, and the last one's prompt. Each caches what is new, and reads the rest."""
    readings = math.ceil(unread_tokens / _TOKENS_READ_IN_A_TURN)
    turns = [(_TURN_REPLY_TOKENS / 2, unread_tokens / max(1, readings))] * readings
    turns += [(_PLAN_TOKENS, _RESULT_TOKENS), *[(_TURN_REPLY_TOKENS, _RESULT_TOKENS)] * (_TURNS - 1)]
    usage, cached, fresh = Usage(), 0.0, opening_tokens
    for reply, result in turns:
        usage = usage.plus(Usage(output=reply, cache_write=fresh, cache_read=cached))
        cached, fresh = cached + fresh, reply + result
    return usage, cached


def quote_for(game: Game, options: Options) -> Quote:
    plan_path(game)
    _ = game.config.test_plan  # One that cannot be parsed is refused here.
    server = keys.server_url(options.base_url)
    model = options.model or pack_for(None).routing[SUMMARY]
    keys.refuse_to_expose_a_key(server, [model])
    prices, sources = with_own_price(load_prices(), options, server), Sources(game)
    price, files = prices.of(model), sources.files
    shown = reading.whole(files) if options.changed is None else reading.changes(sources, options.changed)
    briefing = briefing_for(game, options)[1]
    told = "\n\n".join(filter(None, (briefing.told(each.name for each in FIELDS), briefing.restrictions())))
    told = f"# What the designer says\n\n{told}" if told else ""
    first = conversation(told)
    first.turns.append(Said(text := opening(game, sources, shown)))
    unread = sum(size_of(files[each]) for each in files if is_the_game(each) and each not in shown)
    most_read = MOST_TOKENS_READ if options.changed is None else 2 * _TOKENS_READ_IN_A_TURN
    usage, last_prompt = _forecast(
        (first.preamble_bytes() + size_of(text)) / BYTES_PER_TOKEN, min(most_read, unread / BYTES_PER_TOKEN)
    )
    expected = price.of_total(usage)
    allowance = _ALLOWANCE * expected
    least = price.worst_case(first.most_prompt_tokens(), REPLY_TOKENS)
    most = math.ceil(100 * (allowance + max(least, price.worst_case(last_prompt, REPLY_TOKENS)))) / 100
    if options.budget is not None and options.budget < least:
        raise OverBudget(
            f"The planner's first request alone may cost {dollars(least)}, which is over the budget.",
            f"Raise --budget. The work is expected to cost {dollars(expected)}. Nothing was spent.",
        )
    lines = sum(files[each].count("\n") + 1 for each in files if is_the_game(each))
    basis = (
        f"{counted(lines, 'line')} of code"
        if options.changed is None
        else f"{counted(len(shown), 'changed file')}"
    )
    line = EstimateLine(PLANNER, model, round(expected, 6), most, basis, Usage(*map(round, usage)))
    notes = (*unknown_prices([model], prices), f"List prices as of {prices.as_of}.")
    estimate = Estimate((line,), options.budget, "" if server == keys.ANTHROPIC_URL else server, notes)
    return Quote(game, options, sources, shown, told, model, price, server, estimate, allowance)
