// Tests whether triangles are covered in one pose, by rays from sample points on them.
#include "base/tasks.h"
#include "merge/cover.h"

// These are fractions of the distance: how far skin may poke through its cover, how far apart the samples of
// a large triangle are, and how far behind such skin a backdrop is looked for.
#define POKE_FRACTION 0.3
#define SAMPLE_SPACING 0.5
#define BACKDROP_RANGE 8

#define MAX_DIVISIONS 6

// So many more points tell whether a fold of the cover dips under a triangle.
#define POKE_SAMPLES 16

// A sample stays this fraction of the way from the triangle's edges to its centre.
#define SAMPLE_INSET 0.02

// A cover stays on the skin only if it shares this much of the skin's weights. A visor or a skirt on bones of
// its own can be moved away, by a clip that the part does not have.
#define MIN_SHARED_WEIGHT 0.25

// The lines of sight to a sample, about its normal: straight on, and at 45, 68 and 82 degrees. Each sample
// turns them further, by the golden angle.
#define RAYS_PER_SAMPLE 9
static const dvec3 SIGHT_LINES[RAYS_PER_SAMPLE] = {{0, 0, 1},
                                                   {0.5, 0.5, 0.7071},
                                                   {-0.5, -0.5, 0.7071},
                                                   {-0.6556, 0.6556, 0.3746},
                                                   {0.6556, -0.6556, 0.3746},
                                                   {0.9903, 0, 0.139},
                                                   {0, 0.9903, 0.139},
                                                   {-0.9903, 0, 0.139},
                                                   {0, -0.9903, 0.139}};
static const dvec2 GOLDEN_TURN = {-0.7373688780783197, 0.6754902942615238};

// A thorough test goes over the samples so many times, with its rays turned and tilted differently each time.
// Every other round has new points in place of the lattice.
#define THOROUGH_ROUNDS 24

static uint32_t count_cover_samples(uint32_t divisions)
{
    return (divisions + 1) * (divisions + 2) / 2 + 1;
}

// Sample 0 is the centre, and the others are the lattice row by row.
static dvec3 get_cover_sample(const dvec3 corners[3], uint32_t divisions, uint32_t sample)
{
    dvec3 centre = point_in_triangle(corners, 1.0 / 3, 1.0 / 3);
    uint32_t row = 0, column = sample - 1;
    if (!sample)
        return centre;
    while (column > divisions - row)
        column -= divisions - row++ + 1;
    return lerp(point_in_triangle(corners, (double)row / divisions, (double)column / divisions), centre,
                SAMPLE_INSET);
}

// Returns the point of a triangle with this index in the R2 sequence (Roberts 2018), which spreads evenly.
static dvec3 get_scattered_sample(const dvec3 corners[3], uint32_t index)
{
    double u = index * 0.7548776662466927, v = index * 0.5698402909980532;
    u -= floor(u), v -= floor(v);
    return u + v > 1 ? point_in_triangle(corners, 1 - u, 1 - v) : point_in_triangle(corners, u, v);
}

// Returns the weight that two triangles have in common, on average over their corners.
static double measure_shared_weight(const cover_search *search, uint32_t first, uint32_t second)
{
    const sunder_part *part = search->part;
    uint32_t bones[6 * SUNDER_MAX_INFLUENCES], count = 0;
    double weights[6 * SUNDER_MAX_INFLUENCES][2] = {{0}}, shared = 0;
    for (uint32_t corner = 0; corner < 6; corner++) {
        size_t start = (size_t)part->indices.items[3 * (size_t)(corner < 3 ? first : second) + corner % 3] *
                       part->influence_count;
        for (size_t i = start; i < start + part->influence_count && part->weights[i] > 0; i++) {
            uint32_t slot = 0;
            bones[count] = search->limb_bones[part->joints.items[part->joint_indices[i]].bone];
            while (bones[slot] != bones[count])
                slot++;
            count += slot == count;
            weights[slot][corner / 3] += part->weights[i] / 3;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        shared += minimum(weights[i][0], weights[i][1]);
    return shared;
}

// Whether a hit along a triangle's normal is on a cover of it, which lies above it or which it may poke
// through.
static bool is_cover_hit(const cover_search *search, uint32_t triangle, const cover_hit *hit)
{
    uint32_t order = hit->facing > 0 ? get_cover_order(search, triangle, hit->triangle) : NONE;
    return order != NONE &&
           (order == COVERS_IF_POKED || hit->distance >= -COINCIDENT_FRACTION * search->distance);
}

// Whether a point of a triangle has a cover that is skinned as it is, at a height of at least `from`.
static bool has_cover(const cover_search *search, uint32_t triangle, dvec3 point, dvec3 normal, double from)
{
    cover_ray ray = su_cast_cover_ray(search, point, normal, from, search->distance);
    while (su_next_cover_hit(&ray))
        if (is_cover_hit(search, triangle, &ray.hit) &&
            measure_shared_weight(search, triangle, ray.hit.triangle) >= MIN_SHARED_WEIGHT)
            return true;
    return false;
}

double su_measure_poke(const cover_search *search, uint32_t triangle, dvec3 point, dvec3 normal)
{
    double height = DBL_MAX;
    for (cover_ray ray = su_cast_cover_ray(search, point, normal, -search->distance, 0);
         su_next_cover_hit(&ray);)
        if (is_cover_hit(search, triangle, &ray.hit))
            height = minimum(height, -ray.hit.distance);
    return height;
}

static sunder_result try_cover_candidate(cover_search *search, uint32_t triangle)
{
    dvec3 corners[3];
    get_posed_corners(search, triangle, corners);
    dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
    if (search->meshes[triangle] == NONE || length_squared(normal) == 0)
        return SUNDER_OK;
    double steps = box_max_extent(box_of_points(corners, 3)) / (SAMPLE_SPACING * search->distance);
    uint32_t divisions = (uint32_t)clamp(ceil(steps), 1, MAX_DIVISIONS);
    cover_candidate candidate = {triangle, RAYS_PER_SAMPLE * count_cover_samples(divisions), divisions,
                                 triangle_deformers(search, triangle), .needs_test = true};
    for (uint32_t i = 0; i < count_cover_samples(candidate.divisions); i++) {
        dvec3 point = get_cover_sample(corners, candidate.divisions, i);
        if (!has_cover(search, triangle, point, normal, -POKE_FRACTION * search->distance))
            return SUNDER_OK;
        candidate.pokes = candidate.pokes || !has_cover(search, triangle, point, normal, 0);
    }
    for (uint32_t i = 1; !candidate.pokes && i <= POKE_SAMPLES; i++)
        candidate.pokes = !has_cover(search, triangle, get_scattered_sample(corners, i), normal, 0);
    search->is_hidden[triangle] = search->has_cover[triangle] = true;
    return PUSH(&search->scratch, &search->candidates, candidate);
}

sunder_result su_find_cover_candidates(cover_search *search)
{
    size_t ray_count = 0;
    uint32_t *blockers;
    TRY(ALLOCATE_ZERO(&search->scratch, search->has_cover, search->triangle_count));
    TRY(ALLOCATE_ZERO(&search->scratch, search->is_hidden, search->triangle_count));
    for (uint32_t i = 0; search->order.count && i < search->triangle_count; i++)
        TRY(try_cover_candidate(search, i));
    for (uint32_t i = 0; i < search->candidates.count; i++)
        ray_count += search->candidates.items[i].ray_count;
    TRY(ALLOCATE_NONE(&search->scratch, blockers, ray_count));
    for (uint32_t i = 0; i < search->candidates.count; i++) {
        search->candidates.items[i].blockers = blockers;
        blockers += search->candidates.items[i].ray_count;
    }
    return SUNDER_OK;
}

// A hidden triangle of an outer mesh will do as well as one that stays, since something then hides both.
static bool can_block_sight(const cover_search *search, uint32_t triangle, uint32_t blocker)
{
    return search->is_hidden[blocker] ? get_cover_order(search, triangle, blocker) != NONE
                                      : search->is_opaque[blocker];
}

bool su_is_sight_blocked(const cover_search *search, uint32_t triangle, dvec3 point, dvec3 direction,
                         uint32_t *blocker)
{
    cover_ray ray =
        su_cast_cover_ray(search, point, direction, -COINCIDENT_FRACTION * search->distance, DBL_MAX);
    while (su_next_cover_hit(&ray)) {
        if (ray.hit.facing > 0 && can_block_sight(search, triangle, ray.hit.triangle)) {
            *blocker = ray.hit.triangle;
            return true;
        }
    }
    return false;
}

// For a point that pokes through its cover: whether a viewer who looked at it would see the front of a face
// in its place, or would look past the figure. The back of a face is the inside of the figure.
static bool is_backdrop_whole(const cover_search *search, uint32_t triangle, dvec3 point, dvec3 direction,
                              uint32_t *blocker)
{
    double front = DBL_MAX, back = DBL_MAX;
    for (cover_ray ray = su_cast_cover_ray(search, point, direction, -BACKDROP_RANGE * search->distance, 0);
         su_next_cover_hit(&ray);) {
        if (!can_block_sight(search, triangle, ray.hit.triangle))
            continue;
        if (ray.hit.facing <= 0) {
            // Skin that stays on top of the cover has no inside to show.
            if (!search->has_cover[ray.hit.triangle] ||
                search->meshes[ray.hit.triangle] != search->meshes[triangle])
                back = minimum(back, -ray.hit.distance);
        } else if (-ray.hit.distance < front) {
            front = -ray.hit.distance;
            *blocker = ray.hit.triangle;
        }
    }
    return front <= maximum(back, search->distance);
}

// Most rays are blocked by the same triangle from one pose to the next, which spares the search.
static bool is_still_blocked(const cover_search *search, uint32_t triangle, dvec3 point, dvec3 direction,
                             uint32_t blocker, double depth)
{
    cover_hit hit;
    return blocker != NONE && su_hit_cover_triangle(search, blocker, point, direction, &hit) &&
           hit.facing > 0 &&
           (hit.distance >= 0 || (-hit.distance <= depth && is_cover_hit(search, triangle, &hit)));
}

static bool is_sample_hidden(const cover_search *search, uint32_t triangle, dvec3 point,
                             const plane_axes *axes, double tilt, uint32_t *blockers, double depth)
{
    bool is_poking = false;
    for (int i = 0; i < RAYS_PER_SAMPLE; i++) {
        dvec3 direction = add_scaled(from_plane_coords(axes, (dvec2){SIGHT_LINES[i].x, SIGHT_LINES[i].y}),
                                     axes->normal, tilt * SIGHT_LINES[i].z);
        direction = tilt == 1 ? direction : normalize(direction);
        if (is_still_blocked(search, triangle, point, direction, blockers[i], depth) ||
            su_is_sight_blocked(search, triangle, point, direction, &blockers[i]))
            continue;
        is_poking = is_poking || su_measure_poke(search, triangle, point, axes->normal) <= depth;
        if (!is_poking || !is_backdrop_whole(search, triangle, point, direction, &blockers[i]))
            return false;
    }
    return true;
}

static bool is_candidate_hidden(const cover_search *search, const cover_candidate *candidate,
                                const test_pose *pose)
{
    dvec3 corners[3];
    get_posed_corners(search, candidate->triangle, corners);
    dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
    // A pose may scale a triangle to nothing.
    if (!(length_squared(normal) > 0))
        return true;
    // The axes follow the triangle, so that its rays stay the same as it moves.
    dvec3 u = normalize(sub(corners[1], corners[0]));
    // The bends are cruder than any real pose, and only ask whether a hole would open.
    double depth = (pose->bend ? 1 : POKE_FRACTION) * search->distance;
    uint32_t count = count_cover_samples(candidate->divisions);
    for (uint32_t i = 0; i < count * (pose->is_thorough ? THOROUGH_ROUNDS : 1); i++) {
        plane_axes axes = {.u = u, .v = cross(normal, u), .normal = normal};
        uint32_t sample = i % count, round = i / count;
        double tilt = pose->is_thorough ? 1 + 1.5 * round / THOROUGH_ROUNDS : 1;
        dvec3 point = round % 2 ? get_scattered_sample(corners, i)
                                : get_cover_sample(corners, candidate->divisions, sample);
        if (!is_sample_hidden(search, candidate->triangle, point, &axes, tilt,
                              candidate->blockers + (size_t)RAYS_PER_SAMPLE * sample, depth))
            return false;
        u = from_plane_coords(&axes, GOLDEN_TURN);
    }
    return true;
}

typedef struct sight_test {
    cover_search *search;
    const test_pose *pose;
} sight_test;

static sunder_result test_candidate_batch(void *data, batch *current)
{
    const sight_test *job = data;
    const cover_search *search = job->search;
    for (uint32_t i = current->begin; i < current->end; i++) {
        cover_candidate *candidate = &search->candidates.items[i];
        candidate->is_exposed = candidate->needs_test && !is_candidate_hidden(search, candidate, job->pose);
    }
    return SUNDER_OK;
}

sunder_result su_drop_exposed_candidates(cover_search *search, const test_pose *pose)
{
    uint32_t count = search->candidates.count;
    TRY(su_parallel(search->context, count, 256, &(sight_test){search, pose}, test_candidate_batch, NULL));
    for (const cover_candidate *next = search->candidates.items; next < END_OF(search->candidates); next++)
        search->is_hidden[next->triangle] &= !next->is_exposed;
    DROP_WHERE(search->candidates, i, !search->is_hidden[search->candidates.items[i].triangle]);
    return SUNDER_OK;
}
