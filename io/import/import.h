// OBJ, STL, PLY and FBX, read by Assimp and rebuilt as a glTF document.
#pragma once

#include "gltf/model.h"
#include "math/affine.h"

#include <assimp/scene.h>

// Reads an OBJ, STL, PLY or FBX file into the model's document.
file_reader sio_import;

// Refuses a cut-off file, which Assimp would half read, and rewrites what Assimp would misread. Sets
// `only_points` for a point cloud, which Assimp refuses.
sunder_result sio_validate_import(loader *load, bytes *file, bool *only_points);

static inline const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line != '\0');
}

// The state of rebuilding Assimp's scene as glTF.
typedef struct importer {
    loader *load;
    const struct aiScene *scene;
    json_t *mtl_statements; // An OBJ's materials by name, each with the text of its statements by keyword.
    json_t *primitives;     // What has been converted so far, so that it can be shared: by Assimp's mesh,
    json_t *materials;      // by sio_assign_material()'s key,
    json_t *images;         // by path or by the paths that were packed,
    json_t *textures;       // and by image and wrapping.
    bool has_srgb_colors;   // Of vertices.
} importer;

// Imports a file from memory, and sets `scene` and `mtl_statements`. Release the scene with
// aiReleaseImport().
sunder_result sio_run_assimp(importer *import, bytes file);

// One use of one of Assimp's meshes, which has a vertex for each corner of each polygon.
typedef struct source_mesh {
    unsigned index;
    const affine *placement; // Moves the vertices, unless it is NULL.
    // NULL, or the point that each vertex belongs to. Equal vertices of one point are then joined, and
    // sio_import_primitive() updates both of these.
    uint32_t *control_points;
    size_t vertex_count;
} source_mesh;

// Adds a primitive to the glTF mesh of `node`. Sets `primitive` to NULL if there are no triangles.
sunder_result sio_import_primitive(importer *import, source_mesh *source, json_t *node, json_t **primitive);

typedef enum material_channel {
    CHANNEL_COLOR,
    CHANNEL_EMISSION,
    CHANNEL_NORMAL,
    CHANNEL_ROUGHNESS,
    CHANNEL_METALNESS,
    CHANNEL_OPACITY,
    CHANNEL_OCCLUSION,
    CHANNEL_COUNT
} material_channel;

// A use of an image. UVs, whose V points up, are scaled, rotated anticlockwise and then offset.
typedef struct source_map {
    const char *path; // NULL for no map.
    dvec2 scale, offset;
    double rotation;
    bool clamps[2];
    uint32_t uv_set;
    bool may_be_heights; // A bump map, whose image may hold heights or normals.
} source_map;

// A channel with one number has it in each component.
typedef struct source_channel {
    dvec3 value; // If there is no map, or it cannot be used.
    source_map map;
    dvec3 map_factor; // What multiplies the map.
} source_channel;

// A material of any format, as the tool that wrote it shows it.
typedef struct source_material {
    const char *name;
    source_channel channels[CHANNEL_COUNT];
    double transmission;
    bool has_glossiness;    // The roughness channel counts the other way.
    bool has_default_color; // The file gives none, so vertex colours are not tinted.
} source_material;

// A rough, light grey material without maps.
source_material sio_plain_material(const char *name);

// A Blinn-Phong exponent n matches a GGX width of sqrt(2 / (n + 2)), which is the roughness squared.
static inline double phong_roughness(double exponent)
{
    return sqrt(sqrt(2 / (fmax(exponent, 0) + 2)));
}

// Blender writes the square of its smoothness, times a largest exponent. `share` is the exponent over that.
static inline double blender_roughness(double share)
{
    return 1 - sqrt(clamp(share, 0, 1));
}

// Sets a primitive's material, and adds that if it is new. `id` tells the file's materials apart.
sunder_result sio_assign_material(importer *import, const source_material *material, int64_t id,
                                  const struct aiMesh *mesh, json_t *primitive);

// Sets `object`'s extension, and lists it as used. Takes ownership of `value`.
sunder_result sio_set_extension(sunder_model *model, json_t *object, const char *name, json_t *value);

// Adds the materials of an MTL file to `mtl_statements`.
sunder_result sio_index_mtl(importer *import, bytes file);
// Applies the statements for the material's name, if there are any.
void sio_apply_mtl(const importer *import, source_material *material);
