extends Node2D
## Shows what it is sent, and has a button for each way of going wrong.

const TRICKS: Array[String] = [
	"script_error",
	"failed_assert",
	"pushed_error",
	"missing_resource",
	"missing_node",
	"harmless",
	"crash",
	"freeze",
	"not_a_number",
	"fall",
	"fall_and_respawn",
	"read_pixels",
	"save",
	"spend",
	"cover",
	"quit",
]

var _state: Dictionary = {"frames": 0, "held": 0, "taps": 0, "gold": 1, "left_screen": 0}
var _player: CharacterBody2D = CharacterBody2D.new()
var _ground: StaticBody2D = StaticBody2D.new()
var _echo: Label = Label.new()
var _respawns: bool = false


func _ready() -> void:
	print("probe is running")
	_state["roll"] = randi()
	_state["saved"] = FileAccess.file_exists("user://save") or FileAccess.file_exists("res://save")
	_state["first_child"] = get_tree().root.get_child(0) == self
	_state["sees_token"] = OS.has_environment("PLAYTROUPE_TOKEN")
	for index: int in TRICKS.size():
		_button(TRICKS[index], Vector2(10 + 155 * (index % 4), 40 + 36 * (index >> 2)))
	_button("disabled", Vector2(10, 190)).disabled = true
	_button("hidden", Vector2(165, 190)).hide()
	_place(_echo, "Echo", Vector2(10, 5))
	_echo.text = "Ready"
	var field: LineEdit = LineEdit.new()
	_place(field, "Name", Vector2(320, 190))
	field.text_submitted.connect(func(text: String) -> void: _state["submitted"] = text)
	_body(_ground, "Ground", Vector2(320, 340), Vector2(60_000, 20))
	_body(_player, "Player", Vector2(100, 320), Vector2(20, 20))
	var notifier: VisibleOnScreenNotifier2D = VisibleOnScreenNotifier2D.new()
	notifier.screen_exited.connect(func() -> void: _state["left_screen"] += 1)
	_player.add_child(notifier)


func _process(_delta: float) -> void:
	_state["frames"] += 1
	_state["luck"] = randi()
	_state["taps"] += int(Input.is_action_just_pressed("move_right"))
	_state["held"] += int(Input.is_action_pressed("move_right"))


func _physics_process(delta: float) -> void:
	if not _player.position.is_finite():
		return
	_player.velocity.x = 300.0 * Input.get_action_strength("move_right")
	_player.velocity.y += 900.0 * delta
	_player.move_and_slide()
	if _respawns and _player.position.y > 9000:
		_ground.collision_layer = 1
		_player.position.y = 320
		_player.velocity.y = 0


func _input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask != 0:
		_state["dragged_to"] = Vector2i(get_global_mouse_position().round())
	elif event is InputEventMouseButton and event.is_pressed():
		_echo.text = "Button %d at %s" % [event.button_index, Vector2i(event.position.round())]
	elif event is InputEventKey and event.is_pressed():
		_echo.text = "Key " + event.as_text_keycode()
		if event.keycode == KEY_F5 and get_viewport().get_texture().get_image() == null:
			_crash()
	elif event is InputEventJoypadButton and event.is_pressed():
		_echo.text = "Joypad button %d" % event.button_index
	elif event is InputEventJoypadMotion and event.axis_value != 0:
		_echo.text = "Joypad axis %d at %d" % [event.axis, event.axis_value]


func playtroupe_state() -> Dictionary:
	return _state


func _place(node: Node, node_name: String, at: Vector2) -> void:
	node.name = node_name
	node.set("position", at)
	add_child(node)


func _button(text: String, at: Vector2) -> Button:
	var button: Button = Button.new()
	button.text = text
	button.focus_mode = Control.FOCUS_NONE
	button.pressed.connect(Callable(self, "_" + text))
	_place(button, text, at)
	return button


func _body(body: PhysicsBody2D, body_name: String, at: Vector2, size: Vector2) -> void:
	var shape: CollisionShape2D = CollisionShape2D.new()
	shape.shape = RectangleShape2D.new()
	shape.shape.size = size
	body.add_child(shape)
	_place(body, body_name, at)


func _script_error() -> void:
	get_node("Nobody").queue_free()


func _failed_assert() -> void:
	assert(_state["gold"] > 5, "too poor")


func _pushed_error() -> void:
	push_error("the shop has no stock\nof anything")


func _missing_resource() -> void:
	load("res://gone.tres")


func _missing_node() -> void:
	get_node("Nobody")


func _harmless() -> void:
	push_warning("only a warning")
	printerr("ERROR: only a word that the game prints")
	OS.shell_open("about:blank")
	DisplayServer.keyboard_get_keycode_from_physical(KEY_A)


func _crash() -> void:
	OS.crash("on purpose")


func _freeze() -> void:
	while true:
		_state["gold"] += 0


func _not_a_number() -> void:
	_player.position.x = sqrt(-1.0)


func _fall() -> void:
	_ground.collision_layer = 0


func _fall_and_respawn() -> void:
	_respawns = true
	_fall()


func _read_pixels() -> void:
	_state["width"] = get_viewport().get_texture().get_image().get_width()


func _save() -> void:
	for path: String in ["user://save", "res://save", "res://main.tscn"]:
		FileAccess.open(path, FileAccess.WRITE).store_line("overwritten")
	_echo.text = "Saved"


func _spend() -> void:
	_state["gold"] -= 1


func _cover() -> void:
	var dialog: AcceptDialog = AcceptDialog.new()
	dialog.dialog_text = "Are you sure?"
	add_child(dialog)
	dialog.popup_centered()


func _quit() -> void:
	get_tree().quit()
