// The tools: their panel, and the deeds that the mouse makes with them.
#include "sandbox/editor.h"

#define GRAVITY 9.81

// The usual charge, in kilograms, over the cube of the scene's radius. It is set off this many metres,
// times its cube root, before what is clicked.
#define CHARGE_DENSITY 0.6
#define STANDOFF 0.2

// A dent leaves this share of the snow's depth under it.
#define DENT_FLOOR 0.15

static const struct {
    const char *label, *hint, *hint_in_snow;
} TOOLS[TOOL_COUNT] = {
    {"1 Select", "Click a bone; or on a prop, the centre of a radial or impact pattern.", "Drag to orbit."},
    {"2 Shoot", "Click to fire a bullet.", "Click to make a dent."},
    {"3 Ball", "Click to fire a cannon ball.", "Click to drop a ball."},
    {"4 Blast", "Click to set off a charge of TNT.", "Click to make a crater."},
    {"5 Blade", "Draw a line across what you want to cut.", "Draw a groove."},
    {"6 Drag", "Hold a piece or a character, and pull.", "Plough through the snow."}};

static bool is_in_snow(const editor *own)
{
    return own->shown && own->shown->made->kind == MODE_SURFACE;
}

const char *tool_hint(const editor *own)
{
    return is_in_snow(own) ? TOOLS[own->held].hint_in_snow : TOOLS[own->held].hint;
}

// In metres, or 0 for a tool that has no size.
static double usual_size(const editor *own)
{
    static const double IN_DEPTHS[TOOL_COUNT] = {0, 0.7, 1.5, 5, 0.5, 1.5};
    const stage *scene = &own->shown->scene;
    if (is_in_snow(own))
        return IN_DEPTHS[own->held] * own->shown->made->surface.depth;
    return own->held == TOOL_BALL ? 0.6 * scene->chunk_size

           : own->held == TOOL_SHOOT && own->leaves_wounds && scene->roles.count ? 0.12 * scene->chunk_size
                                                                                 : 0;
}

// In metres a second, or for a blast in kilograms; or 0 for a tool that has none.
static double usual_power(const editor *own)
{
    const stage *scene = &own->shown->scene;
    double falling = sqrt(GRAVITY * fmin(box_radius(scene->bounds), 8));
    if (is_in_snow(own))
        return own->held == TOOL_BALL ? 0.3 * falling : 0;
    return own->held == TOOL_BALL    ? fmin(45 * sqrt(fmax(scene->chunk_size / 0.3, 0.1)), 150)
           : own->held == TOOL_BLAST ? clamp(CHARGE_DENSITY * pow(box_radius(scene->bounds), 3), 0.1, 1000)
           : own->held == TOOL_BLADE ? 0.2 * falling
                                     : 0;
}

// A ray through a place in the window, with the tool's size and power.
static deed aimed(const editor *own, deed_kind kind, ui_point at)
{
    const render_frame *frame = &own->viewer.frame;
    double range = length(sub(frame->camera.eye, frame->origin)) + 4 * frame->radius;
    return (deed){kind, frame->camera.eye, scale(viewport_ray(own, at), range),
                  .radius = usual_size(own) * own->sizes[own->held],
                  .power = usual_power(own) * own->powers[own->held]};
}

// Where it meets a body, or else passes the middle of the view.
static dvec3 landing_of(const editor *own, const deed *ray)
{
    sunder_world_hit hit = sunder_world_hit_default();
    return sunder_world_cast_ray(own->shown->scene.world, ray->point, ray->reach, 0, &hit)
               ? hit.point
               : add_scaled(ray->point, normalize(ray->reach),
                            length(sub(ray->point, own->viewer.frame.camera.target)));
}

static void select_at(editor *own, ui_point at)
{
    dvec3 eye = own->viewer.frame.camera.eye, ray = viewport_ray(own, at), point, normal;
    json_t *config = config_of(own->document);
    const char *pattern = text_of(config, "pattern");
    if (rehearsal_lead(own->shown)) {
        own->bone = pick_bone(own->shown, eye, ray);
        own->reveals_bone = true;
        own->page = own->page == TAB_NOTIFIES ? TAB_NOTIFIES : TAB_BONES;
    } else if (own->shown->made->kind == MODE_PROP &&
               (strcmp(pattern, "radial") == 0 || strcmp(pattern, "impact") == 0) &&
               pick_model(own->shown, eye, ray, &point, &normal)) {
        point = add(point, own->shown->scene.offset);
        json_object_set_new(config, "impact", json_pack("[fff]", point.x, point.y, point.z));
    }
}

// The ball is aimed above its mark, by as much as it will fall on its way.
static void click(editor *own, ui_point at)
{
    deed made = aimed(own,
                      own->held == TOOL_SHOOT  ? DEED_SHOT
                      : own->held == TOOL_BALL ? DEED_BALL
                                               : DEED_BLAST,
                      at);
    dvec3 mark = landing_of(own, &made);
    made.choice = own->round;
    if (made.kind == DEED_BLAST) {
        made.point = add_scaled(mark, normalize(made.reach), -STANDOFF * cbrt(made.power));
    } else if (made.kind == DEED_BALL && is_in_snow(own)) {
        made.point = add_scaled(mark, (dvec3){0, 1, 0}, 3 * made.radius + own->shown->made->surface.depth);
        made.reach = scale(normalize((dvec3){made.reach.x, 0, made.reach.z}), made.power);
    } else if (made.kind == DEED_BALL) {
        made.reach = add_scaled(scale(normalize(made.reach), made.power), (dvec3){0, GRAVITY / 2, 0},
                                length(sub(mark, made.point)) / made.power);
    }
    editor_do(own, made);
}

// The blade goes straight away from the eye, and is as wide as the stroke is at what it crosses.
static void cut(editor *own, ui_point from, ui_point to)
{
    deed blade = aimed(own, DEED_BLADE, (ui_point){(from.x + to.x) / 2, (from.y + to.y) / 2});
    dvec3 first = viewport_ray(own, from), last = viewport_ray(own, to);
    double distance = fmin(length(sub(landing_of(own, &blade), blade.point)),
                           length(sub(own->viewer.frame.origin, blade.point)) + own->viewer.frame.radius);
    blade.normal = cross(first, last);
    blade.radius = distance * length(sub(first, last)) / 2;
    if (length(blade.normal) > 0)
        editor_do(own, blade);
}

static void plough(editor *own, ui_point at)
{
    deed dent = aimed(own, own->is_stroking ? DEED_FURROW : DEED_DENT, at);
    dvec3 point, normal;
    if (!pick_model(own->shown, dent.point, normalize(dent.reach), &point, &normal))
        return;
    dent.point = add_scaled(point, normal, dent.radius + DENT_FLOOR * own->shown->made->surface.depth);
    editor_do(own, dent);
    own->is_stroking = true;
}

static void stroke(editor *own, const ui_pointer *mouse)
{
    bool moves = mouse->pressed || mouse->moved.x != 0 || mouse->moved.y != 0;
    ui_point held;
    if (is_in_snow(own)) {
        if (moves)
            plough(own, mouse->at);
    } else if (own->held == TOOL_BLADE) {
        ui_line(mouse->start, mouse->at, 2, UI_ACCENT);
    } else {
        if (mouse->pressed || (moves && own->is_stroking))
            editor_do(own, aimed(own, mouse->pressed ? DEED_GRAB : DEED_PULL, mouse->at));
        own->is_stroking |= mouse->pressed;
        if (own->shown->hand.body && viewport_place(own, own->shown->hand.held, &held))
            ui_line(held, mouse->at, 2, UI_ACCENT);
    }
}

void tools_use(editor *own, const ui_pointer *mouse)
{
    // A tool meets things where they are, and not where an exploded view shows them.
    if ((mouse->released || (mouse->pressed && own->held >= TOOL_BLADE)) && own->held != TOOL_SELECT)
        viewport_explode(own, 0);
    if (mouse->is_down && own->held >= TOOL_BLADE)
        stroke(own, mouse);
    if (!mouse->released)
        return;
    if (own->held == TOOL_SELECT)
        select_at(own, mouse->at);
    else if (own->held == TOOL_BLADE && !is_in_snow(own))
        cut(own, mouse->start, mouse->at);
    else if (own->held < TOOL_BLADE)
        (is_in_snow(own) && own->held != TOOL_BALL ? plough : click)(own, mouse->at);
    if (own->is_stroking)
        editor_do(own, (deed){.kind = DEED_RELEASE});
    own->is_stroking = false;
}

static void multiple_slider(const char *label, double *multiple, double usual, const char *format)
{
    double value = *multiple * usual;
    if (usual > 0 && ui_slider(label, &value, usual / 5, usual * 5, format, true))
        *multiple = clamp(value / usual, 0.01, 10);
}

void tools_panel(editor *own)
{
    for (tool each = 0; each < TOOL_COUNT; each++) {
        if (each % 3)
            ui_same_line(0);
        own->held = ui_button(TOOLS[each].label, own->held == each, 1.0f / 3) ? each : own->held;
    }
    if (!own->shown || !own->shown->scene.world)
        return;
    if (own->held == TOOL_SHOOT && own->shown->scene.roles.count)
        ui_flag("Wounds", &own->leaves_wounds);
    multiple_slider("Radius", &own->sizes[own->held], usual_size(own), "%.3f m");
    multiple_slider(own->held == TOOL_BLAST ? "Charge" : "Speed", &own->powers[own->held], usual_power(own),
                    own->held == TOOL_BLAST ? "%.2f kg" : "%.2f m/s");
    for (uint32_t i = 0; own->held == TOOL_SHOOT && !is_in_snow(own) && sunder_shot_preset_name(i); i++) {
        if (i)
            ui_same_line(0);
        own->round = ui_button(sunder_shot_preset_name(i), own->round == i, 1.0f / 3) ? i : own->round;
    }
}
