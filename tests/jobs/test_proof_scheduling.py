"""What a proof costs, and what of it waits for the end of play."""

import sys
import threading
from dataclasses import replace

import pytest

from playtroupe.evidence.replaying import Trial
from playtroupe.jobs.job import Job
from playtroupe.model.actions import Text, Wait
from playtroupe.model.config import Config
from playtroupe.model.game import Setup
from playtroupe.model.replay import Replay
from playtroupe.model.results.findings import Finding, Needs, Stats, Status, Stop
from playtroupe.model.size import STANDARD_SIZE, Size
from playtroupe.project.games import game_in
from playtroupe.project.options import Options
from playtroupe.proving import proof, proof_queue
from playtroupe.proving.proof_queue import ProofQueue, Urgency
from playtroupe.search.batches import Sighting
from playtroupe.workers.pool import Pool
from tests.support import eventually

# The word that fails depends on the width, as the way through a map may.
GAME = """
import os
while input("> ") != str(os.get_terminal_size().columns):
    pass
raise KeyError("trap")
"""


def sighting(pool, size):
    replay = Replay(Setup(size=size), (*map(Text, "abcdef"), Text(str(size.cols))))
    symptom = pool.replay(Trial(replay)).symptom
    return Sighting(symptom, replace(replay, expects=symptom), "")


def until(context, condition):
    return eventually(lambda: [each for each in [*context.log.findings.values()] if condition(each)])[0]


@pytest.fixture
def finding_after(project, monkeypatch):
    """Runs a job whose play is the given function."""

    def run(play):
        def instead_of_bots(job, context, workers, *_):
            job._release(context.pool, workers)
            play(context)
            return Stop.TIME, Stats()

        monkeypatch.setattr(Job, "_play", instead_of_bots)
        game = game_in(
            project.folder, Config(command=(sys.executable, "-S", str(project.write("g.py", GAME))))
        )
        (finding,) = Job(game, Options(seed=1, workers=1)).run().findings
        return finding

    return run


def test_a_crash_is_verified_once_in_its_shortest_form(finding_after, monkeypatch):
    quorums, replay_all = [], Pool.replay_all
    monkeypatch.setattr(
        Pool, "replay_all", lambda pool, trials: quorums.append(trials) or replay_all(pool, trials)
    )
    monkeypatch.setattr("playtroupe.proving.shrinker._SECONDS_BEFORE_VERIFYING", 60)
    finding = finding_after(lambda context: context.prover.add(sighting(context.pool, STANDARD_SIZE)))
    assert (finding.status, finding.minimal, finding.original_actions) == (Status.VERIFIED, True, 7)
    (quorum,) = (trials for trials in quorums if len(trials) > 1)
    assert [(each.replay.actions, each.rewinds, each.bursts) for each in quorum] == 3 * [
        ((Text("80"),), False, False)
    ]


def test_steps_that_need_an_odd_size_give_way_to_a_later_sighting_at_the_usual_one(finding_after):
    def play(context):
        context.prover.add(sighting(context.pool, Size(40, 24)))
        assert until(context, lambda finding: finding.minimal).replay.setup.size.cols == 40
        context.prover.add(sighting(context.pool, STANDARD_SIZE))

    finding = finding_after(play)
    assert (finding.replay.setup.size, finding.replay.actions) == (STANDARD_SIZE, (Text("80"),))
    assert (finding.status, finding.minimal, finding.needs) == (Status.VERIFIED, True, Needs.NOTHING)


def test_shrinking_waits_for_the_end_of_play_once_proofs_have_had_their_share(finding_after, monkeypatch):
    def play(context):
        context.prover.add(sighting(context.pool, STANDARD_SIZE))
        early = until(context, lambda finding: finding.attempts)
        assert (early.status, early.minimal, len(early.replay.actions)) == (Status.VERIFIED, False, 7)

    monkeypatch.setattr(proof_queue, "_FAIR_SHARE", 0)
    monkeypatch.setattr(proof_queue, "_HEAD_START_SECONDS", 0)
    finding = finding_after(play)
    assert (finding.minimal, finding.needs, finding.replay.other_seeds) == (True, Needs.NOTHING, (5, 5))


def test_a_crash_after_a_long_wait_is_not_played_on_the_real_clock(project):
    game = (
        "import select, sys\nprint('Wait')\nif not select.select([sys.stdin], [], [], 100)[0]:\n    1 / 0\n"
    )
    config = Config(command=(sys.executable, "-S", str(project.write("g.py", game))))
    with Pool(game_in(project.folder, config), lambda: False) as pool:
        replay = Replay(Setup(), (Wait(101_000),))
        symptom = pool.replay(Trial(replay)).symptom
        finding = Finding("id", "g", symptom, replace(replay, expects=symptom), "")
        assert proof.controlled(finding, pool).needs is Needs.UNTRIED


def test_what_was_put_off_is_done_during_play_once_there_is_time():
    queue, done = ProofQueue(print), threading.Event()
    queue.put_off(Urgency.CONTROL, done.set)
    eventually(done.is_set)
    queue.finish()
    assert done.is_set()
