// Slices a limb. The limb is cut like a character at rest that has one site for each of the limb's shapes,
// or for each segment of a jointed limb.
#include "character/cut/job.h"

#include "geometry/shapes.h"

// A limb's weld numbers are made dense if there are more than this many for each vertex.
#define MAX_WELDS_PER_VERTEX 256

// The shape whose box holds a point; of several, the one whose centre is nearest.
static uint16_t find_nearest_limb_shape(const box *boxes, uint32_t count, dvec3 point)
{
    uint16_t nearest = 0;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < count; i++) {
        double distance = box_distance_squared(boxes[i], (box){point, point}) +
                          1e-3 * distance_squared(box_centre(boxes[i]), point);
        nearest = distance < least ? (uint16_t)i : nearest;
        least = minimum(least, distance);
    }
    return nearest;
}

// Copies a limb's weld numbers. Posing allocates a table as long as their count, which a snapshot may
// overstate, so sparse numbers are made dense.
static sunder_result copy_limb_welds(arena *memory, const limb_slot *slot, cut_source *source)
{
    uint32_t count = slot->mesh.vertex_count, *welds = su_copy(memory, slot->welds, count, sizeof *welds);
    TRY(ALLOCATED(source->welds = welds));
    source->weld_count = slot->weld_count;
    if (slot->weld_count / MAX_WELDS_PER_VERTEX <= count)
        return SUNDER_OK;
    map numbers = {0};
    TRY(map_reset(memory, &numbers, count));
    for (uint32_t i = 0; i < count; i++)
        welds[i] = *map_at_or(&numbers, welds[i], numbers.count);
    source->weld_count = numbers.count;
    return SUNDER_OK;
}

// Makes a site and a region for each shape. They form one group, whose first hull has all of the mass.
static sunder_result add_limb_sites(cut_job *job, const sunder_limb *limb)
{
    arena *memory = &job->base.memory;
    cut_mesh *source = job->source.mesh;
    uint32_t count = max_u32(limb->shape_count, 1);
    box *boxes;
    TRY(ALLOCATE_ZERO(memory, source->hulls, count));
    TRY(ALLOCATE_ZERO(memory, boxes, count));
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(
            memory, &job->mesh.regions,
            (site_region){{&source->hulls[i], job->pose.palette, i}, empty_box(), NONE, .touched = true}));
    for (uint32_t i = 0; i < limb->shape_count; i++)
        boxes[i] = su_body_bounds(&(sunder_bone_body){.shapes = &limb->shapes[i], .shape_count = 1});
    for (size_t i = 0; i < limb->mesh->vertex_count; i++)
        source->sites[i] = find_nearest_limb_shape(boxes, count, load3(source->part->positions + 3 * i));
    source->hulls->mass = limb->mass.mass / (square(job->pose.model.scale) * job->pose.model.scale);
    return SUNDER_OK;
}

// Makes a site and a region for each segment, which its joint holds to its parent as in a character.
static sunder_result add_segment_sites(cut_job *job, const limb_slot *slot, const limb_pose *pose)
{
    arena *memory = &job->base.memory;
    cut_mesh *source = job->source.mesh;
    uint32_t count = slot->limb.bone_count;
    TRY(ALLOCATED(job->limb_segments =
                      su_copy(memory, slot->rig.segments, count, sizeof *job->limb_segments)));
    TRY(ALLOCATED(job->limb_bones = su_copy(memory, slot->rig.bones, count, sizeof *job->limb_bones)));
    TRY(ALLOCATE(memory, job->pose.matrices, count));
    TRY(ALLOCATE_ZERO(memory, source->hulls, count));
    for (uint32_t i = 0; i < count; i++) {
        const limb_segment *segment = &job->limb_segments[i];
        job->pose.matrices[i] =
            pose->matrices ? pose->matrices[i]
                           : affine_to_matrix((affine){AFFINE_IDENTITY.linear, to_dvec3(segment->pivot)});
        source->hulls[i].mass = segment->mass.mass / (square(job->pose.model.scale) * job->pose.model.scale);
        TRY(PUSH(
            memory, &job->mesh.regions,
            (site_region){
                {&source->hulls[i], &job->pose.matrices[i], i}, empty_box(), segment->parent, .group = i}));
    }
    for (size_t i = 0; i < slot->mesh.vertex_count; i++)
        source->sites[i] = slot->rig.joints[LIMB_INFLUENCES * i];
    job->pose.cloth = pose->cloth;
    if (!pose->cloth.targets)
        return SUNDER_OK;
    TRY(DUPLICATE(memory, job->pose.cloth.targets, slot->rig.cloth.vertex_count));
    return DUPLICATE(memory, job->pose.cloth.positions, slot->rig.cloth.vertex_count);
}

sunder_result su_begin_limb_cut(sunder_context *context, const sunder_limb *limb, const transform *placement,
                                const limb_pose *pose, cut_job **job)
{
    TRY(su_create_cut_job(context, job));
    cut_job *cut = *job;
    const limb_slot *slot = slot_of_limb(limb);
    cut->limb_bone = limb->bone;
    cut->pose.model = *placement;
    cut->wounds.existing.count = sunder_limb_get_wounds(limb, pose->matrices, cut->wounds.shapes);
    TRY(ALLOCATE(&cut->base.memory, cut->pose.palette, max_u32(limb->bone_count, 1)));
    su_limb_palette(slot, pose->matrices, cut->pose.palette);
    cut->mesh.tissues = slot->interior.tissues;
    for (uint32_t i = 0; i < slot->interior.bone_count; i++)
        TRY(PUSH(&cut->base.memory, &cut->mesh.bones, su_pose_limb_bone(slot, cut->pose.palette, i)));
    TRY(su_create_cut_mesh(context, &cut->source.mesh));
    cut->source.part = cut->source.mesh->part;
    TRY(su_copy_limb_mesh(slot, cut->source.mesh->part));
    TRY(ALLOCATE(&cut->base.memory, cut->source.mesh->sites, limb->mesh->vertex_count));
    TRY(ALLOCATED(cut->source.mesh->coverings =
                      su_copy(&cut->base.memory, slot->coverings, limb->mesh->vertex_count, 1)));
    TRY(copy_limb_welds(&cut->base.memory, slot, &cut->source));
    return limb->bone_count ? add_segment_sites(cut, slot, pose) : add_limb_sites(cut, limb);
}

sunder_result su_begin_limb_slice(sunder_context *context, const sunder_limb *limb,
                                  const transform *placement, const limb_pose *pose,
                                  const sunder_blade *blade, cut_job **job)
{
    TRY(su_begin_limb_cut(context, limb, placement, pose, job));
    (*job)->request = (cut_request){CUT_SLICE, .blade = blade_to_local(placement, *blade)};
    return SUNDER_OK;
}

// Builds all the pieces in the limb's pool and releases the limb, or else changes nothing.
static sunder_result replace_limb_in_pool(sunder_context *context, const cut_job *job,
                                          const sunder_limb *limb, const sunder_limb **pieces)
{
    const sunder_limb *first = NULL;
    spatial_vector velocity = {to_dvec3(limb->velocity), to_dvec3(limb->angular_velocity)};
    for (uint32_t i = has_cut_anything(job) ? job->components.count : 0; i-- > 0;) {
        size_t bytes = su_piece_bytes(job, i);
        limb_slot *slot = bytes ? su_take_slot(((const limb_slot *)limb)->pool, bytes) : NULL;
        if (bytes && !slot) {
            for (; first; first = first->next)
                sunder_limb_release(first);
            return FAIL(context, SUNDER_INVALID_ARGUMENT,
                        "the limb's pool has no room for its %u pieces beside it", job->components.count);
        }
        if (slot) {
            slot->limb.next = first;
            first = su_build_limb_piece(job, i, velocity, slot);
        }
    }
    sunder_limb_release(first ? limb : NULL);
    *pieces = first;
    return SUNDER_OK;
}

sunder_result sunder_limb_slice_posed(sunder_context *context, const sunder_limb *limb,
                                      const sunder_transform *placement, const sunder_matrix *matrices,
                                      const sunder_blade *blade, const sunder_limb **pieces)
{
    REQUIRE_ARGUMENTS(context, context && limb && placement && pieces);
    REQUIRE(context, limb->serial, "the limb has been released");
    for (uint32_t i = 0; matrices && i < limb->bone_count; i++)
        REQUIRE(context,
                affine_is_finite(affine_from_matrix(&matrices[i])) &&
                    is_in_range(load3(matrices[i].columns[3])),
                "the matrix of the limb's bone %u is not finite", i);
    transform checked_placement = *placement;
    sunder_blade checked_blade;
    cut_job *job = NULL;
    TRY(su_check_transform(context, &checked_placement));
    TRY(su_read_blade(context, blade, &checked_blade));
    sunder_result result = su_begin_limb_slice(context, limb, &checked_placement,
                                               &(limb_pose){.matrices = matrices}, &checked_blade, &job);
    result = result == SUNDER_OK ? sunder_job_run(context, &job->base) : result;
    result = result == SUNDER_OK ? replace_limb_in_pool(context, job, limb, pieces) : result;
    sunder_job_destroy((sunder_job *)job);
    return end_call(context, result);
}

sunder_result sunder_limb_slice(sunder_context *context, const sunder_limb *limb,
                                const sunder_transform *placement, const sunder_blade *blade,
                                const sunder_limb **pieces)
{
    return sunder_limb_slice_posed(context, limb, placement, NULL, blade, pieces);
}
