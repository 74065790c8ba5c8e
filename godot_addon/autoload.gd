extends Node
## Starts the driver when the game was launched for a playtest, and otherwise does nothing.

const TOKEN_VARIABLE: String = "PLAYTROUPE_TOKEN"
const TOKEN_FLAG: String = "--playtroupe-token-file="
const FEATURE_TAG: String = "playtroupe"
const DRIVER: String = "res://addons/playtroupe/driver/driver.gd"

var _driver: RefCounted


func _init() -> void:
	# The export plugin strips the driver. This check holds when that plugin was switched off.
	if Engine.is_editor_hint() or not (OS.has_feature("editor") or OS.has_feature(FEATURE_TAG)):
		return
	var token: String = _take_token()
	if not token.is_empty():
		_driver = (load(DRIVER) as GDScript).new()
		_driver.call("start", token)


func _notification(what: int) -> void:
	if _driver != null and what == NOTIFICATION_PARENTED:
		_driver.call("on_parented", self)
	elif _driver != null and what == NOTIFICATION_ENTER_TREE:
		_driver.call("on_tree_entered")


func _take_token() -> String:
	var token: String = OS.get_environment(TOKEN_VARIABLE)
	if not token.is_empty():
		OS.unset_environment(TOKEN_VARIABLE)
		return token
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with(TOKEN_FLAG):
			token = FileAccess.get_file_as_string(argument.trim_prefix(TOKEN_FLAG)).strip_edges()
			if token.is_empty():
				printerr("playtroupe: the token file is missing or empty, so the driver stays off")
	return token
