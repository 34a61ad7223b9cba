// Reads what artists say about a mesh in its name, by the conventions of Unreal, Unity and Godot.
#pragma once

#include "base/memory.h"

typedef enum name_tag {
    TAG_NONE,
    TAG_POSSIBLE_PROXY, // "-col", which to Godot is a mesh that is both drawn and collided with.
    TAG_LIKELY_PROXY,   // "_collider", which may also be an ordinary word.
    TAG_PROXY,          // "UCX_" and "-colonly".
    TAG_NOT_IMPORTED    // "-noimp".
} name_tag;

typedef struct node_name {
    name_tag tag;
    uint32_t level; // Of detail, or NONE.
    uint64_t stem;  // A hash of the rest of the name, without case and punctuation. 0 if nothing is left.
} node_name;

node_name su_parse_node_name(const char *name);
