// A job solves one connected part, measures each bond against what it can bear, and breaks the worst. That
// changes the part, which queues the next job, and so a collapse spreads.
#include "structure/stress.h"

// Bonds this near to the worst one break with it. Those that are less overloaded lose up to this much of
// their health, and get another chance once the load has moved.
#define BREAKING_SHARE 0.8
#define MOST_WEAKENING 0.2

// With this many bonds overloaded an anchored part is collapsing, and a solve for each few of them would take
// seconds. Then all break that bear twice their strength, or less the more there are, unless their part has
// come loose first.
#define COLLAPSING_COUNT 64

#define MOST_CHANGES_WEIGHED 1024

// In the solver's units.
enum {
    BOND_WORK = 110,
    CHUNK_WORK = 6,
    LIST_WORK = 12,
    WEAKEN_WORK = 100,
    BREAK_WORK = 1500,
    FREEING_WORK = 60,
    WORK_SLICE = 64
};

const bond_force *su_resting_force(const sunder_structure *self, uint32_t bond)
{
    uint32_t chunk = self->graph->bonds[bond].a;
    const island *body = island_of(self, chunk);
    if (!self->stress || !body || !body->stressed || !is_whole(self->health[bond]))
        return NULL;
    return self->flags[chunk] & CHUNK_SOLVED ? &self->stress->forces[bond]
                                             : &self->graph->intact_forces[bond];
}

double su_bond_usage(const sunder_structure *self, uint32_t bond, const bond_force *force)
{
    const face *shape = &self->graph->faces[bond];
    return face_usage(shape, su_face_stresses(shape, force)) /
           (shape->strengthening * self->strength * health_share(self->health[bond]));
}

sunder_result su_begin_job(sunder_structure *self)
{
    stress *state = self->stress;
    const stress_job *job = &state->job;
    if (!state->solver)
        TRY(su_create_solver(&self->memory, self->graph, &state->solver));
    TRY(su_fit_solver(state->solver));
    if (!state->forces)
        TRY(ALLOCATE(&self->memory, state->forces, bond_room(self)));
    su_begin_solve(state->solver, &(problem){job->seeds.items, job->seeds.count, job->loads.items,
                                             job->loads.count, self->health, state->solve_number,
                                             job->anchored, job->gravity, state->tolerance});
    return SUNDER_OK;
}

void su_abandon_solve(sunder_structure *self)
{
    stress *state = self->stress;
    stress_job *job = state ? &state->job : NULL;
    if (!job || (job->stage != STAGE_SOLVING && job->stage != STAGE_MEASURING))
        return;
    for (uint32_t i = 0; i < job->impacts.count; i++)
        state->impacts.items[state->impacts.count++] = job->impacts.items[i];
    if (!job->impacts.count && job->seeds.count)
        su_note_change(self, (change){job->seeds.items[0], DECISIVE, job->tag});
    job->stage = STAGE_IDLE;
}

// Empties the job, and gives it the loads that rest on a chunk's island.
static sunder_result prepare_job(sunder_structure *self, uint32_t chunk, uint64_t tag)
{
    stress *state = self->stress;
    stress_job *job = &state->job;
    job->seeds.count = job->loads.count = job->impacts.count = job->overloads.count = job->cursor = 0;
    job->island = island_id_of(self, chunk);
    job->anchored = island_of(self, chunk)->anchored;
    job->parted = false;
    job->threshold = 0;
    job->tag = tag;
    job->gravity = state->gravity;
    TRY(RESERVE(&self->memory, &job->seeds, state->impacts.count + 1));
    TRY(RESERVE(&self->memory, &job->impacts, state->impacts.count));
    TRY(RESERVE(&self->memory, &job->loads, state->loads.count + state->impacts.count));
    for (uint32_t i = 0; i < state->loads.count; i++)
        if (island_id_of(self, state->loads.items[i].chunk) == job->island)
            job->loads.items[job->loads.count++] = state->loads.items[i];
    return SUNDER_OK;
}

static void launch_job(stress *state)
{
    state->solve_number = state->solve_number % LAST_SOLVE_NUMBER + 1;
    state->job.stage = STAGE_SOLVING;
    state->job.begun = false;
    state->impacts_turn = !state->job.impacts.count;
}

// Of the changes that the next one's job will answer, the heaviest and then the latest.
static uint64_t tag_to_blame(const sunder_structure *self, uint64_t *work)
{
    const stress *state = self->stress;
    const change *first = state->changes.items + state->next_change, *blamed = first;
    uint32_t count = min_u32(state->changes.count - state->next_change, MOST_CHANGES_WEIGHED);
    for (const change *next = first; next < first + count; next++)
        if (next->weight >= blamed->weight && state->chunks[next->chunk].changed &&
            island_of(self, next->chunk) == island_of(self, first->chunk))
            blamed = next;
    *work += (uint64_t)CHUNK_WORK * count;
    return blamed->tag;
}

static sunder_result take_change(sunder_structure *self, uint64_t *work)
{
    stress *state = self->stress;
    change next = state->changes.items[state->next_change];
    island *body = island_of(self, next.chunk);
    *work += LIST_WORK;
    if (body && state->chunks[next.chunk].changed && (body->anchored || body->count > 1)) {
        TRY(prepare_job(self, next.chunk, tag_to_blame(self, work)));
        *work += (uint64_t)LIST_WORK * state->loads.count;
        body->stressed &= body->anchored || state->job.loads.count;
        state->job.seeds.items[state->job.seeds.count++] = next.chunk;
        if (body->anchored || state->job.loads.count)
            launch_job(state);
    }
    state->chunks[next.chunk].changed = 0;
    state->next_change++;
    return SUNDER_OK;
}

// Of the updates whose impacts wait on the job's island, the one that hit it hardest.
static uint32_t hardest_update(const sunder_structure *self)
{
    const stress *state = self->stress;
    uint32_t hardest = 0, update = 0;
    double most = -1, sum = 0;
    for (const impact *next = state->impacts.items; next < END_OF(state->impacts); next++) {
        if (island_id_of(self, next->load.chunk) != state->job.island)
            continue;
        sum = (next->update == update ? sum : 0) + length(next->load.force);
        update = next->update;
        hardest = sum > most ? update : hardest;
        most = maximum(most, sum);
    }
    return hardest;
}

// When impacts come faster than solves, the weaker ones do only their local damage.
static sunder_result take_impacts(sunder_structure *self, uint64_t *work)
{
    stress *state = self->stress;
    stress_job *job = &state->job;
    uint32_t kept = 0, hardest = 0;
    job->impacts.count = 0;
    job->island = SUNDER_NO_ISLAND;
    if (island_of(self, state->impacts.items[0].load.chunk)) {
        TRY(prepare_job(self, state->impacts.items[0].load.chunk, 0));
        hardest = hardest_update(self);
    }
    *work += (uint64_t)LIST_WORK * (state->loads.count + state->impacts.count);
    double most = -1;
    for (uint32_t i = 0; i < state->impacts.count; i++) {
        impact next = state->impacts.items[i];
        const island *body = island_of(self, next.load.chunk);
        if (!body || (!body->anchored && body->count == 1))
            continue;
        if (island_id_of(self, next.load.chunk) != job->island) {
            state->impacts.items[kept++] = next;
        } else if (next.update == hardest) {
            job->impacts.items[job->impacts.count++] = next;
            job->loads.items[job->loads.count++] = next.load;
            job->seeds.items[job->seeds.count++] = next.load.chunk;
            job->tag = length(next.load.force) > most ? next.tag : job->tag;
            most = maximum(most, length(next.load.force));
        }
    }
    state->impacts.count = kept;
    if (job->impacts.count)
        launch_job(state);
    return SUNDER_OK;
}

static sunder_result solve(sunder_context *context, sunder_structure *self, uint64_t *work, uint64_t budget)
{
    stress *state = self->stress;
    if (!state->job.begun)
        TRY(su_begin_job(self));
    const solution *found = su_solution(state->solver);
    uint64_t before = found->work, left = budget - *work;
    su_advance_solve(state->solver, left < UINT64_MAX - before ? before + left : UINT64_MAX);
    *work += found->work - before;
    state->job.begun = found->state != SOLVE_OUT_OF_MEMORY;
    if (found->state == SOLVE_FAILED)
        WARN(context, "nothing is broken by stress this time: " SOLVE_FAILURE);
    if (found->state == SOLVE_CONVERGED || found->state == SOLVE_FAILED)
        state->job.stage = STAGE_MEASURING;
    // A failed solve has no forces, but it has still dealt with its chunks.
    state->job.cursor = found->state == SOLVE_FAILED ? found->bond_count : 0;
    return state->job.begun ? SUNDER_OK : SUNDER_OUT_OF_MEMORY;
}

static void push_overload(stress_job *job, overload item)
{
    overload *heap = job->overloads.items;
    uint32_t place = job->overloads.count++;
    for (; place && heap[(place - 1) / 2].usage < item.usage; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = item;
}

static overload pop_overload(stress_job *job)
{
    overload *heap = job->overloads.items, worst = heap[0], last = heap[--job->overloads.count];
    uint32_t place = 0;
    for (uint32_t child; (child = 2 * place + 1) < job->overloads.count; place = child) {
        child += child + 1 < job->overloads.count && heap[child + 1].usage > heap[child].usage;
        if (heap[child].usage <= last.usage)
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return worst;
}

static void measure_bond(sunder_structure *self, uint32_t bond, const bond_force *force)
{
    stress_job *job = &self->stress->job;
    if (!job->impacts.count)
        self->stress->forces[bond] = *force;
    double usage = can_break(self, bond) ? su_bond_usage(self, bond, force) : 0;
    if (usage > 1)
        push_overload(job, (overload){clamp_to_float(usage), bond});
}

static void end_measuring(sunder_structure *self, bool converged)
{
    stress_job *job = &self->stress->job;
    island *body = find_island(self, job->island);
    if (body && converged && !job->impacts.count)
        body->stressed = true;
    // A harder impact breaks a wider band, since there is no time for its load to move.
    double worst = job->overloads.count ? job->overloads.items[0].usage : 1;
    job->threshold = job->impacts.count ? sqrt(worst * sqrt(worst)) : BREAKING_SHARE * worst;
    if (job->anchored && !job->impacts.count && job->overloads.count >= COLLAPSING_COUNT)
        job->threshold = minimum(job->threshold, 1 + (double)COLLAPSING_COUNT / job->overloads.count);
    job->stage = job->overloads.count ? STAGE_BREAKING : STAGE_IDLE;
}

static sunder_result measure_stress(sunder_structure *self, uint64_t *work)
{
    stress *state = self->stress;
    stress_job *job = &state->job;
    const solution *found = su_solution(state->solver);
    uint32_t end = found->bond_count + (job->impacts.count ? 0 : found->chunk_count);
    bool converged = found->state == SOLVE_CONVERGED;
    TRY(RESERVE(&self->memory, &job->overloads, (size_t)WORK_SLICE));
    for (uint32_t stop = min_u32(job->cursor + WORK_SLICE, end); job->cursor < stop; job->cursor++) {
        if (job->cursor < found->bond_count) {
            measure_bond(self, found->bonds[job->cursor], &found->forces[job->cursor]);
            *work += BOND_WORK;
            continue;
        }
        uint32_t chunk = found->chunks[job->cursor - found->bond_count];
        self->flags[chunk] |= converged ? CHUNK_SOLVED : 0;
        if (state->chunks[chunk].changed != state->solve_number)
            state->chunks[chunk].changed = 0;
        *work += CHUNK_WORK;
    }
    if (job->cursor >= end)
        end_measuring(self, converged);
    return SUNDER_OK;
}

static void end_breaking(stress *state)
{
    stress_job *job = &state->job;
    for (uint32_t i = 0; !job->parted && i < job->impacts.count; i++) {
        impact again = job->impacts.items[i];
        if (++again.round < IMPACT_ROUNDS)
            state->impacts.items[state->impacts.count++] = again;
    }
    job->stage = STAGE_IDLE;
}

// The worst goes first. What has then come loose no longer bears the resting load that was solved for.
static sunder_result break_worst(sunder_structure *self, uint64_t *work)
{
    stress *state = self->stress;
    stress_job *job = &state->job;
    TRY(su_reserve_breaks(self, 1));
    TRY(RESERVE(&self->memory, &state->impacts, job->impacts.count));
    overload worst = pop_overload(job);
    uint32_t chunk = self->graph->bonds[worst.bond].a, births = self->births.count;
    *work += WEAKEN_WORK;
    if (can_break(self, worst.bond) && (job->impacts.count || island_id_of(self, chunk) == job->island)) {
        uint32_t *health = &self->health[worst.bond];
        double share = worst.usage >= job->threshold ? 1 : MOST_WEAKENING * minimum(worst.usage - 1, 1);
        if (wear_out(health, share * health_share(*health))) {
            su_carry_out(self, &(break_order){worst.bond, NONE, {job->tag, SUNDER_CAUSE_STRESS}});
            job->parted |= self->births.count > births;
            *work += BREAK_WORK;
            if (self->births.count > births)
                *work +=
                    (uint64_t)FREEING_WORK * self->islands.items[self->births.items[births].island].count;
        } else {
            su_note_change(self, (change){chunk, DECISIVE, job->tag});
        }
    }
    if (!job->overloads.count)
        end_breaking(state);
    return SUNDER_OK;
}

static sunder_result take_step(sunder_context *context, sunder_structure *self, uint64_t *work,
                               uint64_t budget)
{
    const stress *state = self->stress;
    switch (state->job.stage) {
    case STAGE_SOLVING:
        return solve(context, self, work, budget);
    case STAGE_MEASURING:
        return measure_stress(self, work);
    case STAGE_BREAKING:
        return break_worst(self, work);
    default:
        return state->impacts.count && (state->impacts_turn || state->next_change == state->changes.count)
                   ? take_impacts(self, work)
                   : take_change(self, work);
    }
}

uint64_t su_run_stress(sunder_context *context, sunder_structure *self, uint64_t budget)
{
    uint64_t work = 0;
    self->stress->update_number++;
    while (work < budget && !stress_is_at_rest(self->stress)) {
        if (take_step(context, self, &work, budget) != SUNDER_OK) {
            WARN(context, "the stress solver is out of memory, and will try again in the next update");
            break;
        }
    }
    return work;
}
