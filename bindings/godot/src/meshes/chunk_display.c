// A batch is one mesh with the vertices of several instances, and room for every triangle that they can come
// to show. A break only rewrites indices. The object itself is the first batch; the children of its split
// chunks are merged into as few more as can be rebuilt quickly.
#include "meshes/chunk_display.h"

#include "glue/context.h"
#include "meshes/triplanar.h"

// A batch is merged with the one before it while that has fewer vertices than the first number, or than the
// second times its own.
#define SMALL_BATCH 16384
#define MERGING_RATIO 3

// Godot's bone indices have 16 bits, and so have the indices of a surface with no more vertices than that.
#define MAX_16_BIT 65536

// The indices of one draw of one instance.
typedef struct region {
    uint32_t slot, surface, first, capacity;
} region;

typedef struct batch_member {
    uint64_t id;
    uint32_t first_bone, chunk_count, version;
    uint32_t *vertices; // For each of its drawable's, the number in its surface, from 1.
    transform *shown;
    double radius; // Of its largest chunk.
    box bounds;
    LIST(region) regions;
} batch_member;

typedef struct batch {
    uint64_t node;
    gd_rid skeleton, mesh;
    uint32_t vertex_count, bone_count;
    LIST(batch_member) members;
    LIST(bool) has_short_indices; // By surface.
} batch;

// What a surface is built from.
typedef struct surface_lists {
    LIST(vertex_ref) vertices;
    LIST(int32_t) bones;
    LIST(gd_color) colors; // These two only for an interior.
    LIST(float) tangents;
    uint32_t index_count;
} surface_lists;

static uint32_t slot_of(const chunk_display *display, const sunder_draw *draw)
{
    return draw->render_material == SUNDER_INTERIOR ? display->interior_slot + draw->material
                                                    : draw->render_material;
}

static void free_batch(batch *old)
{
    free_mesh_node(&old->node);
    RenderingServer_free_rid(old->skeleton);
    for (uint32_t i = 0; i < old->members.count; i++) {
        free(old->members.items[i].vertices);
        free(old->members.items[i].shown);
        FREE_LIST(old->members.items[i].regions);
    }
    FREE_LIST(old->members);
    FREE_LIST(old->has_short_indices);
    free(old);
}

// The pieces of a split take the colour of the nearest of the object's chunks.
static gd_color *interior_colors_of(const chunk_display *display, const sunder_instance_info *info)
{
    gd_color *colors = SCRATCH(gd_color, info->chunk_count);
    for (uint32_t i = 0; i < info->chunk_count; i++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(info->breakable, i);
        uint32_t own = info->origin
                           ? sunder_breakable_find_chunk(display->breakable, chunk->centre, chunk->material)
                           : i;
        sunder_vec3 color = display->interior_colors[own == SUNDER_NONE ? 0 : own];
        colors[i] = color_to_godot((float[]){color.x, color.y, color.z}, 1);
    }
    return colors;
}

// `colors` has one for each chunk if the draw is of an interior, and is otherwise NULL.
static void add_draw(batch_member *member, const sunder_instance_info *info, const uint32_t *indices,
                     uint32_t count, const gd_color *colors, surface_lists *surface)
{
    const sunder_drawable_info *drawable = sunder_drawable_get_info(info->drawable);
    const sunder_mesh *mesh = drawable->mesh;
    affine to_model = affine_from_doubles(mesh->transform);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = indices[i];
        if (member->vertices[vertex])
            continue;
        uint32_t chunk =
            *(const uint32_t *)((const char *)drawable->chunks.data + vertex * drawable->chunks.stride);
        dvec3 position =
            load3((const float *)((const char *)mesh->positions.data + vertex * mesh->positions.stride));
        member->radius =
            maximum(member->radius, length(sub(affine_point(&to_model, position),
                                               sunder_breakable_get_chunk(info->breakable, chunk)->centre)));
        member->vertices[vertex] = APPEND(surface->vertices, (vertex_ref){mesh, vertex}) + 1;
        APPEND(surface->bones, (int32_t)(member->first_bone + chunk));
        if (!colors)
            continue;
        APPEND(surface->colors, colors[chunk]);
        dvec3 tangent = triangle_tangent(mesh, indices + i - i % 3);
        for (unsigned k = 0; k < 4; k++)
            APPEND(surface->tangents, k < 3 ? (float)component(tangent, k) : 1);
    }
    surface->index_count += count;
}

// Adds an instance's vertices, and room for its triangles with every bond broken.
static void add_member(const chunk_display *display, batch *target, uint64_t id, surface_lists *surfaces)
{
    const sunder_instance_info *info = display->read(display->user, id);
    sunder_drawing *everything;
    if (!info || sunder_drawing_create(main_context(), info->drawable, &everything) != SUNDER_OK)
        return;
    for (uint32_t bond = 0; bond < sunder_breakable_get_info(info->breakable)->bond_count; bond++)
        sunder_drawing_break(main_context(), everything, bond);
    batch_member member = {id,
                           target->bone_count,
                           info->chunk_count,
                           SUNDER_NONE,
                           NEW(uint32_t, sunder_drawable_get_info(info->drawable)->vertex_count),
                           .shown = NEW(transform, info->chunk_count)};
    const gd_color *colors = interior_colors_of(display, info);
    const sunder_drawing_info *all = sunder_drawing_get_info(everything);
    for (const sunder_draw *draw = all->draws; draw < all->draws + all->draw_count; draw++) {
        surface_lists *surface = &surfaces[slot_of(display, draw)];
        if (draw->index_count)
            APPEND(member.regions,
                   (region){slot_of(display, draw), 0, surface->index_count, draw->index_count});
        add_draw(&member, info, all->indices + draw->first_index, draw->index_count,
                 draw->render_material == SUNDER_INTERIOR ? colors : NULL, surface);
    }
    sunder_drawing_destroy(everything);
    // No transform has this scale, so each is sent once.
    for (uint32_t i = 0; i < info->chunk_count; i++)
        member.shown[i].scale = -1;
    target->bone_count += info->chunk_count;
    APPEND(target->members, member);
}

static gd_object *surface_material_of(const chunk_display *display, uint32_t slot, const gd_value *arrays)
{
    gd_object *material = gd_to_object(gd_item(&display->materials, slot));
    if (!is_triplanar(material))
        return material;
    affine to_mesh = slot < display->mesh_spaces.count ? display->mesh_spaces.items[slot] : AFFINE_IDENTITY;
    bool is_global = BaseMaterial3D_get_flag(material, BaseMaterial3D_FLAG_UV1_USE_WORLD_TRIPLANAR);
    return bake_triplanar(material, arrays, is_global ? affine_from_transform(&display->frame) : to_mesh);
}

static void add_batch_surface(const chunk_display *display, batch *target, gd_object *mesh, uint32_t slot,
                              const surface_lists *surface)
{
    gd_scope scope = gd_begin();
    uint32_t count = surface->vertices.count;
    gd_value *arrays = surface_arrays(surface->vertices.items, count, SCRATCH(uint32_t, surface->index_count),
                                      surface->index_count);
    set_rigid_bones(arrays, surface->bones.items, count);
    if (surface->colors.count) {
        gd_keep(gd_item(arrays, Mesh_ARRAY_COLOR),
                gd_packed(GD_TYPE(PACKED_COLOR_ARRAY), count, surface->colors.items));
        gd_keep(gd_item(arrays, Mesh_ARRAY_TANGENT),
                gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), 4 * (size_t)count, surface->tangents.items));
    }
    add_surface(mesh, arrays, surface_material_of(display, slot, arrays));
    uint32_t index = APPEND(target->has_short_indices, count <= MAX_16_BIT);
    for (batch_member *member = target->members.items; member < target->members.items + target->members.count;
         member++)
        for (uint32_t i = 0; i < member->regions.count; i++)
            if (member->regions.items[i].slot == slot)
                member->regions.items[i].surface = index;
    target->vertex_count += count;
    gd_end(scope);
}

gd_object *add_chunk_node(const chunk_display *display, uint32_t bone_count, gd_rid *skeleton)
{
    gd_object *node = add_mesh_node(gd_find(display->parent));
    Node_set_physics_interpolation_mode(node, Node_PHYSICS_INTERPOLATION_MODE_OFF);
    Node3D_set_as_top_level(node, true);
    Node3D_set_transform(node, pose_to_godot(display->space));
    *skeleton = RenderingServer_skeleton_create();
    RenderingServer_skeleton_allocate_data(*skeleton, bone_count, false);
    RenderingServer_instance_attach_skeleton(VisualInstance3D_get_instance(node), *skeleton);
    return node;
}

static batch *build_batch(const chunk_display *display, const uint64_t *ids, uint32_t count)
{
    batch *built = NEW(batch, 1);
    uint32_t slot_count = gd_count(&display->materials);
    surface_lists *surfaces = SCRATCH(surface_lists, slot_count);
    for (uint32_t i = 0; i < count; i++)
        add_member(display, built, ids[i], surfaces);
    gd_object *node = add_chunk_node(display, built->bone_count, &built->skeleton),
              *mesh = MeshInstance3D_get_mesh(node);
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (surfaces[slot].index_count)
            add_batch_surface(display, built, mesh, slot, &surfaces[slot]);
        FREE_LIST(surfaces[slot].vertices);
        FREE_LIST(surfaces[slot].bones);
        FREE_LIST(surfaces[slot].colors);
        FREE_LIST(surfaces[slot].tangents);
    }
    built->node = gd_id(node);
    built->mesh = Resource_get_rid(mesh);
    return built;
}

// Whether the waiting instances, of so many vertices and chunks, should be built together with the last
// batch.
static bool should_merge(const chunk_display *display, uint32_t vertices, uint32_t bones)
{
    const batch *last =
        display->batches.count > 1 ? display->batches.items[display->batches.count - 1] : NULL;
    return last && last->bone_count + bones <= MAX_16_BIT &&
           last->vertex_count < max_u32(SMALL_BATCH, MERGING_RATIO * vertices);
}

static void batch_waiting_instances(chunk_display *display)
{
    id_list *ids = &display->waiting;
    uint32_t first = 0, vertices = 0, bones = 0;
    if (!display->batches.count)
        APPEND(display->batches, build_batch(display, &ids->items[first++], 1));
    for (uint32_t i = first; i < ids->count; i++) {
        const sunder_instance_info *info = display->read(display->user, ids->items[i]);
        vertices += info ? sunder_drawable_get_info(info->drawable)->vertex_count : 0;
        bones += info ? info->chunk_count : 0;
    }
    while (vertices && should_merge(display, vertices, bones)) {
        batch *last = display->batches.items[--display->batches.count];
        vertices += last->vertex_count;
        bones += last->bone_count;
        for (uint32_t i = 0; i < last->members.count; i++)
            APPEND(*ids, last->members.items[i].id);
        free_batch(last);
    }
    if (vertices)
        APPEND(display->batches, build_batch(display, ids->items + first, ids->count - first));
    ids->count = 0;
}

// What a region does not use yet is filled with triangles that have no area.
static void send_region(const batch *target, const batch_member *member, const region *part,
                        const uint32_t *indices, uint32_t count)
{
    size_t size = target->has_short_indices.items[part->surface] ? 2 : 4;
    gd_value *bytes = gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), size * part->capacity, NULL);
    void *out = gd_data(bytes);
    for (uint32_t i = 0; i < part->capacity; i++) {
        uint32_t index = i < count ? member->vertices[indices[flip_winding(i)]] - 1 : 0;
        if (size == 2)
            ((uint16_t *)out)[i] = (uint16_t)index;
        else
            ((uint32_t *)out)[i] = index;
    }
    RenderingServer_mesh_surface_update_index_region(target->mesh, part->surface,
                                                     (int64_t)(size * part->first), bytes);
}

static void send_indices(const chunk_display *display, const batch *target, batch_member *member,
                         const sunder_drawing_info *drawing)
{
    member->version = drawing->version;
    for (const sunder_draw *draw = drawing->draws; draw < drawing->draws + drawing->draw_count; draw++)
        for (const region *part = member->regions.items; part < member->regions.items + member->regions.count;
             part++)
            if (part->slot == slot_of(display, draw))
                send_region(target, member, part, drawing->indices + draw->first_index, draw->index_count);
}

// Returns whether any chunk has moved. `info` is NULL for an instance that is gone.
static bool send_transforms(const chunk_display *display, const batch *target, batch_member *member,
                            const sunder_instance_info *info)
{
    affine to_local = affine_inverse(affine_from_transform(&display->space));
    transform last = {.scale = -1};
    gd_transform bone = {0};
    for (uint32_t i = 0; i < member->chunk_count; i++) {
        transform placed = info && info->transforms[i].scale > 0
                               ? info->transforms[i]
                               : (transform){display->frame.position, QUAT_IDENTITY, 0};
        if (placed.scale == member->shown[i].scale && same_pose(&placed, &member->shown[i]))
            continue;
        if (placed.scale != last.scale || !same_pose(&placed, &last))
            bone = to_godot(affine_mul(to_local, affine_from_transform(&placed)));
        member->shown[i] = last = placed;
        RenderingServer_skeleton_bone_set_transform(target->skeleton, member->first_bone + i, bone);
    }
    return last.scale >= 0;
}

static box member_bounds(const batch_member *member, const sunder_instance_info *info)
{
    box bounds = empty_box();
    for (uint32_t i = 0; info && i < member->chunk_count; i++)
        if (member->shown[i].scale > 0)
            bounds = box_including(
                bounds,
                transform_point(&member->shown[i], sunder_breakable_get_chunk(info->breakable, i)->centre));
    return bounds.min.x <= bounds.max.x ? box_expand(bounds, member->radius) : bounds;
}

static void update_batch(const chunk_display *display, batch *target)
{
    gd_object *node = gd_find(target->node);
    box bounds = empty_box();
    bool has_moved = false;
    for (uint32_t i = 0; node && i < target->members.count; i++) {
        batch_member *member = &target->members.items[i];
        const sunder_instance_info *info = display->read(display->user, member->id);
        if (info && sunder_drawing_get_info(info->drawing)->version != member->version)
            send_indices(display, target, member, sunder_drawing_get_info(info->drawing));
        if (send_transforms(display, target, member, info)) {
            member->bounds = member_bounds(member, info);
            has_moved = true;
        }
        bounds = box_union(bounds, member->bounds);
    }
    copy_look(&display->replaced, target->node);
    if (!has_moved)
        return;
    affine to_local = affine_inverse(affine_from_transform(&display->space));
    Node3D_set_visible(node, bounds.min.x <= bounds.max.x);
    if (bounds.min.x <= bounds.max.x)
        GeometryInstance3D_set_custom_aabb(node, box_to_godot(affine_box(&to_local, bounds)));
}

void update_chunk_display(chunk_display *display)
{
    if (display->waiting.count)
        batch_waiting_instances(display);
    for (uint32_t i = 0; i < display->batches.count; i++)
        update_batch(display, display->batches.items[i]);
}

void place_chunk_node(const chunk_display *display, gd_object *node)
{
    Node3D_set_transform(node, pose_to_godot(display->space));
    Node_reset_physics_interpolation(node);
}

void shift_chunk_display(chunk_display *display, dvec3 offset)
{
    display->frame.position = sub(display->frame.position, offset);
    display->space.position = sub(display->space.position, offset);
    for (uint32_t i = 0; i < display->batches.count; i++)
        if (gd_find(display->batches.items[i]->node))
            place_chunk_node(display, gd_find(display->batches.items[i]->node));
}

void clear_chunk_display(chunk_display *display)
{
    for (uint32_t i = 0; i < display->batches.count; i++)
        free_batch(display->batches.items[i]);
    FREE_LIST(display->batches);
    FREE_LIST(display->waiting);
    gd_keep(&display->materials, NULL);
    free(display->interior_colors);
    display->interior_colors = NULL;
}
