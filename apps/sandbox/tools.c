// The tools panel, and the commands that clicks and drags make with each tool.
#include "sandbox/editor.h"

// The default charge in kilograms is CHARGE_DENSITY times the cube of the scene's radius. It explodes
// STANDOFF metres, times the charge's cube root, in front of the clicked point.
#define CHARGE_DENSITY 0.6
#define STANDOFF 0.2

// A dent leaves this fraction of the snow's depth under it.
#define DENT_FLOOR 0.15

static const struct {
    const char *label, *hint, *hint_in_snow;
} TOOLS[TOOL_COUNT] = {{"1 Select",
                        "Click a bone; or on a prop, the centre of a radial, impact or shards pattern.",
                        "Drag to orbit."},
                       {"2 Shoot", "Click to fire a bullet.", "Click to make a dent."},
                       {"3 Ball", "Click to fire a cannon ball.", "Click to drop a ball."},
                       {"4 Blast", "Click to set off a charge of TNT.", "Click to make a crater."},
                       {"5 Blade", "Draw a line across what you want to cut.", "Draw a groove."},
                       {"6 Drag", "Hold a piece or a character, and pull.", "Plough through the snow."}};

static bool is_in_snow(const editor_state *editor)
{
    return editor->preview && editor->preview->bake->kind == MODE_SURFACE;
}

const char *tool_hint(const editor_state *editor)
{
    return is_in_snow(editor) ? TOOLS[editor->tool].hint_in_snow : TOOLS[editor->tool].hint;
}

// Returns the current tool's radius in metres, or 0 if it has none.
static double default_radius(const editor_state *editor)
{
    static const double IN_DEPTHS[TOOL_COUNT] = {0, 0.7, 1.5, 5, 0.5, 1.5};
    const scene_runner *scene = &editor->preview->scene;
    if (is_in_snow(editor))
        return IN_DEPTHS[editor->tool] * editor->preview->bake->surface.depth;
    if (editor->tool == TOOL_SHOOT && editor->adds_wounds && scene->characters.count)
        return 0.12 * scene->chunk_size;
    return editor->tool == TOOL_BALL ? 0.6 * scene->chunk_size : 0;
}

// Returns the current tool's speed in metres a second, or a blast's charge in kilograms, or 0.
static double default_power(const editor_state *editor)
{
    const scene_runner *scene = &editor->preview->scene;
    double fall_speed = sqrt(GRAVITY * fmin(box_radius(scene->bounds), 8));
    if (is_in_snow(editor))
        return editor->tool == TOOL_BALL ? 0.3 * fall_speed : 0;
    return editor->tool == TOOL_BALL    ? fmin(45 * sqrt(fmax(scene->chunk_size / 0.3, 0.1)), 150)
           : editor->tool == TOOL_BLAST ? clamp(CHARGE_DENSITY * pow(box_radius(scene->bounds), 3), 0.1, 1000)
           : editor->tool == TOOL_BLADE ? 0.2 * fall_speed
                                        : 0;
}

// Returns a command along the ray through a window position, with the tool's radius and power.
static user_command aim_command(const editor_state *editor, command_kind kind, ui_point at)
{
    const render_frame *frame = &editor->viewer.frame;
    double range = length(sub(frame->camera.eye, frame->origin)) + 4 * frame->radius;
    return (user_command){kind, frame->camera.eye, scale(viewport_ray(editor, at), range),
                          .radius = default_radius(editor) * editor->sizes[editor->tool],
                          .power = default_power(editor) * editor->powers[editor->tool]};
}

// Returns where the command's ray hits a body, or else its point at the distance of the camera's target.
static dvec3 find_hit_point(const editor_state *editor, const user_command *command)
{
    sunder_world_hit hit = sunder_world_hit_default();
    return sunder_world_cast_ray(editor->preview->scene.world, command->point, command->ray, 0, &hit)
               ? hit.point
               : add_scaled(command->point, normalize(command->ray),
                            length(sub(command->point, editor->viewer.frame.camera.target)));
}

bool has_pattern_centre(const json_t *config)
{
    const char *pattern = json_text_at(config, "pattern");
    if (!*pattern || strcmp(pattern, "material") == 0)
        return strcmp(json_text_at(config, "material"), "glass") == 0;
    return strcmp(pattern, "radial") == 0 || strcmp(pattern, "impact") == 0 || strcmp(pattern, "shards") == 0;
}

// Selects the bone under the pointer, or moves the centre of a prop's radial, impact or shards pattern there.
static void select_at(editor_state *editor, ui_point at)
{
    dvec3 eye = editor->viewer.frame.camera.eye, ray = viewport_ray(editor, at), point, normal;
    json_t *config = document_config(editor->document);
    if (preview_character(editor->preview)) {
        editor->bone = pick_bone(editor->preview, eye, ray);
        editor->reveals_bone = true;
        editor->page = editor->page == TAB_NOTIFIES || editor->page == TAB_BODIES ? editor->page : TAB_BONES;
    } else if (editor->preview->bake->kind == MODE_PROP && has_pattern_centre(config) &&
               pick_model(editor->preview, eye, ray, &point, &normal)) {
        point = add(point, editor->preview->scene.offset);
        json_object_set_new(config, "impact", json_pack("[fff]", point.x, point.y, point.z));
    }
}

// Fires a bullet, ball or blast at a window position. A ball is aimed high by as much as it will fall.
static void fire_tool(editor_state *editor, ui_point at)
{
    static const command_kind KINDS[] = {[TOOL_SHOOT] = COMMAND_SHOT, COMMAND_BALL, COMMAND_BLAST};
    user_command command = aim_command(editor, KINDS[editor->tool], at);
    dvec3 target = find_hit_point(editor, &command);
    command.choice = editor->shot_preset;
    if (command.kind == COMMAND_BLAST) {
        command.point = add_scaled(target, normalize(command.ray), -STANDOFF * cbrt(command.power));
    } else if (command.kind == COMMAND_BALL && is_in_snow(editor)) {
        command.point =
            add_scaled(target, (dvec3){0, 1, 0}, 3 * command.radius + editor->preview->bake->surface.depth);
        command.ray = scale(normalize((dvec3){command.ray.x, 0, command.ray.z}), command.power);
    } else if (command.kind == COMMAND_BALL) {
        command.ray = add_scaled(scale(normalize(command.ray), command.power), (dvec3){0, GRAVITY / 2, 0},
                                 length(sub(target, command.point)) / command.power);
    }
    editor_run_command(editor, command);
}

// Slices along a mouse stroke. The blade is as wide as the stroke is at the distance of what it crosses.
static void slice_along_stroke(editor_state *editor, ui_point from, ui_point to)
{
    user_command blade =
        aim_command(editor, COMMAND_BLADE, (ui_point){(from.x + to.x) / 2, (from.y + to.y) / 2});
    dvec3 first = viewport_ray(editor, from), last = viewport_ray(editor, to);
    double distance =
        fmin(length(sub(find_hit_point(editor, &blade), blade.point)),
             length(sub(editor->viewer.frame.origin, blade.point)) + editor->viewer.frame.radius);
    blade.normal = cross(first, last);
    blade.radius = distance * length(sub(first, last)) / 2;
    if (length(blade.normal) > 0)
        editor_run_command(editor, blade);
}

static void press_snow(editor_state *editor, ui_point at)
{
    user_command dent = aim_command(editor, editor->is_stroking ? COMMAND_MOVE_DENT : COMMAND_DENT, at);
    dvec3 point, normal;
    if (!pick_model(editor->preview, dent.point, normalize(dent.ray), &point, &normal))
        return;
    dent.point = add_scaled(point, normal, dent.radius + DENT_FLOOR * editor->preview->bake->surface.depth);
    editor_run_command(editor, dent);
    editor->is_stroking = true;
}

// Handles one frame of a drag with the Blade or the Drag tool.
static void continue_stroke(editor_state *editor, const ui_pointer *mouse)
{
    bool moves = mouse->pressed || mouse->moved.x != 0 || mouse->moved.y != 0;
    ui_point grabbed;
    if (is_in_snow(editor)) {
        if (moves)
            press_snow(editor, mouse->at);
    } else if (editor->tool == TOOL_BLADE) {
        ui_draw_line(mouse->start, mouse->at, 2, UI_ACCENT);
    } else {
        if (mouse->pressed || (moves && editor->is_stroking))
            editor_run_command(editor,
                               aim_command(editor, mouse->pressed ? COMMAND_GRAB : COMMAND_PULL, mouse->at));
        editor->is_stroking |= mouse->pressed;
        if (editor->preview->drag.body &&
            viewport_project(editor, editor->preview->drag.world_point, &grabbed))
            ui_draw_line(grabbed, mouse->at, 2, UI_ACCENT);
    }
}

void tools_handle_mouse(editor_state *editor, const ui_pointer *mouse)
{
    // Tools act on the real positions, so the exploded view is closed first.
    if ((mouse->released || (mouse->pressed && editor->tool >= TOOL_BLADE)) && editor->tool != TOOL_SELECT)
        viewport_explode(editor, 0);
    if (mouse->is_down && editor->tool >= TOOL_BLADE)
        continue_stroke(editor, mouse);
    if (!mouse->released)
        return;
    if (editor->tool == TOOL_SELECT)
        select_at(editor, mouse->at);
    else if (editor->tool == TOOL_BLADE && !is_in_snow(editor))
        slice_along_stroke(editor, mouse->start, mouse->at);
    else if (editor->tool < TOOL_BLADE)
        (is_in_snow(editor) && editor->tool != TOOL_BALL ? press_snow : fire_tool)(editor, mouse->at);
    if (editor->is_stroking)
        editor_run_command(editor, (user_command){.kind = COMMAND_RELEASE});
    editor->is_stroking = false;
}

// Draws a slider in real units for a value that is stored as a multiple of `base`.
static void draw_scaled_slider(const char *label, double *multiple, double base, const char *format)
{
    double value = *multiple * base;
    if (base > 0 && ui_slider(label, &value, base / 5, base * 5, format, true))
        *multiple = clamp(value / base, 0.01, 10);
}

void tools_panel(editor_state *editor)
{
    for (tool each = 0; each < TOOL_COUNT; each++)
        if (ui_grid_button(TOOLS[each].label, editor->tool == each, each, 3))
            editor->tool = each;
    if (!editor->preview || !editor->preview->scene.world)
        return;
    if (editor->tool == TOOL_SHOOT && editor->preview->scene.characters.count)
        ui_labelled_checkbox("Wounds", &editor->adds_wounds);
    draw_scaled_slider("Radius", &editor->sizes[editor->tool], default_radius(editor), "%.3f m");
    draw_scaled_slider(editor->tool == TOOL_BLAST ? "Charge" : "Speed", &editor->powers[editor->tool],
                       default_power(editor), editor->tool == TOOL_BLAST ? "%.2f kg" : "%.2f m/s");
    for (uint32_t i = 0; editor->tool == TOOL_SHOOT && !is_in_snow(editor) && sunder_shot_preset_name(i); i++)
        if (ui_grid_button(sunder_shot_preset_name(i), editor->shot_preset == i, i, 3))
            editor->shot_preset = i;
}
