// Tells a script what the window shows and where its widgets are, so that it can drive them.
#include "sandbox/editor.h"

void trace_widget(void *widgets, const char *label, ui_rect place)
{
    json_object_set_new(widgets, label,
                        json_pack("[iiii]", (int)place.x, (int)place.y, (int)place.width, (int)place.height));
}

static json_t *state_of(const rehearsal *shown, uint32_t bone)
{
    const stage *scene = &shown->scene;
    const scene_character *entity = rehearsal_lead(shown);
    const sunder_skeleton_info *skeleton = entity ? part_skeleton(entity->part) : NULL;
    int limbs = 0, tiles = scene->surfaces.count
                               ? (int)sunder_surface_get_info(scene->surfaces.items->surface)->tile_count
                               : 0;
    while (scene->world && sunder_world_get_limb(scene->world, (uint32_t)limbs))
        limbs++;
    return json_pack(
        "{ss*sssisisisisisIss*}", "file", file_name_of(text_of(shown->made->document, "path")), "mode",
        MODE_KEYS[shown->made->kind], "chunks",
        shown->made->breakable ? (int)sunder_breakable_get_info(shown->made->breakable)->chunk_count : 0,
        "broken_bonds", (int)scene->broken_count, "splits", (int)scene->split_count, "limbs", limbs, "tiles",
        tiles, "step", (json_int_t)shown->step, "bone",
        skeleton && bone < skeleton->bone_count ? skeleton->bones[bone].name : NULL);
}

void trace_frame(const editor *own, json_t *widgets, char **last)
{
    json_t *state = json_pack("{sbsbsisO}", "busy", editor_is_busy(own), "idle", own->input.is_idle,
                              "releases", (int)own->input.releases, "widgets", widgets);
    json_object_set_new(state, own->said.is_error ? "error" : "notice", json_string(own->said.text));
    if (own->shown)
        json_object_update_new(state, state_of(own->shown, own->bone));
    char *line = json_dumps(state, JSON_COMPACT);
    if (line && (!*last || strcmp(line, *last) != 0)) {
        fprintf(own->options->trace, "%s\n", line);
        fflush(own->options->trace);
    }
    free(*last);
    *last = line;
    json_decref(state);
    json_object_clear(widgets);
}
