// Finds the contacts of kinematic bodies, character controllers and wheels, which Bullet does not report.
#include "bullet/backend.hpp"

namespace sunder::bullet
{
namespace
{

// In metres: how far a controller may stop short of a contact, and a suspension reach below its chassis.
constexpr btScalar CONTROLLER_GAP = 0.25f, SUSPENSION_REACH = 1.2f;

// Bullet's controller keeps this many metres from what it touches.
constexpr btScalar CONTROLLER_SKIN = 0.05f;

// A kinematic body touches what is within this many metres.
constexpr btScalar KINEMATIC_GAP = 0.02f;

// A body is on a suspension if something other than a contact supports this fraction of its weight.
constexpr btScalar MIN_SUPPORTED_FRACTION = 0.3f;

// Wheels are assumed at this fraction of the distance from a chassis's centre to its corners.
constexpr btScalar WHEEL_SPREAD = 0.8f;

// Keeps the deepest point on each child of the second body.
struct touch_result final : btCollisionWorld::ContactResultCallback {
    struct touch {
        btVector3 point, normal;
        btScalar distance;
    };
    const btCollisionObject *touched = nullptr;
    std::map<int, touch> touches;

    btScalar addSingleResult(btManifoldPoint &point, const btCollisionObjectWrapper *a, int /*part_a*/,
                             int index_a, const btCollisionObjectWrapper * /*b*/, int /*part_b*/,
                             int index_b) override
    {
        bool is_first = a->getCollisionObject() == touched;
        touch found = {is_first ? point.m_positionWorldOnA : point.m_positionWorldOnB,
                       is_first ? -point.m_normalWorldOnB : point.m_normalWorldOnB, point.getDistance()};
        touch &kept = touches.try_emplace(is_first ? index_a : index_b, found).first->second;
        kept = found.distance < kept.distance ? found : kept;
        return 0;
    }
};

struct ground_result final : btCollisionWorld::ClosestRayResultCallback {
    using ClosestRayResultCallback::ClosestRayResultCallback;
    const btCollisionObject *chassis = nullptr;

    bool needsCollision(btBroadphaseProxy *proxy) const override
    {
        const auto *other = static_cast<const btCollisionObject *>(proxy->m_clientObject);
        return other != chassis && other->hasContactResponse() && other->checkCollideWith(chassis) &&
               ClosestRayResultCallback::needsCollision(proxy);
    }
};

} // namespace

// Records a contact that has no manifold. The normal points from `touched` to `mover`.
void backend::record_touch(const btCollisionObject *mover, const btVector3 &velocity,
                           const btCollisionObject *touched, const btVector3 &point, const btVector3 &normal,
                           btScalar impulse)
{
    const btCollisionObject *pair[2] = {touched, mover};
    sunder_contact contact = {};
    contact.point = to_dvec3(point);
    contact.normal = to_vec3(normal);
    contact.impulse = to_vec3(impulse * normal);
    contact.velocities[0] = to_vec3(point_velocity(btRigidBody::upcast(touched), point));
    contact.velocities[1] = to_vec3(velocity);
    for (int i = 0; i < 2; i++)
        contact.children[i] = find_body(pair[i]) ? find_body(pair[i])->child_near(point) : SUNDER_NONE;
    add_contact(contact, pair);
}

// Bullet makes its own contacts between a kinematic body and a dynamic one, but not with a controller.
void backend::record_kinematic_contacts(btCollisionObject *mover, const btVector3 &velocity)
{
    const btRigidBody *rigid = btRigidBody::upcast(mover);
    btScalar gap = rigid ? KINEMATIC_GAP : CONTROLLER_GAP;
    btVector3 low, high, margins(gap, gap, gap);
    std::vector<body *> near;
    mover->getCollisionShape()->getAabb(mover->getWorldTransform(), low, high);
    for_each_in_box(low - margins, high + margins, [&](btCollisionObject *object) {
        body *ours = find_body(object);
        if (ours && ours != mover && ours->reports_contacts && !ours->is_hit_box &&
            (!rigid || ours->isStaticOrKinematicObject()) && ours->checkCollideWith(mover) &&
            mover->checkCollideWith(ours))
            near.push_back(ours);
    });
    for (body *other : near) {
        touch_result found;
        found.touched = other;
        found.m_closestDistanceThreshold = gap;
        world->contactPairTest(mover, other, found);
        for (const auto &[child, touch] : found.touches) {
            btVector3 spin_velocity =
                rigid ? rigid->getAngularVelocity().cross(touch.point - rigid->getCenterOfMassPosition())
                      : btVector3(0, 0, 0);
            btScalar reached =
                KINEMATIC_GAP +
                (rigid ? 0 : CONTROLLER_SKIN + std::max(-velocity.dot(touch.normal), btScalar(0)) * substep);
            if (touch.distance <= reached)
                record_touch(mover, velocity + spin_velocity, other, touch.point, touch.normal, 0);
        }
    }
}

// Bullet does not list a world's vehicles. A body that touches nothing and yet does not fall is on a
// suspension, and stands on what lies under its corners.
void backend::record_suspension_contacts(btRigidBody *chassis)
{
    btVector3 gravity = chassis->getGravity();
    btVector3 support_acceleration =
        (chassis->getLinearVelocity() - state_before_substep(chassis).velocity) / substep - gravity;
    auto is_of_chassis = [&](const sunder_contact &contact) {
        return std::count(contact.bodies, contact.bodies + 2, id_of<btCollisionObject>(chassis));
    };
    if (gravity.fuzzyZero() ||
        -support_acceleration.dot(gravity) < MIN_SUPPORTED_FRACTION * gravity.length2() ||
        std::any_of(contacts.begin(), contacts.end(), is_of_chassis))
        return;
    btVector3 low, high, down = gravity.normalized();
    chassis->getCollisionShape()->getAabb(btTransform::getIdentity(), low, high);
    btVector3 half = (high - low) / 2;
    int up = (down * chassis->getWorldTransform().getBasis()).closestAxis();
    for (int corner = 0; corner < 4; corner++) {
        btVector3 local_point = (low + high) / 2;
        for (int k = 0; k < 2; k++)
            local_point[(up + 1 + k) % 3] +=
                (corner >> k & 1 ? WHEEL_SPREAD : -WHEEL_SPREAD) * half[(up + 1 + k) % 3];
        btVector3 from = chassis->getWorldTransform() * local_point,
                  to = from + (half[up] + SUSPENSION_REACH) * down;
        ground_result found(from, to);
        found.chassis = chassis;
        world->rayTest(from, to, found);
        const btRigidBody *ground = found.hasHit() ? btRigidBody::upcast(found.m_collisionObject) : nullptr;
        if (ground)
            record_touch(chassis, point_velocity(ground, found.m_hitPointWorld), ground,
                         found.m_hitPointWorld, found.m_hitNormalWorld.normalized(),
                         support_acceleration.length() * substep / (4 * chassis->getInvMass()));
    }
}

void backend::record_contacts_without_manifolds()
{
    size_t controller_count = 0;
    for (int i = 0; i < world->getNumCollisionObjects(); i++) {
        btCollisionObject *object = world->getCollisionObjectArray()[i];
        btRigidBody *rigid = btRigidBody::upcast(object);
        const body *ours = find_body(object);
        if (!object->hasContactResponse() || (ours && ours->reports_contacts))
            continue;
        if (is_controller(*object) && !rigid) {
            sunder_dvec3 position = to_dvec3(object->getWorldTransform().getOrigin());
            record_kinematic_contacts(
                object, to_bullet(controllers[id_of(object)].advance(position, float(substep))));
            controller_count++;
        } else if (rigid && rigid->isKinematicObject() &&
                   (least_reported_speed <= 0 || !rigid->getLinearVelocity().isZero() ||
                    !rigid->getAngularVelocity().isZero())) {
            record_kinematic_contacts(object, rigid->getLinearVelocity());
        } else if (rigid && !ours && least_reported_speed <= 0 && rigid->isActive() &&
                   rigid->getInvMass() > 0) {
            record_suspension_contacts(rigid);
        }
    }
    for (auto next = controllers.begin(); controllers.size() > controller_count && next != controllers.end();)
        next = find_object_in_world(next->first) ? std::next(next) : controllers.erase(next);
}

} // namespace sunder::bullet
