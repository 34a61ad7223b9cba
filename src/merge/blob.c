// Saves and loads parts. Each code_ function both writes and reads, and validates what it reads.
#include "merge/part.h"

#include "base/packing.h"

static const blob_format PART_BLOB = {"PART", 1, "part"};

// Codes the count and then the items of an array whose fields are all four bytes wide.
#define CODE_WORDS(stream, items, count)                \
    (CODE_COUNT(stream, items, count, sizeof *(items)), \
     su_code(stream, (void *)(items), 4, (size_t)(count) * (sizeof *(items) / 4)))

// Stores the result of a call that validates loaded data: a bad argument there means a bad blob.
static void set_read_result(codec *stream, sunder_result result)
{
    stream->result = result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}

static bool is_reading_ok(const codec *stream)
{
    return stream->source && stream->result == SUNDER_OK;
}

static void code_skeleton(sunder_context *context, codec *stream, sunder_part *part)
{
    sunder_bone *bones = stream->source ? NULL : (sunder_bone *)part->skeleton->info.bones;
    uint32_t count = stream->source ? 0 : part->skeleton->info.bone_count;
    CODE_COUNT(stream, bones, count, sizeof bones->rest);
    for (uint32_t i = 0; i < count; i++) {
        su_code_string(stream, &bones[i].name);
        CODE(stream, bones[i].parent);
        CODE_FLOATS(stream, bones[i].rest);
        su_code_bool(stream, &bones[i].is_helper);
    }
    if (is_reading_ok(stream))
        set_read_result(stream, sunder_skeleton_create(context, bones, count, &part->skeleton));
}

static void expect_finite_floats(codec *stream, const float *values, size_t count)
{
    for (size_t i = 0; is_reading_ok(stream) && i < count; i++)
        su_expect(stream, isfinite(values[i]));
}

static void code_floats(codec *stream, float *values, size_t count)
{
    su_code(stream, values, sizeof *values, count);
    expect_finite_floats(stream, values, count);
}

static void code_vertex_floats(codec *stream, float *values, uint32_t width, uint32_t count)
{
    su_code_rows(stream, values, sizeof *values, width, count);
    expect_finite_floats(stream, values, (size_t)width * count);
}

static void code_vertices(codec *stream, sunder_part *part)
{
    uint32_t attributes = 0;
    for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
        attributes |= part->attributes[slot] ? ATTRIBUTE_BIT(slot) : 0;
    CODE(stream, attributes);
    CODE(stream, part->vertex_count);
    CODE(stream, part->influence_count);
    CODE(stream, part->max_coordinate);
    if (su_expect(stream, (part->influence_count == 4 || part->influence_count == 8) &&
                              part->vertex_count <=
                                  (stream->end - stream->offset) / (stream->packs_arrays ? 4 : 48)) &&
        stream->source)
        set_read_result(stream, su_allocate_vertices(part, attributes));
    if (stream->result != SUNDER_OK)
        return;
    size_t count = part->vertex_count;
    code_vertex_floats(stream, part->positions, 3, part->vertex_count);
    for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
        code_vertex_floats(stream, part->attributes[slot], attribute_floats(slot),
                           part->attributes[slot] ? part->vertex_count : 0);
    code_vertex_floats(stream, part->weights, part->influence_count, part->vertex_count);
    su_code_rows(stream, part->joint_indices, sizeof(uint16_t), part->influence_count, part->vertex_count);
    CODE_WORDS(stream, part->joints.items, part->joints.count);
    for (size_t i = 0; is_reading_ok(stream) && i < part->influence_count * count; i++)
        su_expect(stream, part->joint_indices[i] < part->joints.count && part->weights[i] >= 0 &&
                              part->weights[i] <= 1 && (i % part->influence_count || part->weights[i] > 0));
    for (uint32_t i = 0; is_reading_ok(stream) && i < part->joints.count; i++)
        su_expect(stream, part->joints.items[i].bone < part->skeleton->info.bone_count &&
                              affine_is_finite(affine_from_matrix(&part->joints.items[i].inverse_bind)));
}

static void code_ranges(codec *stream, sunder_part *part)
{
    CODE_ARRAY(stream, part->ranges, 64);
    for (uint32_t i = 0; i < part->ranges.count; i++) {
        sunder_range *range = &part->ranges.items[i];
        su_code_string(stream, &range->name);
        CODE(stream, range->first_vertex);
        CODE(stream, range->vertex_count);
        code_floats(stream, (float *)&range->placement, 16);
        su_expect(stream, (uint64_t)range->first_vertex + range->vertex_count <= part->vertex_count);
    }
    for (uint32_t i = 0; is_reading_ok(stream) && i < part->joints.count; i++)
        set_read_result(stream, PUSH(&part->memory, &part->joints_used, false));
    for (size_t i = 0; is_reading_ok(stream) && i < (size_t)part->influence_count * part->vertex_count; i++)
        part->joints_used.items[part->joint_indices[i]] = true;
}

static void code_sections(codec *stream, sunder_part *part)
{
    CODE_COUNT(stream, part->indices.items, part->indices.count, stream->packs_arrays ? 1 : sizeof(uint32_t));
    su_code_sequence(stream, part->indices.items, part->indices.count);
    for (uint32_t i = 0; is_reading_ok(stream) && i < part->indices.count; i++)
        su_expect(stream, part->indices.items[i] < part->vertex_count);
    CODE_ARRAY(stream, part->sections, 16);
    uint32_t end = 0;
    for (uint32_t i = 0; i < part->sections.count; i++) {
        sunder_section *section = &part->sections.items[i];
        CODE(stream, section->render_material);
        CODE(stream, section->first_index);
        CODE(stream, section->index_count);
        su_code_string(stream, &section->render_material_name);
        su_expect(stream, section->first_index == end && section->index_count &&
                              section->index_count % 3 == 0 &&
                              section->index_count <= part->indices.count - end);
        end += section->index_count;
    }
    su_expect(stream, end == part->indices.count);
}

static void code_morphs(codec *stream, sunder_part *part)
{
    CODE_ARRAY(stream, part->morphs, 12);
    for (uint32_t i = 0; i < part->morphs.count; i++) {
        sunder_morph *morph = &part->morphs.items[i];
        su_code_string(stream, &morph->name);
        code_floats(stream, &morph->weight, 1);
        CODE_WORDS(stream, morph->offsets, morph->offset_count);
        for (uint32_t k = 0; is_reading_ok(stream) && k < morph->offset_count; k++) {
            const sunder_morph_offset *offset = &morph->offsets[k];
            su_expect(stream, offset->vertex < part->vertex_count &&
                                  is_finite(add(to_dvec3(offset->position),
                                                add(to_dvec3(offset->normal), to_dvec3(offset->tangent)))));
        }
    }
}

static void code_clip(sunder_context *context, codec *stream, sunder_part *part, sunder_clip clip)
{
    su_code_string(stream, &clip.name);
    CODE(stream, clip.duration);
    CODE_COUNT(stream, clip.channels, clip.channel_count, 24);
    for (uint32_t i = 0; i < clip.channel_count; i++) {
        sunder_clip_channel *channel = (sunder_clip_channel *)&clip.channels[i];
        uint32_t floats = (uint32_t)track_float_count(&channel->track);
        CODE(stream, channel->target);
        CODE(stream, channel->property);
        CODE(stream, channel->track.width);
        CODE(stream, channel->track.interpolation);
        su_code_bool(stream, &channel->track.is_rotation);
        CODE_WORDS(stream, channel->track.times, channel->track.key_count);
        CODE_WORDS(stream, channel->track.values, floats);
        su_expect(stream, floats == track_float_count(&channel->track));
    }
    if (is_reading_ok(stream))
        set_read_result(stream, sunder_part_add_clip(context, part, &clip));
}

static void code_cloth(sunder_context *context, codec *stream, sunder_part *part, sunder_cloth cloth)
{
    CODE(stream, cloth.render_material);
    CODE_WORDS(stream, cloth.vertices, cloth.vertex_count);
    CODE_WORDS(stream, cloth.indices, cloth.index_count);
    CODE_WORDS(stream, cloth.edges, cloth.edge_count);
    CODE_WORDS(stream, cloth.bindings, cloth.binding_count);
    CODE(stream, cloth.damping);
    CODE(stream, cloth.thickness);
    CODE(stream, cloth.iterations);
    CODE(stream, cloth.substeps);
    if (is_reading_ok(stream))
        set_read_result(stream, sunder_part_add_cloth(context, part, &cloth));
}

static void code_body(codec *stream, sunder_bone_body *body)
{
    su_code_string(stream, &body->bone);
    su_code_string(stream, &body->profile);
    CODE(stream, body->mass);
    CODE(stream, body->friction);
    CODE(stream, body->restitution);
    CODE_COUNT(stream, body->shapes, body->shape_count, 48);
    for (uint32_t i = 0; i < body->shape_count; i++) {
        sunder_bone_shape *shape = (sunder_bone_shape *)&body->shapes[i];
        CODE(stream, shape->kind);
        CODE(stream, shape->radius);
        CODE_FLOATS(stream, shape->half_extents);
        CODE_WORDS(stream, shape->points, shape->point_count);
        CODE_FLOATS(stream, shape->position);
        CODE_FLOATS(stream, shape->rotation);
    }
}

static void code_physics(sunder_context *context, codec *stream, sunder_part *part)
{
    sunder_physics_asset_desc desc =
        part->physics ? *sunder_physics_asset_get_desc(part->physics) : sunder_physics_asset_desc_default();
    CODE_COUNT(stream, desc.bodies, desc.body_count, 24);
    for (uint32_t i = 0; i < desc.body_count; i++)
        code_body(stream, (sunder_bone_body *)&desc.bodies[i]);
    CODE_WORDS(stream, desc.constraints, desc.constraint_count);
    CODE_WORDS(stream, desc.ignored_pairs, desc.ignored_pair_count);
    CODE(stream, desc.iterations);
    CODE(stream, desc.spin_damping);
    if (is_reading_ok(stream) && desc.body_count)
        set_read_result(stream, su_create_part_physics(context, part, &desc));
}

void su_code_part(sunder_context *context, codec *stream, sunder_part **part)
{
    if (is_reading_ok(stream))
        set_read_result(stream, CREATE(context, *part));
    if (stream->result != SUNDER_OK || !*part)
        return;
    // The mesh is read in place. The rest is read into scratch, and copied from there.
    sunder_part *coded = *part;
    arena *scratch = stream->memory;
    code_skeleton(context, stream, coded);
    stream->memory = &coded->memory;
    code_vertices(stream, coded);
    code_ranges(stream, coded);
    code_sections(stream, coded);
    code_morphs(stream, coded);
    stream->memory = scratch;
    uint32_t clips = coded->clips.count, cloths = coded->cloths.count;
    CODE(stream, clips);
    for (uint32_t i = 0; stream->result == SUNDER_OK && i < clips; i++)
        code_clip(context, stream, coded, stream->source ? (sunder_clip){0} : coded->clips.items[i]);
    CODE(stream, cloths);
    for (uint32_t i = 0; stream->result == SUNDER_OK && i < cloths; i++)
        code_cloth(context, stream, coded, stream->source ? sunder_cloth_default() : coded->cloths.items[i]);
    code_physics(context, stream, coded);
    if (stream->source) {
        *part = NULL;
        su_finish_part(context, stream->result, coded, part);
    }
}

static void part_layout(codec *stream, void *object)
{
    sunder_part *part = object;
    su_code_part(NULL, stream, &part);
}

size_t sunder_part_blob_size(const sunder_part *part)
{
    return su_blob_size(&PART_BLOB, part_layout, part);
}

sunder_result sunder_part_save(sunder_context *context, const sunder_part *part, void *blob, size_t capacity)
{
    return su_save_blob(context, &PART_BLOB, part_layout, part, blob, capacity);
}

sunder_result sunder_part_load(sunder_context *context, const void *blob, size_t size, sunder_part **part)
{
    REQUIRE_ARGUMENTS(context, context && blob && part);
    arena scratch = arena_like(&context->memory);
    codec stream;
    sunder_part *loaded = NULL;
    TRY(su_begin_reading(context, &PART_BLOB, blob, size, &scratch, &stream));
    su_code_part(context, &stream, &loaded);
    su_release(&scratch);
    if (stream.result == SUNDER_INVALID_DATA)
        return FAIL(context, stream.result,
                    "the blob's checksum is right, but it does not hold a valid part");
    *part = loaded ? loaded : *part;
    return end_call(context, stream.result);
}
