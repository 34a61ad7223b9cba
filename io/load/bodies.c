// Edits the bodies, shapes and joint limits of a physics asset as a config says. docs/characters.md has the
// keys.
#include "load/bodies.h"

typedef struct body_editor {
    sunder_context *context;
    pool *scratch;
    sunder_part *part;
    const sunder_skeleton *skeleton;
    sunder_physics_asset_desc desc; // Its arrays are copies.
    bool needs_joining;
} body_editor;

typedef sunder_result body_edit(body_editor *editor, json_t *json, uint32_t bone);

// What a new shape is fitted to: the corners of a body's shapes, or of their boxes, in its frame.
typedef struct body_outline {
    sunder_vec3 *points;
    uint32_t count;
    box bounds;
} body_outline;

static sunder_result outline_body(pool *scratch, const sunder_bone_body *body, body_outline *outline)
{
    size_t most = 1;
    for (uint32_t i = 0; i < body->shape_count; i++)
        most += body->shapes[i].point_count + 8;
    *outline = (body_outline){.bounds = body->shape_count ? empty_box() : (box){splat(-0.05), splat(0.05)}};
    TRY(ALLOCATE(scratch, outline->points, most));
    for (uint32_t i = 0; i < body->shape_count; i++) {
        const sunder_bone_shape *shape = &body->shapes[i];
        dvec3 half =
            shape->kind == SUNDER_SHAPE_BOX
                ? to_dvec3(shape->half_extents)
                : add(splat(shape->radius),
                      (dvec3){0, shape->kind == SUNDER_SHAPE_CAPSULE ? shape->half_extents.y : 0, 0});
        for (uint32_t k = 0; k < (shape->kind == SUNDER_SHAPE_HULL ? shape->point_count : 8); k++) {
            dvec3 point = shape->kind == SUNDER_SHAPE_HULL
                              ? to_dvec3(shape->points[k])
                              : mul(half, (dvec3){k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1});
            point = add(to_dvec3(shape->position), rotate(shape->rotation, point));
            outline->points[outline->count++] = to_vec3(point);
            outline->bounds = box_including(outline->bounds, point);
        }
    }
    return SUNDER_OK;
}

// Reads a hull's points, or takes those of the outline about its centre, and scales them.
static sunder_result read_hull_points(const body_editor *editor, const json_t *json,
                                      const body_outline *outline, sunder_bone_shape *shape)
{
    const json_t *given = json_object_get(json, "points");
    sunder_vec3 *points;
    shape->point_count = given ? (uint32_t)json_array_size(given) : outline->count;
    CHECK(editor->context, shape->point_count >= 4, "a hull needs 4 or more \"points\"");
    TRY(ALLOCATE(editor->scratch, points, shape->point_count));
    for (uint32_t i = 0; i < shape->point_count; i++)
        points[i] = to_vec3(scale(given ? vector_at(json_array_get(given, i), 0)
                                        : sub(to_dvec3(outline->points[i]), box_centre(outline->bounds)),
                                  get_number(json, "scale", 1)));
    shape->points = points;
    return SUNDER_OK;
}

// A size or a place that is not given fits the outline.
static sunder_result read_body_shape(const body_editor *editor, json_t *json, const body_outline *outline,
                                     sunder_bone_shape *shape)
{
    static const struct {
        const char *key;
        unsigned kinds;
    } SIZES[] = {{"radius", 1 << SUNDER_SHAPE_SPHERE | 1 << SUNDER_SHAPE_CAPSULE},
                 {"length", 1 << SUNDER_SHAPE_CAPSULE},
                 {"size", 1 << SUNDER_SHAPE_BOX},
                 {"points", 1 << SUNDER_SHAPE_HULL},
                 {"scale", 1 << SUNDER_SHAPE_HULL}};
    TRY(sio_check_object(editor->context, NULL, json, IN_SHAPE));
    CHECK(editor->context, json_object_get(json, "shape"), "it needs a \"shape\"");
    uint32_t kind = get_choice(json, "shape");
    for (size_t i = 0; i < COUNT_OF(SIZES); i++)
        CHECK(editor->context, SIZES[i].kinds >> kind & 1 || !json_object_get(json, SIZES[i].key),
              "a %s has no \"%s\"", get_string(json, "shape"), SIZES[i].key);
    dvec3 size = json_object_get(json, "size") ? get_vector(json, "size") : box_extent(outline->bounds),
          degrees = splat(0);
    double longest = max_component(size), sum = size.x + size.y + size.z;
    if (kind == SUNDER_SHAPE_CAPSULE && size.y < longest)
        degrees = size.x == longest ? (dvec3){0, 0, 90} : (dvec3){90, 0, 0};
    *shape = (sunder_bone_shape){kind, .rotation = quat_from_euler_degrees(json_object_get(json, "degrees")
                                                                               ? get_vector(json, "degrees")
                                                                               : degrees)};
    shape->position = to_vec3(json_object_get(json, "position") || json_object_get(json, "points")
                                  ? get_vector(json, "position")
                                  : box_centre(outline->bounds));
    if (kind == SUNDER_SHAPE_HULL)
        return read_hull_points(editor, json, outline, shape);
    if (kind == SUNDER_SHAPE_BOX)
        shape->half_extents = to_vec3(scale(size, 0.5));
    else
        shape->radius =
            (float)get_number(json, "radius", kind == SUNDER_SHAPE_SPHERE ? sum / 6 : (sum - longest) / 4);
    // Engines need a capsule to have some straight part.
    if (kind == SUNDER_SHAPE_CAPSULE)
        shape->half_extents.y =
            (float)maximum(get_number(json, "length", longest) / 2 - shape->radius, 0.01 * shape->radius);
    return SUNDER_OK;
}

// Renumbers two bodies for the removal of one. Returns false if it is one of them.
static bool outlives_body(uint32_t pair[2], uint32_t removed)
{
    bool outlives = pair[0] != removed && pair[1] != removed;
    pair[0] -= pair[0] > removed;
    pair[1] -= pair[1] > removed;
    return outlives;
}

static void remove_body(sunder_physics_asset_desc *desc, uint32_t index)
{
    sunder_bone_constraint *constraints = (sunder_bone_constraint *)desc->constraints;
    sunder_body_pair *pairs = (sunder_body_pair *)desc->ignored_pairs;
    uint32_t constraint_count = 0, pair_count = 0;
    memmove((sunder_bone_body *)desc->bodies + index, desc->bodies + index + 1,
            (--desc->body_count - index) * sizeof *desc->bodies);
    for (uint32_t i = 0; i < desc->constraint_count; i++)
        if (outlives_body(constraints[i].bodies, index))
            constraints[constraint_count++] = constraints[i];
    for (uint32_t i = 0; i < desc->ignored_pair_count; i++)
        if (outlives_body(pairs[i].bodies, index))
            pairs[pair_count++] = pairs[i];
    desc->constraint_count = constraint_count;
    desc->ignored_pair_count = pair_count;
}

static sunder_result edit_body(body_editor *editor, json_t *json, uint32_t bone)
{
    json_t *list = json_object_get(json, "shapes"), *item;
    uint32_t index = sio_find_body_on_bone(&editor->desc, editor->skeleton, bone);
    sunder_bone_body *body = (sunder_bone_body *)&editor->desc.bodies[index];
    CHECK(editor->context, !list || json_is_array(list), "shapes: it must be a list");
    if (index == editor->desc.body_count) {
        CHECK(editor->context, list, "bone \"%s\" has no body; give it \"shapes\"", get_string(json, "bone"));
        if (!json_array_size(list))
            return SUNDER_OK;
        *body = (sunder_bone_body){sunder_skeleton_get_info(editor->skeleton)->bones[bone].name, .mass = 1,
                                   .friction = 0.8f};
        editor->desc.body_count++;
        editor->needs_joining = true;
    }
    get_floats(json, "mass", &body->mass);
    get_floats(json, "friction", &body->friction);
    get_floats(json, "restitution", &body->restitution);
    if (!list)
        return SUNDER_OK;
    body_outline outline;
    sunder_bone_shape *shapes;
    size_t i;
    TRY(outline_body(editor->scratch, body, &outline));
    TRY(ALLOCATE(editor->scratch, shapes, json_array_size(list) + 1));
    json_array_foreach (list, i, item)
        TRY(prefix_error(editor->context, LABEL("shapes: item %zu", i + 1),
                         read_body_shape(editor, item, &outline, &shapes[i])));
    body->shapes = shapes;
    body->shape_count = (uint32_t)json_array_size(list);
    if (!body->shape_count)
        remove_body(&editor->desc, index);
    editor->needs_joining |= !json_array_size(list);
    return SUNDER_OK;
}

static sunder_result edit_limits(body_editor *editor, json_t *json, uint32_t bone)
{
    uint32_t body = sio_find_body_on_bone(&editor->desc, editor->skeleton, bone),
             index = sio_find_constraint_of_body(&editor->desc, body);
    sunder_bone_constraint *constraint = (sunder_bone_constraint *)&editor->desc.constraints[index];
    float *const lowest[] = {&constraint->lowest.x, &constraint->lowest.y, &constraint->lowest.z},
                 *const highest[] = {&constraint->highest.x, &constraint->highest.y, &constraint->highest.z};
    for (size_t axis = 0; axis < COUNT_OF(lowest); axis++) {
        if (!json_object_get(json, SIO_JOINT_AXES[axis]))
            continue;
        dvec3 range = get_vector(json, SIO_JOINT_AXES[axis]);
        CHECK(editor->context, index < editor->desc.constraint_count, "%s: bone \"%s\" hangs on no joint",
              SIO_JOINT_AXES[axis], get_string(json, "bone"));
        CHECK(editor->context, range.x <= range.y, "%s: give the lower limit first", SIO_JOINT_AXES[axis]);
        *lowest[axis] = (float)(range.x * DEGREE);
        *highest[axis] = (float)(range.y * DEGREE);
    }
    return SUNDER_OK;
}

// Whether an item says just what a written config says of the bone's body. Applying it would only round the
// body's numbers.
static sunder_result is_body_as_described(const body_editor *editor, const json_t *json, uint32_t bone,
                                          bool *is_same)
{
    const size_t flags = JSON_SORT_KEYS | JSON_REAL_PRECISION(CONFIG_DIGITS);
    uint32_t index = sio_find_body_on_bone(&editor->desc, editor->skeleton, bone);
    *is_same = false;
    if (index == editor->desc.body_count)
        return SUNDER_OK;
    json_t *described = sio_describe_body(&editor->desc, index);
    char *present = json_dumps(described, flags), *wanted = json_dumps(json, flags);
    sunder_result result = ALLOCATED(present && wanted ? present : NULL);
    *is_same = present && wanted && strcmp(present, wanted) == 0;
    json_decref(described);
    free(present);
    free(wanted);
    return result;
}

static sunder_result edit_listed_body(body_editor *editor, json_t *json, body_edit *edit)
{
    const sunder_skeleton_info *skeleton = sunder_skeleton_get_info(editor->skeleton);
    TRY(sio_check_object(editor->context, NULL, json, IN_BODY));
    name_search search = {.wanted = get_string(json, "bone")};
    CHECK(editor->context, *search.wanted, "it needs a \"bone\"");
    uint32_t bone = sunder_skeleton_find(editor->skeleton, search.wanted);
    for (uint32_t i = 0; bone == SUNDER_NONE && i < skeleton->bone_count; i++)
        sio_match_name(&search, skeleton->bones[i].name);
    CHECK(editor->context, bone != SUNDER_NONE, "no bone \"%.200s\"%s", search.wanted,
          sio_format_hint(&search));
    bool is_same;
    TRY(is_body_as_described(editor, json, bone, &is_same));
    return is_same ? SUNDER_OK : edit(editor, json, bone);
}

// Copies an array with room for `extra` more items.
static sunder_result copy_with_room(pool *scratch, void *pointer, size_t count, size_t extra, size_t size)
{
    void *source, *copy = sio_allocate(scratch, count + extra, size);
    TRY(ALLOCATED(copy));
    memcpy(&source, pointer, sizeof source);
    if (count)
        memcpy(copy, source, count * size);
    memcpy(pointer, &copy, sizeof copy);
    return SUNDER_OK;
}

// Applies one kind of edit to each listed body of an asset, and gives the part the result.
static sunder_result edit_each_body(body_editor *editor, json_t *list, const sunder_physics_asset *source,
                                    body_edit *edit)
{
    sunder_physics_asset_desc *desc = &editor->desc;
    json_t *json;
    size_t i;
    *desc = *sunder_physics_asset_get_desc(source);
    TRY(copy_with_room(editor->scratch, (void *)&desc->bodies, desc->body_count, json_array_size(list),
                       sizeof *desc->bodies));
    TRY(copy_with_room(editor->scratch, (void *)&desc->constraints, desc->constraint_count, 1,
                       sizeof *desc->constraints));
    TRY(copy_with_room(editor->scratch, (void *)&desc->ignored_pairs, desc->ignored_pair_count, 1,
                       sizeof *desc->ignored_pairs));
    json_array_foreach (list, i, json)
        TRY(prefix_error(editor->context, LABEL("item %zu", i + 1), edit_listed_body(editor, json, edit)));
    sunder_physics_asset *edited;
    TRY(sunder_physics_asset_create(editor->context, desc, &edited));
    sunder_result result = sunder_part_set_physics(editor->context, editor->part, edited);
    sunder_physics_asset_destroy(edited);
    return result;
}

sunder_result sio_edit_bodies(sunder_context *context, pool *scratch, json_t *list,
                              const sunder_physics_asset *original, sunder_part *part)
{
    body_editor editor = {context, scratch, part, .skeleton = sunder_part_get_info(part)->skeleton};
    CHECK(context, json_is_array(list), "it must be a list");
    TRY(edit_each_body(&editor, list, original, edit_body));
    TRY(editor.needs_joining ? sunder_part_join_physics(context, part) : SUNDER_OK);
    return edit_each_body(&editor, list, sunder_part_get_info(part)->physics, edit_limits);
}
