// Each child takes the part of a bond's outline that lies in its hulls. The outline is first pushed a little
// way into the parent, where the hulls meet it squarely and so share it without overlap.
#include "split/child_hulls.h"

#include "geometry/polygon.h"

// How far it is pushed, as shares of the parent's size. Faces that are rough, curved or across a gap need the
// later ones.
static const double DEPTHS[] = {1e-5, 1e-3, 0.01, 0.04, 0.15};

// A depth will do if the hulls cover this share of the bond's area.
#define ENOUGH_COVER 0.9

// A part below this share of the whole is rounding.
#define LEAST_PART 1e-4

// Normals with a cosine above this are of one face.
#define COPLANAR (1 - 1e-9)

typedef struct hull_plane {
    dvec3 normal, point;
} hull_plane;

typedef struct heir_hull {
    uint32_t chunk, first_plane, end_plane;
    box bounds;
} heir_hull;

// A thin triangle has a poor normal, so each plane is put where it touches the hull.
static sunder_result add_hull(heirs *children, uint32_t chunk, const sunder_collider *hull,
                              const transform *at)
{
    heir_hull made = {chunk, children->planes.count, children->planes.count, empty_box()};
    TRY(RESERVE(children->scratch, &children->planes, hull->index_count / 3));
    hull_plane *planes = children->planes.items;
    for (uint32_t k = 0; k < hull->index_count; k += 3) {
        dvec3 own = hull_normal(hull, k), normal = rotate(at->rotation, own);
        uint32_t twin = made.first_plane;
        while (twin < made.end_plane && dot(planes[twin].normal, normal) < COPLANAR)
            twin++;
        if (twin == made.end_plane)
            planes[made.end_plane++] =
                (hull_plane){normal, add_scaled(at->position, normal, at->scale * hull_reach(hull, own))};
    }
    for (uint32_t k = 0; k < hull->vertex_count; k++)
        made.bounds = box_including(made.bounds, transform_point(at, to_dvec3(hull->vertices[k])));
    children->planes.count = made.end_plane;
    return PUSH(children->scratch, &children->hulls, made);
}

sunder_result su_list_heirs(heirs *children, const sunder_breakable *pieces, const transform *placement)
{
    for (chunk_shape child = {pieces, 0, *placement}; child.chunk < pieces->chunks.count; child.chunk++) {
        transform at = *placement;
        at.position = transform_point(placement, chunk_of_shape(&child)->centre);
        FOR_HULLS (hull, &child)
            TRY(add_hull(children, children->first_chunk + child.chunk, hull, &at));
    }
    return SUNDER_OK;
}

// A bond's outline, at some depth.
typedef struct probe {
    plane_axes axes;
    dvec3 origin;
    convex_polygon outline;
    box bounds;
} probe;

static probe probe_at(const heirs *children, const sunder_bond *bond, double depth)
{
    dvec3 normal = normalize_or(to_dvec3(bond->normal), unit_axis(1));
    double inward = (bond->a == children->parent ? -depth : depth) * children->size;
    probe made = {axes_from_normal(normal), add_scaled(bond->centroid, normal, inward),
                  .outline.count = bond->outline_count};
    for (uint32_t i = 0; i < bond->outline_count; i++)
        made.outline.points[i] = add(made.origin, to_dvec3(bond->outline[i]));
    made.bounds = box_of_points(made.outline.points, made.outline.count);
    return made;
}

// Adds what lies in one hull to `area`, and its corners to the list.
static sunder_result clip_to_hull(heirs *children, const probe *at, const heir_hull *hull, moments *area)
{
    if (!boxes_overlap(hull->bounds, at->bounds))
        return SUNDER_OK;
    convex_polygon part = at->outline;
    for (uint32_t i = hull->first_plane; part.count && i < hull->end_plane; i++)
        su_clip_polygon(&part, children->planes.items[i].normal, children->planes.items[i].point);
    dvec3 *points = part.points;
    for (uint32_t i = 0; i < part.count; i++) {
        points[i] = sub(points[i], at->origin);
        TRY(PUSH(children->scratch, &children->corners, to_plane_coords(&at->axes, points[i])));
        if (i >= 2)
            add_triangle(area, points[0], points[i - 1], points[i],
                         length(area_normal(points[0], points[i - 1], points[i])) / 2);
    }
    return SUNDER_OK;
}

static new_bond left_to(const heirs *children, new_bond whole, uint32_t child)
{
    *(whole.bond.a == children->parent ? &whole.bond.a : &whole.bond.b) = child;
    return whole;
}

static sunder_result add_part(heirs *children, const probe *at, new_bond part, moments area,
                              new_bond_array *parts)
{
    TRY(su_convex_outline(children->scratch, &children->corners, &children->order, 0,
                          SUNDER_MAX_OUTLINE_POINTS));
    sunder_bond *bond = &part.bond;
    bond->centroid = add(bond->centroid, centroid_of(area));
    bond->second_moments = central_moments(area);
    bond->area = area.measure;
    bond->outline_count = children->corners.count;
    for (uint32_t i = 0; i < bond->outline_count; i++)
        bond->outline[i] =
            to_vec3(sub(from_plane_coords(&at->axes, children->corners.items[i]), centroid_of(area)));
    return PUSH(children->scratch, parts, part);
}

static sunder_result add_parts(heirs *children, const new_bond *whole, double depth, new_bond_array *parts,
                               double *covered)
{
    probe at = probe_at(children, &whole->bond, depth);
    *covered = 0;
    for (const heir_hull *hull = children->hulls.items, *end = END_OF(children->hulls); hull < end;) {
        uint32_t child = hull->chunk;
        moments area = {0};
        for (children->corners.count = 0; hull < end && hull->chunk == child; hull++)
            TRY(clip_to_hull(children, &at, hull, &area));
        if (!(area.measure > maximum(LEAST_PART * whole->bond.area, FLT_MIN)))
            continue;
        TRY(add_part(children, &at, left_to(children, *whole, child), area, parts));
        *covered += area.measure;
    }
    return SUNDER_OK;
}

static uint32_t nearest_heir(const heirs *children, dvec3 point)
{
    const heir_hull *nearest = children->hulls.items;
    box spot = {point, point};
    for (const heir_hull *hull = nearest; hull < END_OF(children->hulls); hull++)
        nearest = box_distance_squared(hull->bounds, spot) < box_distance_squared(nearest->bounds, spot)
                      ? hull
                      : nearest;
    return nearest->chunk;
}

sunder_result su_divide_bond(heirs *children, new_bond whole, new_bond_array *parts)
{
    uint32_t first = parts->count;
    double covered = 0, most = 0, best = DEPTHS[0];
    for (size_t i = 0; i <= COUNT_OF(DEPTHS) && covered < ENOUGH_COVER * whole.bond.area; i++) {
        double depth = i < COUNT_OF(DEPTHS) ? DEPTHS[i] : best;
        parts->count = first;
        TRY(add_parts(children, &whole, depth, parts, &covered));
        best = ENOUGH_COVER * covered > most ? depth : best;
        most = best == depth ? covered : most;
    }
    if (parts->count == first)
        return PUSH(children->scratch, parts,
                    left_to(children, whole, nearest_heir(children, whole.bond.centroid)));
    for (new_bond *part = parts->items + first; part < END_OF(*parts); part++) {
        double factor = whole.bond.area / covered;
        part->bond.area = maximum(part->bond.area * factor, FLT_MIN);
        part->bond.second_moments = tensor_add_scaled((tensor){0}, part->bond.second_moments, factor);
    }
    return SUNDER_OK;
}
