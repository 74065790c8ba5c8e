"""The line that says how the job is going, whichever pane is in front."""

from playtroupe.model.results.coverage import share
from playtroupe.model.results.events import Phase
from playtroupe.model.results.findings import Stop
from playtroupe.model.results.money import dollars
from playtroupe.model.text import counted
from playtroupe.tui.state.context import GameContext
from playtroupe.tui.state.job_state import JobState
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


def _state(job_state: JobState) -> Span:
    if not job_state.running:
        return (_ENDS.get(job_state.result.stop, "Done"), "bold") if job_state.result else ("Ready", "bold")
    if job_state.cancelled:
        return "Stopping", "bold warn"
    if job_state.planning:
        return "Planning", "bold good"
    return ("Paused", "bold warn") if job_state.paused else (_PHASES[job_state.phase], "bold good")


def _plan(context: GameContext) -> str:
    options = context.options
    players = [f"bots for {options.seconds:g} s"] * bool(options.seconds)
    players += [counted(len(options.personas), "persona")] * bool(options.personas) + [
        "a supervisor"
    ] * options.supervisor
    return f"{' and '.join(players) or 'nobody'}, {'price first' if options.uses_a_model else 'free'}"


def _progress(job_state: JobState) -> tuple[float, str]:
    """The bots' time, and once that is up, the personas' actions."""
    options, seconds = job_state.options, job_state.stats.play_seconds
    if options.sampling:
        done, total = job_state.stats.episodes, options.sampling.plays
        if (sampled := job_state.sampled) and job_state.running:
            return (
                sampled.done / sampled.total,
                f" {sampled.doing.lower()} {sampled.done:,}/{sampled.total:,} ",
            )
        return done / total, f" {counted(done, 'play')} "
    most = options.persona_actions * len(options.personas)
    if most and (not options.seconds or (job_state.job and seconds >= options.seconds)):
        return job_state.persona_actions / most, f" {job_state.persona_actions}/{most} persona actions "
    return seconds / (options.seconds or 1), f" {seconds:.0f}/{options.seconds:g} s "


def status_line(context: GameContext, width: int) -> Line:
    job_state, stats, roomy = context.job_state, context.job_state.stats, width >= _ROOMY
    left = [(f" {fit(context.game.name, 40 if roomy else 12).rstrip()} ", "bold key"), _state(job_state)]
    if job_state.is_planning and not stats.actions:
        return spread(left, [(f"{dollars(job_state.cost_usd)} ", "key")], width)
    if not stats.actions and not job_state.persona_actions:
        return [
            *left,
            ("" if job_state.job or job_state.result else f"  s starts: {_plan(context)}", "muted"),
        ]
    verified = sum(finding.is_bug for finding in job_state.findings.values())
    others = sum(not finding.stands for finding in job_state.findings.values())
    right = [(f"{dollars(job_state.cost_usd)}  ", "key")] * bool(job_state.cost_usd)
    coverage = None if job_state.result and job_state.result.obstacle else job_state.coverage
    if coverage:
        right.append(
            (
                f"{share(coverage.covered, coverage.total)} of {'the ' if roomy else ''}{coverage.subject}  ",
                "info",
            )
        )
    right += [(f"○ {others} unproven  ", "warn")] * (roomy and others > 0)
    right += [(f"● {verified} verified ", "bold bad" if verified else "muted")]
    done, clock = _progress(job_state)
    counts = (
        f" {counted(stats.actions, 'action')} ·" * roomy
        + f" {job_state.rate:,.0f}/s "
        + f"· {counted(stats.states, 'state')} " * bool(stats.states and (roomy or not coverage))
    )
    counts *= bool(stats.actions) and (roomy or "persona" not in clock)
    room = width - length([*left, *right]) - len(clock + counts) - 2
    bar = min(24, room // 2)
    left += [(" ", ""), *meter(done, bar)] if bar >= 3 else []
    left += [(clock, ""), (counts, "muted")]
    if (sparks := min(40, room - max(0, bar))) >= 3 and stats.states:
        left.append((sparkline(job_state.discoveries, sparks), "info"))
    return spread(left, right, width)
