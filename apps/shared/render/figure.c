#include "shared/render/figure.h"

#include "shared/render/surface.h"

// As in shaders/mesh.vert.
enum {
    POSITION,
    NORMAL,
    UV,
    COLOR,
    BONE,
    JOINTS,
    WEIGHTS = JOINTS + 2,
    REST = WEIGHTS + 2,
    INPUT_COUNT
};

typedef struct vertex {
    float position[3], normal[3], uv[2], color[4], joints[2][4], weights[2][4];
    uint32_t bone;
} vertex;

struct figure {
    GLuint vertices;
    const char *base; // Where the views below pointed when the vertices were uploaded.
    sunder_view inputs[INPUT_COUNT], uvs[SUNDER_MAX_UV_SETS];
    double placement[16];   // Before the bones.
    LIST(uint32_t) indices; // Unless a drawing gives them.
    LIST(sunder_draw) draws;
    wardrobe looks;
};

struct puppet {
    figure *shared;
    dvec3 origin;
    GLuint layout, indices, bone_buffer, bone_texture;
    float (*bones)[4][4]; // Three rows and a tint.
    uint32_t bone_count, version;
    bool moved;
    const sunder_drawing_info *drawing;
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    uint32_t wound_count;
};

static figure *new_figure(const sunder_breakable *breakable, const sunder_model *model)
{
    figure *made = zeroed(1, sizeof *made);
    made->looks = (wardrobe){.breakable = breakable, .model = model};
    memcpy(made->placement, sunder_mesh_default().transform, sizeof made->placement);
    return made;
}

static void upload(figure *made, const void *vertices, size_t bytes)
{
    made->base = vertices;
    glGenBuffers(1, &made->vertices);
    glBindBuffer(GL_ARRAY_BUFFER, made->vertices);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, vertices, GL_STATIC_DRAW);
}

figure *figure_of_drawable(const sunder_drawable *drawable, const sunder_breakable *breakable,
                           const sunder_model *model)
{
    const sunder_drawable_info *info = sunder_drawable_get_info(drawable);
    figure *made = new_figure(breakable, model);
    upload(made, info->vertices, (size_t)info->vertex_count * info->vertex_stride);
    made->inputs[POSITION] = info->mesh->positions;
    made->inputs[NORMAL] = info->mesh->normals;
    made->inputs[COLOR] = info->mesh->colors[0];
    made->inputs[BONE] = info->chunks;
    memcpy(made->uvs, info->mesh->uvs, sizeof made->uvs);
    memcpy(made->placement, info->mesh->transform, sizeof made->placement);
    return made;
}

figure *figure_of_mesh(const sunder_mesh *mesh, const sunder_model *model,
                       const sunder_character_asset_desc *settings)
{
    figure *made = new_figure(NULL, model);
    made->looks.settings = settings;
    sunder_view *views[4 + SUNDER_MAX_UV_SETS] = {&made->inputs[POSITION], &made->inputs[NORMAL],
                                                  &made->inputs[REST], &made->inputs[COLOR]};
    made->inputs[POSITION] = made->inputs[REST] = mesh->positions;
    made->inputs[NORMAL] = mesh->normals;
    made->inputs[COLOR] = mesh->colors[0];
    for (int set = 0; set < SUNDER_MAX_UV_SETS; set++)
        *(views[4 + set] = &made->uvs[set]) = mesh->uvs[set];
    char *block = zeroed(mesh->vertex_count, (13 + 2 * SUNDER_MAX_UV_SETS) * sizeof(float)), *end = block;
    for (size_t i = 0; i < 4 + SUNDER_MAX_UV_SETS; i++) {
        if (!views[i]->data)
            continue;
        views[i]->data = memcpy(end, views[i]->data, mesh->vertex_count * views[i]->stride);
        end += mesh->vertex_count * views[i]->stride;
    }
    upload(made, block, (size_t)(end - block));
    free(block);
    return made;
}

figure *figure_of_snow(const sunder_mesh *mesh, const sunder_substance *substance)
{
    figure *made = new_figure(NULL, NULL);
    made->looks.substance = substance;
    upload(made, mesh->positions.data, mesh->vertex_count * mesh->positions.stride);
    made->inputs[POSITION] = mesh->positions;
    made->inputs[NORMAL] = mesh->normals;
    made->inputs[COLOR] = mesh->colors[0];
    memcpy(made->placement, mesh->transform, sizeof made->placement);
    return made;
}

void figure_move(figure *own, const sunder_vec3 *positions, const sunder_vec3 *normals, uint32_t count)
{
    GLsizeiptr bytes = (GLsizeiptr)(count * sizeof *positions);
    glBindBuffer(GL_ARRAY_BUFFER, own->vertices);
    glBufferSubData(GL_ARRAY_BUFFER, 0, bytes, positions);
    glBufferSubData(GL_ARRAY_BUFFER, bytes, bytes, normals);
}

void figure_rest(figure *own, const sunder_vec3 *positions, uint32_t count)
{
    GLsizeiptr bytes = (GLsizeiptr)(count * sizeof *positions);
    glBindBuffer(GL_ARRAY_BUFFER, own->vertices);
    glBufferSubData(GL_ARRAY_BUFFER, 2 * bytes, bytes, positions);
}

typedef LIST(vertex) vertex_list;

static void upload_list(figure *made, vertex_list *list, bool skinned)
{
    APPEND(*list, (vertex){0});
    const vertex *first = list->items;
    upload(made, first, list->count * sizeof *first);
    const void *const starts[REST] = {first->position,  first->normal,     NULL,
                                      first->color,     &first->bone,      first->joints[0],
                                      first->joints[1], first->weights[0], first->weights[1]};
    for (int i = 0; i < (skinned ? REST : JOINTS); i++)
        made->inputs[i] = (sunder_view){starts[i], sizeof *first};
    for (int set = 0; set < SUNDER_MAX_UV_SETS; set++)
        made->uvs[set] = (sunder_view){first->uv, sizeof *first};
    free(list->items);
}

static void add_mesh(figure *made, vertex_list *vertices, const sunder_played_mesh *played, uint32_t uv_set)
{
    const sunder_mesh *mesh = played->mesh;
    for (uint32_t i = 0; i < mesh->index_count; i++)
        APPEND(made->indices, vertices->count + (mesh->indices ? ((const uint32_t *)mesh->indices)[i] : i));
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        vertex next = {.color = {1, 1, 1, 1}, .bone = played->first_matrix};
        read_attribute(mesh->positions, i, next.position, 3);
        read_attribute(mesh->normals, i, next.normal, 3);
        read_attribute(mesh->uvs[uv_set], i, next.uv, 2);
        read_attribute(mesh->colors[0], i, next.color, 4);
        for (int set = 0; set < 2; set++) {
            read_attribute(played->joints[set], i, next.joints[set], 4);
            read_attribute(played->weights[set], i, next.weights[set], 4);
        }
        APPEND(*vertices, next);
    }
}

figure *figure_of_player(const sunder_player *player, const sunder_model *model)
{
    figure *made = new_figure(NULL, model);
    const sunder_model_info *info = sunder_model_get_info(model);
    const sunder_played_mesh *played;
    vertex_list vertices = {0};
    for (uint32_t material = 0; material <= info->material_count; material++) {
        sunder_draw draw = {material, 0, made->indices.count, 0};
        sunder_look look = sunder_look_default();
        sunder_model_get_look(model, material, &look);
        for (uint32_t i = 0; (played = sunder_player_get_mesh(player, i)); i++)
            if (played->mesh->render_material == material)
                add_mesh(made, &vertices, played, look.uv_set);
        draw.index_count = made->indices.count - draw.first_index;
        APPEND(made->draws, draw);
    }
    upload_list(made, &vertices, info->skin_count > 0);
    return made;
}

void index_color(uint32_t index, float saturation, float alpha, float color[4])
{
    for (int i = 0; i < 3; i++)
        color[i] = 0.4f + saturation * cosf(2.4f * (float)index + 2.1f * (float)i);
    color[3] = alpha;
}

figure *figure_of_colliders(const sunder_breakable *breakable)
{
    figure *made = new_figure(NULL, NULL);
    dvec3 origin = sunder_breakable_get_chunk(breakable, 0)->centre;
    vertex_list vertices = {0};
    const sunder_chunk *chunk;
    for (uint32_t i = 0; (chunk = sunder_breakable_get_chunk(breakable, i)); i++) {
        for (uint32_t k = chunk->first_collider; k < chunk->first_collider + chunk->collider_count; k++) {
            const sunder_collider *hull = sunder_breakable_get_collider(breakable, k);

            for (uint32_t corner = 0; corner < hull->index_count; corner++) {
                dvec3 p = add(sub(chunk->centre, origin), to_dvec3(hull->vertices[hull->indices[corner]]));
                APPEND(made->indices, vertices.count);
                vertex next = {.bone = i};
                store3(next.position, p);
                index_color(k, 0.3f, 1, next.color);
                APPEND(vertices, next);
            }
        }
    }
    APPEND(made->draws, (sunder_draw){0, 0, 0, made->indices.count});
    memcpy(&made->placement[12], &origin, sizeof origin);
    upload_list(made, &vertices, false);
    return made;
}

void figure_set_interiors(figure *own, const sunder_texture *pictures)
{
    own->looks.interiors = pictures;
}

void figure_take_textures(figure *own, figure *elder)
{
    for (uint32_t i = 0; i < elder->looks.textures.count; i++)
        APPEND(own->looks.textures, elder->looks.textures.items[i]);
    elder->looks.textures.count = 0;
}

void figure_destroy(figure *shared)
{
    if (!shared)
        return;
    glDeleteBuffers(1, &shared->vertices);
    wardrobe_free(&shared->looks);
    free(shared->indices.items);
    free(shared->draws.items);
    free(shared);
}

static void point_input(const figure *shared, GLuint input, sunder_view view)
{
    static const GLint WIDTHS[INPUT_COUNT] = {3, 3, 2, 4, 1, 4, 4, 4, 4, 3};
    if (!view.data) {
        glDisableVertexAttribArray(input);
        return;
    }
    const void *offset =
        (const void *)((uintptr_t)view.data - (uintptr_t)shared->base); // NOLINT(performance-no-int-to-ptr)
    glEnableVertexAttribArray(input);
    if (input == BONE)
        glVertexAttribIPointer(input, 1, GL_UNSIGNED_INT, (GLsizei)view.stride, offset);
    else
        glVertexAttribPointer(input, WIDTHS[input], GL_FLOAT, GL_FALSE, (GLsizei)view.stride, offset);
}

static void set_indices(const puppet *own, const uint32_t *indices, uint32_t count)
{
    glBindVertexArray(own->layout);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, own->indices);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *indices), indices, GL_DYNAMIC_DRAW);
}

puppet *puppet_create(figure *shared, uint32_t bone_count, dvec3 origin)
{
    puppet *own = zeroed(1, sizeof *own);
    *own =
        (puppet){shared, origin, .bones = zeroed(bone_count, sizeof *own->bones), .bone_count = bone_count};
    glGenVertexArrays(1, &own->layout);
    glGenBuffers(1, &own->indices);
    glGenBuffers(1, &own->bone_buffer);
    glGenTextures(1, &own->bone_texture);
    set_indices(own, shared->indices.items, shared->indices.count);
    glBindBuffer(GL_ARRAY_BUFFER, shared->vertices);
    for (GLuint input = 0; input < INPUT_COUNT; input++)
        point_input(shared, input, shared->inputs[input]);
    return own;
}

void puppet_destroy(puppet *own)
{
    if (!own)
        return;
    glDeleteVertexArrays(1, &own->layout);
    glDeleteBuffers(1, &own->indices);
    glDeleteBuffers(1, &own->bone_buffer);
    glDeleteTextures(1, &own->bone_texture);
    free(own->bones);
    free(own);
}

void puppet_show(puppet *own, const sunder_drawing *drawing)
{
    const sunder_drawing_info *info = sunder_drawing_get_info(drawing);
    if (info != own->drawing || info->version != own->version)
        set_indices(own, info->indices, info->index_count);
    own->drawing = info;
    own->version = info->version;
}

void puppet_show_sections(puppet *own, const uint32_t *indices, const sunder_section *sections,
                          uint32_t count)
{
    uint32_t end = own->shared->draws.count = 0;
    for (const sunder_section *at = sections; at < sections + count; at++) {
        APPEND(own->shared->draws, (sunder_draw){at->render_material, 0, at->first_index, at->index_count});
        end = at->first_index + at->index_count > end ? at->first_index + at->index_count : end;
    }
    set_indices(own, indices, end);
}

void puppet_wound(puppet *own, const sunder_wound_shape *wounds, uint32_t count)
{
    for (own->wound_count = 0; own->wound_count < count; own->wound_count++)
        own->wounds[own->wound_count] = wounds[own->wound_count];
}

static void use_wounds(const puppet *own, GLuint program)
{
    glUniform1i(glGetUniformLocation(program, "wound_count"), (GLint)own->wound_count);
    if (!own->wound_count)
        return;
    glUniform4fv(glGetUniformLocation(program, "wounds"),
                 (GLsizei)(own->wound_count * sizeof *own->wounds / sizeof(float[4])),
                 (const float *)own->wounds);
    glUniform3fv(glGetUniformLocation(program, "interior_color"), 1,
                 own->shared->looks.settings->interior_color);
    glUniform3fv(glGetUniformLocation(program, "core_color"), 1, own->shared->looks.settings->core_color);
}

void puppet_set_bone(puppet *own, uint32_t bone, const double matrix[16])
{
    const double *before = own->shared->placement;
    affine mapping = affine_from_doubles(matrix);
    dvec3 at = sub(affine_point(&mapping, (dvec3){before[12], before[13], before[14]}), own->origin);
    const double offset[3] = {at.x, at.y, at.z};
    for (int i = 0; i < 12; i++)
        own->bones[bone][i / 4][i % 4] = (float)(i % 4 == 3 ? offset[i / 4] : matrix[4 * (i % 4) + i / 4]);
    own->moved = true;
}

void puppet_set_chunks(puppet *own, const sunder_transform *transforms)
{
    for (uint32_t i = 0; i < own->bone_count; i++) {
        double matrix[16];
        sunder_transform_matrix(&transforms[i], matrix);
        puppet_set_bone(own, i, matrix);
    }
}

void puppet_tint(puppet *own, uint32_t bone, const float color[4])
{
    memcpy(own->bones[bone][3], color, sizeof own->bones[bone][3]);
    own->moved = true;
}

static finish finish_of(const puppet *own, const surface *look)
{
    bool is_full = own->wound_count || own->shared->inputs[WEIGHTS].data || look->look.alpha_cutoff > 0;
    for (int i = 0; i < MAP_COUNT; i++)
        is_full |= look->maps[i] != 0;
    return look->look.blended  ? FINISH_BLENDED
           : is_full           ? FINISH_FULL
           : look->snow[0] > 0 ? FINISH_SNOW
                               : FINISH_PLAIN;
}

static void use_puppet(puppet *own, GLuint program)
{
    const figure *shared = own->shared;
    glBindVertexArray(own->layout);
    glActiveTexture(GL_TEXTURE0 + UNIT_BONES);
    glBindTexture(GL_TEXTURE_BUFFER, own->bone_texture);
    if (own->moved) {
        glBindBuffer(GL_TEXTURE_BUFFER, own->bone_buffer);
        glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)(own->bone_count * sizeof *own->bones), own->bones,
                     GL_STREAM_DRAW);
        glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, own->bone_buffer);
        own->moved = false;
    }
    use_wounds(own, program);
    glVertexAttrib4f(COLOR, 1, 1, 1, 1);
    glVertexAttribI4ui(BONE, 0, 0, 0, 0);
    glUniform1i(glGetUniformLocation(program, "skinned"), shared->inputs[WEIGHTS].data != NULL);
    glBindBuffer(GL_ARRAY_BUFFER, shared->vertices);
}

void puppet_draw(puppet *own, unsigned program, finish wanted)
{
    figure *shared = own->shared;
    const sunder_draw *draws = own->drawing ? own->drawing->draws : shared->draws.items;
    for (uint32_t i = 0; i < (own->drawing ? own->drawing->draw_count : shared->draws.count); i++) {
        const surface *look = draws[i].index_count ? surface_for(&shared->looks, &draws[i]) : NULL;
        if (!look || finish_of(own, look) != wanted)
            continue;
        use_puppet(own, program);
        surface_use(look, program);
        // Chunks are closed, and nothing shows through a plain one.
        if (own->drawing && wanted == FINISH_PLAIN)
            glEnable(GL_CULL_FACE);
        point_input(shared, UV, shared->uvs[look->look.uv_set]);
        glDrawElements(
            GL_TRIANGLES, (GLsizei)draws[i].index_count, GL_UNSIGNED_INT,
            (const void *)(draws[i].first_index * sizeof(uint32_t))); // NOLINT(performance-no-int-to-ptr)
        glDisable(GL_CULL_FACE);
    }
}
