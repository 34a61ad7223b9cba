// Turns the points and faces of a cap into those of the mesh that is being baked.
#include "character/bake/baker.h"

// The bone runs this many limb radii to each side of the joint, so that it meets the cap wherever that lies.
#define BONE_REACH 3

// Unlike a vertex's `rest`, this is without morph targets.
static dvec3 skinned_at_rest(const skin_mesh *mesh, uint32_t vertex)
{
    affine skinning = vertex_skinning_map(mesh->palette, &mesh->vertices.items[vertex]);
    return affine_point(&skinning, load3(mesh->vertices.items[vertex].position));
}

// `firsts` has the first vertex at each of the cap's points, or NONE.
static sunder_result add_baked_cap_vertex(skin_mesh *mesh, const stump_builder *builder,
                                          const stump_vertex *wanted, uint32_t *firsts)
{
    const stump_point *point = &builder->points.items[wanted->point];
    uint32_t vertex = mesh->vertices.count;
    if (firsts[wanted->point] != NONE) {
        TRY(su_copy_vertex(mesh, firsts[wanted->point], &vertex));
    } else {
        TRY(su_add_skin_vertex_between(mesh, point->parents[0], point->parents[1], point->fraction, &vertex));
        // Blended weights do not skin the blended position to the blend of the skinned positions.
        unpacked_vertex *vertices = mesh->vertices.items;
        dvec3 blend = lerp(skinned_at_rest(mesh, point->parents[0]), skinned_at_rest(mesh, point->parents[1]),
                           point->fraction);
        vertices[vertex].rest = add(vertices[vertex].rest, sub(skinned_at_rest(mesh, vertex), blend));
        firsts[wanted->point] = vertex;
        TRY(su_move_vertex(mesh, vertex, point->position, wanted->shading.normal));
    }
    su_shade_stump_vertex(builder, wanted,
                          wanted->source == NONE ? NULL : &mesh->vertices.items[wanted->source],
                          &mesh->layout, mesh->palette, &mesh->vertices.items[vertex]);
    return SUNDER_OK;
}

static sunder_result add_baked_cap(skin_mesh *mesh, const stump_builder *builder, skin_face like)
{
    uint32_t *firsts, first_vertex = mesh->vertices.count;
    TRY(ALLOCATE_NONE(mesh->memory, firsts, builder->points.count));
    for (uint32_t i = 0; i < builder->edges.count; i++)
        firsts[i] = builder->edges.items[i].from;
    for (const stump_vertex *wanted = builder->vertices.items; wanted < END_OF(builder->vertices); wanted++)
        TRY(add_baked_cap_vertex(mesh, builder, wanted, firsts));
    for (const stump_face *face = builder->faces.items; face < END_OF(builder->faces); face++) {
        const stump_edge *edge = face->layer == TISSUE_NONE ? &builder->edges.items[face->edge] : NULL;
        for (int k = 0; k < 3; k++)
            like.corners[k] = first_vertex + face->corners[k];
        like.section = edge ? edge->section : tissue_section(face->layer);
        like.covering = edge ? edge->covering : SUNDER_COVERING_FLESH;
        TRY(PUSH(mesh->memory, &mesh->faces, like));
    }
    su_free(mesh->memory, firsts);
    return SUNDER_OK;
}

sunder_result su_add_baked_caps(asset_baker *baker, stump_builder *builder, stump_cut *cut,
                                patch_condition when)
{
    const cut_plane *plane = &baker->planes[when.zone];
    const bone_segment bone = {add_scaled(plane->joint, plane->axis, -BONE_REACH * plane->radius),
                               add_scaled(plane->joint, plane->axis, BONE_REACH * plane->radius)};
    stump_cut given = *cut;
    given.tissues = su_tissue_palette(&baker->asset->settings);
    given.bones = &bone;
    given.bone_count = 1;
    given.size = baker->mesh.size;
    given.is_at_joint = true;
    for (int style = CAP_CLEAN; style <= CAP_TORN; style++) {
        stump_cut styled = given;
        styled.is_torn = style == CAP_TORN;
        TRY(su_build_stump(builder, &styled));
        cut->has_flesh = styled.has_flesh;
        // A cap that is all flat is the same either way.
        bool is_flat = builder->points.count == builder->edges.count;
        when.model = (uint8_t)(is_flat ? CAP_ANY : style);
        TRY(add_baked_cap(&baker->mesh, builder, (skin_face){.site = NONE, .when = when}));
        if (is_flat)
            break;
    }
    return SUNDER_OK;
}
