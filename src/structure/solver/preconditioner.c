// The multigrid preconditioner, in floats. A forward and a backward Gauss-Seidel sweep surround a coarse
// correction, which is the best combination of two steps (the K-cycle of Notay and Vassilevski, 2008).
#include "structure/solver/passes.h"

#define PREFETCH_DISTANCE 8u

// Six numbers in registers, as three quads that each hold a pair twice over.
typedef struct simd6 {
    quad quads[3];
} simd6;

static inline simd6 load_simd6(const float6 *v)
{
    const float *x = v->values;
    return (simd6){
        {quad_of(x[0], x[1], x[0], x[1]), quad_of(x[2], x[3], x[2], x[3]), quad_of(x[4], x[5], x[4], x[5])}};
}

static inline void store_simd6(float6 *target, simd6 v)
{
    for (int k = 0; k < 3; k++)
        memcpy(target->values + 2 * k, &v.quads[k], 2 * sizeof(float));
}

static inline simd6 add_simd6(simd6 a, simd6 b)
{
    return (simd6){{quad_add(a.quads[0], b.quads[0]), quad_add(a.quads[1], b.quads[1]),
                    quad_add(a.quads[2], b.quads[2])}};
}

#define SHUFFLE(q, a, b, c, d) quad_of(quad_at(q, a), quad_at(q, b), quad_at(q, c), quad_at(q, d))

// A matrix times a vector, as partial sums. Call sum_across() once, after adding up several of these.
static inline simd6 multiply_tiles(const tiled_matrix6 *m, simd6 v)
{
    simd6 terms;
    for (int row = 0; row < 3; row++)
        terms.quads[row] =
            quad_mul_add(m->tiles[row][2], v.quads[2],
                         quad_mul_add(m->tiles[row][1], v.quads[1], quad_mul(m->tiles[row][0], v.quads[0])));
    return terms;
}

static inline simd6 sum_across(simd6 terms)
{
    for (int k = 0; k < 3; k++)
        terms.quads[k] = quad_add(SHUFFLE(terms.quads[k], 0, 2, 0, 2), SHUFFLE(terms.quads[k], 1, 3, 1, 3));
    return terms;
}

// The force of a node's higher neighbours on it. That product is transposed, so its terms are summed down.
static inline simd6 force_from_higher(const solver_level *level, uint32_t node)
{
    simd6 sums;
    for (int k = 0; k < 3; k++)
        sums.quads[k] = quad_add(level->upper_sums[node][k], SHUFFLE(level->upper_sums[node][k], 2, 3, 0, 1));
    return sums;
}

static inline simd6 force_from_lower(const solver_level *level, uint32_t node)
{
    simd6 terms = {0};
    FOR_LINKS (index, level, node)
        terms = add_simd6(terms, multiply_tiles(&level->couplings[index],
                                                load_simd6(&level->x[level->links[index].other])));
    return sum_across(terms);
}

// One Gauss-Seidel update: moves a node to balance `load`, and adds its force to its lower neighbours' sums.
static inline void relax_node(const solver_level *level, uint32_t node, simd6 load)
{
    simd6 x = sum_across(multiply_tiles(&level->inverses[node], load));
    store_simd6(&level->x[node], x);
    for (int k = 0; k < 3; k++)
        x.quads[k] = SHUFFLE(x.quads[k], 0, 0, 1, 1);
    FOR_LINKS (index, level, node) {
        const tiled_matrix6 *m = &level->couplings[index];
        quad *sums = level->upper_sums[level->links[index].other];
        for (int column = 0; column < 3; column++) {
            quad terms =
                quad_mul_add(m->tiles[1][column], x.quads[1], quad_mul(m->tiles[0][column], x.quads[0]));
            sums[column] = quad_add(sums[column], quad_mul_add(m->tiles[2][column], x.quads[2], terms));
        }
    }
}

// A Gauss-Seidel sweep. It starts from zero, so afterwards `upper_sums` is the residual.
static void sweep_forward(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (node, items) {
        memset(level->upper_sums[node], 0, sizeof level->upper_sums[node]);
        level->coarser->rhs[level->clusters[node]] = (float6){0};
        relax_node(level, node, add_simd6(force_from_lower(level, node), load_simd6(&level->rhs[node])));
    }
}

static void restrict_residual(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (node, items) {
        float6 residual, *sum = &level->coarser->rhs[level->clusters[node]];
        store_simd6(&residual, force_from_higher(level, node));
        *sum = to_float6(spatial_add_scaled(
            from_float6(sum), shift_force(from_float6(&residual), to_dvec3(level->arms[node])), 1));
        memset(level->upper_sums[node], 0, sizeof level->upper_sums[node]);
    }
}

static void prolong_correction(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (node, items) {
        spatial_vector rigid =
            shift_motion(from_float6(&level->coarser->x[level->clusters[node]]), to_dvec3(level->arms[node]));
        level->x[node] = to_float6(spatial_add_scaled(from_float6(&level->x[node]), rigid, 1));
    }
}

static void sweep_backward(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (i, items) {
        uint32_t node = level->count - 1 - i;
        // Hardware prefetching follows a forward walk through memory, but not this backward one.
        FOR_LINKS (index, level, node < PREFETCH_DISTANCE ? 0 : node - PREFETCH_DISTANCE)
            prefetch(&level->couplings[index], sizeof(tiled_matrix6));
        simd6 load = add_simd6(force_from_lower(level, node), load_simd6(&level->rhs[node]));
        if (level->product)
            store_simd6(&level->product[node], load);
        relax_node(level, node, add_simd6(load, force_from_higher(level, node)));
    }
}

// Sums the dot products that give a step's best length. The backward sweep left the matrix times `x` in
// `product`, except for the lower neighbours' last move.
static void measure_step(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (node, items) {
        float6 lower_force;
        store_simd6(&lower_force, force_from_lower(level, node));
        for (int k = 0; k < 6; k++)
            level->product[node].values[k] -= lower_force.values[k];
        spatial_vector x = from_float6(&level->x[node]);
        level->slope += spatial_dot(x, from_float6(&level->rhs[node]));
        level->curvature += spatial_dot(x, from_float6(&level->product[node]));
        if (level->first_curvature > 0)
            level->overlap += spatial_dot(x, from_float6(&level->first_product[node]));
    }
}

static void subtract_first_step(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    float step = (float)level->first_step;
    FOR_SPAN (node, items)
        for (int k = 0; k < 6; k++)
            level->rhs[node].values[k] -= step * level->first_product[node].values[k];
}

static void combine_steps(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    double shared = level->first_curvature > 0 ? level->overlap / level->first_curvature : 0;
    double curvature = level->curvature - shared * level->overlap;
    double second = curvature > 0 ? level->slope / curvature : 0;
    float weights[2] = {clamp_to_float(level->first_step - shared * second), clamp_to_float(second)};
    FOR_SPAN (node, items)
        for (int k = 0; k < 6; k++)
            level->x[node].values[k] =
                weights[0] * level->first_x[node].values[k] + weights[1] * level->x[node].values[k];
}

static void scale_single_step(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    float step = clamp_to_float(level->first_step);
    FOR_SPAN (node, items)
        for (int k = 0; k < 6; k++)
            level->x[node].values[k] *= step;
}

// Follows the first step by a second on its residual, or only scales the first on a level with one step.
static void take_second_step(stress_solver *solver, solver_level *level)
{
    level->first_step = level->curvature > 0 ? level->slope / level->curvature : 1;
    if (!level->uses_two_steps || !(level->curvature > 0)) {
        PUSH_PASSES(solver, node_pass(scale_single_step, level, 2, 0));
        return;
    }
    level->first_curvature = level->curvature;
    level->slope = level->curvature = 0;
    SWAP(float6 *, level->x, level->first_x);
    SWAP(float6 *, level->product, level->first_product);
    PUSH_PASSES(solver, node_pass(subtract_first_step, level, 2, 0), single_pass(su_multigrid_cycle, level),
                node_pass(measure_step, level, 12, 4), node_pass(combine_steps, level, 2, 0));
}

static void copy_rhs_to_factor(stress_solver *solver, solver_level *level, span items)
{
    for (size_t k = 6 * (size_t)items.begin; k < 6 * (size_t)items.end; k++)
        solver->factor.values[k] = level->rhs[k / 6].values[k % 6];
}

static void copy_solution_from_factor(stress_solver *solver, solver_level *level, span items)
{
    for (size_t k = 6 * (size_t)items.begin; k < 6 * (size_t)items.end; k++)
        level->x[k / 6].values[k % 6] = (float)solver->factor.values[k];
}

static void solve_coarse(stress_solver *solver, solver_level *level)
{
    level->slope = level->curvature = level->overlap = level->first_curvature = 0;
    if (level == solver->coarsest)
        PUSH_PASSES(solver, node_pass(copy_rhs_to_factor, level, 6, 0), single_pass(su_cholesky_solve, level),
                    node_pass(copy_solution_from_factor, level, 6, 0));
    else
        PUSH_PASSES(solver, single_pass(su_multigrid_cycle, level), node_pass(measure_step, level, 12, 4),
                    single_pass(take_second_step, level));
}

void su_multigrid_cycle(stress_solver *solver, solver_level *level)
{
    PUSH_PASSES(solver, node_pass(sweep_forward, level, 14, 7), node_pass(restrict_residual, level, 8, 0),
                single_pass(solve_coarse, level->coarser), node_pass(prolong_correction, level, 6, 0),
                node_pass(sweep_backward, level, 14, 9));
}
