// SunderCharacterConfig, SunderBoneRule and SunderLimbModel.
#include "nodes/character_config.h"

#define MESH_HELP                                                                                          \
    " A mesh is the name of a mesh node on the skeleton, or [code]res://scene.glb:name[/code] for one in " \
    "another rigged scene."

static const gd_property LIMB_PROPERTIES[] = {
    {FIELD(limb_model, meshes, "PackedStringArray"), PROPERTY_BAKED, NO_HINT,
     "The limb as it stands in the bind pose: one mesh, or one for each damage level." MESH_HELP},
    {FIELD(limb_model, tag, "String"), PROPERTY_BAKED, NO_HINT,
     "Picks this limb when it is given to [method SunderCharacter3D.sever]."},
    {0}};

#define RULE(name, rest) FIELD(bone_rule, name, rest), PROPERTY_BAKED

static const gd_property RULE_PROPERTIES[] = {
    {RULE(bone, "String"), NO_HINT, "The bone's name."},
    {RULE(severs, "bool = true"), NO_HINT, "It can be severed."},
    {RULE(jointed, "bool = true"), NO_HINT,
     "What comes off at this bone keeps its joints and its soft cloth, unless the config's [member "
     "SunderCharacterConfig.jointed] is off."},
    {RULE(health, "float = 100.0"), RANGE("1,1000,1,or_greater"),
     "Damage levels change at equal intervals of health. At zero the bone is severed."},
    {RULE(generated_levels, "int = 3"), RANGE("0,31,1"),
     "How many damage levels Sunder makes, after any in [member levels]."},
    {RULE(mode, "int = 0"), CHOICES("In Sequence,At Random"),
     "How [method SunderCharacter3D.degrade] picks the next level."},
    {RULE(levels, "PackedStringArray"), NO_HINT,
     "An artist's mesh for each damage level, the undamaged one first." MESH_HELP},
    {RULE(limbs, "Array[SunderLimbModel]"), NO_HINT,
     "An artist's severed limbs. Without one that fits, the limb is cut from the mesh."},
    {RULE(limb_choice, "int = 0"), CHOICES("First,At Random,By Tag"), "How one of [member limbs] is picked."},
    {0}};

#define BAKED(name, rest) FIELD(character_config, name, rest), PROPERTY_BAKED
#define LIVE(name, rest) FIELD(character_config, name, rest), 0

static const gd_property PROPERTIES[] = {
    {BAKED(damage_levels, "bool = true"), NO_HINT, "Bones show damage as they lose health."},
    {BAKED(dismemberment, "bool = true"), NO_HINT, "Bones can be severed."},
    {BAKED(automatic, "bool = true"), NO_HINT,
     "Each sizeable bone that is not in [member bones] severs, and has three generated damage levels."},
    {BAKED(bones, "Array[SunderBoneRule]"), NO_HINT, "How single bones take damage."},
    {BAKED(mass, "float = 0.0"), RANGE("0,500,0.1,or_greater,suffix:kg"),
     "Of the whole character. With 0, it is as dense as water."},
    {BAKED(seed, "int = 0"), NO_HINT, "For generated damage levels."},
    {.declaration = "Parts"},
    {BAKED(leader, "PackedStringArray"), NO_HINT,
     "The names of the meshes that are the body. If it is empty, they are all the visible ones that no bone "
     "rule lists."},
    {BAKED(parts, "Array[PackedScene]"), NO_HINT,
     "Rigged scenes to merge with the body. Those of a [SunderOutfit3D] on the same skeleton are merged "
     "too."},
    {BAKED(combine, "int = 0"), CHOICES("Merge,Leader Pose"),
     "Whether the damage levels are drawn as one mesh, or each as a mesh that follows the leader."},
    {BAKED(cloth, "PackedStringArray"), NO_HINT, "The names of the meshes and materials that are cloth."},
    {BAKED(hide_covered, "bool = false"), NO_HINT, "Removes the faces that other meshes cover."},
    FACE_PROPERTIES(BAKED),
    {.declaration = "Coverings"},
    {BAKED(flesh, "PackedStringArray"), NO_HINT,
     "The names of meshes and materials that bleed. What no list names is judged by its name, metalness and "
     "shape."},
    {BAKED(hair, "PackedStringArray"), NO_HINT, "Those that are hair."},
    {BAKED(clothing, "PackedStringArray"), NO_HINT, "Those that tear, and show the body under them."},
    {BAKED(armour, "PackedStringArray"), NO_HINT, "Those that are hard, and are holed or dented."},
    {.declaration = "Look"},
    {BAKED(interior, "int = 0"), CHOICES("Flesh,Machine"),
     "Whether stumps, cuts and wounds show skin, fat, muscle and bone, or plating and wires."},
    {LIVE(interior_texture, "Texture2D"), NO_HINT,
     "Replaces Sunder's texture of muscle. It repeats 8 times in a metre."},
    {LIVE(interior_material, "Material"), NO_HINT,
     "Replaces the whole material of muscle. Have it use the vertex colours as albedo."},
    {LIVE(core_material, "Material"), NO_HINT,
     "Replaces the material of bone, fat and the edge of the skin, which the vertex colours tell apart."},
    {LIVE(wounds, "int = 0"), CHOICES("Carved,Shader"),
     "Carved wounds are cut into the mesh, and those of hits are a second pass, so both work with any "
     "material. Shader wounds leave the mesh shared: "
     "standard materials are "
     "replaced by [code]wounded.gdshader[/code], and your own shaders include "
     "[code]wounds.gdshaderinc[/code]."},
    {.declaration = "Limbs"},
    {BAKED(jointed, "bool = true"), NO_HINT,
     "Severed parts keep their joints and their soft cloth. Otherwise each is one rigid body."},
    {BAKED(limb_profile, "String = \"limb\""), CHOICES(PROFILE_NAMES),
     "Which of Sunder's other bodies severed limbs collide with."},
    {BAKED(avoidance, "bool = true"), NO_HINT,
     "A new limb first has [member avoidance_profile], to get clear of the body."},
    {BAKED(avoidance_profile, "String = \"avoiding\""), CHOICES(PROFILE_NAMES),
     "What it collides with meanwhile."},
    {BAKED(avoidance_seconds, "float = 2.0"), RANGE("0,10,0.01,suffix:s"),
     "How long that lasts for a limb at the low speed."},
    {BAKED(avoidance_low_speed, "float = 0.2"), RANGE("0,10,0.01,suffix:m/s"),
     "A faster limb avoids for less time."},
    {BAKED(avoidance_high_speed, "float = 20.0"), RANGE("0,100,0.1,suffix:m/s"),
     "A limb this fast avoids for one physics frame."},
    {0}};

void offer_names_of(character_config *config, gd_object *character)
{
    config->user = gd_id(character);
    for (uint32_t i = 0; i < gd_count(&config->bones); i++) {
        bone_rule *rule = gd_instance_of(gd_to_object(gd_item(&config->bones, i)), &BONE_RULE_CLASS);
        for (uint32_t k = 0; rule && k < gd_count(&rule->limbs); k++) {
            limb_model *limb = gd_instance_of(gd_to_object(gd_item(&rule->limbs, k)), &LIMB_MODEL_CLASS);
            if (limb)
                limb->user = config->user;
        }
        if (rule)
            rule->user = config->user;
    }
}

static const char *suggest_for(uint64_t user, const char *property)
{
    const figure *character = gd_instance_of(gd_find(user), &CHARACTER_CLASS);
    bool wants_bones = strcmp(property, "bone") == 0;
    if (!wants_bones && !picks_materials(property) &&
        !strstr(",meshes,levels,leader,", gd_format(",%s,", property)))
        return NULL;
    gd_object *skeleton =
        character && Node_is_inside_tree(character->base.base.object) ? figure_skeleton(character) : NULL;
    const char *names = skeleton ? "" : NULL;
    for (int64_t bone = 0; skeleton && wants_bones && bone < Skeleton3D_get_bone_count(skeleton); bone++)
        names = add_suggestion(names, Skeleton3D_get_bone_name(skeleton, bone));
    if (!skeleton || wants_bones)
        return names;
    outfit parts = {0};
    APPEND(parts.parts, collect_skin(skeleton, true));
    names = list_mesh_names(&parts, picks_materials(property));
    free_outfit(&parts);
    return names;
}

static const char *suggest_for_limb(void *self, const char *property)
{
    return suggest_for(((limb_model *)self)->user, property);
}

static const char *suggest_for_rule(void *self, const char *property)
{
    return suggest_for(((bone_rule *)self)->user, property);
}

static const char *suggest_for_config(void *self, const char *property)
{
    return suggest_for(((character_config *)self)->user, property);
}

// A rule or a limb that has just been added gets its names at once.
static void pass_user_on(uint64_t user)
{
    gd_object *character = gd_find(user);
    character_config *config =
        character ? gd_instance_of(gd_to_object(Object_get(character, "config")), &CHARACTER_CONFIG_CLASS)
                  : NULL;
    if (config)
        offer_names_of(config, character);
}

static void rule_changed(void *self, const gd_property *property)
{
    (void)property;
    pass_user_on(((bone_rule *)self)->user);
}

static void config_changed(void *self, const gd_property *property)
{
    (void)property;
    pass_user_on(((character_config *)self)->user);
}

const gd_class LIMB_MODEL_CLASS = {
    "SunderLimbModel",
    "Resource",
    sizeof(limb_model),
    "A severed limb that an artist has modelled.",
    "It is the bone and all below it, with a torn end. Add it to [member SunderBoneRule.limbs].",
    LIMB_PROPERTIES,
    .suggestions = suggest_for_limb};

const gd_class BONE_RULE_CLASS = {"SunderBoneRule",
                                  "Resource",
                                  sizeof(bone_rule),
                                  "How one bone takes damage.",
                                  "Add it to [member SunderCharacterConfig.bones].",
                                  RULE_PROPERTIES,
                                  .changed = rule_changed,
                                  .suggestions = suggest_for_rule};

const gd_class CHARACTER_CONFIG_CLASS = {
    "SunderCharacterConfig",
    "Resource",
    sizeof(character_config),
    "How a [SunderCharacter3D] takes damage.",
    "A new one does what no config does. Characters read it when they are initialised.",
    PROPERTIES,
    .changed = config_changed,
    .suggestions = suggest_for_config};
