// Scene files. Whatever loads must refer only to what it has.
// Short run: 1000 inputs.
#include "files/folder.h"
#include "files/json_mutator.h"

#include <io_tool.h>

#include <math.h>

static const char *const SEEDS[] = {
    "{'version':1,'seconds':6,'ground':0,'models':{'wall':{'file':'a.glb','chunks':8,'material':'rock',"
    "'materials':{'rock':{'base':'stone'}},'rules':[{'node':'a','density':5}],'safety_factor':2,"
    "'impact_chunks':4,'impact_depth':2,'impact_size':0.1,'roughness':0.5,'anchor':[]}},"
    "'placements':[{'model':'wall','group':'g'},{'model':'wall','group':'g','position':[0,4,0],"
    "'degrees':[0,90,0],'scale':0.5,'anchored':false}],"
    "'actions':[{'time':0.5,'shoot':[0,6,9],'velocity':[0,0,-8],'radius':0.2,'mass':3},"
    "{'blast':[0,1,0],'radius':2,'speed':5},{'cut':[0,1,0],'normal':[0,1,0]},"
    "{'slice':[0,1,0],'normal':[1,0,0],'radius':1,'sweep':[0,0,1]}]}",
    "{'characters':{'a':{'file':'a.glb:body','clip':'walk','config':'a.json','velocity':[1,0,0]}},"
    "'actions':[{'ragdoll':'a'},{'sever':'a','bone':'head','velocity':[0,1,0],'tag':'t'},"
    "{'degrade':'a','bone':'head'},{'set_level':'a','bone':'head','level':1},"
    "{'hit':'a','from':[0,1,1],'to':[0,1,0],'amount':5},"
    "{'wound':'a','from':[0,1,1],'to':[0,1,0],'radius':0.1,'carve':false}]}",
    ("{'snowfall':0.1,'surfaces':[{'preset':'mud','depth':0.1,'texel':0.1,'size':[2,2],'position':[0,0,0],"
     "'color':[1,1,1],'repose':30},{'heights':[[0,1],[2,3]],'spacing':2},{'file':'a.glb','max_slope':50}]}")};

static sunder_context *context;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count;
    (void)arguments;
    context = open_folder();
    for (size_t i = 0; i < sizeof SEEDS / sizeof *SEEDS; i++)
        write_json_seed(SEEDS[i]);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    return mutate_json(data, size, capacity, seed);
}

static void check_scene(const sunder_scene *scene)
{
    const sunder_scene_model *model;
    const sunder_placement *placement;
    const sunder_action *action;
    const sunder_scene_surface *surface;
    for (uint32_t i = 0; (model = sunder_scene_get_model(scene, i)); i++)
        FUZZ_ASSERT(*model->path && model->config);
    for (uint32_t i = 0; (placement = sunder_scene_get_placement(scene, i)); i++)
        FUZZ_ASSERT(sunder_scene_get_model(scene, placement->model) && placement->group <= i &&
                    placement->transform.scale > 0);
    for (uint32_t i = 0; (action = sunder_scene_get_action(scene, i)); i++)
        FUZZ_ASSERT(
            (action->kind < SUNDER_ACTION_RAGDOLL || sunder_scene_get_character(scene, action->character)) &&
            isfinite(action->time + action->mass + action->direction.x));
    for (uint32_t i = 0; (surface = sunder_scene_get_surface(scene, i)); i++) {
        const sunder_surface_desc *desc = surface->desc;
        for (uint32_t k = 0; k < desc->height_rows * desc->height_columns; k++)
            FUZZ_ASSERT(isfinite(desc->heights[k]));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sunder_scene *scene;
    if (sunder_scene_load(context, put_file("input.json", data, size), &scene) != SUNDER_OK) {
        FUZZ_ASSERT(strstr(sunder_error_message(context), "input.json: "));
        return 0;
    }
    check_scene(scene);
    sunder_scene_destroy(scene);
    return 0;
}
