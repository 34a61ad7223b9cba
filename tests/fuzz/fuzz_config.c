// Fracture, character and surface configs, read as files and as an editor's text, and applied to a model.
// Short run: 300 inputs.
#include "files/folder.h"
#include "files/json_mutator.h"

#include <io_tool.h>

#include <stdlib.h>

static const char *const SEEDS[] = {
    "{'version':1,'chunks':3,'seed':7,'pattern':'radial','impact':[0,1,0],'grain':[1,0,0],'roughness':0.5,"
    "'least_size':0.1,'depth':2,'children_per_chunk':2,'sliver_fraction':0.1,'anchor':['bottom','left'],"
    "'anchor_depth':0.1,'anchor_boxes':[[0,0,0,1,1,1]],'nodes':['body','prop'],'scale':2,'thickness':0.1,"
    "'crease_angle':1,'colliders':'omi','max_colliders':2,'density_map':'red.tga'}",
    "{'material':'granite','materials':{'granite':{'base':'stone','density':2700,'strength':2,"
    "'tensile_strength':1,'compressive_strength':2,'shear_strength':3,'youngs_modulus':4,'shear_modulus':5,"
    "'friction':0.5,'restitution':0.1,'interior_texture':'red.tga','interior_region':[0,0,1,1]}},"
    "'rules':[{'source_material':'skin','material':'glass','chunk_size':0.5,'interior_uv_scale':2},"
    "{'node':['cape'],'unbreakable':true,'interior_color':[1,0,0]}]}",
    "{'sites':'sites.txt','nodes':'body'}",
    "{'stencil':'outlines.txt','anchor':'top'}",
    "{'slice':[0,1,0,0,1,0],'pattern':'bricks'}",
    "{'version':1,'leader':':body','parts':[':cape'],'cloth_from':['cape'],'hide_covered':true,"
    "'combine':'merge','stumps':'scale','initialise':'on_request','damage_levels':true,'dismemberment':true,"
    "'automatic':false,'limb_profile':'limb','core_color':[1,1,1],'seed':1,'$schema':'s',"
    "'avoidance':{'enabled':true,'profile':'p','seconds':1,'speeds':[1,2]}}",
    "{'leader':'character.glb:body','bones':[{'bone':'head','sever':true,'generated_levels':1,'mode':'random'"
    ","
    "'health':5},{'bone':'hips','levels':[':cape'],'limb_choice':'tag','limbs':[{'tag':'t','mesh':':cape'}]}]"
    ","
    "'notifies':[{'clip':'nod','time':0.5,'sever':'head','linear':[0,1,0],'angular':[1,0,0],'space':'bone',"
    "'impulse':true,'tag':'t'},{'clip':'nod','set_level':'head','level':1},{'clip':'a','degrade':'head'}]}",
    ("{'version':1,'preset':'sand','depth':0.1,'texel':0.05,'max_slope':60,'compaction':0.5,'rim_width':0.1,"
     "'bow_wave':0.5,'repose':30,'bearing':100,'friction':1,'color':[1,1,1],'sparkle':0.5}")};

static sunder_context *context;
static sunder_model *model;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    static const char AS_TYPED[] =
        "\xef\xbb\xbf{ // a\r\n\"chunks\": 2, /* b */ # c\r\n\"anchor\": [\"top\",],}";
    (void)argument_count;
    (void)arguments;
    context = open_folder();
    FUZZ_ASSERT(sunder_model_load(context, put_character("character.glb"), NULL, &model) == SUNDER_OK);
    put_text("sites.txt", "0 0 0\n1 1 1\n");
    put_text("outlines.txt", "0 0 1 0 0 1\n");
    for (size_t i = 0; i < sizeof SEEDS / sizeof *SEEDS; i++)
        write_json_seed(SEEDS[i]);
    write_seed(AS_TYPED, sizeof AS_TYPED - 1);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    return mutate_json(data, size, capacity, seed);
}

static void apply_to_prop(const char *path)
{
    sunder_config *config;
    const sunder_plan *plan;
    FUZZ_ASSERT(sunder_config_create(context, &config) == SUNDER_OK);
    if (sunder_config_read(context, config, path) != SUNDER_OK)
        FUZZ_ASSERT(strstr(sunder_error_message(context), path));
    else if (sunder_config_apply(context, config, model, &plan) == SUNDER_OK)
        FUZZ_ASSERT(plan->mesh_count && plan->meshes[0].material < plan->fracture->material_count);
    sunder_config_destroy(config);
}

static void apply_to_character(const char *path)
{
    sunder_wardrobe *wardrobe;
    sunder_character_asset *asset = NULL;
    const sunder_model *looks;
    sunder_rig_desc desc = sunder_rig_desc_default();
    desc.config = path;
    FUZZ_ASSERT(sunder_wardrobe_create(context, NULL, &wardrobe) == SUNDER_OK);
    if (sunder_wardrobe_character(context, wardrobe, path_in_folder("character.glb"), &desc, &asset,
                                  &looks) == SUNDER_OK)
        (void)sunder_character_config_export(context, asset, path_in_folder("output.json"));
    sunder_character_asset_destroy(asset);
    sunder_wardrobe_destroy(wardrobe);
}

static void apply_to_surface(const char *text)
{
    sunder_surface_desc desc = sunder_surface_desc_default();
    sunder_substance substance = sunder_substance_default();
    (void)sunder_surface_config_parse(context, text, &desc, &substance);
    (void)sunder_config_text_save(context, text, path_in_folder("output.json"));
}

// A config may name any file, and a test should read only its own.
static bool may_leave_folder(const uint8_t *data, size_t size)
{
    uint8_t last = 0;
    for (size_t i = 0; i < size; last = data[i] ? data[i] : last, i++)
        if ((last == '"' && (data[i] == '/' || data[i] == '\\')) || (last == '.' && data[i] == '.') ||
            (last == '\\' && data[i] == 'u'))
            return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t kind = SUNDER_CONFIG_FRACTURE;
    char *text;
    if (may_leave_folder(data, size))
        return 0;
    const char *path = put_file("input.json", data, size);
    apply_to_prop(path);
    if (sunder_config_text_load(context, path, &kind, &text) != SUNDER_OK)
        return 0;
    if (kind == SUNDER_CONFIG_CHARACTER)
        apply_to_character(path);
    else
        apply_to_surface(text);
    free(text);
    return 0;
}
