// The syntax of FBX 7, as text or binary: a tree of named records, each with a list of values.
#pragma once

#include "gltf/model.h"

typedef struct fbx_value {
    double number;    // NAN unless the value is a number.
    int64_t integer;  // The same, but exact. For a bare word of a text file, its first letter.
    const char *text; // NULL unless the value is a string.
} fbx_value;

// An array, which stays encoded until it is read.
typedef struct fbx_array {
    bytes data;
    uint32_t count;
    uint8_t type; // A binary type code in lower case, or 0 for text.
    bool is_deflated;
} fbx_array;

typedef struct fbx_record {
    const char *name;
    fbx_value *values;
    size_t value_count;
    fbx_array array;
    struct fbx_record *children, *next;
} fbx_record;

static inline bool is_binary_fbx(bytes file)
{
    return starts_with(file, "Kaydara FBX Binary");
}

// Parses a file into the scratch pool. Refuses one that is too old, cut off or miscounted, where Assimp would
// leave objects out. The file must be writable, and zero-terminated if it is text.
sunder_result sio_parse_fbx(loader *load, bytes file, fbx_record *root);

// These three take NULL for a record that has nothing.
const fbx_record *sio_fbx_child(const fbx_record *record, const char *name);
// Returns "" unless the value is a string.
const char *sio_fbx_text(const fbx_record *record, size_t index);
double sio_fbx_number(const fbx_record *record, size_t index, double fallback);

typedef struct fbx_numbers {
    double *values;
    size_t count;
} fbx_numbers;

// Decodes the array of the child `name` into the scratch pool. It is empty if there is no such child.
sunder_result sio_read_fbx_array(loader *load, const fbx_record *record, const char *name,
                                 fbx_numbers *numbers);

// The same for an array of floats, each given as the integer that has its bits. Keys pack other data in
// those.
sunder_result sio_read_fbx_float_bits(loader *load, const fbx_record *record, const char *name,
                                      fbx_numbers *numbers);
