// The life of a world's structures: assets, instances, islands and their bodies, updates and log records.
#pragma once

#include "world/structures/state.h"

// assets.c

// Creates an asset's shapes in the engine. Fails if a chunk has no collider.
sunder_result su_make_asset_shapes(sunder_context *context, const sunder_world *world, world_asset *asset);

// For this and su_destroy_asset(), `world` may be NULL if the asset has no shapes.
void su_destroy_asset_shapes(const sunder_world *world, world_asset *asset);
void su_destroy_asset(const sunder_world *world, world_asset *asset);

// bonding.c

// A cached_graph that is being built. It reads only that and its breakables, so any thread may step it.
typedef struct instance_bonder instance_bonder;

sunder_result su_begin_bonding(sunder_context *context, cached_graph *planned, instance_bonder **bonder);

// Does about a millisecond of work. Sets `done` once the graph is built.
sunder_result su_step_bonding(sunder_context *context, instance_bonder *bonder, bool *done);

// Accepts NULL.
void su_end_bonding(instance_bonder *bonder);

// Warns if one of a built graph's models is left loose.
void su_warn_of_loose_model(sunder_context *context, const cached_graph *cached);

// graph_cache.c

// Creates a cached_graph with one reference, room for `count` models, and no graph yet.
sunder_result su_new_cached_graph(sunder_context *context, uint32_t count, cached_graph **planned);
void su_add_placed_model(cached_graph *planned, const world_asset *asset, transform placement, bool anchored);

// Checks a caller's instances, and makes such a plan of them. `space` gets the structure's, in the world.
// Release `*planned` even after a failure.
sunder_result su_plan_graph(sunder_context *context, const sunder_world *world,
                            const sunder_instance_desc *descs, uint32_t count, double gap,
                            cached_graph **planned, transform *space);

// Replaces a plan by a built graph with the same models, which it builds if the world has none. Unless
// `exact` is set, nearly the same gravity will do.
sunder_result su_find_graph(sunder_context *context, const sunder_world *world, bool exact,
                            cached_graph **planned);

// Drops a reference, and frees the graph with the last one. Accepts NULL.
void su_release_cached_graph(cached_graph *cached);

// Does that for a structure's, which may be NULL, and frees the graphs that have been unused for longest.
void su_stop_using_graph(const sunder_world *world, cached_graph *cached);

// update.c

// Has the next steps update a structure. Call it after any damage or change of load.
void su_mark_busy(sunder_world *world, world_structure *structure);

// Applies the damage that is listed in the live structure's `hits`, if any. That of a trial is undone later.
sunder_result su_commit_hits(sunder_world *world, world_structure *structure, uint64_t tag);

// Fills in an event's instance, chunk and material.
void su_set_event_chunk(const world_structure *structure, uint32_t chunk, sunder_world_event *event);

// Updates the events of new islands, from `first` on, with the velocities that they were thrown with.
void su_update_event_velocities(sunder_world *world, uint32_t first);

// Updates one structure, logs what broke, and gives new islands their pieces, bodies and events.
sunder_result su_update_world_structure(sunder_world *world, world_structure *structure, uint32_t budget);

// Updates the busy structures. They divide the stress budget, and take turns at going first.
void su_update_structures(sunder_world *world);

// Like su_refresh_world_info(), but also counts the busy structures.
void su_refresh_structure_info(sunder_world *world);

// carriers.c

// Gives anchored pieces the pose and velocity of their carriers. Call it before the engine's step.
void su_move_carried_structures(sunder_world *world);

// Reads the carriers' poses after the engine's step, and adds their acceleration to the structures' gravity.
void su_read_carriers(sunder_world *world);

// child_instances.c

// Grows `pieces` to the live structure's capacity. One that has never split first gets room for `count` more.
sunder_result su_reserve_chunks(sunder_context *context, world_structure *structure, uint32_t count);

// Gives an instance whose `asset` is set its drawing, and its transforms from `memory`.
sunder_result su_create_drawing(sunder_context *context, arena *memory, world_instance *instance);

// Creates an instance, and its own asset, for the children of a split. Destroy it even after a failure.
sunder_result su_make_child_instance(sunder_context *context, const sunder_breakable *pieces,
                                     world_instance **instance);

void su_destroy_child_instance(const sunder_world *world, world_instance *instance);

// Gives a child instance its structure, placement and settings, but no id. Any ancestor serves as `parent`.
void su_init_child_instance(world_instance *instance, const world_instance *parent,
                            const sunder_split *split);

// Shows the faces that a bond hid. Child instances show all of theirs already.
sunder_result su_show_bond_faces(sunder_context *context, const world_structure *structure, uint32_t bond);

// Forgets a chunk that is in no body any more, and removes its child instance if that is now empty.
void su_remove_world_chunk(sunder_world *world, world_structure *structure, uint32_t chunk);

// Does that for each chunk of an island, logs it, and removes the island from the live structure.
void su_remove_world_island(sunder_world *world, world_structure *structure, sunder_island_id id);

// chunk_queries.c

// The rough distance from a point in the structure's space: negative inside, and only a bound past `limit`.
double su_distance_to_chunk(const world_structure *structure, uint32_t chunk, dvec3 point, double limit);

// If a chunk has just been split, its child that is nearest to a point in the structure's space; else itself.
uint32_t su_chunk_after_split(const world_structure *structure, uint32_t chunk, dvec3 point);

// The instance that the game added from which a chunk descends, through any splits.
world_instance *su_origin_instance(const world_structure *structure, uint32_t chunk);

// The chunk nearest to a point, among all child instances and `instance`, which may be NULL. The point is in
// the structure's space unless `in_world` is set. NONE if no chunk is left.
uint32_t su_nearest_chunk(const world_structure *structure, const world_instance *instance, dvec3 point,
                          bool in_world);

// How many children a hit would split a chunk into, or 0 if it cannot split.
uint32_t su_child_count(const world_structure *structure, uint32_t chunk);
bool su_can_split(const world_structure *structure, uint32_t chunk);

// Whether a piece, which may be NULL, has bonds to break or a chunk to split.
bool su_can_be_damaged(const world_piece *piece);

// The support function of a chunk's hulls about its centre, for a direction in the structure's space.
double su_chunk_support(const world_structure *structure, uint32_t chunk, dvec3 direction);

// The width of a chunk's narrowest bond: a quick, low estimate of the thickness of the wall that it is in.
double su_min_bond_width(const sunder_structure *live, uint32_t chunk);

// The edges of the solid box that has these moments, the longest first, and their directions.
dvec3 su_equivalent_box(moments mass, dvec3 axes[3]);

// The area of a box with these edges, projected along a direction in the box's axes.
double su_box_projected_area(dvec3 edges, dvec3 direction);

// The projected area of the equivalent box of these moments.
double su_projected_area(moments mass, dvec3 direction);

// enlarged_hulls.c

// Fills in an asset's `enlarged_shapes`, which must be zeros.
sunder_result su_make_enlarged_hulls(const sunder_world *world, world_asset *asset);

// instances.c

// Fails if the id is wrong. An id of 0 gives NULL.
sunder_result su_find_instance(sunder_context *context, const sunder_world *world, sunder_instance_id id,
                               world_instance **instance);

// Gives a structure whose `initial.cached` is built its graph and an instance, without an id, for each model.
sunder_result su_create_instances(sunder_context *context, const sunder_world *world,
                                  world_structure *structure);

// Gives such a structure a whole `live` one.
sunder_result su_create_whole_structure(sunder_context *context, world_structure *structure, double strength);

// The state in which an island of a whole structure begins.
piece_state su_first_piece_state(const world_structure *structure, sunder_island_id id);

// Whether anything has happened to a structure that a log would tell.
bool su_is_structure_changed(const world_structure *structure);

// Draws an instance as chunks if it has several islands, which its original mesh cannot show apart.
sunder_result su_draw_separate_islands(world_structure *structure);

world_structure *su_find_structure_by_number(const structure_array *all, uint64_t number);

// Adds a new structure's chunks to the mean chunk size, and offers the engine a tolerance for that.
void su_suggest_tolerance(const sunder_world *world, const world_structure *structure);

void su_destroy_world_structure(sunder_world *world, world_structure *structure);

// islands.c

// Recomputes a piece's mass, centre and bounds from its island, and keeps its rigid motion.
sunder_mass su_update_island_mass(world_piece *piece);

// Appends a chunk's hulls to the world's `children`. Returns false without memory.
bool su_add_chunk_hulls(sunder_world *world, const world_piece *piece, uint32_t chunk);

// Removes the sorted chunks in `removed` from a piece's body, and adds the world's `children`.
void su_edit_island_body(sunder_world *world, world_piece *piece, const uint32_t *removed, uint32_t count);

// Gives an island's piece a new body. If the engine has no room, the piece flies without one.
void su_create_island_body(sunder_world *world, world_piece *piece);

// Fills in the piece of an island whose structure lies at `space`. The piece has its structure.
void su_place_island(world_piece *piece, sunder_island_id id, const transform *space);

// Creates a piece, without a body, for an island whose structure lies at `space`. NULL without memory.
world_piece *su_add_island(sunder_world *world, world_structure *structure, sunder_island_id id,
                           const transform *space, piece_state state);

// keys.c

// What another world's structure must share with this one for a log to fit both. It is never 0.
uint64_t su_structure_fingerprint(const world_structure *structure);

// Sets the key of a structure that has its graph and its carrier: `wanted`, or with 0 one that is made of its
// model and its place. Fails if `wanted` is taken. Makes room for its replica.
sunder_result su_choose_structure_key(sunder_context *context, sunder_world *world,
                                      world_structure *structure, uint64_t wanted, const transform *place);

void su_load_structure_replica(sunder_world *world, world_structure *structure);

// Gives each structure its number as its key, as logs before version 4 need. There must be room for replicas.
void su_key_structures_by_number(sunder_world *world);

// records.c

// Like su_log_record(), for a record about a structure.
void su_log_structure_record(sunder_world *world, const world_structure *structure, record_kind kind,
                             layout_function *layout, const void *object);

// Logs the bonds that the structure's last update broke.
void su_log_breaks(sunder_world *world, const world_structure *structure);

// Logs how a job splits each chunk, in a record of at most su_split_record_bytes().
void su_log_splits(sunder_world *world, const world_structure *structure, const split_job *job);
size_t su_split_record_bytes(const split_job *job);

// Logs a change of an island's velocity. Does nothing for other pieces.
void su_log_kick(sunder_world *world, const world_piece *piece, spatial_vector velocity);

// These write or read a hole_shape, a kick_record and a blast's pending_push.
void su_code_hole(codec *stream, hole_shape *hole);
void su_code_kick_record(codec *stream, void *object);
void su_code_blast(codec *stream, void *object);

// resting_loads.c

// Turns the step's contacts, which must include the resting ones, into loads on chunks.
sunder_result su_update_resting_loads(sunder_world *world);
