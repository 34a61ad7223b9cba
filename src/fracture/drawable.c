// Gathers a breakable's sections into one buffer, and finds the bond that hides each interior triangle.
#include "fracture/drawable.h"

#include "base/map.h"
#include "math/affine.h"

// The two sides of a cut are the same triangles, but for rounding: this share of a chunk's width.
#define TWIN_TOLERANCE 1e-5

typedef struct drawable_builder {
    sunder_context *context;
    sunder_drawable *made;
    arena scratch;
    dvec3 origin;
    dvec3_array middles; // Of the hidden triangles.
} drawable_builder;

// Columns that carry a vector and a normal through a mesh's transform.
typedef struct mapping {
    matrix vectors, normals;
    dvec3 offset;
    bool mirrors;
} mapping;

static mapping mapping_of(const sunder_mesh *mesh, dvec3 origin)
{
    affine full = affine_from_doubles(mesh->transform);
    return (mapping){full.linear, normal_matrix(full.linear), sub(full.offset, origin),
                     matrix_determinant(full.linear) < 0};
}

static sunder_result add_vertices(drawable_builder *build, sunder_mesh *mesh, const mapping *into,
                                  uint32_t chunk)
{
    sunder_drawable *made = build->made;
    const vertex_layout *layout = &made->breakable->layout;
    size_t floats = (size_t)layout->floats + 4;
    TRY(EXTEND(&made->memory, &made->vertices, floats * mesh->vertex_count));
    float *target = made->vertices.items + floats * made->info.vertex_count;
    made->info.vertex_count += mesh->vertex_count;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++, target += floats) {
        read_view(mesh->positions, vertex, target, 3);
        dvec3 position = add(matrix_apply(&into->vectors, load3(target)), into->offset);
        store3(target, position);
        made->info.bounds = box_including(made->info.bounds, add(position, build->origin));
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++) {
            float *own = target + 3 + layout->offsets[which];
            if (!(layout->attributes & ATTRIBUTE_BIT(which)))
                continue;
            for (uint32_t k = 0; k < attribute_floats(which); k++)
                own[k] = which >= ATTRIBUTE_COLOR ? 1 : 0;
            if (attribute_view(mesh, which)->data)
                read_view(*attribute_view(mesh, which), vertex, own, attribute_floats(which));
            if (which == ATTRIBUTE_NORMAL || which == ATTRIBUTE_TANGENT)
                store3(own, normalize(matrix_apply(
                                which == ATTRIBUTE_NORMAL ? &into->normals : &into->vectors, load3(own))));
            if (which == ATTRIBUTE_TANGENT && into->mirrors)
                own[3] = -own[3];
        }
        memcpy(target + floats - 1, &chunk, sizeof chunk);
    }
    return SUNDER_OK;
}

static sunder_result add_hidden(drawable_builder *build, const sunder_mesh *mesh, const mapping *into,
                                uint32_t first_vertex, uint32_t draw, uint32_t chunk)
{
    sunder_drawable *made = build->made;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        hidden_triangle triangle = {.draw = draw, .cover = made->breakable->bonds.count + chunk};
        dvec3 middle = into->offset;
        for (uint32_t k = 0; k < 3; k++) {
            float corner[3];
            read_view(mesh->positions, read_index(mesh, i + k), corner, 3);
            middle = add_scaled(middle, load3(corner), 1.0 / 3);
            triangle.vertices[k] = first_vertex + read_index(mesh, i + k);
        }
        TRY(PUSH(&made->memory, &made->hidden, triangle));
        TRY(PUSH(&build->scratch, &build->middles, middle));
    }
    return SUNDER_OK;
}

// Makes one draw for each material among the meshes. `chunks` is NULL for those that were fractured.
static sunder_result add_draws(drawable_builder *build, sunder_mesh *meshes, const section *chunks,
                               uint32_t count, draw_list *list)
{
    sunder_drawable *made = build->made;
    key_value *order;
    TRY(ALLOCATE(&build->scratch, order, count));
    for (uint32_t i = 0; i < count; i++)
        order[i] =
            (key_value){pair_key(meshes[i].render_material,
                                 meshes[i].render_material == SUNDER_INTERIOR ? meshes[i].material : 0),
                        i};
    TRY(su_sort(&build->scratch, order, count));
    for (uint32_t i = 0; i < count; i++) {
        sunder_mesh *mesh = &meshes[order[i].value];
        uint32_t chunk = chunks ? chunks[order[i].value].chunk : 0, first_vertex = made->info.vertex_count;
        mapping into = mapping_of(mesh, build->origin);
        if (i == 0 || order[i].key != order[i - 1].key)
            TRY(PUSH(&made->memory, &list->draws,
                     (sunder_draw){mesh->render_material, (uint32_t)order[i].key, list->indices.count, 0}));
        TRY(add_vertices(build, mesh, &into, chunk));
        TRY(RESERVE(&made->memory, &list->indices, mesh->index_count));
        for (uint32_t k = 0; k < mesh->index_count; k++)
            list->indices.items[list->indices.count++] =
                first_vertex + read_index(mesh, into.mirrors ? k + 2 - 2 * (k % 3) : k);
        if (chunks && mesh->render_material == SUNDER_INTERIOR)
            TRY(add_hidden(build, mesh, &into, first_vertex, list->draws.count - 1, chunk));
        else
            list->draws.items[list->draws.count - 1].index_count += mesh->index_count;
    }
    return SUNDER_OK;
}

// Triangles are sorted along a line that no artist draws, so that only a few lie near each.
static sunder_result find_covers(drawable_builder *build)
{
    const sunder_breakable *breakable = build->made->breakable;
    hidden_triangle *hidden = build->made->hidden.items;
    uint32_t count = build->made->hidden.count, bond_count = breakable->bonds.count, *chunks;
    const dvec3 *middles = build->middles.items, line = {0.5, 1 / PI, 0.8};
    map bonds = {0};
    key_value *order;
    TRY(map_reset(&build->scratch, &bonds, bond_count));
    for (uint32_t i = 0; i < bond_count; i++)
        *map_at(&bonds, pair_key(breakable->bonds.items[i].a, breakable->bonds.items[i].b)) = i;
    TRY(ALLOCATE(&build->scratch, order, count));
    TRY(ALLOCATE(&build->scratch, chunks, count));
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (key_value){double_sort_key(dot(middles[i], line)), i};
        chunks[i] = hidden[i].cover - bond_count;
    }
    TRY(su_sort(&build->scratch, order, count));
    double tolerance =
        TWIN_TOLERANCE * box_max_extent(build->made->info.bounds) / su_cube_root(breakable->chunks.count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t own = order[i].value;
        for (uint32_t k = i + 1;
             k < count && k < i + 64 && dot(sub(middles[order[k].value], middles[own]), line) <= tolerance;
             k++) {
            uint32_t other = order[k].value;
            uint32_t bond = map_get(
                &bonds, pair_key(min_u32(chunks[own], chunks[other]), max_u32(chunks[own], chunks[other])));
            if (bond != NONE && distance_squared(middles[own], middles[other]) <= square(tolerance))
                hidden[own].cover = hidden[other].cover = bond;
        }
    }
    return GROUP_BY(&build->made->memory, &build->made->hidden, cover, bond_count + breakable->chunks.count,
                    &build->made->covered);
}

static void describe_buffer(sunder_drawable *made, dvec3 origin)
{
    const vertex_layout *layout = &made->breakable->layout;
    const float *first = made->vertices.items;
    size_t stride = (layout->floats + 4) * sizeof(float);
    made->mesh = sunder_mesh_default();
    made->mesh.vertex_count = made->info.vertex_count;
    made->mesh.positions = (sunder_view){first, stride};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (layout->attributes & ATTRIBUTE_BIT(which))
            *attribute_view(&made->mesh, which) = (sunder_view){first + 3 + layout->offsets[which], stride};
    memcpy(&made->mesh.transform[12], &origin, sizeof origin);
    made->info.vertices = first;
    made->info.vertex_stride = (uint32_t)stride;
    made->info.mesh = &made->mesh;
    made->info.chunks = (sunder_view){first + 3 + layout->floats, stride};
}

static sunder_result build_drawable(drawable_builder *build, const sunder_mesh *given, uint32_t count)
{
    sunder_drawable *made = build->made;
    const sunder_breakable *breakable = made->breakable;
    sunder_mesh *meshes;
    TRY(ALLOCATE(&build->scratch, meshes, max_u32(count, breakable->sections.count)));
    for (uint32_t i = 0; i < breakable->sections.count; i++)
        sunder_breakable_get_section(breakable, i, &meshes[i]);
    made->info.bounds = empty_box();
    TRY(RESERVE(&made->memory, &made->vertices, breakable->vertices.count + breakable->info.vertex_count));
    TRY(add_draws(build, meshes, breakable->sections.items, breakable->sections.count, &made->broken));
    TRY(find_covers(build));

    bool usable = count > 0;
    for (uint32_t i = 0, attributes; i < count; i++) {
        TRY(su_check_mesh(build->context, given, i, &meshes[i], &attributes));
        usable &= meshes[i].normals.data != NULL;
    }
    if (usable)
        TRY(add_draws(build, meshes, NULL, count, &made->intact));
    else
        made->intact = made->broken;
    describe_buffer(made, build->origin);
    return SUNDER_OK;
}

sunder_result sunder_drawable_create(sunder_context *context, const sunder_breakable *breakable,
                                     const sunder_mesh *meshes, uint32_t mesh_count,
                                     sunder_drawable **drawable)
{
    REQUIRE(context, context && breakable && drawable && (meshes || !mesh_count),
            "sunder_drawable_create: an argument is NULL");
    drawable_builder build = {context, .scratch = arena_like(&context->memory),
                              .origin = breakable->chunks.items[0].centre};
    TRY(end_call(context, CREATE(context, build.made)));
    build.made->breakable = breakable;
    sunder_result result = release_after(&build.scratch, build_drawable(&build, meshes, mesh_count));
    if (result == SUNDER_OK)
        *drawable = build.made;
    else
        sunder_drawable_destroy(build.made);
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
