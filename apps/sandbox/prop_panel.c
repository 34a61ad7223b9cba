// The settings of a fracture.
#include "sandbox/form.h"

#define MOST_MATERIALS 32

// Each of these stands in for the count and the pattern.
static const char *const CUTTINGS[] = {"sites", "slice", "stencil"};

static void picture_row(editor *own, json_t *config, field about)
{
    const char *path = text_of(config, about.key);
    if (!ui_begin_combo(about.label, *path ? file_name_of(path) : "none")) {
        ui_tip(about.tip);
        return;
    }
    if (ui_item("none", !*path, UI_PLAIN))
        json_object_del(config, about.key);
    if (ui_item("Choose a file...", false, UI_PLAIN))
        browser_open(own, ERRAND_PICTURE, about.key);
    ui_end_combo();
}

static void pattern_section(editor *own, json_t *config, sunder_box bounds)
{
    static const char *const PATTERNS[] = {"uniform", "clustered", "radial", "splinter",
                                           "bricks",  "impact",    NULL};
    const char *cutting = NULL;
    for (size_t i = 0; i < COUNT_OF(CUTTINGS); i++)
        cutting = json_object_get(config, CUTTINGS[i]) ? CUTTINGS[i] : cutting;
    if (cutting) {
        ui_text(UI_DIM, "It is cut by its %s.", cutting);
        if (ui_button("Use a pattern instead", false, 1))
            json_object_del(config, cutting);
    } else {
        form_choice(config, (field){"pattern", "Pattern", NULL}, PATTERNS);
        form_number(
            config,
            (field){
                "chunks", "Chunks",
                "About how many. Ctrl+click any slider to type a value, and right-click it for its default."},
            sunder_fracture_desc_default().chunk_count, 2, 2000, "%.0f");
    }
    form_number(config, (field){"seed", "Seed", "Another number gives other chunks."}, 0, 0, 99, "%.0f");
    form_number(config,
                (field){"roughness", "Roughness", "Bends the cut faces. Explode the view to see them."}, 0, 0,
                1, "%.2f");
    const char *pattern = text_of(config, "pattern");
    dvec3 middle = box_centre(bounds);
    if (strcmp(pattern, "radial") == 0 || strcmp(pattern, "impact") == 0)
        form_numbers(config, (field){"impact", "Centre", "Or click the model with the Select tool."},
                     (double[]){middle.x, middle.y, middle.z}, 3, box_radius(bounds) / 200);
    if (strcmp(pattern, "splinter") == 0)
        form_numbers(config,
                     (field){"grain", "Grain", "The direction of splinters. With zeros, the longest side."},
                     NULL, 3, 0.01);
    form_number(config,
                (field){"depth", "Levels", "Above 1, chunks break into smaller ones where they are hit."}, 1,
                1, 3, "%.0f");
    if (number_or(config, "depth", 1) > 1)
        form_number(config,
                    (field){"children_per_chunk", "Children", "About how many each chunk breaks into."}, 8, 2,
                    24, "%.0f");
    picture_row(
        own, config,
        (field){"density_map", "Density map", "A picture that is brighter where chunks are to be smaller."});
    picture_row(own, config, (field){"stencil", "Stencil", "A picture whose regions become the chunks."});
}

// The presets, and then the config's own.
static void list_materials(json_t *config, const char **names)
{
    uint32_t count = 0;
    const char *name;
    json_t *defined;
    while ((names[count] = sunder_material_preset_name(count)))
        count++;
    json_object_foreach (json_object_get(config, "materials"), name, defined)
        if (count + 1 < MOST_MATERIALS &&
            sunder_material_preset(NULL, name, &(sunder_material){0}) != SUNDER_OK)
            names[count++] = name;
    names[count] = NULL;
}

// A rule gives one of the model's render materials another substance.
static void rule_row(json_t *config, const char *look, const char *const *names)
{
    json_t *rules = json_object_get(config, "rules"), *rule;
    size_t index = 0;
    while ((rule = json_array_get(rules, index)) &&
           (json_object_get(rule, "node") || !has_name(rule, "source_material", look)))
        index++;
    char label[24];
    snprintf(label, sizeof label, "%.15s", look);
    if (!ui_begin_combo(label, *text_of(rule, "material") ? text_of(rule, "material") : "as above"))
        return;
    if (ui_item("as above", !rule, UI_PLAIN) && rule)
        remove_item(config, "rules", index);
    for (; *names; names++) {
        if (!ui_item(*names, false, UI_PLAIN))
            continue;
        if (!rule)
            json_array_append_new(list_in(config, "rules"),
                                  rule = json_pack("{ss}", "source_material", look));
        json_object_set_new(rule, "material", json_string(*names));
    }
    ui_end_combo();
}

static void material_section(editor *own, json_t *config)
{
    const char *names[MOST_MATERIALS], *look;
    list_materials(config, names);
    if (form_choice(config, (field){"material", "Material", NULL}, names)) {
        json_object_del(config, "density");
        json_object_del(config, "interior_color");
    }
    const json_t *defined =
        json_object_get(json_object_get(config, "materials"), text_of(config, "material"));
    sunder_material preset = sunder_material_default();
    sunder_material_preset(
        NULL, *text_of(defined, "base") ? text_of(defined, "base") : text_of(config, "material"), &preset);
    form_number(
        config,
        (field){"strength", "Strength",
                "Times the material's. What would fall under its own weight is made strong enough to stand."},
        1, 0.01, 100, "%.2f x");
    form_number(config, (field){"density", "Density", NULL}, number_or(defined, "density", preset.density),
                100, 10000, "%.0f kg/m3");
    form_color(config, (field){"interior_color", "Inside", "The colour of cut faces."},
               *text_of(config, "interior_texture") ? (float[]){1, 1, 1, 1} : preset.interior_color, 4);
    picture_row(own, config, (field){"interior_texture", "Inside texture", "For cut faces."});
    const sunder_model *model = own->shown->made->from->model;
    for (uint32_t i = 0; sunder_model_get_info(model)->material_count > 1 &&
                         (look = sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, i));
         i++) {
        if (i == 0)
            ui_text(UI_DIM, "By the model's materials:");
        ui_push_id(i);
        if (*look)
            rule_row(config, look, names);
        ui_pop_id();
    }
}

static void box_rows(json_t *config, size_t index, double step)
{
    json_t *corners = json_array_get(json_object_get(config, "anchor_boxes"), index);
    for (size_t corner = 0; corner < 2; corner++) {
        double values[3];
        for (size_t k = 0; k < 3; k++)
            values[k] = json_number_value(json_array_get(corners, 3 * corner + k));
        bool changed = ui_numbers(corner ? "to" : "Box from", values, 3, step);
        for (size_t k = 0; changed && k < 3; k++)
            json_array_set_new(corners, 3 * corner + k, tidy_number(values[k]));
    }
    if (ui_button("Remove box", false, 0))
        remove_item(config, "anchor_boxes", index);
}

static void anchor_section(json_t *config, sunder_box bounds)
{
    static const char *const SIDES[] = {"bottom", "left", "back", "top", "right", "front"};
    for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
        bool is_held = has_name(config, "anchor", SIDES[i]);
        if (i % 3)
            ui_same_line(0);
        if (ui_button(SIDES[i], is_held, 1.0f / 3))
            set_name(config, "anchor", SIDES[i], !is_held);
    }
    for (size_t i = 0; i < json_array_size(json_object_get(config, "anchor_boxes")); i++) {
        ui_push_id(i);
        box_rows(config, i, box_radius(bounds) / 200);
        ui_pop_id();
    }
    dvec3 low = bounds.min, high = box_centre(bounds);
    if (ui_button("Add a box", false, 1))
        json_array_append_new(list_in(config, "anchor_boxes"),
                              json_pack("[oooooo]", tidy_number(low.x), tidy_number(low.y),
                                        tidy_number(low.z), tidy_number(high.x), tidy_number(high.y),
                                        tidy_number(bounds.max.z)));
    ui_tip("The ground also holds whatever surface lies inside it.");
}

static void model_section(json_t *config, sunder_box bounds)
{
    static const char *const COLLIDERS[] = {"khr", "omi", "none", NULL};
    double size = 2 * box_radius(bounds);
    form_number(config, (field){"scale", "Scale", "0.001 for a model in millimetres."}, 1, 0.001, 100,
                "%.3f x");
    form_number(config, (field){"thickness", "Sheets", "The thickness that open surfaces get."}, size / 100,
                size / 1000, size / 9, "%.4f m");
    form_number(config, (field){"max_colliders", "Hulls", "The most that a concave chunk gets."}, 4, 1, 16,
                "%.0f");
    form_choice(
        config,
        (field){"colliders", "glTF physics", "The extensions that hold the colliders. Godot reads omi."},
        COLLIDERS);
}

static void summary(const editor *own)
{
    const sunder_breakable *breakable = own->shown->made->breakable;
    const sunder_breakable_info *info = sunder_breakable_get_info(breakable);
    dvec3 size = box_extent(own->shown->scene.bounds);
    double mass = 0;
    uint32_t anchors = 0;
    for (uint32_t i = 0; i < info->chunk_count; i++)
        mass += sunder_breakable_get_chunk(breakable, i)->mass;
    for (uint32_t i = 0; i < info->bond_count; i++)
        anchors += sunder_breakable_get_bond(breakable, i)->b == SUNDER_GROUND;
    ui_text(UI_DIM, "%u chunks, %u bonds, %u anchors\n%.3g x %.3g x %.3g m, %.3g %s", info->chunk_count,
            info->bond_count - anchors, anchors, size.x, size.y, size.z, mass < 1000 ? mass : mass / 1000,
            mass < 1000 ? "kg" : "t");
}

void prop_panel(editor *own, json_t *config)
{
    sunder_box bounds = own->shown->made->from->bounds;
    double factor = number_or(config, "scale", 1);
    bounds = (sunder_box){scale(bounds.min, factor), scale(bounds.max, factor)};
    if (own->shown->made->breakable)
        summary(own);
    if (ui_section("Fracture", true))
        pattern_section(own, config, bounds);
    if (ui_section("Anchors", true))
        anchor_section(config, bounds);
    if (ui_section("Substance", true))
        material_section(own, config);
    if (ui_section("Size and colliders", true))
        model_section(config, bounds);
}
