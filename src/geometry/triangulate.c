// Ear clipping, with holes joined to their outer loop by bridges (Eberly, "Triangulation by Ear Clipping").
#include "geometry/triangulate.h"

// Only a loop that crosses itself runs out of ears. Searching for the least harmful corner to force may
// visit this many nodes in all; after that, corners go as they come.
#define SEARCH_BUDGET (1 << 20)

// A fan over more corners than this would be all slivers.
#define MAX_FAN 12

static double distance_squared_2d(dvec2 a, dvec2 b)
{
    return square(a.x - b.x) + square(a.y - b.y);
}

static bool same_point_2d(dvec2 a, dvec2 b)
{
    return a.x == b.x && a.y == b.y;
}

// Whether `point` is more than `tolerance` to the right of the line from a to b.
static bool clearly_right(dvec2 a, dvec2 b, dvec2 point, double tolerance)
{
    double side = orient2d(a, b, point);
    return side < 0 && square(side) > square(tolerance) * distance_squared_2d(a, b);
}

static bool is_convex(const polygon_node *nodes, uint32_t node, double tolerance)
{
    return clearly_right(nodes[nodes[node].previous].at, nodes[nodes[node].next].at, nodes[node].at,
                         tolerance);
}

static void link_nodes(polygon_node *nodes, uint32_t from, uint32_t to)
{
    nodes[from].next = to;
    nodes[to].previous = from;
}

// Links a loop's nodes into a ring, and measures its signed area.
static void link_loop(polygon_node *nodes, polygon_loop *loop)
{
    uint32_t end = loop->first + loop->count;
    for (uint32_t i = loop->first; i < end; i++) {
        link_nodes(nodes, i, i + 1 < end ? i + 1 : loop->first);
        loop->area += orient2d(nodes[loop->first].at, nodes[i].at, nodes[nodes[i].next].at) / 2;
    }
}

static bool loop_contains_point(const polygon_node *nodes, const polygon_loop *loop, dvec2 point)
{
    bool inside = false;
    for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
        dvec2 a = nodes[i].at, b = nodes[nodes[i].next].at;
        if ((a.y > point.y) != (b.y > point.y) && (orient2d(a, b, point) > 0) == (b.y > a.y))
            inside = !inside;
    }
    return inside;
}

// The smallest outer loop around a hole. A hole may touch that loop, so three of its edges vote.
static uint32_t find_outer_loop(const triangulator *polygon, uint32_t hole_index)
{
    const polygon_node *nodes = polygon->nodes.items;
    const polygon_loop *loops = polygon->loops.items, *hole = &loops[hole_index];
    uint32_t best = hole_index;
    for (uint32_t i = 0; i < polygon->loops.count; i++) {
        if (loops[i].area < -hole->area || (best != hole_index && loops[i].area >= loops[best].area))
            continue;
        int votes = 0;
        for (uint32_t third = 0; third < 3; third++) {
            const polygon_node *a = &nodes[hole->first + hole->count / 3 * third], *b = &nodes[a->next];
            votes += loop_contains_point(nodes, &loops[i],
                                         (dvec2){(a->at.x + b->at.x) / 2, (a->at.y + b->at.y) / 2});
        }
        if (votes >= 2)
            best = i;
    }
    return best;
}

// Whether a line from a node to `point` starts into the polygon.
static bool points_into_polygon(const polygon_node *nodes, uint32_t node, dvec2 point)
{
    dvec2 before = nodes[nodes[node].previous].at, at = nodes[node].at, after = nodes[nodes[node].next].at;
    bool left_of_entry = orient2d(before, at, point) >= 0, left_of_exit = orient2d(at, after, point) >= 0;
    return orient2d(before, at, after) > 0 ? left_of_entry && left_of_exit : left_of_entry || left_of_exit;
}

// Casts a ray from `from` along +x. Returns the end of the edge that it hits, and the hit.
static uint32_t cast_ray_right(const polygon_node *nodes, uint32_t start, dvec2 from, double tolerance,
                               dvec2 *hit)
{
    uint32_t found = NONE, node = start;
    *hit = (dvec2){DBL_MAX, from.y};
    do {
        uint32_t next = nodes[node].next;
        dvec2 a = nodes[node].at, b = nodes[next].at;
        if (a.y <= from.y && from.y <= b.y && a.y < b.y) {
            double x = a.x + (b.x - a.x) * (from.y - a.y) / (b.y - a.y);
            if (x >= from.x - tolerance && x < hit->x) {
                hit->x = x;
                found = a.y == from.y || (b.y != from.y && a.x > b.x) ? node : next;
            }
        }
        node = next;
    } while (node != start);
    return found;
}

// A node of the outer loop that the rightmost point of a hole can see.
static uint32_t find_bridge(const polygon_node *nodes, uint32_t start, dvec2 from, double tolerance)
{
    dvec2 hit;
    uint32_t best = cast_ray_right(nodes, start, from, tolerance, &hit), node = start;
    if (best == NONE)
        return start;

    // Anything that hides the edge's end lies in this triangle. The node nearest to the ray is in sight.
    dvec2 end = nodes[best].at;
    bool above = end.y >= from.y;
    dvec2 second = above ? hit : end, third = above ? end : hit;
    do {
        dvec2 at = nodes[node].at, best_at = nodes[best].at;
        if (at.x >= from.x && at.x <= maximum(end.x, hit.x) && !clearly_right(from, second, at, tolerance) &&
            !clearly_right(second, third, at, tolerance) && !clearly_right(third, from, at, tolerance) &&
            points_into_polygon(nodes, node, from)) {
            bool right = clearly_right(from, best_at, at, tolerance),
                 left = clearly_right(best_at, from, at, tolerance);
            if (right || left ? right == above
                              : distance_squared_2d(from, at) <= distance_squared_2d(from, best_at))
                best = node;
        }
        node = nodes[node].next;
    } while (node != start);
    return best;
}

static sunder_result add_bridge(triangulator *polygon, uint32_t start, uint32_t inner, double tolerance)
{
    TRY(RESERVE(polygon->memory, &polygon->nodes, 2u));
    polygon_node *nodes = polygon->nodes.items;
    uint32_t outer = find_bridge(nodes, start, nodes[inner].at, tolerance);
    uint32_t outer_copy = polygon->nodes.count++, inner_copy = polygon->nodes.count++;
    nodes[outer_copy] = nodes[outer];
    nodes[inner_copy] = nodes[inner];
    link_nodes(nodes, nodes[inner].previous, inner_copy);
    link_nodes(nodes, inner_copy, outer_copy);
    link_nodes(nodes, outer_copy, nodes[outer].next);
    link_nodes(nodes, outer, inner);
    return SUNDER_OK;
}

// Joins holes from right to left, so that no bridge crosses a hole that is still to come.
static sunder_result join_holes(triangulator *polygon, double tolerance)
{
    polygon_loop *loops = polygon->loops.items;
    polygon->holes.count = 0;
    for (uint32_t i = 0; i < polygon->loops.count; i++) {
        loops[i].outer = loops[i].area < 0 ? find_outer_loop(polygon, i) : i;
        if (loops[i].outer == i)
            continue;
        loops[loops[i].outer].hole_count++;
        double right = -DBL_MAX;
        for (uint32_t k = 0; k < loops[i].count; k++)
            right = maximum(right, polygon->nodes.items[loops[i].first + k].at.x);
        TRY(PUSH(polygon->memory, &polygon->holes, (key_value){double_sort_key(-right), i}));
    }
    TRY(su_sort(polygon->memory, polygon->holes.items, polygon->holes.count));

    for (uint32_t i = 0; i < polygon->holes.count; i++) {
        const polygon_loop *hole = &loops[polygon->holes.items[i].value];
        uint32_t rightmost = hole->first;
        for (uint32_t node = hole->first; node < hole->first + hole->count; node++)
            if (polygon->nodes.items[node].at.x > polygon->nodes.items[rightmost].at.x)
                rightmost = node;
        TRY(add_bridge(polygon, loops[hole->outer].first, rightmost, tolerance));
    }
    return SUNDER_OK;
}

// Lists the nodes that could lie inside an ear, sorted by sweep_key(). Returns the ring's length in `count`.
static sunder_result list_blockers(triangulator *polygon, uint32_t start, double tolerance, uint32_t *count)
{
    polygon_node *nodes = polygon->nodes.items;
    uint32_t node = start;
    *count = polygon->blockers.count = 0;
    do {
        nodes[node].may_block = !is_convex(nodes, node, tolerance);
        if (nodes[node].may_block)
            TRY(PUSH(polygon->memory, &polygon->blockers,
                     (key_value){double_sort_key(sweep_key(nodes[node].at)), node}));
        node = nodes[node].next;
        ++*count;
    } while (node != start);
    return su_sort(polygon->memory, polygon->blockers.items, polygon->blockers.count);
}

static bool is_ear(const triangulator *polygon, uint32_t node, double tolerance)
{
    const polygon_node *nodes = polygon->nodes.items;
    if (!is_convex(nodes, node, tolerance))
        return false;
    const key_value *blocker = polygon->blockers.items;
    uint32_t left = polygon->blockers.count;
    if (!left)
        return true;

    const key_value *end = blocker + left;
    dvec2 a = nodes[nodes[node].previous].at, b = nodes[node].at, c = nodes[nodes[node].next].at;
    double key_a = sweep_key(a), key_b = sweep_key(b), key_c = sweep_key(c);
    uint64_t low = double_sort_key(minimum(key_a, minimum(key_b, key_c)) - 2 * tolerance);
    uint64_t high = double_sort_key(maximum(key_a, maximum(key_b, key_c)) + 2 * tolerance);
    for (; left > 1; left -= left / 2)
        blocker += blocker[left / 2].key < low ? left / 2 : 0;

    for (; blocker < end && blocker->key <= high; blocker++) {
        dvec2 at = nodes[blocker->value].at;
        if (nodes[blocker->value].may_block && !clearly_right(c, a, at, tolerance) &&
            orient2d(a, b, at) >= 0 && orient2d(b, c, at) >= 0 && !same_point_2d(at, a) &&
            !same_point_2d(at, b) && !same_point_2d(at, c))
            return false;
    }
    return true;
}

static double diagonal_squared(const polygon_node *nodes, uint32_t node)
{
    return distance_squared_2d(nodes[nodes[node].previous].at, nodes[nodes[node].next].at);
}

// Clips a node and returns the next one to try. Skipping ahead gives even triangles and not a fan.
static uint32_t clip_ear(triangulator *polygon, uint32_t node, double tolerance)
{
    polygon_node *nodes = polygon->nodes.items;
    uint32_t before = nodes[node].previous, after = nodes[node].next;
    uint32_t a = nodes[before].id, b = nodes[node].id, c = nodes[after].id;
    if (a != b && b != c && c != a) {
        memcpy(polygon->indices.items + polygon->indices.count, (uint32_t[]){a, b, c}, 3 * sizeof a);
        polygon->indices.count += 3;
    }
    link_nodes(nodes, before, after);
    nodes[node].may_block = false;
    nodes[before].may_block = nodes[before].may_block && !is_convex(nodes, before, tolerance);
    nodes[after].may_block = nodes[after].may_block && !is_convex(nodes, after, tolerance);
    if (!nodes[nodes[after].next].may_block)
        return nodes[after].next;
    return diagonal_squared(nodes, before) < diagonal_squared(nodes, after) ? before : after;
}

static uint32_t find_smallest_corner(const polygon_node *nodes, uint32_t start)
{
    uint32_t best = start, node = start;
    double least = DBL_MAX;
    do {
        double size =
            fabs(orient2d(nodes[nodes[node].previous].at, nodes[node].at, nodes[nodes[node].next].at));
        if (size < least) {
            least = size;
            best = node;
        }
        node = nodes[node].next;
    } while (node != start);
    return best;
}

// Triangulates a small convex loop as a fan, which suits most cut faces. A loop that winds twice also turns
// left at every corner, so each corner must also advance around the first.
static bool try_add_fan(triangulator *polygon, const polygon_loop *loop, double tolerance)
{
    const polygon_node *nodes = polygon->nodes.items, *first = &nodes[loop->first];
    uint32_t *indices = polygon->indices.items + polygon->indices.count;
    if (loop->hole_count || loop->count > MAX_FAN || !is_convex(nodes, loop->first, tolerance) ||
        !is_convex(nodes, loop->first + 1, tolerance))
        return false;
    for (uint32_t i = 2; i < loop->count; i++) {
        if (!is_convex(nodes, loop->first + i, tolerance) ||
            orient2d(first->at, first[i - 1].at, first[i].at) <= 0)
            return false;
        *indices++ = first->id;
        *indices++ = first[i - 1].id;
        *indices++ = first[i].id;
    }
    polygon->indices.count += 3 * (loop->count - 2);
    return true;
}

static sunder_result clip_ears(triangulator *polygon, uint32_t node, double tolerance)
{
    uint32_t count, refused = 0, searched = 0;
    TRY(list_blockers(polygon, node, tolerance, &count));
    TRY(RESERVE(polygon->memory, &polygon->indices, 3 * (size_t)count));
    while (count > 2) {
        if (count > 3 && searched < SEARCH_BUDGET && !is_ear(polygon, node, tolerance)) {
            node = polygon->nodes.items[node].next;
            if (++refused <= count)
                continue;
            refused = 0;
            if (tolerance > 0) {
                tolerance = 0;
                continue;
            }
            node = find_smallest_corner(polygon->nodes.items, node);
            searched += count;
        }
        node = clip_ear(polygon, node, tolerance);
        refused = 0;
        count--;
    }
    return SUNDER_OK;
}

sunder_result su_triangulate(triangulator *polygon, double tolerance)
{
    for (uint32_t i = 0; i < polygon->loops.count; i++)
        link_loop(polygon->nodes.items, &polygon->loops.items[i]);
    TRY(join_holes(polygon, tolerance));

    for (uint32_t i = 0; i < polygon->loops.count; i++) {
        polygon_loop *loop = &polygon->loops.items[i];
        loop->first_index = polygon->indices.count;
        if (loop->outer != i || loop->count < 3)
            continue;
        // A clockwise loop with nothing around it is clipped in a mirror.
        for (uint32_t k = 0; loop->area < 0 && k < loop->count; k++)
            polygon->nodes.items[loop->first + k].at.y *= -1;
        TRY(RESERVE(polygon->memory, &polygon->indices, 3 * (size_t)loop->count));
        loop->fan = try_add_fan(polygon, loop, tolerance);
        if (!loop->fan)
            TRY(clip_ears(polygon, loop->first, tolerance));
        loop->index_count = polygon->indices.count - loop->first_index;
    }
    return SUNDER_OK;
}
