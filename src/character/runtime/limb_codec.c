// Writes and reads a limb for a world's snapshot. Its owner stores its transform and its velocity.
#include "character/runtime/limb.h"

// The fewest bytes that a stored section and a stored vertex take.
enum {
    LIMB_SECTION_BYTES = 13,
    LIMB_VERTEX_BYTES = 16
};

// What a reader must know before it can lay the limb out.
typedef struct limb_header {
    uint32_t attributes, vertices, indices, shapes, wounds, bones;
    sunder_cloth cloth; // Only its counts and settings.
    sunder_part part;   // Holds only the sections, and tells which attributes there are.
} limb_header;

static void code_limb_rig_header(codec *stream, limb_header *header, size_t bytes_left)
{
    sunder_cloth *cloth = &header->cloth;
    su_code_small(stream, &header->bones, min_u32(header->shapes, SUNDER_MAX_LIMB_BONES) + 1);
    if (header->bones)
        su_code_small(stream, &cloth->binding_count, bytes_left / sizeof *cloth->bindings);
    if (!cloth->binding_count)
        return;
    su_code_small(stream, &cloth->vertex_count, bytes_left / sizeof *cloth->vertices);
    su_code_small(stream, &cloth->index_count, bytes_left / sizeof *cloth->indices);
    su_code_small(stream, &cloth->edge_count, bytes_left / sizeof *cloth->edges);
    CODE(stream, cloth->render_material);
    CODE(stream, cloth->damping);
    CODE(stream, cloth->thickness);
    CODE(stream, cloth->iterations);
    CODE(stream, cloth->substeps);
}

static void code_limb_header(codec *stream, limb_header *header)
{
    size_t bytes_left = stream->source ? stream->end - stream->offset : SIZE_MAX;
    CODE(stream, header->attributes);
    CODE(stream, header->vertices);
    CODE(stream, header->indices);
    CODE(stream, header->shapes);
    CODE(stream, header->wounds);
    CODE_ARRAY(stream, header->part.sections, LIMB_SECTION_BYTES);
    if (stream->version >= 3)
        code_limb_rig_header(stream, header, bytes_left);
    uint64_t index_count = 0;
    for (uint32_t i = 0; i < header->part.sections.count; i++) {
        sunder_section *section = &header->part.sections.items[i];
        CODE(stream, section->render_material);
        CODE(stream, section->index_count);
        su_code_string(stream, &section->render_material_name);
        su_expect(stream, section->index_count % 3 == 0);
        index_count += section->index_count;
    }
    su_expect(stream, header->attributes >> ATTRIBUTE_COUNT == 0 &&
                          (header->attributes & BASIC_ATTRIBUTES) == BASIC_ATTRIBUTES &&
                          header->vertices <= bytes_left / LIMB_VERTEX_BYTES &&
                          header->indices <= bytes_left / sizeof(uint32_t) &&
                          header->indices == index_count &&
                          header->shapes <= minimum((double)bytes_left, UINT16_MAX) &&
                          header->wounds <= SUNDER_MAX_WOUNDS);
}

static void code_limb_mesh(codec *stream, limb_slot *slot)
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
    if (stream->version >= 3) {
        su_code_coverings(stream, slot->coverings, mesh->vertex_count);
        su_code_limb_interior(stream, &slot->interior);
    }
    su_expect(stream, slot->weld_count <= MAX_LIMB_WELDS);
    for (uint32_t i = 0; stream->source && i < mesh->vertex_count; i++)
        su_expect(stream, slot->welds[i] < slot->weld_count &&
                              is_in_range(to_dvec3(((const sunder_vec3 *)mesh->positions.data)[i])));
    for (uint32_t i = 0; stream->source && i < mesh->index_count; i++)
        su_expect(stream, ((const uint32_t *)mesh->indices)[i] < mesh->vertex_count);
}

static bool is_valid_limb_mass(const sunder_mass *mass)
{
    return is_positive(mass->mass) && is_in_range(to_dvec3(mass->centre)) &&
           is_finite(to_dvec3(mass->inertia)) && max_component(negate(to_dvec3(mass->inertia))) < 0 &&
           is_unit_quat(mass->axes);
}

// Codes structs whose fields are all of four bytes.
#define CODE_WORDS(stream, items, count) su_code(stream, (void *)(items), 4, (count) * (sizeof *(items) / 4))

static void code_limb_rig(codec *stream, limb_slot *slot)
{
    limb_rig *rig = &slot->rig;
    size_t influences = LIMB_INFLUENCES * (size_t)slot->mesh.vertex_count;
    uint32_t count = slot->limb.bone_count, shapes = 0;
    CODE_WORDS(stream, rig->bones, count);
    CODE_WORDS(stream, rig->segments, count);
    for (uint32_t i = 0; i < count; shapes += rig->segments[i++].shape_count) {
        const limb_segment *segment = &rig->segments[i];
        su_expect(stream, (i ? segment->parent < i : segment->parent == NONE) &&
                              segment->first_shape == shapes &&
                              segment->shape_count - 1 < slot->limb.shape_count - shapes &&
                              is_valid_limb_mass(&segment->mass) && is_in_range(to_dvec3(segment->pivot)) &&
                              is_unit_quat(segment->rotations[0]) && is_unit_quat(segment->rotations[1]) &&
                              su_find_invalid_limit(segment->lowest, segment->highest) == NONE);
    }
    su_code(stream, rig->joints, sizeof *rig->joints, influences);
    CODE_WORDS(stream, rig->weights, influences);
    for (size_t i = 0; stream->source && i < influences; i++)
        su_expect(stream, rig->joints[i] < count && rig->weights[i] >= 0 && rig->weights[i] <= 1);
    CODE_WORDS(stream, rig->cloth.vertices, rig->cloth.vertex_count);
    CODE_WORDS(stream, rig->cloth.indices, rig->cloth.index_count);
    CODE_WORDS(stream, rig->cloth.edges, rig->cloth.edge_count);
    CODE_WORDS(stream, rig->cloth.bindings, rig->cloth.binding_count);
    if (stream->source && rig->cloth.binding_count)
        su_expect(stream, su_check_cloth(NULL, slot->mesh.vertex_count, &rig->cloth) == SUNDER_OK);
}

static void code_limb_properties(codec *stream, sunder_limb *limb)
{
    sunder_mass *mass = &limb->mass;
    CODE(stream, limb->bone);
    CODE(stream, limb->model);
    su_code_bool(stream, &limb->is_piece);
    CODE_FLOATS(stream, *mass);
    su_expect(stream, is_valid_limb_mass(mass) && same_point(to_dvec3(mass->centre), splat(0)));
    for (uint32_t i = 0; i < limb->shape_count; i++) {
        sunder_bone_shape *shape = (sunder_bone_shape *)&limb->shapes[i];
        su_code_small(stream, &shape->point_count, HULL_VERTICES + 1);
        su_code(stream, (void *)shape->points, sizeof(float), 3 * (size_t)shape->point_count);
        for (uint32_t k = 0; k < shape->point_count; k++)
            su_expect(stream, is_in_range(to_dvec3(shape->points[k])));
    }
    su_code(stream, (void *)limb->wounds, sizeof(float),
            limb->wound_count * (sizeof *limb->wounds / sizeof(float)));
}

void su_write_limb(codec *stream, const sunder_limb *limb)
{
    limb_slot *slot = (limb_slot *)limb;
    limb_header header = {0,
                          slot->mesh.vertex_count,
                          slot->mesh.index_count,
                          limb->shape_count,
                          limb->wound_count,
                          limb->bone_count,
                          slot->rig.cloth,
                          .part.sections = {(sunder_section *)limb->sections, limb->section_count, 0}};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        header.attributes |= attribute_view(&slot->mesh, which)->data ? ATTRIBUTE_BIT(which) : 0;
    code_limb_header(stream, &header);
    code_limb_mesh(stream, slot);
    code_limb_properties(stream, &slot->limb);
    if (limb->bone_count)
        code_limb_rig(stream, slot);
}

sunder_result su_read_limb(sunder_context *context, codec *stream, sunder_limb_pool *pool, sunder_limb **limb)
{
    limb_header header = {0};
    float placeholder;
    code_limb_header(stream, &header);
    TRY(stream->result);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        header.part.attributes[which] = header.attributes & ATTRIBUTE_BIT(which) ? &placeholder : NULL;
    limb_size size = {
        header.vertices, header.indices, header.shapes, header.wounds, header.cloth.binding_count,
        header.bones > 0};
    header.part.cloths.items = &header.cloth;
    header.part.cloths.count = 1;
    limb_slot *slot = su_take_slot(pool, su_limb_bytes(&header.part, size));
    if (!slot)
        return FAIL(context, SUNDER_INVALID_DATA,
                    "the snapshot's limbs need a larger max_limbs or limb_bytes");
    limb_builder builder = su_begin_limb(slot, &header.part, size);
    for (uint32_t i = 0; i < header.part.sections.count; i++)
        slot->mesh.index_count += su_add_limb_section(&builder, &header.part.sections.items[i])->index_count =
            header.part.sections.items[i].index_count;
    for (uint32_t i = 0; i < header.shapes; i++)
        su_add_limb_shape(&builder);
    slot->mesh.vertex_count = header.vertices;
    slot->limb.wound_count = header.wounds;
    code_limb_mesh(stream, slot);
    code_limb_properties(stream, *limb = &slot->limb);
    slot->limb.bone_count = header.bones;
    slot->limb.cloth_vertex_count = header.cloth.vertex_count;
    slot->rig.cloth = header.cloth;
    su_lay_out_limb_rig(&slot->rig, (char *)slot->rig.segments);
    if (header.bones)
        code_limb_rig(stream, slot);
    return stream->result;
}
