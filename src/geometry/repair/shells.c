// Sorts a triangle soup into shells: oriented surfaces on which an edge has at most two triangles.
#include "geometry/repair/repair_mesh.h"

// Coincident triangles around an edge are ordered as if the gap between them were air.
#define COINCIDENT_ANGLE 1e-5

// Two triangles whose normals are this close to opposite fold back on each other.
#define FOLD_COSINE (-0.99)

static bool windings_agree(const repair_mesh *mesh, uint32_t half_edge, uint32_t other)
{
    return start_vertex(mesh, half_edge) != start_vertex(mesh, other);
}

static double normal_cosine(const repair_mesh *mesh, uint32_t half_edge, uint32_t other)
{
    return dot(normalize(repair_triangle_normal(mesh, half_edge / 3)),
               normalize(repair_triangle_normal(mesh, other / 3)));
}

static sunder_result twin_manifold_edge_batch(void *data, batch *task)
{
    const repair_mesh *mesh = data;
    uint32_t disagreeing = 0;
    for (uint32_t half_edge = task->begin; half_edge < task->end; half_edge++) {
        uint32_t other = manifold_partner(mesh, half_edge);
        bool agrees = other != NONE && windings_agree(mesh, half_edge, other);
        mesh->twins.items[half_edge] = agrees ? other : NONE;
        disagreeing += other != NONE && !agrees;
    }
    task->partial_sum = disagreeing;
    return SUNDER_OK;
}

static sunder_result count_disagreeing_edges(void *data, parallel_loop *loop)
{
    repair_mesh *mesh = data;
    mesh->disagreeing_edges = (uint32_t)batch_sum(loop);
    return SUNDER_OK;
}

// Twins the half-edges of each edge that has exactly two, running opposite ways.
static sunder_result twin_manifold_edges(repair_mesh *mesh)
{
    TRY(RESIZE(mesh->memory, &mesh->twins, mesh->edge_rings.count));
    return su_parallel(mesh->context, mesh->edge_rings.count, 32768, mesh, twin_manifold_edge_batch,
                       count_disagreeing_edges);
}

// A patch is a set of triangles that twins connect. Writes each triangle's patch to its `body`.
static sunder_result number_patches(repair_mesh *mesh, uint32_t *count)
{
    uint32_t *sets;
    TRY(sets_create(mesh->memory, &sets, mesh->triangles.count));
    for (uint32_t half_edge = 0; half_edge < mesh->twins.count; half_edge++)
        if (mesh->twins.items[half_edge] < half_edge)
            sets_join(sets, half_edge / 3, mesh->twins.items[half_edge] / 3);
    *count = sets_number(sets, mesh->triangles.count);
    for (uint32_t t = 0; t < mesh->triangles.count; t++)
        mesh->triangles.items[t].body = sets[t];
    su_free(mesh->memory, sets);
    return SUNDER_OK;
}

// How a flood fill crosses an edge.
typedef enum edge_relation {
    BLOCKED,
    SAME_SIDE,
    OTHER_SIDE
} edge_relation;

typedef struct side_flood {
    repair_mesh *mesh;
    edge_relation (*classify_edge)(const struct side_flood *flood, uint32_t half_edge, uint32_t *other);
    const int32_t *disagreement; // For each patch, its edges that disagree less those that are open.
    uint8_t *side;               // For each triangle: 0 until it is reached, then 1 or 2.
    index_array reached;
} side_flood;

// Flood fills from one triangle, and sorts the triangles that it reaches into two sides.
static sunder_result flood_sides(side_flood *flood, uint32_t start, uint8_t *lesser_side)
{
    repair_mesh *mesh = flood->mesh;
    double areas[3] = {0};
    flood->reached.count = 0;
    flood->side[start] = 1;
    TRY(PUSH(mesh->memory, &flood->reached, start));
    for (uint32_t next = 0; next < flood->reached.count; next++) {
        uint32_t t = flood->reached.items[next];
        areas[flood->side[t]] += length(repair_triangle_normal(mesh, t));
        for (uint32_t half_edge = 3 * t, other; half_edge < 3 * t + 3; half_edge++) {
            edge_relation relation = flood->classify_edge(flood, half_edge, &other);
            if (relation == BLOCKED || flood->side[other / 3])
                continue;
            flood->side[other / 3] = relation == SAME_SIDE ? flood->side[t] : flood->side[t] ^ 3;
            TRY(PUSH(mesh->memory, &flood->reached, other / 3));
        }
    }
    // Equal areas differ by rounding, which must not decide.
    *lesser_side = areas[1] < 0.999 * areas[2] ? 1 : 2;
    return SUNDER_OK;
}

// Two open shells may meet at an edge by chance, and flipping one would hide it. So a patch is flipped to
// match its neighbour only if most of its border disagrees, it is coplanar with it, or it is two-sided.
static edge_relation classify_edge_by_winding(const side_flood *flood, uint32_t half_edge, uint32_t *other)
{
    const repair_mesh *mesh = flood->mesh;
    *other = manifold_partner(mesh, half_edge);
    if (*other == NONE || windings_agree(mesh, half_edge, *other))
        return *other == NONE ? BLOCKED : SAME_SIDE;
    for (int end = 0; end < 2; end++) {
        uint32_t t = (end ? *other : half_edge) / 3;
        if (flood->disagreement[mesh->triangles.items[t].body] >= 0 ||
            mesh->flags.items[t] & TRIANGLE_TWO_SIDED)
            return OTHER_SIDE;
    }
    return normal_cosine(mesh, half_edge, *other) < FOLD_COSINE ? OTHER_SIDE : BLOCKED;
}

// Flips triangles so that neighbours have the same winding. The side with the smaller area is flipped.
static sunder_result orient_patches(repair_mesh *mesh)
{
    uint32_t patch_count;
    int32_t *disagreement;
    TRY(number_patches(mesh, &patch_count));
    TRY(ALLOCATE_ZERO(mesh->memory, disagreement, patch_count));
    for (uint32_t i = 0; i < mesh->twins.count; i++)
        if (mesh->twins.items[i] == NONE)
            disagreement[mesh->triangles.items[i / 3].body] += manifold_partner(mesh, i) != NONE ? 1 : -1;

    side_flood flood = {mesh, classify_edge_by_winding, .disagreement = disagreement};
    index_array wrong = {0};
    TRY(ALLOCATE_ZERO(mesh->memory, flood.side, mesh->triangles.count));
    for (uint32_t start = 0; start < mesh->triangles.count; start++) {
        if (flood.side[start])
            continue;
        uint8_t minority;
        TRY(flood_sides(&flood, start, &minority));
        for (uint32_t i = 0; i < flood.reached.count; i++)
            if (flood.side[flood.reached.items[i]] == minority)
                TRY(PUSH(mesh->memory, &wrong, flood.reached.items[i]));
    }
    for (uint32_t i = 0; i < wrong.count; i++) {
        su_flip_triangle(mesh, wrong.items[i]);
        mesh->solid->report.flipped_triangles += !(mesh->flags.items[wrong.items[i]] & TRIANGLE_TWO_SIDED);
    }
    return su_link_edges(mesh);
}

// Twins the half-edges of a patch that meets a non-manifold edge exactly twice, once in each direction.
static sunder_result twin_within_patches(repair_mesh *mesh, key_value *ring, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        ring[i].key = mesh->triangles.items[ring[i].value / 3].body;
    TRY(su_sort(mesh->memory, ring, count));
    for (uint32_t first = 0, end; first < count; first = end) {
        end = run_end(ring, count, first);
        if (end - first == 2 && windings_agree(mesh, ring[first].value, ring[first + 1].value))
            set_twins(mesh, ring[first].value, ring[first + 1].value);
    }
    return SUNDER_OK;
}

// Around an edge, a half-edge that runs to the lower vertex opens a wedge of solid, and one that runs to the
// higher closes it. They are paired like brackets.
static sunder_result twin_across_wedges(repair_mesh *mesh, key_value *ring, uint32_t count, index_array *open)
{
    for (uint32_t i = 0; i < count; i++) {
        double angle = su_angle_around_edge(mesh, ring[i].value);
        angle += runs_to_higher_vertex(mesh, ring[i].value) ? -COINCIDENT_ANGLE : COINCIDENT_ANGLE;
        ring[i].key = double_sort_key(angle < 0 ? angle + 4 : angle >= 4 ? angle - 4 : angle);
    }
    TRY(su_sort(mesh->memory, ring, count));
    open->count = 0;
    for (uint32_t step = 0; step < 2 * count; step++) {
        uint32_t half_edge = ring[step % count].value;
        if (mesh->twins.items[half_edge] != NONE)
            continue;
        if (runs_to_higher_vertex(mesh, half_edge) && open->count)
            set_twins(mesh, half_edge, open->items[--open->count]);
        else if (!runs_to_higher_vertex(mesh, half_edge) && step < count)
            TRY(PUSH(mesh->memory, open, half_edge));
    }
    return SUNDER_OK;
}

static sunder_result twin_nonmanifold_edges(repair_mesh *mesh)
{
    const uint32_t *edge_rings = mesh->edge_rings.items;
    key_value_array ring = {0};
    index_array open = {0};
    uint32_t patch_count;
    TRY(number_patches(mesh, &patch_count));
    for (uint32_t last = 0; last < mesh->edge_rings.count; last++) {
        if (edge_rings[last] >= last || manifold_partner(mesh, last) != NONE)
            continue;
        ring.count = 0;
        uint32_t half_edge = last;
        do {
            half_edge = edge_rings[half_edge];
            TRY(PUSH(mesh->memory, &ring, (key_value){0, half_edge}));
        } while (half_edge != last);
        TRY(twin_within_patches(mesh, ring.items, ring.count));
        TRY(twin_across_wedges(mesh, ring.items, ring.count, &open));
    }
    return SUNDER_OK;
}

static sunder_result twin_edges_into_shells(repair_mesh *mesh)
{
    uint32_t count;
    TRY(twin_manifold_edges(mesh));
    if (mesh->disagreeing_edges) {
        TRY(orient_patches(mesh));
        TRY(twin_manifold_edges(mesh));
    }
    if (mesh->nonmanifold_edges)
        TRY(twin_nonmanifold_edges(mesh));
    TRY(number_patches(mesh, &count));
    TRY(RESIZE(mesh->memory, &mesh->shells, count));
    return su_measure_shells(mesh);
}

static edge_relation classify_edge_by_fold(const side_flood *flood, uint32_t half_edge, uint32_t *other)
{
    *other = flood->mesh->twins.items[half_edge];
    return normal_cosine(flood->mesh, half_edge, *other) < FOLD_COSINE ? OTHER_SIDE : SAME_SIDE;
}

// Removes one side of each closed shell of no volume: a sheet whose two sides are triangulated differently.
static sunder_result remove_backs_of_flat_shells(repair_mesh *mesh, uint32_t *removed)
{
    side_flood flood = {.mesh = mesh, .classify_edge = classify_edge_by_fold};
    for (uint32_t index = 0; index < mesh->shells.count; index++) {
        const shell *flat = &mesh->shells.items[index];
        if (flat->open_edges || !is_flat_shell(flat->bounds, flat->area, flat->volume))
            continue;
        if (!flood.side)
            TRY(ALLOCATE_ZERO(mesh->memory, flood.side, mesh->triangles.count));
        uint8_t back;
        TRY(flood_sides(&flood, *group_members(&mesh->shell_triangles, index), &back));
        for (uint32_t i = 0; i < flood.reached.count; i++) {
            uint32_t t = flood.reached.items[i];
            mesh->flags.items[t] |= TRIANGLE_TWO_SIDED;
            TRY(flood.side[t] == back ? su_remove_back(mesh, t) : SUNDER_OK);
            *removed += flood.side[t] == back;
        }
    }
    return SUNDER_OK;
}

// Gives each shell a copy of any vertex that an earlier shell uses.
static sunder_result separate_shells(repair_mesh *mesh)
{
    struct {
        uint32_t shell, copy;
    } * latest;
    TRY(ALLOCATE_NONE(mesh->memory, latest, mesh->positions.count));
    for (uint32_t i = 0; i < mesh->triangles.count; i++) {
        solid_triangle *t = &mesh->triangles.items[mesh->shell_triangles.members[i]];
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = t->vertices[k];
            if (latest[vertex].shell == NONE) {
                latest[vertex].copy = vertex;
            } else if (latest[vertex].shell != t->body) {
                dvec3 position = mesh->positions.items[vertex];
                latest[vertex].copy = mesh->positions.count;
                TRY(PUSH(mesh->memory, &mesh->positions, position));
            }
            latest[vertex].shell = t->body;
            t->vertices[k] = latest[vertex].copy;
        }
    }
    su_free(mesh->memory, latest);
    return SUNDER_OK;
}

sunder_result su_find_shells(repair_mesh *mesh)
{
    uint32_t removed = 0;
    TRY(twin_edges_into_shells(mesh));
    if (!mesh->trusted)
        TRY(remove_backs_of_flat_shells(mesh, &removed));
    if (removed) {
        TRY(su_link_edges(mesh));
        TRY(twin_edges_into_shells(mesh));
    }
    FREE_ARRAY(mesh->memory, &mesh->edge_rings);
    return mesh->shells.count > 1 ? separate_shells(mesh) : SUNDER_OK;
}
