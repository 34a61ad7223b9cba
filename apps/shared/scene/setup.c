// Starts a scene: measures it, creates its world and adds its contents. Also resets it for another round.
#include "shared/scene/runner.h"

#include "shared/backends.h"
#include "shared/shapes.h"

// A scene further out is moved to the origin. At this distance an engine's floats resolve 0.1 mm.
#define NEAR_ORIGIN 500
// As fractions of a typical chunk's width: how near the ground a placement counts as standing on it, and the
// widest gap across which placements are bonded.
#define STANDING_GAP 0.015
#define BONDING_GAP 0.05
// The scene's bounds hold this many seconds of a character's walk.
#define FRAMED_SECONDS 4
// The stress solver's budget for a step. With this, a scene in a window still runs in real time.
#define STRESS_BUDGET 4000

// Sets the scene's bounds, typical chunk size, offset and ground height.
static void measure_scene(scene_runner *scene)
{
    double widths = 0, chunks = 0;
    sunder_mesh section = sunder_mesh_default();
    scene->bounds = empty_box();
    for (uint32_t i = 0; i < scene->placements.count; i++) {
        const sunder_placement *placement = &scene->placements.items[i];
        const sunder_breakable *breakable = scene->assets.items[placement->model].breakable;
        double children = fmax(scene->assets.items[placement->model].desc.impact_chunks, 1);
        for (uint32_t k = 0; sunder_breakable_get_section(breakable, k, &section); k++)
            scene->bounds = box_including_mesh(scene->bounds, &section, &placement->transform);
        for (uint32_t k = 0; sunder_breakable_get_chunk(breakable, k); k++) {
            widths += cbrt(sunder_breakable_get_chunk(breakable, k)->volume / children) *
                      placement->transform.scale;
            chunks++;
        }
    }
    for (uint32_t i = 0; i < scene->characters.count; i++) {
        sunder_box start = box_including_character(empty_box(), &scene->characters.items[i]);
        dvec3 travel = scale(scene->characters.items[i].velocity, FRAMED_SECONDS);
        sunder_box end = {add(start.min, travel), add(start.max, travel)};
        scene->bounds = box_union(scene->bounds, box_union(start, end));
        widths += box_radius(start) / 4;
        chunks++;
    }
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        if (chunks == 0 || scene->surfaces.items[i].desc.mesh_count)
            scene->bounds = box_including_surface(scene->bounds, &scene->surfaces.items[i]);
    scene->chunk_size = chunks > 0 ? widths / chunks : box_radius(scene->bounds) / 10;
    if (length(box_centre(scene->bounds)) > fmin(NEAR_ORIGIN, 1000 * scene->chunk_size))
        scene->offset = box_centre(scene->bounds);
    scene->settings.ground =
        (scene->settings.has_ground ? scene->settings.ground : scene->bounds.min.y) - scene->offset.y;
    scene->bounds =
        (sunder_box){sub(scene->bounds.min, scene->offset), sub(scene->bounds.max, scene->offset)};
}

// Creates the physics backend, the snow, the world and the ground.
static sunder_result create_world(scene_runner *scene, const char *backend)
{
    sunder_physics_desc engine = sunder_physics_desc_default();
    TRY(create_physics(scene->context, backend, &engine, &scene->physics));
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = scene->physics;
    desc.step_seconds = 1.0 / STEPS_PER_SECOND;
    desc.stress_budget = STRESS_BUDGET;
    TRY(scene->surfaces.count ? sunder_snow_create(scene->context, &scene->snow) : SUNDER_OK);
    TRY(scene_create_surfaces(scene));
    desc.snow = scene->snow;
    desc.profiles = scene->profile;
    desc.profile_count = scene->profile != NULL;
    desc.on_phase = stopwatch_enter;
    desc.phase_user = &scene->timer;
    TRY(sunder_world_create(scene->context, &desc, &scene->world));

    float radius = (float)box_radius(scene->bounds);
    sunder_shape_desc slab = sunder_shape_desc_default();
    slab.kind = SUNDER_SHAPE_BOX;
    float half_width = fminf(30 * radius + 30, 2 * radius + 150);
    slab.half_extents = (sunder_vec3){half_width, radius + 1, half_width};
    sunder_prop_desc ground = sunder_prop_desc_default();
    ground.shape = &slab;
    ground.motion = SUNDER_MOTION_STATIC;
    ground.friction = 0.9f;
    ground.transform.position = box_centre(scene->bounds);
    ground.transform.position.y = scene->settings.ground - slab.half_extents.y;
    return sunder_world_add_prop(scene->context, scene->world, &ground, NULL);
}

static sunder_result add_assets(scene_runner *scene)
{
    for (uint32_t i = 0; i < scene->assets.count; i++) {
        scene_asset *asset = &scene->assets.items[i];
        sunder_asset_desc desc = asset->desc;
        desc.breakable = asset->breakable;
        desc.meshes = asset->plan ? asset->plan->meshes : NULL;
        desc.mesh_count = asset->plan ? asset->plan->mesh_count : 0;
        TRY(sunder_world_add_asset(scene->context, scene->world, &desc, &asset->id));
    }
    return SUNDER_OK;
}

// Whether the placement is upright on the ground. An unanchored one then starts asleep, and otherwise falls.
static bool stands_on_ground(const scene_runner *scene, const sunder_instance_desc *desc,
                             const sunder_breakable *breakable)
{
    sunder_box bounds = empty_box();
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t k = 0; sunder_breakable_get_section(breakable, k, &section); k++)
        bounds = box_including_mesh(bounds, &section, &desc->transform);
    sunder_quat rotation = desc->transform.rotation;
    return fabs(bounds.min.y - scene->settings.ground) < STANDING_GAP * scene->chunk_size &&
           fabsf(rotation.x) + fabsf(rotation.z) < 1e-4f;
}

// Adds the placements of one group to the world, bonded to each other.
static sunder_result place_group(scene_runner *scene, uint32_t group)
{
    sunder_instance_desc *descs = xcalloc(scene->placements.count, sizeof *descs);
    sunder_instance_id *ids = xcalloc(scene->placements.count, sizeof *ids);
    uint32_t count = 0;
    for (uint32_t i = group; i < scene->placements.count; i++) {
        const sunder_placement *placement = &scene->placements.items[i];
        if (placement->group != group)
            continue;
        sunder_instance_desc *desc = &descs[count++];
        *desc = sunder_instance_desc_default();
        desc->asset = scene->assets.items[placement->model].id;
        desc->transform = placement->transform;
        desc->transform.position = sub(desc->transform.position, scene->offset);
        desc->anchored = placement->anchored;
        desc->asleep =
            i == group && stands_on_ground(scene, desc, scene->assets.items[placement->model].breakable);
    }
    sunder_result result = sunder_world_add_bonded(scene->context, scene->world, descs, count,
                                                   BONDING_GAP * scene->chunk_size, ids);
    for (uint32_t i = group, next = 0; i < scene->placements.count; i++)
        if (scene->placements.items[i].group == group)
            scene->objects.items[i].instance = ids[next++];
    free(descs);
    free(ids);
    return result;
}

// Adds the unit iron sphere that all balls are drawn with.
static sunder_result create_ball_asset(scene_runner *scene)
{
    shape sphere = {.color = {0.03f, 0.03f, 0.035f, 1}};
    shape_add_sphere(&sphere, (sunder_vec3){0, 0, 0}, 1, 24);
    sunder_fracture_desc desc = fracture_desc_with(1, 0);
    scene_asset ball = {.export_desc = sunder_export_desc_default()};
    sunder_result result = shape_fracture(scene->context, &sphere, "iron", NULL, desc, &ball.breakable);
    scene->ball_asset = scene->assets.count;
    APPEND(scene->assets, ball);
    TRY(result);
    TRY(sunder_drawable_create(scene->context, ball.breakable, NULL, 0, &scene->ball_drawable));
    return sunder_drawing_create(scene->context, scene->ball_drawable, &scene->ball_drawing);
}

// Adds the placements and the characters to the world.
static sunder_result populate_world(scene_runner *scene)
{
    TRY(scene->script.update ? scene->script.update(scene, scene->script.state, 0) : SUNDER_OK);
    for (uint32_t i = 0; i < scene->placements.count; i++)
        if (scene->placements.items[i].group == i)
            TRY(place_group(scene, i));
    for (uint32_t i = 0; i < scene->characters.count; i++)
        TRY(scene_character_update(scene, &scene->characters.items[i], 0));
    return SUNDER_OK;
}

sunder_result scene_start(scene_runner *scene, const char *backend)
{
    measure_scene(scene);
    TRY(create_world(scene, backend));
    TRY(add_assets(scene));
    TRY(create_ball_asset(scene));
    for (uint32_t i = 0; i < scene->placements.count; i++)
        APPEND(scene->objects, (scene_object){.asset = scene->placements.items[i].model});
    for (uint32_t i = 0; i < scene->script.ball_count; i++)
        APPEND(scene->objects, (scene_object){.asset = scene->ball_asset});
    for (uint32_t i = 0; i < scene->schedule.count; i++)
        if (scene->schedule.items[i].action.kind == SUNDER_ACTION_SHOOT)
            add_ball_object(scene, &scene->schedule.items[i]);
    return populate_world(scene);
}

static sunder_result remove_objects(scene_runner *scene)
{
    for (uint32_t i = 0; i < scene->objects.count; i++) {
        scene_object *object = &scene->objects.items[i];
        // Removing the first placement of a group removes the whole group.
        if (object->ball || sunder_world_get_instance(scene->world, object->instance))
            TRY(sunder_world_remove(scene->context, scene->world,
                                    object->ball ? object->ball : object->instance));
        object->ball = object->instance = 0;
        object->transform.scale = 0;
    }
    return SUNDER_OK;
}

sunder_result scene_rewind(scene_runner *scene)
{
    TRY(remove_objects(scene));
    for (uint32_t i = 0; i < scene->characters.count; i++) {
        scene_character *entity = &scene->characters.items[i];
        TRY(entity->id ? sunder_world_remove(scene->context, scene->world, entity->id) : SUNDER_OK);
        TRY(entity->character ? sunder_character_reset(scene->context, entity->character, 0) : SUNDER_OK);
        entity->id = 0;
        entity->notify_time = 0;
    }
    for (uint32_t i = 0; i < scene->schedule.count; i++) {
        scene->schedule.items[i].action.time += scene->clock;
        scene->schedule.items[i].done = false;
    }
    // Snow falls deep enough to bury the highest rim that a surface can hold.
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        TRY(sunder_snow_fall(scene->context, scene->snow,
                             8 * fmax(scene->surfaces.items[i].desc.depth, 0.25)));
    scene->clock = 0;
    scene->weather.particles.count = 0;
    return populate_world(scene);
}
