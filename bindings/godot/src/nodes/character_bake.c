// Bakes a character asset from a skeleton's meshes and a config.
#include "meshes/interiors.h"
#include "nodes/character.h"

static sunder_result refuse(const char *message)
{
    return sunder_context_fail(main_context(), SUNDER_INVALID_ARGUMENT, message);
}

static const char *text_at(const gd_value *strings, uint32_t index)
{
    return PackedStringArray_get(strings, index);
}

// Adds the mesh of a name such as "arm_1" or "res://gore.glb:arm_1" to the extras.
static sunder_result add_extra(character_model *model, const char *name)
{
    const char *colon = strstr(name, "://") ? strrchr(name, ':') : NULL;
    gd_object *skeleton = model->body.parts.items[0].skeleton;
    if (colon) {
        const char *path = gd_format("%.*s", (int)(colon - name), name);
        gd_object *scene = ResourceLoader_exists(path, "PackedScene")
                               ? ResourceLoader_load(path, "PackedScene", ResourceLoader_CACHE_MODE_REUSE)
                               : NULL;
        if (!(skeleton = instantiate_skeleton(&model->extras, gd_is(scene, "PackedScene") ? scene : NULL)))
            return refuse(gd_format(
                "\"%s\" is not a rigged scene and a mesh in it. Write it as res://scene.glb:mesh", name));
    }
    part_source found = collect_named(skeleton, colon ? colon + 1 : name);
    APPEND(model->extras.parts, found);
    return found.meshes.count ? SUNDER_OK
                              : refuse(gd_format("a bone rule lists the mesh \"%s\", and the skeleton has "
                                                 "none of that name. Pick one from the list",
                                                 name));
}

static const bone_rule *rule_at(const character_config *config, uint32_t index)
{
    return gd_instance_of(gd_to_object(gd_item(&config->bones, index)), &BONE_RULE_CLASS);
}

static const limb_model *limb_at(const bone_rule *rule, uint32_t index)
{
    return gd_instance_of(gd_to_object(gd_item(&rule->limbs, index)), &LIMB_MODEL_CLASS);
}

static sunder_result add_extras(character_model *model)
{
    for (uint32_t i = 0; i < gd_count(&model->config->bones); i++) {
        const bone_rule *rule = rule_at(model->config, i);
        for (uint32_t k = 0; rule && k < gd_count(&rule->levels); k++)
            TRY(add_extra(model, text_at(&rule->levels, k)));
        for (uint32_t k = 0; rule && k < gd_count(&rule->limbs); k++)
            for (uint32_t level = 0; limb_at(rule, k) && level < gd_count(&limb_at(rule, k)->meshes); level++)
                TRY(add_extra(model, text_at(&limb_at(rule, k)->meshes, level)));
    }
    return SUNDER_OK;
}

static bool is_extra(const character_model *model, gd_object *node)
{
    for (uint32_t i = 0; i < model->extras.parts.count; i++)
        if (model->extras.parts.items[i].meshes.items[0].node == node)
            return true;
    return false;
}

static sunder_result read_parts(const character_node *self, character_model *model)
{
    const character_config *config = model->config;
    gd_object *skeleton = figure_skeleton(&self->base);
    if (!skeleton)
        return refuse(NO_SKELETON);
    bool has_leader = gd_count(&config->leader) > 0;
    APPEND(model->body.parts, collect_skin(skeleton, has_leader));
    TRY(add_extras(model));
    source_list *leader = &model->body.parts.items[0].meshes;
    REMOVE_WHERE(*leader, i,
                 has_leader ? !PackedStringArray_has(&config->leader, Node_get_name(leader->items[i].node))
                            : is_extra(model, leader->items[i].node));
    if (has_leader && !leader->count)
        return refuse("no mesh on the skeleton has a name that Leader lists. Pick the names from the list, "
                      "or clear it");
    const figure *clothes = find_figure(skeleton, &OUTFIT_CLASS);
    if (!add_scene_parts(&config->parts, &model->body) ||
        (clothes && !add_outfit_parts(clothes, &model->body)))
        return refuse(NO_PART_SKELETON);
    if (!has_leader)
        leave_unnamed_attachments(&model->body);
    return SUNDER_OK;
}

sunder_result read_character_model(const character_node *self, character_model *model)
{
    gd_object *config = gd_to_object(&self->config);
    *model = (character_model){
        gd_instance_of(config ? config : gd_new(CHARACTER_CONFIG_CLASS.name), &CHARACTER_CONFIG_CLASS),
        .materials = gd_empty(GD_TYPE(ARRAY))};
    model->body = (outfit){.names = {&model->config->cloth, &model->config->masks,
                                     &model->config->clipping_meshes, &model->config->layer_order},
                           .cloth_stiffness = sunder_cloth_recipe_default().stiffness,
                           .mass = model->config->mass,
                           .hides_covered = model->config->hide_covered};
    sunder_result result = read_parts(self, model);
    model->key = hash_text(3, result == SUNDER_OK ? "" : sunder_error_message(main_context()));
    TRY(result);
    affine root = outfit_root(&model->body);
    model->key = hash_settings(hash_bytes(model->key, &root, sizeof root), model->config->base.object);
    model->key = hash_outfit(model->key, &model->body, model->materials);
    for (uint32_t i = 0; i < model->extras.parts.count; i++)
        model->key = hash_part(model->key, &model->extras.parts.items[i], model->materials);
    return SUNDER_OK;
}

void free_character_model(character_model *model)
{
    free_outfit(&model->body);
    free_outfit(&model->extras);
}

typedef struct character_input {
    merge_job body;
    sunder_character_asset_desc desc;
    LIST(sunder_part *) extras;
    LIST(sunder_bone_rule) rules;
    LIST(sunder_covering) coverings;
    LIST(uint32_t) metals;
    LIST(void *) blocks; // Its texts, pixels and lists of limbs.
} character_input;

static const char *keep_text(character_input *input, const gd_value *value)
{
    const char *text = gd_to_text(value);
    char *copy = memcpy(NEW(char, strlen(text) + 1), text, strlen(text) + 1);
    APPEND(input->blocks, copy);
    return copy;
}

// `next` is the first of the extras that no rule has taken.
static void add_rule(character_input *input, const bone_rule *from, const sunder_part *const **next)
{
    sunder_limb_model *limbs = NEW(sunder_limb_model, gd_count(&from->limbs));
    APPEND(input->blocks, limbs);
    sunder_bone_rule rule = {to_count(from->mode),
                             keep_text(input, &from->bone),
                             *next,
                             gd_count(&from->levels),
                             to_count(from->generated_levels),
                             limbs,
                             0,
                             to_count(from->limb_choice),
                             clamp_to_float(from->health),
                             from->severs,
                             .jointed = from->jointed};
    *next += rule.level_count;
    for (uint32_t i = 0; i < gd_count(&from->limbs); i++) {
        const limb_model *limb = limb_at(from, i);
        if (!limb || !gd_count(&limb->meshes))
            continue;
        limbs[rule.limb_count++] = (sunder_limb_model){
            *gd_to_text(&limb->tag) ? keep_text(input, &limb->tag) : NULL, *next, gd_count(&limb->meshes)};
        *next += gd_count(&limb->meshes);
    }
    // A rule that has only just been added has no bone yet.
    if (*rule.bone)
        APPEND(input->rules, rule);
}

// Reads one kind of texture of each material. The pixels are copied, since the bake may run on a worker.
static const sunder_albedo *keep_albedos(character_input *input, const gd_value *materials,
                                         sunder_albedo (*read)(gd_object *material))
{
    sunder_albedo *albedos = NEW(sunder_albedo, gd_count(materials));
    APPEND(input->blocks, albedos);
    for (uint32_t i = 0; i < gd_count(materials); i++) {
        albedos[i] = read(gd_to_object(gd_item(materials, i)));
        if (!albedos[i].pixels)
            continue;
        size_t size = (size_t)4 * albedos[i].width * albedos[i].height;
        uint8_t *copy = memcpy(NEW(uint8_t, size), albedos[i].pixels, size);
        APPEND(input->blocks, copy);
        albedos[i].pixels = copy;
    }
    return albedos;
}

// Says what the config and the materials tell of flesh and its coverings.
static void read_coverings(const character_model *model, character_input *input)
{
    const character_config *config = model->config;
    const gd_value *const lists[] = {&config->flesh, &config->hair, &config->clothing, &config->armour};
    for (uint32_t kind = 0; kind < COUNT_OF(lists); kind++)
        for (uint32_t i = 0; i < gd_count(lists[kind]); i++)
            if (*text_at(lists[kind], i))
                APPEND(input->coverings,
                       (sunder_covering){kind, keep_text(input, gd_string(text_at(lists[kind], i)))});
    for (uint32_t i = 0; i < gd_count(model->materials); i++) {
        gd_object *material = gd_to_object(gd_item(model->materials, i));
        if (gd_is(material, "BaseMaterial3D") && BaseMaterial3D_get_metallic(material) > 0.5 &&
            !BaseMaterial3D_get_texture(material, BaseMaterial3D_TEXTURE_METALLIC))
            APPEND(input->metals, i);
    }
    sunder_character_asset_desc *desc = &input->desc;
    desc->coverings = input->coverings.items, desc->covering_count = input->coverings.count;
    desc->metal_materials = input->metals.items, desc->metal_material_count = input->metals.count;
    desc->albedos = keep_albedos(input, model->materials, read_albedo);
    desc->metalness_maps = keep_albedos(input, model->materials, read_metalness_map);
    desc->albedo_count = desc->metalness_map_count = gd_count(model->materials);
    desc->see_through_materials = input->body.desc.see_through_materials;
    desc->see_through_material_count = input->body.desc.see_through_material_count;
}

static sunder_result read_input(const character_model *model, character_input *input)
{
    const character_config *config = model->config;
    affine root = outfit_root(&model->body);
    TRY(prepare_merge(&model->body, root, model->materials, &input->body));
    for (uint32_t i = 0; i < model->extras.parts.count; i++) {
        sunder_part *part;
        TRY(create_part(&model->extras.parts.items[i], root, model->materials, &part));
        APPEND(input->extras, part);
    }
    APPEND(input->extras, NULL);
    const sunder_part *const *next = (const sunder_part *const *)input->extras.items;
    for (uint32_t i = 0; i < gd_count(&config->bones); i++)
        if (rule_at(config, i))
            add_rule(input, rule_at(config, i), &next);
    sunder_character_asset_desc *desc = &input->desc;
    *desc = sunder_character_asset_desc_default();
    desc->rules = input->rules.items, desc->rule_count = input->rules.count;
    read_coverings(model, input);
    desc->jointed = config->jointed;
    for (uint32_t i = 0; i < input->rules.count; i++)
        input->rules.items[i].jointed &= config->jointed;
    desc->automatic = config->automatic;
    desc->damage_levels = config->damage_levels;
    desc->dismemberment = config->dismemberment;
    desc->combine = to_count(config->combine);
    desc->interior = to_count(config->interior);
    desc->seed = (uint64_t)config->seed;
    desc->limb_profile = keep_text(input, &config->limb_profile);
    desc->avoidance_profile = config->avoidance ? keep_text(input, &config->avoidance_profile) : NULL;
    desc->avoidance_seconds = clamp_to_float(config->avoidance_seconds);
    desc->avoidance_low_speed = clamp_to_float(config->avoidance_low_speed);
    desc->avoidance_high_speed = clamp_to_float(config->avoidance_high_speed);
    return SUNDER_OK;
}

static sunder_result prepare_bake(member *node, void *input)
{
    character_model model;
    sunder_result result = read_character_model((character_node *)node, &model);
    if (result == SUNDER_OK)
        result = read_input(&model, input);
    free_character_model(&model);
    return result;
}

static sunder_result run_bake(sunder_context *context, const void *data, blob *output)
{
    const character_input *input = data;
    sunder_part *leader = NULL;
    sunder_character_asset *asset = NULL;
    sunder_character_asset_desc desc = input->desc;
    sunder_result result = run_merge(context, &input->body, &leader);
    desc.leader = leader;
    if (result == SUNDER_OK)
        result = sunder_character_asset_create(context, &desc, &asset);
    output->size = asset ? sunder_character_asset_blob_size(asset) : 0;
    if (result == SUNDER_OK)
        result = sunder_character_asset_save(context, asset, output->bytes = NEW(char, output->size),
                                             output->size);
    sunder_character_asset_destroy(asset);
    sunder_part_destroy(leader);
    return result;
}

static void free_input(void *data)
{
    character_input *input = data;
    free_merge(&input->body);
    free(input->coverings.items);
    free(input->metals.items);
    for (uint32_t i = 0; i < input->extras.count; i++)
        sunder_part_destroy(input->extras.items[i]);
    for (uint32_t i = 0; i < input->blocks.count; i++)
        free(input->blocks.items[i]);
    FREE_LIST(input->extras), FREE_LIST(input->rules), FREE_LIST(input->blocks);
}

const baker CHARACTER_BAKER = {prepare_bake, run_bake, free_input, sizeof(character_input)};
