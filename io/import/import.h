// OBJ, STL, PLY and FBX, read by Assimp and rebuilt as a glTF document.
#ifndef SUNDER_IO_IMPORT_IMPORT_H
#define SUNDER_IO_IMPORT_IMPORT_H

#include "gltf/model.h"

#include <assimp/scene.h>

// Refuses a file that is cut off, which Assimp would half read, and mends what Assimp would misread.
// Sets `only_points` for a point cloud, which Assimp refuses.
sunder_result sio_screen_file(loader *load, bytes *file, bool *only_points);
sunder_result sio_screen_fbx(loader *load, bytes *file);

static inline const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

// Release the scene with aiReleaseImport().
sunder_result sio_run_assimp(loader *load, bytes file, const struct aiScene **scene);

// Adds a material, with its textures if `textured`. `textures` maps those already added to their indices.
sunder_result sio_import_material(loader *load, const struct aiScene *scene, unsigned source, bool textured,
                                  json_t *textures, uint32_t *index);

// These two follow the nodes. `made` has the primitive for each of the scene's meshes, or null.
sunder_result sio_import_skin(loader *load, const struct aiScene *scene, const struct aiNode *source,
                              const json_t *made, json_t *node);
sunder_result sio_import_clip(loader *load, const struct aiAnimation *source);

// Returns whether it is finite.
bool sio_read_matrix(const struct aiMatrix4x4 *source, float columns[16]);

#endif
