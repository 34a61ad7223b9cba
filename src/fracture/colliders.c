// Fits convex hulls to the chunks.
//
// A hull of points in one cell stays in that cell. So only hulls from the same cell, from different material
// groups or over several cells can overlap, and those are cut apart at the end.
#include "fracture/state.h"

#include "geometry/hull.h"
#include "geometry/polygon.h"

// A chunk's hulls are split while their volume is above this many times the chunk's.
#define CONCAVE_VOLUME_RATIO 1.6

// Extra hulls are kept only if they save this fraction of the hulls' volume.
#define MIN_SPLIT_SAVING 0.15

// Pieces merged in from another region get their own hull only above this fraction of the chunk's volume, or
// if they stick out by this fraction of the main hull's size, as a strut does.
#define MIN_REGION_VOLUME 0.1
#define MIN_PROTRUSION 0.04

// If more than this fraction of a chunk is then outside its hulls, they are fitted across its regions.
#define MAX_UNCOVERED 0.2

// A face is inside a hull if that reaches this fraction of its size beyond the face.
#define MIN_INNER_DEPTH 0.1

// The corners of a plank's hull keep this fraction of a cell's width apart, while there are more than a few.
#define CORNER_SPACING 0.25
#define MIN_PLANK_CORNERS 8

typedef struct fitted_hull {
    hull shape; // Relative to the chunk's centre.
    uint32_t chunk, piece;
    bool spans_cells;
} fitted_hull;

// A hull that may still be split, with the triangles that it is fitted to as a range of `corners`.
typedef struct hull_candidate {
    fitted_hull fitted;
    uint32_t first, count;
    bool final;
} hull_candidate;

typedef struct hull_fitter {
    const fracture_state *state;
    batch *task;
    ARRAY(fitted_hull) hulls;

    hull_builder builder;
    key_value_array by_region;
    map seen;
    dvec3_array points, corners;
    index_array inner_corners; // Those of `points` where four cells of a plank meet, in rising order.
    hull_candidate candidates[MAX_COLLIDERS];
    uint32_t candidate_count;
} hull_fitter;

typedef struct collider_pass {
    fracture_state *state;
    ARRAY(fitted_hull) hulls;
} collider_pass;

// Leaves out each corner inside the solid that is near another. A long hull would have a tiny face there, and
// an engine that takes its contacts from one face lets the far end sink while the hull rests on that.
static void drop_crowded_corners(hull_fitter *fit, const group_plan *plan)
{
    dvec3 *points = fit->points.items;
    double reach = CORNER_SPACING * plan->chunk_width / su_cube_root(cell_elongation(plan)),
           shortening = 1 / cell_elongation(plan) - 1;
    for (uint32_t i = fit->inner_corners.count; i-- > 0 && fit->points.count > MIN_PLANK_CORNERS;) {
        uint32_t corner = fit->inner_corners.items[i];
        for (uint32_t k = 0; k < fit->points.count; k++) {
            dvec3 offset = sub(points[k], points[corner]);
            offset = add_scaled(offset, plan->grain, shortening * dot(offset, plan->grain));
            if (length_squared(offset) < square(reach) && k != corner) {
                points[corner] = points[--fit->points.count];
                break;
            }
        }
    }
}

// Fits one hull to some pieces of a chunk. Their keys are their regions.
static sunder_result fit_hull_to_pieces(hull_fitter *fit, uint32_t chunk, const key_value *pieces,
                                        uint32_t count, hull_candidate *candidate)
{
    const fracture_state *state = fit->state;
    arena *scratch = &fit->task->scratch;
    dvec3 centre = state->result->chunks.items[chunk].centre;
    const group_plan *plan = &state->plans[piece_at(state, pieces[0].value)->group];
    bool is_plank = plan->pattern == SUNDER_PATTERN_PLANKS && plan->sites.count > 1;
    fit->points.count = fit->inner_corners.count = 0;
    TRY(map_reset(scratch, &fit->seen, 256));
    for (uint32_t i = 0; i < count; i++) {
        const cell_piece *piece = piece_at(state, pieces[i].value);
        const facet *facets = piece_facets(&state->cut, piece);
        TRY(map_reserve(scratch, &fit->seen, 3 * (size_t)piece->facet_count / 2));
        TRY(RESERVE(scratch, &fit->points, 3 * piece->facet_count / 2 + 1));
        for (uint32_t k = 0; k < 3 * piece->facet_count; k++) {
            uint32_t point = facets[k / 3].points[k % 3];
            if (!map_add(&fit->seen, point))
                continue;
            if (is_plank && find_cut_point(&state->cut, point) &&
                find_cut_point(&state->cut, point)->cells[3] != NONE)
                TRY(PUSH(scratch, &fit->inner_corners, fit->points.count));
            fit->points.items[fit->points.count++] = sub(point_position(&state->cut, point), centre);
        }
    }
    if (fit->inner_corners.count)
        drop_crowded_corners(fit, plan);
    TRY(su_share_parent_hull(state, pieces, count, centre, scratch, &fit->points));
    candidate->fitted.chunk = chunk;
    candidate->fitted.piece = pieces[0].value;
    candidate->fitted.spans_cells = pieces[0].key != pieces[count - 1].key;
    candidate->count = 0;
    candidate->final = false;
    return su_build_hull(&fit->builder, fit->points.items, fit->points.count, &candidate->fitted.shape);
}

// Appends the triangles of the pieces that a hull was fitted to.
static sunder_result gather_hull_triangles(hull_fitter *fit, hull_candidate *target)
{
    const fracture_state *state = fit->state;
    dvec3 centre = state->result->chunks.items[target->fitted.chunk].centre;
    target->first = fit->corners.count;
    for (uint32_t i = 0; i < fit->by_region.count; i++) {
        const cell_piece *piece = piece_at(state, fit->by_region.items[i].value);
        if (!target->fitted.spans_cells && !same_region(state, piece, piece_at(state, target->fitted.piece)))
            continue;
        const facet *facets = piece_facets(&state->cut, piece);
        for (uint32_t k = 0; k < 3 * piece->facet_count; k++)
            TRY(PUSH(&fit->task->scratch, &fit->corners,
                     sub(point_position(&state->cut, facets[k / 3].points[k % 3]), centre)));
    }
    target->count = fit->corners.count - target->first;
    return SUNDER_OK;
}

// The plane through the centroid of a hull's triangles, across their longest direction.
static void find_split_plane(const hull_fitter *fit, const hull_candidate *whole, dvec3 *normal, dvec3 *point)
{
    moments area = {0};
    for (uint32_t i = whole->first; i < whole->first + whole->count; i += 3) {
        const dvec3 *p = &fit->corners.items[i];
        add_triangle(&area, p[0], p[1], p[2], length(area_normal(p[0], p[1], p[2])));
    }
    double values[3];
    dvec3 axes[3];
    su_principal_axes(central_moments(area), values, axes);
    *normal = axes[0];
    *point = centroid_of(area);
}

// The plane of the largest triangle that lies well inside a hull, such as the inner side of a frame's bar.
// Returns false if there is none.
static bool find_inner_face(const hull_fitter *fit, const hull_candidate *whole, dvec3 *normal, dvec3 *point)
{
    const hull *shape = &whole->fitted.shape;
    double largest = 0, depth = MIN_INNER_DEPTH * su_cube_root(shape->volume);
    for (const dvec3 *p = fit->corners.items + whole->first;
         p < fit->corners.items + whole->first + whole->count; p += 3) {
        dvec3 twice_area = area_normal(p[0], p[1], p[2]);
        double size = length(twice_area);
        for (uint32_t i = 0; size > largest && i < shape->vertex_count; i++) {
            if (dot(twice_area, sub(to_dvec3(shape->vertices[i]), p[0])) > depth * size) {
                largest = size;
                *normal = scale(twice_area, 1 / size);
                *point = p[0];
            }
        }
    }
    return largest > 0;
}

// Clips a candidate's triangles by a plane, and fits a hull to what remains.
static sunder_result fit_hull_to_half(hull_fitter *fit, const hull_candidate *whole, dvec3 normal,
                                      dvec3 point, hull_candidate *half)
{
    arena *scratch = &fit->task->scratch;
    *half = (hull_candidate){.fitted = whole->fitted, .first = fit->corners.count};
    fit->points.count = 0;
    TRY(RESERVE(scratch, &fit->corners, 2 * whole->count));
    TRY(RESERVE(scratch, &fit->points, 2 * whole->count));
    for (uint32_t i = whole->first; i < whole->first + whole->count; i += 3) {
        convex_polygon clipped;
        polygon_from_triangle(&clipped, &fit->corners.items[i]);
        su_clip_polygon(&clipped, normal, point);
        for (uint32_t k = 0; clipped.count >= 3 && k < clipped.count; k++) {
            fit->points.items[fit->points.count++] = clipped.points[k];
            if (k >= 2) {
                fit->corners.items[fit->corners.count++] = clipped.points[0];
                fit->corners.items[fit->corners.count++] = clipped.points[k - 1];
                fit->corners.items[fit->corners.count++] = clipped.points[k];
            }
        }
    }
    half->count = fit->corners.count - half->first;
    return su_build_hull(&fit->builder, fit->points.items, fit->points.count, &half->fitted.shape);
}

static double candidate_volume(const hull_fitter *fit)
{
    double volume = 0;
    for (uint32_t i = 0; i < fit->candidate_count; i++)
        volume += fit->candidates[i].fitted.shape.volume;
    return volume;
}

// Halves the largest hull that is not final. Clears `split` if there is none.
static sunder_result split_largest_hull(hull_fitter *fit, bool *split)
{
    hull_candidate *whole = NULL, halves[2];
    for (hull_candidate *other = fit->candidates; other < fit->candidates + fit->candidate_count; other++)
        if (!other->final && (!whole || other->fitted.shape.volume > whole->fitted.shape.volume))
            whole = other;
    *split = whole != NULL;
    if (!whole)
        return SUNDER_OK;
    if (!whole->count)
        TRY(gather_hull_triangles(fit, whole));
    dvec3 normal = splat(0), point = splat(0);
    // What never breaks is often a whole frame, whose halves would still cover its opening. Faces in the
    // plane of the cut are left out of both parts, whose other faces have the same corners.
    const sunder_breakable *result = fit->state->result;
    bool at_face = result->materials[result->chunks.items[whole->fitted.chunk].material].unbreakable &&
                   find_inner_face(fit, whole, &normal, &point);
    if (!at_face)
        find_split_plane(fit, whole, &normal, &point);
    double gap = at_face ? contact_gap(fit->state) : 0;
    TRY(fit_hull_to_half(fit, whole, normal, add_scaled(point, normal, -gap), &halves[0]));
    TRY(fit_hull_to_half(fit, whole, negate(normal), add_scaled(point, normal, gap), &halves[1]));
    whole->final = !halves[0].fitted.shape.vertex_count || !halves[1].fitted.shape.vertex_count;
    if (!whole->final) {
        *whole = halves[0];
        fit->candidates[fit->candidate_count++] = halves[1];
    }
    return SUNDER_OK;
}

// Makes the current candidates the chunk's hulls, which begin at `first_hull`.
static sunder_result keep_candidates(hull_fitter *fit, uint32_t first_hull)
{
    fit->hulls.count = first_hull;
    for (uint32_t i = 0; i < fit->candidate_count; i++)
        TRY(PUSH(&fit->task->kept, &fit->hulls, fit->candidates[i].fitted));
    return SUNDER_OK;
}

// Splits a chunk's hulls until they fit it closely. Halving a ring saves nothing but quartering it saves
// much, so splitting continues past steps that save nothing.
static sunder_result split_concave_hulls(hull_fitter *fit, double volume)
{
    uint32_t first_hull = fit->hulls.count;
    double kept_volume = candidate_volume(fit);
    // Hulls that span cells are always split: small ones lose less when cut apart from their neighbours.
    bool spans_cells = fit->candidates[0].fitted.spans_cells;
    TRY(keep_candidates(fit, first_hull));
    fit->corners.count = 0;
    for (bool split = true; split && fit->candidate_count < fit->state->desc.max_colliders &&
                            (spans_cells || kept_volume > CONCAVE_VOLUME_RATIO * volume);) {
        TRY(split_largest_hull(fit, &split));
        if (spans_cells || candidate_volume(fit) < (1 - MIN_SPLIT_SAVING) * kept_volume) {
            kept_volume = candidate_volume(fit);
            TRY(keep_candidates(fit, first_hull));
        }
    }
    return SUNDER_OK;
}

// A chunk too flat for a hull gets a tiny tetrahedron, as engines need a shape for every body.
static sunder_result fit_tiny_hull(hull_fitter *fit, uint32_t chunk)
{
    double size = su_cube_root(fit->state->result->chunks.items[chunk].volume) / 100;
    const dvec3 corners[4] = {
        {size, size, size}, {size, -size, -size}, {-size, size, -size}, {-size, -size, size}};
    fit->candidates[0] =
        (hull_candidate){.fitted = {.chunk = chunk, .piece = fit->by_region.items[0].value}, .final = true};
    fit->candidate_count = 1;
    return su_build_hull(&fit->builder, corners, 4, &fit->candidates[0].fitted.shape);
}

static box hull_local_bounds(const hull *shape)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < shape->vertex_count; i++)
        bounds = box_including(bounds, to_dvec3(shape->vertices[i]));
    return bounds;
}

static bool protrudes_from(const hull *extra_hull, const hull *main_hull)
{
    double margin = MIN_PROTRUSION * box_max_extent(hull_local_bounds(main_hull));
    for (uint32_t i = 0; i < main_hull->index_count; i += 3) {
        dvec3 corners[3];
        load_hull_triangle(main_hull, i, corners);
        dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
        for (uint32_t k = 0; k < extra_hull->vertex_count; k++)
            if (dot(sub(to_dvec3(extra_hull->vertices[k]), corners[0]), normal) > margin)
                return true;
    }
    return false;
}

// Takes a hull into the candidate whose box it enlarges least.
static sunder_result add_to_nearest_candidate(hull_fitter *fit, const hull *extra)
{
    fitted_hull *best = &fit->candidates[0].fitted;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < fit->candidate_count; i++) {
        box bounds = hull_local_bounds(&fit->candidates[i].fitted.shape);
        dvec3 before = box_extent(bounds), after = box_extent(box_union(bounds, hull_local_bounds(extra)));
        double growth = after.x * after.y * after.z - before.x * before.y * before.z;
        best = growth < least ? &fit->candidates[i].fitted : best;
        least = minimum(least, growth);
    }
    dvec3 points[2 * HULL_VERTICES];
    uint32_t count = best->shape.vertex_count;
    for (uint32_t i = 0; i < count + extra->vertex_count; i++)
        points[i] = to_dvec3(i < count ? best->shape.vertices[i] : extra->vertices[i - count]);
    best->spans_cells = true;
    return su_build_hull(&fit->builder, points, count + extra->vertex_count, &best->shape);
}

// Fills `by_region` with the pieces that a chunk's hulls cover, those in the region of its largest first.
static sunder_result sort_pieces_by_region(hull_fitter *fit, uint32_t chunk, const cell_piece *largest)
{
    const fracture_state *state = fit->state;
    fit->by_region.count = 0;
    for (uint32_t i = 0; i < group_size(&state->chunk_pieces, chunk); i++) {
        uint32_t index = group_members(&state->chunk_pieces, chunk)[i];
        const cell_piece *piece = piece_at(state, index);
        uint64_t region = pair_key(piece->group + 1, region_of_piece(state, piece));
        if (!su_is_stray_sliver(state, index))
            TRY(PUSH(&fit->task->scratch, &fit->by_region,
                     (key_value){same_region(state, piece, largest) ? 0 : region, index}));
    }
    return su_sort(&fit->task->scratch, fit->by_region.items, fit->by_region.count);
}

// Fits a hull to each region of a chunk that needs one, the main region first, and splits concave ones.
static sunder_result fit_chunk_hulls(hull_fitter *fit, uint32_t chunk)
{
    const fracture_state *state = fit->state;
    const cell_piece *largest_piece = largest_piece_of(state, chunk);
    TRY(sort_pieces_by_region(fit, chunk, largest_piece));
    const key_value *by_region = fit->by_region.items;
    uint32_t count = fit->by_region.count;

    double volume = state->result->chunks.items[chunk].volume, total = 0, uncovered = 0;
    fit->candidate_count = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        double region_volume = 0;
        end = run_end(by_region, count, first);
        for (uint32_t i = first; i < end; i++)
            region_volume += piece_at(state, by_region[i].value)->volume.measure;
        total += region_volume;
        hull_candidate next;
        TRY(fit_hull_to_pieces(fit, chunk, by_region + first, end - first, &next));
        bool protrudes =
            fit->candidate_count && protrudes_from(&next.fitted.shape, &fit->candidates[0].fitted.shape);
        // The patterns of materials often give a chunk one region too many, which is not worth starting again
        // for.
        if (fit->candidate_count == state->desc.max_colliders && protrudes &&
            state->plans[largest_piece->group].pattern >= SUNDER_PATTERN_PLANKS) {
            TRY(add_to_nearest_candidate(fit, &next.fitted.shape));
            continue;
        }
        if (fit->candidate_count == state->desc.max_colliders ||
            (first > 0 && region_volume < MIN_REGION_VOLUME * volume && !protrudes)) {
            uncovered += protrudes ? volume : region_volume;
            continue;
        }
        fit->candidates[fit->candidate_count] = next;
        fit->candidate_count += next.fitted.shape.vertex_count > 0;
    }
    if (uncovered > MAX_UNCOVERED * total) {
        TRY(fit_hull_to_pieces(fit, chunk, by_region, count, &fit->candidates[0]));
        fit->candidate_count = fit->candidates[0].fitted.shape.vertex_count > 0;
    }
    if (!fit->candidate_count)
        TRY(fit_tiny_hull(fit, chunk));
    return split_concave_hulls(fit, volume);
}

static sunder_result fit_hull_batch(void *data, batch *task)
{
    hull_fitter fit = {((collider_pass *)data)->state, task, .builder = {.memory = &task->scratch}};
    TRY(RESERVE(&task->kept, &fit.hulls, (task->end - task->begin) * 9 / 8 + 4));
    for (uint32_t chunk = task->begin; chunk < task->end; chunk++)
        TRY(fit_chunk_hulls(&fit, chunk));
    KEEP(task, 0, fit.hulls);
    return SUNDER_OK;
}

static sunder_result gather_hulls(void *data, parallel_loop *loop)
{
    collider_pass *pass = data;
    return GATHER(loop, 0, pass->state->memory, &pass->hulls);
}

static box hull_bounds(const void *data, uint32_t item)
{
    const collider_pass *pass = data;
    const fitted_hull *fitted = &pass->hulls.items[item];
    box bounds = hull_local_bounds(&fitted->shape);
    dvec3 centre = pass->state->result->chunks.items[fitted->chunk].centre;
    return (box){add(bounds.min, centre), add(bounds.max, centre)};
}

// A brick at the edge of a sparse pattern need not be convex, nor need an area of a stencil.
static bool has_concave_regions(const group_plan *plan)
{
    return plan->regions && !plan->has_convex_regions;
}

// Whether the hulls of two chunks could overlap, judged by their cells. True for only one order of each pair.
static bool hulls_may_overlap(const fracture_state *state, const fitted_hull *a, const fitted_hull *b)
{
    const cell_piece *first = piece_at(state, a->piece), *second = piece_at(state, b->piece);
    if (a->spans_cells || b->spans_cells)
        return a->spans_cells && (b->spans_cells ? a->chunk < b->chunk : a->chunk != b->chunk);
    return a->chunk < b->chunk &&
           (first->group != second->group || has_concave_regions(&state->plans[first->group]) ||
            same_region(state, first, second));
}

// Wood has many parts that are sunk a little into each other, and long hulls that meet many others.
static bool are_planks_of_two_parts(const fracture_state *state, const fitted_hull *a, const fitted_hull *b)
{
    uint32_t first = piece_at(state, a->piece)->group, second = piece_at(state, b->piece)->group;
    return first != second && state->plans[first].pattern == SUNDER_PATTERN_PLANKS &&
           state->plans[second].pattern == SUNDER_PATTERN_PLANKS;
}

// Whether another piece lies in the same cell. The pieces of a cell are consecutive.
static bool shares_cell(const fracture_state *state, uint32_t index)
{
    uint32_t site = piece_at(state, index)->site;
    return (index > 0 && piece_at(state, index - 1)->site == site) ||
           (index + 1 < state->cut.pieces.count && piece_at(state, index + 1)->site == site);
}

static sunder_result separate_overlapping_hulls(collider_pass *pass)
{
    fracture_state *state = pass->state;
    const sunder_chunk *chunks = state->result->chunks.items;
    hull_builder builder = {.memory = state->memory};
    box_tree tree;
    TRY(su_box_tree(state->memory, pass->hulls.count, hull_bounds, pass, &tree));
    for (uint32_t i = 0; i < pass->hulls.count; i++) {
        fitted_hull *a = &pass->hulls.items[i];
        if (!a->spans_cells && !state->plans[piece_at(state, a->piece)->group].regions &&
            state->solid->material_groups.count == 1 && !shares_cell(state, a->piece))
            continue;
        for (box_search near = search_boxes(&tree, hull_bounds(pass, i)); next_box(&near);) {
            fitted_hull *b = &pass->hulls.items[near.item];
            if (hulls_may_overlap(state, a, b))
                TRY(su_separate_hulls(&builder, &a->shape, &b->shape,
                                      sub(chunks[b->chunk].centre, chunks[a->chunk].centre),
                                      are_planks_of_two_parts(state, a, b)));
        }
    }
    return SUNDER_OK;
}

static sunder_result store_hulls(const collider_pass *pass)
{
    sunder_breakable *result = pass->state->result;
    size_t vertices = 0, indices = 0;
    for (uint32_t i = 0; i < pass->hulls.count; i++) {
        vertices += pass->hulls.items[i].shape.vertex_count;
        indices += pass->hulls.items[i].shape.index_count;
    }
    TRY(RESERVE(&result->memory, &result->colliders, pass->hulls.count));
    TRY(RESERVE(&result->memory, &result->collider_vertices, vertices));
    TRY(RESERVE(&result->memory, &result->collider_indices, indices));
    for (uint32_t i = 0; i < pass->hulls.count; i++) {
        const hull *shape = &pass->hulls.items[i].shape;
        sunder_chunk *chunk = &result->chunks.items[pass->hulls.items[i].chunk];
        chunk->first_collider = i - chunk->collider_count++;
        sunder_collider collider = {shape->vertices, shape->indices, shape->vertex_count, shape->index_count};
        TRY(su_append_collider(result, collider));
    }
    return SUNDER_OK;
}

sunder_result su_make_colliders(fracture_state *state)
{
    if (!state->desc.max_colliders)
        return SUNDER_OK;
    collider_pass pass = {.state = state};
    uint32_t count = state->result->chunks.count;
    TRY(su_parallel(state->context, count, fine_grain(count), &pass, fit_hull_batch, gather_hulls));
    TRY(separate_overlapping_hulls(&pass));
    return store_hulls(&pass);
}
