// Spares most of the tests in clips. Whether a triangle is hidden depends on where its cover is relative to
// it, so it needs a new test only when some vertices of the cover reach places where they have not been.
#include "merge/cover.h"

// These are fractions of the distance: how far a landmark may be from its triangle, and how far it may leave
// the places at which the triangle was tested.
#define LANDMARK_RANGE 2
#define LANDMARK_TOLERANCE 0.05

// Returns the map from the model's space to a triangle's own axes.
static affine to_triangle_axes(const cover_search *search, uint32_t triangle)
{
    dvec3 corners[3];
    get_posed_corners(search, triangle, corners);
    dvec3 u = normalize(sub(corners[1], corners[0])),
          normal = normalize(area_normal(corners[0], corners[1], corners[2]));
    matrix rotation = matrix_transpose((matrix){u, cross(normal, u), normal});
    return (affine){rotation, negate(matrix_apply(&rotation, corners[0]))};
}

// Takes one vertex for each set of deformers, and at first the one straight above the centre.
static void add_landmark(const cover_search *search, cover_candidate *candidate, const affine *to_axes,
                         uint32_t vertex)
{
    for (uint32_t i = 0; i < candidate->landmark_count; i++)
        if (search->vertex_deformers[candidate->landmarks[i].vertex] == search->vertex_deformers[vertex])
            return;
    dvec3 place = affine_point(to_axes, to_dvec3(search->points[vertex]));
    if (candidate->landmark_count < MAX_LANDMARKS &&
        (!candidate->landmark_count || length(place) <= LANDMARK_RANGE * search->distance))
        candidate->landmarks[candidate->landmark_count++] = (cover_landmark){vertex, {place, place}};
}

void su_choose_landmarks(cover_search *search)
{
    for (cover_candidate *next = search->candidates.items; next < END_OF(search->candidates); next++) {
        affine to_axes = to_triangle_axes(search, next->triangle);
        for (uint32_t i = 0; i < next->ray_count; i++) {
            if (next->blockers[i] == NONE)
                continue;
            next->deformers |= triangle_deformers(search, next->blockers[i]);
            add_landmark(search, next, &to_axes, search->part->indices.items[3 * (size_t)next->blockers[i]]);
        }
    }
}

// Whether a landmark is at a new place. If so, all of their places count as tested from now on.
static bool advance_landmarks(const cover_search *search, cover_candidate *candidate)
{
    affine to_axes = to_triangle_axes(search, candidate->triangle);
    dvec3 places[MAX_LANDMARKS];
    bool is_new = !candidate->landmark_count;
    for (uint32_t i = 0; i < candidate->landmark_count; i++) {
        places[i] = affine_point(&to_axes, to_dvec3(search->points[candidate->landmarks[i].vertex]));
        is_new |= !(box_distance_squared(candidate->landmarks[i].tested, (box){places[i], places[i]}) <=
                    square(LANDMARK_TOLERANCE * search->distance));
    }
    for (uint32_t i = 0; is_new && i < candidate->landmark_count; i++)
        candidate->landmarks[i].tested = box_including(candidate->landmarks[i].tested, places[i]);
    return is_new;
}

bool su_flag_moved_candidates(cover_search *search, const test_pose *pose)
{
    bool any = false;
    for (cover_candidate *next = search->candidates.items; next < END_OF(search->candidates); next++) {
        // A morph target moves each vertex its own way, so no landmark stands for the others.
        deformer_mask changes = next->deformers & pose->changes;
        next->needs_test =
            changes && (!pose->clip || changes >> BONE_MASK_BITS || advance_landmarks(search, next));
        any |= next->needs_test;
    }
    return any;
}
