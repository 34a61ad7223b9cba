// Cholesky factorisation in double precision, of the coarsest level or of a whole thin structure. Nodes are
// in breadth-first order (Cuthill and McKee, 1969), which keeps each row's entries near the diagonal.
#include "structure/solver/passes.h"

// Rounding can leave a pivot at or below zero. It is then raised to this fraction of its diagonal entry, and
// the outer iteration makes up the difference.
#define MIN_PIVOT 1e-15

static size_t row_width(const skyline *factor, uint32_t node)
{
    return 6 * (size_t)(node - factor->lowest[node] + 1);
}

// One of a node's six rows, from the first column of the node `from` on.
static double *row_from(const skyline *factor, uint32_t node, uint32_t row, uint32_t from)
{
    return factor->entries + factor->starts[node] + row * row_width(factor, node) +
           6 * (size_t)(from - factor->lowest[node]);
}

// The dot product of two rows over `nodes` whole blocks and `more` further entries.
static double dot_rows(const double *a, const double *b, size_t nodes, uint32_t more)
{
    lanes sums[3] = {0};
    for (size_t i = 0; i < nodes; i++, a += 6, b += 6)
        for (int k = 0; k < 3; k++)
            sums[k] = lanes_mul_add(lanes_load(a + 2 * k), lanes_load(b + 2 * k), sums[k]);
    double sum = lanes_sum(lanes_add(lanes_add(sums[0], sums[1]), sums[2]));
    for (uint32_t k = 0; k < more; k++)
        sum += a[k] * b[k];
    return sum;
}

static void measure_skyline_rows(stress_solver *solver, solver_level *level, span items)
{
    skyline *factor = &solver->factor;
    FOR_SPAN (node, items) {
        uint32_t lowest = node;
        FOR_LINKS (index, level, node)
            if (level->links[index].other)
                lowest = min_u32(lowest, level->links[index].other);
        factor->lowest[node] = lowest;
        factor->starts[node] = (size_t)minimum(36 * factor->blocks, (double)(SIZE_MAX / 2));
        factor->blocks += node - lowest + 1;
        factor->products += square(node - lowest + 1);
    }
}

void su_measure_skyline(stress_solver *solver, solver_level *level)
{
    solver->factor = (skyline){0};
    SOLVER_ALLOCATE(solver, solver->factor.lowest, level->count);
    SOLVER_ALLOCATE(solver, solver->factor.starts, level->count);
    PUSH_PASSES(solver, node_pass(measure_skyline_rows, level, 6, 2));
}

static void add_block(skyline *factor, uint32_t node, uint32_t other, matrix6 block, double sign)
{
    for (uint32_t row = 0; row < 6; row++) {
        double *entries = row_from(factor, node, row, other);
        for (uint32_t column = 0; column < 6; column++)
            entries[column] += sign * matrix6_entry(&block, row, column);
    }
}

static void assemble_skyline_rows(stress_solver *solver, solver_level *level, span items)
{
    skyline *factor = &solver->factor;
    FOR_SPAN (node, items) {
        memset(factor->entries + factor->starts[node], 0, 6 * row_width(factor, node) * sizeof(double));
        FOR_LINKS (index, level, node) {
            uint32_t other = level->links[index].other;
            spring near = su_spring_of_link(solver, level, node, index, level->centres[node]);
            add_block(factor, node, node, spring_matrix(&near), 1);
            if (!other)
                continue;
            dvec3 arm = sub(level->centres[node], level->centres[other]);
            spring far = shift_spring(&near, arm);
            add_block(factor, other, other, spring_matrix(&far), 1);
            add_block(factor, node, other, spring_response(&near, arm), -1);
        }
    }
}

// Computes one 6x6 block of the factor. The diagonal holds its reciprocal, which is zero for the ground.
static void eliminate_block(skyline *factor, uint32_t node, uint32_t other)
{
    uint32_t from = max_u32(factor->lowest[node], factor->lowest[other]);
    size_t shared = other - from;
    for (uint32_t column = 0; column < 6; column++) {
        const double *above = row_from(factor, other, column, from);
        size_t slot = 6 * shared + column;
        for (uint32_t row = node == other ? column : 0; row < 6; row++) {
            double *entries = row_from(factor, node, row, from);
            double rest = entries[slot] - dot_rows(entries, above, shared, column);
            entries[slot] =
                entries == above ? 1 / sqrt(maximum(rest, MIN_PIVOT * entries[slot])) : rest * above[slot];
        }
    }
}

static void eliminate_rows(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    FOR_SPAN (node, items)
        for (uint32_t other = solver->factor.lowest[node]; node && other <= node; other++)
            eliminate_block(&solver->factor, node, other);
}

void su_cholesky_factor(stress_solver *solver, solver_level *level)
{
    skyline *factor = &solver->factor;
    SOLVER_ALLOCATE(solver, factor->entries, (size_t)minimum(36 * factor->blocks, (double)(SIZE_MAX / 2)));
    SOLVER_ALLOCATE(solver, factor->values, 6 * (size_t)level->count);
    PUSH_PASSES(
        solver, node_pass(assemble_skyline_rows, level, 180 * factor->blocks / level->count, 130),
        node_pass(eliminate_rows, level, (170 * factor->blocks + 25 * factor->products) / level->count, 0));
}

static void substitute_forward(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    skyline *factor = &solver->factor;
    FOR_SPAN (node, items) {
        uint32_t from = factor->lowest[node];
        double *values = factor->values + 6 * (size_t)from;
        for (uint32_t row = 0; row < 6; row++) {
            const double *entries = row_from(factor, node, row, from);
            size_t slot = 6 * (size_t)(node - from) + row;
            values[slot] = (values[slot] - dot_rows(entries, values, node - from, row)) * entries[slot];
        }
    }
}

static void substitute_backward(stress_solver *solver, solver_level *level, span items)
{
    skyline *factor = &solver->factor;
    FOR_SPAN (i, items) {
        uint32_t node = level->count - 1 - i, from = factor->lowest[node];
        double *values = factor->values + 6 * (size_t)from;
        for (uint32_t row = 6; row-- > 0;) {
            const double *entries = row_from(factor, node, row, from);
            size_t slot = 6 * (size_t)(node - from) + row;
            double value = values[slot] *= entries[slot];
            for (size_t k = 0; k < slot; k++)
                values[k] -= entries[k] * value;
        }
    }
}

void su_cholesky_solve(stress_solver *solver, solver_level *level)
{
    double cost = 45 + 10 * solver->factor.blocks / level->count;
    PUSH_PASSES(solver, node_pass(substitute_forward, level, cost, 0),
                node_pass(substitute_backward, level, cost, 0));
}
