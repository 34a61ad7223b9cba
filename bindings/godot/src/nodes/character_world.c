// A character's life: its asset, what it shows, and what happens to it.
#include "nodes/character.h"

#include "meshes/interiors.h"
#include "meshes/wounds.h"

// In metres. A bullet's ray is tried again from this far before its entry, since hit boxes are only near the
// skin.
#define BULLET_MARGIN 0.05

static gd_value *tissue_material(const character_config *config, const sunder_character_asset_desc *settings,
                                 uint32_t render_material)
{
    bool is_core = render_material == SUNDER_CORE;
    gd_object *material = gd_to_object(is_core ? &config->core_material : &config->interior_material),
              *texture = is_core ? NULL : gd_to_object(&config->interior_texture);
    if (material)
        return gd_from_object(material);
    uint32_t kind = sunder_tissue_texture_kind(settings->interior, render_material);
    if (texture) {
        material = plain_material((float[]){1, 1, 1, 1}, sunder_interior_get_info(kind)->roughness);
        BaseMaterial3D_set_texture(material, BaseMaterial3D_TEXTURE_ALBEDO, texture);
    } else {
        material = textured_interior(kind, is_core ? settings->core_color : settings->interior_color);
    }
    BaseMaterial3D_set_flag(material, BaseMaterial3D_FLAG_ALBEDO_FROM_VERTEX_COLOR, true);
    return gd_from_object(material);
}

static void follow_pose(figure *base)
{
    character_node *self = (character_node *)base;
    move_carried_nodes(self);
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    if (self->draws_wounds && base->displays.count)
        send_wounds(&base->materials, wounds,
                    sunder_character_get_wounds(self->character, base->pose, wounds));
}

// Rebuilds the displays from the ranges that the character shows, a layer in each.
static void show_character(character_node *self)
{
    const sunder_character_info *info = sunder_character_get_info(self->character);
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(info->asset);
    uint32_t capacity = asset->max_ranges + sunder_part_get_info(info->part)->section_count;
    sunder_index_range *all = SCRATCH(sunder_index_range, capacity),
                       *own = SCRATCH(sunder_index_range, capacity);
    uint32_t count = sunder_character_get_ranges(self->character, all);
    for (uint32_t layer = 0; layer < asset->layer_count; layer++) {
        uint32_t own_count = 0;
        for (uint32_t i = 0; i < count; i++)
            if (all[i].layer == layer || (!layer && all[i].layer == SUNDER_NONE))
                own[own_count++] = all[i];
        show_figure(&self->base, layer,
                    own_count && own->layer == SUNDER_NONE ? info->part : asset->layers[layer], own,
                    own_count);
    }
    self->shown_version = info->version;
    self->shows_part = true;
    pose_displays(&self->base);
}

static void redraw(figure *base)
{
    character_node *self = (character_node *)base;
    gd_keep(&base->materials, self->draws_wounds
                                  ? make_wound_materials(&base->source_materials,
                                                         sunder_character_get_info(self->character)->asset,
                                                         !self->has_shader_wounds)
                                  : &base->source_materials);
    if (base->base.id)
        set_limb_style(base->base.simulation, base->base.id, &base->materials, self->draws_wounds);
    if (self->shows_part)
        show_character(self);
}

static bool create_character(character_node *self, character_model *model,
                             const sunder_character_asset *asset)
{
    const sunder_character_asset_info *info = sunder_character_asset_get_info(asset);
    gd_object *node = self->base.base.base.object;
    sunder_character_desc desc = {asset, .seed = hash_figure_name(&self->base)};
    Array_append(model->materials, tissue_material(model->config, info->settings, SUNDER_INTERIOR));
    Array_append(model->materials, tissue_material(model->config, info->settings, SUNDER_CORE));
    self->draws_wounds = self->has_shader_wounds = model->config->wounds == WOUNDS_SHADED;
    gd_keep(&self->base.source_materials, model->materials);
    self->shows_part = false;
    self->base.on_pose = follow_pose;
    self->base.redraw = redraw;
    if (!succeeded(node, sunder_character_create(main_context(), &desc, &self->character)))
        return false;
    redraw(&self->base);
    if (!attach_figure(&self->base, &model->body, info->part))
        return false;
    for (uint32_t i = 0; i < model->extras.parts.count; i++)
        if (Node_is_inside_tree(model->extras.parts.items[i].skeleton))
            APPEND(self->base.meshes, gd_id(model->extras.parts.items[i].meshes.items[0].node));
    self->sent_morphs = NEW(float, sunder_part_get_info(info->part)->morph_count);
    self->shown_version = sunder_character_get_info(self->character)->version;
    self->shows_part = model->extras.parts.count || model->body.parts.count > 1 ||
                       model->body.hides_covered || gd_count(model->body.names[NAMES_MASKS]) ||
                       gd_count(model->body.names[NAMES_CLIPPING]) ||
                       sunder_part_get_info(info->part)->cloth_count;
    return true;
}

static void destroy_asset(void *asset)
{
    sunder_character_asset_destroy(asset);
}

// An outfit draws its parts only while no character wears them.
static void rebuild_outfit(gd_object *skeleton)
{
    figure *clothes = skeleton ? find_figure(skeleton, &OUTFIT_CLASS) : NULL;
    if (clothes)
        rebuild_member(&clothes->base);
}

static void remove_character(member *node)
{
    rebuild_outfit(attached_skeleton((figure *)node));
    release_character(node);
}

bool is_character_wanted(const figure *character)
{
    const character_node *self = (const character_node *)character;
    return self->auto_initialize || self->is_requested;
}

void redress_character(figure *character)
{
    character_node *self = (character_node *)character;
    member *node = &character->base;
    if (node->id) {
        const sunder_character_view view = *sunder_world_get_character(node->simulation->world, node->id);
        size_t size = sunder_skeleton_get_info(sunder_part_get_info(character->part)->skeleton)->bone_count *
                      sizeof(sunder_matrix);
        const sunder_matrix *pose = memcpy(SCRATCH(char, size), view.matrices, size);
        self->undressed = self->character, self->undressed_asset = self->asset;
        self->character = NULL, self->asset = NULL;
        rebuild_member(node);
        sunder_character_set_pose(main_context(), self->undressed, &view.transform, pose, NULL, 0);
    }
    rebuild_member(node);
}

static void release_undressed(character_node *self)
{
    sunder_character_destroy(self->undressed);
    if (self->undressed_asset)
        self->undressed_asset->user_count--;
    self->undressed = NULL, self->undressed_asset = NULL;
}

void forget_damage(character_node *self)
{
    release_undressed(self);
    return_carried_nodes(self);
}

// Gives it the damage that it had in its last clothes. A ragdoll also stays where it lay.
static sunder_result resume_undressed(character_node *self)
{
    const sunder_character_info *before = sunder_character_get_info(self->undressed);
    const sunder_skeleton *skeleton = sunder_part_get_info(self->base.part)->skeleton;
    sunder_bone_link *links = SCRATCH(sunder_bone_link, sunder_skeleton_get_info(skeleton)->bone_count);
    TRY(sunder_character_copy_damage(main_context(), self->character, self->undressed));
    TRY(sunder_skeleton_link(main_context(), skeleton, sunder_part_get_info(before->part)->skeleton, links));
    if (!self->ragdoll)
        return SUNDER_OK;
    sunder_skeleton_follow(skeleton, links, before->matrices, NULL, self->base.pose);
    return sunder_world_pose_character(main_context(), self->base.base.simulation->world, self->base.base.id,
                                       &before->transform, self->base.pose, true);
}

static void build(member *node)
{
    character_node *self = (character_node *)node;
    if (!is_character_wanted(&self->base))
        return;
    choose_key(node);
    if (node->unnamed_node && node->simulation->sharing.mode != SUNDER_LOG_NONE)
        gd_warn(node->base.object,
                "peers cannot match it by a name that Godot has made up; name that node, or set stream_key");
    rebuild_outfit(figure_skeleton(&self->base));
    character_model model;
    if (succeeded(node->base.object, read_character_model(self, &model))) {
        self->asset = find_asset(node->simulation, model.key);
        const gd_value *bytes =
            self->asset ? NULL : bake_now(node, &CHARACTER_BAKER, model.key, &self->base.bake);
        sunder_character_asset *asset;
        if (bytes && succeeded(node->base.object, sunder_character_asset_load(main_context(), gd_data(bytes),
                                                                              gd_count(bytes), &asset)))
            self->asset =
                add_asset(node->simulation, (shared_asset){model.key, asset, .destroy = destroy_asset});
    }
    if (self->asset && create_character(self, &model, self->asset->object) &&
        add_figure_to_world(&self->base, self->character)) {
        if (self->undressed && !is_client(node->simulation))
            self->shows_part |= succeeded(node->base.object, resume_undressed(self));
        else
            return_carried_nodes(self);
        redraw(&self->base);
        if (self->ragdoll && !is_client(node->simulation))
            succeeded(node->base.object,
                      sunder_world_set_ragdoll(main_context(), node->simulation->world, node->id, true));
    } else {
        forget_damage(self);
        release_character(node);
    }
    release_undressed(self);
    free_character_model(&model);
}

void release_character(member *node)
{
    character_node *self = (character_node *)node;
    if (!self->undressed)
        return_carried_nodes(self);
    detach_figure(&self->base);
    sunder_character_destroy(self->character);
    sunder_character_asset_destroy(self->previewed);
    if (self->asset)
        self->asset->user_count--;
    free(self->sent_morphs);
    self->character = NULL, self->previewed = NULL, self->asset = NULL, self->sent_morphs = NULL;
}

void update_character_preview(character_node *self, int32_t what)
{
    character_model model;
    read_character_model(self, &model);
    const gd_value *bytes = poll_bake(&self->base.base, &CHARACTER_BAKER, model.key, what, &self->base.bake);
    if (bytes)
        release_character(&self->base.base);
    // An outfit draws its parts by itself in the editor.
    if (bytes && gd_count(bytes) &&
        sunder_character_asset_load(main_context(), gd_data(bytes), gd_count(bytes), &self->previewed) ==
            SUNDER_OK &&
        create_character(self, &model, self->previewed) &&
        !find_figure(attached_skeleton(&self->base), &OUTFIT_CLASS)) {
        const sunder_character_asset_desc *settings =
            sunder_character_asset_get_info(self->previewed)->settings;
        for (const sunder_bone_rule *rule = settings->rules;
             settings->damage_levels && rule < settings->rules + settings->rule_count; rule++) {
            uint32_t count = max_u32(rule->level_count, 1) + rule->generated_levels;
            sunder_character_set_level(main_context(), self->character, rule->bone,
                                       min_u32(to_count(self->preview_level), count - 1));
        }
        if (self->shows_part || self->preview_level)
            show_character(self);
    }
    free_character_model(&model);
}

static void send_morphs(character_node *self)
{
    size_t size = sunder_part_get_info(self->base.part)->morph_count * sizeof(float);
    if (memcmp(self->sent_morphs, self->base.morph_weights, size) != 0)
        sunder_character_set_pose(main_context(), self->character,
                                  &sunder_character_get_info(self->character)->transform, NULL,
                                  memcpy(self->sent_morphs, self->base.morph_weights, size), 0);
}

static void end_frame(member *node)
{
    if (node->id)
        send_morphs((character_node *)node);
    pose_figure_in_world(node);
}

static void start_ragdoll(character_node *self)
{
    member *node = &self->base.base;
    if (is_client(node->simulation))
        return;
    self->ragdoll = succeeded(
        node->base.object, sunder_world_set_ragdoll(main_context(), node->simulation->world, node->id, true));
}

static void let_fall(character_node *self)
{
    queue_signal(&self->base.base, "crippled", 0, NULL);
    if (self->falls)
        start_ragdoll(self);
}

// The server may have made it a ragdoll, or whole again.
static void follow_server(character_node *self)
{
    member *node = &self->base.base;
    self->ragdoll = sunder_world_get_character(node->simulation->world, node->id)->is_ragdoll;
    if (self->carried.count && !sunder_character_is_gone(self->character, self->carried.items->bone) &&
        !find_limb(node->simulation, self->carried.items->limb))
        return_carried_nodes(self);
}

static void after_change(member *node)
{
    character_node *self = (character_node *)node;
    sunder_character_event event;
    const sunder_limb *last_limb = NULL;
    if (node->id && is_client(node->simulation))
        follow_server(self);
    while (node->id && sunder_character_take_events(self->character, &event, 1)) {
        const gd_value *bone = gd_string(figure_bone_name(node, event.bone));
        if (event.limb && event.limb->serial)
            hand_over_attachments(self, last_limb = event.limb, event.limb->bone);
        if (event.kind == SUNDER_CHARACTER_LEVEL_CHANGED)
            queue_signal(node, "level_changed", GD_LIST(bone, gd_int(event.level)));
        else if (event.kind == SUNDER_CHARACTER_CANNOT_STAND)
            let_fall(self);
        else
            queue_signal(node, "limb_severed",
                         GD_LIST(bone, gd_vector(event.position), gd_vector(to_dvec3(event.direction))));
    }
    if (!node->id)
        return;
    // A hand may go with its arm although it hangs on the root, or on a control bone.
    if (last_limb)
        hand_over_attachments(self, last_limb, SUNDER_NONE);
    bool has_wounds =
        !(self->shows_part && self->draws_wounds) &&
        sunder_character_get_wounds(self->character, NULL, (sunder_wound_shape[SUNDER_MAX_WOUNDS]){0});
    if (!self->draws_wounds && (has_wounds || (last_limb && last_limb->wound_count))) {
        self->draws_wounds = true;
        redraw(&self->base);
    }
    if (has_wounds || sunder_character_get_info(self->character)->version != self->shown_version)
        show_character(self);
}

sunder_result wound_character(character_node *self, sunder_wound wound, bool *has_hit)
{
    wound.carves = !self->has_shader_wounds;
    return sunder_character_wound(main_context(), self->character, &wound, has_hit);
}

static void take_bullet(member *node, const sunder_penetration *passage)
{
    character_node *self = (character_node *)node;
    if (!is_client(node->simulation) && sunder_character_is_gone(self->character, passage->bone))
        return;
    dvec3 direction =
        normalize_or(sub(passage->exit, passage->entry), negate(to_dvec3(passage->entry_normal)));
    sunder_hit hit = sunder_hit_default();
    hit.point = add_scaled(passage->entry, direction, -BULLET_MARGIN);
    hit.reach = add_scaled(sub(passage->exit, hit.point), direction, BULLET_MARGIN);
    hit.amount = clamp_to_float(self->bullet_damage);
    queue_signal(node, "shot",
                 GD_LIST(gd_string(figure_bone_name(node, passage->bone)), gd_vector(passage->entry),
                         gd_vector(direction)));
    if (is_client(node->simulation))
        return;
    if (self->bullet_wound > 0)
        succeeded(node->base.object,
                  wound_character(self,
                                  (sunder_wound){.point = hit.point,
                                                 .reach = hit.reach,
                                                 .radii = to_vec3(splat(self->bullet_wound))},
                                  NULL));
    if (self->bullet_damage > 0)
        succeeded(node->base.object, sunder_character_hit(main_context(), self->character, &hit, NULL));
}

static void take_collision(member *node, const sunder_collision *collision)
{
    character_node *self = (character_node *)node;
    queue_signal(node, "struck",
                 GD_LIST(gd_string(figure_bone_name(node, collision->bone)), gd_vector(collision->point),
                         gd_vector(collision->knockback),
                         gd_from_object(backend_body_node(node->simulation->backend, collision->body))));
    if (self->ragdoll_speed > 0 && length(collision->knockback) >= self->ragdoll_speed && !self->ragdoll)
        start_ragdoll(self);
}

// A snapshot has given it its damage and its ragdoll.
static void resume(member *node, const gd_value *saved)
{
    character_node *self = (character_node *)node;
    if (!node->id)
        return;
    load_carried_nodes(self, saved);
    self->ragdoll = sunder_world_get_character(node->simulation->world, node->id)->is_ragdoll;
    show_character(self);
}

const member_type CHARACTER_MEMBER = {.build = build,
                                      .remove = remove_character,
                                      .end_frame = end_frame,
                                      .shift = shift_figure,
                                      .after_change = after_change,
                                      .save = save_carried_nodes,
                                      .resume = resume,
                                      .take_bullet = take_bullet,
                                      .take_collision = take_collision,
                                      .bone_name = figure_bone_name};
