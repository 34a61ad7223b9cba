// Turns a config and a model into the arguments of a fracture.
#include "config/config.h"

// A material, and what the rules have made of it so far.
typedef struct substance {
    sunder_material material;
    const char *texture;
    bool colored;
} substance;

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
} planner;

static void overlay(const json_t *settings, substance *made)
{
    sunder_material *m = &made->material;
    set_floats(settings, "density", &m->density);
    set_floats(settings, "youngs_modulus", &m->youngs_modulus);
    set_floats(settings, "shear_modulus", &m->shear_modulus);
    set_floats(settings, "tensile_strength", &m->tensile_strength);
    set_floats(settings, "compressive_strength", &m->compressive_strength);
    set_floats(settings, "shear_strength", &m->shear_strength);
    set_floats(settings, "friction", &m->friction);
    set_floats(settings, "restitution", &m->restitution);
    set_floats(settings, "chunk_size", &m->chunk_size);
    set_floats(settings, "interior_region", m->interior_region);
    set_floats(settings, "interior_uv_scale", &m->interior_uv_scale);
    float strength = (float)number_or(settings, "strength", 1);
    m->tensile_strength *= strength;
    m->compressive_strength *= strength;
    m->shear_strength *= strength;
    if (json_object_get(settings, "unbreakable"))
        m->unbreakable = json_is_true(json_object_get(settings, "unbreakable"));

    // A preset's colour must not tint the user's texture.
    made->texture =
        *text_of(settings, "interior_texture") ? text_of(settings, "interior_texture") : made->texture;
    made->colored |= json_object_get(settings, "interior_color") != NULL;
    if (json_object_get(settings, "interior_color") || (made->texture && !made->colored))
        memcpy(m->interior_color, (float[]){1, 1, 1, 1}, sizeof m->interior_color);
    set_floats(settings, "interior_color", m->interior_color);
}

// Settings that name a material start afresh from it.
static void apply_settings(const planner *work, const json_t *settings, substance *made)
{
    const char *name = text_of(settings, "material");
    if (*name) {
        const json_t *defined = json_object_get(json_object_get(work->root, "materials"), name);
        *made = (substance){sunder_material_default(), NULL, false};
        // A definition without a base builds on the preset of its own name, or else on concrete.
        sunder_material_preset(NULL, *text_of(defined, "base") ? text_of(defined, "base") : name,
                               &made->material);
        made->material.name = name;
        overlay(defined, made);
    }
    overlay(settings, made);
}

static bool picks(const planner *work, const json_t *names, sunder_model_list list, uint32_t mesh)
{
    const char *name, *material = work->model->info.meshes[mesh].render_material_name;
    for (size_t i = 0; (name = name_at(names, i)); i++)
        if (list == SUNDER_MODEL_NODES ? sio_mesh_is_under(work->model, mesh, name)
                                       : strcmp(material, name) == 0)
            return true;
    return !names;
}

static sunder_result check_names(const planner *work, const json_t *names, sunder_model_list list)
{
    const char *name, *known;
    for (size_t i = 0; (name = name_at(names, i)); i++) {
        suggestion nearest = {.wrong = name};
        bool found = false;
        for (uint32_t k = 0; !found && (known = sunder_model_get_name(work->model, list, k)); k++) {
            found = strcmp(known, name) == 0;
            sio_offer(&nearest, known);
        }
        CHECK(work->context, found, "%s: no %s \"%s\"%s", work->model->path,
              list == SUNDER_MODEL_NODES ? "node" : "material", name, sio_hint(&nearest));
    }
    return SUNDER_OK;
}

// The plain values of a material lie side by side, up to its flag and after it.
static bool same_substance(const substance *made, const sunder_material *other, const char *texture)
{
    const sunder_material *own = &made->material;
    const size_t before = offsetof(sunder_material, density),
                 after = offsetof(sunder_material, interior_color);
    return strcmp(own->name, other->name) == 0 &&
           strcmp(made->texture ? made->texture : "", texture ? texture : "") == 0 &&
           memcmp((const char *)own + before, (const char *)other + before,
                  offsetof(sunder_material, unbreakable) + 1 - before) == 0 &&
           memcmp((const char *)own + after, (const char *)other + after, 9 * sizeof(float)) == 0;
}

// Meshes that end up alike share a material, and so are one solid.
static uint32_t choose_material(planner *work, uint32_t mesh)
{
    size_t i;
    json_t *rule;
    substance made = {sunder_material_default(), NULL, false};
    apply_settings(work, work->root, &made);
    json_array_foreach (json_object_get(work->root, "rules"), i, rule)
        if (picks(work, json_object_get(rule, "node"), SUNDER_MODEL_NODES, mesh) &&
            picks(work, json_object_get(rule, "source_material"), SUNDER_MODEL_MATERIALS, mesh))
            apply_settings(work, rule, &made);

    uint32_t index = 0;
    while (index < work->fracture.material_count &&
           !same_substance(&made, &work->materials[index], work->textures[index]))
        index++;
    if (index == work->fracture.material_count) {
        work->materials[index] = made.material;
        work->textures[index] = made.texture;
        work->output.interior_texture_count = ++work->fracture.material_count;
    }
    return index;
}

static sunder_result pick_meshes(planner *work)
{
    const sunder_model_info *info = &work->model->info;
    const json_t *nodes = json_object_get(work->root, "nodes");
    double scale = number_or(work->root, "scale", 1);
    sunder_mesh *meshes;
    TRY(ALLOCATE(work->memory, meshes, info->mesh_count));
    TRY(ALLOCATE(work->memory, work->materials, info->mesh_count));
    TRY(ALLOCATE(work->memory, work->textures, info->mesh_count));
    for (uint32_t i = 0; i < info->mesh_count; i++) {
        if (!picks(work, nodes, SUNDER_MODEL_NODES, i))
            continue;
        sunder_mesh *mesh = &meshes[work->plan.mesh_count++];
        *mesh = info->meshes[i];
        for (int k = 0; k < 15; k++)
            mesh->transform[k] *= scale;
        mesh->material = choose_material(work, i);
    }
    CHECK(work->context, work->plan.mesh_count, "%s: %s no triangles", work->model->path,
          nodes ? "the chosen nodes have" : "its default scene has");
    if (!json_object_get(work->root, "scale"))
        sunder_model_hint_at_units(work->context, work->model, meshes, work->plan.mesh_count);
    work->plan.meshes = meshes;
    work->fracture.materials = work->materials;
    work->output.interior_textures = work->textures;
    return SUNDER_OK;
}

static sunder_result read_anchors(planner *work)
{
    const json_t *lists = json_object_get(work->root, "anchor_boxes");
    const char *side;
    for (size_t i = 0; (side = name_at(json_object_get(work->root, "anchor"), i)); i++)
        work->fracture.anchors |= 1u << sio_choice("anchor", side);
    set_floats(work->root, "anchor_depth", &work->fracture.anchor_depth);

    sunder_box *boxes;
    TRY(ALLOCATE(work->memory, boxes, json_array_size(lists)));
    for (size_t i = 0; i < json_array_size(lists); i++) {
        sunder_dvec3 a = point_at(json_array_get(lists, i), 0), b = point_at(json_array_get(lists, i), 3);
        boxes[i] = box_including((box){a, a}, b);
    }
    work->fracture.anchor_boxes = boxes;
    work->fracture.anchor_box_count = (uint32_t)json_array_size(lists);
    return SUNDER_OK;
}

static void read_options(planner *work)
{
    const json_t *root = work->root;
    sunder_fracture_desc *desc = &work->fracture;
    desc->chunk_count = (uint32_t)number_or(root, "chunks", desc->chunk_count);
    desc->seed = (uint64_t)(int64_t)number_or(root, "seed", 0);
    desc->pattern = sio_choice("pattern", name_at(json_object_get(root, "pattern"), 0));
    desc->max_colliders = (uint32_t)number_or(root, "max_colliders", desc->max_colliders);
    desc->grain = to_vec3(vector_of(root, "grain"));
    work->impact = vector_of(root, "impact");
    desc->impact = json_object_get(root, "impact") ? &work->impact : NULL;
    work->blade = sunder_blade_default();
    work->blade.point = vector_of(root, "slice");
    work->blade.normal = point_at(json_object_get(root, "slice"), 3);
    desc->blade = json_object_get(root, "slice") ? &work->blade : NULL;
    desc->depth = (uint32_t)number_or(root, "depth", desc->depth);
    desc->children_per_chunk = (uint32_t)number_or(root, "children_per_chunk", desc->children_per_chunk);
    set_floats(root, "roughness", &desc->roughness);
    set_floats(root, "least_size", &desc->least_size);
    set_floats(root, "sliver_fraction", &desc->sliver_fraction);
    set_floats(root, "thickness", &work->solid.thickness);
    if (json_object_get(root, "crease_angle"))
        work->solid.crease_angle = (float)(number_or(root, "crease_angle", 0) * DEGREE);
    work->output.source = work->model;
    work->output.colliders = sio_choice("colliders", name_at(json_object_get(root, "colliders"), 0));
    if (work->output.colliders == SUNDER_COLLIDERS_NONE)
        desc->max_colliders = 0;
}

static sunder_result make_plan(planner *work)
{
    size_t i;
    json_t *rule;
    TRY(check_names(work, json_object_get(work->root, "nodes"), SUNDER_MODEL_NODES));
    json_array_foreach (json_object_get(work->root, "rules"), i, rule) {
        TRY(check_names(work, json_object_get(rule, "node"), SUNDER_MODEL_NODES));
        TRY(check_names(work, json_object_get(rule, "source_material"), SUNDER_MODEL_MATERIALS));
    }
    work->plan = (sunder_plan){.solid = &work->solid, .fracture = &work->fracture, .output = &work->output};
    read_options(work);
    TRY(read_anchors(work));
    TRY(pick_meshes(work));
    const char *sites = text_of(work->root, "sites"), *stencil = text_of(work->root, "stencil");
    const char *map = text_of(work->root, "density_map");
    if (*map)
        TRY(within(work->context, map,
                   sio_read_density_map(work->context, work->memory, map, &work->plan, &work->fracture)));
    uint32_t pattern = work->fracture.pattern;
    bool is_given = *sites || *stencil || work->fracture.blade;
    if (is_given && pattern != SUNDER_PATTERN_UNIFORM)
        sunder_context_warn(work->context, "the pattern does nothing beside sites, a slice or a stencil");
    if (*map && (is_given || (pattern != SUNDER_PATTERN_UNIFORM && pattern != SUNDER_PATTERN_CLUSTERED &&
                              pattern != SUNDER_PATTERN_SPLINTER)))
        sunder_context_warn(work->context,
                            "the density map weights only the uniform, clustered and splinter patterns");
    if (*stencil) {
        work->fracture.stencil = &work->stencil;
        return sio_read_stencil(work->context, work->memory, stencil, &work->stencil);
    }
    return *sites ? sio_read_sites(work->context, work->memory, sites, &work->fracture) : SUNDER_OK;
}

sunder_result sunder_config_apply(sunder_context *context, sunder_config *config, const sunder_model *model,
                                  const sunder_plan **plan)
{
    REQUIRE_ARGUMENTS(context, context && config && model && plan);
    pool memory = {0};
    planner *work;
    sunder_result result = ALLOCATE(&memory, work, 1);
    if (result == SUNDER_OK) {
        *work = (planner){context,
                          config->root,
                          model,
                          &memory,
                          .solid = sunder_solid_desc_default(),
                          .fracture = sunder_fracture_desc_default(),
                          .output = sunder_export_desc_default()};
        result = make_plan(work);
    }
    sio_release(result == SUNDER_OK ? &config->plan_memory : &memory);
    if (result != SUNDER_OK)
        return result == SUNDER_OUT_OF_MEMORY ? FAIL(context, result, "out of memory") : result;
    config->plan_memory = memory;
    *plan = &work->plan;
    return SUNDER_OK;
}
