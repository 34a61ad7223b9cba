// Keeps the members of each simulation, and creates and destroys its world.
#include "world/streamed.h"

static LIST(simulation *) simulations;

simulation *find_simulation(gd_object *node)
{
    gd_object *world = Viewport_find_world_3d(Node_get_viewport(node));
    for (uint32_t i = 0; world && i < simulations.count; i++)
        if (simulations.items[i]->space == World3D_get_space(world))
            return simulations.items[i];
    return NULL;
}

member *owner_of_id(const simulation *sim, uint64_t id)
{
    return id ? gd_map_get(&sim->owners, id) : NULL;
}

void set_member_id(member *self, uint64_t id)
{
    if (self->id)
        gd_map_set(&self->simulation->owners, self->id, NULL);
    self->id = id;
    if (id)
        gd_map_set(&self->simulation->owners, id, self);
}

static body_owner find_body_owner(void *user, void *body_user, uint32_t child)
{
    const simulation *sim = user;
    const member *owner = owner_of_id(sim, sunder_world_find_owner(sim->world, body_user, child));
    if (owner && owner->is_intangible)
        return (body_owner){gd_id(owner->base.object), 0, 0};
    // A limb may outlast its character.
    return owner ? (body_owner){gd_id(owner->base.object), (uint32_t)owner->collision_layer,
                                (uint32_t)owner->collision_mask}
                 : (body_owner){sim->stepper, 1, 1};
}

static void destroy_world(simulation *sim)
{
    end_sharing(&sim->sharing);
    sim->settings_node = 0;
    free_limbs(sim);
    sunder_world_destroy(sim->world);
    sim->world = NULL;
    sunder_snow_destroy(sim->snow);
    sim->snow = NULL;
    free_assets(sim);
}

// An autoload's automatic node must not carry one level's world and settings into the next.
static void destroy_world_if_unused(simulation *sim)
{
    FOR_MEMBERS(next, sim)
    if (!next->is_automatic)
        return;
    destroy_world(sim);
}

static void destroy_simulation(simulation *sim)
{
    backend_table(sim->backend)->destroy(sim->backend);
    free_stepper(sim->stepper);
    gd_keep(&sim->owners, NULL);
    gd_keep(&sim->signals, NULL);
    gd_keep(&sim->limb_styles, NULL);
    FREE_LIST(sim->members);
    REMOVE_WHERE(simulations, i, simulations.items[i] == sim);
    if (!simulations.count)
        FREE_LIST(simulations);
    free(sim);
}

void join_simulation(member *self, gd_object *node)
{
    simulation *sim = find_simulation(node);
    if (!sim) {
        sim = NEW(simulation, 1);
        sim->space = World3D_get_space(Viewport_find_world_3d(Node_get_viewport(node)));
        sim->backend = backend_create(sim->space, find_body_owner, sim);
        sim->stepper = create_stepper(sim, Node_get_viewport(node));
        sim->viewport = gd_id(Node_get_viewport(node));
        sim->world_3d = gd_id(Viewport_find_world_3d(Node_get_viewport(node)));
        sim->sharing.settings = DEFAULT_SHARING;
        gd_keep(&sim->limb_styles, gd_empty(GD_TYPE(DICTIONARY)));
        APPEND(simulations, sim);
    }
    if (!self->is_automatic)
        destroy_world_if_unused(sim);
    if (self->type->configure && !self->is_automatic)
        sim->settings_node = gd_id(self->base.object);
    APPEND(sim->members, self);
    self->simulation = sim;
    self->has_entered = self->is_pending = sim->has_pending = true;
}

void rebuild_member(member *self)
{
    if (!self->simulation || self->is_pending)
        return;
    backend_read_step(self->simulation->backend);
    if (self->type->remove)
        self->type->remove(self);
    self->is_pending = self->simulation->has_pending = true;
}

static void leave(member *self)
{
    simulation *sim = self->simulation;
    if (!self->is_pending && self->type->stream_out)
        self->type->stream_out(self);
    rebuild_member(self);
    REMOVE_WHERE(sim->members, i, sim->members.items[i] == self);
    self->simulation = NULL;
    if (!self->is_automatic || !sim->members.count)
        destroy_world_if_unused(sim);
    if (!sim->members.count)
        destroy_simulation(sim);
}

void notify_member(member *self, const member_type *type, int32_t what)
{
    self->type = type;
    if (what == Node3D_NOTIFICATION_ENTER_WORLD && !Engine_is_editor_hint() && !self->simulation)
        join_simulation(self, self->base.object);
    if ((what == Node3D_NOTIFICATION_EXIT_WORLD || what == Object_NOTIFICATION_PREDELETE) && self->simulation)
        leave(self);
}

static bool create_world(simulation *sim)
{
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = backend_table(sim->backend);
    desc.step_seconds = 1.0 / (double)Engine_get_physics_ticks_per_second();
    if (!sim->snow && !succeeded(NULL, sunder_snow_create(main_context(), &sim->snow)))
        return false;
    desc.snow = sim->snow;
    sunder_world_desc configured = desc;
    FOR_MEMBERS(next, sim)
    if (next->type->configure)
        next->type->configure(next, &configured);
    // With a wrong setting, the game goes on with the defaults.
    if (!succeeded(NULL, sunder_world_create(main_context(), &configured, &sim->world)) &&
        !succeeded(NULL, sunder_world_create(main_context(), &desc, &sim->world)))
        return false;
    track_game_bodies(sim);
    return succeeded(NULL, sunder_world_shift_origin(main_context(), sim->world, stored_origin(sim)));
}

// A simulation has the MultiplayerAPI of its first member.
static void update_sharing(simulation *sim)
{
    gd_object *viewport = gd_find(sim->viewport);
    FOR_MEMBERS(next, sim)
    {
        if (viewport && Node_is_inside_tree(viewport) && Node_is_inside_tree(next->base.object)) {
            update_role(&sim->sharing, sim->world, next->base.object, viewport);
            return;
        }
    }
}

static void regroup_members(simulation *sim)
{
    FOR_MEMBERS(next, sim)
    if (next->is_pending && next->type->name)
        next->type->name(next);
    FOR_MEMBERS(next, sim)
    if (next->type->regroup)
        next->type->regroup(next);
    sim->sharing.has_new_buildings = false;
}

bool prepare_simulation(simulation *sim)
{
    sim->glue_since_step -= Time_get_ticks_usec();
    backend_read_step(sim->backend);
    sim->glue_since_step += Time_get_ticks_usec();
    if (!sim->world && !create_world(sim))
        return false;
    update_sharing(sim);
    if (sim->has_pending || sim->sharing.has_new_buildings)
        regroup_members(sim);
    if (!sim->has_pending)
        return true;
    sim->has_pending = false;
    sim->has_changed = true;
    remove_departed(sim);
    FOR_MEMBERS(next, sim)
    {
        gd_scope scope = gd_begin();
        if (next->is_pending && next->type->build)
            next->type->build(next);
        next->is_pending = next->has_entered = false;
        gd_end(scope);
    }
    sim->is_adding_scenery = false;
    backend_flush(sim->backend);
    return true;
}

sunder_world *begin_call(member *self)
{
    if (!self->simulation)
        gd_error(self->base.object, Engine_is_editor_hint() ? "this works only while the game runs"
                                                            : "the node must be in the scene tree");
    return self->simulation && prepare_simulation(self->simulation) ? self->simulation->world : NULL;
}

sunder_world *begin_full_call(member *self)
{
    sunder_world *world = begin_call(self);
    if (world)
        FOR_MEMBERS(next, self->simulation)
    if (next->type->finish)
        next->type->finish(next);
    return world;
}

sunder_world *begin_server_call(member *self)
{
    sunder_world *world = begin_full_call(self);
    return world && !is_client(self->simulation) ? world : NULL;
}

// Members that are pending have been moved already, so they are built afterwards.
sunder_result shift_simulation(simulation *sim, dvec3 offset)
{
    if (!sim->world && !create_world(sim))
        return SUNDER_INVALID_ARGUMENT;
    TRY(sunder_world_shift_origin(main_context(), sim->world, offset));
    store_origin(sim);
    FOR_MEMBERS(next, sim)
    if (next->type->shift && !next->is_pending)
        next->type->shift(next, offset);
    return SUNDER_OK;
}

void end_call(simulation *sim)
{
    FOR_MEMBERS(next, sim)
    if (next->type->after_change && !next->is_pending)
        next->type->after_change(next);
    sim->has_changed = sim->may_have_split = true;
    backend_flush(sim->backend);
    emit_signals(sim);
}

bool finish_call(member *self, sunder_result result)
{
    bool has_succeeded = succeeded(self->base.object, result);
    end_call(self->simulation);
    return has_succeeded;
}
