from playtroupe.model.code.source import Code
from playtroupe.model.config import Config
from playtroupe.project.games import game_in
from playtroupe.search.words.data_files import words_in_data


def words(folder, files, **fields):
    for name, text in files.items():
        (folder / name).write_text(text)
    return words_in_data(game_in(folder, Config(command=["true"], **fields)).config, Code())


def test_a_long_list_leaves_room_for_the_other_files(tmp_path):
    many = "\n".join(
        a + b + c for a in "abcdefghijklmnopqrstuvwxyz" for b in "aeiou" * 2 for c in "bcdfgklmnprst"
    )
    found = words(tmp_path, {"a.txt": many, "items.json": '{"Lantern": {"weight": 2}}'})
    assert {"lantern", "weight"} <= set(found) and len(found) > 500


def test_what_may_be_private_is_never_typed(tmp_path):
    files = {
        "items.json": '{"item": "lantern",\n"password": "marmalade"}',
        "credentials.txt": "gooseberry",
        "notes.txt": "rhubarb anvil",
        "LICENSE.txt": "warranty",
    }
    assert sorted(words(tmp_path, files, env={"GAME_TOKEN": "rhubarb"})) == ["anvil", "item", "lantern"]
