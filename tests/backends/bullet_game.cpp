// A game on Bullet.
#include "game.h"

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletDynamicsCommon.h>
#include <memory>
#include <sunder/bullet.h>
#include <vector>

namespace
{

btVector3 to_bullet(sunder_vec3 v)
{
    return {v.x, v.y, v.z};
}

struct bullet_game final : game {
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    std::vector<std::unique_ptr<btActionInterface>> actions;
    std::vector<std::pair<btRigidBody *, btVector3>> kinematic_velocities;
    btCapsuleShape capsule{0.3f, 1.2f};
    btPairCachingGhostObject ghost;
    btGhostPairCallback ghost_pairs;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
    btDefaultVehicleRaycaster wheel_rays{&world};

    bullet_game() : game{}
    {
        world.setGravity({0, -9.81f, 0});
        world.getSolverInfo().m_numIterations = 30;
        broadphase.getOverlappingPairCache()->setInternalGhostPairCallback(&ghost_pairs);
        sunder_physics_desc desc = sunder_physics_desc_default();
        desc.attach_to = &world;
        sunder_bullet_create(nullptr, &desc, &physics);
    }

    void add_wheels(btRigidBody &chassis, const btVector3 &half)
    {
        btRaycastVehicle::btVehicleTuning tuning;
        tuning.m_suspensionStiffness = 30;
        tuning.m_suspensionCompression = tuning.m_suspensionDamping = 4;
        tuning.m_maxSuspensionForce = 10 / chassis.getInvMass();
        auto vehicle = std::make_unique<btRaycastVehicle>(tuning, &chassis, &wheel_rays);
        vehicle->setCoordinateSystem(0, 1, 2);
        for (int i = 0; i < 4; i++)
            vehicle->addWheel(btVector3(i & 1 ? 0.8f : -0.8f, -1, i & 2 ? 0.7f : -0.7f) * half +
                                  btVector3(0, 0.25f, 0),
                              {0, -1, 0}, {-1, 0, 0}, 0.33f, 0.3f, tuning, i & 2);
        chassis.setActivationState(DISABLE_DEACTIVATION);
        world.addAction(actions.emplace_back(std::move(vehicle)).get());
    }

    sunder_body_id add_body(const game_body &desc)
    {
        if (desc.shape == GAME_BALL)
            shapes.push_back(std::make_unique<btSphereShape>(desc.half.x));
        else if (desc.shape != GAME_PERSON)
            shapes.push_back(std::make_unique<btBoxShape>(to_bullet(desc.half)));
        btCollisionShape *shape = desc.shape == GAME_PERSON ? &capsule : shapes.back().get();
        btVector3 inertia, velocity = to_bullet(desc.velocity);
        shape->calculateLocalInertia(desc.mass, inertia);
        btRigidBody &body =
            *bodies.emplace_back(std::make_unique<btRigidBody>(desc.mass, nullptr, shape, inertia));
        body.setCenterOfMassTransform(btTransform(btQuaternion::getIdentity(), to_bullet(desc.position)));
        body.setLinearVelocity(velocity);
        body.setAngularFactor(desc.shape == GAME_PERSON ? 0 : 1);
        body.setFriction(desc.mass == 0 && velocity.isZero() ? 0.7f : 0);
        if (desc.mass == 0 && !velocity.isZero()) {
            body.setCollisionFlags(body.getCollisionFlags() | btCollisionObject::CF_KINEMATIC_OBJECT);
            body.setActivationState(DISABLE_DEACTIVATION);
            kinematic_velocities.emplace_back(&body, velocity);
        }
        world.addRigidBody(&body);
        if (desc.shape == GAME_VEHICLE)
            add_wheels(body, to_bullet(desc.half));
        return sunder_bullet_body(static_cast<btCollisionObject *>(&body));
    }

    sunder_body_id add_character(sunder_vec3 centre, sunder_vec3 velocity)
    {
        ghost.setWorldTransform(btTransform(btQuaternion::getIdentity(), to_bullet(centre)));
        ghost.setCollisionShape(&capsule);
        ghost.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
        auto controller =
            std::make_unique<btKinematicCharacterController>(&ghost, &capsule, 0.2f, btVector3(0, 1, 0));
        ghost.getWorldTransform().setRotation(btQuaternion::getIdentity());
        controller->setWalkDirection(to_bullet(velocity) / 60);
        world.addCollisionObject(&ghost, btBroadphaseProxy::CharacterFilter,
                                 btBroadphaseProxy::StaticFilter | btBroadphaseProxy::DefaultFilter);
        world.addAction(actions.emplace_back(std::move(controller)).get());
        return sunder_bullet_body(static_cast<btCollisionObject *>(&ghost));
    }

    void advance(float seconds)
    {
        for (auto &[body, velocity] : kinematic_velocities)
            body->getWorldTransform().getOrigin() += seconds * velocity;
        world.stepSimulation(seconds, 1, seconds);
    }
};

bullet_game &downcast(game *self)
{
    return *static_cast<bullet_game *>(self);
}

} // namespace

game *new_bullet_game(game_limits /*limits*/)
{
    game *created = new bullet_game;
    created->destroy = [](game *self) {
        std::unique_ptr<bullet_game> ended(&downcast(self));
        return size_t(ended->world.getNumCollisionObjects()) ==
               ended->bodies.size() + (ended->ghost.getCollisionShape() != nullptr);
    };
    created->step = [](game *self, float seconds) { downcast(self).advance(seconds); };
    created->add = [](game *self, const game_body *body) { return downcast(self).add_body(*body); };
    created->add_controller = [](game *self, sunder_vec3 centre, sunder_vec3 velocity) {
        return downcast(self).add_character(centre, velocity);
    };
    return created;
}
