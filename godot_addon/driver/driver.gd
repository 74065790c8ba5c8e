extends RefCounted
## Holds the main loop still between requests, and lets it run for the frames that they grant.

# The prefix keeps these names apart from a game's own classes.
const PlaytroupeLink := preload("link.gd")
const PlaytroupeInputs := preload("inputs.gd")
const PlaytroupeInterface := preload("interface.gd")
const PlaytroupeWorld := preload("world.gd")
const PlaytroupeExposed := preload("exposed.gd")
const PlaytroupeNotifiers := preload("notifiers.gd")
const PlaytroupeProbes := preload("probes.gd")
const PlaytroupeVariables := preload("variables.gd")
const PlaytroupeState := preload("state.gd")
const PlaytroupeSubstitutes := preload("substitutes.gd")

const PROTOCOL: int = 1
const MOST_FRAMES: int = 1_000_000
const HEARTBEAT_MS: int = 100
const FRAMES_PER_DRAW: int = 12
const THREAD_WAIT_MS: int = 3000
const LOADING_SCREEN_WAIT_MS: int = 60_000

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
var _variables: PlaytroupeVariables
var _state: PlaytroupeState
var _scenes: Dictionary = {}
var _entered: Array = []
var _endless: Array = []
var _draws: bool = true
var _looks: bool = true
var _unset: Array = []


func start(token: String) -> void:
	var hello: Dictionary = _link.accept(token)
	if hello.is_empty():
		_tree.quit(1)
		return
	_settings = hello["params"]
	_settings.erase("token")
	_seed()
	PlaytroupeSubstitutes.begin(str(_settings.get("seed", 0)).to_int())
	_endless = _settings["endless"] if _settings.get("endless") is Array else []
	if _settings.get("instruments") is Dictionary:
		PlaytroupeProbes.prepare(_settings["instruments"]["probes"], _settings["instruments"]["sites"])
		_variables = PlaytroupeVariables.new(_settings["instruments"])
		_tree.node_added.connect(_variables.watch)
		if _settings["instruments"].get("state") is Array:
			_state = PlaytroupeState.new(_settings["instruments"]["state"])
	_tree.node_added.connect(_note_scene)
	_interface.watch(_tree)
	_inputs.cheat = _cheat
	_inputs.moves_pointer = _flag("move_pointer")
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


func _note_scene(node: Node) -> void:
	if not node.scene_file_path.is_empty() and not _scenes.has(node.scene_file_path):
		_scenes[node.scene_file_path] = true
		_entered.append(node.scene_file_path)


## No frame passes while a thread works, so a load takes the same number of them on any machine.
## One that outlasts the wait is taken to run for good, and is not waited for again.
func _wait_for_threads() -> void:
	var began: int = Time.get_ticks_msec()
	var patience: int = 0
	while true:
		var names: Array = PlaytroupeSubstitutes.unfinished().filter(_may_end)
		if names.is_empty():
			return
		if patience == 0:
			var loading: bool = "loading" in str(_interface.read(_tree.root)["texts"]).to_lower()
			patience = LOADING_SCREEN_WAIT_MS if loading else THREAD_WAIT_MS
		if Time.get_ticks_msec() - began > patience:
			_endless += names
		_beat()
		OS.delay_msec(1)


func _may_end(work: String) -> bool:
	return not work in _endless


## Returns whether the client is still there.
func _beat() -> bool:
	if Time.get_ticks_msec() - _last_heard <= HEARTBEAT_MS:
		return true
	_last_heard = Time.get_ticks_msec()
	return _link.notify("running")


func _on_frame() -> void:
	if _frames_left > 0:
		_wait_for_threads()
	if _frame == 0 and _flag("reseed"):
		_seed(1 << 32)  # Booting draws more numbers with a renderer than without.
	_notifiers.update(_headless)
	_world.note_footing()
	if _headless:
		RenderingServer.frame_post_draw.emit()  # A script that awaits it would never go on.
	if _frames_left == 0:
		if _step_id != null:
			_link.reply(_step_id, _observation() if _looks else {})
		if not _serve():
			_leave()
			return
		_last_heard = Time.get_ticks_msec()
	elif not _beat():
		_leave()
		return
	PlaytroupeSubstitutes.next_frame()
	_inputs.send_due(_frame)
	_frames_left -= 1
	_frame += 1
	# Drawing takes most of the time, and only a step's last frame can be looked at.
	RenderingServer.render_loop_enabled = (_draws and _frames_left == 0) or _frame % FRAMES_PER_DRAW == 0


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
			"park":
				_park(request["id"])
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
		_draws = str(params.get("draw")) != "false"
		_looks = str(params.get("look")) != "false"
		PlaytroupeProbes.typed = str(params.get("typed", "")).to_lower().strip_edges()
	else:
		_link.refuse(id, PlaytroupeLink.INVALID_PARAMS, problem)


## Playtroupe's library makes a copy of the engine, which later comes back here each time that it is resumed.
func _park(id: Variant) -> void:
	var copy: int = -1
	if OS.has_environment("PLAYTROUPE_PARK"):
		copy = OS.get_environment("PLAYTROUPE_PARKED").to_int()
	if copy == 0:
		_link.notify("resumed", OS.get_process_id())
	else:
		_link.reply(id, {"copy": copy, "files": OS.get_user_data_dir()})


func _cheat(name: String, value: Variant) -> void:
	if name.is_empty():
		PlaytroupeSubstitutes.force_draw(value)
	elif name == "(load)":
		ResourceLoader.load(value)
	elif _variables == null or not _variables.put(name, value):
		_unset.append(name)


func _observation() -> Dictionary:
	var scene: Node = _tree.current_scene
	var size: Vector2 = _tree.root.get_visible_rect().size
	var seen: Dictionary = {
		"frame": _frame,
		"scene": scene.scene_file_path if scene != null else "",
		"paused": _tree.paused,
		"size": [int(size.x), int(size.y)],
		"state": _exposed.collect(_tree),
		"entered": _entered,
		"counts":
		{
			"nodes": _tree.get_node_count(),
			"orphan nodes": Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT),
		},
		"memory": OS.get_static_memory_usage(),
		"endless": _endless,
		"unset": _unset,
		"loading": not PlaytroupeSubstitutes.unfinished().is_empty(),
		"captured": PlaytroupeSubstitutes.mouse().mouse_mode == Input.MOUSE_MODE_CAPTURED,
	}
	_entered = []
	_unset = []
	if _variables != null:
		seen["signals"] = PlaytroupeProbes.take()
		seen["signals"]["variables"] = _variables.rows()
	if _state != null:
		seen["signals"]["state"] = _state.read()
		PlaytroupeProbes.take()  # What the expressions ran was not played.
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
