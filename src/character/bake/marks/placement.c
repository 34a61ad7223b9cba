// Chooses where a mark goes, by trying random places on one side of a site.
#include "character/bake/layer_probe.h"
#include "character/bake/marks/marks.h"

#define MARK_TRIES 14

// A place is probed at its centre, and at this many times its radii.
#define PROBE_REACH 1.2

// The proportions of each mark_kind.
static const struct mark_proportions {
    double length, width;         // Its radii, as fractions of the site's extents along them.
    double max_length, max_width; // As fractions of the character's size.
    double depth;                 // As a fraction of its width.
    double tilt;                  // The most that it is rotated, in radians.
    double max_aspect;            // Of its length to its width, on a short site.
} MARK_PROPORTIONS[] = {{0.4, 0.2, 0.06, 0.016, 1, 0.55, 3.6},
                        {0.26, 0.28, 0.04, 0.028, 0.7, 0.5, 1.7},
                        {0.33, 0.33, 0.066, 0.046, 0.8, 0.12, 2}};

// A site that is a band round the body, as on a spine, gives this fraction of its height to a mark's width.
#define SHORT_SITE_WIDTH 0.4

// Where a place is bad, these add to its cost.
#define MISS_COST 4.0
#define HAIR_COST 1.5
#define OVERLAP_COST 2.0
#define HIDDEN_COST 2.0
#define HAT_COST 4.0
#define GOOD_COST 1.0 // The search ends at a place that costs no more.
#define MAX_OPTIONAL_COST 5.0

// An optional mark is at least this fraction of the greatest size of its kind.
#define MIN_OPTIONAL_SIZE 0.5

// One side of a site.
typedef struct site_view {
    plane_axes axes; // `u` is along the longer extent.
    box bounds;      // In those axes.
    bool is_long;    // That extent is along the bone.
} site_view;

// The rectangle with the same mean and spread as the faces that are seen along the normal. What may stand far
// out from the body, such as a shield or long hair, counts for less, and a hat for nearly nothing.
static box spread_of_faces(const marked_skin *skin, const plane_axes *axes, bool is_head)
{
    static const double WEIGHTS[2][COVERING_KINDS] = {{1, 0.01, 0.6, 0.15}, {1, 0.002, 0.02, 0.02}};
    dvec3 origin = face_vertex(skin->mesh, skin->faces.items, 0)->rest, mean = splat(0), squares = splat(0);
    double total = DBL_MIN;
    for (const skin_face *face = skin->faces.items; face < END_OF(skin->faces); face++) {
        double weight = WEIGHTS[is_head][solid_covering(face->covering)] *
                        maximum(dot(face_area_vector(skin->mesh, face), axes->normal), 0);
        // The middles of its edges integrate a square over a triangle exactly.
        for (uint32_t k = 0; weight > 0 && k < 3; k++) {
            dvec3 middle =
                lerp(face_vertex(skin->mesh, face, k)->rest, face_vertex(skin->mesh, face, k + 1)->rest, 0.5);
            middle = to_axes_coords(axes, sub(middle, origin));
            mean = add_scaled(mean, middle, weight);
            squares = add_scaled(squares, mul(middle, middle), weight);
            total += weight;
        }
    }
    mean = scale(mean, 1 / total);
    dvec3 variance = absolute(sub(scale(squares, 1 / total), mul(mean, mean))),
          half = {sqrt(3 * variance.x), sqrt(3 * variance.y), 0};
    mean = add(mean, to_axes_coords(axes, origin));
    return (box){sub(mean, half), add(mean, half)};
}

// A site whose bone points forward has its front where it is broadest: a foot on top, and an animal on its
// flank.
static dvec3 front_of_site(const marked_skin *skin, dvec3 axis)
{
    bool points_forward = fabs(dot(axis, skin->forward)) > 0.75;
    dvec3 front = normalize_or(project_on_plane(points_forward ? unit_axis(1) : skin->forward, axis),
                               axes_from_normal(axis).u),
          flank = cross(front, axis);
    bool is_tall = points_forward &&
                   box_extent(spread_of_faces(skin, &(plane_axes){axis, negate(front), flank}, false)).y >
                       box_extent(spread_of_faces(skin, &(plane_axes){axis, flank, front}, false)).y;
    return is_tall ? flank : front;
}

static site_view view_site(const marked_skin *skin, const mark_request *request)
{
    dvec3 axis = request->is_head ? unit_axis(1) : request->axis, front = front_of_site(skin, axis);
    dvec2 around = su_unit_circle(request->angle);
    site_view view = {
        .axes = {.u = axis, .normal = add(scale(front, around.x), scale(cross(axis, front), around.y))}};
    view.axes.v = cross(view.axes.normal, axis);
    dvec3 extent = box_extent(spread_of_faces(skin, &view.axes, request->is_head));
    view.is_long = extent.x > extent.y;
    view.axes.u = view.is_long ? axis : view.axes.v;
    view.axes.v = cross(view.axes.normal, view.axes.u);
    view.bounds = spread_of_faces(skin, &view.axes, request->is_head);
    return view;
}

// Adds crossings with one list of faces. Those of another site than the mark's have NONE for their face.
static void probe_faces(const marked_skin *skin, const face_array *faces, ray_bundle *bundle)
{
    for (uint32_t i = 0; i < faces->count; i++) {
        dvec3 corners[3];
        load_face_corners(skin->mesh, &faces->items[i], corners);
        su_cross_triangle(bundle, corners, faces == &skin->faces ? i : NONE, faces->items[i].covering);
    }
}

// Drops the crossings in front of the site's own, and returns the cost of what hides the place.
static double drop_other_sites_in_front(layer_probe *probe)
{
    uint32_t first = 0;
    while (first < probe->count && probe->items[first].face == NONE)
        first++;
    memmove(probe->items, probe->items + first, (probe->count -= first) * sizeof *probe->items);
    return first                                                            ? HIDDEN_COST
           : probe->count && probe->items->covering == SUNDER_COVERING_HAIR ? HAIR_COST
                                                                            : 0;
}

// Another site's skin cannot be cut, so the innermost of this site's layers over it stands for the body.
static const surface_crossing *find_site_body(const marked_skin *skin, const layer_probe *probe)
{
    const surface_crossing *body = su_find_body_crossing(probe, skin->mesh->size);
    while (body && body > probe->items && (body->face == NONE || body->covering == SUNDER_COVERING_HAIR))
        body--;
    return body && body->covering != SUNDER_COVERING_HAIR ? body : NULL;
}

// How much a mark overlaps the earlier ones. A mark to the bone may well replace a gash.
static double overlap_with_marks(const marked_skin *skin, const damage_mark *mark)
{
    double overlap = 0;
    for (const damage_mark *other = skin->marks.items; other < END_OF(skin->marks); other++) {
        dvec3 offset = to_mark_space(mark, other->centre);
        double distance = sqrt(square(offset.x / (mark->radii.x + other->radii.x)) +
                               square(offset.y / (mark->radii.y + other->radii.y)));
        if (dot(other->axes.normal, mark->axes.normal) > 0)
            overlap +=
                maximum(1 - distance, 0) * (other->kind == MARK_GASH && mark->kind == MARK_TO_BONE ? 0.2 : 1);
    }
    return overlap;
}

// Projects a mark onto the body, and returns the cost of that place. That is DBL_MAX if nothing lies there.
static double project_mark(const marked_skin *skin, damage_mark *mark)
{
    ray_bundle bundle = {mark->axes,
                         mark->centre,
                         {PROBE_REACH * mark->radii.x, PROBE_REACH * mark->radii.y},
                         .least_depth = -DBL_MAX};
    layer_probe *probes = bundle.rays;
    double cost = 0, thickness = 0;
    probe_faces(skin, &skin->faces, &bundle);
    probe_faces(skin, &skin->others, &bundle);
    for (uint32_t i = 0; i < BUNDLE_RAYS; i++)
        cost += drop_other_sites_in_front(&probes[i]);
    if (!probes->count)
        return DBL_MAX;
    const surface_crossing *body = find_site_body(skin, probes), *surface = body ? body : probes->items;
    for (const surface_crossing *at = surface; at < probes->items + probes->count; at++)
        thickness =
            at->face != NONE || (!at->enters && thickness == 0) ? at->depth - surface->depth : thickness;
    cost += body ? 0 : 3 * MISS_COST;
    mark->centre = add_scaled(mark->centre, mark->axes.normal, -surface->depth);
    mark->zone = skin->faces.items[surface->face].when.zone;
    mark->is_dry = !body;
    mark->is_under_hair = probes->items->covering == SUNDER_COVERING_HAIR;
    // An open shell may have no far side.
    thickness = thickness > mark->radii.y / 2 ? thickness : 2 * mark->radii.y;
    mark->floor = -thickness / 2;
    mark->depth = minimum(mark->depth, 0.3 * thickness);
    for (const layer_probe *probe = probes; probe < probes + BUNDLE_RAYS; probe++) {
        const surface_crossing *found = find_site_body(skin, probe);
        double step = found ? fabs(found->depth - surface->depth) : DBL_MAX;
        cost += step < thickness / 2 ? step / thickness : MISS_COST;
        if (body && found && found->covering != SUNDER_COVERING_FLESH && mark->body_covering == NONE) {
            mark->body_covering = skin->faces.items[found->face].shell;
            mark->is_plated = visible_covering(found->covering) == SUNDER_COVERING_ARMOUR;
        }
    }
    return cost + OVERLAP_COST * overlap_with_marks(skin, mark);
}

// A gash is pointed at its ends.
static void shape_mark_outline(damage_mark *mark, random_stream *rng)
{
    for (uint32_t i = 0; i < MARK_CORNERS; i++) {
        double jitter = i % (MARK_CORNERS / 2) ? random_between(rng, -0.3, 0.3) : 0,
               reach = i % 2 ? random_between(rng, 0.68, 0.95) : random_between(rng, 0.88, 1.12);
        dvec2 around = su_unit_circle(2 * PI * (i + jitter) / MARK_CORNERS);
        if (mark->kind == MARK_GASH)
            mark->outline.corners[i] =
                (dvec2){mark->radii.x * around.x, mark->radii.y * reach * around.y * sqrt(fabs(around.y))};
        else
            mark->outline.corners[i] =
                (dvec2){mark->radii.x * reach * around.x, mark->radii.y * reach * around.y};
    }
}

static dvec2 choose_mark_radii(const site_view *view, const mark_request *request, double size)
{
    const struct mark_proportions *shape = &MARK_PROPORTIONS[request->kind];
    dvec3 extent = box_extent(view->bounds);
    bool is_short = !view->is_long && !request->is_head;
    dvec2 radii = {minimum(shape->length * extent.x, shape->max_length * size),
                   minimum((is_short ? SHORT_SITE_WIDTH : shape->width) * extent.y, shape->max_width * size)};
    radii.y = minimum(radii.y, radii.x * shape->max_width / shape->max_length * 1.4);
    radii.x = is_short ? minimum(radii.x, shape->max_aspect * radii.y) : radii.x;
    return radii;
}

bool su_place_mark(marked_skin *skin, const mark_request *request, damage_mark *mark)
{
    if (!skin->faces.count)
        return false;
    const struct mark_proportions *shape = &MARK_PROPORTIONS[request->kind];
    const site_view view = view_site(skin, request);
    dvec3 extent = box_extent(view.bounds), middle = box_centre(view.bounds);
    double size = skin->mesh->size, least = DBL_MAX;
    dvec2 radii = choose_mark_radii(&view, request, size);
    if (request->is_optional &&
        radii.x * radii.y < square(MIN_OPTIONAL_SIZE * size) * shape->max_length * shape->max_width)
        return false;
    for (int i = 0; radii.y > 1e-4 * size && least > GOOD_COST && i < MARK_TRIES; i++) {
        // Later tries are smaller, for a site that fills little of its box.
        double shrink = 1 - 0.7 * square((double)i / MARK_TRIES);
        damage_mark tried = {request->kind, .axes = view.axes, .body_covering = NONE,
                             .radii = {shrink * radii.x, shrink * radii.y}};
        dvec2 place = {middle.x, middle.y};
        place.x += random_between(&skin->rng, -0.8, 0.8) * (extent.x / 2 - tried.radii.x);
        place.y += random_between(&skin->rng, -0.55, 0.55) * (extent.y / 2 - tried.radii.y);
        double tilt = shape->tilt * random_between(&skin->rng, 0.4, 1) * minimum(1, extent.y / (3 * radii.x));
        tried.centre = from_plane_coords(&view.axes, place);
        tried.axes.u = from_plane_coords(&view.axes, su_unit_circle(i % 2 ? tilt : -tilt));
        tried.axes.v = cross(view.axes.normal, tried.axes.u);
        tried.depth = shape->depth * tried.radii.y;
        double cost = project_mark(skin, &tried) + 4 * (1 - shrink);
        cost += request->is_head && tried.body_covering != NONE ? HAT_COST : 0;
        *mark = cost < least ? tried : *mark;
        least = minimum(least, cost);
    }
    if (least >= (request->is_optional ? MAX_OPTIONAL_COST : DBL_MAX))
        return false;
    mark->bone = request->is_head   ? BONE_SKULL
                 : !view.is_long    ? BONE_RIBS_ALONG
                 : request->is_limb ? BONE_SHAFT
                                    : BONE_RIBS_ACROSS;
    shape_mark_outline(mark, &skin->rng);
    return true;
}
