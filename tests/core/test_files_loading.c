// Tests loading files cut at every length, and loading in a program with its own locale, threads and signals.
#include "check.h"

#include <sunder/io.h>

#include <jansson.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREADS = 4,
    PATH_BYTES = 128
};

typedef struct sample {
    const char *extension;
    uint8_t data[1024];
    size_t size;
} sample;

// Each sample is one triangle, whose second corner is at this X.
#define WIDTH 2.5f
static const float CORNERS[9] = {0, 0, 0, WIDTH, 0, 0, 0, 1, 0};

#define PLY_HEADER(format)                                                                                 \
    "ply\nformat " format " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n" \
    "element face 1\nproperty list uchar uchar vertex_indices\nend_header\n"

#define FBX(connections)                                                                                \
    "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\n" \
    "Vertices: *9 { a: 0,0,0,2.5,0,0,0,1,0 }\nPolygonVertexIndex: *3 { a: 0,1,-3 }\n}\n"                \
    "Model: 2, \"Model::a\", \"Mesh\" { Version: 232 }\n}\nConnections: {\nC: \"OO\",2,0\nC: "          \
    "\"OO\",1,2\n" connections "}"

static void append(sample *file, const void *data, size_t size)
{
    memcpy(file->data + file->size, data, size);
    file->size += size;
}

static sample text_sample(const char *extension, const char *text)
{
    sample file = {.extension = extension};
    append(&file, text, strlen(text));
    return file;
}

static sample binary_stl(void)
{
    sample file = text_sample("stl", "solid");
    file.data[80] = 1;
    file.size = 96;
    append(&file, CORNERS, sizeof CORNERS);
    file.size += 2;
    return file;
}

static sample binary_ply(void)
{
    sample file = text_sample("ply", PLY_HEADER("binary_little_endian"));
    append(&file, CORNERS, sizeof CORNERS);
    append(&file, (uint8_t[]){3, 0, 1, 2}, 4);
    return file;
}

// Appends an FBX record with `count` values, and returns its offset for end_record().
static size_t begin_record(sample *file, const char *name, uint32_t count, const void *values, size_t size)
{
    size_t start = file->size;
    append(file, (uint32_t[]){0, count, (uint32_t)size}, 12);
    append(file, &(uint8_t){(uint8_t)strlen(name)}, 1);
    append(file, name, strlen(name));
    append(file, values, size);
    return start;
}

static void end_record(sample *file, size_t start, bool has_children)
{
    file->size += has_children ? 13 : 0;
    memcpy(file->data + start, &(uint32_t){(uint32_t)file->size}, 4);
}

#define BEGIN(file, name, count, values) begin_record(file, name, count, values, sizeof(values) - 1)
#define LEAF(file, name, count, values) end_record(file, BEGIN(file, name, count, values), false)
#define ID(number) "L" number "\0\0\0\0\0\0\0"

static sample binary_fbx(uint8_t stated_numbers)
{
    sample file = {.extension = "fbx"}, vertices = {0};
    append(&vertices, (uint8_t[]){'f', stated_numbers, [9] = sizeof CORNERS, [12] = 0}, 13);
    append(&vertices, CORNERS, sizeof CORNERS);
    append(&file, "Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0", 27);
    size_t list = BEGIN(&file, "FBXHeaderExtension", 0, "");
    LEAF(&file, "FBXVersion", 1, "I\xe8\x1c\0\0");
    end_record(&file, list, true);
    list = BEGIN(&file, "Objects", 0, "");
    size_t object = BEGIN(&file, "Geometry", 3, ID("\1") "S\0\0\0\0S\4\0\0\0Mesh");
    end_record(&file, begin_record(&file, "Vertices", 1, vertices.data, vertices.size), false);
    LEAF(&file, "PolygonVertexIndex", 1, "i\3\0\0\0\0\0\0\0\x0c\0\0\0\0\0\0\0\1\0\0\0\xfd\xff\xff\xff");
    end_record(&file, object, true);
    object = BEGIN(&file, "Model", 3, ID("\2") "S\1\0\0\0aS\4\0\0\0Mesh");
    LEAF(&file, "Version", 1, "I\xe8\0\0\0");
    end_record(&file, object, true);
    end_record(&file, list, true);
    list = BEGIN(&file, "Connections", 0, "");
    LEAF(&file, "C", 3, "S\2\0\0\0OO" ID("\2") ID("\0"));
    LEAF(&file, "C", 3, "S\2\0\0\0OO" ID("\1") ID("\2"));
    end_record(&file, list, true);
    file.size += 13 + 144;
    append(&file, "\xf8\x5a\x8c\x6a\xde\xf5\xd9\x7e\xec\xe9\x0c\xe3\x75\x8f\x29\x0b", 16);
    return file;
}

static void write_sample(const sample *file, char path[PATH_BYTES])
{
    snprintf(path, PATH_BYTES, "loading_%d.%s", (int)getpid(), file->extension);
    FILE *stream = fopen(path, "wb");
    assert_int_equal(fwrite(file->data, 1, file->size, stream), file->size);
    assert_int_equal(fclose(stream), 0);
}

static bool loads_the_triangle(sunder_context *context, const char *path)
{
    sunder_model *model;
    if (sunder_model_load(context, path, NULL, &model) != SUNDER_OK)
        return false;
    const sunder_model_info *info = sunder_model_get_info(model);
    float x = 0;
    if (info->triangle_count == 1)
        memcpy(&x, (const char *)info->meshes->positions.data + info->meshes->positions.stride, sizeof x);
    sunder_model_destroy(model);
    return x == WIDTH;
}

static void assert_read(sample file)
{
    char path[PATH_BYTES];
    write_sample(&file, path);
    if (!loads_the_triangle(test.context, path))
        fail_msg("%s", sunder_error_message(test.context));
    remove(path);
}

static void assert_unreadable(sample file, const char *cause)
{
    char path[PATH_BYTES];
    sunder_model *model;
    write_sample(&file, path);
    assert_int_equal(sunder_model_load(test.context, path, NULL, &model), SUNDER_INVALID_DATA);
    remove(path);
    if (!strstr(sunder_error_message(test.context), path) ||
        !strstr(sunder_error_message(test.context), cause))
        fail_msg("at %zu bytes: %s", file.size, sunder_error_message(test.context));
}

static void visit_samples(void (*visit)(sample file))
{
    visit(text_sample("stl",
                      "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2.5 0 0\nvertex 0 1 0\n"
                      "endloop\nendfacet\nendsolid"));
    visit(text_sample("ply", PLY_HEADER("ascii") "0 0 0\n2.5 0 0\n0 1 0\n3 0 1 2"));
    visit(text_sample("fbx", FBX("")));
    visit(binary_stl());
    visit(binary_ply());
    visit(binary_fbx(9));
}

static void assert_every_prefix_refused(sample file)
{
    assert_read(file);
    while (--file.size > 0)
        assert_unreadable(file, "cut off");
}

TEST(a_model_cut_at_any_length_is_refused)
{
    visit_samples(assert_every_prefix_refused);
}

TEST(a_binary_fbx_cannot_count_more_than_it_holds)
{
    assert_unreadable(binary_fbx(12), "holds less than it counts");
}

static void exit_on_signal(int signal_number)
{
    (void)signal_number;
    _exit(0);
}

typedef struct load_job {
    const char *path;
    bool succeeded;
} load_job;

static void *load_repeatedly(void *data)
{
    load_job *job = data;
    sunder_context *context = NULL;
    job->succeeded = sunder_context_create(NULL, &context) == SUNDER_OK;
    for (int i = 0; i < 5; i++)
        job->succeeded = job->succeeded && loads_the_triangle(context, job->path);
    sunder_context_destroy(context);
    return NULL;
}

TEST(threads_import_at_once_in_a_program_that_handles_signals)
{
    void (*on_child)(int) = signal(SIGCHLD, SIG_IGN), (*on_fault)(int) = signal(SIGSEGV, exit_on_signal);
    assert_unreadable(text_sample("fbx", FBX("C: \"OO\",2,2\n")), "damaged");
    signal(SIGSEGV, on_fault);

    char path[PATH_BYTES];
    pthread_t threads[THREADS];
    load_job jobs[THREADS];
    sample file = binary_stl();
    write_sample(&file, path);
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (load_job){path, false};
        assert_int_equal(pthread_create(&threads[i], NULL, load_repeatedly, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    remove(path);
    signal(SIGCHLD, on_child);
    for (int i = 0; i < THREADS; i++)
        assert_true(jobs[i].succeeded);
}

static int forks_to_stall;

static void count_fork(void)
{
    forks_to_stall--;
}

static void *stalling_malloc(size_t size)
{
    static pid_t parent;
    parent = parent ? parent : getpid();
    while (forks_to_stall > 0 && getpid() != parent)
        pause();
    return malloc(size);
}

TEST(a_decoder_that_waits_for_a_lock_is_started_again)
{
    forks_to_stall = 1;
    pthread_atfork(NULL, count_fork, NULL);
    json_set_alloc_funcs(stalling_malloc, free);
    assert_read(binary_stl());
    json_set_alloc_funcs(malloc, free);
    assert_int_equal(forks_to_stall, -1);
}

// Few machines have a locale with decimal commas, so this compiles a minimal one.
static bool use_decimal_commas(void)
{
    char folder[] = "/tmp/sunder-locale-XXXXXX", command[512];
    assert_non_null(mkdtemp(folder));
    snprintf(command, sizeof command,
             "cd %s && printf 'CHARMAP\\n<U0020>..<U007E> \\\\x20\\nEND CHARMAP\\n' >ascii && "
             "printf 'LC_NUMERIC\\ndecimal_point \"<U002C>\"\\nthousands_sep \"<U002E>\"\\ngrouping 3\\nEND "
             "LC_NUMERIC\\n' "
             ">source && localedef -c -f ./ascii -i ./source ./commas 2>/dev/null",
             folder);
    bool is_set =
        system(command) >= 0 && setenv("LOCPATH", folder, 1) == 0 && setlocale(LC_NUMERIC, "commas");
    snprintf(command, sizeof command, "rm -r %s", folder);
    return system(command) == 0 && is_set;
}

static void assert_settings_read(const sunder_model *model)
{
    char path[PATH_BYTES];
    sunder_config *config;
    const sunder_plan *plan;
    sample sites = text_sample("csv", "0.5,1.25,0\n0,75;0;0\n");
    write_sample(&sites, path);
    assert_int_equal(sunder_config_create(test.context, &config), SUNDER_OK);
    assert_int_equal(sunder_config_parse(test.context, config, "{\"density\": 900.5}"), SUNDER_OK);
    assert_int_equal(sunder_config_set(test.context, config, "thickness", "0.25"), SUNDER_OK);
    assert_int_equal(sunder_config_set(test.context, config, "sites", path), SUNDER_OK);
    assert_int_equal(sunder_config_apply(test.context, config, model, &plan), SUNDER_OK);
    remove(path);
    assert_true(plan->fracture->materials->density == 900.5f && plan->solid->thickness == 0.25f);
    assert_true(plan->fracture->sites[0].y == 1.25 && plan->fracture->sites[1].x == 0.75);
    sunder_config_destroy(config);
}

TEST(a_locale_with_decimal_commas_changes_nothing)
{
    if (!use_decimal_commas())
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    visit_samples(assert_read);

    char path[PATH_BYTES];
    sunder_model *model;
    sample file = text_sample("obj", "v 0 0 0\nv 2.5 0 0\nv 0 1 0\nf 1 2 3\n");
    write_sample(&file, path);
    assert_int_equal(sunder_model_load(test.context, path, NULL, &model), SUNDER_OK);
    remove(path);
    assert_settings_read(model);
    snprintf(path, sizeof path, "loading_%d.gltf", (int)getpid());
    assert_int_equal(sunder_model_save(test.context, model, path), SUNDER_OK);
    sunder_model_destroy(model);
    assert_true(loads_the_triangle(test.context, path));
    remove(path);
    setlocale(LC_NUMERIC, "C");
}

RUN_TESTS(set_up, tear_down)
