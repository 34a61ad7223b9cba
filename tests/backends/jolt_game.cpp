// A game on Jolt.
#include <Jolt/Jolt.h>

#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>
#include <sunder/jolt.h>

#include "game.h"

using namespace JPH;

namespace
{

Vec3 to_jolt(sunder_vec3 v)
{
    return {v.x, v.y, v.z};
}

struct jolt_game final : game, ContactListener {
    static constexpr ObjectLayer MOVING = 0, STATIC = 2;
    BroadPhaseLayerInterfaceTable trees{3, 1};
    ObjectLayerPairFilterTable pairs{3};
    std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> tree_pairs;
    TempAllocatorImplWithMallocFallback scratch{32 << 20};
    JobSystemThreadPool jobs{cMaxPhysicsJobs, cMaxPhysicsBarriers, 1};
    PhysicsSystem system;
    uint32_t body_count = 0;
    Ref<CharacterVirtual> controller;
    const BodyFilter *controller_filter = nullptr;
    Vec3 walk = Vec3::sZero();

    explicit jolt_game(game_limits limits) : game{}
    {
        pairs.EnableCollision(MOVING, MOVING);
        pairs.EnableCollision(MOVING, STATIC);
        tree_pairs = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(trees, 1, pairs, 3);
        system.Init(limits.bodies, 0, 4 * limits.contacts, limits.contacts, trees, *tree_pairs, pairs);
        system.SetContactListener(this);
        sunder_physics_desc desc = sunder_physics_desc_default();
        desc.attach_to = &system;
        desc.static_layer = STATIC;
        desc.moving_layer = MOVING;
        desc.max_contacts = limits.contacts;
        sunder_jolt_create(nullptr, &desc, &physics);
    }

    void add_wheels(Body &chassis, Vec3 half)
    {
        VehicleConstraintSettings settings;
        for (int i = 0; i < 4; i++) {
            auto *wheel = new WheelSettingsWV;
            wheel->mPosition =
                Vec3(i & 1 ? 0.8f : -0.8f, -1, i & 2 ? 0.7f : -0.7f) * half + Vec3(0, 0.25f, 0);
            wheel->mSuspensionMinLength = 0.1f;
            wheel->mSuspensionMaxLength = 0.33f;
            wheel->mAngularDamping = 0;
            settings.mWheels.push_back(wheel);
        }
        auto *drive = new WheeledVehicleControllerSettings;
        drive->mDifferentials.resize(1);
        drive->mDifferentials[0].mLeftWheel = 0;
        drive->mDifferentials[0].mRightWheel = 1;
        settings.mController = drive;
        auto *vehicle = new VehicleConstraint(chassis, settings);
        vehicle->SetVehicleCollisionTester(new VehicleCollisionTesterRay(MOVING));
        for (Wheel *wheel : vehicle->GetWheels())
            wheel->SetAngularVelocity(chassis.GetLinearVelocity().GetZ() / wheel->GetSettings()->mRadius);
        system.AddConstraint(vehicle);
        system.AddStepListener(vehicle);
    }

    sunder_body_id add_body(const game_body &desc)
    {
        const Shape *shape = desc.shape == GAME_BALL     ? static_cast<Shape *>(new SphereShape(desc.half.x))
                             : desc.shape == GAME_PERSON ? static_cast<Shape *>(new CapsuleShape(0.6f, 0.3f))
                                                         : new BoxShape(to_jolt(desc.half), 0.01f);
        EMotionType motion = desc.mass > 0                         ? EMotionType::Dynamic
                             : to_jolt(desc.velocity).IsNearZero() ? EMotionType::Static
                                                                   : EMotionType::Kinematic;
        BodyCreationSettings settings(shape, RVec3(to_jolt(desc.position)), Quat::sIdentity(), motion,
                                      motion == EMotionType::Static ? STATIC : MOVING);
        settings.mOverrideMassProperties =
            desc.mass > 0 ? EOverrideMassProperties::CalculateInertia : settings.mOverrideMassProperties;
        settings.mMassPropertiesOverride.mMass = desc.mass;
        settings.mLinearVelocity = to_jolt(desc.velocity);
        settings.mLinearDamping = 0;
        settings.mFriction = motion == EMotionType::Static ? 0.7f : 0;
        if (desc.shape == GAME_PERSON)
            settings.mAllowedDOFs =
                EAllowedDOFs::TranslationX | EAllowedDOFs::TranslationY | EAllowedDOFs::TranslationZ;
        Body *body = system.GetBodyInterface().CreateBody(settings);
        system.GetBodyInterface().AddBody(body->GetID(), EActivation::Activate);
        body_count++;
        if (desc.shape == GAME_VEHICLE)
            add_wheels(*body, to_jolt(desc.half));
        return sunder_jolt_body(body->GetID().GetIndexAndSequenceNumber());
    }

    sunder_body_id add_character(sunder_vec3 centre, sunder_vec3 velocity)
    {
        CharacterVirtualSettings settings;
        settings.mShape = new CapsuleShape(0.6f, 0.3f);
        settings.mMass = 80;
        controller = new CharacterVirtual(&settings, RVec3(to_jolt(centre)), Quat::sIdentity(), &system);
        walk = to_jolt(velocity);
        sunder_body_id id = 0;
        sunder_jolt_add_controller(nullptr, physics, controller.GetPtr(), &id);
        controller_filter = static_cast<const BodyFilter *>(sunder_jolt_get_controller_filter(physics, id));
        return id;
    }

    void advance(float seconds)
    {
        if (controller != nullptr) {
            float fall = controller->IsSupported() ? 0 : controller->GetLinearVelocity().GetY();
            controller->SetLinearVelocity(walk + Vec3(0, fall, 0) + seconds * system.GetGravity());
            controller->Update(seconds, system.GetGravity(), {}, {}, *controller_filter, {}, scratch);
        }
        system.Update(seconds, 1, &scratch, &jobs);
    }
};

jolt_game &downcast(game *self)
{
    return *static_cast<jolt_game *>(self);
}

} // namespace

game *new_jolt_game(game_limits limits)
{
    // This registers Jolt's types and its allocator.
    sunder_physics *first = nullptr;
    sunder_physics_desc desc = sunder_physics_desc_default();
    desc.max_bodies = 1;
    sunder_jolt_create(nullptr, &desc, &first);
    first->destroy(first->self);

    game *created = new jolt_game(limits);
    created->destroy = [](game *self) {
        std::unique_ptr<jolt_game> ended(&downcast(self));
        return ended->system.GetContactListener() == ended.get() &&
               ended->system.GetNumBodies() == ended->body_count;
    };
    created->step = [](game *self, float seconds) { downcast(self).advance(seconds); };
    created->add = [](game *self, const game_body *body) { return downcast(self).add_body(*body); };
    created->add_controller = [](game *self, sunder_vec3 centre, sunder_vec3 velocity) {
        return downcast(self).add_character(centre, velocity);
    };
    return created;
}
