"""What takes the bots further in a page: packed code, repeats, cheats and a player that is only drawn."""

import base64

from playtroupe.evidence.session import Inside
from playtroupe.model.actions import Cheat, Key, Resize, Use
from playtroupe.model.size import Size
from playtroupe.search.steps.avatar import Avatar
from playtroupe.search.world import World

PURSE = """<button onclick="earn()">Earn</button><p id="shown"></p><script src="game.js"></script>"""
EARNING = """let gold = 0;
const shop = { prices: new Map([["Hat", 5]]) };
function earn() {
  gold += 1;
  shown.textContent = `gold ${gold} hat ${shop.prices.get("Hat")} roll ${Math.random() > 0.999}`;
}
"""


def test_an_action_is_repeated_in_one_step(web):
    assert "gold 300 " in web.open(PURSE, {"game.js": EARNING}).act(Use("Earn", times=300)).text


def test_a_variable_is_set_and_a_draw_is_forced(web):
    session = web.open(PURSE, {"game.js": EARNING}, inside=Inside.SIGNALS)
    for cheat in (Cheat("gold", 41), Cheat("shop.prices.hat", 2), Cheat("", 1.0)):
        assert not session.act(cheat).notes
    assert "gold 42 hat 2 roll true" in session.act(Use("Earn")).text
    assert session.act(Cheat("shop", 1)).notes == ("A cheat could not set shop.",)


WALKER = """// A game that is packed has to be of some length, or it would be taken for a formula.
let trail = [[4, 4]], heading = 0, presses = 0;
const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
onkeydown = ({ key }) => {
  presses += 1;
  heading = ways[key][0];
  trail.push(trail.at(-1).map((at, axis) => at + ways[key][axis]));
};
"""


def test_packed_code_is_seen_and_its_player_is_found_among_its_variables(web):
    packed = base64.b64encode(WALKER.encode()).decode()
    session = web.open(f"<p>Walk</p><script>eval(atob('{packed}'))</script>", inside=Inside.SIGNALS)
    code = web.driver.code(session.setup)
    assert [len(file.lines) for file in code.files] == [1, 6] and "unpacked" in code.files[1].path
    avatar, position = Avatar(World()), ()
    for name in ["Left"] * 3 + ["Up"] * 3 + ["Right"] * 4 + ["Down"] * 5:
        before = session.latest.signals
        position = avatar.position(before, Key(name), session.act(Key(name)).signals)
    assert position == (5, 6)


def test_a_placeholder_of_a_template_is_no_missing_file(web):
    assert not web.open('<p>Cards</p><img src="{{ card.image }}">').latest.errors


def test_a_page_is_only_told_that_it_fills_the_screen(web):
    session = web.open(
        """<button onclick="document.body.requestFullscreen()">Big</button><p id="shown"></p><script>
        document.onfullscreenchange = () => (shown.textContent = `filled by ${document.fullscreenElement.localName}`)
        </script>"""
    )
    assert "filled by body" in session.act(Use("Big")).text
    assert session.act(Resize(Size(50, 20))).size == Size(50, 20)
