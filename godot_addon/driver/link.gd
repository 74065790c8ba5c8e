extends RefCounted
## JSON-RPC 2.0 with one client on the loopback, one message a line.

const PARSE_ERROR: int = -32700
const INVALID_REQUEST: int = -32600
const NO_SUCH_METHOD: int = -32601
const INVALID_PARAMS: int = -32602
const REFUSED: int = -32001
const LONGEST_REQUEST: int = 1 << 20
const NEWLINE: int = 10
const CLIENT_WAIT_MS: int = 60_000
const HELLO_WAIT_MS: int = 2000

var _peer: StreamPeerTCP
var _unread: PackedByteArray = PackedByteArray()
var _overlong: bool = false


## Returns the `hello` of the first client that knows the token, or nothing if none came.
func accept(token: String) -> Dictionary:
	var server: TCPServer = TCPServer.new()
	if server.listen(0, "127.0.0.1") != OK:
		printerr("playtroupe: cannot listen on 127.0.0.1")
		return {}
	printerr("playtroupe: listening on port %d" % server.get_local_port())
	var deadline: int = Time.get_ticks_msec() + CLIENT_WAIT_MS
	var hello: Dictionary = {}
	while hello.is_empty() and Time.get_ticks_msec() < deadline:
		if server.is_connection_available():
			hello = _greet(server.take_connection(), token)
		else:
			OS.delay_usec(500)
	server.stop()
	return hello


## Blocks until a well-formed request comes. Empty once the client has gone.
func next_request(deadline: int = 0) -> Dictionary:
	while true:
		var end: int = _unread.find(NEWLINE)
		if end < 0:
			if _unread.size() > LONGEST_REQUEST:
				_overlong = true
				_unread.clear()
			if not _read(deadline):
				break
			continue
		var line: PackedByteArray = _unread.slice(0, end)
		_unread = _unread.slice(end + 1)
		var request: Dictionary = _parsed(line)
		if not request.is_empty():
			return request
	return {}


func reply(id: Variant, result: Variant) -> void:
	_send({"id": id, "result": result})


func refuse(id: Variant, code: int, message: String) -> void:
	_send({"id": id, "error": {"code": code, "message": message}})


## Returns whether the client is still there.
func notify(method: String, params: Variant = null) -> bool:
	_peer.poll()
	if _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		_send({"method": method} if params == null else {"method": method, "params": params})
	return _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED


func _greet(peer: StreamPeerTCP, token: String) -> Dictionary:
	_peer = peer
	_peer.set_no_delay(true)
	_unread.clear()
	_overlong = false
	var request: Dictionary = next_request(Time.get_ticks_msec() + HELLO_WAIT_MS)
	if not request.is_empty():
		var offered: String = str(request["params"].get("token"))
		# Digests are compared, so that the time taken says nothing about the token.
		if request["method"] == "hello" and offered.sha256_text() == token.sha256_text():
			return request
		refuse(request["id"], REFUSED, "the first request must be hello, with the right token")
	_peer.disconnect_from_host()
	return {}


func _read(deadline: int) -> bool:
	while deadline > 0:
		if Time.get_ticks_msec() > deadline:
			return false
		_peer.poll()
		if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED or _peer.get_available_bytes() > 0:
			break
		OS.delay_usec(200)
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return false
	var got: Array = _peer.get_data(clampi(_peer.get_available_bytes(), 1, 1 << 16))
	if got[0] == OK:
		_unread.append_array(got[1])
	return got[0] == OK


func _parsed(line: PackedByteArray) -> Dictionary:
	if _overlong or line.size() > LONGEST_REQUEST:
		_overlong = false
		refuse(null, INVALID_REQUEST, "a request may have %d bytes at most" % LONGEST_REQUEST)
		return {}
	var json: JSON = JSON.new()
	if json.parse(line.get_string_from_utf8()) != OK:
		refuse(null, PARSE_ERROR, "the request is not JSON")
		return {}
	var data: Dictionary = json.data if json.data is Dictionary else {}
	var id: Variant = data.get("id")
	if id is float:
		id = int(id)
	elif not id is String:
		id = null
	var params: Variant = data.get("params", {})
	if id == null or not data.get("method") is String or not params is Dictionary:
		refuse(id, INVALID_REQUEST, "a request needs an id, a method and an object for params")
		return {}
	return {"id": id, "method": data["method"], "params": params}


func _send(message: Dictionary) -> void:
	message["jsonrpc"] = "2.0"
	if _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED:
		_peer.put_data((JSON.stringify(message, "", false) + "\n").to_utf8_buffer())
