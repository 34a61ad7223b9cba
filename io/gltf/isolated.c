// Builds or changes a model's document in a child process, which sends it back as a GLB.
#include "gltf/writer.h"
#include "util/isolation.h"

// A temporary member of the root, which tells the parent how many primitives and images were skipped.
#define SKIPPED_KEY "leftOut"

typedef struct isolated_read {
    const loader *load;
    file_reader *read;
    bytes file;
} isolated_read;

// Runs the reader, and serialises the resulting document as a GLB.
static sunder_result read_and_pack(loader *load, const isolated_read *request, pool *memory, bytes *output)
{
    const sunder_model_info *info = &load->model->info;
    TRY(request->read(load, request->file));
    TRY(set_member(load->model->root, SKIPPED_KEY,
                   json_pack("[ii]", info->other_primitive_count, info->missing_image_count)));
    gltf_writer writer = {0};
    return sio_finish_in_memory(&writer, sio_copy_model(&writer, load->model), memory, output);
}

static sunder_result run_read_task(sunder_context *context, pool *memory, const void *data, bytes *output)
{
    const isolated_read *request = data;
    loader load = *request->load;
    load.context = context;
    load.scratch = (pool){0};
    sunder_result result = read_and_pack(&load, request, memory, output);
    sio_free_pool(&load.scratch);
    return result;
}

sunder_result sio_read_isolated(loader *load, const char *decoder, file_reader *read, bytes file)
{
    sunder_model *model = load->model;
    bytes packed;
    isolated_read request = {load, read, file};
    TRY(sio_run_isolated(load->context, &model->memory, decoder, run_read_task, &request, &packed));
    json_decref(model->root);
    model->root = NULL;
    model->views.size = 0;
    TRY(sio_read_document(load, packed));
    json_unpack(get_list(model, SKIPPED_KEY), "[ii]", &model->info.other_primitive_count,
                &model->info.missing_image_count);
    json_object_del(model->root, SKIPPED_KEY);
    return SUNDER_OK;
}
