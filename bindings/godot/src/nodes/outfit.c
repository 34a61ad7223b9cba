// SunderOutfit3D: clothes and other parts on one skeleton.
#include "nodes/figure.h"

enum {
    MODE_MERGE,
    MODE_FOLLOW
};

typedef struct outfit_node {
    figure base;
    gd_value parts, cloth, masks, clipping_meshes, layer_order;
    int64_t mode;
    double cloth_distance, cloth_stiffness, mass;
    bool hide_covered, hit_boxes;
    shared_asset *asset;
    sunder_part *previewed;
} outfit_node;

#define SETTING(name, rest) FIELD(outfit_node, name, rest), 0

static const gd_property PROPERTIES[] = {
    {SETTING(parts, "Array[PackedScene]"), NO_HINT,
     "Rigged scenes to wear, besides those that are children of this node. Their bones are matched by name."},
    {SETTING(mode, "int = 0"), CHOICES("Merge,Follow"), "How the parts are drawn; a [enum Mode]."},
    {SETTING(hide_covered, "bool = true"), NO_HINT,
     "Removes the faces that other meshes cover, so that skin does not poke through clothes."},
    FACE_PROPERTIES(SETTING),
    SKELETON_PROPERTY,
    {.declaration = "Cloth"},
    {SETTING(cloth, "PackedStringArray"), NO_HINT,
     "The names of the meshes and materials that are cloth. Cloth hangs from its top edge, or from where the "
     "red of its vertex colours is 0."},
    {SETTING(cloth_distance, "float = 0.0"), RANGE("0,2,0.01,or_greater,suffix:m"),
     "How far cloth may move from its skinned place. With 0, its own size."},
    {SETTING(cloth_stiffness, "float = 0.3"), RANGE("0,1,0.01"), "How much cloth resists bending."},
    LAYER_PROPERTIES("The physics layers that its hit boxes are in."),
    {SETTING(hit_boxes, "bool = false"), NO_HINT,
     "Lets rays, bullets and bodies meet a convex shape around each bone. Cloth always collides with those."},
    {SETTING(mass, "float = 0.0"), RANGE("0,500,0.1,or_greater,suffix:kg"),
     "Of the whole figure. With 0, it is as dense as water."},
    BAKE_PROPERTY(figure),
    {0}};

static const gd_constant CONSTANTS[] = {
    {"Mode", "MODE_MERGE", MODE_MERGE, "One mesh, with a draw call for each material."},
    {"Mode", "MODE_FOLLOW", MODE_FOLLOW,
     "A mesh for each source mesh, which follows the leader's pose. See [method set_mesh_visible]."},
    {0}};

static figure *search_figure(gd_object *node, gd_object *skeleton, const gd_class *type)
{
    figure *found = gd_instance_of(node, type);
    if (found && Node_is_inside_tree(node) && figure_skeleton(found) == skeleton)
        return found;
    FOR_CHILDREN(child, node)
    if ((found = search_figure(child, skeleton, type)))
        return found;
    return NULL;
}

// Such a node is near its skeleton, so the search ends a few levels above that.
#define MAX_LEVELS_ABOVE 4

figure *find_figure(gd_object *skeleton, const gd_class *type)
{
    gd_object *node = skeleton, *searched = NULL;
    for (int level = 0; level <= MAX_LEVELS_ABOVE && node && !gd_is(node, "Viewport"); level++) {
        figure *found = gd_instance_of(node, type);
        if (found && figure_skeleton(found) == skeleton)
            return found;
        FOR_CHILDREN(child, node)
        if (child != searched && (!level || gd_any_instance(child)) &&
            (found = search_figure(child, skeleton, type)))
            return found;
        node = Node_get_parent(searched = node);
    }
    return NULL;
}

bool add_scene_parts(const gd_value *scenes, outfit *parts)
{
    for (uint32_t i = 0; i < gd_count(scenes); i++) {
        gd_object *scene = gd_to_object(gd_item(scenes, i)), *skeleton = instantiate_skeleton(parts, scene);
        if (scene && !skeleton)
            return false;
        if (skeleton)
            APPEND(parts->parts, collect_skin(skeleton, false));
    }
    return true;
}

static void add_child_parts(gd_object *node, outfit *parts)
{
    FOR_CHILDREN(child, node)
    {
        if (gd_is(child, "Node3D") && !Node3D_is_visible(child))
            continue;
        if (!gd_is(child, "Skeleton3D"))
            add_child_parts(child, parts);
        else if (child != parts->parts.items[0].skeleton)
            APPEND(parts->parts, collect_skin(child, false));
    }
}

bool add_outfit_parts(const figure *node, outfit *parts)
{
    const outfit_node *self = (const outfit_node *)node;
    add_child_parts(node->base.base.object, parts);
    const gd_value *names[] = {&self->cloth, &self->masks, &self->clipping_meshes, &self->layer_order};
    for (int list = 0; list < NAME_LIST_COUNT; list++)
        add_outfit_names(parts, list, names[list]);
    parts->cloth_distance = self->cloth_distance;
    parts->cloth_stiffness = self->cloth_stiffness;
    parts->mass = parts->mass > 0 ? parts->mass : self->mass;
    parts->hides_covered |= self->hide_covered &&
                            (parts->parts.count + gd_count(&self->parts) > 1 || gd_count(&self->layer_order));
    return add_scene_parts(&self->parts, parts);
}

// Free the outfit even if this fails.
static sunder_result read_outfit(const outfit_node *self, outfit *parts)
{
    gd_object *skeleton = figure_skeleton(&self->base);
    *parts = (outfit){0};
    if (!skeleton)
        return sunder_context_fail(main_context(), SUNDER_INVALID_ARGUMENT, NO_SKELETON);
    APPEND(parts->parts, collect_skin(skeleton, false));
    if (!add_outfit_parts(&self->base, parts))
        return sunder_context_fail(main_context(), SUNDER_INVALID_ARGUMENT, NO_PART_SKELETON);
    leave_unnamed_attachments(parts);
    return SUNDER_OK;
}

// Also gives each material its slot.
static uint64_t outfit_key(const outfit *parts, const gd_value *materials)
{
    affine root = outfit_root(parts);
    return hash_outfit(hash_bytes(2, &root, sizeof root), parts, materials);
}

static sunder_result prepare_bake(member *node, void *job)
{
    outfit parts;
    gd_value *materials = gd_empty(GD_TYPE(ARRAY));
    sunder_result result = read_outfit((outfit_node *)node, &parts);
    outfit_key(&parts, materials);
    if (result == SUNDER_OK)
        result = prepare_merge(&parts, outfit_root(&parts), materials, job);
    free_outfit(&parts);
    return result;
}

static sunder_result run_bake(sunder_context *context, const void *job, blob *output)
{
    sunder_part *merged = NULL;
    sunder_result result = run_merge(context, job, &merged);
    output->size = result == SUNDER_OK ? sunder_part_blob_size(merged) : 0;
    if (result == SUNDER_OK)
        result = sunder_part_save(context, merged, output->bytes = NEW(char, output->size), output->size);
    sunder_part_destroy(merged);
    return result;
}

static void free_job(void *job)
{
    free_merge(job);
}

static const baker MERGE_BAKER = {prepare_bake, run_bake, free_job, sizeof(merge_job)};

// The triangles of a source mesh lie together in each section.
static uint32_t list_ranges(const sunder_part_info *info, const sunder_range *only,
                            sunder_index_range *ranges)
{
    const uint32_t *indices = info->mesh->indices;
    for (uint32_t i = 0; i < info->section_count; i++) {
        uint32_t first = info->sections[i].first_index, end = first + info->sections[i].index_count;
        while (only && first < end && indices[first] - only->first_vertex >= only->vertex_count)
            first += 3;
        while (only && first < end && indices[end - 1] - only->first_vertex >= only->vertex_count)
            end -= 3;
        ranges[i] = (sunder_index_range){0, info->sections[i].render_material, first, end - first};
    }
    return info->section_count;
}

static void redraw(figure *base)
{
    outfit_node *self = (outfit_node *)base;
    const sunder_part *part = base->part;
    gd_keep(&base->materials, &base->source_materials);
    const sunder_part_info *info = sunder_part_get_info(part);
    sunder_index_range *ranges = SCRATCH(sunder_index_range, info->section_count);
    for (uint32_t i = 0; i < (self->mode == MODE_FOLLOW ? info->range_count : 1); i++)
        show_figure(&self->base, i, part, ranges,
                    list_ranges(info, self->mode == MODE_FOLLOW ? &info->ranges[i] : NULL, ranges));
    pose_displays(base);
}

static void dress(outfit_node *self, const outfit *parts, const gd_value *materials, const sunder_part *part)
{
    gd_keep(&self->base.source_materials, materials);
    self->base.redraw = redraw;
    if (attach_figure(&self->base, parts, part))
        redraw(&self->base);
}

// A character on the same skeleton wears the parts itself.
static figure *wearer(const outfit_node *self)
{
    gd_object *skeleton = figure_skeleton(&self->base);
    figure *character = skeleton ? find_figure(skeleton, &CHARACTER_CLASS) : NULL;
    return character && is_character_wanted(character) ? character : NULL;
}

static void destroy_part(void *part)
{
    sunder_part_destroy(part);
}

static void build(member *node)
{
    outfit_node *self = (outfit_node *)node;
    if (wearer(self))
        return;
    outfit parts;
    gd_value *materials = gd_empty(GD_TYPE(ARRAY));
    if (succeeded(node->base.object, read_outfit(self, &parts))) {
        uint64_t key = outfit_key(&parts, materials);
        const gd_value *bytes = (self->asset = find_asset(node->simulation, key))
                                    ? NULL
                                    : bake_now(node, &MERGE_BAKER, key, &self->base.bake);
        sunder_part *part;
        if (bytes && succeeded(node->base.object,
                               sunder_part_load(main_context(), gd_data(bytes), gd_count(bytes), &part)))
            self->asset = add_asset(node->simulation, (shared_asset){key, part, .destroy = destroy_part});
    }
    if (self->asset)
        dress(self, &parts, materials, self->asset->object);
    free_outfit(&parts);
    node->is_intangible = !self->hit_boxes;
    if (self->base.part && (self->hit_boxes || sunder_part_get_info(self->base.part)->cloth_count))
        add_figure_to_world(&self->base, NULL);
}

static void undress(member *node)
{
    outfit_node *self = (outfit_node *)node;
    detach_figure(&self->base);
    if (self->asset)
        self->asset->user_count--;
    sunder_part_destroy(self->previewed);
    self->asset = NULL, self->previewed = NULL;
}

static const member_type OUTFIT_MEMBER = {.build = build,
                                          .remove = undress,
                                          .shift = shift_figure,
                                          .end_frame = pose_figure_in_world,
                                          .bone_name = figure_bone_name};

static void update_preview(outfit_node *self, int32_t what)
{
    outfit parts;
    gd_value *materials = gd_empty(GD_TYPE(ARRAY));
    bool is_read = read_outfit(self, &parts) == SUNDER_OK;
    uint64_t key = outfit_key(&parts, materials) + !is_read;
    const gd_value *bytes = poll_bake(&self->base.base, &MERGE_BAKER, key, what, &self->base.bake);
    if (bytes)
        undress(&self->base.base);
    if (bytes && gd_count(bytes) &&
        sunder_part_load(main_context(), gd_data(bytes), gd_count(bytes), &self->previewed) == SUNDER_OK)
        dress(self, &parts, materials, self->previewed);
    free_outfit(&parts);
}

static void refresh(outfit_node *self)
{
    figure *character = self->base.base.simulation ? wearer(self) : NULL;
    rebuild_member(&self->base.base);
    if (character)
        redress_character(character);
    self->base.bake.finished_key = 0;
}

static const gd_value *rebuild(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    refresh(self);
    return NULL;
}

static const gd_value *set_mesh_visible(void *data, const gd_value *const *arguments)
{
    outfit_node *self = data;
    const sunder_part_info *info = begin_call(&self->base.base) && self->mode == MODE_FOLLOW
                                       ? sunder_part_get_info(self->base.part)
                                       : NULL;
    bool is_found = false;
    for (uint32_t i = 0; info && i < min_u32(info->range_count, self->base.displays.count); i++) {
        const uint64_t nodes[] = {self->base.displays.items[i].node, self->base.displays.items[i].cloth_node};
        for (size_t k = 0; k < COUNT_OF(nodes) && strcmp(info->ranges[i].name, gd_to_text(arguments[0])) == 0;
             k++, is_found = true)
            if (gd_find(nodes[k]))
                Node3D_set_visible(gd_find(nodes[k]), gd_to_int(arguments[1]));
    }
    if (!is_found)
        gd_error(self->base.base.base.object,
                 gd_format("no mesh \"%s\" follows the leader; mode must be MODE_FOLLOW",
                           gd_to_text(arguments[0])));
    return NULL;
}

static const gd_method METHODS[] = {{"rebuild()", rebuild,
                                     "Reads the parts again. This happens by itself when a property or a "
                                     "child changes, but not when a child is hidden."},
                                    {"set_mesh_visible(mesh: String, visible: bool)", set_mesh_visible,
                                     "With [constant MODE_FOLLOW], shows or hides the mesh of this name at "
                                     "no cost. What it covers stays removed."},
                                    CLOTH_LINES_METHOD,
                                    {0}};

static void changed(void *self, const gd_property *property)
{
    if (!update_layers(self, property))
        refresh(self);
}

static void notify(void *data, int32_t what)
{
    outfit_node *self = data;
    member *node = &self->base.base;
    if ((what == Node3D_NOTIFICATION_EXIT_WORLD || what == Object_NOTIFICATION_PREDELETE) && node->simulation)
        refresh(self);
    notify_member(node, &OUTFIT_MEMBER, what);
    if ((what == Node_NOTIFICATION_CHILD_ORDER_CHANGED || what == Node3D_NOTIFICATION_ENTER_WORLD) &&
        node->simulation && !Object_is_queued_for_deletion(node->base.object))
        refresh(self);
    if (is_time_to_poll(node, what, &self->base.bake))
        update_preview(self, what);
    notify_figure_preview(&self->base, what, self->previewed, undress);
}

static const char *suggest(void *data, const char *property)
{
    if (!picks_materials(property) || !Engine_is_editor_hint() ||
        !Node_is_inside_tree(((gd_instance *)data)->object))
        return NULL;
    outfit parts;
    read_outfit(data, &parts);
    const char *names = list_mesh_names(&parts, true);
    free_outfit(&parts);
    return names;
}

static const char *warning(void *data)
{
    const outfit_node *self = data;
    if (bake_error(&self->base.bake))
        return gd_format("The parts cannot be worn: %s.", bake_error(&self->base.bake));
    return self->previewed && gd_count(&self->cloth) && !sunder_part_get_info(self->previewed)->cloth_count
               ? NO_CLOTH
               : NULL;
}

const gd_class OUTFIT_CLASS = {"SunderOutfit3D",
                               "Node3D",
                               sizeof(outfit_node),
                               "Dresses a rigged figure in parts, with cloth.",
                               "Add it inside a rigged scene, and put other rigged scenes below it or in "
                               "[member parts]. They follow the figure's skeleton, "
                               "so its animations move them all. A [SunderCharacter3D] on the same skeleton "
                               "damages the parts with the body.",
                               PROPERTIES,
                               METHODS,
                               CONSTANTS,
                               destroy_figure,
                               notify,
                               changed,
                               warning,
                               .suggestions = suggest};
