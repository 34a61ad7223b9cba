// Contacts, as Jolt tells a listener of them before it solves them.
#include "jolt/backend.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/DecoratedShape.h>

using namespace JPH;

namespace sunder::jolt
{
namespace
{

// Shares of the room for contacts. Above the first, manifolds are merged; above the second with them merged,
// some may be dropped. After a second below the third they are kept apart again.
constexpr float CROWDED = 0.6f, FULL = 0.9f, ROOMY = 0.05f;
constexpr uint32_t ROOMY_STEPS = 60;

auto rank(const noted_contact &noted)
{
    const sunder_contact &contact = noted.contact;
    return std::tuple(contact.bodies[0], contact.bodies[1], noted.sub_shapes[0], noted.sub_shapes[1],
                      contact.point.x, contact.point.z);
}

bool is_ball(const Body &body)
{
    const Shape *shape = body.GetShape();
    while (shape->GetType() == EShapeType::Decorated)
        shape = static_cast<const DecoratedShape *>(shape)->GetInnerShape();
    return (shape->GetSubType() == EShapeSubType::Sphere || shape->GetSubType() == EShapeSubType::Capsule) &&
           body.GetShape()->GetInnerRadius() >= seam_probe::LEAST_RADIUS;
}

bool is_at_seam(const Body &ball, const Body &compound, RVec3Arg point, Vec3Arg normal)
{
    Vec3 way = (ball.GetLinearVelocity() - compound.GetPointVelocity(point)).NormalizedOr(Vec3::sZero()),
         ends[2];
    if (!seam_probe::aim<Vec3>(normal, way, -way.Dot(normal), ends))
        return false;
    RRayCast ray(point + ends[0], ends[1] - ends[0]);
    RayCastResult hit;
    return compound.GetTransformedShape().CastRay(ray, hit) &&
           std::abs(way.Dot(compound.GetWorldSpaceSurfaceNormal(
               hit.mSubShapeID2, ray.GetPointOnRay(hit.mFraction)))) < seam_probe::STEEPEST_ROLL;
}

bool lands_at_seam(const Body &ball, const Body &compound, RVec3Arg point, Vec3Arg normal, float depth)
{
    Vec3 velocity = ball.GetLinearVelocity() - compound.GetPointVelocity(point), ends[2];
    Vec3 ahead = (velocity - velocity.Dot(normal) * normal).NormalizedOr(Vec3::sZero());
    RayCastResult hit;
    return seam_probe::aim_landing<Vec3>(normal, ahead, -velocity.Dot(normal),
                                         ball.GetShape()->GetInnerRadius(), depth, ends) &&
           compound.GetTransformedShape().CastRay(RRayCast(point + ends[0], ends[1] - ends[0]), hit);
}

} // namespace

ValidateResult backend::OnContactValidate(const Body &a, const Body &b, RVec3Arg offset,
                                          const CollideShapeResult &result)
{
    if (!can_collide(body_id_of(a.GetID()), body_id_of(b.GetID())))
        return ValidateResult::RejectAllContactsForThisBodyPair;
    ValidateResult verdict = game_listener ? game_listener->OnContactValidate(a, b, offset, result)
                                           : ValidateResult::AcceptAllContactsForThisBodyPair;
    if (verdict != ValidateResult::AcceptAllContactsForThisBodyPair &&
        verdict != ValidateResult::AcceptContact)
        return verdict;
    const Body *pair[2] = {&a, &b};
    for (int side = 0; side < 2; side++) {
        const body_record *record = record_of(pair[side]->GetID());
        if (!record || !record->is_compound || !is_ball(*pair[!side]))
            continue;
        Vec3 normal = (side ? -1.0f : 1.0f) * result.mPenetrationAxis.NormalizedOr(Vec3::sZero());
        RVec3 point = offset + (side ? result.mContactPointOn2 : result.mContactPointOn1);
        return is_at_seam(*pair[!side], *pair[side], point, normal) ||
                       lands_at_seam(*pair[!side], *pair[side], point, normal, result.mPenetrationDepth)
                   ? ValidateResult::RejectContact
                   : ValidateResult::AcceptContact;
    }
    return verdict;
}

void backend::OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                             ContactSettings &settings)
{
    if (game_listener)
        game_listener->OnContactAdded(a, b, manifold, settings);
    if (!settings.mIsSensor)
        note_contact(a, b, manifold);
}

void backend::OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                                 ContactSettings &settings)
{
    if (game_listener)
        game_listener->OnContactPersisted(a, b, manifold, settings);
    if (!settings.mIsSensor)
        note_contact(a, b, manifold);
}

void backend::OnContactRemoved(const SubShapeIDPair &pair)
{
    if (game_listener)
        game_listener->OnContactRemoved(pair);
}

void backend::OnStep(const PhysicsStepListenerContext &context)
{
    step_seconds = context.mDeltaTime;
    manifold_count = 0;
    states_before.clear();
}

void backend::describe_side(noted_contact &made, int side, const Body &body, SubShapeID sub_shape)
{
    const body_record *record = record_of(body.GetID());
    float inverse_mass = body.IsDynamic() ? body.GetMotionProperties()->GetInverseMass() : 0;
    made.contact.bodies[side] = body_id_of(body.GetID());
    made.contact.users[side] = record ? record->user : nullptr;
    made.contact.children[side] = record ? record->child_id(sub_shape) : SUNDER_NONE;
    made.contact.masses[side] = inverse_mass > 0 ? 1 / inverse_mass : 0;
    made.contact.velocities[side] = vector_of(body.GetPointVelocity(to_jolt(made.contact.point)));
    made.centre_velocities[side] = vector_of(body.GetLinearVelocity());
    made.sub_shapes[side] = sub_shape.GetValue();
}

void backend::note_contact(const Body &a, const Body &b, const ContactManifold &manifold)
{
    manifold_count.fetch_add(1, std::memory_order_relaxed);
    const body_record *first = record_of(a.GetID()), *second = record_of(b.GetID());
    if (expected_speed > 0 && !(first && first->reports) && !(second && second->reports))
        return;
    Vec3 middle = Vec3::sZero();
    for (Vec3 point : manifold.mRelativeContactPointsOn1)
        middle += point / float(manifold.mRelativeContactPointsOn1.size());
    RVec3 point = manifold.mBaseOffset + middle;
    float closing = (a.GetPointVelocity(point) - b.GetPointVelocity(point)).Dot(manifold.mWorldSpaceNormal);
    // Jolt also tells of bodies that are near, but will not meet in this step.
    if (closing > SLOWEST_IMPACT && closing * step_seconds < -manifold.mPenetrationDepth)
        return;
    noted_contact made = {};
    made.contact.point = point_of(point);
    made.contact.normal = vector_of(manifold.mWorldSpaceNormal);
    made.is_always_needed = (first && first->is_hit_box) || (second && second->is_hit_box);
    describe_side(made, 0, a, manifold.mSubShapeID1);
    describe_side(made, 1, b, manifold.mSubShapeID2);
    if (!made.is_always_needed && !is_needed(made.contact, expected_speed))
        return;
    std::lock_guard<std::mutex> guard(noted_lock);
    noted.push_back(made);
    for (const Body *body : {&a, &b})
        if (body->IsDynamic() && (made.is_always_needed || closing > SLOWEST_IMPACT))
            states_before.try_emplace(body_id_of(body->GetID()), state_of(*body));
}

// Jolt has no call for the impulses that it solved. So, from the highest body down, each shares what it
// gained in momentum, and what it gave to those above, evenly among its other contacts.
void backend::estimate_impulses()
{
    struct contact_end {
        float height;
        sunder_body_id body;
        uint32_t contact, side;
    };
    std::vector<contact_end> ends;
    std::vector<bool> is_known(noted.size());
    for (uint32_t i = 0; i < 2 * noted.size(); i++) {
        const sunder_contact &contact = noted[i / 2].contact;
        const Body *body = body_of(to_jolt(contact.bodies[i % 2]));
        is_known[i / 2] = !to_jolt(contact.impulse).IsNearZero();
        if (body && contact.masses[i % 2] > 0)
            ends.push_back({-Vec3(body->GetCenterOfMassPosition()).Dot(system->GetGravity()),
                            contact.bodies[i % 2], i / 2, i % 2});
    }
    std::stable_sort(ends.begin(), ends.end(), [](const contact_end &a, const contact_end &b) {
        return std::pair(a.height, a.body) > std::pair(b.height, b.body);
    });
    for (auto first = ends.begin(), last = first; first != ends.end(); first = last) {
        const noted_contact &any = noted[first->contact];
        Vec3 gained = any.contact.masses[first->side] * (body_of(to_jolt(first->body))->GetLinearVelocity() -
                                                         to_jolt(any.centre_velocities[first->side]));
        float open = 0;
        for (; last != ends.end() && last->body == first->body; ++last) {
            gained -= (last->side ? 1.0f : -1.0f) * to_jolt(noted[last->contact].contact.impulse);
            open += float(!is_known[last->contact]);
        }
        for (auto end = first; end != last; ++end) {
            if (!is_known[end->contact])
                noted[end->contact].contact.impulse = vector_of((end->side ? 1.0f : -1.0f) / open * gained);
            is_known[end->contact] = true;
        }
    }
}

// Jolt drops the contacts that it has no room for, and a compound makes one for each child that touches.
void backend::watch_contact_room()
{
    float share = float(manifold_count) / float(max_contacts);
    roomy_steps = share < ROOMY ? roomy_steps + 1 : 0;
    if (merges_manifolds ? roomy_steps < ROOMY_STEPS : share < CROWDED && !ran_out)
        return;
    merges_manifolds = !merges_manifolds;
    for (const body_record &record : records) {
        if (!record.is_compound)
            continue;
        set_reduction(record);
        bodies().InvalidateContactCache(record.id);
    }
}

bool backend::is_overloaded() const
{
    return own ? ran_out : float(manifold_count) > FULL * float(max_contacts);
}

void backend::expect_contacts(float least_speed)
{
    expected_speed = least_speed;
}

const sunder_contact *backend::take_contacts(float least_speed, uint32_t *count)
{
    *count = 0;
    contacts.clear();
    watch_contact_room();
    note_controllers();
    if (least_speed <= 0)
        note_wheels();
    // A controller's inner body only stands for it among the other bodies.
    auto is_dropped = [&](const noted_contact &next) {
        for (const auto &[id, known] : controllers)
            if (std::count(next.contact.bodies, next.contact.bodies + 2,
                           body_id_of(known.character->GetInnerBodyID())))
                return true;
        return !next.is_always_needed && !is_needed(next.contact, least_speed);
    };
    noted.erase(std::remove_if(noted.begin(), noted.end(), is_dropped), noted.end());
    // Threads note them in any order.
    std::sort(noted.begin(), noted.end(),
              [](const noted_contact &a, const noted_contact &b) { return rank(a) < rank(b); });
    estimate_impulses();
    for (const noted_contact &next : noted)
        contacts.push_back(next.contact);
    noted.clear();
    *count = uint32_t(contacts.size());
    return contacts.data();
}

} // namespace sunder::jolt
