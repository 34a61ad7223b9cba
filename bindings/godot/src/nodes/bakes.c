// Runs bakes, and stores them as resources.
#include "nodes/bakes.h"

#include <stdio.h>

// Microseconds between two looks for changes in the editor.
#define POLL_INTERVAL 250000

// Zstandard makes no more than this many bytes of one. A larger size in a file is damage.
#define MAX_COMPRESSION_RATIO 40000

typedef struct stored_bake {
    gd_instance base;
    int64_t key, size;
    gd_value data;
} stored_bake;

static const gd_property PROPERTIES[] = {{FIELD(stored_bake, key, "int = 0"), PROPERTY_HIDDEN, NO_HINT,
                                          "The hash of the meshes and settings that it was made from."},
                                         {FIELD(stored_bake, size, "int = 0"), PROPERTY_HIDDEN, NO_HINT,
                                          "The size of [member data] before compression."},
                                         {FIELD(stored_bake, data, "PackedByteArray"), PROPERTY_HIDDEN,
                                          NO_HINT, "One of Sunder's blobs, compressed with Zstandard."},
                                         {0}};

const gd_class BAKE_CLASS = {
    "SunderBake",
    "Resource",
    sizeof(stored_bake),
    "What a Sunder node has baked from its meshes.",
    "The editor makes one for each node and saves it with the scene. Nodes that are alike share it.",
    .properties = PROPERTIES};

typedef struct bake_task {
    const baker *kind;
    uint64_t key;
    int64_t id;
    void *input;
    blob output;
    char error[512];
} bake_task;

static LIST(bake_task *) abandoned;

// The id of the newest SunderBake of each key.
static gd_value bakes_by_key;

// Begins a task. If the scene cannot be read, it has its error already.
static bake_task *prepare_task(member *node, const baker *kind, uint64_t key)
{
    bake_task *task = NEW(bake_task, 1);
    *task = (bake_task){kind, key, -1, .input = NEW(char, kind->input_size)};
    if (kind->prepare(node, task->input) != SUNDER_OK)
        snprintf(task->error, sizeof task->error, "%s", sunder_error_message(main_context()));
    return task;
}

static void run_with(sunder_context *context, bake_task *task)
{
    if (!*task->error && task->kind->run(context, task->input, &task->output) != SUNDER_OK)
        snprintf(task->error, sizeof task->error, "%s", sunder_error_message(context));
}

static void run_on_worker(void *task)
{
    sunder_context *context = create_worker_context();
    run_with(context, task);
    sunder_context_destroy(context);
}

// Returns the bytes, or NULL with the cause in `error`.
static const gd_value *finish_task(bake_task *task, gd_value *error)
{
    if (task->id >= 0)
        WorkerThreadPool_wait_for_task_completion(task->id);
    gd_keep(error, *task->error ? gd_string(task->error) : NULL);
    const gd_value *bytes =
        *task->error ? NULL : gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), task->output.size, task->output.bytes);
    task->kind->free_input(task->input);
    free(task->input);
    free(task->output.bytes);
    free(task);
    return bytes;
}

static const gd_value *read_stored(gd_object *resource, uint64_t key)
{
    const stored_bake *bake = gd_instance_of(resource, &BAKE_CLASS);
    if (!bake || (uint64_t)bake->key != key || bake->size <= 0 ||
        bake->size / MAX_COMPRESSION_RATIO >= gd_count(&bake->data))
        return NULL;
    const gd_value *bytes = PackedByteArray_decompress(&bake->data, bake->size, FileAccess_COMPRESSION_ZSTD);
    return gd_count(bytes) == bake->size ? bytes : NULL;
}

const gd_value *bake_now(member *node, const baker *kind, uint64_t key, bake_state *state)
{
    const gd_value *bytes = read_stored(gd_to_object(&state->stored), key);
    if (bytes)
        return bytes;
    bake_task *task = prepare_task(node, kind, key);
    run_with(main_context(), task);
    if (!(bytes = finish_task(task, &state->error)))
        gd_error(node->base.object, bake_error(state));
    return bytes;
}

bool is_time_to_poll(member *node, int32_t what, bake_state *state)
{
    if (!Engine_is_editor_hint())
        return false;
    if (what == Node_NOTIFICATION_ENTER_TREE)
        Node_set_process_internal(node->base.object, true);
    if (what == Node_NOTIFICATION_EDITOR_PRE_SAVE)
        return Node_is_inside_tree(node->base.object);
    if (what != Node_NOTIFICATION_INTERNAL_PROCESS || Time_get_ticks_usec() < state->next_poll_at)
        return false;
    state->next_poll_at = Time_get_ticks_usec() + POLL_INTERVAL;
    return true;
}

static void abandon_task(bake_state *state)
{
    if (state->task)
        APPEND(abandoned, state->task);
    state->task = NULL;
    for (uint32_t i = 0; i < abandoned.count; i++) {
        if (WorkerThreadPool_is_task_completed(abandoned.items[i]->id)) {
            finish_task(abandoned.items[i], gd_nil());
            abandoned.items[i--] = abandoned.items[--abandoned.count];
        }
    }
}

static void store(bake_state *state, uint64_t key, const gd_value *bytes)
{
    stored_bake *bake = bytes ? gd_instance_of(gd_new(BAKE_CLASS.name), &BAKE_CLASS) : NULL;
    gd_keep(&state->stored, gd_from_object(bake ? bake->base.object : NULL));
    if (!bake)
        return;
    bake->key = (int64_t)key;
    bake->size = gd_count(bytes);
    gd_keep(&bake->data, PackedByteArray_compress(bytes, FileAccess_COMPRESSION_ZSTD));
}

bool store_bake_now(member *node, const baker *kind, uint64_t key, bake_state *state)
{
    const gd_value *bytes = bake_now(node, kind, key, state);
    store(state, key, bytes);
    return bytes != NULL;
}

// Takes another node's bake if it has the key, so that the scene stores one.
static const gd_value *find_stored(const member *node, bake_state *state, uint64_t key)
{
    const gd_value *bytes = read_stored(gd_to_object(&state->stored), key);
    gd_object *shared = bytes ? NULL : gd_find((uintptr_t)gd_map_get(&bakes_by_key, key));
    if (shared && (bytes = read_stored(shared, key))) {
        // A resource that is built into one scene must not be saved in another.
        gd_object *root = SceneTree_get_edited_scene_root(Node_get_tree(node->base.object));
        const char *path = Resource_get_path(shared),
                   *prefix = gd_format("%s::", root ? Node_get_scene_file_path(root) : "");
        bool is_foreign = *path && strncmp(path, prefix, strlen(prefix)) != 0;
        gd_keep(&state->stored, gd_from_object(is_foreign ? Resource_duplicate(shared, false) : shared));
    }
    return bytes;
}

const gd_value *poll_bake(member *node, const baker *kind, uint64_t key, int32_t what, bake_state *state)
{
    bool waits = what == Node_NOTIFICATION_EDITOR_PRE_SAVE;
    // While a slider is dragged, one bake runs at a time.
    if (state->task && !waits && !WorkerThreadPool_is_task_completed(state->task->id))
        return NULL;
    if (state->task && state->task->key != key)
        abandon_task(state);
    if (key == state->finished_key)
        return NULL;
    const gd_value *bytes = find_stored(node, state, key);
    if (bytes) {
        abandon_task(state);
        gd_keep(&state->error, NULL);
    } else {
        if (!state->task) {
            state->task = prepare_task(node, kind, key);
            state->task->id = gd.worker_thread_pool_add_native_task(WorkerThreadPool_singleton(),
                                                                    run_on_worker, state->task, false,
                                                                    gd_payload(gd_string("Sunder bake")));
            if (!waits)
                return NULL;
        }
        store(state, key, bytes = finish_task(state->task, &state->error));
        state->task = NULL;
    }
    gd_map_set(&bakes_by_key, key,
               (void *)(uintptr_t)gd_id(gd_to_object(&state->stored))); // NOLINT(performance-no-int-to-ptr)
    state->finished_key = key;
    Node_update_configuration_warnings(node->base.object);
    Node3D_update_gizmos(node->base.object);
    return bytes ? bytes : gd_nil();
}

const char *bake_error(const bake_state *state)
{
    return gd_type_of(&state->error) ? gd_to_text(&state->error) : NULL;
}

void release_bake_state(bake_state *state)
{
    if (state->task)
        abandon_task(state);
    gd_keep(&state->error, NULL);
    state->finished_key = 0;
}

void wait_for_bakes(void)
{
    while (abandoned.count)
        finish_task(abandoned.items[--abandoned.count], gd_nil());
    FREE_LIST(abandoned);
    gd_keep(&bakes_by_key, NULL);
}
