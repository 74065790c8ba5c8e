extends Control

const WEATHERS: Array[String] = ["clear", "fog", "rain"]

var _weather: int = 0


func _on_play_pressed() -> void:
	get_tree().change_scene_to_file("res://street.tscn")


func _on_options_pressed() -> void:
	$Title.hide()
	$Options.show()


func _on_quit_pressed() -> void:
	get_tree().quit()


func _on_weather_pressed() -> void:
	_weather = (_weather + 1) % WEATHERS.size()
	$Options/Weather.text = "Weather: " + WEATHERS[_weather]


func _on_best_pressed() -> void:
	var record: FileAccess = FileAccess.open("user://best.txt", FileAccess.READ)
	$Options/Best.text = "Best time: %s s" % record.get_line()


func _on_back_pressed() -> void:
	$Options.hide()
	$Title.show()
