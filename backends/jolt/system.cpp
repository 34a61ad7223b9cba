// Makes a Jolt system or attaches to one, and answers questions about all of it.
#include "jolt/backend.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/RegisterTypes.h>

using namespace JPH;

namespace sunder::jolt
{
namespace
{

constexpr ObjectLayer STATIC_LAYER = 0, MOVING_LAYER = 1;

// A group's id is the channel, far above those that a game counts up, and its subgroup what it ignores.
constexpr uint32_t FIRST_GROUP = 0x53554e00;

uint32_t channel_bit(const CollisionGroup &group, const GroupFilter *ours)
{
    return SUNDER_CHANNEL_BIT(group.GetGroupFilter() == ours ? group.GetGroupID() - FIRST_GROUP : 0);
}

struct channel_filter final : GroupFilter {
    bool ignores(const CollisionGroup &own, const CollisionGroup &other) const
    {
        return own.GetGroupFilter() == this && own.GetSubGroupID() & channel_bit(other, this);
    }
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override
    {
        return !ignores(a, b) && !ignores(b, a);
    }
};

struct ray_filter final : BodyFilter {
    const GroupFilter *ours;
    uint32_t ignores;
    bool ShouldCollideLocked(const Body &body) const override
    {
        return !body.IsSensor() && !(ignores & channel_bit(body.GetCollisionGroup(), ours));
    }
};

void register_once()
{
    static std::once_flag once;
    std::call_once(once, [] {
        if (Factory::sInstance)
            return;
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory;
        RegisterTypes();
    });
}

} // namespace

struct own_system {
    BroadPhaseLayerInterfaceTable trees{2, 2};
    ObjectLayerPairFilterTable pairs{2};
    std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> tree_pairs;
    TempAllocatorImplWithMallocFallback scratch{96 << 20};
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    PhysicsSystem system;

    explicit own_system(const sunder_physics_desc &desc)
    {
        trees.MapObjectToBroadPhaseLayer(STATIC_LAYER, BroadPhaseLayer(0));
        trees.MapObjectToBroadPhaseLayer(MOVING_LAYER, BroadPhaseLayer(1));
        pairs.EnableCollision(STATIC_LAYER, MOVING_LAYER);
        pairs.EnableCollision(MOVING_LAYER, MOVING_LAYER);
        tree_pairs = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(trees, 2, pairs, 2);
        uint32_t pair_count = 4 * std::max(desc.max_bodies, 1024u);
        system.Init(desc.max_bodies, 0, 2 * pair_count, pair_count, trees, *tree_pairs, pairs);
        system.SetGravity(to_jolt(desc.gravity));

        PhysicsSettings settings;
        settings.mPenetrationSlop = desc.tolerance;
        settings.mSpeculativeContactDistance = 4 * desc.tolerance;
        settings.mMaxPenetrationDistance = 20 * desc.tolerance;
        settings.mPointVelocitySleepThreshold =
            std::max(10 * desc.tolerance, settings.mPointVelocitySleepThreshold);
        system.SetPhysicsSettings(settings);
    }
};

backend::backend(const sunder_physics_desc &desc) : table(table_of(this, "jolt", !desc.attach_to))
{
    register_once();
    table.create_cloth = entry<&backend::create_cloth>::call;
    table.steer_cloth = entry<&backend::steer_cloth>::call;
    table.read_cloth = entry<&backend::read_cloth>::call;
    own = desc.attach_to ? nullptr : std::make_unique<own_system>(desc);
    system = own ? &own->system : static_cast<PhysicsSystem *>(desc.attach_to);
    static_layer = own ? STATIC_LAYER : ObjectLayer(desc.static_layer);
    moving_layer = own ? MOVING_LAYER : ObjectLayer(desc.moving_layer);
    channels = new channel_filter;
    game_listener = system->GetContactListener();
    system->SetContactListener(this);
}

backend::~backend()
{
    for (Constraint *joint : joints)
        system->RemoveConstraint(joint);
    for (const body_record &record : records)
        if (!record.id.IsInvalid())
            destroy_body(sunder_jolt_body(record.id.GetIndexAndSequenceNumber()));
    system->SetContactListener(game_listener);
}

void backend::step(float seconds)
{
    sightings.clear();
    system->Update(seconds, 1, &own->scratch, &own->jobs);
}

sunder_vec3 backend::gravity()
{
    return vector_of(system->GetGravity());
}

CollisionGroup backend::group_for(uint32_t channel, uint32_t ignores) const
{
    return {channels, FIRST_GROUP + channel, ignores};
}

void backend::wake_in(const sunder_box *bounds)
{
    bodies().ActivateBodiesInAABox(AABox(to_jolt(bounds->min), to_jolt(bounds->max)),
                                   system->GetDefaultBroadPhaseLayerFilter(moving_layer),
                                   system->GetDefaultLayerFilter(moving_layer));
}

bool backend::cast_ray(sunder_dvec3 origin, sunder_vec3 reach, uint32_t ignores, sunder_ray_hit *hit)
{
    RRayCast ray(to_jolt(origin), to_jolt(reach));
    RayCastResult found;
    ray_filter filter;
    filter.ours = channels;
    filter.ignores = ignores;
    if (!system->GetNarrowPhaseQueryNoLock().CastRay(ray, found, {}, {}, filter))
        return false;
    const Body *body = body_of(found.mBodyID);
    const body_record *record = record_of(found.mBodyID);
    *hit = {
        sunder_jolt_body(found.mBodyID.GetIndexAndSequenceNumber()),
        record ? record->user : nullptr,
        record ? record->child_id(found.mSubShapeID2) : SUNDER_NONE,
        uint32_t(body->GetMotionType()),
        found.mFraction,
        vector_of(body->GetWorldSpaceSurfaceNormal(found.mSubShapeID2, ray.GetPointOnRay(found.mFraction)))};
    return true;
}

static_assert(int(EMotionType::Kinematic) == SUNDER_MOTION_KINEMATIC &&
              int(EMotionType::Dynamic) == SUNDER_MOTION_DYNAMIC);

} // namespace sunder::jolt

sunder_result sunder_jolt_create(sunder_context *context, const sunder_physics_desc *desc,
                                 sunder_physics **physics)
{
    return sunder::create_backend<sunder::jolt::backend>(context, desc, physics);
}
