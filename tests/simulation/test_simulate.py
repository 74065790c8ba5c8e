import csv
import json
import signal
import subprocess
import sys
from contextlib import closing

import pytest

import playtroupe
from playtroupe.drivers import open_driver
from playtroupe.model.game import Setup
from playtroupe.model.results.events import Sampled
from playtroupe.project.games import load_game
from playtroupe.simulation.playing import Simulator
from playtroupe.simulation.records import SAMPLE, Batch, Orders
from tests.support import GAMES, need
from tests.tui.driving import plant

ARENA = (GAMES / "arena.py").read_text()
PLAN = """
from playtroupe.plan import player
STATE = {"hero": "hero", "purse": "gold"}
@player
def fighter(game):
    game.choose("Fight")
"""


@pytest.fixture
def arena(project):
    project.write("game.py", ARENA)
    project.configure(command=[sys.executable, "-S", "game.py"], clock="virtual", pace="turns")
    return project


def simulate(project, *arguments, plays=40, workers=1):
    return project.cli("simulate", "--seed", 1, "--plays", plays, "--workers", workers, *arguments)


def holds(figure, truth):
    return figure["low"] <= truth <= figure["high"]


def commit(project):
    identity = ("-c", "user.name=a", "-c", "user.email=a@b")
    for words in (("init", "-q"), ("add", "-A"), (*identity, "commit", "-qm", "a")):
        subprocess.run([need("git"), *words], cwd=project.folder, check=True)


def test_it_measures_each_group_and_judges_the_options(arena):
    ran = simulate(arena, "--json", "--by", "class", "--csv", "figures.csv", plays=200, workers=2)
    figures, groups = ran.json, {each["name"]: each for each in ran.json["groups"]}
    assert ran.code == 0 and sum(each["plays"] for each in groups.values()) == 200
    assert holds(groups["Knight"]["values"]["won"], 0.45**2) and holds(
        groups["Bard"]["values"]["won"], 0.25**2
    )
    assert holds(figures["overall"]["values"]["gold"], 3.5 * (0.45 + 0.45**2 + 0.25 + 0.25**2) / 2)
    assert {each["name"]: each["remark"] for each in figures["endings"]} == {
        "It was poison. You died.": "died",
        "You were slain by the ogre.": "died",
        "Congratulations, the tower is yours.": "won",
    }
    assert figures["funnel"][1]["name"] == "floor 2" and holds(figures["funnel"][1]["share"], 0.35)
    verdicts = {each["label"]: each["verdict"] for choice in figures["choices"] for each in choice["options"]}
    assert verdicts["Drink the flask"] == "never pays"
    outlier = next(each for each in figures["curves"] if each["name"] == "gold")
    assert f"Gold: {outlier['peak']:.0f}" in arena.cli("replay", outlier["replay"]).out
    with (arena.folder / "figures.csv").open() as file:
        row = next(each for each in csv.DictReader(file) if each["name"] == "won")
    assert float(row["mean"]) == figures["overall"]["values"]["won"]["mean"]
    for kind in ("html", "markdown"):
        arena.cli("report", "--format", kind, "--out", f"report.{kind}")
        assert "never pays" in (arena.folder / f"report.{kind}").read_text()


def test_a_seed_gives_the_same_plays_on_any_number_of_workers(arena):
    one, two = (simulate(arena, "--json", "--no-choices", plays=16, workers=n).json for n in (1, 2))
    assert one["groups"] == two["groups"] and one["groups"][0]["plays"] == 16


def test_the_skilled_player_learns_and_still_plays_each_class(arena, monkeypatch):
    monkeypatch.setattr("playtroupe.jobs.sampling.sampler._PRACTICE_PLAYS", 120)
    ran = simulate(arena, "--json", "--player", "skilled", "--by", "Knight", "--no-choices", plays=60)
    groups = {each["name"]: each for each in ran.json["groups"]}
    assert ran.json["practice"] == 120 and min(each["plays"] for each in groups.values()) > 18
    assert groups["Knight"]["values"]["won"]["low"] > 0.45**2 and holds(groups["Bard"]["values"]["won"], 0.25)


def test_a_plan_gives_values_a_player_and_bounds(arena):
    arena.configure(
        command=[sys.executable, "game.py"], clock="virtual", pace="turns"
    )  # -S keeps instruments out.
    arena.write("playtroupe_plan.py", PLAN + "BOUNDS = {'won by hero': (0.55, None), 'purse': (0, 12)}")
    ran = simulate(arena, "--json", "--player", "fighter", "--by", "hero", plays=60)
    bard, knight = ran.json["groups"]
    assert holds(knight["values"]["won"], 0.81) and holds(bard["values"]["purse"], 3.5 * 0.75)
    assert holds(ran.json["overall"]["values"]["hero = Bard"], 0.5)
    assert ran.code == 1 and [each["verdict"] for each in ran.json["bounds"]] == [
        "outside",
        "inside",
        "inside",
    ]
    assert "<failure" in arena.cli("report", "--format", "junit").out
    arena.write("playtroupe_plan.py", PLAN + "BOUNDS = {'wins': (0.3, 0.7)}")
    ran = simulate(arena, plays=2)
    assert ran.code == 3 and "wins (all), which was not measured" in ran.out


def test_crashes_and_long_plays_are_counted_apart_and_findings_are_ranked(arena):
    source = ARENA.replace('print(f"Floor', 'assert floor == 1 or hero != "Bard"\n    print(f"Floor')
    arena.write(
        "game.py", source.replace('print("It was poison. You died.")', "while input('1) Doze > '): pass")
    )
    plant(load_game(arena.folder), "KeyError: a line of 2,000 characters")
    ran = simulate(arena, "--json", "--actions", 6, "--no-choices", plays=60)
    overall, (finding,) = ran.json["overall"], ran.json["findings"]
    assert ran.code == 1 and finding["status"] == "verified"
    assert finding["frequency"] == {"met": overall["crashed"], "plays": 60} and overall["cut_short"] > 20
    arena.cli("report", "--format", "markdown", "--out", "report.md")
    assert (
        f"{overall['crashed']} crashed, of the rest "
        in (arena.folder / "report.md").read_text().split("\n")[0]
    )
    assert (
        overall["values"]["died"]["count"]
        == overall["plays"]
        == 60 - overall["crashed"] - overall["cut_short"]
    )
    listed = arena.cli("findings").out
    assert listed.index("AssertionError") < listed.index("1 play in") < listed.index("in none of 60")


def test_against_tells_a_change_from_noise(arena):
    commit(arena)
    same = simulate(arena, "--against", "HEAD", plays=12)
    assert same.code == 0 and "Nothing moved since HEAD" in same.out
    arena.write("playtroupe_plan.py", PLAN)
    arena.write("game.py", ARENA.replace('"Knight": 0.9', '"Knight": 0.2'))
    ran = simulate(arena, "--json", "--against", "HEAD", "--by", "class", "--player", "fighter", plays=60)
    moved = {(each["group"], each["name"]) for each in ran.json["changes"] if each["moved"]}
    assert ("Knight", "won") in moved and not any(group == "Bard" for group, _ in moved)
    assert '"Knight": 0.2' in (arena.folder / "game.py").read_text()


def test_a_program_that_git_does_not_hold_is_not_compared_with_itself(arena):
    arena.write(".gitignore", "game.py")
    commit(arena)
    ran = simulate(arena, "--against", "HEAD")
    assert ran.code == 3 and "game.py is not in git" in ran.err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(("--by", "colour"), "Choose your class"), (("--player", "expert"), "casual, skilled")],
)
def test_a_name_that_means_nothing_is_refused_with_those_that_do(arena, arguments, said):
    ran = simulate(arena, *arguments, plays=3)
    assert ran.code == 64 and said in ran.err


def test_an_error_in_a_player_names_its_line(arena):
    arena.write("playtroupe_plan.py", PLAN.replace('game.choose("Fight")', "1 / 0"))
    ran = simulate(arena, "--player", "fighter")
    assert ran.code == 3 and "playtroupe_plan.py:6: ZeroDivisionError" in ran.err


def test_an_endless_game_needs_a_number_of_actions(arena):
    arena.write(
        "game.py",
        "gold = 0\nwhile True:\n    gold += int(input(f'Gold: {gold}\\n1) Dig\\n2) =SUM(A1)\\n> '))",
    )
    ran = simulate(arena, plays=1)
    assert ran.code == 3 and "no play came to an end" in ran.out
    ran = simulate(arena, "--json", "--actions", 10, "--by", "dig", "--csv", "figures.csv", plays=12)
    assert ran.code == 0 and ran.json["overall"]["plays"] == 0 and holds(ran.json["at_the_cut"]["gold"], 15)


def test_a_spreadsheet_runs_none_of_the_games_words(arena):
    arena.write("game.py", "input('1) Go\\n2) Stay\\n> ')\nprint('=HYPERLINK(bad words here)')")
    simulate(arena, "--csv", "figures.csv", plays=2)
    assert ",'=HYPERLINK" in (arena.folder / "figures.csv").read_text()


def test_ctrl_c_keeps_the_plays_so_far(arena):
    with arena.start("simulate", "--json", "--plays", 100_000, "--workers", 1) as process:
        assert process.stderr.readline().startswith("Playing: ")
        process.send_signal(signal.SIGINT)
        figures = json.loads(process.communicate()[0])
    assert process.returncode == 10 and 0 < figures["groups"][0]["plays"] == figures["plays"] < 100_000


def test_a_web_game_is_played_to_its_ends(project):
    need("chromium")
    script = """let lives = 2, coins = 0;
        function flip() {
          Math.random() < 0.5 ? coins++ : lives--;
          const end = coins == 2 ? "You win!" : lives ? "" : "You lose.";
          const button = end ? "location.reload()>Retry" : "flip()>Flip";
          document.body.innerHTML = `<p>Lives: ${lives}</p><p>${end}</p><button onclick=${button}</button>`;
        }"""
    project.write(
        "index.html", f"<!doctype html><button onclick=flip()>Flip</button><script>{script}</script>"
    )
    project.configure(driver="web", target=".", clock="virtual", pace="turns")
    events = []
    result = playtroupe.simulate(project.folder, plays=16, seed=1, workers=1, on_event=events.append)
    values = result.balance.overall.values
    assert result.balance.overall.plays == 16 and any(isinstance(each, Sampled) for each in events)
    assert 0 < values["won"].mean == 1 - values["died"].mean < 1 and 2 <= values["actions"].mean <= 3


def test_a_broken_rule_at_the_last_step_is_no_crash(arena):
    arena.configure(
        command=[sys.executable, "-S", "game.py"], invariants=[{"check": "gold < 0", "when": "died|slain"}]
    )
    ran = simulate(arena, "--json", plays=6)
    assert ran.code == 1 and (ran.json["overall"]["plays"], ran.json["overall"]["crashed"]) == (6, 0)


@pytest.mark.parametrize(
    ("luck", "stays_warm"), [("random.getrandbits(30)", True), ("hash('a text')", False)]
)
def test_a_play_from_a_loaded_runtime_is_the_play_of_a_fresh_launch(project, luck, stays_warm):
    project.write(
        "game.py", f"import random\nprint('Gold:', abs({luck}) % 10**6)\ninput('1) Dig\\n2) Fish\\n> ')\n"
    )
    project.configure(command=[sys.executable, "-S", "game.py"], clock="virtual", pace="turns")
    game = load_game(project.folder)
    batch = Batch(Orders(Setup(1), "casual", 10, (), False), SAMPLE, range(12))
    with closing(open_driver(game)) as driver:
        warm, fresh = Simulator(driver, game.config, False), Simulator(driver, game.config, False)
        fresh._warm = None
        gold = [[play.counters["gold"] for play in each.run(batch).plays] for each in (warm, fresh)]
    assert gold[0] == gold[1] and len(set(gold[0])) == 12
    assert bool(warm._warm and warm._warm_plays) == stays_warm


def test_plays_are_grouped_by_the_last_part_of_a_variables_name(arena):
    arena.write(
        "game.py",
        "import random\nhero = {'calling': random.choice(['Monk', 'Thief'])}\ninput('Press Enter')\nprint('You win!')",
    )
    arena.configure(command=[sys.executable, "game.py"], clock="virtual", pace="turns")
    ran = simulate(arena, "--json", "--by", "calling", plays=12)
    assert sorted(each["name"] for each in ran.json["groups"]) == ["Monk", "Thief"]
    assert "hero.calling" in simulate(arena, "--by", "Monk", plays=2).err
