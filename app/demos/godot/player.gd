extends CharacterBody2D

const SPEED: float = 220.0
const JUMP_SPEED: float = 400.0
const GRAVITY: float = 980.0


func _physics_process(delta: float) -> void:
	velocity.x = Input.get_axis("move_left", "move_right") * SPEED
	velocity.y += GRAVITY * delta
	if is_on_floor() and Input.is_action_just_pressed("jump"):
		velocity.y = -JUMP_SPEED
	move_and_slide()
