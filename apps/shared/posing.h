// Samples a part's pose from an animation clip, and finds clips by name.
#pragma once

#include "shared/common.h"

static inline const sunder_skeleton_info *part_skeleton(const sunder_part *part)
{
    return sunder_skeleton_get_info(sunder_part_get_info(part)->skeleton);
}

static inline const sunder_character_asset_desc *asset_settings(const sunder_character_asset *asset)
{
    return sunder_character_asset_get_info(asset)->settings;
}

// Counts a bone's damage levels, with the undamaged one. `rule` may be NULL.
static inline uint32_t rule_level_count(const sunder_bone_rule *rule)
{
    return rule ? (rule->level_count ? rule->level_count : 1) + rule->generated_levels : 1;
}

// Returns the world position of a bone's joint.
static inline dvec3 joint_position(const sunder_character_view *view, uint32_t bone)
{
    return transform_point(&view->transform, to_dvec3(sunder_matrix_pose(&view->matrices[bone]).translation));
}

// The local pose and model-space matrix of each bone, and the morph weights. A zeroed one is empty.
typedef struct part_pose {
    sunder_bone_pose *pose;
    sunder_matrix *matrices;
    float *morph_weights;
} part_pose;

// Samples `clip` at `time`, or the rest pose if `clip` is NULL. The first call allocates the arrays.
static inline void part_pose_sample(part_pose *pose, const sunder_part *part, const sunder_clip *clip,
                                    double time)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(info->skeleton);
    if (!pose->pose)
        *pose = (part_pose){xcalloc(skeleton->bone_count, sizeof *pose->pose),
                            xcalloc(skeleton->bone_count, sizeof *pose->matrices),
                            xcalloc(info->morph_count, sizeof(float))};
    memcpy(pose->pose, skeleton->rest_pose, skeleton->bone_count * sizeof *pose->pose);
    for (uint32_t i = 0; i < info->morph_count; i++)
        pose->morph_weights[i] = info->morphs[i].weight;
    sunder_clip_sample(clip, time, pose->pose, pose->morph_weights);
    sunder_skeleton_pose(info->skeleton, pose->pose, pose->matrices);
}

static inline void part_pose_free(part_pose *pose)
{
    free(pose->pose);
    free(pose->matrices);
    free(pose->morph_weights);
    *pose = (part_pose){0};
}

// A part's vertices in a pose, in model space. A zeroed one is empty.
typedef struct posed_vertices {
    part_pose pose;
    sunder_matrix *palette;
    sunder_vec3 *positions;
} posed_vertices;

// Poses the part as part_pose_sample() does, skins it, and returns the positions.
static inline sunder_vec3 *posed_vertices_sample(posed_vertices *posed, const sunder_part *part,
                                                 const sunder_clip *clip, double time)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    if (!posed->palette) {
        posed->palette = xcalloc(info->joint_count, sizeof *posed->palette);
        posed->positions = xcalloc(info->mesh->vertex_count, sizeof *posed->positions);
    }
    part_pose_sample(&posed->pose, part, clip, time);
    sunder_part_palette(part, posed->pose.matrices, posed->palette);
    sunder_part_skin(part, posed->palette, posed->pose.morph_weights, posed->positions, NULL, NULL);
    return posed->positions;
}

static inline void posed_vertices_free(posed_vertices *posed)
{
    part_pose_free(&posed->pose);
    free(posed->palette);
    free(posed->positions);
    *posed = (posed_vertices){0};
}

// Finds a clip of the part by name or number. If there is none, the error suggests the nearest name.
static inline sunder_result find_clip(sunder_context *context, const sunder_part *part, const char *name,
                                      const sunder_clip **clip)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    const char *nearest = NULL;
    for (*clip = info->clips; *clip < info->clips + info->clip_count; ++*clip) {
        if (strcmp((*clip)->name, name) == 0)
            return SUNDER_OK;
        nearest = !nearest || sunder_name_distance(name, (*clip)->name) < sunder_name_distance(name, nearest)
                      ? (*clip)->name
                      : nearest;
    }
    // A clip without a name is found by its number.
    char *end, message[500];
    unsigned long number = strtoul(name, &end, 10);
    *clip = *name && !*end && number < info->clip_count ? &info->clips[number] : NULL;
    snprintf(message, sizeof message,
             nearest && *nearest ? "no clip \"%.200s\"; did you mean \"%.200s\"?"
             : nearest           ? "no clip \"%.200s\"%s; those without names go by number, from 0"
                                 : "no clip \"%.200s\"%s; it has none",
             name, nearest ? nearest : "");
    return *clip ? SUNDER_OK : sunder_context_fail(context, SUNDER_INVALID_DATA, message);
}
