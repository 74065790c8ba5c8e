"""Setting a variable, and loading the files that play did not reach."""

from playtroupe.evidence.session import Inside
from playtroupe.model.actions import Cheat
from tests.godot.support import need_godot, write_game

PURSE = """
var purse := {"Gold": 1}
var label := Label.new()
func _ready():
    add_child(label)
func _process(_delta):
    label.text = "gold %d" % purse["Gold"]
func later():
    get_tree().change_scene_to_file("res://cellar.tscn")
"""


def test_a_variable_is_set(rig_for, tmp_path):
    session = rig_for(write_game(tmp_path, PURSE)).session(inside=Inside.SIGNALS)
    assert "gold 40" in session.act(Cheat("main.purse.gold", 40)).text
    assert session.act(Cheat("main.debt", 1)).notes == ("A cheat could not set main.debt.",)


def test_files_that_play_did_not_reach_are_loaded(project):
    need_godot()
    write_game(
        project.folder,
        PURSE,
        cellar_tscn='[gd_scene format=3]\n[ext_resource type="Texture2D" path="res://gone.png" id="1"]\n'
        '[node name="Cellar" type="Sprite2D"]\ntexture = ExtResource("1")\n',
        torn_tscn='[gd_scene format=3]\n[node name="Torn" type="Node2D"]\nposition = Vector2(1,\n',
        healthy_tscn='[gd_scene format=3]\n[node name="Fine" type="Node2D"]\n',
        old_gd="extends Node\nfunc _ready():\n\tvar x: int = nowhere\n",
    )
    ran = project.run(".", actions=5)
    remarks = sorted(each["remark"].partition("fails to load. ")[2] for each in ran.json["findings"])
    assert remarks == [
        "Nothing refers to res://old.gd.",
        "Nothing refers to res://torn.tscn.",
        "main.gd refers to res://cellar.tscn.",
    ]
    assert ran.code != 1 and {each["status"] for each in ran.json["findings"]} == {"unconfirmed"}
