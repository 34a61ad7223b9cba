// Makes a Jolt system or attaches to one.
#include "jolt/backend.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/RegisterTypes.h>

using namespace JPH;

namespace sunder::jolt
{
namespace
{

constexpr ObjectLayer STATIC_LAYER = 0, MOVING_LAYER = 1;

// A CollisionGroup's id is FIRST_GROUP plus the channel, far above the ids that a game uses. Its subgroup id
// holds the ignored channels, and DYNAMIC_BIT.
constexpr uint32_t FIRST_GROUP = 0x53554e00, DYNAMIC_BIT = SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_COUNT);

// Jolt asks only one of two bodies' filters, so this one asks the game's too. Cloth is filtered by this
// alone. Rigid bodies are also checked in the listener, which knows the channels of the game's bodies.
struct channel_filter final : GroupFilter {
    channel_mask get_channel_mask(const CollisionGroup &group) const
    {
        return group.GetGroupFilter() == this
                   ? channel_mask{group.GetGroupID() - FIRST_GROUP, group.GetSubGroupID()}
                   : channel_mask{};
    }
    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override
    {
        const GroupFilter *other = b.GetGroupFilter();
        // Anchored bodies get contacts with kinematic bodies, but need none with hit boxes.
        bool is_unneeded = !((a.GetSubGroupID() | b.GetSubGroupID()) & DYNAMIC_BIT) &&
                           (get_channel_mask(a).channel == SUNDER_CHANNEL_CHARACTER ||
                            get_channel_mask(b).channel == SUNDER_CHANNEL_CHARACTER);
        if (other == this)
            return !is_unneeded && get_channel_mask(a).collides_with(get_channel_mask(b));
        bool is_cloth = get_channel_mask(a).channel == SUNDER_CHANNEL_CLOTH;
        return (!is_cloth || get_channel_mask(a).collides_with({})) && (!other || other->CanCollide(b, a));
    }
};

// The number of contacts for which an owned engine has room.
uint32_t contact_capacity(const sunder_physics_desc &desc)
{
    return 4 * std::max(desc.max_bodies, 1024u);
}

void set_tolerance(PhysicsSystem &system, float tolerance)
{
    PhysicsSettings settings;
    settings.mPenetrationSlop = tolerance;
    settings.mSpeculativeContactDistance = 4 * tolerance;
    settings.mMaxPenetrationDistance = 20 * tolerance;
    settings.mPointVelocitySleepThreshold = std::max(10 * tolerance, settings.mPointVelocitySleepThreshold);
    system.SetPhysicsSettings(settings);
}

void register_jolt_types()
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

// What a step takes past this comes from malloc.
constexpr uint32_t SCRATCH_BYTES_PER_BODY = 6 << 10, MAX_SCRATCH_BODIES = 16384;

struct owned_system {
    BroadPhaseLayerInterfaceTable trees{2, 2};
    ObjectLayerPairFilterTable pairs{2};
    std::unique_ptr<ObjectVsBroadPhaseLayerFilterTable> tree_pairs;
    TempAllocatorImplWithMallocFallback scratch;
    JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
    PhysicsSystem system;

    explicit owned_system(const sunder_physics_desc &desc)
        : scratch(SCRATCH_BYTES_PER_BODY * std::min(desc.max_bodies, MAX_SCRATCH_BODIES))
    {
        trees.MapObjectToBroadPhaseLayer(STATIC_LAYER, BroadPhaseLayer(0));
        trees.MapObjectToBroadPhaseLayer(MOVING_LAYER, BroadPhaseLayer(1));
        pairs.EnableCollision(STATIC_LAYER, MOVING_LAYER);
        pairs.EnableCollision(MOVING_LAYER, MOVING_LAYER);
        tree_pairs = std::make_unique<ObjectVsBroadPhaseLayerFilterTable>(trees, 2, pairs, 2);
        system.Init(desc.max_bodies, 0, 2 * contact_capacity(desc), contact_capacity(desc), trees,
                    *tree_pairs, pairs);
        system.SetGravity(to_jolt(desc.gravity));
        set_tolerance(system, tolerance_of(desc));
    }
};

backend::backend(const sunder_physics_desc &desc) : user_data(desc.user_data)
{
    init_backend(this, "jolt", desc);
    register_jolt_types();
    table.is_overloaded = [](void *self) { return static_cast<backend *>(self)->is_overloaded(); };
    table.create_cloth = c_thunk<&backend::create_cloth>::call;
    table.steer_cloth = c_thunk<&backend::steer_cloth>::call;
    table.read_cloth = c_thunk<&backend::read_cloth>::call;
    owned = desc.attach_to ? nullptr : std::make_unique<owned_system>(desc);
    system = owned ? &owned->system : static_cast<PhysicsSystem *>(desc.attach_to);
    static_layer = owned ? STATIC_LAYER : ObjectLayer(desc.static_layer);
    moving_layer = owned ? MOVING_LAYER : ObjectLayer(desc.moving_layer);
    channels = new channel_filter;
    game_listener = system->GetContactListener();
    system->SetContactListener(this);
    system->AddStepListener(this);
    max_contacts = owned               ? contact_capacity(desc)
                   : desc.max_contacts ? desc.max_contacts
                                       : system->GetMaxBodies();
}

backend::~backend()
{
    for (Constraint *joint : joints)
        system->RemoveConstraint(joint);
    for (const body_record &record : records)
        if (!record.id.IsInvalid())
            destroy_body(body_id_of(record.id));
    system->RemoveStepListener(this);
    system->SetContactListener(game_listener);
}

void backend::step(float seconds)
{
    recorded.clear();
    update_overflowed =
        system->Update(seconds, 1, &owned->scratch, &owned->jobs) != EPhysicsUpdateError::None;
}

void backend::suggest_tolerance(float tolerance)
{
    if (!has_fixed_tolerance)
        set_tolerance(*system, tolerance);
}

sunder_vec3 backend::gravity()
{
    return to_vec3(system->GetGravity());
}

CollisionGroup backend::make_collision_group(channel_mask mask, bool is_dynamic) const
{
    return {channels, FIRST_GROUP + mask.channel,
            is_dynamic ? mask.ignores | DYNAMIC_BIT : mask.ignores & ~DYNAMIC_BIT};
}

void backend::wake_in(const sunder_box *bounds)
{
    bodies().ActivateBodiesInAABox(AABox(to_jolt(bounds->min), to_jolt(bounds->max)),
                                   system->GetDefaultBroadPhaseLayerFilter(moving_layer),
                                   system->GetDefaultLayerFilter(moving_layer));
}

// Jolt keeps contacts, joints and a cloth's vertices relative to their bodies.
void backend::shift_origin(sunder_dvec3 offset)
{
    states_before.clear();
    for (const body_record &record : records) {
        const Body *body = find_body(record.id);
        if (!body || !body->IsInBroadPhase())
            continue;
        sunder_dvec3 at = to_dvec3(body->GetPosition());
        bodies().SetPosition(record.id,
                             to_jolt(sunder_dvec3{at.x - offset.x, at.y - offset.y, at.z - offset.z}),
                             EActivation::DontActivate);
    }
}

static_assert(int(EMotionType::Kinematic) == SUNDER_MOTION_KINEMATIC &&
              int(EMotionType::Dynamic) == SUNDER_MOTION_DYNAMIC);

} // namespace sunder::jolt

sunder_result sunder_jolt_create(sunder_context *context, const sunder_physics_desc *desc,
                                 sunder_physics **physics)
{
    return sunder::create_backend<sunder::jolt::backend>(context, desc, physics);
}
