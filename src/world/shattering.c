// Decides which chunks a hit or a blast breaks further, before it acts on them.
#include "world/operations.h"

#include "base/random.h"

// The child under a hit is about this share of the width that all would have if they were even.
#define FINEST_SHARE 0.25

// A chunk is split only if it is this many times as wide as the least size.
#define LEAST_WIDTHS 3

// No chunk counts as thinner than this share of its size.
#define THINNEST 1e-3

// In its principal axes, the longest first, as if it were a box.
static dvec3 extent_of(const graph_chunk *chunk)
{
    double values[3];
    dvec3 axes[3];
    su_principal_axes(chunk->second, values, axes);
    double factor = 12 / chunk->mass;
    return (dvec3){sqrt(greater(factor * values[0], 0)), sqrt(greater(factor * values[1], 0)),
                   sqrt(greater(factor * values[2], 0))};
}

double su_crushed_size(const assembly *own, uint32_t chunk)
{
    const graph_chunk *struck = &own->structure->graph->chunks[chunk];
    return own->splits ? lesser(struck->size, greater(extent_of(struck).z, THINNEST * struck->size))
                       : struck->size;
}

// How many children it would have, or 0.
static uint32_t child_count(const assembly *own, uint32_t chunk)
{
    if (!own->splits || own->structure->flags[chunk] & (CHUNK_UNBREAKABLE | CHUNK_FINAL))
        return 0;
    const member *part = member_of(own, chunk);
    const asset *source = part->source;
    uint32_t index = chunk - part->info.first_chunk;
    const sunder_breakable *baked = sunder_breakable_get_children(source->breakable, index);
    if (baked)
        return baked->chunks.count;
    bool large =
        2 * source->radii[index] * part->placement.scale >= LEAST_WIDTHS * source->impacts.least_size;
    return large && source->impacts.depth_left ? source->impacts.chunk_count : 0;
}

bool su_can_split(const assembly *own, uint32_t chunk)
{
    return child_count(own, chunk) > 0;
}

// It must be able to punch the finest child out, or to crack the whole chunk by bending, which a plate of
// thickness t and strength s withstands up to about s t^2.
static bool is_hard_enough(const assembly *own, uint32_t chunk, const knock *hit)
{
    uint32_t count = child_count(own, chunk);
    if (!count)
        return false;
    const sunder_bond_graph *graph = own->structure->graph;
    const sunder_material *material = material_of(graph, chunk);
    dvec3 extent = extent_of(&graph->chunks[chunk]);
    double strength = own->structure->strength * lesser(material->tensile_strength, material->shear_strength);
    double even = greater(graph->chunks[chunk].size / su_cube_root(count), sqrt(extent.x * extent.y / count));
    double width = greater(FINEST_SHARE * even, member_of(own, chunk)->source->impacts.least_size),
           thickness = lesser(extent.z, width);
    double duration = duration_of(hit, thickness);
    return hit->impulse >= duration * strength * 4 * width * thickness ||
           hit->impulse >= greater(duration, sunder_damage_default().duration) * strength * square(extent.z);
}

sunder_result su_aim_split(sunder_context *context, world_job *self, assembly *own, uint32_t chunk,
                           dvec3 point, uint64_t tag)
{
    const fragility *given = &member_of(own, chunk)->source->impacts;
    sunder_impact_desc impact = {sizeof impact,
                                 chunk,
                                 point,
                                 given->chunk_count,
                                 given->least_size,
                                 given->roughness,
                                 scramble(chunk) ^ hash_point(point),
                                 tag};
    surgery *work;
    TRY(su_surgery_on(self, own, tag, &work));
    return su_aim_impact(context, work, shape_of(own, chunk), &impact);
}

// At worst each child has a part of each of its parent's bonds. Twice that allows for what the split itself
// leaves to be broken and solved.
static sunder_result brace_for_children(sunder_world *world, assembly *own, const incision *cut)
{
    if (!cut->pieces)
        return su_brace(world, own, 0, 0);
    size_t bonds = cut->pieces->bonds.count + cut->pieces->chunks.count;
    FOR_NEIGHBOURS (next, own->structure->graph, cut->chunk)
        bonds += cut->pieces->chunks.count + 1;
    return su_brace(world, own, 2 * bonds, cut->pieces->chunks.count);
}

// Carries out a job that was aimed at one chunk. A blow that follows cannot run out of memory.
static sunder_result split(sunder_context *context, world_job *self, assembly *own)
{
    const surgery *work = &self->operations.items->work;
    TRY(brace_for_children(self->world, own, work->incisions.items));
    TRY(su_prepare_operations(context, self));
    if (!su_commit_operations(self))
        work->target->flags[work->incisions.items->chunk] |= CHUNK_FINAL;
    self->world->splits_left -= self->world->splits_left > 0;
    return SUNDER_OK;
}

static sunder_result aim_and_split(world_job *self, assembly *own, uint32_t chunk, dvec3 point, uint64_t tag)
{
    sunder_context *context = self->world->context;
    TRY(su_aim_split(context, self, own, chunk, point, tag));
    TRY(su_step_operations(context, &self->job, 0, &self->job.done));
    return split(context, self, own);
}

static sunder_result split_now(sunder_world *world, assembly *own, uint32_t chunk, dvec3 point, uint64_t tag)
{
    world_job self = {{.memory = arena_like(&world->memory)}, .world = world};
    sunder_result result = aim_and_split(&self, own, chunk, point, tag);
    su_end_operations(&self.job);
    return release_after(&self.job.memory, result);
}

static uint32_t chunk_after_split(const assembly *own, uint32_t chunk, dvec3 point)
{
    return was_split(own, chunk) ? su_nearest_child(own->offspring.items[own->offspring.count - 1], point)
                                 : chunk;
}

sunder_result su_shatter(sunder_world *world, assembly *own, const knock *hit, uint32_t *chunk)
{
    while (world->splits_left && is_hard_enough(own, *chunk, hit)) {
        TRY(split_now(world, own, *chunk, hit->point, hit->tag));
        *chunk = chunk_after_split(own, *chunk, hit->point);
    }
    return SUNDER_OK;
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
typedef struct victim {
    assembly *owner;
    uint32_t chunk;
    dvec3 point;
    double distance;
} victim;

// A child that was born since the last step is split again only if it is too coarse to show the hole.
static void find_victim(const piece *own, const sunder_damage *blast, victim *nearest)
{
    assembly *owner = own->owner;
    const sunder_structure *structure = owner->structure;
    const sunder_split *fresh =
        sunder_structure_get_split(structure, split_count(structure) - unannounced_splits(structure));
    dvec3 point = add(unplace(&own->pose, blast->point), own->origin);
    FOR_CHUNKS (chunk, own) {
        const member *part = member_of(owner, chunk);
        bool fine =
            fresh && chunk >= fresh->first_chunk &&
            part->source->radii[chunk - part->info.first_chunk] * part->placement.scale < blast->radius;
        double distance = fine ? DBL_MAX : su_distance_to_chunk(owner, chunk, point, nearest->distance);
        if (distance < nearest->distance && su_can_split(owner, chunk))
            *nearest = (victim){owner, chunk, point, distance};
    }
}

sunder_result su_shatter_around(sunder_world *world, const sunder_damage *blast)
{
    sunder_result result = SUNDER_OK;
    const uint32_t splits_before = world->splits_left;
    while (world->splits_left && result == SUNDER_OK) {
        victim nearest = {.distance = blast->radius};
        for (uint32_t i = 0; i < world->chosen.count; i++)
            if (world->chosen.items[i]->owner && world->chosen.items[i]->owner->splits)
                find_victim(world->chosen.items[i], blast, &nearest);
        if (!nearest.owner)
            break;
        result = split_now(world, nearest.owner, nearest.chunk, nearest.point, blast->tag);
    }
    return forgo_splits(world, world->splits_left < splits_before, result);
}

static knock shattering_knock_of(const sunder_damage *impact)
{
    return (knock){impact->point, length(impact->impulse), impact->duration, 0, impact->tag};
}

static sunder_result land_impact(sunder_world *world, assembly *own, sunder_damage impact, bool has_split)
{
    knock hit = shattering_knock_of(&impact);
    const uint32_t splits_before = world->splits_left;
    TRY(own->splits ? su_brace(world, own, 0, 0) : RESERVE(&world->memory, &world->pushes, 1u));
    sunder_result result = su_shatter(world, own, &hit, &impact.chunk);
    TRY(forgo_splits(world, has_split || world->splits_left < splits_before, result));
    impact.island = own->pieces[impact.chunk]->island;
    TRY(sunder_structure_damage(world->context, own->structure, &impact));
    breach hole = {0, 0};
    if (own->splits) {
        su_aim_punch(world, own, &impact, impact.radius);
        hole = su_punch(world, own, impact);
    }
    su_mark_busy(world, own);
    transform space = space_of(own->pieces[impact.chunk]);
    world->pushes.items[world->pushes.count++] = (push){
        own, impact.chunk, place(&space, impact.point), rotate(space.rotation, impact.impulse), hole.radius,
        0};
    return world->outcome;
}

sunder_result su_land_impact(sunder_world *world, assembly *own, sunder_damage impact)
{
    return land_impact(world, own, impact, false);
}

typedef struct impact_job {
    world_job base;
    uint64_t target; // A handle, or 0 if it missed.
    sunder_damage impact;
} impact_job;

static sunder_result apply_impact(sunder_context *context, sunder_job *job, bool *changed)
{
    impact_job *self = (impact_job *)job;
    sunder_world *world = self->base.world;
    assembly *own = assembly_of(world, self->target);
    if (!own || !own->pieces[self->impact.chunk])
        return SUNDER_OK;
    begin_call(context, world);
    bool splits = self->base.operations.count;
    if (splits) {
        TRY(split(context, &self->base, own));
        self->impact.chunk = chunk_after_split(own, self->impact.chunk, self->impact.point);
        su_end_operations(job);
        self->base.operations.count = 0;
    }
    *changed = true;
    return land_impact(world, own, self->impact, splits);
}

sunder_result su_begin_impact(sunder_context *context, sunder_world *world, assembly *own,
                              const sunder_damage *impact, sunder_job **job)
{
    static const job_kind KIND = {su_step_operations, apply_impact, su_end_operations};
    impact_job *made;
    TRY(finish(context, CREATE(context, made)));
    made->base.job.kind = &KIND;
    made->base.world = world;
    made->target = own ? handle_of(world, own) : 0;
    made->impact = *impact;
    knock hit = shattering_knock_of(impact);
    bool splits = own && is_hard_enough(own, impact->chunk, &hit);
    return su_deliver_job(context,
                          splits ? su_aim_split(context, &made->base, own, impact->chunk, hit.point, hit.tag)
                                 : SUNDER_OK,
                          &made->base.job, job);
}
