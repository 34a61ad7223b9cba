// What the rest of the world needs of predictions: which chunks are out, where they show, and trial damage.
#include "world/structures/prediction.h"

bool su_is_predicted_chunk(const world_structure *structure, uint32_t chunk)
{
    FOR_PREDICTIONS (expected, structure)
        FOR_PREDICTED_CHUNKS (member, expected)
            if (member->chunk == chunk && predicted_piece(structure, expected, chunk))
                return true;
    return false;
}

uint32_t su_predicted_chunk_count(const world_structure *structure)
{
    uint32_t count = 0;
    FOR_PREDICTIONS (expected, structure)
        count += expected->chunks.count;
    return count;
}

transform su_predicted_flight(const world_structure *structure, const prediction *expected,
                              const predicted_chunk *member, double time)
{
    double age = maximum(time - expected->made_at, 0);
    dvec3 down = normalize(structure->gravity);
    dvec3 move = scale(add_scaled(member->velocity.linear, structure->gravity, age / 2), age);
    move = add_scaled(move, down, -maximum(dot(move, down) - member->max_drop, 0));
    transform flight = {.rotation = unit_quat(scale(member->velocity.angular, age / 2), 1),
                        clamp((member->returns_at - time) / RETURN_SECONDS, 0, 1)};
    flight.position =
        add_scaled(add(member->pivot, move), rotate(flight.rotation, member->pivot), -flight.scale);
    return flight;
}

bool su_show_predicted_chunks(const sunder_world *world, world_instance *instance)
{
    const world_structure *structure = instance->structure;
    double time = world->time - (1 - world->interpolation) * world->desc.step_seconds;
    bool has_any = false;
    FOR_PREDICTIONS (expected, structure) {
        FOR_PREDICTED_CHUNKS (member, expected) {
            const world_piece *piece = predicted_piece(structure, expected, member->chunk);
            uint32_t index = member->chunk - instance->info.first_chunk;
            if (!piece || index >= instance->info.chunk_count || member->look == LOOK_IN_PLACE)
                continue;
            transform pose = su_interpolated_pose(world, piece),
                      flight = su_predicted_flight(structure, expected, member, time);
            transform local = transform_mul(&flight, &instance->placement);
            local.position = sub(local.position, piece->origin);
            instance->transforms[index] = transform_mul(&pose, &local);
            instance->transforms[index].scale *= member->look == LOOK_THROWN;
            has_any = true;
        }
    }
    return has_any;
}

sunder_result su_assume_health(sunder_world *world, sunder_structure *live, uint32_t bond, uint32_t health)
{
    TRY(PUSH(&world->memory, &world->structures->saved_healths, (saved_health){bond, live->health[bond]}));
    live->health[bond] = health;
    return SUNDER_OK;
}

sunder_result su_assume_hits(sunder_world *world, sunder_structure *live)
{
    for (const bond_hit *hit = live->hits.items; hit < END_OF(live->hits); hit++) {
        uint32_t health = live->health[hit->bond];
        if (!can_break(live, hit->bond))
            continue;
        reduce_health(&health, hit->fraction);
        TRY(su_assume_health(world, live, hit->bond, health));
    }
    return SUNDER_OK;
}
