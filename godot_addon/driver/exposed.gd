extends RefCounted
## The state that a game offers: nodes in the group return a dictionary from the method.

const GROUP: StringName = &"playtroupe"
const METHOD: StringName = &"playtroupe_state"
const MOST_VALUES: int = 500
const LONGEST_TEXT: int = 500
const DEEPEST: int = 4

var _room: int = 0


func collect(tree: SceneTree) -> Dictionary:
	var values: Dictionary = {}
	_room = MOST_VALUES
	for node: Node in tree.get_nodes_in_group(GROUP):
		if node.has_method(METHOD) and node.is_node_ready() and not node.is_queued_for_deletion():
			var offered: Variant = node.call(METHOD)
			if offered is Dictionary:
				values.merge(_table(offered, 0))
	return values


func _table(offered: Dictionary, depth: int) -> Dictionary:
	var values: Dictionary = {}
	for key: Variant in offered:
		if _room <= 0 or depth > DEEPEST:
			break
		_room -= 1
		values[str(key).left(LONGEST_TEXT)] = _plain(offered[key], depth + 1)
	return values


func _plain(value: Variant, depth: int) -> Variant:
	match typeof(value):
		TYPE_NIL, TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID:
			return null  # Their text holds an id that differs between runs.
		TYPE_BOOL, TYPE_INT:
			return value
		TYPE_FLOAT:
			return value if is_finite(value) else {"$float": str(value)}
		TYPE_DICTIONARY:
			return _table(value, depth)
		TYPE_VECTOR2, TYPE_VECTOR2I:
			return _table({"x": value.x, "y": value.y}, depth)
		TYPE_VECTOR3, TYPE_VECTOR3I:
			return _table({"x": value.x, "y": value.y, "z": value.z}, depth)
	return {"length": value.size()} if typeof(value) >= TYPE_ARRAY else str(value).left(LONGEST_TEXT)
