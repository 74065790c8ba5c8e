extends RefCounted
## What an expression of a plan's STATE can call. Each becomes a script that extends this one.

## The tree's nodes by the path of each script that they have or inherit, for one reading of the state.
static var _by_script: Dictionary = {}


static func forget_nodes() -> void:
	_by_script = {}


func get_tree() -> SceneTree:
	return Engine.get_main_loop() as SceneTree


## A path that is not absolute starts at the current scene.
func get_node_or_null(path: NodePath) -> Variant:
	var scene: Node = get_tree().current_scene
	return (scene if scene != null else get_tree().root).get_node_or_null(path)


func get_node(path: NodePath) -> Variant:
	var node: Node = get_node_or_null(path)
	if node == null:
		push_error("there is no node %s" % path)
	return node


## In the order of the tree. `kind` is a class, or the path or the name of a script.
func nodes_of(kind: Variant) -> Array:
	if _by_script.is_empty():
		_list_nodes()
	return _by_script.get(kind.resource_path if kind is Script else str(kind), []).duplicate()


func _list_nodes() -> void:
	for node: Node in get_tree().root.find_children("*", "", true, false):
		var script: Script = null if node.is_queued_for_deletion() else node.get_script()
		while script != null:
			for key: String in [script.resource_path, script.resource_path.get_file().get_basename()]:
				if not _by_script.has(key):
					_by_script[key] = []
				_by_script[key].append(node)
			script = script.get_base_script()


## The one node of a script, or the script itself for a constant or a static.
func _named(name: String, paths: Array, member: String) -> Variant:
	var nodes: Array = []
	for path: String in paths:
		nodes += nodes_of(path)
	if nodes.size() == 1:
		return nodes[0]
	# Loading a script that the game has not would run its static initialisers early.
	if paths.size() == 1 and ResourceLoader.has_cached(paths[0]):
		var script: Script = load(paths[0])
		if member in script or script.has_method(member):
			return script
	if nodes.is_empty():
		push_error("no node in the tree is a %s, and no such static is loaded" % name)
	else:
		push_error('%d nodes are a %s; write nodes_of("%s")' % [nodes.size(), name, paths[0]])
	return null
