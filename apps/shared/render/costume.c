#include "shared/render/costume.h"

#include "shared/posing.h"

struct costume {
    const sunder_part *part;
    const sunder_character *character;
    const sunder_model *looks;
    dvec3 origin;
    const sunder_part_info *info;
    figure *vertices;
    puppet *shown;
    sunder_matrix *matrices, *palette;
    sunder_vec3 *positions, *normals, *cloth;
    uint32_t version;
};

static void take_off(costume *own)
{
    puppet_destroy(own->shown);
    figure_destroy(own->vertices);
    free(own->positions);
}

// Makes the figure for its part.
static void put_on(costume *own)
{
    const sunder_character_info *wearer = sunder_character_get_info(own->character);
    const sunder_part_info *info = own->info = sunder_part_get_info(own->part);
    uint32_t count = info->mesh->vertex_count;
    own->vertices = figure_of_mesh(info->mesh, own->looks, wearer ? asset_settings(wearer->asset) : NULL);
    own->shown = puppet_create(own->vertices, 1, own->origin);
    own->positions = zeroed(2 * (size_t)count, sizeof *own->positions);
    own->normals = own->positions + count;
    sunder_part_palette(own->part, sunder_skeleton_get_info(info->skeleton)->rest_matrices, own->palette);
    sunder_part_skin(own->part, own->palette, NULL, own->positions, NULL, NULL);
    figure_rest(own->vertices, own->positions, count);
    puppet_show_sections(own->shown, info->mesh->indices, info->sections, info->section_count);
}

costume *costume_create(const sunder_part *part, const sunder_character *character, const sunder_model *looks,
                        dvec3 origin)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    costume *own = zeroed(1, sizeof *own);
    *own = (costume){part,
                     character,
                     looks,
                     origin,
                     .matrices =
                         zeroed(sunder_skeleton_get_info(info->skeleton)->bone_count, sizeof *own->matrices),
                     .palette = zeroed(info->joint_count, sizeof *own->palette),
                     .cloth = zeroed(info->cloth_vertex_count, sizeof *own->cloth)};
    put_on(own);
    return own;
}

// A part of the character's own is new with each version.
static void show_damage(costume *own)
{
    const sunder_character_info *wearer = sunder_character_get_info(own->character);
    if (wearer->part != own->part || wearer->part != sunder_character_asset_get_info(wearer->asset)->part) {
        take_off(own);
        own->part = wearer->part;
        put_on(own);
    }
    uint32_t *indices = zeroed(own->info->mesh->index_count, sizeof *indices);
    sunder_section *sections = zeroed(own->info->section_count, sizeof *sections);
    puppet_show_sections(own->shown, indices, sections,
                         sunder_character_gather(own->character, indices, sections));
    own->version = wearer->version;
    free(indices);
    free(sections);
}

void costume_destroy(costume *own)
{
    if (!own)
        return;
    take_off(own);
    free(own->matrices);
    free(own->palette);
    free(own->cloth);
    free(own);
}

static sunder_transform frame_of(const sunder_character_view *view, uint32_t bone)
{
    sunder_bone_pose pose = sunder_matrix_pose(&view->matrices[bone]);
    return (sunder_transform){to_dvec3(pose.translation), pose.rotation, 1};
}

static void add_own_line(frame *shot, const sunder_character_view *view, dvec3 from, dvec3 to,
                         const float color[3])
{
    add_line(shot, transform_point(&view->transform, from), transform_point(&view->transform, to), color);
}

// Each bone is a spike from its parent.
static void show_skeleton(const costume *own, frame *shot, const sunder_character_view *view)
{
    static const float COLOR[3] = {0.95f, 0.2f, 0};
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(own->info->skeleton);
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        uint32_t parent = skeleton->bones[i].parent;
        if (parent == SUNDER_NONE || skeleton->bones[i].is_helper || skeleton->bones[parent].is_helper)
            continue;
        dvec3 from = frame_of(view, parent).position, to = frame_of(view, i).position, along = sub(to, from);
        camera_axes axes = axes_towards(add_scaled(along, (dvec3){1e-4, 0, 0}, length(along)));
        for (int k = 0; k < 4; k++) {
            dvec3 hip = add_scaled(add_scaled(from, along, 0.15), k & 1 ? axes.right : axes.up,
                                   (k & 2 ? 0.04 : -0.04) * length(along));
            add_own_line(shot, view, from, hip, COLOR);
            add_own_line(shot, view, hip, to, COLOR);
        }
    }
}

// Edges between pins are red.
static void show_cloth(const costume *own, frame *shot, const sunder_character_view *view,
                       const sunder_vec3 *points)
{
    for (const sunder_cloth *cloth = own->info->cloths; cloth < own->info->cloths + own->info->cloth_count;
         points += cloth++->vertex_count) {
        for (uint32_t i = 0; i < cloth->index_count; i++) {
            uint32_t a = cloth->indices[i], b = cloth->indices[i % 3 ? i - 1 : i + 2];
            bool pinned = cloth->vertices[a].max_distance + cloth->vertices[b].max_distance == 0;
            add_own_line(shot, view, to_dvec3(points[a]), to_dvec3(points[b]),
                         pinned ? (float[]){0.95f, 0.05f, 0} : (float[]){0, 0.25f, 0.9f});
        }
    }
}

// A primitive shows as its box.
static void show_shape(frame *shot, sunder_context *context, const sunder_character_view *view,
                       const sunder_transform *body, const sunder_bone_shape *shape, const float color[3])
{
    sunder_vec3 corners[8], half = shape->half_extents;
    float radius = shape->kind == SUNDER_SHAPE_BOX ? 0 : shape->radius;
    for (int i = 0; i < 8; i++)
        corners[i] =
            (sunder_vec3){(i & 1 ? 1.f : -1.f) * (half.x + radius), (i & 2 ? 1.f : -1.f) * (half.y + radius),
                          (i & 4 ? 1.f : -1.f) * (half.z + radius)};
    const sunder_vec3 *points = shape->point_count ? shape->points : corners;
    const sunder_transform within = {to_dvec3(shape->position), shape->rotation, 1};
    uint32_t indices[SUNDER_MAX_HULL_INDICES], count = 0;
    sunder_triangulate_hull(context, points, shape->point_count ? shape->point_count : 8, indices, &count);
    for (uint32_t i = 0; i < count; i++) {
        dvec3 from = transform_point(&within, to_dvec3(points[indices[i]])),
              to = transform_point(&within, to_dvec3(points[indices[i % 3 ? i - 1 : i + 2]]));
        add_own_line(shot, view, transform_point(body, from), transform_point(body, to), color);
    }
}

static void show_bodies(const costume *own, frame *shot, const sunder_character_view *view)
{
    const sunder_physics_asset_desc *asset = sunder_physics_asset_get_desc(own->info->physics);
    sunder_context *context = NULL;
    sunder_context_create(NULL, &context);
    for (uint32_t i = 0; asset && i < asset->body_count; i++) {
        uint32_t bone = sunder_skeleton_find(own->info->skeleton, asset->bodies[i].bone);
        if (sunder_character_is_gone(own->character, bone))
            continue;
        sunder_transform body = frame_of(view, bone);
        float color[4];
        index_color(i, 0.4f, 1, color);
        for (uint32_t k = 0; k < asset->bodies[i].shape_count; k++)
            show_shape(shot, context, view, &body, &asset->bodies[i].shapes[k], color);
    }
    sunder_context_destroy(context);
}

void costume_show(costume *own, frame *shot, overlay shown, const sunder_character_view *view,
                  const float *morph_weights)
{
    if (own->character && sunder_character_get_info(own->character)->version != own->version)
        show_damage(own);
    memcpy(own->matrices, view->matrices,
           sunder_skeleton_get_info(own->info->skeleton)->bone_count * sizeof *own->matrices);
    sunder_character_collapse(own->character, own->matrices);
    sunder_part_palette(own->part, own->matrices, own->palette);
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    puppet_wound(own->shown, wounds, sunder_character_get_wounds(own->character, own->matrices, wounds));
    if (own->character)
        sunder_character_skin(own->character, own->palette, morph_weights, own->positions, own->normals,
                              NULL);
    else
        sunder_part_skin(own->part, own->palette, morph_weights, own->positions, own->normals, NULL);
    sunder_part_drape(own->part, view->cloth_targets, view->cloth_positions, own->positions, own->normals);
    figure_move(own->vertices, own->positions, own->normals, own->info->mesh->vertex_count);
    puppet_set_chunks(own->shown, &view->transform);
    puppet_tint(
        own->shown, 0,
        (float[]){0.7f, 0.7f, 0.7f,
                  shown == SHOW_SKELETON || shown == SHOW_CLOTH || shown == SHOW_COLLIDERS ? 0.8f : 0});
    APPEND(shot->puppets, own->shown);
    if (shown == SHOW_SKELETON)
        show_skeleton(own, shot, view);
    if (shown == SHOW_COLLIDERS)
        show_bodies(own, shot, view);
    if (shown == SHOW_CLOTH) {
        sunder_part_skin_cloth(own->part, own->palette, own->cloth);
        show_cloth(own, shot, view, view->cloth_positions ? view->cloth_positions : own->cloth);
    }
}
