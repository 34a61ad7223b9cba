// The Bullet backend, with its own world and attached to a game's.
#include "attached.hpp"

#include <btBulletDynamicsCommon.h>
#include <sunder/bullet.h>

struct game {
    std::unique_ptr<btSphereShape> shape;
    std::unique_ptr<btRigidBody> ball;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};

    sunder_physics *attach()
    {
        world.setGravity({0, -9.81f, 0});
        sunder_physics_desc desc = sunder_physics_desc_default();
        desc.attach_to = &world;
        sunder_physics *physics = nullptr;
        sunder_bullet_create(nullptr, &desc, &physics);
        return physics;
    }
    void step(float seconds)
    {
        world.stepSimulation(seconds, 1, seconds);
    }
    sunder_body_id throw_ball(float radius, float mass, sunder_vec3 from, float speed)
    {
        shape = std::make_unique<btSphereShape>(radius);
        ball = std::make_unique<btRigidBody>(mass, nullptr, shape.get(),
                                             btVector3(1, 1, 1) * (0.4f * mass * radius * radius));
        ball->translate({from.x, from.y, from.z});
        ball->setLinearVelocity({0, 0, speed});
        world.addRigidBody(ball.get());
        return sunder_bullet_body(static_cast<btCollisionObject *>(ball.get()));
    }
    bool is_as_it_was() const
    {
        return world.getNumCollisionObjects() == 1;
    }
};

int main()
{
    return check_own_and_attached<game>(sunder_bullet_create);
}
