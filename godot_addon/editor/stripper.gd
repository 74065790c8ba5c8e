@tool
extends EditorExportPlugin
## Leaves only an empty autoload in an export, unless the export has the feature tag.

const FOLDER: String = "res://addons/playtroupe/"
const AUTOLOAD_SCRIPT: String = FOLDER + "autoload.gd"
const FEATURE_TAG: String = "playtroupe"
const STUB: String = "extends Node\n"


func _get_name() -> String:
	# Plugins run in name order, and the built-in "GDScript" would ship our scripts as bytecode.
	return "!Playtroupe"


func _export_begin(features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	if not features.has(FEATURE_TAG):
		add_file(AUTOLOAD_SCRIPT, STUB.to_utf8_buffer(), false)
		return
	# Added here, because an export of selected scenes would not see that they are needed.
	add_file(AUTOLOAD_SCRIPT, FileAccess.get_file_as_bytes(AUTOLOAD_SCRIPT), false)
	for file: String in DirAccess.get_files_at(FOLDER + "driver"):
		if file.ends_with(".gd"):
			var path: String = FOLDER + "driver/" + file
			add_file(path, FileAccess.get_file_as_bytes(path), false)


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if path.begins_with(FOLDER):
		skip()
