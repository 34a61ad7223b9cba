// Takes limbs off a character, whether they are severed or cut off, and commits a finished cut.
#include "character/cut/job.h"

// A jointed piece tips off a cut whose normal points at least this far up, at no more than so many radians a
// second.
#define MIN_TIPPING_COSINE 0.5
#define MAX_TIPPING_SPIN 3.0

// Where a piece was cut, and the direction in which it leaves, in model space.
typedef struct cut_face {
    dvec3 centre, outward;
} cut_face;

// Finds a piece's cut face from the mean of its added vertices, and the side that most of them are on. If it
// has none, its first vertex stands in for them.
static cut_face find_cut_face(const cut_job *job, uint32_t index)
{
    const posed_mesh *mesh = &job->mesh;
    const component_set *components = &job->components;
    uint32_t count = 0, in_front = 0,
             first = components->vertex_runs.items[*group_members(&components->vertex_groups, index)].first;
    dvec3 sum = splat(0);
    FOR_RUNS (run, components->vertex_runs, &components->vertex_groups, index) {
        for (uint32_t i = run->first; i < run->end && mesh->vertices.items[i].id >= mesh->part->vertex_count;
             i++, count++) {
            sum = add(sum, posed_position(mesh, i));
            in_front += mesh->vertices.items[i].side;
        }
    }
    bool is_in_front = count ? 2 * in_front > count : mesh->vertices.items[first].side;
    return (cut_face){count ? scale(sum, 1.0 / count) : posed_position(mesh, first),
                      scale(job->request.blade.normal, is_in_front ? 1 : -1)};
}

// The kick that moves a piece away from the blade.
static sunder_kick parting_kick(const cut_job *job, uint32_t index)
{
    dvec3 velocity = scale(find_cut_face(job, index).outward, job->request.blade.parting_speed);
    return (sunder_kick){to_vec3(velocity), .space = SUNDER_SPACE_COMPONENT};
}

static limb_size measure_piece(const cut_job *job, uint32_t index)
{
    limb_size size = su_measure_component(&job->mesh, &job->components, index);
    size.wounds = job->wounds.existing.count;
    if (!size.indices)
        return size;
    uint32_t site = job->request.kind == CUT_SEVER
                        ? job->request.site
                        : job->components.hulls.items[first_component_hull(&job->components, index)].site;
    if (job->source.asset ? is_site_jointed(job->source.asset, site) : job->limb_segments != NULL) {
        size.bindings = su_bind_component(&job->mesh, &job->components, index, NULL);
        size.is_jointed = size.bindings || size.shapes > 1;
    }
    return size;
}

size_t su_piece_bytes(const cut_job *job, uint32_t index)
{
    limb_size size = measure_piece(job, index);
    return size.indices ? su_limb_bytes(job->source.part, size) : 0;
}

// Builds a component as a limb in the job's pose, without a velocity.
static void build_cut_limb(const cut_job *job, uint32_t index, limb_slot *slot)
{
    limb_size size = measure_piece(job, index);
    const posed_hull *hulls = job->components.posed_hulls + first_component_hull(&job->components, index);
    affine to_model = affine_from_matrix(hulls->bone);
    limb_builder builder = su_begin_limb(slot, job->source.part, size);
    su_weigh_limb(&builder, hulls, (uint32_t)size.shapes, affine_point(&to_model, hulls->hull->centre),
                  &job->pose.model);
    su_joint_limb(&builder,
                  &(limb_source){job->source.asset, job->limb_segments, job->limb_bones, job->pose.matrices},
                  hulls, (uint32_t)size.shapes);
    slot->interior.tissues = job->mesh.tissues;
    su_add_limb_bones(&builder, job->mesh.bones.items, job->mesh.bones.count,
                      su_limb_shape_bounds(&slot->limb));
    su_add_limb_wounds(&builder, job->wounds.shapes, job->wounds.existing.count);
    su_add_component_to_limb(&job->mesh, &job->components, index, &builder);
    su_finish_limb_rig(&builder, job->source.part, job->pose.palette, splat(0), job->pose.cloth);
    slot->limb.is_piece = job->request.kind != CUT_SEVER;
}

const sunder_limb *su_build_limb_piece(const cut_job *job, uint32_t index, spatial_vector velocity,
                                       limb_slot *slot)
{
    sunder_kick kick = parting_kick(job, index);
    build_cut_limb(job, index, slot);
    slot->limb.bone =
        job->limb_segments
            ? job->limb_bones[job->components.hulls.items[first_component_hull(&job->components, index)].site]
            : job->limb_bone;
    su_launch_limb(&slot->limb, velocity, job->pose.model.position, &kick, job->pose.model.rotation);
    return &slot->limb;
}

detachment su_plan_sever(sunder_character *character, uint32_t site, const sunder_kick *kick)
{
    baked_limb baked = su_plan_baked_limb(character, site, kick->tag);
    size_t bytes = baked.size.indices ? su_limb_bytes(character->asset->part, baked.size) : 0;
    return (detachment){.baked = baked, .site = site, .bytes = bytes, .kick = *kick};
}

detachment su_plan_piece(const cut_job *job, uint32_t index)
{
    detachment plan = {job, index, .site = job->request.site, .kick = job->request.kick};
    plan.bytes = index == job->components.root ? 0 : su_piece_bytes(job, index);
    if (plan.bytes && job->request.kind != CUT_SEVER) {
        plan.site = job->components.hulls.items[first_component_hull(&job->components, index)].site;
        plan.kick = parting_kick(job, index);
    }
    return plan;
}

// Adds the motion of a piece that tips over its cut, downhill or else backwards, with its centre at about the
// parting speed. A torso that only dropped would land on its cut, and sit there.
static void tip_piece(const cut_job *job, uint32_t index, dvec3 centre, sunder_kick *kick)
{
    cut_face face = find_cut_face(job, index);
    dvec3 arm = scale(sub(centre, face.centre), job->pose.model.scale);
    if (face.outward.y < MIN_TIPPING_COSINE || !(arm.y > 0))
        return;
    dvec3 axis = normalize_or(cross(unit_axis(1), face.outward), negate(unit_axis(0))),
          spin = scale(axis, minimum(job->request.blade.parting_speed / arm.y, MAX_TIPPING_SPIN));
    kick->angular = to_vec3(spin);
    kick->linear = to_vec3(add(to_dvec3(kick->linear), cross(spin, arm)));
}

static void build_and_launch_limb(const sunder_character *character, const detachment *plan, limb_slot *slot,
                                  spatial_vector velocity, cloth_pose cloth)
{
    sunder_limb *limb = &slot->limb;
    uint32_t bone = limb->bone = character->asset->sites.items[plan->site].bone;
    transform now = bone_world_frame(&character->info.transform, &character->matrices[bone]);
    sunder_kick kick = plan->kick;
    if (plan->job) {
        // The piece follows its bone from the job's pose to the present one.
        build_cut_limb(plan->job, plan->component, slot);
        if (limb->bone_count && limb->is_piece)
            tip_piece(plan->job, plan->component,
                      inverse_transform_point(&plan->job->pose.model, limb->transform.position), &kick);
        transform then = bone_world_frame(&plan->job->pose.model, &plan->job->pose.matrices[bone]),
                  in_bone = relative_transform(&then, &limb->transform);
        limb->transform = same_pose(&then, &now) ? limb->transform : transform_mul(&now, &in_bone);
    } else {
        su_build_baked_limb(character, &plan->baked, cloth, slot);
    }
    const quat kick_rotations[] = {[SUNDER_SPACE_WORLD] = QUAT_IDENTITY,
                                   [SUNDER_SPACE_COMPONENT] = character->info.transform.rotation,
                                   [SUNDER_SPACE_BONE] = now.rotation};
    su_launch_limb(limb, velocity, now.position, &kick, kick_rotations[plan->kick.space]);
}

static void queue_sever_event(sunder_character *character, uint32_t site, limb_handle limb)
{
    character->sites[site].limb = limb;
    character->sites[site].pending_events |= SEVER_EVENT;
    bool could_stand = sunder_character_can_stand(character);
    su_mark_site_gone(character, site);
    character->has_fall_event |= could_stand && !sunder_character_can_stand(character);
}

// The caller has made room for the event.
static void queue_cut_off_event(sunder_character *character, const detachment *plan, limb_handle limb)
{
    const transform *model = &plan->job->pose.model;
    cut_face face = find_cut_face(plan->job, plan->component);
    character->cuts->events.items[character->cuts->events.count++] =
        (cut_off_event){{SUNDER_CHARACTER_CUT_OFF, character->asset->sites.items[plan->site].bone,
                         character->sites[plan->site].level, transform_point(model, face.centre),
                         to_vec3(rotate(model->rotation, face.outward)), NULL},
                        limb};
}

void su_detach_limb(sunder_character *character, const detachment *plan, limb_slot *slot,
                    spatial_vector velocity, cloth_pose cloth)
{
    limb_handle limb = slot ? (limb_handle){&slot->limb, slot->limb.serial} : (limb_handle){0};
    if (slot)
        build_and_launch_limb(character, plan, slot, velocity, cloth);
    if (plan->job && plan->job->request.kind != CUT_SEVER)
        queue_cut_off_event(character, plan, limb);
    else
        queue_sever_event(character, plan->site, limb);
    // For a job, su_commit_cut() changes the versions.
    character->shape_version += !plan->job;
    character->info.version += !plan->job;
}

bool su_can_apply_cut(const cut_job *job)
{
    return job->target && job->target->shape_version == job->shape_version &&
           (job->result || job->wounds.adds_only);
}

void su_remove_carved_wounds(cut_job *job)
{
    wound_list *listed = &job->target->cuts->wounds;
    cut_wounds *wounds = &job->wounds;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < wounds->existing.count; i++) {
        bool is_carved = wounds->carved_mask >> i & 1;
        for (uint32_t k = is_carved ? listed->count : 0; k-- > 0;)
            if (same_point(listed->items[k].to_mesh.offset, wounds->existing.items[i].to_mesh.offset))
                listed->items[k] = listed->items[--listed->count];
        wounds->shapes[kept] = wounds->shapes[i];
        kept += !is_carved;
    }
    wounds->existing.count = kept;
}

bool su_has_lost_all_skin(const cut_job *job, uint32_t site)
{
    bool had_skin = false;
    for (uint32_t i = site; i < job->source.asset->sites.items[site].end; i++) {
        if (job->result->hulls[i].convex.vertex_count)
            return false;
        had_skin |= job->mesh.regions.items[i].vertex_count > 0;
    }
    return had_skin;
}

void su_commit_cut(const cut_job *job)
{
    sunder_character *character = job->target;
    if (job->request.kind == CUT_SEVER)
        character->sites[job->request.site].is_torn = su_tag_tears(job->request.kick.tag);
    if (job->request.kind == CUT_SEVER && !character->sites[job->request.site].gone)
        queue_sever_event(character, job->request.site, (limb_handle){0});
    bool could_stand = sunder_character_can_stand(character);
    for (uint32_t i = 1; i < character->asset->sites.count; i++)
        if (!character->sites[i].gone && su_has_lost_all_skin(job, i))
            su_mark_site_gone(character, i);
    su_set_cut_mesh(character, su_retain_cut_mesh(job->result));
    character->has_fall_event |= could_stand && !sunder_character_can_stand(character);
}
