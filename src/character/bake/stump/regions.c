// Decides which regions of a cut show flesh. Bare skin does. So does the innermost cloth or armour round a
// bone, since artists leave out the skin that clothes hide.
#include "character/bake/stump/shaper.h"
#include "geometry/polygon.h"

// Cloth or armour holds the body if a bone passes within this many of its radii from its centre.
#define BODY_REACH 2
// A region is flat if its radius is below this fraction of the mesh's size, or of its own perimeter.
#define MIN_REGION_RADIUS 0.0015
#define MIN_REGION_ROUNDNESS 0.012

static double distance_to_segment(dvec3 point, dvec3 from, dvec3 to)
{
    dvec3 along = sub(to, from);
    double fraction = clamp(dot(sub(point, from), along) / maximum(length_squared(along), DBL_MIN), 0, 1);
    return length(sub(point, add_scaled(from, along, fraction)));
}

double su_depth_in_loops(const triangulator *polygon, uint32_t outer, dvec3 point)
{
    double least = DBL_MAX;
    bool is_inside = false;
    for (const polygon_loop *loop = polygon->loops.items; loop < END_OF(polygon->loops); loop++) {
        for (uint32_t i = 0; (outer == NONE || loop->outer == outer) && i < loop->count; i++) {
            dvec2 a = polygon->nodes.items[loop->first + i].at,
                  b = polygon->nodes.items[loop->first + (i + 1) % loop->count].at;
            is_inside ^=
                (a.y > point.y) != (b.y > point.y) && (orient2d(a, b, drop_z(point)) > 0) == (b.y > a.y);
            least = minimum(
                least, distance_to_segment(flatten_z(point), (dvec3){a.x, a.y, 0}, (dvec3){b.x, b.y, 0}));
        }
    }
    return is_inside ? least : -least;
}

static dvec3 to_cap_axes(const stump_shaper *shaper, dvec3 point)
{
    return to_axes_coords(&shaper->axes, sub(point, shaper->origin));
}

bool su_cross_stump_plane(const stump_shaper *shaper, const stump_region *region, const bone_segment *bone,
                          dvec3 *point, dvec3 *direction)
{
    dvec3 from = to_cap_axes(shaper, bone->from), to = to_cap_axes(shaper, bone->to);
    // A little slack finds the bones at a cut right through their joint.
    double slack = 0.05 * region->radius, height = region->centre.z;
    if (minimum(from.z, to.z) > height + slack || maximum(from.z, to.z) < height - slack || from.z == to.z)
        return false;
    *point = lerp(from, to, clamp((height - from.z) / (to.z - from.z), 0, 1));
    *direction = normalize(scale(sub(to, from), to.z > from.z ? shaper->outward : -shaper->outward));
    return true;
}

// Measures a region, and returns the covering of most of its rim.
static uint32_t measure_stump_region(const stump_shaper *shaper, stump_region *region)
{
    const stump_builder *builder = shaper->builder;
    const triangulator *polygon = &builder->rim.polygon;
    double lengths[SUNDER_COVERING_ARMOUR + 1] = {0}, longest[COUNT_OF(lengths)] = {0};
    uint32_t edges[COUNT_OF(lengths)] = {0}, main = SUNDER_COVERING_FLESH;
    for (const polygon_loop *loop = polygon->loops.items; loop < END_OF(polygon->loops); loop++) {
        for (uint32_t i = 0; loop->outer == region->loop && i < loop->count; i++) {
            const stump_edge *edge = &builder->edges.items[loop->first + i];
            dvec3 from = builder->points.items[loop->first + i].position,
                  to = builder->points.items[loop->first + (i + 1) % loop->count].position;
            double size = length(flatten_z(sub(to, from)));
            region->centre = add_scaled(region->centre, lerp(from, to, 0.5), size);
            region->perimeter += size;
            region->area += orient2d((dvec2){0, 0}, drop_z(from), drop_z(to)) / 2;
            if (edge->is_bare)
                continue;
            lengths[edge->covering] += size;
            main = lengths[edge->covering] > lengths[main] ? edge->covering : main;
            edges[edge->covering] = size > longest[edge->covering] ? loop->first + i : edges[edge->covering];
            longest[edge->covering] = maximum(longest[edge->covering], size);
        }
    }
    region->centre = scale(region->centre, 1 / maximum(region->perimeter, DBL_MIN));
    region->radius = 2 * region->area / maximum(region->perimeter, DBL_MIN);
    region->edge = main == SUNDER_COVERING_FLESH ? NONE : edges[main];
    return main;
}

static bool region_holds_body(const stump_shaper *shaper, const stump_region *region)
{
    const stump_cut *cut = shaper->cut;
    for (const bone_segment *bone = cut->bones; bone < cut->bones + cut->bone_count; bone++) {
        dvec3 point, direction;
        if (su_cross_stump_plane(shaper, region, bone, &point, &direction) &&
            su_depth_in_loops(&shaper->builder->rim.polygon, region->loop, point) > 0)
            return true;
        // A thick sleeve has the bone in its hole.
        if (!shaper->builder->rim.polygon.loops.items[region->loop].hole_count &&
            distance_to_segment(region->centre, to_cap_axes(shaper, bone->from),
                                to_cap_axes(shaper, bone->to)) < BODY_REACH * region->radius)
            return true;
    }
    return false;
}

static void choose_region_role(stump_shaper *shaper, stump_region *region)
{
    const triangulator *polygon = &shaper->builder->rim.polygon;
    if (!(region->radius > MIN_REGION_RADIUS * shaper->cut->size &&
          region->radius > MIN_REGION_ROUNDNESS * region->perimeter))
        return;
    for (uint32_t i = 0; i < shaper->regions.count; i++) {
        const stump_region *other = &shaper->regions.items[i];
        if (other->role == REGION_LAYERS && (su_depth_in_loops(polygon, other->loop, region->centre) > 0 ||
                                             su_depth_in_loops(polygon, region->loop, other->centre) > 0)) {
            region->role = REGION_SUNKEN;
            region->owner = i;
            return;
        }
    }
    if (region->edge == NONE ||
        (shaper->builder->edges.items[region->edge].covering != SUNDER_COVERING_HAIR &&
         !shaper->cut->has_flesh && region_holds_body(shaper, region)))
        region->role = REGION_LAYERS;
}

sunder_result su_find_stump_regions(stump_shaper *shaper)
{
    arena *memory = shaper->floor.memory;
    const triangulator *polygon = &shaper->builder->rim.polygon;
    key_value_array order = {0};
    for (uint32_t i = 0; i < polygon->loops.count; i++) {
        stump_region region = {.loop = i};
        if (polygon->loops.items[i].outer != i)
            continue;
        // Flesh goes first, from the largest. Then cloth and armour, from the smallest, and hair last.
        uint32_t covering = measure_stump_region(shaper, &region);
        double rank = covering == SUNDER_COVERING_HAIR    ? DBL_MAX
                      : covering == SUNDER_COVERING_FLESH ? -fabs(region.area)
                                                          : fabs(region.area);
        TRY(PUSH(memory, &order, (key_value){double_sort_key(rank), shaper->regions.count}));
        TRY(PUSH(memory, &shaper->regions, region));
    }
    TRY(su_sort(memory, order.items, order.count));
    for (uint32_t i = 0; i < order.count; i++)
        choose_region_role(shaper, &shaper->regions.items[order.items[i].value]);
    return SUNDER_OK;
}
