// A limb in a snapshot. Its transform and its motion are its owner's to store.
#include "character/runtime/limb.h"

#include "geometry/shapes.h"

// The fewest bytes that each takes.
enum {
    LIMB_SECTION_BYTES = 13,
    VERTEX_BYTES = 16
};

typedef struct limb_plan {
    uint32_t attributes, vertices, indices, shapes, wounds;
    sunder_part like; // Only its sections, and which attributes it has.
} limb_plan;

static void code_plan(codec *stream, limb_plan *plan)
{
    size_t left = stream->source ? stream->end - stream->offset : SIZE_MAX;
    CODE(stream, plan->attributes);
    CODE(stream, plan->vertices);
    CODE(stream, plan->indices);
    CODE(stream, plan->shapes);
    CODE(stream, plan->wounds);
    CODE_ARRAY(stream, plan->like.sections, LIMB_SECTION_BYTES);
    uint64_t first = 0;
    for (uint32_t i = 0; i < plan->like.sections.count; i++) {
        sunder_section *own = &plan->like.sections.items[i];
        CODE(stream, own->render_material);
        CODE(stream, own->index_count);
        su_code_string(stream, &own->render_material_name);
        su_expect(stream, own->index_count % 3 == 0);
        first += own->index_count;
    }
    su_expect(stream, plan->attributes >> ATTRIBUTE_COUNT == 0 &&
                          (plan->attributes & BASIC_ATTRIBUTES) == BASIC_ATTRIBUTES &&
                          plan->vertices <= left / VERTEX_BYTES && plan->indices <= left / sizeof(uint32_t) &&
                          plan->indices == first && plan->shapes <= minimum((double)left, UINT16_MAX) &&
                          plan->wounds <= SUNDER_MAX_WOUNDS);
}

static void code_mesh(codec *stream, limb_slot *slot)
{
    sunder_mesh *mesh = &slot->mesh;
    su_code(stream, (void *)mesh->positions.data, sizeof(float), 3 * (size_t)mesh->vertex_count);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (attribute_view(mesh, which)->data)
            su_code(stream, (void *)attribute_view(mesh, which)->data, sizeof(float),
                    attribute_floats(which) * (size_t)mesh->vertex_count);
    su_code(stream, (void *)mesh->indices, sizeof(uint32_t), mesh->index_count);
    su_code(stream, slot->welds, sizeof(uint32_t), mesh->vertex_count);
    CODE(stream, slot->weld_count);
    su_expect(stream, slot->weld_count <= MOST_WELDS);
    for (uint32_t i = 0; stream->source && i < mesh->vertex_count; i++)
        su_expect(stream, slot->welds[i] < slot->weld_count &&
                              is_in_range(to_dvec3(((const sunder_vec3 *)mesh->positions.data)[i])));
    for (uint32_t i = 0; stream->source && i < mesh->index_count; i++)
        su_expect(stream, ((const uint32_t *)mesh->indices)[i] < mesh->vertex_count);
}

static void code_limb_body(codec *stream, sunder_limb *limb)
{
    sunder_mass *mass = &limb->mass;
    CODE(stream, limb->bone);
    CODE(stream, limb->model);
    su_code_bool(stream, &limb->is_piece);
    CODE_FLOATS(stream, *mass);
    su_expect(stream, is_positive(mass->mass) && same_point(to_dvec3(mass->centre), splat(0)) &&
                          is_finite(to_dvec3(mass->inertia)) &&
                          max_component(negate(to_dvec3(mass->inertia))) < 0 && is_unit_quat(mass->axes));
    for (uint32_t i = 0; i < limb->shape_count; i++) {
        sunder_bone_shape *own = (sunder_bone_shape *)&limb->shapes[i];
        su_code_small(stream, &own->point_count, HULL_VERTICES + 1);
        su_code(stream, (void *)own->points, sizeof(float), 3 * (size_t)own->point_count);
        for (uint32_t k = 0; k < own->point_count; k++)
            su_expect(stream, is_in_range(to_dvec3(own->points[k])));
    }
    su_code(stream, (void *)limb->wounds, sizeof(float),
            limb->wound_count * (sizeof *limb->wounds / sizeof(float)));
}

void su_write_limb(codec *stream, const sunder_limb *limb)
{
    limb_slot *slot = (limb_slot *)limb;
    limb_plan plan = {0,
                      slot->mesh.vertex_count,
                      slot->mesh.index_count,
                      limb->shape_count,
                      limb->wound_count,
                      .like.sections = {(sunder_section *)limb->sections, limb->section_count, 0}};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        plan.attributes |= attribute_view(&slot->mesh, which)->data ? ATTRIBUTE_BIT(which) : 0;
    code_plan(stream, &plan);
    code_mesh(stream, slot);
    code_limb_body(stream, &slot->limb);
}

sunder_result su_read_limb(sunder_context *context, codec *stream, sunder_limb_pool *pool, sunder_limb **limb)
{
    limb_plan plan = {0};
    float present;
    code_plan(stream, &plan);
    TRY(stream->result);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        plan.like.attributes[which] = plan.attributes & ATTRIBUTE_BIT(which) ? &present : NULL;
    limb_size size = {plan.vertices, plan.indices, plan.shapes, plan.wounds};
    limb_slot *slot = su_take_slot(pool, su_limb_bytes(&plan.like, size));
    if (!slot)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the snapshot's limbs need a larger max_limbs or limb_bytes");
    limb_maker maker = su_begin_limb(slot, &plan.like, size, splat(0));
    for (uint32_t i = 0; i < plan.like.sections.count; i++)
        slot->mesh.index_count += su_add_limb_section(&maker, &plan.like.sections.items[i])->index_count =
            plan.like.sections.items[i].index_count;
    for (uint32_t i = 0; i < plan.shapes; i++)
        su_shape_bulk(&maker, &(bulk){0}, &AFFINE_IDENTITY);
    slot->mesh.vertex_count = plan.vertices;
    slot->limb.wound_count = plan.wounds;
    code_mesh(stream, slot);
    code_limb_body(stream, *limb = &slot->limb);
    return stream->result;
}
