// Builds or changes a model's document in a child process, which sends it back as a GLB.
#include "gltf/writer.h"
#include "util/isolation.h"

// A member of the root for the way back: what the info counts and a document cannot hold.
#define LEFT_OUT "leftOut"

typedef struct isolated_step {
    const loader *load;
    file_reader *read;
    bytes file;
} isolated_step;

static sunder_result take_step(loader *load, const isolated_step *step, pool *memory, bytes *output)
{
    const sunder_model_info *info = &load->model->info;
    TRY(step->read(load, step->file));
    TRY(STORED(json_object_set_new(load->model->root, LEFT_OUT,
                                   json_pack("{sIsI}", "primitives", (json_int_t)info->other_primitive_count,
                                             "images", (json_int_t)info->missing_image_count))));
    gltf_writer writer = {0};
    return sio_finish_in_memory(&writer, sio_copy_model(&writer, load->model), memory, output);
}

static sunder_result work(sunder_context *context, pool *memory, const void *data, bytes *output)
{
    const isolated_step *step = data;
    loader load = *step->load;
    load.context = context;
    load.scratch = (pool){0};
    sunder_result result = take_step(&load, step, memory, output);
    sio_release(&load.scratch);
    return result;
}

sunder_result sio_read_isolated(loader *load, const char *decoder, file_reader *read, bytes file)
{
    sunder_model *model = load->model;
    bytes packed;
    pool *memory = &model->memory;
    TRY(sio_isolate(load->context, memory, decoder, work, &(isolated_step){load, read, file}, &packed));
    json_decref(model->root);
    model->root = NULL;
    model->views.size = 0;
    TRY(sio_read_document(load, packed));
    model->info.other_primitive_count = (uint32_t)size_of(list_of(model, LEFT_OUT), "primitives", 0);
    model->info.missing_image_count = (uint32_t)size_of(list_of(model, LEFT_OUT), "images", 0);
    json_object_del(model->root, LEFT_OUT);
    return SUNDER_OK;
}
