// Generates triangle meshes of boxes, spheres, tori and surfaces of revolution.
#include "shared/shapes.h"

#include "shared/common.h"

void shape_free(shape *model)
{
    free(model->vertices);
    *model = (shape){0};
}

sunder_mesh shape_mesh(const shape *model)
{
    sunder_mesh mesh = sunder_mesh_default();
    if (!model->vertices)
        return mesh;
    mesh.vertex_count = model->count;
    mesh.positions = (sunder_view){&model->vertices->position, sizeof(shape_vertex)};
    mesh.normals = (sunder_view){&model->vertices->normal, sizeof(shape_vertex)};
    mesh.uvs[0] = (sunder_view){model->vertices->uv, sizeof(shape_vertex)};
    if (model->color[3] > 0)
        mesh.colors[0] = (sunder_view){model->vertices->color, sizeof(shape_vertex)};
    return mesh;
}

sunder_result shape_fracture(sunder_context *context, shape *model, const char *name,
                             const sunder_material *material, sunder_fracture_desc desc,
                             sunder_breakable **breakable)
{
    sunder_mesh mesh = shape_mesh(model);
    mesh.render_material_name = name;
    desc.materials = material;
    desc.material_count = material != NULL;
    sunder_result result = sunder_fracture(context, &mesh, 1, &desc, breakable);
    shape_free(model);
    return result;
}

sunder_fracture_desc fracture_desc_with(uint32_t chunk_count, uint32_t anchors)
{
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = chunk_count;
    desc.anchors = anchors;
    return desc;
}

static void add_vertex(shape *model, shape_vertex vertex)
{
    if (model->count == model->capacity) {
        model->capacity = 2 * model->capacity + 64;
        model->vertices = xrealloc(model->vertices, model->capacity, sizeof vertex);
    }
    memcpy(vertex.color, model->color, sizeof vertex.color);
    model->vertices[model->count++] = vertex;
}

void shape_add_triangle(shape *model, sunder_vec3 a, sunder_vec3 b, sunder_vec3 c)
{
    // In floats, unlike src/math: the hashes that the tests pin depend on this rounding.
    sunder_vec3 u = {b.x - a.x, b.y - a.y, b.z - a.z}, v = {c.x - a.x, c.y - a.y, c.z - a.z};
    sunder_vec3 n = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    float size = fmaxf(sqrtf(n.x * n.x + n.y * n.y + n.z * n.z), 1e-30f);
    const sunder_vec3 corners[3] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        sunder_vec3 p = corners[i];
        add_vertex(model,
                   (shape_vertex){p, {n.x / size, n.y / size, n.z / size}, {p.x + p.z, p.y + p.z}, {0}});
    }
}

void shape_add_quad(shape *model, sunder_vec3 a, sunder_vec3 b, sunder_vec3 c, sunder_vec3 d)
{
    shape_add_triangle(model, a, b, c);
    shape_add_triangle(model, a, c, d);
}

void shape_add_box(shape *model, sunder_vec3 min, sunder_vec3 max)
{
    static const int SIDES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    sunder_vec3 p[8];
    for (int i = 0; i < 8; i++)
        p[i] = (sunder_vec3){i & 1 ? max.x : min.x, i & 2 ? max.y : min.y, i & 4 ? max.z : min.z};
    for (int i = 0; i < 6; i++)
        shape_add_quad(model, p[SIDES[i][0]], p[SIDES[i][1]], p[SIDES[i][2]], p[SIDES[i][3]]);
}

void shape_add_colored_box(shape *model, const float color[4], sunder_vec3 min, sunder_vec3 max)
{
    memcpy(model->color, color, sizeof model->color);
    shape_add_box(model, min, max);
}

void shape_add_torus(shape *model, sunder_vec3 centre, float radius, float tube, uint32_t segments)
{
    static const uint32_t CORNERS[6][2] = {{0, 0}, {1, 1}, {1, 0}, {0, 0}, {0, 1}, {1, 1}};
    uint32_t rows = segments / 2;
    for (uint32_t i = 0; i < 6 * segments * rows; i++) {
        uint32_t column = i / 6 / rows + CORNERS[i % 6][0], row = i / 6 % rows + CORNERS[i % 6][1];
        bool lower = i % 6 < 3;
        if (radius == 0 && i / 6 % rows == (lower ? 0 : rows - 1))
            continue;
        double around = 2 * PI * (column % segments) / segments;
        double up = radius > 0 ? 2 * PI * (row % rows) / rows : PI * row / rows - PI / 2;
        double out = radius == 0 && row % rows == 0 ? 0 : cos(up), reach = radius + tube * out;
        sunder_vec3 at = to_vec3((dvec3){reach * cos(around), tube * sin(up), reach * sin(around)});
        add_vertex(model, (shape_vertex){{centre.x + at.x, centre.y + at.y, centre.z + at.z},
                                         to_vec3((dvec3){out * cos(around), sin(up), out * sin(around)}),
                                         .uv = {(float)column / (float)segments, (float)row / (float)rows}});
    }
}

void shape_add_sphere(shape *model, sunder_vec3 centre, float radius, uint32_t segments)
{
    shape_add_torus(model, centre, 0, radius, segments);
}

void shape_add_lathe(shape *model, sunder_transform placement, const profile_point *profile, uint32_t count,
                     uint32_t segments, float fluting)
{
    for (uint32_t i = 0; i < (count - 1) * segments; i++) {
        const profile_point *band = &profile[i / segments];
        sunder_vec3 corners[4];
        for (uint32_t k = 0; k < 4; k++) {
            uint32_t segment = (i + k % 2) % segments;
            double angle = 2 * PI * segment / segments,
                   radius = band[k / 2].radius * (segment % 2 ? 1 - fluting : 1);
            corners[k] = to_vec3(transform_point(
                &placement, (dvec3){radius * sin(angle), band[k / 2].height, radius * cos(angle)}));
        }
        uint32_t lean = band->zigzag_color && i % 2;
        memcpy(model->color, band->zigzag_color ? band->zigzag_color : band->color, sizeof model->color);
        if (band[0].radius > 0)
            shape_add_triangle(model, corners[0], corners[1], corners[3 - lean]);
        memcpy(model->color, band->color, sizeof model->color);
        if (band[1].radius > 0)
            shape_add_triangle(model, corners[lean], corners[3], corners[2]);
    }
}

void shape_add_building(shape *model, uint32_t storeys)
{
    for (uint32_t storey = 0; storey < storeys; storey++) {
        float floor = 3 * (float)storey, ceiling = floor + 2.7f;
        shape_add_box(model, (sunder_vec3){0, ceiling, 0}, (sunder_vec3){12, floor + 3, 8});
        for (int end = 0; end < 2; end++) {
            float x = 11.7f * (float)end;
            shape_add_box(model, (sunder_vec3){x, floor, 0}, (sunder_vec3){x + 0.3f, ceiling, 3.2f});
            shape_add_box(model, (sunder_vec3){x, floor, 4.8f}, (sunder_vec3){x + 0.3f, ceiling, 8});
            for (int row = 0; row < 3; row++) {
                sunder_vec3 foot = {3.75f + 4 * (float)end, floor, 3.75f * (float)row};
                shape_add_box(model, foot, (sunder_vec3){foot.x + 0.5f, ceiling, foot.z + 0.5f});
            }
        }
    }
}

// Returns a corner of a bevelled box's face across `axis`. `signs` has a bit for each axis.
static sunder_vec3 block_corner(sunder_vec3 min, sunder_vec3 max, float bevel, int signs, int axis)
{
    const float low[3] = {min.x, min.y, min.z}, high[3] = {max.x, max.y, max.z};
    float at[3];
    for (int k = 0; k < 3; k++)
        at[k] = signs >> k & 1 ? high[k] - (k == axis ? 0 : bevel) : low[k] + (k == axis ? 0 : bevel);
    return (sunder_vec3){at[0], at[1], at[2]};
}

void shape_add_block(shape *model, sunder_vec3 min, sunder_vec3 max, float bevel, const float edge_color[4])
{
#define CORNER(signs, axis) block_corner(min, max, bevel, signs, axis)
    float face_color[4];
    memcpy(face_color, model->color, sizeof face_color);
    for (int side = 0; side < 6; side++) {
        int axis = side / 2, base = side % 2 << axis, u = 1 << (axis + 2 - side % 2) % 3,
            v = 7 - u - (1 << axis);
        shape_add_quad(model, CORNER(base, axis), CORNER(base + u, axis), CORNER(base + u + v, axis),
                       CORNER(base + v, axis));
    }
    memcpy(model->color, edge_color, sizeof face_color);
    for (int signs = 0; signs < 8; signs++) {
        int odd = (signs ^ signs >> 1 ^ signs >> 2) & 1;
        shape_add_triangle(model, CORNER(signs, 0), CORNER(signs, 2 - odd), CORNER(signs, 1 + odd));
        for (int axis = 0; axis < 3; axis++) {
            int far = signs | 1 << axis, first = (axis + 1 + odd) % 3, second = (axis + 2 - odd) % 3;
            if (far != signs)
                shape_add_quad(model, CORNER(signs, first), CORNER(signs, second), CORNER(far, second),
                               CORNER(far, first));
        }
    }
    memcpy(model->color, face_color, sizeof face_color);
}
