// Clips: playing and scrubbing them, and the notifies on them.
#include "sandbox/form.h"

#define TRACK_MARGIN 10
#define RULER_HEIGHT 20
#define MARK_RADIUS 7

static const char *const ACTIONS[] = {"sever", "degrade", "set_level"};

// NULL past the last.
static const char *clip_name(const rehearsal *shown, uint32_t index)
{
    if (!rehearsal_lead(shown))
        return sunder_model_get_name(shown->made->from->model, SUNDER_MODEL_CLIPS, index);
    const sunder_part_info *info = sunder_part_get_info(rehearsal_lead(shown)->part);
    return index < info->clip_count ? info->clips[index].name : NULL;
}

static const char *clip_label(const rehearsal *shown, uint32_t index)
{
    const char *name = clip_name(shown, index);
    return !name ? "At rest" : *name ? name : "(no name)";
}

static double duration_of(const editor *own)
{
    const scene_character *entity = rehearsal_lead(own->shown);
    return entity               ? (entity->clip ? entity->clip->duration : 0)
           : own->viewer.player ? sunder_player_get_info(own->viewer.player)->duration
                                : 0;
}

static double time_in_clip(const editor *own)
{
    return duration_of(own) > 0 ? fmod(own->shown->playhead, duration_of(own)) : 0;
}

static const char *action_of(const json_t *notify)
{
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(ACTIONS) && !json_object_get(notify, ACTIONS[kind]))
        kind++;
    return ACTIONS[kind];
}

static void choose_clip(editor *own)
{
    rehearsal *shown = own->shown;
    uint32_t picked = shown->clip;
    ui_next_width(190);
    if (!ui_begin_combo("##Clip", clip_label(shown, shown->clip)))
        return;
    if (rehearsal_lead(shown) && ui_item("At rest", picked == SUNDER_NONE, UI_DIM))
        picked = SUNDER_NONE;
    for (uint32_t i = 0; clip_name(shown, i); i++) {
        ui_push_id(i);
        picked = ui_item(clip_label(shown, i), i == shown->clip, UI_PLAIN) ? i : picked;
        ui_pop_id();
    }
    ui_end_combo();
    if (picked == shown->clip)
        return;
    editor_seek(own, picked, 0, shown->plays);
    if (!rehearsal_lead(shown))
        viewport_take(own, shown->made);
}

static bool can_notify(const sunder_bone_rule *rule, bool severs)
{
    return rule && (severs ? rule->severs : level_count_of(rule) > 1);
}

// It is for the selected bone if that can take one, and otherwise for the last that can.
static void add_notify(editor *own, json_t *config)
{
    const sunder_character_asset_desc *settings = asset_settings(own->shown->made->asset);
    const sunder_skeleton_info *skeleton = part_skeleton(rehearsal_lead(own->shown)->part);
    const sunder_bone_rule *rule =
        own->bone < skeleton->bone_count ? rule_of(own->shown, skeleton->bones[own->bone].name) : NULL;
    for (uint32_t i = settings->rule_count; i-- > 0 && !can_notify(rule, true) && !can_notify(rule, false);)
        rule = &settings->rules[i];
    if (!can_notify(rule, true) && !can_notify(rule, false)) {
        editor_say(own, false, "Give a bone a cut or damage levels first.");
        return;
    }
    own->notify = (uint32_t)json_array_size(list_in(config, "notifies"));
    own->page = TAB_NOTIFIES;
    json_array_append_new(list_in(config, "notifies"),
                          json_pack("{sssoss}", "clip", clip_name(own->shown, own->shown->clip), "time",
                                    tidy_number(ceil(time_in_clip(own) * 1e3) / 1e3), ACTIONS[!rule->severs],
                                    rule->bone));
}

static void draw_ruler(ui_rect track, double duration)
{
    static const double SPACINGS[] = {0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60};
    size_t chosen = 0;
    while (chosen + 1 < COUNT_OF(SPACINGS) && SPACINGS[chosen] / duration * track.width < 50)
        chosen++;
    double spacing = fmax(SPACINGS[chosen], duration / 100);
    for (int i = 0; i * spacing < duration; i++) {
        char text[16];
        float x = track.x + (float)(i * spacing / duration) * track.width;
        snprintf(text, sizeof text, "%g", i * spacing);
        ui_line((ui_point){x, track.y}, (ui_point){x, track.y + track.height}, 1, 0xFFFFFF28u);
        ui_write((ui_point){x + 3, track.y + 2}, 0, UI_DIM, text);
    }
}

// Draws the clip's notifies, and returns the one at `at`, or SUNDER_NONE.
static uint32_t mark_notifies(const editor *own, const json_t *notifies, ui_rect track, ui_point at)
{
    uint32_t found = SUNDER_NONE;
    json_t *notify;
    size_t i;
    json_array_foreach (notifies, i, notify) {
        if (strcmp(text_of(notify, "clip"), clip_name(own->shown, own->shown->clip)) != 0)
            continue;
        ui_point centre = {track.x +
                               (float)fmin(number_or(notify, "time", 0) / duration_of(own), 1) * track.width,
                           track.y + (RULER_HEIGHT + track.height) / 2};
        const char *bone = text_of(notify, action_of(notify));
        float width = ui_write(centre, 0, 0, bone).x, left = centre.x + MARK_RADIUS + 4;
        ui_disc(centre, MARK_RADIUS + 2, i == own->notify ? UI_PLAIN : SHADE_COLOR);
        ui_disc(centre, MARK_RADIUS, json_object_get(notify, "sever") ? UI_ACCENT : LEVELS_COLOR);
        ui_write((ui_point){left + width < track.x + track.width ? left : centre.x - MARK_RADIUS - 4 - width,
                            centre.y - 8},
                 0, UI_PLAIN, bone);
        found = hypotf(at.x - centre.x, at.y - centre.y) < MARK_RADIUS + 3 ? (uint32_t)i : found;
    }
    return found;
}

static void track_row(editor *own, json_t *config)
{
    ui_pointer mouse = ui_canvas("timeline", 0);
    ui_rect track = {mouse.area.x + TRACK_MARGIN, mouse.area.y, mouse.area.width - 2 * TRACK_MARGIN,
                     mouse.area.height};
    double duration = duration_of(own);
    ui_fill(mouse.area, 0x16171BFFu);
    if (duration <= 0) {
        ui_write((ui_point){track.x, track.y + 14}, 0, UI_DIM,
                 !clip_name(own->shown, 0)         ? "This model has no clips."
                 : own->shown->clip == SUNDER_NONE ? "Choose a clip to play it, scrub it and place notifies."
                                                   : "This clip is a single pose.");
        return;
    }
    draw_ruler(track, duration);
    json_t *notifies = json_object_get(config, "notifies");
    uint32_t under = mark_notifies(own, notifies, track, mouse.at);
    // The very end would wrap round to the start.
    double time = clamp((mouse.at.x - track.x) / track.width, 0, 0.9999) * duration;
    if (mouse.pressed) {
        own->moves_notify = under != SUNDER_NONE;
        own->notify = own->moves_notify ? under : own->notify;
        own->page = own->moves_notify ? TAB_NOTIFIES : own->page;
    }
    if (mouse.is_down && own->moves_notify && mouse.has_dragged)
        json_object_set_new(json_array_get(notifies, own->notify), "time",
                            tidy_number(round(time * 1e3) / 1e3));
    if (mouse.is_down && (own->moves_notify ? mouse.has_dragged : true) && time != own->shown->playhead)
        editor_seek(own, own->shown->clip, time, false);
    float x = track.x + (float)(time_in_clip(own) / duration) * track.width;
    ui_line((ui_point){x, track.y}, (ui_point){x, track.y + track.height}, 2, UI_PLAIN);
}

void timeline_panel(editor *own)
{
    rehearsal *shown = own->shown;
    const scene_character *entity = rehearsal_lead(shown);
    json_t *config = entity && mode_of(own->document) == MODE_CHARACTER ? config_of(own->document) : NULL;
    choose_clip(own);
    ui_same_line(0);
    ui_begin_disabled(!clip_name(shown, 0));
    if (ui_button(shown->plays ? "Hold###play" : "Play###play", shown->plays, 50) ||
        (own->input.key == 'p' && clip_name(shown, 0)))
        editor_seek(own, shown->clip == SUNDER_NONE ? 0 : shown->clip, shown->playhead, !shown->plays);
    ui_end_disabled();
    if (config) {
        const char *name = clip_name(shown, shown->clip);
        ui_same_line(0);
        ui_begin_disabled(!name || !*name);
        if (ui_button("Add notify", false, 0))
            add_notify(own, config);
        ui_tip("At the playhead of a clip with a name, for the selected bone. Drag its mark to move it.");
        ui_end_disabled();
    }
    if (entity) {
        bool is_limp = sunder_world_get_character(shown->scene.world, entity->id)->is_ragdoll;
        ui_same_line(0);
        if (ui_button("Ragdoll", is_limp, 0))
            editor_do(own, (deed){DEED_RAGDOLL, .choice = !is_limp});
    }
    ui_same_line(6);
    ui_text(UI_DIM, "%.2f / %.2f s", time_in_clip(own), duration_of(own));
    track_row(own, config);
}

// Only a sever has a kick, and only a set_level a level.
static void set_action(json_t *notify, const char *action)
{
    json_t *kept =
        json_pack("{sO*sO*sO}", "clip", json_object_get(notify, "clip"), "time",
                  json_object_get(notify, "time"), action, json_object_get(notify, action_of(notify)));
    if (strcmp(action, "set_level") == 0)
        json_object_set_new(kept, "level", json_integer(1));
    json_object_clear(notify);
    json_object_update_new(notify, kept);
}

static void edit_notify(const editor *own, json_t *notify)
{
    static const char *const SPACES[] = {"world", "component", "bone", NULL};
    const sunder_character_asset_desc *settings = asset_settings(own->shown->made->asset);
    const char *action = action_of(notify), *clip = clip_name(own->shown, own->shown->clip);
    bool severs = action == ACTIONS[0];
    form_number(notify, (field){"time", "Time", NULL}, 0, 0,
                clip && strcmp(clip, text_of(notify, "clip")) == 0 ? duration_of(own) : 10, "%.3f s");
    if (ui_begin_combo("Bone", text_of(notify, action))) {
        for (const sunder_bone_rule *rule = settings->rules; rule < settings->rules + settings->rule_count;
             rule++)
            if (can_notify(rule, severs) &&
                ui_item(rule->bone, strcmp(rule->bone, text_of(notify, action)) == 0, UI_PLAIN))
                json_object_set_new(notify, action, json_string(rule->bone));
        ui_end_combo();
    }
    if (ui_begin_combo("Action", action)) {
        for (size_t i = 0; i < COUNT_OF(ACTIONS); i++)
            if (ui_item(ACTIONS[i], ACTIONS[i] == action, UI_PLAIN) && ACTIONS[i] != action)
                set_action(notify, ACTIONS[i]);
        ui_end_combo();
    }
    if (json_object_get(notify, "set_level"))
        form_number(notify, (field){"level", "Level", NULL}, 1, 0,
                    fmax(level_count_of(rule_of(own->shown, text_of(notify, "set_level"))) - 1, 1), "%.0f");
    if (!json_object_get(notify, "sever"))
        return;
    form_numbers(notify, (field){"linear", "Kick", "Added to the limb's velocity, in metres a second."}, NULL,
                 3, 0.05);
    form_numbers(notify, (field){"angular", "Spin", "In radians a second."}, NULL, 3, 0.1);
    form_choice(notify, (field){"space", "In the axes of", NULL}, SPACES);
    form_flag(
        notify,
        (field){"impulse", "As impulses", "The kick and the spin are momenta, so heavy limbs move less."},
        false);
    form_text(notify, (field){"tag", "Tag", "Picks among the bone's limb variants."});
}

// Brings the playhead to a notify.
static void go_to(editor *own, const json_t *notify)
{
    for (uint32_t i = 0; clip_name(own->shown, i); i++)
        if (strcmp(clip_name(own->shown, i), text_of(notify, "clip")) == 0)
            editor_seek(own, i, number_or(notify, "time", 0), false);
}

void notifies_panel(editor *own, json_t *config)
{
    json_t *notifies = json_object_get(config, "notifies"), *notify;
    size_t i;
    ui_begin_list("notifies", 170);
    json_array_foreach (notifies, i, notify) {
        char label[320];
        snprintf(label, sizeof label, "%.100s, %.2f s: %s %.100s", text_of(notify, "clip"),
                 number_or(notify, "time", 0), action_of(notify), text_of(notify, action_of(notify)));
        ui_push_id(i);
        if (ui_item(label, i == own->notify, UI_PLAIN)) {
            own->notify = (uint32_t)i;
            go_to(own, notify);
        }
        ui_pop_id();
    }
    if (!json_array_size(notifies))
        ui_text(UI_DIM, "Choose a clip below the view, scrub to a moment, and press Add notify.");
    ui_end_list();
    if (!(notify = json_array_get(notifies, own->notify)))
        return;
    edit_notify(own, notify);
    if (ui_button("Remove notify", false, 1))
        remove_item(config, "notifies", own->notify);
    ui_text(UI_DIM, "Notifies fire as the clip plays. Reset makes the character whole again.");
}
