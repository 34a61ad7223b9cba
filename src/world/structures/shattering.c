// Decides which chunks a hit or a blast breaks further, before it acts on them.
#include "world/structures/split_jobs.h"

// The child under a hit is about this share of the width that all would have if they were even.
#define FINEST_SHARE 0.25

// No chunk counts as thinner than this share of its size.
#define THINNEST 1e-3

// A contact lasts until it has crushed this share of a chunk.
#define CRUSHED_SHARE 0.25

// A hit, for judging whether it splits a chunk. It lasts `shortest`, or `pace` for each metre of what it
// crushes.
typedef struct split_hit {
    dvec3 point; // In the structure's space.
    double impulse, shortest, pace;
    uint64_t tag;
} split_hit;

static inline double duration_of(const split_hit *hit, double crushed_size)
{
    return maximum(hit->shortest, hit->pace * crushed_size);
}

static dvec3 extent_of(const graph_chunk *chunk)
{
    return su_box_edges(chunk_moments(chunk, chunk->centre), (dvec3[3]){0});
}

double su_chunk_thickness(const world_structure *structure, uint32_t chunk)
{
    const graph_chunk *struck = &structure->live->graph->chunks[chunk];
    return minimum(struck->size, maximum(extent_of(struck).z, THINNEST * struck->size));
}

// It must be able to punch the finest child out, or to crack the whole chunk by bending, which a plate of
// thickness t and strength s withstands up to about s t^2.
static bool is_hard_enough(const world_structure *structure, uint32_t chunk, const split_hit *hit)
{
    uint32_t count = su_child_count(structure, chunk);
    if (!count)
        return false;
    const sunder_bond_graph *graph = structure->live->graph;
    const sunder_material *material = material_of(graph, chunk);
    dvec3 extent = extent_of(&graph->chunks[chunk]);
    double strength =
        structure->live->strength * minimum(material->tensile_strength, material->shear_strength);
    double even = maximum(graph->chunks[chunk].size / su_cube_root(count), sqrt(extent.x * extent.y / count));
    double width = maximum(FINEST_SHARE * even, instance_of(structure, chunk)->source->impacts.least_size),
           thickness = minimum(extent.z, width);
    double duration = duration_of(hit, thickness);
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

// At worst each child has a part of each of its parent's bonds. Twice that allows for what the split itself
// leaves to be broken and solved.
static sunder_result reserve_for_children(sunder_world *world, world_structure *structure,
                                          const incision *cut)
{
    if (!cut->pieces)
        return reserve_impact(world, structure, 0, 0);
    size_t bonds = cut->pieces->bonds.count + cut->pieces->chunks.count;
    FOR_NEIGHBOURS (next, structure->live->graph, cut->chunk)
        bonds += cut->pieces->chunks.count + 1;
    return reserve_impact(world, structure, 2 * bonds, cut->pieces->chunks.count);
}

// Carries out a job that was aimed at one chunk. A blow that follows cannot run out of memory.
static sunder_result split(sunder_context *context, world_split_job *self, world_structure *structure)
{
    const surgery *work = &self->splits.items->work;
    TRY(reserve_for_children(self->world, structure, work->incisions.items));
    TRY(su_prepare_splits(context, self));
    if (!su_commit_splits(self) && !makes_hole(work->incisions.items))
        work->target->flags[work->incisions.items->chunk] |= CHUNK_FINAL;
    uint32_t *left = work->incisions.items->hole.is_chip ? &self->world->structures->chips_left
                                                         : &self->world->structures->splits_left;
    *left -= *left > 0;
    return SUNDER_OK;
}

static sunder_result aim_and_split(world_split_job *self, world_structure *structure, uint32_t chunk,
                                   dvec3 point, uint64_t tag)
{
    sunder_context *context = self->world->context;
    TRY(su_aim_split(context, self, structure, chunk, point, tag));
    TRY(su_step_splits(context, &self->job, 0, &self->job.done));
    return split(context, self, structure);
}

sunder_result su_split_chunk(sunder_world *world, world_structure *structure, uint32_t chunk, dvec3 point,
                             uint64_t tag)
{
    world_split_job self = {{.memory = arena_like(&world->memory)}, .world = world};
    sunder_result result = aim_and_split(&self, structure, chunk, point, tag);
    su_end_splits(&self.job);
    return release_after(&self.job.memory, result);
}

static uint32_t chunk_after_split(const world_structure *structure, uint32_t chunk, dvec3 point)
{
    return was_split(structure, chunk)
               ? su_nearest_child(structure->child_instances.items[structure->child_instances.count - 1],
                                  point)
               : chunk;
}

// Splits a chunk, and then the child at the point, for as long as the hit is hard enough. `chunk` follows.
static sunder_result shatter(sunder_world *world, world_structure *structure, const split_hit *hit,
                             uint32_t *chunk)
{
    while (world->structures->splits_left && is_hard_enough(structure, *chunk, hit)) {
        TRY(su_split_chunk(world, structure, *chunk, hit->point, hit->tag));
        *chunk = chunk_after_split(structure, *chunk, hit->point);
    }
    return SUNDER_OK;
}

sunder_result su_shatter_in_contact(sunder_world *world, contact_impact *hit)
{
    split_hit splitting = {inverse_transform_point(&hit->space, hit->pair->merged.point),
                           hit->reduced_mass * hit->speed * hit->striker.settings.damage_scale,
                           PI / 2 * sqrt(hit->reduced_mass / hit->stiffness), CRUSHED_SHARE / hit->speed,
                           hit->tag};
    return shatter(world, hit->structure, &splitting, &hit->chunk);
}

static sunder_result aim_at_hole_and_split(world_split_job *self, world_structure *structure, uint32_t chunk,
                                           const hole_shape *hole, uint64_t tag)
{
    TRY(su_aim_hole(self, structure, chunk, hole, tag));
    TRY(su_step_splits(self->world->context, &self->job, 0, &self->job.done));
    return split(self->world->context, self, structure);
}

sunder_result su_split_around_hole(sunder_world *world, world_structure *structure, uint32_t chunk,
                                   const hole_shape *hole, uint64_t tag)
{
    world_split_job self = {{.memory = arena_like(&world->memory)}, .world = world};
    sunder_result result = aim_at_hole_and_split(&self, structure, chunk, hole, tag);
    su_end_splits(&self.job);
    return release_after(&self.job.memory, result);
}

// A split cannot be taken back. So once a hit has made one, it goes on without those that fail, as it does
// past `max_splits`.
static sunder_result forgo_splits(const sunder_world *world, bool has_split, sunder_result result)
{
    if (result == SUNDER_OK || !has_split)
        return result;
    WARN(world->context, "a hit splits its chunks no further, for want of memory or of shapes");
    return SUNDER_OK;
}

// A chunk that a blast is to split.
typedef struct split_target {
    world_structure *structure;
    uint32_t chunk;
    dvec3 point;
    double distance;
} split_target;

// A child that was born since the last step is split again only if it is too coarse to show the hole.
static void find_split_target(const world_piece *piece, const sunder_damage *blast, split_target *nearest)
{
    world_structure *structure = piece->structure;
    const sunder_structure *live = structure->live;
    const sunder_split *fresh =
        sunder_structure_get_split(live, split_count(live) - unannounced_splits(live));
    dvec3 point = add(inverse_transform_point(&piece->pose, blast->point), piece->origin);
    FOR_CHUNKS (chunk, piece) {
        const world_instance *instance = instance_of(structure, chunk);
        bool fine = fresh && chunk >= fresh->first_chunk &&
                    instance->source->radii[chunk - instance->info.first_chunk] * instance->placement.scale <
                        blast->radius;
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
        for (uint32_t i = 0; i < world->chosen.count; i++)
            if (world->chosen.items[i]->structure && world->chosen.items[i]->structure->splits)
                find_split_target(world->chosen.items[i], blast, &nearest);
        if (!nearest.structure)
            break;
        result = su_split_chunk(world, nearest.structure, nearest.chunk, nearest.point, blast->tag);
    }
    return forgo_splits(world, world->structures->splits_left < splits_before, result);
}

static split_hit split_hit_of_damage(const sunder_damage *impact)
{
    return (split_hit){impact->point, length(impact->impulse), impact->duration, 0, impact->tag};
}

static sunder_result land_impact(sunder_world *world, world_structure *structure, sunder_damage impact,
                                 bool has_split)
{
    split_hit hit = split_hit_of_damage(&impact);
    const uint32_t splits_before = world->structures->splits_left;
    TRY(structure->splits ? reserve_impact(world, structure, 0, 0)
                          : RESERVE(&world->memory, &world->structures->pushes, 1u));
    sunder_result result = shatter(world, structure, &hit, &impact.chunk);
    TRY(forgo_splits(world, has_split || world->structures->splits_left < splits_before, result));
    impact.island = structure->pieces[impact.chunk]->island;
    TRY(sunder_structure_damage(world->context, structure->live, &impact));
    double hole_radius = structure->splits ? su_punch(world, structure, impact) : 0;
    su_mark_busy(world, structure);
    transform space = space_of(structure->pieces[impact.chunk]);
    world->structures->pushes.items[world->structures->pushes.count++] =
        (pending_push){structure,
                       impact.chunk,
                       transform_point(&space, impact.point),
                       rotate(space.rotation, impact.impulse),
                       hole_radius,
                       0};
    return world->outcome;
}

sunder_result su_land_impact(sunder_world *world, world_structure *structure, sunder_damage impact)
{
    return land_impact(world, structure, impact, false);
}

typedef struct impact_job {
    world_split_job base;
    uint64_t target; // A handle, or 0 if it missed.
    sunder_damage impact;
} impact_job;

static sunder_result apply_impact(sunder_context *context, sunder_job *job, bool *changed)
{
    impact_job *self = (impact_job *)job;
    sunder_world *world = self->base.world;
    world_structure *structure = structure_of_handle(world, self->target);
    if (!structure || !structure->pieces[self->impact.chunk])
        return SUNDER_OK;
    begin_call(context, world);
    bool splits = self->base.splits.count;
    if (splits) {
        TRY(split(context, &self->base, structure));
        self->impact.chunk = chunk_after_split(structure, self->impact.chunk, self->impact.point);
        su_end_splits(job);
        self->base.splits.count = 0;
    }
    *changed = true;
    return land_impact(world, structure, self->impact, splits);
}

sunder_result su_begin_impact(sunder_context *context, sunder_world *world, world_structure *structure,
                              const sunder_damage *impact, sunder_job **job)
{
    static const job_kind KIND = {su_step_splits, apply_impact, su_end_splits};
    impact_job *made;
    TRY(end_call(context, CREATE(context, made)));
    made->base.job.kind = &KIND;
    made->base.world = world;
    made->target = structure ? handle_of(world, structure) : 0;
    made->impact = *impact;
    split_hit hit = split_hit_of_damage(impact);
    bool splits = structure && is_hard_enough(structure, impact->chunk, &hit);
    return su_deliver_job(
        context,
        splits ? su_aim_split(context, &made->base, structure, impact->chunk, hit.point, hit.tag) : SUNDER_OK,
        &made->base.job, job);
}
