// Turns collision shapes into lumps.
#include "snow/mould.h"

#include "geometry/shapes.h"

// The cosine from which two faces count as one.
#define COPLANAR (1 - 1e-10)

static sunder_result add_facets(arena *memory, mould *own, const hull *shell, mould_lump *made)
{
    dvec3 normals[HULL_TRIANGLES];
    uint8_t beyond[HULL_VERTICES][HULL_VERTICES] = {{0}}; // The index at which each edge begins.
    const uint8_t *indices = shell->indices;
    for (uint32_t i = 0; i < shell->index_count; i++)
        beyond[indices[i]][indices[i - i % 3 + (i + 1) % 3]] = (uint8_t)i;
    for (uint32_t face = 0; face < shell->index_count / 3; face++) {
        dvec3 corners[3];
        hull_triangle(shell, 3 * face, corners);
        normals[face] = normalize(area_normal(corners[0], corners[1], corners[2]));
        bool repeats = false;
        for (uint32_t other = 0; other < face; other++)
            repeats |= dot(normals[face], normals[other]) > COPLANAR;
        const uint8_t *ends = indices + 3 * face;
        TRY(repeats ? SUNDER_OK : PUSH(memory, &own->facets, (mould_facet){{ends[0], ends[1], ends[2]}}));
        made->face_count += !repeats;
    }
    for (uint32_t i = 0; i < shell->index_count; i++) {
        uint8_t from = indices[i], to = indices[i - i % 3 + (i + 1) % 3];
        uint32_t twin = beyond[to][from];
        if (from > to || dot(normals[i / 3], normals[twin / 3]) > COPLANAR)
            continue;
        TRY(PUSH(memory, &own->facets,
                 (mould_facet){{from, to, indices[i - i % 3 + (i + 2) % 3],
                                indices[twin - twin % 3 + (twin + 2) % 3]}}));
        made->edge_count++;
    }
    return SUNDER_OK;
}

static sunder_result make_hull(arena *scratch, const sunder_shape_desc *shape, hull *shell)
{
    bool is_box = shape->kind == SUNDER_SHAPE_BOX;
    uint32_t count = is_box ? 8 : shape->point_count;
    dvec3 *points;
    TRY(ALLOCATE(scratch, points, count));
    for (uint32_t i = 0; i < count; i++)
        points[i] = is_box ? mul(to_dvec3(shape->half_extents),
                                 (dvec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1})
                           : to_dvec3(shape->points[i]);
    return su_solid_hull(&(hull_builder){.memory = scratch}, points, count, shell);
}

sunder_result su_add_shape(sunder_context *context, arena *memory, mould *own, const sunder_shape_desc *shape,
                           const transform *placed)
{
    box bounds;
    TRY(su_measure_shape(context, shape, &bounds));
    mould_lump made = {own->points.count, .first_facet = own->facets.count};
    hull shell = {.vertex_count = shape->kind == SUNDER_SHAPE_CAPSULE ? 2 : 1};
    if (shape->kind == SUNDER_SHAPE_SPHERE || shape->kind == SUNDER_SHAPE_CAPSULE) {
        made.radius = clamp_to_float(shape->radius * placed->scale);
        shell.vertices[0].y = shape->kind == SUNDER_SHAPE_CAPSULE ? shape->half_extents.y : 0;
        shell.vertices[1].y = -shell.vertices[0].y;
    } else {
        arena scratch = arena_like(memory);
        TRY(release_after(&scratch, make_hull(&scratch, shape, &shell)));
        TRY(add_facets(memory, own, &shell, &made));
    }
    for (; made.point_count < shell.vertex_count; made.point_count++)
        TRY(PUSH(memory, &own->points,
                 to_vec3(transform_point(placed, to_dvec3(shell.vertices[made.point_count])))));
    return PUSH(memory, &own->lumps, made);
}

void su_measure_mould(mould *own)
{
    double padding = 0, swing = 0;
    own->bounds = own->points.count ? empty_box() : (box){{0, 0, 0}, {0, 0, 0}};
    for (uint32_t i = 0; i < own->points.count; i++) {
        own->bounds = box_including(own->bounds, to_dvec3(own->points.items[i]));
        swing = maximum(swing, length_squared(to_dvec3(own->points.items[i])));
    }
    for (uint32_t i = 0; i < own->lumps.count; i++)
        padding = maximum(padding, own->lumps.items[i].radius);
    own->bounds = box_expand(own->bounds, padding);
    own->swing = sqrt(swing);
}
