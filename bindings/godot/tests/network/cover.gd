extends RefCounted
## Compares what two peers have of a destructible.

const TOLERANCE := 0.02
const SOLID_MASS := 1.0


## Its hash, and the places of its solid chunks by their indices.
static func describe(part: SunderDestructible3D) -> Dictionary:
	var places := {}
	for chunk: Dictionary in part.get_chunks():
		if chunk.mass >= SOLID_MASS:
			places[chunk.index] = chunk.position
	return {"hash": part.get_damage_hash(), "places": places}


## Empty if they agree.
static func difference(server: Dictionary, client: Dictionary) -> String:
	if server.hash != client.hash:
		return "the hashes differ"
	for index: int in server.places:
		var error: float = server.places[index].distance_to(client.places.get(index, Vector3.INF))
		if error > TOLERANCE:
			return "chunk %d is %.3f m off" % [index, error]
	return ""
