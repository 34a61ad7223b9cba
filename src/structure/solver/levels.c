// Builds ever coarser multigrid levels, until one is small or thin enough for a Cholesky factor.
#include "structure/solver/passes.h"

// A factor is worth its cost up to this many blocks, or to this many for each node of a long, thin level.
#define SMALL_SKYLINE 600
#define THIN_SKYLINE 6

static inline quad tile_of(const matrix6 *m, unsigned row, unsigned column)
{
    return quad_of((float)matrix6_entry(m, row, column), (float)matrix6_entry(m, row, column + 1),
                   (float)matrix6_entry(m, row + 1, column), (float)matrix6_entry(m, row + 1, column + 1));
}

static inline tiled_matrix6 to_tiled_matrix6(const matrix6 *m)
{
    return (tiled_matrix6){{{tile_of(m, 0, 0), tile_of(m, 0, 2), tile_of(m, 0, 4)},
                            {tile_of(m, 2, 0), tile_of(m, 2, 2), tile_of(m, 2, 4)},
                            {tile_of(m, 4, 0), tile_of(m, 4, 2), tile_of(m, 4, 4)}}};
}

static void assemble_matrix(stress_solver *solver, solver_level *level, span items)
{
    FOR_SPAN (node, items) {
        level->diagonals[node] = (spring){0};
        FOR_LINKS (index, level, node) {
            uint32_t other = level->links[index].other;
            dvec3 arm = sub(level->centres[node], level->centres[other]);
            spring near = su_spring_of_link(solver, level, node, index, level->centres[node]);
            spring far = shift_spring(&near, arm);
            matrix6 response = spring_response(&near, arm);
            level->couplings[index] = to_tiled_matrix6(&response);
            spring_add(&level->diagonals[node], &near);
            spring_add(&level->diagonals[other], &far);
        }
    }
}

// Inverts a 6x6 stiffness by its 3x3 quarters, through the Schur complement of the first.
static matrix6 invert_spring(const spring *s)
{
    matrix compliance = matrix_inverse(s->linear),
           swing = matrix_scale(matrix_mul(&compliance, s->coupling), -1);
    matrix transposed = matrix_transpose(s->coupling);
    matrix angular = matrix_inverse(matrix_add(s->angular, matrix_mul(&transposed, swing)));
    matrix coupling = matrix_mul(&swing, angular);
    return spring_matrix(
        &(spring){matrix_add(compliance, matrix_mul(&coupling, matrix_transpose(swing))), coupling, angular});
}

static void invert_diagonals(stress_solver *solver, solver_level *level, span items)
{
    (void)solver;
    FOR_SPAN (node, items) {
        matrix6 compliance = node ? invert_spring(&level->diagonals[node]) : (matrix6){0};
        level->inverses[node] = to_tiled_matrix6(&compliance);
        level->arms[node] =
            to_vec3(sub(level->centres[node], level->coarser->centres[level->clusters[node]]));
    }
}

static void prepare_smoother(stress_solver *solver, solver_level *level)
{
    SOLVER_ALLOCATE(solver, level->diagonals, level->count);
    SOLVER_ALLOCATE(solver, level->couplings, level->link_count);
    SOLVER_ALLOCATE(solver, level->inverses, level->count);
    SOLVER_ALLOCATE(solver, level->arms, level->count);
    SOLVER_ALLOCATE(solver, level->upper_sums, level->count);
    if (level > solver->levels) {
        SOLVER_ALLOCATE(solver, level->product, level->count);
        SOLVER_ALLOCATE(solver, level->first_x, level->count);
        SOLVER_ALLOCATE(solver, level->first_product, level->count);
        // Two steps on each level cost a constant times the finest only if levels shrink by more than two.
        level->uses_two_steps = 2.5 * level->count < level[-1].count;
    }
    PUSH_PASSES(solver, node_pass(assemble_matrix, level, 170, 150),
                node_pass(invert_diagonals, level, 180, 0), single_pass(su_build_levels, level->coarser));
}

static void factor_or_coarsen(stress_solver *solver, solver_level *level)
{
    SOLVER_ALLOCATE(solver, level->rhs, level->count);
    SOLVER_ALLOCATE(solver, level->x, level->count);
    if (solver->factor.blocks <= maximum(SMALL_SKYLINE, THIN_SKYLINE * (double)level->count) ||
        level == &solver->levels[MAX_LEVELS - 1]) {
        solver->coarsest = level;
        PUSH_PASSES(solver, single_pass(su_cholesky_factor, level));
    } else {
        PUSH_PASSES(solver, single_pass(su_find_clusters, level), single_pass(prepare_smoother, level));
    }
}

void su_build_levels(stress_solver *solver, solver_level *level)
{
    PUSH_PASSES(solver, single_pass(su_measure_skyline, level), single_pass(factor_or_coarsen, level));
}
