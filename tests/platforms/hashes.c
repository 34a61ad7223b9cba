// Prints a hash of what each module makes, which must be the same on every platform.
#include "demos/models/mannequin.h"
#include "measure.h"
#include "shared/shapes.h"

#include <sunder/sunder.h>

#include <stdio.h>
#include <stdlib.h>

#define MUST(call) must(context, call)

static sunder_context *context;

// FNV-1a.
static void print_hash(const char *name, const void *bytes, size_t size)
{
    unsigned long long hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3u;
    printf("%s %016llx\n", name, hash);
}

#define PRINT_SAVED(name, type, kind, object)                     \
    do {                                                          \
        size_t size = sunder_##type##_##kind##_size(object);      \
        void *bytes = malloc(size);                               \
        MUST(sunder_##type##_save(context, object, bytes, size)); \
        print_hash(name, bytes, size);                            \
        free(bytes);                                              \
    } while (0)

static void print_mesh(const char *name, const sunder_mesh *mesh)
{
    size_t stride = mesh->positions.stride ? mesh->positions.stride : sizeof(sunder_vec3);
    print_hash(name, mesh->positions.data, mesh->vertex_count * stride);
    print_hash(name, mesh->indices, (size_t)mesh->index_count * mesh->index_size);
}

static sunder_blade slanted_blade(double height)
{
    sunder_blade blade = sunder_blade_default();
    blade.point.y = height;
    blade.normal = (sunder_dvec3){0.3, 1, 0.1};
    return blade;
}

static void hash_fractures(const sunder_mesh *mesh)
{
    sunder_blade blade = slanted_blade(1);
    for (uint32_t pattern = 0; pattern <= SUNDER_PATTERN_MATERIAL; pattern++) {
        sunder_fracture_desc desc = sunder_fracture_desc_default();
        desc.seed = pattern;
        desc.pattern = pattern;
        desc.blade = pattern == SUNDER_PATTERN_MATERIAL ? &blade : NULL;
        desc.roughness = pattern % 3 ? 0 : 0.5f;
        desc.depth = pattern == SUNDER_PATTERN_CLUSTERED ? 2 : 1;
        sunder_breakable *breakable;
        MUST(sunder_fracture(context, mesh, 1, &desc, &breakable));
        PRINT_SAVED(desc.blade ? "slice" : "fracture", breakable, blob, breakable);
        sunder_breakable_destroy(breakable);
    }
}

static void print_forces(const sunder_structure *structure)
{
    sunder_bond_state state = sunder_bond_state_default();
    uint32_t count = 0;
    while (sunder_structure_get_bond(structure, count, &state))
        count++;
    sunder_dvec3(*forces)[2] = calloc(count + 1, sizeof *forces);
    for (uint32_t i = 0; sunder_structure_get_bond(structure, i, &state); i++) {
        forces[i][0] = state.force;
        forces[i][1] = state.moment;
    }
    print_hash("stress", forces, count * sizeof *forces);
    free(forces);
}

static void hash_collapse(const sunder_mesh *mesh)
{
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 400;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    sunder_breakable *breakable;
    MUST(sunder_fracture(context, mesh, 1, &desc, &breakable));
    sunder_bond_graph_desc graph_desc = sunder_bond_graph_desc_default();
    sunder_breakable_describe(breakable, &graph_desc);
    sunder_bond_graph *graph;
    sunder_structure *structure;
    MUST(sunder_bond_graph_create(context, &graph_desc, &graph));
    MUST(sunder_structure_create(context, graph, NULL, &structure));
    print_forces(structure);

    sunder_damage damage = sunder_damage_default();
    damage.radius = 7;
    MUST(sunder_structure_damage(context, structure, &damage));
    MUST(sunder_structure_update(context, structure, SUNDER_UNLIMITED));
    print_forces(structure);

    sunder_blade blade = slanted_blade(6);
    MUST(sunder_structure_slice(context, structure, breakable, SUNDER_NO_ISLAND, &blade, 0, NULL));
    MUST(sunder_structure_update(context, structure, 5000));
    PRINT_SAVED("sliced structure", structure, snapshot, structure);
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
    sunder_breakable_destroy(breakable);
}

static void hash_character(void)
{
    sunder_part *part;
    MUST(mannequin_dress(context, WEARS(SHIRT) | WEARS(CAPE), &part));
    PRINT_SAVED("merge", part, blob, part);
    sunder_character_asset_desc asset_desc = sunder_character_asset_desc_default();
    asset_desc.leader = part;
    sunder_character_asset *asset;
    MUST(sunder_character_asset_create(context, &asset_desc, &asset));
    PRINT_SAVED("character", character_asset, blob, asset);

    sunder_character_desc desc = sunder_character_desc_default();
    desc.asset = asset;
    sunder_character *character;
    MUST(sunder_character_create(context, &desc, &character));
    const sunder_skeleton *skeleton = sunder_part_get_info(part)->skeleton;
    sunder_bone_pose pose[32];
    sunder_matrix matrices[32];
    for (uint32_t i = 0; i < sunder_skeleton_get_info(skeleton)->bone_count; i++)
        pose[i] = sunder_skeleton_get_info(skeleton)->rest_pose[i];
    sunder_clip_sample(sunder_part_get_info(part)->clips, 0.3, pose, NULL);
    sunder_skeleton_pose(skeleton, pose, matrices);
    sunder_transform at = sunder_transform_at(0, 0, 0);
    MUST(sunder_character_set_pose(context, character, &at, matrices, NULL, 0));

    sunder_wound wound = sunder_wound_default();
    wound.point = (sunder_dvec3){0, 1.1, 1};
    wound.reach.z = -2;
    wound.carves = true;
    sunder_blade blade = slanted_blade(1.3);
    MUST(sunder_character_wound(context, character, &wound, NULL));
    MUST(sunder_character_slice(context, character, &blade, NULL));
    PRINT_SAVED("sliced character", part, blob, sunder_character_get_info(character)->part);
    sunder_character_destroy(character);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(part);
}

// The surface is a terrain if `ground` is NULL.
static void hash_snow(const char *preset, const sunder_mesh *ground, const sunder_mesh *deformer_mesh,
                      double height)
{
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_substance substance = sunder_substance_default();
    MUST(sunder_substance_preset(context, preset, &substance));
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.substance = &substance;
    desc.texel = 0.05;
    desc.meshes = ground;
    desc.mesh_count = ground != NULL;
    desc.size_x = desc.size_z = ground ? 0 : 3;
    MUST(sunder_snow_create(context, &snow));
    MUST(sunder_snow_add_surface(context, snow, &desc, &surface));

    sunder_deformer_desc deformer_desc = sunder_deformer_desc_default();
    deformer_desc.meshes = deformer_mesh;
    deformer_desc.mesh_count = 1;
    sunder_deformer *deformer;
    MUST(sunder_deformer_create(context, &deformer_desc, &deformer));
    for (int step = 0; step < 6; step++) {
        sunder_transform at = {{0.2 * step - 0.5, height, 0.03 * step}, {0, 0.6f, 0, 0.8f}, 0.2};
        MUST(sunder_snow_press(context, snow, deformer, &at, false, NULL));
        MUST(sunder_snow_fall(context, snow, 0.004));
    }
    PRINT_SAVED(preset, snow, snapshot, snow);
    const sunder_mesh *mesh;
    MUST(sunder_surface_mesh(context, surface, NULL, &mesh));
    print_mesh(preset, mesh);
    sunder_deformer_destroy(deformer);
    sunder_snow_destroy(snow);
}

int main(void)
{
    shape prop = {0}, building = {0};
    MUST(sunder_context_create(NULL, &context));
    shape_add_box(&prop, (sunder_vec3){-1, 0, -0.4f}, (sunder_vec3){1, 2, 0.4f});
    shape_add_torus(&prop, (sunder_vec3){0.3f, 1, 0}, 1, 0.3f, 24);
    prop.count -= 3; // A hole, for repair to close.
    shape_add_building(&building, 3);
    sunder_mesh mesh = shape_mesh(&prop), frame = shape_mesh(&building);

    hash_fractures(&mesh);
    hash_collapse(&frame);
    hash_character();
    hash_snow("snow", NULL, &mesh, 0.05);
    hash_snow("sand", NULL, &mesh, 0.05);
    hash_snow("mud", &mesh, &mesh, 2.05);
    shape_free(&prop);
    shape_free(&building);
    sunder_context_destroy(context);
    return 0;
}
