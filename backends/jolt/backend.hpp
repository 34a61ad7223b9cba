// The table's functions, over Jolt.
#ifndef SUNDER_BACKENDS_JOLT_BACKEND_HPP
#define SUNDER_BACKENDS_JOLT_BACKEND_HPP

#include "table.hpp"

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/Shape/MutableCompoundShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <memory>
#include <mutex>
#include <sunder/jolt.h>
#include <unordered_map>
#include <unordered_set>
#include <vector>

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
    return JPH::BodyID(uint32_t(id - 1));
}
inline sunder_vec3 vector_of(JPH::Vec3Arg v)
{
    return {v.GetX(), v.GetY(), v.GetZ()};
}
inline sunder_dvec3 point_of(JPH::RVec3Arg v)
{
    return {v.GetX(), v.GetY(), v.GetZ()};
}

struct child_group {
    std::vector<sunder_child> children;
    JPH::Ref<JPH::MutableCompoundShape> compound; // Null for a body of one child.
};

// What is kept beside a body that the table made. Jolt's own user data is left to the game.
struct body_record {
    JPH::BodyID id;
    JPH::Float3 centre{0, 0,
                       0}; // Of mass. Asking its shape takes two cache misses, for each body in each step.
    std::vector<child_group> groups;
    JPH::Ref<JPH::MutableCompoundShape> root; // Over the groups' compounds. Null for a body of few children.
    std::vector<JPH::BodyID> ignored;
    void *user = nullptr;
    bool reports = false;

    uint32_t child_id(JPH::SubShapeID part) const;
};

// A contact as the listener saw it, before it was solved.
struct sighting {
    JPH::RMat44 first_frame;
    JPH::Vec3 centre_velocities[2];
    JPH::SubShapeIDPair key;
    sunder_contact contact;
    bool solved;
};

struct own_system;

class backend final : JPH::ContactListener
{
  public:
    explicit backend(const sunder_physics_desc &desc);
    ~backend() override;

    void step(float seconds);
    sunder_vec3 gravity();
    sunder_shape_id create_shape(const sunder_shape_desc *given);
    sunder_shape_id create_height_field(const float *heights, uint32_t side, float spacing);
    void destroy_shape(sunder_shape_id shape);
    sunder_body_id create_body(const sunder_body_desc *given);
    void destroy_body(sunder_body_id id);
    void park_body(sunder_body_id id);
    bool reuse_body(sunder_body_id id, const sunder_body_desc *given);
    void edit_body(sunder_body_id id, const uint32_t *removed, uint32_t removed_count,
                   const sunder_child *added, uint32_t added_count, const sunder_mass *mass);
    bool get_state(sunder_body_id id, sunder_body_state *state);
    void set_state(sunder_body_id id, const sunder_body_state *state);
    void apply_impulse(sunder_body_id id, sunder_vec3 impulse, sunder_dvec3 point);
    void ignore_pair(sunder_body_id id, sunder_body_id other, bool ignored);
    sunder_vec3 velocity_at(sunder_body_id id, sunder_dvec3 point);
    void wake_in(const sunder_box *bounds);
    sunder_joint_id create_joint(const sunder_joint_desc *given);
    void destroy_joint(sunder_joint_id joint);
    bool cast_ray(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit);
    const sunder_contact *take_contacts(float least_speed, uint32_t *count);
    sunder_body_id create_cloth(const sunder_cloth_desc *given);
    void steer_cloth(sunder_body_id id, sunder_dvec3 origin, const sunder_vec3 *targets, bool jump);
    void read_cloth(sunder_body_id id, sunder_dvec3 origin, sunder_vec3 *positions);

    sunder_physics *functions()
    {
        return &table;
    }

  private:
    JPH::ValidateResult OnContactValidate(const JPH::Body &a, const JPH::Body &b, JPH::RVec3Arg offset,
                                          const JPH::CollideShapeResult &result) override;
    void OnContactAdded(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                        JPH::ContactSettings &settings) override;
    void OnContactPersisted(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold,
                            JPH::ContactSettings &settings) override;
    void OnContactRemoved(const JPH::SubShapeIDPair &pair) override;
    void note_contact(const JPH::Body &a, const JPH::Body &b, const JPH::ContactManifold &manifold);
    void read_impulses();
    void add_swept_impulses();

    // Null for a body of the game's own.
    body_record *record_of(JPH::BodyID id)
    {
        return id.GetIndex() < records.size() && records[id.GetIndex()].id == id ? &records[id.GetIndex()]
                                                                                 : nullptr;
    }
    JPH::Body *body_of(JPH::BodyID id) const
    {
        return id.IsInvalid() ? nullptr : system->GetBodyLockInterfaceNoLock().TryGetBody(id);
    }
    JPH::BodyInterface &bodies() const
    {
        return system->GetBodyInterfaceNoLock();
    }
    JPH::RVec3 position_of(const JPH::Body &body);
    body_record &add_record(JPH::BodyID id);
    JPH::CollisionGroup group_for(uint32_t channel, uint32_t ignores) const;
    sunder_shape_id keep_shape(const JPH::ShapeSettings::ShapeResult &made);

    sunder_physics table;
    std::unique_ptr<own_system> own;
    JPH::PhysicsSystem *system;
    JPH::ContactListener *game_listener;
    JPH::ObjectLayer static_layer, moving_layer;
    JPH::Ref<JPH::GroupFilter> channels;
    std::vector<body_record> records; // By body index.
    std::unordered_map<sunder_shape_id, JPH::RefConst<JPH::Shape>> shapes;
    std::unordered_set<JPH::Constraint *> joints;
    std::vector<JPH::Mat44> cloth_joints;

    std::mutex sightings_lock;
    std::vector<sighting> sightings;
    std::vector<uint32_t> order;
    std::vector<uint8_t> saved;
    std::vector<sunder_contact> contacts;
};

} // namespace sunder::jolt

#endif
