// Shapes, bodies and joints.
#include "jolt/backend.hpp"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/RotatedTranslatedShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/SixDOFConstraint.h>

using namespace JPH;

namespace sunder::jolt
{
namespace
{

// Each change in place works out the compound's bounds again, so more than this many make a new one.
constexpr size_t MOST_EDITS_IN_PLACE = 24;

// A body of more children than the first keeps them in groups of the second, so that an edit costs the same
// at any size.
constexpr size_t MOST_UNGROUPED = 512, GROUP_SIZE = 64;

// Jolt collides shapes faster with their edges rounded, here by this share of their thinnest side.
constexpr float ROUNDING = 0.04f;

ShapeSettings::ShapeResult make_box(Vec3Arg half)
{
    return BoxShapeSettings(half, std::min(2 * ROUNDING * half.ReduceMin(), cDefaultConvexRadius)).Create();
}

// Jolt rounds a hull by moving its corners in. Where nearly parallel faces meet, it may move one far off.
bool is_rounded_badly(const ConvexHullShape &hull, float tolerance)
{
    ConvexShape::SupportBuffer buffer;
    const ConvexShape::Support *core =
        hull.GetSupportFunction(ConvexShape::ESupportMode::ExcludeConvexRadius, buffer, Vec3::sReplicate(1));
    float radius = core->GetConvexRadius();
    for (const Plane &face : hull.GetPlanes())
        if (face.SignedDistance(core->GetSupport(face.GetNormal())) + radius > radius / 4 + tolerance)
            return true;
    for (uint i = 0; i < hull.GetNumPoints(); i++) {
        Vec3 corner = hull.GetPoint(i), way = corner.NormalizedOr(Vec3::sAxisX());
        if (way.Dot(corner - core->GetSupport(way)) > 3 * radius + tolerance)
            return true;
    }
    return false;
}

// A hull too flat or too small for Jolt becomes its box.
ShapeSettings::ShapeResult make_hull(const sunder_shape_desc &desc)
{
    ConvexHullShapeSettings hull;
    AABox bounds;
    for (uint32_t i = 0; i < desc.point_count; i++) {
        hull.mPoints.push_back(to_jolt(desc.points[i]));
        bounds.Encapsulate(hull.mPoints.back());
    }
    hull.mMaxErrorConvexRadius = hull.mMaxConvexRadius =
        std::min(ROUNDING * bounds.GetSize().ReduceMin(), cDefaultConvexRadius);
    // Jolt refuses a hull if it has merged faces that are further from flat than the tolerance allows.
    ShapeSettings::ShapeResult made;
    for (float share : {1e-4f, 1e-3f, 1e-2f}) {
        hull.mHullTolerance = share * bounds.GetSize().ReduceMax();
        hull.ClearCachedResult();
        made = hull.Create();
        if (made.IsValid())
            break;
    }
    if (made.IsValid() &&
        is_rounded_badly(static_cast<const ConvexHullShape &>(*made.Get()), hull.mHullTolerance)) {
        hull.mMaxConvexRadius = 0;
        hull.ClearCachedResult();
        made = hull.Create();
    }
    if (!desc.point_count || (made.IsValid() && made.Get()->GetInnerRadius() > 0))
        return made;
    Vec3 half = Vec3::sMax(bounds.GetExtent(),
                           Vec3::sReplicate(std::max(1e-4f * bounds.GetSize().ReduceMax(), 1e-5f)));
    return RotatedTranslatedShapeSettings(bounds.GetCenter(), Quat::sIdentity(), make_box(half).Get())
        .Create();
}

RefConst<Shape> shape_of(const sunder_child &child)
{
    const Shape *shape = object_of<Shape>(child.shape);
    return child.scale == 1 ? shape : new ScaledShape(shape, Vec3::sReplicate(child.scale));
}

Ref<MutableCompoundShape> compound_of(const MutableCompoundShapeSettings &settings)
{
    return static_cast<MutableCompoundShape *>(settings.Create().Get().GetPtr());
}

void make_compound(child_group &group, bool under_root)
{
    group.compound = nullptr;
    if (group.children.size() < (under_root ? 1 : 2))
        return;
    MutableCompoundShapeSettings settings;
    settings.mSubShapes.reserve(group.children.size());
    for (const sunder_child &child : group.children)
        settings.AddShape(to_jolt(child.position), to_jolt(child.rotation), shape_of(child));
    group.compound = compound_of(settings);
}

void make_groups(body_record &record, const sunder_child *children, size_t count)
{
    bool grouped = count > MOST_UNGROUPED;
    size_t size = grouped ? GROUP_SIZE : count;
    MutableCompoundShapeSettings settings;
    record.groups.resize((count + size - 1) / size);
    for (size_t i = 0; i < record.groups.size(); i++) {
        record.groups[i].children.assign(children + i * size, children + std::min(count, (i + 1) * size));
        make_compound(record.groups[i], grouped);
        if (grouped)
            settings.AddShape(Vec3::sZero(), Quat::sIdentity(), record.groups[i].compound);
    }
    record.root = grouped ? compound_of(settings) : nullptr;
}

// As edit_body() has it.
struct body_edit {
    const uint32_t *removed;
    uint32_t removed_count;
    const sunder_child *added;
    uint32_t added_count;
};

// Returns whether that changed it. A `live` compound is kept up to date.
bool edit_children(std::vector<sunder_child> &children, const body_edit &edit, MutableCompoundShape *live)
{
    size_t before = children.size();
    for (const sunder_child *next = edit.added; next != edit.added + edit.added_count; next++) {
        children.push_back(*next);
        if (live)
            live->AddShape(to_jolt(next->position), to_jolt(next->rotation), shape_of(*next));
    }
    for (size_t i = before; i-- > 0;) {
        if (!std::binary_search(edit.removed, edit.removed + edit.removed_count, children[i].id))
            continue;
        const sunder_child &last = children[i] = children.back();
        if (live) {
            live->ModifyShape(uint32_t(i), to_jolt(last.position), to_jolt(last.rotation), shape_of(last));
            live->RemoveShape(uint32_t(children.size() - 1));
        }
        children.pop_back();
    }
    return edit.added_count || children.size() != before;
}

// What is added is a group of its own, since it lies together.
void edit_groups(body_record &record, const body_edit &edit)
{
    size_t before = record.groups.size();
    if (edit.added_count) {
        record.groups.push_back({{edit.added, edit.added + edit.added_count}, nullptr});
        make_compound(record.groups.back(), true);
        record.root->AddShape(Vec3::sZero(), Quat::sIdentity(), record.groups.back().compound);
    }
    for (size_t i = before; i-- > 0;) {
        child_group &group = record.groups[i];
        if (!edit_children(group.children, {edit.removed, edit.removed_count, nullptr, 0}, nullptr))
            continue;
        make_compound(group, true);
        if (group.compound) {
            record.root->ModifyShape(uint32_t(i), Vec3::sZero(), Quat::sIdentity(), group.compound);
        } else {
            record.root->RemoveShape(uint32_t(i));
            record.groups.erase(record.groups.begin() + ptrdiff_t(i));
        }
    }
}

void edit_record(body_record &record, const body_edit &edit)
{
    if (record.root) {
        edit_groups(record, edit);
        return;
    }
    child_group &only = record.groups[0];
    bool in_place = only.compound && edit.removed_count + edit.added_count <= MOST_EDITS_IN_PLACE;
    edit_children(only.children, edit, in_place ? only.compound.GetPtr() : nullptr);
    if (only.children.size() > MOST_UNGROUPED) {
        std::vector<sunder_child> all = std::move(only.children);
        make_groups(record, all.data(), all.size());
    } else if (!in_place) {
        make_compound(only, false);
    }
}

// Jolt puts the centre of mass where uniform density would.
RefConst<Shape> whole_shape(const body_record &record, Vec3Arg centre)
{
    const sunder_child &only = record.groups[0].children[0];
    RefConst<Shape> shape = (record.root ? record.root : record.groups[0].compound).GetPtr();
    if (!shape)
        shape = new RotatedTranslatedShape(to_jolt(only.position), to_jolt(only.rotation), shape_of(only));
    return new OffsetCenterOfMassShape(shape, centre - shape->GetCenterOfMass());
}

void set_mass(Body &body, const sunder_mass &mass)
{
    body.GetMotionProperties()->SetInverseMass(1 / mass.mass);
    body.GetMotionProperties()->SetInverseInertia(to_jolt(mass.inertia).Reciprocal(), to_jolt(mass.axes));
}

} // namespace

uint32_t body_record::child_id(SubShapeID part) const
{
    if (groups.empty())
        return SUNDER_NONE;
    SubShapeID within = part, rest;
    const child_group &group = groups[root ? root->GetSubShapeIndexFromID(part, within) : 0];
    return group.children[group.compound ? group.compound->GetSubShapeIndexFromID(within, rest) : 0].id;
}

sunder_shape_id backend::keep_shape(const ShapeSettings::ShapeResult &made)
{
    return made.IsValid() ? shapes.emplace(id_of(made.Get().GetPtr()), made.Get()).first->first : 0;
}

sunder_shape_id backend::create_shape(const sunder_shape_desc *given)
{
    sunder_shape_desc desc = given ? *given : sunder_shape_desc_default();
    switch (desc.kind) {
    case SUNDER_SHAPE_SPHERE:
        return keep_shape(SphereShapeSettings(desc.radius).Create());
    case SUNDER_SHAPE_BOX:
        return keep_shape(make_box(to_jolt(desc.half_extents)));
    case SUNDER_SHAPE_CAPSULE:
        return keep_shape(CapsuleShapeSettings(desc.half_extents.y, desc.radius).Create());
    default:
        return keep_shape(make_hull(desc));
    }
}

sunder_shape_id backend::create_height_field(const float *heights, uint32_t side, float spacing)
{
    // Jolt wants at least two blocks of two samples each way.
    uint32_t padded = std::max(side, 4u);
    std::vector<float> samples(size_t{padded} * padded, HeightFieldShapeConstants::cNoCollisionValue);
    for (size_t row = 0; row < side; row++)
        std::copy_n(heights + row * side, side, &samples[row * padded]);
    return keep_shape(
        HeightFieldShapeSettings(samples.data(), Vec3::sZero(), Vec3(spacing, 1, spacing), padded).Create());
}

void backend::destroy_shape(sunder_shape_id shape)
{
    shapes.erase(shape);
}

body_record &backend::add_record(BodyID id)
{
    records.resize(std::max<size_t>(records.size(), id.GetIndex() + 1));
    records[id.GetIndex()].id = id;
    return records[id.GetIndex()];
}

sunder_body_id backend::create_body(const sunder_body_desc *given)
{
    BodyCreationSettings settings(new SphereShape(1), RVec3::sZero(), Quat::sIdentity(), EMotionType::Static,
                                  static_layer);
    settings.mAllowDynamicOrKinematic = true;
    settings.mUserData = user_data;
    settings.mLinearDamping = 0;
    settings.mMaxLinearVelocity = 2000;
    const Body *body = bodies().CreateBody(settings);
    if (!body)
        return 0;
    sunder_body_id id = body_id_of(add_record(body->GetID()).id);
    reuse_body(id, given);
    return id;
}

// Merging the contacts in one plane would make a slab rest on its four corners, and a crate on one chunk.
void backend::set_reduction(const body_record &record)
{
    body_of(record.id)->SetUseManifoldReduction(merges_manifolds || !record.is_compound);
}

bool backend::reuse_body(sunder_body_id id, const sunder_body_desc *given)
{
    sunder_body_desc desc = given ? *given : sunder_body_desc_default();
    body_record &record = *record_of(to_jolt(id));
    Body &body = *body_of(record.id);
    bool dynamic = desc.motion == SUNDER_MOTION_DYNAMIC;
    record.user = desc.user;
    record.reports = desc.reports_contacts;
    record.mask = {desc.channel, desc.ignores};
    record.is_hit_box = is_hit_box(desc.motion, desc.channel);
    record.is_compound = desc.reports_contacts && desc.child_count > 1;
    make_groups(record, desc.children, desc.child_count);

    bodies().SetShape(record.id, whole_shape(record, dynamic ? to_jolt(desc.mass.centre) : Vec3::sZero()),
                      false, EActivation::DontActivate);
    body.GetShape()->GetCenterOfMass().StoreFloat3(&record.centre);
    bodies().SetMotionType(record.id, EMotionType(desc.motion), EActivation::DontActivate);
    bodies().SetMotionQuality(record.id, desc.fast ? EMotionQuality::LinearCast : EMotionQuality::Discrete);
    bodies().SetObjectLayer(record.id, body.IsStatic() ? static_layer : moving_layer);
    bodies().SetPositionAndRotation(record.id, to_jolt(desc.state.position), to_jolt(desc.state.rotation),
                                    EActivation::DontActivate);
    body.SetFriction(desc.friction);
    body.SetRestitution(desc.restitution);
    body.SetCollisionGroup(group_for(record.mask, dynamic));
    set_reduction(record);
    body.SetCollideKinematicVsNonDynamic(!dynamic && desc.reports_contacts && !record.is_hit_box);
    body.SetEnhancedInternalEdgeRemoval(object_of<Shape>(desc.children->shape)->GetType() ==
                                        EShapeType::HeightField);
    if (dynamic) {
        set_mass(body, desc.mass);
        body.GetMotionProperties()->SetAngularDamping(desc.spin_damping);
    }
    bodies().AddBody(record.id, EActivation::DontActivate);
    set_state(id, &desc.state);
    return true;
}

void backend::park_body(sunder_body_id id)
{
    body_record &record = *record_of(to_jolt(id));
    if (bodies().IsAdded(record.id))
        bodies().RemoveBody(record.id);
    record.ignored.clear();
    // Otherwise each pooled body would come to hold room for the largest island.
    record.groups = std::vector<child_group>();
    record.root = nullptr;
}

void backend::destroy_body(sunder_body_id id)
{
    park_body(id);
    bodies().DestroyBody(to_jolt(id));
    *record_of(to_jolt(id)) = {};
}

void backend::edit_body(sunder_body_id id, const uint32_t *removed, uint32_t removed_count,
                        const sunder_child *added, uint32_t added_count, const sunder_mass *mass)
{
    body_record &record = *record_of(to_jolt(id));
    edit_record(record, {removed, removed_count, added, added_count});
    record.is_compound |= record.reports && added_count > 1;
    set_reduction(record);

    Body &body = *body_of(record.id);
    Vec3 centre = body.IsDynamic() ? to_jolt(mass->centre) : Vec3::sZero();
    Vec3 velocity = body.GetPointVelocity(body.GetWorldTransform() * centre);
    bodies().SetShape(record.id, whole_shape(record, centre), false,
                      body.IsDynamic() ? EActivation::Activate : EActivation::DontActivate);
    body.GetShape()->GetCenterOfMass().StoreFloat3(&record.centre);
    if (body.IsDynamic()) {
        set_mass(body, *mass);
        body.SetLinearVelocityClamped(velocity);
    }
}

RVec3 backend::position_of(const Body &body)
{
    const body_record *record = record_of(body.GetID());
    return record && body.IsRigidBody()
               ? body.GetCenterOfMassPosition() - body.GetRotation() * Vec3(record->centre)
               : body.GetPosition();
}

sunder_body_state backend::state_of(const Body &body)
{
    Quat q = body.GetRotation();
    return {point_of(position_of(body)),
            {q.GetX(), q.GetY(), q.GetZ(), q.GetW()},
            vector_of(body.GetLinearVelocity()),
            vector_of(body.GetAngularVelocity()),
            body.IsActive()};
}

bool backend::get_state(sunder_body_id id, sunder_body_state *state)
{
    if (const controller *known = controller_of(id)) {
        Quat q = known->character->GetRotation();
        *state = {point_of(known->character->GetPosition()),
                  {q.GetX(), q.GetY(), q.GetZ(), q.GetW()},
                  vector_of(known->character->GetLinearVelocity()),
                  {0, 0, 0},
                  true};
        return true;
    }
    const Body *body = body_of(to_jolt(id));
    if (!body || !body->IsInBroadPhase())
        return false;
    *state = state_of(*body);
    return true;
}

void backend::set_state(sunder_body_id id, const sunder_body_state *state)
{
    Body *body = body_of(to_jolt(id));
    if (!body)
        return;
    if (position_of(*body) != to_jolt(state->position) || body->GetRotation() != to_jolt(state->rotation))
        bodies().SetPositionAndRotationWhenChanged(body->GetID(), to_jolt(state->position),
                                                   to_jolt(state->rotation), EActivation::DontActivate);
    if (body->IsStatic())
        return;
    body->SetLinearVelocityClamped(to_jolt(state->velocity));
    body->SetAngularVelocityClamped(to_jolt(state->angular_velocity));
    // A kinematic body that fell asleep would stop, however slowly it was meant to move.
    if (body->IsKinematic() && record_of(body->GetID()))
        body->SetAllowSleeping(body->GetLinearVelocity() == Vec3::sZero() &&
                               body->GetAngularVelocity() == Vec3::sZero());
    else if (record_of(body->GetID()))
        body->SetAllowSleeping(true);
    if (state->awake)
        bodies().ActivateBody(body->GetID());
    else
        bodies().DeactivateBody(body->GetID());
}

void backend::apply_impulse(sunder_body_id id, sunder_vec3 impulse, sunder_dvec3 point)
{
    bodies().AddImpulse(to_jolt(id), to_jolt(impulse), to_jolt(point));
}

sunder_vec3 backend::velocity_at(sunder_body_id id, sunder_dvec3 point)
{
    return vector_of(bodies().GetPointVelocity(to_jolt(id), to_jolt(point)));
}

void backend::ignore_pair(sunder_body_id id, sunder_body_id other, bool ignored)
{
    std::vector<sunder_body_id> &list = record_of(to_jolt(id))->ignored;
    list.erase(std::remove(list.begin(), list.end(), other), list.end());
    if (ignored)
        list.push_back(other);
    bodies().InvalidateContactCache(to_jolt(id));
}

sunder_joint_id backend::create_joint(const sunder_joint_desc *given)
{
    sunder_joint_desc desc = given ? *given : sunder_joint_desc_default();
    Body &a = *body_of(to_jolt(desc.bodies[0])), &b = *body_of(to_jolt(desc.bodies[1]));
    Quat first = to_jolt(desc.rotations[0]), second = to_jolt(desc.rotations[1]);
    Vec3 lowest = to_jolt(desc.lowest), highest = to_jolt(desc.highest);
    auto aim = [&](auto &settings, RVec3 &near, RVec3 &far) {
        settings.mNumVelocityStepsOverride = std::min(desc.iterations, 255u);
        settings.mNumPositionStepsOverride = settings.mNumVelocityStepsOverride / 5;
        settings.mSpace = EConstraintSpace::LocalToBodyCOM;
        near = RVec3(to_jolt(desc.positions[0]) - a.GetShape()->GetCenterOfMass());
        far = RVec3(to_jolt(desc.positions[1]) - b.GetShape()->GetCenterOfMass());
        settings.mAxisX1 = first.RotateAxisX();
        settings.mAxisY1 = first.RotateAxisY();
        settings.mAxisX2 = second.RotateAxisX();
        settings.mAxisY2 = second.RotateAxisY();
        return settings.Create(a, b);
    };
    FixedConstraintSettings rigid;
    SixDOFConstraintSettings limited;
    limited.mSwingType = ESwingType::Pyramid;
    for (uint32_t axis = 0; axis < 3; axis++) {
        limited.MakeFixedAxis(SixDOFConstraintSettings::EAxis(axis));
        limited.SetLimitedAxis(SixDOFConstraintSettings::EAxis(3 + axis), lowest[axis], highest[axis]);
    }
    Constraint *joint = lowest == Vec3::sZero() && highest == Vec3::sZero()
                            ? aim(rigid, rigid.mPoint1, rigid.mPoint2)
                            : aim(limited, limited.mPosition1, limited.mPosition2);
    system->AddConstraint(joint);
    joints.insert(joint);
    return id_of(joint);
}

void backend::destroy_joint(sunder_joint_id joint)
{
    auto *constraint = static_cast<TwoBodyConstraint *>(object_of<Constraint>(joint));
    bodies().ActivateConstraint(constraint);
    joints.erase(constraint);
    system->RemoveConstraint(constraint);
}

} // namespace sunder::jolt
