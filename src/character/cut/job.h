// One slice, wound or sever of posed skin, as a job, and the limbs that come off a character.
//
// A job copies its source and its pose. Its stages pose the mesh, cut it, weigh the components, and build the
// character's new mesh. Whoever applies the job then detaches each piece and commits the cut.
#pragma once

#include "base/job.h"
#include "character/cut/components.h"

// Logs store these numbers.
typedef enum cut_kind {
    CUT_SLICE,
    CUT_WOUND,
    CUT_SEVER, // Of a character that has been cut before, whose baked caps may no longer fit.
    CUT_KIND_COUNT
} cut_kind;

// A job keeps its request in model space.
typedef struct cut_request {
    uint32_t kind;      // A cut_kind.
    sunder_blade blade; // A carved wound sets this too, across its limb, only to tell the sides apart.
    sunder_wound wound;
    uint32_t site; // This and the kick are for CUT_SEVER.
    sunder_kick kick;
    bool is_placed; // The wound's centre is its `point`, and its `reach` only points into the skin.
} cut_request;

// The shader wounds that the target had when the job began, and what the job does to them.
typedef struct cut_wounds {
    wound_list existing; // For a limb, only the count is set.
    sunder_wound_shape shapes[SUNDER_MAX_WOUNDS];
    uint32_t carved_mask; // A bit for each existing wound that the job has carved into the mesh.
    shader_wound added;   // The wound of a CUT_WOUND.
    bool adds_only;       // That wound is left to the shader, and the mesh stays as it was.
} cut_wounds;

typedef struct cut_job {
    sunder_job base;
    sunder_character *target;          // NULL if a limb is cut.
    uint32_t shape_version;            // The target's, when the job began.
    dvec3 origin;                      // Likewise.
    uint32_t limb_bone;                // If a limb is cut, its bone.
    const limb_segment *limb_segments; // And if it is jointed, its segments and their bones; otherwise NULL.
    const uint32_t *limb_bones;
    cut_source source;
    cut_pose pose;
    cut_request request;
    cut_wounds wounds;
    posed_mesh mesh;
    component_set components;
    cut_mesh *result; // The target's new mesh, or NULL.
} cut_job;

static inline bool has_cut_anything(const cut_job *job)
{
    return job->mesh.is_cut || job->components.count > 1;
}

// wound.c

sunder_result su_check_wound(sunder_context *context, const sunder_wound *wound);
// Carves the target's shader wounds that may overlap a wound with the map `near` to model space, or with NULL
// all.
sunder_result su_carve_shader_wounds(sunder_context *context, cut_job *job, const affine *near);
// Whether a wound with this map to model space is large enough to be carved.
bool su_can_carve_wound(const posed_mesh *mesh, const affine *to_model);
// Places a job's wound, and carves it if the request says so or if it goes through a limb.
sunder_result su_wound_mesh(sunder_context *context, cut_job *job);

// job.c. The caller destroys the job that a function here has created, even after a failure.

// The `step` and `end` of a cut job's kind. A new job has no `apply`; a caller may give it a kind with one.
sunder_result su_step_cut_job(sunder_context *context, sunder_job *base, uint32_t stage, bool *done);
void su_end_cut_job(sunder_job *base);
sunder_result su_create_cut_job(sunder_context *context, cut_job **job);
// Creates a job with a copy of a character in its last pose. The request is checked, and in world space.
sunder_result su_begin_character_cut(sunder_context *context, sunder_character *character, cloth_pose cloth,
                                     cut_request request, cut_job **job);

// job_codec.c

// Writes a job's request and pose, so that a replay cuts the same bits.
void su_code_cut_job(codec *stream, cut_job *job);
// Reads those into a job that has just begun.
sunder_result su_read_cut_job(codec *stream, cut_job *job);

// detach.c. A piece is a component that becomes a limb.

// A limb that is about to come off a character.
typedef struct detachment {
    const cut_job *job; // NULL if an uncut character is severed.
    uint32_t component;
    baked_limb baked; // Only without a job.
    uint32_t site;
    size_t bytes; // What the limb takes of a pool; 0 if it has no triangles.
    sunder_kick kick;
} detachment;

// Plans to sever a site of an uncut character. May draw a random number.
detachment su_plan_sever(sunder_character *character, uint32_t site, const sunder_kick *kick);
// Plans to take a component off a finished job's target. Only one with bytes may be detached.
detachment su_plan_piece(const cut_job *job, uint32_t index);
// Builds the limb, launches it from a bone with this velocity, and queues its event. Without a slot it only
// queues the event. Does not allocate, so `cuts->events` must have room for a piece's event.
void su_detach_limb(sunder_character *character, const detachment *plan, limb_slot *slot,
                    spatial_vector velocity, cloth_pose cloth);
// What a component takes of a limb pool; 0 if it has no triangles.
size_t su_piece_bytes(const cut_job *job, uint32_t index);
// Builds and launches one piece of a limb that has been sliced. `velocity` is that of the old limb's centre.
const sunder_limb *su_build_limb_piece(const cut_job *job, uint32_t index, spatial_vector velocity,
                                       limb_slot *slot);
// Whether a finished job changes its target, and that target has not changed since the job began.
bool su_can_apply_cut(const cut_job *job);
// Removes the shader wounds that the job has carved, from the target and from what its pieces inherit.
void su_remove_carved_wounds(cut_job *job);
// Whether a site and those below it had skin before a finished job, and have none after it.
bool su_has_lost_all_skin(const cut_job *job, uint32_t site);
// Gives the target its new mesh, once the pieces have been detached.
void su_commit_cut(const cut_job *job);

// replay.c

// Creates a character of `asset` with the damage of another. The caller destroys it, even after a failure.
sunder_result su_copy_damage(sunder_context *context, const sunder_character *from,
                             const sunder_character_asset *asset, sunder_character **result);
// Rebuilds a cut character's mesh with a site at another level. Does nothing if it has no cuts to replay.
sunder_result su_cut_again_at_level(sunder_context *context, sunder_character *character, uint32_t site,
                                    uint32_t level);

// limb_slice.c

// How a jointed limb lies in its own space. NULL `matrices` are the rest pose, which a static limb always
// has.
typedef struct limb_pose {
    const sunder_matrix *matrices;
    cloth_pose cloth;
} limb_pose;

// Creates a job with a copy of a limb, which is now at `placement`, and no request.
sunder_result su_begin_limb_cut(sunder_context *context, const sunder_limb *limb, const transform *placement,
                                const limb_pose *pose, cut_job **job);
// Creates a job that slices a copy of a limb, which is now at `placement`.
sunder_result su_begin_limb_slice(sunder_context *context, const sunder_limb *limb,
                                  const transform *placement, const limb_pose *pose,
                                  const sunder_blade *blade, cut_job **job);
