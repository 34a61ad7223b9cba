#include "meshes/crack_display.h"

#include "glue/context.h"

// Godot's bone indices have 16 bits. The cracks of any further chunks are not drawn.
#define MAX_CRACK_BONES 65536

static void free_crack_mesh(crack_display *display)
{
    free_mesh_node(&display->node);
    if (display->skeleton)
        RenderingServer_free_rid(display->skeleton);
    display->skeleton = 0;
    display->bones.count = 0;
}

void clear_crack_display(crack_display *display)
{
    free_crack_mesh(display);
    for (uint32_t i = 0; i < display->instances.count; i++)
        sunder_cracks_destroy(display->instances.items[i].cracks);
    FREE_LIST(display->instances);
    FREE_LIST(display->bones);
    gd_keep(&display->material, NULL);
}

// Returns whether the instance's cracks have changed.
static bool follow_instance(struct cracked_instance *entry, const sunder_instance_info *info)
{
    bool was_shown = entry->cracks && sunder_cracks_get_info(entry->cracks)->edge_count;
    if (!info || info->breakable != entry->breakable) {
        sunder_cracks_destroy(entry->cracks);
        *entry = (struct cracked_instance){entry->id, .breakable = info ? info->breakable : NULL};
        if (!info || !succeeded(NULL, sunder_cracks_create(main_context(), info->breakable, &entry->cracks)))
            return was_shown;
        entry->version = SUNDER_NONE;
    }
    if (!entry->cracks)
        return false;
    sunder_cracks_update(main_context(), entry->cracks, info->structure, info->first_chunk);
    const sunder_cracks_info *now = sunder_cracks_get_info(entry->cracks);
    bool has_changed = now->version != entry->version && (was_shown || now->edge_count);
    entry->version = now->version;
    return has_changed;
}

// The quads of all cracks, in the model's space, and the bone of each corner.
typedef struct crack_lists {
    LIST(sunder_vec3) positions, normals;
    LIST(uint32_t) indices;
    LIST(int32_t) bones;
} crack_lists;

static void add_instance_cracks(crack_display *display, uint32_t index, crack_lists *lists)
{
    static const uint8_t QUAD[] = {0, 1, 2, 0, 2, 3};
    const struct cracked_instance *entry = &display->instances.items[index];
    const sunder_cracks_info *info = sunder_cracks_get_info(entry->cracks);
    for (uint32_t i = 0; info && i < info->edge_count && display->bones.count < MAX_CRACK_BONES; i++) {
        const sunder_crack *edge = &info->edges[i];
        // No transform has this scale, so each is sent once.
        if (i == 0 || edge->chunk != edge[-1].chunk)
            APPEND(display->bones, (struct crack_bone){index, edge->chunk, .shown.scale = -1});
        struct crack_bone *bone = &display->bones.items[display->bones.count - 1];
        for (size_t k = 0; k < COUNT_OF(QUAD); k++)
            APPEND(lists->indices, lists->positions.count + QUAD[k]);
        for (size_t k = 0; k < COUNT_OF(edge->corners); k++) {
            dvec3 corner = to_dvec3(edge->corners[k]);
            bone->radius = maximum(bone->radius, length(corner));
            APPEND(lists->positions,
                   to_vec3(add(corner, sunder_breakable_get_chunk(entry->breakable, edge->chunk)->centre)));
            APPEND(lists->normals, edge->normal);
            APPEND(lists->bones, (int32_t)display->bones.count - 1);
        }
    }
    if (info && !gd_type_of(&display->material))
        gd_keep(&display->material, gd_from_object(plain_material(
                                        (float[]){info->color[0], info->color[1], info->color[2], 1}, 1)));
}

static void build_crack_mesh(crack_display *display, const chunk_display *chunks)
{
    crack_lists lists = {0};
    free_crack_mesh(display);
    for (uint32_t i = 0; i < display->instances.count; i++)
        add_instance_cracks(display, i, &lists);
    if (display->bones.count) {
        sunder_mesh mesh = sunder_mesh_default();
        mesh.positions.data = lists.positions.items;
        mesh.normals.data = lists.normals.items;
        vertex_ref *vertices = SCRATCH(vertex_ref, lists.positions.count);
        for (uint32_t i = 0; i < lists.positions.count; i++)
            vertices[i] = (vertex_ref){&mesh, i};
        gd_value *arrays =
            surface_arrays(vertices, lists.positions.count, lists.indices.items, lists.indices.count);
        set_rigid_bones(arrays, lists.bones.items, lists.bones.count);
        gd_object *node = add_chunk_node(chunks, display->bones.count, &display->skeleton);
        add_surface(MeshInstance3D_get_mesh(node), arrays, gd_to_object(&display->material));
        GeometryInstance3D_set_cast_shadows_setting(node, GeometryInstance3D_SHADOW_CASTING_SETTING_OFF);
        display->node = gd_id(node);
    }
    FREE_LIST(lists.positions), FREE_LIST(lists.normals), FREE_LIST(lists.indices), FREE_LIST(lists.bones);
}

static void send_crack_bones(crack_display *display, const chunk_display *chunks, gd_object *node)
{
    affine to_local = affine_inverse(affine_from_transform(&chunks->space));
    const sunder_instance_info *info = NULL;
    box bounds = empty_box();
    bool has_moved = false;
    for (uint32_t i = 0; i < display->bones.count; i++) {
        struct crack_bone *bone = &display->bones.items[i];
        if (i == 0 || bone->instance != bone[-1].instance)
            info = chunks->read(chunks->user, display->instances.items[bone->instance].id);
        const transform *placed = &info->transforms[bone->chunk];
        dvec3 centre =
            transform_point(placed, sunder_breakable_get_chunk(info->breakable, bone->chunk)->centre);
        bounds = box_union(bounds, box_expand((box){centre, centre}, bone->radius * placed->scale));
        if (placed->scale == bone->shown.scale && same_pose(placed, &bone->shown))
            continue;
        has_moved = true;
        bone->shown = *placed;
        RenderingServer_skeleton_bone_set_transform(
            display->skeleton, i, to_godot(affine_mul(to_local, affine_from_transform(placed))));
    }
    if (has_moved)
        GeometryInstance3D_set_custom_aabb(node, box_to_godot(affine_box(&to_local, bounds)));
}

void update_crack_display(crack_display *display, const chunk_display *chunks, uint64_t id,
                          const id_list *children)
{
    const sunder_instance_info *info = chunks->read(chunks->user, id);
    if (!display->instances.count && !(info && sunder_structure_get_info(info->structure)->wear_version))
        return;
    gd_scope scope = gd_begin();
    while (display->instances.count <= children->count) {
        uint64_t next = display->instances.count ? children->items[display->instances.count - 1] : id;
        APPEND(display->instances, (struct cracked_instance){.id = next});
    }
    bool has_changed = false;
    for (uint32_t i = 0; i < display->instances.count; i++)
        has_changed |= follow_instance(&display->instances.items[i],
                                       chunks->read(chunks->user, display->instances.items[i].id));
    if (has_changed)
        build_crack_mesh(display, chunks);
    if (gd_find(display->node)) {
        send_crack_bones(display, chunks, gd_find(display->node));
        copy_layers(&chunks->replaced, display->node);
    }
    gd_end(scope);
}
