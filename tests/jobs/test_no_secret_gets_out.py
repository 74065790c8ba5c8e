"""Whatever its length and however the game holds it, a secret is in nothing that Playtroupe prints, writes or sends."""

import json
import sqlite3
from contextlib import closing

import pytest

import playtroupe
from playtroupe.evidence.session import Session
from playtroupe.model.actions import Text
from playtroupe.model.config import Config
from playtroupe.model.errors import TrustRequired
from playtroupe.model.game import Setup
from playtroupe.model.observation import Observation
from playtroupe.project.subjects import load_subject
from tests.leaks import GAME, SECRETS, files_of, leaks, set_up
from tests.model_server import act, script
from tests.tui.driving import BRIEF


def titles(document):
    return sorted(each["title"].partition(":")[0] for each in document["findings"])


def test_the_bots_never_learn_one_and_no_output_holds_one(project, monkeypatch):
    set_up(project, monkeypatch)
    ran = project.run("--out", "out", actions=300)
    # Each other error lies behind a secret.
    assert titles(ran.json) == ["ZeroDivisionError"]
    (finding,) = ran.json["findings"]
    commands = [
        *("findings", "findings --json", "jobs --json", "coverage", "rules", "keep --all", "check --json"),
        *("report", f"replay {finding['id']}", f"export {finding['id']}", f"export --cast {finding['id']}"),
        *("play start", "play act 1 --variables * --screen"),
    ]
    said = {words: project.cli(*words.split()) for words in commands}
    assert {words: each.err for words, each in said.items() if each.code > 1} == {}
    assert "Signed in: [secret]" in said[commands[-1]].out and "gold = 148210" in said[commands[-1]].out
    assert "abcdef has 148210 gold" in finding["screen"] + said[commands[-1]].out
    assert leaks({"run": ran, **said, **files_of(project.folder)}) == []


def test_steps_that_type_one_name_it_and_still_replay(project, monkeypatch):
    set_up(project, monkeypatch, opening=[{"line": SECRETS["API_TOKEN"]}])
    typed = (SECRETS["ADMIN_PASSWORD"].upper(), SECRETS["DOOR_PIN"])
    said = {}
    for text in typed:
        for words in (("start",), ("act", text), ("report-bug", "It fails")):
            said[words, text] = project.cli("play", *words)
    said["keep"], said["check"] = project.cli("keep", "--all"), project.cli("check", "--json")
    assert [each["status"] for each in said["check"].json["checks"]] == ["still-failing"] * 2
    kept = [json.loads(path.read_text()) for path in project.folder.glob("playtroupe-kept/*")]
    assert sorted(each["steps"][-1]["line"] for each in kept) == [
        "[secret:ADMIN_PASSWORD:upper]",
        "[secret:DOOR_PIN]",
    ]
    assert leaks({**said, **files_of(project.folder)}) == []
    monkeypatch.delenv("DOOR_PIN")
    without = project.cli("check")
    assert without.code == 3 and "types the secret DOOR_PIN" in without.err


def test_a_job_resumes_with_the_configs_secrets_and_says_so_if_they_are_gone(project, monkeypatch):
    set_up(project, monkeypatch)
    project.run(actions=1)
    with closing(sqlite3.connect(project.folder / ".playtroupe/store.sqlite")) as store, store:
        store.execute("UPDATE jobs SET stop = 'cancelled'")
        store.execute("UPDATE states SET state = 'cancelled'")
        store.execute("UPDATE job_orders SET options = json_set(options, '$.actions', 40)")
    project.configure(command="true")
    refused = project.cli("resume")
    assert refused.code == 3 and "the secret ADMIN_PASSWORD, whose value is not stored" in refused.err
    set_up(project, monkeypatch)
    assert titles(project.cli("resume", "--json").json) == ["ZeroDivisionError"]


def test_no_model_is_sent_one(project, monkeypatch, model):
    set_up(project, monkeypatch)
    project.write("brief.toml", f'{BRIEF}known_issues = ["The door takes {SECRETS["DOOR_PIN"]}."]\n')
    monkeypatch.chdir(project.folder)
    model.answer = script(act("1"), act("[secret:DOOR_PIN]"))
    result = playtroupe.playtest(personas=["completionist"], actions=0, workers=1, confirm=lambda _: True)
    sent = {number: json.dumps(request.body) for number, request in enumerate(model.requests)}
    assert any("Signed in: [secret]" in body for body in sent.values())
    assert "The door takes [secret:DOOR_PIN]" in sent[0] and "TypeError" in result.findings[0].symptom.title
    (project.folder / "brief.toml").unlink()
    assert leaks({"result": repr(result), **sent, **files_of(project.folder)}) == []


def test_a_drivers_error_does_not_quote_one(project):
    command = ["sh", "-c", "read request; echo The door takes $DOOR_PIN; read request"]
    project.configure(driver="bridge", command=command, env={"DOOR_PIN": SECRETS["DOOR_PIN"]})
    ran = project.run()
    assert ran.code == 3 and "The door takes [secret]" in ran.err and leaks({"run": ran}) == []


def test_a_store_that_holds_them_loses_them_when_it_is_opened(project, monkeypatch):
    """Under names that are no secret's, they are stored as version 0.1 stored all of them."""
    values = {name: SECRETS[name] for name in ("ADMIN_PASSWORD", "API_TOKEN", "VAULT_SECRET", "SIGN_KEY")}
    plain = {name.replace("_", "_X") + "X": value for name, value in values.items()}
    whole = GAME.replace("[:6]", "")
    start = "import os; os.environ.update({k.replace('_X', '_')[:-1]: v for k, v in os.environ.items() if '_X' in k})"
    project.write("game.py", f"{start}; os.environ.update(DOOR_PIN='0', GUEST_TOKEN='guest'){whole}")
    project.configure(command=["{python}", "game.py"], env=plain, vary_size=False)
    before = project.run(actions=300).json
    assert "IndexError" in titles(before)
    with closing(sqlite3.connect(project.folder / ".playtroupe/store.sqlite")) as store, store:
        (options,) = store.execute("SELECT json_remove(options, '$.secret_env') FROM job_orders").fetchone()
        for old, new in zip(plain, values, strict=True):
            options = options.replace(old, new)
            store.execute("UPDATE findings SET replay = replace(replay, ?, ?)", (old, new))
        store.execute("UPDATE job_orders SET options = ?", (options,))
        store.execute("UPDATE findings SET replay = json_remove(replay, '$.origin.stakes')")
        for name, replay in store.execute("SELECT id, replay FROM findings"):
            project.write(f".playtroupe/findings/{name}.json", replay)
    project.configure(command=["{python}", "game.py"], env=values, vary_size=False)
    assert leaks(files_of(project.folder))
    after = project.cli("findings", "--json")
    assert titles(after.json) == titles(before)
    # The shortest is not among this game's secrets, and the bots may have typed it.
    assert [
        each for each in leaks({"findings": after, **files_of(project.folder)}) if '"abc"' not in each[1]
    ] == []
    (found,) = [each for each in after.json["findings"] if "IndexError" in each["title"]]
    assert (ran := project.cli("replay", found["id"])).code == 0, ran.err


@pytest.mark.parametrize("configured", [True, False])
def test_a_key_in_the_command_is_not_kept(project, configured):
    command = ["sh", "-c", "echo Go; read a; kill -SEGV $$", "https://me:made-up@example.invalid"]
    command += ["--password", "made-up-too"]
    if configured:
        project.configure(command=command, vary_size=False)
    ran = project.run("--out", "out", *([] if configured else ["--", *command]), actions=3)
    assert not any(b"made-up" in path.read_bytes() for path in project.folder.glob("out/*"))
    replayed = project.cli("replay", next(project.folder.glob("out/finding-*.json")))
    assert (replayed.code == 0) if configured else ("password in the game's command" in replayed.err)
    assert "made-up" not in ran.out + project.cli("export", ran.json["findings"][0]["id"]).out
    kept = project.cli("keep", "--all")
    assert (kept.code == 0) if configured else ("holds a key or a password" in kept.err)
    assert not any("made-up" in path.read_text() for path in project.folder.glob("playtroupe-kept/*"))
    assert not configured or project.cli("check", "--allow-known").code == 0


class Page:
    """An episode that shows its text, and notes what it is sent."""

    def __init__(self, text):
        self.text, self.sent = text, []

    def observe(self):
        return Observation(self.text)

    def act(self, action):
        self.sent.append(action)
        return self.observe()

    def screenshot(self):
        return b"a picture"


def test_a_screen_that_shows_one_has_no_picture():
    config = Config(command="game", env={"DOOR_PIN": "4821"})
    pictures = [Session(None, config, Setup(), episode=Page(text)).screenshot() for text in ("4821", "4822")]
    assert pictures == [None, b"a picture"]


def test_a_variable_of_the_users_is_typed_into_a_site_only_with_trust(project, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "made-up-token")
    config, page = (
        Config(driver="web", target="https://example.invalid", inherit_env=["MY_TOKEN"]),
        Page("Hi"),
    )
    with pytest.raises(TrustRequired, match="MY_TOKEN"):
        Session(None, config, Setup(), episode=page).act(Text("[secret:MY_TOKEN]"))
    config.belongs_to(project.folder, trusted=True)
    Session(None, config, Setup(), episode=page).act(Text("[secret:MY_TOKEN]"))
    assert page.sent == [Text("made-up-token")]


def test_a_replay_cannot_take_the_projects_secret_to_another_site(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.configure(driver="web", target="https://ours.invalid", env={"MY_TOKEN": "made-up-token"})
    fields = {
        "format": 2,
        "secret_env": ["MY_TOKEN"],
        "seed": 1,
        "size": "80x24",
        "clock": "real",
        "steps": [],
    }

    def objection(target):
        path = project.write(
            "theirs.json", json.dumps(fields | {"game": {"driver": "web", "target": target}})
        )
        return load_subject(str(path)).game.overreach

    assert objection("https://ours.invalid") == ""
    assert objection(theirs := "https://theirs.invalid/[secret:MY_TOKEN]").endswith(theirs)
