// The render passes: shadow map, depth, ambient occlusion, colour, and the resolve.
#include "shared/render/renderer.h"

#include "shaders.h"
#include "shared/render/materials.h"

enum {
    SHADOW_SIDE = 2048,
    SAMPLES = 4,
    NOISE_SIDE = 32,
    FLAKES = 9000
};

// PROGRAM_DEPTH and PROGRAM_MESH each start a run of programs, one for each opaque variant.
enum {
    PROGRAM_DEPTH,
    PROGRAM_MESH = PROGRAM_DEPTH + VARIANT_BLENDED,
    PROGRAM_GROUND_DEPTH = PROGRAM_MESH + VARIANT_BLENDED,
    PROGRAM_BACKDROP,
    PROGRAM_OCCLUSION,
    PROGRAM_LINES,
    PROGRAM_FLAKES,
    PROGRAM_PARTICLES,
    PROGRAM_COUNT
};

// Framebuffers. The first three draw into the textures from UNIT_SHADOW on.
enum {
    TARGET_SHADOW,
    TARGET_DEPTH,
    TARGET_OCCLUSION,
    TARGET_MULTISAMPLED,
    TARGET_RESOLVED,
    TARGET_COUNT
};

struct gl_renderer {
    GLuint programs[PROGRAM_COUNT], targets[TARGET_COUNT];
    GLuint textures[4]; // From UNIT_SHADOW on.
    GLuint buffers[3];  // Multisampled colour and depth, and resolved colour.
    GLuint vertex_array, line_buffer;
    int width, height, shadow_side;
    bool is_draft;
};

void frame_set_camera(render_frame *frame, camera view)
{
    dvec3 back = sub(view.eye, view.target);
    double heading = atan2(back.x, back.z) - 0.95;
    frame->camera = view;
    frame->sun = normalize((dvec3){sin(heading), frame->cover[3] > 0 ? 0.5 : 0.8, cos(heading)});
}

void frame_fit_bounds(render_frame *frame, sunder_box bounds, const camera *view)
{
    frame_set_camera(frame, view ? *view : camera_fit_box(bounds, (double)frame->width / frame->height));
    frame->origin = box_centre(bounds);
    frame->radius = box_radius(bounds);
    frame->ground = bounds.min.y;
}

void frame_set_ground_cover(render_frame *frame, const float color[3])
{
    memcpy(frame->cover, (float[]){color[0], color[1], color[2], 1}, sizeof frame->cover);
    frame_set_camera(frame, frame->camera);
}

// Compiles and links two shaders, each after the shared GLSL files, and assigns the samplers' units.
static sunder_result compile_program(sunder_context *context, const char *vertex, const char *fragment,
                                     shader_variant variant, GLuint *program)
{
    static const char *const CONSTANTS[VARIANT_BLENDED] = {"const bool FULL = false, SNOW = false;\n",
                                                           "const bool FULL = false, SNOW = true;\n",
                                                           "const bool FULL = true, SNOW = false;\n"};
    static const char *const SAMPLERS[UNIT_COUNT] = {
        "color_map", "emissive_map", "metal_rough_map", "normal_map",    "interior_map",
        "bones",     "shadow_map",   "depth_map",       "occlusion_map", "noise_map"};
    char message[800] = "a shader does not compile: ";
    size_t used = strlen(message);
    GLint succeeded = 0;
    *program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 6,
                       (const char *[]){SHADER_frame_glsl, CONSTANTS[variant], i ? SHADER_light_glsl : "",
                                        i ? SHADER_snow_glsl : "", i ? SHADER_wound_surface_gdshaderinc : "",
                                        i ? fragment : vertex},
                       NULL);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
        glGetShaderInfoLog(shader, (GLsizei)(sizeof message - used), NULL, message + used);
        glAttachShader(*program, shader);
        glDeleteShader(shader);
        if (!succeeded)
            return sunder_context_fail(context, SUNDER_FILE_ERROR, message);
    }
    glLinkProgram(*program);
    glGetProgramiv(*program, GL_LINK_STATUS, &succeeded);
    glGetProgramInfoLog(*program, (GLsizei)(sizeof message - used), NULL, message + used);
    glUseProgram(*program);
    for (int i = 0; succeeded && i < UNIT_COUNT; i++)
        glUniform1i(glGetUniformLocation(*program, SAMPLERS[i]), i);
    return succeeded ? SUNDER_OK : sunder_context_fail(context, SUNDER_FILE_ERROR, message);
}

static void create_noise_texture(const gl_renderer *renderer)
{
    static uint8_t values[NOISE_SIDE * NOISE_SIDE * NOISE_SIDE];
    uint32_t state = 1;
    for (size_t i = 0; i < sizeof values; i++)
        values[i] = (uint8_t)((state = state * 1664525u + 1013904223u) >> 24);
    glActiveTexture(GL_TEXTURE0 + UNIT_NOISE);
    glBindTexture(GL_TEXTURE_3D, renderer->textures[UNIT_NOISE - UNIT_SHADOW]);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_R8, NOISE_SIDE, NOISE_SIDE, NOISE_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE,
                 values);
    glGenerateMipmap(GL_TEXTURE_3D);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
}

static void allocate_target_texture(const gl_renderer *renderer, int target, int width, int height)
{
    bool depth = target != TARGET_OCCLUSION;
    glActiveTexture((GLenum)(GL_TEXTURE0 + UNIT_SHADOW + target));
    glBindTexture(GL_TEXTURE_2D, renderer->textures[target]);
    glTexImage2D(GL_TEXTURE_2D, 0, depth ? GL_DEPTH_COMPONENT32F : GL_R8, width, height, 0,
                 depth ? GL_DEPTH_COMPONENT : GL_RED, GL_FLOAT, NULL);
    for (int i = 0; i < 2; i++) {
        glTexParameteri(GL_TEXTURE_2D, i ? GL_TEXTURE_MAG_FILTER : GL_TEXTURE_MIN_FILTER,
                        target == TARGET_DEPTH ? GL_NEAREST : GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, i ? GL_TEXTURE_WRAP_S : GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    }
    if (target == TARGET_SHADOW)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->targets[target]);
    glFramebufferTexture2D(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                           renderer->textures[target], 0);
    glDrawBuffer(depth ? GL_NONE : GL_COLOR_ATTACHMENT0);
    glReadBuffer(GL_NONE);
}

static void resize_targets(gl_renderer *renderer, int width, int height, bool is_draft)
{
    renderer->is_draft = is_draft;
    renderer->shadow_side = is_draft ? SHADOW_SIDE / 2 : SHADOW_SIDE;
    allocate_target_texture(renderer, TARGET_SHADOW, renderer->shadow_side, renderer->shadow_side);
    renderer->width = width;
    renderer->height = height;
    allocate_target_texture(renderer, TARGET_DEPTH, width, height);
    allocate_target_texture(renderer, TARGET_OCCLUSION, width, height);
    for (int i = 0; i < 3; i++) {
        glBindFramebuffer(GL_FRAMEBUFFER, renderer->targets[i < 2 ? TARGET_MULTISAMPLED : TARGET_RESOLVED]);
        glBindRenderbuffer(GL_RENDERBUFFER, renderer->buffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, i < 2 && !is_draft ? SAMPLES : 0,
                                         i == 1 ? GL_DEPTH_COMPONENT32F : GL_RGBA8, width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i == 1 ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, renderer->buffers[i]);
    }
}

sunder_result renderer_create(sunder_context *context, gl_renderer **created)
{
    const char *const sources[PROGRAM_COUNT][2] = {
        [PROGRAM_GROUND_DEPTH] = {SHADER_backdrop_vert, "void main() {}"},
        {SHADER_backdrop_vert, SHADER_backdrop_frag},
        {SHADER_screen_vert, SHADER_occlusion_frag},
        {SHADER_lines_vert, SHADER_lines_frag},
        {SHADER_flakes_vert, SHADER_flakes_frag},
        {SHADER_particles_vert, SHADER_particles_frag}};
    gl_renderer *renderer = *created = xcalloc(1, sizeof *renderer);
    for (shader_variant variant = VARIANT_PLAIN; variant < VARIANT_BLENDED; variant++) {
        TRY(compile_program(context, SHADER_mesh_vert, SHADER_depth_frag, variant,
                            &renderer->programs[PROGRAM_DEPTH + variant]));
        TRY(compile_program(context, SHADER_mesh_vert, SHADER_mesh_frag, variant,
                            &renderer->programs[PROGRAM_MESH + variant]));
    }
    for (int i = PROGRAM_GROUND_DEPTH; i < PROGRAM_COUNT; i++)
        TRY(compile_program(context, sources[i][0], sources[i][1], VARIANT_FULL, &renderer->programs[i]));
    glGenFramebuffers(TARGET_COUNT, renderer->targets);
    glGenTextures(COUNT_OF(renderer->textures), renderer->textures);
    glGenRenderbuffers(COUNT_OF(renderer->buffers), renderer->buffers);
    glGenVertexArrays(1, &renderer->vertex_array);
    glGenBuffers(1, &renderer->line_buffer);
    create_noise_texture(renderer);
    return SUNDER_OK;
}

static void set_vector_uniform(GLuint program, const char *name, dvec3 v)
{
    glUniform3f(glGetUniformLocation(program, name), (float)v.x, (float)v.y, (float)v.z);
}

static void set_axes_uniform(GLuint program, const char *name, dvec3 back)
{
    camera_axes axes = camera_axes_from_back(back);
    const sunder_vec3 values[3] = {to_vec3(axes.right), to_vec3(axes.up), to_vec3(axes.back)};
    glUniformMatrix3fv(glGetUniformLocation(program, name), 1, GL_FALSE, (const float *)values);
}

// Binds a program, sets the uniforms of shaders/frame.glsl, and returns the program.
static GLuint use_program(const gl_renderer *renderer, int program_index, const render_frame *frame,
                          bool from_sun)
{
    GLuint program = renderer->programs[program_index];
    dvec3 back = sub(frame->camera.eye, frame->camera.target);
    glUseProgram(program);
    set_vector_uniform(program, "eye", sub(frame->camera.eye, frame->origin));
    set_axes_uniform(program, "camera_axes", back);
    set_axes_uniform(program, "sun_axes", length(frame->weather.sun) > 0 ? frame->weather.sun : frame->sun);
    glUniform1f(glGetUniformLocation(program, "visibility"), (float)frame->weather.visibility);
    // A target far behind the scene must not push the near plane through it.
    double range = fmin(length(back), length(sub(frame->camera.eye, frame->origin)) + frame->radius);
    dvec3 lens = {TAN_HALF_FOV * frame->width / frame->height, TAN_HALF_FOV, 0.02 * range};
    set_vector_uniform(program, "lens", lens);
    glUniform2f(glGetUniformLocation(program, "viewport"), (float)frame->width, (float)frame->height);
    glUniform1f(glGetUniformLocation(program, "radius"), (float)frame->radius);
    glUniform1f(glGetUniformLocation(program, "ground"),
                (float)(frame->ground - frame->origin.y - 2e-4 * frame->radius));
    glUniform4fv(glGetUniformLocation(program, "cover"), 1, frame->cover);
    glUniform1i(glGetUniformLocation(program, "from_sun"), from_sun);
    return program;
}

static void draw_instances(GLuint program, const render_frame *frame, shader_variant variant)
{
    glUniform1i(glGetUniformLocation(program, "blended"), variant == VARIANT_BLENDED);
    for (uint32_t i = 0; i < frame->instances.count; i++)
        instance_draw(frame->instances.items[i], program, variant);
}

static void draw_opaque(const gl_renderer *renderer, int first_program, const render_frame *frame,
                        bool from_sun)
{
    for (shader_variant variant = VARIANT_PLAIN; variant < VARIANT_BLENDED; variant++)
        draw_instances(use_program(renderer, first_program + (int)variant, frame, from_sun), frame, variant);
}

static void draw_fullscreen(const gl_renderer *renderer, int program_index, const render_frame *frame)
{
    use_program(renderer, program_index, frame, false);
    glBindVertexArray(renderer->vertex_array);
    glEnable(GL_DEPTH_CLAMP);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_DEPTH_CLAMP);
}

static void begin_pass(const gl_renderer *renderer, int target, int width, int height)
{
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->targets[target]);
    glViewport(0, 0, width, height);
    glClear(GL_DEPTH_BUFFER_BIT);
}

static void draw_lines(const gl_renderer *renderer, const render_frame *frame)
{
    GLuint program = use_program(renderer, PROGRAM_LINES, frame, false);
    glBindVertexArray(renderer->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->line_buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(frame->lines.count * sizeof(line_vertex)), frame->lines.items,
                 GL_STREAM_DRAW);
    for (GLuint i = 0; i < 2; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(
            i, 3, GL_FLOAT, GL_FALSE, sizeof(line_vertex),
            (const void *)(i * offsetof(line_vertex, color))); // NOLINT(performance-no-int-to-ptr)
    }
    for (int hidden = 0; hidden < 2; hidden++) {
        glDepthFunc(hidden ? GL_GREATER : GL_LEQUAL);
        glUniform1f(glGetUniformLocation(program, "opacity"), hidden ? 0.7f : 1);
        glDrawArrays(GL_LINES, 0, (GLsizei)frame->lines.count);
    }
    glDisableVertexAttribArray(0);
    glDisableVertexAttribArray(1);
}

static void draw_snowflakes(const gl_renderer *renderer, const render_frame *frame)
{
    glUniform1f(glGetUniformLocation(use_program(renderer, PROGRAM_FLAKES, frame, false), "time"),
                (float)frame->time);
    glEnable(GL_PROGRAM_POINT_SIZE);
    glBindVertexArray(renderer->vertex_array);
    glDrawArrays(GL_POINTS, 0, FLAKES);
}

// Particles are faint and alike enough to need no sorting, but fire is drawn over smoke.
static void draw_particles(const gl_renderer *renderer, const render_frame *frame)
{
    GLuint program = use_program(renderer, PROGRAM_PARTICLES, frame, false);
    glBindVertexArray(renderer->vertex_array);
    glDisable(GL_DEPTH_TEST);
    for (uint32_t i = 0, count = frame->weather.particles.count; i < 2 * count; i++) {
        const particle *sprite = &frame->weather.particles.items[i < count ? i : i - count];
        if ((sprite->color[0] > 1) != (i >= count))
            continue;
        sunder_vec3 at = to_vec3(sub(sprite->centre, frame->origin));
        glUniform4f(glGetUniformLocation(program, "sphere"), at.x, at.y, at.z, (float)sprite->radius);
        glUniform4f(glGetUniformLocation(program, "particle_color"), sprite->color[0], sprite->color[1],
                    sprite->color[2], sprite->opacity);
        glUniform2f(glGetUniformLocation(program, "seed_and_age"), sprite->seed,
                    (float)(sprite->age / sprite->life));
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
    glEnable(GL_DEPTH_TEST);
}

void renderer_draw(gl_renderer *renderer, const render_frame *frame)
{
    int width = frame->width, height = frame->height;
    if (width != renderer->width || height != renderer->height || frame->is_draft != renderer->is_draft)
        resize_targets(renderer, width, height, frame->is_draft);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_DEPTH_CLAMP);
    glDepthFunc(GL_LEQUAL);
    begin_pass(renderer, TARGET_SHADOW, renderer->shadow_side, renderer->shadow_side);
    draw_opaque(renderer, PROGRAM_DEPTH, frame, true);
    glDisable(GL_DEPTH_CLAMP);

    // Depth goes first, so that only what is seen is shaded.
    begin_pass(renderer, TARGET_MULTISAMPLED, width, height);
    draw_opaque(renderer, PROGRAM_DEPTH, frame, false);
    draw_fullscreen(renderer, PROGRAM_GROUND_DEPTH, frame);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, renderer->targets[TARGET_DEPTH]);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
    begin_pass(renderer, TARGET_OCCLUSION, width, height);
    draw_fullscreen(renderer, PROGRAM_OCCLUSION, frame);

    glBindFramebuffer(GL_FRAMEBUFFER, renderer->targets[TARGET_MULTISAMPLED]);
    glDepthMask(GL_FALSE);
    draw_fullscreen(renderer, PROGRAM_BACKDROP, frame);
    draw_opaque(renderer, PROGRAM_MESH, frame, false);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_instances(use_program(renderer, PROGRAM_MESH + VARIANT_FULL, frame, false), frame, VARIANT_BLENDED);
    draw_particles(renderer, frame);
    if (frame->snows)
        draw_snowflakes(renderer, frame);
    if (frame->lines.count)
        draw_lines(renderer, frame);
    glDepthMask(GL_TRUE);
    glDisable(GL_BLEND);

    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, renderer->targets[TARGET_RESOLVED]);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->targets[TARGET_RESOLVED]);
}

void renderer_present(const gl_renderer *renderer)
{
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, renderer->width, renderer->height, 0, 0, renderer->width, renderer->height,
                      GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

uint8_t *renderer_read_pixels(const gl_renderer *renderer)
{
    size_t row = 3 * (size_t)renderer->width, rows = (size_t)renderer->height;
    uint8_t *pixels = xcalloc(2 * rows, row), *upside_down = pixels + rows * row;
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, renderer->width, renderer->height, GL_RGB, GL_UNSIGNED_BYTE, upside_down);
    for (size_t y = 0; y < rows; y++)
        memcpy(pixels + y * row, upside_down + (rows - 1 - y) * row, row);
    return pixels;
}

sunder_result renderer_save_png(sunder_context *context, const gl_renderer *renderer, const char *path)
{
    uint8_t *pixels = renderer_read_pixels(renderer);
    sunder_result result =
        sunder_png_export(context, pixels, (uint32_t)renderer->width, (uint32_t)renderer->height, path);
    free(pixels);
    return result;
}
