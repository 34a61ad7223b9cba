// Runs the steps of a cap, and keeps the piece's volume.
#include "character/bake/stump/shaper.h"
#include "geometry/polygon.h"

// As a fraction of the region's radius.
#define MAX_RETRACTION 0.5
// The blood on the cut edge of the skin.
#define RIM_STAIN 0.45

// The volume that a region's faces add to those of a fan around its centre, and how fast it grows as its
// points retract along Z.
typedef struct region_volume {
    double volume, rate;
} region_volume;

static void add_region_volume(const stump_builder *builder, const stump_region *region, region_volume *sum)
{
    for (uint32_t i = region->first_face; i < region->end_face; i++) {
        const uint32_t *corners = builder->faces.items[i].corners;
        const stump_point *a = &builder->points.items[corners[0]], *b = &builder->points.items[corners[1]],
                          *c = &builder->points.items[corners[2]];
        dvec3 normal = area_normal(a->position, b->position, c->position);
        sum->volume += dot(sub(a->position, region->centre), normal);
        sum->rate += normal.z * (a->retraction + b->retraction + c->retraction);
    }
}

// Moves a region's muscle so that it, and the regions that sink behind it, add no volume.
static void retract_muscle(const stump_shaper *shaper, uint32_t index)
{
    const stump_region *region = &shaper->regions.items[index];
    region_volume sum = {0};
    for (const stump_region *other = shaper->regions.items; other < END_OF(shaper->regions); other++)
        if (other == region || (other->role == REGION_SUNKEN && other->owner == index))
            add_region_volume(shaper->builder, other, &sum);
    double limit = MAX_RETRACTION * region->radius,
           move = sum.rate > 0 ? clamp(-sum.volume / sum.rate, -limit, limit) : 0;
    for (uint32_t i = region->first_point; i < region->end_point; i++)
        shaper->builder->points.items[i].position.z += move * shaper->builder->points.items[i].retraction;
}

static sunder_result shape_stump(stump_shaper *shaper, bool *has_flesh)
{
    stump_builder *builder = shaper->builder;
    const capper_point *rim = builder->rim.points.items;
    for (uint32_t i = 0; i < builder->edges.count; i++)
        TRY(PUSH(builder->memory, &builder->points,
                 (stump_point){to_axes_coords(&shaper->axes, sub(rim[i].position, shaper->origin)),
                               .stain = RIM_STAIN}));
    TRY(su_cap_in_plane(&builder->rim, shaper->axes.normal, shaper->origin,
                        CAP_TOLERANCE * shaper->cut->size));
    TRY(su_find_stump_regions(shaper));
    double largest = 0;
    for (const stump_region *region = shaper->regions.items; region < END_OF(shaper->regions); region++)
        largest = region->role == REGION_LAYERS ? maximum(largest, region->area) : largest;
    for (stump_region *region = shaper->regions.items; region < END_OF(shaper->regions); region++) {
        if (region->role != REGION_LAYERS && region->edge != NONE &&
            builder->edges.items[region->edge].is_sheet)
            continue;
        shaper->needs_bone = shaper->cut->is_at_joint && region->area == largest;
        region->first_face = builder->faces.count;
        region->first_point = builder->points.count;
        TRY(su_shape_stump_region(shaper, region));
        region->end_face = builder->faces.count;
        region->end_point = builder->points.count;
    }
    for (uint32_t i = 0; i < shaper->regions.count; i++) {
        *has_flesh |= shaper->regions.items[i].role == REGION_LAYERS;
        if (shaper->regions.items[i].role == REGION_LAYERS)
            retract_muscle(shaper, i);
    }
    for (uint32_t i = 0; i < builder->points.count; i++) {
        dvec3 *position = &builder->points.items[i].position,
              in_plane = add(shaper->origin, from_plane_coords(&shaper->axes, drop_z(*position)));
        *position = i < builder->edges.count ? rim[i].position
                                             : add_scaled(in_plane, shaper->axes.normal, position->z);
    }
    return SUNDER_OK;
}

sunder_result su_build_stump(stump_builder *builder, stump_cut *cut)
{
    builder->points.count = builder->faces.count = builder->vertices.count = 0;
    if (!builder->edges.count)
        return SUNDER_OK;
    arena scratch = arena_like(builder->memory);
    stump_shaper shaper = {builder,
                           cut,
                           axes_from_normal(cut->normal),
                           builder->rim.points.items->position,
                           cut->is_backwards ? -1 : 1,
                           .floor.memory = &scratch};
    TRY(release_after(&scratch, shape_stump(&shaper, &cut->has_flesh)));
    return su_make_stump_vertices(builder, cut);
}
