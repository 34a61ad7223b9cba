// Cholesky factorisation in double precision, of the coarsest level or of a whole thin structure. Nodes are
// in breadth-first order (Cuthill and McKee, 1969), which keeps each row's entries near the diagonal.
#include "structure/solver/passes.h"

// Rounding can leave a pivot at or below zero. It is then raised to this share of its diagonal entry, and the
// outer iteration makes up the difference.
#define LEAST_PIVOT 1e-15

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

static double dot_rows(const double *a, const double *b, size_t nodes, uint32_t more)
{
    lanes sums[3] = {{0, 0}, {0, 0}, {0, 0}};
    for (size_t i = 0; i < nodes; i++, a += 6, b += 6)
        for (int k = 0; k < 3; k++)
            sums[k] = lanes_mul_add(lanes_load(a + 2 * k), lanes_load(b + 2 * k), sums[k]);
    double sum = lanes_sum(lanes_add(lanes_add(sums[0], sums[1]), sums[2]));
    for (uint32_t k = 0; k < more; k++)
        sum += a[k] * b[k];
    return sum;
}

static void measure_rows(solver *self, level *at, span items)
{
    skyline *factor = &self->factor;
    FOR_SPAN (node, items) {
        uint32_t lowest = node;
        FOR_LINKS (index, at, node)
            if (at->links[index].other)
                lowest = min_u32(lowest, at->links[index].other);
        factor->lowest[node] = lowest;
        factor->starts[node] = (size_t)minimum(36 * factor->blocks, (double)(SIZE_MAX / 2));
        factor->blocks += node - lowest + 1;
        factor->products += square(node - lowest + 1);
    }
}

void su_measure_skyline(solver *self, level *at)
{
    self->factor = (skyline){0};
    TAKE(self, self->factor.lowest, at->count);
    TAKE(self, self->factor.starts, at->count);
    PLAN(self, over_nodes(measure_rows, at, 6, 2));
}

static void add_block(skyline *factor, uint32_t node, uint32_t other, square6 block, double sign)
{
    for (uint32_t row = 0; row < 6; row++) {
        double *entries = row_from(factor, node, row, other);
        for (uint32_t column = 0; column < 6; column++)
            entries[column] += sign * entry_of(&block, row, column);
    }
}

static void fill_rows(solver *self, level *at, span items)
{
    skyline *factor = &self->factor;
    FOR_SPAN (node, items) {
        memset(factor->entries + factor->starts[node], 0, 6 * row_width(factor, node) * sizeof(double));
        FOR_LINKS (index, at, node) {
            uint32_t other = at->links[index].other;
            spring near = su_link_spring(self, at, node, index, at->centres[node]);
            add_block(factor, node, node, spring_matrix(&near), 1);
            if (!other)
                continue;
            dvec3 arm = sub(at->centres[node], at->centres[other]);
            spring far = spring_from(&near, arm);
            add_block(factor, other, other, spring_matrix(&far), 1);
            add_block(factor, node, other, spring_response(&near, arm), -1);
        }
    }
}

// The diagonal holds its reciprocal, which is zero for the ground.
static void eliminate_block(skyline *factor, uint32_t node, uint32_t other)
{
    uint32_t from = max_u32(factor->lowest[node], factor->lowest[other]);
    size_t shared = other - from;
    for (uint32_t column = 0; column < 6; column++) {
        const double *above = row_from(factor, other, column, from);
        size_t place = 6 * shared + column;
        for (uint32_t row = node == other ? column : 0; row < 6; row++) {
            double *own = row_from(factor, node, row, from);
            double rest = own[place] - dot_rows(own, above, shared, column);
            own[place] =
                own == above ? 1 / sqrt(maximum(rest, LEAST_PIVOT * own[place])) : rest * above[place];
        }
    }
}

static void eliminate(solver *self, level *at, span items)
{
    (void)at;
    FOR_SPAN (node, items)
        for (uint32_t other = self->factor.lowest[node]; node && other <= node; other++)
            eliminate_block(&self->factor, node, other);
}

void su_factor(solver *self, level *at)
{
    skyline *factor = &self->factor;
    TAKE(self, factor->entries, (size_t)minimum(36 * factor->blocks, (double)(SIZE_MAX / 2)));
    TAKE(self, factor->values, 6 * (size_t)at->count);
    PLAN(self, over_nodes(fill_rows, at, 180 * factor->blocks / at->count, 130),
         over_nodes(eliminate, at, (170 * factor->blocks + 25 * factor->products) / at->count, 0));
}

static void substitute_forward(solver *self, level *at, span items)
{
    (void)at;
    skyline *factor = &self->factor;
    FOR_SPAN (node, items) {
        uint32_t from = factor->lowest[node];
        double *values = factor->values + 6 * (size_t)from;
        for (uint32_t row = 0; row < 6; row++) {
            const double *own = row_from(factor, node, row, from);
            size_t place = 6 * (size_t)(node - from) + row;
            values[place] = (values[place] - dot_rows(own, values, node - from, row)) * own[place];
        }
    }
}

static void substitute_backward(solver *self, level *at, span items)
{
    skyline *factor = &self->factor;
    FOR_SPAN (i, items) {
        uint32_t node = at->count - 1 - i, from = factor->lowest[node];
        double *values = factor->values + 6 * (size_t)from;
        for (uint32_t row = 6; row-- > 0;) {
            const double *own = row_from(factor, node, row, from);
            size_t place = 6 * (size_t)(node - from) + row;
            double value = values[place] *= own[place];
            for (size_t k = 0; k < place; k++)
                values[k] -= own[k] * value;
        }
    }
}

void su_substitute(solver *self, level *at)
{
    double cost = 45 + 10 * self->factor.blocks / at->count;
    PLAN(self, over_nodes(substitute_forward, at, cost, 0), over_nodes(substitute_backward, at, cost, 0));
}
