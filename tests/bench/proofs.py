"""Other people's games, one at a time: how soon after it is seen a finding is verified and minimal."""

import tempfile
import time
from pathlib import Path

from playtroupe.jobs.job import Job
from playtroupe.model.results.events import FindingChanged
from playtroupe.model.results.findings import Status
from playtroupe.project.games import game_in
from playtroupe.project.options import Options
from tests.bench.common import print_table
from tests.bench.real import arguments, chosen_games

PROMISED_SECONDS = 10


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
                times.append(seconds)
                names = ("(set aside)", "") if game.set_aside else (game.name, finding.symptom.title[:90])
                sizes = f"{finding.original_actions} to {len(finding.replay.actions)}"
                yield *names, finding.status, sizes, "–" if seconds is None else f"{seconds:.1f}"

    print_table(("Game", "Finding", "Status", "Actions", "Seconds"), rows())
    quick = sum(seconds is not None and seconds <= PROMISED_SECONDS for seconds in times)
    print(f"{quick} of {len(times)} were verified and minimal within {PROMISED_SECONDS} s.")


if __name__ == "__main__":
    main()
