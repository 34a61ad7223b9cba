// The nodes on a lost bone's attachments stay the game's, and are moved with the limb until the game takes
// them.
#include "nodes/character.h"

// A carried node's own transform and visibility are kept in its metadata, so that a duplicate has them too.
#define HOME_KEY "_sunder_home"

// A limb's place among the world's, or SUNDER_NONE if it is gone.
static uint32_t limb_index(const simulation *sim, uint64_t serial)
{
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(sim->world, i)); i++)
        if (view->limb->serial == serial)
            return i;
    return SUNDER_NONE;
}

static carried_node *find_carried(const character_node *self, gd_object *node)
{
    for (uint32_t i = 0; i < self->carried.count; i++)
        if (self->carried.items[i].node == gd_id(node))
            return &self->carried.items[i];
    return NULL;
}

static bool hangs_on(const character_node *self, uint32_t bone, uint32_t upper)
{
    const sunder_bone *bones = sunder_skeleton_get_info(self->base.bones.skeleton)->bones;
    while (bone != upper && bone != SUNDER_NONE)
        bone = bones[bone].parent;
    return bone == upper;
}

void hand_over_attachments(character_node *self, const sunder_limb *limb, uint32_t upper)
{
    gd_object *skeleton = attached_skeleton(&self->base);
    const sunder_character_info *info = sunder_character_get_info(self->character);
    if (!skeleton)
        return;
    FOR_CHILDREN(attachment, skeleton)
    {
        int64_t index =
            gd_is(attachment, "BoneAttachment3D") ? BoneAttachment3D_get_bone_idx(attachment) : -1;
        uint32_t bone = index >= 0 && index + 1 < self->base.bones.bone_count
                            ? self->base.bones.sunder_bones[index]
                            : SUNDER_NONE;
        if (!sunder_character_is_gone(self->character, bone) || !hangs_on(self, bone, upper))
            continue;
        affine in_world =
            affine_mul(affine_from_transform(&info->transform), affine_from_matrix(&info->matrices[bone]));
        affine in_limb = affine_mul(affine_inverse(affine_from_transform(&limb->transform)), in_world);
        FOR_CHILDREN(child, attachment)
        {
            if (!gd_is(child, "Node3D") || find_carried(self, child))
                continue;
            gd_transform original = Node3D_get_transform(child);
            Object_set_meta(
                child, HOME_KEY,
                gd_array(GD_LIST(gd_box(GD_TYPE(TRANSFORM3D), &original), gd_int(Node3D_is_visible(child)))));
            APPEND(self->carried, (carried_node){gd_id(child), gd_id(attachment), limb->serial, bone,
                                                 affine_mul(in_limb, from_godot(original))});
        }
    }
}

// NULL once the node is gone, or the game has taken it off its attachment.
static gd_object *node_of(const carried_node *carried)
{
    gd_object *node = gd_find(carried->node);
    return node && gd_id(Node_get_parent(node)) == carried->attachment ? node : NULL;
}

// From a limb's space at rest to the world's, for a node on it. On a jointed limb the node follows the bone
// that holds its own, or else the one whose joint was nearest.
static affine carrying_frame(const character_node *self, const struct limb_display *limb,
                             const carried_node *carried)
{
    const struct limb_skin *skin = limb->skin;
    if (!skin)
        return affine_from_transform(&limb->shown);
    const sunder_matrix *rest =
        sunder_skeleton_get_info(sunder_part_get_info(skin->part)->skeleton)->rest_matrices;
    uint32_t holder = 0;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < skin->bone_count; i++) {
        double distance = hangs_on(self, carried->bone, skin->bones[i])
                              ? -1
                              : distance_squared(load3(rest[i].columns[3]), carried->in_limb.offset);
        holder = distance <= least ? i : holder;
        least = minimum(least, distance);
    }
    return affine_mul(affine_from_transform(&limb->shown), affine_from_matrix(&skin->palette[holder]));
}

void move_carried_nodes(character_node *self)
{
    for (const carried_node *next = self->carried.items; next < self->carried.items + self->carried.count;
         next++)
        if (!node_of(next) && gd_find(next->node))
            Object_remove_meta(gd_find(next->node), HOME_KEY);
    REMOVE_WHERE(self->carried, i, !node_of(&self->carried.items[i]));
    if (!self->carried.count)
        return;
    const simulation *sim = self->base.base.simulation;
    affine model =
        affine_mul(global_transform(attached_skeleton(&self->base)), affine_inverse(self->base.bones.root));
    for (const carried_node *next = self->carried.items; next < self->carried.items + self->carried.count;
         next++) {
        const struct limb_display *limb = find_limb(sim, next->limb);
        // The attachment is about to take this pose.
        affine to_bone =
            affine_inverse(affine_mul(model, affine_from_matrix(&self->base.rig_pose[next->bone])));
        if (limb)
            Node3D_set_transform(
                node_of(next),
                to_godot(affine_mul(to_bone, affine_mul(carrying_frame(self, limb, next), next->in_limb))));
        else if (limb_index(sim, next->limb) == SUNDER_NONE)
            Node3D_set_visible(node_of(next), false);
    }
}

static void return_node(gd_object *node)
{
    if (!gd_is(node, "Node3D") || !Object_has_meta(node, HOME_KEY))
        return;
    const gd_value *home = gd_convert(GD_TYPE(ARRAY), Object_get_meta(node, HOME_KEY, gd_nil()));
    if (gd_count(home) == 2) {
        Node3D_set_transform(node,
                             *(gd_transform *)gd_payload(gd_convert(GD_TYPE(TRANSFORM3D), gd_item(home, 0))));
        Node3D_set_visible(node, gd_to_int(gd_item(home, 1)));
    }
    Object_remove_meta(node, HOME_KEY);
}

void return_carried_nodes(character_node *self)
{
    gd_object *skeleton = gd_find(self->base.bones.node);
    for (uint32_t i = 0; i < self->carried.count; i++)
        return_node(node_of(&self->carried.items[i]));
    if (skeleton) {
        FOR_CHILDREN(attachment, skeleton)
        {
            FOR_CHILDREN(child, attachment)
            return_node(child);
        }
    }
    FREE_LIST(self->carried);
}

// By each node's path, the index of its limb among the world's, and its transform in that limb.
const gd_value *save_carried_nodes(member *node)
{
    const character_node *self = (character_node *)node;
    gd_value *saved = gd_empty(GD_TYPE(DICTIONARY));
    for (const carried_node *next = self->carried.items; next < self->carried.items + self->carried.count;
         next++) {
        gd_transform in_limb = to_godot(next->in_limb);
        if (node_of(next) && Node_is_inside_tree(node_of(next)))
            gd_keep(GD_AT(saved, Node_get_path(node_of(next))),
                    gd_array(GD_LIST(gd_int(limb_index(node->simulation, next->limb)),
                                     gd_box(GD_TYPE(TRANSFORM3D), &in_limb))));
    }
    return saved;
}

void load_carried_nodes(character_node *self, const gd_value *saved)
{
    return_carried_nodes(self);
    hand_over_attachments(self, &(sunder_limb){.transform = translation(splat(0))}, SUNDER_NONE);
    for (carried_node *next = self->carried.items; next < self->carried.items + self->carried.count; next++) {
        const gd_value *entry = GD_AT(gd_convert(GD_TYPE(DICTIONARY), saved), Node_get_path(node_of(next)));
        if (gd_type_of(entry) != GD_TYPE(ARRAY) || gd_count(entry) != 2)
            continue;
        const sunder_limb_view *view =
            sunder_world_get_limb(self->base.base.simulation->world, to_count(gd_to_int(gd_item(entry, 0))));
        next->limb = view ? view->limb->serial : 0;
        next->in_limb =
            from_godot(*(gd_transform *)gd_payload(gd_convert(GD_TYPE(TRANSFORM3D), gd_item(entry, 1))));
    }
}
