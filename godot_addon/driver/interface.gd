extends RefCounted
## Reads the text that a player can see and the controls that a click would reach.

const PlaytroupePlaces := preload("places.gd")
const PlaytroupeFlaws := preload("flaws.gd")

const MOST_ITEMS: int = 400
const LONGEST_TEXT: int = 4000
const FAINTEST: float = 0.02
const WINDOW_LAYER: int = 1024

var _screen: Rect2
var _texts: Array = []
var _targets: Array[Dictionary] = []
var _covers: Array[Dictionary] = []
var _typing: bool = false
var _flaws: PlaytroupeFlaws = PlaytroupeFlaws.new()


func watch(tree: SceneTree) -> void:
	_flaws.watch(tree)


func read(root: Window) -> Dictionary:
	_screen = root.get_visible_rect()
	_texts = []
	_targets = []
	_covers = []
	_typing = false
	_flaws.begin(_screen)
	var nodes: Array[Node] = root.find_children("*", "Control", true, false)
	for index: int in nodes.size():
		if (nodes[index] as Control).is_visible_in_tree():
			_read_control(nodes[index], index)
	var windows: Array[Window] = root.get_embedded_subwindows()
	for index: int in windows.size():
		_read_window(windows[index], index)
	for label: Label3D in root.find_children("*", "Label3D", true, false):
		_add_text(label.tr(label.text), Rect2(PlaytroupePlaces.point(label), Vector2.ONE))
	for area: Node in root.find_children("*", "Area2D", true, false):
		if area.input_pickable and _listens(area, &"input_event"):
			var spot: Rect2 = Rect2(PlaytroupePlaces.point(area) - Vector2.ONE, Vector2(2, 2))
			_add_target(area, "button", "", spot, Vector2i(-WINDOW_LAYER, 0))
	var controls: Array = []
	for target: Dictionary in _targets:
		if not _is_covered(target):
			controls.append([target["role"], target["name"]] + PlaytroupePlaces.numbers(target["rect"]))
	return {"texts": _texts, "controls": controls, "typing": _typing, "flaws": _flaws.found()}


func _read_control(control: Control, index: int) -> void:
	var outer: Variant = PlaytroupePlaces.to_root(control.get_viewport())
	if outer == null:
		return
	var place: Transform2D = outer * control.get_global_transform_with_canvas()
	var rect: Rect2 = place * Rect2(Vector2.ZERO, control.size)
	var opacity: float = control.modulate.a
	var above: CanvasItem = control.get_parent() as CanvasItem
	while above != null and rect.is_finite():
		opacity *= above.modulate.a
		if above is Control and above.clip_contents:
			var frame: Transform2D = outer * above.get_global_transform_with_canvas()
			rect = rect.intersection(frame * Rect2(Vector2.ZERO, above.size))
		above = above.get_parent() as CanvasItem
	if not rect.is_finite() or not rect.has_area():
		return
	var text: String = _text_of(control)
	if opacity > FAINTEST:
		_add_text(text, rect)
	if opacity > 0.5:
		_flaws.note(control, text, place, rect, Vector2i(_layer_of(control), index + (control.z_index << 16)))
	if control.mouse_filter == Control.MOUSE_FILTER_IGNORE:
		return
	var depth: Vector2i = Vector2i(_layer_of(control), index)
	if control.mouse_filter == Control.MOUSE_FILTER_STOP:
		_covers.append({"node": control, "rect": rect, "depth": depth})
	if control is TabBar or control is ItemList:
		_read_items(control, place, rect, depth)
	elif control.can_process():
		var role: String = _role_of(control)
		_typing = _typing or (role == "field" and control.has_focus())
		if not role.is_empty():
			_add_target(control, role, text if control is Button else "", rect, depth)


func _read_items(list: Control, place: Transform2D, within: Rect2, depth: Vector2i) -> void:
	var tabs: bool = list is TabBar
	for item: int in mini(list.tab_count if tabs else list.item_count, MOST_ITEMS):
		var text: String = list.tr(list.get_tab_title(item) if tabs else list.get_item_text(item))
		var rect: Rect2 = list.get_tab_rect(item) if tabs else list.get_item_rect(item)
		if not tabs:
			rect.position.y -= list.get_v_scroll_bar().value
		rect = within.intersection(place * rect.abs())
		if rect.has_area() and not (tabs and list.is_tab_hidden(item)):
			_add_text(text, rect)
			if not (list.is_tab_disabled(item) if tabs else list.is_item_disabled(item)):
				_add_target(list, "button", text, rect, depth)


func _read_window(window: Window, index: int) -> void:
	var rect: Rect2 = Rect2(window.position, window.size)
	var depth: Vector2i = Vector2i(WINDOW_LAYER * (index + 1), -1)
	var modal: bool = window.exclusive or window.popup_window
	_covers.append({"node": window, "rect": _screen if modal else rect, "depth": depth})
	if not window.borderless:
		_add_text(window.tr(window.title), Rect2(rect.position - Vector2(0, 24), Vector2(rect.size.x, 24)))
	if not window is PopupMenu:
		return
	# A menu does not say where its items are, so they are taken to be of one height.
	var row: Vector2 = Vector2(rect.size.x, rect.size.y / maxi(window.item_count, 1))
	for item: int in window.item_count:
		var place: Rect2 = Rect2(rect.position + Vector2(0, row.y * item), row)
		var text: String = window.tr(window.get_item_text(item))
		_add_text(text, place)
		if not window.is_item_disabled(item) and not window.is_item_separator(item):
			_add_target(window, "button", text, place, Vector2i(depth.x, 1 << 30))


func _text_of(control: Control) -> String:
	if control is Label or control is Button or control is LinkButton:
		return control.tr(control.text)
	if control is RichTextLabel:
		return control.get_parsed_text()
	if control is LineEdit and control.secret:
		return "*".repeat(control.text.length())
	if control is LineEdit or control is TextEdit:
		return control.tr(control.placeholder_text) if control.text.is_empty() else control.text
	if control is ProgressBar and control.show_percentage:
		return "%d%%" % (control.ratio * 100)
	return ""


func _role_of(control: Control) -> String:
	if control is CheckBox or control is CheckButton or control is OptionButton:
		return "" if control.disabled else "setting"
	if control is BaseButton:
		return "" if control.disabled else "button"
	if control is LineEdit or control is TextEdit:
		return "field" if control.editable else ""
	if control is Slider:
		return "slider" if control.editable else ""
	return "button" if _listens(control, &"gui_input") else ""


## Whether one of the game's scripts takes the node's input, by the signal or its virtual method.
func _listens(node: Node, input: StringName) -> bool:
	if node.get_script() != null and node.has_method("_" + input):
		return true
	for connection: Dictionary in node.get_signal_connection_list(input):
		var listener: Object = (connection["callable"] as Callable).get_object()
		if listener != null and (listener is Script or listener.get_script() != null):
			return true
	return false


func _layer_of(control: Control) -> int:
	var root: Window = control.get_tree().root
	var window: Window = control.get_window()
	if window != root:
		return WINDOW_LAYER * (root.get_embedded_subwindows().find(window) + 1)
	var above: Node = control.get_parent()
	while above != null and not above is CanvasLayer:
		above = above.get_parent()
	return 0 if above == null else above.layer


func _is_covered(target: Dictionary) -> bool:
	var middle: Vector2 = (target["rect"] as Rect2).get_center()
	for cover: Dictionary in _covers:
		if cover["depth"] > target["depth"] and (cover["rect"] as Rect2).has_point(middle):
			if not (target["node"] as Node).is_ancestor_of(cover["node"]):
				return true
	return false


func _add_text(text: String, rect: Rect2) -> void:
	if text.is_empty() or _texts.size() >= MOST_ITEMS or not rect.is_finite():
		return
	if _screen.intersects(rect):
		_texts.append([text.left(LONGEST_TEXT)] + PlaytroupePlaces.numbers(_screen.intersection(rect)))


func _add_target(node: Node, role: String, label: String, rect: Rect2, depth: Vector2i) -> void:
	if _targets.size() >= MOST_ITEMS or not rect.is_finite() or not _screen.intersects(rect):
		return
	label = label.strip_edges().left(60)
	if label.is_empty():
		# A generated name, such as @Button@12, has a number that differs between runs.
		label = node.get_class() if node.name.begins_with("@") else String(node.name)
	rect = _screen.intersection(rect)
	_targets.append({"node": node, "role": role, "name": label, "rect": rect, "depth": depth})
