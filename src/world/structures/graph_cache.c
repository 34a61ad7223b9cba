// The bond graphs that structures share, and the job that builds one ahead of time.
#include "base/job.h"
#include "world/structures/structures.h"

// Gravities that differ by less than this fraction count as the same.
#define GRAVITY_TOLERANCE 1e-3

// An asset keeps this many unused graphs of itself alone, and of buildings that begin with it, for a level
// that is reset or streamed in again.
#define MAX_UNUSED_SINGLE_GRAPHS 1
#define MAX_UNUSED_BONDED_GRAPHS 8

// The relative places of bonded instances are rounded, so that they are the same bits wherever a building
// stands: positions to at least this many cells to the metre and to the gap, rotations and scales to the
// last.
#define PLACEMENT_CELLS_PER_METRE 1e4
#define PLACEMENT_CELLS_PER_GAP 50
#define PLACEMENT_CELLS_PER_UNIT 1e5

// No round number lies on the border of two cells, where rounding would decide.
#define ROUNDING_OFFSET (PI / 7)

sunder_result su_new_cached_graph(sunder_context *context, uint32_t count, cached_graph **planned)
{
    TRY(CREATE(context, *planned));
    (*planned)->reference_count = 1;
    return ALLOCATE(&(*planned)->memory, (*planned)->models, count);
}

void su_add_placed_model(cached_graph *planned, const world_asset *asset, transform placement, bool anchored)
{
    placed_model *model = &planned->models[planned->model_count];
    *model = (placed_model){asset->id, asset->breakable, placement, anchored, 0};
    if (planned->model_count++) {
        model->first_chunk = model[-1].first_chunk + model[-1].breakable->chunks.count;
    } else {
        planned->stress = asset->stress;
        planned->safety_factor = asset->safety_factor;
    }
}

void su_release_cached_graph(cached_graph *cached)
{
    if (!cached || --cached->reference_count)
        return;
    sunder_bond_graph_destroy(cached->graph);
    su_release(&cached->memory);
}

static double round_to_cell(double value, double cells)
{
    return floor(value * cells + ROUNDING_OFFSET) / cells + 0.0;
}

static dvec3 round_to_cells(dvec3 point, double cells)
{
    return (dvec3){round_to_cell(point.x, cells), round_to_cell(point.y, cells),
                   round_to_cell(point.z, cells)};
}

// Of the two quaternions of a rotation, it gives the one on this direction's side, to which none with round
// components is at right angles.
static quat round_rotation(quat rotation)
{
    double sign = rotation.w + dot(quat_xyz(rotation), (dvec3){0.2357, 0.3709, 0.1453}) < 0 ? -1 : 1;
    return unit_quat(round_to_cells(scale(quat_xyz(rotation), sign), PLACEMENT_CELLS_PER_UNIT),
                     round_to_cell(sign * rotation.w, PLACEMENT_CELLS_PER_UNIT));
}

static transform round_placement(transform placement, double gap)
{
    double cells = PLACEMENT_CELLS_PER_METRE, scale_cells = PLACEMENT_CELLS_PER_UNIT;
    while (cells * gap < PLACEMENT_CELLS_PER_GAP && cells < 1e12)
        cells *= 10;
    while (scale_cells * placement.scale < PLACEMENT_CELLS_PER_UNIT / 2 && scale_cells < 1e100)
        scale_cells *= 10;
    return (transform){round_to_cells(placement.position, cells), round_rotation(placement.rotation),
                       round_to_cell(placement.scale, scale_cells)};
}

sunder_result su_plan_graph(sunder_context *context, const sunder_world *world,
                            const sunder_instance_desc *descs, uint32_t count, double gap,
                            cached_graph **planned, transform *space)
{
    REQUIRE(context, is_positive(gap), "gap is %g; it must be finite and above 0", gap);
    TRY(su_new_cached_graph(context, count, planned));
    for (uint32_t i = 0; i < count; i++) {
        const world_asset *asset = su_look_up_id(world, ENTRY_ASSET, descs[i].asset);
        transform placed = descs[i].transform;
        REQUIRE(context, asset, "the instance's asset is not in this world");
        TRY(su_check_transform(context, &placed));
        if (!i)
            *space = (transform){placed.position, placed.rotation, 1};
        placed = i ? relative_transform(space, &placed) : (transform){{0, 0, 0}, QUAT_IDENTITY, placed.scale};
        su_add_placed_model(*planned, asset, count > 1 ? round_placement(placed, gap) : placed,
                            descs[i].anchored);
    }
    (*planned)->gap = gap;
    (*planned)->widens_gap = true;
    (*planned)->gravity = inverse_rotate(space->rotation, world->gravity);
    return SUNDER_OK;
}

static bool graph_matches(const cached_graph *cached, const cached_graph *planned, bool exact)
{
    if (cached->model_count != planned->model_count ||
        (planned->model_count > 1 &&
         (cached->gap != planned->gap || cached->widens_gap != planned->widens_gap)))
        return false;
    for (uint32_t i = 0; i < planned->model_count; i++) {
        const placed_model *a = &cached->models[i], *b = &planned->models[i];
        if (a->asset != b->asset || a->anchored != b->anchored || a->placement.scale != b->placement.scale ||
            !same_pose(&a->placement, &b->placement))
            return false;
    }
    if (exact)
        return same_point(cached->gravity, planned->gravity);
    return !cached->graph->info.anchor_count ||
           length(sub(cached->gravity, planned->gravity)) <= GRAVITY_TOLERANCE * length(planned->gravity);
}

static world_asset *asset_of_graph(const sunder_world *world, const cached_graph *cached)
{
    return su_look_up_id(world, ENTRY_ASSET, cached->models->asset);
}

// Replaces a plan by the asset's graph that matches it, and returns whether there is one.
static bool take_matching_graph(const world_asset *asset, bool exact, cached_graph **planned)
{
    for (uint32_t i = 0; i < asset->graphs.count; i++) {
        if (graph_matches(asset->graphs.items[i], *planned, exact)) {
            asset->graphs.items[i]->reference_count++;
            su_release_cached_graph(*planned);
            *planned = asset->graphs.items[i];
            return true;
        }
    }
    return false;
}

static void free_unused_graphs(world_asset *asset)
{
    uint32_t room[2] = {MAX_UNUSED_SINGLE_GRAPHS, MAX_UNUSED_BONDED_GRAPHS};
    for (uint32_t i = asset->graphs.count; i-- > 0;) {
        cached_graph **cached = &asset->graphs.items[i];
        uint32_t *left = &room[(*cached)->model_count > 1];
        if ((*cached)->reference_count > 1)
            continue;
        if (*left) {
            --*left;
        } else {
            su_release_cached_graph(*cached);
            *cached = NULL;
        }
    }
    DROP_WHERE(asset->graphs, i, !asset->graphs.items[i]);
}

static sunder_result add_graph_to_cache(world_asset *asset, cached_graph *built)
{
    TRY(PUSH(&asset->memory, &asset->graphs, built));
    built->reference_count++;
    free_unused_graphs(asset);
    return SUNDER_OK;
}

sunder_result su_find_graph(sunder_context *context, const sunder_world *world, bool exact,
                            cached_graph **planned)
{
    world_asset *asset = asset_of_graph(world, *planned);
    if (take_matching_graph(asset, exact, planned))
        return SUNDER_OK;
    instance_bonder *bonder = NULL;
    sunder_result result = su_begin_bonding(context, *planned, &bonder);
    for (bool done = false; result == SUNDER_OK && !done;)
        result = su_step_bonding(context, bonder, &done);
    su_end_bonding(bonder);
    return result == SUNDER_OK ? add_graph_to_cache(asset, *planned) : result;
}

void su_stop_using_graph(const sunder_world *world, cached_graph *cached)
{
    bool becomes_unused = cached && cached->reference_count == 2;
    world_asset *asset = becomes_unused ? asset_of_graph(world, cached) : NULL;
    for (uint32_t i = 1; asset && i < asset->graphs.count; i++)
        if (asset->graphs.items[i - 1] == cached)
            SWAP(cached_graph *, asset->graphs.items[i - 1], asset->graphs.items[i]);
    su_release_cached_graph(cached);
    if (asset)
        free_unused_graphs(asset);
}

typedef struct bonding_job {
    sunder_job job;
    sunder_world *world;
    cached_graph *cached;
    instance_bonder *bonder; // NULL once the graph is built.
} bonding_job;

static sunder_result step_bonding_job(sunder_context *context, sunder_job *job, uint32_t stage, bool *done)
{
    (void)stage;
    bonding_job *bonding = (bonding_job *)job;
    TRY(su_step_bonding(context, bonding->bonder, done));
    if (*done) {
        su_end_bonding(bonding->bonder);
        bonding->bonder = NULL;
    }
    return SUNDER_OK;
}

static sunder_result apply_bonding_job(sunder_context *context, sunder_job *job, bool *changed)
{
    (void)context;
    bonding_job *bonding = (bonding_job *)job;
    world_asset *asset = asset_of_graph(bonding->world, bonding->cached);
    *changed = asset && !take_matching_graph(asset, false, &bonding->cached);
    return *changed ? add_graph_to_cache(asset, bonding->cached) : SUNDER_OK;
}

static void end_bonding_job(sunder_job *job)
{
    su_end_bonding(((bonding_job *)job)->bonder);
    su_release_cached_graph(((bonding_job *)job)->cached);
}

sunder_result sunder_world_begin_bonding(sunder_context *context, sunder_world *world,
                                         const sunder_instance_desc *descs, uint32_t count, double gap,
                                         sunder_job **job)
{
    static const job_kind KIND = {step_bonding_job, apply_bonding_job, end_bonding_job};
    REQUIRE(context, context && world && descs && count && job,
            "an argument is NULL, or there are no instances");
    bonding_job *created;
    transform space;
    TRY(end_call(context, CREATE(context, created)));
    created->job.kind = &KIND;
    created->world = world;
    sunder_result result = su_plan_graph(context, world, descs, count, gap, &created->cached, &space);
    if (result == SUNDER_OK)
        created->job.done =
            take_matching_graph(asset_of_graph(world, created->cached), false, &created->cached);
    if (result == SUNDER_OK && !created->job.done)
        result = su_begin_bonding(context, created->cached, &created->bonder);
    return su_deliver_job(context, result, &created->job, job);
}
