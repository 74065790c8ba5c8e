"""A menu that cannot be left, and a screen on which only the pause menu works."""

import sys

import pytest

from tests.support import need

STALL = """
while True:
    print("The square.\\n[1] Walk\\n[2] Visit the stall")
    while input() == "2":
        while True:
            print("The stall.\\n[1] Browse\\n[2] Go back")
            answer = input()
            if answer == "1":
                print("Wicks and wax.")
            if answer == {way_out!r}:
                break
        break
"""


@pytest.mark.parametrize(("way_out", "titles"), [("2 \t", ["A menu cannot be left by “Go back”"]), ("2", [])])
def test_a_menu_whose_way_out_never_works(way_out, titles, project):
    project.write("game.py", STALL.format(way_out=way_out))
    project.configure(command=[sys.executable, "-S", "game.py"], vary_size=False)
    assert [each["title"] for each in project.run("--black-box", actions=1500).json["findings"]] == titles


PAGE = """<!doctype html><p id="route">Pick a route</p><p id="menu" hidden><button>Resume</button></p><script>
menu.onclick = () => (menu.hidden = true);
onkeydown = ({ key }) => { if (key === "Escape") menu.hidden = !menu.hidden; %s };
</script>"""


@pytest.mark.parametrize(
    ("more", "found"), [("", True), ('if (key === "Enter") route.textContent += "."', False)]
)
def test_a_screen_on_which_only_the_pause_menu_works(more, found, project):
    need("chromium")
    project.write("index.html", PAGE % more)
    titles = [each["title"] for each in project.run(".", actions=250).json["findings"]]
    assert titles == ["Softlock: only the pause menu works"] if found else not titles
