// Fits convex hulls to the chunks.
//
// A hull of points in one cell stays in that cell, so only hulls from one cell, from different lots, or
// over several cells can overlap; those are cut apart at the end.
#include "fracture/state.h"

#include "geometry/hull.h"
#include "geometry/polygon.h"

// A chunk is strongly concave while its hulls are this many times its volume.
#define CONCAVE 1.6

// A split must save this share of the volume of the hulls, in the end, to be worth the extra ones.
#define WORTHWHILE 0.15

// What a chunk took in from another cell gets a hull only above this share of the chunk's volume, or if it
// juts out by this share of the main hull's size, as a strut does.
#define NOTICEABLE 0.1
#define JUTTING 0.04

// If that leaves more than this share of a chunk bare, its hulls span its cells.
#define BARE 0.2

#define MAX_SHARES 16

typedef struct fitted_hull {
    hull shape; // Relative to the chunk's centre.
    uint32_t chunk, piece;
    bool wide; // It spans several cells.
} fitted_hull;

// The surface that one hull is fitted to, as triangles in `corners`.
typedef struct hull_share {
    fitted_hull fitted;
    uint32_t first, count;
    bool final;
} hull_share;

typedef struct fitter {
    const job *work;
    batch *share;
    ARRAY(fitted_hull) hulls;

    hull_builder builder;
    key_value_array blocks;
    map seen;
    dvec3_array points, corners;
    hull_share shares[MAX_SHARES];
    uint32_t share_count;
} fitter;

typedef struct fitting {
    job *work;
    ARRAY(fitted_hull) hulls;
} fitting;

// Fits a hull to the pieces of a chunk that lie in one block.
static sunder_result fit_block(fitter *fit, uint32_t chunk, const key_value *pieces, uint32_t count,
                               hull_share *made)
{
    const job *work = fit->work;
    arena *scratch = &fit->share->scratch;
    dvec3 centre = work->result->chunks.items[chunk].centre;
    fit->points.count = 0;
    TRY(map_reset(scratch, &fit->seen, 256));
    for (uint32_t i = 0; i < count; i++) {
        const cell_piece *part = piece_at(work, pieces[i].value);
        const facet *facets = facets_of(&work->parts, part);
        TRY(map_reserve(scratch, &fit->seen, 3 * (size_t)part->facet_count / 2));
        TRY(RESERVE(scratch, &fit->points, 3 * part->facet_count / 2 + 1));
        for (uint32_t k = 0; k < 3 * part->facet_count; k++) {
            uint32_t point = facets[k / 3].points[k % 3];
            if (map_add(&fit->seen, point))
                fit->points.items[fit->points.count++] = sub(point_position(&work->parts, point), centre);
        }
    }
    made->fitted.chunk = chunk;
    made->fitted.piece = pieces[0].value;
    made->fitted.wide = pieces[0].key != pieces[count - 1].key;
    made->count = 0;
    made->final = false;
    return su_hull(&fit->builder, fit->points.items, fit->points.count, &made->fitted.shape);
}

static sunder_result load_surface(fitter *fit, hull_share *target)
{
    const job *work = fit->work;
    dvec3 centre = work->result->chunks.items[target->fitted.chunk].centre;
    target->first = fit->corners.count;
    for (uint32_t i = 0; i < fit->blocks.count; i++) {
        const cell_piece *part = piece_at(work, fit->blocks.items[i].value);
        if (!target->fitted.wide && !same_block(work, part, piece_at(work, target->fitted.piece)))
            continue;
        TRY(RESERVE(&fit->share->scratch, &fit->corners, 3 * part->facet_count));
        for (uint32_t k = 0; k < 3 * part->facet_count; k++)
            fit->corners.items[fit->corners.count++] =
                sub(point_position(&work->parts, facets_of(&work->parts, part)[k / 3].points[k % 3]), centre);
    }
    target->count = fit->corners.count - target->first;
    return SUNDER_OK;
}

// The plane through the middle of a surface, across its longest direction.
static void choose_plane(const fitter *fit, const hull_share *whole, dvec3 *normal, dvec3 *point)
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

static sunder_result fit_half(fitter *fit, const hull_share *whole, dvec3 normal, dvec3 point,
                              hull_share *half)
{
    arena *scratch = &fit->share->scratch;
    *half = (hull_share){.fitted = whole->fitted, .first = fit->corners.count};
    fit->points.count = 0;
    TRY(RESERVE(scratch, &fit->corners, 2 * whole->count));
    TRY(RESERVE(scratch, &fit->points, 2 * whole->count));
    for (uint32_t i = whole->first; i < whole->first + whole->count; i += 3) {
        convex_polygon part;
        polygon_from_triangle(&part, &fit->corners.items[i]);
        su_clip_polygon(&part, normal, point);
        for (uint32_t k = 0; part.count >= 3 && k < part.count; k++) {
            fit->points.items[fit->points.count++] = part.points[k];
            if (k >= 2) {
                memcpy(&fit->corners.items[fit->corners.count],
                       (dvec3[]){part.points[0], part.points[k - 1], part.points[k]}, 3 * sizeof(dvec3));
                fit->corners.count += 3;
            }
        }
    }
    half->count = fit->corners.count - half->first;
    return su_hull(&fit->builder, fit->points.items, fit->points.count, &half->fitted.shape);
}

static double total_volume(const fitter *fit)
{
    double volume = 0;
    for (uint32_t i = 0; i < fit->share_count; i++)
        volume += fit->shares[i].fitted.shape.volume;
    return volume;
}

static sunder_result split_largest(fitter *fit, bool *split)
{
    hull_share *whole = NULL, halves[2];
    for (hull_share *other = fit->shares; other < fit->shares + fit->share_count; other++)
        if (!other->final && (!whole || other->fitted.shape.volume > whole->fitted.shape.volume))
            whole = other;
    *split = whole != NULL;
    if (!whole)
        return SUNDER_OK;
    if (!whole->count)
        TRY(load_surface(fit, whole));
    dvec3 normal, point;
    choose_plane(fit, whole, &normal, &point);
    TRY(fit_half(fit, whole, normal, point, &halves[0]));
    TRY(fit_half(fit, whole, negate(normal), point, &halves[1]));
    whole->final = !halves[0].fitted.shape.vertex_count || !halves[1].fitted.shape.vertex_count;
    if (!whole->final) {
        *whole = halves[0];
        fit->shares[fit->share_count++] = halves[1];
    }
    return SUNDER_OK;
}

static sunder_result keep_shares(fitter *fit, uint32_t first_hull)
{
    fit->hulls.count = first_hull;
    for (uint32_t i = 0; i < fit->share_count; i++)
        TRY(PUSH(&fit->share->kept, &fit->hulls, fit->shares[i].fitted));
    return SUNDER_OK;
}

// Halving a ring saves nothing, and quartering it much, so splitting goes on past steps that do not pay.
static sunder_result split_concave(fitter *fit, double volume)
{
    uint32_t first_hull = fit->hulls.count;
    double kept_volume = total_volume(fit);
    // Small hulls lose less when they are parted from the neighbours that they reach into.
    bool wide = fit->shares[0].fitted.wide;
    TRY(keep_shares(fit, first_hull));
    fit->corners.count = 0;
    for (bool split = true; split && fit->share_count < fit->work->desc.max_colliders &&
                            (wide || kept_volume > CONCAVE * volume);) {
        TRY(split_largest(fit, &split));
        if (wide || total_volume(fit) < (1 - WORTHWHILE) * kept_volume) {
            kept_volume = total_volume(fit);
            TRY(keep_shares(fit, first_hull));
        }
    }
    return SUNDER_OK;
}

// A chunk too flat for a hull gets a speck at its centre, as engines need a shape for every body.
static sunder_result fit_speck(fitter *fit, uint32_t chunk)
{
    double size = su_cube_root(fit->work->result->chunks.items[chunk].volume) / 100;
    const dvec3 corners[4] = {
        {size, size, size}, {size, -size, -size}, {-size, size, -size}, {-size, -size, size}};
    fit->shares[0] =
        (hull_share){.fitted = {.chunk = chunk, .piece = fit->blocks.items[0].value}, .final = true};
    fit->share_count = 1;
    return su_hull(&fit->builder, corners, 4, &fit->shares[0].fitted.shape);
}

static bool juts_out(const hull *lesser_hull, const hull *main_hull)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < main_hull->vertex_count; i++)
        bounds = box_including(bounds, to_dvec3(main_hull->vertices[i]));
    for (uint32_t i = 0; i < main_hull->index_count; i += 3) {
        dvec3 corners[3];
        hull_triangle(main_hull, i, corners);
        dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
        for (uint32_t k = 0; k < lesser_hull->vertex_count; k++)
            if (dot(sub(to_dvec3(lesser_hull->vertices[k]), corners[0]), normal) >
                JUTTING * box_max_extent(bounds))
                return true;
    }
    return false;
}

static sunder_result fit_chunk(fitter *fit, uint32_t chunk)
{
    const job *work = fit->work;
    uint32_t count = group_size(&work->chunk_pieces, chunk);
    TRY(RESIZE(&fit->share->scratch, &fit->blocks, count));
    key_value *blocks = fit->blocks.items;
    const cell_piece *largest_piece = main_piece(work, chunk);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = group_members(&work->chunk_pieces, chunk)[i];
        const cell_piece *part = piece_at(work, index);
        blocks[i] = (key_value){
            same_block(work, part, largest_piece) ? 0 : pair_key(part->lot + 1, block_of(work, part)), index};
    }
    TRY(su_sort(&fit->share->scratch, blocks, count));

    double volume = work->result->chunks.items[chunk].volume, total = 0, bare = 0;
    fit->share_count = 0;
    for (uint32_t first = 0, end; first < count; first = end) {
        double block_volume = 0;
        end = run_end(blocks, count, first);
        for (uint32_t i = first; i < end; i++)
            block_volume += piece_at(work, blocks[i].value)->volume.measure;
        total += block_volume;
        hull_share next;
        TRY(fit_block(fit, chunk, blocks + first, end - first, &next));
        bool juts = fit->share_count && juts_out(&next.fitted.shape, &fit->shares[0].fitted.shape);
        if (fit->share_count == work->desc.max_colliders ||
            (first > 0 && block_volume < NOTICEABLE * volume && !juts)) {
            bare += juts ? volume : block_volume;
            continue;
        }
        fit->shares[fit->share_count] = next;
        fit->share_count += next.fitted.shape.vertex_count > 0;
    }
    if (bare > BARE * total) {
        TRY(fit_block(fit, chunk, blocks, count, &fit->shares[0]));
        fit->share_count = fit->shares[0].fitted.shape.vertex_count > 0;
    }
    if (!fit->share_count)
        TRY(fit_speck(fit, chunk));
    return split_concave(fit, volume);
}

static sunder_result fit_chunks(void *data, batch *share)
{
    fitter fit = {.work = ((fitting *)data)->work, .share = share, .builder = {.memory = &share->scratch}};
    TRY(RESERVE(&share->kept, &fit.hulls, (share->end - share->begin) * 9 / 8 + 4));
    for (uint32_t chunk = share->begin; chunk < share->end; chunk++)
        TRY(fit_chunk(&fit, chunk));
    KEEP(share, 0, fit.hulls);
    return SUNDER_OK;
}

static sunder_result join_hulls(void *data, parallel_loop *loop)
{
    fitting *all = data;
    return GATHER(loop, 0, all->work->memory, &all->hulls);
}

static box hull_bounds(const void *data, uint32_t item)
{
    const fitting *all = data;
    const fitted_hull *fitted = &all->hulls.items[item];
    box bounds = empty_box();
    for (uint32_t i = 0; i < fitted->shape.vertex_count; i++)
        bounds = box_including(bounds, to_dvec3(fitted->shape.vertices[i]));
    dvec3 centre = all->work->result->chunks.items[fitted->chunk].centre;
    return (box){add(bounds.min, centre), add(bounds.max, centre)};
}

static bool may_overlap(const job *work, const fitted_hull *a, const fitted_hull *b)
{
    const cell_piece *first = piece_at(work, a->piece), *second = piece_at(work, b->piece);
    if (a->wide || b->wide)
        return a->wide && (b->wide ? a->chunk < b->chunk : a->chunk != b->chunk);
    // A brick at the edge of a sparse pattern need not be convex.
    return a->chunk < b->chunk &&
           (first->lot != second->lot || work->plans[first->lot].blocks || first->site == second->site);
}

// The pieces of a cell are side by side.
static bool shares_cell(const job *work, uint32_t index)
{
    uint32_t site = piece_at(work, index)->site;
    return (index > 0 && piece_at(work, index - 1)->site == site) ||
           (index + 1 < work->parts.pieces.count && piece_at(work, index + 1)->site == site);
}

static sunder_result part_hulls(fitting *all)
{
    job *work = all->work;
    const sunder_chunk *chunks = work->result->chunks.items;
    hull_builder builder = {.memory = work->memory};
    box_tree tree;
    TRY(su_box_tree(work->memory, all->hulls.count, hull_bounds, all, &tree));
    for (uint32_t i = 0; i < all->hulls.count; i++) {
        const cell_piece *part = piece_at(work, all->hulls.items[i].piece);
        if (!all->hulls.items[i].wide && !work->plans[part->lot].blocks && work->solid->lots.count == 1 &&
            !shares_cell(work, all->hulls.items[i].piece))
            continue;
        for (box_search near = search_boxes(&tree, hull_bounds(all, i)); next_box(&near);) {
            fitted_hull *a = &all->hulls.items[i], *b = &all->hulls.items[near.item];
            if (may_overlap(work, a, b))
                TRY(su_separate_hulls(&builder, &a->shape, &b->shape,
                                      sub(chunks[b->chunk].centre, chunks[a->chunk].centre)));
        }
    }
    return SUNDER_OK;
}

static sunder_result store_hulls(const fitting *all)
{
    sunder_breakable *result = all->work->result;
    size_t vertices = 0, indices = 0;
    for (uint32_t i = 0; i < all->hulls.count; i++) {
        vertices += all->hulls.items[i].shape.vertex_count;
        indices += all->hulls.items[i].shape.index_count;
    }
    TRY(RESIZE(&result->memory, &result->colliders, all->hulls.count));
    TRY(RESERVE(&result->memory, &result->collider_vertices, vertices));
    TRY(RESERVE(&result->memory, &result->collider_indices, indices));
    for (uint32_t i = 0; i < all->hulls.count; i++) {
        const hull *shape = &all->hulls.items[i].shape;
        sunder_chunk *chunk = &result->chunks.items[all->hulls.items[i].chunk];
        chunk->first_collider = i - chunk->collider_count++;
        result->colliders.items[i] =
            (sunder_collider){.vertex_count = shape->vertex_count, .index_count = shape->index_count};
        memcpy(result->collider_vertices.items + result->collider_vertices.count, shape->vertices,
               shape->vertex_count * sizeof *shape->vertices);
        memcpy(result->collider_indices.items + result->collider_indices.count, shape->indices,
               shape->index_count);
        result->collider_vertices.count += shape->vertex_count;
        result->collider_indices.count += shape->index_count;
    }
    return SUNDER_OK;
}

sunder_result su_make_colliders(job *work)
{
    if (!work->desc.max_colliders)
        return SUNDER_OK;
    fitting all = {.work = work};
    uint32_t count = work->result->chunks.count;
    TRY(su_parallel(work->context, count, fine_grain(count), &all, fit_chunks, join_hulls));
    TRY(part_hulls(&all));
    return store_hulls(&all);
}
