// Rays, and what the world asks about bodies.
#include "bullet/backend.hpp"

#include <BulletCollision/CollisionShapes/btConvexPolyhedron.h>

namespace sunder::bullet
{
namespace
{

struct ray_result final : btCollisionWorld::RayResultCallback {
    const backend &owner;
    uint32_t ignores;
    bool wants_all;
    btVector3 origin, reach;
    std::vector<sunder_ray_hit> &hits;
    std::vector<const btCollisionObject *> *boxes = nullptr;

    ray_result(const backend &physics, uint32_t ignored, bool all, sunder_dvec3 from, sunder_vec3 direction,
               std::vector<sunder_ray_hit> &found)
        : owner(physics), ignores(ignored), wants_all(all), origin(to_bullet(from)),
          reach(to_bullet(direction)), hits(found)
    {
        hits.clear();
    }
    bool needsCollision(btBroadphaseProxy *proxy) const override
    {
        const auto *object = static_cast<const btCollisionObject *>(proxy->m_clientObject);
        if (!object->hasContactResponse() ||
            ignores & SUNDER_CHANNEL_BIT(owner.get_channel_mask(object).channel))
            return false;
        bool is_box = object->getCollisionShape()->getShapeType() == BOX_SHAPE_PROXYTYPE;
        if (is_box)
            boxes->push_back(object);
        return !is_box;
    }
    // Bullet casts a ray at a box as at any convex shape, in floats, and so misses a large one such as a
    // level's ground.
    void add_box(const btCollisionObject *object)
    {
        btVector3 half = static_cast<const btBoxShape *>(object->getCollisionShape())
                             ->getHalfExtentsWithMargin(),
                  normal;
        btVector3 from = object->getWorldTransform().invXform(origin),
                  to = object->getWorldTransform().invXform(origin + reach);
        btScalar fraction = m_closestHitFraction;
        if (!btRayAabb(from, to, -half, half, fraction, normal) || normal.isZero())
            return;
        // The sign of btRayAabb()'s normal is not that of the face.
        btCollisionWorld::LocalRayResult result(object, nullptr, normal.dot(to - from) > 0 ? -normal : normal,
                                                fraction);
        addSingleResult(result, false);
    }
    void cast(const btCollisionWorld &world, std::vector<const btCollisionObject *> &scratch)
    {
        boxes = &scratch;
        scratch.clear();
        world.rayTest(origin, origin + reach, *this);
        for (const btCollisionObject *object : scratch)
            add_box(object);
    }
    btScalar addSingleResult(btCollisionWorld::LocalRayResult &result, bool normal_in_world) override
    {
        const btCollisionObject *object = result.m_collisionObject;
        const body *ours = as_sunder_body(object);
        btVector3 normal = normal_in_world ? result.m_hitNormalLocal
                                           : object->getWorldTransform().getBasis() * result.m_hitNormalLocal;
        int child = result.m_localShapeInfo ? result.m_localShapeInfo->m_triangleIndex : -1;
        hull_span span;
        if (!ours || !clip_to_child(*ours, child, origin, reach, 0, span))
            span = {result.m_hitFraction, BT_LARGE_FLOAT, normal.safeNormalize(), {0, 0, 0}};
        if (span.entry > span.exit || span.exit < 0 || span.entry > m_closestHitFraction)
            return m_closestHitFraction;
        hits.push_back({id_of(object), ours ? ours->user : nullptr,
                        ours ? ours->child_id(child) : SUNDER_NONE, motion_type(*object),
                        std::max(float(span.entry), 0.0f), to_vec3(span.entry_normal)});
        return m_closestHitFraction = wants_all ? m_closestHitFraction : hits.back().fraction;
    }
};

// Bullet's shapes do not know their volume. This gives 0 for any but a simple shape.
btScalar shape_volume(const btCollisionShape *shape)
{
    btVector3 low, high;
    shape->getAabb(btTransform::getIdentity(), low, high);
    btVector3 extent = high - low;
    btScalar bounds = extent.x() * extent.y() * extent.z(),
             roundness = extent[extent.minAxis()] / extent[extent.maxAxis()];
    const auto *compound = shape->isCompound() ? static_cast<const btCompoundShape *>(shape) : nullptr;
    switch (shape->getShapeType()) {
    case BOX_SHAPE_PROXYTYPE:
        return bounds;
    case SPHERE_SHAPE_PROXYTYPE:
    case CAPSULE_SHAPE_PROXYTYPE:
        return bounds * SIMD_PI / 4 * (1 - roundness / 3);
    case CYLINDER_SHAPE_PROXYTYPE:
        return bounds * SIMD_PI / 4;
    default:
        return compound && compound->getNumChildShapes() == 1 ? shape_volume(compound->getChildShape(0)) : 0;
    }
}

} // namespace

bool clip_to_child(const body &target, int child, const btVector3 &origin, const btVector3 &direction,
                   btScalar margin, hull_span &span)
{
    const btCollisionShape *shape =
        child >= 0 && target.compound && child < target.compound->getNumChildShapes()
            ? target.compound->getChildShape(child)
            : nullptr;
    // A box's faces already include its margin.
    bool has_faces =
        shape && (margin > 0 ? shape->getShapeType() == CONVEX_HULL_SHAPE_PROXYTYPE : shape->isPolyhedral());
    const btConvexPolyhedron *hull =
        has_faces ? static_cast<const btPolyhedralConvexShape *>(shape)->getConvexPolyhedron() : nullptr;
    if (!hull || hull->m_faces.size() < 4)
        return false;
    btTransform pose = target.getWorldTransform() * target.compound->getChildTransform(child);
    btVector3 local_point = pose.invXform(origin), local_direction = direction * pose.getBasis();
    for (int i = 0; i < hull->m_faces.size(); i++) {
        const btScalar *plane = hull->m_faces[i].m_plane;
        btVector3 face(plane[0], plane[1], plane[2]);
        btScalar inside = margin - face.dot(local_point) - plane[3], rate = face.dot(local_direction);
        if (rate == 0 && inside < 0)
            span.entry = BT_LARGE_FLOAT;
        if (rate < 0 && inside / rate > span.entry)
            span = {inside / rate, span.exit, pose.getBasis() * face, span.exit_normal};
        if (rate > 0 && inside / rate < span.exit)
            span = {span.entry, inside / rate, span.entry_normal, pose.getBasis() * face};
    }
    return true;
}

uint32_t motion_type(const btCollisionObject &object)
{
    return object.isKinematicObject() || is_controller(object) ? SUNDER_MOTION_KINEMATIC
           : object.isStaticObject()                           ? SUNDER_MOTION_STATIC
                                                               : SUNDER_MOTION_DYNAMIC;
}

void backend::for_each_in_box(const btVector3 &low, const btVector3 &high,
                              const std::function<void(btCollisionObject *)> &visit) const
{
    struct visitor final : btBroadphaseAabbCallback {
        const std::function<void(btCollisionObject *)> *visit;
        bool process(const btBroadphaseProxy *proxy) override
        {
            (*visit)(static_cast<btCollisionObject *>(proxy->m_clientObject));
            return true;
        }
    } callback;
    callback.visit = &visit;
    world->getBroadphase()->aabbTest(low, high, callback);
}

void backend::wake_in(const sunder_box *bounds)
{
    for_each_in_box(to_bullet(bounds->min), to_bullet(bounds->max),
                    [](btCollisionObject *object) { object->activate(); });
}

const sunder_body_id *backend::list_game_bodies(const sunder_box *bounds, uint32_t *count)
{
    *count = 0;
    found_bodies.clear();
    for_each_in_box(to_bullet(bounds->min), to_bullet(bounds->max), [&](btCollisionObject *object) {
        if (!find_body(object) && btRigidBody::upcast(object) &&
            motion_type(*object) == SUNDER_MOTION_DYNAMIC && object->hasContactResponse())
            found_bodies.push_back(id_of(object));
    });
    *count = uint32_t(found_bodies.size());
    return found_bodies.data();
}

channel_mask backend::get_channel_mask(const btCollisionObject *object) const
{
    const body *ours = find_body(object);
    return ours ? ours->mask : get_game_mask(id_of(object));
}

void backend::set_channel(sunder_body_id id, uint32_t channel, uint32_t ignores)
{
    set_game_mask(id, {channel, ignores});
    if (btCollisionObject *object = find_object_in_world(id))
        world->getPairCache()->cleanProxyFromPairs(object->getBroadphaseHandle(), world->getDispatcher());
}

bool backend::cast_ray(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit)
{
    ray_result found(*this, ignores, false, origin, reach, closest_hit_candidates);
    found.cast(*world, boxes_on_ray);
    if (!closest_hit_candidates.empty())
        *hit = closest_hit_candidates.back();
    return !closest_hit_candidates.empty();
}

const sunder_ray_hit *backend::list_ray_hits(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores,
                                             uint32_t *count)
{
    *count = 0;
    ray_result found(*this, ignores, true, origin, reach, ray_hits);
    found.cast(*world, boxes_on_ray);
    std::stable_sort(ray_hits.begin(), ray_hits.end(), [](const sunder_ray_hit &a, const sunder_ray_hit &b) {
        return a.fraction < b.fraction;
    });
    *count = uint32_t(ray_hits.size());
    return ray_hits.data();
}

bool backend::describe_body(sunder_body_id id, sunder_body_info *info)
{
    const btCollisionObject *object = find_object_in_world(id);
    if (!object)
        return false;
    const body *ours = find_body(object);
    const btRigidBody *rigid = btRigidBody::upcast(object);
    btTransform principal = ours ? ours->principal : btTransform::getIdentity();
    btVector3 low, high;
    object->getCollisionShape()->getAabb(principal, low, high);
    *info = {};
    info->motion = motion_type(*object);
    info->volume = float(shape_volume(object->getCollisionShape()));
    info->upright = is_controller(*object);
    info->bounds = {to_dvec3(low), to_dvec3(high)};
    info->centre = to_vec3(principal.getOrigin());
    info->state = info->before = get_body_state(*object);
    info->user = ours ? ours->user : nullptr;
    if (rigid && rigid->getInvMass() > 0) {
        btVector3 inverse_inertia = rigid->getAngularFactor() * rigid->getInvInertiaDiagLocal();
        info->mass = float(1 / rigid->getInvMass());
        info->upright = inverse_inertia.x() == 0 && inverse_inertia.z() == 0;
    }
    auto before = before_impacts.find(id);
    if (before != before_impacts.end())
        info->before = to_body_state(before->second.pose * principal.inverse(), before->second.velocity,
                                     before->second.angular_velocity, true);
    return true;
}

} // namespace sunder::bullet
