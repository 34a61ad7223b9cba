// Closes both sides of each cut. A cap spans the edges where the whole limb meets the rest of the body, so
// pieces are closed in whatever order they come off.
#include "base/sets.h"
#include "character/bake/baker.h"
#include "geometry/loops.h"
#include "geometry/sheet.h"

// A hole in the source mesh is capped too if a cut exposes it within this many limb radii of the joint.
#define HOLE_REACH 1.6

// An edge on a cut, directed as in the limb's faces. Each end has a vertex on the limb's side and one on the
// body's side, and one side may be NONE.
typedef struct rim_edge {
    uint32_t from[2], to[2];
    uint32_t faces[2]; // Beside it on each side. A chord has none.
    bool taken;
} rim_edge;

typedef ARRAY(rim_edge) rim_array;

typedef struct stump_capper {
    asset_baker *baker;
    skin_mesh *mesh;
    uint32_t cut;
    map uses;             // From a directed edge to the first corner that starts it.
    index_array next_use; // For each corner, the next one with the same edge.
    rim_array rim, loop;  // The edges that are still to be chained, and those that are chained.
    rim_array borders;    // The open edges of the intact body.
    rim_array chords;     // The edges that were added to close open runs, reversed.
    index_array loop_ends;
    loop_capper capper;
    stump_builder builder;
    bool has_flesh[2]; // On each side, whether a cap of this cut has shown the flesh.
    uint32_t *shells;  // For each point, its shell in the intact body. NULL until a cut crosses a hole.
    bool *sheets;      // For each shell.
    dvec3 centre;
    double perimeter;
} stump_capper;

// Returns the welded point at one end of a rim edge.
static uint32_t rim_weld(const stump_capper *stump, const uint32_t end[2])
{
    return stump->mesh->vertices.items[end[end[0] == NONE]].point;
}

static dvec3 rim_position(const stump_capper *stump, const uint32_t end[2])
{
    return stump->mesh->vertices.items[end[end[0] == NONE]].rest;
}

// Returns the vertex that is `step` corners on from a corner, in its face.
static uint32_t vertex_after(const stump_capper *stump, uint32_t corner, uint32_t step)
{
    return stump->mesh->faces.items[corner / 3].corners[(corner + step) % 3];
}

static uint32_t point_after(const stump_capper *stump, uint32_t corner, uint32_t step)
{
    return stump->mesh->vertices.items[vertex_after(stump, corner, step)].point;
}

static uint64_t welded_edge_key(const stump_capper *stump, uint32_t corner, bool backwards)
{
    return pair_key(point_after(stump, corner, backwards), point_after(stump, corner, !backwards));
}

static sunder_result index_corners_by_edge(stump_capper *stump)
{
    size_t count = 3 * (size_t)stump->mesh->faces.count;
    TRY(map_reset(stump->mesh->memory, &stump->uses, count));
    TRY(RESIZE(stump->mesh->memory, &stump->next_use, count));
    for (uint32_t corner = stump->next_use.count; corner-- > 0;) {
        uint32_t *first = map_at(&stump->uses, welded_edge_key(stump, corner, false));
        stump->next_use.items[corner] = *first;
        *first = corner;
    }
    return SUNDER_OK;
}

// Selects the faces of one of an artist's levels, or with ANY_LEVEL those of the intact body.
typedef struct face_filter {
    uint16_t owner;
    uint8_t level;
} face_filter;

static bool passes_face_filter(const skin_face *face, face_filter filter)
{
    return filter.owner == ANY_LEVEL ? is_intact_skin(face)
                                     : face->when.kind <= PATCH_PROP && face->when.owner == filter.owner &&
                                           face->when.level == filter.level;
}

// Counts the limb's faces that run an edge as this corner does, less those that run it backwards. Sets
// `beyond` to a corner off the limb that runs it backwards, or NONE.
static int count_unmatched_limb_edges(const stump_capper *stump, uint32_t corner, face_filter filter,
                                      uint32_t *beyond)
{
    int surplus = 0;
    *beyond = NONE;
    for (int backwards = 0; backwards < 2; backwards++) {
        for (uint32_t use = map_get(&stump->uses, welded_edge_key(stump, corner, backwards)); use != NONE;
             use = stump->next_use.items[use]) {
            const skin_face *other = &stump->mesh->faces.items[use / 3];
            if (!passes_face_filter(other, filter))
                continue;
            if (site_is_in_subtree(stump->baker->asset, other->when.zone, stump->cut))
                surplus += backwards ? -1 : use >= corner;
            else if (backwards)
                *beyond = use;
        }
    }
    return surplus;
}

// Lists the edges where the limb meets the body. For the intact body it skips edges within one artist's mesh,
// since each level of that mesh has its own cap.
static sunder_result find_rim(stump_capper *stump, const index_array *seams, face_filter filter)
{
    const skin_face *faces = stump->mesh->faces.items;
    for (uint32_t i = 0, beyond; i < seams->count; i++) {
        uint32_t corner = seams->items[i];
        const skin_face *face = &faces[corner / 3];
        if (!site_is_in_subtree(stump->baker->asset, face->when.zone, stump->cut) ||
            !passes_face_filter(face, filter) ||
            count_unmatched_limb_edges(stump, corner, filter, &beyond) <= 0 || beyond == NONE)
            continue;
        if (filter.owner != ANY_LEVEL || face->when.owner == ANY_LEVEL ||
            face->when.owner != faces[beyond / 3].when.owner)
            TRY(PUSH(stump->mesh->memory, &stump->rim,
                     (rim_edge){{vertex_after(stump, corner, 0), vertex_after(stump, beyond, 1)},
                                {vertex_after(stump, corner, 1), vertex_after(stump, beyond, 0)},
                                .faces = {corner / 3, beyond / 3}}));
    }
    return SUNDER_OK;
}

// Returns the unchained edge that starts nearest to `point`, or NULL if none is within the squared `limit`.
static rim_edge *find_nearest_rim_edge(stump_capper *stump, dvec3 point, double limit)
{
    rim_edge *best = NULL;
    for (rim_edge *edge = stump->rim.items; limit > 0 && edge < END_OF(stump->rim); edge++) {
        double apart = edge->taken ? DBL_MAX : distance_squared(rim_position(stump, edge->from), point);
        best = apart < limit ? edge : best;
        limit = minimum(limit, apart);
    }
    return best;
}

static sunder_result add_chord(stump_capper *stump, const uint32_t from[2], const uint32_t to[2])
{
    if (rim_weld(stump, from) == rim_weld(stump, to))
        return SUNDER_OK;
    TRY(PUSH(stump->mesh->memory, &stump->chords,
             (rim_edge){{to[0], to[1]}, {from[0], from[1]}, .faces = {NONE, NONE}}));
    return PUSH(stump->mesh->memory, &stump->loop,
                (rim_edge){{from[0], from[1]}, {to[0], to[1]}, .faces = {NONE, NONE}});
}

// Follows the unchained edges backwards from `first`, and returns the one at which their open run begins.
static rim_edge *find_start_of_run(stump_capper *stump, rim_edge *first)
{
    rim_edge *start = first;
    for (uint32_t steps = 0; steps < stump->rim.count; steps++) {
        rim_edge *before = stump->rim.items;
        while (before < END_OF(stump->rim) &&
               (before->taken || rim_weld(stump, before->to) != rim_weld(stump, start->from)))
            before++;
        if (before == END_OF(stump->rim) || before == first)
            break;
        start = before;
    }
    return start;
}

static void reverse_rim_edges(rim_edge *first, rim_edge *end)
{
    for (; first + 1 < end; first++, end--)
        SWAP(rim_edge, *first, end[-1]);
}

// If the chain from `begin` on has come back to one of its later points, as where two shells touch, moves
// what it has closed in front of it, as a loop of its own.
static sunder_result split_off_closed_loop(stump_capper *stump, uint32_t *begin)
{
    rim_edge *first = stump->loop.items + *begin, *end = END_OF(stump->loop);
    for (rim_edge *start = end - 1; start > first; start--) {
        if (rim_weld(stump, start->from) != rim_weld(stump, end[-1].to))
            continue;
        reverse_rim_edges(first, start);
        reverse_rim_edges(start, end);
        reverse_rim_edges(first, end);
        *begin += (uint32_t)(end - start);
        return PUSH(stump->mesh->memory, &stump->loop_ends, *begin);
    }
    return SUNDER_OK;
}

// Chains the rim into loops, starting from its first `starts` edges. With `bridges`, a chord joins the end of
// an open run to the nearest start. Without, an open run is dropped.
static sunder_result chain_rims(stump_capper *stump, bool bridges, uint32_t starts)
{
    stump->loop.count = stump->loop_ends.count = 0;
    for (uint32_t i = 0; i < starts;) {
        if (stump->rim.items[i].taken) {
            i++;
            continue;
        }
        rim_edge *first = bridges ? find_start_of_run(stump, &stump->rim.items[i]) : &stump->rim.items[i],
                 *last = first;
        uint32_t begin = stump->loop.count;
        for (rim_edge *next = first; next;) {
            TRY(next == first ? SUNDER_OK : add_chord(stump, last->to, next->from));
            TRY(PUSH(stump->mesh->memory, &stump->loop, *(last = next)));
            last->taken = true;
            TRY(bridges ? split_off_closed_loop(stump, &begin) : SUNDER_OK);
            double gap_to_start =
                distance_squared(rim_position(stump, last->to), rim_position(stump, first->from));
            next = find_nearest_rim_edge(stump, rim_position(stump, last->to),
                                         bridges ? gap_to_start / 4 : minimum(gap_to_start, DBL_MIN));
        }
        bool kept = bridges || rim_weld(stump, last->to) == rim_weld(stump, first->from);
        TRY(kept ? add_chord(stump, last->to, first->from) : SUNDER_OK);
        TRY(kept ? PUSH(stump->mesh->memory, &stump->loop_ends, stump->loop.count) : SUNDER_OK);
        stump->loop.count = kept ? stump->loop.count : begin;
    }
    stump->rim.count = 0;
    return SUNDER_OK;
}

static uint32_t loop_begin(const stump_capper *stump, uint32_t loop)
{
    return loop ? stump->loop_ends.items[loop - 1] : 0;
}

// Hands a loop to the capper. The id of each point is its edge's index in `loop`.
static sunder_result load_rim_loop(stump_capper *stump, uint32_t loop)
{
    TRY(capper_begin_loop(&stump->capper));
    for (uint32_t i = loop_begin(stump, loop); i < stump->loop_ends.items[loop]; i++)
        TRY(capper_add_point(&stump->capper, rim_position(stump, stump->loop.items[i].from), i));
    return SUNDER_OK;
}

// The edge that a point of the capper starts, as one side has it.
static stump_edge describe_rim_edge(const stump_capper *stump, uint32_t index, int side)
{
    const rim_edge *edge = &stump->loop.items[index];
    const skin_face *face = edge->faces[side] == NONE ? NULL : &stump->mesh->faces.items[edge->faces[side]];
    if (!face || is_tissue_material(stump->mesh->source->sections.items[face->section].render_material))
        return (stump_edge){edge->from[side], edge->to[side], .is_bare = true};
    return (stump_edge){edge->from[side],
                        edge->to[side],
                        face->section,
                        face->covering,
                        false,
                        stump->sheets && stump->sheets[stump->shells[rim_weld(stump, edge->from)]]};
}

// Caps the capper's loops on one side, once clean and once torn. Side 0 is the limb's, whose cap runs against
// the rim.
static sunder_result add_stump_caps(stump_capper *stump, dvec3 normal, int side, face_filter filter)
{
    const cut_plane *plane = &stump->baker->planes[stump->cut];
    const loop_capper *loops = &stump->capper;
    if (stump->loop.items[loops->points.items->id].from[side] == NONE)
        return SUNDER_OK;
    reset_stump_rim(&stump->builder);
    for (const capper_loop *loop = loops->loops.items; loop < END_OF(loops->loops); loop++) {
        TRY(capper_begin_loop(&stump->builder.rim));
        for (const capper_point *point = loops->points.items + loop->first;
             point < loops->points.items + loop->first + loop->count; point++)
            TRY(add_stump_edge(&stump->builder, point->position, describe_rim_edge(stump, point->id, side)));
    }
    bool is_inside_out = dot(normal, plane->axis) < -0.7;
    stump_cut cut = {normal, !side, side == is_inside_out, .has_flesh = stump->has_flesh[side],
                     .depth = MAX_STUMP_RELIEF * stump->mesh->size};
    patch_condition when = {(uint16_t)stump->cut, filter.owner, filter.level,
                            .kind = side ? PATCH_STUMP : PATCH_CAP};
    TRY(su_add_baked_caps(stump->baker, &stump->builder, &cut, when));
    stump->has_flesh[side] = cut.has_flesh;
    return SUNDER_OK;
}

// The covering of the face beside a loop's first edge that has one.
static uint32_t rim_loop_covering(const stump_capper *stump, uint32_t loop)
{
    for (uint32_t i = loop_begin(stump, loop); i < stump->loop_ends.items[loop]; i++) {
        uint32_t face = min_u32(stump->loop.items[i].faces[0], stump->loop.items[i].faces[1]);
        if (face != NONE)
            return solid_covering(stump->mesh->faces.items[face].covering);
    }
    return SUNDER_COVERING_FLESH;
}

// Whether a loop runs once around the limb's axis, and opens towards the other side of the cut. A cuff or a
// collar stays open round flesh.
static bool is_exposed_by_cut(const stump_capper *stump, uint32_t loop)
{
    const cut_plane *plane = &stump->baker->planes[stump->cut];
    plane_axes axes = axes_from_normal(plane->axis);
    int winding = 0;
    uint32_t covering = rim_loop_covering(stump, loop);
    bool has_flesh = stump->has_flesh[stump->loop.items[loop_begin(stump, loop)].from[0] == NONE];
    if (covering == SUNDER_COVERING_HAIR || (covering != SUNDER_COVERING_FLESH && has_flesh))
        return false;
    for (uint32_t i = loop_begin(stump, loop); i < stump->loop_ends.items[loop]; i++) {
        dvec2 a = to_plane_coords(&axes, sub(rim_position(stump, stump->loop.items[i].from), plane->joint)),
              b = to_plane_coords(&axes, sub(rim_position(stump, stump->loop.items[i].to), plane->joint));
        double side = orient2d(a, b, (dvec2){0, 0});
        winding += (a.y <= 0 && b.y > 0 && side > 0) - (a.y > 0 && b.y <= 0 && side < 0);
    }
    return winding == 1;
}

// Sorts the intact body into shells, and finds which of them are sheets.
static sunder_result find_skin_sheets(stump_capper *stump)
{
    const skin_mesh *mesh = stump->mesh;
    loop_finder border = {.memory = mesh->memory};
    shell_measure *measures;
    TRY(sets_create(mesh->memory, &stump->shells, mesh->points.count));
    TRY(su_begin_border(&border));
    for (uint32_t corner = 0; corner < 3 * mesh->faces.count; corner++) {
        if (!is_intact_skin(&mesh->faces.items[corner / 3]))
            continue;
        uint32_t from = point_after(stump, corner, 0), to = point_after(stump, corner, 1);
        sets_join(stump->shells, from, to);
        TRY(su_add_border_edge(&border, from, to, from));
    }
    TRY(su_chain_border(&border));
    uint32_t shell_count = sets_number(stump->shells, mesh->points.count);
    TRY(ALLOCATE_ZERO(mesh->memory, measures, shell_count));
    TRY(ALLOCATE_ZERO(mesh->memory, stump->sheets, shell_count));
    for (const skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++) {
        dvec3 corners[3];
        load_face_corners(mesh, face, corners);
        if (is_intact_skin(face))
            su_measure_shell_triangle(&measures[stump->shells[face_vertex(mesh, face, 0)->point]], corners);
    }
    groups loops;
    TRY(su_group_loops(&border, stump->shells, shell_count, &loops));
    for (uint32_t shell = 0; shell < shell_count; shell++) {
        if (!group_size(&loops, shell))
            continue;
        capper_reset(&stump->capper);
        for (uint32_t i = 0; i < group_size(&loops, shell); i++) {
            uint32_t loop = group_members(&loops, shell)[i];
            TRY(capper_begin_loop(&stump->capper));
            for (uint32_t k = border.ends.items[loop]; k-- > loop_start(&border, loop);)
                TRY(capper_add_point(&stump->capper, mesh->points.items[border.labels.items[k]],
                                     border.labels.items[k]));
        }
        TRY(su_cap_holes(&stump->capper));
        stump->sheets[shell] = su_is_sheet(&measures[shell], &stump->capper, true);
    }
    return SUNDER_OK;
}

// Whether a loop's shell is not a sheet. Capping a sheet, such as a cape, would only give it a second side.
static bool borders_enclosing_shell(const stump_capper *stump, uint32_t loop)
{
    return !stump->sheets[stump->shells[rim_weld(stump, stump->loop.items[loop_begin(stump, loop)].from)]];
}

// Caps the wanted loops on both sides. Loops that are roughly parallel to the largest are capped with it,
// since one may be a hole in another.
static sunder_result cap_rim_loops(stump_capper *stump, face_filter filter,
                                   bool (*wanted)(const stump_capper *stump, uint32_t loop))
{
    dvec3 *areas;
    TRY(ALLOCATE(stump->mesh->memory, areas, stump->loop_ends.count));
    capper_reset(&stump->capper);
    for (uint32_t i = 0; i < stump->loop_ends.count; i++) {
        TRY(load_rim_loop(stump, i));
        bool is_wanted = !wanted || wanted(stump, i);
        areas[i] = is_wanted ? add(su_loop_area_normal(&stump->capper, i), (dvec3){0, 1e-30, 0}) : splat(0);
    }
    for (;;) {
        dvec3 widest = splat(0);
        for (uint32_t i = 0; i < stump->loop_ends.count; i++)
            widest = length_squared(areas[i]) > length_squared(widest) ? areas[i] : widest;
        if (length_squared(widest) == 0)
            return SUNDER_OK;
        dvec3 normal = normalize(widest);
        capper_reset(&stump->capper);
        for (uint32_t i = 0; i < stump->loop_ends.count; i++) {
            if (fabs(dot(normalize(areas[i]), normal)) < 0.7)
                continue;
            areas[i] = splat(0);
            TRY(load_rim_loop(stump, i));
        }
        TRY(add_stump_caps(stump, normal, 0, filter));
        TRY(add_stump_caps(stump, normal, 1, filter));
    }
}

// Finds, chains and caps the rim of the filtered faces, and adds its edges to `centre` and `perimeter`.
static sunder_result cap_rim(stump_capper *stump, const index_array *seams, face_filter filter)
{
    TRY(find_rim(stump, seams, filter));
    uint32_t chords = stump->chords.count;
    TRY(chain_rims(stump, true, stump->rim.count));
    stump->chords.count = filter.level ? chords : stump->chords.count;
    for (const rim_edge *edge = stump->loop.items; edge < END_OF(stump->loop); edge++) {
        dvec3 from = rim_position(stump, edge->from), to = rim_position(stump, edge->to);
        double size = length(sub(from, to));
        stump->centre = add_scaled(stump->centre, lerp(from, to, 0.5), size);
        stump->perimeter += size;
    }
    TRY(stump->chords.count && !stump->shells ? find_skin_sheets(stump) : SUNDER_OK);
    // Each of an artist's levels shows its own flesh.
    if (filter.owner != ANY_LEVEL && stump->loop.count)
        stump->has_flesh[0] = stump->has_flesh[1] = false;
    return cap_rim_loops(stump, filter, NULL);
}

// Caps holes of the source mesh on one side of the cut. If `crossed`, they are the holes that the cut runs
// through, starting from its chords. Otherwise they are those around the joint.
static sunder_result cap_exposed_holes(stump_capper *stump, int side, bool crossed)
{
    const cut_plane *plane = &stump->baker->planes[stump->cut];
    for (uint32_t i = 0; crossed && i < stump->chords.count; i++) {
        rim_edge chord = stump->chords.items[i];
        chord.from[!side] = chord.to[!side] = NONE;
        TRY(PUSH(stump->mesh->memory, &stump->rim, chord));
    }
    uint32_t starts = stump->rim.count;
    for (const rim_edge *edge = stump->borders.items; edge < END_OF(stump->borders); edge++) {
        dvec3 offset = sub(rim_position(stump, edge->from), plane->joint);
        if (edge->from[1] != (side ? parent_zone(stump->baker->asset, stump->cut) : stump->cut) ||
            (!crossed && length(offset) > HOLE_REACH * plane->radius))
            continue;
        TRY(PUSH(
            stump->mesh->memory, &stump->rim,
            side ? (rim_edge){{NONE, edge->to[0]}, {NONE, edge->from[0]}, .faces = {NONE, edge->faces[0]}}
                 : (rim_edge){{edge->from[0], NONE}, {edge->to[0], NONE}, .faces = {edge->faces[0], NONE}}));
    }
    TRY(chain_rims(stump, false, crossed ? starts : stump->rim.count));
    return cap_rim_loops(stump, (face_filter){ANY_LEVEL, 0},
                         crossed ? borders_enclosing_shell : is_exposed_by_cut);
}

static sunder_result cap_cut(stump_capper *stump, const index_array *seams)
{
    asset_baker *baker = stump->baker;
    stump->centre = splat(0);
    stump->perimeter = stump->chords.count = 0;
    stump->has_flesh[0] = stump->has_flesh[1] = false;
    for (uint32_t owner = 0; owner < baker->asset->sites.count; owner++)
        for (uint32_t level = 0; level < site_rule(baker, owner)->level_count; level++)
            TRY(cap_rim(stump, seams, (face_filter){(uint16_t)owner, (uint8_t)level}));
    // Where the levels' caps were closed by chords, the intact body's cap continues from those chords.
    for (uint32_t i = 0; i < stump->chords.count; i++)
        TRY(PUSH(&baker->scratch, &stump->rim, stump->chords.items[i]));
    stump->chords.count = 0;
    TRY(cap_rim(stump, seams, (face_filter){ANY_LEVEL, 0}));
    for (int side = 0; side < 2; side++) {
        TRY(stump->chords.count ? cap_exposed_holes(stump, side, true) : SUNDER_OK);
        TRY(cap_exposed_holes(stump, side, false));
    }

    bone_site *site = &baker->asset->sites.items[stump->cut];
    const cut_plane *plane = &baker->planes[stump->cut];
    affine to_parent = affine_inverse(affine_from_matrix(
        &baker->source->skeleton->info.rest_matrices[baker->asset->sites.items[site->parent].bone]));
    site->stump = affine_point(&to_parent, stump->perimeter > 0 ? scale(stump->centre, 1 / stump->perimeter)
                                                                : plane->joint);
    site->stump_direction = normalize(matrix_apply(&to_parent.linear, plane->axis));
    return SUNDER_OK;
}

// Lists in `seams` the corners whose edges meet another zone. Lists in `borders` the intact body's open
// edges, each with its zone in `from[1]`.
static sunder_result find_zone_seams(stump_capper *stump, index_array *seams)
{
    const skin_mesh *mesh = stump->mesh;
    for (uint32_t corner = 0; corner < 3 * mesh->faces.count; corner++) {
        const skin_face *face = &mesh->faces.items[corner / 3];
        bool seam = false, border = is_intact_skin(face);
        for (uint32_t use = map_get(&stump->uses, welded_edge_key(stump, corner, true)); use != NONE;
             use = stump->next_use.items[use]) {
            seam |= mesh->faces.items[use / 3].when.zone != face->when.zone;
            border &= !is_intact_skin(&mesh->faces.items[use / 3]);
        }
        TRY(seam ? PUSH(mesh->memory, seams, corner) : SUNDER_OK);
        rim_edge edge = {{vertex_after(stump, corner, 0), face->when.zone},
                         .to = {vertex_after(stump, corner, 1), NONE},
                         .faces = {corner / 3, NONE}};
        TRY(border ? PUSH(mesh->memory, &stump->borders, edge) : SUNDER_OK);
    }
    return SUNDER_OK;
}

sunder_result su_cap_zone_cuts(asset_baker *baker)
{
    stump_capper stump = {baker, &baker->mesh, .capper.polygon = {.memory = &baker->scratch},
                          .builder = make_stump_builder(&baker->scratch)};
    index_array seams = {0};
    TRY(index_corners_by_edge(&stump));
    TRY(find_zone_seams(&stump, &seams));
    for (stump.cut = 1; stump.cut < baker->asset->sites.count; stump.cut++)
        TRY(site_can_sever(baker->asset, stump.cut) ? cap_cut(&stump, &seams) : SUNDER_OK);
    return SUNDER_OK;
}
