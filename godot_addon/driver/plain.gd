extends RefCounted
## Turns one value into what JSON holds. An object gives its script's variables, and a cycle gives null.

const DEEPEST: int = 8
const MOST_VALUES: int = 5000
const PARTS: Dictionary = {
	TYPE_VECTOR2: ["x", "y"],
	TYPE_VECTOR2I: ["x", "y"],
	TYPE_VECTOR3: ["x", "y", "z"],
	TYPE_VECTOR3I: ["x", "y", "z"],
	TYPE_VECTOR4: ["x", "y", "z", "w"],
	TYPE_VECTOR4I: ["x", "y", "z", "w"],
	TYPE_QUATERNION: ["x", "y", "z", "w"],
	TYPE_COLOR: ["r", "g", "b", "a"],
	TYPE_RECT2: ["position", "size"],
	TYPE_RECT2I: ["position", "size"],
	TYPE_AABB: ["position", "size"],
}

var _left: int = MOST_VALUES


## `around` has the objects that hold the value.
func of(value: Variant, depth: int = 0, around: Array = []) -> Variant:
	_left -= 1
	if _left == -1:
		push_error("it has over %d parts; name only the fields that rules need" % MOST_VALUES)
	if _left < 0 or depth > DEEPEST:
		return null
	var type: int = typeof(value)
	if type == TYPE_OBJECT:
		return _object(value, depth, around) if is_instance_valid(value) and not value in around else null
	if type == TYPE_DICTIONARY:
		return _table(value, value.keys(), depth, around)
	if PARTS.has(type):
		return _table(value, PARTS[type], depth, around)
	if type >= TYPE_ARRAY:
		return Array(value).map(func(each: Variant) -> Variant: return of(each, depth + 1, around))
	return _scalar(value)


func _scalar(value: Variant) -> Variant:
	match typeof(value):
		TYPE_NIL, TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID:
			return null  # Their text holds an id that differs between runs.
		TYPE_BOOL, TYPE_INT:
			return value
		TYPE_FLOAT:
			return value if is_finite(value) else {"$float": str(value)}
	return str(value)


func _table(source: Variant, keys: Array, depth: int, around: Array) -> Dictionary:
	var table: Dictionary = {}
	for key: Variant in keys:
		var name: String = _label(key) if typeof(key) == TYPE_OBJECT and is_instance_valid(key) else str(key)
		table[name] = of(source[key], depth + 1, around)
	return table


func _object(object: Object, depth: int, around: Array) -> Variant:
	var script: Script = object.get_script()
	# Through its nodes, any object would lead to the whole game.
	if script == null or (object is Node and not around.is_empty()):
		return _label(object)
	var names: Array = []
	for property: Dictionary in script.get_script_property_list():
		if property["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE:
			names.append(property["name"])
	return _table(object, names, depth, around + [object])


func _label(object: Object) -> String:
	if object is Node:
		return object.name
	return object.resource_path if object is Resource and object.resource_path != "" else object.get_class()
