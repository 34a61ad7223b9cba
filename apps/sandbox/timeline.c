// The timeline, which plays and scrubs clips, and the Notifies page.
#include "sandbox/form.h"

#define TRACK_MARGIN 10
#define RULER_HEIGHT 20
#define MARK_RADIUS 7

static const char *const ACTIONS[] = {"sever", "degrade", "set_level"};

// Returns NULL past the last clip.
static const char *clip_name(const scene_preview *preview, uint32_t index)
{
    if (!preview_character(preview))
        return sunder_model_get_name(preview->bake->source->model, SUNDER_MODEL_CLIPS, index);
    const sunder_part_info *info = sunder_part_get_info(preview_character(preview)->part);
    return index < info->clip_count ? info->clips[index].name : NULL;
}

static const char *clip_label(const scene_preview *preview, uint32_t index)
{
    const char *name = clip_name(preview, index);
    return !name ? "At rest" : *name ? name : "(no name)";
}

static double clip_duration(const editor_state *editor)
{
    const scene_character *entity = preview_character(editor->preview);
    if (entity)
        return entity->clip ? entity->clip->duration : 0;
    return editor->viewer.animator ? sunder_animator_get_info(editor->viewer.animator)->duration : 0;
}

static double time_in_clip(const editor_state *editor)
{
    return clip_duration(editor) > 0 ? fmod(editor->preview->playhead, clip_duration(editor)) : 0;
}

// Returns the key in ACTIONS that the notify has. Its value is the bone.
static const char *notify_action(const json_t *notify)
{
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(ACTIONS) && !json_object_get(notify, ACTIONS[kind]))
        kind++;
    return ACTIONS[kind];
}

static void draw_clip_combo(editor_state *editor)
{
    scene_preview *preview = editor->preview;
    uint32_t picked = preview->clip;
    ui_next_width(190);
    if (!ui_begin_combo("##Clip", clip_label(preview, preview->clip)))
        return;
    if (preview_character(preview) && ui_selectable("At rest", picked == SUNDER_NONE, UI_DIM))
        picked = SUNDER_NONE;
    for (uint32_t i = 0; clip_name(preview, i); i++) {
        ui_push_id(i);
        picked = ui_selectable(clip_label(preview, i), i == preview->clip, UI_PLAIN) ? i : picked;
        ui_pop_id();
    }
    ui_end_combo();
    if (picked == preview->clip)
        return;
    editor_seek(editor, picked, 0, preview->plays);
    if (!preview_character(preview))
        viewport_set_preview(editor, preview->bake);
}

// Whether the bone can sever, or if `severs` is false, whether it has damage levels.
static bool can_notify(const sunder_bone_rule *rule, bool severs)
{
    return rule && (severs ? rule->severs : rule_level_count(rule) > 1);
}

// Adds a notify at the playhead, for the selected bone or else the last bone that can take one.
static void add_notify(editor_state *editor, json_t *config)
{
    const sunder_character_asset_desc *settings = asset_settings(editor->preview->bake->asset);
    const sunder_skeleton_info *skeleton = part_skeleton(preview_character(editor->preview)->part);
    const sunder_bone_rule *rule = editor->bone < skeleton->bone_count
                                       ? find_bone_rule(editor->preview, skeleton->bones[editor->bone].name)
                                       : NULL;
    for (uint32_t i = settings->rule_count; i-- > 0 && !can_notify(rule, true) && !can_notify(rule, false);)
        rule = &settings->rules[i];
    if (!can_notify(rule, true) && !can_notify(rule, false)) {
        editor_show_notice(editor, false, "Give a bone a cut or damage levels first.");
        return;
    }
    editor->notify = (uint32_t)json_array_size(json_ensure_array(config, "notifies"));
    editor->page = TAB_NOTIFIES;
    json_array_append_new(json_ensure_array(config, "notifies"),
                          json_pack("{sssoss}", "clip", clip_name(editor->preview, editor->preview->clip),
                                    "time", json_short_number(ceil(time_in_clip(editor) * 1e3) / 1e3),
                                    ACTIONS[!rule->severs], rule->bone));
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
        ui_draw_line((ui_point){x, track.y}, (ui_point){x, track.y + track.height}, 1, 0xFFFFFF28u);
        ui_draw_text((ui_point){x + 3, track.y + 2}, 0, UI_DIM, text);
    }
}

// Draws the clip's notifies, and returns the one at `at`, or SUNDER_NONE.
static uint32_t draw_notify_markers(const editor_state *editor, const json_t *notifies, ui_rect track,
                                    ui_point at)
{
    uint32_t found = SUNDER_NONE;
    json_t *notify;
    size_t i;
    json_array_foreach (notifies, i, notify) {
        if (strcmp(json_text_at(notify, "clip"), clip_name(editor->preview, editor->preview->clip)) != 0)
            continue;
        ui_point centre = {
            track.x + (float)fmin(json_number_or(notify, "time", 0) / clip_duration(editor), 1) * track.width,
            track.y + (RULER_HEIGHT + track.height) / 2};
        const char *bone = json_text_at(notify, notify_action(notify));
        float width = ui_draw_text(centre, 0, 0, bone).x, left = centre.x + MARK_RADIUS + 4;
        ui_draw_disc(centre, MARK_RADIUS + 2, i == editor->notify ? UI_PLAIN : SHADE_COLOR);
        ui_draw_disc(centre, MARK_RADIUS, json_object_get(notify, "sever") ? UI_ACCENT : LEVELS_COLOR);
        if (left + width >= track.x + track.width)
            left = centre.x - MARK_RADIUS - 4 - width;
        ui_draw_text((ui_point){left, centre.y - 8}, 0, UI_PLAIN, bone);
        found = hypotf(at.x - centre.x, at.y - centre.y) < MARK_RADIUS + 3 ? (uint32_t)i : found;
    }
    return found;
}

// Draws the ruler, notifies and playhead, and handles scrubbing and the dragging of notifies.
static void draw_track(editor_state *editor, json_t *config)
{
    ui_pointer mouse = ui_canvas("timeline", 0);
    ui_rect track = {mouse.area.x + TRACK_MARGIN, mouse.area.y, mouse.area.width - 2 * TRACK_MARGIN,
                     mouse.area.height};
    double duration = clip_duration(editor);
    ui_draw_rect(mouse.area, 0x16171BFFu);
    if (duration <= 0) {
        ui_draw_text((ui_point){track.x, track.y + 14}, 0, UI_DIM,
                     !clip_name(editor->preview, 0) ? "This model has no clips."
                     : editor->preview->clip == SUNDER_NONE
                         ? "Choose a clip to play it, scrub it and place notifies."
                         : "This clip is a single pose.");
        return;
    }
    draw_ruler(track, duration);
    json_t *notifies = json_object_get(config, "notifies");
    uint32_t under = draw_notify_markers(editor, notifies, track, mouse.at);
    // The very end would wrap round to the start.
    double time = clamp((mouse.at.x - track.x) / track.width, 0, 0.9999) * duration;
    if (mouse.pressed) {
        editor->moves_notify = under != SUNDER_NONE;
        editor->notify = editor->moves_notify ? under : editor->notify;
        editor->page = editor->moves_notify ? TAB_NOTIFIES : editor->page;
    }
    if (mouse.is_down && editor->moves_notify && mouse.has_dragged)
        json_object_set_new(json_array_get(notifies, editor->notify), "time",
                            json_short_number(round(time * 1e3) / 1e3));
    if (mouse.is_down && (!editor->moves_notify || mouse.has_dragged) && time != editor->preview->playhead)
        editor_seek(editor, editor->preview->clip, time, false);
    float x = track.x + (float)(time_in_clip(editor) / duration) * track.width;
    ui_draw_line((ui_point){x, track.y}, (ui_point){x, track.y + track.height}, 2, UI_PLAIN);
}

void timeline_panel(editor_state *editor)
{
    scene_preview *preview = editor->preview;
    const scene_character *entity = preview_character(preview);
    json_t *config = entity && document_mode(editor->document) == MODE_CHARACTER
                         ? document_config(editor->document)
                         : NULL;
    draw_clip_combo(editor);
    ui_same_line(0);
    ui_begin_disabled(!clip_name(preview, 0));
    if (ui_button(preview->plays ? "Hold###play" : "Play###play", preview->plays, 50) ||
        (editor->input.key == 'p' && clip_name(preview, 0)))
        editor_seek(editor, preview->clip == SUNDER_NONE ? 0 : preview->clip, preview->playhead,
                    !preview->plays);
    ui_end_disabled();
    if (config) {
        const char *name = clip_name(preview, preview->clip);
        ui_same_line(0);
        ui_begin_disabled(!name || !*name);
        if (ui_button("Add notify", false, 0))
            add_notify(editor, config);
        ui_tooltip("At the playhead of a clip with a name, for the selected bone. Drag its mark to move it.");
        ui_end_disabled();
    }
    if (entity) {
        bool is_ragdoll = sunder_world_get_character(preview->scene.world, entity->id)->is_ragdoll;
        ui_same_line(0);
        if (ui_button("Ragdoll", is_ragdoll, 0))
            editor_run_command(editor, (user_command){COMMAND_RAGDOLL, .choice = !is_ragdoll});
    }
    ui_same_line(6);
    ui_text(UI_DIM, "%.2f / %.2f s", time_in_clip(editor), clip_duration(editor));
    draw_track(editor, config);
}

// Changes the action, and drops the old action's keys, such as a sever's kick or a set_level's level.
static void set_notify_action(json_t *notify, const char *action)
{
    json_t *kept =
        json_pack("{sO*sO*sO}", "clip", json_object_get(notify, "clip"), "time",
                  json_object_get(notify, "time"), action, json_object_get(notify, notify_action(notify)));
    if (strcmp(action, "set_level") == 0)
        json_object_set_new(kept, "level", json_integer(1));
    json_object_clear(notify);
    json_object_update_new(notify, kept);
}

static void draw_notify_editor(const editor_state *editor, json_t *notify)
{
    static const char *const SPACES[] = {"world", "component", "bone", NULL};
    const sunder_character_asset_desc *settings = asset_settings(editor->preview->bake->asset);
    const char *action = notify_action(notify), *clip = clip_name(editor->preview, editor->preview->clip);
    bool severs = action == ACTIONS[0];
    form_number(notify, "time", "Time", NULL, 0, 0,
                clip && strcmp(clip, json_text_at(notify, "clip")) == 0 ? clip_duration(editor) : 10,
                "%.3f s");
    if (ui_begin_combo("Bone", json_text_at(notify, action))) {
        for (const sunder_bone_rule *rule = settings->rules; rule < settings->rules + settings->rule_count;
             rule++)
            if (can_notify(rule, severs) &&
                ui_selectable(rule->bone, strcmp(rule->bone, json_text_at(notify, action)) == 0, UI_PLAIN))
                json_object_set_new(notify, action, json_string(rule->bone));
        ui_end_combo();
    }
    if (ui_begin_combo("Action", action)) {
        for (size_t i = 0; i < COUNT_OF(ACTIONS); i++)
            if (ui_selectable(ACTIONS[i], ACTIONS[i] == action, UI_PLAIN) && ACTIONS[i] != action)
                set_notify_action(notify, ACTIONS[i]);
        ui_end_combo();
    }
    const sunder_bone_rule *level_rule = find_bone_rule(editor->preview, json_text_at(notify, "set_level"));
    if (json_object_get(notify, "set_level"))
        form_number(notify, "level", "Level", NULL, 1, 0, fmax(rule_level_count(level_rule) - 1, 1), "%.0f");
    if (!json_object_get(notify, "sever"))
        return;
    form_numbers(notify, "linear", "Kick", "Added to the limb's velocity, in metres a second.", NULL, 3,
                 0.05);
    form_numbers(notify, "angular", "Spin", "In radians a second.", NULL, 3, 0.1);
    form_choice(notify, "space", "In the axes of", NULL, SPACES);
    form_flag(notify, "impulse", "As impulses",
              "The kick and the spin are momenta, so heavy limbs move less.", false);
    form_text(notify, "tag", "Tag", "Picks among the bone's limb variants.");
}

static void seek_to_notify(editor_state *editor, const json_t *notify)
{
    for (uint32_t i = 0; clip_name(editor->preview, i); i++)
        if (strcmp(clip_name(editor->preview, i), json_text_at(notify, "clip")) == 0)
            editor_seek(editor, i, json_number_or(notify, "time", 0), false);
}

void notifies_panel(editor_state *editor, json_t *config)
{
    json_t *notifies = json_object_get(config, "notifies"), *notify;
    size_t i;
    ui_begin_list("notifies", 170);
    json_array_foreach (notifies, i, notify) {
        char label[320];
        snprintf(label, sizeof label, "%.100s, %.2f s: %s %.100s", json_text_at(notify, "clip"),
                 json_number_or(notify, "time", 0), notify_action(notify),
                 json_text_at(notify, notify_action(notify)));
        ui_push_id(i);
        if (ui_selectable(label, i == editor->notify, UI_PLAIN)) {
            editor->notify = (uint32_t)i;
            seek_to_notify(editor, notify);
        }
        ui_pop_id();
    }
    if (!json_array_size(notifies))
        ui_text(UI_DIM, "Choose a clip below the view, scrub to a moment, and press Add notify.");
    ui_end_list();
    if (!(notify = json_array_get(notifies, editor->notify)))
        return;
    draw_notify_editor(editor, notify);
    if (ui_button("Remove notify", false, 1))
        json_remove_item(config, "notifies", editor->notify);
    ui_text(UI_DIM, "Notifies fire as the clip plays. Reset makes the character whole again.");
}
