// SunderDestructible3D as scripts and the inspector see it.
#include "nodes/destructible.h"

#define BAKED(name, rest) FIELD(destructible, name, rest), PROPERTY_BAKED
#define LIVE(name, rest) FIELD(destructible, name, rest), 0

static const gd_property PROPERTIES[] = {
    {BAKED(material, "String = \"concrete\""), CHOICES(PRESET_NAMES),
     "What it is made of, apart from the surfaces in [member surface_materials]."},
    {BAKED(surface_materials, "Array[SunderMaterial]"), NO_HINT,
     "Other materials for some surfaces. The first that matches a surface applies."},
    {LIVE(interior_material, "Material"), NO_HINT,
     "The look of broken faces of [member material]. Without it, they have the preset's textures, in a "
     "colour that suits the surface."},
    {LIVE(show_cracks, "bool = true"), NO_HINT,
     "Draws fine cracks over the bonds that are worn or broken, before pieces fall."},
    {BAKED(chunk_count, "int = 50"), RANGE("1,2000,1,or_greater,exp"),
     "About how many chunks it breaks into."},
    {BAKED(pattern, "int = 10"), CHOICES(PATTERN_NAMES),
     "How the chunks are laid out; a [enum Pattern]. By default, each material breaks in its own way."},
    {BAKED(seed, "int = 0"), NO_HINT, "Each seed gives other chunks."},
    {BAKED(anchors, "int = 4"), Godot_PROPERTY_HINT_FLAGS, "Left,Right,Bottom,Top,Back,Front",
     "The sides that the ground holds, as flags of [enum Anchor]. The bottom is the side that faces down in "
     "the world, however the node is turned. With none, it is a loose object."},
    {LIVE(join_neighbors, "bool = false"), NO_HINT,
     "Makes one building with the nodes that touch it, have this on too, and enter the tree in the same "
     "frame. One that stands on another loses its anchors on that side."},
    {"preview_explode: float = 0.0", offsetof(destructible, preview_explode), PROPERTY_UNSAVED,
     RANGE("0,2,0.01"), "In the editor, moves the chunks apart."},
    {"preview_gizmo: int = 1", offsetof(destructible, preview_gizmo), PROPERTY_UNSAVED,
     CHOICES("None,Anchors,Bonds,Stress"), "What the editor draws over the node while it is selected."},
    {.declaration = "Fracture"},
    {BAKED(roughness, "float = 0.0"), RANGE("0,1,0.01"), "Bends the broken faces."},
    {BAKED(impact_point, "Vector3 = Vector3(0, 0, 0)"), NO_HINT,
     "The centre of the radial, impact and shards patterns, in the node's space. With zero, the model's "
     "centre."},
    {BAKED(grain, "Vector3 = Vector3(0, 0, 0)"), NO_HINT,
     "The direction of splinters and of wood's fibres. With zero, the longest side of the model or of each "
     "plank."},
    {BAKED(least_size, "float = 0.0"), RANGE("0,1,0.001,or_greater,suffix:m"),
     "A pattern makes no chunks much narrower than this."},
    {BAKED(sliver_fraction, "float = -1.0"), RANGE("-1,1,0.001"),
     "A piece below this fraction of the mean volume joins a neighbour. If it is negative, it suits the "
     "pattern."},
    {BAKED(density_map, "Texture2D"), NO_HINT,
     "A picture over the model's widest face, brighter where chunks are to be smaller."},
    {BAKED(stencil, "Texture2D"), NO_HINT,
     "A picture over the model's widest face whose colours or dark lines mark the chunks, in place of a "
     "pattern."},
    {BAKED(sites, "PackedVector3Array"), NO_HINT,
     "The centres of the chunks, in the node's space, in place of a pattern."},
    {BAKED(slice_point, "Vector3 = Vector3(0, 0, 0)"), NO_HINT,
     "A point on the plane of [member slice_normal]."},
    {BAKED(slice_normal, "Vector3 = Vector3(0, 0, 0)"), NO_HINT,
     "Unless it is zero, one cut along this plane takes the place of a pattern."},
    {BAKED(depth, "int = 1"), RANGE("1,8,1"),
     "The levels of chunks. A hard hit breaks a chunk into those of the next level."},
    {BAKED(children_per_chunk, "int = 8"), RANGE("2,32,1,or_greater"),
     "About how many chunks of the next level each has."},
    {BAKED(max_colliders, "int = 4"), RANGE("1,16,1"), "The most convex shapes for a concave chunk."},
    {BAKED(sheet_thickness, "float = 0.0"), RANGE("0,0.5,0.001,or_greater,suffix:m"),
     "The thickness of a surface that encloses nothing, such as a quad. With 0, 1% of the model's size."},
    {BAKED(crease_angle, "float = 30.0"), RANGE("0,180,1,suffix:°"),
     "In a mesh without normals, edges that bend by more stay hard."},
    {.declaration = "Structure"},
    {LIVE(strength, "float = 1.0"), RANGE("0.01,10,0.01,or_greater,exp"),
     "Multiplies the strength of its bonds. A building has that of its first node."},
    {LIVE(stress, "bool = true"), NO_HINT, "Lets weight and loads break it. Otherwise only hits do."},
    {LIVE(safety_factor, "float = 3.0"), RANGE("0,10,0.1,or_greater"),
     "Bonds are strengthened until they bear this many times the whole object's weight. With 0, it may fall "
     "at once."},
    {BAKED(anchor_depth, "float = 0.0"), RANGE("0,1,0.001,or_greater,suffix:m"),
     "How far from a side the surface is anchored. With 0, 2% of the model's extent."},
    {BAKED(anchor_boxes, "Array"), Godot_PROPERTY_HINT_TYPE_STRING,
     "16:", "The ground also holds the surface inside each [AABB] here, in the node's space."},
    {LIVE(join_gap, "float = 0.02"), RANGE("0.001,0.5,0.001,suffix:m"),
     "How near two nodes must be to join."},
    {LIVE(starts_asleep, "bool = false"), NO_HINT,
     "A loose object does not move until something touches it."},
    {.declaration = "Breaking Further"},
    {LIVE(impact_chunks, "int = 0"), RANGE("0,200,1,or_greater"),
     "A hard hit shatters a chunk into about this many, fine at the point. With 0, a chunk only gets holes."},
    {LIVE(impact_depth, "int = 2"), RANGE("1,8,1"),
     "How often that may happen to one chunk and its children."},
    {LIVE(impact_size, "float = 0.02"), RANGE("0.001,1,0.001,suffix:m"),
     "The least width of those children."},
    STREAMING_PROPERTIES(" Automatically, what is anchored is, and so is a loose object that enters the tree "
                         "together with something anchored or with snow."),
    LAYER_PROPERTIES("The physics layers that it and its pieces are in."),
    {LIVE(debris_profile, "String = \"debris\""), CHOICES(PROFILE_NAMES),
     "Which of Sunder's other bodies its loose pieces collide with."},
    BAKE_PROPERTY(destructible),
    {0}};

static const gd_constant CONSTANTS[] = {
    {"Pattern", "PATTERN_UNIFORM", SUNDER_PATTERN_UNIFORM, "Chunks of about equal size."},
    {"Pattern", "PATTERN_CLUSTERED", SUNDER_PATTERN_CLUSTERED,
     "Small chunks around a few points, and large ones between."},
    {"Pattern", "PATTERN_RADIAL", SUNDER_PATTERN_RADIAL, "Rings and spokes around [member impact_point]."},
    {"Pattern", "PATTERN_SPLINTER", SUNDER_PATTERN_SPLINTER, "Long chunks along [member grain]."},
    {"Pattern", "PATTERN_BRICKS", SUNDER_PATTERN_BRICKS, "Level courses of bricks."},
    {"Pattern", "PATTERN_IMPACT", SUNDER_PATTERN_IMPACT,
     "Fine at [member impact_point], and coarse outside."},
    {"Pattern", "PATTERN_PLANKS", SUNDER_PATTERN_PLANKS,
     "As wood: it parts at its planks, and each splinters along its own grain."},
    {"Pattern", "PATTERN_RUBBLE", SUNDER_PATTERN_RUBBLE,
     "As stone: pieces of many sizes, with jagged cracks and chips."},
    {"Pattern", "PATTERN_COURSES", SUNDER_PATTERN_COURSES, "As brickwork: cracks step along the joints."},
    {"Pattern", "PATTERN_SHARDS", SUNDER_PATTERN_SHARDS,
     "As glass: spokes, broken rings and daggers around [member impact_point]."},
    {"Pattern", "PATTERN_MATERIAL", SUNDER_PATTERN_MATERIAL, "Each material breaks by its own pattern."},
    {"Anchor", "ANCHOR_LEFT", SUNDER_ANCHOR_LEFT, "The side towards -X."},
    {"Anchor", "ANCHOR_RIGHT", SUNDER_ANCHOR_RIGHT, "The side towards +X."},
    {"Anchor", "ANCHOR_BOTTOM", SUNDER_ANCHOR_BOTTOM, "The side that faces down."},
    {"Anchor", "ANCHOR_TOP", SUNDER_ANCHOR_TOP, "The side that faces up."},
    {"Anchor", "ANCHOR_BACK", SUNDER_ANCHOR_BACK, "The side towards -Z."},
    {"Anchor", "ANCHOR_FRONT", SUNDER_ANCHOR_FRONT, "The side towards +Z."},
    {0}};

// Begins a call on the instance. NULL if there is none; its bake has said why.
static sunder_world *begin_instance_call(destructible *self)
{
    sunder_world *world = begin_full_call(&self->base);
    return self->base.id ? world : NULL;
}

// Also NULL on a client.
static sunder_world *begin_damage(destructible *self)
{
    sunder_world *world = begin_server_call(&self->base);
    return self->base.id ? world : NULL;
}

static const gd_value *apply_damage(destructible *self, const sunder_damage *damage)
{
    sunder_world *world = begin_damage(self);
    if (world)
        finish_call(&self->base, sunder_world_damage(main_context(), world, self->base.id, damage));
    return NULL;
}

static const gd_value *damage(void *self, const gd_value *const *arguments)
{
    sunder_damage radial = sunder_damage_default();
    radial.point = gd_to_vector(arguments[0]);
    radial.radius = gd_to_float(arguments[1]);
    radial.force = gd_to_float(arguments[2]) != 0 ? gd_to_float(arguments[2]) : SUNDER_BREAK;
    return apply_damage(self, &radial);
}

static const gd_value *hit(void *self, const gd_value *const *arguments)
{
    sunder_damage impact = sunder_damage_default();
    impact.kind = SUNDER_DAMAGE_IMPACT;
    impact.point = gd_to_vector(arguments[0]);
    impact.impulse = gd_to_vector(arguments[1]);
    return apply_damage(self, &impact);
}

static const gd_value *shatter(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    destructible *self = data;
    sunder_world *world = begin_damage(self);
    if (!world)
        return NULL;
    sunder_damage each = sunder_damage_default();
    each.kind = SUNDER_DAMAGE_CHUNK;
    for (each.chunk = 0; each.chunk < sunder_breakable_get_info(self->asset->object)->chunk_count;
         each.chunk++)
        if (!succeeded(self->base.base.object,
                       sunder_world_damage(main_context(), world, self->base.id, &each)))
            break;
    end_call(self->base.simulation);
    return NULL;
}

static const gd_value *set_load(void *data, const gd_value *const *arguments)
{
    destructible *self = data;
    sunder_world *world = begin_damage(self);
    if (world)
        succeeded(self->base.base.object,
                  sunder_world_set_load(main_context(), world, self->base.id,
                                        (uint64_t)gd_to_int(arguments[0]), gd_to_vector(arguments[1]),
                                        gd_to_vector(arguments[2])));
    return NULL;
}

static const gd_value *reset(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    ((member *)self)->is_reset = true;
    rebuild_building(self);
    return NULL;
}

static const gd_value *store_bake(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    destructible *self = data;
    if (!Node_is_inside_tree(self->base.base.object)) {
        gd_error(NULL, "store_bake() needs the node to be in the scene tree");
        return NULL;
    }
    model from = read_model(self);
    FREE_LIST(from.sources);
    return gd_bool(store_bake_now(&self->base, &FRACTURE_BAKER, from.key, &self->bake));
}

static const gd_value *get_intact(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    return gd_bool(is_intact(self));
}

static const gd_value *get_hash(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    destructible *self = data;
    const sunder_world *world = begin_instance_call(self);
    return gd_int(world ? (int64_t)sunder_world_instance_hash(world, self->base.id) : 0);
}

static const gd_value *get_freed_mass(void *self, const gd_value *const *arguments)
{
    (void)arguments;
    return gd_float(((member *)self)->freed_mass);
}

// Its chunks as the game has placed them, or as the editor has baked them.
static const gd_value *get_chunks(void *data, const gd_value *const *arguments)
{
    (void)arguments;
    destructible *self = data;
    sunder_world *world = self->base.simulation ? begin_instance_call(self) : NULL;
    const sunder_instance_info *info = world ? sunder_world_get_instance(world, self->base.id) : NULL;
    const sunder_breakable *breakable = info ? info->breakable : previewed_breakable(self);
    gd_value *chunks = gd_empty(GD_TYPE(ARRAY));
    const sunder_chunk *chunk;
    for (uint32_t i = 0; breakable && (chunk = sunder_breakable_get_chunk(breakable, i)); i++) {
        transform placed = info ? info->transforms[i] : self->display.frame;
        if (!(placed.scale > 0))
            continue;
        gd_value *entry = gd_empty(GD_TYPE(DICTIONARY));
        gd_keep(GD_AT(entry, "index"), gd_int(i));
        gd_keep(GD_AT(entry, "position"), gd_vector(transform_point(&placed, chunk->centre)));
        gd_keep(GD_AT(entry, "mass"), gd_float(chunk->mass));
        gd_keep(GD_AT(entry, "material"),
                gd_string(sunder_breakable_get_material(breakable, chunk->material)->name));
        Array_append(chunks, entry);
    }
    return chunks;
}

static const gd_method METHODS[] = {
    {"damage(point: Vector3, radius: float, force: float = 0.0)", damage,
     "Weakens the bonds within [param radius] metres of a global point, by a force in newtons on each. With "
     "0, they all break."},
    {"hit(point: Vector3, impulse: Vector3)", hit,
     "Strikes it at a global point with an impulse in newton seconds, as a hammer would."},
    {"shatter()", shatter, "Breaks all its bonds."},
    {"set_load(key: int, force: Vector3, point: Vector3)", set_load,
     "Rests a steady force, in newtons, on the chunk nearest to a global point. It replaces the load with "
     "the same [param key], which is not 0."},
    {"reset()", reset,
     "Makes it whole again, with the building that it is part of, and reads its meshes again. Call it as the "
     "node enters the tree to drop the damage that it would come back with."},
    {"store_bake() -> bool", store_bake,
     "Fills in [member bake] at once, for a script that makes and saves scenes. The editor does this by "
     "itself."},
    {"is_intact() -> bool", get_intact, "Returns whether nothing of it has cracked or come loose."},
    {"get_freed_mass() -> float", get_freed_mass,
     "Returns the kilograms of it that have lost their anchors."},
    {"get_damage_hash() -> int", get_hash,
     "Returns a hash of what is broken in it and all that it is joined to. It is the same on peers that "
     "agree."},
    {"get_chunks() -> Array", get_chunks,
     "Returns a dictionary for each baked chunk that is not split or gone, with its [code]index[/code], "
     "global [code]position[/code], [code]mass[/code] and [code]material[/code]."},
    {"get_preview_lines(with_stress: bool) -> Dictionary", describe_bonds,
     "In the editor, returns the lines of its [code]anchors[/code] and [code]bonds[/code], and each bond's "
     "[code]usage[/code] of its strength."},
    EVENT_SIGNALS,
    {0}};

static void changed(void *data, const gd_property *property)
{
    destructible *self = data;
    for (uint32_t i = 0; i < gd_count(&self->surface_materials); i++) {
        material_resource *material =
            gd_instance_of(gd_to_object(gd_item(&self->surface_materials, i)), &MATERIAL_CLASS);
        if (material)
            material->user = gd_id(self->base.base.object);
    }
    if (Engine_is_editor_hint()) {
        if (!(property->flags & (PROPERTY_UNSAVED | PROPERTY_BAKED)))
            show_meshes(self);
        if (property->flags & PROPERTY_UNSAVED)
            draw_preview(self);
        Node3D_update_gizmos(self->base.base.object);
    } else if (!update_layers(&self->base, property) &&
               !(property->flags & (PROPERTY_UNSAVED | PROPERTY_HIDDEN)) && is_intact(self)) {
        rebuild_building(self);
    }
}

static bool is_neither(const void *value, const void *first, const void *second, size_t size)
{
    return memcmp(value, first, size) != 0 && memcmp(value, second, size) != 0;
}

// A MultiplayerSynchronizer gives a client the same position or rotation again and again. If each built a
// loose object again, the server's damage would never reach it.
static bool has_been_moved(const destructible *self)
{
    if (!(self->base.id || self->plan) || self->carrier)
        return false;
    const affine now = global_transform(self->base.base.object), *known = &self->built_at;
    const affine *given = is_client(self->base.simulation) && !is_anchored(self) ? &self->placed_at : known;
    return is_neither(&now.offset, &known->offset, &given->offset, sizeof now.offset) ||
           is_neither(&now.linear, &known->linear, &given->linear, sizeof now.linear);
}

static void notify(void *data, int32_t what)
{
    destructible *self = data;
    notify_member(&self->base, &DESTRUCTIBLE_MEMBER, what);
    if (what == Node_NOTIFICATION_ENTER_TREE)
        Node3D_set_notify_transform(self->base.base.object, true);
    if (what == Node3D_NOTIFICATION_TRANSFORM_CHANGED && has_been_moved(self) && is_intact(self))
        rebuild_building(self);
    if (what == Node3D_NOTIFICATION_TRANSFORM_CHANGED && self->preview)
        draw_preview(self);
    if (what == Node_NOTIFICATION_CHILD_ORDER_CHANGED && !self->base.id)
        rebuild_member(&self->base);
    if (is_time_to_poll(&self->base, what, &self->bake))
        update_preview(self, what);
    if (what == Node_NOTIFICATION_EXIT_TREE)
        show_meshes(self);
}

static void destroy(void *data)
{
    destructible *self = data;
    free_preview(self);
    release_bake_state(&self->bake);
    gd_keep(&self->outer_materials, NULL);
    FREE_LIST(self->display.replaced);
    FREE_LIST(self->display.mesh_spaces);
}

static const char *warning(void *data)
{
    const destructible *self = data;
    if (bake_error(&self->bake))
        return gd_format("It cannot be broken: %s.", bake_error(&self->bake));
    const sunder_breakable *breakable = previewed_breakable(self);
    const sunder_bond *bond;
    for (uint32_t i = 0; breakable && (bond = sunder_breakable_get_bond(breakable, i)); i++)
        if (bond->b == SUNDER_GROUND)
            return NULL;
    return breakable && (self->anchors || gd_count(&self->anchor_boxes))
               ? "No surface lies where its anchors are, so it will fall. Raise Anchor Depth or move the "
                 "anchor boxes, or clear Anchors for a loose object."
               : NULL;
}

const gd_class DESTRUCTIBLE_CLASS = {"SunderDestructible3D",
                                     "Node3D",
                                     sizeof(destructible),
                                     "Makes the meshes below it breakable.",
                                     "Put [MeshInstance3D] nodes, CSG shapes or an imported model below it. "
                                     "They become solid, and break when bodies, vehicles, "
                                     "bullets or explosions hit them hard enough, or under their own weight. "
                                     "The pieces are bodies in the game's physics space, "
                                     "and rays and areas report this node for them.\n\nBelow an "
                                     "[AnimatableBody3D] or a [RigidBody3D], it is anchored to that body. "
                                     "While it is intact, moving it or changing a property builds it again.",
                                     PROPERTIES,
                                     METHODS,
                                     CONSTANTS,
                                     destroy,
                                     notify,
                                     changed,
                                     .warning = warning};
