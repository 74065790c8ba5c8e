import json
import re
import subprocess
import sys
import tomllib

import httpx

from playtroupe.model.results.triage import Mark
from playtroupe.project import triage
from playtroupe.remote import tokens
from tests.hub.desks import BOTS
from tests.hub.harness import HTTP
from tests.tui.driving import BRIEF

PASSWORD = "a long enough one"


def log_in(hub, people):
    """Each through their invitation and the hub's own pages. Returns the last one's cookies."""
    logins = {name: desk.start("hub", "login", hub.url, env=desk.env) for name, (desk, _) in people.items()}
    for name, (_, invitation) in people.items():
        assert HTTP.post(invitation, data={"password": PASSWORD, "again": PASSWORD}).is_success
        page, code = re.match(r"Open (\S+) .*: (\S+)", logins[name].stdout.readline()).groups()
        form = {"code": code, "name": name, "password": PASSWORD, "decision": "approve"}
        approved = httpx.post(page, data=form, trust_env=False, verify=False)
    for login in logins.values():
        assert "Logged in" in login.communicate(timeout=60)[0]
    return {"cookie": approved.headers["set-cookie"].partition(";")[0]}


def test_two_users_share_a_brief_a_job_and_triage(hub, desk):
    ann, ben, admin = desk("ann"), desk("ben"), ("hub", "admin", "--data", hub.folder)
    assert (
        ann(*admin, "game", "doors").code == 0 and "$12.50" in ann(*admin, "allowance", "doors", "12.5").out
    )
    invitations = [ann(*admin, "user", name, "--game", "doors").out.split()[-1] for name in ("ann", "ben")]
    bens_browser = log_in(hub, {"ann": (ann, invitations[0]), "ben": (ben, invitations[1])})
    assert ann("hub", "link", hub.url, "windows").code == 4 and ann("hub", "link", hub.url, "doors").code == 0
    ben.write("playtroupe.toml", (ann.folder / "playtroupe.toml").read_text())
    assert ben("hub", "status", "--json").json.items() >= {"user": "ben", "balance_cents": 1250}.items()

    def edit(person, old, new):
        person.write("brief.toml", (person.folder / "brief.toml").read_text().replace(old, new))

    ann.write("brief.toml", f"# Mine.{BRIEF}")
    assert "version 1" in ann("hub", "brief", "push").out and ben("hub", "brief", "pull").code == 0
    edit(ben, "Get out.", "Get in.")
    edit(ann, "Name a door.", "Knock.")
    assert "version 2" in ben("hub", "brief", "push").out
    assert "version 2, by ben" in ann("hub", "brief", "push").err
    assert ann("hub", "brief", "pull").code == 0 and "version 3" in ann("hub", "brief", "push").out
    assert all(words in (ann.folder / "brief.toml").read_text() for words in ("# Mine.", "Get in.", "Knock."))
    edit(ben, "Name a door.", "Ring.")
    assert "both changed: how_to_start" in ben("hub", "brief", "pull").err
    assert ben("hub", "brief", "pull", "--keep", "theirs").code == 0
    assert tomllib.loads((ben.folder / "brief.toml").read_text())["how_to_start"] == "Knock."

    ann.write("doors.sh", (ann.folder / "doors.sh").read_text().replace("no such room", "<img src=x>"))
    ben.write("doors.sh", (ann.folder / "doors.sh").read_text())
    ran = ann(*BOTS, "--actions", 10)
    (found,), (job,) = ran.json["findings"], ben("hub", "jobs", "--json").json["jobs"]
    assert ran.code == 1 and ran.json["notes"] == [f"Shared with the team: {job['report']}"]
    assert (job["job_id"], job["user"], job["state"], job["findings"]) == (
        ran.json["job"],
        "ann",
        "succeeded",
        1,
    )
    page = HTTP.get(job["report"], headers=bens_browser)
    assert "&lt;img src=x&gt;" in page.text and "<img src=x>" not in page.text
    assert page.headers["content-security-policy"].startswith("sandbox allow-scripts; default-src 'none';")
    assert HTTP.get(job["report"], headers={"cookie": ""}).status_code == 401

    # Were this command run, the finding would not reproduce.
    theirs = json.loads(hub.records.value("SELECT replay FROM findings WHERE game = 'doors'"))
    assert "doors.sh" not in json.dumps(theirs)
    theirs["game"] = {"command": ["sh", "-c", "echo not the game"], "adapter": "theirs.py"}
    hub.records.change("UPDATE findings SET replay = ? WHERE game = 'doors'", json.dumps(theirs))
    assert "found by ann" in ben("hub", "findings").out
    assert ben("replay", found["id"], "--json").json["reproduced"]
    assert ben("hub", "download", job["job_id"], "got").code == 0
    for file in (f".playtroupe/findings/{found['id']}.json", f"got/replays/{found['id']}.json"):
        kept = json.loads((ben.folder / file).read_text())["game"]
        assert kept["command"] == ["sh", "doors.sh"] and "adapter" not in kept

    assert ben("triage", found["id"], "--mark", "intended", "--note", "A joke.").code == 0
    late = ann("triage", found["id"], "--mark", "confirmed", "--severity", "low", "--note", "Saw it.")
    assert late.code == 3 and f"ben has set the mark of {found['id']} to intended" in late.err
    marks = {"mark": "intended", "severity": "low", "notes": ["A joke.", "Saw it."], "revision": 2}
    assert ben("hub", "findings", "--json").json["findings"][0]["triage"] == marks
    assert triage.current(ann.sit(), found["id"]).mark is Mark.INTENDED
    route = f"{hub.url}/api/v1/games/doors/playtest/findings/{found['id']}/triage"
    for revision in (1, 3):
        bearer = {"authorization": f"Bearer {tokens.require(hub.url).token}"}
        stale = HTTP.put(route, json=marks | {"revision": revision}, headers=bearer).json()
        assert (stale["error"], stale["current_revision"]) == ("stale_revision", 2)

    ci = desk("ci")
    for name in ("playtroupe.toml", "doors.sh"):
        ci.write(name, (ann.folder / name).read_text())
    token = ci(*admin, "token", "ann").out.strip()
    ci.env |= {"PLAYTROUPE_HUB_TOKEN": token, "PLAYTROUPE_HUB_URL": hub.url}
    again = ci(*BOTS, "--actions", 10)
    assert again.code == 0 and again.json["findings"][0]["triage"]["mark"] == "intended"
    assert ci(*admin, "revoke", "ann").code == 0 and "PLAYTROUPE_HUB_TOKEN" in ci("hub", "jobs").err


def test_a_config_cannot_send_a_token_or_a_key_to_a_host_of_its_choice(desk, team, hub, relay, monkeypatch):
    person = desk("alice").join(team, "alice", hub.url)
    person.write("brief.toml", BRIEF)
    person.set_up(hub={"url": relay.url, "game": team.game})
    person.env |= {"PLAYTROUPE_HUB_TOKEN": team.tokens["bob"], "ANTHROPIC_API_KEY": "sk-ant-of-my-own"}
    for named in ("", hub.url):
        person.env["PLAYTROUPE_HUB_URL"] = named
        assert person("hub", "jobs").code == person(*BOTS, "--personas", "fresh-eyes", "--yes").code == 4
    ran = person(*BOTS, "--actions", 0)
    assert ran.code == 3 and "is not shared" in ran.json["notes"][0] and person("personas").code == 0
    assert relay.seen == []


def test_an_unlinked_project_loads_and_writes_nothing_of_the_hubs(desk):
    script = (
        "import sys, playtroupe.cli as cli\n"
        "sys.argv[1:] = 'run --actions 0 --workers 1'.split(); assert cli.run_command() == 3\n"
        "print([m for m in sys.modules if {'httpx', 'fastapi', 'remote', 'team', 'hub'} & {*m.split('.')}])\n"
        "sys.modules['fastapi'] = None; sys.argv[1:] = ['hub', 'serve']; cli.main()"
    )
    folder = desk("solo").folder
    ran = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, check=False
    )
    assert ran.stdout.splitlines()[-1] == "[]" and not (folder / ".playtroupe/hub").exists()
    assert ran.returncode == 3 and "its hub extra" in ran.stderr
