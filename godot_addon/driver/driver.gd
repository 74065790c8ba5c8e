extends RefCounted
## Holds the main loop still between requests, and lets it run for the frames that they grant.

# The prefix keeps these names apart from a game's own classes.
const PlaytroupeLink := preload("link.gd")
const PlaytroupeInputs := preload("inputs.gd")
const PlaytroupeInterface := preload("interface.gd")
const PlaytroupeWorld := preload("world.gd")
const PlaytroupeExposed := preload("exposed.gd")
const PlaytroupeNotifiers := preload("notifiers.gd")

const PROTOCOL: int = 1
const MOST_FRAMES: int = 1_000_000
const HEARTBEAT_MS: int = 100
const FRAMES_PER_DRAW: int = 12

var _tree: SceneTree = Engine.get_main_loop() as SceneTree
var _headless: bool = DisplayServer.get_name() == "headless"
var _link: PlaytroupeLink = PlaytroupeLink.new()
var _inputs: PlaytroupeInputs = PlaytroupeInputs.new()
var _interface: PlaytroupeInterface = PlaytroupeInterface.new()
var _world: PlaytroupeWorld = PlaytroupeWorld.new()
var _exposed: PlaytroupeExposed = PlaytroupeExposed.new()
var _notifiers: PlaytroupeNotifiers = PlaytroupeNotifiers.new()
var _settings: Dictionary = {}
var _frame: int = 0
var _frames_left: int = 0
var _step_id: Variant = null
var _last_heard: int = 0
var _input_map: Array = []


func start(token: String) -> void:
	var hello: Dictionary = _link.accept(token)
	if hello.is_empty():
		_tree.quit(1)
		return
	_settings = hello["params"]
	_settings.erase("token")
	_seed()
	_inputs.moves_pointer = _flag("move_pointer")
	if _headless:
		_tree.node_added.connect(_notifiers.watch)
	# Not physics_frame: from there, is_action_just_pressed would be true a frame late.
	_tree.process_frame.connect(_on_frame)
	var engine: String = Engine.get_version_info()["string"]
	_link.reply(hello["id"], {"protocol": PROTOCOL, "engine": engine, "headless": _headless})


## An injected autoload becomes an internal child, because games count the root's children.
func on_parented(autoload: Node) -> void:
	if _flag("hide"):
		_settings.erase("hide")
		_tree.root.remove_child(autoload)
		_tree.root.add_child(autoload, false, Node.INTERNAL_MODE_FRONT)


func on_tree_entered() -> void:
	_tree.root.gui_embed_subwindows = true
	if _headless:
		# It would be 64x64, and clicks outside that miss.
		_tree.root.size = Vector2i(_window_length("width"), _window_length("height"))
		_tree.root.notification(Node.NOTIFICATION_VP_MOUSE_ENTER)


func _window_length(side: String) -> int:
	var override: int = ProjectSettings.get_setting("display/window/size/window_%s_override" % side)
	if override > 0:
		return override
	return ProjectSettings.get_setting("display/window/size/viewport_" + side)


func _flag(flag: String) -> bool:
	return _settings.get(flag) is bool and _settings[flag]


func _seed(offset: int = 0) -> void:
	seed(str(_settings.get("seed", 0)).to_int() + offset)


func _on_frame() -> void:
	if _frame == 0 and _flag("reseed"):
		_seed(1 << 32)  # Booting draws more numbers with a renderer than without.
	_notifiers.update()
	if _frames_left == 0:
		if _step_id != null:
			_link.reply(_step_id, _observation())
		if not _serve():
			_leave()
			return
		_last_heard = Time.get_ticks_msec()
	elif Time.get_ticks_msec() - _last_heard > HEARTBEAT_MS:
		_last_heard = Time.get_ticks_msec()
		if not _link.notify("running"):
			_leave()
			return
	_inputs.send_due(_frame)
	_frames_left -= 1
	_frame += 1
	# Drawing takes most of the time, and only a step's last frame can be looked at.
	RenderingServer.render_loop_enabled = _frames_left == 0 or _frame % FRAMES_PER_DRAW == 0


func _leave() -> void:
	_tree.process_frame.disconnect(_on_frame)
	_tree.quit()


## Answers requests until one grants frames. Returns false once the client has gone.
func _serve() -> bool:
	while _frames_left == 0:
		var request: Dictionary = _link.next_request()
		if request.is_empty():
			return false
		match request["method"]:
			"step":
				_begin_step(request["id"], request["params"])
			"observe":
				_input_map = []
				_link.reply(request["id"], _observation())
			"screenshot":
				_link.reply(request["id"], _screenshot())
			_:
				var known: String = "the methods are step, observe and screenshot"
				_link.refuse(request["id"], PlaytroupeLink.NO_SUCH_METHOD, known)
	return true


func _begin_step(id: Variant, params: Dictionary) -> void:
	var frames: Variant = params.get("frames")
	var problem: String = "frames must be a number from 1 to %d" % MOST_FRAMES
	if frames is float and frames >= 1 and frames <= MOST_FRAMES:
		problem = _inputs.schedule(params.get("events", []), _frame, int(frames))
	if problem.is_empty():
		_frames_left = int(frames)
		_step_id = id
	else:
		_link.refuse(id, PlaytroupeLink.INVALID_PARAMS, problem)


func _observation() -> Dictionary:
	var scene: Node = _tree.current_scene
	var size: Vector2 = _tree.root.get_visible_rect().size
	var seen: Dictionary = {
		"frame": _frame,
		"scene": scene.scene_file_path if scene != null else "",
		"paused": _tree.paused,
		"size": [int(size.x), int(size.y)],
		"state": _exposed.collect(_tree),
	}
	seen.merge(_interface.read(_tree.root))
	seen.merge(_world.read(_tree))
	var input_map: Array = PlaytroupeInputs.input_map()
	if input_map != _input_map:
		_input_map = input_map
		seen["input_map"] = input_map
	return seen


func _screenshot() -> Variant:
	if _headless:
		return null
	return Marshalls.raw_to_base64(_tree.root.get_texture().get_image().save_png_to_buffer())
