// Rebuilds Assimp's meshes as glTF primitives.
#include "gltf/accessor.h"
#include "import/import.h"

typedef enum attribute_kind {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_UV,
    ATTRIBUTE_COLOR
} attribute_kind;

typedef struct mesh_converter {
    importer *import;
    const struct aiMesh *mesh;
    const affine *placement; // NULL to leave the vertices where they are.
    json_t *attributes;
} mesh_converter;

static float srgb_to_linear(float value)
{
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

// Converts one vertex's value in place. Returns false if the whole attribute must be dropped.
static bool convert_value(const mesh_converter *converter, attribute_kind kind, float *values)
{
    const affine *placement = converter->placement;
    if (kind == ATTRIBUTE_POSITION && placement)
        store3(values, affine_point(placement, load3(values)));
    if (kind == ATTRIBUTE_NORMAL && placement) {
        matrix to_placed = normal_matrix(placement->linear);
        store3(values, matrix_apply(&to_placed, load3(values)));
    }
    for (int i = 0; i < 3 && kind == ATTRIBUTE_COLOR && converter->import->has_srgb_colors; i++)
        values[i] = srgb_to_linear(values[i]);
    return kind != ATTRIBUTE_NORMAL || sio_normalize_floats(values);
}

static sunder_result add_attribute(const mesh_converter *converter, const void *source, attribute_kind kind,
                                   const char *name)
{
    loader *load = converter->import->load;
    const struct aiMesh *mesh = converter->mesh;
    size_t stride = kind == ATTRIBUTE_COLOR ? 4 : 3, components = kind == ATTRIBUTE_UV ? 2 : stride;
    float *floats;
    if (!source)
        return SUNDER_OK;
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, floats, mesh->mNumVertices * components));
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        float *values =
            memcpy(floats + i * components, (const float *)source + i * stride, components * sizeof *floats);
        if (!convert_value(converter, kind, values))
            return SUNDER_OK;
        for (size_t k = 0; k < components; k++)
            CHECK(load->context, isfinite(values[k]), "a %s of mesh \"%.100s\" is not finite", name,
                  mesh->mName.data);
    }
    return sio_add_accessor(load->model, floats, mesh->mNumVertices, GL_FLOAT, components,
                            converter->attributes, name);
}

static sunder_result add_attributes(const mesh_converter *converter)
{
    const struct aiMesh *mesh = converter->mesh;
    TRY(add_attribute(converter, mesh->mVertices, ATTRIBUTE_POSITION, "POSITION"));
    // An STL's normals only repeat the winding, and are often wrong.
    if (!sio_has_extension(converter->import->load->path, ".stl"))
        TRY(add_attribute(converter, mesh->mNormals, ATTRIBUTE_NORMAL, "NORMAL"));
    for (int set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[set]; set++)
        TRY(add_attribute(converter, mesh->mTextureCoords[set], ATTRIBUTE_UV, LABEL("TEXCOORD_%d", set)));
    for (int set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS && mesh->mColors[set]; set++)
        TRY(add_attribute(converter, mesh->mColors[set], ATTRIBUTE_COLOR, LABEL("COLOR_%d", set)));
    return sio_repair_attributes(converter->import->load, converter->attributes);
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

// Sets `primitive` to one that the scratch pool owns, or to JSON's null if the mesh has no triangles.
static sunder_result convert_mesh(importer *import, const struct aiMesh *mesh, const affine *placement,
                                  json_t **primitive)
{
    loader *load = import->load;
    unsigned max_corners;
    size_t count = count_indices(mesh, &max_corners);
    *primitive = json_null();
    load->model->info.other_primitive_count += !count;
    if (!count)
        return SUNDER_OK;
    TRY(ALLOCATED(*primitive = sio_adopt_json(&load->scratch, json_pack("{s{}}", "attributes"))));
    TRY(add_attributes(
        &(mesh_converter){import, mesh, placement, json_object_get(*primitive, "attributes")}));
    uint32_t *indices;
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, indices, count));
    TRY(triangulate_faces(load, mesh, max_corners, indices));
    // Mirrored triangles would face inwards.
    for (size_t i = 0; placement && matrix_determinant(placement->linear) < 0 && i < count; i += 3)
        memcpy(indices + i, (uint32_t[]){indices[i], indices[i + 2], indices[i + 1]}, 3 * sizeof *indices);
    return sio_add_accessor(load->model, indices, count, GL_UNSIGNED_INT, 1, *primitive, "indices");
}

sunder_result sio_import_primitive(importer *import, unsigned mesh_index, const affine *placement,
                                   json_t *node, json_t **primitive)
{
    sunder_model *model = import->load->model;
    const char *key = LABEL("%u", mesh_index);
    json_t *shared = placement ? NULL : json_object_get(import->primitives, key);
    if (!shared)
        TRY(convert_mesh(import, import->scene->mMeshes[mesh_index], placement, &shared));
    if (!placement)
        TRY(JSON_RESULT(json_object_set(import->primitives, key, shared)));
    *primitive = NULL;
    if (json_is_null(shared))
        return SUNDER_OK;
    if (!json_object_get(node, "mesh")) {
        uint32_t index;
        TRY(sio_push(model->root, "meshes", json_object(), &index));
        TRY(set_integer(node, "mesh", index));
    }
    *primitive = json_deep_copy(shared);
    return sio_push(referenced_item(model, "meshes", node, "mesh"), "primitives", *primitive, NULL);
}
