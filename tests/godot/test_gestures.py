"""The bots run and jump, gather, and drag one thing onto another."""

import io

from PIL import Image

from playtroupe.project.games import load_game
from tests.godot.support import need_godot, write_game
from tests.tui.driving import UNPROVEN, using

LEDGES = """
var hero := CharacterBody2D.new()
var left := 2
func put(body: Node2D, size: Vector2, at: Vector2) -> Node2D:
    var shape := CollisionShape2D.new()
    shape.shape = RectangleShape2D.new()
    shape.shape.size = size
    body.add_child(shape)
    body.position = at
    add_child(body)
    return body
func _ready():
    for x in [0, 560, -560]: put(StaticBody2D.new(), Vector2(420, 40), Vector2(x, 500))
    put(hero, Vector2(20, 20), Vector2(0, 460))
    for x in [600, -600]:
        var gem := put(Area2D.new(), Vector2(30, 30), Vector2(x, 460))
        gem.body_entered.connect(func(body): take(gem, body))
func take(gem, body):
    if body == hero:
        gem.queue_free()
        left -= 1
        assert(left > 0, "both gems")
func _physics_process(delta):
    hero.velocity = Vector2(Input.get_axis("west", "east") * 250, hero.velocity.y + 1200 * delta)
    if Input.is_action_just_pressed("leap") and hero.is_on_floor(): hero.velocity.y = -500
    hero.move_and_slide()
    if hero.position.y > 1000: hero.position = Vector2(0, 460)
"""
TARGET = """
var held := false
var over := 0
var well := Area2D.new()
func _ready():
    var coin := Button.new()
    coin.text = "Coin"
    coin.button_down.connect(func(): held = true)
    add_child(coin)
    well.position = Vector2(900, 500)
    add_child(well)
func _process(_delta):
    over = over + 1 if get_global_mouse_position().distance_to(well.position) < 20 else 0
func _input(event):
    if event is InputEventMouseButton and not event.pressed:
        assert(not (held and over > 5), "dropped in")
        held = false
func _draw(): draw_rect(Rect2(0, 100, 2000, 2000), Color.GREEN)
"""


async def test_gaps_are_crossed_for_what_lies_beyond_and_the_map_is_shown(project, monkeypatch):
    need_godot()
    write_game(project.folder, LEDGES, ("west", "east", "leap"), cellar_tscn="[gd_scene format=3]")
    report = project.run(".", "--proof-seconds", 0, actions=1500).json
    assert [each["title"] for each in report["findings"]] == ["Assertion failed: both gems"]
    (trail,) = report["explored"]["trails"]
    assert trail["deaths"] and report["explored"]["scenes_unreached"] == ["res://cellar.tscn"]
    assert "1 of the game's 2 scenes never came up." in report["not_tested"]
    monkeypatch.chdir(project.folder)
    async with using(load_game(), UNPROVEN, (120, 35)) as user:
        await user.does("9", "Where the player went", "✗ scene cellar.tscn", "▀")


def test_a_thing_is_dragged_onto_its_target_and_the_finding_has_a_picture(project):
    need_godot()
    write_game(project.folder, TARGET)
    (finding,) = project.run(".", actions=60).json["findings"]
    assert (finding["status"], [step["drag"][2:] for step in finding["steps"]]) == ("verified", [[900, 500]])
    picture = Image.open(io.BytesIO((project.folder / finding["screenshot"]).read_bytes()))
    assert picture.convert("RGB").getpixel((500, 400)) == (0, 255, 0)
