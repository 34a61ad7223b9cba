// Casts rays at a posed part, through a tree that is built once and refitted to each pose.
#include "merge/cover.h"

// Triangles overlap by this much in barycentric coordinates, so that no ray slips between two.
#define EDGE_OVERLAP 1e-6

static box posed_triangle_bounds(const void *data, uint32_t triangle)
{
    dvec3 corners[3];
    get_posed_corners(data, triangle, corners);
    box bounds = box_of_points(corners, 3);
    return box_expand(bounds, EDGE_OVERLAP * box_max_extent(bounds));
}

sunder_result su_update_cover_tree(cover_search *search)
{
    box_node *nodes = search->tree.nodes;
    if (!nodes)
        return su_box_tree(&search->scratch, search->triangle_count, posed_triangle_bounds, search,
                           &search->tree);
    for (uint32_t i = search->tree.count; i-- > 0;)
        nodes[i].bounds = nodes[i].item != NONE
                              ? posed_triangle_bounds(search, nodes[i].item)
                              : box_union(nodes[i + 1].bounds, nodes[nodes[i + 1].after].bounds);
    return SUNDER_OK;
}

// Möller and Trumbore, 1997.
bool su_hit_cover_triangle(const cover_search *search, uint32_t triangle, dvec3 origin, dvec3 direction,
                           cover_hit *hit)
{
    dvec3 corners[3];
    get_posed_corners(search, triangle, corners);
    dvec3 first = sub(corners[1], corners[0]), second = sub(corners[2], corners[0]),
          normal = cross(first, second), offset = sub(corners[0], origin), moment = cross(offset, direction);
    double determinant = dot(normal, direction);
    if (determinant == 0)
        return false;
    double u = dot(second, moment) / determinant, v = -dot(first, moment) / determinant;
    if (!(u >= -EDGE_OVERLAP && v >= -EDGE_OVERLAP && u + v <= 1 + EDGE_OVERLAP))
        return false;
    *hit = (cover_hit){triangle, dot(offset, normal) / determinant, determinant / length(normal)};
    return true;
}

cover_ray su_cast_cover_ray(const cover_search *search, dvec3 origin, dvec3 direction, double from, double to)
{
    return (cover_ray){search, direction, .line = search_line(&search->tree, origin, direction, from, to)};
}

bool su_next_cover_hit(cover_ray *ray)
{
    line_search *line = &ray->line;
    while (next_box_on_line(line))
        if (su_hit_cover_triangle(ray->search, line->item, line->origin, ray->direction, &ray->hit) &&
            ray->hit.distance >= line->from && ray->hit.distance <= line->to)
            return true;
    return false;
}
