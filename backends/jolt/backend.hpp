// The Jolt backend. Its public methods are the functions of sunder_physics, whose contracts are in physics.h.
#pragma once

#include "table.hpp"

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/MutableCompoundShape.h>
#include <Jolt/Physics/PhysicsStepListener.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <atomic>
#include <sunder/jolt.h>
#include <unordered_set>

static_assert(JPH_VERSION_MAJOR == 5 && JPH_VERSION_MINOR >= 4, "this backend needs Jolt 5.4 or a later 5");

namespace sunder::jolt
{

inline JPH::Vec3 to_jolt(sunder_vec3 v)
{
    return {v.x, v.y, v.z};
}
inline JPH::RVec3 to_jolt(sunder_dvec3 v)
{
    return {JPH::Real(v.x), JPH::Real(v.y), JPH::Real(v.z)};
}
inline JPH::Quat to_jolt(sunder_quat q)
{
    return JPH::Quat(q.x, q.y, q.z, q.w).Normalized();
}
inline JPH::BodyID to_jolt(sunder_body_id id)
{
    return id - 1 < UINT32_MAX ? JPH::BodyID(uint32_t(id - 1)) : JPH::BodyID();
}
inline sunder_body_id body_id_of(JPH::BodyID id)
{
    return sunder_jolt_body(id.GetIndexAndSequenceNumber());
}
inline sunder_vec3 to_vec3(JPH::Vec3Arg v)
{
    return {v.GetX(), v.GetY(), v.GetZ()};
}
inline sunder_dvec3 to_dvec3(JPH::RVec3Arg v)
{
    return {v.GetX(), v.GetY(), v.GetZ()};
}

// Some children of a body, as one Jolt compound. A large body has several groups.
struct child_group {
    std::vector<sunder_child> children;
    JPH::Ref<JPH::MutableCompoundShape> compound; // Null for a body of one child.
};

// What the backend stores for each body that it created. Jolt's own user data is left to the game.
struct body_record {
    JPH::BodyID id;
    // Its centre of mass. Asking the shape would take two cache misses for each body in each step.
    JPH::Float3 centre{0, 0, 0};
    std::vector<child_group> groups;
    JPH::Ref<JPH::MutableCompoundShape> root; // Over the groups' compounds. Null for a body of few children.
    std::vector<sunder_body_id> ignored;
    channel_mask mask;
    void *user = nullptr;
    bool reports_contacts = false, is_hit_box = false;
    bool is_compound = false; // It reports contacts, and has several children.

    uint32_t child_id(JPH::SubShapeID sub_shape) const;
};

// A contact as the listener saw it, before it was solved.
struct recorded_contact {
    sunder_contact contact;
    sunder_vec3 centre_velocities[2];
    uint32_t sub_shapes[2];
    bool is_always_needed; // One of its bodies is a hit box.
};

class backend;

// A CharacterVirtual that the game has registered, and the body filter for its updates.
struct controller final : JPH::BodyFilter {
    backend *owner = nullptr;
    const JPH::CharacterVirtual *character = nullptr;
    sunder_body_id id = 0;
    approach_tracker approach;

    bool ShouldCollide(const JPH::BodyID &body) const override;
};

// The engine of a backend that is not attached.
struct owned_system;

class backend final : public backend_base, JPH::ContactListener, JPH::PhysicsStepListener
{
  public:
    explicit backend(const sunder_physics_desc &desc);
    ~backend() override;

    DECLARE_PHYSICS_METHODS();
    sunder_body_id create_cloth(const sunder_cloth_desc *desc);
    void steer_cloth(sunder_body_id id, sunder_dvec3 origin, const sunder_vec3 *targets, bool jump);
    void read_cloth(sunder_body_id id, sunder_dvec3 origin, sunder_vec3 *positions);
    bool is_overloaded() const;

    sunder_body_id add_controller(const JPH::CharacterVirtual *character);
    void remove_controller(sunder_body_id id);
    const controller *find_controller(sunder_body_id id) const;
    channel_mask get_channel_mask(sunder_body_id id);

    // Whether two bodies collide, by their channels and by ignore_pair().
    bool can_collide(sunder_body_id a, sunder_body_id b);

  private:
    JPH::ValidateResult OnContactValidate(const JPH::Body &a, const JPH::Body &b, JPH::RVec3Arg offset,
                                          const JPH::CollideShapeResult &result) override;
    void OnContactAdded(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                        JPH::ContactSettings &settings) override;
    void OnContactPersisted(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                            JPH::ContactSettings &settings) override;
    void OnContactRemoved(const JPH::SubShapeIDPair &pair) override;
    void record_contact(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold);
    void OnStep(const JPH::PhysicsStepListenerContext &context) override;
    void fill_contact_side(recorded_contact &target, int side, const JPH::Body &body,
                           JPH::SubShapeID sub_shape);
    void record_touch(sunder_body_id id, sunder_vec3 velocity, float mass, JPH::BodyID other,
                      JPH::SubShapeID sub_shape, JPH::RVec3Arg point, JPH::Vec3Arg normal, float impulse);
    void record_wheel_contacts();
    void record_controller_contacts();
    void estimate_impulses();
    void adapt_to_contact_usage();
    sunder_body_state get_body_state(const JPH::Body &body);
    sunder_ray_hit make_ray_hit(const JPH::RRayCast &ray, const JPH::RayCastResult &found);
    void update_manifold_reduction(const body_record &record);

    // Null for a body of the game's own.
    body_record *find_record(JPH::BodyID id)
    {
        return id.GetIndex() < records.size() && records[id.GetIndex()].id == id ? &records[id.GetIndex()]
                                                                                 : nullptr;
    }
    JPH::Body *find_body(JPH::BodyID id) const
    {
        return id.IsInvalid() ? nullptr : system->GetBodyLockInterfaceNoLock().TryGetBody(id);
    }
    JPH::BodyInterface &bodies() const
    {
        return system->GetBodyInterfaceNoLock();
    }
    // The origin of a body's frame, as physics.h defines it.
    JPH::RVec3 frame_position(const JPH::Body &body);
    body_record &add_record(JPH::BodyID id);
    JPH::CollisionGroup make_collision_group(channel_mask mask, bool is_dynamic) const;
    sunder_shape_id register_shape(const JPH::ShapeSettings::ShapeResult &result);

    std::unique_ptr<owned_system> owned;
    JPH::PhysicsSystem *system;
    JPH::ContactListener *game_listener;
    JPH::ObjectLayer static_layer, moving_layer;
    JPH::Ref<JPH::GroupFilter> channels;
    std::vector<body_record> records; // By body index.
    std::unordered_map<sunder_shape_id, JPH::RefConst<JPH::Shape>> shapes;
    std::unordered_set<JPH::Constraint *> joints;
    std::vector<JPH::Mat44> cloth_joints;

    std::map<sunder_body_id, controller> controllers;
    sunder_body_id last_controller = sunder_body_id{1} << 32; // Their ids lie above all of Jolt's.
    uint64_t user_data;

    float step_seconds = 1.0f / 60;
    std::mutex recorded_lock;
    std::vector<recorded_contact> recorded;
    std::unordered_map<sunder_body_id, sunder_body_state> states_before;

    uint32_t max_contacts;
    std::atomic<uint32_t> manifold_count{0}; // In the last step.
    bool update_overflowed = false;          // The owned engine ran out of room in the last step.
    bool merges_manifolds = false;           // Manifold reduction is on for compounds too, to save contacts.
    uint32_t low_usage_steps = 0;
};

} // namespace sunder::jolt
