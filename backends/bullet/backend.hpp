// The Bullet backend. Its public methods are the functions of sunder_physics, as physics.h describes them.
#pragma once

#include "table.hpp"

#include <btBulletDynamicsCommon.h>
#include <functional>
#include <sunder/bullet.h>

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
inline sunder_vec3 to_vec3(const btVector3 &v)
{
    return {float(v.x()), float(v.y()), float(v.z())};
}
inline sunder_dvec3 to_dvec3(const btVector3 &v)
{
    return {v.x(), v.y(), v.z()};
}

inline sunder_body_state to_body_state(const btTransform &frame, const btVector3 &velocity,
                                       const btVector3 &angular_velocity, bool awake)
{
    btQuaternion q = frame.getRotation();
    sunder_quat rotation = {float(q.x()), float(q.y()), float(q.z()), float(q.w())};
    return {to_dvec3(frame.getOrigin()), rotation, to_vec3(velocity), to_vec3(angular_velocity), awake};
}

// Bullet scales a shape for all its users at once, so each scale of a shape gets its own Bullet shape.
struct shape {
    sunder_shape_desc desc;
    std::vector<btVector3> points;
    std::vector<float> heights;
    int side = 0;
    float spacing = 0;
    btVector3 offset{0, 0, 0}; // Where Bullet puts a height field's origin.
    std::map<float, std::unique_ptr<btCollisionShape>> scaled;
};

class backend;

// A body that the backend created. Bullet's frame for it is at its centre of mass, along its principal axes.
struct body final : btRigidBody {
    explicit body(backend *physics);
    bool checkCollideWithOverride(const btCollisionObject *other) const override;
    uint32_t child_id(int index) const;
    uint32_t child_near(const btVector3 &point) const;

    backend *owner;
    channel_mask mask;
    bool is_hit_box = false;

    btTransform principal = btTransform::getIdentity(); // Bullet's frame, in the body frame of physics.h.
    std::unique_ptr<btCompoundShape> compound;
    std::vector<sunder_child> children;
    std::vector<const btCollisionObject *> ignored;
    btVector3 kinematic_velocity{0, 0, 0}, kinematic_angular_velocity{0, 0, 0};
    btTransform reference_pose = btTransform::getIdentity(); // Its pose when it last counted as moving.
    btScalar slow_seconds = 0;
    btScalar bounding_radius = 0; // About its centre of mass.
    btScalar sweep_radius = 0;    // Above 0 if it is fast.
    void *user = nullptr;
    bool reports_contacts = false;
};

// Null for a body of the game's own.
body *as_sunder_body(const btCollisionObject *object);

uint32_t motion_type(const btCollisionObject &object);

inline bool is_controller(const btCollisionObject &object)
{
    return object.getCollisionFlags() & btCollisionObject::CF_CHARACTER_OBJECT;
}

// Where a line enters and leaves a hull, in lengths of its direction, and the normals there.
struct hull_span {
    btScalar entry = -BT_LARGE_FLOAT, exit = BT_LARGE_FLOAT;
    btVector3 entry_normal{0, 0, 0}, exit_normal{0, 0, 0};
};

// Clips a world-space line by the faces of a child, moved out by `margin`; Bullet's own rays are only right
// to a centimetre. Returns false if the child has no faces. If the line misses, the entry is past the exit.
bool clip_to_child(const body &target, int child, const btVector3 &origin, const btVector3 &direction,
                   btScalar margin, hull_span &span);

// A body's pose and velocities at one moment, such as before the last substep.
struct saved_state {
    const btCollisionObject *object = nullptr;
    btTransform pose;
    btVector3 velocity{0, 0, 0}, angular_velocity{0, 0, 0};
};

saved_state current_state(const btCollisionObject &object);
sunder_body_state get_body_state(const btCollisionObject &object);

// The velocity of a body's point that is now at `point`. It is zero for null.
inline btVector3 point_velocity(const btRigidBody *rigid, const btVector3 &point)
{
    return rigid ? rigid->getVelocityInLocalPoint(point - rigid->getCenterOfMassPosition())
                 : btVector3(0, 0, 0);
}

struct owned_world;

class backend final : public backend_base, btActionInterface
{
  public:
    explicit backend(const sunder_physics_desc &desc);
    ~backend() override;

    DECLARE_PHYSICS_METHODS();

    channel_mask get_channel_mask(const btCollisionObject *object) const;

    // Bullet calls this for each point that it finds on one of the table's bodies, before it solves any.
    void adjust_contact_point(btManifoldPoint &point, const btCollisionObject *a, const btCollisionObject *b);

  private:
    // Bullet calls this at the end of each substep.
    void updateAction(btCollisionWorld *ignored, btScalar seconds) override;
    void debugDraw(btIDebugDraw * /*drawer*/) override
    {
    }
    void record_contact(const btPersistentManifold &manifold);
    void add_contact(sunder_contact contact, const btCollisionObject *const pair[2]);
    void record_touch(const btCollisionObject *mover, const btVector3 &velocity,
                      const btCollisionObject *touched, const btVector3 &point, const btVector3 &normal,
                      btScalar impulse);
    void record_kinematic_contacts(btCollisionObject *mover, const btVector3 &velocity);
    void record_suspension_contacts(btRigidBody *chassis);
    void record_contacts_without_manifolds();
    void reveal_to_wheels();
    void hide_from_wheels(const btRigidBody &vehicle);
    void for_each_in_box(const btVector3 &low, const btVector3 &high,
                         const std::function<void(btCollisionObject *)> &visit) const;
    static void listen_for_contacts();
    void stop_tunnelling(body &mover);
    void update_sleep_timer(body &mover) const;
    void apply_kinematic_velocity(body &kinematic) const;
    void save_state(const btRigidBody &object);
    saved_state state_before_substep(const btCollisionObject *object) const;

    // Null for a body of the game's own.
    body *find_body(const btCollisionObject *object) const
    {
        body *ours = as_sunder_body(object);
        return ours && ours->owner == this ? ours : nullptr;
    }
    btCollisionObject *find_object_in_world(sunder_body_id id) const;
    btRigidBody *find_rigid_body_in_world(sunder_body_id id) const;
    void add_child(body &target, const sunder_child &child) const;
    void make_compound(body &target, const sunder_mass *mass) const;

    std::unique_ptr<owned_world> owned;
    btDiscreteDynamicsWorld *world;
    btScalar margin, substep = btScalar(1) / 60;
    std::unordered_map<sunder_shape_id, std::unique_ptr<shape>> shapes;
    std::unordered_map<sunder_body_id, std::unique_ptr<body>> bodies;
    std::unordered_map<sunder_joint_id, std::unique_ptr<btTypedConstraint>> joints;
    std::vector<saved_state> saved_states; // By each body's index in Bullet's world.
    std::mutex saved_states_lock;
    std::unordered_map<sunder_body_id, saved_state> before_impacts;
    std::unordered_map<sunder_body_id, approach_tracker> controllers;
    std::vector<sunder_ray_hit> closest_hit_candidates;
    std::vector<const btCollisionObject *> boxes_on_ray;
    std::vector<sunder_body_id> hidden_from_wheels;
};

} // namespace sunder::bullet
