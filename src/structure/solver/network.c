// Gathers the chunks to be solved, and their loads. Statics alone gives the force in a bond that holds a
// dangling part, so such parts are peeled off leaf by leaf. What remains becomes the finest level.
#include "structure/graph/health.h"
#include "structure/solver/passes.h"

// A pin is this much stiffer than the chunk that it holds.
#define PIN_STIFFNESS 1e4
#define STIFFENING 1e-3 // The fraction of a chunk's stiffness that a restart adds to each bond.

typedef struct network_node {
    uint32_t first_edge; // Of those to earlier nodes and the ground.
    uint32_t degree;
    uint32_t edges_xored; // The XOR of its edges' indices, which is its last edge once only one is left.
    uint32_t level_index; // Its index in the finest level.
    bool pinned, peeled;
} network_node;

typedef struct network_edge {
    uint32_t node, earlier; // NONE is the ground.
} network_edge;

// `node_of_chunk` is never cleared: an entry counts only if the node points back.
static uint32_t node_of(const stress_solver *solver, uint32_t chunk)
{
    uint32_t node = solver->net.node_of_chunk[chunk];
    return node < solver->solution.chunk_count && solver->solution.chunks[node] == chunk ? node : NONE;
}

static uint32_t find_or_add_node(stress_solver *solver, uint32_t chunk)
{
    uint32_t node = node_of(solver, chunk);
    if (node == NONE) {
        node = solver->net.node_of_chunk[chunk] = solver->solution.chunk_count++;
        solver->solution.chunks[node] = chunk;
    }
    return node;
}

static void attach_edge(network_node *node, uint32_t edge)
{
    node->degree++;
    node->edges_xored ^= edge;
}

// Sums a free body's mass, and finds its node with most bonds. It is pinned there, and not by a corner.
static void add_free_node_mass(stress_solver *solver, uint32_t node, uint32_t degree)
{
    network *net = &solver->net;
    net->mass = moments_add_scaled(
        net->mass, chunk_moments(&solver->graph->chunks[solver->solution.chunks[node]], net->origin), 1);
    net->best_connected = degree > net->highest_degree ? node : net->best_connected;
    net->highest_degree = max_u32(net->highest_degree, degree);
}

// A breadth-first search from the seeds, which lists the nodes, their edges and their weights.
static void collect_nodes(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    network *net = &solver->net;
    const stress_problem *problem = &solver->problem;
    FOR_SPAN (node, items) {
        uint32_t chunk = solver->solution.chunks[node], degree = 0;
        net->nodes[node] = (network_node){.first_edge = solver->solution.bond_count};
        FOR_NEIGHBOURS (next, solver->graph, chunk) {
            if (problem->health && !connects_in_solve(problem->health[next->bond], problem->number))
                continue;
            degree++;
            uint32_t other = next->chunk == SUNDER_GROUND ? NONE : find_or_add_node(solver, next->chunk);
            if (other != NONE && other > node)
                continue;
            uint32_t edge = solver->solution.bond_count++;
            solver->solution.bonds[edge] = next->bond;
            net->edges[edge] = (network_edge){node, other};
            attach_edge(&net->nodes[node], edge);
            if (other != NONE)
                attach_edge(&net->nodes[other], edge);
        }
        const graph_chunk *body = &solver->graph->chunks[chunk];
        spatial_vector weight = {scale(problem->gravity, problem->anchored ? body->mass : 0), {0, 0, 0}};
        net->loads[node] = shift_force(weight, sub(body->centre, net->origin));
        if (!problem->anchored)
            add_free_node_mass(solver, node, degree);
    }
    while (items.end == solver->solution.chunk_count && net->seeds_used < problem->seed_count)
        find_or_add_node(solver, problem->seeds[net->seeds_used++]);
    net->nodes[items.end].first_edge = solver->solution.bond_count;
}

static void apply_loads(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    network *net = &solver->net;
    FOR_SPAN (i, items) {
        const chunk_load *load = &solver->problem.loads[i];
        uint32_t node = node_of(solver, load->chunk);
        if (node == NONE)
            continue;
        spatial_vector about_origin =
            shift_force((spatial_vector){load->force, {0, 0, 0}}, sub(load->point, net->origin));
        net->loads[node] = spatial_add_scaled(net->loads[node], about_origin, 1);
        net->total_load = spatial_add_scaled(net->total_load, about_origin, 1);
        net->nodes[node].pinned |= load->pinned;
    }
}

static void subtract_inertia(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    network *net = &solver->net;
    FOR_SPAN (node, items) {
        const graph_chunk *body = &solver->graph->chunks[solver->solution.chunks[node]];
        dvec3 arm = sub(body->centre, net->origin);
        spatial_vector acceleration = shift_motion(net->acceleration, arm);
        spatial_vector inertial = {scale(acceleration.linear, body->mass),
                                   tensor_apply(inertia_of(body->second), acceleration.angular)};
        net->loads[node] = spatial_add_scaled(net->loads[node], shift_force(inertial, arm), -1);
    }
}

// Subtracts the inertial forces of a free body from its loads. They then balance, and its pin bears nothing.
static void apply_inertia_relief(stress_solver *solver, solver_level *level)
{
    network *net = &solver->net;
    if (solver->problem.anchored)
        return;
    dvec3 to_origin = negate(centroid_of(net->mass));
    spatial_vector load = shift_force(net->total_load, to_origin);
    matrix compliance = matrix_inverse(tensor_to_matrix(inertia_of(central_moments(net->mass))));
    spatial_vector at_centre = {scale(load.linear, 1 / net->mass.measure),
                                matrix_apply(&compliance, load.angular)};
    net->acceleration = shift_motion(at_centre, to_origin);
    net->nodes[net->best_connected].pinned = true;
    PUSH_PASSES(solver, range_pass(subtract_inertia, level, &solver->solution.chunk_count, 25));
}

static void queue_if_leaf(network *net, uint32_t node)
{
    if (net->nodes[node].degree == 1 && !net->nodes[node].pinned)
        net->leaves[net->leaf_count++] = node;
}

static void find_leaves(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    FOR_SPAN (node, items)
        queue_if_leaf(&solver->net, node);
}

static void store_force(stress_solver *solver, uint32_t edge, spatial_vector about_centroid, double sign)
{
    spatial_vector on_a = spatial_add_scaled((spatial_vector){0}, about_centroid, sign);
    if (!(spatial_dot(on_a, on_a) < square(FLT_MAX)))
        solver->solution.state = SOLVE_FAILED;
    else
        solver->solution.forces[edge] = (bond_force){to_vec3(on_a.linear), to_vec3(on_a.angular)};
}

// Removes leaves. A leaf's one bond bears its whole load, which then passes to the node that holds it.
static void peel_leaves(stress_solver *solver, solver_level *level, span items)
{
    (void)level;
    network *net = &solver->net;
    FOR_SPAN (i, items) {
        uint32_t leaf = net->leaves[i], edge = net->nodes[leaf].edges_xored;
        if (net->nodes[leaf].degree != 1)
            continue;
        const graph_bond *bond = &solver->graph->bonds[solver->solution.bonds[edge]];
        store_force(solver, edge, shift_force(net->loads[leaf], sub(net->origin, bond->centroid)),
                    bond->a == solver->solution.chunks[leaf] ? -1 : 1);
        net->nodes[leaf].peeled = true;
        uint32_t holder = net->edges[edge].node ^ net->edges[edge].earlier ^ leaf;
        if (holder == NONE)
            continue;
        net->loads[holder] = spatial_add_scaled(net->loads[holder], net->loads[leaf], 1);
        net->nodes[holder].degree--;
        net->nodes[holder].edges_xored ^= edge;
        queue_if_leaf(net, holder);
    }
}

// Links the node that is being added to the finest level with the earlier node `other`.
static void add_joint(stress_solver *solver, solver_level *level, uint32_t other, const joint *added)
{
    // Equal links are told apart by their axis, so that the pairs in a grid line up.
    dvec3 offset = sub(level->centres[level->count], level->centres[other]);
    double bias =
        1 + (0.02 * square(offset.x) + 0.01 * square(offset.y)) / (length_squared(offset) + DBL_MIN);
    double weight = sqrt(trace(from_float_tensor(added->spring.linear)) *
                         trace(from_float_tensor(added->spring.angular)));
    solver->joints[level->link_count] = *added;
    level->links[level->link_count++] = (level_link){other, clamp_to_float(weight * bias)};
}

// Adds a fraction of the stiffness that a whole face of a chunk would have.
static stiffness add_chunk_stiffness(stiffness base, const graph_chunk *body, double fraction)
{
    double linear = fraction * body->modulus * body->size;
    return (stiffness){
        to_float_tensor(tensor_add_scaled(from_float_tensor(base.linear), isotropic_tensor(linear), 1)),
        to_float_tensor(tensor_add_scaled(from_float_tensor(base.angular), isotropic_tensor(linear),
                                          square(body->size) / 12))};
}

static void add_unpeeled_nodes(stress_solver *solver, solver_level *level, span items)
{
    network *net = &solver->net;
    FOR_SPAN (node, items) {
        if (net->nodes[node].peeled)
            continue;
        uint32_t chunk = solver->solution.chunks[node],
                 level_index = net->nodes[node].level_index = level->count;
        const graph_chunk *body = &solver->graph->chunks[chunk];
        level->centres[level_index] = sub(body->centre, net->origin);
        level->sizes[level_index] = 1;
        solver->cg.residual[level_index] = net->loads[node];
        for (uint32_t edge = net->nodes[node].first_edge; edge < net->nodes[node + 1].first_edge; edge++) {
            uint32_t other = net->edges[edge].earlier, index = solver->solution.bonds[edge];
            const graph_bond *bond = &solver->graph->bonds[index];
            if (other == NONE || !net->nodes[other].peeled)
                add_joint(solver, level, other == NONE ? 0 : net->nodes[other].level_index,
                          &(joint){sub(bond->centroid, net->origin),
                                   solver->stiffened
                                       ? add_chunk_stiffness(solver->graph->springs[index], body, STIFFENING)
                                       : solver->graph->springs[index],
                                   edge, bond->a == chunk});
        }
        if (net->nodes[node].pinned) {
            joint pin = {level->centres[level_index],
                         add_chunk_stiffness((stiffness){.linear = {0}}, body, PIN_STIFFNESS), NONE, false};
            add_joint(solver, level, 0, &pin);
        }
        level->first[++level->count] = level->link_count;
    }
}

static void build_finest_level(stress_solver *solver, solver_level *level)
{
    size_t nodes = (size_t)solver->solution.chunk_count - solver->net.leaf_count + 3;
    size_t links =
        (size_t)solver->solution.bond_count - solver->net.leaf_count + solver->problem.load_count + 3;
    *level = (solver_level){.count = 1};
    if (!SOLVER_ALLOCATE(solver, level->first, nodes + 1) ||
        !SOLVER_ALLOCATE(solver, level->centres, nodes) || !SOLVER_ALLOCATE(solver, level->sizes, nodes) ||
        !SOLVER_ALLOCATE(solver, solver->cg.residual, nodes) ||
        !SOLVER_ALLOCATE(solver, level->links, links) || !SOLVER_ALLOCATE(solver, solver->joints, links))
        return;
    level->first[0] = level->first[1] = 0;
    level->centres[0] = splat(0);
    level->sizes[0] = 1;
    solver->cg.residual[0] = (spatial_vector){0};
    PUSH_PASSES(solver, range_pass(add_unpeeled_nodes, level, &solver->solution.chunk_count,
                                   40 + 50.0 * solver->solution.bond_count / solver->solution.chunk_count));
}

void su_gather_network(stress_solver *solver, solver_level *level)
{
    const sunder_bond_graph_info *info = &solver->graph->info;
    network *net = &solver->net;
    stress_solution *solution = &solver->solution;
    *net = (network){solver->graph->chunks[solver->problem.seeds[0]].centre, net->node_of_chunk,
                     .seeds_used = 1};
    if (!SOLVER_ALLOCATE(solver, solution->chunks, info->chunk_count) ||
        !SOLVER_ALLOCATE(solver, solution->bonds, info->bond_count) ||
        !SOLVER_ALLOCATE(solver, solution->forces, info->bond_count) ||
        !SOLVER_ALLOCATE(solver, net->edges, info->bond_count) ||
        !SOLVER_ALLOCATE(solver, net->nodes, (size_t)info->chunk_count + 1) ||
        !SOLVER_ALLOCATE(solver, net->loads, info->chunk_count) ||
        !SOLVER_ALLOCATE(solver, net->leaves, info->chunk_count))
        return;
    find_or_add_node(solver, solver->problem.seeds[0]);
    PUSH_PASSES(solver,
                range_pass(collect_nodes, level, &solution->chunk_count,
                           50 + 20.0 * info->bond_count / info->chunk_count),
                range_pass(apply_loads, level, &solver->problem.load_count, 30),
                single_pass(apply_inertia_relief, level),
                range_pass(find_leaves, level, &solution->chunk_count, 2),
                range_pass(peel_leaves, level, &net->leaf_count, 40), single_pass(build_finest_level, level));
}

spring su_spring_of_link(const stress_solver *solver, const solver_level *level, uint32_t node,
                         uint32_t index, dvec3 point)
{
    if (level->springs)
        return shift_spring(&level->springs[index], sub(level->centres[node], point));
    const joint *bond = &solver->joints[index];
    dvec3 arm = sub(bond->point, point);
    matrix linear = tensor_to_matrix(from_float_tensor(bond->spring.linear)),
           coupling = times_cross_matrix(linear, arm);
    matrix moment_rows = {cross(arm, coupling.x), cross(arm, coupling.y), cross(arm, coupling.z)};
    return (spring){linear, coupling,
                    matrix_add(tensor_to_matrix(from_float_tensor(bond->spring.angular)), moment_rows)};
}

static void store_joint_forces(stress_solver *solver, solver_level *level, span items)
{
    const spatial_vector *displacement = solver->cg.displacement;
    FOR_SPAN (node, items) {
        FOR_LINKS (index, level, node) {
            const joint *bond = &solver->joints[index];
            spatial_vector stretch =
                spatial_add_scaled(displacement[level->links[index].other], displacement[node], -1);
            if (bond->edge != NONE)
                store_force(solver, bond->edge, joint_force(bond, shift_motion(stretch, bond->point)),
                            bond->on_a ? 1 : -1);
        }
    }
}

void su_store_forces(stress_solver *solver, solver_level *level)
{
    PUSH_PASSES(solver, node_pass(store_joint_forces, level, 2, 22));
}
