// A Skeleton3D and its meshes as Sunder's skeleton and parts.
#pragma once

#include "meshes/meshes.h"

// Sunder's first bone is a helper that holds the skeleton's scale and tilt, so that the model is upright and
// in metres. Godot's bones follow, parents first.
typedef struct rig {
    uint64_t node;
    affine root; // From the Skeleton3D's space to the model's.
    sunder_skeleton *skeleton;
    uint32_t bone_count;
    int64_t *godot_bones;   // For each of Sunder's; -1 for the first.
    uint32_t *sunder_bones; // For each of Godot's.
} rig;

// rig.c

// The skeleton that a node belongs to: the nearest above it, below it, or elsewhere in its own scene. Or
// NULL.
gd_object *find_skeleton(gd_object *node);

// The `root` for a skeleton that is in the tree.
affine upright_root(gd_object *skeleton);

sunder_result create_rig(gd_object *skeleton, affine root, rig *created);
void free_rig(rig *old);

// From the model's space to the world's.
transform rig_transform(const rig *from);

// `matrices` has one for each of Sunder's bones, in the model's space.
void read_rig_pose(const rig *from, sunder_matrix *matrices);
void write_rig_pose(const rig *to, const transform *placed, const sunder_matrix *matrices);

// parts.c

// Some meshes on one skeleton.
typedef struct part_source {
    gd_object *skeleton;
    source_list meshes;
} part_source;

// Lists the meshes that a skeleton moves: by their skins, or as bone attachments of its own scene.
// Lower levels of detail and collision proxies count as hidden.
part_source collect_skin(gd_object *skeleton, bool with_hidden);

// Adds the visible nodes that collect_skin() leaves out to `omitted`.
void list_omitted_skin(gd_object *skeleton, id_list *omitted);

// Takes attached meshes, such as a sword, off the list, unless they are most of the figure or have one of the
// names, which may be NULL.
void leave_attachments(part_source *from, const gd_value *kept_names);

// The mesh of one name in a skeleton's scene, even if it is hidden or has no skin. It may find none.
part_source collect_named(gd_object *skeleton, const char *name);

// Hashes a part's bones and meshes, and gives each of its materials a slot.
uint64_t hash_part(uint64_t hash, const part_source *from, const gd_value *materials);

sunder_result create_part(const part_source *from, affine root, const gd_value *materials,
                          sunder_part **part);

// outfit.c

// The lists of names by which an outfit picks meshes and materials.
enum {
    NAMES_CLOTH,
    NAMES_MASKS,
    NAMES_CLIPPING,
    NAMES_LAYERS, // From the innermost out.
    NAME_LIST_COUNT
};

// Parts to merge, the leader first.
typedef struct outfit {
    LIST(part_source) parts;
    LIST(gd_object *) scenes;               // Those that it has instantiated.
    const gd_value *names[NAME_LIST_COUNT]; // Of surfaces, as surface_names() gives them. NULL for none.
    double cloth_distance, cloth_stiffness, mass;
    bool hides_covered;
} outfit;

// Appends to one of the outfit's lists of names.
void add_outfit_names(outfit *parts, int list, const gd_value *names);

// Calls leave_attachments() for the leader, and keeps the meshes that the outfit names.
void leave_unnamed_attachments(outfit *parts);

// Instantiates a scene, which the outfit frees, and returns its skeleton; NULL if it has none.
gd_object *instantiate_skeleton(outfit *parts, gd_object *scene);

// upright_root() of the first part's skeleton.
affine outfit_root(const outfit *parts);

uint64_t hash_outfit(uint64_t hash, const outfit *parts, const gd_value *materials);

void free_outfit(outfit *parts);

// A merge that needs nothing more of Godot's, and so can run on any thread.
typedef struct merge_job {
    LIST(sunder_merge_item) items;
    sunder_merge_desc desc;
    uint32_t *see_through;
    double mass;
} merge_job;

// Free the job even if this fails.
sunder_result prepare_merge(const outfit *parts, affine root, const gd_value *materials, merge_job *job);

// The result has hit boxes. Destroy it even if this fails.
sunder_result run_merge(sunder_context *context, const merge_job *job, sunder_part **merged);
void free_merge(merge_job *job);
