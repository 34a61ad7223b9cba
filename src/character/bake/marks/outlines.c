// Measures a mark's outlines, and splits faces along them.
#include "character/bake/marks/marks.h"

// A face is not split nearer to its border than this fraction.
#define MIN_SPLIT_FRACTION 0.002

// How far a split may lie off the outline, in a mark's widths.
#define FRAY 0.12
// A vertex this near, in the same units, serves in place of a split.
#define SNAP_DISTANCE 0.22

static dvec3 in_plane(dvec2 point)
{
    return (dvec3){point.x, point.y, 0};
}

mark_outline su_widen_outline(const mark_outline *outline, double margin, random_stream *rng)
{
    mark_outline wider;
    for (uint32_t i = 0; i < MARK_CORNERS; i++) {
        dvec2 outward = su_unit_circle(2 * PI * i / MARK_CORNERS);
        double step = margin * (i % 2 ? random_between(rng, 0.35, 0.7) : random_between(rng, 0.6, 1));
        wider.corners[i] =
            (dvec2){outline->corners[i].x + step * outward.x, outline->corners[i].y + step * outward.y};
    }
    return wider;
}

double su_outline_distance(const mark_outline *outline, dvec2 point, uint32_t *corner)
{
    double least = DBL_MAX;
    bool is_inside = false;
    for (uint32_t i = 0; i < MARK_CORNERS; i++) {
        dvec2 from = outline->corners[i], to = outline->corners[(i + 1) % MARK_CORNERS];
        dvec3 side = sub(in_plane(to), in_plane(from)), offset = sub(in_plane(point), in_plane(from));
        double along = nearest_segment_fraction(offset, splat(0), side),
               distance = distance_squared(offset, scale(side, along));
        *corner = distance < least ? (i + (along > 0.5)) % MARK_CORNERS : *corner;
        least = minimum(least, distance);
        is_inside ^=
            (from.y > point.y) != (to.y > point.y) && (orient2d(from, to, point) > 0) == (to.y > from.y);
    }
    return is_inside ? -sqrt(least) : sqrt(least);
}

// One side of an outline.
typedef struct outline_side {
    const marked_skin *skin;
    const damage_mark *mark;
    dvec2 from, to;
} outline_side;

static double split_at_side(const void *data, uint32_t from, uint32_t to)
{
    const outline_side *side = data;
    const unpacked_vertex *vertices = side->skin->mesh->vertices.items;
    dvec3 start = to_mark_space(side->mark, vertices[from].rest),
          end = to_mark_space(side->mark, vertices[to].rest);
    dvec2 a = {start.x, start.y}, b = {end.x, end.y};
    double before = orient2d(side->from, side->to, a), after = orient2d(side->from, side->to, b);
    if (before * after >= 0 || orient2d(a, b, side->from) * orient2d(a, b, side->to) > 0)
        return 0;
    double fraction = before / (before - after);
    bool splits =
        minimum(fraction, 1 - fraction) * length(sub(end, start)) > SNAP_DISTANCE * side->mark->radii.y &&
        lerp(start, end, fraction).z > side->mark->floor && !is_shared_edge(side->skin, from, to);
    if (!splits)
        return 0;
    // Straying from the side frays it at no cost in vertices.
    double room =
        minimum(FRAY * side->mark->radii.y / length(sub(end, start)), minimum(fraction, 1 - fraction) / 2);
    return fraction + room * random_between(&(random_stream){hash_point(add(start, end))}, -1, 1);
}

// Splits a face in three at a point of the mark's plane, if it covers that point.
static sunder_result split_face_at_point(skin_mesh *mesh, const damage_mark *mark, dvec2 point,
                                         face_array *faces, uint32_t index)
{
    const skin_face whole = faces->items[index];
    dvec2 corners[3];
    double weights[3], height = 0, total = 0;
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = to_plane_coords(&mark->axes, sub(face_vertex(mesh, &whole, k)->rest, mark->centre));
    for (uint32_t k = 0; k < 3; k++)
        total += weights[k] = orient2d(corners[(k + 1) % 3], corners[(k + 2) % 3], point);
    for (uint32_t k = 0; k < 3; k++) {
        if (total == 0 || !((weights[k] /= total) > MIN_SPLIT_FRACTION) ||
            distance_squared(in_plane(corners[k]), in_plane(point)) < square(SNAP_DISTANCE * mark->radii.y))
            return SUNDER_OK;
        height += weights[k] * to_mark_space(mark, face_vertex(mesh, &whole, k)->rest).z;
    }
    if (height <= mark->floor)
        return SUNDER_OK;
    uint32_t middle;
    TRY(su_add_skin_vertex_between(mesh, whole.corners[0], whole.corners[1],
                                   weights[1] / (weights[0] + weights[1]), &middle));
    TRY(su_add_skin_vertex_between(mesh, middle, whole.corners[2], weights[2], &middle));
    faces->items[index].corners[0] = middle;
    for (uint32_t k = 1; k < 3; k++) {
        skin_face part = whole;
        part.corners[k] = middle;
        TRY(PUSH(mesh->memory, faces, part));
    }
    return SUNDER_OK;
}

sunder_result su_split_at_outline(marked_skin *skin, const damage_mark *mark, const mark_outline *outline,
                                  face_array *faces)
{
    for (uint32_t i = 0; i < MARK_CORNERS; i++)
        for (uint32_t k = 0, count = faces->count; k < count; k++)
            TRY(split_face_at_point(skin->mesh, mark, outline->corners[i], faces, k));
    for (uint32_t i = 0; i < MARK_CORNERS; i++) {
        const outline_side side = {skin, mark, outline->corners[i], outline->corners[(i + 1) % MARK_CORNERS]};
        TRY(su_split_edges(skin->mesh, faces, split_at_side, &side));
    }
    return SUNDER_OK;
}
