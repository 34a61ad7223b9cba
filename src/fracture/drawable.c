// Gathers a breakable's sections into one buffer, and finds the bond that hides each interior triangle.
#include "fracture/drawable.h"

#include "base/map.h"
#include "fracture/twins.h"
#include "math/affine.h"

typedef struct drawable_builder {
    sunder_context *context;
    sunder_drawable *drawable;
    arena scratch;
    dvec3 origin;
    ARRAY(twin_point) centroids; // Of the hidden triangles.
} drawable_builder;

// Appends a mesh's vertices to the shared buffer, each followed by the index of its chunk.
static sunder_result add_vertices(drawable_builder *build, sunder_mesh *mesh, const affine *to_model,
                                  uint32_t chunk)
{
    sunder_drawable *drawable = build->drawable;
    matrix for_normals = normal_matrix(to_model->linear);
    const vertex_layout *layout = &drawable->breakable->layout;
    size_t floats = (size_t)layout->floats + 4;
    TRY(EXTEND(&drawable->memory, &drawable->vertices, floats * mesh->vertex_count));
    float *target = drawable->vertices.items + floats * drawable->info.vertex_count;
    drawable->info.vertex_count += mesh->vertex_count;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++, target += floats) {
        read_view(mesh->positions, vertex, target, 3);
        dvec3 position = affine_point(to_model, load3(target));
        store3(target, position);
        drawable->info.bounds = box_including(drawable->info.bounds, add(position, build->origin));
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++) {
            float *values = target + 3 + layout->offsets[which];
            if (!(layout->attributes & ATTRIBUTE_BIT(which)))
                continue;
            for (uint32_t k = 0; k < attribute_floats(which); k++)
                values[k] = which >= ATTRIBUTE_COLOR ? 1 : 0;
            if (attribute_view(mesh, which)->data)
                read_view(*attribute_view(mesh, which), vertex, values, attribute_floats(which));
            const matrix *linear = which == ATTRIBUTE_NORMAL ? &for_normals : &to_model->linear;
            if (which == ATTRIBUTE_NORMAL || which == ATTRIBUTE_TANGENT)
                store3(values, normalize(matrix_apply(linear, load3(values))));
            if (which == ATTRIBUTE_TANGENT && matrix_determinant(to_model->linear) < 0)
                values[3] = -values[3];
        }
        memcpy(target + floats - 1, &chunk, sizeof chunk);
    }
    return SUNDER_OK;
}

// Lists an interior mesh's triangles as hidden, with their centroids moved by `offset`.
static sunder_result add_hidden_triangles(drawable_builder *build, const sunder_mesh *mesh, dvec3 offset,
                                          uint32_t first_vertex, uint32_t draw, uint32_t chunk)
{
    sunder_drawable *drawable = build->drawable;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        hidden_triangle triangle = {.draw = draw};
        dvec3 centroid = offset;
        for (uint32_t k = 0; k < 3; k++) {
            float corner[3];
            read_view(mesh->positions, read_index(mesh, i + k), corner, 3);
            centroid = add_scaled(centroid, load3(corner), 1.0 / 3);
            triangle.vertices[k] = first_vertex + read_index(mesh, i + k);
        }
        TRY(PUSH(&drawable->memory, &drawable->hidden, triangle));
        TRY(PUSH(&build->scratch, &build->centroids, (twin_point){centroid, chunk, NONE}));
    }
    return SUNDER_OK;
}

// Appends the visible meshes to `list`, with one draw for each material. `chunks` holds each mesh's section,
// or is NULL for the original meshes.
static sunder_result add_draws(drawable_builder *build, sunder_mesh *meshes, const section *chunks,
                               uint32_t count, draw_list *list)
{
    sunder_drawable *drawable = build->drawable;
    key_value *order;
    TRY(ALLOCATE(&build->scratch, order, count));
    uint32_t drawn = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t material = meshes[i].render_material == SUNDER_INTERIOR ? meshes[i].material : 0;
        if (meshes[i].opacity != SUNDER_OPACITY_INVISIBLE)
            order[drawn++] = (key_value){pair_key(meshes[i].render_material, material), i};
    }
    TRY(su_sort(&build->scratch, order, drawn));
    for (uint32_t i = 0; i < drawn; i++) {
        sunder_mesh *mesh = &meshes[order[i].value];
        uint32_t chunk = chunks ? chunks[order[i].value].chunk : 0,
                 first_vertex = drawable->info.vertex_count;
        affine to_model = affine_from_doubles(mesh->transform);
        to_model.offset = sub(to_model.offset, build->origin);
        bool mirrors = matrix_determinant(to_model.linear) < 0;
        if (i == 0 || order[i].key != order[i - 1].key)
            TRY(PUSH(&drawable->memory, &list->draws,
                     (sunder_draw){mesh->render_material, (uint32_t)order[i].key, list->indices.count, 0}));
        TRY(add_vertices(build, mesh, &to_model, chunk));
        TRY(RESERVE(&drawable->memory, &list->indices, mesh->index_count));
        for (uint32_t k = 0; k < mesh->index_count; k++)
            list->indices.items[list->indices.count++] =
                first_vertex + read_index(mesh, mirrors ? k + 2 - 2 * (k % 3) : k);
        if (chunks && mesh->render_material == SUNDER_INTERIOR)
            TRY(add_hidden_triangles(build, mesh, to_model.offset, first_vertex, list->draws.count - 1,
                                     chunk));
        else
            list->draws.items[list->draws.count - 1].index_count += mesh->index_count;
    }
    return SUNDER_OK;
}

// Pairs each interior triangle with its twin in another chunk; the bond between those chunks hides both.
static sunder_result find_hiding_bonds(drawable_builder *build)
{
    const sunder_breakable *breakable = build->drawable->breakable;
    uint32_t bond_count = breakable->bonds.count;
    TRY(su_find_twins(&build->scratch, breakable, build->centroids.items, build->centroids.count));
    for (uint32_t i = 0; i < build->centroids.count; i++) {
        const twin_point *centroid = &build->centroids.items[i];
        build->drawable->hidden.items[i].bond_or_chunk =
            centroid->bond != NONE ? centroid->bond : bond_count + centroid->chunk;
    }
    return GROUP_BY(&build->drawable->memory, &build->drawable->hidden, bond_or_chunk,
                    bond_count + breakable->chunks.count, &build->drawable->hidden_by);
}

static void describe_vertex_buffer(sunder_drawable *drawable, dvec3 origin)
{
    const vertex_layout *layout = &drawable->breakable->layout;
    const float *first = drawable->vertices.items;
    size_t stride = (layout->floats + 4) * sizeof(float);
    drawable->mesh = sunder_mesh_default();
    drawable->mesh.vertex_count = drawable->info.vertex_count;
    drawable->mesh.positions = (sunder_view){first, stride};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (layout->attributes & ATTRIBUTE_BIT(which))
            *attribute_view(&drawable->mesh, which) =
                (sunder_view){first + 3 + layout->offsets[which], stride};
    memcpy(&drawable->mesh.transform[12], &origin, sizeof origin);
    drawable->info.vertices = first;
    drawable->info.vertex_stride = (uint32_t)stride;
    drawable->info.mesh = &drawable->mesh;
    drawable->info.chunks = (sunder_view){first + 3 + layout->floats, stride};
}

static sunder_result build_drawable(drawable_builder *build, const sunder_mesh *sources, uint32_t count)
{
    sunder_drawable *drawable = build->drawable;
    const sunder_breakable *breakable = drawable->breakable;
    sunder_mesh *meshes;
    TRY(ALLOCATE(&build->scratch, meshes, max_u32(count, breakable->sections.count)));
    for (uint32_t i = 0; i < breakable->sections.count; i++)
        sunder_breakable_get_section(breakable, i, &meshes[i]);
    drawable->info.bounds = empty_box();
    TRY(RESERVE(&drawable->memory, &drawable->vertices,
                breakable->vertices.count + breakable->info.vertex_count));
    TRY(add_draws(build, meshes, breakable->sections.items, breakable->sections.count, &drawable->broken));
    TRY(find_hiding_bonds(build));

    bool usable = count > 0;
    for (uint32_t i = 0, attributes; i < count; i++) {
        TRY(su_check_mesh(build->context, sources, i, &meshes[i], &attributes));
        usable &= meshes[i].normals.data != NULL;
    }
    if (usable)
        TRY(add_draws(build, meshes, NULL, count, &drawable->intact));
    else
        drawable->intact = drawable->broken;
    describe_vertex_buffer(drawable, build->origin);
    return SUNDER_OK;
}

sunder_result sunder_drawable_create(sunder_context *context, const sunder_breakable *breakable,
                                     const sunder_mesh *meshes, uint32_t mesh_count,
                                     sunder_drawable **drawable)
{
    REQUIRE_ARGUMENTS(context, context && breakable && drawable && (meshes || !mesh_count));
    drawable_builder build = {context, .scratch = arena_like(&context->memory),
                              .origin = breakable->chunks.items[0].centre};
    TRY(end_call(context, CREATE(context, build.drawable)));
    build.drawable->breakable = breakable;
    sunder_result result = release_after(&build.scratch, build_drawable(&build, meshes, mesh_count));
    if (result == SUNDER_OK)
        *drawable = build.drawable;
    else
        sunder_drawable_destroy(build.drawable);
    return end_call(context, result);
}

void sunder_drawable_destroy(sunder_drawable *drawable)
{
    if (drawable)
        su_release(&drawable->memory);
}

const sunder_drawable_info *sunder_drawable_get_info(const sunder_drawable *drawable)
{
    return drawable ? &drawable->info : NULL;
}
