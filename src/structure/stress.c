// Runs the stress jobs. A job solves one connected component, compares each bond's stress with its strength,
// and breaks the worst bonds. That makes the component dirty and queues the next job, so a collapse spreads.
#include "structure/stress.h"

// Bonds with this fraction of the worst one's usage break with it. Less overloaded bonds lose up to
// MAX_WEAKENING of their health, and are checked again once the load has moved.
#define BREAKING_FRACTION 0.8
#define MAX_WEAKENING 0.2

// With this many overloaded bonds, an anchored island is collapsing, and a solve for every few of them would
// take seconds. Then every bond breaks that bears twice its strength, or less the more there are, unless its
// chunks have come loose first.
#define COLLAPSING_COUNT 64

#define MAX_BLAME_CANDIDATES 1024

// A bond is a sliver if two bonds with this many times its area join the same chunks by way of a third.
#define SLIVER_RATIO 16

// The cost of each step, in the solver's units.
enum {
    BOND_WORK = 110,
    CHUNK_WORK = 6,
    LIST_WORK = 12,
    WEAKEN_WORK = 100,
    BREAK_WORK = 1500,
    FREEING_WORK = 60,
    WORK_SLICE = 64
};

const bond_force *su_resting_force(const sunder_structure *structure, uint32_t bond)
{
    uint32_t chunk = structure->graph->bonds[bond].a;
    const island *body = island_of(structure, chunk);
    if (!structure->stress || !body || !body->stressed || !has_health(structure->health[bond]))
        return NULL;
    return structure->flags[chunk] & CHUNK_SOLVED ? &structure->stress->forces[bond]
                                                  : &structure->graph->intact_forces[bond];
}

// Rigid chunks strain a sliver far more than real ones would. It yields, and the bonds beside it take its
// load.
static bool is_sliver(const sunder_structure *structure, uint32_t bond)
{
    const sunder_bond_graph *graph = structure->graph;
    double area = SLIVER_RATIO * (double)graph->faces[bond].area;
    FOR_NEIGHBOURS (first, graph, graph->bonds[bond].a) {
        if (first->chunk == SUNDER_GROUND || graph->faces[first->bond].area < area ||
            !has_health(structure->health[first->bond]))
            continue;
        FOR_NEIGHBOURS (second, graph, first->chunk)
            if (second->chunk == graph->bonds[bond].b && graph->faces[second->bond].area >= area &&
                has_health(structure->health[second->bond]))
                return true;
    }
    return false;
}

double su_bond_usage(const sunder_structure *structure, uint32_t bond, const bond_force *force)
{
    const bond_face *shape = &structure->graph->faces[bond];
    double usage = face_usage(shape, su_face_stresses(shape, force)) /
                   (shape->strengthening * structure->strength * health_fraction(structure->health[bond]));
    return usage > 1 && is_sliver(structure, bond) ? 1 : usage;
}

sunder_result su_begin_stress_job(sunder_structure *structure)
{
    stress_state *state = structure->stress;
    const stress_job *job = &state->job;
    if (!state->solver)
        TRY(su_create_solver(&structure->memory, structure->graph, &state->solver));
    TRY(su_resize_solver(state->solver));
    if (!state->forces)
        TRY(ALLOCATE(&structure->memory, state->forces, reserved_bond_count(structure)));
    su_begin_solve(state->solver, &(stress_problem){job->seeds.items, job->seeds.count, job->loads.items,
                                                    job->loads.count, structure->health, state->solve_number,
                                                    job->anchored, job->gravity, state->tolerance});
    return SUNDER_OK;
}

void su_abandon_solve(sunder_structure *structure)
{
    stress_state *state = structure->stress;
    stress_job *job = state ? &state->job : NULL;
    if (!job || (job->stage != STAGE_SOLVING && job->stage != STAGE_MEASURING))
        return;
    for (uint32_t i = 0; i < job->impacts.count; i++)
        state->impacts.items[state->impacts.count++] = job->impacts.items[i];
    if (!job->impacts.count && job->seeds.count)
        su_mark_dirty(structure, (dirty_chunk){job->seeds.items[0], MAX_BLAME, job->tag});
    job->stage = STAGE_IDLE;
}

// Resets the job, and gives it the resting loads on a chunk's island.
static sunder_result reset_stress_job(sunder_structure *structure, uint32_t chunk, uint64_t tag)
{
    stress_state *state = structure->stress;
    stress_job *job = &state->job;
    job->seeds.count = job->loads.count = job->impacts.count = job->overloads.count = job->cursor = 0;
    job->island = island_id_of(structure, chunk);
    job->anchored = island_of(structure, chunk)->anchored;
    job->freed_island = false;
    job->threshold = 0;
    job->tag = tag;
    job->gravity = state->gravity;
    TRY(RESERVE(&structure->memory, &job->seeds, state->impacts.count + 1));
    TRY(RESERVE(&structure->memory, &job->impacts, state->impacts.count));
    TRY(RESERVE(&structure->memory, &job->loads, state->loads.count + state->impacts.count));
    for (uint32_t i = 0; i < state->loads.count; i++)
        if (island_id_of(structure, state->loads.items[i].chunk) == job->island)
            job->loads.items[job->loads.count++] = state->loads.items[i];
    return SUNDER_OK;
}

static void queue_job_solve(stress_state *state)
{
    state->solve_number = state->solve_number % MAX_SOLVE_NUMBER + 1;
    state->job.stage = STAGE_SOLVING;
    state->job.begun = false;
    state->impacts_turn = !state->job.impacts.count;
}

// The tag for the next job: that of the heaviest, and then the latest, dirty chunk on the same island.
static uint64_t tag_to_blame(const sunder_structure *structure, uint64_t *work)
{
    const stress_state *state = structure->stress;
    const dirty_chunk *first = state->dirty.items + state->next_dirty, *blamed = first;
    uint32_t count = min_u32(state->dirty.count - state->next_dirty, MAX_BLAME_CANDIDATES);
    for (const dirty_chunk *next = first; next < first + count; next++)
        if (next->weight >= blamed->weight && state->chunks[next->chunk].dirty_since &&
            island_of(structure, next->chunk) == island_of(structure, first->chunk))
            blamed = next;
    *work += (uint64_t)CHUNK_WORK * count;
    return blamed->tag;
}

// Takes the next dirty chunk, and starts a solve of its island's resting state if one is needed.
static sunder_result start_dirty_chunk_job(sunder_structure *structure, uint64_t *work)
{
    stress_state *state = structure->stress;
    dirty_chunk next = state->dirty.items[state->next_dirty];
    island *body = island_of(structure, next.chunk);
    *work += LIST_WORK;
    if (body && state->chunks[next.chunk].dirty_since && (body->anchored || body->count > 1)) {
        TRY(reset_stress_job(structure, next.chunk, tag_to_blame(structure, work)));
        *work += (uint64_t)LIST_WORK * state->loads.count;
        body->stressed &= body->anchored || state->job.loads.count;
        state->job.seeds.items[state->job.seeds.count++] = next.chunk;
        if (body->anchored || state->job.loads.count)
            queue_job_solve(state);
    }
    state->chunks[next.chunk].dirty_since = 0;
    state->next_dirty++;
    return SUNDER_OK;
}

// Of the updates that queued impacts on the job's island, the one with the largest total force.
static uint32_t hardest_update(const sunder_structure *structure)
{
    const stress_state *state = structure->stress;
    uint32_t hardest = 0, update = 0;
    double max_force = -1, sum = 0;
    for (const queued_impact *next = state->impacts.items; next < END_OF(state->impacts); next++) {
        if (island_id_of(structure, next->load.chunk) != state->job.island)
            continue;
        sum = (next->update == update ? sum : 0) + length(next->load.force);
        update = next->update;
        hardest = sum > max_force ? update : hardest;
        max_force = maximum(max_force, sum);
    }
    return hardest;
}

// Starts a solve of one update's impacts on one island. If impacts come faster than solves, the weaker
// updates are dropped and do only their local damage.
static sunder_result start_impact_job(sunder_structure *structure, uint64_t *work)
{
    stress_state *state = structure->stress;
    stress_job *job = &state->job;
    uint32_t kept = 0, hardest = 0;
    job->impacts.count = 0;
    job->island = SUNDER_NO_ISLAND;
    if (island_of(structure, state->impacts.items[0].load.chunk)) {
        TRY(reset_stress_job(structure, state->impacts.items[0].load.chunk, 0));
        hardest = hardest_update(structure);
    }
    *work += (uint64_t)LIST_WORK * (state->loads.count + state->impacts.count);
    double max_force = -1;
    for (uint32_t i = 0; i < state->impacts.count; i++) {
        queued_impact next = state->impacts.items[i];
        const island *body = island_of(structure, next.load.chunk);
        if (!body || (!body->anchored && body->count == 1))
            continue;
        if (island_id_of(structure, next.load.chunk) != job->island) {
            state->impacts.items[kept++] = next;
        } else if (next.update == hardest) {
            job->impacts.items[job->impacts.count++] = next;
            job->loads.items[job->loads.count++] = next.load;
            job->seeds.items[job->seeds.count++] = next.load.chunk;
            job->tag = length(next.load.force) > max_force ? next.tag : job->tag;
            max_force = maximum(max_force, length(next.load.force));
        }
    }
    state->impacts.count = kept;
    if (job->impacts.count)
        queue_job_solve(state);
    return SUNDER_OK;
}

static sunder_result advance_stress_solve(sunder_context *context, sunder_structure *structure,
                                          uint64_t *work, uint64_t budget)
{
    stress_state *state = structure->stress;
    if (!state->job.begun)
        TRY(su_begin_stress_job(structure));
    const stress_solution *solution = su_get_solution(state->solver);
    uint64_t before = solution->work, left = budget - *work;
    su_advance_solve(state->solver, left < UINT64_MAX - before ? before + left : UINT64_MAX);
    *work += solution->work - before;
    state->job.begun = solution->state != SOLVE_OUT_OF_MEMORY;
    if (solution->state == SOLVE_FAILED)
        WARN(context, "nothing is broken by stress this time: " SOLVE_FAILURE);
    if (solution->state == SOLVE_CONVERGED || solution->state == SOLVE_FAILED)
        state->job.stage = STAGE_MEASURING;
    // A failed solve has no forces, but it has still dealt with its chunks.
    state->job.cursor = solution->state == SOLVE_FAILED ? solution->bond_count : 0;
    return state->job.begun ? SUNDER_OK : SUNDER_OUT_OF_MEMORY;
}

static void push_overload(stress_job *job, overload item)
{
    overload *heap = job->overloads.items;
    uint32_t slot = job->overloads.count++;
    for (; slot && heap[(slot - 1) / 2].usage < item.usage; slot = (slot - 1) / 2)
        heap[slot] = heap[(slot - 1) / 2];
    heap[slot] = item;
}

static overload pop_overload(stress_job *job)
{
    overload *heap = job->overloads.items, worst = heap[0], last = heap[--job->overloads.count];
    uint32_t slot = 0;
    for (uint32_t child; (child = 2 * slot + 1) < job->overloads.count; slot = child) {
        child += child + 1 < job->overloads.count && heap[child + 1].usage > heap[child].usage;
        if (heap[child].usage <= last.usage)
            break;
        heap[slot] = heap[child];
    }
    heap[slot] = last;
    return worst;
}

static void check_bond_overload(sunder_structure *structure, uint32_t bond, const bond_force *force)
{
    stress_job *job = &structure->stress->job;
    if (!job->impacts.count)
        structure->stress->forces[bond] = *force;
    double usage = can_break(structure, bond) ? su_bond_usage(structure, bond, force) : 0;
    if (usage > 1)
        push_overload(job, (overload){clamp_to_float(usage), bond});
}

// Chooses the usage from which bonds break, and moves on to breaking them.
static void end_measuring(sunder_structure *structure, bool converged)
{
    stress_job *job = &structure->stress->job;
    island *body = find_island(structure, job->island);
    if (body && converged && !job->impacts.count)
        body->stressed = true;
    // A harder impact breaks a wider band, since there is no time for its load to move.
    double worst = job->overloads.count ? job->overloads.items[0].usage : 1;
    job->threshold = job->impacts.count ? sqrt(worst * sqrt(worst)) : BREAKING_FRACTION * worst;
    if (job->anchored && !job->impacts.count && job->overloads.count >= COLLAPSING_COUNT)
        job->threshold = minimum(job->threshold, 1 + (double)COLLAPSING_COUNT / job->overloads.count);
    job->stage = job->overloads.count ? STAGE_BREAKING : STAGE_IDLE;
}

// Checks the next slice of the solution's bonds for overload, and then marks its chunks as solved.
static sunder_result measure_stress_slice(sunder_structure *structure, uint64_t *work)
{
    stress_state *state = structure->stress;
    stress_job *job = &state->job;
    const stress_solution *solution = su_get_solution(state->solver);
    uint32_t end = solution->bond_count + (job->impacts.count ? 0 : solution->chunk_count);
    bool converged = solution->state == SOLVE_CONVERGED;
    TRY(RESERVE(&structure->memory, &job->overloads, (size_t)WORK_SLICE));
    for (uint32_t stop = min_u32(job->cursor + WORK_SLICE, end); job->cursor < stop; job->cursor++) {
        if (job->cursor < solution->bond_count) {
            check_bond_overload(structure, solution->bonds[job->cursor], &solution->forces[job->cursor]);
            *work += BOND_WORK;
            continue;
        }
        uint32_t chunk = solution->chunks[job->cursor - solution->bond_count];
        structure->flags[chunk] |= converged ? CHUNK_SOLVED : 0;
        if (state->chunks[chunk].dirty_since != state->solve_number)
            state->chunks[chunk].dirty_since = 0;
        *work += CHUNK_WORK;
    }
    if (job->cursor >= end)
        end_measuring(structure, converged);
    return SUNDER_OK;
}

// Ends the job. Its impacts are queued again unless they freed an island.
static void end_breaking(stress_state *state)
{
    stress_job *job = &state->job;
    for (uint32_t i = 0; !job->freed_island && i < job->impacts.count; i++) {
        queued_impact again = job->impacts.items[i];
        if (++again.round < IMPACT_ROUNDS)
            state->impacts.items[state->impacts.count++] = again;
    }
    job->stage = STAGE_IDLE;
}

// Breaks or weakens the most overloaded bond. A bond that has come loose since a solve of the resting state
// no longer bears that load, and is spared.
static sunder_result break_worst_bond(sunder_structure *structure, uint64_t *work)
{
    stress_state *state = structure->stress;
    stress_job *job = &state->job;
    TRY(su_reserve_breaks(structure, 1));
    TRY(RESERVE(&structure->memory, &state->impacts, job->impacts.count));
    overload worst = pop_overload(job);
    uint32_t chunk = structure->graph->bonds[worst.bond].a, new_islands = structure->new_islands.count;
    *work += WEAKEN_WORK;
    if (can_break(structure, worst.bond) &&
        (job->impacts.count || island_id_of(structure, chunk) == job->island)) {
        uint32_t *health = &structure->health[worst.bond];
        double fraction = worst.usage >= job->threshold ? 1 : MAX_WEAKENING * minimum(worst.usage - 1, 1);
        structure->info.wear_version++;
        if (reduce_health(health, fraction * health_fraction(*health))) {
            su_apply_break(structure, &(pending_break){worst.bond, NONE, {job->tag, SUNDER_CAUSE_STRESS}});
            job->freed_island |= structure->new_islands.count > new_islands;
            *work += BREAK_WORK;
            if (structure->new_islands.count > new_islands)
                *work += (uint64_t)FREEING_WORK *
                         structure->islands.items[structure->new_islands.items[new_islands].island].count;
        } else {
            su_mark_dirty(structure, (dirty_chunk){chunk, MAX_BLAME, job->tag});
        }
    }
    if (!job->overloads.count)
        end_breaking(state);
    return SUNDER_OK;
}

static sunder_result step_stress_job(sunder_context *context, sunder_structure *structure, uint64_t *work,
                                     uint64_t budget)
{
    const stress_state *state = structure->stress;
    switch (state->job.stage) {
    case STAGE_SOLVING:
        return advance_stress_solve(context, structure, work, budget);
    case STAGE_MEASURING:
        return measure_stress_slice(structure, work);
    case STAGE_BREAKING:
        return break_worst_bond(structure, work);
    default:
        return state->impacts.count && (state->impacts_turn || state->next_dirty == state->dirty.count)
                   ? start_impact_job(structure, work)
                   : start_dirty_chunk_job(structure, work);
    }
}

uint64_t su_run_stress(sunder_context *context, sunder_structure *structure, uint64_t budget)
{
    uint64_t work = 0;
    structure->stress->update_number++;
    while (work < budget && !stress_is_at_rest(structure->stress)) {
        if (step_stress_job(context, structure, &work, budget) != SUNDER_OK) {
            WARN(context, "the stress solver is out of memory, and will try again in the next update");
            break;
        }
    }
    return work;
}
