extends RefCounted
## The state that a game offers: nodes in the group return a dictionary from the method.

const GROUP: StringName = &"playtroupe"
const METHOD: StringName = &"playtroupe_state"
const MOST_VALUES: int = 500
const LONGEST_TEXT: int = 500
const DEEPEST: int = 4


## Flat, so that a rule can name each value: {"bag": {"gold": 3}} becomes bag_gold.
static func collect(tree: SceneTree) -> Dictionary:
	var values: Dictionary = {}
	for node: Node in tree.get_nodes_in_group(GROUP):
		if node.has_method(METHOD) and node.is_node_ready() and not node.is_queued_for_deletion():
			var offered: Variant = node.call(METHOD)
			if offered is Dictionary:
				_add(values, "", offered, 0)
	return values


static func _add(values: Dictionary, key: String, value: Variant, depth: int) -> void:
	if values.size() >= MOST_VALUES or depth > DEEPEST:
		return
	var prefix: String = key + "_" if depth > 0 else ""
	match typeof(value):
		TYPE_NIL, TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID:
			pass  # Their text holds an id that differs between runs.
		TYPE_BOOL, TYPE_INT:
			values[key] = value
		TYPE_FLOAT:
			values[key] = value if is_finite(value) else {"float": str(value)}
		TYPE_DICTIONARY:
			for inner: Variant in value:
				_add(values, prefix + str(inner).left(80), value[inner], depth + 1)
		TYPE_VECTOR2, TYPE_VECTOR2I:
			_add(values, key, {"x": value.x, "y": value.y}, depth)
		TYPE_VECTOR3, TYPE_VECTOR3I:
			_add(values, key, {"x": value.x, "y": value.y, "z": value.z}, depth)
		var kind when kind >= TYPE_ARRAY:
			values[prefix + "count"] = value.size()
		_:
			values[key] = str(value).left(LONGEST_TEXT)
