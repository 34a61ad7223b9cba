// Finds the stretches of the cells' edges that lie inside the solid.
//
// Winding numbers are carried from a far corner along the edges, for each body by itself. Where a body
// winds twice, each turn is a layer with points of its own, so every point has one edge in and one out.
#include "geometry/dissect/cutting.h"

// One turn of a body's winding number.
typedef struct layer {
    uint32_t body;
    int32_t sign;
    uint32_t point; // Where it began, while an edge is being walked.
} layer;

typedef ARRAY(layer) layer_array;

typedef struct layer_range {
    uint32_t first, count;
} layer_range;

typedef struct winding {
    cutting *cut;
    groups junctions; // By edge, in order along it.
    // The layers at each corner, sorted by body. Layer i has the point `first_point + i`.
    layer_array layers;
    layer_range *ranges;
    uint32_t first_point;
} winding;

static sunder_result order_junctions(winding *wind)
{
    cutting *cut = wind->cut;
    key_value_array order = {0};
    TRY(GROUP_BY(cut->memory, &cut->junctions, edge, 4 * cut->cells.tetrahedra.count, &wind->junctions));
    for (uint32_t first = 0, count; first < cut->junctions.count; first += count) {
        uint32_t *members = wind->junctions.members + first;
        count = group_size(&wind->junctions, cut->junctions.items[members[0]].edge);
        TRY(RESIZE(cut->memory, &order, count));
        for (uint32_t i = 0; i < count; i++)
            order.items[i] = (key_value){double_sort_key(cut->junctions.items[members[i]].along), members[i]};
        TRY(su_sort(cut->memory, order.items, count));
        for (uint32_t i = 0; i < count; i++)
            members[i] = order.items[i].value;
    }
    return SUNDER_OK;
}

// Steps through a surface. Ends the body's top layer and returns it, or begins one and returns none.
// There must be room for one more.
static layer cross_surface(layer *layers, uint32_t *count, layer entered)
{
    uint32_t end = *count;
    while (end > 0 && layers[end - 1].body > entered.body)
        end--;
    if (end > 0 && layers[end - 1].body == entered.body && layers[end - 1].sign != entered.sign) {
        layer ended = layers[end - 1];
        memmove(&layers[end - 1], &layers[end], (--*count - (end - 1)) * sizeof *layers);
        return ended;
    }
    memmove(&layers[end + 1], &layers[end], ((*count)++ - end) * sizeof *layers);
    layers[end] = entered;
    return (layer){NONE, 0, NONE};
}

static sunder_result carry_layers(winding *wind, uint32_t edge, uint32_t reverse)
{
    const cutting *cut = wind->cut;
    uint32_t lower = min_u32(edge, reverse), crossings = group_size(&wind->junctions, lower);
    layer_range from = wind->ranges[edge / 4], to = {wind->layers.count, from.count};
    TRY(RESERVE(cut->memory, &wind->layers, from.count + crossings));
    layer *layers = wind->layers.items + to.first;
    for (uint32_t i = 0; i < from.count; i++)
        layers[i] = wind->layers.items[from.first + i];
    for (uint32_t i = 0; i < crossings; i++) {
        const junction *met = &cut->junctions.items[group_members(&wind->junctions, lower)[i]];
        cross_surface(layers, &to.count, (layer){met->body, edge == lower ? met->step : -met->step, NONE});
    }
    wind->layers.count += to.count;
    wind->ranges[reverse / 4] = to;
    return SUNDER_OK;
}

static sunder_result flood_corners(winding *wind)
{
    const voronoi *cells = &wind->cut->cells;
    arena *memory = wind->cut->memory;
    uint32_t count = cells->tetrahedra.count, *queue, queued = 1;
    TRY(ALLOCATE_NONE(memory, wind->ranges, count));
    TRY(ALLOCATE_ZERO(memory, queue, count));
    TRY(RESERVE(memory, &wind->layers, count));
    // A corner of a far site's cell is outside everything.
    while (largest_site(&cells->tetrahedra.items[queue[0]]) < cells->site_count)
        queue[0]++;
    wind->ranges[queue[0]] = (layer_range){0, 0};

    for (uint32_t next = 0; next < queued; next++) {
        for (uint32_t edge = 4 * queue[next]; edge < 4 * queue[next] + 4; edge++) {
            uint32_t reverse = reversed_edge(cells, edge);
            if (reverse == NONE || wind->ranges[reverse / 4].first != NONE)
                continue;
            TRY(carry_layers(wind, edge, reverse));
            queue[queued++] = reverse / 4;
        }
    }
    su_free(memory, queue);
    return SUNDER_OK;
}

static sunder_result place_inner_points(void *data, batch *share)
{
    const winding *wind = data;
    const voronoi *cells = &wind->cut->cells;
    for (uint32_t corner = share->begin; corner < share->end; corner++) {
        layer_range range = wind->ranges[corner];
        for (uint32_t i = range.first; i < range.first + range.count; i++) {
            cut_point *point = cut_point_of(wind->cut->parts, wind->first_point + i);
            *point = (cut_point){.position = from_lattice(&cells->grid, cells->corners[corner].position),
                                 .half_edge = NONE};
            memcpy(point->cells, cells->tetrahedra.items[corner].sites, sizeof point->cells);
            wind->layers.items[i].point = wind->first_point + i;
        }
    }
    return SUNDER_OK;
}

typedef struct edge_walk {
    const winding *wind;
    batch *share;
    layer_array open;
    ARRAY(edge_span) spans;
    short_edge_array short_edges;
} edge_walk;

static sunder_result add_span(edge_walk *walk, layer ended, uint32_t point)
{
    const cutting *cut = walk->wind->cut;
    if (is_short(cut, ended.body, point_position(cut->parts, ended.point), point_position(cut->parts, point)))
        TRY(PUSH(&walk->share->kept, &walk->short_edges, (short_edge){ended.point, point}));
    return PUSH(&walk->share->kept, &walk->spans,
                ended.sign > 0 ? (edge_span){{ended.point, point}, ended.body}
                               : (edge_span){{point, ended.point}, ended.body});
}

static sunder_result walk_edge(edge_walk *walk, uint32_t edge, uint32_t far_corner)
{
    const winding *wind = walk->wind;
    layer_range from = wind->ranges[edge / 4];
    uint32_t count = from.count, crossings = group_size(&wind->junctions, edge);
    TRY(RESERVE(&walk->share->scratch, &walk->open, count + crossings));
    for (uint32_t i = 0; i < count; i++)
        walk->open.items[i] = wind->layers.items[from.first + i];

    for (uint32_t i = 0; i < crossings; i++) {
        const junction *met = &wind->cut->junctions.items[group_members(&wind->junctions, edge)[i]];
        layer ended = cross_surface(walk->open.items, &count, (layer){met->body, met->step, met->point});
        if (ended.body != NONE)
            TRY(add_span(walk, ended, met->point));
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(add_span(walk, walk->open.items[i], wind->first_point + wind->ranges[far_corner].first + i));
    return SUNDER_OK;
}

static sunder_result walk_cell_edges(void *data, batch *share)
{
    edge_walk walk = {.wind = data, .share = share};
    const cutting *cut = walk.wind->cut;
    for (uint32_t edge = 4 * share->begin; edge < 4 * share->end; edge++) {
        uint32_t reverse = reversed_edge(&cut->cells, edge);
        cut->span_starts[edge] = walk.spans.count;
        if (reverse != NONE && edge < reverse)
            TRY(walk_edge(&walk, edge, reverse / 4));
    }
    KEEP(share, 0, walk.spans);
    KEEP(share, 1, walk.short_edges);
    return SUNDER_OK;
}

static sunder_result number_spans(void *data, batch *share)
{
    const cutting *cut = data;
    for (uint32_t edge = 4 * share->begin; edge < 4 * share->end; edge++)
        cut->span_starts[edge] += share->outputs[0].offset;
    return SUNDER_OK;
}

static sunder_result join_spans(void *data, parallel_loop *loop)
{
    cutting *cut = ((winding *)data)->cut;
    TRY(GATHER(loop, 0, cut->memory, &cut->spans));
    TRY(GATHER(loop, 1, cut->memory, &cut->short_edges));
    cut->span_starts[4 * (size_t)cut->cells.tetrahedra.count] = cut->spans.count;
    return su_run_again(loop, cut, number_spans);
}

sunder_result su_find_spans(cutting *cut)
{
    uint32_t corners = cut->cells.tetrahedra.count;
    winding wind = {.cut = cut, .first_point = next_point_id(cut->parts)};
    TRY(order_junctions(&wind));
    TRY(flood_corners(&wind));
    TRY(EXTEND(cut->parts->memory, &cut->parts->points, wind.layers.count));
    TRY(su_parallel(cut->context, corners, 4096, &wind, place_inner_points, NULL));
    su_free(cut->memory, cut->cells.corners);

    TRY(ALLOCATE(cut->memory, cut->span_starts, 4 * (size_t)corners + 1));
    TRY(su_parallel(cut->context, corners, 2048, &wind, walk_cell_edges, join_spans));
    su_free_groups(cut->memory, &wind.junctions);
    su_free(cut->memory, wind.layers.items);
    su_free(cut->memory, wind.ranges);
    su_free(cut->memory, cut->junctions.items);
    return SUNDER_OK;
}
