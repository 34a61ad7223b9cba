// SunderWorld3D: the settings of a simulation, and the calls that act on all of it.
#include "nodes/nodes.h"

typedef struct world_node {
    member base;
    int64_t stress_budget, max_splits, afterlife, max_awake, max_pieces, max_limbs;
    double impact_speed, retire_seconds, fade_seconds, max_fall, solid_mass, snowfall;
    bool multiplayer_sync;
    int64_t bytes_per_second;
    double interest_radius;
    gd_value interest_node;
} world_node;

#define SETTING(name, rest) FIELD(world_node, name, rest), 0

static const gd_property PROPERTIES[] = {
    {SETTING(impact_speed, "float = 1.0"), RANGE("0.1,10,0.1,or_greater,suffix:m/s"),
     "Contacts that close faster than this are impacts. Others are loads."},
    {SETTING(stress_budget, "int = 1000"), RANGE("0,10000,100,or_greater"),
     "About the microseconds that a physics frame may spend on stress; four times that in a collapse."},
    {SETTING(max_splits, "int = 8"), RANGE("0,64,1,or_greater"),
     "The most chunks that hits split in a physics frame."},
    {SETTING(snowfall, "float = 0.0"), RANGE("0,0.1,0.0001,or_greater,suffix:m/s"),
     "How fast tracks fill with snow. It can be changed at any time."},
    {.declaration = "Debris"},
    {SETTING(retire_seconds, "float = 10.0"), RANGE("0,120,0.1,or_greater,suffix:s"),
     "How long debris sleeps before it leaves the simulation."},
    {SETTING(afterlife, "int = 0"), CHOICES("Stay,Fade,Remove"),
     "What then becomes of it. If it stays, pieces of [member solid_mass] or more stay solid."},
    {SETTING(fade_seconds, "float = 1.0"), RANGE("0,10,0.1,or_greater,suffix:s"), "How long fading takes."},
    {SETTING(solid_mass, "float = 1.0"), RANGE("0,100,0.1,or_greater,suffix:kg"),
     "Debris that is this heavy never gives up colliding."},
    {SETTING(max_awake, "int = 2000"), RANGE("1,10000,1,or_greater"),
     "Past this many moving pieces, the oldest and smallest lose their bodies."},
    {SETTING(max_pieces, "int = 8000"), RANGE("1,20000,1,or_greater"),
     "The same for all pieces with bodies."},
    {SETTING(max_fall, "float = 10000.0"), RANGE("1,10000,1,or_greater,suffix:m"),
     "Debris that has fallen this far below the origin is removed."},
    {SETTING(max_limbs, "int = 256"), RANGE("1,1024,1,or_greater"),
     "Past this many severed limbs, the oldest is removed."},
    {.declaration = "Multiplayer"},
    {SETTING(multiplayer_sync, "bool = true"), NO_HINT,
     "While the [MultiplayerAPI] has a peer, the server decides what breaks and where solid pieces lie. Turn "
     "it off for a world that is each peer's own."},
    {SETTING(bytes_per_second, "int = 32000"), RANGE("8000,256000,1000,or_greater"),
     "The most that the server sends to each client. A change applies to the clients that join later."},
    {SETTING(interest_radius, "float = 300.0"), RANGE("0,2000,1,or_greater,suffix:m"),
     "A client hears of what is further from its camera only once that is this near. With 0, or with no "
     "camera, it hears of all."},
    {SETTING(interest_node, "NodePath"), Godot_PROPERTY_HINT_NODE_PATH_VALID_TYPES, "Node3D",
     "The node that [member interest_radius] is measured from, in place of the camera."},
    {0}};

static void apply_sharing(member *node)
{
    const world_node *self = (world_node *)node;
    gd_object *centre = Node_is_inside_tree(node->base.object) && *gd_to_text(&self->interest_node)
                            ? Node_get_node_or_null(node->base.object, gd_to_text(&self->interest_node))
                            : NULL;
    node->simulation->sharing.settings =
        (sharing_settings){!self->multiplayer_sync, self->interest_radius, to_count(self->bytes_per_second),
                           gd_is(centre, "Node3D") ? gd_id(centre) : 0};
}

static void configure(member *node, sunder_world_desc *desc)
{
    const world_node *self = (world_node *)node;
    if (node->is_automatic)
        return;
    apply_sharing(node);
    desc->impact_speed = self->impact_speed;
    desc->stress_budget = to_count(self->stress_budget);
    desc->max_splits = to_count(self->max_splits);
    desc->retire_seconds = self->retire_seconds;
    desc->afterlife = to_count(self->afterlife);
    desc->fade_seconds = self->fade_seconds;
    desc->solid_mass = self->solid_mass;
    desc->max_awake = to_count(self->max_awake);
    desc->max_pieces = to_count(self->max_pieces);
    desc->max_fall = self->max_fall;
    desc->max_limbs = to_count(self->max_limbs);
}

static void let_snow_fall(member *node)
{
    double metres = ((world_node *)node)->snowfall * Node_get_physics_process_delta_time(node->base.object);
    if (metres > 0)
        succeeded(node->base.object, sunder_snow_fall(main_context(), node->simulation->snow, metres));
}

// The node of interest may be spawned at any time.
static void before_step(member *node)
{
    if (!node->is_automatic || *gd_to_text(&((world_node *)node)->interest_node))
        apply_sharing(node);
    let_snow_fall(node);
}

static const member_type WORLD_MEMBER = {
    .configure = configure, .before_step = before_step, .hears_all = true};

static const gd_value *find(void *unused, const gd_value *const *arguments)
{
    (void)unused;
    gd_object *node = gd_to_object(arguments[0]);
    if (!node || !Node_is_inside_tree(node)) {
        gd_error(NULL, "SunderWorld3D.find() needs a node that is in the scene tree");
        return NULL;
    }
    const simulation *sim = find_simulation(node);
    for (uint32_t i = 0; sim && i < sim->members.count; i++) {
        const world_node *next = gd_instance_of(sim->members.items[i]->base.object, &WORLD_CLASS);
        if (next && (!next->base.is_automatic || Node_get_parent(next->base.base.object) == node))
            return gd_from_object(next->base.base.object);
    }
    world_node *created = gd_instantiate(&WORLD_CLASS);
    created->base.is_automatic = true;
    created->base.type = &WORLD_MEMBER;
    join_simulation(&created->base, node);
    // A node that is not ready may be in the middle of adding its children.
    gd_call(gd_from_object(node), Node_is_node_ready(node) ? "call" : "call_deferred",
            GD_LIST(gd_name("add_child"), gd_from_object(created->base.base.object), gd_bool(false),
                    gd_int(Node_INTERNAL_MODE_BACK)));
    return gd_from_object(created->base.base.object);
}

static gd_value *describe_penetration(const simulation *sim, const sunder_penetration *hit)
{
    const member *owner = owner_of_id(sim, hit->instance ? hit->instance : hit->character);
    gd_value *entry = gd_empty(GD_TYPE(DICTIONARY));
    gd_keep(GD_AT(entry, "collider"),
            gd_from_object(owner ? owner->base.object : backend_body_node(sim->backend, hit->body)));
    gd_keep(GD_AT(entry, "position"), gd_vector(hit->entry));
    gd_keep(GD_AT(entry, "normal"), gd_vector(to_dvec3(hit->entry_normal)));
    gd_keep(GD_AT(entry, "exit_position"), gd_vector(hit->exit));
    gd_keep(GD_AT(entry, "entry_speed"), gd_float(hit->entry_speed));
    gd_keep(GD_AT(entry, "exit_speed"), gd_float(hit->exit_speed));
    gd_keep(GD_AT(entry, "material"), gd_string(hit->material ? hit->material->name : ""));
    gd_keep(GD_AT(entry, "bone"),
            gd_string(owner && owner->type->bone_name ? owner->type->bone_name(owner, hit->bone) : ""));
    return entry;
}

static void exclude_shooter(const simulation *sim, gd_object *shooter, sunder_shot *shot)
{
    shot->ignored_body = backend_track_node(sim->backend, shooter);
    FOR_MEMBERS(next, sim)
    if (shooter && next->type->bone_name && next->id &&
        (next->base.object == shooter || Node_is_ancestor_of(shooter, next->base.object)))
        shot->ignored_character = next->id;
}

static gd_value *describe_shot(dvec3 end, double exit_speed)
{
    gd_value *result = gd_empty(GD_TYPE(DICTIONARY));
    gd_keep(GD_AT(result, "hits"), gd_empty(GD_TYPE(ARRAY)));
    gd_keep(GD_AT(result, "end"), gd_vector(end));
    gd_keep(GD_AT(result, "exit_speed"), gd_float(exit_speed));
    return result;
}

// A client's bullet does nothing, and is reported as if the first thing in its way had stopped it.
static const gd_value *aim(member *self, const sunder_shot *shot)
{
    sunder_ray ray = {shot->ignores, shot->from, shot->to, shot->ignored_body, shot->ignored_character};
    const sunder_ray_info *info = sunder_world_list_hits(main_context(), self->simulation->world, &ray);
    if (!succeeded(self->base.object, info ? SUNDER_OK : SUNDER_INVALID_ARGUMENT) || !info)
        return describe_shot(shot->from, 0);
    if (!info->hit_count)
        return describe_shot(shot->to, shot->speed);
    const sunder_world_hit *hit = info->hits;
    sunder_penetration stop = {.entry = hit->point,
                               .exit = hit->point,
                               .entry_normal = hit->normal,
                               .entry_speed = clamp_to_float(shot->speed),
                               .body = hit->body,
                               .instance = hit->instance,
                               .character = hit->character,
                               .bone = hit->bone,
                               .material = hit->material};
    gd_value *result = describe_shot(hit->point, 0);
    Array_append(GD_AT(result, "hits"), describe_penetration(self->simulation, &stop));
    return result;
}

static const gd_value *fire(member *self, sunder_shot shot, const gd_value *const *arguments,
                            const gd_value *shooter)
{
    sunder_world *world = begin_full_call(self);
    shot.from = gd_to_vector(arguments[0]);
    shot.to = gd_to_vector(arguments[1]);
    if (world)
        exclude_shooter(self->simulation, gd_to_object(shooter), &shot);
    if (world && is_client(self->simulation))
        return aim(self, &shot);
    if (!world || !succeeded(self->base.object, sunder_world_bullet(main_context(), world, &shot)))
        return describe_shot(shot.from, 0);
    const sunder_shot_info *info = sunder_world_get_shot_info(world);
    gd_value *result = describe_shot(info->end, info->exit_speed), *hits = GD_AT(result, "hits");
    for (uint32_t i = 0; i < info->penetration_count; i++)
        Array_append(hits, describe_penetration(self->simulation, &info->penetrations[i]));
    for (uint32_t i = 0; i < info->penetration_count; i++) {
        member *owner = owner_of_id(self->simulation, info->penetrations[i].character);
        if (owner && owner->type->take_bullet)
            owner->type->take_bullet(owner, &info->penetrations[i]);
    }
    end_call(self->simulation);
    return result;
}

static const gd_value *bullet(void *data, const gd_value *const *arguments)
{
    member *self = data;
    sunder_shot shot = sunder_shot_default();
    return succeeded(self->base.object, sunder_shot_preset(main_context(), gd_to_text(arguments[2]), &shot))
               ? fire(self, shot, arguments, arguments[3])
               : describe_shot(gd_to_vector(arguments[0]), 0);
}

static const gd_value *custom_bullet(void *self, const gd_value *const *arguments)
{
    sunder_shot shot = sunder_shot_default();
    shot.mass = gd_to_float(arguments[2]);
    shot.speed = gd_to_float(arguments[3]);
    shot.calibre = gd_to_float(arguments[4]);
    return fire(self, shot, arguments, arguments[5]);
}

static const gd_value *explode(void *data, const gd_value *const *arguments)
{
    member *self = data;
    if (begin_server_call(self))
        finish_call(self, sunder_world_explode(main_context(), self->simulation->world,
                                               gd_to_vector(arguments[0]), gd_to_float(arguments[1]), 0));
    return NULL;
}

static const gd_value *blast(void *data, const gd_value *const *arguments)
{
    member *self = data;
    if (begin_server_call(self))
        finish_call(self,
                    sunder_world_blast(main_context(), self->simulation->world, gd_to_vector(arguments[0]),
                                       gd_to_float(arguments[1]), gd_to_float(arguments[2]), 0));
    return NULL;
}

static const gd_value *slice(void *data, const gd_value *const *arguments)
{
    member *self = data;
    sunder_blade blade = read_blade(arguments);
    bool has_cut = false;
    if (begin_server_call(self))
        finish_call(self,
                    sunder_world_slice(main_context(), self->simulation->world, 0, &blade, 0, &has_cut));
    return gd_bool(has_cut);
}

static const gd_value *configure_body(void *data, const gd_value *const *arguments)
{
    member *self = data;
    sunder_body_settings settings = sunder_body_settings_default();
    settings.damage_scale = gd_to_float(arguments[1]);
    settings.threshold = gd_to_float(arguments[2]);
    settings.mass = gd_to_float(arguments[3]);
    settings.stiffness = gd_to_float(arguments[4]);
    settings.no_prediction = !gd_to_int(arguments[5]);
    sunder_world *world = begin_call(self);
    sunder_body_id body =
        world ? backend_track_node(self->simulation->backend, gd_to_object(arguments[0])) : 0;
    if (body)
        finish_call(self, sunder_world_set_body(main_context(), world, body, &settings));
    else if (world)
        gd_error(self->base.object, "configure_body() needs a physics body that is in the scene tree");
    return NULL;
}

static const gd_value *save_state(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    return begin_full_call(self) ? save_simulation(self) : NULL;
}

static const gd_value *load_state(void *self, const gd_value *const *arguments)
{
    return gd_bool(begin_server_call(self) && finish_call(self, restore_simulation(self, arguments[0])));
}

static const gd_value *forget_damage(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    member *self = data;
    // Nodes that have just entered are not built first.
    if (self->simulation || begin_call(self))
        Dictionary_clear(streamed_entries(self->simulation));
    return NULL;
}

static const gd_value *shift_origin(void *data, const gd_value *const *arguments)
{
    member *self = data;
    if (!Engine_is_in_physics_frame())
        gd_error(self->base.object, "call shift_origin() from _physics_process(), and move your nodes there");
    else if (self->simulation || begin_call(self))
        finish_call(self, shift_simulation(self->simulation, gd_to_vector(arguments[0])));
    return NULL;
}

static const gd_value *get_origin(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    const sunder_world *world = begin_call(self);
    return world ? gd_vector(sunder_world_get_info(world)->origin) : NULL;
}

static const gd_value *get_hash(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    return gd_int((int64_t)sunder_world_hash(begin_full_call(self)));
}

static const gd_value *get_stats(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    member *self = data;
    if (!begin_call(self))
        return NULL;
    const simulation *sim = self->simulation;
    const sunder_world_info *info = sunder_world_get_info(sim->world);
    int64_t stream_count = 0, sent = 0, received = 0;
    for (uint32_t i = 0; i < sim->sharing.links.count; i++) {
        const sunder_stream *stream = sim->sharing.links.items[i].stream;
        stream_count += stream != NULL;
        sent += stream ? (int64_t)sunder_stream_get_info(stream)->sent_bytes : 0;
        received += stream ? (int64_t)sunder_stream_get_info(stream)->received_bytes : 0;
    }
    const struct {
        const char *name;
        int64_t value;
    } STATS[] = {
        {"awake", info->awake_count},     {"asleep", info->asleep_count}, {"flying", info->flying_count},
        {"scenery", info->scenery_count}, {"busy", info->busy_count},     {"limbs", sim->limbs.count},
        {"world_usec", sim->world_time},  {"glue_usec", sim->glue_time},  {"draw_usec", sim->draw_time},
        {"streams", stream_count},        {"sent_bytes", sent},           {"received_bytes", received}};
    gd_value *stats = gd_empty(GD_TYPE(DICTIONARY));
    for (size_t i = 0; i < COUNT_OF(STATS); i++)
        gd_keep(GD_AT(stats, STATS[i].name), gd_int(STATS[i].value));
    return stats;
}

#define SHOT_HELP                                                                                        \
    " It passes [param exclude], such as the shooter's body, and any character below that. Returns its " \
    "[code]end[/code], its [code]exit_speed[/code] there (0 if it stopped), and its [code]hits[/code]. " \
    "Each has a "                                                                                        \
    "[code]collider[/code], [code]position[/code], [code]normal[/code], [code]exit_position[/code], "    \
    "[code]entry_speed[/code], [code]exit_speed[/code], [code]material[/code] and [code]bone[/code]."

static const gd_method METHODS[] = {
    {"static find(node: Node) -> SunderWorld3D", find,
     "Returns the scene's [SunderWorld3D]. If it has none, returns one that is added to [param node] as an "
     "internal child."},
    {"bullet(from: Vector3, to: Vector3, round: String = \"rifle\", exclude: Node = null) -> Dictionary",
     bullet,
     "Fires a [code]pistol[/code], [code]rifle[/code] or [code]heavy[/code] round, which goes through what "
     "it can." SHOT_HELP},
    {"custom_bullet(from: Vector3, to: Vector3, mass: float, speed: float, calibre: float, exclude: Node = "
     "null) -> Dictionary",
     custom_bullet,
     "Fires a bullet of [param mass] kg and [param calibre] metres at [param speed] m/s." SHOT_HELP},
    {"explode(position: Vector3, charge: float = 0.2)", explode,
     "Detonates [param charge] kg of TNT. A grenade has 0.2. It breaks what it can, and throws debris, "
     "ragdolls and the game's rigid bodies."},
    {"blast(position: Vector3, radius: float, speed: float = 5.0)", blast,
     "Frees all chunks within [param radius], however strong they are, and throws them outward."},
    {"slice(" BLADE_PARAMETERS ") -> bool", slice,
     "Cuts the destructibles, characters and limbs that a blade crosses." BLADE_HELP},
    {"configure_body(body: PhysicsBody3D, damage_scale: float = 1.0, threshold: float = 0.0, mass: float = "
     "0.0, stiffness: float = 0.0, predicts: bool = true)",
     configure_body,
     "Changes how one of the game's bodies strikes. What it hits is [param damage_scale] times weaker, and "
     "it does no damage below [param threshold] m/s. "
     "[param mass] is for a character or an animated body, and [param stiffness] is in N/m; with 0, they "
     "come from its shape. With [param predicts] off, on a client it does not go through what it would break "
     "until the server says so, as suits another player's car."},
    {"save_state() -> PackedByteArray", save_state,
     "Returns all damage, debris, limbs, ragdolls and tracks, for a saved game. That includes those of nodes "
     "that are streamed out."},
    {"load_state(state: PackedByteArray) -> bool", load_state,
     "Restores what [method save_state] returned. The scene must have the same Sunder nodes, at the same "
     "paths. Prints an error, changes nothing and returns false if it does not fit."},
    {"forget_streamed_damage()", forget_damage,
     "Drops the damage and the tracks of all nodes that have left the tree, so that they come back whole. A "
     "change of the current scene, or of the [SunderWorld3D], does this by itself."},
    {"shift_origin(offset: Vector3)", shift_origin,
     "Moves the origin by [param offset], to keep the action where floats are fine. In [method "
     "Node._physics_process], move all your nodes by minus [param offset], and then call this at once. "
     "Debris, limbs and ragdolls follow. Each peer may have its own origin."},
    {"get_origin_offset() -> Vector3", get_origin,
     "Returns the sum of the offsets of [method shift_origin]. Add what streams in at its place in the level "
     "minus this."},
    {"get_stats() -> Dictionary", get_stats,
     "Returns the counts of [code]awake[/code], [code]asleep[/code], [code]flying[/code] and "
     "[code]scenery[/code] pieces, of [code]limbs[/code] and of [code]busy[/code] "
     "structures, and the last frame's [code]world_usec[/code], [code]glue_usec[/code] and "
     "[code]draw_usec[/code]. In a multiplayer game it also has the count of open [code]streams[/code], with "
     "their [code]sent_bytes[/code] and [code]received_bytes[/code]."},
    {"get_damage_hash() -> int", get_hash,
     "Returns a hash of all that is broken, cut and wounded. It is the same on peers that have the same "
     "nodes, and agree."},
    {"stream_closed(peer: int, reason: String)", NULL,
     "Emitted when a bad packet has closed the stream with a peer. The two then share nothing until they "
     "connect again."},
    EVENT_SIGNALS,
    {"exploded(event: Dictionary)", NULL, "Emitted for each explosion, whose charge is the mass." EVENT_HELP},
    {0}};

static void notify(void *self, int32_t what)
{
    notify_member(self, &WORLD_MEMBER, what);
}

static void changed(void *data, const gd_property *property)
{
    member *node = data;
    if (node->simulation && property->offset >= offsetof(world_node, multiplayer_sync))
        apply_sharing(node);
}

static const char *warning(void *data)
{
    gd_object *node = ((gd_instance *)data)->object, *owner = Node_get_owner(node);
    return owner && gd_count(Node_find_children(owner, "*", "SunderWorld3D", true, true)) > 1
               ? "The scene has another SunderWorld3D, and only one gives the settings. Remove the others."
               : NULL;
}

const gd_class WORLD_CLASS = {
    "SunderWorld3D",
    "Node3D",
    sizeof(world_node),
    "Sunder's settings, weapons and saved games.",
    "Sunder's nodes work without it. Add one to change the settings, which are read when the first of "
    "Sunder's nodes in a physics "
    "space starts, or get one in a script with [method find]. All positions are global.\n\nIn a multiplayer "
    "game, only the server's calls break things. On a client they do nothing, and a bullet only reports the "
    "first thing in its way.",
    PROPERTIES,
    METHODS,
    .notify = notify,
    .changed = changed,
    .warning = warning};
