extends RefCounted
## Where nodes are on the root viewport.


## From a viewport's coordinates to the root's. Null for one that is not on the screen.
static func to_root(viewport: Viewport) -> Variant:
	var parent: Node = viewport.get_parent()
	if parent == null:
		return Transform2D.IDENTITY
	if viewport is Window:
		return Transform2D(0.0, Vector2(viewport.position)) if viewport.visible else null
	if not parent is SubViewportContainer or not parent.is_visible_in_tree():
		return null
	var outer: Variant = to_root(parent.get_viewport())
	if outer == null:
		return null
	var zoom: Vector2 = Vector2.ONE * (parent.stretch_shrink if parent.stretch else 1)
	var placed: Transform2D = outer * parent.get_global_transform_with_canvas()
	return placed.scaled_local(zoom) * viewport.get_final_transform()


## A 2D or 3D node's origin. Not finite if it cannot be seen.
static func point(node: Node) -> Vector2:
	var viewport: Viewport = node.get_viewport()
	var outer: Variant = to_root(viewport)
	if outer == null or not node.is_visible_in_tree():
		return Vector2.INF
	if node is CanvasItem:
		return outer * node.get_global_transform_with_canvas().origin
	var camera: Camera3D = viewport.get_camera_3d()
	if camera == null or not camera.is_position_in_frustum(node.global_position):
		return Vector2.INF
	return outer * camera.unproject_position(node.global_position)


static func numbers(rect: Rect2) -> Array:
	return [int(rect.position.x), int(rect.position.y), ceili(rect.size.x), ceili(rect.size.y)]
