extends RefCounted
## The variables of the game's own scripts. No getter of the game's runs for this.

const FIELD: String = "\u001f"
const DEEPEST: int = 3
const MOST_KEYS: int = 40
const LONGEST_TEXT: int = 200
const ONE_OF_SEVERAL: int = 99

var _own: Dictionary = {}
var _getters: Array = []
var _most: int = 0
var _names: Dictionary = {}
var _instances: Dictionary = {}
var _roots: Dictionary = {}


func _init(settings: Dictionary) -> void:
	for path: String in settings["scripts"]:
		_own[path] = path.get_file().get_basename()
	_getters = settings["getters"]
	_most = int(settings["most_variables"])


func watch(node: Node) -> void:
	var script: Script = node.get_script()
	if script != null and _own.has(script.resource_path):
		var path: String = script.resource_path
		if not _instances.has(path):
			_instances[path] = []
		_instances[path].append(node.get_instance_id())


## Level by level, so that the limit cuts what is deepest. The oldest node of a script goes by its name.
## The first row says where each name comes from, and whether other nodes have the same script.
func rows() -> Array:
	var found: Array = [""]
	var met: Dictionary = {}
	var level: Array = []
	var declared: Dictionary = {}
	for path: String in _instances:
		var ids: Array = _instances[path]
		for place: int in 2:
			while ids.size() > place and not is_instance_id_valid(ids[place]):
				ids.remove_at(place)
		if not ids.is_empty():
			var folder: String = path.get_base_dir().get_file().validate_node_name().replace(" ", "_")
			var scope: String = folder if folder != "" else "res"
			var listed: String = scope + ":" + _own[path] if declared.has(_own[path]) else _own[path]
			var depth: int = ONE_OF_SEVERAL if ids.size() > 1 else 0
			declared[listed] = "%s %s %s %d" % [listed, scope, _own[path], depth]
			met[ids[0]] = true
			_roots[listed.to_lower()] = ids[0]
			level.append([listed + ".", instance_from_id(ids[0])])
	found[0] = FIELD + "\n".join(declared.values()) + FIELD
	for _depth: int in DEEPEST:
		var below: Array = []
		for entry: Array in level:
			if found.size() >= _most:
				return found
			for key: Variant in _keys(entry[1]):
				_add(entry[0] + str(key), entry[1].get(key), found, below, met)
		level = below
	return found


## Sets the variable that `rows` lists under this name, in small letters. Returns whether there is one.
func put(name: String, value: Variant) -> bool:
	rows()
	var parts: PackedStringArray = name.split(".")
	var holder: Variant = instance_from_id(_roots.get(parts[0], 0))
	for depth: int in range(1, parts.size()):
		if not holder is Dictionary and not is_instance_valid(holder):
			return false
		var keys: Array = _keys(holder).filter(
			func(key: Variant) -> bool: return str(key).to_lower() == parts[depth]
		)
		if keys.is_empty():
			return false
		if depth == parts.size() - 1:
			var old: Variant = holder[keys[0]]
			holder[keys[0]] = float(value) if old is float and value is int else value
			return true
		holder = holder.get(keys[0])
	return false


func _keys(source: Variant) -> Array:
	if source is Dictionary:
		return source.keys().filter(func(key: Variant) -> bool: return typeof(key) <= TYPE_STRING)
	var script: Script = source.get_script()
	if script == null:
		return []
	if not _names.has(script):
		_names[script] = []
		for property: Dictionary in script.get_script_property_list():
			# The getters of a script that was not rewritten are not known.
			var plain: bool = _is_known(script) and not property["name"] in _getters
			if plain and property["usage"] & PROPERTY_USAGE_SCRIPT_VARIABLE:
				_names[script].append(property["name"])
	return _names[script]


func _is_known(script: Script) -> bool:
	return script == null or (_is_plain(script) and _is_known(script.get_base_script()))


func _is_plain(script: Script) -> bool:
	return _own.has(script.resource_path) or (script is GDScript and not "get" in script.source_code)


func _add(name: String, value: Variant, found: Array, below: Array, met: Dictionary) -> void:
	match typeof(value):
		TYPE_INT, TYPE_FLOAT:
			found.append(name + FIELD + "n" + str(value))
		TYPE_BOOL:
			found.append(name + FIELD + "b" + str(value))
		TYPE_STRING, TYPE_STRING_NAME:
			found.append(name + FIELD + "s" + str(value).left(LONGEST_TEXT))
		TYPE_ARRAY:
			found.append(name + ".length" + FIELD + "n" + str(value.size()))
		TYPE_DICTIONARY:
			if value.size() <= MOST_KEYS:
				below.append([name + ".", value])
		TYPE_OBJECT:
			if is_instance_valid(value) and not value is Node and not met.has(value.get_instance_id()):
				met[value.get_instance_id()] = true
				below.append([name + ".", value])
