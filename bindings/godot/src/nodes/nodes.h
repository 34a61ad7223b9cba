// The classes that users see.
#pragma once

#include "world/streamed.h"

extern const gd_class BAKE_CLASS, MATERIAL_CLASS, DESTRUCTIBLE_CLASS, WORLD_CLASS, LIMB_MODEL_CLASS,
    BONE_RULE_CLASS, CHARACTER_CONFIG_CLASS, CHARACTER_CLASS, OUTFIT_CLASS, POSE_MODIFIER_CLASS, SNOW_CLASS,
    DEFORMER_CLASS;

#define LAYER_PROPERTIES(layer_help)                                                              \
    {.declaration = "Collision"},                                                                 \
        {FIELD(member, collision_layer, "int = 1"), 0, Godot_PROPERTY_HINT_LAYERS_3D_PHYSICS, "", \
         layer_help},                                                                             \
    {                                                                                             \
        FIELD(member, collision_mask, "int = 1"), 0, Godot_PROPERTY_HINT_LAYERS_3D_PHYSICS, "",   \
            "The physics layers that they collide with."                                          \
    }

#define KEY_PROPERTY                                                                                        \
    {                                                                                                       \
        FIELD(member, stream_key, "String = \"\""), 0, NO_HINT,                                             \
            "Names it among peers, and while it is out of the tree, in place of its path. Give one if its " \
            "path is not the same everywhere. No two nodes may have the same."                              \
    }

#define STREAMING_PROPERTIES(automatic_help)                                                           \
    {.declaration = "Streaming"}, KEY_PROPERTY,                                                        \
    {                                                                                                  \
        FIELD(member, keeps_damage, "int = 0"), 0, CHOICES("Automatic,Always,Never"),                  \
            "Whether it is as it was when a node with its path or key left this place earlier in the " \
            "level." automatic_help                                                                    \
    }

#define PROFILE_NAMES "world,structure,debris,light_debris,prop,character,limb,avoiding,ghost"

#define EVENT_HELP                                                                                           \
    " [param event] has the [code]node[/code] that it is about, its [code]position[/code], "                 \
    "[code]normal[/code] "                                                                                   \
    "and [code]velocity[/code] in global space, a [code]mass[/code] in kg, a bond's [code]area[/code], and " \
    "the "                                                                                                   \
    "name of the [code]material[/code]. On a client, [code]was_predicted[/code] says that [signal "          \
    "break_predicted] has come before."

#define EVENT_SIGNALS                                                                                      \
    {"piece_freed(event: Dictionary)", NULL,                                                               \
     "Emitted when a piece loses its last path to an anchor." EVENT_HELP},                                 \
        {"piece_split(event: Dictionary)", NULL, "Emitted when a loose piece breaks apart." EVENT_HELP},   \
        {"bond_broken(event: Dictionary)", NULL, "Emitted for each crack between two chunks." EVENT_HELP}, \
        {"chunk_split(event: Dictionary)", NULL,                                                           \
         "Emitted when a chunk is holed, cut or shattered." EVENT_HELP},                                   \
        {"break_predicted(event: Dictionary)", NULL,                                                       \
         "Emitted on a client when a body goes through before the server has said so." EVENT_HELP},        \
        {"debris_landed(event: Dictionary)", NULL,                                                         \
         "Emitted when a loose piece runs into something." EVENT_HELP},                                    \
    {                                                                                                      \
        "bullet_hit(event: Dictionary)", NULL, "Emitted when a bullet enters something." EVENT_HELP        \
    }

// Applies a change of collision layer or mask, and returns whether the property was one of those.
static inline bool update_layers(member *self, const gd_property *property)
{
    bool is_layer = property->hint == Godot_PROPERTY_HINT_LAYERS_3D_PHYSICS;
    if (is_layer && self->simulation)
        backend_refresh_owners(self->simulation->backend);
    return is_layer;
}

// Adds a name to a list of suggestions, unless it is empty or there already.
static inline const char *add_suggestion(const char *names, const char *name)
{
    return !*name || strchr(name, ',') || strstr(gd_format(",%s,", names), gd_format(",%s,", name))
               ? names
               : gd_format("%s%s%s", names, *names ? "," : "", name);
}

// The arguments of a slice: a point, a normal, a radius and a sweep.
static inline sunder_blade read_blade(const gd_value *const *arguments)
{
    sunder_blade blade = sunder_blade_default();
    blade.point = gd_to_vector(arguments[0]);
    blade.normal = gd_to_vector(arguments[1]);
    blade.radius = gd_to_float(arguments[2]);
    blade.sweep = gd_to_vector(arguments[3]);
    return blade;
}

#define BLADE_PARAMETERS \
    "point: Vector3, normal: Vector3, radius: float = 0.0, sweep: Vector3 = Vector3(0, 0, 0)"

#define BLADE_HELP                                                                                       \
    " The blade is the plane through [param point] with [param normal], in global space. With a [param " \
    "radius] "                                                                                           \
    "above 0, it reaches only that far from the line from [param point] to [code]point + sweep[/code]. " \
    "Returns "                                                                                           \
    "whether it cut anything."
