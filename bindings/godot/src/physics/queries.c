// Rays, and the bodies in a box.
#include "physics/backend.h"

// In metres. After a hit, a ray goes on from this far inside the shape, which it then does not see.
#define RESTART_DEPTH 2e-4

#define MAX_RAY_HITS 256

bool find_ray_hit(backend *self, dvec3 from, dvec3 to, const gd_value *excluded, uint32_t ignores,
                  sunder_ray_hit *hit)
{
    gd_object *query = gd_to_object(&self->ray_query),
              *space = PhysicsServer3D_space_get_direct_state(self->space);
    PhysicsRayQueryParameters3D_set_from(query, to_vec3(from));
    PhysicsRayQueryParameters3D_set_to(query, to_vec3(to));
    while (space) {
        PhysicsRayQueryParameters3D_set_exclude(query, excluded);
        const gd_value *found = PhysicsDirectSpaceState3D_intersect_ray(space, query);
        if (Dictionary_is_empty(found))
            break;
        gd_rid rid = (gd_rid)gd_to_int(GD_AT(found, "rid"));
        const group *part = gd_map_get(&self->groups_by_rid, rid);
        const body *item =
            part ? part->body : note_game_body(self, rid, (uint64_t)gd_to_int(GD_AT(found, "collider_id")));
        if (!item || ignores & SUNDER_CHANNEL_BIT(item->channel)) {
            Array_append(excluded, GD_AT(found, "rid"));
            continue;
        }
        dvec3 reach = sub(to, from);
        double fraction =
            dot(sub(gd_to_vector(GD_AT(found, "position")), from), reach) / length_squared(reach);
        *hit = (sunder_ray_hit){item->id,
                                item->user,
                                part ? child_id(part, gd_to_int(GD_AT(found, "shape"))) : SUNDER_NONE,
                                item->motion,
                                (float)clamp(fraction, 0, 1),
                                to_vec3(gd_to_vector(GD_AT(found, "normal")))};
        return true;
    }
    return false;
}

bool cast_ray(void *data, dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit)
{
    gd_scope scope = gd_begin();
    backend_flush(data);
    bool has_hit =
        find_ray_hit(data, origin, add(origin, to_dvec3(reach)), gd_empty(GD_TYPE(ARRAY)), ignores, hit);
    gd_end(scope);
    return has_hit;
}

const sunder_ray_hit *list_ray_hits(void *data, dvec3 origin, sunder_vec3 reach, uint32_t ignores,
                                    uint32_t *count)
{
    backend *self = data;
    gd_scope scope = gd_begin();
    backend_flush(self);
    self->hits.count = 0;
    const gd_value *excluded = gd_empty(GD_TYPE(ARRAY));
    dvec3 path = to_dvec3(reach);
    // Far from the origin, a float cannot take so small a step.
    double step = maximum(RESTART_DEPTH, 4e-7 * max_component(absolute(origin))) / length(path);
    sunder_ray_hit hit;
    for (double done = 0;
         done < 1 && self->hits.count < MAX_RAY_HITS &&
         find_ray_hit(self, add_scaled(origin, path, done), add(origin, path), excluded, ignores, &hit);) {
        done += hit.fraction * (1 - done);
        hit.fraction = (float)done;
        done += step;
        const sunder_ray_hit *last = self->hits.count ? &self->hits.items[self->hits.count - 1] : NULL;
        if (last && last->body == hit.body && last->child == hit.child)
            done += 16 * step;
        else
            APPEND(self->hits, hit);
    }
    gd_end(scope);
    *count = self->hits.count;
    return self->hits.items;
}

const sunder_body_id *list_game_bodies(void *data, const sunder_box *bounds, uint32_t *count)
{
    backend *self = data;
    self->found.count = 0;
    for (uint32_t i = 0; i < self->game_bodies.count; i++) {
        body *item = self->game_bodies.items[i];
        if (item->game_kind > GAME_STATIC && !item->is_measured && read_game_body(self, item))
            measure_game_body(item);
        // Its last state is at most a step old.
        double margin = self->step_seconds * length(to_dvec3(item->state.velocity));
        if (item->motion == SUNDER_MOTION_DYNAMIC &&
            boxes_overlap(box_expand(world_bounds(item), margin), *bounds) && read_game_body(self, item))
            APPEND(self->found, item->id);
    }
    *count = self->found.count;
    return self->found.items;
}

void wake_in(void *data, const sunder_box *bounds)
{
    backend *self = data;
    FOR_TABLE_BODIES(item, self)
    {
        if (item->motion == SUNDER_MOTION_DYNAMIC && !item->state.awake &&
            boxes_overlap(world_bounds(item), *bounds)) {
            item->state.awake = true;
            mark_changed(self, item, CHANGED_VELOCITY);
        }
    }
    uint32_t count;
    const sunder_body_id *ids = list_game_bodies(self, bounds, &count);
    for (uint32_t i = 0; i < count; i++)
        PhysicsDirectBodyState3D_set_sleep_state(PhysicsServer3D_body_get_direct_state(ids[i]), false);
}
