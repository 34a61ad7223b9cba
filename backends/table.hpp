// What the C++ backends share: turning a class into a table of C functions.
#ifndef SUNDER_BACKENDS_TABLE_HPP
#define SUNDER_BACKENDS_TABLE_HPP

#include <sunder/physics.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>

namespace sunder
{

// Running out of memory must not unwind through C. It shows as a call that failed.
template <auto Method> struct entry;
template <class Backend, class Result, class... Arguments, Result (Backend::*Method)(Arguments...)>
struct entry<Method> {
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

// In metres, until a desc or a world gives another.
constexpr float DEFAULT_TOLERANCE = 0.005f;

// A contact that closes slower than this, in metres a second, is no impact.
constexpr float SLOWEST_IMPACT = 0.5f;

inline float tolerance_of(const sunder_physics_desc &desc)
{
    return desc.tolerance > 0 ? desc.tolerance : DEFAULT_TOLERANCE;
}

inline bool is_hit_box(uint32_t motion, uint32_t channel)
{
    return motion == SUNDER_MOTION_KINEMATIC && channel == SUNDER_CHANNEL_CHARACTER;
}

// Whether take_contacts() must give a contact at any `least_speed` up to this one, hit boxes aside.
inline bool is_needed(const sunder_contact &contact, float least_speed)
{
    const sunder_vec3 &a = contact.velocities[0], &b = contact.velocities[1], &n = contact.normal;
    auto [light, heavy] = std::minmax(contact.masses[0], contact.masses[1]);
    return least_speed <= 0 || (a.x - b.x) * n.x + (a.y - b.y) * n.y + (a.z - b.z) * n.z >= least_speed ||
           (light > 0 && heavy > SUNDER_MASS_RATIO * light);
}

// A ball that rolls over a compound sinks in a little, and so runs into the edge of each next child. Such a
// contact has solid material above its own plane, just before it. This short ray lies above that plane, and
// finds it.
struct seam_probe {
    // In metres. A smaller ball may really catch in the groove between two rounded hulls.
    static constexpr float LEAST_RADIUS = 0.02f, REACH = 0.02f;
    // As sines: a flatter contact does not hold a ball up, and one that comes at a surface more steeply is
    // not rolling.
    static constexpr float FLATTEST = 0.02f, STEEPEST_ROLL = 0.15f;

    // From the point of contact. The normal leads out of the compound, and `way` is the ball's unit
    // direction.
    template <class Vector>
    static bool aim(const Vector &normal, const Vector &way, float sine, Vector ends[2])
    {
        ends[0] = REACH * normal;
        ends[1] = -REACH * (way + sine / 2 * normal);
        return sine > FLATTEST;
    }

    // A ball that lands sinks in deeply, and the edges of the children around it would throw it aside. There
    // the material lies ahead of the contact, along the unit vector `ahead`. The ray stays inside the ball,
    // so the contact that is nearest to its centre is always kept.
    static constexpr float LEAST_LANDING_SPEED = 2, LEAST_LANDING_RADIUS = 0.1f;

    template <class Vector>
    static bool aim_landing(const Vector &normal, const Vector &ahead, float closing_speed, float radius,
                            float depth, Vector ends[2])
    {
        ends[0] = REACH * normal;
        ends[1] = REACH * (ahead + REACH / radius * normal);
        return closing_speed > LEAST_LANDING_SPEED && radius >= LEAST_LANDING_RADIUS && depth < radius / 2;
    }
};

// What a body collides with.
struct channel_mask {
    uint32_t channel = SUNDER_CHANNEL_WORLD, ignores = 0;

    bool meets(const channel_mask &other) const
    {
        return !(ignores & SUNDER_CHANNEL_BIT(other.channel)) &&
               !(other.ignores & SUNDER_CHANNEL_BIT(channel));
    }
};

// A character controller stops short of a wall in the step in which it reaches it. So the velocity with which
// it arrives is that of the faster of its last two steps.
class arrival_tracker
{
  public:
    sunder_vec3 advance(sunder_dvec3 position, float seconds)
    {
        sunder_vec3 earlier = last;
        last = {float(position.x - at.x) / seconds, float(position.y - at.y) / seconds,
                float(position.z - at.z) / seconds};
        last = is_placed && speed_of(last) < TELEPORT_SPEED ? last : sunder_vec3{};
        at = position;
        is_placed = true;
        return speed_of(last) > speed_of(earlier) ? last : earlier;
    }

  private:
    // In metres a second.
    static constexpr float TELEPORT_SPEED = 60;

    static float speed_of(sunder_vec3 v)
    {
        return std::sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
    }

    sunder_dvec3 at{};
    sunder_vec3 last{};
    bool is_placed = false;
};

template <class Backend> sunder_physics table_of(Backend *self, const char *name, bool steps)
{
    sunder_physics table = {};
    table.name = name;
    table.self = self;
    table.destroy = [](void *backend) { delete static_cast<Backend *>(backend); };
    table.step = steps ? entry<&Backend::step>::call : nullptr;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a member's name.
#define SUNDER_ENTRY(function) table.function = entry<&Backend::function>::call
    SUNDER_ENTRY(gravity);
    SUNDER_ENTRY(create_shape);
    SUNDER_ENTRY(destroy_shape);
    SUNDER_ENTRY(create_body);
    SUNDER_ENTRY(destroy_body);
    SUNDER_ENTRY(park_body);
    SUNDER_ENTRY(reuse_body);
    SUNDER_ENTRY(edit_body);
    SUNDER_ENTRY(get_state);
    SUNDER_ENTRY(set_state);
    SUNDER_ENTRY(apply_impulse);
    SUNDER_ENTRY(ignore_pair);
    SUNDER_ENTRY(velocity_at);
    SUNDER_ENTRY(wake_in);
    SUNDER_ENTRY(create_joint);
    SUNDER_ENTRY(destroy_joint);
    SUNDER_ENTRY(cast_ray);
    SUNDER_ENTRY(take_contacts);
    SUNDER_ENTRY(create_height_field);
    SUNDER_ENTRY(describe_body);
    SUNDER_ENTRY(expect_contacts);
    SUNDER_ENTRY(list_ray_hits);
    SUNDER_ENTRY(list_game_bodies);
    SUNDER_ENTRY(set_channel);
    SUNDER_ENTRY(suggest_tolerance);
#undef SUNDER_ENTRY
    return table;
}

template <class Backend>
sunder_result create_backend(sunder_context *context, const sunder_physics_desc *given,
                             sunder_physics **physics)
{
    sunder_physics_desc desc = given ? *given : sunder_physics_desc_default();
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
        *physics = (new Backend(desc))->functions();
    } catch (const std::bad_alloc &) {
        return sunder_context_fail(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    }
    return SUNDER_OK;
}

} // namespace sunder

#endif
