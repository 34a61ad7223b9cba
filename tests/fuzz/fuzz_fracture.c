// Repairs and fractures arbitrary meshes. Each chunk must be closed, and the blob must load.
// Short run: 200 inputs.
#include "core/models.h"

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count, (void)arguments;
    init_harness();
    write_noise_seeds(64, 400);
    return 0;
}

static void check_breakable(const sunder_breakable *breakable)
{
    size_t size = sunder_breakable_blob_size(breakable);
    void *blob = scratch(size, 1);
    sunder_breakable *loaded = NULL;
    read_breakable(breakable, true);
    MUST(sunder_breakable_save(fuzz_context, breakable, blob, size));
    sunder_result result = sunder_breakable_load(fuzz_context, blob, size, &loaded);
    FUZZ_ASSERT(succeeds(result) || result == SUNDER_OUT_OF_MEMORY);
    sunder_breakable_destroy(loaded);
}

static void break_further(const sunder_breakable *breakable)
{
    uint32_t chunk = choose_index(sunder_breakable_get_info(breakable)->chunk_count);
    sunder_fracture_desc desc = choose_fracture();
    sunder_breakable *pieces = NULL;
    if (succeeds(sunder_fracture_chunk(fuzz_context, breakable, chunk, &desc, &pieces)))
        check_breakable(pieces);
    sunder_breakable_destroy(pieces);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin_input();
    begin_choices(data, size);
    sunder_mesh meshes[2];
    sunder_material materials[COUNT_OF(meshes)];
    uint32_t count = 1 + varies();
    for (uint32_t i = 0; i < count; i++) {
        meshes[i] = choose_mesh();
        meshes[i].material = choose_index(count);
        materials[i] = choose_material();
    }
    sunder_solid_desc repair = sunder_solid_desc_default();
    VARY(repair.thickness, 0.5);
    VARY(repair.crease_angle, PI);
    sunder_fracture_desc desc = choose_fracture();
    desc.materials = materials;
    desc.material_count = count;

    sunder_solid *solid = NULL;
    sunder_breakable *breakable = NULL;
    if (succeeds(sunder_solid_create(fuzz_context, meshes, count, &repair, &solid)) &&
        succeeds(sunder_fracture_solid(fuzz_context, solid, &desc, &breakable))) {
        check_breakable(breakable);
        if (varies())
            break_further(breakable);
    }
    sunder_breakable_destroy(breakable);
    sunder_solid_destroy(solid);
    end_input();
    return 0;
}
