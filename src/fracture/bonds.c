// Sums the links between each two chunks into a bond, and measures its face.
#include "fracture/state.h"

#include "geometry/columns.h"
#include "geometry/polygon.h"

// Where bodies overlap, so do their cut faces. This many columns sample a face, as a slab of this share
// of its size.
#define FACE_COLUMNS 48
#define FACE_THICKNESS 1e-3

typedef struct bonding {
    job *work;
    groups links;          // By their lower chunk, and then by what they lead to.
    uint32_t *first_bonds; // For each chunk.
} bonding;

typedef struct bond_work {
    const job *work;
    arena *scratch;
    key_value_array order;
    dvec2_array outline;
    columns grid;
} bond_work;

static uint32_t chunk_at(const job *work, const link *face, int side)
{
    return face->pieces[side] == NONE ? NONE : work->chunk_of[face->pieces[side]];
}

// Links with the same key, from the same lower chunk, make one bond.
static uint64_t bond_key(const job *work, uint32_t link_index)
{
    const link *face = &work->links.items[link_index];
    return pair_key(max_u32(chunk_at(work, face, 0), chunk_at(work, face, 1)), face->side);
}

static const uint32_t *link_points(const job *work, const link *face)
{
    return work->parts.cap_indices.items + face->first_index;
}

static sunder_result sample_faces(bond_work *bonds, const uint32_t *links, uint32_t count, dvec3 origin)
{
    const job *work = bonds->work;
    plane_axes axes = axes_from_normal(work->links.items[links[0]].normal);
    box bounds = empty_box();
    for (uint32_t i = 0; i < count; i++) {
        const link *face = &work->links.items[links[i]];
        for (uint32_t k = 0; k < face->index_count; k++)
            bounds = box_including(
                bounds,
                in_axes(&axes, sub(point_position(&work->parts, link_points(work, face)[k]), origin)));
    }
    su_columns_begin(&bonds->grid, axes, origin, bounds, FACE_COLUMNS, links[0]);
    for (uint32_t i = 0; i < count; i++) {
        const link *face = &work->links.items[links[i]];
        for (uint32_t k = 0; k < face->index_count; k += 3) {
            dvec3 corners[3];
            load_points(&work->parts, link_points(work, face) + k, corners);
            TRY(su_columns_add(&bonds->grid, corners, false));
        }
    }
    TRY(su_columns_thicken(&bonds->grid, FACE_THICKNESS * box_max_extent(bounds)));
    return su_columns_end(&bonds->grid);
}

// Adds some links that share a normal to a bond's moments, and to the sum of its normals by area.
static sunder_result add_faces(bond_work *bonds, const uint32_t *links, uint32_t count, uint32_t chunk,
                               dvec3 origin, moments *sum, dvec3 *direction)
{
    const job *work = bonds->work;
    const link *first = &work->links.items[links[0]];
    moments area = {0};
    dvec3 normals = splat(0);
    bool several_bodies = false;
    for (uint32_t i = 0; i < count; i++) {
        const link *face = &work->links.items[links[i]];
        double sign = chunk_at(work, face, 0) == chunk ? 1 : -1;
        several_bodies |= piece_at(work, face->pieces[0])->body != piece_at(work, first->pieces[0])->body;
        for (uint32_t k = 0; k < face->index_count; k += 3) {
            dvec3 p[3];
            load_points(&work->parts, link_points(work, face) + k, p);
            dvec3 normal = area_normal(p[0], p[1], p[2]);
            add_triangle(&area, sub(p[0], origin), sub(p[1], origin), sub(p[2], origin),
                         link_area(face, normal));
            normals = add_scaled(normals, normal, sign / 2);
        }
    }
    bool flat = length_squared(first->normal) > 0;
    if (several_bodies && flat) {
        TRY(sample_faces(bonds, links, count, add(origin, centroid_of(area))));
        area = su_count_overlaps_once(&bonds->grid, area, origin);
    }
    *sum = moments_add_scaled(*sum, area, 1);
    *direction = add(*direction, flat ? scale(first->normal,
                                              dot(normals, first->normal) < 0 ? -area.measure : area.measure)
                                      : normals);
    return SUNDER_OK;
}

// A fan is its own outline.
static void copy_outline(const job *work, const link *face, sunder_bond *bond)
{
    uint32_t count = bond->outline_count = face->index_count / 3 + 2;
    bool reversed = chunk_at(work, face, 0) != bond->a;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = link_points(work, face)[i < 2 ? i : 3 * i - 4];
        bond->outline[reversed ? count - 1 - i : i] =
            to_vec3(sub(point_position(&work->parts, point), bond->centroid));
    }
}

static sunder_result trace_bond_outline(bond_work *bonds, const uint32_t *links, uint32_t count, dvec3 normal,
                                        sunder_bond *bond)
{
    const job *work = bonds->work;
    const link *first = &work->links.items[links[0]];
    if (count == 1 && first->fan && first->index_count / 3 + 2 <= SUNDER_MAX_OUTLINE_POINTS) {
        copy_outline(work, first, bond);
        return SUNDER_OK;
    }
    plane_axes axes = axes_from_normal(normal);
    bonds->outline.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const link *face = &work->links.items[links[i]];
        // Triangles repeat their points. This small cache catches nearly all repeats, and the rest do no
        // harm.
        uint32_t recent[32];
        memset(recent, 0xff, sizeof recent);
        TRY(RESERVE(bonds->scratch, &bonds->outline, face->index_count));
        for (uint32_t k = 0; k < face->index_count; k++) {
            uint32_t point = link_points(work, face)[k], *slot = &recent[point * 0x9e3779b1u >> 27];
            bonds->outline.items[bonds->outline.count] =
                to_plane_coords(&axes, sub(point_position(&work->parts, point), bond->centroid));
            bonds->outline.count += *slot != point;
            *slot = point;
        }
    }
    double tolerance = tolerance_of(work, piece_at(work, first->pieces[0]));
    TRY(su_convex_outline(bonds->scratch, &bonds->outline, &bonds->order, tolerance,
                          SUNDER_MAX_OUTLINE_POINTS));
    bond->outline_count = bonds->outline.count;
    for (uint32_t i = 0; i < bond->outline_count; i++)
        bond->outline[i] = to_vec3(from_plane_coords(&axes, bonds->outline.items[i]));
    return SUNDER_OK;
}

static sunder_result make_bond(bond_work *bonds, uint32_t chunk, const uint32_t *links, uint32_t count,
                               sunder_bond *bond)
{
    const job *work = bonds->work;
    const link *all = work->links.items;
    dvec3 origin = point_position(&work->parts, *link_points(work, &all[links[0]])), direction = splat(0);
    moments area = {0};
    *bond = (sunder_bond){
        .a = chunk, .b = (uint32_t)(bond_key(work, links[0]) >> 32), .kind = SUNDER_BOND_ANCHOR};
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && same_point(all[links[end]].normal, all[links[first]].normal))
            bond->kind = min_u32(bond->kind, all[links[end++]].kind);
        TRY(add_faces(bonds, links + first, end - first, chunk, origin, &area, &direction));
    }
    bond->area = area.measure;
    bond->centroid = add(origin, centroid_of(area));
    bond->second_moments = central_moments(area);

    // The normals of a face that wraps around a chunk cancel.
    const sunder_chunk *chunks = work->result->chunks.items;
    if (length_squared(direction) < square(1e-3 * area.measure))
        direction =
            sub(bond->b == SUNDER_GROUND ? bond->centroid : chunks[bond->b].centre, chunks[chunk].centre);
    direction = normalize_or(direction, negate(unit_axis(1)));
    bond->normal = to_vec3(direction);
    return trace_bond_outline(bonds, links, count, direction, bond);
}

static sunder_result order_links(void *data, batch *share)
{
    const bonding *all = data;
    key_value_array order = {0};
    for (uint32_t chunk = share->begin; chunk < share->end; chunk++) {
        uint32_t *links = all->links.members + all->links.starts[chunk],
                 count = group_size(&all->links, chunk);
        TRY(RESIZE(&share->scratch, &order, count));
        for (uint32_t i = 0; i < count; i++)
            order.items[i] = (key_value){bond_key(all->work, links[i]), links[i]};
        TRY(su_sort(&share->scratch, order.items, count));
        all->first_bonds[chunk] = 0;
        for (uint32_t i = 0; i < count; i++) {
            links[i] = order.items[i].value;
            all->first_bonds[chunk] += i == 0 || order.items[i].key != order.items[i - 1].key;
        }
    }
    return SUNDER_OK;
}

static sunder_result make_bonds(void *data, batch *share)
{
    const bonding *all = data;
    bond_work bonds = {all->work, &share->scratch, .grid = {.memory = &share->scratch}};
    sunder_bond *bond = all->work->result->bonds.items + all->first_bonds[share->begin];
    for (uint32_t chunk = share->begin; chunk < share->end; chunk++) {
        const uint32_t *links = group_members(&all->links, chunk);
        for (uint32_t first = 0, end = 0, count = group_size(&all->links, chunk); first < count;
             first = end) {
            while (end < count && bond_key(all->work, links[end]) == bond_key(all->work, links[first]))
                end++;
            TRY(make_bond(&bonds, chunk, links + first, end - first, bond++));
        }
    }
    return SUNDER_OK;
}

static sunder_result place_bonds(void *data, parallel_loop *loop)
{
    const bonding *all = data;
    sunder_breakable *result = all->work->result;
    size_t count = su_counts_to_starts(all->first_bonds, result->chunks.count, 0);
    TRY(RESIZE(&result->memory, &result->bonds, count));
    return su_run_again(loop, data, make_bonds);
}

sunder_result su_make_bonds(job *work)
{
    bonding all = {.work = work};
    uint32_t *lower_chunks, count = work->result->chunks.count;
    TRY(ALLOCATE(work->memory, lower_chunks, work->links.count));
    for (uint32_t i = 0; i < work->links.count; i++) {
        const link *face = &work->links.items[i];
        uint32_t a = chunk_at(work, face, 0), b = chunk_at(work, face, 1);
        lower_chunks[i] = face->holds && a != b ? min_u32(a, b) : NONE;
    }
    TRY(su_group(work->memory, lower_chunks, sizeof *lower_chunks, work->links.count, count, &all.links));
    TRY(ALLOCATE(work->memory, all.first_bonds, count));
    TRY(su_parallel(work->context, count, fine_grain(count), &all, order_links, place_bonds));
    su_free(work->memory, lower_chunks);
    su_free_groups(work->memory, &all.links);
    su_free(work->memory, work->links.items);
    return SUNDER_OK;
}
