extends Node
## Passes UDP packets between one client and a server on this machine. It loses, delays and reorders them.

const LOSS := 0.05
const DELAY_MSEC := 100
const JITTER_MSEC := 30

var to_client := PacketPeerUDP.new()
var to_server := PacketPeerUDP.new()
var lost_count := 0
var reordered_count := 0
var _rng := RandomNumberGenerator.new()
var _delayed: Array[Dictionary] = []


func _init(server_port: int) -> void:
	_rng.seed = 1
	to_client.bind(0, "127.0.0.1")
	to_server.bind(0, "127.0.0.1")
	to_server.connect_to_host("127.0.0.1", server_port)


func _process(_delta: float) -> void:
	while to_client.get_available_packet_count():
		_delay(to_client.get_packet(), to_server)
		to_client.set_dest_address("127.0.0.1", to_client.get_packet_port())
	while to_server.get_available_packet_count():
		_delay(to_server.get_packet(), to_client)
	var now := Time.get_ticks_msec()
	var waiting: Array[Dictionary] = []
	for packet in _delayed:
		if packet.due > now:
			waiting.append(packet)
			continue
		reordered_count += int(waiting.any(func(earlier: Dictionary) -> bool: return earlier.socket == packet.socket))
		packet.socket.put_packet(packet.bytes)
	_delayed = waiting


func _delay(bytes: PackedByteArray, socket: PacketPeerUDP) -> void:
	if _rng.randf() < LOSS:
		lost_count += 1
	else:
		_delayed.append({"bytes": bytes, "socket": socket, "due": Time.get_ticks_msec() + DELAY_MSEC + _rng.randi_range(0, JITTER_MSEC)})
