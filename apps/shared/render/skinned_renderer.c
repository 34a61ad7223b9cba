// Draws a skinned part, with its damage and the skeleton, collider and cloth overlays.
#include "shared/render/skinned_renderer.h"

#include "shared/posing.h"

#define PRIMITIVE_POINTS 32

struct skinned_renderer {
    const sunder_part *part;
    const sunder_character *character;
    const sunder_model *materials;
    dvec3 origin;
    const sunder_part_info *info;
    gpu_mesh *mesh;
    draw_instance *instance;
    sunder_matrix *matrices, *palette;
    sunder_vec3 *positions, *normals, *cloth;
    uint32_t version;
};

static void destroy_mesh(skinned_renderer *skin)
{
    instance_destroy(skin->instance);
    gpu_mesh_destroy(skin->mesh);
    free(skin->positions);
}

// Uploads the current part, and allocates the arrays that skinning fills.
static void create_mesh(skinned_renderer *skin)
{
    const sunder_character_info *damage = sunder_character_get_info(skin->character);
    const sunder_part_info *info = skin->info = sunder_part_get_info(skin->part);
    uint32_t count = info->mesh->vertex_count;
    skin->mesh = gpu_mesh_from_mesh(info->mesh, skin->materials, damage ? damage->asset : NULL);
    skin->instance = instance_create(skin->mesh, 1, skin->origin);
    skin->positions = xcalloc(2 * (size_t)count, sizeof *skin->positions);
    skin->normals = skin->positions + count;
    sunder_part_palette(skin->part, part_skeleton(skin->part)->rest_matrices, skin->palette);
    sunder_part_skin(skin->part, skin->palette, NULL, skin->positions, NULL, NULL);
    gpu_mesh_set_stream(skin->mesh, STREAM_REST_POSITIONS, skin->positions, count);
    instance_set_sections(skin->instance, info->mesh->indices, info->sections, info->section_count);
}

skinned_renderer *skinned_renderer_create(const sunder_part *part, const sunder_character *character,
                                          const sunder_model *materials, dvec3 origin)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    skinned_renderer *skin = xcalloc(1, sizeof *skin);
    *skin = (skinned_renderer){part, character, materials, .origin = origin};
    skin->matrices = xcalloc(part_skeleton(part)->bone_count, sizeof *skin->matrices);
    skin->palette = xcalloc(info->joint_count, sizeof *skin->palette);
    skin->cloth = xcalloc(info->cloth_vertex_count, sizeof *skin->cloth);
    create_mesh(skin);
    return skin;
}

// Updates the visible triangles. A cut character has a new part in each version, which is uploaded again.
static void update_damage(skinned_renderer *skin)
{
    const sunder_character_info *damage = sunder_character_get_info(skin->character);
    if (damage->part != skin->part || damage->part != sunder_character_asset_get_info(damage->asset)->part) {
        destroy_mesh(skin);
        skin->part = damage->part;
        create_mesh(skin);
    }
    uint32_t *indices = xcalloc(skin->info->mesh->index_count, sizeof *indices);
    sunder_section *sections = xcalloc(skin->info->section_count, sizeof *sections);
    instance_set_sections(skin->instance, indices, sections,
                          sunder_character_gather(skin->character, indices, sections));
    skin->version = damage->version;
    free(indices);
    free(sections);
}

void skinned_renderer_destroy(skinned_renderer *skin)
{
    if (!skin)
        return;
    destroy_mesh(skin);
    free(skin->matrices);
    free(skin->palette);
    free(skin->cloth);
    free(skin);
}

// Returns a bone's position and rotation in the character's space.
static sunder_transform bone_transform(const sunder_character_view *view, uint32_t bone)
{
    sunder_bone_pose pose = sunder_matrix_pose(&view->matrices[bone]);
    return (sunder_transform){to_dvec3(pose.translation), pose.rotation, 1};
}

// Adds a line whose ends are in the character's space.
static void add_local_line(render_frame *frame, const sunder_character_view *view, dvec3 from, dvec3 to,
                           const float color[3])
{
    add_line(frame, transform_point(&view->transform, from), transform_point(&view->transform, to), color);
}

// Draws each bone as a wire spike from its parent.
static void draw_skeleton(const skinned_renderer *skin, render_frame *frame,
                          const sunder_character_view *view)
{
    const sunder_skeleton_info *skeleton = part_skeleton(skin->part);
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        uint32_t parent = skeleton->bones[i].parent;
        if (parent == SUNDER_NONE || skeleton->bones[i].is_helper || skeleton->bones[parent].is_helper)
            continue;
        dvec3 from = bone_transform(view, parent).position, to = bone_transform(view, i).position,
              along = sub(to, from);
        camera_axes axes = camera_axes_from_back(add_scaled(along, (dvec3){1e-4, 0, 0}, length(along)));
        for (int k = 0; k < 4; k++) {
            dvec3 widest = add_scaled(add_scaled(from, along, 0.15), k & 1 ? axes.right : axes.up,
                                      (k & 2 ? 0.04 : -0.04) * length(along));
            add_local_line(frame, view, from, widest, BONE_COLOR);
            add_local_line(frame, view, widest, to, BONE_COLOR);
        }
    }
}

// Draws the cloth's edges: red between pinned vertices, and otherwise blue.
static void draw_cloth(const skinned_renderer *skin, render_frame *frame, const sunder_character_view *view,
                       const sunder_vec3 *points)
{
    for (const sunder_cloth *cloth = skin->info->cloths; cloth < skin->info->cloths + skin->info->cloth_count;
         points += cloth++->vertex_count) {
        for (uint32_t i = 0; i < cloth->index_count; i++) {
            uint32_t a = cloth->indices[i], b = cloth->indices[i % 3 ? i - 1 : i + 2];
            bool pinned = cloth->vertices[a].max_distance + cloth->vertices[b].max_distance == 0;
            add_local_line(frame, view, to_dvec3(points[a]), to_dvec3(points[b]),
                           pinned ? PINNED_COLOR : CLOTH_COLOR);
        }
    }
}

// Lists points whose hull is a box, or is close to a sphere or a capsule. Returns how many there are.
static uint32_t list_primitive_points(const sunder_bone_shape *shape, sunder_vec3 points[PRIMITIVE_POINTS])
{
    dvec3 half = to_dvec3(shape->half_extents);
    for (int i = 0; shape->kind == SUNDER_SHAPE_BOX && i < 8; i++)
        points[i] = to_vec3(box_corner((sunder_box){negate(half), half}, i));
    // Each end has a ring of eight, a smaller ring of seven, and a tip.
    for (int i = 0; shape->kind != SUNDER_SHAPE_BOX && i < PRIMITIVE_POINTS; i++) {
        int k = i / 2;
        double up = k < 8    ? 0
                    : k < 15 ? PI / 4
                             : PI / 2,
               around = 2 * PI * k / (k < 8 ? 8 : 7), out = shape->radius * cos(up),
               height = shape->radius * sin(up) + (shape->kind == SUNDER_SHAPE_CAPSULE ? half.y : 0);
        points[i] = to_vec3((dvec3){out * cos(around), i % 2 ? height : -height, out * sin(around)});
    }
    return shape->kind == SUNDER_SHAPE_BOX ? 8 : PRIMITIVE_POINTS;
}

// Draws the edges of a shape.
static void draw_shape(render_frame *frame, sunder_context *context, const sunder_character_view *view,
                       const sunder_transform *body, const sunder_bone_shape *shape, const float color[3])
{
    sunder_vec3 corners[PRIMITIVE_POINTS];
    const sunder_vec3 *points = shape->point_count ? shape->points : corners;
    const sunder_transform local = {to_dvec3(shape->position), shape->rotation, 1};
    uint32_t indices[SUNDER_MAX_HULL_INDICES], count = 0;
    sunder_triangulate_hull(context, points,
                            shape->point_count ? shape->point_count : list_primitive_points(shape, corners),
                            indices, &count);
    for (uint32_t i = 0; i < count; i++) {
        dvec3 from = transform_point(&local, to_dvec3(points[indices[i]])),
              to = transform_point(&local, to_dvec3(points[indices[i % 3 ? i - 1 : i + 2]]));
        add_local_line(frame, view, transform_point(body, from), transform_point(body, to), color);
    }
}

static void draw_bodies(const skinned_renderer *skin, render_frame *frame, const sunder_character_view *view)
{
    const sunder_physics_asset_desc *asset = sunder_physics_asset_get_desc(skin->info->physics);
    sunder_context *context = NULL;
    sunder_context_create(NULL, &context);
    for (uint32_t i = 0; asset && i < asset->body_count; i++) {
        uint32_t bone = sunder_skeleton_find(skin->info->skeleton, asset->bodies[i].bone);
        if (sunder_character_is_gone(skin->character, bone))
            continue;
        sunder_transform body = bone_transform(view, bone);
        float color[4];
        index_color(i, 0.4f, 1, color);
        for (uint32_t k = 0; k < asset->bodies[i].shape_count; k++)
            draw_shape(frame, context, view, &body, &asset->bodies[i].shapes[k], color);
    }
    sunder_context_destroy(context);
}

void skinned_renderer_submit(skinned_renderer *skin, render_frame *frame, overlay kind,
                             const sunder_character_view *view, const float *morph_weights)
{
    if (skin->character && sunder_character_get_info(skin->character)->version != skin->version)
        update_damage(skin);
    memcpy(skin->matrices, view->matrices, part_skeleton(skin->part)->bone_count * sizeof *skin->matrices);
    sunder_character_collapse(skin->character, skin->matrices);
    sunder_part_palette(skin->part, skin->matrices, skin->palette);
    sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
    instance_set_wounds(skin->instance, wounds,
                        sunder_character_get_wounds(skin->character, skin->matrices, wounds));
    if (skin->character)
        sunder_character_skin(skin->character, skin->palette, morph_weights, skin->positions, skin->normals,
                              NULL);
    else
        sunder_part_skin(skin->part, skin->palette, morph_weights, skin->positions, skin->normals, NULL);
    sunder_part_drape(skin->part, view->cloth_targets, view->cloth_positions, skin->positions, skin->normals);
    gpu_mesh_set_stream(skin->mesh, STREAM_POSITIONS, skin->positions, skin->info->mesh->vertex_count);
    gpu_mesh_set_stream(skin->mesh, STREAM_NORMALS, skin->normals, skin->info->mesh->vertex_count);
    instance_set_transforms(skin->instance, &view->transform);
    bool has_overlay = kind == SHOW_SKELETON || kind == SHOW_CLOTH || kind == SHOW_COLLIDERS;
    instance_set_tint(skin->instance, 0, (float[]){0.7f, 0.7f, 0.7f, has_overlay ? 0.8f : 0});
    APPEND(frame->instances, skin->instance);
    if (kind == SHOW_SKELETON)
        draw_skeleton(skin, frame, view);
    if (kind == SHOW_COLLIDERS)
        draw_bodies(skin, frame, view);
    if (kind == SHOW_CLOTH) {
        sunder_part_skin_cloth(skin->part, skin->palette, skin->cloth);
        draw_cloth(skin, frame, view, view->cloth_positions ? view->cloth_positions : skin->cloth);
    }
}
