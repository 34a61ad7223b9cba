// Rebuilds Assimp's nodes and meshes as glTF.
#include "import/import.h"

#include "gltf/accessor.h"

#include <assimp/cimport.h>
#include <math.h>

// Copies `components` of every `stride` floats. `repair` may edit an element; false drops the attribute.
static sunder_result add_attribute(importer *import, const struct aiMesh *mesh, const void *source,
                                   size_t stride, size_t components, bool (*repair)(float *values),
                                   json_t *attributes, const char *name)
{
    float *floats;
    if (!source)
        return SUNDER_OK;
    TRY(ALLOCATE(&import->load->model->memory, floats, mesh->mNumVertices * components));
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        float *values =
            memcpy(floats + i * components, (const float *)source + i * stride, components * sizeof *floats);
        if (repair && !repair(values))
            return SUNDER_OK;
        for (size_t k = 0; k < components; k++)
            CHECK(import->load->context, isfinite(values[k]), "a %s of mesh \"%.100s\" is not finite", name,
                  mesh->mName.data);
    }
    return sio_add_accessor(import->load->model, floats, mesh->mNumVertices, GL_FLOAT, components, attributes,
                            name);
}

static sunder_result add_attributes(importer *import, const struct aiMesh *mesh, json_t *attributes)
{
    TRY(add_attribute(import, mesh, mesh->mVertices, 3, 3, NULL, attributes, "POSITION"));
    // An STL's normals only repeat the winding, and are often wrong.
    if (!sio_has_extension(import->load->path, ".stl"))
        TRY(add_attribute(import, mesh, mesh->mNormals, 3, 3, sio_normalize_floats, attributes, "NORMAL"));
    for (int set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[set]; set++) {
        const char *name = LABEL("TEXCOORD_%d", set);
        TRY(add_attribute(import, mesh, mesh->mTextureCoords[set], 3, 2, NULL, attributes, name));
    }
    for (int set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS && mesh->mColors[set]; set++) {
        const char *name = LABEL("COLOR_%d", set);
        TRY(add_attribute(import, mesh, mesh->mColors[set], 4, 4, NULL, attributes, name));
    }
    return SUNDER_OK;
}

// The number of indices in the triangulated mesh. `max_corners` gets the size of its largest face.
static size_t count_indices(const struct aiMesh *mesh, unsigned *max_corners)
{
    size_t count = 0;
    *max_corners = 0;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        count += face->mNumIndices >= 3 ? 3 * ((size_t)face->mNumIndices - 2) : 0;
        *max_corners = face->mNumIndices > *max_corners ? face->mNumIndices : *max_corners;
    }
    return count;
}

// Assimp's own triangulation is not used: it covers the notches of a concave face that has collinear corners.
static sunder_result triangulate_faces(loader *load, const struct aiMesh *mesh, unsigned max_corners,
                                       uint32_t *indices)
{
    sunder_vec3 *corners;
    TRY(ALLOCATE(&load->scratch, corners, max_corners));
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++) {
        if (face->mNumIndices < 3)
            continue;
        memcpy(indices, (uint32_t[]){0, 1, 2}, 3 * sizeof *indices);
        if (face->mNumIndices > 3) {
            for (unsigned i = 0; i < face->mNumIndices; i++)
                memcpy(&corners[i], &mesh->mVertices[face->mIndices[i]], sizeof *corners);
            TRY(sunder_triangulate_face(load->context, corners, face->mNumIndices, indices));
        }
        for (size_t i = 3 * ((size_t)face->mNumIndices - 2); i > 0; i--, indices++)
            *indices = face->mIndices[*indices];
    }
    return SUNDER_OK;
}

static sunder_result add_primitive(importer *import, const struct aiMesh *mesh)
{
    unsigned max_corners;
    size_t count = count_indices(mesh, &max_corners);
    if (!count) {
        import->load->model->info.other_primitive_count++;
        return JSON_RESULT(json_array_append_new(import->primitives, json_null()));
    }

    // glTF forbids a texture on a mesh without UVs.
    bool textured = mesh->mTextureCoords[0];
    uint32_t *material = &import->materials[2 * mesh->mMaterialIndex + textured];
    if (!*material) {
        TRY(sio_import_material(import, mesh->mMaterialIndex, textured, material));
        ++*material;
    }
    json_t *primitive = json_pack("{s{}si}", "attributes", "material", *material - 1);
    TRY(JSON_RESULT(json_array_append_new(import->primitives, primitive)));
    TRY(add_attributes(import, mesh, json_object_get(primitive, "attributes")));
    uint32_t *indices;
    TRY(ALLOCATE(&import->load->model->memory, indices, count));
    TRY(triangulate_faces(import->load, mesh, max_corners, indices));
    TRY(sio_add_accessor(import->load->model, indices, count, GL_UNSIGNED_INT, 1, primitive, "indices"));
    return sio_repair_attributes(import->load, json_object_get(primitive, "attributes"));
}

static double get_metadata_number(const struct aiScene *scene, const char *key, double fallback)
{
    const struct aiMetadata *data = scene->mMetaData;
    for (unsigned i = 0; data && i < data->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &data->mValues[i];
        if (strcmp(data->mKeys[i].data, key) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return fallback;
}

// The matrix that converts an FBX's unit and axes to metres with Y up.
static struct aiMatrix4x4 get_fbx_root_matrix(const struct aiScene *scene)
{
    static const char *const AXES[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    float rows[4][4] = {[3][3] = 1};
    double metres = get_metadata_number(scene, "UnitScaleFactor", 1) / 100;
    for (int row = 0; row < 3; row++) {
        double axis = get_metadata_number(scene, AXES[row][0], row);
        rows[row][axis >= 0 && axis <= 2 ? (int)axis : row] =
            (float)(get_metadata_number(scene, AXES[row][1], 1) < 0 ? -metres : metres);
    }
    struct aiMatrix4x4 matrix;
    memcpy(&matrix, rows, sizeof matrix);
    return matrix;
}

// Adds a node with its mesh and all its descendants.
static sunder_result add_node(importer *import, const struct aiNode *source, int depth, uint32_t *index)
{
    json_t *root = import->load->model->root, *mesh = NULL;
    CHECK(import->load->context, depth < MAX_NODE_DEPTH, "its nodes nest more than %d deep", MAX_NODE_DEPTH);
    json_t *node = json_pack("{so}", "name", sio_json_string(source->mName.data));
    TRY(sio_push(root, "nodes", node, index));
    bool is_fbx_root = depth == 0 && sio_has_extension(import->load->path, ".fbx");
    struct aiMatrix4x4 matrix = is_fbx_root ? get_fbx_root_matrix(import->scene) : source->mTransformation;
    float columns[16];
    CHECK(import->load->context, sio_convert_matrix(&matrix, columns),
          "the transform of node \"%.100s\" is not finite", get_string(node, "name"));
    TRY(set_member(node, "matrix", sio_json_floats(columns, 16)));

    for (unsigned i = 0; i < source->mNumMeshes; i++) {
        json_t *primitive = json_array_get(import->primitives, source->mMeshes[i]);
        if (!json_is_object(primitive))
            continue;
        if (!mesh) {
            uint32_t mesh_index;
            TRY(sio_push(root, "meshes", mesh = json_object(), &mesh_index));
            TRY(set_integer(node, "mesh", mesh_index));
        }
        TRY(sio_push(mesh, "primitives", json_deep_copy(primitive), NULL));
    }
    for (unsigned i = 0; i < source->mNumChildren; i++) {
        uint32_t child;
        TRY(add_node(import, source->mChildren[i], depth + 1, &child));
        TRY(sio_push(node, "children", json_integer(child), NULL));
    }
    return SUNDER_OK;
}

// Adds the skins of a node and its descendants. `next` counts the nodes in the order of add_node().
static sunder_result add_skins(importer *import, const struct aiNode *source, size_t *next)
{
    TRY(sio_import_skin(import, source, item_at(import->load->model, "nodes", (*next)++)));
    for (unsigned i = 0; i < source->mNumChildren; i++)
        TRY(add_skins(import, source->mChildren[i], next));
    return SUNDER_OK;
}

static sunder_result convert_scene(importer *import)
{
    TRY(ALLOCATED(import->primitives = sio_adopt_json(&import->load->scratch, json_array())));
    TRY(ALLOCATED(import->textures = sio_adopt_json(&import->load->scratch, json_object())));
    TRY(ALLOCATE(&import->load->scratch, import->materials, 2 * (size_t)import->scene->mNumMaterials));
    for (unsigned i = 0; i < import->scene->mNumMeshes; i++)
        TRY(add_primitive(import, import->scene->mMeshes[i]));
    TRY(add_node(import, import->scene->mRootNode, 0, NULL));
    TRY(add_skins(import, import->scene->mRootNode, &(size_t){0}));
    for (unsigned i = 0; i < import->scene->mNumAnimations; i++)
        TRY(sio_import_clip(import->load, import->scene->mAnimations[i]));
    return SUNDER_OK;
}

static sunder_result read_with_assimp(loader *load, bytes file)
{
    const struct aiScene *scene;
    load->model->source_bytes += file.size;
    TRY(sio_run_assimp(load, file, &scene));
    sunder_result result = convert_scene(&(importer){load, .scene = scene});
    aiReleaseImport(scene);
    return result;
}

sunder_result sio_import(loader *load, bytes file)
{
    bool only_points = false;
    TRY(sio_validate_import(load, &file, &only_points));
    load->model->root = json_pack("{s{ssss+}sis[{s[i]}]}", "asset", "version", "2.0", "generator", "Sunder ",
                                  sunder_version(), "scene", 0, "scenes", "nodes", 0);
    TRY(ALLOCATED(load->model->root));
    if (!only_points)
        return sio_read_isolated(load, "Assimp", read_with_assimp, file);
    load->model->info.other_primitive_count = 1;
    return sio_push(load->model->root, "nodes", json_object(), NULL);
}
