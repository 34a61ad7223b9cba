// Roughens the cut faces by one warp of space, so that both sides of a face still fit.
//
// The warp is three shears by value noise. Each moves points along one axis and varies only across it, so it
// is one to one at any strength. It fades out towards the outer surface, so gently that no point crosses it.
#include "fracture/state.h"

#include "base/noise.h"
#include "base/random.h"
#include "geometry/polygon.h"

// The longest triangle edge and the longest noise wavelength, as fractions of a typical face's width.
#define MAX_EDGE_LENGTH 0.11
#define MAX_WAVELENGTH 0.36

// The noise amplitude at full roughness, as a fraction of its wavelength.
#define STEEPNESS 0.2

// The warp fades out over this many times the most that one shear moves a point.
#define FADE_DISTANCE 1.6

// If a thin chunk loses more than this fraction of its volume, the warp is tried again at half strength.
#define MAX_VOLUME_LOSS 0.7

enum {
    // Each octave halves the wavelength. Those too short for the triangles only tilt the normals.
    SHAPE_OCTAVES = 2,
    NORMAL_OCTAVES = 3,
    // No face is more than this many typical ones wide.
    WIDEST_FACE = 6,
    ATTEMPTS = 4
};

// Oblique, so that no axis-aligned wall shows the grid of the noise.
static const dvec3 SHEAR_AXES[3] = {
    {2.0 / 7, 3.0 / 7, 6.0 / 7}, {3.0 / 7, -6.0 / 7, 2.0 / 7}, {6.0 / 7, 2.0 / 7, -3.0 / 7}};

typedef struct noise_warp {
    fracture_state *state;
    box_tree surface;
    uint32_t *caps; // For each cut point that may move, a cap that it lies on; NONE for the rest.
    double strength;
} noise_warp;

static double typical_face_width(const fracture_state *state, const cap *face)
{
    return state->plans[piece_at(state, face->pieces[0])->group].face_width;
}

// How far a point moves along one shear axis, at full roughness.
static double shear_offset(const fracture_state *state, dvec3 point, double width, unsigned axis,
                           unsigned octaves)
{
    dvec3 offset = sub(point, state->solid->report.bounds.min);
    dvec2 plane_point = {dot(offset, SHEAR_AXES[(axis + 1) % 3]), dot(offset, SHEAR_AXES[(axis + 2) % 3])};
    double sum = 0, wavelength = MAX_WAVELENGTH * width;
    for (unsigned octave = 0; octave < octaves; octave++, wavelength /= 2)
        sum += wavelength * su_value_noise(mix_bits(state->desc.seed + 3 * octave + axis),
                                           (dvec3){plane_point.x / wavelength, plane_point.y / wavelength, 0},
                                           0);
    return STEEPNESS * sum;
}

// The noise displacement along `normal`, for shading.
static double bump_height(const fracture_state *state, dvec3 point, double width, dvec3 normal)
{
    double height = 0;
    for (unsigned axis = 0; axis < 3; axis++)
        height += dot(normal, SHEAR_AXES[axis]) * shear_offset(state, point, width, axis, NORMAL_OCTAVES);
    return state->desc.roughness * height;
}

dvec3 su_rough_normal(const fracture_state *state, uint32_t cap_index, const plane_axes *face, uint32_t point)
{
    dvec3 flat = point_position(&state->flat_cut, point);
    double width = typical_face_width(state, &state->cut.caps.items[cap_index]), step = 1e-3 * width;
    double height = bump_height(state, flat, width, face->normal);
    dvec2 rise = {bump_height(state, add_scaled(flat, face->u, step), width, face->normal) - height,
                  bump_height(state, add_scaled(flat, face->v, step), width, face->normal) - height};
    return normalize_or(sub(scale(face->normal, step), from_plane_coords(face, rise)), face->normal);
}

static box surface_bounds(const void *data, uint32_t item)
{
    const sunder_solid *solid = data;
    dvec3 corners[3];
    load_corners(solid->positions.items, solid->triangles.items[item].vertices, corners);
    return box_of_points(corners, 3);
}

// The distance from a point to the solid's surface, but at most `reach`.
static double distance_to_surface(const noise_warp *warp, dvec3 point, double reach)
{
    const sunder_solid *solid = warp->state->solid;
    box point_box = {point, point};
    for (box_search near = search_boxes(&warp->surface, box_expand(point_box, reach)); next_box(&near);) {
        dvec3 corners[3];
        load_corners(solid->positions.items, solid->triangles.items[near.item].vertices, corners);
        reach = minimum(reach, length(sub(su_nearest_on_triangle(corners, point), point)));
        near.bounds = box_expand(point_box, reach);
    }
    return reach;
}

static sunder_result warp_point_batch(void *data, batch *task)
{
    const noise_warp *warp = data;
    const fracture_state *state = warp->state;
    for (uint32_t i = task->begin; i < task->end; i++) {
        if (warp->caps[i] == NONE)
            continue;
        const cap *face = &state->cut.caps.items[warp->caps[i]];
        dvec3 point = state->flat_cut.points.items[i].position;
        double tolerance = 4 * state->solid->tolerances.items[face->body],
               width = typical_face_width(state, face);
        double reach = FADE_DISTANCE * 1.5 * STEEPNESS * MAX_WAVELENGTH * width * warp->strength;
        for (unsigned axis = 0; axis < 3 && reach > tolerance; axis++) {
            double fade = (distance_to_surface(warp, point, reach) - tolerance) / reach;
            if (fade <= 0)
                break;
            double offset = shear_offset(state, point, width, axis, SHAPE_OCTAVES);
            point = add_scaled(point, SHEAR_AXES[axis], fade * warp->strength * offset);
        }
        state->cut.points.items[i].position = point;
    }
    return SUNDER_OK;
}

static bool separates_chunks(const fracture_state *state, const cap *face)
{
    return face->index_count && state->chunk_of[face->pieces[0]] != state->chunk_of[face->pieces[1]];
}

// Sets each material group's typical face width, which is the mean by area, and each cap's longest allowed
// edge. A group's caps are consecutive.
static void choose_edge_lengths(fracture_state *state, double *longest)
{
    const cap *caps = state->cut.caps.items;
    for (uint32_t first = 0, end = 0; first < state->cut.caps.count; first = end) {
        uint32_t group = piece_at(state, caps[first].pieces[0])->group;
        double area = 0, sum = 0, widest = state->solid->tolerances.items[caps[first].body];
        for (; end < state->cut.caps.count && piece_at(state, caps[end].pieces[0])->group == group; end++) {
            if (!separates_chunks(state, &caps[end]))
                continue;
            const uint32_t *points = state->cut.cap_indices.items + caps[end].first_index;
            box bounds = empty_box();
            for (uint32_t i = 0; i < caps[end].index_count; i++)
                bounds = box_including(bounds, point_position(&state->cut, points[i]));
            area += fabs(caps[end].area);
            sum += fabs(caps[end].area) * length(box_extent(bounds));
            widest = maximum(widest, length(box_extent(bounds)));
        }
        // The caps of a jagged face are only its triangles.
        double least = maximum(widest / WIDEST_FACE,
                               is_jagged_plan(&state->plans[group]) ? state->plans[group].chunk_width : 0);
        state->plans[group].face_width = maximum(area > 0 ? sum / area : 0, least);
        for (uint32_t i = first; i < end; i++)
            longest[i] =
                separates_chunks(state, &caps[i]) ? MAX_EDGE_LENGTH * state->plans[group].face_width : 0;
    }
}

static sunder_result find_movable_points(noise_warp *warp)
{
    fracture_state *state = warp->state;
    uint32_t vertices = state->solid->positions.count;
    TRY(ALLOCATE_NONE(state->memory, warp->caps, state->cut.points.count));
    for (const facet *triangle = state->cut.facets.items; triangle < END_OF(state->cut.facets); triangle++)
        for (int k = 0; triangle->source & CAP_SOURCE && k < 3; k++)
            if (triangle->points[k] >= vertices)
                warp->caps[triangle->points[k] - vertices] = triangle->source & ~CAP_SOURCE;
    return SUNDER_OK;
}

// Measures the warped pieces. Returns false if a chunk has lost too much volume.
static bool remeasure_pieces(fracture_state *state)
{
    bool acceptable = true;
    for (uint32_t chunk = 0; chunk < state->result->chunks.count; chunk++) {
        double before = 0, after = 0;
        for (uint32_t i = 0; i < group_size(&state->chunk_pieces, chunk); i++) {
            uint32_t index = group_members(&state->chunk_pieces, chunk)[i];
            su_measure_piece(&state->cut, &state->cut.pieces.items[index]);
            before += state->flat_cut.pieces.items[index].volume.measure;
            after += piece_at(state, index)->volume.measure;
        }
        acceptable = acceptable && after > (1 - MAX_VOLUME_LOSS) * before;
    }
    return acceptable;
}

sunder_result su_roughen(fracture_state *state)
{
    dissection *cut = &state->cut;
    state->flat_cut = *cut;
    if (state->desc.roughness == 0 || !cut->caps.count)
        return SUNDER_OK;
    double *longest;
    TRY(ALLOCATE(state->memory, longest, cut->caps.count));
    choose_edge_lengths(state, longest);
    TRY(DUPLICATE(state->memory, state->flat_cut.pieces.items, cut->pieces.count));
    TRY(su_refine_caps(cut, longest));
    state->flat_cut.points = cut->points;
    TRY(DUPLICATE(state->memory, state->flat_cut.points.items, cut->points.count));

    noise_warp warp = {.state = state};
    TRY(find_movable_points(&warp));
    const sunder_solid *solid = state->solid;
    TRY(su_box_tree(state->memory, solid->triangles.count, surface_bounds, solid, &warp.surface));
    for (int attempt = 0; attempt <= ATTEMPTS; attempt++) {
        warp.strength = attempt < ATTEMPTS ? ldexp(state->desc.roughness, -attempt) : 0;
        TRY(su_parallel(state->context, cut->points.count, 1024, &warp, warp_point_batch, NULL));
        if (remeasure_pieces(state))
            break;
    }
    return su_compute_chunk_masses(state);
}
