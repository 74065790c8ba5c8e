@tool
extends EditorPlugin

const PlaytroupeStripper := preload("stripper.gd")
const AUTOLOAD: String = "Playtroupe"

var _stripper: EditorExportPlugin = PlaytroupeStripper.new()


func _enable_plugin() -> void:
	if not ProjectSettings.has_setting("autoload/" + AUTOLOAD):
		add_autoload_singleton(AUTOLOAD, PlaytroupeStripper.AUTOLOAD_SCRIPT)


func _disable_plugin() -> void:
	if ProjectSettings.has_setting("autoload/" + AUTOLOAD):
		remove_autoload_singleton(AUTOLOAD)


func _enter_tree() -> void:
	add_export_plugin(_stripper)


func _exit_tree() -> void:
	remove_export_plugin(_stripper)
