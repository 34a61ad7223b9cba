// OBJ, STL, PLY and FBX, read by Assimp and rebuilt as a glTF document.
#pragma once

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

// The state of rebuilding Assimp's scene as glTF.
typedef struct importer {
    loader *load;
    const struct aiScene *scene;
    json_t *primitives; // For each of the scene's meshes; null for one without triangles.
    json_t *textures;   // The index of each texture, by its path.
    uint32_t
        *materials; // For each of the scene's materials, untextured and textured: the glTF index plus one.
} importer;

// Adds a material, with its textures if `textured`.
sunder_result sio_import_material(importer *import, unsigned source_index, bool textured, uint32_t *index);

// Adds the skin and morph targets of a node's meshes, once all nodes are added.
sunder_result sio_import_skin(importer *import, const struct aiNode *source, json_t *node);
// Adds an animation, once all nodes are added.
sunder_result sio_import_clip(loader *load, const struct aiAnimation *source);

// Transposes Assimp's matrix to column-major order. Returns whether it is finite.
bool sio_convert_matrix(const struct aiMatrix4x4 *source, float columns[16]);
