// Flexible conjugate gradients (Notay, 2000) on the true system, in doubles. It works on how far each joint
// is stretched, so a rigid motion gives no force, however large it is.
#include "structure/solver/passes.h"

// A solve that still gains this share of its energy after this many iterations has stalled.
#define PATIENCE 40
#define STALLED_SHARE 1e-4

static step_function iterate;

static void clear_vectors(solver *self, level *at, span items)
{
    (void)at;
    descent *search = &self->search;
    FOR_SPAN (node, items)
        search->displacement[node] = search->direction[node] = search->response[node] = (spatial_vector){0};
}

// A level that is factored takes its residual in doubles: a long beam needs every digit.
static void hand_down(solver *self, level *at, span items)
{
    FOR_SPAN (node, items) {
        spatial_vector local = shift_force(self->search.residual[node], negate(at->centres[node]));
        if (at == self->coarsest)
            memcpy(self->factor.values + 6 * (size_t)node, &local, sizeof local);
        else
            at->rhs[node] = narrow_six(local);
    }
}

static spatial_vector correction(const solver *self, const level *at, uint32_t node)
{
    spatial_vector local;
    if (at == self->coarsest)
        memcpy(&local, self->factor.values + 6 * (size_t)node, sizeof local);
    else
        local = widen_six(&at->x[node]);
    return shift_motion(local, negate(at->centres[node]));
}

static void measure_overlap(solver *self, level *at, span items)
{
    double overlap = 0;
    FOR_SPAN (node, items)
        overlap += spatial_dot(correction(self, at, node), self->search.response[node]);
    self->search.overlap += overlap;
}

// Turns the correction conjugate to the last direction, and finds the forces that answer it.
static void choose_direction(solver *self, level *at, span items)
{
    descent *search = &self->search;
    double last = search->last_curvature > 0 ? -search->overlap / search->last_curvature : 0;
    double slope = 0, curvature = 0;
    FOR_SPAN (node, items) {
        spatial_vector own = spatial_add_scaled(correction(self, at, node), search->direction[node], last),
                       response = {0};
        search->direction[node] = own;
        slope += spatial_dot(own, search->residual[node]);
        FOR_LINKS (index, at, node) {
            const joint *between = &self->joints[index];
            uint32_t other = at->links[index].other;
            spatial_vector stretch =
                shift_motion(spatial_add_scaled(own, search->direction[other], -1), between->point);
            spatial_vector force = joint_force(between, stretch),
                           about_origin = shift_force(force, between->point);
            curvature += spatial_dot(stretch, force);
            response = spatial_add_scaled(response, about_origin, 1);
            search->response[other] = spatial_add_scaled(search->response[other], about_origin, -1);
        }
        search->response[node] = response;
    }
    search->slope += slope;
    search->curvature += curvature;
}

static void step_downhill(solver *self, level *at, span items)
{
    descent *search = &self->search;
    double distance = search->curvature > 0 ? search->slope / search->curvature : 0;
    FOR_SPAN (node, items) {
        search->displacement[node] =
            spatial_add_scaled(search->displacement[node], search->direction[node], distance);
        if (node)
            search->residual[node] =
                spatial_add_scaled(search->residual[node], search->response[node], -distance);
    }
    hand_down(self, at, items);
}

// What the last steps gained in energy is about what was missing before them (Strakos and Tichy, 2002), and
// energy goes with the square of the forces. The slower the solve, the further back this looks.
static void judge(solver *self, level *at)
{
    descent *search = &self->search;
    uint32_t done = self->found.iterations++;
    double total = 0, recent = 0;
    search->gains[done] = search->curvature > 0 ? square(search->slope) / search->curvature : 0;
    for (uint32_t i = 0; i <= done; i++) {
        total += search->gains[i];
        recent += i >= done - done / 8 ? search->gains[i] : 0;
    }
    bool sound = isfinite(total + search->slope + search->curvature);
    if (sound && recent <= square(self->given.tolerance) * total)
        return;
    bool lost = !sound || self->found.iterations == MAX_ITERATIONS;
    if (!self->stiffened && (lost || (done >= PATIENCE && recent > STALLED_SHARE * total)))
        self->found.state = SOLVE_STALLED;
    else if (lost)
        self->found.state = SOLVE_FAILED;
    else
        PLAN(self, once(iterate, at));
}

static void iterate(solver *self, level *at)
{
    descent *search = &self->search;
    search->last_curvature = search->curvature;
    search->slope = search->curvature = search->overlap = 0;
    PLAN(self, once(at == self->coarsest ? su_substitute : su_cycle, at),
         over_nodes(measure_overlap, at, 6, 0), over_nodes(choose_direction, at, 12, 18),
         over_nodes(step_downhill, at, 12, 0), once(judge, at));
}

void su_descend(solver *self, level *at)
{
    descent *search = &self->search;
    search->curvature = 0;
    TAKE(self, search->displacement, at->count);
    TAKE(self, search->direction, at->count);
    TAKE(self, search->response, at->count);
    PLAN(self, over_nodes(clear_vectors, at, 90, 0), over_nodes(hand_down, at, 30, 0), once(iterate, at));
}
