// Wheels and character controllers, which touch bodies without making contacts.
#include "jolt/backend.hpp"

#include <Jolt/Physics/Vehicle/VehicleConstraint.h>

using namespace JPH;

namespace sunder::jolt
{
namespace
{

backend *as_jolt_backend(sunder_physics *physics)
{
    return physics && physics->name && std::strcmp(physics->name, "jolt") == 0
               ? static_cast<backend *>(physics->self)
               : nullptr;
}

} // namespace

bool controller::ShouldCollide(const BodyID &body) const
{
    return owner->can_collide(id, body_id_of(body));
}

sunder_body_id backend::add_controller(const CharacterVirtual *character)
{
    for (const auto &[id, tracked] : controllers)
        if (tracked.character == character)
            return id;
    controller &added = controllers[last_controller + 1];
    added.owner = this;
    added.character = character;
    return added.id = ++last_controller;
}

void backend::remove_controller(sunder_body_id id)
{
    if (controllers.erase(id))
        game_masks.erase(id);
}

const controller *backend::find_controller(sunder_body_id id) const
{
    auto found = controllers.find(id);
    return found == controllers.end() ? nullptr : &found->second;
}

// Records a contact of a wheel or controller `id` with the body `other`. The normal points out of `other`.
void backend::record_touch(sunder_body_id id, sunder_vec3 velocity, float mass, BodyID other,
                           SubShapeID sub_shape, RVec3Arg point, Vec3Arg normal, float impulse)
{
    const Body *touched = find_body(other);
    if (!touched || !can_collide(id, body_id_of(other)))
        return;
    recorded_contact touch = {};
    touch.contact.bodies[1] = id;
    touch.contact.children[1] = SUNDER_NONE;
    touch.contact.masses[1] = mass;
    touch.contact.point = to_dvec3(point);
    touch.contact.normal = to_vec3(normal);
    touch.contact.impulse = to_vec3(impulse * normal);
    touch.contact.velocities[1] = touch.centre_velocities[1] = velocity;
    fill_contact_side(touch, 0, *touched, sub_shape);
    const body_record *record = find_record(other);
    touch.is_always_needed = record && record->is_hit_box;
    recorded.push_back(touch);
}

// A suspension absorbs any impact, so a wheel's contact is only a resting load.
void backend::record_wheel_contacts()
{
    for (const Ref<Constraint> &constraint : system->GetConstraints()) {
        if (constraint->GetSubType() != EConstraintSubType::Vehicle || !constraint->IsActive())
            continue;
        const auto &vehicle = static_cast<const VehicleConstraint &>(*constraint);
        const Body &chassis = *vehicle.GetVehicleBody();
        for (const Wheel *wheel : vehicle.GetWheels())
            if (wheel->HasContact() && chassis.IsDynamic())
                record_touch(body_id_of(chassis.GetID()), to_vec3(wheel->GetContactPointVelocity()),
                             1 / chassis.GetMotionProperties()->GetInverseMass(), wheel->GetContactBodyID(),
                             wheel->GetContactSubShapeID(), wheel->GetContactPosition(),
                             wheel->GetContactNormal(), wheel->GetSuspensionLambda());
    }
}

void backend::record_controller_contacts()
{
    for (auto &[id, tracked] : controllers) {
        sunder_vec3 velocity =
            tracked.approach.advance(to_dvec3(tracked.character->GetPosition()), step_seconds);
        // A controller that is blocked still has the velocity that the game gives it.
        if (tracked.character->GetLinearVelocity().LengthSq() > to_jolt(velocity).LengthSq())
            velocity = to_vec3(tracked.character->GetLinearVelocity());
        for (const auto &touch : tracked.character->GetActiveContacts())
            if (touch.mHadCollision && !touch.mIsSensorB)
                record_touch(id, velocity, 0, touch.mBodyB, touch.mSubShapeIDB, touch.mPosition,
                             touch.mContactNormal, 0);
    }
}

} // namespace sunder::jolt

sunder_result sunder_jolt_add_controller(sunder_context *context, sunder_physics *physics,
                                         const void *character_virtual, sunder_body_id *body)
{
    using sunder::jolt::backend;
    backend *target = sunder::jolt::as_jolt_backend(physics);
    if (!target || !character_virtual)
        return sunder_context_fail(context, SUNDER_INVALID_ARGUMENT,
                                   "the controller is NULL, or the physics is not from sunder_jolt_create()");
    sunder_body_id id = sunder::c_thunk<&backend::add_controller>::call(
        target, static_cast<const CharacterVirtual *>(character_virtual));
    if (id && body)
        *body = id;
    return id ? SUNDER_OK : sunder_context_fail(context, SUNDER_OUT_OF_MEMORY, "out of memory");
}

void sunder_jolt_remove_controller(sunder_physics *physics, sunder_body_id controller)
{
    if (auto *target = sunder::jolt::as_jolt_backend(physics))
        target->remove_controller(controller);
}

const void *sunder_jolt_get_controller_filter(sunder_physics *physics, sunder_body_id controller)
{
    auto *target = sunder::jolt::as_jolt_backend(physics);
    return target ? static_cast<const BodyFilter *>(target->find_controller(controller)) : nullptr;
}
