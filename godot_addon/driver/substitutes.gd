extends RefCounted
## Stand-ins for what the seed and the clock would not govern. Playtroupe's copy of a project calls these.

const FRAME_RATE: int = 60
const FIRST_DATE: float = 1_736_942_400.0
const FREE_READS: int = 10_000
const MOST_SEEDS_TRIED: int = 1_000_000
const NEAR_ENOUGH: float = 0.0005


## The mode is only remembered: with no window, the engine would forget it.
class Mouse:
	var mouse_mode: Input.MouseMode = Input.MOUSE_MODE_VISIBLE

	func set_mouse_mode(mode: Input.MouseMode) -> void:
		mouse_mode = mode

	func get_mouse_mode() -> Input.MouseMode:
		return mouse_mode


static var _seeds: RandomNumberGenerator = RandomNumberGenerator.new()
static var _mouse: Mouse = Mouse.new()
static var _days: int = 0
static var _frame: int = 0
static var _reads: int = 0
static var _spun: int = 0
static var _threads: Array[WeakRef] = []
static var _loads: Array[String] = []


static func begin(episode_seed: int) -> void:
	_seeds.seed = episode_seed
	_days = episode_seed % 1000


static func next_frame() -> void:
	_frame += 1
	_reads = 0


static func next_seed() -> int:
	return _seeds.randi()


static func reseed() -> void:
	seed(next_seed())


static func generator() -> RandomNumberGenerator:
	var made: RandomNumberGenerator = RandomNumberGenerator.new()
	made.seed = next_seed()
	return made


## A script that spins until the time moves on would otherwise never end.
static func microseconds() -> int:
	_reads += 1
	_spun += 100 if _reads > FREE_READS else 0
	return (_frame + FRAME_RATE) * 1_000_000 / FRAME_RATE + _spun


static func milliseconds() -> int:
	return microseconds() / 1000


static func date() -> float:
	return FIRST_DATE + _days * 86_401 + microseconds() / 1e6


static func mouse() -> Mouse:
	return _mouse


static func thread() -> Thread:
	var made: Thread = Thread.new()
	_threads.append(weakref(made))
	return made


static func request_load(
	path: String,
	type_hint: String = "",
	use_sub_threads: bool = false,
	cache_mode: ResourceLoader.CacheMode = ResourceLoader.CACHE_MODE_REUSE
) -> Error:
	_loads.append(path)
	return ResourceLoader.load_threaded_request(path, type_hint, use_sub_threads, cache_mode)


## The threads and loads that are under way, by names that are the same in every episode.
static func unfinished() -> Array:
	var names: Array = []
	for index: int in _threads.size():
		var made: Thread = _threads[index].get_ref()
		if made != null and made.is_alive():
			names.append("thread %d" % index)
	for path: String in _loads.duplicate():
		if ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
			names.append(path)
		else:
			_loads.erase(path)
	return names


## The engine's generator cannot be told a value, so it gets the first seed whose next `randf` is near enough.
static func force_draw(share: float) -> void:
	for candidate: int in MOST_SEEDS_TRIED:
		seed(candidate)
		if absf(randf() - share) < NEAR_ENOUGH:
			seed(candidate)
			return
