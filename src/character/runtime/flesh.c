#include "character/runtime/flesh.h"

#include "base/counter.h"

// A body keeps at least this share of its mass, or its joints would not hold.
#define LEAST_MASS_SHARE 0.25

sunder_result su_new_flesh(sunder_context *context, flesh **made)
{
    TRY(CREATE(context, *made));
    (*made)->owners = 1;
    return CREATE(context, (*made)->part);
}

// A body on a site that has lost skin becomes the hull of what is left.
static sunder_result fit_body(arena *scratch, const sunder_character_asset *asset, const flesh *self,
                              sunder_bone_body *body)
{
    uint32_t bone = sunder_skeleton_find(asset->part->skeleton, body->bone), index = asset->bone_sites[bone];
    const bone_site *whole = &asset->sites.items[index];
    const bulk *left = &self->bulks[index];
    if (whole->bone != bone || !(left->mass < whole->body.mass) || !left->shell.vertex_count)
        return SUNDER_OK;
    const sunder_matrix *rest = &asset->part->skeleton->info.rest_matrices[bone];
    transform frame = rigid_part_of_matrix(rest);
    affine into_body = affine_mul(affine_inverse(affine_from_transform(&frame)), affine_from_matrix(rest));
    sunder_bone_shape *shape;
    sunder_vec3 *points;
    box bounds = empty_box();
    TRY(ALLOCATE(scratch, shape, 1));
    TRY(ALLOCATE(scratch, points, left->shell.vertex_count));
    for (uint32_t i = 0; i < left->shell.vertex_count; i++) {
        points[i] = to_vec3(affine_point(&into_body, to_dvec3(left->shell.vertices[i])));
        bounds = box_including(bounds, to_dvec3(points[i]));
    }
    if (!is_in_range(box_extent(bounds)) || max_component(negate(box_extent(bounds))) >= 0)
        return SUNDER_OK;
    *shape = (sunder_bone_shape){SUNDER_SHAPE_HULL, .points = points, .point_count = left->shell.vertex_count,
                                 .rotation = QUAT_IDENTITY};
    body->shapes = shape;
    body->shape_count = 1;
    body->mass = (float)maximum(body->mass * maximum(left->mass / whole->body.mass, LEAST_MASS_SHARE), 2e-12);
    return SUNDER_OK;
}

static sunder_result fit_physics(sunder_context *context, arena *scratch, const sunder_character_asset *asset,
                                 flesh *self)
{
    sunder_physics_asset_desc desc = *sunder_physics_asset_get_desc(asset->part->physics);
    TRY(DUPLICATE(scratch, desc.bodies, desc.body_count));
    for (uint32_t i = 0; i < desc.body_count; i++)
        TRY(fit_body(scratch, asset, self, (sunder_bone_body *)&desc.bodies[i]));
    return sunder_physics_asset_create(context, &desc, &self->part->physics);
}

sunder_result su_finish_flesh(sunder_context *context, const sunder_character_asset *asset, flesh *self)
{
    arena scratch = arena_like(&self->memory);
    sunder_part *part = self->part;
    part->skeleton = asset->part->skeleton;
    part->joints = asset->part->joints;
    part->joints_used = asset->part->joints_used;
    part->clips = asset->part->clips;
    TRY(release_after(&scratch, fit_physics(context, &scratch, asset, self)));
    su_describe_part(part);
    return SUNDER_OK;
}

flesh *su_share_flesh(flesh *self)
{
    if (self)
        atomic_add(&self->owners, 1);
    return self;
}

void su_drop_flesh(flesh *self)
{
    if (!self || atomic_add(&self->owners, -1) > 0)
        return;
    if (self->part)
        self->part->skeleton = NULL;
    sunder_part_destroy(self->part);
    su_release(&self->memory);
}

// A range for each section, and for the interior and the core if a cut is yet to add those.
static uint32_t most_ranges(const sunder_part *own)
{
    bool has_interior = false, has_core = false;
    for (uint32_t i = 0; i < own->sections.count; i++) {
        has_interior |= own->sections.items[i].render_material == SUNDER_INTERIOR;
        has_core |= own->sections.items[i].render_material == SUNDER_CORE;
    }
    return own->sections.count + !has_interior + !has_core;
}

static bool fits_asset(const sunder_part *own, const sunder_character_asset *asset)
{
    const sunder_part *whole = asset->part;
    bool fits = own->joints.count == whole->joints.count && own->morphs.count == whole->morphs.count &&
                own->cloths.count == whole->cloths.count && own->sections.count < UINT16_MAX - 2 &&
                most_ranges(own) <= asset->info.max_ranges &&
                own->vertex_count >= whole->info.cloth_vertex_count && !own->physics;
    for (uint32_t i = 0; fits && i < own->cloths.count; i++)
        fits = own->cloths.items[i].vertex_count == whole->cloths.items[i].vertex_count;
    for (uint32_t i = 0; fits && i < own->indices.count; i++)
        fits = own->indices.items[i] < own->vertex_count - whole->info.cloth_vertex_count;
    return fits;
}

static void code_labels(codec *stream, const sunder_character_asset *asset, flesh *self)
{
    uint32_t count = self->part->vertex_count;
    if (stream->source && (ALLOCATE(&self->memory, self->welds, count) != SUNDER_OK ||
                           ALLOCATE(&self->memory, self->sites, count) != SUNDER_OK ||
                           ALLOCATE_ZERO(&self->memory, self->bulks, asset->sites.count) != SUNDER_OK)) {
        stream->result = SUNDER_OUT_OF_MEMORY;
        return;
    }
    su_code(stream, self->welds, sizeof *self->welds, count);
    su_code(stream, self->sites, sizeof *self->sites, count);
    for (uint32_t i = 0; stream->source && i < count; i++)
        su_expect(stream, self->welds[i] < count && self->sites[i] < asset->sites.count);
    for (uint32_t i = 0; i < asset->sites.count; i++)
        su_code_bulk(stream, &self->bulks[i]);
}

void su_code_flesh(sunder_context *context, codec *stream, const sunder_character_asset *asset, flesh **self)
{
    if (!stream->source) {
        sunder_part bare = *(*self)->part, *shown = &bare;
        bare.clips.count = 0;
        bare.physics = NULL;
        su_code_part(NULL, stream, &shown);
        code_labels(stream, asset, *self);
        return;
    }
    flesh *made = NULL;
    stream->result = stream->result == SUNDER_OK ? CREATE(context, made) : stream->result;
    if (!made)
        return;
    made->owners = 1;
    su_code_part(context, stream, &made->part);
    if (made->part)
        sunder_skeleton_destroy(made->part->skeleton);
    if (made->part && su_expect(stream, fits_asset(made->part, asset)))
        code_labels(stream, asset, made);
    if (made->part && made->bulks && stream->result == SUNDER_OK)
        stream->result = su_finish_flesh(context, asset, made);
    if (stream->result == SUNDER_OK)
        *self = made;
    else
        su_drop_flesh(made);
}
