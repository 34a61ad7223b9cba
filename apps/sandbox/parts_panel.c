// Mixes a character's parts: which meshes it wears, of its own model and of others.
//
// A reference is FILE:MESH,MESH, and its FILE is "" for the model itself. The config's "leader" is one, and
// its "parts" are more.
#include "sandbox/form.h"

static bool is_into(const char *reference, const char *file)
{
    size_t length = strlen(file);
    return strncmp(reference, file, length) == 0 &&
           (reference[length] == ':' || (length && !reference[length]));
}

static bool names_mesh(const char *reference, const char *file, const char *mesh)
{
    if (!is_into(reference, file))
        return false;
    const char *at = reference + strlen(file);
    for (bool is_whole = !*at; !is_whole && *at; at += strcspn(at, ",")) {
        at++;
        if (strcspn(at, ",") == strlen(mesh) && strncmp(at, mesh, strlen(mesh)) == 0)
            return true;
    }
    return !reference[strlen(file)];
}

// Anywhere in a value.
static bool refers_to(json_t *value, const char *file, const char *mesh)
{
    bool found = json_is_string(value) && names_mesh(json_string_value(value), file, mesh);
    const char *key;
    json_t *child;
    size_t i;
    json_object_foreach (value, key, child)
        found |= refers_to(child, file, mesh);
    json_array_foreach (value, i, child)
        found |= refers_to(child, file, mesh);
    return found;
}

// Without a leader, it wears the meshes of its own that no bone uses.
static bool is_worn(json_t *config, const char *file, const char *mesh)
{
    return refers_to(json_object_get(config, "leader"), file, mesh) ||
           refers_to(json_object_get(config, "parts"), file, mesh) ||
           (!*file && !json_object_get(config, "leader") &&
            !refers_to(json_object_get(config, "bones"), file, mesh));
}

// Leaves one reference for all that is worn of the file.
static void set_worn(const editor *own, json_t *config, const char *file, const char *mesh, bool wears)
{
    const json_t *names = json_object_get(own->shown->made->meshes, file);
    json_t *reference = json_sprintf("%s:", file);
    const char *name;
    size_t count = 0;
    for (size_t i = 0; reference && (name = name_at(names, i)); i++) {
        if (strcmp(name, mesh) == 0 ? !wears : !is_worn(config, file, name))
            continue;
        json_t *longer = json_sprintf("%s%s%s", json_string_value(reference), count++ ? "," : "", name);
        json_decref(reference);
        reference = longer;
    }
    for (size_t i = 0; (name = name_at(json_object_get(config, "parts"), i)); i++)
        if (is_into(name, file))
            remove_item(config, "parts", i--);
    if (json_object_get(config, "leader") ? is_into(text_of(config, "leader"), file) : !*file)
        json_object_set(config, "leader", reference);
    else if (count)
        json_array_append(list_in(config, "parts"), reference);
    if (!wears)
        set_name(config, "cloth_from", mesh, false);
    json_decref(reference);
}

json_t *parts_pick_mesh(const editor *own, json_t *config, const char *label, const char *shown)
{
    const char *file, *name;
    json_t *names, *picked = NULL;
    size_t id = 0;
    if (!ui_begin_combo(label, shown))
        return NULL;
    json_object_foreach (own->shown->made->meshes, file, names) {
        ui_push_id(id++);
        if (*file)
            ui_text(UI_ACCENT, "%s", file_name_of(file));
        for (size_t i = 0; (name = name_at(names, i)); i++) {
            if (!ui_item(name, false, UI_PLAIN) || picked)
                continue;
            picked = json_sprintf("%s:%s", file, name);
            // Otherwise it would be drawn twice.
            if (is_worn(config, file, name) && (*file || json_object_get(config, "leader")))
                set_worn(own, config, file, name, false);
        }
        ui_pop_id();
    }
    ui_end_combo();
    return picked;
}

static void mesh_row(const editor *own, json_t *config, const char *file, const char *name)
{
    bool wears = is_worn(config, file, name), is_cloth = wears && has_name(config, "cloth_from", name);
    ui_begin_disabled(!wears);
    if (ui_button("cloth", is_cloth, 0))
        set_name(config, "cloth_from", name, !is_cloth);
    ui_tip("Simulates this mesh as cloth, pinned where it meets the body.");
    ui_end_disabled();
    ui_same_line(0);
    if (ui_tick(name, &wears))
        set_worn(own, config, file, name, wears);
}

void parts_panel(editor *own, json_t *config)
{
    const sunder_part_info *info = sunder_part_get_info(rehearsal_lead(own->shown)->part);
    const sunder_physics_asset_desc *physics = sunder_physics_asset_get_desc(info->physics);
    const char *file, *name;
    json_t *names;
    size_t id = 0;
    ui_text(UI_DIM, "%u triangles with all levels, %u materials\n%u bodies, %u cloth vertices",
            info->mesh->index_count / 3, info->section_count, physics ? physics->body_count : 0,
            info->cloth_vertex_count);
    if (ui_button("Add parts from a file...", false, 1))
        browser_open(own, ERRAND_PARTS, NULL);
    ui_tip("Its meshes must be skinned to bones of the same names.");
    form_flag(config, (field){"hide_covered", "Hide covered", "Removes the faces that other parts cover."},
              false);
    json_object_foreach (own->shown->made->meshes, file, names) {
        ui_push_id(id++);
        bool is_open = ui_section(file_name_of(*file ? file : text_of(own->document, "path")), true);
        for (size_t i = 0; is_open && (name = name_at(names, i)); i++) {
            ui_push_id(i);
            if (refers_to(json_object_get(config, "bones"), file, name))
                ui_text(UI_DIM, "%s: a level or a limb", name);
            else
                mesh_row(own, config, file, name);
            ui_pop_id();
        }
        ui_pop_id();
    }
}
