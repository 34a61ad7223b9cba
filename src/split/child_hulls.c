// Each child takes the part of a bond's outline that lies in its hulls. The outline is first pushed a little
// into the parent, where the hulls cross it squarely and so divide it without overlap.
#include "split/split_job.h"

#include "geometry/polygon.h"

// The depths to try, as fractions of the parent's size. Rough, curved or distant faces need the deeper ones.
static const double DEPTHS[] = {1e-5, 1e-3, 0.01, 0.04, 0.15};

// A depth is accepted if the hulls cover this fraction of the bond's area.
#define MIN_COVERAGE 0.9

// A part below this fraction of the bond's area is rounding error.
#define MIN_PART_AREA 1e-4

// Normals with a cosine above this are of one face.
#define COPLANAR (1 - 1e-9)

typedef struct hull_plane {
    dvec3 normal, point;
} hull_plane;

typedef struct child_hull {
    uint32_t chunk, first_plane, end_plane;
    box bounds;
} child_hull;

// Adds a hull as planes. A thin triangle has a poor normal, so each plane is moved to touch the hull.
static sunder_result add_child_hull(child_hulls *children, uint32_t chunk, const sunder_collider *hull,
                                    const transform *placement)
{
    child_hull added = {chunk, children->planes.count, children->planes.count, empty_box()};
    TRY(RESERVE(children->scratch, &children->planes, hull->index_count / 3));
    hull_plane *planes = children->planes.items;
    for (uint32_t k = 0; k < hull->index_count; k += 3) {
        dvec3 local_normal = hull_normal(hull, k), normal = rotate(placement->rotation, local_normal);
        uint32_t twin = added.first_plane;
        while (twin < added.end_plane && dot(planes[twin].normal, normal) < COPLANAR)
            twin++;
        if (twin == added.end_plane)
            planes[added.end_plane++] =
                (hull_plane){normal, add_scaled(placement->position, normal,
                                                placement->scale * hull_support(hull, local_normal))};
    }
    for (uint32_t k = 0; k < hull->vertex_count; k++)
        added.bounds = box_including(added.bounds, transform_point(placement, to_dvec3(hull->vertices[k])));
    children->planes.count = added.end_plane;
    return PUSH(children->scratch, &children->hulls, added);
}

sunder_result su_build_child_hulls(child_hulls *children, const sunder_breakable *pieces,
                                   const transform *placement)
{
    for (chunk_shape child = {pieces, 0, *placement}; child.chunk < pieces->chunks.count; child.chunk++) {
        transform child_placement = *placement;
        child_placement.position = transform_point(placement, chunk_of_shape(&child)->centre);
        FOR_HULLS (hull, &child)
            TRY(add_child_hull(children, children->first_chunk + child.chunk, hull, &child_placement));
    }
    return SUNDER_OK;
}

// A bond's outline, pushed some depth into the parent.
typedef struct offset_outline {
    plane_axes axes;
    dvec3 origin;
    convex_polygon outline;
    box bounds;
} offset_outline;

static offset_outline push_outline_inward(const child_hulls *children, const sunder_bond *bond, double depth)
{
    dvec3 normal = normalize_or(to_dvec3(bond->normal), unit_axis(1));
    double inward = (bond->a == children->parent ? -depth : depth) * children->size;
    offset_outline pushed = {axes_from_normal(normal), add_scaled(bond->centroid, normal, inward),
                             .outline.count = bond->outline_count};
    for (uint32_t i = 0; i < bond->outline_count; i++)
        pushed.outline.points[i] = add(pushed.origin, to_dvec3(bond->outline[i]));
    pushed.bounds = box_of_points(pushed.outline.points, pushed.outline.count);
    return pushed;
}

// Clips the outline by one hull. Adds the result to `area`, and its corners to `children->corners`.
static sunder_result clip_to_hull(child_hulls *children, const offset_outline *pushed, const child_hull *hull,
                                  moments *area)
{
    if (!boxes_overlap(hull->bounds, pushed->bounds))
        return SUNDER_OK;
    convex_polygon part = pushed->outline;
    for (uint32_t i = hull->first_plane; part.count && i < hull->end_plane; i++)
        su_clip_polygon(&part, children->planes.items[i].normal, children->planes.items[i].point);
    dvec3 *points = part.points;
    for (uint32_t i = 0; i < part.count; i++) {
        points[i] = sub(points[i], pushed->origin);
        TRY(PUSH(children->scratch, &children->corners, to_plane_coords(&pushed->axes, points[i])));
        if (i >= 2)
            add_triangle(area, points[0], points[i - 1], points[i],
                         length(area_normal(points[0], points[i - 1], points[i])) / 2);
    }
    return SUNDER_OK;
}

static patch_bond reassign_bond_to_child(const child_hulls *children, patch_bond whole, uint32_t child)
{
    *(whole.bond.a == children->parent ? &whole.bond.a : &whole.bond.b) = child;
    return whole;
}

// Appends one child's part of a bond, with this area and the convex outline of the listed corners.
static sunder_result add_bond_part(child_hulls *children, const offset_outline *pushed, patch_bond part,
                                   moments area, patch_bond_array *parts)
{
    TRY(su_convex_hull_2d(children->scratch, &children->corners, &children->order, 0,
                          SUNDER_MAX_OUTLINE_POINTS));
    sunder_bond *bond = &part.bond;
    bond->centroid = add(bond->centroid, centroid_of(area));
    bond->second_moments = central_moments(area);
    bond->area = area.measure;
    bond->outline_count = children->corners.count;
    for (uint32_t i = 0; i < bond->outline_count; i++)
        bond->outline[i] =
            to_vec3(sub(from_plane_coords(&pushed->axes, children->corners.items[i]), centroid_of(area)));
    return PUSH(children->scratch, parts, part);
}

// Appends each child's part of a bond. `covered` gets their total area.
static sunder_result divide_bond_at_depth(child_hulls *children, const patch_bond *whole, double depth,
                                          patch_bond_array *parts, double *covered)
{
    offset_outline pushed = push_outline_inward(children, &whole->bond, depth);
    *covered = 0;
    for (const child_hull *hull = children->hulls.items, *end = END_OF(children->hulls); hull < end;) {
        uint32_t child = hull->chunk;
        moments area = {0};
        for (children->corners.count = 0; hull < end && hull->chunk == child; hull++)
            TRY(clip_to_hull(children, &pushed, hull, &area));
        if (!(area.measure > maximum(MIN_PART_AREA * whole->bond.area, FLT_MIN)))
            continue;
        TRY(add_bond_part(children, &pushed, reassign_bond_to_child(children, *whole, child), area, parts));
        *covered += area.measure;
    }
    return SUNDER_OK;
}

static uint32_t nearest_child(const child_hulls *children, dvec3 point)
{
    const child_hull *nearest = children->hulls.items;
    box query = {point, point};
    for (const child_hull *hull = nearest; hull < END_OF(children->hulls); hull++)
        nearest = box_distance_squared(hull->bounds, query) < box_distance_squared(nearest->bounds, query)
                      ? hull
                      : nearest;
    return nearest->chunk;
}

sunder_result su_divide_bond(child_hulls *children, patch_bond whole, patch_bond_array *parts)
{
    uint32_t first = parts->count;
    double covered = 0, best_coverage = 0, best = DEPTHS[0];
    for (size_t i = 0; i <= COUNT_OF(DEPTHS) && covered < MIN_COVERAGE * whole.bond.area; i++) {
        double depth = i < COUNT_OF(DEPTHS) ? DEPTHS[i] : best;
        parts->count = first;
        TRY(divide_bond_at_depth(children, &whole, depth, parts, &covered));
        best = MIN_COVERAGE * covered > best_coverage ? depth : best;
        best_coverage = best == depth ? covered : best_coverage;
    }
    if (parts->count == first)
        return PUSH(children->scratch, parts,
                    reassign_bond_to_child(children, whole, nearest_child(children, whole.bond.centroid)));
    for (patch_bond *part = parts->items + first; part < END_OF(*parts); part++) {
        double factor = whole.bond.area / covered;
        part->bond.area = maximum(part->bond.area * factor, FLT_MIN);
        part->bond.second_moments = tensor_add_scaled((tensor){0}, part->bond.second_moments, factor);
    }
    return SUNDER_OK;
}
