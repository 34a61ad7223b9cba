// sunder demo
#include "cli.h"
#include "scenes/shapes.h"

#include <sys/stat.h>

enum {
    STONE,
    GLASS,
    PART_COUNT
};

// A wall with a window, modelled as art often is: blocks that overlap, and a pane that is one quad.
static void build_wall(shape parts[PART_COUNT])
{
    shape *stone = &parts[STONE];
    shape_add_box(stone, (sunder_vec3){-2, 0, -0.2f}, (sunder_vec3){2, 0.9f, 0.2f});
    shape_add_box(stone, (sunder_vec3){-2.1f, 2.2f, -0.25f}, (sunder_vec3){2.1f, 2.8f, 0.25f});
    for (int side = -1; side <= 1; side += 2) {
        float x = 1.4f * (float)side;
        shape_add_box(stone, (sunder_vec3){x - 0.6f, 0.9f, -0.2f}, (sunder_vec3){x + 0.6f, 2.25f, 0.2f});
        shape_add_sphere(stone, (sunder_vec3){x, 3.1f, 0}, 0.34f, 32);
    }
    shape_add_quad(&parts[GLASS], (sunder_vec3){-0.8f, 0.9f, 0}, (sunder_vec3){0.8f, 0.9f, 0},
                   (sunder_vec3){0.8f, 2.2f, 0}, (sunder_vec3){-0.8f, 2.2f, 0});
}

static sunder_result break_wall(command *call, const shape parts[PART_COUNT])
{
    static const char *const NAMES[PART_COUNT] = {"stone", "glass"};
    sunder_mesh meshes[PART_COUNT];
    sunder_material materials[PART_COUNT];
    for (uint32_t i = 0; i < PART_COUNT; i++) {
        meshes[i] = shape_mesh(&parts[i]);
        meshes[i].material = meshes[i].render_material = i;
        meshes[i].render_material_name = NAMES[i];
        materials[i] = sunder_material_default();
        sunder_material_preset(call->context, NAMES[i], &materials[i]);
    }
    materials[GLASS].chunk_size = 0.25f;

    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 150;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    desc.materials = materials;
    desc.material_count = PART_COUNT;
    return sunder_fracture(call->context, meshes, PART_COUNT, &desc, &call->breakable);
}

static int run(command *call)
{
    const char *folder = call->output ? call->output : ".";
    char path[4096];
    snprintf(path, sizeof path, "%s/wall.glb", folder);
    // If this fails for any reason but that the folder exists, so does the writing, and that says why.
    (void)mkdir(folder, 0777);

    shape parts[PART_COUNT] = {0};
    build_wall(parts);
    sunder_result result = break_wall(call, parts);
    for (int i = 0; i < PART_COUNT; i++)
        shape_free(&parts[i]);
    if (result != SUNDER_OK ||
        sunder_breakable_export(call->context, call->breakable, NULL, path) != SUNDER_OK)
        return input_error(call, NULL);

    uint32_t chunks = sunder_breakable_get_info(call->breakable)->chunk_count;
    if (call->json)
        return print_json(call, json_pack("{sosI}", "output", json_text(path), "chunks", (json_int_t)chunks));
    printf("Broke a stone wall with a glass window into %u chunks.\nThe result is %s; any glTF viewer opens "
           "it.\n",
           chunks, path);
    return 0;
}

const verb DEMO_VERB = {.name = "demo",
                        .summary = "Fracture a built-in model.",
                        .help = "Usage: sunder demo [-o DIR] [--json]\n"
                                "\n"
                                "Fractures a stone wall with a glass window, and writes it as DIR/wall.glb.\n"
                                "\n"
                                "Example: sunder demo -o out\n",
                        .takes_output = true,
                        .run = run};
