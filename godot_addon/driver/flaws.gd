extends RefCounted
## Text over text, text that is cut off, and buttons that lie outside the window.

const PlaytroupeLetters := preload("letters.gd")
const PlaytroupePins := preload("pins.gd")

const MOST_LABELS: int = 200
const MOST_LETTERS: int = 40
const LEAST_SHARE: float = 0.3

var _pins: PlaytroupePins = PlaytroupePins.new()
var _screen: Rect2
var _labels: Array[Dictionary] = []
var _paint: Array[Dictionary] = []
var _found: Array = []


func watch(tree: SceneTree) -> void:
	tree.node_added.connect(_pins.watch)
	tree.node_removed.connect(_pins.forget)


func begin(screen: Rect2) -> void:
	_screen = screen
	_labels = []
	_paint = []
	_found = []


## `place` takes the control to the screen, and `shown` is what its parents leave of it.
func note(control: Control, text: String, place: Transform2D, shown: Rect2, depth: Vector2i) -> void:
	var drawn: bool = control is Panel or control is PanelContainer or control is NinePatchRect
	if drawn or control is ColorRect or control is TextureRect or control is BaseButton:
		_paint.append({"rect": shown, "depth": depth})
	if (
		text.strip_edges().is_empty()
		or not (control is Label or control is Button)
		or _is_in_the_world(control)
		or _is_the_engines(control)
	):
		return
	if control is Button and not _screen.has_point(shown.get_center()) and _has_a_neighbour_in_view(control):
		if not _can_leave_the_window(control):
			_found.append(["outside", text, "", ""])
	elif _labels.size() < MOST_LABELS and not "\n" in text and is_zero_approx(place.get_rotation()):
		var whole: Rect2 = place * PlaytroupeLetters.line_box(control, text)
		if _is_cut(control, whole, shown):
			_found.append(["cut", text, "", ""])
		if whole.intersects(shown):
			_labels.append(
				{
					"control": control,
					"text": text,
					"place": place,
					"shown": shown,
					"rect": whole.intersection(shown),
					"depth": depth
				}
			)


func _is_cut(control: Control, whole: Rect2, shown: Rect2) -> bool:
	var least: float = whole.size.x * (1 - LEAST_SHARE / 2)
	var plain_cut: bool = (
		control.clip_text and control.text_overrun_behavior == TextServer.OVERRUN_NO_TRIMMING
	)
	var in_its_box: Rect2 = whole.intersection(shown) if plain_cut else whole
	var visible: Rect2 = in_its_box.intersection(_screen)
	if not visible.has_area() or visible.size.x >= least or _scrolls(control):
		return false
	return in_its_box.size.x < least or not _can_leave_the_window(control)


## The player can bring it back, by moving the view or dragging its window.
func _can_leave_the_window(control: Control) -> bool:
	var window: Window = control.get_window()
	return _pins.pin_of(control) != null or (window.is_embedded() and not window.borderless)


func found() -> Array:
	_labels.sort_custom(
		func(one: Dictionary, other: Dictionary) -> bool: return one["depth"] < other["depth"]
	)
	for index: int in _labels.size():
		for below: int in index:
			var top: Dictionary = _labels[index]
			var low: Dictionary = _labels[below]
			if _may_overlap(top, low):
				_found.append(
					["overlap", top["text"], low["text"], "", _letters(top, low), _letters(low, top)]
				)
	return _found


## Their letters decide, in drivers/window/flaws.py.
func _may_overlap(top: Dictionary, low: Dictionary) -> bool:
	var both: Rect2 = (top["rect"] as Rect2).intersection(low["rect"])
	if not both.has_area() or top["text"] == low["text"] or not _screen.intersects(both):
		return false
	if both.size.x < 3 or 2 * both.size.y < minf(top["rect"].size.y, low["rect"].size.y):
		return false
	for cover: Dictionary in _paint:
		if (
			cover["depth"] > low["depth"]
			and cover["depth"] <= top["depth"]
			and cover["rect"].intersects(both)
		):
			return false
	return _pins.pin_of(top["control"]) == _pins.pin_of(low["control"])


## The boxes of those that lie in the other's box.
func _letters(label: Dictionary, other: Dictionary) -> Array:
	var within: Rect2 = (label["shown"] as Rect2).intersection(other["rect"])
	var boxes: Array = PlaytroupeLetters.boxes(label["control"], label["text"], label["place"], within)
	return boxes.slice(0, MOST_LETTERS).map(
		func(box: Rect2) -> Array: return [box.position.x, box.position.y, box.size.x, box.size.y]
	)


## Such a label moves with the camera, or with what it names.
func _is_in_the_world(control: Control) -> bool:
	var above: Node = control.get_parent()
	while above != null and not above is CanvasLayer and not above is Viewport:
		if above is Node2D and (above.get_parent() is Node2D or control.get_viewport().get_camera_2d()):
			return true
		above = above.get_parent()
	return false


## The game has no say in how these are laid out.
func _is_the_engines(node: Node) -> bool:
	while node != null and not node is FileDialog and not node is ColorPicker:
		node = node.get_parent()
	return node != null


func _scrolls(control: Control) -> bool:
	var above: Node = control.get_parent()
	while above is Control and not above is ScrollContainer:
		above = above.get_parent()
	return above is ScrollContainer


## A panel that waits off the screen has none.
func _has_a_neighbour_in_view(control: Control) -> bool:
	if _scrolls(control) or not control.get_parent() is Container or control.disabled:
		return false
	for other: Node in control.get_parent().get_children():
		if other is Control and other.visible and _screen.encloses(other.get_global_rect()):
			return true
	return false
