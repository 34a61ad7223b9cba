// A part as a blob. What is read passes the same checks as a caller's own data.
#include "merge/part.h"

static const blob_format PART_BLOB = {"PART", 1, "part"};

// Codes the count and then the items of an array whose fields are all four bytes wide.
#define CODE_WORDS(stream, items, count)                \
    (CODE_COUNT(stream, items, count, sizeof *(items)), \
     su_code(stream, (void *)(items), 4, (size_t)(count) * (sizeof *(items) / 4)))

// Takes the result of a call that checks what was read.
static void judge_part(codec *stream, sunder_result result)
{
    stream->result = result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}

static bool has_read(const codec *stream)
{
    return stream->source && stream->result == SUNDER_OK;
}

static void code_skeleton(sunder_context *context, codec *stream, sunder_part *self)
{
    sunder_bone *bones = stream->source ? NULL : (sunder_bone *)self->skeleton->info.bones;
    uint32_t count = stream->source ? 0 : self->skeleton->info.bone_count;
    CODE_COUNT(stream, bones, count, sizeof bones->rest);
    for (uint32_t i = 0; i < count; i++) {
        su_code_string(stream, &bones[i].name);
        CODE(stream, bones[i].parent);
        CODE_FLOATS(stream, bones[i].rest);
        su_code_bool(stream, &bones[i].is_helper);
    }
    if (has_read(stream))
        judge_part(stream, sunder_skeleton_create(context, bones, count, &self->skeleton));
}

static void code_floats(codec *stream, float *values, size_t count)
{
    su_code(stream, values, sizeof *values, count);
    for (size_t i = 0; has_read(stream) && i < count; i++)
        su_expect(stream, isfinite(values[i]));
}

static void code_vertices(codec *stream, sunder_part *self)
{
    uint32_t attributes = 0;
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        attributes |= self->attributes[which] ? ATTRIBUTE_BIT(which) : 0;
    CODE(stream, attributes);
    CODE(stream, self->vertex_count);
    CODE(stream, self->influence_count);
    CODE(stream, self->reach);
    if (su_expect(stream, (self->influence_count == 4 || self->influence_count == 8) &&
                              self->vertex_count <= (stream->end - stream->offset) / 48) &&
        stream->source)
        judge_part(stream, su_allocate_vertices(self, attributes));
    if (stream->result != SUNDER_OK)
        return;
    size_t count = self->vertex_count;
    code_floats(stream, self->positions, 3 * count);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        code_floats(stream, self->attributes[which],
                    self->attributes[which] ? attribute_floats(which) * count : 0);
    code_floats(stream, self->weights, self->influence_count * count);
    su_code(stream, self->joint_indices, sizeof(uint16_t), self->influence_count * count);
    CODE_WORDS(stream, self->joints.items, self->joints.count);
    for (size_t i = 0; has_read(stream) && i < self->influence_count * count; i++)
        su_expect(stream, self->joint_indices[i] < self->joints.count && self->weights[i] >= 0 &&
                              self->weights[i] <= 1 && (i % self->influence_count || self->weights[i] > 0));
    for (uint32_t i = 0; has_read(stream) && i < self->joints.count; i++)
        su_expect(stream, self->joints.items[i].bone < self->skeleton->info.bone_count &&
                              affine_is_finite(affine_from_matrix(&self->joints.items[i].inverse_bind)));
}

static void code_ranges(codec *stream, sunder_part *self)
{
    CODE_ARRAY(stream, self->ranges, 64);
    for (uint32_t i = 0; i < self->ranges.count; i++) {
        sunder_range *own = &self->ranges.items[i];
        su_code_string(stream, &own->name);
        CODE(stream, own->first_vertex);
        CODE(stream, own->vertex_count);
        code_floats(stream, (float *)&own->placement, 16);
        su_expect(stream, (uint64_t)own->first_vertex + own->vertex_count <= self->vertex_count);
    }
    for (uint32_t i = 0; has_read(stream) && i < self->joints.count; i++)
        judge_part(stream, PUSH(&self->memory, &self->joints_used, false));
    for (size_t i = 0; has_read(stream) && i < (size_t)self->influence_count * self->vertex_count; i++)
        self->joints_used.items[self->joint_indices[i]] = true;
}

static void code_sections(codec *stream, sunder_part *self)
{
    CODE_WORDS(stream, self->indices.items, self->indices.count);
    for (uint32_t i = 0; has_read(stream) && i < self->indices.count; i++)
        su_expect(stream, self->indices.items[i] < self->vertex_count);
    CODE_ARRAY(stream, self->sections, 16);
    uint32_t end = 0;
    for (uint32_t i = 0; i < self->sections.count; i++) {
        sunder_section *own = &self->sections.items[i];
        CODE(stream, own->render_material);
        CODE(stream, own->first_index);
        CODE(stream, own->index_count);
        su_code_string(stream, &own->render_material_name);
        su_expect(stream, own->first_index == end && own->index_count && own->index_count % 3 == 0 &&
                              own->index_count <= self->indices.count - end);
        end += own->index_count;
    }
    su_expect(stream, end == self->indices.count);
}

static void code_morphs(codec *stream, sunder_part *self)
{
    CODE_ARRAY(stream, self->morphs, 12);
    for (uint32_t i = 0; i < self->morphs.count; i++) {
        sunder_morph *own = &self->morphs.items[i];
        su_code_string(stream, &own->name);
        code_floats(stream, &own->weight, 1);
        CODE_WORDS(stream, own->offsets, own->offset_count);
        for (uint32_t k = 0; has_read(stream) && k < own->offset_count; k++) {
            const sunder_morph_offset *at = &own->offsets[k];
            su_expect(stream, at->vertex < self->vertex_count &&
                                  is_finite(add(to_dvec3(at->position),
                                                add(to_dvec3(at->normal), to_dvec3(at->tangent)))));
        }
    }
}

static void code_clip(sunder_context *context, codec *stream, sunder_part *self, sunder_clip clip)
{
    su_code_string(stream, &clip.name);
    CODE(stream, clip.duration);
    CODE_COUNT(stream, clip.channels, clip.channel_count, 24);
    for (uint32_t i = 0; i < clip.channel_count; i++) {
        sunder_clip_channel *own = (sunder_clip_channel *)&clip.channels[i];
        uint32_t floats = (uint32_t)track_floats(&own->track);
        CODE(stream, own->target);
        CODE(stream, own->property);
        CODE(stream, own->track.width);
        CODE(stream, own->track.interpolation);
        su_code_bool(stream, &own->track.is_rotation);
        CODE_WORDS(stream, own->track.times, own->track.key_count);
        CODE_WORDS(stream, own->track.values, floats);
        su_expect(stream, floats == track_floats(&own->track));
    }
    if (has_read(stream))
        judge_part(stream, sunder_part_add_clip(context, self, &clip));
}

static void code_cloth(sunder_context *context, codec *stream, sunder_part *self, sunder_cloth cloth)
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
    if (has_read(stream))
        judge_part(stream, sunder_part_add_cloth(context, self, &cloth));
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
        sunder_bone_shape *own = (sunder_bone_shape *)&body->shapes[i];
        CODE(stream, own->kind);
        CODE(stream, own->radius);
        CODE_FLOATS(stream, own->half_extents);
        CODE_WORDS(stream, own->points, own->point_count);
        CODE_FLOATS(stream, own->position);
        CODE_FLOATS(stream, own->rotation);
    }
}

static void code_physics(sunder_context *context, codec *stream, sunder_part *self)
{
    sunder_physics_asset_desc desc =
        self->physics ? *sunder_physics_asset_get_desc(self->physics) : sunder_physics_asset_desc_default();
    CODE_COUNT(stream, desc.bodies, desc.body_count, 24);
    for (uint32_t i = 0; i < desc.body_count; i++)
        code_body(stream, (sunder_bone_body *)&desc.bodies[i]);
    CODE_WORDS(stream, desc.constraints, desc.constraint_count);
    CODE_WORDS(stream, desc.ignored_pairs, desc.ignored_pair_count);
    CODE(stream, desc.iterations);
    CODE(stream, desc.spin_damping);
    if (has_read(stream) && desc.body_count)
        judge_part(stream, su_give_physics(context, self, &desc));
}

void su_code_part(sunder_context *context, codec *stream, sunder_part **part)
{
    if (has_read(stream))
        judge_part(stream, CREATE(context, *part));
    if (stream->result != SUNDER_OK || !*part)
        return;
    // The mesh is read in place. The rest is read into scratch, and copied from there.
    sunder_part *self = *part;
    arena *scratch = stream->memory;
    code_skeleton(context, stream, self);
    stream->memory = &self->memory;
    code_vertices(stream, self);
    code_ranges(stream, self);
    code_sections(stream, self);
    code_morphs(stream, self);
    stream->memory = scratch;
    uint32_t clips = self->clips.count, cloths = self->cloths.count;
    CODE(stream, clips);
    for (uint32_t i = 0; stream->result == SUNDER_OK && i < clips; i++)
        code_clip(context, stream, self, stream->source ? (sunder_clip){0} : self->clips.items[i]);
    CODE(stream, cloths);
    for (uint32_t i = 0; stream->result == SUNDER_OK && i < cloths; i++)
        code_cloth(context, stream, self, stream->source ? sunder_cloth_default() : self->cloths.items[i]);
    code_physics(context, stream, self);
    if (stream->source) {
        *part = NULL;
        su_deliver_part(context, stream->result, self, part);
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
    REQUIRE(context, context && blob && part, "sunder_part_load: an argument is NULL");
    arena scratch = arena_like(&context->memory);
    codec stream;
    sunder_part *made = NULL;
    TRY(su_begin_reading(context, &PART_BLOB, blob, size, &scratch, &stream));
    su_code_part(context, &stream, &made);
    su_release(&scratch);
    if (stream.result == SUNDER_INVALID_DATA)
        return FAIL(context, stream.result,
                    "the blob's checksum is right, but it does not hold a valid part");
    *part = made ? made : *part;
    return end_call(context, stream.result);
}
