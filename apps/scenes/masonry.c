#include "scenes/masonry.h"

#include "scenes/shapes.h"

#define BEVEL 0.009f
#define JOINT 1e-4

static const float MORTAR[4] = {0.50f, 0.47f, 0.42f, 1};

typedef LIST(sunder_bond) bond_list;

static void add_joint(bond_list *bonds, uint32_t a, uint32_t b, sunder_box own, sunder_box other)
{
    sunder_box shared = {
        {fmax(own.min.x, other.min.x), fmax(own.min.y, other.min.y), fmax(own.min.z, other.min.z)},
        {fmin(own.max.x, other.max.x), fmin(own.max.y, other.max.y), fmin(own.max.z, other.max.z)}};
    vector size = plus(shared.max, shared.min, -1), way = plus(middle_of(shared), middle_of(own), -1);
    vector flat = {size.x < JOINT, size.y < JOINT, size.z < JOINT};
    if (fmin(size.x, fmin(size.y, size.z)) < -JOINT || inner(flat, flat) != 1)
        return;
    double area = inner(flat, (vector){size.y * size.z, size.x * size.z, size.x * size.y});
    vector normal = times(flat, inner(flat, way) > 0 ? 1 : -1);
    APPEND(*bonds, (sunder_bond){.centroid = middle_of(shared),
                                 .second_moments = {.xx = area * size.x * size.x / 12,
                                                    .yy = area * size.y * size.y / 12,
                                                    .zz = area * size.z * size.z / 12},
                                 .area = area,
                                 .normal = {(float)normal.x, (float)normal.y, (float)normal.z},
                                 .a = a,
                                 .b = b,
                                 .kind = SUNDER_BOND_CONTACT});
}

static sunder_chunk make_block(const masonry_block *block, const sunder_material *material, shape *model)
{
    vector size = plus(block->bounds.max, block->bounds.min, -1),
           squares = {size.x * size.x, size.y * size.y, size.z * size.z};
    sunder_vec3 half = {(float)size.x / 2, (float)size.y / 2, (float)size.z / 2};
    memcpy(model->paint, block->color, sizeof model->paint);
    shape_add_block(model, (sunder_vec3){-half.x, -half.y, -half.z}, half, BEVEL, MORTAR);
    double mass = material->density * size.x * size.y * size.z;
    return (sunder_chunk){.centre = middle_of(block->bounds),
                          .inertia = {.xx = mass * (squares.y + squares.z) / 12,
                                      .yy = mass * (squares.x + squares.z) / 12,
                                      .zz = mass * (squares.x + squares.y) / 12},
                          .mass = mass,
                          .material = block->material,
                          .section_count = 1,
                          .collider_count = 1};
}

sunder_result lay_masonry(sunder_context *context, const masonry_block *blocks, uint32_t count,
                          const sunder_material *materials, uint32_t material_count,
                          sunder_breakable **breakable)
{
    static const uint8_t SIDES[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                      2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    struct laid {
        sunder_chunk chunk;
        sunder_collider collider;
        sunder_vec3 corners[8];
        shape model;
    } *laid = zeroed(count, sizeof *laid);
    sunder_mesh *sections = zeroed(count, sizeof *sections);
    bond_list bonds = {0};
    for (uint32_t i = 0; i < count; i++) {
        laid[i].chunk = make_block(&blocks[i], &materials[blocks[i].material], &laid[i].model);
        laid[i].collider = (sunder_collider){laid[i].corners, SIDES, 8, 36};
        for (int k = 0; k < 8; k++) {
            vector corner = plus(corner_of(blocks[i].bounds, k), laid[i].chunk.centre, -1);
            laid[i].corners[k] = (sunder_vec3){(float)corner.x, (float)corner.y, (float)corner.z};
        }
        sections[i] = shape_mesh(&laid[i].model);
        sections[i].render_material_name = "masonry";
        add_joint(&bonds, i, SUNDER_GROUND, blocks[i].bounds, (sunder_box){{-1e9, -1, -1e9}, {1e9, 0, 1e9}});
        for (uint32_t other = i + 1; other < count; other++)
            add_joint(&bonds, i, other, blocks[i].bounds, blocks[other].bounds);
    }
    sunder_bond_graph_desc graph = {sizeof graph,
                                    &laid->chunk,
                                    count,
                                    sizeof *laid,
                                    bonds.items,
                                    bonds.count,
                                    sizeof(sunder_bond),
                                    .materials = materials,
                                    .material_count = material_count};
    sunder_breakable_desc desc = {sizeof desc,     &graph, sections,     count,
                                  &laid->collider, count,  sizeof *laid, NULL};
    sunder_result result = sunder_breakable_create(context, &desc, breakable);
    for (uint32_t i = 0; i < count; i++)
        shape_free(&laid[i].model);
    free(laid);
    free(sections);
    free(bonds.items);
    return result;
}
