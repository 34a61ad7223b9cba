// Makes a Bullet world or attaches to one, and does after each substep what Bullet leaves out.
#include "bullet/backend.hpp"

namespace sunder::bullet
{
namespace
{

// A body stays awake while it moves this many metres, times up to this factor while it is slow.
constexpr btScalar MIN_WAKING_DISTANCE = 0.015f, MAX_DISTANCE_FACTOR = 8;

constexpr int MAX_SUBSTEPS = 4;

// A velocity that has changed by less than this fraction in a substep has met no contact.
constexpr btScalar UNOPPOSED_FRACTION = 0.01f;

// The first hit of a sweep. It skips bodies over half as fast as the mover, which it cannot tunnel.
struct sweep_result final : btCollisionWorld::ClosestConvexResultCallback {
    using ClosestConvexResultCallback::ClosestConvexResultCallback;
    const body *mover = nullptr;

    bool needsCollision(btBroadphaseProxy *proxy) const override
    {
        const auto *other = static_cast<const btCollisionObject *>(proxy->m_clientObject);
        const btRigidBody *rigid = btRigidBody::upcast(other);
        return other != mover && ClosestConvexResultCallback::needsCollision(proxy) &&
               other->hasContactResponse() &&
               (!rigid || 4 * rigid->getLinearVelocity().length2() < mover->getLinearVelocity().length2()) &&
               mover->checkCollideWith(other) && other->checkCollideWith(mover);
    }
    btScalar addSingleResult(btCollisionWorld::LocalConvexResult &result, bool normal_in_world) override
    {
        bool leaving =
            normal_in_world && result.m_hitNormalLocal.dot(m_convexToWorld - m_convexFromWorld) >= 0;
        return leaving ? m_closestHitFraction
                       : ClosestConvexResultCallback::addSingleResult(result, normal_in_world);
    }
};

} // namespace

struct owned_world {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};

    explicit owned_world(const sunder_physics_desc &desc)
    {
        world.setGravity(to_bullet(desc.gravity));
        world.setForceUpdateAllAabbs(false);
        // Penetration is resolved by position, without adding velocity. Piles need the iterations to settle.
        btContactSolverInfo &settings = world.getSolverInfo();
        settings.m_splitImpulsePenetrationThreshold = 0;
        settings.m_numIterations = 30;
        settings.m_warmstartingFactor = 0.95f;
        settings.m_linearSlop = tolerance_of(desc) / 2;
        settings.m_restitutionVelocityThreshold = 1;
        settings.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
        world.getDispatchInfo().m_allowedCcdPenetration = 0;
    }
};

backend::backend(const sunder_physics_desc &desc) : margin(tolerance_of(desc) / 2)
{
    init_backend(this, "bullet", desc);
    owned = desc.attach_to ? nullptr : std::make_unique<owned_world>(desc);
    world = owned ? &owned->world : static_cast<btDiscreteDynamicsWorld *>(desc.attach_to);
    world->addAction(this);
    listen_for_contacts();
}

backend::~backend()
{
    world->removeAction(this);
    for (auto &joint : joints)
        world->removeConstraint(joint.second.get());
    for (auto &entry : bodies)
        park_body(entry.first);
}

void backend::step(float seconds)
{
    // In one substep a body must not fall much further than the tolerance.
    btScalar fall = world->getGravity().length() * seconds * seconds;
    int count = int(std::min(std::ceil(std::sqrt(fall / (2 * margin))), btScalar(MAX_SUBSTEPS)));
    count = std::max(count, 1);
    if (substep != seconds / btScalar(count)) {
        substep = seconds / btScalar(count);
        for (auto &entry : bodies)
            if (entry.second->isKinematicObject())
                apply_kinematic_velocity(*entry.second);
    }
    contacts.clear();
    before_impacts.clear();
    while (count-- > 0)
        world->stepSimulation(substep, 0);
}

sunder_vec3 backend::gravity()
{
    return to_vec3(world->getGravity());
}

// A body that is moved pairs with those that have yet to be, and would wake them. This broad phase drops such
// pairs only a few in each step.
static void drop_separated_pairs(btCollisionWorld &world)
{
    auto *tree = dynamic_cast<btDbvtBroadphase *>(world.getBroadphase());
    if (!tree)
        return;
    int percentage = tree->m_cupdates;
    tree->m_cupdates = 100;
    tree->m_cid = 0;
    tree->m_needcleanup = true;
    world.computeOverlappingPairs();
    tree->m_cupdates = percentage;
}

void backend::shift_origin(sunder_dvec3 offset)
{
    auto shifted = [&](const btTransform &pose) {
        sunder_dvec3 at = to_dvec3(pose.getOrigin());
        return btTransform(pose.getBasis(),
                           to_bullet(sunder_dvec3{at.x - offset.x, at.y - offset.y, at.z - offset.z}));
    };
    before_impacts.clear();
    for (int i = 0; i < world->getNumCollisionObjects(); i++) {
        btRigidBody *rigid = btRigidBody::upcast(world->getCollisionObjectArray()[i]);
        if (body *ours = rigid ? find_body(rigid) : nullptr) {
            ours->setWorldTransform(shifted(ours->getWorldTransform()));
            ours->setInterpolationWorldTransform(shifted(ours->getInterpolationWorldTransform()));
            ours->reference_pose = shifted(ours->reference_pose);
            world->updateSingleAabb(ours);
        }
        if (rigid)
            save_state(*rigid);
    }
    drop_separated_pairs(*world);
    // An island that wakes is solved once with the world positions that its contacts had when it fell asleep.
    for (int i = 0; i < world->getDispatcher()->getNumManifolds(); i++) {
        btPersistentManifold &manifold = *world->getDispatcher()->getManifoldByIndexInternal(i);
        manifold.refreshContactPoints(manifold.getBody0()->getWorldTransform(),
                                      manifold.getBody1()->getWorldTransform());
    }
}

// Bullet derives a kinematic body's velocity from its pose a step ago, so this sets that pose too.
void backend::apply_kinematic_velocity(body &kinematic) const
{
    btTransform before;
    btTransformUtil::integrateTransform(kinematic.getWorldTransform(), kinematic.kinematic_velocity,
                                        kinematic.kinematic_angular_velocity, -substep, before);
    kinematic.setInterpolationWorldTransform(before);
    kinematic.setLinearVelocity(kinematic.kinematic_velocity);
    kinematic.setAngularVelocity(kinematic.kinematic_angular_velocity);
}

void backend::save_state(const btRigidBody &object)
{
    if (object.getWorldArrayIndex() < 0)
        return;
    auto index = size_t(object.getWorldArrayIndex());
    saved_states.resize(std::max(saved_states.size(), index + 1));
    saved_states[index] = current_state(object);
}

// A body that the game has only just added has no saved state, and gets its current one.
saved_state backend::state_before_substep(const btCollisionObject *object) const
{
    auto index = size_t(object->getWorldArrayIndex());
    if (index < saved_states.size() && saved_states[index].object == object &&
        !object->isStaticOrKinematicObject())
        return saved_states[index];
    return current_state(*object);
}

// Bullet sweeps only plain convex bodies. This moves a body back to where a ball inside it first touched,
// and the next substep then finds an ordinary contact.
void backend::stop_tunnelling(body &mover)
{
    btVector3 from = state_before_substep(&mover).pose.getOrigin(), to = mover.getCenterOfMassPosition();
    if (mover.sweep_radius == 0 || from.distance(to) <= mover.sweep_radius)
        return;
    btSphereShape ball(mover.sweep_radius);
    sweep_result found(from, to);
    found.mover = &mover;
    found.m_collisionFilterGroup = mover.getBroadphaseProxy()->m_collisionFilterGroup;
    found.m_collisionFilterMask = mover.getBroadphaseProxy()->m_collisionFilterMask;
    world->convexSweepTest(&ball, btTransform(btMatrix3x3::getIdentity(), from),
                           btTransform(btMatrix3x3::getIdentity(), to), found);
    if (!found.hasHit())
        return;
    // Bullet can lose a very small body's contact with a wide face. Each new try is then a little deeper.
    bool unopposed = found.m_closestHitFraction == 0 &&
                     mover.getLinearVelocity().distance(state_before_substep(&mover).velocity) <
                         UNOPPOSED_FRACTION * mover.getLinearVelocity().length();
    btScalar fraction = unopposed ? mover.sweep_radius / (4 * from.distance(to)) : found.m_closestHitFraction;
    mover.setCenterOfMassTransform(
        btTransform(mover.getWorldTransform().getBasis(), from.lerp(to, fraction)));
}

// Bullet judges rest by velocity, so one trembling piece keeps a whole pile awake, while a tower that has
// only begun to lean falls asleep. This goes by the distance moved in half a second instead. A pile also
// creeps, since Bullet solves friction afresh each step, so that distance grows the longer a body is slow.
void backend::update_sleep_timer(body &mover) const
{
    const btTransform &pose = mover.getWorldTransform();
    btQuaternion rotation = pose.getRotation() * mover.reference_pose.getRotation().inverse();
    btScalar moved = pose.getOrigin().distance(mover.reference_pose.getOrigin()) +
                     2 * btVector3(rotation.x(), rotation.y(), rotation.z()).length() * mover.bounding_radius;
    mover.slow_seconds = mover.getLinearVelocity().length2() > 1 ? 0 : mover.slow_seconds + substep;
    bool has_moved = moved > std::max(10 * margin, MIN_WAKING_DISTANCE) *
                                 std::min(1 + mover.slow_seconds, MAX_DISTANCE_FACTOR);
    if (has_moved)
        mover.reference_pose = pose;
    mover.setDeactivationTime(
        has_moved ? 0 : mover.getDeactivationTime() + (2 * gDeactivationTime - 1) * substep);
}

void backend::updateAction(btCollisionWorld * /*ignored*/, btScalar seconds)
{
    substep = seconds;
    if (!owned) {
        contacts.clear();
        before_impacts.clear();
    }
    for (int i = 0; i < world->getDispatcher()->getNumManifolds(); i++)
        record_contact(*world->getDispatcher()->getManifoldByIndexInternal(i));
    record_contacts_without_manifolds();
    reveal_to_wheels();
    btAlignedObjectArray<btRigidBody *> &moving = world->getNonStaticRigidBodies();
    for (int i = 0; i < moving.size(); i++) {
        body *ours = moving[i]->isActive() ? find_body(moving[i]) : nullptr;
        if (ours && ours->isKinematicObject()) {
            btTransform after;
            btTransformUtil::integrateTransform(ours->getWorldTransform(), ours->kinematic_velocity,
                                                ours->kinematic_angular_velocity, seconds, after);
            ours->setWorldTransform(after);
            apply_kinematic_velocity(*ours);
        } else if (ours) {
            stop_tunnelling(*ours);
            update_sleep_timer(*ours);
        }
        save_state(*moving[i]);
    }
    for (int i = 0; i < moving.size(); i++)
        if (moving[i]->isActive() && !find_body(moving[i]))
            hide_from_wheels(*moving[i]);
}

} // namespace sunder::bullet

sunder_result sunder_bullet_create(sunder_context *context, const sunder_physics_desc *desc,
                                   sunder_physics **physics)
{
    return sunder::create_backend<sunder::bullet::backend>(context, desc, physics);
}
