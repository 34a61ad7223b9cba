// Records contacts from Jolt's listener, which is called before the solver runs.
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

// Fractions of the contact capacity. Compounds get manifold reduction above HIGH_USAGE, until a second has
// passed below LOW_USAGE. Above OVERLOAD_USAGE, contacts may be dropped even so.
constexpr float HIGH_USAGE = 0.6f, OVERLOAD_USAGE = 0.9f, LOW_USAGE = 0.05f;
constexpr uint32_t LOW_USAGE_STEPS = 60;

auto contact_sort_key(const recorded_contact &recorded)
{
    const sunder_contact &contact = recorded.contact;
    return std::tuple(contact.bodies[0], contact.bodies[1], recorded.sub_shapes[0], recorded.sub_shapes[1],
                      contact.point.x, contact.point.z);
}

bool is_ball(const Body &body)
{
    const Shape *shape = body.GetShape();
    while (shape->GetType() == EShapeType::Decorated)
        shape = static_cast<const DecoratedShape *>(shape)->GetInnerShape();
    return (shape->GetSubType() == EShapeSubType::Sphere || shape->GetSubType() == EShapeSubType::Capsule) &&
           body.GetShape()->GetInnerRadius() >= seam_probe::MIN_RADIUS;
}

bool rolls_at_seam(const Body &ball, const Body &compound, RVec3Arg point, Vec3Arg normal)
{
    Vec3 direction =
             (ball.GetLinearVelocity() - compound.GetPointVelocity(point)).NormalizedOr(Vec3::sZero()),
         ends[2];
    if (!seam_probe::make_rolling_ray<Vec3>(normal, direction, -direction.Dot(normal), ends))
        return false;
    RRayCast ray(point + ends[0], ends[1] - ends[0]);
    RayCastResult hit;
    return compound.GetTransformedShape().CastRay(ray, hit) &&
           std::abs(direction.Dot(compound.GetWorldSpaceSurfaceNormal(
               hit.mSubShapeID2, ray.GetPointOnRay(hit.mFraction)))) < seam_probe::MAX_ROLLING_SINE;
}

// Hulls are rounded, so even the contact nearest to a ball's centre may lie below the faces around it. One
// whose normal is this close to theirs is always kept.
constexpr float MAX_TILT_COSINE = 0.9997f;

bool lands_at_seam(const Body &ball, const Body &compound, RVec3Arg point, Vec3Arg normal, float depth)
{
    if (normal.IsNearZero())
        return false;
    Vec3 velocity = ball.GetLinearVelocity() - compound.GetPointVelocity(point),
         u = normal.GetNormalizedPerpendicular();
    auto hits = [&](Vec3Arg from, Vec3Arg to) {
        RayCastResult hit;
        RRayCast ray(point + from, to - from);
        return compound.GetTransformedShape().CastRay(ray, hit) &&
               compound.GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, ray.GetPointOnRay(hit.mFraction))
                       .Dot(normal) < MAX_TILT_COSINE;
    };
    return seam_probe::is_landing_at_seam<Vec3>(normal, u, normal.Cross(u), -velocity.Dot(normal),
                                                ball.GetShape()->GetInnerRadius(), depth, hits);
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
        const body_record *record = find_record(pair[side]->GetID());
        if (!record || !record->is_compound || !is_ball(*pair[!side]))
            continue;
        Vec3 normal = (side ? -1.0f : 1.0f) * result.mPenetrationAxis.NormalizedOr(Vec3::sZero());
        RVec3 point = offset + (side ? result.mContactPointOn2 : result.mContactPointOn1);
        return rolls_at_seam(*pair[!side], *pair[side], point, normal) ||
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
        record_contact(a, b, manifold);
}

void backend::OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                                 ContactSettings &settings)
{
    if (game_listener)
        game_listener->OnContactPersisted(a, b, manifold, settings);
    if (!settings.mIsSensor)
        record_contact(a, b, manifold);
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

void backend::fill_contact_side(recorded_contact &target, int side, const Body &body, SubShapeID sub_shape)
{
    const body_record *record = find_record(body.GetID());
    float inverse_mass = body.IsDynamic() ? body.GetMotionProperties()->GetInverseMass() : 0;
    target.contact.bodies[side] = body_id_of(body.GetID());
    target.contact.users[side] = record ? record->user : nullptr;
    target.contact.children[side] = record ? record->child_id(sub_shape) : SUNDER_NONE;
    target.contact.masses[side] = inverse_mass > 0 ? 1 / inverse_mass : 0;
    target.contact.velocities[side] = to_vec3(body.GetPointVelocity(to_jolt(target.contact.point)));
    target.centre_velocities[side] = to_vec3(body.GetLinearVelocity());
    target.sub_shapes[side] = sub_shape.GetValue();
}

void backend::record_contact(const Body &a, const Body &b, const ContactManifold &manifold)
{
    manifold_count.fetch_add(1, std::memory_order_relaxed);
    const body_record *first = find_record(a.GetID()), *second = find_record(b.GetID());
    if (least_reported_speed > 0 && !(first && first->reports_contacts) &&
        !(second && second->reports_contacts))
        return;
    Vec3 middle = Vec3::sZero();
    for (Vec3 point : manifold.mRelativeContactPointsOn1)
        middle += point / float(manifold.mRelativeContactPointsOn1.size());
    RVec3 point = manifold.mBaseOffset + middle;
    float closing = (a.GetPointVelocity(point) - b.GetPointVelocity(point)).Dot(manifold.mWorldSpaceNormal);
    // Skip speculative contacts: Jolt also reports bodies that are near, but will not meet in this step.
    if (closing > MIN_IMPACT_SPEED && closing * step_seconds < -manifold.mPenetrationDepth)
        return;
    recorded_contact pending = {};
    pending.contact.point = to_dvec3(point);
    pending.contact.normal = to_vec3(manifold.mWorldSpaceNormal);
    pending.is_always_needed = (first && first->is_hit_box) || (second && second->is_hit_box);
    fill_contact_side(pending, 0, a, manifold.mSubShapeID1);
    fill_contact_side(pending, 1, b, manifold.mSubShapeID2);
    if (!pending.is_always_needed && !is_contact_needed(pending.contact, least_reported_speed))
        return;
    std::lock_guard<std::mutex> guard(recorded_lock);
    recorded.push_back(pending);
    for (const Body *body : {&a, &b})
        if (body->IsDynamic() && (pending.is_always_needed || closing > MIN_IMPACT_SPEED))
            states_before.try_emplace(body_id_of(body->GetID()), get_body_state(*body));
}

// Jolt has no call for the impulses that it solved. So bodies are visited from the highest down. A body's
// change of momentum, less its known impulses, is divided evenly among its other contacts.
void backend::estimate_impulses()
{
    struct contact_end {
        float height;
        sunder_body_id body;
        uint32_t contact, side;
    };
    std::vector<contact_end> ends;
    std::vector<bool> is_known(recorded.size());
    for (uint32_t i = 0; i < 2 * recorded.size(); i++) {
        const sunder_contact &contact = recorded[i / 2].contact;
        const Body *body = find_body(to_jolt(contact.bodies[i % 2]));
        is_known[i / 2] = !to_jolt(contact.impulse).IsNearZero();
        if (body && contact.masses[i % 2] > 0)
            ends.push_back({-Vec3(body->GetCenterOfMassPosition()).Dot(system->GetGravity()),
                            contact.bodies[i % 2], i / 2, i % 2});
    }
    std::stable_sort(ends.begin(), ends.end(), [](const contact_end &a, const contact_end &b) {
        return std::pair(a.height, a.body) > std::pair(b.height, b.body);
    });
    for (auto first = ends.begin(), last = first; first != ends.end(); first = last) {
        const recorded_contact &sample = recorded[first->contact];
        Vec3 gained =
            sample.contact.masses[first->side] * (find_body(to_jolt(first->body))->GetLinearVelocity() -
                                                  to_jolt(sample.centre_velocities[first->side]));
        float unknown_count = 0;
        for (; last != ends.end() && last->body == first->body; ++last) {
            gained -= (last->side ? 1.0f : -1.0f) * to_jolt(recorded[last->contact].contact.impulse);
            unknown_count += float(!is_known[last->contact]);
        }
        for (auto end = first; end != last; ++end) {
            if (!is_known[end->contact])
                recorded[end->contact].contact.impulse =
                    to_vec3((end->side ? 1.0f : -1.0f) / unknown_count * gained);
            is_known[end->contact] = true;
        }
    }
}

// Switches manifold reduction for compounds. Jolt drops the contacts that it has no room for, and a compound
// makes one for each child that touches.
void backend::adapt_to_contact_usage()
{
    float usage = float(manifold_count) / float(max_contacts);
    low_usage_steps = usage < LOW_USAGE ? low_usage_steps + 1 : 0;
    if (merges_manifolds ? low_usage_steps < LOW_USAGE_STEPS : usage < HIGH_USAGE && !update_overflowed)
        return;
    merges_manifolds = !merges_manifolds;
    for (const body_record &record : records) {
        if (!record.is_compound)
            continue;
        update_manifold_reduction(record);
        bodies().InvalidateContactCache(record.id);
    }
}

bool backend::is_overloaded() const
{
    return owned ? update_overflowed : float(manifold_count) > OVERLOAD_USAGE * float(max_contacts);
}

const sunder_contact *backend::take_contacts(float least_speed, uint32_t *count)
{
    *count = 0;
    contacts.clear();
    adapt_to_contact_usage();
    record_controller_contacts();
    if (least_speed <= 0)
        record_wheel_contacts();
    // The contacts of a controller's inner body would repeat the controller's own.
    auto is_dropped = [&](const recorded_contact &next) {
        for (const auto &[id, tracked] : controllers)
            if (std::count(next.contact.bodies, next.contact.bodies + 2,
                           body_id_of(tracked.character->GetInnerBodyID())))
                return true;
        return !next.is_always_needed && !is_contact_needed(next.contact, least_speed);
    };
    recorded.erase(std::remove_if(recorded.begin(), recorded.end(), is_dropped), recorded.end());
    // Jolt's threads record contacts in any order.
    std::sort(recorded.begin(), recorded.end(), [](const recorded_contact &a, const recorded_contact &b) {
        return contact_sort_key(a) < contact_sort_key(b);
    });
    estimate_impulses();
    for (const recorded_contact &next : recorded)
        contacts.push_back(next.contact);
    recorded.clear();
    *count = uint32_t(contacts.size());
    return contacts.data();
}

} // namespace sunder::jolt
