// Samples a region's rim evenly, so that a cap has the same detail on a coarse mesh as on a fine one.
#include "character/bake/stump/shaper.h"

// As fractions of the spacing: a corner is kept if it is this far off the line past it, unless it is this
// near to the last sample.
#define CORNER_DEVIATION 0.08
#define MIN_SAMPLE_GAP 0.3
// Even a small hole gets about this many samples.
#define MIN_LOOP_SAMPLES 6

static dvec3 left_of(dvec3 from, dvec3 to)
{
    return normalize((dvec3){from.y - to.y, to.x - from.x, 0});
}

// Appends a loop's points, and others that divide its long edges.
static sunder_result list_loop_points(stump_shaper *shaper, const polygon_loop *loop, double spacing)
{
    const stump_point *points = shaper->builder->points.items + loop->first;
    for (uint32_t i = 0; i < loop->count; i++) {
        dvec3 from = points[i].position, to = points[(i + 1) % loop->count].position;
        uint32_t steps = (uint32_t)maximum(1, length(flatten_z(sub(to, from))) / spacing + 0.7);
        for (uint32_t k = 0; k < steps; k++)
            TRY(PUSH(shaper->floor.memory, &shaper->samples,
                     (rim_sample){lerp(from, to, (double)k / steps), .edge = loop->first + i,
                                  .along = (double)k / steps}));
    }
    return SUNDER_OK;
}

// Drops the samples from `first` on that neither the spacing nor a corner calls for.
static void thin_samples(stump_shaper *shaper, uint32_t first, double spacing)
{
    rim_sample *samples = shaper->samples.items;
    uint32_t kept = first + 1, end = shaper->samples.count;
    for (uint32_t i = first + 1; i < end; i++) {
        dvec3 last = flatten_z(samples[kept - 1].position), here = flatten_z(samples[i].position),
              next = flatten_z(samples[i + 1 < end ? i + 1 : first].position);
        double gap = length(sub(here, last)), skip = length(sub(next, last));
        if (i + 2 >= end)
            gap = minimum(gap, length(sub(here, flatten_z(samples[first].position))));
        bool is_corner = fabs(dot(sub(here, last), left_of(last, next))) > CORNER_DEVIATION * spacing;
        if (gap > MIN_SAMPLE_GAP * spacing && (skip > 1.3 * spacing || is_corner))
            samples[kept++] = samples[i];
    }
    shaper->samples.count = kept;
}

// The reach is the radius of the largest circle that touches the rim at a sample, and holds no other.
static void measure_sample_reaches(stump_shaper *shaper)
{
    for (rim_sample *sample = shaper->samples.items; sample < END_OF(shaper->samples); sample++) {
        sample->reach = shaper->region->radius;
        for (const rim_sample *other = shaper->samples.items; other < END_OF(shaper->samples); other++) {
            dvec3 offset = flatten_z(sub(other->position, sample->position));
            double ahead = 2 * dot(offset, sample->inward);
            if (ahead * sample->reach > length_squared(offset))
                sample->reach = length_squared(offset) / ahead;
        }
    }
}

sunder_result su_sample_stump_rim(stump_shaper *shaper, double spacing)
{
    const triangulator *polygon = &shaper->builder->rim.polygon;
    shaper->samples.count = shaper->sample_ends.count = 0;
    for (const polygon_loop *loop = polygon->loops.items; loop < END_OF(polygon->loops); loop++) {
        if (loop->outer != shaper->region->loop || !loop->count)
            continue;
        const stump_point *points = shaper->builder->points.items + loop->first;
        double perimeter = DBL_MIN;
        for (uint32_t i = 0; i < loop->count; i++)
            perimeter += length(flatten_z(sub(points[(i + 1) % loop->count].position, points[i].position)));
        double step = minimum(spacing, perimeter / MIN_LOOP_SAMPLES);
        uint32_t first = shaper->samples.count;
        TRY(list_loop_points(shaper, loop, step));
        thin_samples(shaper, first, step);
        rim_sample *samples = shaper->samples.items + first;
        for (uint32_t i = 0, count = shaper->samples.count - first; i < count; i++)
            samples[i].inward =
                normalize(add(left_of(samples[(i + count - 1) % count].position, samples[i].position),
                              left_of(samples[i].position, samples[(i + 1) % count].position)));
        TRY(PUSH(shaper->floor.memory, &shaper->sample_ends, shaper->samples.count));
    }
    shaper->is_level = true;
    for (const rim_sample *sample = shaper->samples.items; sample < END_OF(shaper->samples); sample++)
        shaper->is_level &=
            fabs(sample->position.z - shaper->samples.items->position.z) < CAP_TOLERANCE * shaper->cut->size;
    measure_sample_reaches(shaper);
    return SUNDER_OK;
}

static uint32_t vertex_near_sample(const stump_shaper *shaper, const rim_sample *sample)
{
    const stump_edge *edge = &shaper->builder->edges.items[sample->edge];
    return sample->along > 0.5 ? edge->to : edge->from;
}

// Shepard's interpolation of the samples' heights.
static double span_height(const stump_shaper *shaper, dvec3 at)
{
    if (shaper->is_level)
        return shaper->samples.items->position.z;
    double height = 0, total = 0, per_unit = 1 / square(shaper->region->radius);
    for (const rim_sample *sample = shaper->samples.items; sample < END_OF(shaper->samples); sample++) {
        double weight = 1 / (square(per_unit * length_squared(flatten_z(sub(sample->position, at)))) + 1e-12);
        height += weight * sample->position.z;
        total += weight;
    }
    return height / total;
}

stump_point su_place_beside_sample(const stump_shaper *shaper, const rim_sample *sample, double inset)
{
    dvec3 at = add_scaled(sample->position, sample->inward, inset);
    uint32_t vertex = vertex_near_sample(shaper, sample);
    return (stump_point){{at.x, at.y, span_height(shaper, at)}, {vertex, vertex}, .fraction = 0};
}

// The skinning lies between that of the nearest sample and that of the nearest on the opposite side.
stump_point su_span_stump_rim(const stump_shaper *shaper, dvec3 at)
{
    const rim_sample *first = shaper->samples.items, *end = END_OF(shaper->samples), *near = first,
                     *far = first;
    double nearest = DBL_MAX, opposite = DBL_MAX;
    for (const rim_sample *sample = first; sample < end; sample++) {
        double apart = square(sample->position.x - at.x) + square(sample->position.y - at.y);
        near = apart < nearest ? sample : near;
        nearest = minimum(nearest, apart);
    }
    for (const rim_sample *sample = first; sample < end; sample++) {
        double x = sample->position.x - at.x, y = sample->position.y - at.y, apart = x * x + y * y,
               along = x * (near->position.x - at.x) + y * (near->position.y - at.y);
        // It is more than 120 degrees round from the nearest.
        if (apart < opposite && along < 0 && 4 * square(along) > apart * nearest) {
            opposite = apart;
            far = sample;
        }
    }
    return (stump_point){{at.x, at.y, span_height(shaper, at)},
                         {vertex_near_sample(shaper, near), vertex_near_sample(shaper, far)},
                         .fraction = sqrt(nearest) / (sqrt(nearest) + sqrt(opposite) + DBL_MIN)};
}
