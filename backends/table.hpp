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

// A caller's desc, which may be shorter than ours, over its defaults.
template <class Desc> Desc complete(const Desc *given, Desc defaults)
{
    if (given)
        std::memcpy(&defaults, given, std::min<size_t>(given->size, sizeof defaults));
    return defaults;
}

template <class Object> uint64_t id_of(const Object *object)
{
    return reinterpret_cast<uintptr_t>(object);
}

template <class Object> Object *object_of(uint64_t id)
{
    return reinterpret_cast<Object *>(static_cast<uintptr_t>(id)); // NOLINT(performance-no-int-to-ptr)
}

inline bool closes_at(const sunder_contact &contact, float least_speed)
{
    const sunder_vec3 &a = contact.velocities[0], &b = contact.velocities[1], &n = contact.normal;
    return least_speed <= 0 || (a.x - b.x) * n.x + (a.y - b.y) * n.y + (a.z - b.z) * n.z >= least_speed;
}

template <class Backend> sunder_physics table_of(Backend *self, const char *name, bool steps)
{
    sunder_physics table = {};
    table.size = sizeof table;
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
#undef SUNDER_ENTRY
    return table;
}

template <class Backend>
sunder_result create_backend(sunder_context *context, const sunder_physics_desc *given,
                             sunder_physics **physics)
{
    sunder_physics_desc desc = complete(given, sunder_physics_desc_default());
    if (!physics)
        return sunder_context_fail(context, SUNDER_INVALID_ARGUMENT, "the result pointer is NULL");
    if (!std::isfinite(desc.gravity.x + desc.gravity.y + desc.gravity.z + desc.tolerance) ||
        desc.tolerance <= 0)
        return sunder_context_fail(context, SUNDER_INVALID_ARGUMENT,
                                   "gravity and tolerance must be finite, and tolerance above 0");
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
