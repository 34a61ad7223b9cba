// Makes a Bullet world or attaches to one, and does after each substep what Bullet leaves out.
#include "bullet/backend.hpp"

namespace sunder::bullet
{
namespace
{

// In metres, and in times that.
constexpr btScalar LEAST_PROGRESS = 0.015f, MOST_PATIENCE = 8;

constexpr int MOST_SUBSTEPS = 4;

struct ray_result final : btCollisionWorld::ClosestRayResultCallback {
    using ClosestRayResultCallback::ClosestRayResultCallback;
    int child = -1;

    bool needsCollision(btBroadphaseProxy *proxy) const override
    {
        return proxy->m_collisionFilterGroup & m_collisionFilterMask &&
               static_cast<btCollisionObject *>(proxy->m_clientObject)->hasContactResponse();
    }
    btScalar addSingleResult(btCollisionWorld::LocalRayResult &result, bool normal_in_world) override
    {
        child = result.m_localShapeInfo ? result.m_localShapeInfo->m_triangleIndex : -1;
        return ClosestRayResultCallback::addSingleResult(result, normal_in_world);
    }
};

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

struct waker final : btBroadphaseAabbCallback {
    bool process(const btBroadphaseProxy *proxy) override
    {
        static_cast<const btCollisionObject *>(proxy->m_clientObject)->activate();
        return true;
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
        settings.m_linearSlop = desc.tolerance / 2;
        settings.m_restitutionVelocityThreshold = 1;
        settings.m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
        world.getDispatchInfo().m_allowedCcdPenetration = 0;
    }
};

backend::backend(const sunder_physics_desc &desc)
    : table(table_of(this, "bullet", !desc.attach_to)), margin(desc.tolerance / 2)
{
    own = desc.attach_to ? nullptr : std::make_unique<own_world>(desc);
    world = own ? &own->world : static_cast<btDiscreteDynamicsWorld *>(desc.attach_to);
    world->addAction(this);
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
    pasts[index] = {&object, object.getCenterOfMassPosition(), object.getLinearVelocity(),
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
    return {object, object->getWorldTransform().getOrigin(), rigid ? rigid->getLinearVelocity() : zero,
            rigid ? rigid->getAngularVelocity() : zero};
}

void backend::note_contact(const btPersistentManifold &manifold)
{
    const btCollisionObject *pair[2] = {manifold.getBody0(), manifold.getBody1()};
    btVector3 impulse(0, 0, 0), point(0, 0, 0), normal(0, 0, 0);
    btScalar pressing = 0;
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        const btManifoldPoint &p = manifold.getContactPoint(i);
        pressing += p.m_appliedImpulse;
        point += p.m_appliedImpulse * p.m_positionWorldOnB;
        normal -= p.m_appliedImpulse * p.m_normalWorldOnB;
        if (p.m_appliedImpulse > 0)
            impulse -= p.m_appliedImpulseLateral1 * p.m_lateralFrictionDir1 +
                       p.m_appliedImpulseLateral2 * p.m_lateralFrictionDir2;
    }
    if (!(pressing > 0) || normal.length2() == 0 || (!pair[0]->isActive() && !pair[1]->isActive()))
        return;
    const body *known[2] = {own_body(pair[0]), own_body(pair[1])};
    if (!(known[0] && known[0]->reports) && !(known[1] && known[1]->reports))
        return;
    sunder_contact contact = {};
    point /= pressing;
    contact.point = point_of(point);
    contact.normal = vector_of(normal.normalized());
    contact.impulse = vector_of(impulse + normal);
    for (int i = 0; i < 2; i++) {
        const btRigidBody *rigid = btRigidBody::upcast(pair[i]);
        const btManifoldPoint &first = manifold.getContactPoint(0);
        past before = past_of(pair[i]);
        contact.bodies[i] = id_of(pair[i]);
        contact.users[i] = known[i] ? known[i]->user : nullptr;
        contact.children[i] =
            known[i] ? known[i]->child_id(i ? first.m_index1 : first.m_index0) : SUNDER_NONE;
        contact.masses[i] = rigid && rigid->getInvMass() > 0 ? float(1 / rigid->getInvMass()) : 0;
        contact.velocities[i] = vector_of(before.velocity + before.spin.cross(point - before.centre));
    }
    contacts.push_back(contact);
}

// Bullet sweeps only plain convex bodies. This moves a body back to where a ball inside it first touched,
// and the next substep then finds an ordinary contact.
void backend::stop_tunnelling(body &mover)
{
    btVector3 from = past_of(&mover).centre, to = mover.getCenterOfMassPosition();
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
    if (!own)
        contacts.clear();
    for (int i = 0; i < world->getDispatcher()->getNumManifolds(); i++)
        note_contact(*world->getDispatcher()->getManifoldByIndexInternal(i));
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
}

const sunder_contact *backend::take_contacts(float least_speed, uint32_t *count)
{
    auto is_slow = [&](const sunder_contact &contact) { return !closes_at(contact, least_speed); };
    contacts.erase(std::remove_if(contacts.begin(), contacts.end(), is_slow), contacts.end());
    *count = uint32_t(contacts.size());
    return contacts.data();
}

void backend::wake_in(const sunder_box *bounds)
{
    waker callback;
    world->getBroadphase()->aabbTest(to_bullet(bounds->min), to_bullet(bounds->max), callback);
}

bool backend::cast_ray(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit)
{
    btVector3 from = to_bullet(origin), to = from + to_bullet(reach);
    ray_result found(from, to);
    found.m_collisionFilterMask = ~group_of(ignores);
    world->rayTest(from, to, found);
    if (!found.hasHit())
        return false;
    const btCollisionObject *object = found.m_collisionObject;
    const body *known = own_body(object);
    *hit = {id_of(object),
            known ? known->user : nullptr,
            known ? known->child_id(found.child) : SUNDER_NONE,
            object->isKinematicObject() ? SUNDER_MOTION_KINEMATIC
            : object->isStaticObject()  ? SUNDER_MOTION_STATIC
                                        : SUNDER_MOTION_DYNAMIC,
            float(found.m_closestHitFraction),
            vector_of(found.m_hitNormalWorld.normalized())};
    return true;
}

} // namespace sunder::bullet

sunder_result sunder_bullet_create(sunder_context *context, const sunder_physics_desc *desc,
                                   sunder_physics **physics)
{
    return sunder::create_backend<sunder::bullet::backend>(context, desc, physics);
}
