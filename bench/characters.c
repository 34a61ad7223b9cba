// A level change beside merging again, a sever and a slice beside skinning, and a crowd.
#include "measure.h"

#include "demos/models/mannequin.h"
#include "shared/posing.h"

#define RUNS 201
#define BONES 66
#define CROWD 1000
#define CHANGES 100

typedef struct troop {
    tally counts;
    sunder_context *context;
    sunder_part *parts[GARMENT_BOOTS + 2], *whole;
    sunder_merge_item items[GARMENT_BOOTS + 2];
    sunder_character_asset *asset;
    const sunder_character_asset_info *info;
    sunder_limb_pool *pool;
    sunder_character *crowd[CROWD];
    sunder_index_range *ranges;
    sunder_matrix *palette;
    sunder_vec3 *points;
    posture now;
} troop;

// The built-in figure in its clothes, with fingers to make up the bones. Every bone has a rule.
static void bake_figure(troop *own)
{
    char names[BONES][16];
    sunder_bone bones[BONES];
    sunder_bone_rule rules[BONES];
    sunder_skeleton *skeleton;
    for (garment i = 0; i <= GARMENT_BOOTS; i++)
        must(own->context, mannequin_part(own->context, i, 2, &own->parts[i]));
    const sunder_skeleton *plain = sunder_part_get_info(own->parts[0])->skeleton;
    uint32_t first = sunder_skeleton_get_info(plain)->bone_count;
    memcpy(bones, sunder_skeleton_get_info(plain)->bones, first * sizeof *bones);
    for (uint32_t i = first; i < BONES; i++) {
        snprintf(names[i], sizeof names[i], "finger%u", i);
        bones[i] = (sunder_bone){names[i], sunder_skeleton_find(plain, i % 2 ? "hand.l" : "hand.r"),
                                 bones[1].rest, false};
        rules[i - first] = sunder_bone_rule_default();
        rules[i - first].bone = names[i];
    }
    must(own->context, sunder_skeleton_create(own->context, bones, BONES, &skeleton));
    must(own->context, sunder_part_create(own->context, skeleton, NULL, 0, &own->parts[GARMENT_BOOTS + 1]));
    sunder_skeleton_destroy(skeleton);
    for (size_t i = 0; i < COUNT_OF(own->items); i++)
        own->items[i] = (sunder_merge_item){own->parts[i], NULL};
    must(own->context, sunder_merge(own->context, own->items, COUNT_OF(own->items), NULL, &own->whole));
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.leader = own->whole;
    desc.rules = rules;
    desc.rule_count = BONES - first;
    must(own->context, sunder_character_asset_create(own->context, &desc, &own->asset));
    own->info = sunder_character_asset_get_info(own->asset);
    own->ranges = zeroed(own->info->max_ranges, sizeof *own->ranges);
    own->palette = zeroed(sunder_part_get_info(own->whole)->joint_count, sizeof *own->palette);
    own->points =
        zeroed(2 * (size_t)sunder_part_get_info(own->info->part)->mesh->vertex_count, sizeof *own->points);
    posture_set(&own->now, own->whole, sunder_part_get_info(own->whole)->clips, 0.3);
}

static void pose(troop *own, sunder_character *character)
{
    sunder_transform here = sunder_transform_at(0, 0, 0);
    must(own->context,
         sunder_character_set_pose(own->context, character, &here, own->now.matrices, NULL, 1 / 60.0));
}

static uint32_t release_limbs(sunder_character *character)
{
    uint32_t count = 0;
    for (sunder_character_event event = {0}; sunder_character_take_events(character, &event, 1); count++)
        sunder_limb_release(event.limb);
    return count;
}

static void sever(troop *own, sunder_character *character, const char *bone)
{
    must(own->context, sunder_character_sever(own->context, character, bone, NULL, NULL));
    release_limbs(character);
}

// Of positions and normals, with warm caches: the merged figure, or else this character.
static double time_skinning(troop *own, const sunder_character *character)
{
    const sunder_part *part = character ? sunder_character_get_info(character)->part : own->whole;
    sunder_vec3 *normals = own->points + sunder_part_get_info(part)->mesh->vertex_count;
    double start = 0;
    for (int k = 0; k < 2; k++) {
        start = milliseconds();
        sunder_part_palette(part, own->now.matrices, own->palette);
        if (character)
            sunder_character_skin(character, own->palette, NULL, own->points, normals, NULL);
        else
            sunder_part_skin(part, own->palette, NULL, own->points, normals, NULL);
    }
    return milliseconds() - start;
}

static void compare_levels(troop *own)
{
    const sunder_part_info *part = sunder_part_get_info(own->info->part);
    uint32_t *indices = zeroed(part->mesh->index_count, sizeof *indices);
    sunder_section *sections = zeroed(part->section_count, sizeof *sections);
    double times[3][RUNS];
    size_t calls = 0;
    sunder_part *merged = NULL;
    for (int i = 0; i < RUNS; i++) {
        double start;
        // The second counts, with warm caches.
        for (int k = 0; k < 2; k++) {
            start = milliseconds();
            sunder_part_destroy(merged);
            must(own->context, sunder_merge(own->context, own->items, COUNT_OF(own->items),
                                            &(sunder_merge_desc){0}, &merged));
            times[0][i] = milliseconds() - start;
        }
        calls -= own->counts.calls;
        for (int copies = 0; copies < 2; copies++) {
            start = milliseconds();
            for (uint32_t k = 0; k < CHANGES; k++) {
                must(own->context, sunder_character_set_level(own->context, *own->crowd, "thigh.r", k % 4));
                copies ? sunder_character_gather(*own->crowd, indices, sections)
                       : sunder_character_get_ranges(*own->crowd, own->ranges);
            }
            times[1 + copies][i] = (milliseconds() - start) / CHANGES;
        }
        calls += own->counts.calls;
    }
    double merge = quantile(times[0], RUNS, 0.5), change = quantile(times[1], RUNS, 0.5),
           copy = quantile(times[2], RUNS, 0.5);
    print_heading("A level change beside merging again",
                  "Triangles | Merge, µs | Change and ranges, µs | Faster | With a copy of the indices, µs | "
                  "Allocations");
    printf("| %u | %.1f | %.2f |", sunder_part_get_info(own->whole)->mesh->index_count / 3, 1000 * merge,
           1000 * change);
    print_ratio(merge / change, 100, 0);
    printf(" %.1f | %zu |\n", 1000 * copy, calls);
    free(indices);
    free(sections);
    sunder_part_destroy(merged);
}

static void compare_severing(troop *own)
{

    const char *const bones[] = {"forearm.l", "head", "thigh.r", "chest"};
    print_heading("A sever beside skinning the whole figure",
                  "Bone | Skinning, µs | Sever, µs | Share | Allocations");
    for (size_t b = 0; b < COUNT_OF(bones); b++) {
        double times[2][RUNS];
        size_t calls = own->counts.calls;
        for (int i = 0; i < RUNS; i++) {
            must(own->context, sunder_character_reset(own->context, *own->crowd, 0));
            times[0][i] = time_skinning(own, NULL);
            double start = milliseconds();
            sever(own, *own->crowd, bones[b]);
            times[1][i] = milliseconds() - start;
        }
        double skin = quantile(times[0], RUNS, 0.5), cut = quantile(times[1], RUNS, 0.5);
        printf("| %s | %.1f | %.1f |", bones[b], 1000 * skin, 1000 * cut);
        print_ratio(cut / skin, 0, 1);
        printf(" %zu |\n", own->counts.calls - calls);
    }
}

typedef struct slash {
    const char *name;
    vector point, normal;
} slash;

static void compare_slicing(troop *own, const char *figure, sunder_character *character)
{
    static const slash CUTS[] = {{"waist", {0, 1.1, 0}, {0, 1, 0}},
                                 {"shoulder to hip", {0, 1.25, 0}, {1, 1, 0.2}},
                                 {"neck", {0, 1.56, 0}, {0.1, 1, 0}},
                                 {"shins", {0, 0.3, 0}, {0.2, 1, 0}},
                                 {"head to foot", {0.03, 1, 0}, {1, 0.02, 0}}};

    for (const slash *cut = CUTS; cut < CUTS + COUNT_OF(CUTS); cut++) {
        double times[2][RUNS];
        uint32_t pieces = 0;
        sunder_blade blade = {cut->point, cut->normal, .radius = 0};
        for (int i = 0; i < RUNS; i++) {
            must(own->context, sunder_character_reset(own->context, character, 0));
            times[0][i] = time_skinning(own, character);
            double start = milliseconds();
            must(own->context, sunder_character_slice(own->context, character, &blade, NULL));
            pieces = release_limbs(character);
            times[1][i] = milliseconds() - start;
        }
        double skin = quantile(times[0], RUNS, 0.5), slice = quantile(times[1], RUNS, 0.5);
        printf("| %s | %s | %u | %.1f | %.0f |", figure, cut->name, pieces, 1000 * skin, 1000 * slice);
        print_ratio(slice / skin, 0, 10);
        putchar('\n');
    }
    must(own->context, sunder_character_reset(own->context, character, 0));
}

static void compare_figures(troop *own)
{
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    sunder_character_asset *bare;
    sunder_character *character;
    desc.leader = own->parts[GARMENT_BODY];
    must(own->context, sunder_character_asset_create(own->context, &desc, &bare));
    must(own->context,
         sunder_character_create(own->context, &(sunder_character_desc){bare, own->pool, 0}, &character));
    pose(own, character);
    print_heading("A slice beside skinning the character",
                  "Figure | Cut | Pieces | Skinning, µs | Slice, µs | Skinnings");
    compare_slicing(own, "bare", character);
    compare_slicing(own, "clothed", *own->crowd);
    sunder_character_destroy(character);
    sunder_character_asset_destroy(bare);
}

// In each frame all are posed and listed, a tenth change a level, and a hundredth lose a limb.
static void run_crowd(troop *own, size_t bytes)
{
    double times[RUNS];
    for (int frame = 0; frame < RUNS; frame++) {
        double start = milliseconds();
        for (int i = 0; i < CROWD; i++) {
            pose(own, own->crowd[i]);
            if ((i + frame) % 10 == 0)
                must(own->context, sunder_character_set_level(own->context, own->crowd[i], "chest",
                                                              (uint32_t)frame / 10 % 4));
            if ((i + frame) % 100 == 0) {
                must(own->context, sunder_character_reset(own->context, own->crowd[i], 0));
                sever(own, own->crowd[i], "upperarm.l");
            }
            sunder_character_get_ranges(own->crowd[i], own->ranges);
        }
        times[frame] = milliseconds() - start;
    }
    size_t poses = 2 * sizeof(sunder_matrix) * BONES;
    print_heading("A crowd",
                  "Characters | Bones | Bytes each | And for two poses | A frame, ms | Shared asset, MB");
    printf("| %d | %d | %zu%s | %zu | %.2f | %.1f |\n", CROWD, BONES, bytes - poses,
           bytes - poses > 2048 ? " (misses 2048)" : "", poses, quantile(times, RUNS, 0.5),
           (double)sunder_character_asset_blob_size(own->asset) / 1e6);
}

void bench_characters(sunder_context *context)
{
    troop *own = zeroed(1, sizeof *own);
    own->context = tallied_context(&own->counts);
    bake_figure(own);
    must(context, sunder_limb_pool_create(context, 64, 8 * own->info->limb_bytes, &own->pool));
    size_t bytes = own->counts.bytes;
    for (int i = 0; i < CROWD; i++)
        must(own->context,
             sunder_character_create(own->context, &(sunder_character_desc){own->asset, own->pool, 0},
                                     &own->crowd[i]));
    bytes = (own->counts.bytes - bytes) / CROWD;
    pose(own, *own->crowd);
    compare_levels(own);
    compare_severing(own);
    compare_figures(own);
    run_crowd(own, bytes);
    for (int i = 0; i < CROWD; i++)
        sunder_character_destroy(own->crowd[i]);
    sunder_limb_pool_destroy(own->pool);
    sunder_character_asset_destroy(own->asset);
    sunder_part_destroy(own->whole);
    for (size_t i = 0; i < COUNT_OF(own->items); i++)
        sunder_part_destroy(own->parts[i]);
    posture_free(&own->now);
    sunder_context_destroy(own->context);
    free(own->ranges);
    free(own->palette);
    free(own->points);
    free(own);
}
