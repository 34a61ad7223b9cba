// Times a damage level change against merging again, a sever and a slice against skinning, and a crowd.
#include "measure.h"

#include "demos/models/mannequin.h"
#include "shared/posing.h"

#define RUNS 201
#define BONES 66
#define CROWD 1000
#define CHANGES 100

typedef struct character_bench {
    tally counts;
    sunder_context *context;
    sunder_part *parts[GARMENT_BOOTS + 2], *merged;
    sunder_merge_item items[GARMENT_BOOTS + 2];
    sunder_character_asset *asset;
    const sunder_character_asset_info *info;
    sunder_limb_pool *pool;
    sunder_character *crowd[CROWD];
    sunder_index_range *ranges;
    sunder_matrix *palette;
    sunder_vec3 *points;
    part_pose pose;
} character_bench;

// Bakes the built-in mannequin in its clothes, with fingers added to reach BONES. Every bone has a rule.
static void bake_mannequin(character_bench *bench)
{
    char names[BONES][16];
    sunder_bone bones[BONES];
    sunder_bone_rule rules[BONES];
    sunder_skeleton *skeleton;
    for (garment i = 0; i <= GARMENT_BOOTS; i++)
        must(bench->context, mannequin_part(bench->context, i, 2, &bench->parts[i]));
    const sunder_skeleton *base_skeleton = sunder_part_get_info(bench->parts[0])->skeleton;
    uint32_t base_bone_count = sunder_skeleton_get_info(base_skeleton)->bone_count;
    memcpy(bones, sunder_skeleton_get_info(base_skeleton)->bones, base_bone_count * sizeof *bones);
    for (uint32_t i = base_bone_count; i < BONES; i++) {
        snprintf(names[i], sizeof names[i], "finger%u", i);
        bones[i] = (sunder_bone){names[i], sunder_skeleton_find(base_skeleton, i % 2 ? "hand.l" : "hand.r"),
                                 bones[1].rest, false};
        rules[i - base_bone_count] = sunder_bone_rule_default();
        rules[i - base_bone_count].bone = names[i];
    }
    must(bench->context, sunder_skeleton_create(bench->context, bones, BONES, &skeleton));
    must(bench->context,
         sunder_part_create(bench->context, skeleton, NULL, 0, &bench->parts[GARMENT_BOOTS + 1]));
    sunder_skeleton_destroy(skeleton);
    for (size_t i = 0; i < COUNT_OF(bench->items); i++)
        bench->items[i] = (sunder_merge_item){.part = bench->parts[i]};
    must(bench->context,
         sunder_merge(bench->context, bench->items, COUNT_OF(bench->items), NULL, &bench->merged));
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.leader = bench->merged;
    desc.rules = rules;
    desc.rule_count = BONES - base_bone_count;
    must(bench->context, sunder_character_asset_create(bench->context, &desc, &bench->asset));
    bench->info = sunder_character_asset_get_info(bench->asset);
    bench->ranges = xcalloc(bench->info->max_ranges, sizeof *bench->ranges);
    bench->palette = xcalloc(sunder_part_get_info(bench->merged)->joint_count, sizeof *bench->palette);
    bench->points = xcalloc(2 * (size_t)sunder_part_get_info(bench->info->part)->mesh->vertex_count,
                            sizeof *bench->points);
    part_pose_sample(&bench->pose, bench->merged, sunder_part_get_info(bench->merged)->clips, 0.3);
}

static void pose_character(character_bench *bench, sunder_character *character)
{
    sunder_transform here = sunder_transform_at(0, 0, 0);
    must(bench->context,
         sunder_character_set_pose(bench->context, character, &here, bench->pose.matrices, NULL, 1 / 60.0));
}

static uint32_t release_limbs(sunder_character *character)
{
    uint32_t count = 0;
    for (sunder_character_event event = {0}; sunder_character_take_events(character, &event, 1);
         count += event.kind != SUNDER_CHARACTER_CANNOT_STAND)
        sunder_limb_release(event.limb);
    return count;
}

static void sever_and_release(character_bench *bench, sunder_character *character, const char *bone)
{
    must(bench->context, sunder_character_sever(bench->context, character, bone, NULL, NULL));
    release_limbs(character);
}

// Times the skinning of positions and normals with warm caches: of `character`, or if NULL the merged part.
static double time_skinning(character_bench *bench, const sunder_character *character)
{
    const sunder_part *part = character ? sunder_character_get_info(character)->part : bench->merged;
    sunder_vec3 *normals = bench->points + sunder_part_get_info(part)->mesh->vertex_count;
    double start = 0;
    for (int k = 0; k < 2; k++) {
        start = now_ms();
        sunder_part_palette(part, bench->pose.matrices, bench->palette);
        if (character)
            sunder_character_skin(character, bench->palette, NULL, bench->points, normals, NULL);
        else
            sunder_part_skin(part, bench->palette, NULL, bench->points, normals, NULL);
    }
    return now_ms() - start;
}

static void compare_levels(character_bench *bench)
{
    const sunder_part_info *part = sunder_part_get_info(bench->info->part);
    uint32_t *indices = xcalloc(part->mesh->index_count, sizeof *indices);
    sunder_section *sections = xcalloc(part->section_count, sizeof *sections);
    double times[3][RUNS];
    size_t calls = 0;
    sunder_part *merged = NULL;
    for (int i = 0; i < RUNS; i++) {
        double start;
        // The second pass is timed, with warm caches.
        for (int k = 0; k < 2; k++) {
            start = now_ms();
            sunder_part_destroy(merged);
            must(bench->context, sunder_merge(bench->context, bench->items, COUNT_OF(bench->items),
                                              &(sunder_merge_desc){0}, &merged));
            times[0][i] = now_ms() - start;
        }
        calls -= bench->counts.calls;
        for (int copies = 0; copies < 2; copies++) {
            start = now_ms();
            for (uint32_t k = 0; k < CHANGES; k++) {
                must(bench->context,
                     sunder_character_set_level(bench->context, *bench->crowd, "thigh.r", k % 4));
                copies ? sunder_character_gather(*bench->crowd, indices, sections)
                       : sunder_character_get_ranges(*bench->crowd, bench->ranges);
            }
            times[1 + copies][i] = (now_ms() - start) / CHANGES;
        }
        calls += bench->counts.calls;
    }
    double merge = quantile(times[0], RUNS, 0.5), change = quantile(times[1], RUNS, 0.5),
           copy = quantile(times[2], RUNS, 0.5);
    print_heading("A level change beside merging again",
                  "Triangles | Merge, µs | Change and ranges, µs | Faster | With a copy of the indices, µs | "
                  "Allocations");
    printf("| %u | %.1f | %.2f |", sunder_part_get_info(bench->merged)->mesh->index_count / 3, 1000 * merge,
           1000 * change);
    print_ratio(merge / change, 100, 0);
    printf(" %.1f | %zu |\n", 1000 * copy, calls);
    free(indices);
    free(sections);
    sunder_part_destroy(merged);
}

static void compare_severing(character_bench *bench)
{

    const char *const bones[] = {"forearm.l", "head", "thigh.r", "chest"};
    print_heading("A sever beside skinning the whole character",
                  "Bone | Skinning, µs | Sever, µs | Share | Allocations");
    for (size_t b = 0; b < COUNT_OF(bones); b++) {
        double times[2][RUNS];
        size_t calls = bench->counts.calls;
        for (int i = 0; i < RUNS; i++) {
            must(bench->context, sunder_character_reset(bench->context, *bench->crowd, 0));
            times[0][i] = time_skinning(bench, NULL);
            double start = now_ms();
            sever_and_release(bench, *bench->crowd, bones[b]);
            times[1][i] = now_ms() - start;
        }
        double skin = quantile(times[0], RUNS, 0.5), cut = quantile(times[1], RUNS, 0.5);
        printf("| %s | %.1f | %.1f |", bones[b], 1000 * skin, 1000 * cut);
        print_ratio(cut / skin, 0, 1);
        printf(" %zu |\n", bench->counts.calls - calls);
    }
}

typedef struct slice_case {
    const char *name;
    dvec3 point, normal;
} slice_case;

static void compare_slicing(character_bench *bench, const char *model_name, sunder_character *character)
{
    static const slice_case CUTS[] = {{"waist", {0, 1.1, 0}, {0, 1, 0}},
                                      {"shoulder to hip", {0, 1.25, 0}, {1, 1, 0.2}},
                                      {"neck", {0, 1.56, 0}, {0.1, 1, 0}},
                                      {"shins", {0, 0.3, 0}, {0.2, 1, 0}},
                                      {"head to foot", {0.03, 1, 0}, {1, 0.02, 0}}};

    for (const slice_case *cut = CUTS; cut < CUTS + COUNT_OF(CUTS); cut++) {
        double times[2][RUNS];
        uint32_t pieces = 0;
        sunder_blade blade = {cut->point, cut->normal, .radius = 0};
        for (int i = 0; i < RUNS; i++) {
            must(bench->context, sunder_character_reset(bench->context, character, 0));
            times[0][i] = time_skinning(bench, character);
            double start = now_ms();
            must(bench->context, sunder_character_slice(bench->context, character, &blade, NULL));
            pieces = release_limbs(character);
            times[1][i] = now_ms() - start;
        }
        double skin = quantile(times[0], RUNS, 0.5), slice = quantile(times[1], RUNS, 0.5);
        printf("| %s | %s | %u | %.1f | %.0f |", model_name, cut->name, pieces, 1000 * skin, 1000 * slice);
        print_ratio(slice / skin, 0, 10);
        putchar('\n');
    }
    must(bench->context, sunder_character_reset(bench->context, character, 0));
}

static void compare_bare_and_clothed(character_bench *bench)
{
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    sunder_character_asset *bare;
    sunder_character *character;
    desc.leader = bench->parts[GARMENT_BODY];
    must(bench->context, sunder_character_asset_create(bench->context, &desc, &bare));
    must(bench->context,
         sunder_character_create(bench->context, &(sunder_character_desc){bare, bench->pool, 0}, &character));
    pose_character(bench, character);
    print_heading("A slice beside skinning the character",
                  "Character | Cut | Pieces | Skinning, µs | Slice, µs | Skinnings");
    compare_slicing(bench, "bare", character);
    compare_slicing(bench, "clothed", *bench->crowd);
    sunder_character_destroy(character);
    sunder_character_asset_destroy(bare);
}

// In each frame all are posed and list their ranges, a tenth change a level, and a hundredth lose a limb.
static void run_crowd(character_bench *bench, size_t bytes)
{
    double times[RUNS];
    for (int frame = 0; frame < RUNS; frame++) {
        double start = now_ms();
        for (int i = 0; i < CROWD; i++) {
            pose_character(bench, bench->crowd[i]);
            if ((i + frame) % 10 == 0)
                must(bench->context, sunder_character_set_level(bench->context, bench->crowd[i], "chest",
                                                                (uint32_t)frame / 10 % 4));
            if ((i + frame) % 100 == 0) {
                must(bench->context, sunder_character_reset(bench->context, bench->crowd[i], 0));
                sever_and_release(bench, bench->crowd[i], "upperarm.l");
            }
            sunder_character_get_ranges(bench->crowd[i], bench->ranges);
        }
        times[frame] = now_ms() - start;
    }
    size_t poses = 2 * sizeof(sunder_matrix) * BONES;
    print_heading("A crowd",
                  "Characters | Bones | Bytes each | And for two poses | A frame, ms | Shared asset, MB");
    printf("| %d | %d | %zu%s | %zu | %.2f | %.1f |\n", CROWD, BONES, bytes - poses,
           bytes - poses > 2048 ? " (misses 2048)" : "", poses, quantile(times, RUNS, 0.5),
           (double)sunder_character_asset_blob_size(bench->asset) / 1e6);
}

void bench_characters(sunder_context *context)
{
    character_bench *bench = xcalloc(1, sizeof *bench);
    bench->context = tallied_context(&bench->counts);
    bake_mannequin(bench);
    must(context, sunder_limb_pool_create(context, 64, 8 * bench->info->limb_bytes, &bench->pool));
    size_t bytes = bench->counts.bytes;
    for (int i = 0; i < CROWD; i++)
        must(bench->context,
             sunder_character_create(bench->context, &(sunder_character_desc){bench->asset, bench->pool, 0},
                                     &bench->crowd[i]));
    bytes = (bench->counts.bytes - bytes) / CROWD;
    pose_character(bench, *bench->crowd);
    compare_levels(bench);
    compare_severing(bench);
    compare_bare_and_clothed(bench);
    run_crowd(bench, bytes);
    for (int i = 0; i < CROWD; i++)
        sunder_character_destroy(bench->crowd[i]);
    sunder_limb_pool_destroy(bench->pool);
    sunder_character_asset_destroy(bench->asset);
    sunder_part_destroy(bench->merged);
    for (size_t i = 0; i < COUNT_OF(bench->items); i++)
        sunder_part_destroy(bench->parts[i]);
    part_pose_free(&bench->pose);
    sunder_context_destroy(bench->context);
    free(bench->ranges);
    free(bench->palette);
    free(bench->points);
    free(bench);
}
