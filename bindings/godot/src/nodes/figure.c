// Keeps a part in step with its Skeleton3D.
#include "nodes/figure.h"

// In metres. A figure that moves further in one physics frame has been teleported.
#define TELEPORT_DISTANCE 2

#define SCALE_TOLERANCE 0.01

// The last modifier of the skeleton, which alone sees the final pose, and can replace it.
typedef struct pose_modifier {
    gd_instance base;
    figure *owner; // NULL once that has let go.
} pose_modifier;

static void modify_skeleton(void *data)
{
    if (((pose_modifier *)data)->owner)
        update_figure(((pose_modifier *)data)->owner);
}

const gd_class POSE_MODIFIER_CLASS = {"SunderPoseModifier", "SkeletonModifier3D", sizeof(pose_modifier),
                                      .modify_skeleton = modify_skeleton};

gd_object *figure_skeleton(const figure *self)
{
    gd_object *node = self->base.base.object;
    const char *path = gd_to_text(&self->skeleton_path);
    gd_object *skeleton = *path ? Node_get_node_or_null(node, path) : find_skeleton(node);
    return gd_is(skeleton, "Skeleton3D") && Node_is_inside_tree(skeleton) &&
                   Skeleton3D_get_bone_count(skeleton)
               ? skeleton
               : NULL;
}

gd_object *attached_skeleton(const figure *self)
{
    gd_object *skeleton = self->part ? gd_find(self->bones.node) : NULL;
    return skeleton && Node_is_inside_tree(skeleton) &&
                   Skeleton3D_get_bone_count(skeleton) + 1 >= self->bones.bone_count
               ? skeleton
               : NULL;
}

static void link_mesh(figure *self, const source *from)
{
    gd_object *node = from->node;
    add_replaced_surfaces(from, &self->source_materials, &self->replaced);
    const sunder_part_info *info = sunder_part_get_info(self->part);
    APPEND(self->meshes, gd_id(node));
    for (uint32_t morph = 0; morph < info->morph_count; morph++) {
        int64_t shape = MeshInstance3D_find_blend_shape_by_name(node, info->morphs[morph].name);
        if (shape >= 0)
            APPEND(self->morph_links, (struct morph_link){gd_id(node), shape, morph});
    }
}

bool attach_figure(figure *self, const outfit *parts, const sunder_part *part)
{
    gd_object *skeleton = parts->parts.items[0].skeleton;
    const sunder_part_info *info = sunder_part_get_info(self->part = part);
    uint32_t count = sunder_skeleton_get_info(info->skeleton)->bone_count;
    self->links = NEW(sunder_bone_link, count);
    self->pose = NEW(sunder_matrix, count);
    self->rig_pose = NEW(sunder_matrix, Skeleton3D_get_bone_count(skeleton) + 1);
    self->morph_weights = NEW(float, info->morph_count);
    if (!succeeded(self->base.base.object, create_rig(skeleton, upright_root(skeleton), &self->bones)) ||
        !succeeded(self->base.base.object,
                   sunder_skeleton_link(main_context(), info->skeleton, self->bones.skeleton, self->links))) {
        detach_figure(self);
        return false;
    }
    for (const part_source *from = parts->parts.items; from < parts->parts.items + parts->parts.count;
         from++) {
        if (!Node_is_inside_tree(from->skeleton))
            continue;
        for (uint32_t i = 0; i < from->meshes.count; i++)
            link_mesh(self, &from->meshes.items[i]);
        list_omitted_skin(from->skeleton, &self->omitted);
    }
    if (gd_count(parts->names[NAMES_CLOTH]) && !info->cloth_count && !Engine_is_editor_hint())
        gd_warn(self->base.base.object, NO_CLOTH);
    if (!Engine_is_editor_hint()) {
        pose_modifier *modifier = gd_instantiate(&POSE_MODIFIER_CLASS);
        modifier->owner = self;
        self->modifier = gd_id(modifier->base.object);
        Node_add_child(skeleton, modifier->base.object, false, Node_INTERNAL_MODE_BACK);
    }
    update_figure(self);
    return true;
}

void show_figure_meshes(figure *self)
{
    show_sources(&self->hidden);
    for (uint32_t i = 0; i < self->displays.count; i++)
        clear_skin(&self->displays.items[i]);
    FREE_LIST(self->displays);
}

static void remove_from_world(figure *self)
{
    simulation *sim = self->base.simulation;
    if (self->base.id) {
        if (self->capsule)
            sunder_world_set_body(main_context(), sim->world, self->capsule, NULL);
        succeeded(self->base.base.object, sunder_world_remove(main_context(), sim->world, self->base.id));
        set_member_id(&self->base, 0);
    }
}

void detach_figure(figure *self)
{
    remove_from_world(self);
    pose_modifier *modifier = gd_instance_of(gd_find(self->modifier), &POSE_MODIFIER_CLASS);
    if (modifier) {
        modifier->owner = NULL;
        Node_queue_free(modifier->base.object);
    }
    show_figure_meshes(self);
    free_rig(&self->bones);
    free(self->links), free(self->pose), free(self->rig_pose), free(self->morph_weights);
    FREE_LIST(self->meshes), FREE_LIST(self->replaced), FREE_LIST(self->morph_links),
        FREE_LIST(self->omitted);
    self->part = NULL, self->links = NULL, self->pose = self->rig_pose = NULL, self->morph_weights = NULL;
    self->modifier = self->capsule = 0;
}

void destroy_figure(void *data)
{
    release_bake_state(&((figure *)data)->bake);
    gd_keep(&((figure *)data)->materials, NULL);
    gd_keep(&((figure *)data)->source_materials, NULL);
}

static void pass_through_capsule(figure *self, gd_object *skeleton)
{
    simulation *sim = self->base.simulation;
    gd_object *body = skeleton;
    while (body && !gd_is(body, "PhysicsBody3D"))
        body = Node_get_parent(body);
    sunder_body_settings settings = sunder_body_settings_default();
    settings.character = self->base.id;
    self->capsule = backend_track_node(sim->backend, body);
    if (self->capsule)
        succeeded(self->base.base.object,
                  sunder_world_set_body(main_context(), sim->world, self->capsule, &settings));
}

uint64_t hash_figure_name(const figure *self)
{
    const char *given = gd_type_of(&self->base.stream_key) ? gd_to_text(&self->base.stream_key) : "";
    return hash_text(1, *given ? given : shared_path(self->base.base.object));
}

bool add_figure_to_world(figure *self, sunder_character *character)
{
    gd_object *node = self->base.base.object;
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    desc.part = character ? NULL : self->part;
    desc.character = self->character = character;
    desc.transform = rig_transform(&self->bones);
    desc.matrices = self->pose;
    // A saved game finds it again by its path. Two paths rarely give one key; the second then takes the next.
    desc.key = self->key = (uint32_t)(hash_figure_name(self) >> 33) + 1;
    FOR_MEMBERS(next, self->base.simulation)
    if (next != &self->base && next->id && next->type->bone_name && ((figure *)next)->key == desc.key)
        desc.key = self->key = desc.key + 1;
    sunder_character_id id;
    if (!succeeded(node,
                   sunder_world_add_character(main_context(), self->base.simulation->world, &desc, &id)))
        return false;
    set_member_id(&self->base, id);
    self->last_pose = desc.transform;
    pass_through_capsule(self, gd_find(self->bones.node));
    return true;
}

// NULL unless it is in a world.
static const sunder_character_view *view_of(const figure *self)
{
    return self->base.id ? sunder_world_get_character(self->base.simulation->world, self->base.id) : NULL;
}

void pose_figure_in_world(member *node)
{
    figure *self = (figure *)node;
    if (!node->id || !attached_skeleton(self))
        return;
    transform placed = rig_transform(&self->bones);
    // A world keeps a character at the scale that it was added with.
    if (fabs(placed.scale / self->last_pose.scale - 1) > SCALE_TOLERANCE && !view_of(self)->is_ragdoll) {
        remove_from_world(self);
        if (add_figure_to_world(self, self->character))
            self->redraw(self);
        return;
    }
    bool jumps = distance_squared(placed.position, self->last_pose.position) > square(TELEPORT_DISTANCE);
    self->last_pose.position = placed.position;
    succeeded(node->base.object, sunder_world_pose_character(main_context(), node->simulation->world,
                                                             node->id, &placed, self->pose, jumps));
}

void shift_figure(member *node, dvec3 offset)
{
    figure *self = (figure *)node;
    self->last_pose.position = sub(self->last_pose.position, offset);
}

void update_figure(figure *self)
{
    if (!attached_skeleton(self))
        return;
    const sunder_part_info *info = sunder_part_get_info(self->part);
    const sunder_character_view *view = view_of(self);
    if (view && view->is_ragdoll)
        write_rig_pose(&self->bones, &view->transform, view->matrices);
    // A skeleton whose pose nothing sets would go on showing the ragdoll's.
    else if (self->was_ragdoll)
        Skeleton3D_set_bone_pose(attached_skeleton(self), 0,
                                 Skeleton3D_get_bone_pose(attached_skeleton(self), 0));
    self->was_ragdoll = view && view->is_ragdoll;
    read_rig_pose(&self->bones, self->rig_pose);
    sunder_skeleton_follow(info->skeleton, self->links, self->rig_pose, NULL, self->pose);
    self->pose[0] = self->rig_pose[0];
    for (const struct morph_link *link = self->morph_links.items;
         link < self->morph_links.items + self->morph_links.count; link++) {
        gd_object *mesh = gd_find(link->node);
        if (mesh && link->shape < MeshInstance3D_get_blend_shape_count(mesh))
            self->morph_weights[link->morph] = (float)MeshInstance3D_get_blend_shape_value(mesh, link->shape);
    }
    if (update_materials(&self->replaced, &self->source_materials))
        self->redraw(self);
    pose_displays(self);
}

void pose_displays(figure *self)
{
    const sunder_part_info *info = sunder_part_get_info(self->part);
    const sunder_character_view *view = self->displays.count && info->cloth_count ? view_of(self) : NULL;
    if (self->base.id)
        sunder_character_collapse(self->character, self->pose);
    for (uint32_t i = 0; i < self->displays.count; i++) {
        const sunder_part_info *shown = sunder_part_get_info(self->displays.items[i].part);
        float *weights = SCRATCH(float, shown ? shown->morph_count : 0);
        for (uint32_t own = 0; shown && own < shown->morph_count; own++)
            for (uint32_t morph = 0; morph < info->morph_count; morph++)
                if (strcmp(shown->morphs[own].name, info->morphs[morph].name) == 0)
                    weights[own] = self->morph_weights[morph];
        copy_look(&self->replaced, self->displays.items[i].node);
        copy_look(&self->replaced, self->displays.items[i].cloth_node);
        pose_skin(&self->displays.items[i], self->pose, weights,
                  shown && shown->cloth_vertex_count == info->cloth_vertex_count ? view : NULL);
    }
    if (self->on_pose)
        self->on_pose(self);
}

void show_figure(figure *self, uint32_t index, const sunder_part *part, const sunder_index_range *ranges,
                 uint32_t count)
{
    skin_style style = {attached_skeleton(self), affine_inverse(self->bones.root), &self->materials};
    if (!style.parent)
        return;
    for (uint32_t i = 0; !self->displays.count && i < self->meshes.count; i++)
        if (gd_find(self->meshes.items[i]))
            hide_source(gd_find(self->meshes.items[i]), &self->hidden);
    if (!self->displays.count)
        hide_omitted(&self->omitted, &self->hidden);
    while (self->displays.count <= index)
        APPEND(self->displays, (skin_display){0});
    if (count)
        show_skin(&self->displays.items[index], part, ranges, count, &style);
    else
        clear_skin(&self->displays.items[index]);
}

const char *list_mesh_names(const outfit *parts, bool with_materials)
{
    const char *names = "";
    for (const part_source *from = parts->parts.items; from < parts->parts.items + parts->parts.count;
         from++) {
        for (const source *next = from->meshes.items; next < from->meshes.items + from->meshes.count;
             next++) {
            names = add_suggestion(names, Node_get_name(next->node));
            for (int64_t i = 0; with_materials && i < Mesh_get_surface_count(next->mesh); i++)
                names = add_suggestion(names, gd_to_text(gd_item(surface_names(next, i), 0)));
        }
    }
    return names;
}

const gd_value *get_cloth_lines(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    const figure *self = data;
    gd_value *lines = gd_empty(GD_TYPE(PACKED_VECTOR3_ARRAY));
    if (!attached_skeleton(self) || !Node_is_inside_tree(self->base.base.object))
        return lines;
    const sunder_part_info *info = sunder_part_get_info(self->part);
    const sunder_character_view *view = view_of(self);
    sunder_matrix *palette = SCRATCH(sunder_matrix, info->joint_count);
    sunder_vec3 *skinned = SCRATCH(sunder_vec3, info->cloth_vertex_count);
    sunder_part_palette(self->part, self->pose, palette);
    sunder_part_skin_cloth(self->part, palette, skinned);
    const sunder_vec3 *points = view && view->cloth_positions ? view->cloth_positions : skinned;
    affine to_node = figure_to_node(self);
    for (const sunder_cloth *cloth = info->cloths; cloth < info->cloths + info->cloth_count;
         points += cloth++->vertex_count)
        for (uint32_t i = 0; i < 2 * cloth->index_count; i++)
            PackedVector3Array_append(
                lines, to_vec3(affine_point(
                           &to_node, to_dvec3(points[cloth->indices[i / 6 * 3 + (i % 6 + 1) / 2 % 3]]))));
    return lines;
}

const char *figure_bone_name(const member *node, uint32_t bone)
{
    const sunder_part_info *info = sunder_part_get_info(((const figure *)node)->part);
    const sunder_skeleton_info *skeleton = info ? sunder_skeleton_get_info(info->skeleton) : NULL;
    return skeleton && bone < skeleton->bone_count ? skeleton->bones[bone].name : "";
}

affine figure_to_node(const figure *self)
{
    transform placed = rig_transform(&self->bones);
    return affine_mul(affine_inverse(global_transform(self->base.base.object)),
                      affine_from_transform(&placed));
}

void notify_figure_preview(figure *self, int32_t what, bool has_preview, void (*release)(member *node))
{
    if (what == Node_NOTIFICATION_INTERNAL_PROCESS && has_preview)
        update_figure(self);
    if (what == Node_NOTIFICATION_EXIT_TREE && Engine_is_editor_hint()) {
        release(&self->base);
        release_bake_state(&self->bake);
    }
}
