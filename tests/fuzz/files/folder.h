// A temporary folder for the targets that read files, and the models that they start from.
#pragma once

#include "fuzz.h"

#include <sunder/io.h>

#include <string.h>

// Makes the folder, which is removed at exit, and a context. It holds "red.tga", a picture of two regions.
sunder_context *open_folder(void);

// These two return a path that stays valid for the next three calls of either.
const char *path_in_folder(const char *name);
const char *put_file(const char *name, const void *data, size_t size);

static inline const char *put_text(const char *name, const char *text)
{
    return put_file(name, text, strlen(text));
}

// Returns the file's bytes, which the caller frees.
uint8_t *read_file(const char *name, size_t *size);

// Returns the size of the GLB, or 0 if `capacity` is too small. `binary` may lie within `target`.
size_t pack_glb(uint8_t *target, size_t capacity, const char *json, const void *binary, size_t binary_size);

// Writes a GLB that uses most features of glTF: two skinned cubes, "body" and "cape", on the bones "hips" and
// "head", with the clip "nod".
const char *put_character(const char *name);
