// Tells a script what the window shows and where its widgets are, so that it can drive them.
#include "sandbox/editor.h"

void trace_widget(void *widgets, const char *label, ui_rect rect)
{
    json_object_set_new(widgets, label,
                        json_pack("[iiii]", (int)rect.x, (int)rect.y, (int)rect.width, (int)rect.height));
}

static json_t *preview_to_json(const scene_preview *preview, uint32_t bone)
{
    const scene_runner *scene = &preview->scene;
    const scene_character *entity = preview_character(preview);
    const sunder_skeleton_info *skeleton = entity ? part_skeleton(entity->part) : NULL;
    const sunder_surface *surface = scene->surfaces.count ? scene->surfaces.items->surface : NULL;
    int limbs = 0, tiles = surface ? (int)sunder_surface_get_info(surface)->tile_count : 0;
    while (scene->world && sunder_world_get_limb(scene->world, (uint32_t)limbs))
        limbs++;
    return json_pack(
        "{ss*sssisisisisisIss*}", "file", base_name(json_text_at(preview->bake->document, "path")), "mode",
        MODE_KEYS[preview->bake->kind], "chunks",
        preview->bake->breakable ? (int)sunder_breakable_get_info(preview->bake->breakable)->chunk_count : 0,
        "broken_bonds", (int)scene->broken_count, "splits", (int)scene->split_count, "limbs", limbs, "tiles",
        tiles, "step", (json_int_t)preview->step, "bone",
        skeleton && bone < skeleton->bone_count ? skeleton->bones[bone].name : NULL);
}

void trace_frame(const editor_state *editor, json_t *widgets, char **last)
{
    json_t *state = json_pack("{sbsbsisO}", "busy", editor_is_busy(editor), "idle", editor->input.is_idle,
                              "releases", (int)editor->input.releases, "widgets", widgets);
    json_object_set_new(state, editor->notice.is_error ? "error" : "notice",
                        json_string(editor->notice.text));
    if (editor->preview)
        json_object_update_new(state, preview_to_json(editor->preview, editor->bone));
    char *line = json_dumps(state, JSON_COMPACT);
    if (line && (!*last || strcmp(line, *last) != 0)) {
        fprintf(editor->options->trace, "%s\n", line);
        fflush(editor->options->trace);
    }
    free(*last);
    *last = line;
    json_decref(state);
    json_object_clear(widgets);
}
