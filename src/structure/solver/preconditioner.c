// The preconditioner, in floats: a Gauss-Seidel sweep each way around a coarser correction, which is the
// best mix of two tries (the K-cycle of Notay and Vassilevski, 2008).
#include "structure/solver/passes.h"

#define LOOK_AHEAD 8u

// Six numbers in registers, as three quads that each hold a pair twice over.
typedef struct pairs {
    quad at[3];
} pairs;

static inline pairs load_pairs(const small_six *v)
{
    const float *x = v->at;
    return (pairs){
        {quad_of(x[0], x[1], x[0], x[1]), quad_of(x[2], x[3], x[2], x[3]), quad_of(x[4], x[5], x[4], x[5])}};
}

static inline void store_pairs(small_six *target, pairs v)
{
    for (int k = 0; k < 3; k++)
        memcpy(target->at + 2 * k, &v.at[k], 2 * sizeof(float));
}

static inline pairs add_pairs(pairs a, pairs b)
{
    return (pairs){{quad_add(a.at[0], b.at[0]), quad_add(a.at[1], b.at[1]), quad_add(a.at[2], b.at[2])}};
}

#define PICK(q, a, b, c, d) quad_of(quad_at(q, a), quad_at(q, b), quad_at(q, c), quad_at(q, d))

// A product is first a tile of terms for each pair. Summing across that is left until all have been added.
static inline pairs terms_of(const tiled *m, pairs v)
{
    pairs terms;
    for (int row = 0; row < 3; row++)
        terms.at[row] =
            quad_mul_add(m->tiles[row][2], v.at[2],
                         quad_mul_add(m->tiles[row][1], v.at[1], quad_mul(m->tiles[row][0], v.at[0])));
    return terms;
}

static inline pairs sum_across(pairs terms)
{
    for (int k = 0; k < 3; k++)
        terms.at[k] = quad_add(PICK(terms.at[k], 0, 2, 0, 2), PICK(terms.at[k], 1, 3, 1, 3));
    return terms;
}

// What a node's higher neighbours exert on it. The product is transposed, so its terms are summed down.
static inline pairs spill_on(const level *at, uint32_t node)
{
    pairs sums;
    for (int k = 0; k < 3; k++)
        sums.at[k] = quad_add(at->spills[node][k], PICK(at->spills[node][k], 2, 3, 0, 1));
    return sums;
}

// What its lower neighbours exert on it.
static inline pairs pull_on(const level *at, uint32_t node)
{
    pairs terms = {0};
    FOR_LINKS (index, at, node)
        terms = add_pairs(terms, terms_of(&at->couplings[index], load_pairs(&at->x[at->links[index].other])));
    return sum_across(terms);
}

// Moves a node to where `load` is in balance, and tells its lower neighbours.
static inline void relax(const level *at, uint32_t node, pairs load)
{
    pairs x = sum_across(terms_of(&at->inverses[node], load));
    store_pairs(&at->x[node], x);
    for (int k = 0; k < 3; k++)
        x.at[k] = PICK(x.at[k], 0, 0, 1, 1);
    FOR_LINKS (index, at, node) {
        const tiled *m = &at->couplings[index];
        quad *spill = at->spills[at->links[index].other];
        for (int column = 0; column < 3; column++) {
            quad terms = quad_mul_add(m->tiles[1][column], x.at[1], quad_mul(m->tiles[0][column], x.at[0]));
            spill[column] = quad_add(spill[column], quad_mul_add(m->tiles[2][column], x.at[2], terms));
        }
    }
}

// Starts from zero, so afterwards the spills are the residual.
static void sweep_up(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (node, items) {
        memset(at->spills[node], 0, sizeof at->spills[node]);
        at->coarser->rhs[at->clusters[node]] = (small_six){0};
        relax(at, node, add_pairs(pull_on(at, node), load_pairs(&at->rhs[node])));
    }
}

static void restrict_residual(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (node, items) {
        small_six own, *sum = &at->coarser->rhs[at->clusters[node]];
        store_pairs(&own, spill_on(at, node));
        *sum = narrow_six(
            spatial_add_scaled(widen_six(sum), shift_force(widen_six(&own), to_dvec3(at->arms[node])), 1));
        memset(at->spills[node], 0, sizeof at->spills[node]);
    }
}

static void prolong(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (node, items) {
        spatial_vector rigid =
            shift_motion(widen_six(&at->coarser->x[at->clusters[node]]), to_dvec3(at->arms[node]));
        at->x[node] = narrow_six(spatial_add_scaled(widen_six(&at->x[node]), rigid, 1));
    }
}

static void sweep_down(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (i, items) {
        uint32_t node = at->count - 1 - i;
        // A processor follows a walk up through memory by itself, but not this one.
        FOR_LINKS (index, at, node < LOOK_AHEAD ? 0 : node - LOOK_AHEAD)
            prefetch(&at->couplings[index], sizeof(tiled));
        pairs load = add_pairs(pull_on(at, node), load_pairs(&at->rhs[node]));
        if (at->product)
            store_pairs(&at->product[node], load);
        relax(at, node, add_pairs(load, spill_on(at, node)));
    }
}

// The sweep left all of the matrix times `x` in `product`, but for the lower neighbours' last move.
static void measure_try(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (node, items) {
        small_six pull;
        store_pairs(&pull, pull_on(at, node));
        for (int k = 0; k < 6; k++)
            at->product[node].at[k] -= pull.at[k];
        spatial_vector x = widen_six(&at->x[node]);
        at->slope += spatial_dot(x, widen_six(&at->rhs[node]));
        at->curvature += spatial_dot(x, widen_six(&at->product[node]));
        if (at->first_curvature > 0)
            at->overlap += spatial_dot(x, widen_six(&at->first_product[node]));
    }
}

static void subtract_first_try(solver *self, level *at, span items)
{
    (void)self;
    float step = (float)at->first_step;
    FOR_SPAN (node, items)
        for (int k = 0; k < 6; k++)
            at->rhs[node].at[k] -= step * at->first_product[node].at[k];
}

static void mix_tries(solver *self, level *at, span items)
{
    (void)self;
    double shared = at->first_curvature > 0 ? at->overlap / at->first_curvature : 0;
    double curvature = at->curvature - shared * at->overlap;
    double second = curvature > 0 ? at->slope / curvature : 0;
    float weights[2] = {clamp_to_float(at->first_step - shared * second), clamp_to_float(second)};
    FOR_SPAN (node, items)
        for (int k = 0; k < 6; k++)
            at->x[node].at[k] = weights[0] * at->first_x[node].at[k] + weights[1] * at->x[node].at[k];
}

static void scale_try(solver *self, level *at, span items)
{
    (void)self;
    float step = clamp_to_float(at->first_step);
    FOR_SPAN (node, items)
        for (int k = 0; k < 6; k++)
            at->x[node].at[k] *= step;
}

static void try_again(solver *self, level *at)
{
    at->first_step = at->curvature > 0 ? at->slope / at->curvature : 1;
    if (!at->tries_twice || !(at->curvature > 0)) {
        PLAN(self, over_nodes(scale_try, at, 2, 0));
        return;
    }
    at->first_curvature = at->curvature;
    at->slope = at->curvature = 0;
    SWAP(small_six *, at->x, at->first_x);
    SWAP(small_six *, at->product, at->first_product);
    PLAN(self, over_nodes(subtract_first_try, at, 2, 0), once(su_cycle, at),
         over_nodes(measure_try, at, 12, 4), over_nodes(mix_tries, at, 2, 0));
}

static void load_factor(solver *self, level *at, span items)
{
    for (size_t k = 6 * (size_t)items.begin; k < 6 * (size_t)items.end; k++)
        self->factor.values[k] = at->rhs[k / 6].at[k % 6];
}

static void unload_factor(solver *self, level *at, span items)
{
    for (size_t k = 6 * (size_t)items.begin; k < 6 * (size_t)items.end; k++)
        at->x[k / 6].at[k % 6] = (float)self->factor.values[k];
}

static void solve_coarse(solver *self, level *at)
{
    at->slope = at->curvature = at->overlap = at->first_curvature = 0;
    if (at == self->coarsest)
        PLAN(self, over_nodes(load_factor, at, 6, 0), once(su_substitute, at),
             over_nodes(unload_factor, at, 6, 0));
    else
        PLAN(self, once(su_cycle, at), over_nodes(measure_try, at, 12, 4), once(try_again, at));
}

void su_cycle(solver *self, level *at)
{
    PLAN(self, over_nodes(sweep_up, at, 14, 7), over_nodes(restrict_residual, at, 8, 0),
         once(solve_coarse, at->coarser), over_nodes(prolong, at, 6, 0), over_nodes(sweep_down, at, 14, 9));
}
