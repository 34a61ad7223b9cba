// Draws a scene, a model or a part: keeps the GPU objects of each thing in it, and fills the frame.
#include "shared/view/scene_view.h"

#include "shared/scene/cracks.h"
#include "shared/view/exploded_view.h"

#define DEBRIS_MARGIN 0.45 // The room that the camera leaves for debris, in radii of the scene.

sunder_result view_open(scene_view *viewer, sunder_context *context, const char *title)
{
    TRY(display_open(context, title, &viewer->screen));
    return renderer_create(context, &viewer->renderer);
}

// Destroys the items from index `kept` on.
static void truncate_items(drawn_list *list, uint32_t kept)
{
    for (; list->count > kept; list->count--) {
        instance_destroy(LAST(*list).instance);
        gpu_mesh_destroy(LAST(*list).mesh);
        sunder_drawing_destroy(LAST(*list).open_drawing);
        sunder_part_destroy(LAST(*list).part);
        instance_destroy(LAST(*list).crack_instance);
        gpu_mesh_destroy(LAST(*list).crack_mesh);
        sunder_cracks_destroy(LAST(*list).cracks);
    }
}

static void free_items(drawn_list *list)
{
    truncate_items(list, 0);
    free(list->items);
}

void view_clear(scene_view *viewer, bool same_model)
{
    if (viewer->meshes.count && viewer->meshes.items[0]) {
        viewer->previous_mesh = viewer->meshes.items[0];
        viewer->meshes.items[0] = NULL;
    }
    if (!same_model) {
        gpu_mesh_destroy(viewer->previous_mesh);
        viewer->previous_mesh = NULL;
    }
    free_items(&viewer->objects);
    free_items(&viewer->children);
    free_items(&viewer->limbs);
    for (uint32_t i = 0; i < viewer->characters.count; i++)
        skinned_renderer_destroy(viewer->characters.items[i]);
    for (uint32_t i = 0; i < viewer->surfaces.count; i++)
        snow_renderer_free(&viewer->surfaces.items[i]);
    free(viewer->surfaces.items);
    free(viewer->characters.items);
    part_pose_free(&viewer->single_part.pose);
    for (uint32_t i = 0; i < viewer->meshes.count; i++)
        gpu_mesh_destroy(viewer->meshes.items[i]);
    free(viewer->frame.instances.items);
    free(viewer->frame.lines.items);
    free(viewer->meshes.items);
    sunder_animator_destroy(viewer->animator);
    *viewer = (scene_view){
        viewer->overlay, viewer->explode,  {.width = viewer->frame.width, .height = viewer->frame.height},
        viewer->screen,  viewer->renderer, .previous_mesh = viewer->previous_mesh};
}

void view_close(scene_view *viewer)
{
    view_clear(viewer, false);
    free(viewer->renderer);
    display_close(viewer->screen);
    *viewer = (scene_view){.overlay = viewer->overlay,
                           .frame = {.width = viewer->frame.width, .height = viewer->frame.height}};
}

// Fits the frame to the box once it is exploded, with `margin` radii sideways for debris.
static void fit_exploded(scene_view *viewer, sunder_box bounds, double margin, const camera *view)
{
    dvec3 centre = viewer->explode_centre, around = scale((dvec3){1, 0, 1}, margin * box_radius(bounds));
    frame_fit_bounds(
        &viewer->frame,
        (sunder_box){add_scaled(sub(bounds.min, around), sub(bounds.min, centre), viewer->explode),
                     add_scaled(add(bounds.max, around), sub(bounds.max, centre), viewer->explode)},
        view);
    viewer->frame.ground = viewer->ground;
}

// Grows `bounds` to hold the skins throughout a recording, judged by some vertices and their first joints.
static sunder_box box_including_animation(sunder_box bounds, sunder_animator *animator)
{
    const sunder_animator_info *info = sunder_animator_get_info(animator);
    const sunder_animated_mesh *animated;
    for (int moment = 0; info->duration > 0 && moment <= 8; moment++) {
        sunder_animator_seek(animator, info->duration * moment / 8);
        for (uint32_t i = 0; (animated = sunder_animator_get_mesh(animator, i)); i++) {
            for (uint32_t k = 0; animated->joints[0].data && k < animated->mesh->vertex_count; k += 7) {
                float joint = 0, weight = 0;
                read_attribute(animated->joints[0], k, &joint, 1);
                read_attribute(animated->weights[0], k, &weight, 1);
                const double *m =
                    info->matrices + 16 * (animated->first_matrix + (size_t)(weight > 0 ? joint : 0));
                dvec3 point = mesh_position(animated->mesh, m, k);
                point.y = fmax(point.y, bounds.min.y);
                if (weight > 0.5f && (m[0] != 0 || m[1] != 0 || m[2] != 0))
                    bounds = box_including(bounds, point);
            }
        }
    }
    return bounds;
}

sunder_result view_set_model(scene_view *viewer, sunder_context *context, const sunder_model *model,
                             uint32_t clip)
{
    const sunder_model_info *info = sunder_model_get_info(model);
    TRY(sunder_animator_create(context, model, clip, &viewer->animator));
    // A recording's balls start far away, and without a size.
    sunder_box bounds = empty_box();
    for (const sunder_mesh *mesh = info->meshes; mesh < info->meshes + info->mesh_count; mesh++)
        if (mesh->transform[0] != 0 || mesh->transform[1] != 0 || mesh->transform[2] != 0)
            bounds = box_including_mesh(bounds, mesh, NULL);
    if (clip != SUNDER_NONE &&
        strcmp(sunder_model_get_name(model, SUNDER_MODEL_CLIPS, clip), "simulation") == 0)
        bounds = box_including_animation(bounds, viewer->animator);
    if (!(box_radius(bounds) > 0 && box_radius(bounds) < 1e18))
        return sunder_context_fail(context, SUNDER_INVALID_DATA, "its default scene has nothing to draw");
    double margin = clip == SUNDER_NONE || info->skin_count ? 0 : DEBRIS_MARGIN;
    viewer->ground = bounds.min.y;
    viewer->explode_centre = viewer->explode > 0 ? largest_node_centre(viewer->animator) : box_centre(bounds);
    fit_exploded(viewer, bounds, margin, NULL);
    APPEND(viewer->meshes, gpu_mesh_from_animator(viewer->animator, model));
    uint32_t bone_count = sunder_animator_get_info(viewer->animator)->matrix_count;
    APPEND(viewer->frame.instances, instance_create(LAST(viewer->meshes), bone_count, viewer->frame.origin));
    APPEND(viewer->objects, (drawn_item){.instance = LAST(viewer->frame.instances)});
    return SUNDER_OK;
}

sunder_result view_set_part(scene_view *viewer, sunder_context *context, const sunder_part *part,
                            const sunder_model *materials, const sunder_clip *clip)
{
    viewer->single_part =
        (scene_character){.part = part, .clip = clip, .transform = sunder_transform_at(0, 0, 0)};
    sunder_box bounds = box_including_character(empty_box(), &viewer->single_part);
    double ground = bounds.min.y;
    for (int moment = 0; clip && moment <= 8; moment++) {
        part_pose_sample(&viewer->single_part.pose, part, clip, clip->duration * moment / 8);
        bounds = box_including_character(bounds, &viewer->single_part);
    }
    bounds.min.y = ground;
    if (!(box_radius(bounds) > 0 && box_radius(bounds) < 1e18))
        return sunder_context_fail(context, SUNDER_INVALID_DATA, "its default scene has nothing to draw");
    frame_fit_bounds(&viewer->frame, bounds, NULL);
    APPEND(viewer->characters, skinned_renderer_create(part, NULL, materials, viewer->frame.origin));
    return SUNDER_OK;
}

static void draw_part(scene_view *viewer, double time)
{
    scene_character *entity = &viewer->single_part;
    viewer->frame.lines.count = viewer->frame.instances.count = 0;
    part_pose_sample(&entity->pose, entity->part, entity->clip, time);
    sunder_character_view view = {.transform = entity->transform, .matrices = entity->pose.matrices};
    skinned_renderer_submit(viewer->characters.items[0], &viewer->frame, viewer->overlay, &view,
                            entity->pose.morph_weights);
    renderer_draw(viewer->renderer, &viewer->frame);
}

void view_draw_model(scene_view *viewer, double time)
{
    if (!viewer->animator) {
        draw_part(viewer, time);
        return;
    }
    sunder_animator_seek(viewer->animator, time);
    explode_animated_model(viewer, viewer->frame.instances.items[0]);
    renderer_draw(viewer->renderer, &viewer->frame);
}

void view_set_scene(scene_view *viewer, const scene_runner *scene, const camera *view)
{
    double margin = scene->world && !view ? DEBRIS_MARGIN : 0;
    viewer->ground = scene->settings.ground;
    viewer->explode_centre = box_centre(scene->bounds);
    fit_exploded(viewer, scene->bounds, margin, view);
    viewer->frame.snows = scene->settings.snowfall > 0;
    for (uint32_t i = 0; i < scene->surfaces.count; i++) {
        APPEND(viewer->surfaces, (snow_renderer){0});
        if (!scene->surfaces.items[i].desc.mesh_count)
            frame_set_ground_cover(&viewer->frame, scene->surfaces.items[i].substance.color);
    }
    for (uint32_t i = 0; i < scene->assets.count; i++)
        APPEND(viewer->meshes, NULL);
    for (uint32_t i = 0; i < scene->characters.count; i++)
        APPEND(viewer->characters,
               skinned_renderer_create(scene->characters.items[i].part, scene->characters.items[i].character,
                                       scene->characters.items[i].materials, viewer->frame.origin));
}

static bool shows_hulls(const scene_view *viewer, const sunder_instance_info *instance)
{
    return viewer->overlay == SHOW_COLLIDERS && instance->structure;
}

// Uploads an instance's chunks or hulls. Children use the materials of the asset that they split from.
static gpu_mesh *create_instance_mesh(const scene_view *viewer, const scene_runner *scene, uint32_t asset,
                                      const sunder_instance_info *instance)
{
    const scene_asset *source = &scene->assets.items[asset];
    if (shows_hulls(viewer, instance))
        return gpu_mesh_from_colliders(instance->breakable);
    if (instance->origin)
        return gpu_mesh_from_pieces(instance->drawable, instance->breakable, viewer->meshes.items[asset]);
    return gpu_mesh_from_drawable(scene->context, instance->drawable, source->breakable,
                                  &source->export_desc);
}

// Returns the world's drawing, or one with all cut faces. The world's leaves out the faces between bonded
// chunks, which an exploded view uncovers, and while intact it has no chunks for an overlay to colour.
static const sunder_drawing *choose_drawing(const scene_view *viewer, sunder_context *context,
                                            drawn_item *item, const sunder_instance_info *instance)
{
    bool opens = viewer->explode > 0 ||
                 (viewer->overlay != SHOW_NOTHING && !sunder_drawing_get_info(instance->drawing)->version);
    if (opens && !item->open_drawing &&
        sunder_drawing_create(context, instance->drawable, &item->open_drawing) == SUNDER_OK)
        for (uint32_t i = 0; i < sunder_breakable_get_info(instance->breakable)->bond_count; i++)
            sunder_drawing_break(context, item->open_drawing, i);
    return opens && item->open_drawing ? item->open_drawing : instance->drawing;
}

// Returns a cube about a chunk's centre that holds its hulls. It is empty if the chunk is gone.
static sunder_box chunk_bounds(const sunder_instance_info *instance, uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(instance->breakable, index);
    const sunder_transform *pose = &instance->transforms[index];
    double radius = 0;
    for (uint32_t i = 0; i < chunk->collider_count; i++) {
        const sunder_collider *hull =
            sunder_breakable_get_collider(instance->breakable, chunk->first_collider + i);
        for (uint32_t k = 0; k < hull->vertex_count; k++)
            radius = fmax(radius, length(to_dvec3(hull->vertices[k])));
    }
    dvec3 centre = transform_point(pose, chunk->centre);
    return pose->scale > 0 ? box_expand((sunder_box){centre, centre}, radius * pose->scale) : empty_box();
}

static void submit_cracks(scene_view *viewer, sunder_context *context, drawn_item *item,
                          const sunder_instance_info *instance)
{
    const sunder_cracks_info *info = follow_cracks(context, instance, &item->cracks);
    if (info && info->version != item->crack_version) {
        item->crack_version = info->version;
        instance_destroy(item->crack_instance);
        gpu_mesh_destroy(item->crack_mesh);
        item->crack_mesh = info->edge_count ? gpu_mesh_from_cracks(info, instance->breakable) : NULL;
        item->crack_instance =
            item->crack_mesh ? instance_create(item->crack_mesh, instance->chunk_count, viewer->frame.origin)
                             : NULL;
    }
    if (!item->crack_instance)
        return;
    instance_set_transforms(item->crack_instance, instance->transforms);
    APPEND(viewer->frame.instances, item->crack_instance);
}

// Adds an instance to the frame, exploded and with its overlay.
static void submit_instance(scene_view *viewer, sunder_context *context, drawn_item *item,
                            const sunder_instance_info *instance)
{
    draw_instance *gpu = item->instance;
    APPEND(viewer->frame.instances, gpu);
    if (!shows_hulls(viewer, instance))
        instance_set_drawing(gpu, choose_drawing(viewer, context, item, instance));

    sunder_instance_info exploded = *instance;
    sunder_transform *transforms =
        viewer->explode > 0 ? xcalloc(instance->chunk_count, sizeof *transforms) : NULL;
    for (uint32_t i = 0; transforms && i < instance->chunk_count; i++) {
        transforms[i] = instance->transforms[i];
        transforms[i].position =
            add(transforms[i].position, explode_offset(viewer, chunk_bounds(instance, i)));
        exploded.transforms = transforms;
    }
    instance_set_transforms(gpu, exploded.transforms);
    if (!shows_hulls(viewer, instance))
        submit_cracks(viewer, context, item, &exploded);
    viewer->max_usage = fmax(viewer->max_usage, add_overlay(&viewer->frame, viewer->overlay, gpu, &exploded));
    free(transforms);
}

void view_submit_object(scene_view *viewer, uint32_t index, const scene_runner *scene, uint32_t asset,
                        const sunder_instance_info *instance)
{
    gpu_mesh **mesh = &viewer->meshes.items[asset];
    if (!*mesh)
        *mesh = create_instance_mesh(viewer, scene, asset, instance);
    if (asset == 0 && viewer->previous_mesh) {
        gpu_mesh_take_textures(*mesh, viewer->previous_mesh);
        gpu_mesh_destroy(viewer->previous_mesh);
        viewer->previous_mesh = NULL;
    }
    if (index == viewer->objects.count)
        APPEND(viewer->objects,
               (drawn_item){.instance = instance_create(*mesh, instance->chunk_count, viewer->frame.origin)});
    submit_instance(viewer, scene->context, &viewer->objects.items[index], instance);
}

// Adds the children of split chunks to the frame, and destroys the items of those that have left the world.
static void submit_children(scene_view *viewer, scene_runner *scene)
{
    const sunder_instance_info *info;
    uint32_t asset;
    drawn_list *children = &viewer->children;
    for (uint32_t i = children->count; i-- > 0;) {
        drawn_item removed = children->items[i];
        if (sunder_world_get_instance(scene->world, removed.id))
            continue;
        children->items[i] = LAST(*children);
        LAST(*children) = removed;
        truncate_items(children, children->count - 1);
    }
    for (sunder_instance_id id = 0; (info = scene_next_children(scene, &id, &asset));) {
        uint32_t index = 0;
        while (index < children->count && children->items[index].id != id)
            index++;
        if (index == children->count) {
            gpu_mesh *mesh = create_instance_mesh(viewer, scene, asset, info);
            draw_instance *gpu = instance_create(mesh, info->chunk_count, viewer->frame.origin);
            APPEND(*children, (drawn_item){id, mesh, .instance = gpu});
        }
        submit_instance(viewer, scene->context, &children->items[index], info);
    }
}

// Skins a jointed limb into its mesh.
static void pose_limb(sunder_context *context, drawn_item *item, const sunder_limb_view *view)
{
    const sunder_mesh *mesh = view->limb->mesh;
    if (!item->part) {
        if (sunder_limb_copy_part(context, view->limb, &item->part) != SUNDER_OK)
            return;
        gpu_mesh_set_stream(item->mesh, STREAM_REST_POSITIONS, mesh->positions.data, mesh->vertex_count);
    }
    sunder_matrix palette[SUNDER_MAX_LIMB_BONES];
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    sunder_vec3 *positions = xcalloc(2 * (size_t)mesh->vertex_count, sizeof *positions),
                *normals = positions + mesh->vertex_count;
    sunder_part_palette(item->part, view->matrices, palette);
    sunder_part_skin(item->part, palette, NULL, positions, normals, NULL);
    sunder_part_drape(item->part, view->cloth_targets, view->cloth_positions, positions, normals);
    gpu_mesh_set_stream(item->mesh, STREAM_POSITIONS, positions, mesh->vertex_count);
    gpu_mesh_set_stream(item->mesh, STREAM_NORMALS, normals, mesh->vertex_count);
    instance_set_wounds(item->instance, wounds, sunder_limb_get_wounds(view->limb, view->matrices, wounds));
    free(positions);
}

static void submit_limbs(scene_view *viewer, const scene_runner *scene)
{
    const sunder_limb_view *view;
    for (uint32_t i = 0; (view = sunder_world_get_limb(scene->world, i)); i++) {
        const sunder_limb *limb = view->limb;
        if (i >= viewer->limbs.count || viewer->limbs.items[i].id != limb->serial) {
            const scene_character *owner = scene_limb_owner(scene, view);
            gpu_mesh *mesh = gpu_mesh_from_mesh(limb->mesh, owner->materials, owner->asset);
            draw_instance *gpu = instance_create(mesh, 1, viewer->frame.origin);
            instance_set_sections(gpu, limb->mesh->indices, limb->sections, limb->section_count);
            instance_set_wounds(gpu, limb->wounds, limb->wound_count);
            truncate_items(&viewer->limbs, i);
            APPEND(viewer->limbs, (drawn_item){limb->serial, mesh, .instance = gpu});
        }
        if (view->matrices)
            pose_limb(scene->context, &viewer->limbs.items[i], view);
        sunder_transform exploded = view->transform;
        if (viewer->explode > 0) {
            sunder_box bounds = box_including_mesh(empty_box(), limb->mesh, &view->transform);
            exploded.position = add(exploded.position, explode_offset(viewer, bounds));
        }
        instance_set_transforms(viewer->limbs.items[i].instance, &exploded);
        APPEND(viewer->frame.instances, viewer->limbs.items[i].instance);
    }
}

sunder_result view_draw_scene(scene_view *viewer, scene_runner *scene)
{
    viewer->frame.lines.count = viewer->frame.instances.count = 0;
    viewer->frame.ground = viewer->ground;
    if (viewer->explode > 0)
        viewer->explode_centre = largest_character_centre(scene);
    for (uint32_t i = 0; i < scene->characters.count; i++) {
        const scene_character *entity = &scene->characters.items[i];
        if (!entity->id)
            continue;
        sunder_character_view view =
            explode_character(viewer, entity, *sunder_world_get_character(scene->world, entity->id));
        skinned_renderer_submit(viewer->characters.items[i], &viewer->frame, viewer->overlay, &view,
                                entity->pose.morph_weights);
    }
    submit_limbs(viewer, scene);
    for (uint32_t i = 0; i < scene->objects.count; i++)
        view_submit_object(viewer, i, scene, scene->objects.items[i].asset, scene_object_chunks(scene, i));
    submit_children(viewer, scene);
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        TRY(snow_renderer_submit(scene->context, &viewer->surfaces.items[i], scene->surfaces.items[i].surface,
                                 &viewer->frame));
    viewer->frame.time = scene->clock;
    viewer->frame.weather = scene->weather;
    renderer_draw(viewer->renderer, &viewer->frame);
    return SUNDER_OK;
}
