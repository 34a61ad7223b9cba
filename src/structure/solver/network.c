// Gathers the chunks to be solved and their loads. Statics alone gives the force in a bond that holds a
// dangling part, so those are peeled off; what remains becomes the finest level.
#include "structure/health.h"
#include "structure/solver/passes.h"

// A pin is this much stiffer than the chunk that it holds.
#define PIN_STIFFNESS 1e4
#define STIFFENING 1e-3

typedef struct network_node {
    uint32_t first_edge; // Of those to earlier nodes and the ground.
    uint32_t degree;
    uint32_t edges_xored; // Names the last edge, once only one is left.
    uint32_t place;       // In the finest level.
    bool pinned, peeled;
} network_node;

typedef struct network_edge {
    uint32_t node, earlier; // NONE is the ground.
} network_edge;

// `node_of_chunk` is never cleared: an entry counts only if the node points back.
static uint32_t node_of(const solver *self, uint32_t chunk)
{
    uint32_t node = self->net.node_of_chunk[chunk];
    return node < self->found.chunk_count && self->found.chunks[node] == chunk ? node : NONE;
}

static uint32_t visit(solver *self, uint32_t chunk)
{
    uint32_t node = node_of(self, chunk);
    if (node == NONE) {
        node = self->net.node_of_chunk[chunk] = self->found.chunk_count++;
        self->found.chunks[node] = chunk;
    }
    return node;
}

static void attach(network_node *node, uint32_t edge)
{
    node->degree++;
    node->edges_xored ^= edge;
}

// A free body is pinned where it has most bonds, so that it does not hang by a corner.
static void weigh_free_node(solver *self, uint32_t node, uint32_t degree)
{
    network *net = &self->net;
    net->mass = moments_add_scaled(
        net->mass, chunk_moments(&self->graph->chunks[self->found.chunks[node]], net->origin), 1);
    net->firmest = degree > net->highest_degree ? node : net->firmest;
    net->highest_degree = max_u32(net->highest_degree, degree);
}

static void collect(solver *self, level *at, span items)
{
    (void)at;
    network *net = &self->net;
    const problem *given = &self->given;
    FOR_SPAN (node, items) {
        uint32_t chunk = self->found.chunks[node], degree = 0;
        net->nodes[node] = (network_node){.first_edge = self->found.bond_count};
        FOR_NEIGHBOURS (next, self->graph, chunk) {
            if (given->health && !joined_at(given->health[next->bond], given->number))
                continue;
            degree++;
            uint32_t other = next->chunk == SUNDER_GROUND ? NONE : visit(self, next->chunk);
            if (other != NONE && other > node)
                continue;
            uint32_t edge = self->found.bond_count++;
            self->found.bonds[edge] = next->bond;
            net->edges[edge] = (network_edge){node, other};
            attach(&net->nodes[node], edge);
            if (other != NONE)
                attach(&net->nodes[other], edge);
        }
        const graph_chunk *body = &self->graph->chunks[chunk];
        spatial_vector weight = {scale(given->gravity, given->anchored ? body->mass : 0), {0, 0, 0}};
        net->loads[node] = shift_force(weight, sub(body->centre, net->origin));
        if (!given->anchored)
            weigh_free_node(self, node, degree);
    }
    while (items.end == self->found.chunk_count && net->seeds_used < given->seed_count)
        visit(self, given->seeds[net->seeds_used++]);
    net->nodes[items.end].first_edge = self->found.bond_count;
}

static void apply_loads(solver *self, level *at, span items)
{
    (void)at;
    network *net = &self->net;
    FOR_SPAN (i, items) {
        const chunk_load *load = &self->given.loads[i];
        uint32_t node = node_of(self, load->chunk);
        if (node == NONE)
            continue;
        spatial_vector about_origin =
            shift_force((spatial_vector){load->force, {0, 0, 0}}, sub(load->point, net->origin));
        net->loads[node] = spatial_add_scaled(net->loads[node], about_origin, 1);
        net->total_load = spatial_add_scaled(net->total_load, about_origin, 1);
        net->nodes[node].pinned |= load->pinned;
    }
}

static void subtract_inertia(solver *self, level *at, span items)
{
    (void)at;
    network *net = &self->net;
    FOR_SPAN (node, items) {
        const graph_chunk *body = &self->graph->chunks[self->found.chunks[node]];
        dvec3 arm = sub(body->centre, net->origin);
        spatial_vector own = shift_motion(net->acceleration, arm);
        spatial_vector inertial = {scale(own.linear, body->mass),
                                   tensor_apply(inertia_of(body->second), own.angular)};
        net->loads[node] = spatial_add_scaled(net->loads[node], shift_force(inertial, arm), -1);
    }
}

// Inertia relief: less what accelerates a free body, its loads are in balance, and a pin bears nothing.
static void balance(solver *self, level *at)
{
    network *net = &self->net;
    if (self->given.anchored)
        return;
    dvec3 to_origin = negate(centroid_of(net->mass));
    spatial_vector load = shift_force(net->total_load, to_origin);
    matrix yielding = matrix_inverse(tensor_to_matrix(inertia_of(central_moments(net->mass))));
    spatial_vector at_centre = {scale(load.linear, 1 / net->mass.measure),
                                matrix_apply(&yielding, load.angular)};
    net->acceleration = shift_motion(at_centre, to_origin);
    net->nodes[net->firmest].pinned = true;
    PLAN(self, over(subtract_inertia, at, &self->found.chunk_count, 25));
}

static void note_if_leaf(network *net, uint32_t node)
{
    if (net->nodes[node].degree == 1 && !net->nodes[node].pinned)
        net->leaves[net->leaf_count++] = node;
}

static void find_leaves(solver *self, level *at, span items)
{
    (void)at;
    FOR_SPAN (node, items)
        note_if_leaf(&self->net, node);
}

static void store_force(solver *self, uint32_t edge, spatial_vector about_centroid, double sign)
{
    spatial_vector on_a = spatial_add_scaled((spatial_vector){0}, about_centroid, sign);
    if (!(spatial_dot(on_a, on_a) < square(FLT_MAX)))
        self->found.state = SOLVE_FAILED;
    else
        self->found.forces[edge] = (bond_force){to_vec3(on_a.linear), to_vec3(on_a.angular)};
}

static void peel(solver *self, level *at, span items)
{
    (void)at;
    network *net = &self->net;
    FOR_SPAN (i, items) {
        uint32_t leaf = net->leaves[i], edge = net->nodes[leaf].edges_xored;
        if (net->nodes[leaf].degree != 1)
            continue;
        const graph_bond *bond = &self->graph->bonds[self->found.bonds[edge]];
        store_force(self, edge, shift_force(net->loads[leaf], sub(net->origin, bond->centroid)),
                    bond->a == self->found.chunks[leaf] ? -1 : 1);
        net->nodes[leaf].peeled = true;
        uint32_t holder = net->edges[edge].node ^ net->edges[edge].earlier ^ leaf;
        if (holder == NONE)
            continue;
        net->loads[holder] = spatial_add_scaled(net->loads[holder], net->loads[leaf], 1);
        net->nodes[holder].degree--;
        net->nodes[holder].edges_xored ^= edge;
        note_if_leaf(net, holder);
    }
}

static void add_joint(solver *self, level *at, uint32_t other, const joint *made)
{
    // Equal links are told apart by their axis, so that the pairs in a grid line up.
    dvec3 way = sub(at->centres[at->count], at->centres[other]);
    double bias = 1 + (0.02 * square(way.x) + 0.01 * square(way.y)) / (length_squared(way) + DBL_MIN);
    double weight =
        sqrt(trace(widen_tensor(made->spring.moving)) * trace(widen_tensor(made->spring.turning)));
    self->joints[at->link_count] = *made;
    at->links[at->link_count++] = (level_link){other, clamp_to_float(weight * bias)};
}

// Adds a share of the stiffness that a whole face of a chunk would have.
static stiffness stiffer(stiffness given, const graph_chunk *body, double share)
{
    double moving = share * body->modulus * body->size;
    return (stiffness){
        narrow_tensor(tensor_add_scaled(widen_tensor(given.moving), isotropic_tensor(moving), 1)),
        narrow_tensor(tensor_add_scaled(widen_tensor(given.turning), isotropic_tensor(moving),
                                        square(body->size) / 12))};
}

static void keep_core(solver *self, level *at, span items)
{
    network *net = &self->net;
    FOR_SPAN (node, items) {
        if (net->nodes[node].peeled)
            continue;
        uint32_t chunk = self->found.chunks[node], place = net->nodes[node].place = at->count;
        const graph_chunk *body = &self->graph->chunks[chunk];
        at->centres[place] = sub(body->centre, net->origin);
        at->sizes[place] = 1;
        self->search.residual[place] = net->loads[node];
        for (uint32_t edge = net->nodes[node].first_edge; edge < net->nodes[node + 1].first_edge; edge++) {
            uint32_t other = net->edges[edge].earlier, index = self->found.bonds[edge];
            const graph_bond *bond = &self->graph->bonds[index];
            if (other == NONE || !net->nodes[other].peeled)
                add_joint(self, at, other == NONE ? 0 : net->nodes[other].place,
                          &(joint){sub(bond->centroid, net->origin),
                                   self->stiffened ? stiffer(self->graph->springs[index], body, STIFFENING)
                                                   : self->graph->springs[index],
                                   edge, bond->a == chunk});
        }
        if (net->nodes[node].pinned) {
            joint pin = {at->centres[place], stiffer((stiffness){.moving = {0}}, body, PIN_STIFFNESS), NONE,
                         false};
            add_joint(self, at, 0, &pin);
        }
        at->first[++at->count] = at->link_count;
    }
}

static void begin_core(solver *self, level *at)
{
    size_t nodes = (size_t)self->found.chunk_count - self->net.leaf_count + 3;
    size_t links = (size_t)self->found.bond_count - self->net.leaf_count + self->given.load_count + 3;
    *at = (level){.count = 1};
    if (!TAKE(self, at->first, nodes + 1) || !TAKE(self, at->centres, nodes) ||
        !TAKE(self, at->sizes, nodes) || !TAKE(self, self->search.residual, nodes) ||
        !TAKE(self, at->links, links) || !TAKE(self, self->joints, links))
        return;
    at->first[0] = at->first[1] = 0;
    at->centres[0] = splat(0);
    at->sizes[0] = 1;
    self->search.residual[0] = (spatial_vector){0};
    PLAN(self, over(keep_core, at, &self->found.chunk_count,
                    40 + 50.0 * self->found.bond_count / self->found.chunk_count));
}

void su_gather_network(solver *self, level *at)
{
    const sunder_bond_graph_info *info = &self->graph->info;
    network *net = &self->net;
    solution *found = &self->found;
    *net = (network){self->graph->chunks[self->given.seeds[0]].centre, net->node_of_chunk, .seeds_used = 1};
    if (!TAKE(self, found->chunks, info->chunk_count) || !TAKE(self, found->bonds, info->bond_count) ||
        !TAKE(self, found->forces, info->bond_count) || !TAKE(self, net->edges, info->bond_count) ||
        !TAKE(self, net->nodes, (size_t)info->chunk_count + 1) ||
        !TAKE(self, net->loads, info->chunk_count) || !TAKE(self, net->leaves, info->chunk_count))
        return;
    visit(self, self->given.seeds[0]);
    PLAN(self, over(collect, at, &found->chunk_count, 50 + 20.0 * info->bond_count / info->chunk_count),
         over(apply_loads, at, &self->given.load_count, 30), once(balance, at),
         over(find_leaves, at, &found->chunk_count, 2), over(peel, at, &net->leaf_count, 40),
         once(begin_core, at));
}

spring su_link_spring(const solver *self, const level *at, uint32_t node, uint32_t index, dvec3 point)
{
    if (at->springs)
        return spring_from(&at->springs[index], sub(at->centres[node], point));
    const joint *between = &self->joints[index];
    dvec3 arm = sub(between->point, point);
    matrix moving = tensor_to_matrix(widen_tensor(between->spring.moving)),
           coupling = after_swing(moving, arm);
    matrix levered = {cross(arm, coupling.x), cross(arm, coupling.y), cross(arm, coupling.z)};
    return (spring){moving, coupling,
                    matrix_add(tensor_to_matrix(widen_tensor(between->spring.turning)), levered)};
}

static void store_joint_forces(solver *self, level *at, span items)
{
    const spatial_vector *displacement = self->search.displacement;
    FOR_SPAN (node, items) {
        FOR_LINKS (index, at, node) {
            const joint *between = &self->joints[index];
            spatial_vector stretch =
                spatial_add_scaled(displacement[at->links[index].other], displacement[node], -1);
            if (between->edge != NONE)
                store_force(self, between->edge, joint_force(between, shift_motion(stretch, between->point)),
                            between->on_a ? 1 : -1);
        }
    }
}

void su_store_forces(solver *self, level *at)
{
    PLAN(self, over_nodes(store_joint_forces, at, 2, 22));
}
