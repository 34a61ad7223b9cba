// Bends the cut faces by one warp of space, so that both sides of a face still fit.
//
// The warp is three shears by value noise, each along one axis and varying across it, and so is one to one
// however strong it is. It fades out towards the solid's surface more slowly than it could cross it.
#include "fracture/state.h"

#include "base/random.h"
#include "geometry/polygon.h"
#include "geometry/refine.h"

// Shares of a typical face's width: the longest edge, and the longest wave.
#define EDGE 0.11
#define WAVE 0.36

// A wave's height at full roughness, as a share of its length.
#define STEEPNESS 0.2

// The warp fades out over this many times the most that one shear moves a point.
#define FADE 1.6

// A chunk so thin that it loses more of its volume than this calls for a gentler warp.
#define MOST_LOSS 0.7

enum {
    // Each is half as long as the last. Those that are too short for the triangles only tilt the normals.
    SHAPE_OCTAVES = 2,
    NORMAL_OCTAVES = 3,
    // No face is more than this many typical ones wide.
    WIDEST_FACE = 6,
    ATTEMPTS = 4
};

// Askew, so that no wall shows the grid of the noise.
static const dvec3 SHEAR_AXES[3] = {
    {2.0 / 7, 3.0 / 7, 6.0 / 7}, {3.0 / 7, -6.0 / 7, 2.0 / 7}, {6.0 / 7, 2.0 / 7, -3.0 / 7}};

typedef struct warping {
    job *work;
    box_tree surface;
    uint32_t *bodies; // For each cut point that may move; NONE for the rest.
    double *widths;   // For each of those, of its lot's typical face.
    double strength;
} warping;

static double width_at(const job *work, const cap *face)
{
    return work->plans[piece_at(work, face->pieces[0])->lot].face_width;
}

// The low bits of a small whole number's double are zero, so two fit in one word.
static double noise_at_node(uint64_t seed, double x, double y)
{
    return (double)(int32_t)(mix_bits(seed ^ double_sort_key(x) ^ double_sort_key(y) >> 32) >> 33) * 0x1p-30 -
           1;
}

// From -1 to 1.
static double value_noise(uint64_t seed, double x, double y)
{
    dvec3 cell = add(round_vector((dvec3){x - 0.5, y - 0.5, 0}), splat(0)),
          within = {x - cell.x, y - cell.y, 0};
    dvec3 blend = mul(mul(within, within), add_scaled(splat(3), within, -2));
    dvec3 left = {noise_at_node(seed, cell.x, cell.y), noise_at_node(seed, cell.x, cell.y + 1), 0};
    dvec3 right = {noise_at_node(seed, cell.x + 1, cell.y), noise_at_node(seed, cell.x + 1, cell.y + 1), 0};
    dvec3 between = lerp(left, right, blend.x);
    return between.x + (between.y - between.x) * blend.y;
}

// How far a point moves along one axis, at full roughness.
static double shear(const job *work, dvec3 point, double width, unsigned axis, unsigned octaves)
{
    dvec3 offset = sub(point, work->solid->report.bounds.min);
    dvec2 across = {dot(offset, SHEAR_AXES[(axis + 1) % 3]), dot(offset, SHEAR_AXES[(axis + 2) % 3])};
    double sum = 0, wave = WAVE * width;
    for (unsigned octave = 0; octave < octaves; octave++, wave /= 2)
        sum += wave *
               value_noise(mix_bits(work->desc.seed + 3 * octave + axis), across.x / wave, across.y / wave);
    return STEEPNESS * sum;
}

static double bump_height(const job *work, dvec3 point, double width, dvec3 normal)
{
    double height = 0;
    for (unsigned axis = 0; axis < 3; axis++)
        height += dot(normal, SHEAR_AXES[axis]) * shear(work, point, width, axis, NORMAL_OCTAVES);
    return work->desc.roughness * height;
}

dvec3 su_rough_normal(const job *work, uint32_t cap_index, const plane_axes *face, uint32_t point)
{
    dvec3 flat = point_position(&work->flat, point);
    double width = width_at(work, &work->parts.caps.items[cap_index]), step = 1e-3 * width;
    double height = bump_height(work, flat, width, face->normal);
    dvec2 rise = {bump_height(work, add_scaled(flat, face->u, step), width, face->normal) - height,
                  bump_height(work, add_scaled(flat, face->v, step), width, face->normal) - height};
    return normalize_or(sub(scale(face->normal, step), from_plane_coords(face, rise)), face->normal);
}

static box surface_bounds(const void *data, uint32_t item)
{
    const sunder_solid *solid = data;
    dvec3 corners[3];
    load_corners(solid->positions.items, solid->triangles.items[item].vertices, corners);
    return box_of_points(corners, 3);
}

// At most `reach`.
static double depth_of(const warping *warp, dvec3 point, double reach)
{
    const sunder_solid *solid = warp->work->solid;
    box at = {point, point};
    for (box_search near = search_boxes(&warp->surface, box_expand(at, reach)); next_box(&near);) {
        dvec3 corners[3];
        load_corners(solid->positions.items, solid->triangles.items[near.item].vertices, corners);
        reach = minimum(reach, length(sub(su_nearest_on_triangle(corners, point), point)));
        near.bounds = box_expand(at, reach);
    }
    return reach;
}

static sunder_result move_points(void *data, batch *share)
{
    const warping *warp = data;
    const job *work = warp->work;
    for (uint32_t i = share->begin; i < share->end; i++) {
        if (warp->bodies[i] == NONE)
            continue;
        dvec3 point = work->flat.points.items[i].position;
        double tolerance = 4 * work->solid->tolerances.items[warp->bodies[i]];
        double reach = FADE * 1.5 * STEEPNESS * WAVE * warp->widths[i] * warp->strength;
        for (unsigned axis = 0; axis < 3 && reach > tolerance; axis++) {
            double fade = (depth_of(warp, point, reach) - tolerance) / reach;
            if (fade <= 0)
                break;
            point =
                add_scaled(point, SHEAR_AXES[axis],
                           fade * warp->strength * shear(work, point, warp->widths[i], axis, SHAPE_OCTAVES));
        }
        work->parts.points.items[i].position = point;
    }
    return SUNDER_OK;
}

static bool is_open(const job *work, const cap *face)
{
    return face->index_count && work->chunk_of[face->pieces[0]] != work->chunk_of[face->pieces[1]];
}

// A lot's typical face is the mean by area. Its caps are side by side.
static void choose_edges(job *work, double *longest)
{
    const cap *caps = work->parts.caps.items;
    for (uint32_t first = 0, end = 0; first < work->parts.caps.count; first = end) {
        uint32_t lot = piece_at(work, caps[first].pieces[0])->lot;
        double area = 0, sum = 0, widest = work->solid->tolerances.items[caps[first].body];
        for (; end < work->parts.caps.count && piece_at(work, caps[end].pieces[0])->lot == lot; end++) {
            if (!is_open(work, &caps[end]))
                continue;
            box bounds = empty_box();
            for (uint32_t i = 0; i < caps[end].index_count; i++)
                bounds = box_including(
                    bounds,
                    point_position(&work->parts, work->parts.cap_indices.items[caps[end].first_index + i]));
            area += fabs(caps[end].area);
            sum += fabs(caps[end].area) * length(box_extent(bounds));
            widest = maximum(widest, length(box_extent(bounds)));
        }
        work->plans[lot].face_width = maximum(area > 0 ? sum / area : 0, widest / WIDEST_FACE);
        for (uint32_t i = first; i < end; i++)
            longest[i] = is_open(work, &caps[i]) ? EDGE * work->plans[lot].face_width : 0;
    }
}

static sunder_result list_points(warping *warp)
{
    job *work = warp->work;
    uint32_t vertices = work->solid->positions.count;
    TRY(ALLOCATE_NONE(work->memory, warp->bodies, work->parts.points.count));
    TRY(ALLOCATE(work->memory, warp->widths, work->parts.points.count));
    for (uint32_t i = 0; i < work->parts.facets.count; i++) {
        const facet *triangle = &work->parts.facets.items[i];
        const cap *face = cap_of(&work->parts, triangle);
        for (int k = 0; face && k < 3; k++) {
            if (triangle->points[k] < vertices)
                continue;
            warp->bodies[triangle->points[k] - vertices] = face->body;
            warp->widths[triangle->points[k] - vertices] = width_at(work, face);
        }
    }
    return SUNDER_OK;
}

static bool remeasure(job *work)
{
    bool sound = true;
    for (uint32_t chunk = 0; chunk < work->result->chunks.count; chunk++) {
        double before = 0, after = 0;
        for (uint32_t i = 0; i < group_size(&work->chunk_pieces, chunk); i++) {
            uint32_t index = group_members(&work->chunk_pieces, chunk)[i];
            su_measure_piece(&work->parts, &work->parts.pieces.items[index]);
            before += work->flat.pieces.items[index].volume.measure;
            after += piece_at(work, index)->volume.measure;
        }
        sound = sound && after > (1 - MOST_LOSS) * before;
    }
    return sound;
}

sunder_result su_roughen(job *work)
{
    dissection *parts = &work->parts;
    work->flat = *parts;
    if (work->desc.roughness == 0 || !parts->caps.count)
        return SUNDER_OK;
    double *longest;
    TRY(ALLOCATE(work->memory, longest, parts->caps.count));
    choose_edges(work, longest);
    TRY(DUPLICATE(work->memory, work->flat.pieces.items, parts->pieces.count));
    TRY(su_refine_caps(parts, longest));
    work->flat.points = parts->points;
    TRY(DUPLICATE(work->memory, work->flat.points.items, parts->points.count));

    warping warp = {.work = work};
    TRY(list_points(&warp));
    TRY(su_box_tree(work->memory, work->solid->triangles.count, surface_bounds, work->solid, &warp.surface));
    for (int attempt = 0; attempt <= ATTEMPTS; attempt++) {
        warp.strength = attempt < ATTEMPTS ? ldexp(work->desc.roughness, -attempt) : 0;
        TRY(su_parallel(work->context, parts->points.count, 1024, &warp, move_points, NULL));
        if (remeasure(work))
            break;
    }
    return su_weigh_chunks(work);
}
