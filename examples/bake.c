// bake MODEL OUT reads a model, breaks it, and writes the chunks with the model's own materials.
#include <sunder/io.h>

#include "wall.h"

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: bake MODEL OUT\n", stderr);
        return 2;
    }
    sunder_context *context = NULL;
    sunder_model *model = NULL;
    sunder_breakable *broken = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    check(context, sunder_model_load(context, argv[1], NULL, &model));

    const sunder_model_info *info = sunder_model_get_info(model);
    check(context, sunder_fracture(context, info->meshes, info->mesh_count, NULL, &broken));
    sunder_export_desc output = sunder_export_desc_default();
    output.source = model;
    check(context, sunder_breakable_export(context, broken, &output, argv[2]));
    printf("Sunder %s made %u chunks\n", sunder_version(), sunder_breakable_get_info(broken)->chunk_count);

    sunder_breakable_destroy(broken);
    sunder_model_destroy(model);
    sunder_context_destroy(context);
    return 0;
}
