"""The variables, numbers and memory of compiled games."""

import subprocess
from contextlib import closing

import pytest

from playtroupe.drivers.contract import FULL_PATIENCE
from playtroupe.model.actions import Key, Text
from playtroupe.model.code.signals import Compared
from playtroupe.model.code.source import file_and_line
from playtroupe.model.game import Setup
from playtroupe.oracles.names import Binding
from tests.drivers.harness import play
from tests.inside.gates import GATES, SETTINGS, line_of, play_inside
from tests.support import need

SAFE = (GATES / "safe.c").read_text()
HURT = {
    "player.hp": 5,
    "player.at.y": -1,
    "player.cursed": 1,
    "player.luck": -2,
    "mood": "ANGRY",
    "lit": True,
    "keys": 1,
    "speed": 0.1,
    "bag": "[0, 200, 0]",
    "chests.1.gold": 1 << 40,
}


def build(folder, flags="-g", **sources):
    """`sources` are named as `main_c` for main.c. Without any, it builds the safe."""
    names = [name.replace("_", ".") for name in sources or ["safe_c"]]
    for name, text in zip(names, sources.values() or [SAFE], strict=True):
        (folder / name).write_text(text)
    compiler = need("g++" if names[0].endswith(".cpp") else "gcc")
    subprocess.run([compiler, *flags.split(), *names, "-o", "game"], cwd=folder, check=True)


def signals_of(driver, *actions):
    driver.code(Setup())
    with closing(driver.start_with_instruments(Setup(), FULL_PATIENCE, False)) as episode:
        return [episode.observe().signals, *(episode.act(action).signals for action in actions)]


def changes(signals):
    return {name: signals.variables[name] for name in signals.changed}


@pytest.mark.parametrize("flags", ["-g", "-gdwarf-4 -no-pie", "-g -O2"])
def test_a_step_names_the_globals_that_it_changed(flags, driver_for, folder):
    build(folder, flags)
    driver = driver_for("./game")
    for _ in range(2):
        first, hurt, idle, fly = signals_of(driver, Text("hit"), Text("nap"), Text("fly"))
        assert changes(first).items() >= {"player.hp": 8, "mood": "CALM", "lit": False}.items()
        assert changes(hurt) == HURT
        assert not idle.changed and idle.variables == hurt.variables
        assert fly.variables.keys() == hurt.variables.keys() - {"speed"}
        assert not {"player.name", "most_hp", "heap_of_sand"} & first.variables.keys()


def test_statics_of_one_name_are_told_apart_by_their_files(driver_for, folder):
    build(
        folder,
        hero_c="#include <stdio.h>\nstatic int hp = 1;\nint main() { return getchar() + hp; }",
        troll_c="static int hp = 2;\nint troll(void) { return hp; }",
    )
    (first,) = signals_of(driver_for("./game"))
    assert [Binding(name).read(first) for name in ("hero.hp", "troll.hp")] == [1, 2]
    assert (either := Binding("hp")).read(first) is None
    assert either.ambiguity == "hp could mean hero.hp or troll.hp"


def test_cpp_gives_its_own_classes_and_none_of_the_librarys(driver_for, folder):
    source = """#include <iostream>
    #include <string>
    struct Being { int hp = 4; virtual ~Being() {} static int count; };
    int Being::count = 6;
    class Hero : public Being { std::string name; double speed = 1.5; };
    namespace world { Hero hero; enum class Sky : char { Clear, Dark } sky = Sky::Dark; }
    int main() { return std::cin.get(); }
    """
    build(folder, main_cpp=source)
    (first,) = signals_of(driver_for("./game"))
    assert first.variables == {"count": 6, "hero.hp": 4, "hero.speed": 1.5, "sky": "Dark"}
    assert [Binding(name).read(first) for name in ("world.hero.hp", "being.count")] == [4, 6]


def test_another_program_that_has_the_player_is_not_read_for_variables(driver_for, folder):
    source = """#include <stdio.h>
    #include <stdlib.h>
    int hp = 3;
    int main() { getchar(); hp = system("read line"); getchar(); return getchar(); }
    """
    build(folder, main_c=source)
    seen = signals_of(driver_for("./game"), Text(""), Text(""))
    assert [each.variables for each in seen] == [{"hp": 3}, {"hp": 3}, {"hp": 0}]


def test_a_rule_may_name_a_global(project):
    build(project.folder)
    rule, only = "player.hp > 2", {"keys": [], "inputs": [{"line": "hit"}]}
    project.configure(command=["./game"], invariants=[rule], **only, **SETTINGS)
    (found,) = project.run(actions=10).json["findings"]
    assert found["status"] == "verified" and "player.hp = 2" in found["title"]


@pytest.mark.parametrize("flags", ["-g", "-g -O2"])
def test_the_number_that_input_is_compared_with_opens_the_safe(flags, driver_for, folder):
    build(folder, flags)
    driver = driver_for("./game")
    _, (_, word, *_, wrong) = play_inside(driver, *["nap"] * 60, "42")
    assert [each.ours for each in word.signals.comparisons if each.kind is Compared.NUMBER] == ["nap"]
    (found,) = (each for each in wrong.signals.comparisons if each.ours == 42)
    assert (found.kind, file_and_line(found.where)[1]) == (Compared.EQUAL, line_of("safe.c", "== secret"))
    assert str(secret := found.theirs[0]) not in SAFE
    assert play_inside(driver, str(secret))[1][-1].exit.signal == "SIGABRT"


def test_the_search_finds_a_crash_behind_a_computed_number(project):
    build(project.folder)
    project.configure(command=["./game"], **SETTINGS)
    (found,) = project.run(actions=120, seed=2).json["findings"]
    assert (found["status"], found["frame"]["line"]) == ("verified", line_of("safe.c", "== secret"))


def test_a_key_is_compared_by_its_code(driver_for, folder):
    source = """#include <stdio.h>
    #include <termios.h>
    char bound[] = "zq";
    int main() {
        struct termios modes;
        tcgetattr(0, &modes), cfmakeraw(&modes), tcsetattr(0, TCSANOW, &modes);
        for (;;) {
            int key = getchar();
            if (bound[1] == key) return 0;
            if (key > bound[0]) return 1;
        }
    }
    """
    build(folder, main_c=source)
    _, pressed = signals_of(driver_for("./game"), Key("a"))
    assert [each[2:] for each in pressed.comparisons] == [
        (Compared.EQUAL, ord("a"), (ord("q"),)),
        (Compared.ORDER, ord("a"), (ord("z"),)),
    ]


def test_a_branch_reports_for_as_long_as_its_numbers_come_nearer(driver_for, folder):
    build(folder)
    faints = line_of("safe.c", "You faint")
    _, *steps = signals_of(driver_for("./game"), Text("nap"), Text("nap"), *[Text("hit")] * 9)
    gaps = [[each.gap for each in step.distances if file_and_line(each.where)[1] == faints] for step in steps]
    assert gaps[0] and not gaps[1]
    assert gaps[-3:] == [[7], [4], [1]]


@pytest.mark.parametrize("flags", ["-g", "-g -O2"])
def test_every_kind_of_comparison_comes_out_as_it_does_without_instruments(flags, driver_for, folder):
    kinds = ("signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "size_t")
    tests = "\n".join(
        f"{{ volatile {kind} a = x, b = y; if (a {sign} b) putchar('y');\nprintf(\"%d\", a {sign} b); }}"
        for kind in kinds
        for sign in ("<", "<=", "==", "!=", ">=", ">")
    )
    source = f"""#include <stdio.h>
    int main() {{ for (long x, y; scanf("%ld %ld", &x, &y) == 2; puts("")) {{\n{tests}\n}} }}"""
    build(folder, flags, main_c=source)
    driver, typed = driver_for("./game"), ("3 3", "-1 2", "2 -1", "-2147483648 7", "5 4294967301", "200 100")
    _, seen = play_inside(driver, *typed)
    assert [each.output for each in seen] == [each.output for each in play(driver, Setup(), map(Text, typed))]
    assert len({each.site for each in seen[-1].signals.comparisons if each.theirs == (100,)}) > len(kinds)


def test_a_stripped_program_gives_the_words_that_a_step_changed(driver_for, folder):
    build(folder, "-s")
    # A page is only watched once it has been seen to change.
    *_, dug, idle, again = signals_of(driver_for("./game"), *map(Text, ("dig", "dig", "dig", "dug", "dig")))
    ((word, _),) = dug.memory
    assert word.startswith("@") and not dug.variables
    assert idle.memory == ()
    assert dict(again.memory).keys() == {word} and again.memory != dug.memory


def test_a_word_with_a_name_is_not_also_given_as_memory(driver_for, folder):
    build(folder)
    *_, hurt, dug = signals_of(driver_for("./game"), *map(Text, ("dig", "dig", "hit", "dig")))
    assert changes(hurt) == HURT and hurt.memory == ()
    assert len(dug.memory) == 1 and not dug.changed


def test_variables_and_memory_go_on_from_a_snapshot(driver_for, folder):
    build(folder)
    driver = driver_for("./game")
    driver.code(Setup())
    with closing(driver.start_for_snapshots(Setup(), FULL_PATIENCE, False)) as episode:
        for word in ("dig", "hit"):
            episode.act(Text(word))
        snapshot = driver.snapshot(episode)
        straight = [episode.act(Text(word)).signals for word in ("nap", "dig", "hit")]
    with closing(driver.resume(snapshot, FULL_PATIENCE)) as episode:
        idle, dug, hurt = (episode.act(Text(word)).signals for word in ("nap", "dig", "hit"))
    assert (idle.changed, idle.memory, idle.variables["player.hp"]) == ((), (), 5)
    assert dug.memory and dug.memory == straight[1].memory
    assert changes(hurt) == {"player.hp": 2, "player.at.y": -2, "keys": 2}
