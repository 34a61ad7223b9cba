// OBJ, STL, PLY and FBX, read by Assimp and rebuilt as a glTF document.
#ifndef SUNDER_IO_IMPORT_IMPORT_H
#define SUNDER_IO_IMPORT_IMPORT_H

#include "gltf/model.h"

#include <assimp/scene.h>

// Reads an OBJ, STL, PLY or FBX file into the model's document.
file_reader sio_import;

// Refuses a cut-off file, which Assimp would half read, and rewrites what Assimp would misread. Sets
// `only_points` for a point cloud, which Assimp refuses.
sunder_result sio_validate_import(loader *load, bytes *file, bool *only_points);
sunder_result sio_validate_fbx(loader *load, bytes *file);

static inline const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

// Imports a file from memory. Release the scene with aiReleaseImport().
sunder_result sio_run_assimp(loader *load, bytes file, const struct aiScene **scene);

// Adds a material, with its textures if `textured`. `textures` maps known paths to texture indices.
sunder_result sio_import_material(loader *load, const struct aiScene *scene, unsigned source, bool textured,
                                  json_t *textures, uint32_t *index);

// Adds the skin and morph targets of a node's meshes, once all nodes are added. `primitives` has the JSON
// primitive for each of the scene's meshes, or null.
sunder_result sio_import_skin(loader *load, const struct aiScene *scene, const struct aiNode *source,
                              const json_t *primitives, json_t *node);
// Adds an animation, once all nodes are added.
sunder_result sio_import_clip(loader *load, const struct aiAnimation *source);

// Transposes Assimp's matrix to column-major order. Returns whether it is finite.
bool sio_convert_matrix(const struct aiMatrix4x4 *source, float columns[16]);

#endif
