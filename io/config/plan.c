// Turns a config and a model into the arguments of a fracture.
#include "config/interior.h"

// A material, as the rules applied so far have set it.
typedef struct material_choice {
    sunder_material material;
    json_t *interior; // The settings of its interior, which are read once all rules have been applied.
} material_choice;

typedef struct planner {
    sunder_context *context;
    json_t *root;
    const sunder_model *model;
    pool *memory;

    sunder_plan plan;
    sunder_solid_desc solid;
    sunder_fracture_desc fracture;
    sunder_export_desc output;
    sunder_dvec3 impact;
    sunder_blade blade;
    sunder_stencil stencil;
    sunder_material *materials;
    const char **textures;
    sunder_interior_material *looks;
    json_t *interiors; // For each material, the settings of its interior.
} planner;

// Overrides a material's properties with those that `settings` gives.
static sunder_result apply_overrides(json_t *settings, material_choice *choice)
{
    sunder_material *m = &choice->material;
    get_floats(settings, "density", &m->density);
    get_floats(settings, "youngs_modulus", &m->youngs_modulus);
    get_floats(settings, "shear_modulus", &m->shear_modulus);
    get_floats(settings, "tensile_strength", &m->tensile_strength);
    get_floats(settings, "compressive_strength", &m->compressive_strength);
    get_floats(settings, "shear_strength", &m->shear_strength);
    get_floats(settings, "friction", &m->friction);
    get_floats(settings, "restitution", &m->restitution);
    get_floats(settings, "chunk_size", &m->chunk_size);
    float strength = (float)get_number(settings, "strength", 1);
    m->tensile_strength *= strength;
    m->compressive_strength *= strength;
    m->shear_strength *= strength;
    m->unbreakable = get_boolean(settings, "unbreakable", m->unbreakable);
    return sio_merge_interior(choice->interior, settings);
}

// Applies the config's root or a rule. Settings that name a material first reset everything to that material.
static sunder_result apply_settings(const planner *state, json_t *settings, material_choice *choice)
{
    const char *name = get_string(settings, "material");
    if (*name) {
        json_t *defined = json_object_get(json_object_get(state->root, "materials"), name);
        choice->material = sunder_material_default();
        json_object_clear(choice->interior);
        // A definition without a base builds on the preset of its own name, or else on concrete.
        sunder_material_preset(NULL, get_name(defined, "base", name), &choice->material);
        choice->material.name = name;
        TRY(apply_overrides(defined, choice));
    }
    return apply_overrides(settings, choice);
}

// Whether a mesh is placed by a node with this name, or by a descendant of one.
static bool is_under_node(const sunder_model *model, uint32_t mesh, const char *name)
{
    for (uint32_t node = mesh_node(model, mesh); node != SUNDER_NONE; node = model->parents[node])
        if (strcmp(sunder_model_get_name(model, SUNDER_MODEL_NODES, node), name) == 0)
            return true;
    return false;
}

// Whether a mesh has one of these node or material names. Every mesh matches if `names` is NULL.
static bool mesh_matches(const planner *state, const json_t *names, sunder_model_list list, uint32_t mesh)
{
    const char *name, *material = state->model->info.meshes[mesh].render_material_name;
    for (size_t i = 0; (name = name_at(names, i)); i++)
        if (list == SUNDER_MODEL_NODES ? is_under_node(state->model, mesh, name)
                                       : strcmp(material, name) == 0)
            return true;
    return !names;
}

// Whether `names` asks for an omitted mesh: by its own node, or by a group that is omitted with it.
static bool names_omitted_mesh(const sunder_model *model, const json_t *names, uint32_t mesh)
{
    const char *name;
    for (uint32_t node = mesh_node(model, mesh); is_omitted(model, node); node = model->parents[node])
        for (size_t i = 0; (name = name_at(names, i)); i++)
            if (strcmp(sunder_model_get_name(model, SUNDER_MODEL_NODES, node), name) == 0)
                return true;
    return false;
}

static sunder_result check_names_exist(const planner *state, const json_t *names, sunder_model_list list)
{
    const char *name, *known;
    for (size_t i = 0; (name = name_at(names, i)); i++) {
        name_search search = {.wanted = name};
        for (uint32_t k = 0; !search.found && (known = sunder_model_get_name(state->model, list, k)); k++)
            sio_match_name(&search, known);
        CHECK(state->context, search.found, "%s: no %s \"%s\"%s", state->model->path,
              list == SUNDER_MODEL_NODES ? "node" : "material", name, sio_format_hint(&search));
    }
    return SUNDER_OK;
}

// Compares the values as two runs of bytes, to skip the padding after `unbreakable`.
static bool is_same_material(const sunder_material *material, const sunder_material *other)
{
    const size_t before = offsetof(sunder_material, density),
                 after = offsetof(sunder_material, interior_color);
    return strcmp(material->name, other->name) == 0 &&
           memcmp((const char *)material + before, (const char *)other + before,
                  offsetof(sunder_material, unbreakable) + 1 - before) == 0 &&
           memcmp((const char *)material + after, (const char *)other + after, 9 * sizeof(float)) == 0 &&
           material->interior_kind == other->interior_kind && material->pattern == other->pattern;
}

// Applies the pattern of the root or a rule. If that has none but names a material, its definition's pattern
// or else the root's takes the place of the preset's.
static void apply_pattern(const planner *state, const json_t *settings, sunder_material *material)
{
    const char *name = get_string(settings, "material");
    const json_t *sources[3] = {settings, json_object_get(json_object_get(state->root, "materials"), name),
                                *name ? state->root : NULL};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (json_object_get(sources[i], "pattern") &&
            get_choice(sources[i], "pattern") != SUNDER_PATTERN_MATERIAL) {
            material->pattern = get_choice(sources[i], "pattern");
            return;
        }
    }
}

// Applies the rules to a mesh, and finds its material's index. Meshes with equal materials form one solid.
static sunder_result choose_material(planner *state, uint32_t mesh, uint32_t *index)
{
    size_t i;
    json_t *rule;
    uint32_t count = state->fracture.material_count;
    material_choice choice = {sunder_material_default(), json_object()};
    TRY(JSON_RESULT(json_array_append_new(state->interiors, choice.interior)));
    TRY(apply_settings(state, state->root, &choice));
    apply_pattern(state, state->root, &choice.material);
    json_array_foreach (json_object_get(state->root, "rules"), i, rule) {
        if (mesh_matches(state, json_object_get(rule, "node"), SUNDER_MODEL_NODES, mesh) &&
            mesh_matches(state, json_object_get(rule, "source_material"), SUNDER_MODEL_MATERIALS, mesh)) {
            TRY(apply_settings(state, rule, &choice));
            apply_pattern(state, rule, &choice.material);
        }
    }
    if (choice.material.pattern != state->fracture.pattern)
        state->fracture.pattern = SUNDER_PATTERN_MATERIAL;
    TRY(sio_take_interior(state->context, state->model, choice.interior, &choice.material,
                          &state->textures[count], &state->looks[count]));
    state->materials[count] = choice.material;
    *index = 0;
    while (*index < count && !(is_same_material(&choice.material, &state->materials[*index]) &&
                               json_equal(choice.interior, json_array_get(state->interiors, *index))))
        ++*index;
    if (*index < count)
        return JSON_RESULT(json_array_remove(state->interiors, count));
    state->output.interior_material_count = state->output.interior_texture_count =
        ++state->fracture.material_count;
    return SUNDER_OK;
}

// Copies the meshes under the config's "nodes" into the plan, scaled and with their materials.
static sunder_result select_meshes(planner *state)
{
    const sunder_model_info *info = &state->model->info;
    const json_t *nodes = json_object_get(state->root, "nodes");
    double scale = get_number(state->root, "scale", 1);
    uint32_t placed_count = state->model->placed_mesh_count;
    sunder_mesh *meshes;
    bool *is_left_out;
    TRY(ALLOCATE(state->memory, meshes, placed_count));
    TRY(ALLOCATE(state->memory, state->materials, placed_count));
    TRY(ALLOCATE(state->memory, state->textures, placed_count));
    TRY(ALLOCATE(state->memory, state->looks, placed_count));
    TRY(ALLOCATED(state->interiors = sio_adopt_json(state->memory, json_array())));
    TRY(ALLOCATE(state->memory, is_left_out, info->node_count));
    for (uint32_t i = 0; i < placed_count; i++) {
        if (!mesh_matches(state, nodes, SUNDER_MODEL_NODES, i))
            continue;
        if (i >= info->mesh_count && !names_omitted_mesh(state->model, nodes, i)) {
            is_left_out[mesh_node(state->model, i)] = true;
            continue;
        }
        sunder_mesh *mesh = &meshes[state->plan.mesh_count++];
        *mesh = info->meshes[i];
        for (int k = 0; k < 15; k++)
            mesh->transform[k] *= scale;
        TRY(choose_material(state, i, &mesh->material));
    }
    sunder_model_warn_about_omissions(state->context, state->model, nodes ? is_left_out : NULL);
    CHECK(state->context, state->plan.mesh_count, "%s: %s no triangles", state->model->path,
          nodes ? "the chosen nodes have" : "its default scene has");
    if (!json_object_get(state->root, "scale"))
        sunder_model_warn_about_units(state->context, state->model, meshes, state->plan.mesh_count);
    state->plan.meshes = meshes;
    state->fracture.materials = state->materials;
    state->output.interior_textures = state->textures;
    state->output.interior_materials = state->looks;
    return SUNDER_OK;
}

static sunder_result read_anchors(planner *state)
{
    const json_t *lists = json_object_get(state->root, "anchor_boxes");
    const char *side;
    for (size_t i = 0; (side = name_at(json_object_get(state->root, "anchor"), i)); i++)
        state->fracture.anchors |= 1u << sio_choice_index("anchor", side);
    get_floats(state->root, "anchor_depth", &state->fracture.anchor_depth);

    sunder_box *boxes;
    TRY(ALLOCATE(state->memory, boxes, json_array_size(lists)));
    for (size_t i = 0; i < json_array_size(lists); i++) {
        sunder_dvec3 a = vector_at(json_array_get(lists, i), 0), b = vector_at(json_array_get(lists, i), 3);
        boxes[i] = box_including((box){a, a}, b);
    }
    state->fracture.anchor_boxes = boxes;
    state->fracture.anchor_box_count = (uint32_t)json_array_size(lists);
    return SUNDER_OK;
}

static void fill_descs_from_config(planner *state)
{
    const json_t *root = state->root;
    sunder_fracture_desc *desc = &state->fracture;
    *desc = sunder_fracture_desc_default();
    state->solid = sunder_solid_desc_default();
    desc->chunk_count = (uint32_t)get_number(root, "chunks", desc->chunk_count);
    desc->seed = (uint64_t)(int64_t)get_number(root, "seed", 0);
    if (json_object_get(root, "pattern"))
        desc->pattern = get_choice(root, "pattern");
    desc->max_colliders = (uint32_t)get_number(root, "max_colliders", desc->max_colliders);
    desc->grain = to_vec3(get_vector(root, "grain"));
    state->impact = get_vector(root, "impact");
    desc->impact = json_object_get(root, "impact") ? &state->impact : NULL;
    state->blade = sunder_blade_default();
    state->blade.point = get_vector(root, "slice");
    state->blade.normal = vector_at(json_object_get(root, "slice"), 3);
    desc->blade = json_object_get(root, "slice") ? &state->blade : NULL;
    desc->depth = (uint32_t)get_number(root, "depth", desc->depth);
    desc->children_per_chunk = (uint32_t)get_number(root, "children_per_chunk", desc->children_per_chunk);
    get_floats(root, "roughness", &desc->roughness);
    get_floats(root, "least_size", &desc->least_size);
    get_floats(root, "sliver_fraction", &desc->sliver_fraction);
    get_floats(root, "thickness", &state->solid.thickness);
    if (json_object_get(root, "crease_angle"))
        state->solid.crease_angle = (float)(get_number(root, "crease_angle", 0) * DEGREE);
    state->output = (sunder_export_desc){get_choice(root, "colliders"), .source = state->model};
    if (state->output.colliders == SUNDER_COLLIDERS_NONE)
        desc->max_colliders = 0;
}

static void warn_about_unused_keys(const planner *state, bool has_explicit_cuts, bool has_density_map)
{
    const unsigned weighted = 1u << SUNDER_PATTERN_UNIFORM | 1u << SUNDER_PATTERN_CLUSTERED |
                              1u << SUNDER_PATTERN_SPLINTER | 1u << SUNDER_PATTERN_PLANKS |
                              1u << SUNDER_PATTERN_RUBBLE | 1u << SUNDER_PATTERN_MATERIAL;
    uint32_t given = get_choice(state->root, "pattern");
    if (has_explicit_cuts && given != SUNDER_PATTERN_UNIFORM && given != SUNDER_PATTERN_MATERIAL)
        sunder_context_warn(state->context, "the pattern does nothing beside sites, a slice or a stencil");
    if (has_density_map && (has_explicit_cuts || !(weighted >> given & 1)))
        sunder_context_warn(
            state->context,
            "the density map weights only the uniform, clustered, splinter, planks and rubble patterns");
}

static sunder_result make_plan(planner *state)
{
    sunder_context *context = state->context;
    size_t i;
    json_t *rule;
    TRY(check_names_exist(state, json_object_get(state->root, "nodes"), SUNDER_MODEL_NODES));
    json_array_foreach (json_object_get(state->root, "rules"), i, rule) {
        TRY(check_names_exist(state, json_object_get(rule, "node"), SUNDER_MODEL_NODES));
        TRY(check_names_exist(state, json_object_get(rule, "source_material"), SUNDER_MODEL_MATERIALS));
    }
    state->plan =
        (sunder_plan){.solid = &state->solid, .fracture = &state->fracture, .output = &state->output};
    fill_descs_from_config(state);
    TRY(read_anchors(state));
    TRY(select_meshes(state));
    const char *sites = get_string(state->root, "sites"), *stencil = get_string(state->root, "stencil");
    const char *map = get_string(state->root, "density_map");
    if (*map)
        TRY(prefix_error(context, map,
                         sio_read_density_map(context, state->memory, map, &state->plan, &state->fracture)));
    warn_about_unused_keys(state, *sites || *stencil || state->fracture.blade, *map);
    if (*stencil) {
        state->fracture.stencil = &state->stencil;
        return prefix_error(context, stencil,
                            sio_read_stencil(context, state->memory, stencil, &state->stencil));
    }
    if (*sites)
        TRY(prefix_error(context, sites, sio_read_sites(context, state->memory, sites, &state->fracture)));
    return SUNDER_OK;
}

sunder_result sunder_config_apply(sunder_context *context, sunder_config *config, const sunder_model *model,
                                  const sunder_plan **plan)
{
    REQUIRE_ARGUMENTS(context, context && config && model && plan);
    pool memory = {0};
    planner *state;
    sunder_result result = ALLOCATE(&memory, state, 1);
    if (result == SUNDER_OK) {
        *state = (planner){context, config->root, model, .memory = &memory};
        result = make_plan(state);
    }
    sio_free_pool(result == SUNDER_OK ? &config->plan_memory : &memory);
    if (result != SUNDER_OK)
        return result == SUNDER_OUT_OF_MEMORY ? FAIL(context, result, "out of memory") : result;
    config->plan_memory = memory;
    *plan = &state->plan;
    return SUNDER_OK;
}
