// Generates damage levels. Each level has the marks of the one before and more, and the marks grow: first
// scratches, then dents, and then torn patches. A mark is a ragged oval on the skin, around which the mesh is
// refined and pressed in.
#include "base/random.h"
#include "character/bake/draft.h"

#define MOST_REFINEMENTS 6

// The corners of a mark's outline, which are drawn in and out at random.
#define RAGS 12

typedef struct mark {
    dvec3 centre;
    plane_axes axes;
    dvec3 radii; // The last is along the normal.
    double depth, rags[RAGS];
    bool tears;
} mark;

typedef struct wearer {
    skin_draft *mesh;
    face_array faces; // The level so far. It has vertices of its own.
    map edges;        // Those that have the same zone on both sides are not in it.
    map fixed;        // The points of those that are.
    map copies;
    double area;
    mark now;
} wearer;

static dvec3 within_mark(const mark *own, dvec3 point)
{
    dvec3 offset = sub(point, own->centre);
    return (dvec3){dot(offset, own->axes.u) / own->radii.x, dot(offset, own->axes.v) / own->radii.y,
                   dot(offset, own->axes.normal) / own->radii.z};
}

// Below 1 inside.
static double mark_distance(const mark *own, dvec3 point)
{
    dvec3 at = within_mark(own, point);
    double slope = at.y / (fabs(at.x) + fabs(at.y) + DBL_MIN),
           around = (at.x < 0 ? 3 - slope : 1 + slope) * RAGS / 4;
    int rag = (int)clamp(around, 0, RAGS - 1e-9);
    return sqrt(square(at.x) + square(at.y) + square(square(at.z))) *
           (own->rags[rag] + (around - rag) * (own->rags[(rag + 1) % RAGS] - own->rags[rag]));
}

// A dent is smooth, and a tear has steep sides.
static double depth_at(const mark *own, dvec3 point)
{
    double inside = maximum(0, 1 - square(mark_distance(own, point)));
    return own->depth * (own->tears ? minimum(1, 1.6 * inside) : square(inside));
}

static bool is_fixed(const wearer *tool, uint32_t vertex)
{
    return map_get(&tool->fixed, tool->mesh->vertices.items[vertex].point) != NONE;
}

static bool is_border(const wearer *tool, uint32_t from, uint32_t to)
{
    return map_get(&tool->edges, pair_key(tool->mesh->vertices.items[from].point,
                                          tool->mesh->vertices.items[to].point)) == 1;
}

// Edges near a mark become about half as long as it is. One that lies within a single triangle is nearer to
// some edge than 0.29 of that edge's length.
static double judge_size(const void *data, uint32_t from, uint32_t to)
{
    const wearer *tool = data;
    dvec3 a = tool->mesh->vertices.items[from].rest, b = tool->mesh->vertices.items[to].rest;
    dvec3 start = scale(sub(a, tool->now.centre), 1 / tool->now.radii.x),
          along = scale(sub(b, a), 1 / tool->now.radii.x);
    double size = length(along),
           nearest = length(
               add_scaled(start, along, clamp(-dot(start, along) / maximum(square(size), DBL_MIN), 0, 1)));
    return size > 1.1 && nearest < 0.3 + 0.29 * size && !is_border(tool, from, to) ? 0.5 : 0;
}

// A scratch is narrower than that, so it gets vertices along its middle.
static double judge_spine(const void *data, uint32_t from, uint32_t to)
{
    const wearer *tool = data;
    dvec3 a = tool->mesh->vertices.items[from].rest, b = tool->mesh->vertices.items[to].rest;
    double start = within_mark(&tool->now, a).y, end = within_mark(&tool->now, b).y;
    if (start * end >= 0 || minimum(fabs(start), fabs(end)) < 0.5 || is_border(tool, from, to))
        return 0;
    return mark_distance(&tool->now, lerp(a, b, start / (start - end))) < 0.9 ? start / (start - end) : 0;
}

static double outside_by(const wearer *tool, uint32_t vertex)
{
    double outside = mark_distance(&tool->now, tool->mesh->vertices.items[vertex].rest) - 1;
    return is_fixed(tool, vertex) ? maximum(outside, 0.2) : outside;
}

static double judge_outline(const void *data, uint32_t from, uint32_t to)
{
    double a = outside_by(data, from), b = outside_by(data, to);
    return (a < 0) != (b < 0) ? clamp(a / (a - b), 0.02, 0.98) : 0;
}

// Gives a corner a vertex that only this pass has used.
static sunder_result own_corner(wearer *tool, uint32_t *corner, bool *fresh)
{
    TRY(map_reserve(tool->mesh->memory, &tool->copies, 1));
    uint32_t *copy = map_at(&tool->copies, *corner);
    TRY((*fresh = *copy == NONE) ? su_copy_vertex(tool->mesh, *corner, copy) : SUNDER_OK);
    *corner = *copy;
    return SUNDER_OK;
}

static sunder_result press_vertex(wearer *tool, uint32_t vertex, bool torn, bool moves)
{
    skin_draft *mesh = tool->mesh;
    const mark *own = &tool->now;
    for (unsigned which = ATTRIBUTE_COLOR; torn && which < ATTRIBUTE_COUNT; which++)
        for (uint32_t k = 0; mesh->layout.attributes & ATTRIBUTE_BIT(which) && k < 4; k++)
            mesh->vertices.items[vertex].attributes[mesh->layout.offsets[which] + k] = 1;
    if (!moves)
        return SUNDER_OK;
    dvec3 rest = mesh->vertices.items[vertex].rest, normal = su_rest_normal(mesh, vertex), slope = splat(0);
    double step = 0.05 * own->radii.y, facing = dot(normal, own->axes.normal);
    for (int k = 0; k < 2; k++) {
        dvec3 way = k ? own->axes.u : own->axes.v;
        slope = add_scaled(
            slope, way,
            (depth_at(own, add_scaled(rest, way, step)) - depth_at(own, add_scaled(rest, way, -step))) /
                (2 * step));
    }
    return su_move_vertex(mesh, vertex, add_scaled(rest, own->axes.normal, -depth_at(own, rest)),
                          add_scaled(normal, slope, facing));
}

static sunder_result make_mark(wearer *tool)
{
    skin_draft *mesh = tool->mesh;
    for (uint32_t pass = 0, before = 0; pass < MOST_REFINEMENTS && before != tool->faces.count; pass++) {
        before = tool->faces.count;
        TRY(su_split_edges(mesh, &tool->faces, judge_size, tool));
    }
    TRY(tool->now.tears ? su_split_edges(mesh, &tool->faces, judge_spine, tool) : SUNDER_OK);
    uint32_t outline = mesh->vertices.count;
    TRY(tool->now.tears ? su_split_edges(mesh, &tool->faces, judge_outline, tool) : SUNDER_OK);
    TRY(map_reset(mesh->memory, &tool->copies, 0));
    for (skin_face *at = tool->faces.items; at < END_OF(tool->faces); at++) {
        bool inside[3], touched = false, fresh;
        for (int k = 0; k < 3; k++)
            touched |= inside[k] = at->corners[k] < outline && outside_by(tool, at->corners[k]) < 0;
        at->section = touched && tool->now.tears ? NONE : at->section;
        for (int k = 0; touched && k < 3; k++) {
            if (!inside[k] && !tool->now.tears)
                continue;
            TRY(own_corner(tool, &at->corners[k], &fresh));
            TRY(fresh ? press_vertex(tool, at->corners[k], tool->now.tears, inside[k]) : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

static dvec3 face_area(const skin_draft *mesh, const skin_face *own)
{
    return scale(area_normal(corner_of_face(mesh, own, 0)->rest, corner_of_face(mesh, own, 1)->rest,
                             corner_of_face(mesh, own, 2)->rest),
                 0.5);
}

// `kind` counts scratches, dents and tears from 0; `severity` is at most 1.
static void choose_mark(wearer *tool, const face_array *whole, random_stream *luck, int kind, double severity)
{
    const skin_face *at = whole->items;
    for (double left = tool->area * random_unit(luck);
         at + 1 < END_OF(*whole) && (left -= length(face_area(tool->mesh, at))) > 0;)
        at++;
    const dvec3 corners[3] = {corner_of_face(tool->mesh, at, 0)->rest,
                              corner_of_face(tool->mesh, at, 1)->rest,
                              corner_of_face(tool->mesh, at, 2)->rest};
    double size = sqrt(tool->area) * (0.06 + 0.06 * severity) * random_between(luck, 0.8, 1.25),
           second = random_between(luck, 0.1, 0.6);
    plane_axes axes = axes_from_normal(normalize_or(face_area(tool->mesh, at), unit_axis(1)));
    dvec2 heading = su_unit_circle(random_between(luck, 0, PI));
    axes.u = from_plane_coords(&axes, heading);
    axes.v = cross(axes.normal, axes.u);
    tool->now = (mark){point_in_triangle(corners, second, (0.9 - second) * random_unit(luck)), axes,
                       scale(kind == 0 ? (dvec3){1.9, 0.17, 0.8} : (dvec3){1.25, 1, 0.8}, size),
                       size * (kind == 0 ? 0.08 : 0.25), .tears = kind != 1};
    for (int i = 0; i < RAGS; i++)
        tool->now.rags[i] = kind == 2 ? random_between(luck, 0.9, 1.5) : 1;
}

// An edge is a border unless it is run once each way within one zone.
static sunder_result find_borders(wearer *tool)
{
    const skin_draft *mesh = tool->mesh;
    map zones = {0};
    TRY(map_reset(mesh->memory, &zones, 3 * (size_t)tool->faces.count));
    TRY(map_reset(mesh->memory, &tool->edges, 3 * (size_t)tool->faces.count));
    TRY(map_reset(mesh->memory, &tool->fixed, 3 * (size_t)tool->faces.count));
    for (size_t i = 0; i < 6 * (size_t)tool->faces.count; i++) {
        const skin_face *own = &tool->faces.items[i / 3 % tool->faces.count];
        uint32_t from = corner_of_face(mesh, own, (uint32_t)(i % 3))->point,
                 to = corner_of_face(mesh, own, (uint32_t)(i % 3 + 1))->point;
        if (i < 3 * (size_t)tool->faces.count) {
            map_at_or(&zones, pair_key(from, to), own->when.zone);
        } else if (map_get(&zones, pair_key(to, from)) != own->when.zone) {
            map_at_or(&tool->edges, pair_key(min_u32(from, to), max_u32(from, to)), 1);
            map_at_or(&tool->fixed, from, 1);
            map_at_or(&tool->fixed, to, 1);
        }
    }
    su_free(mesh->memory, zones.entries);
    return SUNDER_OK;
}

// The leader's skin on a site becomes its whole level, unless an artist has made that. Props are left out
// where there is other skin, and so stay as they are.
static sunder_result take_whole_level(bakery *work, uint32_t index, face_array *whole)
{
    bool authored = rule_of(work, index)->level_count;
    for (int kind = PATCH_SKIN; kind <= PATCH_PROP && !whole->count; kind++) {
        for (skin_face *at = work->mesh.faces.items; at < END_OF(work->mesh.faces); at++) {
            if (at->when.kind != kind || at->when.level ||
                (authored ? at->when.owner != index : at->when.owner != ANY_LEVEL || at->site != index))
                continue;
            at->when.owner = (uint16_t)index;
            TRY(PUSH(&work->scratch, whole, *at));
        }
    }
    return SUNDER_OK;
}

// Its caps at the whole level serve the generated ones too.
static sunder_result add_level(bakery *work, const face_array *faces, uint32_t index, uint32_t level)
{
    for (uint32_t i = 0, count = work->mesh.faces.count; i < count + faces->count; i++) {
        skin_face next = i < count ? work->mesh.faces.items[i] : faces->items[i - count];
        if (i < count && (next.when.owner != index || next.when.level || next.when.kind <= PATCH_PROP))
            continue;
        next.when.level = (uint8_t)level;
        TRY(PUSH(&work->scratch, &work->mesh.faces, next));
    }
    return SUNDER_OK;
}

static sunder_result wear_site(bakery *work, wearer *tool, uint32_t index)
{
    const sunder_bone_rule *rule = rule_of(work, index);
    random_stream luck = {work->made->settings.seed ^ su_hash_name(rule->bone)};
    face_array whole = {0};
    TRY(take_whole_level(work, index, &whole));
    tool->faces.count = 0;
    tool->area = 0;
    for (uint32_t i = 0; i < whole.count; i++) {
        tool->area += length(face_area(tool->mesh, &whole.items[i]));
        TRY(PUSH(&work->scratch, &tool->faces, whole.items[i]));
    }
    if (!whole.count && rule < work->rules.items + work->given_rules)
        WARN(work->context, "bone \"%s\" has no skin, so its generated levels show nothing", rule->bone);
    TRY(find_borders(tool));
    for (uint32_t level = 1; level <= rule->generated_levels; level++) {
        double severity = (double)level / rule->generated_levels;
        const int counts[3] = {level == 1 ? 4 : 1, severity > 0.4 ? 2 : 0,
                               severity > 0.9 ? 3 : severity > 0.5};
        for (int kind = 2; whole.count && tool->area > 0 && kind >= 0; kind--) {
            for (int i = 0; i < counts[kind]; i++) {
                choose_mark(tool, &whole, &luck, kind, severity);
                TRY(make_mark(tool));
            }
        }
        TRY(add_level(work, &tool->faces, index, max_u32(rule->level_count, 1) - 1 + level));
    }
    return SUNDER_OK;
}

sunder_result su_wear_levels(bakery *work)
{
    wearer tool = {.mesh = &work->mesh};
    for (uint32_t i = 0; i < work->made->sites.count; i++)
        TRY(rule_of(work, i)->generated_levels ? wear_site(work, &tool, i) : SUNDER_OK);
    return SUNDER_OK;
}
