// Uploads meshes to the GPU, and draws instances of them.
#include "shared/render/gpu_mesh.h"

#include "shared/render/materials.h"

// The attribute locations of shaders/mesh.vert.
enum {
    POSITION,
    NORMAL,
    UV,
    COLOR,
    BONE,
    JOINTS,
    WEIGHTS = JOINTS + 2,
    REST = WEIGHTS + 2,
    ATTRIBUTE_COUNT
};

typedef struct vertex {
    float position[3], normal[3], uv[2], color[4], joints[2][4], weights[2][4];
    uint32_t bone;
} vertex;

struct gpu_mesh {
    GLuint vertices;
    const char *base; // Where the views below pointed when the vertices were uploaded.
    sunder_view attributes[ATTRIBUTE_COUNT], uvs[SUNDER_MAX_UV_SETS];
    double placement[16];   // Applied before the bones.
    LIST(uint32_t) indices; // Empty if a drawing supplies the indices.
    LIST(sunder_draw) draws;
    material_cache materials;
    material_cache *shared_materials; // If set, they are used instead.
    sunder_vec3 *interior_colors;     // For each chunk, or NULL.
};

struct draw_instance {
    gpu_mesh *mesh;
    dvec3 origin;
    GLuint vertex_array, indices, bone_buffer, bone_texture;
    float (*bones)[5][4]; // Three rows, a tint and an interior colour.
    uint32_t bone_count, version;
    bool bones_changed;
    const sunder_drawing_info *drawing;
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    uint32_t wound_count;
};

static gpu_mesh *allocate_mesh(material_cache materials)
{
    gpu_mesh *gpu = xcalloc(1, sizeof *gpu);
    gpu->materials = materials;
    memcpy(gpu->placement, sunder_mesh_default().transform, sizeof gpu->placement);
    return gpu;
}

static void upload_vertices(gpu_mesh *gpu, const void *vertices, size_t bytes)
{
    gpu->base = vertices;
    glGenBuffers(1, &gpu->vertices);
    glBindBuffer(GL_ARRAY_BUFFER, gpu->vertices);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, vertices, GL_STATIC_DRAW);
}

static gpu_mesh *upload_drawable(const sunder_drawable *drawable, const sunder_breakable *breakable,
                                 material_cache materials)
{
    const sunder_drawable_info *info = sunder_drawable_get_info(drawable);
    gpu_mesh *gpu = allocate_mesh(materials);
    gpu->interior_colors =
        xcalloc(sunder_breakable_get_info(breakable)->chunk_count, sizeof *gpu->interior_colors);
    upload_vertices(gpu, info->vertices, (size_t)info->vertex_count * info->vertex_stride);
    gpu->attributes[POSITION] = info->mesh->positions;
    gpu->attributes[NORMAL] = info->mesh->normals;
    gpu->attributes[COLOR] = info->mesh->colors[0];
    gpu->attributes[BONE] = info->chunks;
    memcpy(gpu->uvs, info->mesh->uvs, sizeof gpu->uvs);
    memcpy(gpu->placement, info->mesh->transform, sizeof gpu->placement);
    return gpu;
}

gpu_mesh *gpu_mesh_from_drawable(sunder_context *context, const sunder_drawable *drawable,
                                 const sunder_breakable *breakable, const sunder_export_desc *looks)
{
    gpu_mesh *gpu =
        upload_drawable(drawable, breakable, (material_cache){breakable, looks->source, .looks = *looks});
    sunder_model_tint_interiors(context, looks->source, breakable, gpu->interior_colors);
    return gpu;
}

gpu_mesh *gpu_mesh_from_pieces(const sunder_drawable *drawable, const sunder_breakable *pieces,
                               gpu_mesh *origin)
{
    gpu_mesh *gpu = upload_drawable(drawable, pieces, (material_cache){0});
    gpu->shared_materials = &origin->materials;
    const sunder_chunk *chunk;
    for (uint32_t i = 0; (chunk = sunder_breakable_get_chunk(pieces, i)); i++) {
        uint32_t nearest =
            sunder_breakable_find_chunk(origin->materials.breakable, chunk->centre, chunk->material);
        gpu->interior_colors[i] = origin->interior_colors[nearest == SUNDER_NONE ? 0 : nearest];
    }
    return gpu;
}

gpu_mesh *gpu_mesh_from_mesh(const sunder_mesh *mesh, const sunder_model *model,
                             const sunder_character_asset *asset)
{
    gpu_mesh *gpu = allocate_mesh(
        (material_cache){.model = model,
                         .asset = asset,
                         .settings = asset ? sunder_character_asset_get_info(asset)->settings : NULL});
    sunder_view *views[4 + SUNDER_MAX_UV_SETS] = {&gpu->attributes[POSITION], &gpu->attributes[NORMAL],
                                                  &gpu->attributes[REST], &gpu->attributes[COLOR]};
    gpu->attributes[POSITION] = gpu->attributes[REST] = mesh->positions;
    gpu->attributes[NORMAL] = mesh->normals;
    gpu->attributes[COLOR] = mesh->colors[0];
    for (int set = 0; set < SUNDER_MAX_UV_SETS; set++)
        *(views[4 + set] = &gpu->uvs[set]) = mesh->uvs[set];
    char *block = xcalloc(mesh->vertex_count, (13 + 2 * SUNDER_MAX_UV_SETS) * sizeof(float)), *end = block;
    for (size_t i = 0; i < 4 + SUNDER_MAX_UV_SETS; i++) {
        if (!views[i]->data)
            continue;
        views[i]->data = memcpy(end, views[i]->data, mesh->vertex_count * views[i]->stride);
        end += mesh->vertex_count * views[i]->stride;
    }
    upload_vertices(gpu, block, (size_t)(end - block));
    free(block);
    return gpu;
}

gpu_mesh *gpu_mesh_from_snow(const sunder_mesh *mesh, const sunder_substance *substance)
{
    gpu_mesh *gpu = allocate_mesh((material_cache){.substance = substance});
    upload_vertices(gpu, mesh->positions.data, mesh->vertex_count * mesh->positions.stride);
    gpu->attributes[POSITION] = mesh->positions;
    gpu->attributes[NORMAL] = mesh->normals;
    gpu->attributes[COLOR] = mesh->colors[0];
    memcpy(gpu->placement, mesh->transform, sizeof gpu->placement);
    return gpu;
}

void gpu_mesh_set_stream(gpu_mesh *gpu, vertex_stream stream, const sunder_vec3 *values, uint32_t count)
{
    GLsizeiptr bytes = (GLsizeiptr)(count * sizeof *values);
    glBindBuffer(GL_ARRAY_BUFFER, gpu->vertices);
    glBufferSubData(GL_ARRAY_BUFFER, stream * bytes, bytes, values);
}

typedef LIST(vertex) vertex_list;

// Uploads interleaved vertices, points the mesh's attributes at them, and frees the list.
static void upload_vertex_list(gpu_mesh *gpu, vertex_list *list, bool skinned)
{
    APPEND(*list, (vertex){0});
    const vertex *first = list->items;
    upload_vertices(gpu, first, list->count * sizeof *first);
    const void *const starts[REST] = {first->position,  first->normal,     NULL,
                                      first->color,     &first->bone,      first->joints[0],
                                      first->joints[1], first->weights[0], first->weights[1]};
    for (int i = 0; i < (skinned ? REST : JOINTS); i++)
        gpu->attributes[i] = (sunder_view){starts[i], sizeof *first};
    for (int set = 0; set < SUNDER_MAX_UV_SETS; set++)
        gpu->uvs[set] = (sunder_view){first->uv, sizeof *first};
    free(list->items);
}

static void append_animated_mesh(gpu_mesh *gpu, vertex_list *vertices, const sunder_animated_mesh *animated,
                                 uint32_t uv_set)
{
    const sunder_mesh *mesh = animated->mesh;
    for (uint32_t i = 0; i < mesh->index_count; i++)
        APPEND(gpu->indices, vertices->count + (mesh->indices ? ((const uint32_t *)mesh->indices)[i] : i));
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        vertex next = {.color = {1, 1, 1, 1}, .bone = animated->first_matrix};
        read_attribute(mesh->positions, i, next.position, 3);
        read_attribute(mesh->normals, i, next.normal, 3);
        read_attribute(mesh->uvs[uv_set], i, next.uv, 2);
        read_attribute(mesh->colors[0], i, next.color, 4);
        for (int set = 0; set < 2; set++) {
            read_attribute(animated->joints[set], i, next.joints[set], 4);
            read_attribute(animated->weights[set], i, next.weights[set], 4);
        }
        APPEND(*vertices, next);
    }
}

gpu_mesh *gpu_mesh_from_animator(const sunder_animator *animator, const sunder_model *model)
{
    gpu_mesh *gpu = allocate_mesh((material_cache){.model = model});
    const sunder_model_info *info = sunder_model_get_info(model);
    const sunder_animated_mesh *animated;
    vertex_list vertices = {0};
    for (uint32_t material = 0; material <= info->material_count; material++) {
        sunder_draw draw = {material, 0, gpu->indices.count, 0};
        sunder_pbr_material look = sunder_pbr_material_default();
        sunder_model_get_pbr_material(model, material, &look);
        for (uint32_t i = 0; (animated = sunder_animator_get_mesh(animator, i)); i++)
            if (animated->mesh->render_material == material)
                append_animated_mesh(gpu, &vertices, animated, look.uv_set);
        draw.index_count = gpu->indices.count - draw.first_index;
        APPEND(gpu->draws, draw);
    }
    upload_vertex_list(gpu, &vertices, info->skin_count > 0);
    return gpu;
}

void index_color(uint32_t index, float saturation, float alpha, float color[4])
{
    for (int i = 0; i < 3; i++)
        color[i] = 0.4f + saturation * cosf(2.4f * (float)index + 2.1f * (float)i);
    color[3] = alpha;
}

gpu_mesh *gpu_mesh_from_colliders(const sunder_breakable *breakable)
{
    gpu_mesh *gpu = allocate_mesh((material_cache){0});
    dvec3 origin = sunder_breakable_get_chunk(breakable, 0)->centre;
    vertex_list vertices = {0};
    const sunder_chunk *chunk;
    for (uint32_t i = 0; (chunk = sunder_breakable_get_chunk(breakable, i)); i++) {
        for (uint32_t k = chunk->first_collider; k < chunk->first_collider + chunk->collider_count; k++) {
            const sunder_collider *hull = sunder_breakable_get_collider(breakable, k);
            for (uint32_t corner = 0; corner < hull->index_count; corner++) {
                dvec3 p = add(sub(chunk->centre, origin), to_dvec3(hull->vertices[hull->indices[corner]]));
                APPEND(gpu->indices, vertices.count);
                vertex next = {.bone = i};
                store3(next.position, p);
                index_color(k, 0.3f, 1, next.color);
                APPEND(vertices, next);
            }
        }
    }
    APPEND(gpu->draws, (sunder_draw){0, 0, 0, gpu->indices.count});
    memcpy(&gpu->placement[12], &origin, sizeof origin);
    upload_vertex_list(gpu, &vertices, false);
    return gpu;
}

gpu_mesh *gpu_mesh_from_cracks(const sunder_cracks_info *cracks, const sunder_breakable *breakable)
{
    static const uint8_t QUAD[] = {0, 1, 2, 0, 2, 3};
    gpu_mesh *gpu = allocate_mesh((material_cache){0});
    dvec3 origin = sunder_breakable_get_chunk(breakable, 0)->centre;
    vertex_list vertices = {0};
    for (uint32_t i = 0; i < cracks->edge_count; i++) {
        const sunder_crack *edge = &cracks->edges[i];
        dvec3 centre = sub(sunder_breakable_get_chunk(breakable, edge->chunk)->centre, origin);
        for (size_t k = 0; k < COUNT_OF(QUAD); k++)
            APPEND(gpu->indices, vertices.count + QUAD[k]);
        for (size_t k = 0; k < COUNT_OF(edge->corners); k++) {
            vertex next = {.color = {cracks->color[0], cracks->color[1], cracks->color[2], 1},
                           .bone = edge->chunk};
            store3(next.position, add(centre, to_dvec3(edge->corners[k])));
            store3(next.normal, to_dvec3(edge->normal));
            APPEND(vertices, next);
        }
    }
    APPEND(gpu->draws, (sunder_draw){0, 0, 0, gpu->indices.count});
    memcpy(&gpu->placement[12], &origin, sizeof origin);
    upload_vertex_list(gpu, &vertices, false);
    return gpu;
}

void gpu_mesh_take_textures(gpu_mesh *gpu, gpu_mesh *previous)
{
    move_textures(&previous->materials.textures, &gpu->materials.textures);
}

void gpu_mesh_destroy(gpu_mesh *gpu)
{
    if (!gpu)
        return;
    glDeleteBuffers(1, &gpu->vertices);
    material_cache_free(&gpu->materials);
    free(gpu->interior_colors);
    free(gpu->indices.items);
    free(gpu->draws.items);
    free(gpu);
}

// Points a vertex attribute into the mesh's buffer, or disables it if `view` is empty.
static void bind_attribute(const gpu_mesh *gpu, GLuint attribute, sunder_view view)
{
    static const GLint WIDTHS[ATTRIBUTE_COUNT] = {3, 3, 2, 4, 1, 4, 4, 4, 4, 3};
    if (!view.data) {
        glDisableVertexAttribArray(attribute);
        return;
    }
    const void *offset =
        (const void *)((uintptr_t)view.data - (uintptr_t)gpu->base); // NOLINT(performance-no-int-to-ptr)
    glEnableVertexAttribArray(attribute);
    if (attribute == BONE)
        glVertexAttribIPointer(attribute, 1, GL_UNSIGNED_INT, (GLsizei)view.stride, offset);
    else
        glVertexAttribPointer(attribute, WIDTHS[attribute], GL_FLOAT, GL_FALSE, (GLsizei)view.stride, offset);
}

static void set_indices(const draw_instance *instance, const uint32_t *indices, uint32_t count)
{
    glBindVertexArray(instance->vertex_array);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, instance->indices);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *indices), indices, GL_DYNAMIC_DRAW);
}

draw_instance *instance_create(gpu_mesh *gpu, uint32_t bone_count, dvec3 origin)
{
    draw_instance *instance = xcalloc(1, sizeof *instance);
    *instance = (draw_instance){gpu, origin, .bones = xcalloc(bone_count, sizeof *instance->bones),
                                .bone_count = bone_count};
    for (uint32_t i = 0; gpu->interior_colors && i < bone_count; i++)
        store3(instance->bones[i][4], to_dvec3(gpu->interior_colors[i]));
    glGenVertexArrays(1, &instance->vertex_array);
    glGenBuffers(1, &instance->indices);
    glGenBuffers(1, &instance->bone_buffer);
    glGenTextures(1, &instance->bone_texture);
    set_indices(instance, gpu->indices.items, gpu->indices.count);
    glBindBuffer(GL_ARRAY_BUFFER, gpu->vertices);
    for (GLuint attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        bind_attribute(gpu, attribute, gpu->attributes[attribute]);
    return instance;
}

void instance_destroy(draw_instance *instance)
{
    if (!instance)
        return;
    glDeleteVertexArrays(1, &instance->vertex_array);
    glDeleteBuffers(1, &instance->indices);
    glDeleteBuffers(1, &instance->bone_buffer);
    glDeleteTextures(1, &instance->bone_texture);
    free(instance->bones);
    free(instance);
}

void instance_set_drawing(draw_instance *instance, const sunder_drawing *drawing)
{
    const sunder_drawing_info *info = sunder_drawing_get_info(drawing);
    if (info != instance->drawing || info->version != instance->version)
        set_indices(instance, info->indices, info->index_count);
    instance->drawing = info;
    instance->version = info->version;
}

void instance_set_sections(draw_instance *instance, const uint32_t *indices, const sunder_section *sections,
                           uint32_t count)
{
    uint32_t end = instance->mesh->draws.count = 0;
    for (const sunder_section *at = sections; at < sections + count; at++) {
        APPEND(instance->mesh->draws,
               (sunder_draw){at->render_material, 0, at->first_index, at->index_count});
        end = max_u32(end, at->first_index + at->index_count);
    }
    set_indices(instance, indices, end);
}

void instance_set_wounds(draw_instance *instance, const sunder_wound_shape *wounds, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        instance->wounds[i] = wounds[i];
    instance->wound_count = count;
}

static void bind_wounds(const draw_instance *instance, GLuint program)
{
    glUniform1i(glGetUniformLocation(program, "sunder_wound_count"), (GLint)instance->wound_count);
    if (!instance->wound_count)
        return;
    glUniform4fv(glGetUniformLocation(program, "sunder_wounds"),
                 (GLsizei)(instance->wound_count * sizeof *instance->wounds / sizeof(float[4])),
                 (const float *)instance->wounds);
    const sunder_character_asset_desc *settings = instance->mesh->materials.settings;
    const gpu_material *muscle =
        get_material(&instance->mesh->materials, &(sunder_draw){.render_material = SUNDER_INTERIOR});
    glActiveTexture(GL_TEXTURE0 + UNIT_INTERIOR);
    glBindTexture(GL_TEXTURE_2D, muscle->maps[MAP_COLOR]);
    glUniform1i(glGetUniformLocation(program, "sunder_is_machine"),
                settings->interior == SUNDER_INTERIOR_MACHINE);
    glUniform1i(glGetUniformLocation(program, "has_interior_map"), muscle->maps[MAP_COLOR] != 0);
    glUniform3fv(glGetUniformLocation(program, "interior_color"), 1, muscle->look.color);
    glUniform3fv(glGetUniformLocation(program, "core_color"), 1, settings->core_color);
}

void instance_set_bone(draw_instance *instance, uint32_t bone, const double columns[16])
{
    const double *before = instance->mesh->placement;
    affine mapping = affine_from_doubles(columns);
    dvec3 at = sub(affine_point(&mapping, (dvec3){before[12], before[13], before[14]}), instance->origin);
    const double offset[3] = {at.x, at.y, at.z};
    for (int i = 0; i < 12; i++)
        instance->bones[bone][i / 4][i % 4] =
            (float)(i % 4 == 3 ? offset[i / 4] : columns[4 * (i % 4) + i / 4]);
    instance->bones_changed = true;
}

void instance_set_transforms(draw_instance *instance, const sunder_transform *transforms)
{
    for (uint32_t i = 0; i < instance->bone_count; i++) {
        double columns[16];
        sunder_transform_matrix(&transforms[i], columns);
        instance_set_bone(instance, i, columns);
    }
}

void instance_set_tint(draw_instance *instance, uint32_t bone, const float color[4])
{
    memcpy(instance->bones[bone][3], color, sizeof instance->bones[bone][3]);
    instance->bones_changed = true;
}

static shader_variant choose_variant(const draw_instance *instance, const gpu_material *material)
{
    bool is_full =
        instance->wound_count || instance->mesh->attributes[WEIGHTS].data || material->look.alpha_cutoff > 0;
    for (int i = 0; i < MAP_COUNT; i++)
        is_full |= material->maps[i] != 0;
    return material->look.blended  ? VARIANT_BLENDED
           : is_full               ? VARIANT_FULL
           : material->snow[0] > 0 ? VARIANT_SNOW
                                   : VARIANT_PLAIN;
}

// Binds the instance's vertex array, bones and wounds. Uploads the bones if they have changed.
static void bind_instance(draw_instance *instance, GLuint program)
{
    const gpu_mesh *gpu = instance->mesh;
    glBindVertexArray(instance->vertex_array);
    glActiveTexture(GL_TEXTURE0 + UNIT_BONES);
    glBindTexture(GL_TEXTURE_BUFFER, instance->bone_texture);
    if (instance->bones_changed) {
        glBindBuffer(GL_TEXTURE_BUFFER, instance->bone_buffer);
        glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)(instance->bone_count * sizeof *instance->bones),
                     instance->bones, GL_STREAM_DRAW);
        glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, instance->bone_buffer);
        instance->bones_changed = false;
    }
    bind_wounds(instance, program);
    glVertexAttrib4f(COLOR, 1, 1, 1, 1);
    glVertexAttribI4ui(BONE, 0, 0, 0, 0);
    glUniform1i(glGetUniformLocation(program, "skinned"), gpu->attributes[WEIGHTS].data != NULL);
    glBindBuffer(GL_ARRAY_BUFFER, gpu->vertices);
}

void instance_draw(draw_instance *instance, unsigned program, shader_variant wanted)
{
    gpu_mesh *gpu = instance->mesh;
    material_cache *materials = gpu->shared_materials ? gpu->shared_materials : &gpu->materials;
    const sunder_draw *draws = instance->drawing ? instance->drawing->draws : gpu->draws.items;
    for (uint32_t i = 0; i < (instance->drawing ? instance->drawing->draw_count : gpu->draws.count); i++) {
        const gpu_material *material = draws[i].index_count ? get_material(materials, &draws[i]) : NULL;
        if (!material || choose_variant(instance, material) != wanted)
            continue;
        bind_instance(instance, program);
        material = get_material(materials, &draws[i]); // Binding wounds may have moved it.
        bind_material(material, program);
        // Chunks are closed, so back faces can be culled where nothing shows through them.
        if (instance->drawing && (wanted == VARIANT_PLAIN || (wanted == VARIANT_FULL && material->is_tinted)))
            glEnable(GL_CULL_FACE);
        bind_attribute(gpu, UV, gpu->uvs[material->look.uv_set]);
        glDrawElements(
            GL_TRIANGLES, (GLsizei)draws[i].index_count, GL_UNSIGNED_INT,
            (const void *)(draws[i].first_index * sizeof(uint32_t))); // NOLINT(performance-no-int-to-ptr)
        glDisable(GL_CULL_FACE);
    }
}
