// A part's bones at one moment of a clip.
#ifndef SUNDER_APPS_SHARED_POSING_H
#define SUNDER_APPS_SHARED_POSING_H

#include "shared/common.h"

static inline const sunder_skeleton_info *part_skeleton(const sunder_part *part)
{
    return sunder_skeleton_get_info(sunder_part_get_info(part)->skeleton);
}

static inline const sunder_character_asset_desc *asset_settings(const sunder_character_asset *asset)
{
    return sunder_character_asset_get_info(asset)->settings;
}

// A zeroed one is empty.
typedef struct posture {
    sunder_bone_pose *pose;
    sunder_matrix *matrices;
    float *morph_weights;
} posture;

// `clip` may be NULL.
static inline void posture_set(posture *own, const sunder_part *part, const sunder_clip *clip, double time)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(info->skeleton);
    if (!own->pose)
        *own = (posture){zeroed(skeleton->bone_count, sizeof *own->pose),
                         zeroed(skeleton->bone_count, sizeof *own->matrices),
                         zeroed(info->morph_count, sizeof(float))};
    memcpy(own->pose, skeleton->rest_pose, skeleton->bone_count * sizeof *own->pose);
    for (uint32_t i = 0; i < info->morph_count; i++)
        own->morph_weights[i] = info->morphs[i].weight;
    sunder_clip_sample(clip, time, own->pose, own->morph_weights);
    sunder_skeleton_pose(info->skeleton, own->pose, own->matrices);
}

static inline void posture_free(posture *own)
{
    free(own->pose);
    free(own->matrices);
    free(own->morph_weights);
    *own = (posture){0};
}

// Leaves a message with the nearest name if there is none.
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
    // A clip without a name goes by its number.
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

#endif
