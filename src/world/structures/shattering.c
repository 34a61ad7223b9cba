// Decides which chunks a hit or a blast breaks further, before it acts on them.
#include "world/structures/split_jobs.h"

// The child under a hit is about this fraction of the width that all would have if they were equal.
#define FINEST_FRACTION 0.25

// No chunk counts as thinner than this fraction of its size.
#define THINNEST 1e-3

// A contact lasts until it has crushed this fraction of a chunk.
#define CRUSHED_FRACTION 0.25

// A hit, for judging whether it splits a chunk. It lasts `shortest` seconds, or as long as it takes to crush
// a depth at `seconds_per_metre`.
typedef struct split_hit {
    dvec3 point; // In the structure's space.
    double impulse, shortest, seconds_per_metre;
    uint64_t tag;
} split_hit;

static dvec3 chunk_box_edges(const graph_chunk *chunk)
{
    return su_equivalent_box(chunk_moments(chunk, chunk->centre), (dvec3[3]){0});
}

double su_chunk_thickness(const graph_chunk *chunk)
{
    return minimum(chunk->size, maximum(chunk_box_edges(chunk).z, THINNEST * chunk->size));
}

// Whether a hit splits a chunk. It must be able to punch the finest child out, or to crack the whole chunk by
// bending, which a plate of thickness t and strength s withstands up to about s t^2.
static bool is_hard_enough(const world_structure *structure, uint32_t chunk, const split_hit *hit)
{
    uint32_t count = su_child_count(structure, chunk);
    if (!count)
        return false;
    const sunder_bond_graph *graph = structure->live->graph;
    const sunder_material *material = material_of(graph, chunk);
    dvec3 extent = chunk_box_edges(&graph->chunks[chunk]);
    double strength =
        structure->live->strength * minimum(material->tensile_strength, material->shear_strength);
    double even = maximum(graph->chunks[chunk].size / su_cube_root(count), sqrt(extent.x * extent.y / count));
    double least_size = chunk_instance(structure, chunk)->asset->splitting.least_size;
    double width = maximum(FINEST_FRACTION * even, least_size), thickness = minimum(extent.z, width);
    double duration = maximum(hit->shortest, hit->seconds_per_metre * thickness);
    return hit->impulse >= duration * strength * 4 * width * thickness ||
           hit->impulse >= maximum(duration, sunder_damage_default().duration) * strength * square(extent.z);
}

// Makes room for an impact, after a split that adds so many bonds and chunks.
static sunder_result reserve_impact(sunder_world *world, world_structure *structure, size_t more_bonds,
                                    size_t more_chunks)
{
    world->ids.count = 0;
    TRY(RESERVE(&world->memory, &world->ids, structure->live->graph->info.chunk_count + more_chunks));
    TRY(RESERVE(&world->memory, &world->structures->pushes, 1u));
    return su_reserve_damage(structure->live, more_bonds, true);
}

// Reserves for an impact after a split. At worst each child has a part of each of its parent's bonds. Twice
// that allows for what the split itself leaves to be broken and solved.
static sunder_result reserve_for_children(sunder_world *world, world_structure *structure,
                                          const chunk_split *cut)
{
    if (!cut->pieces)
        return reserve_impact(world, structure, 0, 0);
    size_t bonds = cut->pieces->bonds.count + cut->pieces->chunks.count;
    FOR_NEIGHBOURS (next, structure->live->graph, cut->chunk)
        bonds += cut->pieces->chunks.count + 1;
    return reserve_impact(world, structure, 2 * bonds, cut->pieces->chunks.count);
}

// Commits a batch of one computed split, and counts it. The impact that follows cannot run out of memory.
static sunder_result commit_single_split(sunder_context *context, world_split_job *batch,
                                         world_structure *structure)
{
    const chunk_split *cut = batch->splits.items->cuts.chunk_splits.items;
    structure_state *state = batch->world->structures;
    TRY(reserve_for_children(batch->world, structure, cut));
    TRY(su_prepare_splits(context, batch));
    if (!su_commit_splits(batch) && !makes_hole(cut))
        structure->live->flags[cut->chunk] |= CHUNK_FINAL;
    uint32_t *left = cut->hole.is_chip ? &state->chips_left : &state->splits_left;
    *left -= *left > 0;
    return SUNDER_OK;
}

// Runs a batch of one split, unless adding that split gave a failed `result`, and frees the batch.
static sunder_result run_single_split(world_split_job *batch, world_structure *structure,
                                      sunder_result result)
{
    sunder_context *context = batch->world->context;
    if (result == SUNDER_OK)
        result = su_step_splits(context, &batch->job, 0, &batch->job.done);
    if (result == SUNDER_OK)
        result = commit_single_split(context, batch, structure);
    su_end_splits(&batch->job);
    return release_after(&batch->job.memory, result);
}

sunder_result su_split_chunk(sunder_world *world, world_structure *structure, uint32_t chunk, dvec3 point,
                             uint64_t tag)
{
    world_split_job batch = {{.memory = arena_like(&world->memory)}, .world = world};
    return run_single_split(&batch, structure,
                            su_add_impact_split(world->context, &batch, structure, chunk, point, tag));
}

// Splits a chunk, and then the child at the point, while the hit is hard enough. `chunk` becomes that child.
static sunder_result shatter_chunk(sunder_world *world, world_structure *structure, const split_hit *hit,
                                   uint32_t *chunk)
{
    while (world->structures->splits_left && is_hard_enough(structure, *chunk, hit)) {
        TRY(su_split_chunk(world, structure, *chunk, hit->point, hit->tag));
        *chunk = su_chunk_after_split(structure, *chunk, hit->point);
    }
    return SUNDER_OK;
}

sunder_result su_shatter_in_contact(sunder_world *world, contact_impact *impact)
{
    split_hit splitting = {impact->local_point,
                           impact->reduced_mass * impact->speed * impact->striker.settings.damage_scale,
                           PI / 2 * sqrt(impact->reduced_mass / impact->stiffness),
                           CRUSHED_FRACTION / impact->speed, impact->tag};
    return shatter_chunk(world, impact->structure, &splitting, &impact->chunk);
}

sunder_result su_split_around_hole(sunder_world *world, world_structure *structure, uint32_t chunk,
                                   const hole_shape *hole, uint64_t tag)
{
    world_split_job batch = {{.memory = arena_like(&world->memory)}, .world = world};
    return run_single_split(&batch, structure, su_add_hole_split(&batch, structure, chunk, hole, tag));
}

// A split cannot be undone. So once a hit has made one, a later failure is only a warning, and the hit goes
// on as it does past `max_splits`.
static sunder_result tolerate_split_failure(const sunder_world *world, bool has_split_before,
                                            sunder_result result)
{
    if (result == SUNDER_OK || !has_split_before)
        return result;
    WARN(world->context, "a hit splits its chunks no further, for lack of memory or of shapes");
    return SUNDER_OK;
}

// A chunk that a blast is to split.
typedef struct split_target {
    world_structure *structure;
    uint32_t chunk;
    dvec3 point;
    double distance;
} split_target;

// Updates `nearest` with a piece's chunks that can split. A child that is new since the last step counts only
// if it is larger than the blast.
static void find_split_target(const world_piece *piece, const sunder_damage *blast, split_target *nearest)
{
    world_structure *structure = piece->structure;
    const sunder_structure *live = structure->live;
    const sunder_split *fresh = sunder_structure_get_split(live, split_count(live) - unreported_splits(live));
    dvec3 point = to_structure_space(piece, &piece->pose, blast->point);
    FOR_CHUNKS (chunk, piece) {
        const world_instance *instance = chunk_instance(structure, chunk);
        bool fine = fresh && chunk >= fresh->first_chunk && chunk_radius(instance, chunk) < blast->radius;
        double distance = fine ? DBL_MAX : su_distance_to_chunk(structure, chunk, point, nearest->distance);
        if (distance < nearest->distance && su_can_split(structure, chunk))
            *nearest = (split_target){structure, chunk, point, distance};
    }
}

sunder_result su_shatter_around(sunder_world *world, const sunder_damage *blast)
{
    sunder_result result = SUNDER_OK;
    const uint32_t splits_before = world->structures->splits_left;
    while (world->structures->splits_left && result == SUNDER_OK) {
        split_target nearest = {.distance = blast->radius};
        for (uint32_t i = 0; i < world->selected.count; i++)
            if (world->selected.items[i]->structure && world->selected.items[i]->structure->can_split)
                find_split_target(world->selected.items[i], blast, &nearest);
        if (!nearest.structure)
            break;
        result = su_split_chunk(world, nearest.structure, nearest.chunk, nearest.point, blast->tag);
    }
    return tolerate_split_failure(world, world->structures->splits_left < splits_before, result);
}

static split_hit split_hit_of_damage(const sunder_damage *impact)
{
    return (split_hit){impact->point, length(impact->impulse), impact->duration, 0, impact->tag};
}

sunder_result su_deliver_impact(sunder_world *world, world_structure *structure, sunder_damage impact,
                                bool has_split_before)
{
    split_hit hit = split_hit_of_damage(&impact);
    const uint32_t splits_before = world->structures->splits_left;
    TRY(structure->can_split ? reserve_impact(world, structure, 0, 0)
                             : RESERVE(&world->memory, &world->structures->pushes, 1u));
    sunder_result result = shatter_chunk(world, structure, &hit, &impact.chunk);
    TRY(tolerate_split_failure(world, has_split_before || world->structures->splits_left < splits_before,
                               result));
    impact.island = structure->pieces[impact.chunk]->island;
    TRY(sunder_structure_damage(world->context, structure->live, &impact));
    double hole_radius = structure->can_split ? su_punch_chunks(world, structure, impact) : 0;
    su_mark_busy(world, structure);
    transform space = structure_transform(structure->pieces[impact.chunk]);
    dvec3 point = transform_point(&space, impact.point), impulse = rotate(space.rotation, impact.impulse);
    world->structures->pushes.items[world->structures->pushes.count++] =
        (pending_push){structure, impact.chunk, point, impulse, .radius = hole_radius};
    return world->call_result;
}

typedef struct impact_job {
    world_split_job base;
    uint64_t target; // A handle, or 0 if it missed.
    sunder_damage impact;
} impact_job;

static sunder_result apply_impact_job(sunder_context *context, sunder_job *job, bool *changed)
{
    impact_job *pending = (impact_job *)job;
    sunder_world *world = pending->base.world;
    world_structure *structure = structure_of_handle(world, pending->target);
    if (!structure || !structure->pieces[pending->impact.chunk])
        return SUNDER_OK;
    begin_call(context, world);
    bool splits = pending->base.splits.count;
    if (splits) {
        TRY(commit_single_split(context, &pending->base, structure));
        pending->impact.chunk = su_chunk_after_split(structure, pending->impact.chunk, pending->impact.point);
        su_end_splits(job);
        pending->base.splits.count = 0;
    }
    *changed = true;
    return su_deliver_impact(world, structure, pending->impact, splits);
}

sunder_result su_begin_impact(sunder_context *context, sunder_world *world, world_structure *structure,
                              const sunder_damage *impact, sunder_job **job)
{
    static const job_kind KIND = {su_step_splits, apply_impact_job, su_end_splits};
    impact_job *pending;
    TRY(end_call(context, CREATE(context, pending)));
    pending->base.job.kind = &KIND;
    pending->base.world = world;
    pending->target = structure ? structure_handle_of(world, structure) : 0;
    pending->impact = *impact;
    split_hit hit = split_hit_of_damage(impact);
    sunder_result result = SUNDER_OK;
    if (structure && is_hard_enough(structure, impact->chunk, &hit))
        result = su_add_impact_split(context, &pending->base, structure, impact->chunk, hit.point, hit.tag);
    return su_deliver_job(context, result, &pending->base.job, job);
}
