// Closes the open shells that a cut runs into. A shell that encloses something has its holes capped, and a
// sheet gets a back face. Those faces are removed after the cut, since the art does not have them, unless
// nobody can see them.
#include "character/cut/seal.h"
#include "geometry/polygon.h"
#include "geometry/sheet.h"

// A bone counts as this fraction longer at each end, since a sleeve often ends at a joint.
#define SLEEVE_BONE_SLACK 0.25

sunder_result su_find_skin_shells(const posed_mesh *mesh, const index_array *vertices, skin_shells *shells)
{
    uint32_t *roots, *numbers, count = 0;
    TRY(sets_create(mesh->memory, &roots, mesh->vertices.count));
    TRY(ALLOCATE_NONE(mesh->memory, numbers, mesh->vertices.count));
    FOR_POSED_TRIANGLES (triangle, mesh)
        if (triangle->section != NONE)
            sets_join_three(roots, weld_of(mesh, triangle->corners[0]), weld_of(mesh, triangle->corners[1]),
                            weld_of(mesh, triangle->corners[2]));
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        roots[i] = roots[roots[weld_of(mesh, i)]];
    for (uint32_t i = 0; i < vertices->count; i++)
        if (numbers[roots[vertices->items[i]]] == NONE)
            numbers[roots[vertices->items[i]]] = count++;
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        numbers[i] = numbers[roots[i]];
    *shells = (skin_shells){roots, numbers, count};
    return SUNDER_OK;
}

// Each vertex sums the hashes of the next corners and subtracts those of the previous corners. The sum is 0
// unless the vertex is on a border, so few edges reach the loop finder.
sunder_result su_find_openings(mesh_sealer *sealer, const index_array *triangles)
{
    const posed_mesh *mesh = sealer->mesh;
    uint64_t *balances;
    TRY(ALLOCATE_ZERO(mesh->memory, balances, mesh->vertices.count));
    TRY(su_begin_border(&sealer->border));
    for (uint32_t i = 0; i < triangles->count; i++) {
        const uint32_t *corners = mesh->triangles.items[triangles->items[i]].corners;
        uint32_t a = weld_of(mesh, corners[0]), b = weld_of(mesh, corners[1]), c = weld_of(mesh, corners[2]);
        uint64_t first = mix_bits(a + 1), second = mix_bits(b + 1), third = mix_bits(c + 1);
        balances[a] += second - third;
        balances[b] += third - first;
        balances[c] += first - second;
    }
    for (uint32_t i = 0; i < triangles->count; i++) {
        const uint32_t *corners = mesh->triangles.items[triangles->items[i]].corners;
        for (int k = 0, before = 2; k < 3; before = k++) {
            uint32_t from = weld_of(mesh, corners[before]), to = weld_of(mesh, corners[k]);
            TRY(balances[from] && balances[to]
                    ? su_add_border_edge(&sealer->border, from, to, corners[before])
                    : SUNDER_OK);
        }
    }
    su_free(mesh->memory, balances);
    return su_chain_border(&sealer->border);
}

// Adds one of the border's loops to the capper. The cap of a reversed loop closes the triangles around it.
static sunder_result load_opening_loop(mesh_sealer *sealer, uint32_t loop, bool reversed)
{
    uint32_t first = loop_start(&sealer->border, loop), end = sealer->border.ends.items[loop];
    TRY(capper_begin_loop(&sealer->capper));
    for (uint32_t i = first; i < end; i++) {
        uint32_t vertex = sealer->border.labels.items[reversed ? first + end - 1 - i : i];
        TRY(capper_add_point(&sealer->capper, posed_position(sealer->mesh, vertex), vertex));
    }
    return SUNDER_OK;
}

sunder_result su_triangulate_opening(mesh_sealer *sealer, uint32_t loop, dvec3 *normal)
{
    capper_reset(&sealer->capper);
    TRY(load_opening_loop(sealer, loop, false));
    *normal = normalize_or(su_loop_area_normal(&sealer->capper, 0), unit_axis(1));
    return su_cap_in_plane(&sealer->capper, *normal, splat(0), CAP_TOLERANCE * sealer->mesh->size);
}

// Adds the triangles that su_cap_holes() made to the mesh, and lists a cap for each hole.
static sunder_result add_shell_caps(mesh_sealer *sealer)
{
    posed_mesh *mesh = sealer->mesh;
    const loop_capper *holes = &sealer->capper;
    for (const capper_loop *hole = holes->loops.items; hole < END_OF(holes->loops); hole++) {
        uint32_t first = mesh->triangles.count;
        for (uint32_t i = 0, corners[3]; i < hole->corner_count; i++) {
            corners[i % 3] = capper_corner(holes, hole->first_corner + i)->id;
            TRY(i % 3 == 2 ? add_posed_triangle(mesh, corners, SEAL_SECTION) : SUNDER_OK);
        }
        TRY(PUSH(mesh->memory, &sealer->caps, (hole_cap){first, mesh->triangles.count}));
    }
    return SUNDER_OK;
}

// Adds a reversed copy of a triangle. `backs` has each vertex's copy with the opposite normal, or NONE.
static sunder_result add_back_face(posed_mesh *mesh, posed_triangle front, uint32_t *backs)
{
    for (int k = 0; k < 3; k++) {
        uint32_t *back = &backs[front.corners[k]];
        if (*back != NONE)
            continue;
        TRY(su_add_vertex_copy(mesh, front.corners[k], back));
        float *normal = mesh->added.items[mesh->added.count - 1].attributes;
        store3(normal, negate(load3(normal)));
        mesh->normals.items[*back] = to_vec3(negate(to_dvec3(mesh->normals.items[*back])));
    }
    const uint32_t corners[3] = {backs[front.corners[2]], backs[front.corners[1]], backs[front.corners[0]]};
    return add_posed_triangle(mesh, corners, SEAL_SECTION);
}

typedef struct open_shell {
    shell_measure measure;
    bool is_sheet, is_sleeve;
} open_shell;

static bool is_hole_crossed_by_bone(const mesh_sealer *sealer, const capper_loop *hole)
{
    const posed_mesh *mesh = sealer->mesh;
    for (const bone_segment *bone = mesh->bones.items; bone < END_OF(mesh->bones); bone++) {
        double size = length(sub(bone->to, bone->from)), along;
        plane_axes axes = axes_from_normal(normalize_or(sub(bone->to, bone->from), unit_axis(1)));
        for (uint32_t i = 0; i < hole->corner_count; i += 3) {
            dvec3 corners[3];
            for (uint32_t k = 0; k < 3; k++)
                corners[k] = capper_corner(&sealer->capper, hole->first_corner + i + k)->position;
            if (su_intersect_line(&axes, bone->from, corners, &along) &&
                fabs(along - size / 2) < (0.5 + SLEEVE_BONE_SLACK) * size)
                return true;
        }
    }
    return false;
}

// The capper has the sheet's holes.
static bool is_sheet_a_sleeve(const mesh_sealer *sealer, const shell_measure *measure)
{
    const loop_capper *holes = &sealer->capper;
    uint32_t crossed = 0;
    for (uint32_t i = 0; holes->loops.count > 1 && crossed < 2 && i < holes->loops.count; i++)
        crossed += is_hole_crossed_by_bone(sealer, &holes->loops.items[i]);
    return crossed == 2 && su_measure_closure(measure, holes).volume > 0;
}

// Finds which of the open shells are sheets, and fills the holes of the others.
static sunder_result fill_open_shells(mesh_sealer *sealer, const skin_shells *shells, open_shell *open)
{
    groups loops;
    TRY(su_group_loops(&sealer->border, shells->numbers, shells->count, &loops));
    for (uint32_t shell = 0; shell < shells->count; shell++) {
        if (!group_size(&loops, shell))
            continue;
        capper_reset(&sealer->capper);
        for (uint32_t i = 0; i < group_size(&loops, shell); i++)
            TRY(load_opening_loop(sealer, group_members(&loops, shell)[i], true));
        TRY(su_cap_holes(&sealer->capper));
        open[shell].is_sheet = su_is_sheet(&open[shell].measure, &sealer->capper, true);
        open[shell].is_sleeve =
            open[shell].is_sheet && sealer->closes_sleeves && is_sheet_a_sleeve(sealer, &open[shell].measure);
        open[shell].is_sheet &= !open[shell].is_sleeve;
        TRY(open[shell].is_sheet ? SUNDER_OK : add_shell_caps(sealer));
    }
    return SUNDER_OK;
}

sunder_result su_seal_shells(mesh_sealer *sealer, const index_array *vertices)
{
    posed_mesh *mesh = sealer->mesh;
    uint32_t *backs;
    skin_shells shells;
    open_shell *open;
    index_array members = {0};
    TRY(su_find_skin_shells(mesh, vertices, &shells));
    TRY(ALLOCATE_NONE(mesh->memory, backs, mesh->vertices.count));
    TRY(ALLOCATE_ZERO(mesh->memory, open, shells.count));
    TRY(RESERVE(mesh->memory, &members, mesh->triangles.count));
    sealer->first_seal = min_u32(sealer->first_seal, mesh->triangles.count);
    for (uint32_t i = 0; i < mesh->triangles.count; i++) {
        const posed_triangle *triangle = &mesh->triangles.items[i];
        uint32_t number = shells.numbers[triangle->corners[0]];
        if (triangle->section == NONE || number == NONE)
            continue;
        dvec3 corners[3];
        load_posed_corners(mesh, triangle, corners);
        su_measure_shell_triangle(&open[number].measure, corners);
        members.items[members.count++] = i;
    }
    TRY(su_find_openings(sealer, &members));
    TRY(fill_open_shells(sealer, &shells, open));
    for (uint32_t i = 0; i < members.count; i++) {
        posed_triangle front = mesh->triangles.items[members.items[i]];
        const open_shell *shell = &open[shells.numbers[front.corners[0]]];
        TRY(shell->is_sleeve ? map_reserve(mesh->memory, &sealer->sleeves, 3) : SUNDER_OK);
        for (int k = 0; shell->is_sleeve && k < 3; k++)
            *map_at(&sealer->sleeves, weld_of(mesh, front.corners[k])) = 0;
        TRY(shell->is_sheet ? add_back_face(mesh, front, backs) : SUNDER_OK);
    }
    return SUNDER_OK;
}

void su_remove_seals(const mesh_sealer *sealer)
{
    posed_mesh *mesh = sealer->mesh;
    for (uint32_t i = sealer->first_seal; i < mesh->triangles.count; i++)
        if (mesh->triangles.items[i].section == SEAL_SECTION)
            mesh->triangles.items[i].section = NONE;
}
