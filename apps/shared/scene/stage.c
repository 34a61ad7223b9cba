#include "shared/scene/stage.h"

#include "demos/models/shapes.h"
#include "shared/backends.h"

// Engines work in floats, which keep a tenth of a millimetre this far out.
#define NEAR_ORIGIN 500

// How near the ground a placement stands on it, and the widest gap that bonds placements, as shares of a
// typical chunk.
#define STANDING_SHARE 0.015
#define GAP_SHARE 0.05

// The bounds hold this much of a character's walk.
#define FRAMED_SECONDS 4

// In metres a second, unless a slice says.
#define PARTING_SPEED 0.5

// Only a window must keep up with the clock, and at this it still does.
#define STRESS_BUDGET 4000

void stage_free(stage *scene)
{
    sunder_world_destroy(scene->world);
    if (scene->physics)
        scene->physics->destroy(scene->physics->self);
    sunder_snow_destroy(scene->snow);
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        sunder_model_destroy(scene->surfaces.items[i].model);
    free(scene->surfaces.items);
    if (scene->director.end)
        scene->director.end(scene->director.state);
    sunder_drawing_destroy(scene->ball_drawing);
    sunder_drawable_destroy(scene->ball_drawable);
    for (uint32_t i = 0; i < scene->assets.count; i++) {
        sunder_breakable_destroy(scene->assets.items[i].breakable);
        sunder_config_destroy(scene->assets.items[i].config);
        sunder_model_destroy(scene->assets.items[i].model);
    }
    free(scene->air.puffs.items);
    for (uint32_t i = scene->roles.count; i-- > 0;)
        role_free(&scene->roles.items[i]);
    free(scene->roles.items);
    sunder_wardrobe_destroy(scene->wardrobe);
    sunder_scene_destroy(scene->file);
    free(scene->assets.items);
    free(scene->placements.items);
    free(scene->cues.items);
    free(scene->actors.items);
    *scene = (stage){.context = scene->context};
}

static void cast_ball(stage *scene, cue *shot)
{
    shot->actor = scene->actors.count;
    APPEND(scene->actors, (actor){.asset = scene->ball_asset,
                                  .shown = {plus(shot->action.point, scene->offset, -1), {0, 0, 0, 1}, 0}});
}

void stage_add_action(stage *scene, sunder_action action)
{
    APPEND(scene->cues, (cue){.action = action});
    if (scene->world && action.kind == SUNDER_ACTION_SHOOT)
        cast_ball(scene, &scene->cues.items[scene->cues.count - 1]);
}

static void measure(stage *scene)
{
    double widths = 0, chunks = 0;
    sunder_mesh section = sunder_mesh_default();
    scene->bounds = NO_BOUNDS;
    for (uint32_t i = 0; i < scene->placements.count; i++) {
        const sunder_placement *placed = &scene->placements.items[i];
        const sunder_breakable *breakable = scene->assets.items[placed->model].breakable;
        double children = fmax(scene->assets.items[placed->model].impact_chunks, 1);
        for (uint32_t k = 0; sunder_breakable_get_section(breakable, k, &section); k++)
            scene->bounds = bounds_with_mesh(scene->bounds, &section, &placed->transform);
        for (uint32_t k = 0; sunder_breakable_get_chunk(breakable, k); k++) {
            widths +=
                cbrt(sunder_breakable_get_chunk(breakable, k)->volume / children) * placed->transform.scale;
            chunks++;
        }
    }
    for (uint32_t i = 0; i < scene->roles.count; i++) {
        sunder_box own = role_bounds(NO_BOUNDS, &scene->roles.items[i]);
        scene->bounds = bounds_with(bounds_with(scene->bounds, own.min), own.max);
        vector travel = times(scene->roles.items[i].velocity, FRAMED_SECONDS);
        scene->bounds =
            bounds_with(bounds_with(scene->bounds, plus(own.min, travel, 1)), plus(own.max, travel, 1));
        widths += radius_of(own) / 4;
        chunks++;
    }
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        if (chunks == 0 || scene->surfaces.items[i].desc.mesh_count)
            scene->bounds = surface_bounds(scene->bounds, &scene->surfaces.items[i]);
    scene->chunk_size = chunks > 0 ? widths / chunks : radius_of(scene->bounds) / 10;
    if (norm(middle_of(scene->bounds)) > fmin(NEAR_ORIGIN, 1000 * scene->chunk_size))
        scene->offset = middle_of(scene->bounds);
    scene->settings.ground =
        (scene->settings.has_ground ? scene->settings.ground : scene->bounds.min.y) - scene->offset.y;
    scene->bounds =
        (sunder_box){plus(scene->bounds.min, scene->offset, -1), plus(scene->bounds.max, scene->offset, -1)};
}

static sunder_result make_world(stage *scene, const char *backend)
{
    sunder_physics_desc engine = sunder_physics_desc_default();
    TRY(create_physics(scene->context, backend, &engine, &scene->physics));
    sunder_world_desc desc = sunder_world_desc_default();
    desc.physics = scene->physics;
    desc.step_seconds = 1.0 / STEPS_PER_SECOND;
    desc.stress_budget = STRESS_BUDGET;
    TRY(scene->surfaces.count ? sunder_snow_create(scene->context, &scene->snow) : SUNDER_OK);
    TRY(stage_lay_surfaces(scene));
    desc.snow = scene->snow;
    desc.profiles = scene->profile;
    desc.profile_count = scene->profile != NULL;
    desc.on_phase = stopwatch_enter;
    desc.phase_user = &scene->watch;
    TRY(sunder_world_create(scene->context, &desc, &scene->world));

    float radius = (float)radius_of(scene->bounds);
    sunder_shape_desc slab = sunder_shape_desc_default();
    slab.kind = SUNDER_SHAPE_BOX;
    float reach = fminf(30 * radius + 30, 2 * radius + 150);
    slab.half_extents = (sunder_vec3){reach, radius + 1, reach};
    sunder_prop_desc ground = sunder_prop_desc_default();
    ground.shape = &slab;
    ground.motion = SUNDER_MOTION_STATIC;
    ground.friction = 0.9f;
    ground.transform.position = middle_of(scene->bounds);
    ground.transform.position.y = scene->settings.ground - slab.half_extents.y;
    return sunder_world_add_prop(scene->context, scene->world, &ground, NULL);
}

static sunder_result add_assets(stage *scene)
{
    for (uint32_t i = 0; i < scene->assets.count; i++) {
        stage_asset *asset = &scene->assets.items[i];
        sunder_asset_desc desc = sunder_asset_desc_default();
        desc.breakable = asset->breakable;
        desc.safety_factor = asset->safety_factor;
        desc.impact_chunks = asset->impact_chunks;
        desc.impact_depth = asset->impact_depth;
        desc.impact_size = asset->impact_size;
        desc.impact_roughness = asset->impact_roughness;
        desc.meshes = asset->plan ? asset->plan->meshes : NULL;
        desc.mesh_count = asset->plan ? asset->plan->mesh_count : 0;
        TRY(sunder_world_add_asset(scene->context, scene->world, &desc, &asset->id));
    }
    return SUNDER_OK;
}

// What is not anchored starts asleep if it stands on the ground, and otherwise falls.
static bool stands_on_ground(const stage *scene, const sunder_instance_desc *desc,
                             const sunder_breakable *breakable)
{
    sunder_box bounds = NO_BOUNDS;
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t k = 0; sunder_breakable_get_section(breakable, k, &section); k++)
        bounds = bounds_with_mesh(bounds, &section, &desc->transform);
    sunder_quat turn = desc->transform.rotation;
    return fabs(bounds.min.y - scene->settings.ground) < STANDING_SHARE * scene->chunk_size &&
           fabsf(turn.x) + fabsf(turn.z) < 1e-4f;
}

static sunder_result place_group(stage *scene, uint32_t group)
{
    sunder_instance_desc *descs = zeroed(scene->placements.count, sizeof *descs);
    sunder_instance_id *ids = zeroed(scene->placements.count, sizeof *ids);
    uint32_t count = 0;
    for (uint32_t i = group; i < scene->placements.count; i++) {
        const sunder_placement *placed = &scene->placements.items[i];
        if (placed->group != group)
            continue;
        sunder_instance_desc *desc = &descs[count++];
        *desc = sunder_instance_desc_default();
        desc->asset = scene->assets.items[placed->model].id;
        desc->transform = placed->transform;
        desc->transform.position = plus(desc->transform.position, scene->offset, -1);
        desc->anchored = placed->anchored;
        desc->asleep =
            i == group && stands_on_ground(scene, desc, scene->assets.items[placed->model].breakable);
    }
    sunder_result result = sunder_world_add_bonded(scene->context, scene->world, descs, count,
                                                   GAP_SHARE * scene->chunk_size, ids);
    for (uint32_t i = group, next = 0; i < scene->placements.count; i++)
        if (scene->placements.items[i].group == group)
            scene->actors.items[i].instance = ids[next++];
    free(descs);
    free(ids);
    return result;
}

static sunder_result make_ball(stage *scene)
{
    shape sphere = {.paint = {0.03f, 0.03f, 0.035f, 1}};
    shape_add_sphere(&sphere, (sunder_vec3){0, 0, 0}, 1, 24);
    sunder_mesh mesh = shape_mesh(&sphere);
    mesh.render_material_name = "iron";
    sunder_fracture_desc whole = sunder_fracture_desc_default();
    whole.chunk_count = 1;
    stage_asset ball = {.looks = sunder_export_desc_default()};
    sunder_result result = sunder_fracture(scene->context, &mesh, 1, &whole, &ball.breakable);
    shape_free(&sphere);
    scene->ball_asset = scene->assets.count;
    APPEND(scene->assets, ball);
    TRY(result);
    TRY(sunder_drawable_create(scene->context, ball.breakable, NULL, 0, &scene->ball_drawable));
    return sunder_drawing_create(scene->context, scene->ball_drawable, &scene->ball_drawing);
}

sunder_result stage_start(stage *scene, const char *backend)
{
    measure(scene);
    TRY(make_world(scene, backend));
    TRY(add_assets(scene));
    TRY(make_ball(scene));
    for (uint32_t i = 0; i < scene->placements.count; i++)
        APPEND(scene->actors, (actor){.asset = scene->placements.items[i].model});
    for (uint32_t i = 0; i < scene->director.ball_count; i++)
        APPEND(scene->actors, (actor){.asset = scene->ball_asset});
    for (uint32_t i = 0; i < scene->cues.count; i++)
        if (scene->cues.items[i].action.kind == SUNDER_ACTION_SHOOT)
            cast_ball(scene, &scene->cues.items[i]);
    return stage_place_all(scene);
}

sunder_result stage_place_all(stage *scene)
{
    TRY(scene->director.direct ? scene->director.direct(scene, scene->director.state, 0) : SUNDER_OK);
    for (uint32_t i = 0; i < scene->placements.count; i++)
        if (scene->placements.items[i].group == i)
            TRY(place_group(scene, i));
    for (uint32_t i = 0; i < scene->roles.count; i++)
        TRY(role_act(scene, &scene->roles.items[i], 0));
    return SUNDER_OK;
}

void stage_warn_of_miss(const stage *scene, const char *kind, const sunder_action *action)
{
    char text[96];
    snprintf(text, sizeof text, "the %s at %g s misses, and changes nothing", kind, action->time);
    sunder_context_warn(scene->context, text);
}

static sunder_result slice(stage *scene, const sunder_action *action, vector point, uint64_t tag)
{
    sunder_blade blade = {point, action->direction, action->radius, action->sweep,
                          action->speed >= 0 ? action->speed : PARTING_SPEED};
    bool changed = false;
    TRY(sunder_world_slice(scene->context, scene->world, 0, &blade, tag, &changed));
    if (!changed)
        stage_warn_of_miss(scene, "slice", action);
    return SUNDER_OK;
}

static sunder_result fire(stage *scene, cue *due, vector from, uint64_t tag)
{
    sunder_shot shot = sunder_shot_default();
    TRY(sunder_shot_preset(scene->context, due->action.round, &shot));
    shot.from = from;
    shot.to = plus(from, due->action.direction, 1);
    shot.tag = tag;
    TRY(sunder_world_bullet(scene->context, scene->world, &shot));
    const sunder_shot_info *flight = sunder_world_get_shot_info(scene->world);
    due->exit_speed = flight->exit_speed;
    due->end = plus(flight->end, scene->offset, 1);
    due->penetration_count = flight->penetration_count;
    return SUNDER_OK;
}

static sunder_result give_cue(stage *scene, cue *due, uint64_t tag)
{
    const sunder_action *action = &due->action;
    vector point = plus(action->point, scene->offset, -1);
    if (sunder_action_is_for_character(action))
        return role_take_cue(scene, &scene->roles.items[action->character], action);
    if (action->kind == SUNDER_ACTION_BULLET)
        return fire(scene, due, point, tag);
    if (action->kind == SUNDER_ACTION_EXPLOSION)
        return sunder_world_explode(scene->context, scene->world, point, action->mass, tag);
    if (action->kind == SUNDER_ACTION_BLAST) {
        // By default the nearest pieces fly about five radii, and at most 12 m.
        double speed = action->speed >= 0
                           ? action->speed
                           : sqrt(5 * 9.81 * fmin(fmin(action->radius, radius_of(scene->bounds)), 2.5));
        return sunder_world_blast(scene->context, scene->world, point, action->radius, speed, tag);
    }
    if (action->kind == SUNDER_ACTION_SLICE)
        return slice(scene, action, point, tag);
    if (action->kind == SUNDER_ACTION_CUT) {
        sunder_damage cut = sunder_damage_default();
        cut.kind = SUNDER_DAMAGE_PLANE;
        cut.point = point;
        cut.normal = action->direction;
        cut.radius = action->radius;
        cut.tag = tag;
        return sunder_world_damage(scene->context, scene->world, 0, &cut);
    }
    sunder_shape_desc sphere = sunder_shape_desc_default();
    sphere.radius = 1;
    sunder_prop_desc ball = sunder_prop_desc_default();
    ball.shape = &sphere;
    ball.transform = (sunder_transform){point, {0, 0, 0, 1}, action->radius};
    ball.velocity = action->direction;
    ball.mass = action->mass;
    ball.tag = tag;
    return sunder_world_add_prop(scene->context, scene->world, &ball, &scene->actors.items[due->actor].ball);
}

sunder_result stage_advance(stage *scene, double seconds)
{
    // The world drops the rest of a slow frame, so its actors must too.
    seconds = fmin(seconds, (double)sunder_world_desc_default().max_steps / STEPS_PER_SECOND);
    scene->watch = (stopwatch){.counts_cpu = scene->watch.counts_cpu};
    stopwatch_enter(&scene->watch, SUNDER_PHASE_CONTACTS);
    for (uint32_t i = 0; i < scene->cues.count; i++) {
        cue *next = &scene->cues.items[i];
        if (!next->done && next->action.time < stage_time(scene) + 0.5 / STEPS_PER_SECOND) {
            next->done = true;
            char when[64];
            snprintf(when, sizeof when, "the action at %g s", next->action.time);
            TRY(fail_in(scene->context, when, give_cue(scene, next, i + 1)));
        }
    }
    TRY(scene->snow ? sunder_snow_fall(scene->context, scene->snow, scene->settings.snowfall * seconds)
                    : SUNDER_OK);
    stopwatch_enter(&scene->watch, SUNDER_PHASE_CHARACTERS);
    TRY(scene->director.direct ? scene->director.direct(scene, scene->director.state, seconds) : SUNDER_OK);
    for (uint32_t i = 0; i < scene->roles.count; i++)
        TRY(role_act(scene, &scene->roles.items[i], scene->clock + seconds));
    stopwatch_enter(&scene->watch, SUNDER_PHASE_NONE);
    scene->clock += seconds;
    TRY(seconds == 1.0 / STEPS_PER_SECOND ? sunder_world_step(scene->context, scene->world)
                                          : sunder_world_update(scene->context, scene->world, seconds));
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; i < info->event_count; i++) {
        scene->broken_count += info->events[i].kind == SUNDER_EVENT_BOND_BROKEN;
        scene->freed_mass += info->events[i].kind == SUNDER_EVENT_ISLAND_FREED ? info->events[i].mass : 0;
        scene->split_count += info->events[i].kind == SUNDER_EVENT_CHUNK_SPLIT;
    }
    return SUNDER_OK;
}

double stage_time(const stage *scene)
{
    return (double)sunder_world_get_info(scene->world)->step_count / STEPS_PER_SECOND;
}

bool stage_is_at_rest(const stage *scene)
{
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; i < scene->roles.count; i++) {
        const sunder_character_view *view =
            sunder_world_get_character(scene->world, scene->roles.items[i].id);
        if (view && !view->is_asleep &&
            (view->is_ragdoll || scene->roles.items[i].clip || norm(scene->roles.items[i].velocity) > 0))
            return false;
    }
    return !info->awake_count && !info->flying_count && !info->busy_count;
}

const sunder_instance_info *stage_actor(stage *scene, uint32_t index)
{
    actor *own = &scene->actors.items[index];
    if (own->instance)
        return sunder_world_get_instance(scene->world, own->instance);
    sunder_world_get_prop(scene->world, own->ball, &own->shown);
    own->info =
        (sunder_instance_info){scene->ball_drawable, scene->ball_drawing, &own->shown, .chunk_count = 1,
                               .breakable = scene->assets.items[own->asset].breakable};
    return &own->info;
}

const sunder_instance_info *stage_next_children(stage *scene, sunder_instance_id *id, uint32_t *asset)
{
    while ((*id = sunder_world_next_instance(scene->world, *id))) {
        const sunder_instance_info *info = sunder_world_get_instance(scene->world, *id);
        for (uint32_t i = 0; info->origin && i < scene->placements.count; i++) {
            *asset = scene->actors.items[i].asset;
            if (scene->actors.items[i].instance == info->origin)
                return info;
        }
    }
    return NULL;
}
