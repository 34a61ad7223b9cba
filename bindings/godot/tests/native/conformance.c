// A second extension, which runs the conformance suite on the Godot backend. The suite steps its engine in a
// loop, and Godot steps only between frames. So the suite runs on a stack of its own, which yields at each
// step.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "conformance.h"
#include "glue/classes.h"
#include "physics/physics.h"

#include <stdio.h>
#include <ucontext.h>

#define STACK_BYTES (8 << 20)

static ucontext_t engine, suite;
static backend *running;
static gd_rid space;
static int failures = -1;

static sunder_physics *create(void *user)
{
    (void)user;
    if (space)
        PhysicsServer3D_free_rid(space);
    gd_scope scope = gd_begin();
    space = PhysicsServer3D_space_create();
    PhysicsServer3D_space_set_active(space, true);
    PhysicsServer3D_area_set_param(space, PhysicsServer3D_AREA_PARAM_GRAVITY, gd_float(9.81));
    PhysicsServer3D_area_set_param(space, PhysicsServer3D_AREA_PARAM_GRAVITY_VECTOR,
                                   gd_vector((dvec3){0, -1, 0}));
    running = backend_create(space, NULL, NULL);
    gd_end(scope);
    return backend_table(running);
}

static void step(void *user, float seconds)
{
    (void)user, (void)seconds;
    backend_prepare_step(running);
    swapcontext(&suite, &engine);
    backend_read_step(running);
}

static void run_suite(void)
{
    failures = sunder_check_backend(&(sunder_backend_trial){create, step, NULL});
    PhysicsServer3D_free_rid(space);
    fflush(stdout);
}

static const gd_value *advance(void *instance, const gd_value *const *arguments)
{
    (void)instance, (void)arguments;
    static char stack[STACK_BYTES];
    if (!suite.uc_link) {
        getcontext(&suite);
        suite.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
        suite.uc_link = &engine;
        makecontext(&suite, run_suite, 0);
    }
    if (failures < 0)
        swapcontext(&engine, &suite);
    return gd_int(failures);
}

static const gd_method METHODS[] = {
    {"static advance() -> int", advance,
     "Call it in each physics frame. Returns -1, and at the end the number of failures."},
    {0}};

static const gd_class CHECKS_CLASS = {"SunderConformance",      "RefCounted", sizeof(gd_instance),
                                      "The conformance suite.", "",           .methods = METHODS};

static void initialize(void *user, GDExtensionInitializationLevel level)
{
    gd_scope scope = gd_begin();
    if (level == GDEXTENSION_INITIALIZATION_SCENE && user)
        gd_register_class(&CHECKS_CLASS);
    gd_end(scope);
}

static void deinitialize(void *user, GDExtensionInitializationLevel level)
{
    gd_scope scope = gd_begin();
    if (level == GDEXTENSION_INITIALIZATION_SCENE && user)
        gd_unregister_class(&CHECKS_CLASS);
    gd_end(scope);
}

GD_EXPORT GDExtensionBool sunder_checks_init(GDExtensionInterfaceGetProcAddress find,
                                             GDExtensionClassLibraryPtr library,
                                             GDExtensionInitialization *initialization)
{
    *initialization =
        (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, library, initialize, deinitialize};
    return gd_load_interface(find, library);
}
