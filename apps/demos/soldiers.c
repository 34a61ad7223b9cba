// The soldiers of the siege. No damage is scripted: it all comes from the collisions that the world reports.
#include "demos/siege.h"

#include "demos/models/layout.h"
#include "demos/models/mannequin.h"

// A body that is slower or lighter than this does no damage. That includes any part of a falling soldier.
#define HARMFUL_SPEED 1.5
#define HARMFUL_MASS 25
#define BODY_MASS 75

// A bone loses one point of health for this many joules, and this momentum knocks a soldier down.
#define JOULES_PER_HEALTH 9
#define KNOCKDOWN_MOMENTUM 70

// One stone touches several hit boxes for several steps. Contacts within this time count as one hit.
#define HIT_SECONDS 0.2
#define MAX_HITS 4

#define MAX_THROW_SPEED 7
#define SOLVER_ITERATIONS 10

// Soldiers halt when one within this many metres is hit.
#define ALARM_RADIUS 9

static const float CRIMSON[3] = {0.26f, 0.008f, 0.01f}, AZURE[3] = {0.012f, 0.035f, 0.12f},
                   OCHRE[3] = {0.3f, 0.13f, 0.015f};

#define UNIFORM (WEARS(TROUSERS) | WEARS(BOOTS) | WEARS(CAPE))

static const outfit OUTFITS[] = {
    {UNIFORM | WEARS(ARMOUR) | WEARS(HELMET) | WEARS(SHIELD) | WEARS(PIKE), 0, CRIMSON},
    {UNIFORM | WEARS(SHIRT) | WEARS(TABARD) | WEARS(KETTLE_HAT) | WEARS(PIKE), 0, CRIMSON},
    {UNIFORM | WEARS(ARMOUR) | WEARS(KETTLE_HAT) | WEARS(SHIELD), 0, AZURE},
    {UNIFORM | WEARS(ARMOUR) | WEARS(TABARD) | WEARS(HELMET) | WEARS(PIKE), 0, CRIMSON},
    {UNIFORM | WEARS(SHIRT) | WEARS(HAIR) | WEARS(SHIELD), 0, OCHRE}};

// Returns a capsule along the longest side of the hull's bounding box.
static sunder_bone_shape fit_capsule(const sunder_bone_shape *hull)
{
    sunder_box bounds = empty_box();
    sunder_transform local = {to_dvec3(hull->position), hull->rotation, 1};
    for (uint32_t i = 0; i < hull->point_count; i++)
        bounds = box_including(bounds, transform_point(&local, to_dvec3(hull->points[i])));
    dvec3 half = scale(box_extent(bounds), 0.5);
    double longest = max_component(half), radius = (half.x + half.y + half.z - longest) / 2;
    const float sin45 = sqrtf(0.5f);
    return (sunder_bone_shape){.kind = SUNDER_SHAPE_CAPSULE,
                               .radius = (float)radius,
                               .half_extents = {0, (float)fmax(longest - radius, radius / 10), 0},
                               .position = to_vec3(box_centre(bounds)),
                               .rotation = longest == half.y   ? QUAT_IDENTITY
                                           : longest == half.x ? (sunder_quat){0, 0, sin45, sin45}
                                                               : (sunder_quat){sin45, 0, 0, sin45}};
}

// Replaces each generated hull by a capsule, which cloth collides with many times as fast. Also lowers the
// solver iterations to rubble's, since an engine uses a ragdoll's count for all that touches it.
static sunder_result fit_capsules(sunder_context *context, sunder_part *part)
{
    sunder_physics_asset_desc desc = *sunder_physics_asset_get_desc(sunder_part_get_info(part)->physics);
    sunder_bone_body *bodies = xcalloc(desc.body_count, sizeof *bodies);
    sunder_bone_shape *shapes = xcalloc(desc.body_count, sizeof *shapes);
    for (uint32_t i = 0; i < desc.body_count; i++) {
        bodies[i] = desc.bodies[i];
        shapes[i] = fit_capsule(bodies[i].shapes);
        bodies[i].shapes = &shapes[i];
        bodies[i].shape_count = 1;
    }
    desc.bodies = bodies;
    desc.iterations = SOLVER_ITERATIONS;
    sunder_physics_asset *asset = NULL;
    sunder_result result = sunder_physics_asset_create(context, &desc, &asset);
    result = result == SUNDER_OK ? sunder_part_set_physics(context, part, asset) : result;
    sunder_physics_asset_destroy(asset);
    free(bodies);
    free(shapes);
    return result;
}

static sunder_result create_soldier_asset(sunder_context *context, const outfit *style,
                                          sunder_character_asset **asset)
{
    sunder_part *dressed;
    TRY(mannequin_create(context, style, &dressed));
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.leader = dressed;
    sunder_result result = fit_capsules(context, dressed);
    result = result == SUNDER_OK ? sunder_character_asset_create(context, &desc, asset) : result;
    sunder_part_destroy(dressed);
    return result;
}

sunder_result add_soldier(scene_runner *scene, soldier_list *soldiers, dvec3 start, dvec3 goal)
{
    uint32_t index = soldiers->count;
    bool borrows = index >= COUNT_OF(OUTFITS);
    sunder_character_asset *asset = NULL;
    if (borrows)
        asset = scene->characters.items[(uint32_t)(1024 * hash01(index, 7)) % COUNT_OF(OUTFITS)].asset;
    else
        TRY(create_soldier_asset(scene->context, &OUTFITS[index], &asset));
    dvec3 direction = sub(goal, start);
    APPEND(*soldiers, (soldier){start, .arrival_time = length(direction) / MANNEQUIN_SPEED});
    APPEND(scene->characters,
           (scene_character){.transform = yaw_transform(start, atan2(direction.x, direction.z)),
                             .clip_offset = MANNEQUIN_STRIDE_SECONDS * hash01(index, 8),
                             .shares_asset = borrows});
    return scene_character_set_asset(&scene->characters.items[index], scene->context, asset);
}

// Makes the soldier stop at the end of the step that it is taking at `time`.
static void schedule_halt(const scene_character *entity, soldier *state, double time)
{
    const double step = MANNEQUIN_STRIDE_SECONDS / 2;
    state->halt_time =
        fmin(state->halt_time, step * ceil((time + entity->clip_offset) / step) - entity->clip_offset);
}

static void halt_nearby_soldiers(const scene_runner *scene, soldier_list *soldiers, dvec3 point)
{
    for (uint32_t i = 0; i < soldiers->count; i++)
        if (length(sub(scene->characters.items[i].transform.position, point)) < ALARM_RADIUS)
            schedule_halt(&scene->characters.items[i], &soldiers->items[i], scene->clock);
}

// Sets the soldier's position and clip for this time.
static void march(scene_character *entity, const soldier *state, double time)
{
    sunder_transform rotation = {.rotation = entity->transform.rotation, .scale = 1};
    entity->transform.position = add_scaled(state->start, transform_point(&rotation, (dvec3){0, 0, 1}),
                                            MANNEQUIN_SPEED * fmin(time, state->halt_time));
    entity->clip = time < state->halt_time ? sunder_part_get_info(entity->part)->clips : NULL;
}

// Wounds and damages the soldier, and makes it a ragdoll if the hit is hard or severs the bone.
static sunder_result hit_soldier(scene_runner *scene, const scene_character *entity,
                                 const sunder_collision *contact, double speed)
{
    double mass = contact->mass * BODY_MASS / (contact->mass + BODY_MASS);
    dvec3 inward = to_dvec3(contact->normal),
          push = scale(inward, fmin(mass * speed / BODY_MASS, MAX_THROW_SPEED));
    push.y = fmax(push.y, 0);
    sunder_wound wound = sunder_wound_default();
    wound.point = add_scaled(contact->point, inward, -0.1);
    wound.reach = scale(inward, 0.4);
    TRY(sunder_character_wound(scene->context, entity->character, &wound, NULL));

    sunder_hit hit = sunder_hit_default();
    hit.point = contact->point;
    hit.radius = 0.3;
    hit.amount = (float)(mass * speed * speed / 2 / JOULES_PER_HEALTH);
    hit.kick = (sunder_kick){to_vec3(add(push, (dvec3){0, 3, 0})), .angular = {5, 2, -4}};
    TRY(sunder_character_hit(scene->context, entity->character, &hit, NULL));
    bool is_down = sunder_world_get_character(scene->world, entity->id)->is_ragdoll;
    bool falls =
        mass * speed > KNOCKDOWN_MOMENTUM || sunder_character_is_gone(entity->character, contact->bone);
    return falls && !is_down ? sunder_world_set_ragdoll(scene->context, scene->world, entity->id, true)
                             : SUNDER_OK;
}

sunder_result update_soldiers(scene_runner *scene, soldier_list *soldiers)
{
    for (uint32_t i = 0; i < soldiers->count; i++) {
        soldier *state = &soldiers->items[i];
        if (scene->clock == 0) {
            *state = (soldier){state->start, state->arrival_time, .halt_time = INFINITY};
            schedule_halt(&scene->characters.items[i], state, state->arrival_time);
        }
        march(&scene->characters.items[i], state, scene->clock);
    }
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (const sunder_collision *contact = info->collisions;
         contact && contact < info->collisions + info->collision_count; contact++) {
        // Walking into a stone does no harm.
        double speed = fmin(contact->speed, dot(to_dvec3(contact->velocity), to_dvec3(contact->normal)));
        for (uint32_t i = 0; contact->mass > HARMFUL_MASS && speed > HARMFUL_SPEED && i < soldiers->count;
             i++) {
            soldier *state = &soldiers->items[i];
            if (scene->characters.items[i].id != contact->character || state->hit_count == MAX_HITS ||
                (state->hit_count && scene->clock < state->last_hit_time + HIT_SECONDS))
                continue;
            state->hit_count++;
            state->last_hit_time = scene->clock;
            halt_nearby_soldiers(scene, soldiers, contact->point);
            TRY(hit_soldier(scene, &scene->characters.items[i], contact, speed));
        }
    }
    return SUNDER_OK;
}
