// Flexible conjugate gradients (Notay, 2000) on the full system, in doubles. Forces come from how far each
// joint is stretched, so a rigid motion gives no force, however large it is.
#include "structure/solver/passes.h"

// A solve has stalled if, after this many iterations, it still gains this fraction of its energy.
#define STALL_ITERATIONS 40
#define STALL_FRACTION 1e-4

static step_function push_cg_iteration;

static void clear_vectors(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    cg_state *cg = &solver->cg;
    FOR_SPAN (node, items)
        cg->displacement[node] = cg->direction[node] = cg->response[node] = (spatial_vector){0};
}

// Copies the residual to the preconditioner. A factored level takes doubles: a long beam needs every digit.
static void load_preconditioner(stress_solver *solver, solver_level *level, span items)
{
    FOR_SPAN (node, items) {
        spatial_vector local = shift_force(solver->cg.residual[node], negate(level->centres[node]));
        if (level == solver->coarsest)
            memcpy(solver->factor.values + 6 * (size_t)node, &local, sizeof local);
        else
            level->rhs[node] = to_float6(local);
    }
}

// The preconditioner's output for one node, about the network's origin.
static spatial_vector correction_at(const stress_solver *solver, const solver_level *level, uint32_t node)
{
    spatial_vector local;
    if (level == solver->coarsest)
        memcpy(&local, solver->factor.values + 6 * (size_t)node, sizeof local);
    else
        local = from_float6(&level->x[node]);
    return shift_motion(local, negate(level->centres[node]));
}

// Sums the product of the preconditioned residual with the last response.
static void measure_overlap(stress_solver *solver, solver_level *level, span items)
{
    double overlap = 0;
    FOR_SPAN (node, items)
        overlap += spatial_dot(correction_at(solver, level, node), solver->cg.response[node]);
    solver->cg.overlap += overlap;
}

// Makes the preconditioned residual conjugate to the last direction, and multiplies it by the matrix.
static void choose_direction(stress_solver *solver, solver_level *level, span items)
{
    cg_state *cg = &solver->cg;
    double last = cg->last_curvature > 0 ? -cg->overlap / cg->last_curvature : 0;
    double slope = 0, curvature = 0;
    FOR_SPAN (node, items) {
        spatial_vector direction =
                           spatial_add_scaled(correction_at(solver, level, node), cg->direction[node], last),
                       response = {0};
        cg->direction[node] = direction;
        slope += spatial_dot(direction, cg->residual[node]);
        FOR_LINKS (index, level, node) {
            const joint *bond = &solver->joints[index];
            uint32_t other = level->links[index].other;
            spatial_vector stretch =
                shift_motion(spatial_add_scaled(direction, cg->direction[other], -1), bond->point);
            spatial_vector force = joint_force(bond, stretch), about_origin = shift_force(force, bond->point);
            curvature += spatial_dot(stretch, force);
            response = spatial_add_scaled(response, about_origin, 1);
            cg->response[other] = spatial_add_scaled(cg->response[other], about_origin, -1);
        }
        cg->response[node] = response;
    }
    cg->slope += slope;
    cg->curvature += curvature;
}

static void step_along_direction(stress_solver *solver, solver_level *level, span items)
{
    cg_state *cg = &solver->cg;
    double distance = cg->curvature > 0 ? cg->slope / cg->curvature : 0;
    FOR_SPAN (node, items) {
        cg->displacement[node] = spatial_add_scaled(cg->displacement[node], cg->direction[node], distance);
        if (node)
            cg->residual[node] = spatial_add_scaled(cg->residual[node], cg->response[node], -distance);
    }
    load_preconditioner(solver, level, items);
}

// Ends the solve, or pushes another iteration. The energy that the last steps gained estimates the error
// before them (Strakos and Tichy, 2002), and energy goes with the square of the forces. The slower the solve,
// the more steps this looks back on.
static void check_convergence(stress_solver *solver, solver_level *level)
{
    cg_state *cg = &solver->cg;
    uint32_t done = solver->solution.iterations++;
    double total = 0, recent = 0;
    cg->gains[done] = cg->curvature > 0 ? square(cg->slope) / cg->curvature : 0;
    for (uint32_t i = 0; i <= done; i++) {
        total += cg->gains[i];
        recent += i >= done - done / 8 ? cg->gains[i] : 0;
    }
    bool finite = isfinite(total + cg->slope + cg->curvature);
    if (finite && recent <= square(solver->problem.tolerance) * total)
        return;
    bool failed = !finite || solver->solution.iterations == MAX_ITERATIONS;
    if (!solver->stiffened && (failed || (done >= STALL_ITERATIONS && recent > STALL_FRACTION * total)))
        solver->solution.state = SOLVE_STALLED;
    else if (failed)
        solver->solution.state = SOLVE_FAILED;
    else
        PUSH_PASSES(solver, single_pass(push_cg_iteration, level));
}

static void push_cg_iteration(stress_solver *solver, solver_level *level)
{
    cg_state *cg = &solver->cg;
    cg->last_curvature = cg->curvature;
    cg->slope = cg->curvature = cg->overlap = 0;
    PUSH_PASSES(solver,
                single_pass(level == solver->coarsest ? su_cholesky_solve : su_multigrid_cycle, level),
                node_pass(measure_overlap, level, 6, 0), node_pass(choose_direction, level, 12, 18),
                node_pass(step_along_direction, level, 12, 0), single_pass(check_convergence, level));
}

void su_run_cg(stress_solver *solver, solver_level *level)
{
    cg_state *cg = &solver->cg;
    cg->curvature = 0;
    SOLVER_ALLOCATE(solver, cg->displacement, level->count);
    SOLVER_ALLOCATE(solver, cg->direction, level->count);
    SOLVER_ALLOCATE(solver, cg->response, level->count);
    PUSH_PASSES(solver, node_pass(clear_vectors, level, 90, 0), node_pass(load_preconditioner, level, 30, 0),
                single_pass(push_cg_iteration, level));
}
