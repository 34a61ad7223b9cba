// SunderCharacter3D as scripts and the inspector see it.
#include "nodes/character.h"

#define SETTING(name, rest) FIELD(character_node, name, rest), 0

static const gd_property PROPERTIES[] = {
    {SETTING(config, "SunderCharacterConfig"), NO_HINT,
     "Without one, each sizeable bone has three damage levels and can be severed."},
    {SETTING(auto_initialize, "bool = true"), NO_HINT,
     "If it is off, the node does nothing until [method initialize] is called."},
    {SETTING(ragdoll, "bool = false"), NO_HINT,
     "While it is on, physics moves the skeleton in place of its animation."},
    {SETTING(ragdoll_speed, "float = 0.0"), RANGE("0,20,0.1,or_greater,suffix:m/s"),
     "A collision or an explosion that would throw it this fast turns [member ragdoll] on. With 0, none "
     "does."},
    {SETTING(falls, "bool = true"), NO_HINT, "Turns [member ragdoll] on when it can no longer stand."},
    {SETTING(bullet_damage, "float = 35.0"), RANGE("0,200,1,or_greater"),
     "The health that each of Sunder's bullets takes from the bone that it hits."},
    {SETTING(bullet_wound, "float = 0.0"), RANGE("0,0.2,0.001,or_greater,suffix:m"),
     "The radius of a wound that each of those makes as [method wound] does. With 0, it leaves only the "
     "wound of a hit."},
    SKELETON_PROPERTY,
    KEY_PROPERTY,
    {FIELD(character_node, preview_level, "int = 0"), PROPERTY_UNSAVED, RANGE("0,31,1"),
     "In the editor, shows every bone at this damage level."},
    LAYER_PROPERTIES("The physics layers that its hit boxes and limbs are in."),
    BAKE_PROPERTY(figure),
    {0}};

static const gd_constant CONSTANTS[] = {
    {"Space", "SPACE_WORLD", SUNDER_SPACE_WORLD, "Global axes."},
    {"Space", "SPACE_COMPONENT", SUNDER_SPACE_COMPONENT, "The model's axes."},
    {"Space", "SPACE_BONE", SUNDER_SPACE_BONE, "The severed bone's axes."},
    {0}};

// Begins a call on the character. Prints an error if there is none.
static bool begin_character_call(character_node *self)
{
    member *node = &self->base.base;
    if (!begin_call(node))
        return false;
    if (!node->id)
        gd_error(node->base.object,
                 is_character_wanted(&self->base)
                     ? "it could not be initialised; an earlier error says why"
                     : "it is not initialised; call initialize(), or turn auto_initialize on");
    return node->id != 0;
}

// Also false on a client.
static bool begin_damage(character_node *self)
{
    return begin_character_call(self) && !is_client(self->base.base.simulation);
}

static const gd_value *initialize(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    character_node *self = data;
    self->is_requested = true;
    if (!self->base.base.id)
        rebuild_member(&self->base.base);
    return gd_bool(begin_call(&self->base.base) && self->base.base.id);
}

static const gd_value *is_initialized(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    member *node = data;
    return gd_bool(node->simulation && begin_call(node) && node->id);
}

static const gd_value *degrade(void *data, const gd_value *const *arguments)
{
    character_node *self = data;
    bool has_changed = false;
    if (begin_damage(self))
        finish_call(data, sunder_character_degrade(main_context(), self->character, gd_to_text(arguments[0]),
                                                   &has_changed));
    return gd_bool(has_changed);
}

static const gd_value *set_level(void *data, const gd_value *const *arguments)
{
    character_node *self = data;
    int64_t level = gd_to_int(arguments[1]);
    if (begin_damage(self))
        finish_call(data,
                    sunder_character_set_level(main_context(), self->character, gd_to_text(arguments[0]),
                                               level < 0 ? UINT32_MAX : to_count(level)));
    return NULL;
}

static const gd_value *get_level(void *data, const gd_value *const *arguments)
{
    character_node *self = data;
    uint32_t level = 0;
    if (begin_character_call(self))
        succeeded(self->base.base.base.object, sunder_character_get_level(main_context(), self->character,
                                                                          gd_to_text(arguments[0]), &level));
    return gd_int(level);
}

static const gd_value *sever(void *data, const gd_value *const *arguments)
{
    character_node *self = data;
    const char *tag = gd_to_text(arguments[4]);
    sunder_kick kick = {to_vec3(gd_to_vector(arguments[1])), to_vec3(gd_to_vector(arguments[3])),
                        to_count(gd_to_int(arguments[2])), false, *tag ? tag : NULL};
    bool has_changed = false;
    if (begin_damage(self))
        finish_call(data, sunder_character_sever(main_context(), self->character, gd_to_text(arguments[0]),
                                                 &kick, &has_changed));
    return gd_bool(has_changed);
}

// SUNDER_NONE, with an error, for a name that the skeleton lacks.
static uint32_t find_bone(character_node *self, const gd_value *name)
{
    if (!begin_character_call(self))
        return SUNDER_NONE;
    uint32_t bone = sunder_skeleton_find(sunder_part_get_info(self->base.part)->skeleton, gd_to_text(name));
    if (bone == SUNDER_NONE)
        gd_error(self->base.base.base.object, gd_format("the skeleton has no bone \"%s\"", gd_to_text(name)));
    return bone;
}

static const gd_value *is_gone(void *data, const gd_value *const *arguments)
{
    uint32_t bone = find_bone(data, arguments[0]);
    return gd_bool(bone != SUNDER_NONE &&
                   sunder_character_is_gone(((character_node *)data)->character, bone));
}

static const gd_value *can_stand(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    return gd_bool(begin_character_call(data) &&
                   sunder_character_can_stand(((character_node *)data)->character));
}

static const gd_value *get_health(void *data, const gd_value *const *arguments)
{
    uint32_t bone = find_bone(data, arguments[0]);
    return gd_float(
        bone != SUNDER_NONE ? sunder_character_get_health(((character_node *)data)->character, bone) : 0);
}

static const gd_value *hit(void *data, const gd_value *const *arguments)
{
    character_node *self = data;
    sunder_hit ray = sunder_hit_default();
    ray.point = gd_to_vector(arguments[0]);
    ray.reach = sub(gd_to_vector(arguments[1]), ray.point);
    ray.amount = clamp_to_float(gd_to_float(arguments[2]));
    ray.kick.linear = to_vec3(gd_to_vector(arguments[3]));
    uint32_t bone = SUNDER_NONE;
    if (!begin_damage(self))
        return NULL;
    sunder_result result = sunder_character_hit(main_context(), self->character, &ray, &bone);
    const gd_value *name = gd_string(figure_bone_name(data, bone));
    finish_call(data, result);
    return name;
}

static const gd_value *wound(void *data, const gd_value *const *arguments)
{
    dvec3 slash = gd_to_vector(arguments[3]);
    double radius = gd_to_float(arguments[2]);
    sunder_wound shape = {
        length(slash) > 0 ? SUNDER_WOUND_SLASH : SUNDER_WOUND_ELLIPSOID, gd_to_vector(arguments[0]),
        sub(gd_to_vector(arguments[1]), gd_to_vector(arguments[0])), slash,
        .radii = to_vec3((dvec3){length(slash) > 0 ? length(slash) / 2 : radius, radius, radius})};
    bool has_hit = false;
    if (begin_damage(data))
        finish_call(data, wound_character(data, shape, &has_hit));
    return gd_bool(has_hit);
}

static const gd_value *slice(void *data, const gd_value *const *arguments)
{
    character_node *self = data;
    sunder_blade blade = read_blade(arguments);
    bool has_cut = false;
    if (begin_damage(self))
        finish_call(data, sunder_character_slice(main_context(), self->character, &blade, &has_cut));
    return gd_bool(has_cut);
}

static const gd_value *push(void *data, const gd_value *const *arguments)
{
    member *node = data;
    if (begin_damage(data))
        finish_call(node,
                    sunder_world_push_character(main_context(), node->simulation->world, node->id,
                                                gd_to_vector(arguments[0]), gd_to_vector(arguments[1])));
    return NULL;
}

static const gd_value *reset(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    ((character_node *)data)->ragdoll = false;
    forget_damage(data);
    rebuild_member(data);
    return NULL;
}

static const gd_value *get_cuts(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    character_node *self = data;
    gd_value *cuts = gd_empty(GD_TYPE(DICTIONARY));
    if ((self->base.base.simulation && !begin_character_call(self)) || !attached_skeleton(&self->base))
        return cuts;
    transform placed = rig_transform(&self->base.bones);
    if (!self->base.base.id)
        sunder_character_set_pose(main_context(), self->character, &placed, self->base.pose, NULL, 0);
    for (uint32_t bone = 0;
         bone < sunder_skeleton_get_info(sunder_part_get_info(self->base.part)->skeleton)->bone_count;
         bone++) {
        dvec3 position;
        sunder_vec3 direction;
        if (!sunder_character_get_stump(self->character, bone, &position, &direction))
            continue;
        plane_axes axes = axes_from_normal(to_dvec3(direction));
        gd_transform stump = to_godot((affine){{axes.u, axes.v, axes.normal}, position});
        gd_keep(GD_AT(cuts, figure_bone_name(data, bone)), gd_box(GD_TYPE(TRANSFORM3D), &stump));
    }
    return cuts;
}

static const gd_method METHODS[] = {
    {"initialize() -> bool", initialize,
     "Makes it ready if [member auto_initialize] is off, and returns whether it is."},
    {"is_initialized() -> bool", is_initialized, "Returns whether it can take damage."},
    {"degrade(bone: String) -> bool", degrade,
     "Takes a bone to its next damage level, and returns whether that changed it."},
    {"set_level(bone: String, level: int)", set_level, "Sets a bone's damage level, where 0 is undamaged."},
    {"get_level(bone: String) -> int", get_level, "Returns a bone's damage level."},
    {"sever(bone: String, kick: Vector3 = Vector3(0, 0, 0), space: int = 0, spin: Vector3 = Vector3(0, 0, "
     "0), tag: String = \"\") -> bool",
     sever,
     "Takes off a bone and all that hangs on it. The limb has its bone's velocity, plus [param kick] in m/s "
     "and [param spin] in rad/s along the axes of a "
     "[enum Space]. [param tag] picks an artist's limb, and with the word [code]blast[/code] or "
     "[code]bullet[/code] tears the stump. Returns false if the bone was gone already."},
    {"is_gone(bone: String) -> bool", is_gone,
     "Returns whether a bone has been severed or cut off, or hung on one that has."},
    {"can_stand() -> bool", can_stand, "Whether it has over half of its legs, and two thirds of its trunk."},
    {"get_health(bone: String) -> float", get_health,
     "Returns a bone's health; 0 if it has no rule or is gone."},
    {"hit(from: Vector3, to: Vector3, damage: float, kick: Vector3 = Vector3(0, 0, 0)) -> String", hit,
     "Takes health from the first bone along a global ray, or from the nearest if the two points are the "
     "same. Returns that bone, or an empty string for a miss."},
    {"wound(from: Vector3, to: Vector3, radius: float = 0.04, slash: Vector3 = Vector3(0, 0, 0)) -> bool",
     wound,
     "Makes a wound where a global ray meets the skin, and returns whether it did. [param slash] makes it a "
     "gash of that length and direction. A wound that goes through a limb takes it off."},
    {"slice(" BLADE_PARAMETERS ") -> bool", slice,
     "Cuts it in its present pose. What is no longer joined to its root comes off." BLADE_HELP},
    {"push(point: Vector3, impulse: Vector3)", push,
     "Gives a ragdoll an impulse in newton seconds at a global point. One that becomes a ragdoll within 0.1 "
     "s gets it then."},
    {"reset()", reset,
     "Makes it whole and animated again, and reads its meshes and its config again. Its limbs stay where "
     "they are."},
    {"get_cuts() -> Dictionary", get_cuts,
     "Returns the global transform of each stump, by the name of the bone that can be severed there. Its Z "
     "points out of the stump."},
    CLOTH_LINES_METHOD,
    {"crippled()", NULL, "It can no longer stand. See [member falls]."},
    {"limb_severed(bone: String, position: Vector3, direction: Vector3)", NULL,
     "Emitted for each limb or piece that comes off, with the stump's global position and the direction out "
     "of it."},
    {"level_changed(bone: String, level: int)", NULL, "Emitted when a bone's damage level changes."},
    {"shot(bone: String, position: Vector3, direction: Vector3)", NULL,
     "Emitted when one of Sunder's bullets hits it."},
    {"struck(bone: String, position: Vector3, knockback: Vector3, body: Node)", NULL,
     "Emitted when a body or an explosion strikes it. [param knockback] is the velocity that this would give "
     "the whole character."},
    {0}};

static void offer_names(character_node *self)
{
    character_config *config = gd_instance_of(gd_to_object(&self->config), &CHARACTER_CONFIG_CLASS);
    if (config)
        offer_names_of(config, self->base.base.base.object);
}

static void changed(void *data, const gd_property *property)
{
    character_node *self = data;
    member *node = data;
    size_t field = property->offset;
    offer_names(self);
    update_layers(node, property);
    if (field == offsetof(character_node, ragdoll) && node->id && begin_call(node))
        finish_call(node, is_client(node->simulation)
                              ? SUNDER_OK
                              : sunder_world_set_ragdoll(main_context(), node->simulation->world, node->id,
                                                         self->ragdoll));
    else if (field == offsetof(character_node, config) || field == offsetof(member, stream_key))
        redress_character(&self->base);
    else if (field == offsetof(figure, skeleton_path) ||
             (field == offsetof(character_node, auto_initialize) && !node->id))
        rebuild_member(node);
    else if (field == offsetof(character_node, preview_level))
        self->base.bake.finished_key = 0;
}

static void notify(void *data, int32_t what)
{
    character_node *self = data;
    if (what == Node3D_NOTIFICATION_EXIT_WORLD || what == Object_NOTIFICATION_PREDELETE)
        forget_damage(self);
    notify_member(data, &CHARACTER_MEMBER, what);
    if (is_time_to_poll(data, what, &self->base.bake)) {
        offer_names(self);
        update_character_preview(self, what);
    }
    notify_figure_preview(&self->base, what, self->previewed, release_character);
}

static const char *warning(void *data)
{
    const char *error = bake_error(&((figure *)data)->bake);
    return error ? gd_format("It cannot take damage: %s.", error) : NULL;
}

const gd_class CHARACTER_CLASS = {"SunderCharacter3D",
                                  "Node3D",
                                  sizeof(character_node),
                                  "Lets a rigged figure take damage, lose limbs and fall as a ragdoll.",
                                  "Add it anywhere in a rigged scene. It gives each bone a hit box, and "
                                  "Sunder's bullets and blades then damage it. Animations and "
                                  "blend shapes go on working, and what is on a [BoneAttachment3D] goes with "
                                  "its limb.\n\nTo damage it at a moment of an animation, "
                                  "add a Call Method track for this node, with a key for [method degrade], "
                                  "[method set_level] or [method sever].",
                                  PROPERTIES,
                                  METHODS,
                                  CONSTANTS,
                                  destroy_figure,
                                  notify,
                                  changed,
                                  .warning = warning};
