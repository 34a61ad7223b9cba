// Finds the stretches of the cells' edges that lie inside the solid.
//
// Winding numbers are propagated from a far corner along the edges, for each body separately. Where a body
// overlaps itself, each unit of its winding number is a layer with its own points. So every point has one
// edge in and one out.
#include "geometry/dissect/cutter.h"

// One unit of a body's winding number.
typedef struct winding_layer {
    uint32_t body;
    int32_t sign;
    uint32_t point; // Where it began, while an edge is being walked.
} winding_layer;

typedef ARRAY(winding_layer) layer_array;

typedef struct layer_range {
    uint32_t first, count;
} layer_range;

typedef struct winding_field {
    solid_cutter *cut;
    groups junctions; // By edge, in order along it.
    // The layers at each corner, sorted by body. Layer i has the point `first_point + i`.
    layer_array layers;
    layer_range *ranges;
    uint32_t first_point;
} winding_field;

static sunder_result sort_junctions_along_edges(winding_field *field)
{
    solid_cutter *cut = field->cut;
    key_value_array order = {0};
    TRY(GROUP_BY(cut->memory, &cut->junctions, edge, 4 * cut->cells.tetrahedra.count, &field->junctions));
    for (uint32_t first = 0, count; first < cut->junctions.count; first += count) {
        uint32_t *members = field->junctions.members + first;
        count = group_size(&field->junctions, cut->junctions.items[members[0]].edge);
        TRY(RESIZE(cut->memory, &order, count));
        for (uint32_t i = 0; i < count; i++)
            order.items[i] = (key_value){double_sort_key(cut->junctions.items[members[i]].along), members[i]};
        TRY(su_sort(cut->memory, order.items, count));
        for (uint32_t i = 0; i < count; i++)
            members[i] = order.items[i].value;
    }
    return SUNDER_OK;
}

// Updates the layers on crossing a surface. It either removes and returns the body's top layer, or adds a
// layer and returns one whose body is NONE. `layers` must have room for one more.
static winding_layer cross_surface(winding_layer *layers, uint32_t *count, winding_layer entered)
{
    uint32_t end = *count;
    while (end > 0 && layers[end - 1].body > entered.body)
        end--;
    if (end > 0 && layers[end - 1].body == entered.body && layers[end - 1].sign != entered.sign) {
        winding_layer ended = layers[end - 1];
        memmove(&layers[end - 1], &layers[end], (--*count - (end - 1)) * sizeof *layers);
        return ended;
    }
    memmove(&layers[end + 1], &layers[end], ((*count)++ - end) * sizeof *layers);
    layers[end] = entered;
    return (winding_layer){NONE, 0, NONE};
}

// Derives the layers at an edge's far corner from those at its near corner and the surfaces between.
static sunder_result propagate_layers(winding_field *field, uint32_t edge, uint32_t reverse)
{
    const solid_cutter *cut = field->cut;
    uint32_t lower = min_u32(edge, reverse), crossings = group_size(&field->junctions, lower);
    layer_range from = field->ranges[edge / 4], to = {field->layers.count, from.count};
    TRY(RESERVE(cut->memory, &field->layers, from.count + crossings));
    winding_layer *layers = field->layers.items + to.first;
    for (uint32_t i = 0; i < from.count; i++)
        layers[i] = field->layers.items[from.first + i];
    for (uint32_t i = 0; i < crossings; i++) {
        const junction *hit = &cut->junctions.items[group_members(&field->junctions, lower)[i]];
        cross_surface(layers, &to.count,
                      (winding_layer){hit->body, edge == lower ? hit->step : -hit->step, NONE});
    }
    field->layers.count += to.count;
    field->ranges[reverse / 4] = to;
    return SUNDER_OK;
}

// Finds the layers at every corner of the cells, by a breadth-first search from outside the solid.
static sunder_result find_corner_layers(winding_field *field)
{
    const voronoi *cells = &field->cut->cells;
    arena *memory = field->cut->memory;
    uint32_t count = cells->tetrahedra.count, *queue, queued = 1;
    TRY(ALLOCATE_NONE(memory, field->ranges, count));
    TRY(ALLOCATE_ZERO(memory, queue, count));
    TRY(RESERVE(memory, &field->layers, count));
    // A corner of a far site's cell is outside everything.
    while (largest_site(&cells->tetrahedra.items[queue[0]]) < cells->site_count)
        queue[0]++;
    field->ranges[queue[0]] = (layer_range){0, 0};

    for (uint32_t next = 0; next < queued; next++) {
        for (uint32_t edge = 4 * queue[next]; edge < 4 * queue[next] + 4; edge++) {
            uint32_t reverse = reversed_edge(cells, edge);
            if (reverse == NONE || field->ranges[reverse / 4].first != NONE)
                continue;
            TRY(propagate_layers(field, edge, reverse));
            queue[queued++] = reverse / 4;
        }
    }
    su_free(memory, queue);
    return SUNDER_OK;
}

static sunder_result add_corner_points(void *data, batch *task)
{
    const winding_field *field = data;
    const voronoi *cells = &field->cut->cells;
    for (uint32_t corner = task->begin; corner < task->end; corner++) {
        layer_range range = field->ranges[corner];
        for (uint32_t i = range.first; i < range.first + range.count; i++) {
            cut_point *point = find_cut_point(field->cut->result, field->first_point + i);
            *point = (cut_point){.position = from_lattice(&cells->grid, cells->corners[corner].position),
                                 .half_edge = NONE};
            memcpy(point->cells, cells->tetrahedra.items[corner].sites, sizeof point->cells);
            field->layers.items[i].point = field->first_point + i;
        }
    }
    return SUNDER_OK;
}

typedef struct edge_walk {
    const winding_field *field;
    batch *task;
    layer_array open;
    ARRAY(edge_span) spans;
    short_edge_array short_edges;
} edge_walk;

static sunder_result add_inside_span(edge_walk *walk, winding_layer ended, uint32_t point)
{
    const solid_cutter *cut = walk->field->cut;
    if (is_below_tolerance(cut, ended.body, point_position(cut->result, ended.point),
                           point_position(cut->result, point)))
        TRY(PUSH(&walk->task->kept, &walk->short_edges, (short_edge){ended.point, point}));
    return PUSH(&walk->task->kept, &walk->spans,
                ended.sign > 0 ? (edge_span){{ended.point, point}, ended.body}
                               : (edge_span){{point, ended.point}, ended.body});
}

static sunder_result find_edge_spans(edge_walk *walk, uint32_t edge, uint32_t far_corner)
{
    const winding_field *field = walk->field;
    layer_range from = field->ranges[edge / 4];
    uint32_t count = from.count, crossings = group_size(&field->junctions, edge);
    TRY(RESERVE(&walk->task->scratch, &walk->open, count + crossings));
    for (uint32_t i = 0; i < count; i++)
        walk->open.items[i] = field->layers.items[from.first + i];

    for (uint32_t i = 0; i < crossings; i++) {
        const junction *hit = &field->cut->junctions.items[group_members(&field->junctions, edge)[i]];
        winding_layer ended =
            cross_surface(walk->open.items, &count, (winding_layer){hit->body, hit->step, hit->point});
        if (ended.body != NONE)
            TRY(add_inside_span(walk, ended, hit->point));
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(add_inside_span(walk, walk->open.items[i],
                            field->first_point + field->ranges[far_corner].first + i));
    return SUNDER_OK;
}

static sunder_result find_span_batch(void *data, batch *task)
{
    edge_walk walk = {.field = data, .task = task};
    const solid_cutter *cut = walk.field->cut;
    for (uint32_t edge = 4 * task->begin; edge < 4 * task->end; edge++) {
        uint32_t reverse = reversed_edge(&cut->cells, edge);
        cut->span_starts[edge] = walk.spans.count;
        if (reverse != NONE && edge < reverse)
            TRY(find_edge_spans(&walk, edge, reverse / 4));
    }
    KEEP(task, 0, walk.spans);
    KEEP(task, 1, walk.short_edges);
    return SUNDER_OK;
}

static sunder_result renumber_spans(void *data, batch *task)
{
    const solid_cutter *cut = data;
    for (uint32_t edge = 4 * task->begin; edge < 4 * task->end; edge++)
        cut->span_starts[edge] += task->outputs[0].offset;
    return SUNDER_OK;
}

static sunder_result join_spans(void *data, parallel_loop *loop)
{
    solid_cutter *cut = ((winding_field *)data)->cut;
    TRY(GATHER(loop, 0, cut->memory, &cut->spans));
    TRY(GATHER(loop, 1, cut->memory, &cut->short_edges));
    cut->span_starts[4 * (size_t)cut->cells.tetrahedra.count] = cut->spans.count;
    return su_run_again(loop, cut, renumber_spans);
}

sunder_result su_find_inside_spans(solid_cutter *cut)
{
    uint32_t corners = cut->cells.tetrahedra.count;
    winding_field field = {.cut = cut, .first_point = next_point_id(cut->result)};
    TRY(sort_junctions_along_edges(&field));
    TRY(find_corner_layers(&field));
    TRY(EXTEND(cut->result->memory, &cut->result->points, field.layers.count));
    TRY(su_parallel(cut->context, corners, 4096, &field, add_corner_points, NULL));
    su_free(cut->memory, cut->cells.corners);

    TRY(ALLOCATE(cut->memory, cut->span_starts, 4 * (size_t)corners + 1));
    TRY(su_parallel(cut->context, corners, 2048, &field, find_span_batch, join_spans));
    su_free_groups(cut->memory, &field.junctions);
    su_free(cut->memory, field.layers.items);
    su_free(cut->memory, field.ranges);
    su_free(cut->memory, cut->junctions.items);
    return SUNDER_OK;
}
