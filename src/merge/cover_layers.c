// Decides which of two meshes is worn over the other. Only the outer one may hide the inner: if each hid the
// other where they cross, both would go and leave a hole.
#include "merge/cover.h"

// The shapes clearly show an order if one mesh has this many times more area under the other than the
// reverse. Above the lesser ratio they cast doubt on the order of the parts.
#define CLEAR_AREA_RATIO 4
#define DOUBTFUL_AREA_RATIO 2

// The area of one mesh that lies under another.
typedef struct mesh_overlap {
    uint32_t inner, outer;
    double area;
    uint32_t last_triangle; // A triangle counts once, however many folds lie over it.
} mesh_overlap;

typedef struct overlap_table {
    ARRAY(mesh_overlap) overlaps;
    map indices;
} overlap_table;

static sunder_result number_meshes(cover_search *search, const bool *see_through, const vertex_layer *layers)
{
    const sunder_part *part = search->part;
    uint32_t *ranges;
    map numbers = {0};
    TRY(ALLOCATE_NONE(&search->scratch, ranges, part->vertex_count));
    TRY(ALLOCATE_NONE(&search->scratch, search->meshes, search->triangle_count));
    TRY(ALLOCATE_ZERO(&search->scratch, search->is_opaque, search->triangle_count));
    for (uint32_t i = 0; i < part->ranges.count; i++)
        for (uint32_t k = 0; k < part->ranges.items[i].vertex_count; k++)
            ranges[part->ranges.items[i].first_vertex + k] = i;
    for (uint32_t i = 0; i < part->cloths.count; i++)
        for (uint32_t k = 0; k < part->cloths.items[i].binding_count; k++)
            ranges[part->cloths.items[i].bindings[k].vertex] = NONE;
    for (uint32_t i = 0; i < part->sections.count; i++) {
        const sunder_section *section = &part->sections.items[i];
        for (uint32_t k = section->first_index; k < section->first_index + section->index_count; k += 3) {
            const uint32_t *corners = part->indices.items + k;
            if (ranges[corners[0]] == NONE || ranges[corners[1]] == NONE || ranges[corners[2]] == NONE)
                continue;
            vertex_layer layer = layers ? layers[corners[0]] : (vertex_layer){0, 0};
            TRY(map_reserve(&search->scratch, &numbers, 1));
            search->meshes[k / 3] =
                *map_at_or(&numbers, pair_key(ranges[corners[0]], layer.layer), numbers.count);
            search->is_opaque[k / 3] = !see_through || !see_through[i];
            if (numbers.count > search->mesh_layers.count)
                TRY(PUSH(&search->scratch, &search->mesh_layers, layer));
        }
    }
    return SUNDER_OK;
}

// Finds or adds an overlap, and gives its index.
static sunder_result find_mesh_overlap(arena *memory, overlap_table *table, uint32_t inner, uint32_t outer,
                                       uint32_t *index)
{
    TRY(map_reserve(memory, &table->indices, 1));
    *index = *map_at_or(&table->indices, pair_key(inner, outer), table->overlaps.count);
    return *index < table->overlaps.count
               ? SUNDER_OK
               : PUSH(memory, &table->overlaps, (mesh_overlap){inner, outer, 0, NONE});
}

// Adds a triangle's area to each mesh that lies over its centre and faces the same way.
static sunder_result measure_mesh_overlaps(cover_search *search, uint32_t triangle, overlap_table *table)
{
    dvec3 corners[3];
    get_posed_corners(search, triangle, corners);
    dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
    uint32_t inner = search->meshes[triangle], index;
    if (inner == NONE || !is_positive(length(normal)))
        return SUNDER_OK;
    cover_ray ray = su_cast_cover_ray(search, point_in_triangle(corners, 1.0 / 3, 1.0 / 3), normalize(normal),
                                      -COINCIDENT_FRACTION * search->distance, search->distance);
    while (su_next_cover_hit(&ray)) {
        uint32_t outer = search->meshes[ray.hit.triangle];
        if (outer == NONE || outer == inner || ray.hit.facing <= 0)
            continue;
        TRY(find_mesh_overlap(&search->scratch, table, inner, outer, &index));
        mesh_overlap *overlap = &table->overlaps.items[index];
        overlap->area += overlap->last_triangle == triangle ? 0 : length(normal) / 2;
        overlap->last_triangle = triangle;
    }
    return SUNDER_OK;
}

// Orders two meshes, of which `first` has `area` under `second`, and that has no more than this under
// `first`. Where the order is in doubt, only what is out of sight may go. So it is in one part, whose meshes
// were modelled to cross.
static sunder_result order_two_meshes(cover_search *search, uint32_t first, uint32_t second, double area,
                                      double reverse_area)
{
    vertex_layer a = search->mesh_layers.items[first], b = search->mesh_layers.items[second];
    bool is_given = a.layer && b.layer && a.layer != b.layer,
         is_reversed =
             is_given ? a.layer > b.layer : a.item > b.item && area <= DOUBTFUL_AREA_RATIO * reverse_area,
         is_sure = is_given || is_reversed || a.item < b.item || area > CLEAR_AREA_RATIO * reverse_area;
    TRY(map_reserve(&search->scratch, &search->order, 1));
    *map_at(&search->order, is_reversed ? pair_key(second, first) : pair_key(first, second)) =
        is_sure ? COVERS_IF_POKED : COVERS_IF_ABOVE;
    return SUNDER_OK;
}

sunder_result su_order_meshes(cover_search *search, const bool *see_through, const vertex_layer *layers)
{
    overlap_table table = {0};
    TRY(number_meshes(search, see_through, layers));
    TRY(map_reset(&search->scratch, &search->order, 1));
    for (uint32_t i = 0; search->mesh_layers.count > 1 && i < search->triangle_count; i++)
        TRY(measure_mesh_overlaps(search, i, &table));
    for (const mesh_overlap *overlap = table.overlaps.items; overlap < END_OF(table.overlaps); overlap++) {
        uint32_t reverse = map_get(&table.indices, pair_key(overlap->outer, overlap->inner));
        double reverse_area = reverse == NONE ? 0 : table.overlaps.items[reverse].area;
        if (overlap->area > reverse_area ||
            (overlap->area == reverse_area && overlap->inner < overlap->outer))
            TRY(order_two_meshes(search, overlap->inner, overlap->outer, overlap->area, reverse_area));
    }
    return SUNDER_OK;
}
