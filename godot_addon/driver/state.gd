extends RefCounted
## Evaluates a plan's STATE. drivers/godot/state.py says what the marks on stderr are for.

const PlaytroupeNames := preload("names.gd")
const PlaytroupePlain := preload("plain.gd")

const MARK: String = "playtroupe-state "
const SOURCE: String = 'extends "%s"\nfunc _value():\n\treturn (%s)\n'

var _sources: Array = []
var _readers: Dictionary = {}


func _init(sources: Array) -> void:
	_sources = sources


## For each expression, a list of its value, which is empty if it does not compile.
func read() -> Array:
	var results: Array = []
	var was_printing: bool = Engine.print_error_messages
	Engine.print_error_messages = true
	for number: int in _sources.size():
		printerr(MARK, number)
		if not _readers.has(number):
			_readers[number] = _compiled(_sources[number])
		results.append([] if _readers[number] == null else [_value_of(_readers[number])])
	printerr(MARK, "end")
	Engine.print_error_messages = was_printing
	PlaytroupeNames.forget_nodes()
	return results


## An error ends the function that it is in, so each that may have one is on its own.
func _value_of(reader: Object) -> Variant:
	return PlaytroupePlain.new().of(reader.call("_value"))


func _compiled(source: String) -> Object:
	var script: GDScript = GDScript.new()
	script.source_code = SOURCE % [(PlaytroupeNames as Script).resource_path, source]
	return script.new() if script.reload() == OK else null
