// Jolt tells a listener of contacts before it solves them, and has no call for the impulses that it found.
// They are in the state that it saves for replays, so they are read from there.
#include "jolt/backend.hpp"

#include <Jolt/Physics/StateRecorder.h>

using namespace JPH;

static_assert(JPH_VERSION_MAJOR == 5,
              "compare read_impulses() with ManifoldCache::SaveState() in this version");

namespace sunder::jolt
{
namespace
{

struct byte_recorder final : StateRecorder {
    std::vector<uint8_t> &bytes;
    size_t written = 0, offset = 0;

    explicit byte_recorder(std::vector<uint8_t> &storage) : bytes(storage)
    {
    }
    void WriteBytes(const void *data, size_t size) override
    {
        if (written + size > bytes.size())
            bytes.resize(2 * (written + size));
        std::memcpy(&bytes[written], data, size);
        written += size;
    }
    void ReadBytes(void *data, size_t size) override
    {
        offset += size;
        if (IsFailed())
            std::memset(data, 0, size);
        else
            std::memcpy(data, &bytes[offset - size], size);
    }
    bool IsEOF() const override
    {
        return IsFailed();
    }
    bool IsFailed() const override
    {
        return offset > written;
    }
    template <class Value> Value take()
    {
        Value value;
        ReadBytes(&value, sizeof value);
        return value;
    }
};

struct saved_pair {
    BodyID bodies[2];
    Float3 position, rotation;
    uint32_t manifold_count;
};

struct saved_point {
    Float3 positions[2];
    float pressing, sliding[2];
};

template <class Test> struct pair_filter final : StateRecorderFilter {
    Test test;
    explicit pair_filter(Test given) : test(given)
    {
    }
    bool ShouldSaveContact(const BodyID &a, const BodyID &b) const override
    {
        return test(a, b);
    }
};

auto rank(const SubShapeIDPair &key)
{
    return std::tuple(key.GetBody1ID(), key.GetBody2ID(), key.GetSubShapeID1().GetValue(),
                      key.GetSubShapeID2().GetValue());
}

// Sums a manifold's points into `seen`, which may be null. Saved points are relative to a centre of mass.
void read_points(byte_recorder &stream, sighting *seen)
{
    auto count = stream.take<uint16_t>();
    (void)stream.take<Float3>();
    Vec3 weighted = Vec3::sZero(), impulse = Vec3::sZero();
    for (uint16_t i = 0; i < count; i++) {
        auto point = stream.take<saved_point>();
        weighted += point.pressing * Vec3(point.positions[0]);
        impulse += Vec3(point.pressing, point.sliding[0], point.sliding[1]);
    }
    if (!seen)
        return;
    Vec3 normal = to_jolt(seen->contact.normal), tangent = normal.GetNormalizedPerpendicular();
    seen->solved = true;
    seen->contact.impulse =
        vector_of(impulse[0] * normal + impulse[1] * tangent + impulse[2] * normal.Cross(tangent));
    if (impulse[0] > 0)
        seen->contact.point = point_of(seen->first_frame * (weighted / impulse[0]));
}

} // namespace

ValidateResult backend::OnContactValidate(const Body &a, const Body &b, RVec3Arg offset,
                                          const CollideShapeResult &result)
{
    auto ignores = [&](const Body &own_body, const Body &other) {
        const body_record *record = record_of(own_body.GetID());
        return record && std::count(record->ignored.begin(), record->ignored.end(), other.GetID());
    };
    if (ignores(a, b) || ignores(b, a))
        return ValidateResult::RejectAllContactsForThisBodyPair;
    return game_listener ? game_listener->OnContactValidate(a, b, offset, result)
                         : ValidateResult::AcceptAllContactsForThisBodyPair;
}

void backend::OnContactAdded(const Body &a, const Body &b, const ContactManifold &manifold,
                             ContactSettings &settings)
{
    if (game_listener)
        game_listener->OnContactAdded(a, b, manifold, settings);
    note_contact(a, b, manifold);
}

void backend::OnContactPersisted(const Body &a, const Body &b, const ContactManifold &manifold,
                                 ContactSettings &settings)
{
    if (game_listener)
        game_listener->OnContactPersisted(a, b, manifold, settings);
    note_contact(a, b, manifold);
}

void backend::OnContactRemoved(const SubShapeIDPair &pair)
{
    if (game_listener)
        game_listener->OnContactRemoved(pair);
}

void backend::note_contact(const Body &a, const Body &b, const ContactManifold &manifold)
{
    const Body *pair[2] = {&a, &b};
    const body_record *known[2] = {record_of(a.GetID()), record_of(b.GetID())};
    if (!(known[0] && known[0]->reports) && !(known[1] && known[1]->reports))
        return;
    Vec3 middle = Vec3::sZero();
    for (Vec3 point : manifold.mRelativeContactPointsOn1)
        middle += point / float(manifold.mRelativeContactPointsOn1.size());
    RVec3 point = manifold.mBaseOffset + middle;

    sighting seen = {a.GetCenterOfMassTransform(),
                     {},
                     {a.GetID(), manifold.mSubShapeID1, b.GetID(), manifold.mSubShapeID2},
                     {},
                     false};
    seen.contact.point = point_of(point);
    seen.contact.normal = vector_of(manifold.mWorldSpaceNormal);
    for (int i = 0; i < 2; i++) {
        const Body &body = *pair[i];
        seen.contact.bodies[i] = sunder_jolt_body(body.GetID().GetIndexAndSequenceNumber());
        seen.contact.users[i] = known[i] ? known[i]->user : nullptr;
        seen.contact.children[i] =
            known[i] ? known[i]->child_id(i ? manifold.mSubShapeID2 : manifold.mSubShapeID1) : SUNDER_NONE;
        float inverse_mass = body.IsDynamic() ? body.GetMotionProperties()->GetInverseMass() : 0;
        seen.contact.masses[i] = inverse_mass > 0 ? 1 / inverse_mass : 0;
        seen.contact.velocities[i] = vector_of(body.GetPointVelocity(point));
        seen.centre_velocities[i] = body.GetLinearVelocity();
    }
    std::lock_guard<std::mutex> guard(sightings_lock);
    sightings.push_back(seen);
}

void backend::read_impulses()
{
    auto pair_of = [&](uint32_t index) {
        return std::pair(sightings[index].key.GetBody1ID(), sightings[index].key.GetBody2ID());
    };
    auto first_of = [&](BodyID a, BodyID b) {
        return std::partition_point(order.begin(), order.end(),
                                    [&](uint32_t index) { return pair_of(index) < std::pair(a, b); });
    };
    pair_filter wanted([&](BodyID a, BodyID b) {
        const body_record *first = record_of(a), *second = record_of(b);
        auto found = (first && first->reports) || (second && second->reports) ? first_of(a, b) : order.end();
        return found != order.end() && pair_of(*found) == std::pair(a, b);
    });
    byte_recorder stream(saved);
    system->SaveState(stream, EStateRecorderState::Contacts, &wanted);
    stream.take<EStateRecorderState>();
    for (auto pairs = stream.take<uint32_t>(); pairs-- > 0 && !stream.IsFailed();) {
        auto pair = stream.take<saved_pair>();
        for (uint32_t i = 0; i < pair.manifold_count && !stream.IsFailed(); i++) {
            auto key = stream.take<SubShapeIDPair>();
            auto found = std::partition_point(order.begin(), order.end(), [&](uint32_t index) {
                return rank(sightings[index].key) < rank(key);
            });
            read_points(stream,
                        found != order.end() && sightings[*found].key == key ? &sightings[*found] : nullptr);
        }
    }
}

// A swept body is stopped last of all, by the last contact that it met, so its change in momentum is the
// impulse.
void backend::add_swept_impulses()
{
    std::vector<BodyID> stopped;
    for (auto seen = sightings.rbegin(); seen != sightings.rend(); ++seen) {
        if (seen->solved)
            continue;
        int fast = seen->centre_velocities[1].LengthSq() > seen->centre_velocities[0].LengthSq();
        fast = seen->contact.masses[fast] > 0 ? fast : 1 - fast;
        const Body *body = body_of(to_jolt(seen->contact.bodies[fast]));
        if (!body || !body->IsDynamic() ||
            body->GetMotionProperties()->GetMotionQuality() != EMotionQuality::LinearCast ||
            std::count(stopped.begin(), stopped.end(), body->GetID()))
            continue;
        stopped.push_back(body->GetID());
        Vec3 gained =
            seen->contact.masses[fast] * (body->GetLinearVelocity() - seen->centre_velocities[fast]);
        seen->contact.impulse = vector_of(fast ? gained : -gained);
    }
}

const sunder_contact *backend::take_contacts(float least_speed, uint32_t *count)
{
    *count = 0;
    order.clear();
    contacts.clear();
    auto is_slow = [&](const sighting &seen) { return !closes_at(seen.contact, least_speed); };
    sightings.erase(std::remove_if(sightings.begin(), sightings.end(), is_slow), sightings.end());
    for (uint32_t i = 0; i < sightings.size(); i++)
        order.push_back(i);
    std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
        return std::pair(rank(sightings[a].key), a) < std::pair(rank(sightings[b].key), b);
    });
    if (!order.empty()) {
        read_impulses();
        add_swept_impulses();
    }
    for (uint32_t index : order)
        if (to_jolt(sightings[index].contact.impulse).Dot(to_jolt(sightings[index].contact.normal)) > 0)
            contacts.push_back(sightings[index].contact);
    sightings.clear();
    *count = uint32_t(contacts.size());
    return contacts.data();
}

} // namespace sunder::jolt
