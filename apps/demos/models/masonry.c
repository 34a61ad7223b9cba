// Builds a breakable from blocks: their meshes, hulls, masses and bonds.
#include "demos/models/masonry.h"

#include "demos/models/layout.h"
#include "shared/shapes.h"

#define SNOW_HEIGHT 0.13f
#define SNOW_LIP 0.03f
#define CONTACT_GAP 1e-4 // Faces this near each other touch.

const float SNOW_COLOR[4] = {0.86f, 0.89f, 0.94f, 1};

typedef LIST(sunder_bond) bond_list;

// box_centre() rounds differently, which would change how the demos' walls collapse.
static dvec3 midpoint(sunder_box bounds)
{
    return scale(add(bounds.min, bounds.max), 0.5);
}

// Returns the angle about Y at which a point of the flat wall lies once the wall is bent.
static double bend_angle(const masonry_style *style, dvec3 point)
{
    return style->ring_length > 0 ? 2 * PI * point.x / style->ring_length : 0;
}

static dvec3 bend_point(const masonry_style *style, dvec3 point)
{
    double heading = bend_angle(style, point);
    return style->ring_length > 0 ? (dvec3){point.z * sin(heading), point.y, point.z * cos(heading)} : point;
}

// Returns the tensor with this diagonal, rotated about Y.
static sunder_tensor yaw_tensor(dvec3 diagonal, double heading)
{
    double difference = (diagonal.z - diagonal.x) * sin(heading);
    return (sunder_tensor){.xx = diagonal.x + difference * sin(heading),
                           .yy = diagonal.y,
                           .zz = diagonal.z - difference * sin(heading),
                           .xz = difference * cos(heading)};
}

// Adds a bond if the two boxes share a face.
static void bond_if_touching(bond_list *bonds, const masonry_style *style, uint32_t a, uint32_t b,
                             sunder_box bounds, sunder_box other)
{
    sunder_box overlap = {
        {fmax(bounds.min.x, other.min.x), fmax(bounds.min.y, other.min.y), fmax(bounds.min.z, other.min.z)},
        {fmin(bounds.max.x, other.max.x), fmin(bounds.max.y, other.max.y), fmin(bounds.max.z, other.max.z)}};
    dvec3 size = box_extent(overlap), outward = sub(midpoint(overlap), midpoint(bounds));
    dvec3 flat = {size.x < CONTACT_GAP, size.y < CONTACT_GAP, size.z < CONTACT_GAP};
    if (fmin(size.x, fmin(size.y, size.z)) < -CONTACT_GAP || dot(flat, flat) != 1)
        return;
    double area = dot(flat, (dvec3){size.y * size.z, size.x * size.z, size.x * size.y});
    double heading = bend_angle(style, midpoint(overlap));
    sunder_transform yaw = yaw_transform(splat(0), heading);
    dvec3 normal = transform_point(&yaw, scale(flat, dot(flat, outward) > 0 ? 1 : -1));
    APPEND(*bonds, (sunder_bond){.centroid = bend_point(style, midpoint(overlap)),
                                 .second_moments = yaw_tensor(scale(mul(size, size), area / 12), heading),
                                 .area = area,
                                 .normal = to_vec3(normal),
                                 .a = a,
                                 .b = b,
                                 .kind = SUNDER_BOND_CONTACT});
}

// Bonds a block to the ground and to each later block that it touches.
static void add_block_bonds(bond_list *bonds, const block_list *blocks, const masonry_style *style,
                            uint32_t index)
{
    sunder_box bounds = blocks->items[index].bounds;
    bond_if_touching(bonds, style, index, SUNDER_GROUND, bounds,
                     (sunder_box){{-1e9, -1, -1e9}, {1e9, 0, 1e9}});
    for (uint32_t i = index + 1; i < blocks->count; i++) {
        sunder_box other = blocks->items[i].bounds;
        double laps = style->ring_length > 0 ? round((bounds.min.x - other.min.x) / style->ring_length) : 0;
        other.min.x += laps * style->ring_length;
        other.max.x += laps * style->ring_length;
        bond_if_touching(bonds, style, index, i, bounds, other);
    }
}

// Bends a point of a block. The block keeps flat faces, so the point lies on the chord between its ends.
static dvec3 bend_block_point(const masonry_style *style, sunder_box bounds, dvec3 point)
{
    dvec3 left = bend_point(style, (dvec3){bounds.min.x, point.y, point.z}),
          right = bend_point(style, (dvec3){bounds.max.x, point.y, point.z});
    return lerp(left, right, (point.x - bounds.min.x) / (bounds.max.x - bounds.min.x));
}

// Adds a block's bevelled mesh and its snow, relative to `centre`.
static void add_block_mesh(shape *model, const masonry_block *block, const masonry_style *style, dvec3 centre)
{
    sunder_vec3 min = to_vec3(block->bounds.min), max = to_vec3(block->bounds.max);
    shape flat = {0};
    memcpy(flat.color, block->color, sizeof flat.color);
    shape_add_block(&flat, min, max, style->bevel, style->mortar);
    memcpy(flat.color, SNOW_COLOR, sizeof flat.color);
    if (block->is_snowy)
        shape_add_block(&flat, (sunder_vec3){min.x - SNOW_LIP, max.y - 2 * SNOW_LIP, min.z - SNOW_LIP},
                        (sunder_vec3){max.x + SNOW_LIP, max.y + SNOW_HEIGHT, max.z + SNOW_LIP},
                        SNOW_HEIGHT / 2, SNOW_COLOR);
    for (uint32_t i = 0; i < flat.count; i += 3) {
        sunder_vec3 corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] = to_vec3(
                sub(bend_block_point(style, block->bounds, to_dvec3(flat.vertices[i + k].position)), centre));
        memcpy(model->color, flat.vertices[i].color, sizeof model->color);
        shape_add_triangle(model, corners[0], corners[1], corners[2]);
    }
    shape_free(&flat);
}

// Returns a block's chunk. A bent block gets the mass and inertia of a box that is rotated as its middle is.
static sunder_chunk block_chunk(const masonry_block *block, const masonry_style *style)
{
    dvec3 size = box_extent(block->bounds), middle = midpoint(block->bounds), squares = mul(size, size);
    double mass = style->materials[block->material].density * size.x * size.y * size.z;
    dvec3 diagonal = {squares.y + squares.z, squares.x + squares.z, squares.x + squares.y};
    return (sunder_chunk){.centre = bend_block_point(style, block->bounds, middle),
                          .inertia = yaw_tensor(scale(diagonal, mass / 12), bend_angle(style, middle)),
                          .mass = mass,
                          .material = block->material,
                          .section_count = 1,
                          .collider_count = 1};
}

sunder_result create_masonry(sunder_context *context, const block_list *blocks, const masonry_style *style,
                             sunder_breakable **breakable)
{
    static const uint8_t SIDES[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                      2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    uint32_t count = blocks->count;
    struct block_data {
        sunder_chunk chunk;
        sunder_collider collider;
        sunder_vec3 corners[8];
        shape model;
    } *items = xcalloc(count, sizeof *items);
    sunder_mesh *sections = xcalloc(count, sizeof *sections);
    bond_list bonds = {0};
    for (uint32_t i = 0; i < count; i++) {
        const masonry_block *block = &blocks->items[i];
        items[i].chunk = block_chunk(block, style);
        add_block_mesh(&items[i].model, block, style, items[i].chunk.centre);
        items[i].collider = (sunder_collider){items[i].corners, SIDES, 8, 36};
        for (int k = 0; k < 8; k++)
            items[i].corners[k] =
                to_vec3(sub(bend_point(style, box_corner(block->bounds, k)), items[i].chunk.centre));
        sections[i] = shape_mesh(&items[i].model);
        sections[i].render_material_name = "masonry";
        add_block_bonds(&bonds, blocks, style, i);
    }
    sunder_bond_graph_desc graph = {&items->chunk,
                                    count,
                                    sizeof *items,
                                    bonds.items,
                                    bonds.count,
                                    sizeof(sunder_bond),
                                    .materials = style->materials,
                                    .material_count = style->material_count};
    sunder_breakable_desc desc = {&graph, sections, count, &items->collider, count, sizeof *items, NULL};
    sunder_result result = sunder_breakable_create(context, &desc, breakable);
    for (uint32_t i = 0; i < count; i++)
        shape_free(&items[i].model);
    free(items);
    free(sections);
    free(bonds.items);
    free(blocks->items);
    return result;
}
