// Records a running scene frame by frame, and saves it as a glTF animation.
#include "shared/scene/recording.h"

#include "shared/scene/limb_track.h"

// Appends a transform to the track, converted to file space.
static void add_transform(recorded_track *track, const scene_runner *scene, sunder_transform pose)
{
    pose.position = add(pose.position, scene->offset);
    APPEND(track->frames, pose);
}

static bool is_static_limb(const recorded_track *track)
{
    return track->limb && !track->part;
}

// Pads the track to `frame_count` with frames in which the character or limb is hidden.
static void pad_character_track(recorded_track *track, uint32_t frame_count)
{
    const sunder_skeleton_info *skeleton = part_skeleton(track->part ? track->part : track->entity->part);
    while (track->frames.count < frame_count) {
        APPEND(track->frames, (sunder_transform){.rotation.w = 1});
        for (uint32_t i = 0; !is_static_limb(track) && i < skeleton->bone_count; i++)
            APPEND(track->poses, track->frames.count > 1
                                     ? track->poses.items[track->poses.count - skeleton->bone_count]
                                     : skeleton->rest_pose[i]);
    }
}

// Copies what the track draws, since the character may change or free it before the recording is saved.
static sunder_result begin_character_track(sunder_context *context, recorded_track *track,
                                           const sunder_limb *limb)
{
    const sunder_character_info *damage = sunder_character_get_info(track->entity->character);
    if (limb && limb->bone_count)
        return limb_track_begin(context, limb, &track->limb, &track->part);
    TRY(limb ? sunder_limb_copy(context, limb, &track->limb) : SUNDER_OK);
    if (!track->version)
        return SUNDER_OK;
    if (track->wound_count)
        return sunder_character_copy_part(context, track->entity->character, &track->part);
    const sunder_part_info *info = sunder_part_get_info(damage->part);
    track->indices = xcalloc(info->mesh->index_count, sizeof *track->indices);
    track->sections = xcalloc(info->section_count, sizeof *track->sections);
    track->section_count = sunder_character_gather(track->entity->character, track->indices, track->sections);
    if (damage->part == track->entity->part)
        return SUNDER_OK;
    TRY(sunder_part_copy(context, damage->part, &track->part));
    // The sections' names point into the character's part, so take them from the copy.
    const sunder_part_info *copy = sunder_part_get_info(track->part);
    for (uint32_t i = 0; i < track->section_count; i++) {
        uint32_t k = 0;
        while (copy->sections[k].render_material != track->sections[i].render_material)
            k++;
        track->sections[i].render_material_name = copy->sections[k].render_material_name;
    }
    return SUNDER_OK;
}

// Finds or begins the track of `limb`, or if that is NULL, of the character in its current state of damage.
static sunder_result get_character_track(scene_recording *recording, const scene_runner *scene,
                                         const scene_character *entity, const sunder_limb *limb,
                                         recorded_track **found)
{
    uint32_t version = entity->character && !limb ? sunder_character_get_info(entity->character)->version : 0;
    uint32_t wound_count = limb ? 0
                                : sunder_character_get_wounds(entity->character, NULL,
                                                              (sunder_wound_shape[SUNDER_MAX_WOUNDS]){0});
    recorded_track *track = NULL;
    for (uint32_t i = 0; !track && i < recording->tracks.count; i++) {
        recorded_track *next = &recording->tracks.items[i];
        if (next->entity == entity && next->version == version && next->wound_count == wound_count &&
            (next->limb ? next->limb->serial : 0) == (limb ? limb->serial : 0))
            track = next;
    }
    if (!track) {
        APPEND(recording->tracks,
               (recorded_track){.entity = entity, .version = version, .wound_count = wound_count});
        track = &LAST(recording->tracks);
        TRY(begin_character_track(scene->context, track, limb));
    }
    pad_character_track(track, recording->times.count - 1);
    *found = track;
    return SUNDER_OK;
}

static sunder_result record_character(scene_recording *recording, const scene_runner *scene,
                                      const scene_character *entity)
{
    const sunder_skeleton *skeleton = sunder_part_get_info(entity->part)->skeleton;
    uint32_t bones = sunder_skeleton_get_info(skeleton)->bone_count;
    const sunder_character_view *view = sunder_world_get_character(scene->world, entity->id);
    recorded_track *track;
    TRY(get_character_track(recording, scene, entity, NULL, &track));
    sunder_matrix *matrices =
        memcpy(xcalloc(bones, sizeof *matrices), view->matrices, bones * sizeof *matrices);
    add_transform(track, scene, view->transform);
    for (uint32_t i = 0; i < bones; i++)
        APPEND(track->poses, (sunder_bone_pose){0});
    sunder_character_collapse(entity->character, matrices);
    sunder_skeleton_unpose(skeleton, matrices, track->poses.items + track->poses.count - bones);
    free(matrices);
    return SUNDER_OK;
}

// Pads the track to `frame_count` with frames in which the children are hidden.
static void pad_children_track(recorded_track *track, uint32_t frame_count)
{
    while (track->frames.count < (size_t)frame_count * sunder_breakable_get_info(track->pieces)->chunk_count)
        APPEND(track->frames, (sunder_transform){.rotation.w = 1});
}

static sunder_result record_children(scene_recording *recording, scene_runner *scene)
{
    const sunder_instance_info *info;
    for (recorded_track wanted = {0}; (info = scene_next_children(scene, &wanted.children, &wanted.asset));) {
        uint32_t index = recording->object_count;
        while (index < recording->tracks.count && recording->tracks.items[index].children != wanted.children)
            index++;
        if (index == recording->tracks.count) {
            TRY(sunder_breakable_copy(scene->context, info->breakable, &wanted.pieces));
            APPEND(recording->tracks, wanted);
        }
        pad_children_track(&recording->tracks.items[index], recording->times.count - 1);
        crack_track_add_frame(&recording->tracks.items[index].cracks, scene->context, info,
                              recording->times.count - 1);
        for (uint32_t chunk = 0; chunk < info->chunk_count; chunk++)
            add_transform(&recording->tracks.items[index], scene, info->transforms[chunk]);
    }
    return SUNDER_OK;
}

sunder_result recording_add_frame(scene_recording *recording, scene_runner *scene)
{
    for (; !recording->times.count && recording->object_count < scene->objects.count;
         recording->object_count++)
        APPEND(recording->tracks, (recorded_track){0});
    APPEND(recording->times, (float)scene_time(scene));
    for (uint32_t i = 0; i < recording->object_count; i++) {
        const sunder_instance_info *info = scene_object_chunks(scene, i);
        crack_track_add_frame(&recording->tracks.items[i].cracks, scene->context, info,
                              recording->times.count - 1);
        for (uint32_t chunk = 0; chunk < info->chunk_count; chunk++)
            add_transform(&recording->tracks.items[i], scene, info->transforms[chunk]);
    }
    for (uint32_t i = 0; i < scene->characters.count; i++)
        if (scene->characters.items[i].id)
            TRY(record_character(recording, scene, &scene->characters.items[i]));
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(scene->world, i)); i++) {
        recorded_track *track;
        TRY(get_character_track(recording, scene, scene_limb_owner(scene, view), view->limb, &track));
        add_transform(track, scene, view->transform);
        uint32_t bones = track->part ? part_skeleton(track->part)->bone_count : 0;
        for (uint32_t k = 0; k < bones; k++)
            APPEND(track->poses, (sunder_bone_pose){0});
        if (bones)
            limb_track_pose(track->part, view, track->poses.items + track->poses.count - bones);
    }
    return record_children(recording, scene);
}

static sunder_actor describe_character_track(const recorded_track *track,
                                             const sunder_export_desc *export_desc)
{
    sunder_actor actor = {NULL, export_desc, track->limb ? "limb" : "character", track->frames.items,
                          .limb = is_static_limb(track) ? track->limb : NULL};
    if (!actor.limb)
        actor.part = track->part ? track->part : track->entity->part;
    actor.poses = track->poses.items;
    actor.settings = track->entity->asset ? asset_settings(track->entity->asset) : NULL;
    actor.indices = track->limb ? track->limb->mesh->indices : track->indices;
    actor.sections = track->limb ? track->limb->sections : track->sections;
    actor.section_count = track->limb ? track->limb->section_count : track->section_count;
    return actor;
}

sunder_result recording_save(scene_recording *recording, const scene_runner *scene, const char *path)
{
    LIST(sunder_actor) actors = {0};
    sunder_export_desc *export_descs = xcalloc(scene->characters.count, sizeof *export_descs);
    for (uint32_t i = 0; i < recording->object_count; i++) {
        const scene_object *object = &scene->objects.items[i];
        const recorded_track *track = &recording->tracks.items[i];
        const scene_asset *asset = &scene->assets.items[object->asset];
        APPEND(actors,
               (sunder_actor){asset->breakable, &asset->export_desc, object->instance ? "chunk" : "ball",
                              .frames = track->frames.items, .cracks = track->cracks.spans.items,
                              .crack_count = track->cracks.spans.count});
    }
    for (uint32_t i = recording->object_count; i < recording->tracks.count; i++) {
        recorded_track *track = &recording->tracks.items[i];
        if (!track->pieces)
            continue;
        const scene_asset *asset = &scene->assets.items[track->asset];
        pad_children_track(track, recording->times.count);
        APPEND(actors, (sunder_actor){track->pieces, &asset->export_desc, "shard", track->frames.items,
                                      .origin = asset->breakable, .cracks = track->cracks.spans.items,
                                      .crack_count = track->cracks.spans.count});
    }
    for (uint32_t i = 0; i < scene->characters.count; i++) {
        export_descs[i] = (sunder_export_desc){.source = scene->characters.items[i].materials};
        for (recorded_track *track = recording->tracks.items;
             track < recording->tracks.items + recording->tracks.count; track++) {
            if (track->entity != &scene->characters.items[i])
                continue;
            pad_character_track(track, recording->times.count);
            APPEND(actors, describe_character_track(track, &export_descs[i]));
        }
    }
    recorded_track surface_track = {0};
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        for (uint32_t frame = 0; frame < recording->times.count; frame++)
            add_transform(&surface_track, scene,
                          sunder_surface_get_info(scene->surfaces.items[i].surface)->transform);
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        APPEND(actors,
               (sunder_actor){.name = "surface",
                              .frames = surface_track.frames.items + (size_t)i * recording->times.count,
                              .surface = scene->surfaces.items[i].surface});
    sunder_result result = sunder_recording_export(scene->context, actors.items, actors.count,
                                                   recording->times.items, recording->times.count, path);
    free(actors.items);
    free(surface_track.frames.items);
    free(export_descs);
    return result;
}

void recording_free(scene_recording *recording)
{
    for (uint32_t i = 0; i < recording->tracks.count; i++) {
        free(recording->tracks.items[i].frames.items);
        free(recording->tracks.items[i].poses.items);
        free(recording->tracks.items[i].indices);
        free(recording->tracks.items[i].sections);
        crack_track_free(&recording->tracks.items[i].cracks);
        sunder_breakable_destroy(recording->tracks.items[i].pieces);
        sunder_part_destroy(recording->tracks.items[i].part);
        sunder_limb_copy_destroy(recording->tracks.items[i].limb);
    }
    free(recording->tracks.items);
    free(recording->times.items);
    *recording = (scene_recording){0};
}
