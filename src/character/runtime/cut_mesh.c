// Creates, shares and stores the mesh of a character that has been cut.
#include "character/runtime/cut_mesh.h"

#include "base/counter.h"

// A ragdoll body keeps at least this fraction of its mass, or its joints would not hold.
#define MIN_BODY_MASS_FRACTION 0.25

sunder_result su_create_cut_mesh(sunder_context *context, cut_mesh **mesh)
{
    TRY(CREATE(context, *mesh));
    (*mesh)->references = 1;
    return CREATE(context, (*mesh)->part);
}

// If a ragdoll body's site has lost skin, replaces the body's shapes by the hull of what is left.
static sunder_result fit_body_to_cut_site(arena *scratch, const sunder_character_asset *asset,
                                          const cut_mesh *mesh, sunder_bone_body *body)
{
    uint32_t bone = sunder_skeleton_find(asset->part->skeleton, body->bone), site = asset->bone_sites[bone];
    const bone_site *baked = &asset->sites.items[site];
    const mass_hull *remaining = &mesh->hulls[site];
    if (baked->bone != bone || !(remaining->mass < baked->body.mass) || !remaining->convex.vertex_count)
        return SUNDER_OK;
    const sunder_matrix *rest = &asset->part->skeleton->info.rest_matrices[bone];
    transform frame = rigid_part_of_matrix(rest);
    affine to_body = affine_mul(affine_inverse(affine_from_transform(&frame)), affine_from_matrix(rest));
    sunder_bone_shape *shape;
    sunder_vec3 *points;
    box bounds = empty_box();
    TRY(ALLOCATE(scratch, shape, 1));
    TRY(ALLOCATE(scratch, points, remaining->convex.vertex_count));
    for (uint32_t i = 0; i < remaining->convex.vertex_count; i++) {
        points[i] = to_vec3(affine_point(&to_body, to_dvec3(remaining->convex.vertices[i])));
        bounds = box_including(bounds, to_dvec3(points[i]));
    }
    if (!is_in_range(box_extent(bounds)) || max_component(negate(box_extent(bounds))) >= 0)
        return SUNDER_OK;
    *shape = (sunder_bone_shape){SUNDER_SHAPE_HULL, .points = points,
                                 .point_count = remaining->convex.vertex_count, .rotation = QUAT_IDENTITY};
    body->shapes = shape;
    body->shape_count = 1;
    body->mass = (float)maximum(
        body->mass * maximum(remaining->mass / baked->body.mass, MIN_BODY_MASS_FRACTION), 2e-12);
    return SUNDER_OK;
}

static sunder_result fit_physics_to_cut_mesh(sunder_context *context, arena *scratch,
                                             const sunder_character_asset *asset, cut_mesh *mesh)
{
    sunder_physics_asset_desc desc = *sunder_physics_asset_get_desc(asset->part->physics);
    TRY(DUPLICATE(scratch, desc.bodies, desc.body_count));
    for (uint32_t i = 0; i < desc.body_count; i++)
        TRY(fit_body_to_cut_site(scratch, asset, mesh, (sunder_bone_body *)&desc.bodies[i]));
    return sunder_physics_asset_create(context, &desc, &mesh->part->physics);
}

sunder_result su_finish_cut_mesh(sunder_context *context, const sunder_character_asset *asset, cut_mesh *mesh)
{
    arena scratch = arena_like(&mesh->memory);
    sunder_part *part = mesh->part;
    part->skeleton = asset->part->skeleton;
    part->joints = asset->part->joints;
    part->joints_used = asset->part->joints_used;
    part->clips = asset->part->clips;
    part->root_motions = asset->part->root_motions;
    TRY(release_after(&scratch, fit_physics_to_cut_mesh(context, &scratch, asset, mesh)));
    su_update_part_info(part);
    return SUNDER_OK;
}

cut_mesh *su_retain_cut_mesh(cut_mesh *mesh)
{
    if (mesh)
        atomic_add(&mesh->references, 1);
    return mesh;
}

void su_release_cut_mesh(cut_mesh *mesh)
{
    if (!mesh || atomic_add(&mesh->references, -1) > 0)
        return;
    if (mesh->part)
        mesh->part->skeleton = NULL;
    sunder_part_destroy(mesh->part);
    su_release(&mesh->memory);
}

// The most index ranges that further cuts can lead to: one for each section, the interior and the core.
static uint32_t max_ranges_after_cuts(const sunder_part *part)
{
    bool has_interior = false, has_core = false;
    for (uint32_t i = 0; i < part->sections.count; i++) {
        has_interior |= part->sections.items[i].render_material == SUNDER_INTERIOR;
        has_core |= part->sections.items[i].render_material == SUNDER_CORE;
    }
    return part->sections.count + !has_interior + !has_core;
}

static bool cut_part_fits_asset(const sunder_part *part, const sunder_character_asset *asset)
{
    const sunder_part *uncut = asset->part;
    bool fits = part->joints.count == uncut->joints.count && part->morphs.count == uncut->morphs.count &&
                part->cloths.count == uncut->cloths.count && part->sections.count < UINT16_MAX - 2 &&
                max_ranges_after_cuts(part) <= asset->info.max_ranges &&
                part->vertex_count >= uncut->info.cloth_vertex_count && !part->physics;
    for (uint32_t i = 0; fits && i < part->cloths.count; i++)
        fits = part->cloths.items[i].vertex_count == uncut->cloths.items[i].vertex_count;
    for (uint32_t i = 0; fits && i < part->indices.count; i++)
        fits = part->indices.items[i] < part->vertex_count - uncut->info.cloth_vertex_count;
    return fits;
}

static void code_cut_mesh_fields(codec *stream, const sunder_character_asset *asset, cut_mesh *mesh)
{
    uint32_t count = mesh->part->vertex_count;
    if (stream->source && (ALLOCATE(&mesh->memory, mesh->welds, count) != SUNDER_OK ||
                           ALLOCATE(&mesh->memory, mesh->sites, count) != SUNDER_OK ||
                           ALLOCATE_ZERO(&mesh->memory, mesh->coverings, count) != SUNDER_OK ||
                           ALLOCATE_ZERO(&mesh->memory, mesh->hulls, asset->sites.count) != SUNDER_OK)) {
        stream->result = SUNDER_OUT_OF_MEMORY;
        return;
    }
    su_code(stream, mesh->welds, sizeof *mesh->welds, count);
    su_code(stream, mesh->sites, sizeof *mesh->sites, count);
    for (uint32_t i = 0; stream->source && i < count; i++)
        su_expect(stream, mesh->welds[i] < count && mesh->sites[i] < asset->sites.count);
    for (uint32_t i = 0; i < asset->sites.count; i++)
        su_code_mass_hull(stream, &mesh->hulls[i]);
    if (stream->version >= 2)
        su_code_cut_history(stream, &mesh->memory, asset->part, &mesh->history);
    if (stream->version >= 3)
        su_code_coverings(stream, mesh->coverings, count);
}

void su_code_cut_mesh(sunder_context *context, codec *stream, const sunder_character_asset *asset,
                      cut_mesh **mesh)
{
    if (!stream->source) {
        sunder_part bare = *(*mesh)->part, *written = &bare;
        bare.clips.count = 0;
        bare.physics = NULL;
        su_code_part(NULL, stream, &written);
        code_cut_mesh_fields(stream, asset, *mesh);
        return;
    }
    cut_mesh *loaded = NULL;
    stream->result = stream->result == SUNDER_OK ? CREATE(context, loaded) : stream->result;
    if (!loaded)
        return;
    loaded->references = 1;
    su_code_part(context, stream, &loaded->part);
    if (loaded->part)
        sunder_skeleton_destroy(loaded->part->skeleton);
    if (loaded->part && su_expect(stream, cut_part_fits_asset(loaded->part, asset)))
        code_cut_mesh_fields(stream, asset, loaded);
    if (loaded->part && loaded->hulls && stream->result == SUNDER_OK)
        stream->result = su_finish_cut_mesh(context, asset, loaded);
    if (stream->result == SUNDER_OK)
        *mesh = loaded;
    else
        su_release_cut_mesh(loaded);
}
