// Imports a file, and rebuilds the nodes of an OBJ, STL or PLY as glTF.
#include "import/fbx.h"

#include <assimp/cimport.h>

// `name` and `path` hold the material's strings.
static source_material read_material(const struct aiMaterial *source, struct aiString *name,
                                     struct aiString *path)
{
    struct aiColor4D color = {1, 1, 1, 1};
    float opacity = 1, shininess = 0;
    aiGetMaterialString(source, AI_MATKEY_NAME, name);
    aiGetMaterialColor(source, AI_MATKEY_COLOR_DIFFUSE, &color);
    aiGetMaterialFloatArray(source, AI_MATKEY_OPACITY, &opacity, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_SHININESS, &shininess, NULL);
    aiGetMaterialTexture(source, aiTextureType_DIFFUSE, 0, path, NULL, NULL, NULL, NULL, NULL, NULL);
    source_material material = sio_plain_material(name->data);
    material.channels[CHANNEL_COLOR].value = (dvec3){color.r, color.g, color.b};
    material.channels[CHANNEL_COLOR].map.path = path->length ? path->data : NULL;
    material.channels[CHANNEL_OPACITY].value = splat(opacity);
    material.channels[CHANNEL_ROUGHNESS].value = splat(phong_roughness(shininess));
    return material;
}

static sunder_result add_mesh(importer *import, unsigned mesh_index, json_t *node)
{
    const struct aiMesh *mesh = import->scene->mMeshes[mesh_index];
    json_t *primitive;
    TRY(sio_import_primitive(import, &(source_mesh){.index = mesh_index}, node, &primitive));
    if (!primitive)
        return SUNDER_OK;
    struct aiString name = {0}, path = {0};
    source_material material = read_material(import->scene->mMaterials[mesh->mMaterialIndex], &name, &path);
    sio_apply_mtl(import, &material);
    return sio_assign_material(import, &material, mesh->mMaterialIndex, mesh, primitive);
}

// Adds a node with its meshes and its children. These formats have no transforms, and no deep trees.
static sunder_result add_node(importer *import, const struct aiNode *source, uint32_t *index)
{
    json_t *node = json_pack("{so}", "name", sio_json_string(source->mName.data));
    TRY(sio_push(import->load->model->root, "nodes", node, index));
    for (unsigned i = 0; i < source->mNumMeshes; i++)
        TRY(add_mesh(import, source->mMeshes[i], node));
    for (unsigned i = 0; i < source->mNumChildren; i++) {
        uint32_t child;
        TRY(add_node(import, source->mChildren[i], &child));
        TRY(sio_push(node, "children", json_integer(child), NULL));
    }
    return SUNDER_OK;
}

static sunder_result read_with_assimp(loader *load, bytes file)
{
    bool is_fbx = sio_has_extension(load->path, ".fbx");
    importer import = {load, .has_srgb_colors = !is_fbx};
    json_t **tables[] = {&import.mtl_statements, &import.primitives, &import.materials, &import.images,
                         &import.textures};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        TRY(ALLOCATED(*tables[i] = sio_adopt_json(&load->scratch, json_object())));
    load->model->source_bytes += file.size;
    TRY(sio_run_assimp(&import, file));
    sunder_result result =
        is_fbx ? sio_import_fbx(&import, file) : add_node(&import, import.scene->mRootNode, NULL);
    aiReleaseImport(import.scene);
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
