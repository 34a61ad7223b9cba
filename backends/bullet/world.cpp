// Makes a Bullet world or attaches to one, and does after each substep what Bullet leaves out.
#include "bullet/backend.hpp"

namespace sunder::bullet
{
namespace
{

// In metres, and in times that.
constexpr btScalar LEAST_PROGRESS = 0.015f, MOST_PATIENCE = 8;

constexpr int MOST_SUBSTEPS = 4;

// A velocity that has changed by less than this share in a substep has met no contact.
constexpr btScalar UNOPPOSED_SHARE = 0.01f;

// Only what is much slower than the mover can be passed through unseen.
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

struct own_world {
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};

    explicit own_world(const sunder_physics_desc &desc)
    {
        world.setGravity(to_bullet(desc.gravity));
        world.setForceUpdateAllAabbs(false);
        // Overlap is undone by moving bodies, and not by throwing them. Piles need the iterations to
        // settle.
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

backend::backend(const sunder_physics_desc &desc)
    : table(table_of(this, "bullet", !desc.attach_to)), margin(tolerance_of(desc) / 2),
      keeps_tolerance(desc.attach_to || desc.tolerance > 0)
{
    own = desc.attach_to ? nullptr : std::make_unique<own_world>(desc);
    world = own ? &own->world : static_cast<btDiscreteDynamicsWorld *>(desc.attach_to);
    world->addAction(this);
    listen_for_contacts();
}

backend::~backend()
{
    world->removeAction(this);
    for (auto &joint : joints)
        world->removeConstraint(joint.second.get());
    for (auto &made : bodies)
        park_body(made.first);
}

void backend::step(float seconds)
{
    // In one substep a body must not fall much further than the tolerance.
    btScalar fall = world->getGravity().length() * seconds * seconds;
    int count = int(std::min(std::ceil(std::sqrt(fall / (2 * margin))), btScalar(MOST_SUBSTEPS)));
    count = std::max(count, 1);
    if (substep != seconds / btScalar(count)) {
        substep = seconds / btScalar(count);
        for (auto &made : bodies)
            if (made.second->isKinematicObject())
                steer(*made.second);
    }
    contacts.clear();
    before_impacts.clear();
    while (count-- > 0)
        world->stepSimulation(substep, 0);
}

sunder_vec3 backend::gravity()
{
    return vector_of(world->getGravity());
}

// Bullet takes a kinematic body's velocity from where it was a step ago.
void backend::steer(body &kinematic) const
{
    btTransform before;
    btTransformUtil::integrateTransform(kinematic.getWorldTransform(), kinematic.kinematic_velocity,
                                        kinematic.kinematic_spin, -substep, before);
    kinematic.setInterpolationWorldTransform(before);
    kinematic.setLinearVelocity(kinematic.kinematic_velocity);
    kinematic.setAngularVelocity(kinematic.kinematic_spin);
}

void backend::remember(const btRigidBody &object)
{
    if (object.getWorldArrayIndex() < 0)
        return;
    auto index = size_t(object.getWorldArrayIndex());
    pasts.resize(std::max(pasts.size(), index + 1));
    pasts[index] = {&object, object.getWorldTransform(), object.getLinearVelocity(),
                    object.getAngularVelocity()};
}

// A body that the game has only just added has no past, and its present must do.
past backend::past_of(const btCollisionObject *object) const
{
    auto index = size_t(object->getWorldArrayIndex());
    if (index < pasts.size() && pasts[index].object == object && !object->isStaticOrKinematicObject())
        return pasts[index];
    const btRigidBody *rigid = btRigidBody::upcast(object);
    btVector3 zero(0, 0, 0);
    return {object, object->getWorldTransform(), rigid ? rigid->getLinearVelocity() : zero,
            rigid ? rigid->getAngularVelocity() : zero};
}

// Bullet sweeps only plain convex bodies. This moves a body back to where a ball inside it first touched,
// and the next substep then finds an ordinary contact.
void backend::stop_tunnelling(body &mover)
{
    btVector3 from = past_of(&mover).pose.getOrigin(), to = mover.getCenterOfMassPosition();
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
    bool unopposed =
        found.m_closestHitFraction == 0 && mover.getLinearVelocity().distance(past_of(&mover).velocity) <
                                               UNOPPOSED_SHARE * mover.getLinearVelocity().length();
    btScalar fraction = unopposed ? mover.sweep_radius / (4 * from.distance(to)) : found.m_closestHitFraction;
    mover.setCenterOfMassTransform(
        btTransform(mover.getWorldTransform().getBasis(), from.lerp(to, fraction)));
}

// Bullet judges rest by velocity, so one trembling piece keeps a whole pile awake, while a tower that has
// only begun to lean falls asleep. This asks instead whether a body has got anywhere in half a second. A
// pile also creeps, since Bullet solves friction afresh each step, so more is asked of a body the longer it
// is slow.
void backend::watch_for_rest(body &mover) const
{
    const btTransform &now = mover.getWorldTransform();
    btQuaternion turn = now.getRotation() * mover.resting.getRotation().inverse();
    btScalar moved = now.getOrigin().distance(mover.resting.getOrigin()) +
                     2 * btVector3(turn.x(), turn.y(), turn.z()).length() * mover.reach;
    mover.slow_seconds = mover.getLinearVelocity().length2() > 1 ? 0 : mover.slow_seconds + substep;
    bool moves_on =
        moved > std::max(10 * margin, LEAST_PROGRESS) * std::min(1 + mover.slow_seconds, MOST_PATIENCE);
    if (moves_on)
        mover.resting = now;
    mover.setDeactivationTime(moves_on ? 0
                                       : mover.getDeactivationTime() + (2 * gDeactivationTime - 1) * substep);
}

void backend::updateAction(btCollisionWorld * /*ignored*/, btScalar seconds)
{
    substep = seconds;
    if (!own) {
        contacts.clear();
        before_impacts.clear();
    }
    for (int i = 0; i < world->getDispatcher()->getNumManifolds(); i++)
        note_contact(*world->getDispatcher()->getManifoldByIndexInternal(i));
    note_contactless();
    reveal_to_wheels();
    btAlignedObjectArray<btRigidBody *> &moving = world->getNonStaticRigidBodies();
    for (int i = 0; i < moving.size(); i++) {
        body *known = moving[i]->isActive() ? own_body(moving[i]) : nullptr;
        if (known && known->isKinematicObject()) {
            btTransform after;
            btTransformUtil::integrateTransform(known->getWorldTransform(), known->kinematic_velocity,
                                                known->kinematic_spin, seconds, after);
            known->setWorldTransform(after);
            steer(*known);
        } else if (known) {
            stop_tunnelling(*known);
            watch_for_rest(*known);
        }
        remember(*moving[i]);
    }
    for (int i = 0; i < moving.size(); i++)
        if (moving[i]->isActive() && !own_body(moving[i]))
            hide_from_wheels(*moving[i]);
}

} // namespace sunder::bullet

sunder_result sunder_bullet_create(sunder_context *context, const sunder_physics_desc *desc,
                                   sunder_physics **physics)
{
    return sunder::create_backend<sunder::bullet::backend>(context, desc, physics);
}
