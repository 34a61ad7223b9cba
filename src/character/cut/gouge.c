// Takes a wound out of the skin. It is the cell of a site at its centre among that site's mirror images in
// its faces. The cuts between those others are healed again.
#include "character/cut/clipping.h"
#include "character/cut/reach.h"

#include "geometry/polygon.h"

enum {
    ROUND_FACES = 128,
    SHARP_FACES = 40
};
// With its faces this far out, a cell has the volume of the shape that it stands for.
#define FACE_DISTANCE 0.992
// Keeps more than three faces from meeting in a point.
#define JITTER 0.004
#define GOLDEN_TURN 0.3819660112501051
// Only the two faces of a sheet come nearer to each other than this.
#define TOLERANCE 1e-9

// In the core's radii.
#define LEAST_RIM 0.05

typedef struct gouger {
    clipping clip;
    const scar *wound;
    bool *on_wall; // For each point.
    bool *changes; // For each of the solid's triangles.
    map splits;
} gouger;

static uint32_t place_wound_sites(const scar *wound, dvec3 *sites)
{
    bool sharp = wound->sharpness > 0;
    uint32_t count = sharp ? SHARP_FACES : ROUND_FACES;
    random_stream luck = {0};
    sites[0] = splat(0);
    for (uint32_t i = 0; i < count; i++) {
        double turns = sharp ? (double)i / count : i * GOLDEN_TURN, height = 1 - (2 * i + 1.0) / count;
        dvec2 around = su_unit_circle(2 * PI * (turns - floor(turns)));
        double width = sqrt(1 - square(height));
        dvec3 foot = sharp ? (dvec3){around.x / 2, i % 2 - 0.5, around.y / 2}
                           : (dvec3){width * around.x, height, width * around.y};
        sites[i + 1] = scale(foot, 2 * (FACE_DISTANCE + random_between(&luck, -JITTER, JITTER)));
    }
    return count + 1;
}

static sunder_result load_clan(clipping *clip, const uint32_t *vertex_bodies, const affine *placed)
{
    uint32_t *bodies;
    TRY(ALLOCATE(clip->work->memory, bodies, clip->shreds.count));
    TRY(su_pair_edges(clip, false));
    for (uint32_t i = 0; i < 3 * clip->shreds.count; i++) {
        REQUIRE(clip->work->context, clip->solid.twins.items[i] != NONE,
                "the skin around the wound cannot be closed");
        bodies[i / 3] = vertex_bodies[vertex_of_corner(clip, i)];
    }
    return su_load_solid(clip, bodies, placed, TOLERANCE);
}

static sunder_result find_changes(gouger *tool)
{
    const dissection *parts = &tool->clip.parts;
    arena *memory = tool->clip.work->memory;
    TRY(ALLOCATE_ZERO(memory, tool->on_wall, next_point_id(parts)));
    TRY(ALLOCATE_ZERO(memory, tool->changes, tool->clip.shreds.count));
    for (const cell_piece *part = parts->pieces.items; part < END_OF(parts->pieces); part++) {
        for (uint32_t i = 0; part->site == 0 && i < part->facet_count; i++) {
            const facet *own = &facets_of(parts, part)[i];
            for (int k = 0; k < 3; k++)
                tool->on_wall[own->points[k]] = true;
            if (!cap_of(parts, own))
                tool->changes[own->source] = true;
        }
    }
    for (const cut_point *made = parts->points.items; made < END_OF(parts->points); made++)
        if (made->half_edge != NONE && tool->on_wall[made->merged])
            tool->changes[made->half_edge / 3] =
                tool->changes[parts->solid->twins.items[made->half_edge] / 3] = true;
    return SUNDER_OK;
}

// Joins what the outer cells have of a triangle, without the points that only part them from each other.
static sunder_result mend_triangle(gouger *tool, const key_value *facets, uint32_t count)
{
    clipping *clip = &tool->clip;
    carving *work = clip->work;
    uint32_t triangle = (uint32_t)facets->key, corners[3];
    const solid_triangle *source = &clip->solid.triangles.items[triangle];
    plane_axes axes =
        axes_from_normal(normalize_or(triangle_normal(clip->solid.positions.items, source), unit_axis(1)));
    TRY(su_begin_border(&work->border));
    for (uint32_t i = 0; i < 3 * count; i++) {
        const uint32_t *points = clip->parts.facets.items[facets[i / 3].value].points;
        TRY(su_add_border_edge(&work->border, points[i % 3], points[(i + 1) % 3], points[i % 3]));
    }
    TRY(su_chain_border(&work->border));
    polygon_begin(&work->polygon);
    for (uint32_t loop = 0; loop < work->border.ends.count; loop++) {
        TRY(polygon_begin_loop(&work->polygon));
        for (uint32_t i = loop_start(&work->border, loop); i < work->border.ends.items[loop]; i++) {
            uint32_t point = work->border.labels.items[i];
            if (tool->on_wall[point] || point == source->vertices[0] || point == source->vertices[1] ||
                point == source->vertices[2])
                TRY(polygon_add_point(&work->polygon,
                                      to_plane_coords(&axes, point_position(&clip->parts, point)), point));
        }
    }
    TRY(su_triangulate(&work->polygon, 1e-6));
    for (uint32_t i = 0; i < work->polygon.indices.count; i++) {
        TRY(su_surface_vertex(clip, work->polygon.indices.items[i], triangle, 0, &corners[i % 3]));
        TRY(i % 3 == 2 ? add_shred(work, corners[0], corners[1], corners[2],
                                   work->shreds.items[clip->shreds.items[triangle]].section)
                       : SUNDER_OK);
    }
    return SUNDER_OK;
}

static sunder_result mend_surface(gouger *tool)
{
    const dissection *parts = &tool->clip.parts;
    carving *work = tool->clip.work;
    key_value_array outside = {0};
    for (const cell_piece *part = parts->pieces.items; part < END_OF(parts->pieces); part++)
        for (uint32_t i = part->first_facet; part->site && i < part->first_facet + part->facet_count; i++)
            if (!cap_of(parts, &parts->facets.items[i]) && tool->changes[parts->facets.items[i].source])
                TRY(PUSH(work->memory, &outside, (key_value){parts->facets.items[i].source, i}));
    TRY(su_sort(work->memory, outside.items, outside.count));
    for (uint32_t first = 0, end; first < outside.count; first = end) {
        end = run_end(outside.items, outside.count, first);
        TRY(mend_triangle(tool, outside.items + first, end - first));
    }
    for (uint32_t i = 0; i < tool->clip.shreds.count; i++)
        if (tool->changes[i])
            su_cut_shred(work, tool->clip.shreds.items[i]);
    return SUNDER_OK;
}

// A round wound is shaded smoothly, and a slash face by face.
static sunder_result add_wall(gouger *tool, const facet *own, const cell_piece *part, bool is_core)
{
    clipping *clip = &tool->clip;
    matrix normals = normal_matrix(clip->placed.linear);
    dvec3 flat = cap_of(&clip->parts, own)->normal;
    uint32_t corners[3];
    bool sharp = tool->wound->sharpness > 0;
    for (int k = 0; k < 3; k++) {
        dvec3 point = point_position(&clip->parts, own->points[k]),
              inward = sharp ? scale(flat, dot(flat, point) > 0 ? -1 : 1) : negate(point);
        plane_axes facing = axes_from_normal(normalize_or(matrix_apply(&normals, inward), unit_axis(1)));
        uint32_t variant = 2 * (sharp ? own->source & ~CAP_SOURCE : 0) + is_core;
        TRY(su_wall_vertex(clip, own->points[k], part, 0, variant, &facing, &corners[2 - k]));
    }
    return add_shred(clip->work, corners[0], corners[1], corners[2],
                     su_section_for(clip->work, is_core ? SUNDER_CORE : SUNDER_INTERIOR));
}

// Below 0 in the core. The rim stays outside, so that no edge of the skin is split.
static double height_over_core(const gouger *tool, uint32_t point)
{
    const cut_point *made = cut_point_of(&tool->clip.parts, point);
    double height = length(affine_point(&tool->wound->to_core, point_position(&tool->clip.parts, point))) - 1;
    return made && made->cells[3] != NONE ? height : maximum(height, LEAST_RIM);
}

// The point at which an edge leaves the core.
static sunder_result split_at_core(gouger *tool, uint32_t a, uint32_t b, uint32_t *point)
{
    dissection *parts = &tool->clip.parts;
    if (a > b)
        SWAP(uint32_t, a, b);
    TRY(map_reserve(parts->memory, &tool->splits, 1));
    if ((*point = *map_at_or(&tool->splits, pair_key(a, b), next_point_id(parts))) < next_point_id(parts))
        return SUNDER_OK;
    double from = height_over_core(tool, a), to = height_over_core(tool, b);
    dvec3 position =
        lerp(point_position(parts, a), point_position(parts, b), clamp(from / (from - to), 0.02, 0.98));
    TRY(PUSH(parts->memory, &parts->points, (cut_point){.position = position}));
    return PUSH(parts->memory, &tool->clip.stations, NEW_STATION);
}

static sunder_result add_layers(gouger *tool, const facet *own, const cell_piece *part)
{
    bool deep[3];
    for (int k = 0; k < 3; k++)
        deep[k] = height_over_core(tool, own->points[k]) < 0;
    if (deep[0] == deep[1] && deep[0] == deep[2])
        return add_wall(tool, own, part, deep[0]);
    int lone = deep[0] == deep[1] ? 2 : deep[0] == deep[2];
    uint32_t tip = own->points[lone], next = own->points[(lone + 1) % 3], last = own->points[(lone + 2) % 3],
             out, back;
    TRY(split_at_core(tool, tip, next, &out));
    TRY(split_at_core(tool, last, tip, &back));
    TRY(add_wall(tool, &(facet){{tip, out, back}, own->source}, part, deep[lone]));
    TRY(add_wall(tool, &(facet){{out, next, last}, own->source}, part, !deep[lone]));
    return add_wall(tool, &(facet){{out, last, back}, own->source}, part, !deep[lone]);
}

static sunder_result gouge_clan(carving *work, index_array members, const uint32_t *bodies,
                                const affine *placed, const scar *wound)
{
    gouger tool = {.clip = {.work = work, .shreds = members}, .wound = wound};
    const dissection *parts = &tool.clip.parts;
    dvec3 sites[ROUND_FACES + 1];
    TRY(load_clan(&tool.clip, bodies, placed));
    box *bounds = &tool.clip.solid.lots.items->bounds;
    *bounds = box_union(*bounds, (box){splat(-2), splat(2)});
    TRY(su_clip_solid(&tool.clip, sites, place_wound_sites(wound, sites)));
    TRY(find_changes(&tool));
    TRY(mend_surface(&tool));
    for (const cell_piece *part = parts->pieces.items; part < END_OF(parts->pieces); part++) {
        for (uint32_t i = 0; part->site == 0 && i < part->facet_count; i++) {
            const facet *own = &facets_of(parts, part)[i];
            TRY(cap_of(parts, own) ? add_layers(&tool, own, part) : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

sunder_result su_gouge(carving *work, const affine *placed, const scar *wound)
{
    wound_reach found;
    TRY(su_find_reach(work, placed, &found));
    for (uint32_t i = 0; i < found.clan_count; i++)
        TRY(found.clans[i].count ? gouge_clan(work, found.clans[i], found.bodies, placed, wound) : SUNDER_OK);
    for (uint32_t i = found.first_stopper; i < found.end_stopper; i++)
        work->shreds.items[i].section = NONE;
    su_drop_unused_fillings(work);
    return SUNDER_OK;
}
