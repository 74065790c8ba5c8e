"""The line that says how the job is going, whichever pane is in front."""

from playtroupe.model.events import Phase
from playtroupe.model.findings import Status, Stop
from playtroupe.model.money import dollars
from playtroupe.model.text import counted
from playtroupe.tui.pane import Desk
from playtroupe.tui.show import Show
from playtroupe.tui.words import Line, Span, fit, length, meter, sparkline, spread

_PHASES = {
    None: "Starting",
    Phase.CHECKING: "Trying the game",
    Phase.PLAYING: "Playing",
    Phase.PROVING: "Proving",
}
_ENDS = {
    Stop.CANCELLED: "Stopped",
    Stop.STOPPED: "Stopped",
    Stop.FAILED: "Cut short",
    Stop.UNPLAYABLE: "Unplayable",
}
_ROOMY = 120


def _state(show: Show) -> Span:
    if show.job is None:
        return (_ENDS.get(show.result.stop, "Done"), "bold") if show.result else ("Ready", "bold")
    if show.cancelled:
        return "Stopping", "bold warn"
    return ("Paused", "bold warn") if show.paused else (_PHASES[show.phase], "bold good")


def _plan(desk: Desk) -> str:
    options = desk.options
    players = [f"bots for {options.seconds:g} s"] * bool(options.seconds)
    players += [counted(len(options.personas), "persona")] * bool(options.personas) + [
        "a supervisor"
    ] * options.supervisor
    return f"{' and '.join(players) or 'nobody'}, {'price first' if options.uses_a_model else 'free'}"


def _progress(show: Show) -> tuple[float, str]:
    """The bots' time, and once that is up, the personas' actions."""
    options, seconds = show.options, show.stats.play_seconds
    most = options.persona_actions * len(options.personas)
    if most and (not options.seconds or (show.job and seconds >= options.seconds)):
        return show.persona_actions / most, f" {show.persona_actions}/{most} persona actions "
    return seconds / (options.seconds or 1), f" {seconds:.0f}/{options.seconds:g} s "


def status_line(desk: Desk, width: int) -> Line:
    show, stats, roomy = desk.show, desk.show.stats, width >= _ROOMY
    left = [(f" {fit(desk.game.name, 40 if roomy else 12).rstrip()} ", "bold key"), _state(show)]
    if not stats.actions and not show.persona_actions:
        return [*left, ("" if show.job or show.result else f"  s starts: {_plan(desk)}", "muted")]
    verified = sum(finding.is_bug for finding in show.findings.values())
    others = sum(finding.status is not Status.VERIFIED for finding in show.findings.values())
    right = [(f"{dollars(show.cost_usd)}  ", "key")] * bool(show.cost_usd)
    right += [(f"○ {others} unproven  ", "warn")] * (roomy and others > 0)
    right += [(f"● {verified} verified ", "bold bad" if verified else "muted")]
    done, clock = _progress(show)
    counts = (
        f" {counted(stats.actions, 'action')} ·" * roomy
        + f" {show.rate:,.0f}/s · {counted(stats.states, 'state')} "
    )
    counts *= bool(stats.actions) and (roomy or "persona" not in clock)
    room = width - length([*left, *right]) - len(clock + counts) - 2
    bar = min(24, room // 2)
    left += [(" ", ""), *meter(done, bar)] if bar >= 3 else []
    left += [(clock, ""), (counts, "muted")]
    if (sparks := min(40, room - max(0, bar))) >= 3 and stats.actions:
        left.append((sparkline(show.discoveries, sparks), "info"))
    return spread(left, right, width)
