// glTF and GLB: plain, baked and rigged. Whatever loads is used in each way, written and read again.
// Short run: 200 inputs.
#include "files/folder.h"
#include "files/json_mutator.h"

#include <io_tool.h>

#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>

// Larger models only take longer.
enum {
    MOST_VERTICES = 20000
};

static sunder_context *context;

// Returns the size of a GLB's JSON, which begins at byte 20, or 0 if the chunks are not in their places.
static size_t json_size_of(const uint8_t *data, size_t size)
{
    uint32_t stated = 0;
    if (size >= 28 && memcmp(data, "glTF", 4) == 0)
        memcpy(&stated, data + 12, sizeof stated);
    return stated && stated <= size - 28 ? stated : 0;
}

static void seed_from(const char *name)
{
    size_t size;
    uint8_t *data = read_file(name, &size);
    size_t json_size = json_size_of(data, size);
    add_to_dictionary(json_size ? data + 20 : data, json_size ? json_size : size);
    write_seed(data, size);
    free(data);
}

static void seed_compressed(void)
{
    static const float POINTS[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    uint8_t packed[512], file[2048];
    char json[1024];
    size_t vertex_bytes = meshopt_encodeVertexBuffer(packed, 256, POINTS, 3, 12);
    size_t index_bytes = meshopt_encodeIndexBuffer(packed + vertex_bytes, 256, (unsigned[]){0, 1, 2}, 3);
    snprintf(json, sizeof json,
             "{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{}],\"bufferViews\":[{\"extensions\":{"
             "\"EXT_meshopt_compression\":{\"buffer\":0,\"byteLength\":%zu,\"count\":3,\"byteStride\":12,"
             "\"mode\":\"ATTRIBUTES\",\"filter\":\"NONE\"}}},{\"extensions\":{\"EXT_meshopt_compression\":{"
             "\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"count\":3,\"byteStride\":2,\"mode\":"
             "\"TRIANGLES\"}}}],\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"type\":\"VEC3\","
             "\"count\":3},{\"bufferView\":1,\"componentType\":5123,\"type\":\"SCALAR\",\"count\":3}],"
             "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1}]}]}",
             vertex_bytes, vertex_bytes, index_bytes);
    put_file("seed.glb", file, pack_glb(file, sizeof file, json, packed, vertex_bytes + index_bytes));
    seed_from("seed.glb");
}

static void seed_baked(const sunder_model *model, uint32_t depth, uint32_t colliders)
{
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    sunder_export_desc output = sunder_export_desc_default();
    sunder_breakable *breakable;
    desc.chunk_count = desc.children_per_chunk = 2;
    desc.depth = depth;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    output.source = model;
    output.colliders = colliders;
    FUZZ_ASSERT(sunder_fracture(context, sunder_model_get_info(model)->meshes, 1, &desc, &breakable) ==
                SUNDER_OK);
    FUZZ_ASSERT(sunder_breakable_export(context, breakable, &output, path_in_folder("seed.glb")) ==
                SUNDER_OK);
    seed_from("seed.glb");
    sunder_breakable_destroy(breakable);
}

static void seed_rigged(void)
{
    sunder_wardrobe *wardrobe;
    sunder_part *part;
    sunder_character_asset *asset;
    const sunder_model *looks;
    sunder_outfit_desc outfit = sunder_outfit_desc_default();
    sunder_rig_desc rig = sunder_rig_desc_default();
    outfit.references = (const char *[]){path_in_folder("character.glb:body,cape")};
    outfit.cloth_from = (const char *[]){"cape"};
    outfit.reference_count = outfit.cloth_from_count = outfit.physics = true;
    rig.config_text = "{\"bones\": [{\"bone\": \"head\", \"sever\": true}]}";
    FUZZ_ASSERT(sunder_wardrobe_create(context, NULL, &wardrobe) == SUNDER_OK);
    FUZZ_ASSERT(sunder_wardrobe_merge(context, wardrobe, &outfit, &part, NULL) == SUNDER_OK);
    FUZZ_ASSERT(sunder_part_export(context, part, NULL, path_in_folder("seed.glb")) == SUNDER_OK);
    seed_from("seed.glb");
    FUZZ_ASSERT(sunder_wardrobe_character(context, wardrobe, path_in_folder("character.glb:body"), &rig,
                                          &asset, &looks) == SUNDER_OK);
    FUZZ_ASSERT(sunder_character_asset_export(context, asset, NULL, path_in_folder("seed.glb")) == SUNDER_OK);
    seed_from("seed.glb");
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
}

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    static const char WORDS[] =
        "{\"mode\": \"INDICES\", \"filter\": \"OCTAHEDRAL\", \"a\": \"QUATERNION\", \"b\": \"EXPONENTIAL\","
        "\"interpolation\": \"CUBICSPLINE\", \"uri\": \"red.tga\", \"c\": \"%72ED.tga\", \"type\": "
        "\"cylinder\","
        "\"d\": \"sphere\", \"e\": \"box\", \"path\": \"scale\", \"f\": \"translation\"}";
    (void)argument_count;
    (void)arguments;
    sunder_model *model;
    context = open_folder();
    add_to_dictionary(WORDS, sizeof WORDS - 1);
    FUZZ_ASSERT(sunder_model_load(context, put_character("character.glb"), NULL, &model) == SUNDER_OK);
    FUZZ_ASSERT(sunder_model_save(context, model, path_in_folder("seed.gltf")) == SUNDER_OK);
    seed_from("character.glb");
    seed_from("seed.gltf");
    seed_compressed();
    seed_baked(model, 1, SUNDER_COLLIDERS_KHR);
    seed_baked(model, 2, SUNDER_COLLIDERS_OMI);
    seed_rigged();
    sunder_model_destroy(model);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    size_t json_size = json_size_of(data, size);
    if (!json_size)
        return mutate_json(data, size, capacity, seed);
    uint8_t *binary = data + 28 + json_size;
    size_t binary_size = size - 28 - json_size;
    if (seed % 8 == 0 && binary_size) {
        LLVMFuzzerMutate(binary, binary_size, binary_size);
        return size;
    }
    char *json = seed % 32 == 1 ? NULL : mutate_json_value(data + 20, json_size, seed);
    size_t packed = json ? pack_glb(data, capacity, json, binary, binary_size) : 0;
    free(json);
    return packed ? packed : LLVMFuzzerMutate(data, size, capacity);
}

// What Sunder writes, it must read.
static void read_back(sunder_result written)
{
    sunder_model *again;
    if (written != SUNDER_OK)
        return;
    if (sunder_model_load(context, path_in_folder("output.glb"), NULL, &again) != SUNDER_OK)
        report_finding(__FILE__, __LINE__, sunder_error_message(context));
    sunder_model_destroy(again);
}

static void use_as_scene(const sunder_model *model)
{
    const sunder_model_info *info = sunder_model_get_info(model);
    sunder_animator *player;
    for (uint32_t i = 0; i < info->material_count; i++) {
        sunder_pbr_material look = sunder_pbr_material_default();
        sunder_model_get_pbr_material(model, i, &look);
    }
    if (sunder_animator_create(context, model, info->clip_count ? 0 : SUNDER_NONE, &player) == SUNDER_OK) {
        sunder_animator_seek(player, 0.5);
        sunder_animator_destroy(player);
    }
    read_back(sunder_model_save(context, model, path_in_folder("output.glb")));
}

static void use_as_breakable(const sunder_model *model)
{
    sunder_export_desc output = sunder_export_desc_default();
    sunder_breakable *breakable;
    output.source = model;
    if (sunder_model_breakable(context, model, &breakable) != SUNDER_OK)
        return;
    read_back(sunder_breakable_export(context, breakable, &output, path_in_folder("output.glb")));
    sunder_breakable_destroy(breakable);
}

static void use_as_part(void)
{
    sunder_export_desc output = sunder_export_desc_default();
    sunder_wardrobe *wardrobe;
    sunder_part *part = NULL;
    sunder_character_asset *asset = NULL;
    FUZZ_ASSERT(sunder_wardrobe_create(context, NULL, &wardrobe) == SUNDER_OK);
    output.source = sunder_wardrobe_get_looks(wardrobe);
    if (sunder_wardrobe_is_baked(context, wardrobe, path_in_folder("input.glb")))
        (void)sunder_wardrobe_character(context, wardrobe, path_in_folder("input.glb"), NULL, &asset,
                                        &output.source);
    else if (sunder_wardrobe_part(context, wardrobe, path_in_folder("input.glb"), true, &part) == SUNDER_OK)
        read_back(sunder_part_export(context, part, &output, path_in_folder("output.glb")));
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(part);
    sunder_wardrobe_destroy(wardrobe);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sunder_model *model;
    if (sunder_model_load(context, put_file("input.glb", data, size), NULL, &model) != SUNDER_OK) {
        FUZZ_ASSERT(strstr(sunder_error_message(context), "input.glb: "));
        return 0;
    }
    const sunder_model_info *info = sunder_model_get_info(model);
    if (info->vertex_count + info->triangle_count <= MOST_VERTICES) {
        // One use for each input is enough, since its mutations reach the other uses.
        if (size % 3 == 0)
            use_as_scene(model);
        else if (info->chunk_count)
            use_as_breakable(model);
        else
            use_as_part();
    }
    sunder_model_destroy(model);
    return 0;
}
