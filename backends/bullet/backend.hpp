// The table's functions, over Bullet.
#ifndef SUNDER_BACKENDS_BULLET_BACKEND_HPP
#define SUNDER_BACKENDS_BULLET_BACKEND_HPP

#include "table.hpp"

#include <btBulletDynamicsCommon.h>
#include <map>
#include <memory>
#include <sunder/bullet.h>
#include <unordered_map>
#include <vector>

namespace sunder::bullet
{

inline btVector3 to_bullet(sunder_vec3 v)
{
    return {v.x, v.y, v.z};
}
inline btVector3 to_bullet(sunder_dvec3 v)
{
    return {btScalar(v.x), btScalar(v.y), btScalar(v.z)};
}
inline btQuaternion to_bullet(sunder_quat q)
{
    return btQuaternion(q.x, q.y, q.z, q.w).normalized();
}
inline sunder_vec3 vector_of(const btVector3 &v)
{
    return {float(v.x()), float(v.y()), float(v.z())};
}
inline sunder_dvec3 point_of(const btVector3 &v)
{
    return {v.x(), v.y(), v.z()};
}

// Bullet keeps its first six groups for itself, and a game's bodies are in those.
inline int group_of(uint32_t channels)
{
    return int(channels << 6 | (channels & SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_WORLD) ? 0x3f : 0));
}

// Bullet scales a shape for all its users at once, so each scale gets its own.
struct shape {
    sunder_shape_desc desc;
    std::vector<btVector3> points;
    std::vector<float> heights;
    int side = 0;
    float spacing = 0;
    btVector3 offset{0, 0, 0}; // Of the origin that Bullet gives it.
    std::map<float, std::unique_ptr<btCollisionShape>> scaled;
};

// Bullet's own frame for a body is at its centre of mass, along its principal axes.
struct body final : btRigidBody {
    body();
    bool checkCollideWithOverride(const btCollisionObject *other) const override;
    uint32_t child_id(int index) const;

    btTransform principal = btTransform::getIdentity(); // In the table's frame.
    std::unique_ptr<btCompoundShape> compound;
    std::vector<sunder_child> children;
    std::vector<const btCollisionObject *> ignored;
    btVector3 kinematic_velocity{0, 0, 0}, kinematic_spin{0, 0, 0};
    btTransform resting = btTransform::getIdentity(); // Where it was when it last moved on.
    btScalar slow_seconds = 0;
    btScalar reach = 0;        // From its centre.
    btScalar sweep_radius = 0; // Above 0 if it is fast.
    void *user = nullptr;
    bool reports = false;
};

// How a body stood before the last substep.
struct past {
    const btCollisionObject *object = nullptr;
    btVector3 centre, velocity, spin;
};

struct own_world;

class backend final : btActionInterface
{
  public:
    explicit backend(const sunder_physics_desc &desc);
    ~backend() override;

    void step(float seconds);
    sunder_vec3 gravity();
    sunder_shape_id create_shape(const sunder_shape_desc *given);
    sunder_shape_id create_height_field(const float *heights, uint32_t side, float spacing);
    void destroy_shape(sunder_shape_id id);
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

    sunder_physics *functions()
    {
        return &table;
    }

  private:
    // Bullet calls this at the end of each substep.
    void updateAction(btCollisionWorld *ignored, btScalar seconds) override;
    void debugDraw(btIDebugDraw * /*drawer*/) override
    {
    }
    void note_contact(const btPersistentManifold &manifold);
    void stop_tunnelling(body &mover);
    void watch_for_rest(body &mover) const;
    void steer(body &kinematic) const;
    void remember(const btRigidBody &object);
    past past_of(const btCollisionObject *object) const;

    // Null for a body of the game's own.
    body *own_body(const btCollisionObject *object) const
    {
        auto found = bodies.find(id_of(object));
        return found == bodies.end() ? nullptr : found->second.get();
    }
    btRigidBody *present_body(sunder_body_id id) const;
    void add_child(body &target, const sunder_child &child) const;
    void make_compound(body &target, const sunder_mass *mass) const;

    sunder_physics table;
    std::unique_ptr<own_world> own;
    btDiscreteDynamicsWorld *world;
    btScalar margin, substep = btScalar(1) / 60;
    std::unordered_map<sunder_shape_id, std::unique_ptr<shape>> shapes;
    std::unordered_map<sunder_body_id, std::unique_ptr<body>> bodies;
    std::unordered_map<sunder_joint_id, std::unique_ptr<btTypedConstraint>> joints;
    std::vector<past> pasts; // By each body's place in the world.
    std::vector<sunder_contact> contacts;
};

} // namespace sunder::bullet

#endif
