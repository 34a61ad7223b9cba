// Merges the links between each pair of chunks into one bond, and measures its face.
#include "fracture/state.h"

#include "geometry/polygon.h"
#include "geometry/ray_grid.h"

// Where bodies overlap, so do their cut faces. The overlap is sampled by this many rays, through a slab as
// thick as this fraction of the face's size.
#define FACE_RAYS 48
#define FACE_THICKNESS 1e-3

typedef struct bond_pass {
    fracture_state *state;
    groups links;          // Grouped by their lower chunk, and sorted by bond_key() within a group.
    uint32_t *first_bonds; // For each chunk, the index of its first bond.
} bond_pass;

typedef struct bond_builder {
    const fracture_state *state;
    arena *scratch;
    key_value_array order;
    dvec2_array outline;
    ray_grid grid;
} bond_builder;

// The chunk on one side of a link, or NONE for the ground.
static uint32_t link_chunk(const fracture_state *state, const piece_link *link, int side)
{
    return link->pieces[side] == NONE ? NONE : state->chunk_of[link->pieces[side]];
}

// Links with the same key, from the same lower chunk, make one bond.
static uint64_t bond_key(const fracture_state *state, uint32_t link_index)
{
    const piece_link *link = &state->links.items[link_index];
    return pair_key(max_u32(link_chunk(state, link, 0), link_chunk(state, link, 1)), link->side);
}

// The position of one corner of a link's triangles.
static dvec3 link_corner(const fracture_state *state, const piece_link *link, uint32_t corner)
{
    return point_position(&state->cut, link_points(state, link)[corner]);
}

// Casts a grid of rays through some parallel links, to find where they overlap.
static sunder_result sample_faces(bond_builder *builder, const uint32_t *links, uint32_t count, dvec3 origin)
{
    const fracture_state *state = builder->state;
    plane_axes axes = axes_from_normal(state->links.items[links[0]].normal);
    box bounds = empty_box();
    for (uint32_t i = 0; i < count; i++) {
        const piece_link *link = &state->links.items[links[i]];
        for (uint32_t k = 0; k < link->index_count; k++)
            bounds = box_including(bounds, to_axes_coords(&axes, sub(link_corner(state, link, k), origin)));
    }
    su_begin_ray_grid(&builder->grid, axes, origin, bounds, FACE_RAYS, links[0]);
    for (uint32_t i = 0; i < count; i++) {
        const piece_link *link = &state->links.items[links[i]];
        for (uint32_t k = 0; k < link->index_count; k += 3) {
            dvec3 corners[3];
            load_points(&state->cut, link_points(state, link) + k, corners);
            TRY(su_add_triangle_to_rays(&builder->grid, corners, false));
        }
    }
    TRY(su_thicken_ray_hits(&builder->grid, FACE_THICKNESS * box_max_extent(bounds)));
    return su_find_ray_grid_spans(&builder->grid);
}

// Adds parallel links to a bond's area moments in `sum`, and to its area-weighted normal in `direction`.
static sunder_result add_faces(bond_builder *builder, const uint32_t *links, uint32_t count, uint32_t chunk,
                               dvec3 origin, moments *sum, dvec3 *direction)
{
    const fracture_state *state = builder->state;
    const piece_link *first = &state->links.items[links[0]];
    moments area = {0};
    dvec3 normals = splat(0);
    bool several_bodies = false;
    for (uint32_t i = 0; i < count; i++) {
        const piece_link *link = &state->links.items[links[i]];
        double sign = link_chunk(state, link, 0) == chunk ? 1 : -1;
        several_bodies |= piece_at(state, link->pieces[0])->body != piece_at(state, first->pieces[0])->body;
        for (uint32_t k = 0; k < link->index_count; k += 3) {
            dvec3 p[3];
            load_points(&state->cut, link_points(state, link) + k, p);
            dvec3 normal = area_normal(p[0], p[1], p[2]);
            add_triangle(&area, sub(p[0], origin), sub(p[1], origin), sub(p[2], origin),
                         link_triangle_area(link, normal));
            normals = add_scaled(normals, normal, sign / 2);
        }
    }
    bool flat = length_squared(first->normal) > 0;
    if (several_bodies && flat) {
        TRY(sample_faces(builder, links, count, add(origin, centroid_of(area))));
        area = su_count_overlaps_once(&builder->grid, area, origin);
    }
    *sum = moments_add_scaled(*sum, area, 1);
    if (flat)
        normals = scale(first->normal, dot(normals, first->normal) < 0 ? -area.measure : area.measure);
    *direction = add(*direction, normals);
    return SUNDER_OK;
}

// The vertices of a triangle fan are already its convex outline.
static void copy_fan_outline(const fracture_state *state, const piece_link *link, sunder_bond *bond)
{
    uint32_t count = bond->outline_count = link->index_count / 3 + 2;
    bool reversed = link_chunk(state, link, 0) != bond->a;
    for (uint32_t i = 0; i < count; i++) {
        dvec3 corner = link_corner(state, link, i < 2 ? i : 3 * i - 4);
        bond->outline[reversed ? count - 1 - i : i] = to_vec3(sub(corner, bond->centroid));
    }
}

static sunder_result trace_bond_outline(bond_builder *builder, const uint32_t *links, uint32_t count,
                                        dvec3 normal, sunder_bond *bond)
{
    const fracture_state *state = builder->state;
    const piece_link *first = &state->links.items[links[0]];
    if (count == 1 && first->fan && first->index_count / 3 + 2 <= SUNDER_MAX_OUTLINE_POINTS) {
        copy_fan_outline(state, first, bond);
        return SUNDER_OK;
    }
    plane_axes axes = axes_from_normal(normal);
    builder->outline.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const piece_link *link = &state->links.items[links[i]];
        // Triangles repeat their points. This cache catches nearly all repeats, and the rest do no harm.
        uint32_t recent[32];
        memset(recent, 0xff, sizeof recent);
        TRY(RESERVE(builder->scratch, &builder->outline, link->index_count));
        for (uint32_t k = 0; k < link->index_count; k++) {
            uint32_t point = link_points(state, link)[k], *slot = &recent[point * 0x9e3779b1u >> 27];
            builder->outline.items[builder->outline.count] =
                to_plane_coords(&axes, sub(point_position(&state->cut, point), bond->centroid));
            builder->outline.count += *slot != point;
            *slot = point;
        }
    }
    double tolerance = piece_tolerance(state, piece_at(state, first->pieces[0]));
    TRY(su_convex_hull_2d(builder->scratch, &builder->outline, &builder->order, tolerance,
                          SUNDER_MAX_OUTLINE_POINTS));
    bond->outline_count = builder->outline.count;
    for (uint32_t i = 0; i < bond->outline_count; i++)
        bond->outline[i] = to_vec3(from_plane_coords(&axes, builder->outline.items[i]));
    return SUNDER_OK;
}

// Merges links into one bond of `chunk`, and measures its area, centroid, normal and outline.
static sunder_result make_bond(bond_builder *builder, uint32_t chunk, const uint32_t *links, uint32_t count,
                               sunder_bond *bond)
{
    const fracture_state *state = builder->state;
    const piece_link *all = state->links.items;
    dvec3 origin = link_corner(state, &all[links[0]], 0), direction = splat(0);
    moments area = {0};
    *bond = (sunder_bond){
        .a = chunk, .b = (uint32_t)(bond_key(state, links[0]) >> 32), .kind = SUNDER_BOND_ANCHOR};
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && same_point(all[links[end]].normal, all[links[first]].normal))
            bond->kind = min_u32(bond->kind, all[links[end++]].kind);
        TRY(add_faces(builder, links + first, end - first, chunk, origin, &area, &direction));
    }
    bond->area = area.measure;
    bond->centroid = add(origin, centroid_of(area));
    bond->second_moments = central_moments(area);

    // The normals of a face that wraps around a chunk cancel.
    const sunder_chunk *chunks = state->result->chunks.items;
    if (length_squared(direction) < square(1e-3 * area.measure))
        direction =
            sub(bond->b == SUNDER_GROUND ? bond->centroid : chunks[bond->b].centre, chunks[chunk].centre);
    direction = normalize_or(direction, negate(unit_axis(1)));
    bond->normal = to_vec3(direction);
    return trace_bond_outline(builder, links, count, direction, bond);
}

// Sorts each chunk's links by bond, and counts the bonds in `first_bonds`.
static sunder_result sort_links(void *data, batch *task)
{
    const bond_pass *pass = data;
    key_value_array order = {0};
    for (uint32_t chunk = task->begin; chunk < task->end; chunk++) {
        uint32_t *links = pass->links.members + pass->links.starts[chunk],
                 count = group_size(&pass->links, chunk);
        TRY(RESIZE(&task->scratch, &order, count));
        for (uint32_t i = 0; i < count; i++)
            order.items[i] = (key_value){bond_key(pass->state, links[i]), links[i]};
        TRY(su_sort(&task->scratch, order.items, count));
        pass->first_bonds[chunk] = 0;
        for (uint32_t i = 0; i < count; i++) {
            links[i] = order.items[i].value;
            pass->first_bonds[chunk] += i == 0 || order.items[i].key != order.items[i - 1].key;
        }
    }
    return SUNDER_OK;
}

static sunder_result make_bonds(void *data, batch *task)
{
    const bond_pass *pass = data;
    bond_builder builder = {pass->state, &task->scratch, .grid = {.memory = &task->scratch}};
    sunder_bond *bond = pass->state->result->bonds.items + pass->first_bonds[task->begin];
    for (uint32_t chunk = task->begin; chunk < task->end; chunk++) {
        const uint32_t *links = group_members(&pass->links, chunk);
        uint32_t count = group_size(&pass->links, chunk);
        for (uint32_t first = 0, end = 0; first < count; first = end) {
            while (end < count && bond_key(pass->state, links[end]) == bond_key(pass->state, links[first]))
                end++;
            TRY(make_bond(&builder, chunk, links + first, end - first, bond++));
        }
    }
    return SUNDER_OK;
}

// Allocates the bonds, and has the batches fill them in.
static sunder_result allocate_bonds(void *data, parallel_loop *loop)
{
    const bond_pass *pass = data;
    sunder_breakable *result = pass->state->result;
    size_t count = su_counts_to_starts(pass->first_bonds, result->chunks.count, 0);
    TRY(RESIZE(&result->memory, &result->bonds, count));
    return su_run_again(loop, data, make_bonds);
}

sunder_result su_make_bonds(fracture_state *state)
{
    bond_pass pass = {.state = state};
    uint32_t *lower_chunks, count = state->result->chunks.count;
    TRY(ALLOCATE(state->memory, lower_chunks, state->links.count));
    for (uint32_t i = 0; i < state->links.count; i++) {
        const piece_link *link = &state->links.items[i];
        uint32_t a = link_chunk(state, link, 0), b = link_chunk(state, link, 1);
        lower_chunks[i] = link->has_area && a != b ? min_u32(a, b) : NONE;
    }
    TRY(su_group(state->memory, lower_chunks, sizeof *lower_chunks, state->links.count, count, &pass.links));
    TRY(ALLOCATE(state->memory, pass.first_bonds, count));
    TRY(su_parallel(state->context, count, fine_grain(count), &pass, sort_links, allocate_bonds));
    su_free(state->memory, lower_chunks);
    su_free_groups(state->memory, &pass.links);
    su_free(state->memory, state->links.items);
    return SUNDER_OK;
}
