// Reading whole files, finding those that a model refers to, and replacing files safely.
// Messages here give the cause; the caller names the file.
#pragma once

#include "util/common.h"

#include <stdio.h>

// Reads a whole file into `memory`, with a zero byte after the contents.
sunder_result sio_read_file(sunder_context *context, pool *memory, const char *path, bytes *contents);

// Ignores case. `extension` includes the dot.
bool sio_has_extension(const char *path, const char *extension);

// Resolves `reference` against the folder of the file `origin`. Backslashes count as slashes.
char *sio_resolve_path(pool *memory, const char *origin, const char *reference);

// Reads a file that the model `origin` refers to. The name may differ in case, as it would on Windows.
sunder_result sio_read_reference(sunder_context *context, pool *memory, const char *origin,
                                 const char *reference, bool allow_outside, bytes *contents);

typedef void file_writer(FILE *file, const void *data);

// Has `write` fill a temporary file, and renames that to `path` if all went well.
sunder_result sio_replace_file(sunder_context *context, const char *path, file_writer *write,
                               const void *data);

// Replaces a file with `contents`, through sio_replace_file().
sunder_result sio_write_file(sunder_context *context, const char *path, bytes contents);
