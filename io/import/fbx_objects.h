// The objects of an FBX, with their properties and the connections between them.
#pragma once

#include "import/fbx_records.h"
#include "math/vector.h"

typedef struct fbx_object fbx_object;

// One end of a connection.
typedef struct fbx_link {
    fbx_object *object;
    const char *property; // Of the connection's target; "" for the target as a whole.
    struct fbx_link *next;
} fbx_link;

// Links in the order of the file.
typedef struct fbx_links {
    fbx_link *first, *last;
} fbx_links;

struct fbx_object {
    int64_t id;
    const fbx_record *record;
    const char *name;
    const fbx_record *properties, *defaults;
    // A source is connected to its target: a child to its parent, or a texture to a material.
    fbx_links sources, targets;
    uint32_t node;            // For a model: its index among the scene's nodes, or SUNDER_NONE.
    struct fbx_track *tracks; // What animates it in the clip that is being converted.
    struct fbx_curve *curve;  // For an animation curve: its keys, once they are read.
};

typedef struct fbx_document {
    fbx_record root;
    fbx_object *objects; // In the order of the file. The first is the scene's root, with the global settings.
    size_t object_count;
    bool is_from_blender;
} fbx_document;

// Reads a file into the scratch pool.
sunder_result sio_read_fbx_document(loader *load, bytes file, fbx_document *document);

// Whether an object has this record name, such as "Deformer", and this subtype, such as "Skin". A NULL
// `subtype` matches any.
bool sio_fbx_is(const fbx_object *object, const char *type, const char *subtype);

// The first link from `link` on to an object of this type and subtype, or NULL.
const fbx_link *sio_fbx_find_link(const fbx_link *link, const char *type, const char *subtype);

// The first source of this type and subtype, or NULL. `object` may be NULL.
fbx_object *sio_fbx_find_source(const fbx_object *object, const char *type, const char *subtype);

// NOLINTBEGIN(bugprone-macro-parentheses): `link` is declared.
#define FOR_EACH_SOURCE(link, target, type, subtype)                                                         \
    for (const fbx_link *link = sio_fbx_find_link((target) ? (target)->sources.first : NULL, type, subtype); \
         link; link = sio_fbx_find_link(link->next, type, subtype))
// NOLINTEND(bugprone-macro-parentheses)

// The index of a property record's first value, after its name, two types and flags.
#define FBX_PROPERTY_VALUE 4

// A property of an object, or else of the file's template for its type, or NULL. Ignores case.
const fbx_record *sio_fbx_property(const fbx_object *object, const char *name);
double sio_fbx_number_property(const fbx_object *object, const char *name, double fallback);
// A property with one value gives it for each component.
dvec3 sio_fbx_vector_property(const fbx_object *object, const char *name, dvec3 fallback);
