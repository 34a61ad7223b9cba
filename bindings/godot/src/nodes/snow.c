// SunderSnow3D: a field of snow, sand or mud, or a cover of it on meshes.
#include "meshes/snow_display.h"
#include "nodes/destructible.h"

// Microseconds in each frame for building the meshes of tracks.
#define MESH_BUDGET 2000

// The most samples of a height map along one side.
#define MAX_HEIGHT_SAMPLES 257

// In metres: the thickness of the ground under a level field, and how far get_depth() looks.
#define GROUND_THICKNESS 1
#define SAMPLE_REACH 100

typedef struct snow_node {
    member base;
    gd_value substance, height_map, material;
    gd_vector2 size;
    double depth, texel, height_scale, max_slope;
    bool ground;

    snow_display display;
    uint64_t ground_body;
    transform frame;
    bool has_moved;
    uint64_t standing_key; // Of the destructible that it covers, when it was laid.
    sunder_snow *preview;  // In the editor.
    bake_state polling;
} snow_node;

#define SETTING(name, rest) FIELD(snow_node, name, rest), PROPERTY_BAKED

static const gd_property PROPERTIES[] = {
    {SETTING(substance, "String = \"snow\""), CHOICES("snow,sand,mud"),
     "What lies here. Each packs, piles up and bears weight in its own way."},
    {"snow_depth: float = 0.2", offsetof(snow_node, depth), PROPERTY_BAKED,
     RANGE("0.01,1,0.01,or_greater,suffix:m"), "How deep it lies, above the node or its meshes."},
    {SETTING(texel, "float = 0.03"), RANGE("0.005,0.2,0.001,or_greater,suffix:m"),
     "The size of the finest detail in a track."},
    {FIELD(snow_node, material, "Material"), 0, NO_HINT,
     "Without one, [code]snow.gdshader[/code] draws it. A vertex's red is how packed it is, and its green is "
     "its depth over twice [member snow_depth]."},
    {.declaration = "Field"},
    {SETTING(size, "Vector2 = Vector2(16, 16)"), Godot_PROPERTY_HINT_NONE, "suffix:m",
     "The field's extent along X and Z."},
    {SETTING(height_map, "Texture2D"), NO_HINT, "The ground under the field, from its red channel."},
    {SETTING(height_scale, "float = 1.0"), RANGE("0,100,0.01,or_greater,suffix:m"),
     "The height of white in [member height_map]."},
    {SETTING(ground, "bool = true"), NO_HINT,
     "Adds solid ground under the field. Turn it off if the level has its own."},
    LAYER_PROPERTIES("The physics layers that the ground is in."),
    {.declaration = "Cover"},
    {SETTING(max_slope, "float = 60.0"), RANGE("1,180,1,suffix:°"),
     "On meshes, it thins out as faces near this slope. With 180, it covers every face."},
    STREAMING_PROPERTIES(" Automatically, it has the tracks that it had."),
    {0}};

// The meshes below the node, or else its parent if that is a mesh.
static transform read_cover(const snow_node *self, source_list *sources)
{
    gd_object *node = self->base.base.object, *parent = Node_get_parent(node);
    transform frame = upright_frame(global_transform(node));
    affine from_world = affine_inverse(affine_from_transform(&frame));
    collect_sources(node, affine_mul(from_world, global_transform(node)), sources);
    remove_omitted(node, sources, NULL);
    if (!sources->count && gd_is(parent, "MeshInstance3D") && MeshInstance3D_get_mesh(parent))
        APPEND(*sources, (source){parent, MeshInstance3D_get_mesh(parent),
                                  affine_mul(from_world, global_transform(parent))});
    return frame;
}

// The destructible whose meshes it covers, or NULL.
static const destructible *find_carrier(const snow_node *self)
{
    for (gd_object *node = self->base.base.object; node; node = Node_get_parent(node))
        if (gd_instance_of(node, &DESTRUCTIBLE_CLASS))
            return gd_instance_of(node, &DESTRUCTIBLE_CLASS);
    return NULL;
}

// What still stands of the sources, as temporary meshes.
static sunder_mesh *read_standing_cover(const snow_node *self, const source_list *sources, uint32_t *count)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < sources->count; i++)
        bounds = box_union(bounds, source_bounds(&sources->items[i]));
    return read_standing_meshes(find_carrier(self), affine_inverse(affine_from_transform(&self->frame)),
                                box_expand(bounds, self->texel), count);
}

static void describe_field(const snow_node *self, sunder_surface_desc *desc)
{
    affine placed = global_transform(self->base.base.object);
    desc->size_x = maximum(self->size.x * length(placed.linear.x), self->texel);
    desc->size_z = maximum(self->size.y * length(placed.linear.z), self->texel);
    gd_object *image = read_texture(gd_to_object(&self->height_map), Image_FORMAT_RF);
    if (!image || !is_positive(desc->size_x * desc->size_z))
        return;
    double longest = maximum(desc->size_x, desc->size_z);
    desc->height_spacing =
        longest / (clamp(maximum((double)Image_get_width(image), (double)Image_get_height(image)), 2,
                         MAX_HEIGHT_SAMPLES) -
                   1);
    desc->height_columns = (uint32_t)ceil(desc->size_x / desc->height_spacing - 1e-6) + 1;
    desc->height_rows = (uint32_t)ceil(desc->size_z / desc->height_spacing - 1e-6) + 1;
    Image_resize(image, desc->height_columns, desc->height_rows, Image_INTERPOLATE_BILINEAR);
    float *heights = gd_data(Image_get_data(image));
    for (uint32_t i = 0; i < desc->height_columns * desc->height_rows; i++)
        heights[i] *= clamp_to_float(self->height_scale * length(placed.linear.y));
    desc->heights = heights;
}

static void add_ground(snow_node *self, const sunder_surface_desc *desc)
{
    gd_object *body = gd_new("StaticBody3D"), *collider = gd_new("CollisionShape3D"),
              *shape = gd_new(desc->heights ? "HeightMapShape3D" : "BoxShape3D");
    affine placed = desc->heights ? affine_scaling(desc->height_spacing) : AFFINE_IDENTITY;
    if (desc->heights) {
        gd_value *packed = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY),
                                     (size_t)desc->height_columns * desc->height_rows, desc->heights);
        float *heights = gd_data(packed);
        for (uint32_t i = 0; i < desc->height_columns * desc->height_rows; i++)
            heights[i] /= (float)desc->height_spacing;
        HeightMapShape3D_set_map_width(shape, desc->height_columns);
        HeightMapShape3D_set_map_depth(shape, desc->height_rows);
        HeightMapShape3D_set_map_data(shape, packed);
    } else {
        BoxShape3D_set_size(shape, to_vec3((dvec3){desc->size_x, GROUND_THICKNESS, desc->size_z}));
        placed.offset.y = -GROUND_THICKNESS / 2.0;
    }
    CollisionShape3D_set_shape(collider, shape);
    Node3D_set_transform(collider, to_godot(placed));
    Node3D_set_transform(body, to_godot(self->display.placement));
    CollisionObject3D_set_collision_layer(body, self->base.collision_layer);
    CollisionObject3D_set_collision_mask(body, self->base.collision_mask);
    Node_add_child(body, collider, false, Node_INTERNAL_MODE_DISABLED);
    Node_add_child(self->base.base.object, body, false, Node_INTERNAL_MODE_BACK);
    self->ground_body = gd_id(body);
}

static gd_object *default_material(const sunder_substance *substance)
{
    gd_object *material = gd_new("ShaderMaterial");
    gd_color color = color_to_godot(substance->color, 1);
    ShaderMaterial_set_shader(material, ResourceLoader_load(ADDON_FOLDER "shaders/snow.gdshader", "",
                                                            ResourceLoader_CACHE_MODE_REUSE));
    ShaderMaterial_set_shader_parameter(material, "color", gd_box(GD_TYPE(COLOR), &color));
    ShaderMaterial_set_shader_parameter(material, "sparkle", gd_float(substance->sparkle));
    return material;
}

// With 0, it gets one from its shape and place. That suits a cover whose shape changes as its carrier breaks.
static uint64_t surface_key(const snow_node *self)
{
    const member *node = &self->base;
    if (!node->simulation || node->unnamed_node || find_carrier(self))
        return 0;
    // A node may have been renamed to make way for this one.
    FOR_MEMBERS(next, node->simulation)
    if (next != node && next->key == node->key && !next->is_pending)
        return 0;
    return node->key;
}

static sunder_result add_surface_to(snow_node *self, sunder_snow *snow)
{
    sunder_substance substance;
    TRY(sunder_substance_preset(main_context(), gd_to_text(&self->substance), &substance));
    sunder_surface_desc desc = sunder_surface_desc_default();
    source_list sources = {0};
    desc.transform = self->frame = read_cover(self, &sources);
    desc.substance = &substance;
    desc.depth = self->depth;
    desc.texel = self->texel;
    desc.key = surface_key(self);
    self->display.is_terrain = !sources.count;
    self->standing_key = sources.count && find_carrier(self) ? standing_key(find_carrier(self)) : 0;
    if (sources.count) {
        desc.meshes = self->standing_key ? read_standing_cover(self, &sources, &desc.mesh_count)
                                         : read_meshes(&sources, &desc.mesh_count);
        desc.max_slope = self->max_slope * PI / 180;
    } else {
        describe_field(self, &desc);
    }
    FREE_LIST(sources);
    if (!self->display.is_terrain && !desc.mesh_count)
        return sunder_context_fail(
            main_context(), SUNDER_INVALID_ARGUMENT,
            "its meshes have no triangles. Give them a mesh, or remove them for a field");
    TRY(sunder_snow_add_surface(main_context(), snow, &desc, &self->display.surface));
    self->display.parent = gd_id(self->base.base.object);
    self->display.placement = affine_mul(affine_inverse(global_transform(self->base.base.object)),
                                         affine_from_transform(&self->frame));
    gd_keep(&self->display.material,
            gd_to_object(&self->material) ? &self->material : gd_from_object(default_material(&substance)));
    if (self->display.is_terrain && self->ground && self->base.simulation)
        add_ground(self, &desc);
    update_snow_display(&self->display, 0);
    return SUNDER_OK;
}

static void name_snow(member *node)
{
    choose_key(node);
    node->simulation->is_adding_scenery |= node->has_entered;
}

static void stream_tracks_out(member *node)
{
    const snow_node *self = (snow_node *)node;
    const sunder_surface *surface = self->display.surface;
    if (!surface || is_client(node->simulation) || node->keeps_damage == KEEPS_NEVER)
        return;
    size_t size = sunder_surface_snapshot_size(surface, (sunder_rect){0});
    streamed_state state = {gd_packed(GD_TYPE(PACKED_BYTE_ARRAY), size, NULL), self->frame.position,
                            &node->key, &node->freed_mass, 1};
    if (succeeded(node->base.object, sunder_surface_save(main_context(), surface, (sunder_rect){0},
                                                         gd_data(state.snapshot), size)))
        store_streamed(node, &state);
}

// A snapshot of another surface is refused, and the snow stays smooth.
static void stream_tracks_in(member *node)
{
    const snow_node *self = (snow_node *)node;
    streamed_state state;
    if (self->display.surface && !node->is_reset && node->keeps_damage != KEEPS_NEVER &&
        find_streamed(node->simulation, node->key, &state) && is_same_place(&state, self->frame.position))
        sunder_surface_restore(main_context(), self->display.surface, gd_data(state.snapshot),
                               gd_count(state.snapshot));
    forget_streamed(node->simulation, node->key);
    node->is_reset = false;
}

static void shift_snow(member *node, dvec3 offset)
{
    snow_node *self = (snow_node *)node;
    self->frame.position = sub(self->frame.position, offset);
}

static void build(member *node)
{
    snow_node *self = (snow_node *)node;
    sunder_result result = add_surface_to(self, node->simulation->snow);
    // A ruin may have no face left that snow lies on.
    if (!self->standing_key)
        succeeded(node->base.object, result);
    stream_tracks_in(node);
}

static void remove_surface(member *node)
{
    snow_node *self = (snow_node *)node;
    clear_snow_display(&self->display);
    sunder_surface_destroy(self->display.surface);
    sunder_snow_destroy(self->preview);
    gd_object *ground = gd_find(self->ground_body);
    if (ground) {
        CollisionObject3D_set_collision_layer(ground, 0);
        Node_queue_free(ground);
    }
    self->display.surface = NULL, self->preview = NULL, self->ground_body = 0;
}

// A cover on a destructible is laid again on what stands of that, at most once in so many physics frames.
#define FRAMES_BETWEEN_COVERS 4

static void follow_node(member *node)
{
    snow_node *self = (snow_node *)node;
    const destructible *carrier = self->display.is_terrain ? NULL : find_carrier(self);
    if (carrier && Engine_get_physics_frames() % FRAMES_BETWEEN_COVERS == 0 &&
        standing_key(carrier) != self->standing_key) {
        remove_surface(node);
        build(node);
    }
    transform now = rigid_part(affine_mul(global_transform(node->base.object), self->display.placement));
    if (self->display.surface && self->has_moved)
        succeeded(node->base.object, sunder_surface_move(main_context(), self->display.surface, &now));
    self->has_moved = false;
}

static void draw(member *node)
{
    if (((snow_node *)node)->display.surface)
        update_snow_display(&((snow_node *)node)->display, MESH_BUDGET);
}

static const member_type SNOW_MEMBER = {.name = name_snow,
                                        .stream_out = stream_tracks_out,
                                        .shift = shift_snow,
                                        .build = build,
                                        .remove = remove_surface,
                                        .before_step = follow_node,
                                        .draw = draw};

static void update_snow_preview(snow_node *self)
{
    source_list sources = {0};
    read_cover(self, &sources);
    gd_object *node = self->base.base.object;
    matrix axes = global_transform(node).linear;
    const sunder_vec3 size =
        to_vec3(round_vector(scale((dvec3){length(axes.x), length(axes.y), length(axes.z)}, 1e3)));
    uint64_t key =
        hash_bytes(hash_settings(gd_id(gd_to_object(&self->material)) + 1, node), &size, sizeof size);
    for (const source *next = sources.items; next < sources.items + sources.count; next++) {
        affine placed = round_affine(next->placement);
        key = hash_value(hash_bytes(key, &placed, sizeof placed), gd_from_object(next->mesh));
    }
    FREE_LIST(sources);
    if (key == self->polling.finished_key)
        return;
    self->polling.finished_key = key;
    remove_surface(&self->base);
    bool is_shown = sunder_snow_create(main_context(), &self->preview) == SUNDER_OK &&
                    add_surface_to(self, self->preview) == SUNDER_OK;
    gd_keep(&self->polling.error, is_shown ? NULL : gd_string(sunder_error_message(main_context())));
    Node_update_configuration_warnings(node);
}

static sunder_snow_sample sample_at(member *node, const gd_value *point)
{
    sunder_snow_sample sample = {.point = gd_to_vector(point)};
    if (begin_call(node))
        sunder_snow_get_sample(node->simulation->snow, sample.point, SAMPLE_REACH, &sample);
    return sample;
}

static const gd_value *get_depth(void *self, const gd_value *const *arguments)
{
    return gd_float(sample_at(self, arguments[0]).depth);
}

static const gd_value *get_top(void *self, const gd_value *const *arguments)
{
    return gd_vector(sample_at(self, arguments[0]).point);
}

static const gd_value *get_compaction(void *self, const gd_value *const *arguments)
{
    return gd_float(sample_at(self, arguments[0]).compaction);
}

static const gd_value *reset(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    ((member *)self)->is_reset = true;
    rebuild_member(self);
    return NULL;
}

static const gd_method METHODS[] = {
    {"get_depth(point: Vector3) -> float", get_depth,
     "Returns how many metres of snow are left over, under or around a global point; 0 where there is none."},
    {"get_top(point: Vector3) -> Vector3", get_top,
     "Returns the point on top of that snow, or [param point] itself."},
    {"get_compaction(point: Vector3) -> float", get_compaction,
     "Returns how packed that snow is, from 0 to 1."},
    {"reset()", reset, "Erases its tracks, and reads its meshes again."},
    {0}};

static void changed(void *self, const gd_property *property)
{
    if (property->offset != offsetof(member, keeps_damage))
        rebuild_member(self);
}

static void notify(void *data, int32_t what)
{
    snow_node *self = data;
    notify_member(data, &SNOW_MEMBER, what);
    if (what == Node_NOTIFICATION_ENTER_TREE)
        Node3D_set_notify_transform(self->base.base.object, true);
    self->has_moved |= what == Node3D_NOTIFICATION_TRANSFORM_CHANGED;
    if (is_time_to_poll(data, what, &self->polling))
        update_snow_preview(self);
    if (what == Node_NOTIFICATION_EXIT_TREE && Engine_is_editor_hint()) {
        remove_surface(data);
        release_bake_state(&self->polling);
    }
}

static const char *warning(void *data)
{
    const char *error = bake_error(&((snow_node *)data)->polling);
    return error ? gd_format("There is no snow: %s.", error) : NULL;
}

const gd_class SNOW_CLASS = {"SunderSnow3D",
                             "Node3D",
                             sizeof(snow_node),
                             "Snow, sand or mud that keeps tracks.",
                             "By itself it is a field, which is level or lies over a height map. With meshes "
                             "below it, or as the child of a [MeshInstance3D], it covers "
                             "those. Debris, limbs and each [SunderCharacter3D] mark it by themselves; give "
                             "anything else a [SunderDeformer3D]. Changing a property erases its tracks.",
                             PROPERTIES,
                             METHODS,
                             .notify = notify,
                             .changed = changed,
                             .warning = warning};
