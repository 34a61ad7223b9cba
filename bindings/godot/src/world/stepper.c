// The hidden node that steps and draws a simulation.
//
// Godot steps its engine between physics frames. The world steps as a frame begins, so that the game's
// scripts see velocities that it has corrected. Changes go to the engine as the frame ends.
#include "world/simulation.h"

typedef struct stepper {
    gd_instance base;
    simulation *simulation; // NULL once that has ended.
    uint64_t tree, viewport;
    bool is_due; // The engine is to step, or has stepped, since the world did.
} stepper;

static simulation *simulation_of(gd_object *node)
{
    return ((stepper *)gd_any_instance(node))->simulation;
}

static void track_node(const simulation *sim, gd_object *node)
{
    if (gd_is(node, "PhysicsBody3D") && (!gd_is(node, "StaticBody3D") || gd_is(node, "AnimatableBody3D")))
        backend_track_node(sim->backend, node);
}

void track_game_bodies(const simulation *sim)
{
    const stepper *self = gd_instance_of(gd_find(sim->stepper), &STEPPER_CLASS);
    const gd_value *nodes =
        self ? Node_find_children(SceneTree_get_root(gd_find(self->tree)), "*", "PhysicsBody3D", true, false)
             : gd_nil();
    for (uint32_t i = 0; i < gd_count(nodes); i++)
        track_node(sim, gd_to_object(gd_item(nodes, i)));
}

static void on_node_added(gd_object *node, const gd_value *const *arguments)
{
    if (simulation_of(node) && simulation_of(node)->world)
        track_node(simulation_of(node), gd_to_object(arguments[0]));
}

static void on_physics_frame(gd_object *node, const gd_value *const *arguments)
{
    (void)arguments;
    stepper *self = gd_instance_of(node, &STEPPER_CLASS);
    simulation *sim = self->simulation;
    // A game's first physics frame comes before the deferred calls that give CSG shapes their meshes.
    if (!sim || !Node_is_inside_tree(node) || !prepare_simulation(sim) || !self->is_due)
        return;
    int64_t start = Time_get_ticks_usec();
    self->is_due = false;
    FOR_MEMBERS(next, sim)
    if (next->type->before_step && !next->is_pending)
        next->type->before_step(next);
    sim->world_time = -Time_get_ticks_usec();
    succeeded(NULL, sunder_world_step(main_context(), sim->world));
    sim->world_time += Time_get_ticks_usec();
    queue_world_events(sim);
    FOR_MEMBERS(next, sim)
    if (next->type->after_change && !next->is_pending)
        next->type->after_change(next);
    backend_flush(sim->backend);
    if (gd_find(sim->viewport))
        send_packets(&sim->sharing, gd_find(sim->viewport));
    queue_closures(sim);
    sim->has_changed = true;
    sim->glue_time = sim->glue_since_step + Time_get_ticks_usec() - start - sim->world_time;
    sim->glue_since_step = 0;
    emit_signals(sim);
}

// Hands the children of split chunks to the members that they came from.
static void adopt_children(simulation *sim)
{
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(sim->world, id));) {
        member *origin =
            owner_of_id(sim, id) ? NULL : owner_of_id(sim, sunder_world_get_instance(sim->world, id)->origin);
        if (origin)
            origin->type->adopt(origin, id);
    }
    sim->may_have_split = false;
}

static void draw(simulation *sim, bool interpolates)
{
    if (!prepare_simulation(sim) || !(sim->has_changed || interpolates))
        return;
    int64_t start = Time_get_ticks_usec();
    sunder_world_interpolate(sim->world, interpolates ? Engine_get_physics_interpolation_fraction() : 1);
    if (sim->may_have_split)
        adopt_children(sim);
    draw_limbs(sim);
    sim->has_changed = false;
    FOR_MEMBERS(next, sim)
    if (next->type->draw)
        next->type->draw(next);
    sim->draw_time = Time_get_ticks_usec() - start;
}

static void notify(void *data, int32_t what)
{
    stepper *self = data;
    simulation *sim = self->simulation;
    if (sim && what == Node_NOTIFICATION_INTERNAL_PROCESS)
        draw(sim, SceneTree_is_physics_interpolation_enabled(gd_find(self->tree)));
    // A paused tree does not step its engine.
    if (sim && what == Node_NOTIFICATION_INTERNAL_PHYSICS_PROCESS &&
        !SceneTree_is_paused(gd_find(self->tree)) && prepare_simulation(sim)) {
        sim->glue_since_step -= Time_get_ticks_usec();
        FOR_MEMBERS(next, sim)
        if (next->type->end_frame && !next->is_pending)
            next->type->end_frame(next);
        backend_prepare_step(sim->backend);
        sim->glue_since_step += Time_get_ticks_usec();
        self->is_due = true;
    }
}

const gd_class STEPPER_CLASS = {"SunderStepper", "Node3D", sizeof(stepper), .notify = notify};

static void build_pending(gd_object *node, const gd_value *const *arguments)
{
    (void)arguments;
    if (simulation_of(node))
        prepare_simulation(simulation_of(node));
}

static void enter_tree(gd_object *node, const gd_value *const *arguments)
{
    (void)arguments;
    const stepper *self = gd_instance_of(node, &STEPPER_CLASS);
    if (self->simulation)
        Node_add_child(gd_find(self->viewport), node, false, Node_INTERNAL_MODE_BACK);
    // By then CSG shapes have their meshes, and the first frame is yet to be drawn.
    gd_call(gd_callable(node, build_pending), "call_deferred", 0, NULL);
}

uint64_t create_stepper(simulation *sim, gd_object *viewport)
{
    stepper *self = gd_instantiate(&STEPPER_CLASS);
    gd_object *node = self->base.object, *tree = Node_get_tree(viewport);
    *self = (stepper){self->base, sim, gd_id(tree), gd_id(viewport), false};
    Node_set_name(node, "Sunder");
    Node_set_process_mode(node, Node_PROCESS_MODE_ALWAYS);
    Node_set_process_priority(node, INT32_MAX);
    Node_set_physics_process_priority(node, INT32_MAX);
    Node_set_process_internal(node, true);
    Node_set_physics_process_internal(node, true);
    Object_connect(tree, "physics_frame", gd_callable(node, on_physics_frame), 0);
    Object_connect(tree, "node_added", gd_callable(node, on_node_added), 0);
    // The viewport may be in the middle of adding a scene.
    gd_call(gd_callable(node, enter_tree), "call_deferred", 0, NULL);
    return gd_id(node);
}

void free_stepper(uint64_t id)
{
    stepper *self = gd_instance_of(gd_find(id), &STEPPER_CLASS);
    if (!self)
        return;
    self->simulation = NULL;
    if (Node_get_parent(self->base.object))
        Node_queue_free(self->base.object);
    else
        gd.object_destroy(self->base.object);
}
