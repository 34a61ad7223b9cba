#include "shared/scene/recording.h"

#include "shared/scene/keepsakes.h"

static void add_transform(take *reel, const stage *scene, sunder_transform placed)
{
    placed.position = add(placed.position, scene->offset);
    APPEND(reel->frames, placed);
}

// Fills the frames in which it was off the stage, where it has no size.
static void catch_up(take *reel, uint32_t frame_count)
{
    const sunder_skeleton_info *skeleton = part_skeleton(reel->played->part);
    while (reel->frames.count < frame_count) {
        APPEND(reel->frames, (sunder_transform){.rotation.w = 1});
        for (uint32_t i = 0; !reel->limb && i < skeleton->bone_count; i++)
            APPEND(reel->poses, reel->frames.count > 1
                                    ? reel->poses.items[reel->poses.count - skeleton->bone_count]
                                    : skeleton->rest_pose[i]);
    }
}

static sunder_result begin_take(sunder_context *context, take *reel, const sunder_limb *limb)
{
    const sunder_character_info *wearer = sunder_character_get_info(reel->played->character);
    reel->limb = limb ? copy_limb(limb) : NULL;
    if (!reel->version)
        return SUNDER_OK;
    const sunder_part_info *info = sunder_part_get_info(wearer->part);
    reel->indices = zeroed(info->mesh->index_count, sizeof *reel->indices);
    reel->sections = zeroed(info->section_count, sizeof *reel->sections);
    reel->section_count = sunder_character_gather(reel->played->character, reel->indices, reel->sections);
    if (wearer->part == reel->played->part)
        return SUNDER_OK;
    TRY(copy_part(context, wearer->part, &reel->part));
    // The names were those of the character's own part.
    const sunder_part_info *kept = sunder_part_get_info(reel->part);
    for (uint32_t i = 0; i < reel->section_count; i++) {
        uint32_t k = 0;
        while (kept->sections[k].render_material != reel->sections[i].render_material)
            k++;
        reel->sections[i].render_material_name = kept->sections[k].render_material_name;
    }
    return SUNDER_OK;
}

// Finds the take of a role as it is now, or of one of its limbs, or begins it.
static sunder_result take_for(recording *film, const stage *scene, const role *own, const sunder_limb *limb,
                              take **found)
{
    uint32_t version = own->character && !limb ? sunder_character_get_info(own->character)->version : 0;
    take *reel = NULL;
    for (uint32_t i = 0; !reel && i < film->takes.count; i++) {
        take *next = &film->takes.items[i];
        if (next->played == own && next->version == version &&
            (next->limb ? next->limb->serial : 0) == (limb ? limb->serial : 0))
            reel = next;
    }
    if (!reel) {
        APPEND(film->takes, (take){.played = own, .version = version});
        reel = &film->takes.items[film->takes.count - 1];
        TRY(begin_take(scene->context, reel, limb));
    }
    catch_up(reel, film->times.count - 1);
    *found = reel;
    return SUNDER_OK;
}

static sunder_result film_role(recording *film, const stage *scene, const role *own)
{
    const sunder_skeleton *skeleton = sunder_part_get_info(own->part)->skeleton;
    uint32_t bones = sunder_skeleton_get_info(skeleton)->bone_count;
    const sunder_character_view *view = sunder_world_get_character(scene->world, own->id);
    take *reel;
    TRY(take_for(film, scene, own, NULL, &reel));
    sunder_matrix *matrices =
        memcpy(zeroed(bones, sizeof *matrices), view->matrices, bones * sizeof *matrices);
    add_transform(reel, scene, view->transform);
    for (uint32_t i = 0; i < bones; i++)
        APPEND(reel->poses, (sunder_bone_pose){0});
    sunder_character_collapse(own->character, matrices);
    sunder_skeleton_unpose(skeleton, matrices, reel->poses.items + reel->poses.count - bones);
    free(matrices);
    return SUNDER_OK;
}

// Fills the frames in which children were not there.
static void hide_children(take *reel, uint32_t frame_count)
{
    while (reel->frames.count < (size_t)frame_count * sunder_breakable_get_info(reel->pieces)->chunk_count)
        APPEND(reel->frames, (sunder_transform){.rotation.w = 1});
}

static sunder_result film_children(recording *film, stage *scene)
{
    const sunder_instance_info *info;
    for (take wanted = {0}; (info = stage_next_children(scene, &wanted.children, &wanted.asset));) {
        uint32_t index = film->actor_count;
        while (index < film->takes.count && film->takes.items[index].children != wanted.children)
            index++;
        if (index == film->takes.count) {
            TRY(copy_breakable(scene->context, info->breakable, &wanted.pieces));
            APPEND(film->takes, wanted);
        }
        hide_children(&film->takes.items[index], film->times.count - 1);
        for (uint32_t chunk = 0; chunk < info->chunk_count; chunk++)
            add_transform(&film->takes.items[index], scene, info->transforms[chunk]);
    }
    return SUNDER_OK;
}

sunder_result recording_add_frame(recording *film, stage *scene)
{
    for (; !film->times.count && film->actor_count < scene->actors.count; film->actor_count++)
        APPEND(film->takes, (take){0});
    APPEND(film->times, (float)stage_time(scene));
    for (uint32_t i = 0; i < film->actor_count; i++) {
        const sunder_instance_info *info = stage_actor(scene, i);
        for (uint32_t chunk = 0; chunk < info->chunk_count; chunk++)
            add_transform(&film->takes.items[i], scene, info->transforms[chunk]);
    }
    for (uint32_t i = 0; i < scene->roles.count; i++)
        if (scene->roles.items[i].id)
            TRY(film_role(film, scene, &scene->roles.items[i]));
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(scene->world, i)); i++) {
        take *reel;
        TRY(take_for(film, scene, role_of_limb(scene, view), view->limb, &reel));
        add_transform(reel, scene, view->transform);
    }
    return film_children(film, scene);
}

static sunder_actor actor_of_role(const take *reel, const sunder_export_desc *looks)
{
    sunder_actor made = {NULL,
                         looks,
                         reel->limb ? "limb" : "character",
                         reel->frames.items,
                         reel->limb   ? NULL
                         : reel->part ? reel->part
                                      : reel->played->part,
                         reel->poses.items,
                         reel->indices,
                         reel->sections,
                         reel->section_count,
                         .limb = reel->limb};
    if (reel->played->asset) {
        const sunder_character_asset_desc *settings = asset_settings(reel->played->asset);
        memcpy(made.interior_color, settings->interior_color, sizeof made.interior_color);
        memcpy(made.core_color, settings->core_color, sizeof made.core_color);
    }
    return made;
}

sunder_result recording_save(recording *film, const stage *scene, const char *path)
{
    LIST(sunder_actor) actors = {0};
    sunder_export_desc *looks = zeroed(scene->roles.count, sizeof *looks);
    for (uint32_t i = 0; i < film->actor_count; i++) {
        const actor *own = &scene->actors.items[i];
        const stage_asset *asset = &scene->assets.items[own->asset];
        APPEND(actors, (sunder_actor){asset->breakable, &asset->looks, own->instance ? "chunk" : "ball",
                                      .frames = film->takes.items[i].frames.items});
    }
    for (uint32_t i = film->actor_count; i < film->takes.count; i++) {
        take *reel = &film->takes.items[i];
        if (!reel->pieces)
            continue;
        const stage_asset *asset = &scene->assets.items[reel->asset];
        hide_children(reel, film->times.count);
        APPEND(actors, (sunder_actor){reel->pieces, &asset->looks, "shard", reel->frames.items,
                                      .origin = asset->breakable});
    }
    for (uint32_t i = 0; i < scene->roles.count; i++) {
        looks[i] = (sunder_export_desc){.source = scene->roles.items[i].looks};
        for (take *reel = film->takes.items; reel < film->takes.items + film->takes.count; reel++) {
            if (reel->played != &scene->roles.items[i])
                continue;
            catch_up(reel, film->times.count);
            APPEND(actors, actor_of_role(reel, &looks[i]));
        }
    }
    take still = {0};
    for (size_t i = 0; i < (size_t)scene->surfaces.count * film->times.count; i++)
        add_transform(
            &still, scene,
            sunder_surface_get_info(scene->surfaces.items[i / film->times.count].surface)->transform);
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        APPEND(actors, (sunder_actor){.name = "surface",
                                      .frames = still.frames.items + (size_t)i * film->times.count,
                                      .surface = scene->surfaces.items[i].surface});
    sunder_result result = sunder_recording_export(scene->context, actors.items, actors.count,
                                                   film->times.items, film->times.count, path);
    free(actors.items);
    free(still.frames.items);
    free(looks);
    return result;
}

void recording_free(recording *film)
{
    for (uint32_t i = 0; i < film->takes.count; i++) {
        free(film->takes.items[i].frames.items);
        free(film->takes.items[i].poses.items);
        free(film->takes.items[i].indices);
        free(film->takes.items[i].sections);
        sunder_breakable_destroy(film->takes.items[i].pieces);
        sunder_part_destroy(film->takes.items[i].part);
        free_limb_copy(film->takes.items[i].limb);
    }
    free(film->takes.items);
    free(film->times.items);
    *film = (recording){0};
}
