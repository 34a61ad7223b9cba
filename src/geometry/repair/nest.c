// Decides what each closed shell that faces inwards is: a cavity if it lies in a solid, otherwise a
// solid that is inside out.
#include "geometry/repair/draft.h"

#include "base/box_tree.h"
#include "geometry/polygon.h"

enum {
    SAMPLES = 16
};

typedef struct nesting {
    draft *work;
    box_tree shells, triangles;
    bool *turned;
} nesting;

static box shell_bounds(const void *data, uint32_t item)
{
    const shell *measured = &((const draft *)data)->shells.items[item];
    return measured->area > 0 ? measured->bounds : (box){splat(0), splat(0)};
}

static box triangle_bounds(const void *data, uint32_t item)
{
    const draft *work = data;
    dvec3 corners[3];
    load_corners(work->positions.items, work->triangles.items[item].vertices, corners);
    return box_of_points(corners, 3);
}

static bool shell_holds_point(const nesting *nest, uint32_t outer, dvec3 point)
{
    const draft *work = nest->work;
    int winding = 0;
    box ray = {point, {point.x, point.y, DBL_MAX}};
    for (box_search hit = search_boxes(&nest->triangles, ray); next_box(&hit);) {
        dvec3 corners[3];
        load_corners(work->positions.items, work->triangles.items[hit.item].vertices, corners);
        if (work->triangles.items[hit.item].body == outer)
            winding += crossing_above(corners, point);
    }
    return winding != 0;
}

static bool shell_holds_shell(const nesting *nest, uint32_t outer, uint32_t inner)
{
    const draft *work = nest->work;
    uint32_t count = group_size(&work->shell_triangles, inner), samples = min_u32(count, SAMPLES);
    dvec3 centre = box_centre(work->shells.items[inner].bounds);
    for (uint32_t i = 0; i < samples; i++) {
        uint32_t t = group_members(&work->shell_triangles, inner)[(uint64_t)count * i / samples];
        // Drawn in a little, as a cavity may touch the surface.
        dvec3 point = lerp(work->positions.items[work->triangles.items[t].vertices[i % 3]], centre, 1e-5);
        if (!shell_holds_point(nest, outer, point))
            return false;
    }
    return true;
}

// The smallest larger shell around a shell, or NONE.
static sunder_result find_parent(nesting *nest, uint32_t index, uint32_t *parent)
{
    draft *work = nest->work;
    const shell *shells = work->shells.items, *inner = &shells[index];
    *parent = NONE;
    for (box_search near = search_boxes(&nest->shells, inner->bounds); next_box(&near);) {
        double volume = fabs(shells[near.item].volume);
        if (volume <= fabs(inner->volume) || !box_contains(shells[near.item].bounds, inner->bounds) ||
            (*parent != NONE && volume >= fabs(shells[*parent].volume)))
            continue;
        if (!nest->triangles.nodes)
            TRY(su_box_tree(work->memory, work->triangles.count, triangle_bounds, work, &nest->triangles));
        if (shell_holds_shell(nest, near.item, index))
            *parent = near.item;
    }
    return SUNDER_OK;
}

static uint32_t after_flip(uint32_t half_edge)
{
    return half_edge - half_edge % 3 + 2 - half_edge % 3;
}

static void turn_shell(draft *work, uint32_t index)
{
    for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++) {
        uint32_t t = group_members(&work->shell_triangles, index)[i],
                 *twins = &work->twins.items[3 * (size_t)t];
        su_flip_triangle(work, t);
        SWAP(uint32_t, twins[0], twins[2]);
        for (int k = 0; k < 3; k++)
            twins[k] = after_flip(twins[k]);
    }
    work->shells.items[index].volume *= -1;
    work->solid->report.turned_shells++;
}

// `room` is the volume that each shell has left for cavities.
static sunder_result place_shell(nesting *nest, uint32_t index, double *room)
{
    shell *shells = nest->work->shells.items, *inner = &shells[index];
    uint32_t parent;
    TRY(find_parent(nest, index, &parent));
    room[index] = fabs(inner->volume);
    // What lies in a shell that was inside out is inside out with it.
    bool inwards = (inner->volume < 0) != (parent != NONE && nest->turned[parent]);
    bool cavity = inwards && parent != NONE && shells[parent].body == parent &&
                  !encloses_nothing(&shells[parent], maximum(0, room[parent] - room[index]));
    if (cavity) {
        inner->body = parent;
        room[parent] -= room[index];
        nest->work->solid->report.cavities++;
    }
    nest->turned[index] = !nest->work->sound && cavity != (inner->volume < 0);
    if (nest->turned[index])
        turn_shell(nest->work, index);
    return SUNDER_OK;
}

sunder_result su_nest_shells(draft *work)
{
    key_value_array order = {0};
    bool any_inwards = false;
    for (uint32_t i = 0; i < work->shells.count; i++) {
        shell *closed = &work->shells.items[i];
        any_inwards = any_inwards || closed->volume < 0;
        if (closed->volume == 0 && !work->sound)
            closed->body = NONE;
        else
            TRY(PUSH(work->memory, &order, (key_value){double_sort_key(-fabs(closed->volume)), i}));
    }
    if (!any_inwards)
        return SUNDER_OK;

    nesting nest = {.work = work};
    double *room;
    TRY(su_sort(work->memory, order.items, order.count));
    TRY(su_box_tree(work->memory, work->shells.count, shell_bounds, work, &nest.shells));
    TRY(ALLOCATE_ZERO(work->memory, nest.turned, work->shells.count));
    TRY(ALLOCATE_ZERO(work->memory, room, work->shells.count));
    for (uint32_t i = 0; i < order.count; i++)
        TRY(place_shell(&nest, order.items[i].value, room));
    su_free(work->memory, nest.triangles.nodes);
    return SUNDER_OK;
}
