import codecs

import pytest

from playtroupe.model.actions import Click, Key, Resize, Text, Wait
from playtroupe.model.errors import InputError
from playtroupe.model.size import Size
from playtroupe.project.games import load_game

CONFIG = 'command = "python3 \'my game.py\'"\nname = "Café"\nsize = "100x30"\n[timeouts]\nhang = 2.5\n'


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.encode(),
        codecs.BOM_UTF8 + CONFIG.encode(),
        CONFIG.replace("\n", "\r\n").encode("utf-8-sig"),
        CONFIG.replace("\n", "\r").encode(),
        CONFIG.replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["plain", "bom", "crlf", "cr", "utf-16"],
)
def test_it_reads_the_same_however_it_was_saved(project, saved):
    config = load_game(project.write("playtroupe.toml", saved)).config
    assert (config.command, config.name) == (("python3", "my game.py"), "Café")
    assert (config.size, config.timeouts.hang) == (Size(100, 30), 2.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("never_pres = []", "never_pres: unknown field; did you mean 'never_press'?"),
        ("[timeouts]\nhnag = 3", "timeouts.hnag: unknown field; did you mean 'hang'?"),
        ("hang = 3", "did you mean timeouts.hang?"),
        ('[timeouts]\nsize = "80x24"', "timeouts.size: belongs at the top level"),
        ('[[ignore]]\ntitel = "x"', "ignore[0].titel: unknown field; did you mean 'title'?"),
        ('[[ignore]]\nreason = "x"', "ignore[0]: needs a kind, a title or a signature"),
        ('keys = ["Entr"]', "keys[0]: 'Entr' is not a key; did you mean 'Enter'?"),
        ('opening = ["go north"]', 'write { line = "go north" }'),
        ("opening = [{ wait = true }]", "opening[0]: {'wait': True} is not an action"),
        ('size = "big"', "size: 'big' is not a size"),
        ("volatile = ['(']", "volatile[0]: '(' is not a regular expression"),
        ('volatile = ["\\d"]', "single quotes"),
        ("[timeouts]\nhang = 0", "timeouts.hang: Input should be greater than 0"),
        ("format = 2", "Upgrade Playtroupe"),
        ("name = 'Caf\udce9'", "line 2 is not UTF-8"),
    ],
)
def test_a_mistake_names_the_file_the_field_and_the_fix(project, text, message):
    path = project.write("playtroupe.toml", f'command = "game"\n{text}\n'.encode(errors="surrogateescape"))
    with pytest.raises(InputError) as refused:
        load_game(project.folder)
    assert str(refused.value).startswith(str(path))
    assert message in str(refused.value)


def test_keys_and_actions_take_their_usual_spellings(project):
    text = """command = "game"
    keys = ["esc", "ArrowUp", "ctrl-X", " ", 1]
    opening = ["return", 2, { line = "Ada" }, { text = "ab" }, { wait = 5 },
        { resize = "40x12" }, { click = [1, 2] }]
    """
    config = load_game(project.write("playtroupe.toml", text)).config
    assert config.keys == ("Escape", "Up", "Ctrl+x", "Space", "1")
    typed = (Key("Enter"), Key("2"), Text("Ada"), Text("ab", enter=False))
    assert config.opening == (*typed, Wait(5), Resize(Size(40, 12)), Click(1, 2))
