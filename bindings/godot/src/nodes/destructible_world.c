// A destructible in a running game: its asset and its instance.
#include "nodes/destructible.h"

static void destroy_breakable(void *breakable)
{
    sunder_breakable_destroy(breakable);
}

static shared_asset *acquire_asset(destructible *self, uint64_t bake_key)
{
    simulation *sim = self->base.simulation;
    sunder_asset_desc desc = sunder_asset_desc_default();
    desc.stress = self->stress;
    desc.safety_factor = self->safety_factor;
    desc.debris_profile = gd_to_text(&self->debris_profile);
    desc.impact_chunks = to_count(self->impact_chunks);
    desc.impact_depth = to_count(self->impact_depth);
    desc.impact_size = clamp_to_float(self->impact_size);
    desc.impact_roughness = clamp_to_float(self->roughness);
    const double options[] = {desc.stress, desc.safety_factor, desc.impact_chunks, desc.impact_depth,
                              desc.impact_size};
    uint64_t key = hash_text(hash_bytes(bake_key, options, sizeof options), desc.debris_profile);
    shared_asset *found = find_asset(sim, key);
    const gd_value *bytes = found ? NULL : bake_now(&self->base, &FRACTURE_BAKER, bake_key, &self->bake);
    sunder_breakable *breakable;
    sunder_asset_id id;
    if (!bytes || !succeeded(self->base.base.object, sunder_breakable_load(main_context(), gd_data(bytes),
                                                                           gd_count(bytes), &breakable)))
        return found;
    desc.breakable = breakable;
    if (succeeded(self->base.base.object, sunder_world_add_asset(main_context(), sim->world, &desc, &id)))
        return add_asset(sim, (shared_asset){key, breakable, destroy_breakable, .id = id});
    sunder_breakable_destroy(breakable);
    return NULL;
}

static const sunder_instance_info *read_instance(void *user, uint64_t id)
{
    return sunder_world_get_instance(((destructible *)user)->base.simulation->world, id);
}

bool is_anchored(const destructible *self)
{
    return self->anchors || gd_count(&self->anchor_boxes);
}

static sunder_body_id find_carrier(const destructible *self)
{
    for (gd_object *node = self->base.base.object; node && is_anchored(self); node = Node_get_parent(node))
        if (gd_is(node, "AnimatableBody3D") || gd_is(node, "RigidBody3D") || gd_is(node, "CharacterBody3D"))
            return backend_track_node(self->base.simulation->backend, node);
    return 0;
}

// An imported model may come with colliders of its own, which would stay where its chunks have gone.
static void disable_bodies(destructible *self, gd_object *node)
{
    FOR_CHILDREN(child, node)
    {
        if (gd_any_instance(child))
            continue;
        bool is_csg = gd_is(child, "CSGShape3D") && CSGShape3D_is_using_collision(child);
        if (is_csg)
            CSGShape3D_set_use_collision(child, false);
        if (gd_is(child, "StaticBody3D"))
            PhysicsServer3D_body_set_space(CollisionObject3D_get_rid(child), 0);
        if (is_csg || gd_is(child, "StaticBody3D"))
            APPEND(self->disabled_bodies, gd_id(child));
        disable_bodies(self, child);
    }
}

static void enable_bodies(destructible *self)
{
    for (uint32_t i = 0; i < self->disabled_bodies.count; i++) {
        gd_object *node = gd_find(self->disabled_bodies.items[i]);
        if (gd_is(node, "CSGShape3D"))
            CSGShape3D_set_use_collision(node, true);
        else if (node && Node_is_inside_tree(node))
            PhysicsServer3D_body_set_space(CollisionObject3D_get_rid(node), self->base.simulation->space);
    }
    FREE_LIST(self->disabled_bodies);
}

void prepare_instance(destructible *self)
{
    model from = read_model(self);
    self->base.is_pending = false;
    self->base.freed_mass = 0;
    self->came_with_scenery = self->base.simulation->is_adding_scenery;
    self->placed_at = self->built_at = global_transform(self->base.base.object);
    self->in_model = affine_mul(affine_inverse(affine_from_transform(&from.frame)), self->built_at);
    self->last_pose = from.frame;
    self->asset = acquire_asset(self, from.key);
    self->carrier = find_carrier(self);
    self->bounds = empty_box();
    for (uint32_t i = 0; i < from.sources.count; i++)
        self->bounds =
            box_union(self->bounds, transform_box(&from.frame, source_bounds(&from.sources.items[i])));
    self->display.read = read_instance;
    self->display.user = self;
    set_up_display(self, &from);
    FREE_LIST(from.sources);
}

void take_instance(destructible *self, sunder_instance_id id, uint64_t building)
{
    set_member_id(&self->base, id);
    self->base.building = building;
    self->revision = read_instance(self, id)->revision;
    disable_bodies(self, self->base.base.object);
}

static void forget_children(destructible *self)
{
    for (uint32_t i = 0; i < self->children.count; i++)
        gd_map_set(&self->base.simulation->owners, self->children.items[i], NULL);
    FREE_LIST(self->children);
}

void refresh_instance(member *node)
{
    destructible *self = (destructible *)node;
    uint32_t revision = read_instance(self, node->id)->revision;
    if (revision == self->revision)
        return;
    self->revision = revision;
    node->freed_mass = 0;
    node->simulation->may_have_split = true;
    forget_children(self);
    show_meshes(self);
}

void shift_instance(member *node, dvec3 offset)
{
    destructible *self = (destructible *)node;
    self->built_at = global_transform(node->base.object);
    self->building_place = sub(self->building_place, offset);
    self->last_pose.position = sub(self->last_pose.position, offset);
    shift_chunk_display(&self->display, offset);
    if (gd_find(self->cracks.node))
        place_chunk_node(&self->display, gd_find(self->cracks.node));
}

static void forget_instances(destructible *self)
{
    forget_children(self);
    set_member_id(&self->base, 0);
    self->base.building = 0;
    show_meshes(self);
}

void remove_instance(member *node)
{
    destructible *self = (destructible *)node;
    if (node->id)
        APPEND(node->simulation->departures, (struct departure){node->id, node->building, node->key});
    forget_instances(self);
    enable_bodies(self);
    if (self->asset)
        self->asset->user_count--;
    self->asset = NULL;
}

void rebuild_building(destructible *self)
{
    uint64_t building = self->base.building;
    rebuild_member(&self->base);
    if (building)
        FOR_MEMBERS(next, self->base.simulation)
    if (next->building == building)
        rebuild_member(next);
}

bool is_intact(const destructible *self)
{
    const sunder_instance_info *info = self->base.id ? read_instance((void *)self, self->base.id) : NULL;
    return !info || (!self->children.count && !sunder_drawing_get_info(info->drawing)->version &&
                     self->base.freed_mass == 0);
}

static bool looks_untouched(const destructible *self)
{
    const sunder_instance_info *info = read_instance((void *)self, self->base.id);
    if (!info || self->children.count || sunder_drawing_get_info(info->drawing)->version)
        return !info;
    return self->base.freed_mass == 0 && info->transforms->scale == 1;
}

// The node of a loose object moves with it while that is whole, and its own meshes draw it.
void follow_instance(member *node)
{
    destructible *self = (destructible *)node;
    const sunder_instance_info *info =
        node->id && !self->is_displayed && !self->carrier ? read_instance(self, node->id) : NULL;
    if (!info || info->is_fixed || !looks_untouched(self) || same_pose(info->transforms, &self->last_pose))
        return;
    self->last_pose = self->display.frame = *info->transforms;
    Node3D_set_global_transform(
        node->base.object, to_godot(affine_mul(affine_from_transform(info->transforms), self->in_model)));
    self->built_at = global_transform(node->base.object);
}

static void draw_chunks(destructible *self)
{
    gd_scope scope = gd_begin();
    if (update_materials(&self->display.replaced, &self->outer_materials))
        show_meshes(self);
    if (!self->is_displayed)
        show_chunks(self, self->base.id);
    for (; self->drawn_children < self->children.count; self->drawn_children++)
        APPEND(self->display.waiting, self->children.items[self->drawn_children]);
    update_chunk_display(&self->display);
    gd_end(scope);
}

void draw_destructible(member *node)
{
    destructible *self = (destructible *)node;
    if (!node->id)
        return;
    if (self->is_displayed || !looks_untouched(self))
        draw_chunks(self);
    if (self->show_cracks)
        update_crack_display(&self->cracks, &self->display, node->id, &self->children);
    else if (self->cracks.instances.count)
        clear_crack_display(&self->cracks);
}

void adopt_instance(member *node, sunder_instance_id id)
{
    APPEND(((destructible *)node)->children, id);
    gd_map_set(&node->simulation->owners, id, node);
}

// It takes the saved instance only if that is of its own bake. Otherwise it is built again, whole.
void restore_instance(member *node, sunder_instance_id id)
{
    destructible *self = (destructible *)node;
    const sunder_instance_info *info = id && self->asset ? read_instance(self, id) : NULL;
    forget_instances(self);
    if (info &&
        sunder_breakable_blob_size(info->breakable) == sunder_breakable_blob_size(self->asset->object) &&
        !info->origin)
        set_member_id(node, id);
    self->building_key = node->id && info ? info->key : 0;
    self->revision = node->id && info ? info->revision : 0;
}
