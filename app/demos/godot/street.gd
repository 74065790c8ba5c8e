extends Node2D

const FULL_OIL: int = 100
const OIL_PER_LAMP: int = 40
const OIL_PER_CAN: int = 50
const FLAME: Color = Color(1.0, 0.85, 0.3)
const GREETINGS: Dictionary = {"dog": "Woof.", "owl": "Who?"}

var _oil: int = 70
var _lit: int = 0
var _seconds: float = 0.0

@onready var _lamps: Array[Node] = get_tree().get_nodes_in_group("lamps")


func _ready() -> void:
	for lamp: Area2D in _lamps:
		lamp.position.x += randi_range(-15, 15)
		lamp.body_entered.connect(_on_lamp_touched.bind(lamp))


func _process(delta: float) -> void:
	_seconds += delta
	$Status.text = "Lamps: %d/%d    Oil: %d" % [_lit, _lamps.size(), _oil]


func playtroupe_state() -> Dictionary:
	return {"oil": _oil, "lit": _lit}


func _on_lamp_touched(body: Node2D, lamp: Area2D) -> void:
	var look: Polygon2D = lamp.get_node("Look")
	if body != $Player or look.color == FLAME:
		return
	if _oil < OIL_PER_LAMP:
		$Message.text = "Not enough oil. The green can has more."
		return
	look.color = FLAME
	_oil -= OIL_PER_LAMP
	_lit += 1
	if _lit == _lamps.size():
		$Message.text = "THE STREET IS LIT. You win!"
		FileAccess.open("user://best.txt", FileAccess.WRITE).store_line(str(roundi(_seconds)))


func _on_oil_can_touched(body: Node2D) -> void:
	if body == $Player and _oil < FULL_OIL:
		_oil += OIL_PER_CAN


func _on_cat_touched(body: Node2D) -> void:
	if body == $Player:
		var animal: String = $Cat.name.to_lower()
		$Message.text = GREETINGS[animal]
