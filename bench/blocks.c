// Builds bond graphs of cubes or of a fractured building.
#include "blocks.h"

#include "shared/common.h"
#include "shared/shapes.h"

static blocks allocate_blocks(size_t chunks, size_t bonds)
{
    return (blocks){.chunks = xcalloc(chunks, sizeof(sunder_chunk)),
                    .bonds = xcalloc(bonds, sizeof(sunder_bond))};
}

void blocks_free(blocks *model)
{
    free(model->chunks);
    free(model->bonds);
    *model = (blocks){0};
}

// Bonds the newest chunk to `other`, across its face on the side `sign` of `axis`.
static void add_face(blocks *model, uint32_t other, uint32_t axis, float sign, double edge)
{
    dvec3 centre = model->chunks[model->chunk_count - 1].centre;
    sunder_vec3 normal = {axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0};
    double moment = edge * edge * edge * edge / 12;
    model->bonds[model->bond_count++] =
        (sunder_bond){.centroid = add_scaled(centre, to_dvec3(normal), edge / 2),
                      .second_moments = {.xx = axis == 0 ? 0 : moment,
                                         .yy = axis == 1 ? 0 : moment,
                                         .zz = axis == 2 ? 0 : moment},
                      .area = edge * edge,
                      .normal = normal,
                      .a = model->chunk_count - 1,
                      .b = other};
}

blocks blocks_grid(uint32_t nx, uint32_t ny, uint32_t nz, double edge, uint32_t anchors)
{
    static const uint32_t LOW[3] = {SUNDER_ANCHOR_LEFT, SUNDER_ANCHOR_BOTTOM, SUNDER_ANCHOR_BACK};
    static const uint32_t HIGH[3] = {SUNDER_ANCHOR_RIGHT, SUNDER_ANCHOR_TOP, SUNDER_ANCHOR_FRONT};
    const uint32_t counts[3] = {nx, ny, nz}, strides[3] = {1, nx, nx * ny}, total = nx * ny * nz;
    blocks model = allocate_blocks(total, 6 * (size_t)total);
    for (uint32_t i = 0; i < total; i++) {
        const uint32_t cell[3] = {i % nx, i / nx % ny, i / nx / ny};
        model.chunks[model.chunk_count++] =
            (sunder_chunk){.centre = {(cell[0] + 0.5) * edge, (cell[1] + 0.5) * edge, (cell[2] + 0.5) * edge},
                           .mass = sunder_material_default().density * edge * edge * edge};
        for (uint32_t axis = 0; axis < 3; axis++) {
            bool last = cell[axis] + 1 == counts[axis];
            if (cell[axis] == 0 && anchors & LOW[axis])
                add_face(&model, SUNDER_GROUND, axis, -1, edge);
            if (!last || anchors & HIGH[axis])
                add_face(&model, last ? SUNDER_GROUND : i + strides[axis], axis, 1, edge);
        }
    }
    return model;
}

blocks blocks_from_breakable(const sunder_breakable *breakable)
{
    const sunder_breakable_info *info = sunder_breakable_get_info(breakable);
    blocks model = allocate_blocks(info->chunk_count, info->bond_count);
    for (; model.chunk_count < info->chunk_count; model.chunk_count++)
        model.chunks[model.chunk_count] = *sunder_breakable_get_chunk(breakable, model.chunk_count);
    for (; model.bond_count < info->bond_count; model.bond_count++)
        model.bonds[model.bond_count] = *sunder_breakable_get_bond(breakable, model.bond_count);
    return model;
}

blocks blocks_building(sunder_context *context, uint32_t chunk_count)
{
    shape frame = {0};
    shape_add_building(&frame, 4);
    sunder_fracture_desc desc = fracture_desc_with(chunk_count, SUNDER_ANCHOR_BOTTOM);
    sunder_breakable *breakable;
    if (shape_fracture(context, &frame, NULL, NULL, desc, &breakable) != SUNDER_OK)
        abort();
    blocks model = blocks_from_breakable(breakable);
    sunder_breakable_destroy(breakable);
    return model;
}

sunder_bond_graph_desc blocks_desc(const blocks *model)
{
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    desc.chunks = model->chunks;
    desc.chunk_count = model->chunk_count;
    desc.bonds = model->bonds;
    desc.bond_count = model->bond_count;
    return desc;
}
