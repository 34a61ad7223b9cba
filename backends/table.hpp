// What the C++ backends share: making a sunder_physics of a class, and rules for channels and contacts.
#pragma once

#include <sunder/physics.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <unordered_map>
#include <vector>

namespace sunder
{

// Wraps a method as a C function. No exception may unwind through C, so bad_alloc gives a zero result.
template <auto Method> struct c_thunk;
template <class Backend, class Result, class... Arguments, Result (Backend::*Method)(Arguments...)>
struct c_thunk<Method> {
    static Result call(void *self, Arguments... arguments)
    {
        try {
            return (static_cast<Backend *>(self)->*Method)(arguments...);
        } catch (const std::bad_alloc &) {
            return Result();
        }
    }
};

template <class Object> uint64_t id_of(const Object *object)
{
    return reinterpret_cast<uintptr_t>(object);
}

template <class Object> Object *object_of(uint64_t id)
{
    return reinterpret_cast<Object *>(static_cast<uintptr_t>(id)); // NOLINT(performance-no-int-to-ptr)
}

// In metres. It holds until the desc or the world gives a tolerance.
constexpr float DEFAULT_TOLERANCE = 0.005f;

// A contact that closes slower than this, in metres a second, is no impact.
constexpr float MIN_IMPACT_SPEED = 0.5f;

inline float tolerance_of(const sunder_physics_desc &desc)
{
    return desc.tolerance > 0 ? desc.tolerance : DEFAULT_TOLERANCE;
}

inline bool is_hit_box(uint32_t motion, uint32_t channel)
{
    return motion == SUNDER_MOTION_KINEMATIC && channel == SUNDER_CHANNEL_CHARACTER;
}

// Whether take_contacts() must report a contact at this `least_speed`, unless it is a hit box's anyway.
inline bool is_contact_needed(const sunder_contact &contact, float least_speed)
{
    const sunder_vec3 &a = contact.velocities[0], &b = contact.velocities[1], &n = contact.normal;
    auto [light, heavy] = std::minmax(contact.masses[0], contact.masses[1]);
    return least_speed <= 0 || (a.x - b.x) * n.x + (a.y - b.y) * n.y + (a.z - b.z) * n.z >= least_speed ||
           (light > 0 && heavy > SUNDER_MASS_RATIO * light);
}

// Detects ghost collisions with a compound's internal edges. A rolling ball sinks in a little, and so hits
// the edge of each next child. Such a contact has solid material just above its plane, which a ray finds.
struct seam_probe {
    // In metres. A smaller ball may really catch in the groove between two rounded hulls.
    static constexpr float MIN_RADIUS = 0.02f, RAY_LENGTH = 0.02f;
    // Sines of the angle between the ball's motion and a surface. Below the first, a contact does not slow
    // the ball. Above the second, the ball is not rolling on that surface.
    static constexpr float MIN_SINE = 0.02f, MAX_ROLLING_SINE = 0.15f;

    // Gives the ends of the ray for a rolling ball, relative to the contact point, and returns whether to
    // cast it. `normal` points out of the compound, and `direction` is the ball's unit direction.
    template <class Vector>
    static bool make_rolling_ray(const Vector &normal, const Vector &direction, float sine, Vector ends[2])
    {
        ends[0] = RAY_LENGTH * normal;
        ends[1] = -RAY_LENGTH * (direction + sine / 2 * normal);
        return sine > MIN_SINE;
    }

    // A ball that lands sinks in deeply. The edges of the children around it would throw it aside, then and
    // while it is pushed back out.
    static constexpr float MIN_LANDING_SPEED = 2, MIN_LANDING_DEPTH = 0.01f, MIN_LANDING_RADIUS = 0.1f;

    // Returns whether `hits(from, to)` finds material around such a contact. The long rays
    // reach over a groove, and the short ones find an edge that is nearly under the ball. `u` and `v` are
    // unit vectors in the contact's plane.
    template <class Vector, class Caster>
    static bool is_landing_at_seam(const Vector &normal, const Vector &u, const Vector &v,
                                   float closing_speed, float radius, float depth, Caster hits)
    {
        if (!(closing_speed > MIN_LANDING_SPEED || depth > MIN_LANDING_DEPTH) ||
            radius < MIN_LANDING_RADIUS || depth >= radius / 2)
            return false;
        for (float reach : {RAY_LENGTH, RAY_LENGTH / 3}) {
            // The ball's surface rises by a little less than this.
            Vector rise = 0.6f * reach * reach / (radius - std::max(depth, 0.0f)) * normal;
            for (const Vector &out : {u, Vector(0.5f * u + 0.866f * v), Vector(0.5f * u - 0.866f * v)})
                if (hits(RAY_LENGTH * normal, rise + reach * out) ||
                    hits(RAY_LENGTH * normal, rise - reach * out))
                    return true;
        }
        return false;
    }
};

// A body's collision filter: its channel, and the bits of the channels that it ignores.
struct channel_mask {
    uint32_t channel = SUNDER_CHANNEL_WORLD, ignores = 0;

    bool collides_with(const channel_mask &other) const
    {
        return !(ignores & SUNDER_CHANNEL_BIT(other.channel)) &&
               !(other.ignores & SUNDER_CHANNEL_BIT(channel));
    }
};

// Estimates the velocity with which a character controller reaches a wall. The controller stops short in that
// step, so the faster of its last two steps is used.
class approach_tracker
{
  public:
    sunder_vec3 advance(sunder_dvec3 position, float seconds)
    {
        sunder_vec3 earlier_velocity = last_velocity;
        last_velocity = {float(position.x - last_position.x) / seconds,
                         float(position.y - last_position.y) / seconds,
                         float(position.z - last_position.z) / seconds};
        last_velocity =
            has_position && speed_of(last_velocity) < TELEPORT_SPEED ? last_velocity : sunder_vec3{};
        last_position = position;
        has_position = true;
        return speed_of(last_velocity) > speed_of(earlier_velocity) ? last_velocity : earlier_velocity;
    }

  private:
    // In m/s. A faster move is a teleport, and gives no velocity.
    static constexpr float TELEPORT_SPEED = 60;

    static float speed_of(sunder_vec3 v)
    {
        return std::sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
    }

    sunder_dvec3 last_position{};
    sunder_vec3 last_velocity{};
    bool has_position = false;
};

// The state that every backend keeps.
struct backend_base {
    sunder_physics table = {};
    bool has_fixed_tolerance = false;
    float least_reported_speed = 0; // From expect_contacts().
    std::unordered_map<sunder_body_id, channel_mask> game_masks;
    // The arrays that the table's functions return.
    std::vector<sunder_contact> contacts;
    std::vector<sunder_ray_hit> ray_hits;
    std::vector<sunder_body_id> found_bodies;

    channel_mask get_game_mask(sunder_body_id id) const
    {
        auto found = game_masks.find(id);
        return found == game_masks.end() ? channel_mask{} : found->second;
    }
    void set_game_mask(sunder_body_id id, channel_mask mask)
    {
        if (mask.channel == SUNDER_CHANNEL_WORLD && !mask.ignores)
            game_masks.erase(id);
        else
            game_masks[id] = mask;
    }
};

// The methods that every backend defines, and init_backend() binds. Their contracts are in physics.h.
#define DECLARE_PHYSICS_METHODS()                                                                 \
    void step(float seconds);                                                                     \
    sunder_vec3 gravity();                                                                        \
    sunder_shape_id create_shape(const sunder_shape_desc *desc);                                  \
    sunder_shape_id create_height_field(const float *heights, uint32_t side, float spacing);      \
    void destroy_shape(sunder_shape_id id);                                                       \
    sunder_body_id create_body(const sunder_body_desc *desc);                                     \
    void destroy_body(sunder_body_id id);                                                         \
    void park_body(sunder_body_id id);                                                            \
    bool reuse_body(sunder_body_id id, const sunder_body_desc *desc);                             \
    void edit_body(sunder_body_id id, const uint32_t *removed, uint32_t removed_count,            \
                   const sunder_child *added, uint32_t added_count, const sunder_mass *mass);     \
    bool get_state(sunder_body_id id, sunder_body_state *state);                                  \
    void set_state(sunder_body_id id, const sunder_body_state *state);                            \
    void apply_impulse(sunder_body_id id, sunder_vec3 impulse, sunder_dvec3 point);               \
    void ignore_pair(sunder_body_id id, sunder_body_id other, bool ignored);                      \
    sunder_vec3 velocity_at(sunder_body_id id, sunder_dvec3 point);                               \
    void wake_in(const sunder_box *bounds);                                                       \
    sunder_joint_id create_joint(const sunder_joint_desc *desc);                                  \
    void destroy_joint(sunder_joint_id joint);                                                    \
    bool cast_ray(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit); \
    const sunder_contact *take_contacts(float least_speed, uint32_t *count);                      \
    bool describe_body(sunder_body_id id, sunder_body_info *info);                                \
    const sunder_ray_hit *list_ray_hits(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores, \
                                        uint32_t *count);                                         \
    const sunder_body_id *list_game_bodies(const sunder_box *bounds, uint32_t *count);            \
    void set_channel(sunder_body_id id, uint32_t channel, uint32_t ignores);                      \
    void shift_origin(sunder_dvec3 offset);                                                       \
    void suggest_tolerance(float tolerance)

// Fills in a backend's table and its other shared state.
template <class Backend>
void init_backend(Backend *backend, const char *name, const sunder_physics_desc &desc)
{
    backend->has_fixed_tolerance = desc.attach_to || desc.tolerance > 0;
    sunder_physics &table = backend->table;
    table.name = name;
    table.self = backend;
    table.destroy = [](void *self) { delete static_cast<Backend *>(self); };
    table.step = desc.attach_to ? nullptr : c_thunk<&Backend::step>::call;
    table.expect_contacts = [](void *self, float speed) {
        static_cast<Backend *>(self)->least_reported_speed = speed;
    };
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name.
#define BIND_METHOD(function) table.function = c_thunk<&Backend::function>::call
    BIND_METHOD(gravity);
    BIND_METHOD(create_shape);
    BIND_METHOD(destroy_shape);
    BIND_METHOD(create_body);
    BIND_METHOD(destroy_body);
    BIND_METHOD(park_body);
    BIND_METHOD(reuse_body);
    BIND_METHOD(edit_body);
    BIND_METHOD(get_state);
    BIND_METHOD(set_state);
    BIND_METHOD(apply_impulse);
    BIND_METHOD(ignore_pair);
    BIND_METHOD(velocity_at);
    BIND_METHOD(wake_in);
    BIND_METHOD(create_joint);
    BIND_METHOD(destroy_joint);
    BIND_METHOD(cast_ray);
    BIND_METHOD(take_contacts);
    BIND_METHOD(create_height_field);
    BIND_METHOD(describe_body);
    BIND_METHOD(list_ray_hits);
    BIND_METHOD(list_game_bodies);
    BIND_METHOD(set_channel);
    BIND_METHOD(suggest_tolerance);
    BIND_METHOD(shift_origin);
#undef BIND_METHOD
}

template <class Backend>
sunder_result create_backend(sunder_context *context, const sunder_physics_desc *desc_or_null,
                             sunder_physics **physics)
{
    sunder_physics_desc desc = desc_or_null ? *desc_or_null : sunder_physics_desc_default();
    if (!physics)
        return sunder_context_fail(context, SUNDER_INVALID_ARGUMENT, "the result pointer is NULL");
    if (!std::isfinite(desc.gravity.x + desc.gravity.y + desc.gravity.z + desc.tolerance) ||
        desc.tolerance < 0)
        return sunder_context_fail(context, SUNDER_INVALID_ARGUMENT,
                                   "gravity and tolerance must be finite, and tolerance not negative");
    if (desc.max_bodies < 1 || desc.max_bodies > 1000000)
        return sunder_context_fail(context, SUNDER_INVALID_ARGUMENT,
                                   "max_bodies must be from 1 to a million");
    try {
        *physics = &(new Backend(desc))->table;
    } catch (const std::bad_alloc &) {
        return sunder_context_fail(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    }
    return SUNDER_OK;
}

} // namespace sunder
