// frozen STORED SCRATCH writes one file of each format into SCRATCH, and opens both those and the ones in
// STORED, which the first release wrote. Like the tour, it must never be edited.
#include <sunder/bullet.h>
#include <sunder/io.h>
#include <sunder/jolt.h>

#define CALL(call)       \
    ((call) == SUNDER_OK \
         ? (void)0       \
         : (fprintf(stderr, "%s: %s\n", #call, sunder_error_message(own->context)), exit(1)))
#define STEP CALL
#include "tour.h"

static const char *const NAMES[STORED_COUNT] = {"breakable.sunder", "structure.snapshot", "part.sunder",
                                                "character.sunder", "character.snapshot", "snow.snapshot",
                                                "world.snapshot",   "world.log"};

static const char *path_in(const char *folder, const char *name)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void write_files(tour *own, const char *folder)
{
    for (int i = 0; i < STORED_COUNT; i++) {
        FILE *file = fopen(path_in(folder, NAMES[i]), "wb");
        EXPECT(file && fwrite(own->files[i].data, own->files[i].size, 1, file) == 1 && fclose(file) == 0);
    }
    CALL(sunder_breakable_export(own->context, own->wall, NULL, path_in(folder, "breakable.glb")));
    CALL(sunder_part_export(own->context, own->part, NULL, path_in(folder, "part.glb")));
    CALL(sunder_character_asset_export(own->context, own->asset, NULL, path_in(folder, "character.glb")));
}

static void read_files(tour *own, const char *folder)
{
    const size_t room = 1 << 20;
    for (int i = 0; i < STORED_COUNT; i++) {
        FILE *file = fopen(path_in(folder, NAMES[i]), "rb");
        EXPECT(file);
        own->files[i].data = malloc(room);
        own->files[i].size = fread(own->files[i].data, 1, room, file);
        EXPECT(fclose(file) == 0);
    }
}

// The objects from the glTF files take the place of those from the blobs.
static void check_gltf(const tour *own, const char *folder)
{
    tour other = *own;
    sunder_model *model = NULL;
    sunder_wardrobe *wardrobe = NULL;
    const sunder_model *looks = NULL;
    CALL(sunder_model_load(own->context, path_in(folder, "breakable.glb"), NULL, &model));
    CALL(sunder_model_breakable(own->context, model, &other.wall));
    CALL(sunder_wardrobe_create(own->context, NULL, &wardrobe));
    CALL(sunder_wardrobe_part(own->context, wardrobe, path_in(folder, "part.glb"), true, &other.part));
    CALL(sunder_wardrobe_character(own->context, wardrobe, path_in(folder, "character.glb"), NULL,
                                   &other.asset, &looks));
    make_graph(&other);
    check_all(&other);
    EXPECT(sunder_character_asset_get_info(other.asset)->settings->notify_count == 1);
    sunder_bond_graph_destroy(other.graph);
    sunder_character_asset_destroy(other.asset);
    sunder_part_destroy(other.part);
    sunder_breakable_destroy(other.wall);
    sunder_wardrobe_destroy(wardrobe);
    sunder_model_destroy(model);
}

static void run(tour *own, const char *const folders[2])
{
    make_all(own);
    check_all(own);
    write_files(own, folders[1]);
    close_all(own);
    for (int i = 2; i-- > 0;) {
        forget_files(own);
        read_files(own, folders[i]);
        open_all(own);
        check_all(own);
        check_gltf(own, folders[i]);
        close_all(own);
    }
    forget_files(own);
}

int main(int argc, const char **argv)
{
    tour own = {0};
    EXPECT(argc == 3 && sunder_context_create(NULL, &own.context) == SUNDER_OK);
#ifdef SUNDER_HAS_BULLET
    own.create_physics = sunder_bullet_create;
    run(&own, argv + 1);
#endif
#ifdef SUNDER_HAS_JOLT
    own.create_physics = sunder_jolt_create;
    run(&own, argv + 1);
#endif
    EXPECT(own.create_physics);
    sunder_context_destroy(own.context);
    return 0;
}
