// Severs a bone of a character that has been cut, where the asset's baked caps may no longer fit. The limb's
// skin is separated from the rest, and both openings are capped.
#include "character/cut/components.h"
#include "character/cut/cut_caps.h"
#include "character/cut/seal.h"

enum {
    BODY_COMPONENT,
    LIMB_COMPONENT
};

typedef struct severed_joint {
    posed_mesh *mesh;
    uint32_t site, end; // The limb's sites are those from `site` up to `end`.
    bool is_torn;
    uint8_t *users; // For each weld, a bit for each component that has a triangle there.
} severed_joint;

// The component that a vertex's site is in. A triangle belongs to the component of its first corner.
static uint32_t component_of_vertex(const severed_joint *joint, uint32_t vertex)
{
    uint32_t site = site_of(joint->mesh, vertex);
    return site >= joint->site && site < joint->end ? LIMB_COMPONENT : BODY_COMPONENT;
}

static sunder_result find_weld_users(severed_joint *joint)
{
    const posed_mesh *mesh = joint->mesh;
    TRY(ALLOCATE_ZERO(mesh->memory, joint->users, mesh->vertices.count));
    FOR_POSED_TRIANGLES (triangle, mesh)
        for (int k = 0; triangle->section != NONE && k < 3; k++)
            joint->users[weld_of(mesh, triangle->corners[k])] |=
                (uint8_t)(1u << component_of_vertex(joint, triangle->corners[0]));
    return SUNDER_OK;
}

// The seam is where the limb's skin meets the body's.
static bool is_on_seam(const severed_joint *joint, uint32_t vertex)
{
    return joint->users[weld_of(joint->mesh, vertex)] == (1u << BODY_COMPONENT | 1u << LIMB_COMPONENT);
}

// Closes the holes that the seam runs into, and no others.
static sunder_result seal_holes_on_seam(const severed_joint *joint, mesh_sealer *sealer)
{
    posed_mesh *mesh = joint->mesh;
    index_array seam = {0}, all = {0};
    for (uint32_t i = 0; i < mesh->triangles.count; i++)
        TRY(PUSH(mesh->memory, &all, i));
    TRY(su_find_openings(sealer, &all));
    for (uint32_t i = 0; i < sealer->border.labels.count; i++)
        if (is_on_seam(joint, sealer->border.labels.items[i]))
            TRY(PUSH(mesh->memory, &seam, sealer->border.labels.items[i]));
    TRY(seam.count ? su_seal_shells(sealer, &seam) : SUNDER_OK);
    for (const hole_cap *cap = sealer->caps.items; cap < END_OF(sealer->caps); cap++) {
        bool on_seam = false;
        for (uint32_t corner = 3 * cap->first; corner < 3 * cap->end; corner++)
            on_seam |= is_on_seam(joint, mesh->triangles.items[corner / 3].corners[corner % 3]);
        for (uint32_t i = cap->first; !on_seam && i < cap->end; i++)
            mesh->triangles.items[i].section = NONE;
    }
    return SUNDER_OK;
}

// Maps each edge between two welds of the seam to the corner at which it starts in a triangle.
static sunder_result index_seam_edges(const severed_joint *joint, map *corners)
{
    const posed_mesh *mesh = joint->mesh;
    TRY(map_reset(mesh->memory, corners, 0));
    for (uint32_t i = 0; i < 3 * mesh->triangles.count; i++) {
        const posed_triangle *triangle = &mesh->triangles.items[i / 3];
        uint32_t from = triangle->corners[i % 3], to = triangle->corners[(i + 1) % 3];
        if (triangle->section == NONE || !is_on_seam(joint, from) || !is_on_seam(joint, to))
            continue;
        TRY(map_reserve(mesh->memory, corners, 1));
        *map_at(corners, pair_key(weld_of(mesh, from), weld_of(mesh, to))) = i;
    }
    return SUNDER_OK;
}

// Adds a boundary loop of the limb to a rim, with the vertices and sections of one component.
static sunder_result load_seam_loop(const posed_mesh *mesh, const loop_finder *border, uint32_t loop,
                                    const map *corners, bool is_limb, stump_builder *builder)
{
    TRY(capper_begin_loop(&builder->rim));
    for (uint32_t first = loop_start(border, loop), end = border->ends.items[loop], i = first; i < end; i++) {
        uint32_t ends[2] = {border->labels.items[i], border->labels.items[i + 1 < end ? i + 1 : first]},
                 corner =
                     map_get(corners, pair_key(weld_of(mesh, ends[!is_limb]), weld_of(mesh, ends[is_limb])));
        const posed_triangle *beside = corner == NONE ? NULL : &mesh->triangles.items[corner / 3];
        for (int k = 0; beside && k < 2; k++)
            ends[is_limb ? k : 1 - k] = beside->corners[(corner + (uint32_t)k) % 3];
        TRY(su_add_cut_rim_edge(mesh, builder, ends[0], ends[1], beside ? beside->section : NONE));
    }
    return SUNDER_OK;
}

// Caps the boundary loops of the limb that touch the seam, once for each component.
static sunder_result cap_seam(const severed_joint *joint, mesh_sealer *sealer)
{
    posed_mesh *mesh = joint->mesh;
    const loop_finder *border = &sealer->border;
    index_array limb = {0}, loops = {0};
    stump_builder builder = make_stump_builder(mesh->memory);
    map corners = {0};
    for (uint32_t i = 0; i < mesh->triangles.count; i++)
        if (mesh->triangles.items[i].section != NONE &&
            component_of_vertex(joint, mesh->triangles.items[i].corners[0]) == LIMB_COMPONENT)
            TRY(PUSH(mesh->memory, &limb, i));
    TRY(su_find_openings(sealer, &limb));
    TRY(index_seam_edges(joint, &corners));
    for (uint32_t loop = 0; loop < border->ends.count; loop++) {
        bool on_seam = false;
        for (uint32_t i = loop_start(border, loop); i < border->ends.items[loop]; i++)
            on_seam |= is_on_seam(joint, border->labels.items[i]);
        TRY(on_seam ? PUSH(mesh->memory, &loops, loop) : SUNDER_OK);
    }
    for (int is_limb = 0; is_limb < 2; is_limb++) {
        dvec3 area = splat(0);
        reset_stump_rim(&builder);
        for (uint32_t i = 0; i < loops.count; i++) {
            TRY(load_seam_loop(mesh, border, loops.items[i], &corners, is_limb, &builder));
            area = add(area, su_loop_area_normal(&builder.rim, i));
        }
        stump_cut cut = {normalize_or(area, unit_axis(1)), is_limb, is_limb, joint->is_torn,
                         .depth = MAX_STUMP_RELIEF * mesh->size};
        TRY(su_add_cut_cap(mesh, &builder, &cut,
                           is_limb ? joint->site : mesh->regions.items[joint->site].parent));
    }
    return SUNDER_OK;
}

// Gives a triangle its own copy of each corner in the other component, as on an earlier cut's cap.
static sunder_result copy_straddling_corners(const severed_joint *joint)
{
    posed_mesh *mesh = joint->mesh;
    for (uint32_t i = 0; i < 3 * mesh->triangles.count; i++) {
        uint32_t *corners = mesh->triangles.items[i / 3].corners;
        if (mesh->triangles.items[i / 3].section == NONE ||
            component_of_vertex(joint, corners[i % 3]) == component_of_vertex(joint, corners[0]))
            continue;
        TRY(su_add_vertex_copy(mesh, corners[i % 3], &corners[i % 3]));
        mesh->vertices.items[corners[i % 3]].site = mesh->vertices.items[corners[0]].site;
    }
    return SUNDER_OK;
}

sunder_result su_sever_mesh(posed_mesh *mesh, const sunder_character_asset *asset, uint32_t site,
                            bool is_torn, component_set *components)
{
    severed_joint joint = {mesh, site, asset->sites.items[site].end, is_torn, NULL};
    mesh_sealer sealer = make_mesh_sealer(mesh);
    TRY(find_weld_users(&joint));
    TRY(seal_holes_on_seam(&joint, &sealer));
    TRY(find_weld_users(&joint));
    TRY(cap_seam(&joint, &sealer));
    su_remove_seals(&sealer);
    TRY(copy_straddling_corners(&joint));
    TRY(ALLOCATE_NONE(mesh->memory, components->of_vertex, mesh->vertices.count));
    components->count = 1;
    components->root = BODY_COMPONENT;
    FOR_POSED_TRIANGLES (triangle, mesh) {
        for (int k = 0; triangle->section != NONE && k < 3; k++) {
            uint32_t index = components->of_vertex[triangle->corners[k]] =
                component_of_vertex(&joint, triangle->corners[0]);
            components->count = max_u32(components->count, index + 1);
        }
    }
    mesh->is_cut = true;
    return SUNDER_OK;
}
