extends VBoxContainer
## The conformance game. docs/reference/drivers.md says what it has to do.

var _count: int = 0
var _roll: int = randi()
var _label: Label = Label.new()


func _ready() -> void:
	add_child(_label)
	for move: String in ["add", "save", "fail", "hang"]:
		var button: Button = Button.new()
		button.text = move
		button.focus_mode = Control.FOCUS_NONE
		button.pressed.connect(_play.bind(move))
		add_child(button)


func _process(_delta: float) -> void:
	var saved: String = "yes" if FileAccess.file_exists("user://save") else "no"
	_label.text = "Count: %d  Roll: %d  Saved: %s" % [_count, _roll, saved]


func _play(move: String) -> void:
	if move == "add":
		_count += 1
		_roll = randi()
	elif move == "save":
		FileAccess.open("user://save", FileAccess.WRITE).store_line("saved")
	assert(move != "fail" or _count < 2, "planted")
	while move == "hang":
		pass
