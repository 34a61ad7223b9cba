// Closes both sides of each cut. A cap spans the edges at which all of a limb meets all the rest, so pieces
// are closed in whatever order they come off.
#include "base/sets.h"
#include "character/bake/draft.h"
#include "geometry/loops.h"
#include "geometry/sheet.h"

// A hole that the art had already is closed too, if a cut lays it open: it is within this many limb radii of
// the joint.
#define HOLE_REACH 1.6

// As the limb's faces run. Each end has a vertex on the limb's side and one on the other; one side may be
// NONE.
typedef struct rim_edge {
    uint32_t from[2], to[2];
    bool taken;
} rim_edge;

typedef ARRAY(rim_edge) rim_array;

typedef struct stump_capper {
    bakery *work;
    uint32_t cut;
    map uses;             // By directed edge: the first corner that has it, among the faces in hand.
    index_array next_use; // For each corner.
    rim_array rim, loop, borders, chords;
    index_array loop_ends;
    loop_capper capper;
    uint32_t *shells; // For each point, its shell in the intact body. NULL until a cut crosses a hole.
    bool *sheets;     // For each shell.
    dvec3 centre;
    double perimeter;
} stump_capper;

static const draft_vertex *rim_end_of(const stump_capper *tool, const uint32_t end[2])
{
    return &tool->work->mesh.vertices.items[end[end[0] == NONE]];
}

static uint32_t vertex_at(const stump_capper *tool, uint32_t corner, uint32_t step)
{
    return tool->work->mesh.faces.items[corner / 3].corners[(corner + step) % 3];
}

static uint64_t rim_key(const stump_capper *tool, uint32_t corner, bool backwards)
{
    const draft_vertex *vertices = tool->work->mesh.vertices.items;
    return pair_key(vertices[vertex_at(tool, corner, backwards)].point,
                    vertices[vertex_at(tool, corner, !backwards)].point);
}

static sunder_result index_edges(stump_capper *tool, uint32_t face_count)
{
    const skin_draft *mesh = &tool->work->mesh;
    TRY(map_reset(mesh->memory, &tool->uses, 3 * (size_t)face_count));
    TRY(RESIZE(mesh->memory, &tool->next_use, 3 * (size_t)face_count));
    for (uint32_t corner = 3 * face_count; corner-- > 0;) {
        uint32_t *first = map_at(&tool->uses, rim_key(tool, corner, false));
        tool->next_use.items[corner] = *first;
        *first = corner;
    }
    return SUNDER_OK;
}

// Which faces may meet: those of the intact body, or else those of one of an artist's levels.
typedef struct company {
    uint16_t owner;
    uint8_t level;
} company;

static bool keeps_company(const skin_face *own, company with)
{
    return with.owner == ANY_LEVEL ? is_whole_skin(own)
                                   : own->when.kind <= PATCH_PROP && own->when.owner == with.owner &&
                                         own->when.level == with.level;
}

// Counts the faces on the limb that run an edge as this corner does, less those that run it back. Finds a
// face off the limb that runs it back, or NONE.
static int surplus_on_limb(const stump_capper *tool, uint32_t corner, company with, uint32_t *beyond)
{
    int surplus = 0;
    *beyond = NONE;
    for (int backwards = 0; backwards < 2; backwards++) {
        for (uint32_t use = map_get(&tool->uses, rim_key(tool, corner, backwards)); use != NONE;
             use = tool->next_use.items[use]) {
            const skin_face *other = &tool->work->mesh.faces.items[use / 3];
            if (!keeps_company(other, with))
                continue;
            if (is_below(tool->work->made, other->when.zone, tool->cut))
                surplus += backwards ? -1 : use >= corner;
            else if (backwards)
                *beyond = use;
        }
    }
    return surplus;
}

// The intact body leaves out what lies within one artist's mesh, since each level of that has a cap of its
// own.
static sunder_result find_rim(stump_capper *tool, const index_array *seams, company with)
{
    const skin_face *faces = tool->work->mesh.faces.items;
    for (uint32_t i = 0, beyond; i < seams->count; i++) {
        uint32_t corner = seams->items[i];
        const skin_face *own = &faces[corner / 3];
        if (!is_below(tool->work->made, own->when.zone, tool->cut) || !keeps_company(own, with) ||
            surplus_on_limb(tool, corner, with, &beyond) <= 0 || beyond == NONE)
            continue;
        if (with.owner != ANY_LEVEL || own->when.owner == ANY_LEVEL ||
            own->when.owner != faces[beyond / 3].when.owner)
            TRY(PUSH(&tool->work->scratch, &tool->rim,
                     (rim_edge){{vertex_at(tool, corner, 0), vertex_at(tool, beyond, 1)},
                                {vertex_at(tool, corner, 1), vertex_at(tool, beyond, 0)},
                                false}));
    }
    return SUNDER_OK;
}

// The nearest edge that is left, by where it begins; NULL unless that is nearer than `limit`, squared.
static rim_edge *nearest_start(stump_capper *tool, dvec3 point, double limit)
{
    rim_edge *best = NULL;
    for (rim_edge *at = tool->rim.items; limit > 0 && at < END_OF(tool->rim); at++) {
        double apart = at->taken ? DBL_MAX : distance_squared(rim_end_of(tool, at->from)->rest, point);
        best = apart < limit ? at : best;
        limit = minimum(limit, apart);
    }
    return best;
}

static sunder_result add_chord(stump_capper *tool, const uint32_t from[2], const uint32_t to[2])
{
    if (rim_end_of(tool, from)->point == rim_end_of(tool, to)->point)
        return SUNDER_OK;
    TRY(PUSH(&tool->work->scratch, &tool->chords, (rim_edge){{to[0], to[1]}, {from[0], from[1]}, false}));
    return PUSH(&tool->work->scratch, &tool->loop, (rim_edge){{from[0], from[1]}, {to[0], to[1]}, false});
}

// Goes back to where an open run of edges begins.
static rim_edge *start_of_run(stump_capper *tool, rim_edge *first)
{
    rim_edge *start = first;
    for (uint32_t steps = 0; steps < tool->rim.count; steps++) {
        rim_edge *before = tool->rim.items;
        while (before < END_OF(tool->rim) &&
               (before->taken || rim_end_of(tool, before->to)->point != rim_end_of(tool, start->from)->point))
            before++;
        if (before == END_OF(tool->rim) || before == first)
            break;
        start = before;
    }
    return start;
}

// Chains the rim into loops, from each of its first edges. Where the skin has a border, a chord leads on to
// the nearest start; or without `bridges`, the run is dropped.
static sunder_result chain_rims(stump_capper *tool, bool bridges, uint32_t starts)
{
    tool->loop.count = tool->loop_ends.count = 0;
    for (uint32_t i = 0; i < starts;) {
        if (tool->rim.items[i].taken) {
            i++;
            continue;
        }
        rim_edge *first = bridges ? start_of_run(tool, &tool->rim.items[i]) : &tool->rim.items[i],
                 *last = first;
        uint32_t begin = tool->loop.count;
        for (rim_edge *next = first; next;) {
            TRY(next == first ? SUNDER_OK : add_chord(tool, last->to, next->from));
            TRY(PUSH(&tool->work->scratch, &tool->loop, *(last = next)));
            last->taken = true;
            double home =
                distance_squared(rim_end_of(tool, last->to)->rest, rim_end_of(tool, first->from)->rest);
            next = nearest_start(tool, rim_end_of(tool, last->to)->rest,
                                 bridges ? home / 4 : minimum(home, DBL_MIN));
        }
        bool kept = bridges || rim_end_of(tool, last->to)->point == rim_end_of(tool, first->from)->point;
        TRY(kept ? add_chord(tool, last->to, first->from) : SUNDER_OK);
        TRY(kept ? PUSH(&tool->work->scratch, &tool->loop_ends, tool->loop.count) : SUNDER_OK);
        tool->loop.count = kept ? tool->loop.count : begin;
    }
    tool->rim.count = 0;
    return SUNDER_OK;
}

static uint32_t loop_begin(const stump_capper *tool, uint32_t loop)
{
    return loop ? tool->loop_ends.items[loop - 1] : 0;
}

// Hands a loop to the capper. The id of each point is its edge's index in `loop`.
static sunder_result load_rim_loop(stump_capper *tool, uint32_t loop)
{
    TRY(capper_begin_loop(&tool->capper));
    for (uint32_t i = loop_begin(tool, loop); i < tool->loop_ends.items[loop]; i++)
        TRY(capper_add_point(&tool->capper, rim_end_of(tool, tool->loop.items[i].from)->rest, i));
    return SUNDER_OK;
}

static sunder_result add_cap_vertex(stump_capper *tool, uint32_t like, const plane_axes *axes, double sign,
                                    uint32_t *made)
{
    skin_draft *mesh = &tool->work->mesh;
    TRY(su_copy_vertex(mesh, like, made));
    draft_vertex *own = &mesh->vertices.items[*made];
    dvec2 flat = to_plane_coords(
        axes, scale(sub(own->rest, tool->work->planes[tool->cut].joint), INTERIOR_REPEATS / mesh->size));
    matrix back = matrix_inverse(su_rest_map(mesh, own).linear);
    su_dress_as_interior(own, &mesh->layout, (dvec2){flat.x, sign * flat.y}, matrix_apply(&back, axes->u));
    return su_move_vertex(mesh, *made, own->rest, scale(axes->normal, sign));
}

// Side 0 is the limb's, whose cap runs against the rim.
static sunder_result add_stump_cap(stump_capper *tool, const plane_axes *axes, int side, company with)
{
    skin_draft *mesh = &tool->work->mesh;
    uint32_t *made;
    TRY(ALLOCATE_NONE(mesh->memory, made, tool->loop.count));
    for (uint32_t i = 0; i < tool->capper.polygon.indices.count; i += 3) {
        const uint32_t *ids = tool->capper.polygon.indices.items + i;
        skin_face next = {
            .section = NONE,
            .site = NONE,
            .when = {(uint16_t)tool->cut, with.owner, with.level, .kind = side ? PATCH_STUMP : PATCH_CAP}};
        if (tool->loop.items[*ids].from[side] == NONE)
            break;
        for (int k = 0; k < 3; k++) {
            TRY(made[ids[k]] == NONE ? add_cap_vertex(tool, tool->loop.items[ids[k]].from[side], axes,
                                                      side ? 1 : -1, &made[ids[k]])
                                     : SUNDER_OK);
            next.corners[side ? k : 2 - k] = made[ids[k]];
        }
        TRY(PUSH(mesh->memory, &mesh->faces, next));
    }
    su_free(mesh->memory, made);
    return SUNDER_OK;
}

// Whether a loop runs once around the limb's axis, and opens towards the other side of the cut.
static bool is_laid_open(const stump_capper *tool, uint32_t loop)
{
    const cut_plane *plane = &tool->work->planes[tool->cut];
    plane_axes axes = axes_from_normal(plane->axis);
    int winding = 0;
    for (uint32_t i = loop_begin(tool, loop); i < tool->loop_ends.items[loop]; i++) {
        dvec2 a = to_plane_coords(&axes, sub(rim_end_of(tool, tool->loop.items[i].from)->rest, plane->joint)),
              b = to_plane_coords(&axes, sub(rim_end_of(tool, tool->loop.items[i].to)->rest, plane->joint));
        double side = orient2d(a, b, (dvec2){0, 0});
        winding += (a.y <= 0 && b.y > 0 && side > 0) - (a.y > 0 && b.y <= 0 && side < 0);
    }
    return winding == 1;
}

// Sorts the intact body into shells, and finds which of them are sheets.
static sunder_result find_skin_sheets(stump_capper *tool)
{
    const skin_draft *mesh = &tool->work->mesh;
    const draft_vertex *vertices = mesh->vertices.items;
    loop_finder border = {.memory = mesh->memory};
    shell_measure *measures;
    TRY(sets_create(mesh->memory, &tool->shells, mesh->points.count));
    TRY(su_begin_border(&border));
    for (uint32_t corner = 0; corner < 3 * mesh->faces.count; corner++) {
        if (!is_whole_skin(&mesh->faces.items[corner / 3]))
            continue;
        uint32_t from = vertices[vertex_at(tool, corner, 0)].point,
                 to = vertices[vertex_at(tool, corner, 1)].point;
        sets_join(tool->shells, from, to);
        TRY(su_add_border_edge(&border, from, to, from));
    }
    TRY(su_chain_border(&border));
    uint32_t shell_count = sets_number(tool->shells, mesh->points.count);
    TRY(ALLOCATE_ZERO(mesh->memory, measures, shell_count));
    TRY(ALLOCATE_ZERO(mesh->memory, tool->sheets, shell_count));
    for (const skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++) {
        const uint32_t *v = face->corners;
        if (is_whole_skin(face))
            su_measure_shell_triangle(
                &measures[tool->shells[vertices[*v].point]],
                (dvec3[]){vertices[v[0]].rest, vertices[v[1]].rest, vertices[v[2]].rest});
    }
    groups loops;
    TRY(su_group_loops(&border, tool->shells, shell_count, &loops));
    for (uint32_t shell = 0; shell < shell_count; shell++) {
        if (!group_size(&loops, shell))
            continue;
        capper_reset(&tool->capper);
        for (uint32_t i = 0; i < group_size(&loops, shell); i++) {
            uint32_t loop = group_members(&loops, shell)[i];
            TRY(capper_begin_loop(&tool->capper));
            for (uint32_t k = border.ends.items[loop]; k-- > loop_start(&border, loop);)
                TRY(capper_add_point(&tool->capper, mesh->points.items[border.labels.items[k]],
                                     border.labels.items[k]));
        }
        TRY(su_cap_holes(&tool->capper));
        tool->sheets[shell] = su_is_sheet(&measures[shell], &tool->capper);
    }
    return SUNDER_OK;
}

// Closing the border of a sheet, such as a cape, would only give it a second side.
static bool is_no_sheet(const stump_capper *tool, uint32_t loop)
{
    return !tool->sheets
                [tool->shells[rim_end_of(tool, tool->loop.items[loop_begin(tool, loop)].from)->point]];
}

// Loops that lie about as the largest does are triangulated with it, since one may be a hole in another.
static sunder_result cap_loops(stump_capper *tool, company with,
                               bool (*wanted)(const stump_capper *tool, uint32_t loop))
{
    dvec3 *areas;
    TRY(ALLOCATE(&tool->work->scratch, areas, tool->loop_ends.count));
    capper_reset(&tool->capper);
    for (uint32_t i = 0; i < tool->loop_ends.count; i++) {
        TRY(load_rim_loop(tool, i));
        areas[i] = wanted && !wanted(tool, i)
                       ? splat(0)
                       : add(su_loop_area_normal(&tool->capper, i), (dvec3){0, 1e-30, 0});
    }
    for (;;) {
        dvec3 widest = splat(0);
        for (uint32_t i = 0; i < tool->loop_ends.count; i++)
            widest = length_squared(areas[i]) > length_squared(widest) ? areas[i] : widest;
        if (length_squared(widest) == 0)
            return SUNDER_OK;
        plane_axes axes = axes_from_normal(normalize(widest));
        capper_reset(&tool->capper);
        for (uint32_t i = 0; i < tool->loop_ends.count; i++) {
            if (fabs(dot(normalize(areas[i]), axes.normal)) < 0.7)
                continue;
            areas[i] = splat(0);
            TRY(load_rim_loop(tool, i));
        }
        TRY(su_cap_in_plane(&tool->capper, axes.normal, splat(0), CAP_TOLERANCE * tool->work->mesh.size));
        TRY(add_stump_cap(tool, &axes, 0, with));
        TRY(add_stump_cap(tool, &axes, 1, with));
    }
}

static sunder_result cap_rim(stump_capper *tool, const index_array *seams, company with)
{
    TRY(find_rim(tool, seams, with));
    uint32_t chords = tool->chords.count;
    TRY(chain_rims(tool, true, tool->rim.count));
    tool->chords.count = with.level ? chords : tool->chords.count;
    for (const rim_edge *at = tool->loop.items; at < END_OF(tool->loop); at++) {
        double size = length(sub(rim_end_of(tool, at->from)->rest, rim_end_of(tool, at->to)->rest));
        tool->centre = add_scaled(
            tool->centre, lerp(rim_end_of(tool, at->from)->rest, rim_end_of(tool, at->to)->rest, 0.5), size);
        tool->perimeter += size;
    }
    return cap_loops(tool, with, NULL);
}

// On one side: either the holes that the cut has run through, from its chords on, or those that lie around
// the joint.
static sunder_result cap_holes(stump_capper *tool, int side, bool crossed)
{
    const cut_plane *plane = &tool->work->planes[tool->cut];
    for (uint32_t i = 0; crossed && i < tool->chords.count; i++) {
        rim_edge chord = tool->chords.items[i];
        chord.from[!side] = chord.to[!side] = NONE;
        TRY(PUSH(&tool->work->scratch, &tool->rim, chord));
    }
    TRY(crossed && !tool->shells ? find_skin_sheets(tool) : SUNDER_OK);
    uint32_t starts = tool->rim.count;
    for (const rim_edge *at = tool->borders.items; at < END_OF(tool->borders); at++) {
        dvec3 offset = sub(rim_end_of(tool, at->from)->rest, plane->joint);
        if (at->from[1] != (side ? zone_above(tool->work->made, tool->cut) : tool->cut) ||
            (!crossed && length(offset) > HOLE_REACH * plane->radius))
            continue;
        TRY(PUSH(&tool->work->scratch, &tool->rim,
                 side ? (rim_edge){{NONE, at->to[0]}, {NONE, at->from[0]}, false}
                      : (rim_edge){{at->from[0], NONE}, {at->to[0], NONE}, false}));
    }
    TRY(chain_rims(tool, false, crossed ? starts : tool->rim.count));
    return cap_loops(tool, (company){ANY_LEVEL, 0}, crossed ? is_no_sheet : is_laid_open);
}

static sunder_result cap_cut(stump_capper *tool, const index_array *seams)
{
    bakery *work = tool->work;
    tool->centre = splat(0);
    tool->perimeter = tool->chords.count = 0;
    for (uint32_t owner = 0; owner < work->made->sites.count; owner++)
        for (uint32_t level = 0; level < rule_of(work, owner)->level_count; level++)
            TRY(cap_rim(tool, seams, (company){(uint16_t)owner, (uint8_t)level}));
    // Where those were closed by chords, the rest of the cap goes on from there.
    for (uint32_t i = 0; i < tool->chords.count; i++)
        TRY(PUSH(&work->scratch, &tool->rim, tool->chords.items[i]));
    tool->chords.count = 0;
    TRY(cap_rim(tool, seams, (company){ANY_LEVEL, 0}));
    for (int side = 0; side < 2; side++) {
        TRY(tool->chords.count ? cap_holes(tool, side, true) : SUNDER_OK);
        TRY(cap_holes(tool, side, false));
    }

    bone_site *own = &work->made->sites.items[tool->cut];
    const cut_plane *plane = &work->planes[tool->cut];
    affine back = affine_inverse(affine_from_matrix(
        &work->source->skeleton->info.rest_matrices[work->made->sites.items[own->parent].bone]));
    own->stump =
        affine_point(&back, tool->perimeter > 0 ? scale(tool->centre, 1 / tool->perimeter) : plane->joint);
    own->stump_direction = normalize(matrix_apply(&back.linear, plane->axis));
    return SUNDER_OK;
}

// Lists the corners whose edges meet another zone, and the intact body's borders, each with its zone as a
// second vertex.
static sunder_result find_seams(stump_capper *tool, index_array *seams)
{
    const skin_draft *mesh = &tool->work->mesh;
    for (uint32_t corner = 0; corner < 3 * mesh->faces.count; corner++) {
        const skin_face *own = &mesh->faces.items[corner / 3];
        bool seam = false, border = is_whole_skin(own);
        for (uint32_t use = map_get(&tool->uses, rim_key(tool, corner, true)); use != NONE;
             use = tool->next_use.items[use]) {
            seam |= mesh->faces.items[use / 3].when.zone != own->when.zone;
            border &= !is_whole_skin(&mesh->faces.items[use / 3]);
        }
        TRY(seam ? PUSH(mesh->memory, seams, corner) : SUNDER_OK);
        TRY(border ? PUSH(mesh->memory, &tool->borders,
                          (rim_edge){{vertex_at(tool, corner, 0), own->when.zone},
                                     {vertex_at(tool, corner, 1), NONE},
                                     false})
                   : SUNDER_OK);
    }
    return SUNDER_OK;
}

sunder_result su_cap_cuts(bakery *work)
{
    stump_capper tool = {work, .capper.polygon = {.memory = &work->scratch}};
    index_array seams = {0};
    TRY(index_edges(&tool, work->mesh.faces.count));
    TRY(find_seams(&tool, &seams));
    for (tool.cut = 1; tool.cut < work->made->sites.count; tool.cut++)
        TRY(severs(work->made, tool.cut) ? cap_cut(&tool, &seams) : SUNDER_OK);
    return SUNDER_OK;
}
