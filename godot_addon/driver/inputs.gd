extends RefCounted
## Turns a step's events into real input events, so that both polling and handlers see them.

const FIELDS: Dictionary = {
	"action": {"name": TYPE_STRING, "pressed": TYPE_BOOL},
	"key": {"key": TYPE_STRING, "text": TYPE_STRING, "pressed": TYPE_BOOL},
	"text": {"text": TYPE_STRING},
	"mouse_move": {"x": TYPE_FLOAT, "y": TYPE_FLOAT},
	"mouse_turn": {"x": TYPE_FLOAT, "y": TYPE_FLOAT},
	"resize": {"x": TYPE_FLOAT, "y": TYPE_FLOAT},
	"mouse_button": {"button": TYPE_FLOAT, "pressed": TYPE_BOOL},
	"joy_button": {"button": TYPE_FLOAT, "pressed": TYPE_BOOL},
	"joy_axis": {"axis": TYPE_FLOAT, "value": TYPE_FLOAT},
	"cheat": {"name": TYPE_STRING, "is_whole": TYPE_BOOL},
}

## Whether the display's own pointer follows. With a window, the mouse position is read from it.
var moves_pointer: bool = false
## Takes a variable's name and its new value.
var cheat: Callable

var _due: Dictionary = {}
var _held: Dictionary = {}
var _pointer: Vector2 = Vector2.ZERO
var _buttons: int = 0


## The actions that a player can trigger, each with the name of a binding.
static func input_map() -> Array:
	var actions: Array = []
	for action: StringName in InputMap.get_actions():
		if action.begins_with("ui_text_") or action.begins_with("ui_graph_"):
			continue
		var binding: InputEvent = _binding(action)
		if binding is InputEventKey:
			var code: Key = binding.get_keycode_with_modifiers()
			if binding.keycode == KEY_NONE:
				code = binding.get_physical_keycode_with_modifiers()
			actions.append([String(action), OS.get_keycode_string(code)])
		elif binding != null:
			actions.append([String(action), "mouse" if binding is InputEventMouse else "joypad"])
	return actions


static func _binding(action: StringName) -> InputEvent:
	var events: Array[InputEvent] = InputMap.action_get_events(action)
	for event: InputEvent in events:
		if event is InputEventKey:
			return event
	return null if events.is_empty() else events[0]


## Returns what is wrong with the events, and then schedules none of them.
func schedule(events: Variant, first_frame: int, frames: int) -> String:
	if not events is Array:
		return "events must be a list"
	for event: Variant in events:
		var problem: String = _problem(event, frames)
		if not problem.is_empty():
			return problem
	for event: Dictionary in events:
		var frame: int = first_frame + int(event.get("at", 0))
		_due[frame] = _due.get(frame, []) + [event]
	return ""


func send_due(frame: int) -> void:
	if not _due.has(frame):
		return
	for event: Dictionary in _due[frame]:
		match event["type"]:
			"action":
				_action(event["name"], event["pressed"])
			"key":
				_key(OS.find_keycode_from_string(event["key"]), event["text"], event["pressed"])
			"text":
				_type(event["text"])
			"mouse_move":
				_move(Vector2(event["x"], event["y"]))
			"mouse_turn":
				_turn(Vector2(event["x"], event["y"]))
			"resize":
				var root: Window = (Engine.get_main_loop() as SceneTree).root
				if ProjectSettings.get_setting("display/window/size/resizable"):
					root.size = Vector2i(event["x"], event["y"]).clamp(Vector2i(64, 64), Vector2i(3840, 2160))
			"mouse_button":
				_click(InputEventMouseButton.new(), int(event["button"]), event["pressed"])
			"cheat":
				var value: Variant = event.get("value")
				cheat.call(event["name"], int(value) if event["is_whole"] and value is float else value)
			"joy_button":
				var button: InputEventJoypadButton = InputEventJoypadButton.new()
				button.button_index = int(event["button"]) as JoyButton
				button.pressed = event["pressed"]
				_send(button)
			"joy_axis":
				var motion: InputEventJoypadMotion = InputEventJoypadMotion.new()
				motion.axis = int(event["axis"]) as JoyAxis
				motion.axis_value = clampf(event["value"], -1.0, 1.0)
				_send(motion)
	_due.erase(frame)


func _problem(event: Variant, frames: int) -> String:
	if not event is Dictionary or not FIELDS.has(event.get("type")):
		return "an event's type must be one of " + ", ".join(FIELDS.keys())
	var fields: Dictionary = FIELDS[event["type"]]
	for field: String in fields:
		if typeof(event.get(field)) != fields[field]:
			return "%s needs %s, a %s" % [event["type"], field, type_string(fields[field])]
	var at: Variant = event.get("at", 0.0)
	if not at is float or at < 0 or at >= frames:
		return "an event's `at` must be one of the step's frames"
	if event["type"] == "mouse_button" and (event["button"] < 1 or event["button"] > 9):
		return "a mouse button is a number from 1 to 9"
	return ""


## Sends the action's own binding: a bare action event would miss code that looks at keys.
func _action(action: String, pressed: bool) -> void:
	var binding: InputEvent = _held.get(action)
	_held.erase(action)
	if pressed and InputMap.has_action(action):
		binding = _binding(action)
		_held[action] = binding
	if binding == null:
		return
	var event: InputEvent = binding.duplicate()
	event.device = maxi(event.device, 0)
	if event is InputEventKey:
		var code: Key = maxi(event.keycode, event.physical_keycode) as Key
		event.keycode = code if code != KEY_NONE else event.key_label
		if event.physical_keycode == KEY_NONE:
			event.physical_keycode = event.keycode
	if event is InputEventMouseButton:
		_click(event, event.button_index, pressed)
		return
	if event is InputEventJoypadMotion:
		event.axis_value = signf(event.axis_value) if pressed else 0.0
	else:
		event.set("pressed", pressed)
	_send(event)


func _key(code: int, text: String, pressed: bool) -> void:
	var event: InputEventKey = InputEventKey.new()
	event.keycode = (code & KEY_CODE_MASK) as Key
	event.physical_keycode = event.keycode
	event.key_label = event.keycode
	event.unicode = text.unicode_at(0) if pressed and not text.is_empty() else 0
	event.shift_pressed = code & KEY_MASK_SHIFT != 0
	event.ctrl_pressed = code & KEY_MASK_CTRL != 0
	event.alt_pressed = code & KEY_MASK_ALT != 0
	event.pressed = pressed
	_send(event)


func _type(text: String) -> void:
	for character: String in text:
		var code: int = character.to_upper().unicode_at(0)
		if code < KEY_SPACE:
			code = {9: KEY_TAB, 10: KEY_ENTER}.get(code, KEY_NONE)
			character = ""
		elif code > KEY_ASCIITILDE:
			code = KEY_NONE
		elif character != character.to_lower():
			code |= KEY_MASK_SHIFT
		_key(code, character, true)
		_key(code, character, false)


func _move(to: Vector2) -> void:
	var root: Window = (Engine.get_main_loop() as SceneTree).root
	var event: InputEventMouseMotion = InputEventMouseMotion.new()
	event.position = root.get_final_transform() * to
	event.global_position = event.position
	event.relative = event.position - _pointer
	event.button_mask = _buttons
	_pointer = event.position
	if moves_pointer:
		Input.warp_mouse(_pointer)
	_send(event)


## As a captured mouse moves: it stays where it is.
func _turn(by: Vector2) -> void:
	var event: InputEventMouseMotion = InputEventMouseMotion.new()
	event.position = _pointer
	event.global_position = _pointer
	event.relative = by
	event.set("screen_relative", by)
	event.button_mask = _buttons
	_send(event)


func _click(event: InputEventMouseButton, button: int, pressed: bool) -> void:
	var bit: int = 1 << (button - 1)
	_buttons = _buttons | bit if pressed else _buttons & ~bit
	event.button_index = button as MouseButton
	event.button_mask = _buttons
	event.position = _pointer
	event.global_position = _pointer
	event.pressed = pressed
	_send(event)


func _send(event: InputEvent) -> void:
	Input.parse_input_event(event)
	Input.flush_buffered_events()
