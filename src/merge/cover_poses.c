// Chooses the poses in which hidden triangles must stay hidden. A game may pose a part in ways that its clips
// do not, or bring its own clips, so the bones are also bent and the morph targets turned on.
#include "base/random.h"
#include "base/sort.h"
#include "merge/cover.h"
#include "merge/segmentation.h"

// Each bone is bent both ways about each of its axes. The tangent is that of half of 45 degrees.
#define BEND_COUNT 6
#define BEND_TANGENT 0.41421356

// A clip is tested wherever a value enters a new cell of a grid. The cells are so wide: in a quaternion
// (about 11 degrees), in a scale, in a morph target's weight, and in a translation as a fraction of the
// distance.
#define ROTATION_CELL 0.1
#define SCALE_CELL 0.05
#define WEIGHT_CELL 0.125
#define TRANSLATION_CELL 0.1

// The most samples between two keys, and the fewest on a cubic track, which may overshoot its keys.
#define MAX_STEPS_PER_KEY 64
#define MIN_CUBIC_STEPS 8

static deformer_mask bone_bit(uint32_t bone)
{
    return (deformer_mask)1 << bone % BONE_MASK_BITS;
}

static deformer_mask morph_bit(uint32_t morph)
{
    return (deformer_mask)1 << (BONE_MASK_BITS + morph % (64 - BONE_MASK_BITS));
}

// A bone that carries all the skin moves it rigidly, and bends nothing.
static sunder_result find_bone_deformers(cover_search *search)
{
    const sunder_part *part = search->part;
    const sunder_skeleton_info *skeleton = &part->skeleton->info;
    uint32_t *skinned_counts, total = 0;
    bool *has_skin;
    TRY(ALLOCATE_ZERO(&search->scratch, search->bone_deformers, skeleton->bone_count));
    TRY(ALLOCATE_ZERO(&search->scratch, search->vertex_deformers, part->vertex_count));
    TRY(ALLOCATE_ZERO(&search->scratch, skinned_counts, skeleton->bone_count));
    TRY(ALLOCATE_ZERO(&search->scratch, has_skin, skeleton->bone_count));
    for (size_t i = 0; i < (size_t)part->vertex_count * part->influence_count; i++) {
        uint32_t bone = part->joints.items[part->joint_indices[i]].bone;
        if (part->weights[i] > 0) {
            search->vertex_deformers[i / part->influence_count] |= bone_bit(bone);
            total += !has_skin[bone];
            has_skin[bone] = true;
        }
    }
    for (uint32_t i = skeleton->bone_count; i-- > 0;) {
        uint32_t parent = skeleton->bones[i].parent;
        skinned_counts[i] += has_skin[i];
        search->bone_deformers[i] = skinned_counts[i] == total ? 0
                                    : has_skin[i]              ? bone_bit(i)
                                                               : search->bone_deformers[i];
        if (parent != NONE) {
            skinned_counts[parent] += skinned_counts[i];
            search->bone_deformers[parent] |= search->bone_deformers[i];
        }
    }
    return SUNDER_OK;
}

sunder_result su_prepare_cover_poses(cover_search *search)
{
    const sunder_part *part = search->part;
    const sunder_skeleton_info *skeleton = &part->skeleton->info;
    TRY(ALLOCATE(&search->scratch, search->pose, skeleton->bone_count));
    TRY(ALLOCATE(&search->scratch, search->matrices, skeleton->bone_count));
    TRY(ALLOCATE(&search->scratch, search->limb_bones, skeleton->bone_count));
    TRY(ALLOCATE(&search->scratch, search->bone_depths, skeleton->bone_count));
    TRY(ALLOCATE(&search->scratch, search->morph_weights, part->morphs.count));
    TRY(su_skin_rest_pose(search->context, &search->scratch, part, &search->points, &search->palette));
    TRY(find_bone_deformers(search));
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        const sunder_bone *bone = &skeleton->bones[i];
        bool is_twist = bone->parent != NONE && su_is_twist_name(bone->name);
        search->limb_bones[i] = is_twist ? search->limb_bones[bone->parent] : i;
        search->bone_depths[i] = bone->parent == NONE ? 0 : search->bone_depths[bone->parent] + 1;
    }
    for (uint32_t i = 0; i < part->morphs.count; i++)
        for (uint32_t k = 0; k < part->morphs.items[i].offset_count; k++)
            search->vertex_deformers[part->morphs.items[i].offsets[k].vertex] |= morph_bit(i);
    return su_update_cover_tree(search);
}

typedef struct clip_scan {
    cover_search *search;
    map cells;               // The cells that each bone's rotation and translation have been in.
    key_value_array moments; // Of the present clip: a time's bits, and the channel that entered a cell then.
} clip_scan;

static double get_cell_width(const cover_search *search, const sunder_clip_channel *channel)
{
    if (channel->property != SUNDER_PROPERTY_TRANSLATION)
        return channel->property == SUNDER_PROPERTY_ROTATION ? ROTATION_CELL
               : channel->property == SUNDER_PROPERTY_SCALE  ? SCALE_CELL
                                                             : WEIGHT_CELL;
    const sunder_skeleton_info *skeleton = &search->part->skeleton->info;
    uint32_t parent = skeleton->bones[channel->target].parent;
    double unit = parent == NONE ? 1 : length(load3(skeleton->rest_matrices[parent].columns[0]));
    return TRANSLATION_CELL * search->distance / (is_positive(unit) ? unit : 1);
}

// Returns a channel's value at a time, less its value at rest. That of a rotation is a quaternion's vector.
static dvec3 sample_change(const cover_search *search, const sunder_clip_channel *channel, double time)
{
    float value[4];
    sunder_track_sample(&channel->track, time, value);
    if (channel->property == SUNDER_PROPERTY_MORPH)
        return (dvec3){(double)value[0] - search->part->morphs.items[channel->target].weight, 0, 0};
    const sunder_bone_pose *rest = &search->part->skeleton->info.rest_pose[channel->target];
    if (channel->property != SUNDER_PROPERTY_ROTATION)
        return sub(load3(value),
                   to_dvec3(channel->property == SUNDER_PROPERTY_SCALE ? rest->scale : rest->translation));
    quat change = quat_mul(quat_conjugate(rest->rotation), (quat){value[0], value[1], value[2], value[3]});
    return scale(quat_xyz(change), change.w < 0 ? -1 : 1);
}

// Lists the moments at which a channel enters a new cell. A morph target or a scale counts again each time,
// since those are few, and uncover most when they act together.
static sunder_result scan_channel(clip_scan *scan, const sunder_clip_channel *channel, uint32_t index)
{
    arena *memory = &scan->search->scratch;
    const sunder_track *track = &channel->track;
    double width = get_cell_width(scan->search, channel);
    dvec3 last = splat(0), last_cell = splat(0);
    for (uint32_t key = 0; key < track->key_count; key++) {
        double from = track->times[key ? key - 1 : 0], to = track->times[key];
        dvec3 change = sample_change(scan->search, channel, to);
        double steps = ceil(2 * length(sub(change, last)) / width);
        steps = clamp(steps, track->interpolation == SUNDER_INTERPOLATION_CUBIC ? MIN_CUBIC_STEPS : 1,
                      MAX_STEPS_PER_KEY);
        last = change;
        for (uint32_t left = key ? (uint32_t)steps : 1; left-- > 0;) {
            float time = (float)(to - (to - from) * left / steps);
            dvec3 cell =
                round_vector(scale(left ? sample_change(scan->search, channel, time) : change, 1 / width));
            if (same_point(cell, last_cell) || same_point(last_cell = cell, splat(0)))
                continue;
            TRY(map_reserve(memory, &scan->cells, 1));
            uint32_t bits;
            memcpy(&bits, &time, sizeof bits);
            if (channel->property > SUNDER_PROPERTY_ROTATION ||
                map_add(&scan->cells,
                        hash_point(cell) ^ mix_bits(pair_key(channel->property, channel->target))))
                TRY(PUSH(memory, &scan->moments, (key_value){bits, index}));
        }
    }
    return SUNDER_OK;
}

static deformer_mask channel_deformers(const cover_search *search, const sunder_clip_channel *channel)
{
    return channel->property == SUNDER_PROPERTY_MORPH ? morph_bit(channel->target)
                                                      : search->bone_deformers[channel->target];
}

static sunder_result list_clip_poses(clip_scan *scan, const sunder_clip *clip, deformer_mask wanted,
                                     test_pose_array *poses)
{
    cover_search *search = scan->search;
    scan->moments.count = 0;
    for (uint32_t i = 0; i < clip->channel_count; i++)
        TRY(channel_deformers(search, &clip->channels[i]) & wanted ? scan_channel(scan, &clip->channels[i], i)
                                                                   : SUNDER_OK);
    const key_value *moments = scan->moments.items;
    TRY(su_sort(&search->scratch, scan->moments.items, scan->moments.count));
    for (uint32_t i = 0; i < scan->moments.count;) {
        float time;
        memcpy(&time, &(uint32_t){(uint32_t)moments[i].key}, sizeof time);
        test_pose pose = {.clip = clip, .time = time};
        for (uint32_t end = run_end(moments, scan->moments.count, i); i < end; i++)
            pose.changes |= channel_deformers(search, &clip->channels[moments[i].value]);
        TRY(PUSH(&search->scratch, poses, pose));
    }
    return SUNDER_OK;
}

sunder_result su_list_test_poses(cover_search *search, test_pose_array *poses)
{
    const sunder_part *part = search->part;
    clip_scan scan = {.search = search};
    deformer_mask wanted = 0, bones = 0;
    for (uint32_t i = 0; i < search->candidates.count; i++)
        wanted |= search->candidates.items[i].deformers;
    for (uint32_t i = 0; i < part->skeleton->info.bone_count; i++)
        bones |= search->bone_deformers[i];
    for (uint32_t i = 0; i < BEND_COUNT; i++)
        TRY(PUSH(&search->scratch, poses, (test_pose){bones, .bend = i + 1}));
    for (uint32_t i = 0; i < 2 * part->morphs.count; i++)
        if (part->morphs.items[i / 2].weight != (float)(i % 2))
            TRY(PUSH(&search->scratch, poses,
                     (test_pose){morph_bit(i / 2), .morph = i / 2 + 1, .weight = (float)(i % 2)}));
    for (uint32_t i = 0; i < part->clips.count; i++)
        TRY(list_clip_poses(&scan, &part->clips.items[i], wanted, poses));
    return SUNDER_OK;
}

// Bends every bone but the twist bones. A bone bends the other way than its parent, so that limbs and spines
// do not curl up.
static void bend_bones(cover_search *search, uint32_t bend)
{
    const sunder_skeleton_info *skeleton = &search->part->skeleton->info;
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        double tangent = (search->bone_depths[i] + bend) % 2 ? BEND_TANGENT : -BEND_TANGENT;
        if (search->limb_bones[i] == i && search->bone_deformers[i])
            search->pose[i].rotation =
                quat_mul(search->pose[i].rotation, unit_quat(scale(unit_axis(bend / 2), tangent), 1));
    }
}

void su_apply_test_pose(cover_search *search, const test_pose *pose)
{
    const sunder_part *part = search->part;
    memcpy(search->pose, part->skeleton->info.rest_pose,
           part->skeleton->info.bone_count * sizeof *search->pose);
    for (uint32_t i = 0; i < part->morphs.count; i++)
        search->morph_weights[i] = i + 1 == pose->morph ? pose->weight : part->morphs.items[i].weight;
    sunder_clip_sample(pose->clip, pose->time, search->pose, search->morph_weights);
    if (pose->bend)
        bend_bones(search, pose->bend - 1);
    sunder_skeleton_pose(part->skeleton, search->pose, search->matrices);
    sunder_part_palette(part, search->matrices, search->palette);
    sunder_part_skin(part, search->palette, search->morph_weights, search->points, NULL, NULL);
}
