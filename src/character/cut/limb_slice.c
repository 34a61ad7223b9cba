// Slices a limb. The limb is cut like a character at rest that has one site for each of the limb's shapes.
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

// Copies a limb's mesh into a part whose vertices are all bound to joint 0.
static sunder_result copy_limb_to_part(arena *memory, const sunder_limb *limb, sunder_part *part)
{
    sunder_mesh mesh = *limb->mesh;
    part->vertex_count = mesh.vertex_count;
    part->indices.count = mesh.index_count;
    part->influence_count = 4;
    TRY(ALLOCATED(part->positions =
                      su_copy(memory, mesh.positions.data, mesh.vertex_count, sizeof(sunder_vec3))));
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (attribute_view(&mesh, which)->data)
            TRY(ALLOCATED(part->attributes[which] =
                              su_copy(memory, attribute_view(&mesh, which)->data, mesh.vertex_count,
                                      attribute_floats(which) * sizeof(float))));
    TRY(ALLOCATED(part->indices.items = su_copy(memory, mesh.indices, mesh.index_count, sizeof(uint32_t))));
    TRY(ALLOCATE_ZERO(memory, part->joint_indices, 4 * (size_t)mesh.vertex_count));
    TRY(ALLOCATE_ZERO(memory, part->weights, 4 * (size_t)mesh.vertex_count));
    for (size_t i = 0; i < mesh.vertex_count; i++)
        part->weights[4 * i] = 1;
    for (uint32_t i = 0; i < limb->section_count; i++)
        TRY(su_append_part_section(part, limb->sections[i]));
    return SUNDER_OK;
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
    TRY(ALLOCATE(memory, source->sites, limb->mesh->vertex_count));
    TRY(ALLOCATED(source->coverings =
                      su_copy(memory, ((const limb_slot *)limb)->coverings, limb->mesh->vertex_count, 1)));
    TRY(ALLOCATE_ZERO(memory, source->hulls, count));
    TRY(ALLOCATE_ZERO(memory, boxes, count));
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(memory, &job->mesh.regions,
                 (site_region){{&source->hulls[i], job->pose.palette}, empty_box(), NONE, .touched = true}));
    for (uint32_t i = 0; i < limb->shape_count; i++)
        boxes[i] = su_body_bounds(&(sunder_bone_body){.shapes = &limb->shapes[i], .shape_count = 1});
    for (size_t i = 0; i < limb->mesh->vertex_count; i++)
        source->sites[i] = find_nearest_limb_shape(boxes, count, load3(source->part->positions + 3 * i));
    source->hulls->mass = limb->mass.mass / (square(job->pose.model.scale) * job->pose.model.scale);
    return SUNDER_OK;
}

sunder_result su_begin_limb_cut(sunder_context *context, const sunder_limb *limb, const transform *placement,
                                cut_job **job)
{
    TRY(su_create_cut_job(context, job));
    cut_job *cut = *job;
    cut->limb_bone = limb->bone;
    cut->pose.model = *placement;
    cut->wounds.existing.count = limb->wound_count;
    memcpy(cut->wounds.shapes, limb->wounds, limb->wound_count * sizeof *limb->wounds);
    TRY(ALLOCATE(&cut->base.memory, cut->pose.palette, 1));
    *cut->pose.palette = affine_to_matrix(AFFINE_IDENTITY);
    TRY(su_create_cut_mesh(context, &cut->source.mesh));
    cut->source.part = cut->source.mesh->part;
    TRY(copy_limb_to_part(&cut->base.memory, limb, cut->source.mesh->part));
    TRY(copy_limb_welds(&cut->base.memory, (const limb_slot *)limb, &cut->source));
    return add_limb_sites(cut, limb);
}

sunder_result su_begin_limb_slice(sunder_context *context, const sunder_limb *limb,
                                  const transform *placement, const sunder_blade *blade, cut_job **job)
{
    TRY(su_begin_limb_cut(context, limb, placement, job));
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

sunder_result sunder_limb_slice(sunder_context *context, const sunder_limb *limb,
                                const sunder_transform *placement, const sunder_blade *blade,
                                const sunder_limb **pieces)
{
    REQUIRE_ARGUMENTS(context, context && limb && placement && pieces);
    REQUIRE(context, limb->serial, "the limb has been released");
    transform checked_placement = *placement;
    sunder_blade checked_blade;
    cut_job *job = NULL;
    TRY(su_check_transform(context, &checked_placement));
    TRY(su_read_blade(context, blade, &checked_blade));
    sunder_result result = su_begin_limb_slice(context, limb, &checked_placement, &checked_blade, &job);
    result = result == SUNDER_OK ? sunder_job_run(context, &job->base) : result;
    result = result == SUNDER_OK ? replace_limb_in_pool(context, job, limb, pieces) : result;
    sunder_job_destroy((sunder_job *)job);
    return end_call(context, result);
}
