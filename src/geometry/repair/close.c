// Closes every open shell. A shell that encloses something has its holes capped, and a sheet is thickened.
#include "geometry/repair/repair_mesh.h"

// An open shell that encloses something, and whose holes are not yet capped.
typedef struct deferred_shell {
    repair_mesh *mesh;
    uint32_t shell;
} deferred_shell;

typedef struct shell_closer {
    bool several_materials;
    index_array rim; // The open half-edges of the current shell.
    map unpaired, traced;
    loop_capper holes;
    inlay_set sheets;
    ARRAY(deferred_shell) deferred; // With several materials, capping waits until all sheets are known.
} shell_closer;

// Twins the added half-edges with each other and with the rim. Those that close a shell always pair up.
static sunder_result twin_added_edges(shell_closer *closer, repair_mesh *mesh, uint32_t first_added)
{
    const index_array *rim = &closer->rim;
    map *unpaired = &closer->unpaired;
    uint32_t *twins = mesh->twins.items, total = rim->count + mesh->twins.count - 3 * first_added;
    TRY(map_reset(mesh->memory, unpaired, 2 * (size_t)total));
    for (uint32_t i = 0; i < total; i++) {
        uint32_t half_edge = i < rim->count ? rim->items[i] : 3 * first_added + i - rim->count;
        uint32_t from = start_vertex(mesh, half_edge), to = end_vertex(mesh, half_edge);
        // Half-edges that wait for a twin form a list through `twins`.
        uint32_t *opposite = map_at(unpaired, pair_key(to, from)), other = *opposite;
        if (other != NONE) {
            *opposite = twins[other];
            set_twins(mesh, half_edge, other);
        } else {
            uint32_t *alike = map_at(unpaired, pair_key(from, to));
            twins[half_edge] = *alike;
            *alike = half_edge;
        }
    }
    return SUNDER_OK;
}

// Returns the open half-edge that ends where this one starts.
static uint32_t open_edge_before(const repair_mesh *mesh, uint32_t half_edge)
{
    half_edge = previous_half_edge(half_edge);
    while (mesh->twins.items[half_edge] != NONE)
        half_edge = previous_half_edge(mesh->twins.items[half_edge]);
    return half_edge;
}

// Chains the open half-edges into loops, and leaves their caps in `holes`.
static sunder_result cap_shell_holes(shell_closer *closer, const repair_mesh *mesh)
{
    capper_reset(&closer->holes);
    TRY(map_reset(mesh->memory, &closer->traced, closer->rim.count));
    for (const uint32_t *first = closer->rim.items; first < END_OF(closer->rim); first++) {
        for (uint32_t edge = *first; map_add(&closer->traced, edge); edge = open_edge_before(mesh, edge)) {
            uint32_t vertex = start_vertex(mesh, edge);
            TRY(edge == *first ? capper_begin_loop(&closer->holes) : SUNDER_OK);
            TRY(capper_add_point(&closer->holes, mesh->positions.items[vertex], vertex));
        }
    }
    return su_cap_holes(&closer->holes);
}

// Adds the triangles in `holes` to a shell.
static sunder_result add_hole_caps(shell_closer *closer, repair_mesh *mesh, uint32_t index)
{
    const loop_capper *holes = &closer->holes;
    uint32_t first_added = mesh->triangles.count;
    for (uint32_t i = 0; i < holes->corners.count; i += 3)
        TRY(su_add_interior_triangle(mesh, capper_corner(holes, i)->id, capper_corner(holes, i + 1)->id,
                                     capper_corner(holes, i + 2)->id, index));
    return twin_added_edges(closer, mesh, first_added);
}

static sunder_result list_open_half_edges(repair_mesh *mesh, uint32_t index, index_array *rim)
{
    const uint32_t *members = group_members(&mesh->shell_triangles, index);
    rim->count = 0;
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, index); i++)
        for (uint32_t half_edge = 3 * members[i]; half_edge < 3 * members[i] + 3; half_edge++)
            if (mesh->twins.items[half_edge] == NONE)
                TRY(PUSH(mesh->memory, rim, half_edge));
    return SUNDER_OK;
}

// Thickens an open shell if it is a sheet. Otherwise caps its holes, or with several materials defers that.
static sunder_result close_shell(shell_closer *closer, repair_mesh *mesh, uint32_t index, uint32_t *back_of)
{
    uint32_t first_added = mesh->triangles.count;
    const shell *open = &mesh->shells.items[index];
    shell_measure measure = {open->bounds, open->apex, open->area, open->volume, open->two_sided_area};
    TRY(list_open_half_edges(mesh, index, &closer->rim));
    TRY(cap_shell_holes(closer, mesh));
    if (!su_is_sheet(&measure, &closer->holes, false)) {
        mesh->solid->report.closed_holes += closer->holes.loops.count;
        if (closer->several_materials)
            return PUSH(mesh->memory, &closer->deferred, (deferred_shell){mesh, index});
        return add_hole_caps(closer, mesh, index);
    }
    mesh->solid->report.thickened_sheets++;
    TRY(su_thicken_sheet(mesh, index, &closer->rim, back_of));
    if (closer->several_materials)
        TRY(su_register_inlay(&closer->sheets, mesh, &closer->rim, first_added));
    return twin_added_edges(closer, mesh, first_added);
}

// Closes a shell's holes: with a recess behind each sheet that is set into one, and then with caps.
static sunder_result close_deferred_shell(shell_closer *closer, repair_mesh *mesh, uint32_t index)
{
    uint32_t first_added = mesh->triangles.count;
    TRY(list_open_half_edges(mesh, index, &closer->rim));
    TRY(su_add_inlay_recesses(&closer->sheets, mesh, index, &closer->rim));
    TRY(twin_added_edges(closer, mesh, first_added));

    // The edges that the recesses left open are the new rim.
    for (uint32_t half_edge = 3 * first_added; half_edge < mesh->twins.count; half_edge++)
        TRY(PUSH(mesh->memory, &closer->rim, half_edge));
    uint32_t *rim = closer->rim.items, *twins = mesh->twins.items, open = 0;
    for (uint32_t i = 0; i < closer->rim.count; i++) {
        if (twins[rim[i]] == NONE || twins[twins[rim[i]]] != rim[i]) {
            twins[rim[i]] = NONE;
            rim[open++] = rim[i];
        }
    }
    closer->rim.count = open;
    TRY(cap_shell_holes(closer, mesh));
    return add_hole_caps(closer, mesh, index);
}

static void drop_shell(repair_mesh *mesh, uint32_t index)
{
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, index); i++)
        mesh->triangles.items[group_members(&mesh->shell_triangles, index)[i]].body = NONE;
    mesh->solid->report.empty_triangles += group_size(&mesh->shell_triangles, index);
}

static bool needs_closing(const shell *measured)
{
    return measured->open_edges || is_flat_shell(measured->bounds, measured->area, measured->volume);
}

static sunder_result close_material_shells(shell_closer *closer, repair_mesh *mesh)
{
    uint32_t *back_of = NULL;
    for (uint32_t index = 0; index < mesh->shells.count; index++) {
        const shell *open = &mesh->shells.items[index];
        if (!needs_closing(open))
            continue;
        if (!back_of)
            TRY(ALLOCATE_NONE(mesh->memory, back_of, mesh->positions.count));
        if (open->area <= FLAT_SHELL * square(box_max_extent(open->bounds)))
            drop_shell(mesh, index);
        else
            TRY(close_shell(closer, mesh, index, back_of));
    }
    return SUNDER_OK;
}

sunder_result su_close_shells(repair_mesh *meshes, uint32_t count)
{
    shell_closer closer = {.several_materials = count > 1, .holes.polygon.memory = meshes->memory};
    for (uint32_t i = 0; i < count; i++)
        TRY(close_material_shells(&closer, &meshes[i]));
    for (uint32_t i = 0; i < closer.deferred.count; i++)
        TRY(close_deferred_shell(&closer, closer.deferred.items[i].mesh, closer.deferred.items[i].shell));
    su_free(meshes->memory, closer.unpaired.entries);

    for (repair_mesh *mesh = meshes; mesh < meshes + count; mesh++) {
        bool changed = false;
        for (uint32_t i = 0; i < mesh->shells.count; i++)
            changed |= needs_closing(&mesh->shells.items[i]);
        TRY(changed ? su_measure_shells(mesh) : SUNDER_OK);
    }
    return SUNDER_OK;
}
