/// A structure is one live instance of a bond graph. Damage it, update it, and read its events.
///
/// Every point and direction is in the structure's own space: that of the intact model. An island that has
/// moved carries that space with it. A structure serves one thread at a time; different structures may be
/// updated at once, each with its own context.
#ifndef SUNDER_STRUCTURE_H
#define SUNDER_STRUCTURE_H

#include "bond_graph.h"

/// The health of each bond of one instance, its islands and its loads.
typedef struct sunder_structure sunder_structure;

/// Names an island for as long as it has chunks, and never another one after it.
typedef uint64_t sunder_island_id;

/// An id that no island has.
#define SUNDER_NO_ISLAND ((sunder_island_id)0)

/// A force that breaks any bond that can break.
#define SUNDER_BREAK 1e300
/// A budget with which an update runs until the structure is at rest.
#define SUNDER_UNLIMITED UINT32_MAX

/// The options of one structure.
typedef struct sunder_structure_desc {
    /// True by default. Without it, or in a graph without it, only damage breaks bonds.
    bool stress;
    /// Multiplies the strength of every bond; 1 by default.
    double strength;
    /// The error at which a solve stops, as a fraction of the bond forces; 0.001 by default.
    double tolerance;
} sunder_structure_desc;

/// Returns the options for a structure with stress, at its materials' strength.
SUNDER_API sunder_structure_desc sunder_structure_desc_default(void);

/// Makes an intact structure. `desc` may be NULL. The graph must outlive the structure. All chunks with a
/// path to an anchor start as one island, and each other connected component as a free island.
SUNDER_API sunder_result sunder_structure_create(sunder_context *context, const sunder_bond_graph *graph,
                                                 const sunder_structure_desc *desc,
                                                 sunder_structure **structure);

/// Frees a structure, and the pieces of splits that it owns. Accepts NULL.
SUNDER_API void sunder_structure_destroy(sunder_structure *structure);

/// Which bonds a damage reaches.
typedef enum sunder_damage_kind {
    /// Bonds whose centroids lie within `radius` of `point`.
    SUNDER_DAMAGE_RADIAL = 0,
    /// Bonds whose centroids lie within `radius` of the line from `point` to `end`.
    SUNDER_DAMAGE_CAPSULE = 1,
    /// Bonds whose chunks' centres lie on opposite sides of the plane through `point` with `normal`. With a
    /// `radius` above 0, only those whose centroids lie that near to `point`, measured along the plane.
    SUNDER_DAMAGE_PLANE = 2,
    /// An `impulse` at `point` on `chunk`. It crushes the bonds around the chunk, ring by ring, until it is
    /// spent. With stress, it then bends and shears the whole island.
    SUNDER_DAMAGE_IMPACT = 3,
    SUNDER_DAMAGE_BOND = 4, ///< Only `bond`.
    SUNDER_DAMAGE_CHUNK = 5 ///< Each bond of `chunk`.
} sunder_damage_kind;

/// One hit. Lengths are in metres. A field that its `kind` does not mention is ignored, but must be valid.
typedef struct sunder_damage {
    uint32_t kind; ///< A sunder_damage_kind.

    /// Newtons on each bond; SUNDER_BREAK by default. A bond of full health breaks under its area times the
    /// lesser of its tensile and shear strengths, and a smaller force takes that fraction of its health.
    double force;
    sunder_dvec3 point, end, normal;
    double radius;
    /// The outer fraction of the radius over which the force fades to nothing; 1 by default.
    double falloff;

    sunder_dvec3 impulse; ///< N s. An impact's force is this over `duration`.
    double duration;      ///< 0.01 s by default. The stress solver spreads a shorter impact over that long.
    bool local;           ///< If true, an impact only crushes the nearby bonds, and costs no solve.

    uint32_t bond;
    uint32_t chunk; ///< SUNDER_NONE by default, with which an impact takes the centre nearest to `point`.
    /// The only island to damage. By default, a shape or a point spares the islands that have come off, since
    /// they have moved: give each its own damage, with points in that island's space.
    sunder_island_id island;
    /// Comes back in the events of all that this breaks, and of the collapse that follows.
    uint64_t tag;
} sunder_damage;

/// Returns radial damage that breaks every bond it reaches. Set its `point` and `radius`.
SUNDER_API sunder_damage sunder_damage_default(void);

/// Takes health from the bonds that the damage reaches; the cost grows with their number. Those with none
/// left part in the next update. Fails, changing nothing, for a bad index or a value that is not finite.
SUNDER_API sunder_result sunder_structure_damage(sunder_context *context, sunder_structure *structure,
                                                 const sunder_damage *damage);

/// Pins a chunk where it is, which anchors its island at once. Or releases its pin and its baked anchors,
/// from the next update on. `tag` comes back in the events that follow. A removed chunk is ignored.
SUNDER_API sunder_result sunder_structure_set_anchored(sunder_context *context, sunder_structure *structure,
                                                       uint32_t chunk, bool anchored, uint64_t tag);

/// Sets whether a chunk is unbreakable; at first its material decides. A bond never breaks while each of its
/// sides is an unbreakable chunk or the ground. Fails if `chunk` is out of range.
SUNDER_API sunder_result sunder_structure_set_unbreakable(sunder_context *context,
                                                          sunder_structure *structure, uint32_t chunk,
                                                          bool unbreakable);

/// Rests `force` newtons on a chunk at `point`. This replaces the chunk's last load, and lasts until it is
/// set to zero. A free island's loads are balanced by its inertia, so also give it the forces that hold it
/// up. Does nothing without stress.
SUNDER_API sunder_result sunder_structure_set_load(sunder_context *context, sunder_structure *structure,
                                                   uint32_t chunk, sunder_dvec3 force, sunder_dvec3 point,
                                                   uint64_t tag);

/// Sets gravity in m/s^2, for a structure that is tilted or accelerates. It starts with its graph's gravity.
/// A change has all that is anchored solved again. Does nothing without stress.
SUNDER_API sunder_result sunder_structure_set_gravity(sunder_context *context, sunder_structure *structure,
                                                      sunder_dvec3 gravity);

/// Separates the islands at broken bonds, and then spends about `budget` units of work on stress; a unit
/// takes about a microsecond. It replaces the last update's events. An unfinished solve continues in the next
/// update, and breaks nothing until it ends. At rest this costs nothing. If the solver runs out of memory, it
/// warns and tries again next time.
SUNDER_API sunder_result sunder_structure_update(sunder_context *context, sunder_structure *structure,
                                                 uint32_t budget);

/// What a structure's event reports.
typedef enum sunder_structure_event_kind {
    SUNDER_EVENT_BOND_BROKEN = 0,  ///< `bond` broke.
    SUNDER_EVENT_ISLAND_FREED = 1, ///< `island` came off the anchored `parent`.
    SUNDER_EVENT_ISLAND_SPLIT = 2, ///< `island` came off the free `parent`, which keeps the rest.
    SUNDER_EVENT_CHUNK_SPLIT = 3   ///< New chunks took the place of one; see sunder/split.h.
} sunder_structure_event_kind;

/// Why a bond broke or an island came off.
typedef enum sunder_cause {
    SUNDER_CAUSE_DAMAGE = 0, ///< A hit or a blade.
    SUNDER_CAUSE_STRESS = 1, ///< A solve found it overloaded.
    SUNDER_CAUSE_RELEASE = 2 ///< sunder_structure_set_anchored() released a chunk.
} sunder_cause;

/// One thing that happened in an update. Split chunks come first, then broken bonds, and then new islands.
/// Each is described as it stands at the end of the update.
typedef struct sunder_structure_event {
    uint32_t kind;           ///< A sunder_structure_event_kind.
    uint32_t cause;          ///< A sunder_cause.
    uint64_t tag;            ///< Of the call that led to it.
    sunder_dvec3 position;   ///< A bond's centroid, or the centre of mass of an island or a split chunk.
    sunder_island_id island; ///< For a bond, that of its chunk `a`. None for a split chunk.
    sunder_island_id parent; ///< The island that this was part of before the update.
    float area;              ///< Of a bond.
    float mass;              ///< Of an island or a split chunk.
    uint32_t bond;           ///< SUNDER_NONE unless it is about one.
    uint32_t chunk_count;    ///< Of an island, or those that a split made.
    uint32_t split;          ///< Of a split chunk: its index for sunder_structure_get_split().
} sunder_structure_event;

/// The events and counters of a structure.
typedef struct sunder_structure_info {
    /// The last update's events, valid until the next update or trim.
    const sunder_structure_event *events;
    uint32_t event_count;
    uint32_t island_count;
    uint32_t broken_count; ///< Bonds, in all.
    uint32_t work;         ///< What the last update spent of its budget.
    bool at_rest;          ///< An update has nothing to do.
    /// 0 while no bond has lost any health. It changes when one does, and when chunks part, split or leave.
    uint32_t wear_version;
} sunder_structure_info;

/// Returns the structure's info. It lives as long as the structure, and is kept up to date.
SUNDER_API const sunder_structure_info *sunder_structure_get_info(const sunder_structure *structure);

/// Returns one event of the last update, or NULL past the last. It is valid as long as the info's `events`.
SUNDER_API const sunder_structure_event *sunder_structure_get_event(const sunder_structure *structure,
                                                                    uint32_t index);

/// Frees the events, the pieces of splits whose chunks are all gone, and the working memory that a structure
/// at rest keeps for its next change. It changes no result.
SUNDER_API void sunder_structure_trim(sunder_structure *structure);

/// A set of chunks that move as one rigid body. Units are kilograms, metres, seconds and radians.
typedef struct sunder_island {
    uint32_t chunk_count;
    uint32_t first_chunk; ///< sunder_structure_next_chunk() gives the others.
    bool anchored;
    double mass;
    sunder_dvec3 centre;   ///< Of mass.
    sunder_tensor inertia; ///< About the centre.
    sunder_dvec3 velocity; ///< Of the centre.
    sunder_dvec3 angular_velocity;
} sunder_island;

/// Returns a zeroed island.
SUNDER_API sunder_island sunder_island_default(void);

/// Overwrites `island` with the current state of one island. Returns false if none has this id.
SUNDER_API bool sunder_structure_get_island(const sunder_structure *structure, sunder_island_id id,
                                            sunder_island *island);

/// Returns the island after `id`. Start with SUNDER_NO_ISLAND, which is also returned after the last.
SUNDER_API sunder_island_id sunder_structure_next_island(const sunder_structure *structure,
                                                         sunder_island_id id);

/// Returns a chunk's island, or SUNDER_NO_ISLAND if the chunk was removed or split, or is out of range.
SUNDER_API sunder_island_id sunder_structure_island_of(const sunder_structure *structure, uint32_t chunk);

/// Returns the next chunk of the same island, or SUNDER_NONE after the last. Start with its `first_chunk`.
SUNDER_API uint32_t sunder_structure_next_chunk(const sunder_structure *structure, uint32_t chunk);

/// Records the velocity of an island's centre of mass, in m/s, and its spin, in rad/s. Islands that come off
/// it inherit that rigid motion. Fails if no island has this id.
SUNDER_API sunder_result sunder_structure_set_velocity(sunder_context *context, sunder_structure *structure,
                                                       sunder_island_id id, sunder_dvec3 velocity,
                                                       sunder_dvec3 angular_velocity);

/// Takes an island's chunks out of the structure for good, without events. Fails if no island has this id.
SUNDER_API sunder_result sunder_structure_remove_island(sunder_context *context, sunder_structure *structure,
                                                        sunder_island_id id);

/// A bond's health, and its stress under gravity and resting loads in the last finished solve.
typedef struct sunder_bond_state {
    uint32_t a, b;
    sunder_dvec3 centroid;
    double area;
    double health;        ///< From 1 down to 0, which is broken or divided by a split. Strength goes with it.
    double strengthening; ///< The factor that the graph's safety factor called for; at least 1.
    sunder_dvec3 force;   ///< N, acting on `a`.
    sunder_dvec3 moment;  ///< N m, acting on `a`, about the centroid.
    double tension, compression, shear; ///< Pa: the highest on the face, and never negative.
    double usage;                       ///< The highest of those as a fraction of the bond's strength.
} sunder_bond_state;

/// Returns a zeroed state.
SUNDER_API sunder_bond_state sunder_bond_state_default(void);

/// Overwrites `state` with the current state of one bond. Returns false if `bond` is out of range.
SUNDER_API bool sunder_structure_get_bond(const sunder_structure *structure, uint32_t bond,
                                          sunder_bond_state *state);

/// Returns the number of bytes that sunder_structure_save() would write now.
SUNDER_API size_t sunder_structure_snapshot_size(const sunder_structure *structure);

/// Writes a snapshot of all but the last update's events, with the splits' pieces. A structure loaded from it
/// continues exactly as this one does, even in mid-solve. Fails if `capacity` is too small.
SUNDER_API sunder_result sunder_structure_save(sunder_context *context, const sunder_structure *structure,
                                               void *snapshot, size_t capacity);

/// Makes a new structure from a snapshot, and keeps no pointer into it. The graph must outlive the structure.
/// Fails with SUNDER_INVALID_DATA if the snapshot is damaged, from a newer version or of another graph.
SUNDER_API sunder_result sunder_structure_load(sunder_context *context, const sunder_bond_graph *graph,
                                               const void *snapshot, size_t size,
                                               sunder_structure **structure);

#endif
