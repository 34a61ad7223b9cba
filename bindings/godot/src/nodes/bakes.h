// Bakes: the blobs that nodes make of their meshes, and store in their scenes. A stored bake is used only
// while its key, the hash of all that went into it, is right.
#pragma once

#include "nodes/nodes.h"

typedef struct blob {
    void *bytes; // From malloc.
    size_t size;
} blob;

typedef struct baker {
    // Reads the scene into an input, which is freed even if this fails. On the main thread.
    sunder_result (*prepare)(member *node, void *input);
    sunder_result (*run)(sunder_context *context, const void *input, blob *output); // On any thread.
    void (*free_input)(void *input);
    size_t input_size;
} baker;

typedef struct bake_state {
    gd_value stored; // A SunderBake, or null.
    gd_value error;  // Text, or null.
    struct bake_task *task;
    uint64_t finished_key;
    int64_t next_poll_at;
} bake_state;

#define BAKE_PROPERTY(type)                                                                               \
    {                                                                                                     \
        "bake: SunderBake", offsetof(type, bake.stored), PROPERTY_HIDDEN, NO_HINT,                        \
            "The editor's last bake. Without one that fits, the node bakes when the game first needs it." \
    }

// In a game: returns the stored bytes if they fit, or else bakes them. Prints an error and returns NULL on
// failure.
const gd_value *bake_now(member *node, const baker *kind, uint64_t key, bake_state *state);

// Like bake_now(), but also stores the bytes. Returns whether it succeeded.
bool store_bake_now(member *node, const baker *kind, uint64_t key, bake_state *state);

// Whether a notification in the editor is one at which a node should look for changes.
bool is_time_to_poll(member *node, int32_t what, bake_state *state);

// In the editor: keeps the stored bake up to date on a worker. Returns its bytes once for each new key, or
// null if that bake failed; otherwise NULL. Before the scene is saved, it waits for them.
const gd_value *poll_bake(member *node, const baker *kind, uint64_t key, int32_t what, bake_state *state);

// Why the last bake failed, or NULL.
const char *bake_error(const bake_state *state);

// Lets any task end unheeded.
void release_bake_state(bake_state *state);
void wait_for_bakes(void);
