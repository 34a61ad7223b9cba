#include "shared/view/studio.h"

#define DEBRIS_ROOM 0.45

sunder_result studio_open(studio *room, sunder_context *context, const char *title)
{
    TRY(display_open(context, title, &room->screen));
    return renderer_create(context, &room->painter);
}

static void forget_limbs(studio *room, uint32_t kept)
{
    for (; room->limbs.count > kept; room->limbs.count--) {
        puppet_destroy(room->limbs.items[room->limbs.count - 1].shown);
        figure_destroy(room->limbs.items[room->limbs.count - 1].vertices);
    }
}

// With a NULL world, all are gone.
static void forget_gone_broods(studio *room, sunder_world *world)
{
    for (uint32_t i = room->broods.count; i-- > 0;) {
        if (sunder_world_get_instance(world, room->broods.items[i].id))
            continue;
        puppet_destroy(room->broods.items[i].shown);
        figure_destroy(room->broods.items[i].vertices);
        sunder_drawing_destroy(room->broods.items[i].opened);
        room->broods.items[i] = room->broods.items[--room->broods.count];
    }
}

void studio_clear(studio *room, bool same_model)
{
    if (room->figures.count && room->figures.items[0]) {
        room->elder = room->figures.items[0];
        room->figures.items[0] = NULL;
    }
    if (!same_model) {
        figure_destroy(room->elder);
        room->elder = NULL;
    }
    for (uint32_t i = 0; i < room->opened.count; i++)
        sunder_drawing_destroy(room->opened.items[i]);
    free(room->opened.items);
    forget_gone_broods(room, NULL);
    free(room->broods.items);
    for (uint32_t i = 0; i < room->puppets.count; i++)
        puppet_destroy(room->puppets.items[i]);
    for (uint32_t i = 0; i < room->costumes.count; i++)
        costume_destroy(room->costumes.items[i]);
    for (uint32_t i = 0; i < room->drifts.count; i++)
        drift_free(&room->drifts.items[i]);
    free(room->drifts.items);
    forget_limbs(room, 0);
    free(room->limbs.items);
    free(room->puppets.items);
    free(room->costumes.items);
    posture_free(&room->alone.now);
    for (uint32_t i = 0; i < room->figures.count; i++)
        figure_destroy(room->figures.items[i]);
    free(room->shot.puppets.items);
    free(room->shot.lines.items);
    free(room->figures.items);
    sunder_player_destroy(room->player);
    *room = (studio){room->shown,  room->explode, {.width = room->shot.width, .height = room->shot.height},
                     room->screen, room->painter, .elder = room->elder};
}

void studio_close(studio *room)
{
    studio_clear(room, false);
    renderer_destroy(room->painter);
    display_close(room->screen);
    *room = (studio){.shown = room->shown, .shot = {.width = room->shot.width, .height = room->shot.height}};
}

// Grows about the middle of its foot, as its exploded chunks do, and leaves room around it for debris.
static sunder_box grown(sunder_box bounds, double factor, double room)
{
    dvec3 foot = {box_centre(bounds).x, bounds.min.y, box_centre(bounds).z};
    dvec3 around = scale((dvec3){1, 0, 1}, room * box_radius(bounds));
    return (sunder_box){add_scaled(sub(foot, around), sub(bounds.min, foot), factor),
                        add_scaled(add(foot, around), sub(bounds.max, foot), factor)};
}

static dvec3 explosion_of(const studio *room, dvec3 point)
{
    return scale(sub(point, (dvec3){room->shot.origin.x, room->shot.ground, room->shot.origin.z}),
                 room->explode);
}

// Adds where a recording takes the skins, judged by some vertices and their first joints.
static sunder_box with_travel(sunder_box bounds, sunder_player *player)
{
    const sunder_player_info *info = sunder_player_get_info(player);
    const sunder_played_mesh *played;
    for (int moment = 0; info->duration > 0 && moment <= 8; moment++) {
        sunder_player_seek(player, info->duration * moment / 8);
        for (uint32_t i = 0; (played = sunder_player_get_mesh(player, i)); i++) {
            for (uint32_t k = 0; played->joints[0].data && k < played->mesh->vertex_count; k += 7) {
                float joint = 0, weight = 0;
                read_attribute(played->joints[0], k, &joint, 1);
                read_attribute(played->weights[0], k, &weight, 1);
                const double *m =
                    info->matrices + 16 * (played->first_matrix + (size_t)(weight > 0 ? joint : 0));
                dvec3 point = mesh_position(played->mesh, m, k);
                point.y = fmax(point.y, bounds.min.y);
                bounds = weight > 0.5f && (m[0] != 0 || m[1] != 0 || m[2] != 0) ? box_including(bounds, point)
                                                                                : bounds;
            }
        }
    }
    return bounds;
}

sunder_result studio_take_model(studio *room, sunder_context *context, const sunder_model *model,
                                uint32_t clip)
{
    const sunder_model_info *info = sunder_model_get_info(model);
    TRY(sunder_player_create(context, model, clip, &room->player));
    // A recording's balls start far away, and without a size.
    sunder_box bounds = empty_box();
    for (const sunder_mesh *mesh = info->meshes; mesh < info->meshes + info->mesh_count; mesh++)
        if (mesh->transform[0] != 0 || mesh->transform[1] != 0 || mesh->transform[2] != 0)
            bounds = bounds_with_mesh(bounds, mesh, NULL);
    if (clip != SUNDER_NONE &&
        strcmp(sunder_model_get_name(model, SUNDER_MODEL_CLIPS, clip), "simulation") == 0)
        bounds = with_travel(bounds, room->player);
    if (!(box_radius(bounds) > 0 && box_radius(bounds) < 1e18))
        return sunder_context_fail(context, SUNDER_INVALID_DATA, "its default scene has nothing to draw");
    frame_aim(&room->shot,
              grown(bounds, 1 + room->explode, clip == SUNDER_NONE || info->skin_count ? 0 : DEBRIS_ROOM),
              NULL);
    APPEND(room->figures, figure_of_player(room->player, model));
    APPEND(room->puppets,
           puppet_create(room->figures.items[0], sunder_player_get_info(room->player)->matrix_count,
                         room->shot.origin));
    APPEND(room->shot.puppets, room->puppets.items[0]);
    return SUNDER_OK;
}

sunder_result studio_take_part(studio *room, sunder_context *context, const sunder_part *part,
                               const sunder_model *looks, const sunder_clip *clip)
{
    room->alone = (role){.part = part, .clip = clip, .transform = sunder_transform_at(0, 0, 0)};
    sunder_box bounds = role_bounds(empty_box(), &room->alone);
    double ground = bounds.min.y;
    for (int moment = 0; clip && moment <= 8; moment++) {
        posture_set(&room->alone.now, part, clip, clip->duration * moment / 8);
        bounds = role_bounds(bounds, &room->alone);
    }
    bounds.min.y = ground;
    if (!(box_radius(bounds) > 0 && box_radius(bounds) < 1e18))
        return sunder_context_fail(context, SUNDER_INVALID_DATA, "its default scene has nothing to draw");
    frame_aim(&room->shot, bounds, NULL);
    APPEND(room->costumes, costume_create(part, NULL, looks, room->shot.origin));
    return SUNDER_OK;
}

static void draw_part(studio *room, double time)
{
    role *own = &room->alone;
    room->shot.lines.count = room->shot.puppets.count = 0;
    posture_set(&own->now, own->part, own->clip, time);
    costume_show(room->costumes.items[0], &room->shot, room->shown,
                 &(sunder_character_view){.transform = own->transform, .matrices = own->now.matrices},
                 own->now.morph_weights);
    renderer_draw(room->painter, &room->shot);
}

void studio_draw_model(studio *room, double time)
{
    const sunder_player_info *info = sunder_player_get_info(room->player);
    if (!info) {
        draw_part(room, time);
        return;
    }
    sunder_player_seek(room->player, time);
    for (uint32_t i = 0; i < info->matrix_count; i++) {
        double matrix[16];
        memcpy(matrix, info->matrices + 16 * (size_t)i, sizeof matrix);
        dvec3 at = {matrix[12], matrix[13], matrix[14]};
        at = add(at, explosion_of(room, at));
        memcpy(&matrix[12], &at, sizeof at);
        puppet_set_bone(room->shot.puppets.items[0], i, matrix);
    }
    renderer_draw(room->painter, &room->shot);
}

void studio_take_stage(studio *room, const stage *scene, const camera *view)
{
    frame_aim(&room->shot, grown(scene->bounds, 1 + room->explode, scene->world && !view ? DEBRIS_ROOM : 0),
              view);
    room->shot.ground = scene->settings.ground;
    room->shot.snows = scene->settings.snowfall > 0;
    for (uint32_t i = 0; i < scene->surfaces.count; i++) {
        APPEND(room->drifts, (drift){0});
        if (!scene->surfaces.items[i].desc.mesh_count)
            frame_cover(&room->shot, scene->surfaces.items[i].substance.color);
    }
    for (uint32_t i = 0; i < scene->assets.count; i++)
        APPEND(room->figures, NULL);
    for (uint32_t i = 0; i < scene->roles.count; i++)
        APPEND(room->costumes, costume_create(scene->roles.items[i].part, scene->roles.items[i].character,
                                              scene->roles.items[i].looks, room->shot.origin));
}

static bool shows_hulls(const studio *room, const sunder_instance_info *instance)
{
    return room->shown == SHOW_COLLIDERS && instance->structure;
}

// Children take their looks from the whole that they were part of.
static figure *figure_for(const studio *room, const stage_asset *source, const sunder_instance_info *instance)
{
    if (shows_hulls(room, instance))
        return figure_of_colliders(instance->breakable);
    figure *made = figure_of_drawable(instance->drawable, source->breakable, source->looks.source);
    figure_set_interiors(made, room->interiors);
    return made;
}

// A world's drawing leaves out the faces between bonded chunks, which an exploded view lays bare; and while
// it is intact it has no chunks for an overlay to colour.
static const sunder_drawing *drawing_for(const studio *room, sunder_context *context,
                                         const sunder_instance_info *instance, sunder_drawing **opened)
{
    bool opens = room->explode > 0 ||
                 (room->shown != SHOW_NOTHING && !sunder_drawing_get_info(instance->drawing)->version);
    if (opens && !*opened && sunder_drawing_create(context, instance->drawable, opened) == SUNDER_OK)
        for (uint32_t i = 0; i < sunder_breakable_get_info(instance->breakable)->bond_count; i++)
            sunder_drawing_break(context, *opened, i);
    return opens && *opened ? *opened : instance->drawing;
}

static void show_instance(studio *room, puppet *own, const sunder_instance_info *instance,
                          const sunder_drawing *drawing)
{
    APPEND(room->shot.puppets, own);
    if (!shows_hulls(room, instance))
        puppet_show(own, drawing);

    sunder_instance_info exploded = *instance;
    sunder_transform *transforms =
        room->explode > 0 ? zeroed(instance->chunk_count, sizeof *transforms) : NULL;
    for (uint32_t i = 0; transforms && i < instance->chunk_count; i++) {
        dvec3 centre = transform_point(&instance->transforms[i],
                                       sunder_breakable_get_chunk(instance->breakable, i)->centre);
        transforms[i] = instance->transforms[i];
        transforms[i].position = add(transforms[i].position, explosion_of(room, centre));
        exploded.transforms = transforms;
    }
    puppet_set_chunks(own, exploded.transforms);
    room->red_usage =
        fmax(room->red_usage, add_overlay(&room->shot, room->shown, own, instance->breakable, &exploded));
    free(transforms);
}

void studio_pose(studio *room, uint32_t index, const stage *scene, uint32_t asset,
                 const sunder_instance_info *instance)
{
    figure **shared = &room->figures.items[asset];
    if (!*shared)
        *shared = figure_for(room, &scene->assets.items[asset], instance);
    if (asset == 0 && room->elder) {
        figure_take_textures(*shared, room->elder);
        figure_destroy(room->elder);
        room->elder = NULL;
    }
    if (index == room->puppets.count) {
        APPEND(room->puppets, puppet_create(*shared, instance->chunk_count, room->shot.origin));
        APPEND(room->opened, NULL);
    }
    show_instance(room, room->puppets.items[index], instance,
                  drawing_for(room, scene->context, instance, &room->opened.items[index]));
}

static void show_broods(studio *room, stage *scene)
{
    const sunder_instance_info *info;
    uint32_t asset;
    forget_gone_broods(room, scene->world);
    for (sunder_instance_id id = 0; (info = stage_next_children(scene, &id, &asset));) {
        uint32_t index = 0;
        while (index < room->broods.count && room->broods.items[index].id != id)
            index++;
        if (index == room->broods.count) {
            figure *vertices = figure_for(room, &scene->assets.items[asset], info);
            APPEND(
                room->broods,
                (brood){id, vertices, puppet_create(vertices, info->chunk_count, room->shot.origin), NULL});
        }
        brood *own = &room->broods.items[index];
        show_instance(room, own->shown, info, drawing_for(room, scene->context, info, &own->opened));
    }
}

static void show_limbs(studio *room, const stage *scene)
{
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(scene->world, i)); i++) {
        if (i >= room->limbs.count || room->limbs.items[i].serial != view->limb->serial) {
            const role *from = role_of_limb(scene, view);
            figure *vertices = figure_of_mesh(view->limb->mesh, from->looks, asset_settings(from->asset));
            forget_limbs(room, i);
            APPEND(room->limbs, (limb_figure){view->limb->serial, vertices,
                                              puppet_create(vertices, 1, room->shot.origin)});
            puppet_show_sections(room->limbs.items[i].shown, view->limb->mesh->indices, view->limb->sections,
                                 view->limb->section_count);
            puppet_wound(room->limbs.items[i].shown, view->limb->wounds, view->limb->wound_count);
        }
        puppet_set_chunks(room->limbs.items[i].shown, &view->transform);
        APPEND(room->shot.puppets, room->limbs.items[i].shown);
    }
}

sunder_result studio_draw_stage(studio *room, stage *scene)
{
    room->shot.lines.count = room->shot.puppets.count = 0;
    for (uint32_t i = 0; i < scene->roles.count; i++)
        if (scene->roles.items[i].id)
            costume_show(room->costumes.items[i], &room->shot, room->shown,
                         sunder_world_get_character(scene->world, scene->roles.items[i].id),
                         scene->roles.items[i].now.morph_weights);
    show_limbs(room, scene);
    show_broods(room, scene);
    for (uint32_t i = 0; i < scene->actors.count; i++)
        studio_pose(room, i, scene, scene->actors.items[i].asset, stage_actor(scene, i));
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        TRY(drift_show(scene->context, &room->drifts.items[i], scene->surfaces.items[i].surface,
                       &room->shot));
    room->shot.time = scene->clock;
    room->shot.air = scene->air;
    renderer_draw(room->painter, &room->shot);
    return SUNDER_OK;
}
