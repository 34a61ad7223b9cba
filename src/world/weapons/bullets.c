// A bullet in the world: first its path, layer by layer, and then what it does to each layer.
#include "world/characters/commands.h"
#include "world/weapons/weapons.h"

// In metres. The skin is sought from this far outside a hit box.
#define WOUND_RAY_MARGIN 0.05
// In joules: a bullet that loses this much in a body leaves the largest wound.
#define WORST_WOUND_ENERGY 2000.0

// Spans of one material with less than this many metres between them are one layer.
#define LAYER_GAP 1e-3

// The least radius of a hole, in widths of the bullet, in a brittle and in a ductile material.
#define BRITTLE_HOLE 1.25
#define DUCTILE_HOLE 0.6

// A ductile material closes behind a bullet that stops in it, all but this fraction of the crater.
#define DUCTILE_CRATER 0.1

// In metres a second, at most.
#define PLUG_SPEED 15
#define CHIP_SPEED 4

// A logged shot starts this many metres before its first hit.
#define LOGGED_LEAD_DISTANCE 0.1

// The most pieces that one hole is expected to give.
#define THROWS_PER_HOLE 8

// Soft tissue, in which an expanded pistol bullet goes about 0.4 m.
static const target_medium FLESH = {1050, 2e6, true};

// Gives the medium that a span passes through. Returns false if that stops any bullet.
static bool medium_of_span(const sunder_world *world, const ray_span *span, target_medium *medium)
{
    const world_piece *piece = span->piece;
    const sunder_material *material = span->chunk == NONE ? su_get_body_settings(world, span->body).material
                                                          : chunk_material(piece->structure, span->chunk);
    double strength = span->chunk == NONE ? 1 : piece->structure->live->strength;
    *medium = material ? su_target_medium(material, strength) : FLESH;
    return material || (piece && (piece->character || piece->limb));
}

static sunder_penetration penetration_of_span(const ray_span *span)
{
    const world_piece *piece = span->piece;
    sunder_penetration layer = {
        .entry_normal = to_vec3(span->entry_normal), .body = span->body, .bone = NONE};
    if (span->chunk != NONE) {
        layer.instance = su_origin_instance(piece->structure, span->chunk)->id;
        layer.material = chunk_material(piece->structure, span->chunk);
    } else if (piece && (piece->character || piece->limb)) {
        layer.character = piece->limb ? piece->limb->character : piece->character;
        layer.bone = piece->bone;
    }
    return layer;
}

// Returns the end of the run of spans that form one layer with `first`. `last` gets the one that exits last.
static ray_span *end_of_layer(const weapon_state *state, ray_span *first, const ray_span **last)
{
    const sunder_penetration layer = penetration_of_span(first);
    ray_span *next = first + 1;
    for (*last = first; next < END_OF(state->spans) && next->entry < (*last)->exit + LAYER_GAP; next++) {
        const sunder_penetration other = penetration_of_span(next);
        if (!layer.material || other.material != layer.material || other.instance != layer.instance)
            break;
        *last = next->exit > (*last)->exit ? next : *last;
    }
    return next;
}

// Lists the penetrations, for which there must be room, and drops the spans past where the bullet stops.
static void trace_bullet(sunder_world *world, const sunder_shot *shot)
{
    weapon_state *state = world->weapons;
    dvec3 direction = normalize(sub(shot->to, shot->from));
    double speed = shot->speed, reached = 0;
    ray_span *first = state->spans.items;
    state->penetrations.count = 0;
    for (const ray_span *last; speed > 0 && first < END_OF(state->spans);) {
        ray_span *end = end_of_layer(state, first, &last);
        sunder_penetration layer = penetration_of_span(first);
        target_medium medium;
        // Where things overlap, the bullet is in only one of them.
        double entry = maximum(first->entry, reached), depth = maximum(last->exit - entry, 0), before = speed;
        speed =
            medium_of_span(world, first, &medium) ? su_penetrate(shot, &medium, speed, &depth) : (depth = 0);
        reached = entry + depth;
        layer.entry = add_scaled(shot->from, direction, first->entry);
        layer.exit = add_scaled(shot->from, direction, speed > 0 ? last->exit : reached);
        layer.exit_normal = to_vec3(speed > 0 ? last->exit_normal : splat(0));
        layer.entry_speed = (float)before;
        layer.exit_speed = (float)speed;
        state->penetrations.items[state->penetrations.count++] = layer;
        for (; first < end; first++)
            first->layer = state->penetrations.count - 1;
    }
    state->spans.count = (uint32_t)(first - state->spans.items);
    dvec3 stop = speed > 0 ? shot->to : add_scaled(shot->from, direction, reached);
    state->shot_info = (sunder_shot_info){state->penetrations.items, state->penetrations.count, stop, speed};
}

static void report_and_push_layer(sunder_world *world, const sunder_shot *shot, const ray_span *span)
{
    const sunder_penetration *layer = &world->weapons->penetrations.items[span->layer];
    dvec3 direction = normalize(sub(shot->to, shot->from));
    sunder_world_event event = damage_event(SUNDER_EVENT_BULLET_HIT, shot->tag, layer->entry, shot->mass);
    event.normal = layer->entry_normal;
    event.velocity = to_vec3(scale(direction, layer->entry_speed));
    event.character = layer->character;
    event.bone = layer->bone;
    if (span->chunk != NONE)
        su_set_event_chunk(span->piece->structure, span->chunk, &event);
    world->events.items[world->events.count++] = event;
    su_apply_impulse(world, span->body, span->piece,
                     scale(direction, shot->mass * (layer->entry_speed - layer->exit_speed)), layer->entry);
}

// Wounds a character where the bullet goes in, and worse where it comes out.
static void wound_by_bullet(sunder_world *world, const sunder_shot *shot, const ray_span *span)
{
    const sunder_penetration *layer = &world->weapons->penetrations.items[span->layer];
    world_character *character = span->piece && !shot->leaves_no_wound
                                     ? su_look_up_id(world, ENTRY_CHARACTER, span->piece->character)
                                     : NULL;
    if (!character)
        return;
    dvec3 path = sub(layer->exit, layer->entry),
          margin = scale(normalize(sub(shot->to, shot->from)), WOUND_RAY_MARGIN),
          reach = add_scaled(path, margin, 2);
    double severity =
        shot->mass * (square(layer->entry_speed) - square(layer->exit_speed)) / 2 / WORST_WOUND_ENERGY;
    su_wound_by_hit(character->live, layer->bone,
                    &(wounding_hit){sub(layer->entry, margin), reach, severity / 2, 0});
    if (layer->exit_speed > 0)
        su_wound_by_hit(character->live, layer->bone,
                        &(wounding_hit){add(layer->exit, margin), negate(reach), severity, 0});
}

// Crushes the volume that the lost energy allows: as a hole along the path, or a crater where it stops.
static sunder_result make_bullet_hole(sunder_world *world, const sunder_shot *shot, const ray_span *span,
                                      bool is_first)
{
    const sunder_penetration *layer = &world->weapons->penetrations.items[span->layer];
    world_structure *structure = span->piece->structure;
    if ((!is_first && layer->exit_speed == 0) || structure->pieces[span->chunk] != span->piece)
        return SUNDER_OK;
    transform space = structure_transform(span->piece);
    bool is_ductile = su_target_medium(layer->material, 1).is_ductile;
    double energy = shot->mass * (square(layer->entry_speed) - square(layer->exit_speed)) / 2;
    double volume = energy / (structure->live->strength * layer->material->compressive_strength);
    dvec3 path = normalize(sub(shot->to, shot->from));
    dvec3 direction = layer->exit_speed > 0 ? path : negate(span->entry_normal);
    dvec3 entry = inverse_transform_point(&space, add_scaled(shot->from, path, span->entry));
    hole_shape hole = su_crater_hole(entry, inverse_rotate(space.rotation, direction),
                                     volume * (is_ductile ? DUCTILE_CRATER : 1));
    double speed = -CHIP_SPEED;
    if (layer->exit_speed > 0) {
        double depth = length(sub(layer->exit, layer->entry)) + 1e-9;
        double radius = maximum(sqrt(volume / (PI * depth)),
                                (is_ductile ? DUCTILE_HOLE : BRITTLE_HOLE) * shot->calibre * shot->expansion);
        double mass = layer->material->density * PI * square(radius) * depth;
        hole.radii[0] = hole.radii[1] = clamp_to_float(radius);
        hole.depth = 0;
        speed = minimum(shot->mass * (layer->entry_speed - layer->exit_speed) / mass, PLUG_SPEED);
    }
    return su_make_hole(world, &(pending_throw){.structure = structure, span->chunk, scale(direction, speed)},
                        &hole, shot->tag);
}

static bool is_valid_shot(const sunder_shot *shot)
{
    return is_in_range(shot->from) && is_in_range(shot->to) && shot->mass >= 1e-6 && shot->mass <= 1e4 &&
           shot->speed > 0 && shot->speed <= 1e4 && shot->calibre >= 1e-4 && shot->calibre <= 1 &&
           shot->expansion >= 1 && shot->expansion <= 10;
}

void su_code_shot(codec *stream, void *object)
{
    sunder_shot *shot = object;
    CODE_DOUBLES(stream, shot->from);
    CODE_DOUBLES(stream, shot->to);
    CODE(stream, shot->mass);
    CODE(stream, shot->speed);
    CODE(stream, shot->calibre);
    CODE(stream, shot->expansion);
    su_code_small(stream, &shot->ignores, (uint64_t)UINT32_MAX + 1);
    su_code_number(stream, &shot->tag);
    su_expect(stream, is_valid_shot(shot));
}

// A body's id means nothing to another world, so the record starts where the bullet has left what it ignores.
static void log_shot(sunder_world *world, sunder_shot shot)
{
    const weapon_state *state = world->weapons;
    if (!state->penetrations.count)
        return;
    dvec3 direction = normalize(sub(shot.to, shot.from));
    shot.from =
        add_scaled(shot.from, direction, maximum(state->spans.items->entry - LOGGED_LEAD_DISTANCE, 0));
    shot.from = add(shot.from, world->origin);
    shot.to = add(shot.to, world->origin);
    su_log_record(world, RECORD_SHOT, 0, su_code_shot, &shot);
}

static sunder_result reserve_for_shot(sunder_world *world)
{
    weapon_state *state = world->weapons;
    uint32_t count = state->spans.count;
    size_t log_bytes = sizeof(sunder_shot) + RECORD_HEAD_BYTES;
    for (const ray_span *span = state->spans.items; span < END_OF(state->spans); span++)
        log_bytes += span->piece && span->piece->character ? 2 * HIT_WOUND_BYTES : 0;
    for (const ray_span *span = state->spans.items; span < END_OF(state->spans); span++)
        if (span->piece && span->chunk != NONE && !follows_log(world))
            TRY(su_reserve_damage(span->piece->structure->live, 0, false));
    TRY(RESERVE(&world->memory, &world->structures->throws, THROWS_PER_HOLE * (size_t)count));
    TRY(su_reserve_log_and_pieces(world, log_bytes, 0));
    sunder_result result = RESERVE(&world->memory, &world->events, count);
    su_refresh_world_info(world);
    TRY(result);
    state->penetrations.count = 0;
    state->shot_info = (sunder_shot_info){0};
    return RESERVE(&world->memory, &state->penetrations, count);
}

sunder_result su_fire_bullet(sunder_world *world, const sunder_shot *shot)
{
    const weapon_state *state = world->weapons;
    TRY(su_find_ray_spans(world, &(sunder_ray){shot->ignores, shot->from, shot->to, shot->ignored_body,
                                               shot->ignored_character}));
    TRY(reserve_for_shot(world));
    trace_bullet(world, shot);
    log_shot(world, *shot);
    for (const ray_span *span = state->spans.items; span < END_OF(state->spans); span++) {
        bool is_first = span == state->spans.items || span[-1].layer != span->layer;
        if (is_first) {
            report_and_push_layer(world, shot, span);
            wound_by_bullet(world, shot, span);
        }
        if (span->chunk != NONE && !follows_log(world) &&
            make_bullet_hole(world, shot, span, is_first) != SUNDER_OK)
            WARN(world->context, "a bullet leaves no hole, for lack of memory");
    }
    return SUNDER_OK;
}

sunder_result sunder_world_bullet(sunder_context *context, sunder_world *world, const sunder_shot *shot)
{
    REQUIRE_ARGUMENTS(context, context && world && shot);
    TRY(su_check_not_following(context, world));
    REQUIRE(context, is_in_range(shot->from) && is_in_range(shot->to), "the shot's from or to is not finite");
    REQUIRE(context, !same_point(shot->from, shot->to),
            "the shot's from and to are the same point, so it has no direction");
    REQUIRE(context, is_valid_shot(shot),
            "the shot has a mass of %g, a speed of %g, a calibre of %g and an expansion of %g; they must be "
            "from 1e-6 to 1e4 kg, above 0 and up to 1e4 m/s, from 1e-4 to 1 m, and from 1 to 10",
            shot->mass, shot->speed, shot->calibre, shot->expansion);
    begin_call(context, world);
    sunder_result result = su_fire_bullet(world, shot);
    su_refresh_structure_info(world);
    return end_call(context, result);
}

const sunder_shot_info *sunder_world_get_shot_info(const sunder_world *world)
{
    return world ? &world->weapons->shot_info : NULL;
}
