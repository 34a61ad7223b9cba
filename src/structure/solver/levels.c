// Builds ever coarser levels, until one is small or thin enough to factor.
#include "structure/solver/passes.h"

// A factor is worth its cost up to this many blocks, or to this many for each node of a long, thin level.
#define SMALL_SKYLINE 600
#define THIN_SKYLINE 6

static inline quad tile_of(const square6 *m, unsigned row, unsigned column)
{
    return quad_of((float)entry_of(m, row, column), (float)entry_of(m, row, column + 1),
                   (float)entry_of(m, row + 1, column), (float)entry_of(m, row + 1, column + 1));
}

static inline tiled tile_of_block(const square6 *m)
{
    return (tiled){{{tile_of(m, 0, 0), tile_of(m, 0, 2), tile_of(m, 0, 4)},
                    {tile_of(m, 2, 0), tile_of(m, 2, 2), tile_of(m, 2, 4)},
                    {tile_of(m, 4, 0), tile_of(m, 4, 2), tile_of(m, 4, 4)}}};
}

static void assemble(solver *self, level *at, span items)
{
    FOR_SPAN (node, items) {
        at->diagonals[node] = (spring){0};
        FOR_LINKS (index, at, node) {
            uint32_t other = at->links[index].other;
            dvec3 arm = sub(at->centres[node], at->centres[other]);
            spring near = su_link_spring(self, at, node, index, at->centres[node]);
            spring far = spring_from(&near, arm);
            square6 response = spring_response(&near, arm);
            at->couplings[index] = tile_of_block(&response);
            spring_add(&at->diagonals[node], &near);
            spring_add(&at->diagonals[other], &far);
        }
    }
}

// By quarters, through the Schur complement of the first.
static square6 inverse(const spring *s)
{
    matrix yielding = matrix_inverse(s->moving), swing = matrix_scale(matrix_mul(&yielding, s->coupling), -1);
    matrix across = matrix_transpose(s->coupling);
    matrix turning = matrix_inverse(matrix_add(s->turning, matrix_mul(&across, swing)));
    matrix coupling = matrix_mul(&swing, turning);
    return spring_matrix(
        &(spring){matrix_add(yielding, matrix_mul(&coupling, matrix_transpose(swing))), coupling, turning});
}

static void invert(solver *self, level *at, span items)
{
    (void)self;
    FOR_SPAN (node, items) {
        square6 yielding = node ? inverse(&at->diagonals[node]) : (square6){0};
        at->inverses[node] = tile_of_block(&yielding);
        at->arms[node] = to_vec3(sub(at->centres[node], at->coarser->centres[at->clusters[node]]));
    }
}

static void prepare_smoother(solver *self, level *at)
{
    TAKE(self, at->diagonals, at->count);
    TAKE(self, at->couplings, at->link_count);
    TAKE(self, at->inverses, at->count);
    TAKE(self, at->arms, at->count);
    TAKE(self, at->spills, at->count);
    if (at > self->levels) {
        TAKE(self, at->product, at->count);
        TAKE(self, at->first_x, at->count);
        TAKE(self, at->first_product, at->count);
        // Two tries on each level cost a constant times the finest only if levels shrink by more than two.
        at->tries_twice = 2.5 * at->count < at[-1].count;
    }
    PLAN(self, over_nodes(assemble, at, 170, 150), over_nodes(invert, at, 180, 0),
         once(su_build_levels, at->coarser));
}

static void choose_method(solver *self, level *at)
{
    TAKE(self, at->rhs, at->count);
    TAKE(self, at->x, at->count);
    if (self->factor.blocks <= maximum(SMALL_SKYLINE, THIN_SKYLINE * (double)at->count) ||
        at == &self->levels[MAX_LEVELS - 1]) {
        self->coarsest = at;
        PLAN(self, once(su_factor, at));
    } else {
        PLAN(self, once(su_find_clusters, at), once(prepare_smoother, at));
    }
}

void su_build_levels(solver *self, level *at)
{
    PLAN(self, once(su_measure_skyline, at), once(choose_method, at));
}
