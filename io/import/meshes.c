// Rebuilds Assimp's meshes as glTF primitives.
#include "gltf/accessor.h"
#include "import/import.h"

#include <meshoptimizer.h>

// That meshoptimizer compares.
#define MAX_STREAMS 16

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
    const uint32_t *corners; // For each vertex, the one of `mesh` that it is. NULL if they are the same.
    size_t vertex_count;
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
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, floats, converter->vertex_count * components));
    for (size_t i = 0; i < converter->vertex_count; i++) {
        size_t corner = converter->corners ? converter->corners[i] : i;
        float *values = memcpy(floats + i * components, (const float *)source + corner * stride,
                               components * sizeof *floats);
        if (!convert_value(converter, kind, values))
            return SUNDER_OK;
        for (size_t k = 0; k < components; k++)
            CHECK(load->context, isfinite(values[k]), "a %s of mesh \"%.100s\" is not finite", name,
                  mesh->mName.data);
    }
    return sio_add_accessor(load->model, floats, converter->vertex_count, GL_FLOAT, components,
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

// Joins the equal vertices of each control point. A character keeps its vertices through merging and baking,
// and would otherwise have several times as many.
static sunder_result join_corners(mesh_converter *converter, source_mesh *source, uint32_t *indices,
                                  size_t count)
{
    const struct aiMesh *mesh = converter->mesh;
    pool *scratch = &converter->import->load->scratch;
    struct meshopt_Stream streams[MAX_STREAMS] = {
        {source->control_points, sizeof(uint32_t), sizeof(uint32_t)}};
    size_t stream_count = 1, vector_size = sizeof *mesh->mVertices, color_size = sizeof **mesh->mColors;
    if (mesh->mNormals)
        streams[stream_count++] = (struct meshopt_Stream){mesh->mNormals, vector_size, vector_size};
    for (int set = 0; set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[set]; set++)
        streams[stream_count++] =
            (struct meshopt_Stream){mesh->mTextureCoords[set], vector_size, vector_size};
    for (int set = 0; set < AI_MAX_NUMBER_OF_COLOR_SETS && mesh->mColors[set] && stream_count < MAX_STREAMS;
         set++)
        streams[stream_count++] = (struct meshopt_Stream){mesh->mColors[set], color_size, color_size};
    uint32_t *remap, *corners, *points;
    TRY(ALLOCATE(scratch, remap, mesh->mNumVertices));
    source->vertex_count = converter->vertex_count =
        meshopt_generateVertexRemapMulti(remap, indices, count, mesh->mNumVertices, streams, stream_count);
    TRY(ALLOCATE(scratch, corners, source->vertex_count));
    TRY(ALLOCATE(scratch, points, source->vertex_count));
    for (size_t i = 0; i < count; i++) {
        corners[remap[indices[i]]] = indices[i];
        points[remap[indices[i]]] = source->control_points[indices[i]];
        indices[i] = remap[indices[i]];
    }
    converter->corners = corners;
    source->control_points = points;
    return SUNDER_OK;
}

// Sets `primitive` to one that the scratch pool owns, or to JSON's null if the mesh has no triangles.
static sunder_result convert_mesh(importer *import, source_mesh *source, json_t **primitive)
{
    loader *load = import->load;
    const struct aiMesh *mesh = import->scene->mMeshes[source->index];
    unsigned max_corners;
    size_t count = count_indices(mesh, &max_corners);
    *primitive = json_null();
    load->model->info.other_primitive_count += !count;
    if (!count)
        return SUNDER_OK;
    TRY(ALLOCATED(*primitive = sio_adopt_json(&load->scratch, json_pack("{s{}}", "attributes"))));
    mesh_converter converter = {import, mesh, source->placement, json_object_get(*primitive, "attributes"),
                                .vertex_count = mesh->mNumVertices};
    for (size_t i = 0; i < mesh->mNumVertices; i++)
        CHECK(load->context, is_finite(load3((const float *)&mesh->mVertices[i])),
              "a POSITION of mesh \"%.100s\" is not finite", mesh->mName.data);
    uint32_t *indices;
    TRY(ALLOCATE_BUDGETED(load, &load->model->memory, indices, count));
    TRY(triangulate_faces(load, mesh, max_corners, indices));
    // Mirrored triangles would face inwards.
    bool is_mirrored = source->placement && matrix_determinant(source->placement->linear) < 0;
    for (size_t i = 0; is_mirrored && i < count; i += 3)
        memcpy(indices + i, (uint32_t[]){indices[i], indices[i + 2], indices[i + 1]}, 3 * sizeof *indices);
    TRY(source->control_points ? join_corners(&converter, source, indices, count) : SUNDER_OK);
    TRY(add_attributes(&converter));
    return sio_add_accessor(load->model, indices, count, GL_UNSIGNED_INT, 1, *primitive, "indices");
}

sunder_result sio_import_primitive(importer *import, source_mesh *source, json_t *node, json_t **primitive)
{
    sunder_model *model = import->load->model;
    const char *key = LABEL("%u", source->index);
    bool can_share = !source->placement && !source->control_points;
    json_t *shared = can_share ? json_object_get(import->primitives, key) : NULL;
    if (!shared)
        TRY(convert_mesh(import, source, &shared));
    if (can_share)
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
