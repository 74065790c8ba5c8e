extends RefCounted
## Finds the player, the bodies in view, and positions that have gone wrong.

const PlaytroupePlaces := preload("places.gd")

const PLAYER_GROUPS: Array[StringName] = [&"playtroupe_player", &"player", &"Player", &"players"]
const MOST_THINGS: int = 100
const MOST_OBJECTS: int = 200
const MOST_CHECKED: int = 2000

var _player: Node
var _has_stood: bool = false


func read(tree: SceneTree) -> Dictionary:
	var bodies: Array[Node] = tree.root.find_children("*", "CollisionObject2D", true, false)
	bodies += tree.root.find_children("*", "CollisionObject3D", true, false)
	if not is_instance_valid(_player) or not _player.is_inside_tree():
		_player = _find_player(tree, bodies)
		_has_stood = false
	var seen: Dictionary = {"things": _things(tree.root, bodies), "not_finite": _not_finite(tree.root)}
	seen["objects"] = _objects(tree.root, bodies)
	if _player != null and _player.global_position.is_finite():
		seen["player"] = {
			"node": _label(_player),
			"position": _numbers(_player.global_position),
			"falling_out": _is_falling() and _is_below_everything(tree.root, bodies),
		}
	else:
		seen["arrangement"] = _arrangement(tree.root)
	return seen


func _find_player(tree: SceneTree, bodies: Array[Node]) -> Node:
	for group: StringName in PLAYER_GROUPS:
		for node: Node in tree.get_nodes_in_group(group):
			if node is Node2D or node is Node3D:
				return node
	var characters: Array[Node] = []
	for body: Node in bodies:
		var script: Script = body.get_script()
		var file: String = script.resource_path.get_file() if script != null else ""
		if body.name.to_lower().begins_with("player") or file.to_lower().begins_with("player."):
			return body
		if body is CharacterBody2D or body is CharacterBody3D:
			characters.append(body)
	for node: Node in tree.root.find_children("?layer", "", true, false):
		if node.name.to_lower() == "player" and (node is Node2D or node is Node3D):
			return node
	return characters[0] if characters.size() == 1 else null


func _things(root: Window, bodies: Array[Node]) -> Array:
	var screen: Rect2 = root.get_visible_rect()
	var things: Array = []
	for body: Node in bodies.slice(0, MOST_CHECKED):
		if body is StaticBody2D or body is StaticBody3D or things.size() >= MOST_THINGS:
			continue
		var at: Vector2 = PlaytroupePlaces.point(body)
		if at.is_finite() and screen.has_point(at):
			var kind: String = "area" if body is Area2D or body is Area3D else "body"
			things.append([kind, int(at.x), int(at.y)])
	var player_at: Vector2 = Vector2.INF if _player == null else PlaytroupePlaces.point(_player)
	if player_at.is_finite() and screen.has_point(player_at):
		things.append(["player", int(player_at.x), int(player_at.y)])
	return things


## What a player may go for or aim at, in view or not: kind, name, position, and the pixel or null.
func _objects(root: Window, bodies: Array[Node]) -> Array:
	var screen: Rect2 = root.get_visible_rect()
	var objects: Array = []
	for body: Node in bodies.slice(0, MOST_CHECKED):
		var ours: bool = _player != null and (body == _player or _player.is_ancestor_of(body))
		var fixed: bool = body.is_class("StaticBody2D") or body.is_class("StaticBody3D")
		fixed = fixed and not (body is AnimatableBody2D or body is AnimatableBody3D)
		if ours or fixed or not body.is_visible_in_tree():
			continue
		if objects.size() < MOST_OBJECTS and body.global_position.is_finite():
			var kind: String = "area" if body is Area2D or body is Area3D else "body"
			var at: Vector2 = PlaytroupePlaces.point(body)
			var pixel: Variant = [int(at.x), int(at.y)] if at.is_finite() and screen.has_point(at) else null
			objects.append([kind, _label(body), _numbers(body.global_position), pixel])
	return objects


func _numbers(at: Variant) -> Array:
	return [at.x, at.y] if at is Vector2 else [at.x, at.y, at.z]


## A coarse hash of where things are, for a game that has no player to go by.
func _arrangement(root: Window) -> int:
	var places: Array = []
	for node: Node2D in root.find_children("*", "Node2D", true, false).slice(0, MOST_CHECKED):
		if node.is_visible_in_tree():
			places.append((node.global_position / 32).floor())
	for node: Node3D in root.find_children("*", "Node3D", true, false).slice(0, MOST_CHECKED):
		if node.is_visible_in_tree():
			places.append([node.global_position.floor(), node.global_rotation.round()])
	return places.hash()


## The first node whose position is NaN or infinite. Its children would only repeat it.
func _not_finite(root: Window) -> Variant:
	for kind: String in ["Node2D", "Node3D"]:
		for node: Node in root.find_children("*", kind, true, false).slice(0, MOST_CHECKED):
			# Games park unused things at infinity on purpose, but never the player.
			var at: Variant = node.position
			if not at.is_finite() and (is_nan(at.length()) or node == _player):
				var script: Script = node.get_script()
				return {"node": _label(node), "file": script.resource_path if script != null else ""}
	return null


## For each frame, since a player may land and run off a ledge within one step.
func note_footing() -> void:
	if is_instance_valid(_player) and (_player is CharacterBody2D or _player is CharacterBody3D):
		_has_stood = _has_stood or _player.is_on_floor()


func _is_falling() -> bool:
	if not _player.can_process() or not _player.is_visible_in_tree():
		return false
	var velocity: Variant
	if _player is CharacterBody2D or _player is CharacterBody3D:
		# In a game seen from above, down is a direction like any other, and nothing is a floor.
		note_footing()
		if not _has_stood or _player.is_on_floor():
			return false
		velocity = _player.velocity
	elif (_player is RigidBody2D or _player is RigidBody3D) and _player.gravity_scale > 0:
		velocity = _player.linear_velocity
	else:
		return false
	return _depth(velocity) > 0


func _is_below_everything(root: Window, bodies: Array[Node]) -> bool:
	var depth: float = _depth(_player.global_position)
	var flat: bool = _player is Node2D
	var ground: Array[Node] = []
	for body: Node in bodies:
		if body.is_class("StaticBody2D" if flat else "StaticBody3D") or body is Area2D or body is Area3D:
			if (body is Node2D) == flat and not _player.is_ancestor_of(body):
				ground += body.find_children("*", "Node2D" if flat else "Node3D", false, false)
	for kind: String in ["TileMap", "TileMapLayer"] if flat else ["GridMap", "CSGShape3D"]:
		ground += root.find_children("*", kind, true, false)
	for node: Node in ground:
		if _lowest(node) >= depth:
			return false
	return not ground.is_empty()


func _lowest(node: Node) -> float:
	var points: Array = [Vector2.ZERO if node is Node2D else Vector3.ZERO]
	if node.has_method("get_used_rect") and node.get("tile_set") != null:
		points.append(node.map_to_local(node.get_used_rect().end))
	elif node.is_class("GridMap"):
		points += node.get_used_cells().map(node.map_to_local)
	elif node is CollisionPolygon2D:
		points += Array(node.polygon)
	elif node is CollisionShape2D and node.shape != null:
		points.append(node.shape.get_rect().end)
	var lowest: float = -INF
	for point: Variant in points:
		lowest = maxf(lowest, _depth(node.global_transform * point))
	return lowest


## How far down: y grows downwards in 2D, and upwards in 3D.
func _depth(vector: Variant) -> float:
	return vector.y if vector is Vector2 else -vector.y


func _label(node: Node) -> String:
	if not node.scene_file_path.is_empty():
		return node.scene_file_path.get_file().get_basename()
	return node.get_class() if node.name.begins_with("@") else String(node.name)
