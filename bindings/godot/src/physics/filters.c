// Godot's layers belong to the game, so Sunder's channels and ignored pairs become collision exceptions.
#include "physics/backend.h"

// Of a body in groups, only those are excepted that the other could reach in this many seconds, or that are
// within this many metres of it.
#define REACH_SECONDS 0.5
#define REACH_METRES 0.5

static box reach_of(const body *item, double seconds)
{
    return box_expand(world_bounds(item), REACH_METRES + seconds * length(to_dvec3(item->state.velocity)));
}

void ignore_pair(void *data, sunder_body_id id, sunder_body_id other, bool ignored)
{
    body *item = find_body(data, id);
    if (!item || item->kind != BODY_TABLE)
        return;
    REMOVE_WHERE(item->ignored, i, item->ignored.items[i] == other);
    if (ignored)
        APPEND(item->ignored, other);
    mark_changed(data, item, CHANGED_FILTER);
}

void set_channel(void *data, sunder_body_id id, uint32_t channel, uint32_t ignores)
{
    backend *self = data;
    body *item = find_body(self, id);
    if (!item)
        return;
    item->channel = channel;
    item->ignores = ignores;
}

static void add_exceptions(backend *self, body *item, sunder_body_id id)
{
    const body *other = find_body(self, id);
    if (other && other->kind == BODY_GAME)
        APPEND(item->exceptions, id);
    for (uint32_t i = 0; other && i < other->groups.count; i++) {
        transform pose = pose_of(&other->state);
        if (other->groups.count == 1 || boxes_overlap(reach_of(item, REACH_SECONDS),
                                                      transform_box(&pose, other->groups.items[i]->bounds)))
            APPEND(item->exceptions, other->groups.items[i]->rid);
    }
}

// Wheels are rays, which know no exceptions. So a loose piece that passes through a vehicle leaves the layers
// of the vehicle's mask meanwhile. Its own mask still makes it collide with the rest.
static void hide_from_wheels(backend *self, body *item)
{
    uint32_t hidden = 0;
    for (uint32_t i = 0; item->motion == SUNDER_MOTION_DYNAMIC && i < item->ignored.count; i++) {
        const body *other =
            item->ignored.items[i] & TABLE_BODY_BIT ? NULL : find_body(self, item->ignored.items[i]);
        if (other && other->game_kind == GAME_VEHICLE && item->channel == SUNDER_CHANNEL_DEBRIS)
            hidden |= (uint32_t)PhysicsServer3D_body_get_collision_mask(other->id);
    }
    if (hidden == item->hidden_layers)
        return;
    item->hidden_layers = hidden;
    apply_owner(self, item->groups.items[0]);
}

void send_exceptions(backend *self, body *item)
{
    for (uint32_t k = 0; k < item->groups.count; k++)
        for (uint32_t i = 0; i < item->exceptions.count; i++)
            PhysicsServer3D_body_remove_collision_exception(item->groups.items[k]->rid,
                                                            item->exceptions.items[i]);
    item->exceptions.count = 0;
    for (uint32_t i = 0; i < item->ignored.count; i++)
        add_exceptions(self, item, item->ignored.items[i]);
    for (uint32_t i = 0; i < item->filtered.count; i++)
        add_exceptions(self, item, item->filtered.items[i]);
    hide_from_wheels(self, item);
    for (uint32_t k = 0; k < item->groups.count; k++)
        for (uint32_t i = 0; i < item->exceptions.count; i++)
            PhysicsServer3D_body_add_collision_exception(item->groups.items[k]->rid,
                                                         item->exceptions.items[i]);
}

// Lists `other` as the next of the bodies that `item` passes through by their channels.
static void add_filtered(backend *self, body *item, const body *other, uint32_t *count)
{
    if (*count == item->filtered.count)
        APPEND(item->filtered, 0);
    if (item->filtered.items[*count] != other->id || other->created_at > self->filtered_at)
        mark_changed(self, item, CHANGED_FILTER);
    item->filtered.items[(*count)++] = other->id;
}

void apply_channels(backend *self)
{
    uint32_t ignored_by_game = 0;
    for (uint32_t i = 0; i < self->game_bodies.count; i++)
        ignored_by_game |= self->game_bodies.items[i]->ignores;
    FOR_TABLE_BODIES(item, self)
    {
        if (!item->ignores && !item->filtered.count && !(ignored_by_game & SUNDER_CHANNEL_BIT(item->channel)))
            continue;
        uint32_t count = 0;
        for (uint32_t i = 0; i < self->game_bodies.count; i++)
            if (is_ignoring(item, self->game_bodies.items[i]))
                add_filtered(self, item, self->game_bodies.items[i], &count);
        box reach = reach_of(item, 2 * self->step_seconds);
        FOR_TABLE_BODIES(other, self)
        if (other != item && item->ignores & SUNDER_CHANNEL_BIT(other->channel) &&
            boxes_overlap(reach, reach_of(other, 2 * self->step_seconds)))
            add_filtered(self, item, other, &count);
        if (count < item->filtered.count)
            mark_changed(self, item, CHANGED_FILTER);
        item->filtered.count = count;
    }
    self->filtered_at = self->serial;
}
