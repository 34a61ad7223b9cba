// Gives a character another's damage, by making its cuts again. That also shows a new damage level on a
// character that has been cut.
#include "character/cut/job.h"

typedef struct damage_copy {
    sunder_context *context;
    const sunder_character *from;
    sunder_character *to;
    sunder_bone_link *links; // From each bone of `to`.
} damage_copy;

static uint32_t source_bone(const damage_copy *copy, uint32_t site)
{
    return copy->links[copy->to->asset->sites.items[site].bone].bone;
}

// A site that cannot sever is lost only to a cut, and so is left to those.
static void copy_site_states(const damage_copy *copy)
{
    const sunder_character_asset *asset = copy->to->asset;
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        uint32_t source = su_find_site_on_bone(copy->from, source_bone(copy, i));
        site_state *state = &copy->to->sites[i];
        if (site_can_sever(asset, i) && sunder_character_is_gone(copy->from, source_bone(copy, i)))
            su_mark_site_gone(copy->to, i);
        if (source == NONE)
            continue;
        state->is_torn = copy->from->sites[source].is_torn;
        float full = full_health(copy->from->asset, source);
        state->level =
            (uint8_t)min_u32(copy->from->sites[source].level, asset->sites.items[i].level_count - 1);
        state->health *= full > 0 ? copy->from->sites[source].health / full : 1;
    }
}

static cut_request wound_request(const affine *to_model, bool is_slash, bool carves)
{
    sunder_wound wound = {.kind = is_slash ? SUNDER_WOUND_SLASH : 0,
                          .point = to_model->offset,
                          .reach = to_model->linear.z,
                          .along = to_model->linear.x,
                          .radii = to_vec3(ellipsoid_radii(to_model)),
                          .carves = carves};
    return (cut_request){CUT_WOUND, .wound = wound, .is_placed = true};
}

// On other skin, a wound may go through a limb that it spared before.
static bool takes_spared_site(const damage_copy *copy, const cut_job *job)
{
    for (uint32_t i = 1; job->request.kind == CUT_WOUND && i < copy->to->asset->sites.count; i++)
        if (su_has_lost_all_skin(job, i) && !sunder_character_is_gone(copy->from, source_bone(copy, i)))
            return true;
    return false;
}

static sunder_result apply_without_limbs(const damage_copy *copy, cut_job *job)
{
    TRY(sunder_job_run(copy->context, &job->base));
    TRY(su_reserve_cut_state(copy->to));
    if (job->result && !takes_spared_site(copy, job)) {
        su_remove_carved_wounds(job);
        su_commit_cut(job);
    } else if (job->wounds.adds_only) {
        su_add_shader_wound(copy->to->asset->part, &copy->to->cuts->wounds, &job->wounds.added);
    }
    return SUNDER_OK;
}

// `pose` is of the source's skeleton. A cut that this skin refuses is left out.
static sunder_result repeat_cut(const damage_copy *copy, cut_request request, const sunder_matrix *pose)
{
    const sunder_skeleton *skeleton = copy->to->asset->part->skeleton;
    cut_job *job = NULL;
    sunder_skeleton_follow(skeleton, copy->links, pose, NULL, copy->to->matrices);
    sunder_result result = request.kind == CUT_WOUND ? su_check_wound(NULL, &request.wound) : SUNDER_OK;
    if (result == SUNDER_OK)
        result = su_begin_character_cut(copy->context, copy->to, (cloth_pose){0}, request, &job);
    if (result == SUNDER_OK)
        result = apply_without_limbs(copy, job);
    sunder_job_destroy((sunder_job *)job);
    return result == SUNDER_OUT_OF_MEMORY ? result : SUNDER_OK;
}

static sunder_result replay_history(const damage_copy *copy)
{
    const cut_mesh *mesh = cut_mesh_of(copy->from);
    const sunder_matrix *rest = copy->from->asset->part->skeleton->info.rest_matrices;
    for (uint32_t i = 0; mesh && i < mesh->history.records.count; i++) {
        const cut_record *record = &mesh->history.records.items[i];
        TRY(record->matrices
                ? repeat_cut(copy, (cut_request){CUT_SLICE, .blade = record->blade}, record->matrices)
                : repeat_cut(copy, wound_request(&record->wound_to_model, record->is_slash, true), rest));
    }
    return SUNDER_OK;
}

static sunder_result replay_shader_wounds(const damage_copy *copy)
{
    const sunder_part *part = copy->from->asset->part;
    const sunder_matrix *rest = part->skeleton->info.rest_matrices;
    for (uint32_t i = 0; i < count_listed_wounds(copy->from); i++) {
        const shader_wound *wound = &copy->from->cuts->wounds.items[i];
        affine to_model = su_wound_to_model(part, wound, rest);
        TRY(repeat_cut(copy, wound_request(&to_model, wound->sharpness > 0, false), rest));
    }
    return SUNDER_OK;
}

// Creates `copy->to`, with the source's levels, health and severed bones. The caller destroys it, even after
// a failure.
static sunder_result begin_copy(damage_copy *copy, const sunder_character_asset *asset)
{
    const sunder_skeleton *skeleton = asset->part->skeleton;
    TRY(sunder_character_create(copy->context, NULL, &copy->to));
    TRY(sunder_character_initialise(copy->context, copy->to, asset));
    TRY(ALLOCATE(&copy->to->memory, copy->links, skeleton->info.bone_count));
    for (uint32_t i = 0; i < skeleton->info.bone_count; i++)
        copy->links[i] = (sunder_bone_link){i, 1, QUAT_IDENTITY};
    if (asset != copy->from->asset)
        TRY(sunder_skeleton_link(copy->context, skeleton, copy->from->asset->part->skeleton, copy->links));
    // Wounds are recorded on skin that no morph target has moved.
    memset(copy->to->morph_weights, 0, asset->part->morphs.count * sizeof(float));
    copy->to->rng = copy->from->rng;
    copy_site_states(copy);
    return SUNDER_OK;
}

sunder_result su_copy_damage(sunder_context *context, const sunder_character *from,
                             const sunder_character_asset *asset, sunder_character **result)
{
    damage_copy copy = {context, .from = from};
    sunder_result begun = begin_copy(&copy, asset);
    *result = copy.to;
    TRY(begun);
    TRY(replay_history(&copy));
    return replay_shader_wounds(&copy);
}

sunder_result su_cut_again_at_level(sunder_context *context, sunder_character *character, uint32_t site,
                                    uint32_t level)
{
    const cut_mesh *mesh = cut_mesh_of(character);
    if (!mesh || !mesh->history.is_complete)
        return SUNDER_OK;
    REQUIRE(context, context, "the context is NULL");
    damage_copy copy = {context, .from = character};
    sunder_result result = begin_copy(&copy, character->asset);
    if (result == SUNDER_OK) {
        copy.to->sites[site].level = (uint8_t)level;
        result = replay_history(&copy);
    }
    if (result == SUNDER_OK) {
        for (uint32_t i = 0; i < character->asset->sites.count; i++)
            character->sites[i].gone = false;
        for (uint32_t i = 0; i < character->asset->sites.count; i++)
            if (copy.to->sites[i].gone)
                su_mark_site_gone(character, i);
        su_set_cut_mesh(character, su_retain_cut_mesh(cut_mesh_of(copy.to)));
    }
    if (copy.to)
        su_destroy_character(copy.to);
    return result;
}
