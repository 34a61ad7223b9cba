// Rays, and what the world asks about bodies.
#include "jolt/backend.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>

using namespace JPH;

namespace sunder::jolt
{
namespace
{

struct ray_filter final : BodyFilter {
    backend *owner;
    uint32_t ignores;

    ray_filter(backend *physics, uint32_t ignored) : owner(physics), ignores(ignored)
    {
    }
    bool ShouldCollideLocked(const Body &body) const override
    {
        return !body.IsSensor() &&
               !(ignores & SUNDER_CHANNEL_BIT(owner->get_channel_mask(body_id_of(body.GetID())).channel));
    }
};

void describe_shape(const Shape &shape, Vec3Arg offset, sunder_body_info *info)
{
    Vec3 centre = shape.GetCenterOfMass() + offset;
    AABox bounds = shape.GetLocalBounds();
    info->bounds = {to_dvec3(RVec3(bounds.mMin + centre)), to_dvec3(RVec3(bounds.mMax + centre))};
    info->centre = to_vec3(centre);
    info->volume = shape.GetVolume();
}

} // namespace

channel_mask backend::get_channel_mask(sunder_body_id id)
{
    const body_record *record = find_record(to_jolt(id));
    return record ? record->mask : get_game_mask(id);
}

void backend::set_channel(sunder_body_id id, uint32_t channel, uint32_t ignores)
{
    if (find_record(to_jolt(id)))
        return;
    set_game_mask(id, {channel, ignores});
    if (find_body(to_jolt(id)))
        bodies().InvalidateContactCache(to_jolt(id));
}

bool backend::can_collide(sunder_body_id a, sunder_body_id b)
{
    const body_record *first = find_record(to_jolt(a)), *second = find_record(to_jolt(b));
    auto ignores = [](const body_record *record, sunder_body_id other) {
        return record && std::count(record->ignored.begin(), record->ignored.end(), other);
    };
    return (!first && !second) || (!ignores(first, b) && !ignores(second, a) &&
                                   get_channel_mask(a).collides_with(get_channel_mask(b)));
}

sunder_ray_hit backend::make_ray_hit(const RRayCast &ray, const RayCastResult &found)
{
    const Body *body = find_body(found.mBodyID);
    const body_record *record = find_record(found.mBodyID);
    return {
        body_id_of(found.mBodyID),
        record ? record->user : nullptr,
        record ? record->child_id(found.mSubShapeID2) : SUNDER_NONE,
        uint32_t(body->GetMotionType()),
        found.mFraction,
        to_vec3(body->GetWorldSpaceSurfaceNormal(found.mSubShapeID2, ray.GetPointOnRay(found.mFraction)))};
}

bool backend::cast_ray(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit)
{
    RRayCast ray(to_jolt(origin), to_jolt(reach));
    RayCastResult found;
    if (!system->GetNarrowPhaseQueryNoLock().CastRay(ray, found, {}, {}, ray_filter(this, ignores)))
        return false;
    *hit = make_ray_hit(ray, found);
    return true;
}

const sunder_ray_hit *backend::list_ray_hits(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores,
                                             uint32_t *count)
{
    RRayCast ray(to_jolt(origin), to_jolt(reach));
    AllHitCollisionCollector<CastRayCollector> found;
    RayCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    *count = 0;
    ray_hits.clear();
    system->GetNarrowPhaseQueryNoLock().CastRay(ray, settings, found, {}, {}, ray_filter(this, ignores));
    for (const RayCastResult &next : found.mHits)
        ray_hits.push_back(make_ray_hit(ray, next));
    std::sort(ray_hits.begin(), ray_hits.end(), [](const sunder_ray_hit &a, const sunder_ray_hit &b) {
        return std::tuple(a.fraction, a.body, a.child) < std::tuple(b.fraction, b.body, b.child);
    });
    *count = uint32_t(ray_hits.size());
    return ray_hits.data();
}

const sunder_body_id *backend::list_game_bodies(const sunder_box *bounds, uint32_t *count)
{
    AllHitCollisionCollector<CollideShapeBodyCollector> found;
    *count = 0;
    found_bodies.clear();
    system->GetBroadPhaseQuery().CollideAABox(AABox(to_jolt(bounds->min), to_jolt(bounds->max)), found);
    for (BodyID id : found.mHits) {
        const Body *body = find_body(id);
        if (!find_record(id) && body->IsDynamic() && body->IsRigidBody() && !body->IsSensor())
            found_bodies.push_back(body_id_of(id));
    }
    std::sort(found_bodies.begin(), found_bodies.end());
    *count = uint32_t(found_bodies.size());
    return found_bodies.data();
}

bool backend::describe_body(sunder_body_id id, sunder_body_info *info)
{
    *info = {};
    if (!get_state(id, &info->state))
        return false;
    if (const controller *tracked = find_controller(id)) {
        const CharacterVirtual &character = *tracked->character;
        describe_shape(*character.GetShape(), character.GetShapeOffset(), info);
        info->motion = SUNDER_MOTION_KINEMATIC;
        info->mass = character.GetMass();
        info->upright = true;
        info->before = info->state;
        return true;
    }

    const Body &body = *find_body(to_jolt(id));
    const body_record *record = find_record(body.GetID());
    auto before = states_before.find(id);
    describe_shape(*body.GetShape(), Vec3::sZero(), info);
    info->motion = uint32_t(body.GetMotionType());
    info->before = before == states_before.end() ? info->state : before->second;
    info->user = record ? record->user : nullptr;
    if (body.IsDynamic()) {
        const MotionProperties &motion = *body.GetMotionProperties();
        info->mass = motion.GetInverseMass() > 0 ? 1 / motion.GetInverseMass() : 0;
        info->upright = (motion.GetAllowedDOFs() & (EAllowedDOFs::RotationX | EAllowedDOFs::RotationZ)) ==
                        EAllowedDOFs::None;
    }
    return true;
}

} // namespace sunder::jolt
