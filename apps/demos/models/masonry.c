#include "demos/models/masonry.h"

#include "demos/models/layout.h"
#include "demos/models/shapes.h"

#define CAP_HEIGHT 0.13f
#define CAP_BRIM 0.03f
#define JOINT 1e-4

const float SNOW_PAINT[4] = {0.86f, 0.89f, 0.94f, 1};

typedef LIST(sunder_bond) bond_list;

// box_centre() rounds differently, which would change how the demos' walls collapse.
static dvec3 midpoint(sunder_box bounds)
{
    return scale(add(bounds.min, bounds.max), 0.5);
}

static double heading_at(const masonry_style *style, dvec3 point)
{
    return style->girth > 0 ? 2 * PI * point.x / style->girth : 0;
}

static dvec3 bent(const masonry_style *style, dvec3 point)
{
    double heading = heading_at(style, point);
    return style->girth > 0 ? (dvec3){point.z * sin(heading), point.y, point.z * cos(heading)} : point;
}

static sunder_tensor turned_moments(dvec3 moments, double heading)
{
    double shared = (moments.z - moments.x) * sin(heading);
    return (sunder_tensor){.xx = moments.x + shared * sin(heading),
                           .yy = moments.y,
                           .zz = moments.z - shared * sin(heading),
                           .xz = shared * cos(heading)};
}

static void add_joint(bond_list *bonds, const masonry_style *style, uint32_t a, uint32_t b, sunder_box own,
                      sunder_box other)
{
    sunder_box shared = {
        {fmax(own.min.x, other.min.x), fmax(own.min.y, other.min.y), fmax(own.min.z, other.min.z)},
        {fmin(own.max.x, other.max.x), fmin(own.max.y, other.max.y), fmin(own.max.z, other.max.z)}};
    dvec3 size = sub(shared.max, shared.min), way = sub(midpoint(shared), midpoint(own));
    dvec3 flat = {size.x < JOINT, size.y < JOINT, size.z < JOINT};
    if (fmin(size.x, fmin(size.y, size.z)) < -JOINT || dot(flat, flat) != 1)
        return;
    double area = dot(flat, (dvec3){size.y * size.z, size.x * size.z, size.x * size.y});
    sunder_transform turn = facing(splat(0), heading_at(style, midpoint(shared)));
    dvec3 normal = transform_point(&turn, scale(flat, dot(flat, way) > 0 ? 1 : -1)),
          squares = mul(size, size);
    APPEND(*bonds, (sunder_bond){.centroid = bent(style, midpoint(shared)),
                                 .second_moments = turned_moments(scale(squares, area / 12),
                                                                  heading_at(style, midpoint(shared))),
                                 .area = area,
                                 .normal = to_vec3(normal),
                                 .a = a,
                                 .b = b,
                                 .kind = SUNDER_BOND_CONTACT});
}

static void add_joints(bond_list *bonds, const block_list *blocks, const masonry_style *style, uint32_t index)
{
    sunder_box own = blocks->items[index].bounds;
    add_joint(bonds, style, index, SUNDER_GROUND, own, (sunder_box){{-1e9, -1, -1e9}, {1e9, 0, 1e9}});
    for (uint32_t i = index + 1; i < blocks->count; i++) {
        sunder_box other = blocks->items[i].bounds;
        double laps = style->girth > 0 ? round((own.min.x - other.min.x) / style->girth) : 0;
        other.min.x += laps * style->girth;
        other.max.x += laps * style->girth;
        add_joint(bonds, style, index, i, own, other);
    }
}

// A bent block keeps flat faces, so its points lie on the chord between its ends.
static dvec3 on_chord(const masonry_style *style, sunder_box bounds, dvec3 point)
{
    dvec3 left = bent(style, (dvec3){bounds.min.x, point.y, point.z}),
          right = bent(style, (dvec3){bounds.max.x, point.y, point.z});
    return lerp(left, right, (point.x - bounds.min.x) / (bounds.max.x - bounds.min.x));
}

static void carve_block(shape *model, const masonry_block *block, const masonry_style *style, dvec3 centre)
{
    sunder_vec3 min = to_vec3(block->bounds.min), max = to_vec3(block->bounds.max);
    shape flat = {0};
    memcpy(flat.paint, block->color, sizeof flat.paint);
    shape_add_block(&flat, min, max, style->bevel, style->mortar);
    memcpy(flat.paint, SNOW_PAINT, sizeof flat.paint);
    if (block->is_snowy)
        shape_add_block(&flat, (sunder_vec3){min.x - CAP_BRIM, max.y - 2 * CAP_BRIM, min.z - CAP_BRIM},
                        (sunder_vec3){max.x + CAP_BRIM, max.y + CAP_HEIGHT, max.z + CAP_BRIM}, CAP_HEIGHT / 2,
                        SNOW_PAINT);
    for (uint32_t i = 0; i < flat.count; i += 3) {
        sunder_vec3 corners[3];
        for (uint32_t k = 0; k < 3; k++)
            corners[k] =
                to_vec3(sub(on_chord(style, block->bounds, to_dvec3(flat.vertices[i + k].position)), centre));
        memcpy(model->paint, flat.vertices[i].color, sizeof model->paint);
        shape_add_triangle(model, corners[0], corners[1], corners[2]);
    }
    shape_free(&flat);
}

// A bent one is taken for a box that faces the way its middle does.
static sunder_chunk weigh_block(const masonry_block *block, const masonry_style *style)
{
    dvec3 size = sub(block->bounds.max, block->bounds.min), middle = midpoint(block->bounds),
          squares = mul(size, size);
    double mass = style->materials[block->material].density * size.x * size.y * size.z;
    dvec3 moments = {squares.y + squares.z, squares.x + squares.z, squares.x + squares.y};
    return (sunder_chunk){.centre = on_chord(style, block->bounds, middle),
                          .inertia = turned_moments(scale(moments, mass / 12), heading_at(style, middle)),
                          .mass = mass,
                          .material = block->material,
                          .section_count = 1,
                          .collider_count = 1};
}

sunder_result lay_masonry(sunder_context *context, const block_list *blocks, const masonry_style *style,
                          sunder_breakable **breakable)
{
    static const uint8_t SIDES[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                      2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    uint32_t count = blocks->count;
    struct laid {
        sunder_chunk chunk;
        sunder_collider collider;
        sunder_vec3 corners[8];
        shape model;
    } *laid = zeroed(count, sizeof *laid);
    sunder_mesh *sections = zeroed(count, sizeof *sections);
    bond_list bonds = {0};
    for (uint32_t i = 0; i < count; i++) {
        const masonry_block *block = &blocks->items[i];
        laid[i].chunk = weigh_block(block, style);
        carve_block(&laid[i].model, block, style, laid[i].chunk.centre);
        laid[i].collider = (sunder_collider){laid[i].corners, SIDES, 8, 36};
        for (int k = 0; k < 8; k++)
            laid[i].corners[k] =
                to_vec3(sub(bent(style, box_corner(block->bounds, k)), laid[i].chunk.centre));
        sections[i] = shape_mesh(&laid[i].model);
        sections[i].render_material_name = "masonry";
        add_joints(&bonds, blocks, style, i);
    }
    sunder_bond_graph_desc graph = {&laid->chunk,
                                    count,
                                    sizeof *laid,
                                    bonds.items,
                                    bonds.count,
                                    sizeof(sunder_bond),
                                    .materials = style->materials,
                                    .material_count = style->material_count};
    sunder_breakable_desc desc = {&graph, sections, count, &laid->collider, count, sizeof *laid, NULL};
    sunder_result result = sunder_breakable_create(context, &desc, breakable);
    for (uint32_t i = 0; i < count; i++)
        shape_free(&laid[i].model);
    free(laid);
    free(sections);
    free(bonds.items);
    return result;
}
