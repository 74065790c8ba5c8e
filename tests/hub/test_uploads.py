import json
from contextlib import closing

import pytest

from playtroupe.hub.context import Hub, Settings
from playtroupe.hub.uploads import permit_in, signed
from playtroupe.model.errors import InputError
from playtroupe.remote.allowlist import LARGEST_FILE, LARGEST_VIDEO
from playtroupe.remote.errors import ApiError
from playtroupe.remote.outbox import Busy, Outbox
from playtroupe.remote.wire_jobs import File, RunFiles, UploadRequest
from tests.hub.harness import HTTP, declared, register
from tests.model_server import KEY


def sign(client, job, *files, run="bots", **more):
    return client.sign(job, run, UploadRequest(files=files, **more))


@pytest.fixture
def job(team):
    return register(team.alice).job_id


@pytest.fixture
def outbox(job, tmp_path):
    with Outbox(tmp_path / job) as made:
        (made.folder_of("bots") / "screenshots").mkdir(parents=True)
        for name in ("report.md", "usage.json", "screenshots/01-a.png", "transcript.jsonl", "game.py"):
            (made.folder_of("bots") / name).write_text(json.dumps(name))
        yield made


def test_the_hub_signs_only_for_the_allowlist_within_its_caps(team, job):
    def code(*files, **more):
        with pytest.raises(ApiError) as caught:
            sign(team.alice, job, declared("report.md", b""), *files, **more)
        return caught.value.code

    for name in (
        "game.py",
        "../report.md",
        "report.md\n",
        "report.html",
        "aggregate-report.md",
        "transcript.jsonl",
    ):
        assert code(declared(name, b"")) == "invalid_upload"
    assert code(File(path="report.json", size=LARGEST_FILE + 1, sha256="0" * 64)) == "too_large"
    videos = [File(path=f"videos/{n:08}.webp", size=LARGEST_VIDEO, sha256="0" * 64) for n in range(3)]
    assert len(sign(team.alice, job, *videos[:2], run=None, include_video=True)) == 2
    with pytest.raises(ApiError, match="500 MB"):
        sign(team.alice, job, videos[2], run=None, include_video=True)
    with pytest.raises(ApiError, match="only they"):
        sign(team.bob, job, declared("report.md", b""))


def test_the_hub_keeps_only_what_was_signed_for_and_no_secret(team, hub, job):
    def put(name, signed_for, sent=None):
        (slot,) = sign(team.alice, job, declared(name, signed_for))
        answer = HTTP.put(hub.url + slot.url, content=sent or signed_for)
        return answer.json()["error"] if answer.content else answer.status_code

    assert put("report.md", b"right", b"wrong") == "checksum_mismatch"
    assert put("report.md", b"right", b"right and more") == "too_large"
    assert put("report.md", f"It printed {KEY}".encode()) == "secrets_detected"
    assert (
        put("report.json", b'{"screen": "\\u0070' + team.tokens["bob"][1:].encode() + b'"}')
        == "secrets_detected"
    )
    assert team.bob.artifacts(job) == [] and not any((hub.folder / "incoming").iterdir())
    assert put("report.json", b'{"format": 1}') == 204
    with pytest.raises(ApiError) as caught:
        team.alice.complete_run(job, "bots", RunFiles(state="succeeded"))
    assert caught.value.code == "invalid_report" and "/findings" in caught.value.places
    assert team.bob.runs(job)[0].state == "queued"


def test_the_outbox_renews_an_expired_url_and_repairs_what_the_hub_lost(team, hub, relay, job, outbox):
    def expire_the_first(request, send):
        if request.command == "PUT" and relay.count("PUT") == 1:
            with closing(Hub(Settings(hub.folder))) as same:
                request.path = signed(
                    same, permit_in(same, request.path.rpartition("/")[2])._replace(expires_at=1)
                )
        return send()

    def deliver():
        body = RunFiles(state="succeeded", manifest=files)
        outbox.deliver(client, "bots", files, lambda: client.complete_run(job, "bots", body))

    relay.meddle, client = expire_the_first, team.client("alice", url=relay.url)
    (outbox.folder_of("bots") / "report.json").symlink_to(__file__)
    listing = outbox.listing((), ())
    assert listing.skipped.keys() == {"bots/game.py", "bots/transcript.jsonl", "bots/report.json"}
    files = listing.files["bots"]
    deliver()
    assert (relay.count("PUT"), relay.count("POST", "/uploads")) == (4, 2)
    assert not any(each.headers["authorization"] for each in relay.seen if each.command == "PUT")
    next(hub.folder.glob(f"artifacts/*/{files[0].sha256}")).write_text("Damaged.")
    deliver()
    assert (relay.count("PUT"), relay.count("POST", "/complete")) == (5, 3)
    assert [team.bob.artifact(job, each) for each in team.bob.artifacts(job)] == [
        f'"{f.path}"'.encode() for f in files
    ]


def test_the_outbox_refuses_a_report_that_holds_a_secret_and_has_one_holder(outbox):
    with pytest.raises(Busy), Outbox(outbox.folder):
        pass
    (outbox.folder_of("bots") / "transcript.jsonl").write_text(
        '{"a": 1}\n{"action": "type hunter2hunter2"}\n'
    )
    assert (
        outbox.listing(["transcripts"], ["hunter2hunter2"]).skipped["bots/transcript.jsonl"]
        == "it holds a secret"
    )
    (outbox.folder_of("bots") / "report.md").write_text("The password is hunter2hunter2.")
    with pytest.raises(InputError, match="holds a secret, so nothing was uploaded"):
        outbox.listing((), ["hunter2hunter2"])
