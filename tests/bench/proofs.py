"""Other people's games, one at a time: how soon after it is seen a finding is verified and minimal."""

import tempfile
import time
from pathlib import Path

from playtroupe.jobs.job import Job
from playtroupe.model.results.events import FindingChanged
from playtroupe.model.results.findings import Status
from playtroupe.model.symptoms import Kind
from playtroupe.project.games import game_in
from playtroupe.project.options import Options
from tests.bench.common import print_table
from tests.bench.real import arguments, chosen_games

PROMISED_SECONDS = 10
CRASHES = (Kind.CRASH, Kind.EXCEPTION, Kind.STARTUP_FAILURE)


def play(game, options):
    """Each finding, with the seconds that its proof took, or None if it was never finished."""
    seen, proven = {}, {}

    def listen(event):
        if isinstance(event, FindingChanged):
            finding, now = event.finding, time.monotonic()
            seen.setdefault(finding.id, seen.get(event.replaces, now))
            if finding.status is Status.VERIFIED and finding.minimal:
                proven.setdefault(finding.id, now - seen[finding.id])

    with tempfile.TemporaryDirectory() as project:
        result = Job(game_in(Path(project), game.config), options, listen).run()
    return [(finding, proven.get(finding.id)) for finding in result.findings]


def main():
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    given, times = parser.parse_args(), []

    def rows():
        for game in chosen_games(given):
            for finding, seconds in play(game, Options(seed=1, seconds=given.seconds, proof_seconds=20)):
                if finding.symptom.kind in CRASHES and not finding.symptom.is_suspicion:
                    times.append(seconds)
                names = (
                    ("(set aside)", finding.symptom.kind)
                    if game.set_aside
                    else (game.name, finding.symptom.title[:90])
                )
                sizes = f"{finding.original_actions} to {len(finding.replay.actions)}"
                yield *names, finding.status, sizes, "–" if seconds is None else f"{seconds:.1f}"

    print_table(("Game", "Finding", "Status", "Actions", "Seconds"), rows())
    quick = sum(seconds is not None and seconds <= PROMISED_SECONDS for seconds in times)
    print(f"{quick} of {len(times)} crashes were verified and minimal within {PROMISED_SECONDS} s.")


if __name__ == "__main__":
    main()
