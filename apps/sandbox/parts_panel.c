// The Parts page: which meshes a character wears, from its own model and from others. The config's "leader"
// and "parts" hold references of the form FILE:MESH,MESH, where FILE is "" for the model itself.
#include "sandbox/form.h"

static bool is_reference_to_file(const char *reference, const char *file)
{
    size_t length = strlen(file);
    return strncmp(reference, file, length) == 0 &&
           (reference[length] == ':' || (length && !reference[length]));
}

static bool reference_includes_mesh(const char *reference, const char *file, const char *mesh)
{
    if (!is_reference_to_file(reference, file))
        return false;
    const char *at = reference + strlen(file);
    for (bool is_whole = !*at; !is_whole && *at; at += strcspn(at, ",")) {
        at++;
        if (strcspn(at, ",") == strlen(mesh) && strncmp(at, mesh, strlen(mesh)) == 0)
            return true;
    }
    return !reference[strlen(file)];
}

// Whether any reference inside `value`, at any depth, includes the mesh.
static bool refers_to(json_t *value, const char *file, const char *mesh)
{
    bool found = json_is_string(value) && reference_includes_mesh(json_string_value(value), file, mesh);
    const char *key;
    json_t *child;
    size_t i;
    json_object_foreach (value, key, child)
        found |= refers_to(child, file, mesh);
    json_array_foreach (value, i, child)
        found |= refers_to(child, file, mesh);
    return found;
}

// Without a "leader", a character wears each mesh of its own model that no bone rule uses.
static bool is_worn(json_t *config, const char *file, const char *mesh)
{
    return refers_to(json_object_get(config, "leader"), file, mesh) ||
           refers_to(json_object_get(config, "parts"), file, mesh) ||
           (!*file && !json_object_get(config, "leader") &&
            !refers_to(json_object_get(config, "bones"), file, mesh));
}

// Puts a mesh on or takes it off, and leaves one reference for all worn meshes of its file.
static void set_worn(const editor_state *editor, json_t *config, const char *file, const char *mesh,
                     bool wears)
{
    const json_t *names = json_object_get(editor->preview->bake->meshes, file);
    json_t *reference = json_sprintf("%s:", file);
    const char *name;
    size_t count = 0;
    for (size_t i = 0; reference && (name = json_name_at(names, i)); i++) {
        if (strcmp(name, mesh) == 0 ? !wears : !is_worn(config, file, name))
            continue;
        json_t *longer = json_sprintf("%s%s%s", json_string_value(reference), count++ ? "," : "", name);
        json_decref(reference);
        reference = longer;
    }
    for (size_t i = 0; (name = json_name_at(json_object_get(config, "parts"), i)); i++)
        if (is_reference_to_file(name, file))
            json_remove_item(config, "parts", i--);
    if (json_object_get(config, "leader") ? is_reference_to_file(json_text_at(config, "leader"), file)
                                          : !*file)
        json_object_set(config, "leader", reference);
    else if (count)
        json_array_append(json_ensure_array(config, "parts"), reference);
    if (!wears)
        json_set_name(config, "cloth_from", mesh, false);
    json_decref(reference);
}

json_t *parts_pick_mesh(const editor_state *editor, json_t *config, const char *label, const char *current)
{
    const char *file, *name;
    json_t *names, *picked = NULL;
    size_t id = 0;
    if (!ui_begin_combo(label, current))
        return NULL;
    json_object_foreach (editor->preview->bake->meshes, file, names) {
        ui_push_id(id++);
        if (*file)
            ui_text(UI_ACCENT, "%s", base_name(file));
        for (size_t i = 0; (name = json_name_at(names, i)); i++) {
            if (!ui_selectable(name, false, UI_PLAIN) || picked)
                continue;
            picked = json_sprintf("%s:%s", file, name);
            // Take the mesh off, or it would be drawn twice.
            if (is_worn(config, file, name) && (*file || json_object_get(config, "leader")))
                set_worn(editor, config, file, name, false);
        }
        ui_pop_id();
    }
    ui_end_combo();
    return picked;
}

static void draw_mesh_row(const editor_state *editor, json_t *config, const char *file, const char *name)
{
    bool wears = is_worn(config, file, name), is_cloth = wears && json_has_name(config, "cloth_from", name);
    ui_begin_disabled(!wears);
    if (ui_button("cloth", is_cloth, 0))
        json_set_name(config, "cloth_from", name, !is_cloth);
    ui_tooltip("Simulates this mesh as cloth, pinned where it meets the body.");
    ui_end_disabled();
    ui_same_line(0);
    if (ui_checkbox(name, &wears))
        set_worn(editor, config, file, name, wears);
}

void parts_panel(editor_state *editor, json_t *config)
{
    const sunder_part_info *info = sunder_part_get_info(preview_character(editor->preview)->part);
    const sunder_physics_asset_desc *physics = sunder_physics_asset_get_desc(info->physics);
    const char *file, *name;
    json_t *names;
    size_t id = 0;
    ui_text(UI_DIM, "%u triangles with all levels, %u materials\n%u bodies, %u cloth vertices",
            info->mesh->index_count / 3, info->section_count, physics ? physics->body_count : 0,
            info->cloth_vertex_count);
    if (ui_button("Add parts from a file...", false, 1))
        browser_open(editor, BROWSE_PARTS, NULL);
    ui_tooltip("Its meshes must be skinned to bones of the same names.");
    form_flag(config, "hide_covered", "Hide covered", "Removes the faces that other parts cover.", false);
    json_object_foreach (editor->preview->bake->meshes, file, names) {
        ui_push_id(id++);
        bool is_open = ui_section(base_name(*file ? file : json_text_at(editor->document, "path")), true);
        for (size_t i = 0; is_open && (name = json_name_at(names, i)); i++) {
            ui_push_id(i);
            if (refers_to(json_object_get(config, "bones"), file, name))
                ui_text(UI_DIM, "%s: a level or a limb", name);
            else
                draw_mesh_row(editor, config, file, name);
            ui_pop_id();
        }
        ui_pop_id();
    }
}
