// Decides which regions of a cut show flesh. Bare skin does. So does the innermost cloth or armour round a
// bone, since artists leave out the skin that clothes hide.
#include "character/bake/stump/shaper.h"
#include "geometry/polygon.h"

// Cloth or armour holds the body if a bone passes within this many of its radii from its centre.
#define BODY_REACH 2
// It only clothes the flesh within it, if that fills this share of it.
#define MIN_CLOTHED_SHARE 0.3
// A bone lies along the cut if its cosine with the normal is below this. It then shows where it is within
// this fraction of the region's radius from the plane.
#define MIN_CROSSING_COSINE 0.35
#define ALONG_BONE_SLACK 0.35
// A region is flat if its radius is below this fraction of the mesh's size, or of its own perimeter.
#define MIN_REGION_RADIUS 0.0015
#define MIN_REGION_ROUNDNESS 0.005

static bool is_within_loops(const triangulator *polygon, uint32_t outer, dvec3 point)
{
    bool is_inside = false;
    for (const polygon_loop *loop = polygon->loops.items; loop < END_OF(polygon->loops); loop++) {
        const polygon_node *nodes = polygon->nodes.items + loop->first;
        for (uint32_t i = 0, last = loop->count - 1;
             (outer == NONE || loop->outer == outer) && i < loop->count; last = i++) {
            dvec2 a = nodes[last].at, b = nodes[i].at;
            is_inside ^=
                (a.y > point.y) != (b.y > point.y) && (orient2d(a, b, drop_z(point)) > 0) == (b.y > a.y);
        }
    }
    return is_inside;
}

double su_depth_in_loops(const triangulator *polygon, uint32_t outer, dvec3 point)
{
    double least = DBL_MAX;
    for (const polygon_loop *loop = polygon->loops.items; loop < END_OF(polygon->loops); loop++) {
        const polygon_node *nodes = polygon->nodes.items + loop->first;
        for (uint32_t i = 0, last = loop->count - 1;
             (outer == NONE || loop->outer == outer) && i < loop->count; last = i++)
            least = minimum(least, segment_distance_squared(flatten_z(point),
                                                            (dvec3){nodes[last].at.x, nodes[last].at.y, 0},
                                                            (dvec3){nodes[i].at.x, nodes[i].at.y, 0}));
    }
    return is_within_loops(polygon, outer, point) ? sqrt(least) : -sqrt(least);
}

static dvec3 to_cap_axes(const stump_shaper *shaper, dvec3 point)
{
    return to_axes_coords(&shaper->axes, sub(point, shaper->origin));
}

bool su_meet_stump_plane(const stump_shaper *shaper, const stump_region *region, const bone_segment *bone,
                         stump_stub *stub)
{
    dvec3 from = to_cap_axes(shaper, bone->from), to = to_cap_axes(shaper, bone->to), along = sub(to, from);
    bool lies_along = fabs(along.z) <= MIN_CROSSING_COSINE * length(along);
    // A little slack finds the bones at a cut right through their joint.
    double slack = (lies_along ? ALONG_BONE_SLACK : 0.05) * region->radius,
           height = region->centre.z - from.z;
    if (minimum(0, along.z) > height + slack || maximum(0, along.z) < height - slack)
        return false;
    if (!lies_along) {
        stub->centre = lerp(from, to, clamp(height / along.z, 0, 1));
        stub->direction = normalize(scale(along, along.z > 0 ? shaper->outward : -shaper->outward));
        return true;
    }
    double first = along.z == 0 ? 0 : clamp((height - slack) / along.z, 0, 1),
           last = along.z == 0 ? 1 : clamp((height + slack) / along.z, 0, 1);
    stub->centre = lerp(from, to, (first + last) / 2);
    stub->direction = (dvec3){0, 0, shaper->outward};
    stub->span = flatten_z(scale(along, (last - first) / 2));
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
            uint8_t kind = solid_covering(edge->covering);
            lengths[kind] += size;
            main = lengths[kind] > lengths[main] ? kind : main;
            edges[kind] = size > longest[kind] ? loop->first + i : edges[kind];
            longest[kind] = maximum(longest[kind], size);
        }
    }
    region->centre = scale(region->centre, 1 / maximum(region->perimeter, DBL_MIN));
    region->radius = 2 * region->area / maximum(region->perimeter, DBL_MIN);
    region->edge = main == SUNDER_COVERING_FLESH ? NONE : edges[main];
    return main;
}

// The first region of flesh that a point lies in, or NONE.
static uint32_t find_flesh_at(const stump_shaper *shaper, dvec3 point)
{
    for (uint32_t i = 0; i < shaper->regions.count; i++)
        if (shaper->regions.items[i].role == REGION_LAYERS &&
            is_within_loops(&shaper->builder->rim.polygon, shaper->regions.items[i].loop, point))
            return i;
    return NONE;
}

// Whether a bone that no flesh has yet runs well within a region. One that has no flesh in it may also graze
// a limb, and then it is enough that a bone is near. A thick sleeve has the bone in its hole.
static bool region_holds_body(const stump_shaper *shaper, const stump_region *region, bool holds_flesh)
{
    const stump_cut *cut = shaper->cut;
    const triangulator *polygon = &shaper->builder->rim.polygon;
    for (uint32_t i = 0; i < cut->bone_count; i++) {
        const bone_segment *bone = &cut->bones[i];
        stump_stub stub = {0};
        if (su_meet_stump_plane(shaper, region, bone, &stub) &&
            is_within_loops(polygon, region->loop, stub.centre) &&
            su_depth_in_loops(polygon, region->loop, stub.centre) >
                (holds_flesh ? 0.4 * region->radius : 0) &&
            !(holds_flesh && cut->is_at_joint) && find_flesh_at(shaper, stub.centre) == NONE)
            return true;
        if (!holds_flesh && !polygon->loops.items[region->loop].hole_count &&
            segment_distance_squared(region->centre, to_cap_axes(shaper, bone->from),
                                     to_cap_axes(shaper, bone->to)) < square(BODY_REACH * region->radius))
            return true;
    }
    return false;
}

static bool is_flesh_within(const stump_shaper *shaper, const stump_region *inner, const stump_region *outer)
{
    return inner->role == REGION_LAYERS &&
           is_within_loops(&shaper->builder->rim.polygon, outer->loop, inner->centre);
}

static void choose_region_role(stump_shaper *shaper, stump_region *region)
{
    if (!(region->radius > MIN_REGION_RADIUS * shaper->cut->size &&
          region->radius > MIN_REGION_ROUNDNESS * region->perimeter))
        return;
    double flesh_area = 0;
    region->owner = find_flesh_at(shaper, region->centre);
    bool is_covered = region->owner != NONE;
    for (uint32_t i = 0; !is_covered && i < shaper->regions.count; i++) {
        if (is_flesh_within(shaper, &shaper->regions.items[i], region)) {
            region->owner = i;
            flesh_area += shaper->regions.items[i].area;
        }
    }
    bool can_hold_body = region->edge != NONE && !is_covered && !shaper->cut->has_flesh &&
                         shaper->builder->edges.items[region->edge].covering != SUNDER_COVERING_HAIR &&
                         flesh_area < MIN_CLOTHED_SHARE * region->area;
    if (can_hold_body && region_holds_body(shaper, region, flesh_area > 0))
        region->role = REGION_LAYERS;
    else
        region->role = region->owner != NONE  ? REGION_SUNKEN
                       : region->edge == NONE ? REGION_LAYERS
                                              : REGION_FLAT;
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
