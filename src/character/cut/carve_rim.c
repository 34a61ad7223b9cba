// Prepares the surface round a wound's rim before it is carved.
#include "character/cut/carve_layers.h"

// In wound space, edges are halved until they are this short where they lie between these two distances.
#define RIM_EDGE 0.3
#define RIM_INNER 0.65
#define RIM_OUTER 1.25
// Enough for the smallest wound on a triangle as large as its character.
#define MAX_RIM_PASSES 18
// A point in a triangle is nearer to one of the edges than this fraction of that edge's length.
#define INRADIUS 0.29

// How far beyond the rim blood lies, and how much further below it, in wound space.
#define RIM_BLOOD_MARGIN 0.55
#define RIM_BLOOD_RUN 0.6

static double rim_outer_distance(const carve_layer *layer)
{
    return RIM_OUTER * (1 + layer->shape.flare);
}

bool su_may_refine_for_wound(const carve_layer *layer, box bounds)
{
    double reach = rim_outer_distance(layer) + RIM_BLOOD_MARGIN + RIM_BLOOD_RUN;
    return box_distance_squared(bounds, (box){0}) < square(reach + INRADIUS * length(box_extent(bounds)));
}

static bool is_rim_edge_long(const posed_mesh *mesh, const carve_layer *layer, uint32_t from, uint32_t to)
{
    dvec3 start = affine_point(&layer->shape.to_wound, posed_position(mesh, from)),
          end = affine_point(&layer->shape.to_wound, posed_position(mesh, to));
    double size = length(sub(end, start));
    if (size <= RIM_EDGE || maximum(wound_distance(layer->shape.sharpness, start),
                                    wound_distance(layer->shape.sharpness, end)) < RIM_INNER)
        return false;
    return length(nearest_on_segment(splat(0), start, end)) <
           rim_outer_distance(layer) + INRADIUS * (size - 2 * RIM_EDGE);
}

// Finds or adds the vertex that halves an edge, or gives NONE. `middles` has those so far, by the edge's
// vertices, and the first of them by its welds.
static sunder_result halve_rim_edge(posed_mesh *mesh, const carve_layer *layer, map middles[2], uint32_t from,
                                    uint32_t to, uint32_t *middle)
{
    if (weld_of(mesh, from) > weld_of(mesh, to))
        SWAP(uint32_t, from, to);
    *middle = NONE;
    if (!is_rim_edge_long(mesh, layer, from, to))
        return SUNDER_OK;
    if ((*middle = *map_at_or(&middles[0], pair_key(from, to), mesh->vertices.count)) < mesh->vertices.count)
        return SUNDER_OK;
    TRY(su_add_vertex_between(mesh, from, to, 0.5, middle));
    mesh->vertices.items[*middle].weld =
        *map_at_or(&middles[1], pair_key(weld_of(mesh, from), weld_of(mesh, to)), *middle);
    return SUNDER_OK;
}

// Replaces an item of the layer's list by the parts of its triangle.
static sunder_result split_rim_triangle(posed_mesh *mesh, carve_layer *layer, map middles[2], uint32_t item)
{
    const uint32_t index = layer->triangles.items[item];
    const posed_triangle whole = mesh->triangles.items[index];
    uint32_t halves[3], parts[4][3];
    for (int k = 0; k < 3; k++)
        TRY(halve_rim_edge(mesh, layer, middles, whole.corners[k], whole.corners[(k + 1) % 3], &halves[k]));
    uint32_t count = su_split_triangle(whole.corners, halves, parts);
    if (count == 1)
        return SUNDER_OK;
    su_remove_cut_triangle(mesh, index);
    layer->triangles.items[item] = mesh->triangles.count;
    for (uint32_t i = 0; i < count; i++) {
        TRY(i ? PUSH(mesh->memory, &layer->triangles, mesh->triangles.count) : SUNDER_OK);
        TRY(add_posed_triangle(mesh, parts[i], whole.section));
    }
    return SUNDER_OK;
}

sunder_result su_refine_wound_rim(posed_mesh *mesh, carve_layer *layer)
{
    map middles[2] = {0};
    // A triangle that is whole after one pass stays so, and new ones come after all others.
    for (uint32_t pass = 0, first = 0; pass < MAX_RIM_PASSES && first < mesh->triangles.count; pass++) {
        const uint32_t end = mesh->triangles.count, count = layer->triangles.count;
        for (int i = 0; i < 2; i++)
            TRY(map_reset(mesh->memory, &middles[i], 3 * (size_t)count));
        for (uint32_t i = 0; i < count; i++)
            TRY(layer->triangles.items[i] >= first ? split_rim_triangle(mesh, layer, middles, i) : SUNDER_OK);
        first = end;
    }
    return SUNDER_OK;
}

// How much of the blood at the rim lies at a vertex.
static double blood_near_rim(const posed_mesh *mesh, const wound_shape *shape, uint32_t vertex)
{
    dvec3 point = posed_position(mesh, vertex);
    double downward = maximum(-normalize_or(sub(point, shape->to_model.offset), splat(0)).y, 0),
           reach = (RIM_BLOOD_MARGIN + RIM_BLOOD_RUN * downward) *
                   random_between(&(random_stream){hash_point(point)}, 0.5, 1);
    return minimum(1 - (ragged_wound_distance(shape, affine_point(&shape->to_wound, point)) - 1) / reach, 1);
}

sunder_result su_stain_wound_rim(posed_mesh *mesh, carve_layer *layer)
{
    map copies = {0};
    if (!(mesh->layout.attributes & ATTRIBUTE_BIT(ATTRIBUTE_COLOR)))
        return SUNDER_OK;
    TRY(map_reset(mesh->memory, &copies, 3 * (size_t)layer->triangles.count));
    for (uint32_t i = 0; i < 3 * layer->triangles.count; i++) {
        posed_triangle *triangle = &mesh->triangles.items[layer->triangles.items[i / 3]];
        uint32_t *corner = &triangle->corners[i % 3];
        if (mesh->vertices.items[*corner].covering != SUNDER_COVERING_FLESH ||
            is_tissue_material(mesh->sections.items[triangle->section].render_material))
            continue;
        uint32_t *copy = map_at_or(&copies, *corner, NONE);
        double blood = *copy == NONE ? blood_near_rim(mesh, &layer->shape, *corner) : 0;
        *copy = *copy == NONE ? *corner : *copy;
        if (blood > 0) {
            TRY(su_add_vertex_copy(mesh, *corner, copy));
            float *color =
                mesh->added.items[mesh->added.count - 1].attributes + mesh->layout.offsets[ATTRIBUTE_COLOR];
            store3(color, mul(load3(color), su_blood_tint(&mesh->tissues, blood)));
            mesh->regions.items[site_of(mesh, *copy)].touched = true;
        }
        *corner = *copy;
    }
    return SUNDER_OK;
}
