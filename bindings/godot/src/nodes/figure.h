// What SunderCharacter3D and SunderOutfit3D share: a part that follows a Skeleton3D, in the world and on
// screen.
#pragma once

#include "meshes/rig.h"
#include "meshes/skin_display.h"
#include "nodes/bakes.h"

typedef struct figure {
    member base;
    gd_value skeleton_path;
    bake_state bake;

    rig bones;
    const sunder_part *part; // NULL while it has no rig. Its skeleton may have more bones than Godot's.
    gd_value materials;      // By render material, and then those of the interior and the core.
    replaced_surfaces replaced;
    gd_value source_materials; // As the game has them.
    id_list meshes, hidden;    // Those of the scene that the part stands for.
    id_list omitted; // Lower levels of detail and collision proxies, which are hidden with the meshes.
    uint64_t modifier;
    sunder_character *character; // Or NULL.
    uint32_t key;                // In the world.
    sunder_body_id capsule;
    sunder_bone_link *links;
    sunder_matrix *rig_pose, *pose;
    float *morph_weights;
    LIST(struct morph_link {
        uint64_t node;
        int64_t shape;
        uint32_t morph;
    })
    morph_links;
    LIST(skin_display) displays;
    transform last_pose;
    bool was_ragdoll;
    void (*redraw)(struct figure *self);  // After a change of its materials or of its id.
    void (*on_pose)(struct figure *self); // May be NULL.
} figure;

#define SKELETON_PROPERTY                                                                                    \
    {                                                                                                        \
        "skeleton: NodePath", offsetof(figure, skeleton_path), 0, Godot_PROPERTY_HINT_NODE_PATH_VALID_TYPES, \
            "Skeleton3D", "If it is empty, the nearest skeleton above, below or beside this node is used."   \
    }

#define NO_SKELETON                                                                                         \
    "there is no Skeleton3D with bones. Add this node inside a rigged scene, or pick one for its Skeleton " \
    "property"

#define NO_CLOTH "No mesh or material has a name that is listed under Cloth. Pick the names from the list."

#define NO_PART_SKELETON \
    "a scene among the parts has no Skeleton3D. Use a scene that is rigged to the same bones"

// figure.c

// NULL if there is none, or it has no bones.
gd_object *figure_skeleton(const figure *self);

// NULL while it follows none, or once that has left the tree or lost bones.
gd_object *attached_skeleton(const figure *self);

// Follows a skeleton with a part that lasts until detach_figure(). `parts` has the scene's meshes that it
// replaces.
bool attach_figure(figure *self, const outfit *parts, const sunder_part *part);
void detach_figure(figure *self);
void destroy_figure(void *data);

// Of its key, or else of its path.
uint64_t hash_figure_name(const figure *self);

// Adds its hit boxes and cloth to the world. `character` is NULL for a figure that takes no damage.
bool add_figure_to_world(figure *self, sunder_character *character);
void pose_figure_in_world(member *node);
void shift_figure(member *node, dvec3 offset);

// Reads the skeleton's pose, or writes a ragdoll's to it, and poses the displays.
void update_figure(figure *self);
void pose_displays(figure *self);

// In the editor, poses the preview each frame, and frees it with `release` as the node leaves the tree.
void notify_figure_preview(figure *self, int32_t what, bool has_preview, void (*release)(member *node));

// Draws ranges of a part in the display with this index, in place of the scene's meshes.
void show_figure(figure *self, uint32_t index, const sunder_part *part, const sunder_index_range *ranges,
                 uint32_t count);
void show_figure_meshes(figure *self);

// The comma-separated names of the meshes in an outfit, and of their materials too if asked.
const char *list_mesh_names(const outfit *parts, bool with_materials);

const char *figure_bone_name(const member *node, uint32_t bone);

// From the model's space to the node's.
affine figure_to_node(const figure *self);

const gd_value *get_cloth_lines(void *data, const gd_value *const *arguments);
#define CLOTH_LINES_METHOD                                                                      \
    {                                                                                           \
        "get_cloth_lines() -> PackedVector3Array", get_cloth_lines,                             \
            "Returns the edges of the simulated cloth, as pairs of points in the node's space." \
    }

// character_world.c

// Whether a SunderCharacter3D is to be initialised.
bool is_character_wanted(const figure *character);
// Has a SunderCharacter3D read its meshes and its config again, and keep its damage.
void redress_character(figure *character);

// outfit.c

// The SunderOutfit3D or SunderCharacter3D of a skeleton, or NULL.
figure *find_figure(gd_object *skeleton, const gd_class *type);

// Adds a SunderOutfit3D's parts and settings to an outfit that has its leader. Fails as the next does.
bool add_outfit_parts(const figure *node, outfit *parts);

// Adds the skeleton and the meshes of each scene in an array. Returns false if one has no skeleton.
bool add_scene_parts(const gd_value *scenes, outfit *parts);

// The settings that remove faces. `field` is the macro with which a class declares a property.
#define FACE_PROPERTIES(field)                                                                               \
    {field(layer_order, "PackedStringArray"), NO_HINT,                                                       \
     "For [member hide_covered]: the names of meshes and materials, from the innermost out. A later one is " \
     "worn over an earlier one, whatever the order of the parts."},                                          \
        {field(masks, "PackedStringArray"), NO_HINT,                                                         \
         "The names of the meshes and materials whose faces are left out."},                                 \
    {                                                                                                        \
        field(clipping_meshes, "PackedStringArray"), NO_HINT,                                                \
            "The names of closed meshes, or of their materials, that are left out with the faces that they " \
            "enclose "                                                                                       \
            "at rest. One clips the parts before its own, or the figure if it is the figure's. Leave its "   \
            "node visible."                                                                                  \
    }

// Whether a property lists the names of materials as well as of meshes.
static inline bool picks_materials(const char *property)
{
    return strstr(",cloth,layer_order,masks,clipping_meshes,", gd_format(",%s,", property));
}
