// Converts a Phong material to a metallic-roughness one, with its textures.
#include "import/import.h"
#include "util/images.h"

#include <assimp/material.h>
#include <math.h>

static const char *get_file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        name = *path == '/' || *path == '\\' ? path + 1 : name;
    return name;
}

static const struct aiTexture *find_embedded_texture(const struct aiScene *scene, const char *path)
{
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (*path == '*'
                ? strtoul(path + 1, NULL, 10) == i
                : strcmp(get_file_name(scene->mTextures[i]->mFilename.data), get_file_name(path)) == 0)
            return scene->mTextures[i];
    return NULL;
}

// Reads an embedded texture or a file. Exporters write paths from the artist's machine, so the bare file name
// is also tried beside the model and in textures/.
static sunder_result read_texture(loader *load, const struct aiScene *scene, const char *path,
                                  bytes *contents)
{
    pool *memory = &load->model->memory;
    const struct aiTexture *embedded = find_embedded_texture(scene, path);
    if (embedded && embedded->mHeight == 0) {
        uint8_t *copy;
        TRY(ALLOCATE(memory, copy, embedded->mWidth));
        *contents = (bytes){memcpy(copy, embedded->pcData, embedded->mWidth), embedded->mWidth};
        return SUNDER_OK;
    }
    const char *candidates[] = {path, get_file_name(path),
                                sio_format(&load->scratch, "textures/%s", get_file_name(path)), path};
    sunder_result result = ALLOCATED(candidates[2]);
    // The original path is also tried last, so that the error message is about it.
    for (size_t i = 0; candidates[2] && i < COUNT_OF(candidates) && (i == 0 || result != SUNDER_OK); i++)
        result = sio_read_reference(load->context, memory, load->path, candidates[i], load->allow_outside,
                                    contents);
    return result;
}

// Tries `path` as it is, then unquoted and as UTF-8, since some exporters write quotes or Latin-1.
static sunder_result read_texture_leniently(loader *load, const struct aiScene *scene, const char *path,
                                            bytes *contents)
{
    sunder_result result = read_texture(load, scene, path, contents);
    if (result == SUNDER_OK)
        return SUNDER_OK;
    json_t *text = sio_json_string(path);
    TRY(ALLOCATED(text));
    const char *plain = json_string_value(text);
    size_t size = strlen(plain), quotes = size > 2 && plain[0] == '"' && plain[size - 1] == '"';
    plain = sio_format(&load->scratch, "%.*s", (int)(size - 2 * quotes), plain + quotes);
    json_decref(text);
    TRY(ALLOCATED(plain));
    return strcmp(plain, path) == 0 ? result : read_texture(load, scene, plain, contents);
}

// Adds an image and a texture. If the image cannot be read, warns and sets `texture` to SUNDER_NONE.
static sunder_result add_texture(loader *load, const struct aiScene *scene, const char *path,
                                 uint32_t *texture)
{
    bytes contents;
    uint32_t view, image;
    *texture = SUNDER_NONE;
    if (read_texture_leniently(load, scene, path, &contents) != SUNDER_OK ||
        sio_make_gltf_image(load->context, &load->model->memory, &contents) != SUNDER_OK) {
        sio_report_missing_image(load, path);
        return SUNDER_OK;
    }
    TRY(sio_add_view(load->model, contents, 0, &view));
    TRY(sio_push(load->model->root, "images",
                 json_pack("{sosiss}", "name", sio_json_string(get_file_name(path)), "bufferView", view,
                           "mimeType", sio_image_mime_type(contents)),
                 &image));
    return sio_push(load->model->root, "textures", json_pack("{si}", "source", image), texture);
}

// Sets `holder[slot]` to the material's texture of this type, if it has one.
static sunder_result set_texture_slot(importer *import, const struct aiMaterial *source,
                                      enum aiTextureType type, json_t *holder, const char *slot)
{
    struct aiString path;
    if (aiGetMaterialTexture(source, type, 0, &path, NULL, NULL, NULL, NULL, NULL, NULL) != aiReturn_SUCCESS)
        return SUNDER_OK;
    uint32_t texture = (uint32_t)get_size(import->textures, path.data, 0);
    if (!json_object_get(import->textures, path.data)) {
        TRY(add_texture(import->load, import->scene, path.data, &texture));
        TRY(JSON_RESULT(json_object_set_new_nocheck(import->textures, path.data, json_integer(texture))));
    }
    return texture == SUNDER_NONE ? SUNDER_OK : set_member(holder, slot, json_pack("{si}", "index", texture));
}

static double saturate(float value)
{
    return value > 0 ? fmin(value, 1) : 0;
}

sunder_result sio_import_material(importer *import, unsigned source_index, bool textured, uint32_t *index)
{
    const struct aiMaterial *source = import->scene->mMaterials[source_index];
    struct aiString name = {0};
    struct aiColor4D color = {1, 1, 1, 1}, emissive = {0};
    float opacity = 1, shininess = 0;
    aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    aiGetMaterialColor(source, AI_MATKEY_COLOR_DIFFUSE, &color);
    aiGetMaterialColor(source, AI_MATKEY_COLOR_EMISSIVE, &emissive);
    aiGetMaterialFloatArray(source, AI_MATKEY_OPACITY, &opacity, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_SHININESS, &shininess, NULL);
    // Exporters disagree on which way transparency counts, and nobody means a model to be invisible.
    opacity = opacity > 0 ? opacity : 1;

    // A Blinn-Phong exponent n matches a GGX width of sqrt(2 / (n + 2)), which is the roughness squared.
    double roughness = sqrt(sqrt(2 / (fmax(shininess, 0) + 2)));
    json_t *material = json_pack(
        "{sos{s[ffff]sfsf}s[fff]ss*}", "name", sio_json_string(name.data), "pbrMetallicRoughness",
        "baseColorFactor", saturate(color.r), saturate(color.g), saturate(color.b), saturate(opacity),
        "metallicFactor", 0.0, "roughnessFactor", roughness, "emissiveFactor", saturate(emissive.r),
        saturate(emissive.g), saturate(emissive.b), "alphaMode", opacity < 1 ? "BLEND" : NULL);
    TRY(sio_push(import->load->model->root, "materials", material, index));
    if (!textured)
        return SUNDER_OK;
    TRY(set_texture_slot(import, source, aiTextureType_DIFFUSE,
                         json_object_get(material, "pbrMetallicRoughness"), "baseColorTexture"));
    TRY(set_texture_slot(import, source, aiTextureType_NORMALS, material, "normalTexture"));
    return set_texture_slot(import, source, aiTextureType_EMISSIVE, material, "emissiveTexture");
}
