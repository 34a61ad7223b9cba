// The Jolt backend, with its own system and attached to a game's.
#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <atomic>
#include <sunder/jolt.h>

#include "attached.hpp"

using namespace JPH;

struct game final : ContactListener {
    static constexpr ObjectLayer MOVING = 0, STATIC = 2;
    BroadPhaseLayerInterfaceTable trees{3, 1};
    ObjectLayerPairFilterTable pairs{3};
    std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> tree_pairs;
    TempAllocatorMalloc scratch;
    JobSystemThreadPool jobs{cMaxPhysicsJobs, cMaxPhysicsBarriers, 2};
    PhysicsSystem system;
    std::atomic<int> heard{0};

    game()
    {
        pairs.EnableCollision(MOVING, MOVING);
        pairs.EnableCollision(MOVING, STATIC);
        tree_pairs = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(trees, 1, pairs, 3);
        system.Init(1024, 0, 4096, 4096, trees, *tree_pairs, pairs);
        system.SetContactListener(this);
    }
    void OnContactAdded(const Body & /*a*/, const Body & /*b*/, const ContactManifold & /*manifold*/,
                        ContactSettings & /*settings*/) override
    {
        heard++;
    }
    sunder_physics *attach()
    {
        sunder_physics_desc desc = sunder_physics_desc_default();
        desc.attach_to = &system;
        desc.static_layer = STATIC;
        desc.moving_layer = MOVING;
        sunder_physics *physics = nullptr;
        sunder_jolt_create(nullptr, &desc, &physics);
        return physics;
    }
    void step(float seconds)
    {
        system.Update(seconds, 1, &scratch, &jobs);
    }
    sunder_body_id throw_ball(float radius, float mass, sunder_vec3 from, float speed)
    {
        BodyCreationSettings ball(new SphereShape(radius), RVec3(from.x, from.y, from.z), Quat::sIdentity(),
                                  EMotionType::Dynamic, MOVING);
        ball.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        ball.mMassPropertiesOverride.mMass = mass;
        ball.mLinearVelocity = Vec3(0, 0, speed);
        return sunder_jolt_body(system.GetBodyInterface()
                                    .CreateAndAddBody(ball, EActivation::Activate)
                                    .GetIndexAndSequenceNumber());
    }
    bool is_as_it_was() const
    {
        return heard > 0 && system.GetContactListener() == this && system.GetNumBodies() == 1;
    }
};

int main()
{
    return check_own_and_attached<game>(sunder_jolt_create);
}
