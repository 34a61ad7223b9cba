// Cuts a limb again. It is taken as a body at rest, with a site for each of its shapes.
#include "character/cut/carving.h"

#include "geometry/shapes.h"

// Weld numbers for each vertex.
#define SPARSEST_WELDS 256

// A vertex is on the shape whose box holds it, and of several on the one with the nearest middle.
static uint16_t nearest_shape(const box *boxes, uint32_t count, dvec3 point)
{
    uint16_t nearest = 0;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < count; i++) {
        double apart = box_distance_squared(boxes[i], (box){point, point}) +
                       1e-3 * distance_squared(box_centre(boxes[i]), point);
        nearest = apart < least ? (uint16_t)i : nearest;
        least = minimum(least, apart);
    }
    return nearest;
}

static sunder_result copy_as_part(arena *memory, const sunder_limb *limb, sunder_part *part)
{
    sunder_mesh mesh = *limb->mesh;
    part->vertex_count = mesh.vertex_count;
    part->influence_count = 4;
    TRY(ALLOCATED(part->positions =
                      su_copy(memory, mesh.positions.data, mesh.vertex_count, sizeof(sunder_vec3))));
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (attribute_view(&mesh, which)->data)
            TRY(ALLOCATED(part->attributes[which] =
                              su_copy(memory, attribute_view(&mesh, which)->data, mesh.vertex_count,
                                      attribute_floats(which) * sizeof(float))));
    TRY(ALLOCATED(part->indices.items = su_copy(memory, mesh.indices, part->indices.count = mesh.index_count,
                                                sizeof(uint32_t))));
    TRY(ALLOCATE_ZERO(memory, part->joint_indices, 4 * (size_t)mesh.vertex_count));
    TRY(ALLOCATE_ZERO(memory, part->weights, 4 * (size_t)mesh.vertex_count));
    for (size_t i = 0; i < mesh.vertex_count; i++)
        part->weights[4 * i] = 1;
    for (uint32_t i = 0; i < limb->section_count; i++) {
        TRY(PUSH(memory, &part->sections, limb->sections[i]));
        TRY(ALLOCATED(part->sections.items[i].render_material_name =
                          su_copy_string(memory, limb->sections[i].render_material_name)));
    }
    return SUNDER_OK;
}

// Posing takes a table as long as their count. Only which are equal matters, so they are numbered anew if
// that count, which a snapshot may overstate, is out of all proportion.
static sunder_result copy_welds(carving *work, const limb_slot *slot)
{
    uint32_t count = slot->mesh.vertex_count,
             *welds = su_copy(work->memory, slot->welds, count, sizeof *welds);
    TRY(ALLOCATED(work->source_welds = welds));
    work->weld_count = slot->weld_count;
    if (slot->weld_count / SPARSEST_WELDS <= count)
        return SUNDER_OK;
    map numbers = {0};
    TRY(map_reset(work->memory, &numbers, count));
    for (uint32_t i = 0; i < count; i++)
        welds[i] = *map_at_or(&numbers, welds[i], numbers.count);
    work->weld_count = numbers.count;
    return SUNDER_OK;
}

static sunder_result take_limb(carving *work, const limb_slot *slot)
{
    const sunder_limb *limb = &slot->limb;
    uint32_t count = max_u32(limb->shape_count, 1);
    box *boxes;
    TRY(su_new_flesh(work->context, &work->source_flesh));
    flesh *own = work->source_flesh;
    TRY(copy_as_part(work->memory, limb, own->part));
    TRY(ALLOCATE(work->memory, own->sites, limb->mesh->vertex_count));
    TRY(ALLOCATE_ZERO(work->memory, own->bulks, count));
    TRY(ALLOCATE_ZERO(work->memory, boxes, count));
    TRY(ALLOCATE(work->memory, work->palette, 1));
    for (uint32_t i = 0; i < count; i++) {
        TRY(PUSH(work->memory, &work->regions,
                 (region){AFFINE_IDENTITY, &own->bulks[i], empty_box(), NONE, .touched = true}));
        boxes[i] = i < limb->shape_count
                       ? su_body_bounds(&(sunder_bone_body){.shapes = &limb->shapes[i], .shape_count = 1})
                       : boxes[i];
    }
    for (size_t i = 0; i < limb->mesh->vertex_count; i++)
        own->sites[i] = nearest_shape(boxes, count, load3(own->part->positions + 3 * i));
    own->bulks->mass = limb->mass.mass / (square(work->model.scale) * work->model.scale);
    *work->palette = affine_to_matrix(AFFINE_IDENTITY);
    work->source = own->part;
    TRY(copy_welds(work, slot));
    for (; work->wound_count < limb->wound_count; work->wound_count++)
        work->wounds[work->wound_count] = limb->wounds[work->wound_count];
    return SUNDER_OK;
}

sunder_result su_begin_limb_slice(sunder_context *context, const sunder_limb *limb, const transform *at,
                                  const sunder_blade *blade, carving **made)
{
    TRY(su_new_carving(context, su_slice_skin, made));
    carving *work = *made;
    work->context = context;
    work->model = *at;
    work->blade = blade_to_local(at, *blade);
    work->bone = limb->bone;
    return take_limb(work, (const limb_slot *)limb);
}

const sunder_limb *su_place_limb_piece(const carving *work, uint32_t heap, spatial_vector motion,
                                       limb_slot *slot)
{
    sunder_kick kick = su_departure_of(work, heap).kick;
    su_build_piece(work, heap, slot);
    slot->limb.bone = work->bone;
    su_launch_limb(&slot->limb, motion, work->model.position, &kick, work->model.rotation);
    return &slot->limb;
}

// Takes a slot for each piece, or none.
static sunder_result replace_limb(const carving *work, const sunder_limb *limb, const sunder_limb **pieces)
{
    const sunder_limb *first = NULL;
    spatial_vector motion = {to_dvec3(limb->velocity), to_dvec3(limb->angular_velocity)};
    for (uint32_t heap = has_changed(work) ? work->heap_count : 0; heap-- > 0;) {
        size_t bytes = su_piece_bytes(work, heap);
        limb_slot *slot = bytes ? su_take_slot(((const limb_slot *)limb)->pool, bytes) : NULL;
        if (bytes && !slot) {
            for (; first; first = first->next)
                sunder_limb_release(first);
            return FAIL(work->context, SUNDER_INVALID_ARGUMENT,
                        "the limb's pool has no room for its %u pieces beside it", work->heap_count);
        }
        if (slot) {
            slot->limb.next = first;
            first = su_place_limb_piece(work, heap, motion, slot);
        }
    }
    sunder_limb_release(first ? limb : NULL);
    *pieces = first;
    return SUNDER_OK;
}

sunder_result sunder_limb_slice(sunder_context *context, const sunder_limb *limb,
                                const sunder_transform *given, const sunder_blade *given_blade,
                                const sunder_limb **pieces)
{
    sunder_blade blade;
    carving *work = NULL;
    REQUIRE(context, context && limb && given && pieces, "sunder_limb_slice: an argument is NULL");
    REQUIRE(context, limb->serial, "the limb has been released");
    transform at = *given;
    TRY(su_check_transform(context, &at));
    TRY(su_read_blade(context, given_blade, &blade));
    sunder_result result = su_begin_limb_slice(context, limb, &at, &blade, &work);
    result = result == SUNDER_OK ? sunder_job_run(context, &work->job) : result;
    result = result == SUNDER_OK ? replace_limb(work, limb, pieces) : result;
    sunder_job_destroy((sunder_job *)work);
    return end_call(context, result);
}
