// The Bodies page: the selected bone's rigid body, with its shapes and the limits of its joint.
#include "sandbox/form.h"

#define RADIANS_PER_DEGREE (PI / 180)
#define ARC_STEPS 12

static const char *const LIMIT_KEYS[] = {"twist", "swing_y", "swing_z"};
static const uint32_t AXIS_COLORS[] = {0xFF6E5EFFu, 0x7BE07BFFu, 0x6FA8FFFFu};

// The baked body on a bone, and the constraint that it hangs on. Either may be NULL.
typedef struct baked_body {
    const sunder_bone_body *body;
    const sunder_bone_constraint *constraint;
    uint32_t parent_bone;
} baked_body;

static baked_body find_baked_body(const editor_state *editor)
{
    const sunder_part_info *info = sunder_part_get_info(preview_character(editor->preview)->part);
    const sunder_physics_asset_desc *asset = sunder_physics_asset_get_desc(info->physics);
    baked_body found = {0};
    for (uint32_t i = 0; asset && i < asset->body_count; i++)
        if (sunder_skeleton_find(info->skeleton, asset->bodies[i].bone) == editor->bone)
            found.body = &asset->bodies[i];
    for (uint32_t i = 0; found.body && !found.constraint && i < asset->constraint_count; i++) {
        const sunder_bone_constraint *next = &asset->constraints[i];
        if (&asset->bodies[next->bodies[1]] == found.body)
            found = (baked_body){found.body, next,
                                 sunder_skeleton_find(info->skeleton, asset->bodies[next->bodies[0]].bone)};
    }
    return found;
}

// Draws a shape's settings. Those that the config lacks show what the bake has fitted.
static void draw_shape_editor(json_t *json, const sunder_bone_shape *baked)
{
    static const char *const KINDS[] = {"hull", "capsule", "box", "sphere", NULL};
    if (form_choice(json, "shape", "Shape", "A new kind of shape is fitted to the skin.", KINDS)) {
        json_t *kind = json_pack("{sO*}", "shape", json_object_get(json, "shape"));
        json_object_clear(json);
        json_object_set_new(json, "shape", json_string(KINDS[0]));
        json_object_update_new(json, kind);
    }
    const char *kind = json_text_at(json, "shape");
    dvec3 size = scale(to_dvec3(baked->half_extents), 2);
    quat q = baked->rotation;
    if (strcmp(kind, "hull") == 0)
        form_number(json, "scale", "Scale", NULL, 1, 0.25, 2, "%.2f");
    else if (strcmp(kind, "box") == 0)
        form_numbers(json, "size", "Size", "In metres.", (double[]){size.x, size.y, size.z}, 3, 0.002);
    else
        form_number(json, "radius", "Radius", NULL, baked->radius, 0.005, 1, "%.3f m");
    if (strcmp(kind, "capsule") == 0)
        form_number(json, "length", "Length", "From end to end.", size.y + 2 * baked->radius, 0.01, 2,
                    "%.3f m");
    form_numbers(json, "position", "Position", "In metres, along the bone's axes.",
                 (double[]){baked->position.x, baked->position.y, baked->position.z}, 3, 0.002);
    // A fitted shape is turned about one axis at most.
    if (strcmp(kind, "sphere") != 0)
        form_numbers(json, "degrees", "Rotation", "In degrees about X, Y and then Z.",
                     (double[]){2 * atan2f(q.x, q.w) / RADIANS_PER_DEGREE, 0,
                                2 * atan2f(q.z, q.w) / RADIANS_PER_DEGREE},
                     3, 0.5);
}

// A body whose shapes the config does not list shows one hull around its own, which is listed once it is
// edited.
static void draw_shape_list(json_t *entry, const sunder_bone_body *body)
{
    const sunder_bone_shape unbaked = {.rotation.w = 1};
    sunder_bone_shape fitted = unbaked;
    json_t *listed = json_object_get(entry, "shapes"),
           *shapes = listed ? json_incref(listed)
                     : body ? json_pack("[{ss}]", "shape", "hull")
                            : json_array(),
           *before = json_deep_copy(shapes), *shape;
    box bounds = empty_box();
    for (uint32_t i = 0; body && i < body->shapes->point_count; i++)
        fitted.position =
            to_vec3(box_centre(bounds = box_including(bounds, to_dvec3(body->shapes->points[i]))));
    size_t i, removed = SIZE_MAX;
    json_array_foreach (shapes, i, shape) {
        ui_push_id(i);
        draw_shape_editor(shape, !listed                         ? &fitted
                                 : body && i < body->shape_count ? &body->shapes[i]
                                                                 : &unbaked);
        removed = ui_button("Remove shape", false, 1) ? i : removed;
        ui_pop_id();
    }
    json_array_remove(shapes, removed);
    if (ui_button("Add a shape", false, 1))
        json_array_append_new(shapes, json_pack("{ss}", "shape", "capsule"));
    if (!json_equal(shapes, before))
        json_object_set(entry, "shapes", shapes);
    // A body that is gone has no joint.
    for (size_t axis = 0; !json_array_size(shapes) && axis < COUNT_OF(LIMIT_KEYS); axis++)
        json_object_del(entry, LIMIT_KEYS[axis]);
    json_decref(before);
    json_decref(shapes);
}

static void draw_limit_sliders(json_t *entry, const sunder_bone_constraint *constraint)
{
    static const char *const LABELS[][2] = {
        {"Twist from", "Twist to"}, {"Swing Y from", "Swing Y to"}, {"Swing Z from", "Swing Z to"}};
    for (unsigned axis = 0; axis < COUNT_OF(LIMIT_KEYS); axis++) {
        const json_t *listed = json_object_get(entry, LIMIT_KEYS[axis]);
        double most = axis ? 90 : 180, range[2];
        for (size_t end = 0; end < 2; end++)
            range[end] =
                listed ? json_number_value(json_array_get(listed, end))
                       : round(component(to_dvec3(end ? constraint->highest : constraint->lowest), axis) /
                               RADIANS_PER_DEGREE);
        for (size_t end = 0; end < 2; end++) {
            if (ui_slider(LABELS[axis][end], &range[end], -most, most, "%.0f", false)) {
                range[!end] = end ? minimum(range[0], range[1]) : maximum(range[0], range[1]);
                json_object_set_new(entry, LIMIT_KEYS[axis], json_short_numbers(range, 2));
            }
            ui_tooltip(axis ? "In degrees: the green and the blue arc."
                            : "In degrees: the red arc. A knee or an elbow bends about this axis.");
            if (ui_right_clicked())
                json_object_del(entry, LIMIT_KEYS[axis]);
        }
    }
}

void body_editor(const editor_state *editor, json_t *config, const char *bone)
{
    baked_body baked = find_baked_body(editor);
    size_t index = json_find_bone(config, "bodies", bone);
    json_t *listed = json_array_get(json_object_get(config, "bodies"), index),
           *entry = listed ? json_incref(listed) : json_pack("{ss}", "bone", bone);
    if (baked.body) {
        form_number(entry, "mass", "Mass", NULL, baked.body->mass, 0.05, 200, "%.2f kg");
        form_number(entry, "friction", "Friction", NULL, baked.body->friction, 0, 2, "%.2f");
        form_number(entry, "restitution", "Bounce", NULL, baked.body->restitution, 0, 1, "%.2f");
    } else {
        ui_text(UI_DIM, "It has no body of its own.");
    }
    bool forgets = listed && ui_button("Forget these settings", false, 1);
    if (ui_section("Shapes", true))
        draw_shape_list(entry, baked.body);
    if (baked.constraint && ui_section("Joint limits", true))
        draw_limit_sliders(entry, baked.constraint);
    if (listed && (forgets || json_object_size(entry) < 2))
        json_remove_item(config, "bodies", index);
    else if (!listed && json_object_size(entry) > 1)
        json_array_append(json_ensure_array(config, "bodies"), entry);
    json_decref(entry);
}

// Draws the arc that a direction of the joint's frame sweeps about one of its axes, with a spoke at each end.
static void draw_limit_arc(const editor_state *editor, const transform *frame, dvec3 arm, unsigned axis,
                           const sunder_bone_constraint *constraint)
{
    double low = component(to_dvec3(constraint->lowest), axis),
           high = component(to_dvec3(constraint->highest), axis);
    ui_point centre, last, next;
    bool is_seen = viewport_project(editor, frame->position, &centre);
    last = centre;
    for (int step = 0; is_seen && step <= ARC_STEPS; step++, last = next) {
        double half = (low + (high - low) * step / ARC_STEPS) / 2;
        is_seen = viewport_project(
            editor,
            transform_point(frame, rotate(unit_quat(scale(unit_axis(axis), sin(half)), cos(half)), arm)),
            &next);
        if (is_seen)
            ui_draw_line(last, next, 2, AXIS_COLORS[axis]);
    }
    if (is_seen)
        ui_draw_line(last, centre, 2, AXIS_COLORS[axis]);
}

void draw_joint_limits(const editor_state *editor)
{
    baked_body baked = find_baked_body(editor);
    const scene_character *entity = preview_character(editor->preview);
    if (!baked.constraint || sunder_character_is_gone(entity->character, editor->bone))
        return;
    const sunder_character_view *view = sunder_world_get_character(editor->preview->scene.world, entity->id);
    transform parent = rigid_part_of_matrix(&view->matrices[baked.parent_bone]),
              joint = {to_dvec3(baked.constraint->positions[0]), baked.constraint->rotations[0], 1},
              in_model = transform_mul(&parent, &joint), frame = transform_mul(&view->transform, &in_model);
    // The arcs follow the body, except about the axis that it lies along.
    dvec3 middle = to_dvec3(baked.body->shapes->position);
    for (uint32_t i = 0; i < baked.body->shapes->point_count; i++)
        middle = add_scaled(middle, to_dvec3(baked.body->shapes->points[i]),
                            1.0 / baked.body->shapes->point_count);
    dvec3 along =
        inverse_rotate(baked.constraint->rotations[1], sub(middle, to_dvec3(baked.constraint->positions[1])));
    double radius = maximum(1.5 * length(along), 0.05 * box_radius(editor->preview->scene.bounds));
    for (unsigned axis = 0; axis < 3; axis++) {
        dvec3 arm = project_on_plane(along, unit_axis(axis));
        arm = length(arm) > 0.5 * length(along) ? scale(normalize(arm), radius)
                                                : scale(unit_axis((axis + 1) % 3), radius / 2);
        draw_limit_arc(editor, &frame, arm, axis, baked.constraint);
    }
}
