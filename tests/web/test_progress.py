"""What takes the bots further in a page: packed code, repeats, cheats and a player that is only drawn."""

import base64

import playtroupe
from playtroupe.evidence.session import Inside, Session
from playtroupe.model.actions import Cheat, Key, Resize, Use, Wait
from playtroupe.model.code.signals import COUNT_BITS
from playtroupe.model.results.events import FindingChanged
from playtroupe.model.size import Size
from playtroupe.model.symptoms import SUSPICIONS
from playtroupe.search.steps.avatar import Avatar
from playtroupe.search.steps.wording import Causes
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


def test_a_game_that_fails_as_it_starts_can_be_restarted_at_once(web):
    first = web.open("<p>Score: 0</p><button>Restart</button><script>missing()</script>")
    first.close()
    with Session(web.driver, web.game.config, first.setup, watching=frozenset(SUSPICIONS)) as session:
        assert "missing" in session.symptom.title
        session.act(Use("Restart"))
        assert not session.suspicions


def test_a_key_that_only_does_what_a_button_or_a_wait_does_is_not_prompted():
    tick, buy, jump = (probe << COUNT_BITS | 1 for probe in range(3))
    causes = Causes()
    assert causes.is_prompted(Wait(100), False, (tick,))
    assert not causes.is_prompted(Use("Label"), True, (tick,))
    assert causes.is_prompted(Use("Buy"), True, (tick, buy))
    assert not causes.is_prompted(Key("b"), False, (tick, buy))
    assert causes.is_prompted(Key("Space"), False, (tick, jump))


DUEL = """
let [health, selected] = [12, null];
const add = (holder, name, onclick) => Object.assign(holder.appendChild(document.createElement("button")), { textContent: name, onclick });
function show(hint = "") {
  shown.textContent = `Ogre ${health} ${hint}`;
}
for (let card = 0; card < 4; card++) add(table, "Card", () => ((selected = card), show("(pick a target)")));
for (const name of "Deck Discards Map Relics Log Help".split(" "))
  add(table, name, () => ([table.hidden, panel.hidden, selected] = [true, false, null]));
for (const name of "Energy Hero Purse Potion".split(" ")) add(table, name, () => ((selected = null), show()));
add(table, "Foe", () => {
  if (selected !== null && --health === 0) victory();
  selected = null;
  show();
});
for (let item = 0; item < 12; item++) add(panel, "Item", () => {});
add(panel, "<", () => ([table.hidden, panel.hidden] = [false, true]));
show();
"""


def test_a_fight_is_won_by_selecting_cards_and_aiming_them_among_many_panels(project):
    body = (
        '<p id="shown"></p><div id="table"></div><div id="panel" hidden></div><script src="game.js"></script>'
    )
    project.write("index.html", f"<!doctype html><body>{body}")
    project.write("game.js", DUEL)
    project.configure(driver="web", target=".", clock="virtual", pace="turns", cheats=False)
    found = []

    def watch(event):
        if isinstance(event, FindingChanged) and "victory" in event.finding.symptom.title:
            found.append(event.finding)

    playtroupe.playtest(
        project.folder,
        actions=1000,
        seconds=200,
        seed=1,
        workers=1,
        on_event=watch,
        should_stop=lambda: bool(found),
    )
    assert found
