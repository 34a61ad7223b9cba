// The pattern of a blow: rings and spokes through a plate, and a burst in anything thicker. It runs during
// a frame, so it measures the lot's outline where the radial pattern samples its inside.
#include "fracture/patterns.h"

#include "geometry/polygon.h"

// A lot is a plate if it is thinner than this share of its width.
#define PLATE 0.35

// The rings for each spoke of a full circle.
#define RINGS_PER_SPOKE 0.33

// A cell gets a site if the plate covers this share of its length.
#define LEAST_COVER 0.15

enum {
    LEAST_SPOKES = 3,
    MOST_SPOKES = 1 << 16,
    OUTLINE_POINTS = 16,
    IMPACT_TUNING_STEPS = 8
};

typedef struct web {
    plane_axes axes;
    dvec3 origin;
    dvec2_array outline; // Of the plate: convex, and from the origin.
    double reach, least_size;
    random_stream random;
} web;

// The stretch of a ray from the origin that lies in the outline. It is empty if `y` is below `x`.
static dvec2 stretch_inside(const web *net, dvec2 direction)
{
    dvec2 stretch = {0, net->reach};
    for (uint32_t i = 0, before = net->outline.count - 1; i < net->outline.count; before = i++) {
        dvec2 a = net->outline.items[before], b = net->outline.items[i];
        double depth = a.x * b.y - a.y * b.x, rate = (b.x - a.x) * direction.y - (b.y - a.y) * direction.x;
        if (rate > 0)
            stretch.x = maximum(stretch.x, -depth / rate);
        else if (rate < 0)
            stretch.y = minimum(stretch.y, -depth / rate);
        else if (depth < 0)
            stretch.y = -1;
    }
    return stretch;
}

// The same for the wedge around a spoke, which reaches `spread` aside for each step along it.
static dvec2 wedge_inside(const web *net, dvec2 direction, double spread)
{
    dvec2 wedge = {net->reach, 0};
    for (int side = -1; side <= 1; side++) {
        dvec3 ray = normalize(
            (dvec3){direction.x - side * spread * direction.y, direction.y + side * spread * direction.x, 0});
        dvec2 stretch = stretch_inside(net, (dvec2){ray.x, ray.y});
        if (stretch.x < stretch.y)
            wedge = (dvec2){minimum(wedge.x, stretch.x), maximum(wedge.y, stretch.y)};
    }
    return wedge;
}

// Rings widen outwards, and leave `least_size` between the sites of the first and between one and the next.
static double next_ring(const web *net, double fineness, uint32_t ring, double last)
{
    double share = (ring + 0.5) / (RINGS_PER_SPOKE * fineness);
    return maximum(net->reach * share * (0.15 + 0.85 * share),
                   ring ? last + net->least_size : net->least_size * maximum(fineness / (2 * PI), 0.6));
}

// Counts the sites of a web with about `fineness` spokes, and with `sites` lists them. The first ring is
// exact, so that its cracks meet at the origin.
static sunder_result spin(const web *net, double fineness, arena *memory, dvec3_array *sites, double *count)
{
    random_stream random = net->random;
    uint32_t spokes = (uint32_t)(fineness + 0.5);
    double sector = 2 * PI / spokes, start = sector * random_unit(&random);
    *count = 0;
    for (uint32_t spoke = 0; spoke < spokes; spoke++) {
        dvec2 direction = su_unit_circle(start + sector * (spoke + random_between(&random, -0.25, 0.25)));
        dvec2 inside = wedge_inside(net, direction, 0.4 * sector);
        random_stream jitter = {random_bits(&random)};
        double inner = 0, radius = next_ring(net, fineness, 0, 0);
        for (uint32_t ring = 0; inner < inside.y && inside.x < inside.y; ring++) {
            double next = next_ring(net, fineness, ring + 1, radius), outer = (radius + next) / 2;
            double play = ring ? 0.08 * minimum(radius * sector, outer - inner) : 0;
            double cover = minimum(outer, inside.y) - maximum(inner, inside.x);
            if (cover >= LEAST_COVER * (outer - inner)) {
                ++*count;
                if (sites)
                    TRY(PUSH(memory, sites,
                             add_scaled(net->origin, from_plane_coords(&net->axes, direction),
                                        radius + random_between(&jitter, -play, play))));
            }
            inner = outer;
            radius = next;
        }
    }
    return SUNDER_OK;
}

static sunder_result sow_web(sowing *sow, web *net)
{
    const dvec3 *positions = sow->work->solid->positions.items + sow->lot->first_vertex;
    key_value_array order = {0};
    TRY(RESIZE(sow->scratch, &net->outline, sow->lot->vertex_count));
    for (uint32_t i = 0; i < sow->lot->vertex_count; i++) {
        dvec2 point = net->outline.items[i] = to_plane_coords(&net->axes, sub(positions[i], net->origin));
        net->reach = maximum(net->reach, square(point.x) + square(point.y));
    }
    net->reach = sqrt(net->reach);
    TRY(su_convex_outline(sow->scratch, &net->outline, &order, 0, OUTLINE_POINTS));
    if (net->outline.count < 3)
        return SUNDER_OK;

    double wanted = sow->plan->wanted, fineness = sqrt(wanted / RINGS_PER_SPOKE), count;
    double best = LEAST_SPOKES, least_miss = DBL_MAX;
    // More spokes than this would push the first ring out of the plate.
    double most = net->least_size > 0 ? clamp(2 * net->reach / net->least_size, LEAST_SPOKES, MOST_SPOKES)
                                      : MOST_SPOKES;
    for (int step = 0; step < IMPACT_TUNING_STEPS && least_miss > 0.05 * wanted; step++) {
        fineness = clamp(fineness, LEAST_SPOKES, most);
        TRY(spin(net, fineness, NULL, NULL, &count));
        if (fabs(count - wanted) < least_miss) {
            least_miss = fabs(count - wanted);
            best = fineness;
        }
        fineness *= minimum(sqrt(wanted / maximum(count, 0.5)), 3);
    }
    return spin(net, best, sow->work->memory, &sow->sites, &count);
}

// The point of the lot that is nearest to `point`, which is itself if it lies inside.
static dvec3 nearest_inside(const sowing *sow, dvec3 point)
{
    dvec3 nearest = point;
    double least = DBL_MAX;
    int winding = 0;
    for (uint32_t i = 0; i < sow->lot->triangle_count; i++) {
        dvec3 corners[3];
        load_lot_triangle(sow, i, corners);
        winding += crossing_above(corners, point);
        if (box_distance_squared((box){point, point}, box_of_points(corners, 3)) >= least)
            continue;
        dvec3 found = su_nearest_on_triangle(corners, point);
        if (distance_squared(found, point) < least) {
            least = distance_squared(found, point);
            nearest = found;
        }
    }
    return winding > 0 ? point : nearest;
}

// Draws even points towards the blow, each by a random share; the less, the farther off the blow is.
static sunder_result sow_burst(sowing *sow, dvec3 impact)
{
    uint32_t wanted = sow->plan->wanted, count = sites_to_offer(sow);
    dvec3 *points, centre = nearest_inside(sow, impact);
    double gap = length(sub(impact, centre)),
           least_share = 1 - 0.9 / (1 + gap / box_max_extent(sow->lot->bounds));
    TRY(su_sample_inside(sow, count, &points));
    for (uint32_t i = 0; i < count && sow->sites.count < wanted; i++) {
        uint32_t other = i + (uint32_t)(random_bits(&sow->random) % (count - i));
        SWAP(dvec3, points[i], points[other]);
        double share = (i % wanted + random_unit(&sow->random)) / wanted;
        TRY(su_offer_site(sow, lerp(centre, points[i], least_share + (1 - least_share) * share)));
    }
    return SUNDER_OK;
}

sunder_result su_sow_impact(sowing *sow)
{
    dvec3 centre, axes[3];
    su_main_axes(sow, false, &centre, axes);
    dvec3 impact = sow->work->desc.impact ? *sow->work->desc.impact : centre;
    web net = {{axes[0], axes[1], axes[2]}, .least_size = sow->work->desc.least_size, .random = sow->random};
    dvec3 extent = box_extent(su_bounds_in_axes(sow, &net.axes, centre));
    if (extent.z < PLATE * extent.y) {
        net.origin = add(centre, project_on_plane(sub(impact, centre), axes[2]));
        TRY(sow_web(sow, &net));
    }
    // From afar, all the spokes may pass a plate by.
    if (sow->sites.count >= 2)
        return SUNDER_OK;
    sow->sites.count = 0;
    return sow_burst(sow, impact);
}
