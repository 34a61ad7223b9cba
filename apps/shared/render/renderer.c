#include "shared/render/renderer.h"

#include "shaders.h"
#include "shared/render/surface.h"

enum {
    SHADOW_SIDE = 2048,
    SAMPLES = 4,
    NOISE_SIDE = 32,
    FLAKES = 9000
};

// The first two are each followed by one for every other opaque finish.
enum {
    PROGRAM_DEPTH,
    PROGRAM_MESH = PROGRAM_DEPTH + FINISH_BLENDED,
    PROGRAM_GROUND_DEPTH = PROGRAM_MESH + FINISH_BLENDED,
    PROGRAM_BACKDROP,
    PROGRAM_OCCLUSION,
    PROGRAM_LINES,
    PROGRAM_FLAKES,
    PROGRAM_PUFFS,
    PROGRAM_COUNT
};

// Each of the first three draws into the texture of one unit.
enum {
    TARGET_SHADOW,
    TARGET_DEPTH,
    TARGET_OCCLUSION,
    TARGET_SAMPLED,
    TARGET_RESOLVED,
    TARGET_COUNT
};

struct renderer {
    GLuint programs[PROGRAM_COUNT], targets[TARGET_COUNT];
    GLuint textures[4]; // From UNIT_SHADOW on.
    GLuint buffers[3];  // Sampled colour and depth, and resolved colour.
    GLuint layout, line_buffer;
    int width, height;
    bool is_draft;
};

void frame_aim(frame *shot, sunder_box bounds, const camera *view)
{
    shot->view = view ? *view : camera_framing(bounds, (double)shot->width / shot->height);
    shot->origin = box_centre(bounds);
    shot->radius = box_radius(bounds);
    shot->ground = bounds.min.y;
    dvec3 back = sub(shot->view.eye, shot->view.target);
    double heading = atan2(back.x, back.z) - 0.95;
    shot->sun = normalize((dvec3){sin(heading), 0.8, cos(heading)});
}

void frame_cover(frame *shot, const float color[3])
{
    memcpy(shot->cover, (float[]){color[0], color[1], color[2], 1}, sizeof shot->cover);
    shot->sun = normalize(add_scaled(normalize((dvec3){shot->sun.x, 0, shot->sun.z}), (dvec3){0, 1, 0}, 0.5));
}

static sunder_result make_program(sunder_context *context, const char *vertex, const char *fragment,
                                  finish kind, GLuint *program)
{
    static const char *const CONSTANTS[FINISH_BLENDED] = {"const bool FULL = false, SNOW = false;\n",
                                                          "const bool FULL = false, SNOW = true;\n",
                                                          "const bool FULL = true, SNOW = false;\n"};
    static const char *const SAMPLERS[UNIT_COUNT] = {"color_map",  "emissive_map",  "metal_rough_map",
                                                     "normal_map", "bones",         "shadow_map",
                                                     "depth_map",  "occlusion_map", "noise_map"};
    char message[800] = "a shader does not compile: ";
    size_t used = strlen(message);
    GLint good = 0;
    *program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 6,
                       (const char *[]){SHADER_frame_glsl, CONSTANTS[kind], i ? SHADER_light_glsl : "",
                                        i ? SHADER_snow_glsl : "", i ? SHADER_wounds_glsl : "",
                                        i ? fragment : vertex},
                       NULL);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &good);
        glGetShaderInfoLog(shader, (GLsizei)(sizeof message - used), NULL, message + used);
        glAttachShader(*program, shader);
        glDeleteShader(shader);
        if (!good)
            return sunder_context_fail(context, SUNDER_FILE_ERROR, message);
    }
    glLinkProgram(*program);
    glGetProgramiv(*program, GL_LINK_STATUS, &good);
    glGetProgramInfoLog(*program, (GLsizei)(sizeof message - used), NULL, message + used);
    glUseProgram(*program);
    for (int i = 0; good && i < UNIT_COUNT; i++)
        glUniform1i(glGetUniformLocation(*program, SAMPLERS[i]), i);
    return good ? SUNDER_OK : sunder_context_fail(context, SUNDER_FILE_ERROR, message);
}

static void make_noise(const renderer *painter)
{
    static uint8_t values[NOISE_SIDE * NOISE_SIDE * NOISE_SIDE];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof values; i++)
        values[i] = (uint8_t)((state = state * 1664525u + 1013904223u) >> 24);
    glActiveTexture(GL_TEXTURE0 + UNIT_NOISE);
    glBindTexture(GL_TEXTURE_3D, painter->textures[UNIT_NOISE - UNIT_SHADOW]);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_R8, NOISE_SIDE, NOISE_SIDE, NOISE_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE,
                 values);
    glGenerateMipmap(GL_TEXTURE_3D);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
}

static void size_texture(const renderer *painter, int target, int width, int height)
{
    bool depth = target != TARGET_OCCLUSION;
    glActiveTexture((GLenum)(GL_TEXTURE0 + UNIT_SHADOW + target));
    glBindTexture(GL_TEXTURE_2D, painter->textures[target]);
    glTexImage2D(GL_TEXTURE_2D, 0, depth ? GL_DEPTH_COMPONENT32F : GL_R8, width, height, 0,
                 depth ? GL_DEPTH_COMPONENT : GL_RED, GL_FLOAT, NULL);
    for (int i = 0; i < 2; i++) {
        glTexParameteri(GL_TEXTURE_2D, i ? GL_TEXTURE_MAG_FILTER : GL_TEXTURE_MIN_FILTER,
                        target == TARGET_DEPTH ? GL_NEAREST : GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, i ? GL_TEXTURE_WRAP_S : GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    }
    if (target == TARGET_SHADOW)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindFramebuffer(GL_FRAMEBUFFER, painter->targets[target]);
    glFramebufferTexture2D(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                           painter->textures[target], 0);
    glDrawBuffer(depth ? GL_NONE : GL_COLOR_ATTACHMENT0);
    glReadBuffer(GL_NONE);
}

static int shadow_side(const renderer *painter)
{
    return painter->is_draft ? SHADOW_SIDE / 2 : SHADOW_SIDE;
}

static void resize(renderer *painter, int width, int height, bool is_draft)
{
    painter->is_draft = is_draft;
    size_texture(painter, TARGET_SHADOW, shadow_side(painter), shadow_side(painter));
    painter->width = width;
    painter->height = height;
    size_texture(painter, TARGET_DEPTH, width, height);
    size_texture(painter, TARGET_OCCLUSION, width, height);
    for (int i = 0; i < 3; i++) {
        glBindFramebuffer(GL_FRAMEBUFFER, painter->targets[i < 2 ? TARGET_SAMPLED : TARGET_RESOLVED]);
        glBindRenderbuffer(GL_RENDERBUFFER, painter->buffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, i < 2 && !is_draft ? SAMPLES : 0,
                                         i == 1 ? GL_DEPTH_COMPONENT32F : GL_RGBA8, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i == 1 ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, painter->buffers[i]);
    }
}

sunder_result renderer_create(sunder_context *context, renderer **made)
{
    const char *const sources[PROGRAM_COUNT][2] = {
        [PROGRAM_GROUND_DEPTH] = {SHADER_backdrop_vert, "void main() {}"},
        {SHADER_backdrop_vert, SHADER_backdrop_frag},
        {SHADER_screen_vert, SHADER_occlusion_frag},
        {SHADER_lines_vert, SHADER_lines_frag},
        {SHADER_flakes_vert, SHADER_flakes_frag},
        {SHADER_puffs_vert, SHADER_puffs_frag}};
    renderer *painter = *made = zeroed(1, sizeof *painter);
    for (finish kind = FINISH_PLAIN; kind < FINISH_BLENDED; kind++) {
        TRY(make_program(context, SHADER_mesh_vert, SHADER_depth_frag, kind,
                         &painter->programs[PROGRAM_DEPTH + kind]));
        TRY(make_program(context, SHADER_mesh_vert, SHADER_mesh_frag, kind,
                         &painter->programs[PROGRAM_MESH + kind]));
    }
    for (int i = PROGRAM_GROUND_DEPTH; i < PROGRAM_COUNT; i++)
        TRY(make_program(context, sources[i][0], sources[i][1], FINISH_FULL, &painter->programs[i]));
    glGenFramebuffers(TARGET_COUNT, painter->targets);
    glGenTextures(COUNT_OF(painter->textures), painter->textures);
    glGenRenderbuffers(COUNT_OF(painter->buffers), painter->buffers);
    glGenVertexArrays(1, &painter->layout);
    glGenBuffers(1, &painter->line_buffer);
    make_noise(painter);
    return SUNDER_OK;
}

// What it made on the GPU goes with the display.
void renderer_destroy(renderer *painter)
{
    free(painter);
}

static void set_vector(GLuint program, const char *name, dvec3 v)
{
    glUniform3f(glGetUniformLocation(program, name), (float)v.x, (float)v.y, (float)v.z);
}

static void set_axes(GLuint program, const char *name, dvec3 back)
{
    camera_axes axes = axes_towards(back);
    const sunder_vec3 values[3] = {to_vec3(axes.right), to_vec3(axes.up), to_vec3(axes.back)};
    glUniformMatrix3fv(glGetUniformLocation(program, name), 1, GL_FALSE, (const float *)values);
}

// Gives a program all that shaders/frame.glsl declares.
static GLuint use(const renderer *painter, int which, const frame *shot, bool from_sun)
{
    GLuint program = painter->programs[which];
    dvec3 back = sub(shot->view.eye, shot->view.target);
    glUseProgram(program);
    set_vector(program, "eye", sub(shot->view.eye, shot->origin));
    set_axes(program, "camera_axes", back);
    set_axes(program, "sun_axes", length(shot->air.sun) > 0 ? shot->air.sun : shot->sun);
    glUniform1f(glGetUniformLocation(program, "visibility"), (float)shot->air.visibility);
    set_vector(program, "lens", (dvec3){LENS * shot->width / shot->height, LENS, 0.02 * length(back)});
    glUniform2f(glGetUniformLocation(program, "viewport"), (float)shot->width, (float)shot->height);
    glUniform1f(glGetUniformLocation(program, "radius"), (float)shot->radius);
    glUniform1f(glGetUniformLocation(program, "ground"),
                (float)(shot->ground - shot->origin.y - 2e-4 * shot->radius));
    glUniform4fv(glGetUniformLocation(program, "cover"), 1, shot->cover);
    glUniform1i(glGetUniformLocation(program, "from_sun"), from_sun);
    return program;
}

static void draw_puppets(GLuint program, const frame *shot, finish kind)
{
    glUniform1i(glGetUniformLocation(program, "blended"), kind == FINISH_BLENDED);
    for (uint32_t i = 0; i < shot->puppets.count; i++)
        puppet_draw(shot->puppets.items[i], program, kind);
}

static void draw_opaque(const renderer *painter, int first_program, const frame *shot, bool from_sun)
{
    for (finish kind = FINISH_PLAIN; kind < FINISH_BLENDED; kind++)
        draw_puppets(use(painter, first_program + (int)kind, shot, from_sun), shot, kind);
}

static void fill_screen(const renderer *painter, int which, const frame *shot)
{
    use(painter, which, shot, false);
    glBindVertexArray(painter->layout);
    glEnable(GL_DEPTH_CLAMP);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_DEPTH_CLAMP);
}

static void begin_pass(const renderer *painter, int target, int width, int height)
{
    glBindFramebuffer(GL_FRAMEBUFFER, painter->targets[target]);
    glViewport(0, 0, width, height);
    glClear(GL_DEPTH_BUFFER_BIT);
}

static void draw_lines(const renderer *painter, const frame *shot)
{
    GLuint program = use(painter, PROGRAM_LINES, shot, false);
    glBindVertexArray(painter->layout);
    glBindBuffer(GL_ARRAY_BUFFER, painter->line_buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(shot->lines.count * sizeof(line_end)), shot->lines.items,
                 GL_STREAM_DRAW);
    for (GLuint i = 0; i < 2; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(
            i, 3, GL_FLOAT, GL_FALSE, sizeof(line_end),
            (const void *)(i * offsetof(line_end, color))); // NOLINT(performance-no-int-to-ptr)
    }
    for (int hidden = 0; hidden < 2; hidden++) {
        glDepthFunc(hidden ? GL_GREATER : GL_LEQUAL);
        glUniform1f(glGetUniformLocation(program, "opacity"), hidden ? 0.7f : 1);
        glDrawArrays(GL_LINES, 0, (GLsizei)shot->lines.count);
    }
    glDisableVertexAttribArray(0);
    glDisableVertexAttribArray(1);
}

static void draw_flakes(const renderer *painter, const frame *shot)
{
    glUniform1f(glGetUniformLocation(use(painter, PROGRAM_FLAKES, shot, false), "time"), (float)shot->time);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glBindVertexArray(painter->layout);
    glDrawArrays(GL_POINTS, 0, FLAKES);
}

// They are faint and alike enough to need no sorting, but fire goes over smoke.
static void draw_puffs(const renderer *painter, const frame *shot)
{
    GLuint program = use(painter, PROGRAM_PUFFS, shot, false);
    glBindVertexArray(painter->layout);
    glDisable(GL_DEPTH_TEST);
    for (uint32_t i = 0, count = shot->air.puffs.count; i < 2 * count; i++) {
        const puff *own = &shot->air.puffs.items[i < count ? i : i - count];
        if ((own->color[0] > 1) != (i >= count))
            continue;
        sunder_vec3 at = to_vec3(sub(own->centre, shot->origin));
        glUniform4f(glGetUniformLocation(program, "ball"), at.x, at.y, at.z, (float)own->radius);
        glUniform4f(glGetUniformLocation(program, "paint"), own->color[0], own->color[1], own->color[2],
                    own->opacity);
        glUniform2f(glGetUniformLocation(program, "history"), own->seed, (float)(own->age / own->life));
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
    glEnable(GL_DEPTH_TEST);
}

void renderer_draw(renderer *painter, const frame *shot)
{
    int width = shot->width, height = shot->height;
    if (width != painter->width || height != painter->height || shot->is_draft != painter->is_draft)
        resize(painter, width, height, shot->is_draft);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_DEPTH_CLAMP);
    glDepthFunc(GL_LEQUAL);
    begin_pass(painter, TARGET_SHADOW, shadow_side(painter), shadow_side(painter));
    draw_opaque(painter, PROGRAM_DEPTH, shot, true);
    glDisable(GL_DEPTH_CLAMP);

    // Depth goes first, so that only what is seen is shaded.
    begin_pass(painter, TARGET_SAMPLED, width, height);
    draw_opaque(painter, PROGRAM_DEPTH, shot, false);
    fill_screen(painter, PROGRAM_GROUND_DEPTH, shot);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, painter->targets[TARGET_DEPTH]);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
    begin_pass(painter, TARGET_OCCLUSION, width, height);
    fill_screen(painter, PROGRAM_OCCLUSION, shot);

    glBindFramebuffer(GL_FRAMEBUFFER, painter->targets[TARGET_SAMPLED]);
    glDepthMask(GL_FALSE);
    fill_screen(painter, PROGRAM_BACKDROP, shot);
    draw_opaque(painter, PROGRAM_MESH, shot, false);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_puppets(use(painter, PROGRAM_MESH + FINISH_FULL, shot, false), shot, FINISH_BLENDED);
    draw_puffs(painter, shot);
    if (shot->snows)
        draw_flakes(painter, shot);
    if (shot->lines.count)
        draw_lines(painter, shot);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, painter->targets[TARGET_RESOLVED]);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, painter->targets[TARGET_RESOLVED]);
}

void renderer_show_in_window(const renderer *painter)
{
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, painter->width, painter->height, 0, 0, painter->width, painter->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

uint8_t *renderer_read(const renderer *painter)
{
    size_t row = 3 * (size_t)painter->width, rows = (size_t)painter->height;
    uint8_t *pixels = zeroed(2 * rows, row), *upside_down = pixels + rows * row;
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, painter->width, painter->height, GL_RGB, GL_UNSIGNED_BYTE, upside_down);
    for (size_t y = 0; y < rows; y++)
        memcpy(pixels + y * row, upside_down + (rows - 1 - y) * row, row);
    return pixels;
}

sunder_result renderer_save(sunder_context *context, const renderer *painter, const char *path)
{
    uint8_t *pixels = renderer_read(painter);
    sunder_result result =
        sunder_png_export(context, pixels, (uint32_t)painter->width, (uint32_t)painter->height, path);
    free(pixels);
    return result;
}
