// The addon's entry point.
#include "meshes/interiors.h"
#include "nodes/bakes.h"

// Each comes after the classes that its properties name.
static const gd_class *const CLASSES[] = {&STEPPER_CLASS,      &ENDPOINT_CLASS,         &POSE_MODIFIER_CLASS,
                                          &BAKE_CLASS,         &MATERIAL_CLASS,         &LIMB_MODEL_CLASS,
                                          &BONE_RULE_CLASS,    &CHARACTER_CONFIG_CLASS, &WORLD_CLASS,
                                          &DESTRUCTIBLE_CLASS, &CHARACTER_CLASS,        &OUTFIT_CLASS,
                                          &SNOW_CLASS,         &DEFORMER_CLASS};

// Godot starts this plugin by itself, so users need not enable one. It only starts editor/plugin.gd.
static void notify_plugin(void *data, int32_t what)
{
    gd_object *plugin = ((gd_instance *)data)->object;
    if (what != Node_NOTIFICATION_READY)
        return;
    gd_object *script =
        ResourceLoader_load(ADDON_FOLDER "editor/plugin.gd", "", ResourceLoader_CACHE_MODE_REUSE);
    gd_object *tools = script ? gd_to_object(gd_call(gd_from_object(script), "new", 0, NULL)) : NULL;
    if (tools)
        Node_add_child(plugin, tools, false, Node_INTERNAL_MODE_DISABLED);
}

static const gd_class PLUGIN_CLASS = {"SunderEditorPlugin", "EditorPlugin", sizeof(gd_instance),
                                      .notify = notify_plugin};

static GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars load_help;

static void initialize(void *user, GDExtensionInitializationLevel level)
{
    (void)user;
    gd_scope scope = gd_begin();
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++) {
        if (level == GDEXTENSION_INITIALIZATION_SCENE)
            gd_register_class(CLASSES[i]);
        if (level == GDEXTENSION_INITIALIZATION_EDITOR && load_help && CLASSES[i]->summary)
            load_help(gd_class_help(CLASSES[i]));
    }
    if (level == GDEXTENSION_INITIALIZATION_EDITOR && Engine_is_editor_hint()) {
        gd_register_class(&PLUGIN_CLASS);
        gd.editor_add_plugin(gd_payload(gd_name(PLUGIN_CLASS.name)));
    }
    gd_end(scope);
}

static void deinitialize(void *user, GDExtensionInitializationLevel level)
{
    (void)user;
    gd_scope scope = gd_begin();
    if (level == GDEXTENSION_INITIALIZATION_EDITOR && Engine_is_editor_hint()) {
        gd.editor_remove_plugin(gd_payload(gd_name(PLUGIN_CLASS.name)));
        gd_unregister_class(&PLUGIN_CLASS);
    }
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        wait_for_bakes();
        forget_hashes();
        forget_interiors();
        free_main_context();
        for (size_t i = COUNT_OF(CLASSES); i-- > 0;)
            gd_unregister_class(CLASSES[i]);
    }
    gd_end(scope);
}

GD_EXPORT GDExtensionBool sunder_godot_init(GDExtensionInterfaceGetProcAddress find,
                                            GDExtensionClassLibraryPtr library,
                                            GDExtensionInitialization *initialization)
{
    *initialization =
        (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    load_help =
        (GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars)find("editor_help_load_xml_from_utf8_chars");
    if (!gd_load_interface(find, library))
        return false;
    gd.register_main_loop_callbacks(library,
                                    &(GDExtensionMainLoopCallbacks){.startup_func = add_main_endpoint});
    return true;
}
