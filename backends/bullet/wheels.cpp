// Bullet's ray-cast wheels take whatever they hit for fixed ground, so a flying shard would brake a car as a
// kerb does. Light pieces that move under a fast body of the game's, and pieces that it is passing through,
// are therefore hidden from rays in Bullet's default group, which is the one that wheels use.
#include "bullet/backend.hpp"

namespace sunder::bullet
{
namespace
{

// In metres a second. Slower wheels lose nothing to a piece, and a slower piece lies on the ground.
constexpr btScalar MIN_VEHICLE_SPEED = 2, MIN_PIECE_SPEED = 0.5f;

// A piece is light if it has less than this fraction of the vehicle's mass.
constexpr btScalar LIGHT_MASS_FRACTION = 0.1f;

// In metres: how far wheels reach beyond the bounds of their chassis.
constexpr btScalar WHEEL_REACH = 1;

// The bounds that a body may reach within two substeps.
std::pair<btVector3, btVector3> swept_bounds(const btRigidBody &object, btScalar substep, btScalar margin)
{
    btVector3 low, high;
    object.getAabb(low, high);
    btVector3 growth =
        2 * substep * object.getLinearVelocity().absolute() + btVector3(margin, margin, margin);
    return {low - growth, high + growth};
}

} // namespace

// Undoes hide_from_wheels(). Its mask also keeps the broad phase from pairing a piece with the default group,
// so those pairs are added here.
void backend::reveal_to_wheels()
{
    for (sunder_body_id id : hidden_from_wheels) {
        auto found = bodies.find(id);
        btBroadphaseProxy *proxy = found == bodies.end() ? nullptr : found->second->getBroadphaseProxy();
        if (!proxy)
            continue;
        proxy->m_collisionFilterMask |= btBroadphaseProxy::DefaultFilter;
        auto [low, high] = swept_bounds(*found->second, substep, 0);
        for_each_in_box(low, high, [&](btCollisionObject *other) {
            if (other->getBroadphaseHandle() != proxy)
                world->getPairCache()->addOverlappingPair(proxy, other->getBroadphaseHandle());
        });
    }
    hidden_from_wheels.clear();
}

void backend::hide_from_wheels(const btRigidBody &vehicle)
{
    if (vehicle.getInvMass() == 0 || vehicle.getLinearVelocity().length() < MIN_VEHICLE_SPEED)
        return;
    auto [low, high] = swept_bounds(vehicle, substep, WHEEL_REACH);
    for_each_in_box(low, high, [&](btCollisionObject *object) {
        body *piece = find_body(object);
        if (!piece || piece->getInvMass() == 0)
            return;
        bool is_flying = LIGHT_MASS_FRACTION * piece->getInvMass() > vehicle.getInvMass() &&
                         piece->getLinearVelocity().length() >= MIN_PIECE_SPEED;
        if (!is_flying && piece->checkCollideWith(&vehicle))
            return;
        piece->getBroadphaseProxy()->m_collisionFilterMask &= ~btBroadphaseProxy::DefaultFilter;
        hidden_from_wheels.push_back(id_of(object));
    });
}

} // namespace sunder::bullet
