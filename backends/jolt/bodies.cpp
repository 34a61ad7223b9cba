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

// Each change in place recomputes the compound's bounds, so a larger edit builds a new compound.
constexpr size_t MAX_EDITS_IN_PLACE = 24;

// A body with more children keeps them in groups of GROUP_SIZE, so that an edit costs the same at any size.
constexpr size_t MAX_UNGROUPED_CHILDREN = 512, GROUP_SIZE = 64;

// Jolt collides shapes faster with rounded edges. The radius is this fraction of a shape's thinnest side.
constexpr float CONVEX_RADIUS_FRACTION = 0.04f;

ShapeSettings::ShapeResult make_box(Vec3Arg half)
{
    return BoxShapeSettings(half,
                            std::min(2 * CONVEX_RADIUS_FRACTION * half.ReduceMin(), cDefaultConvexRadius))
        .Create();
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
        Vec3 corner = hull.GetPoint(i), direction = corner.NormalizedOr(Vec3::sAxisX());
        if (direction.Dot(corner - core->GetSupport(direction)) > 3 * radius + tolerance)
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
        std::min(CONVEX_RADIUS_FRACTION * bounds.GetSize().ReduceMin(), cDefaultConvexRadius);
    // Jolt refuses a hull if it has merged faces that are further from flat than the tolerance allows.
    ShapeSettings::ShapeResult result;
    for (float fraction : {1e-4f, 1e-3f, 1e-2f}) {
        hull.mHullTolerance = fraction * bounds.GetSize().ReduceMax();
        hull.ClearCachedResult();
        result = hull.Create();
        if (result.IsValid())
            break;
    }
    if (result.IsValid() &&
        is_rounded_badly(static_cast<const ConvexHullShape &>(*result.Get()), hull.mHullTolerance)) {
        hull.mMaxConvexRadius = 0;
        hull.ClearCachedResult();
        result = hull.Create();
    }
    if (!desc.point_count || (result.IsValid() && result.Get()->GetInnerRadius() > 0))
        return result;
    Vec3 half = Vec3::sMax(bounds.GetExtent(),
                           Vec3::sReplicate(std::max(1e-4f * bounds.GetSize().ReduceMax(), 1e-5f)));
    return RotatedTranslatedShapeSettings(bounds.GetCenter(), Quat::sIdentity(), make_box(half).Get())
        .Create();
}

RefConst<Shape> scaled_child_shape(const sunder_child &child)
{
    const Shape *shape = object_of<Shape>(child.shape);
    return child.scale == 1 ? shape : new ScaledShape(shape, Vec3::sReplicate(child.scale));
}

Ref<MutableCompoundShape> create_compound(const MutableCompoundShapeSettings &settings)
{
    return static_cast<MutableCompoundShape *>(settings.Create().Get().GetPtr());
}

void build_group_compound(child_group &group, bool under_root)
{
    group.compound = nullptr;
    if (group.children.size() < (under_root ? 1 : 2))
        return;
    MutableCompoundShapeSettings settings;
    settings.mSubShapes.reserve(group.children.size());
    for (const sunder_child &child : group.children)
        settings.AddShape(to_jolt(child.position), to_jolt(child.rotation), scaled_child_shape(child));
    group.compound = create_compound(settings);
}

void build_child_groups(body_record &record, const sunder_child *children, size_t count)
{
    bool grouped = count > MAX_UNGROUPED_CHILDREN;
    size_t size = grouped ? GROUP_SIZE : count;
    MutableCompoundShapeSettings settings;
    record.groups.resize((count + size - 1) / size);
    for (size_t i = 0; i < record.groups.size(); i++) {
        record.groups[i].children.assign(children + i * size, children + std::min(count, (i + 1) * size));
        build_group_compound(record.groups[i], grouped);
        if (grouped)
            settings.AddShape(Vec3::sZero(), Quat::sIdentity(), record.groups[i].compound);
    }
    record.root = grouped ? create_compound(settings) : nullptr;
}

// The arguments of edit_body().
struct body_edit {
    const uint32_t *removed;
    uint32_t removed_count;
    const sunder_child *added;
    uint32_t added_count;
};

// Edits a list of children, and `compound` too unless that is null. Returns whether anything changed.
bool edit_children(std::vector<sunder_child> &children, const body_edit &edit, MutableCompoundShape *compound)
{
    size_t before = children.size();
    for (const sunder_child *next = edit.added; next != edit.added + edit.added_count; next++) {
        children.push_back(*next);
        if (compound)
            compound->AddShape(to_jolt(next->position), to_jolt(next->rotation), scaled_child_shape(*next));
    }
    for (size_t i = before; i-- > 0;) {
        if (!std::binary_search(edit.removed, edit.removed + edit.removed_count, children[i].id))
            continue;
        const sunder_child &last = children[i] = children.back();
        if (compound) {
            compound->ModifyShape(uint32_t(i), to_jolt(last.position), to_jolt(last.rotation),
                                  scaled_child_shape(last));
            compound->RemoveShape(uint32_t(children.size() - 1));
        }
        children.pop_back();
    }
    return edit.added_count || children.size() != before;
}

// Edits a body that has several groups. The added children form a new group, since they lie close together.
void edit_groups(body_record &record, const body_edit &edit)
{
    size_t before = record.groups.size();
    if (edit.added_count) {
        record.groups.push_back({{edit.added, edit.added + edit.added_count}, nullptr});
        build_group_compound(record.groups.back(), true);
        record.root->AddShape(Vec3::sZero(), Quat::sIdentity(), record.groups.back().compound);
    }
    for (size_t i = before; i-- > 0;) {
        child_group &group = record.groups[i];
        if (!edit_children(group.children, {edit.removed, edit.removed_count, nullptr, 0}, nullptr))
            continue;
        build_group_compound(group, true);
        if (group.compound) {
            record.root->ModifyShape(uint32_t(i), Vec3::sZero(), Quat::sIdentity(), group.compound);
        } else {
            record.root->RemoveShape(uint32_t(i));
            record.groups.erase(record.groups.begin() + ptrdiff_t(i));
        }
    }
}

void edit_body_children(body_record &record, const body_edit &edit)
{
    if (record.root) {
        edit_groups(record, edit);
        return;
    }
    child_group &group = record.groups[0];
    bool in_place = group.compound && edit.removed_count + edit.added_count <= MAX_EDITS_IN_PLACE;
    edit_children(group.children, edit, in_place ? group.compound.GetPtr() : nullptr);
    if (group.children.size() > MAX_UNGROUPED_CHILDREN) {
        std::vector<sunder_child> all = std::move(group.children);
        build_child_groups(record, all.data(), all.size());
    } else if (!in_place) {
        build_group_compound(group, false);
    }
}

// Wraps a body's children in a shape with this centre of mass. Jolt would assume a uniform density.
RefConst<Shape> make_body_shape(const body_record &record, Vec3Arg centre)
{
    const sunder_child &first_child = record.groups[0].children[0];
    RefConst<Shape> shape = (record.root ? record.root : record.groups[0].compound).GetPtr();
    if (!shape)
        shape = new RotatedTranslatedShape(to_jolt(first_child.position), to_jolt(first_child.rotation),
                                           scaled_child_shape(first_child));
    return new OffsetCenterOfMassShape(shape, centre - shape->GetCenterOfMass());
}

sunder_quat to_quat(QuatArg q)
{
    return {q.GetX(), q.GetY(), q.GetZ(), q.GetW()};
}

void set_mass(Body &body, const sunder_mass &mass)
{
    body.GetMotionProperties()->SetInverseMass(1 / mass.mass);
    body.GetMotionProperties()->SetInverseInertia(to_jolt(mass.inertia).Reciprocal(), to_jolt(mass.axes));
}

} // namespace

uint32_t body_record::child_id(SubShapeID sub_shape) const
{
    if (groups.empty())
        return SUNDER_NONE;
    SubShapeID in_group = sub_shape, rest;
    const child_group &group = groups[root ? root->GetSubShapeIndexFromID(sub_shape, in_group) : 0];
    return group.children[group.compound ? group.compound->GetSubShapeIndexFromID(in_group, rest) : 0].id;
}

sunder_shape_id backend::register_shape(const ShapeSettings::ShapeResult &result)
{
    return result.IsValid() ? shapes.emplace(id_of(result.Get().GetPtr()), result.Get()).first->first : 0;
}

sunder_shape_id backend::create_shape(const sunder_shape_desc *desc)
{
    switch (desc->kind) {
    case SUNDER_SHAPE_SPHERE:
        return register_shape(SphereShapeSettings(desc->radius).Create());
    case SUNDER_SHAPE_BOX:
        return register_shape(make_box(to_jolt(desc->half_extents)));
    case SUNDER_SHAPE_CAPSULE:
        return register_shape(CapsuleShapeSettings(desc->half_extents.y, desc->radius).Create());
    default:
        return register_shape(make_hull(*desc));
    }
}

sunder_shape_id backend::create_height_field(const float *heights, uint32_t side, float spacing)
{
    // Jolt wants at least two blocks of two samples each way.
    uint32_t padded = std::max(side, 4u);
    std::vector<float> samples(size_t{padded} * padded, HeightFieldShapeConstants::cNoCollisionValue);
    for (size_t row = 0; row < side; row++)
        std::copy_n(heights + row * side, side, &samples[row * padded]);
    return register_shape(
        HeightFieldShapeSettings(samples.data(), Vec3::sZero(), Vec3(spacing, 1, spacing), padded).Create());
}

void backend::destroy_shape(sunder_shape_id id)
{
    shapes.erase(id);
}

body_record &backend::add_record(BodyID id)
{
    records.resize(std::max<size_t>(records.size(), id.GetIndex() + 1));
    records[id.GetIndex()].id = id;
    return records[id.GetIndex()];
}

sunder_body_id backend::create_body(const sunder_body_desc *desc)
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
    reuse_body(id, desc);
    return id;
}

// On a compound, manifold reduction would make a slab rest on its four corners, and a crate on one chunk.
void backend::update_manifold_reduction(const body_record &record)
{
    find_body(record.id)->SetUseManifoldReduction(merges_manifolds || !record.is_compound);
}

bool backend::reuse_body(sunder_body_id id, const sunder_body_desc *desc)
{
    body_record &record = *find_record(to_jolt(id));
    Body &body = *find_body(record.id);
    bool dynamic = desc->motion == SUNDER_MOTION_DYNAMIC;
    record.user = desc->user;
    record.reports_contacts = desc->reports_contacts;
    record.mask = {desc->channel, desc->ignores};
    record.is_hit_box = is_hit_box(desc->motion, desc->channel);
    record.is_compound = desc->reports_contacts && desc->child_count > 1;
    build_child_groups(record, desc->children, desc->child_count);

    bodies().SetShape(record.id,
                      make_body_shape(record, dynamic ? to_jolt(desc->mass.centre) : Vec3::sZero()), false,
                      EActivation::DontActivate);
    body.GetShape()->GetCenterOfMass().StoreFloat3(&record.centre);
    bodies().SetMotionType(record.id, EMotionType(desc->motion), EActivation::DontActivate);
    bodies().SetMotionQuality(record.id, desc->fast ? EMotionQuality::LinearCast : EMotionQuality::Discrete);
    bodies().SetObjectLayer(record.id, body.IsStatic() ? static_layer : moving_layer);
    bodies().SetPositionAndRotation(record.id, to_jolt(desc->state.position), to_jolt(desc->state.rotation),
                                    EActivation::DontActivate);
    body.SetFriction(desc->friction);
    body.SetRestitution(desc->restitution);
    body.SetCollisionGroup(make_collision_group(record.mask, dynamic));
    update_manifold_reduction(record);
    body.SetCollideKinematicVsNonDynamic(!dynamic && desc->reports_contacts && !record.is_hit_box);
    body.SetEnhancedInternalEdgeRemoval(object_of<Shape>(desc->children->shape)->GetType() ==
                                        EShapeType::HeightField);
    if (dynamic) {
        set_mass(body, desc->mass);
        body.GetMotionProperties()->SetAngularDamping(desc->spin_damping);
    }
    bodies().AddBody(record.id, EActivation::DontActivate);
    set_state(id, &desc->state);
    return true;
}

void backend::park_body(sunder_body_id id)
{
    body_record &record = *find_record(to_jolt(id));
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
    *find_record(to_jolt(id)) = {};
}

void backend::edit_body(sunder_body_id id, const uint32_t *removed, uint32_t removed_count,
                        const sunder_child *added, uint32_t added_count, const sunder_mass *mass)
{
    body_record &record = *find_record(to_jolt(id));
    edit_body_children(record, {removed, removed_count, added, added_count});
    record.is_compound |= record.reports_contacts && added_count > 1;
    update_manifold_reduction(record);

    Body &body = *find_body(record.id);
    Vec3 centre = body.IsDynamic() ? to_jolt(mass->centre) : Vec3::sZero();
    Vec3 velocity = body.GetPointVelocity(body.GetWorldTransform() * centre);
    bodies().SetShape(record.id, make_body_shape(record, centre), false,
                      body.IsDynamic() ? EActivation::Activate : EActivation::DontActivate);
    body.GetShape()->GetCenterOfMass().StoreFloat3(&record.centre);
    if (body.IsDynamic()) {
        set_mass(body, *mass);
        body.SetLinearVelocityClamped(velocity);
    }
}

RVec3 backend::frame_position(const Body &body)
{
    const body_record *record = find_record(body.GetID());
    return record && body.IsRigidBody()
               ? body.GetCenterOfMassPosition() - body.GetRotation() * Vec3(record->centre)
               : body.GetPosition();
}

sunder_body_state backend::get_body_state(const Body &body)
{
    return {to_dvec3(frame_position(body)), to_quat(body.GetRotation()), to_vec3(body.GetLinearVelocity()),
            to_vec3(body.GetAngularVelocity()), body.IsActive()};
}

bool backend::get_state(sunder_body_id id, sunder_body_state *state)
{
    if (const controller *tracked = find_controller(id)) {
        const CharacterVirtual &character = *tracked->character;
        *state = {to_dvec3(character.GetPosition()), to_quat(character.GetRotation()),
                  to_vec3(character.GetLinearVelocity()), sunder_vec3(), true};
        return true;
    }
    const Body *body = find_body(to_jolt(id));
    if (!body || !body->IsInBroadPhase())
        return false;
    *state = get_body_state(*body);
    return true;
}

void backend::set_state(sunder_body_id id, const sunder_body_state *state)
{
    Body *body = find_body(to_jolt(id));
    if (!body)
        return;
    if (frame_position(*body) != to_jolt(state->position) || body->GetRotation() != to_jolt(state->rotation))
        bodies().SetPositionAndRotationWhenChanged(body->GetID(), to_jolt(state->position),
                                                   to_jolt(state->rotation), EActivation::DontActivate);
    if (body->IsStatic())
        return;
    body->SetLinearVelocityClamped(to_jolt(state->velocity));
    body->SetAngularVelocityClamped(to_jolt(state->angular_velocity));
    // A kinematic body that fell asleep would stop, however slowly it was meant to move.
    bool is_still = body->GetLinearVelocity() == Vec3::sZero() && body->GetAngularVelocity() == Vec3::sZero();
    if (find_record(body->GetID()))
        body->SetAllowSleeping(!body->IsKinematic() || is_still);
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
    return to_vec3(bodies().GetPointVelocity(to_jolt(id), to_jolt(point)));
}

void backend::ignore_pair(sunder_body_id id, sunder_body_id other, bool ignored)
{
    std::vector<sunder_body_id> &list = find_record(to_jolt(id))->ignored;
    list.erase(std::remove(list.begin(), list.end(), other), list.end());
    if (ignored)
        list.push_back(other);
    bodies().InvalidateContactCache(to_jolt(id));
}

sunder_joint_id backend::create_joint(const sunder_joint_desc *desc)
{
    Body &a = *find_body(to_jolt(desc->bodies[0])), &b = *find_body(to_jolt(desc->bodies[1]));
    Quat first = to_jolt(desc->rotations[0]), second = to_jolt(desc->rotations[1]);
    Vec3 lowest = to_jolt(desc->lowest), highest = to_jolt(desc->highest);
    auto create_constraint = [&](auto &settings, RVec3 &point_a, RVec3 &point_b) {
        settings.mNumVelocityStepsOverride = std::min(desc->iterations, 255u);
        settings.mNumPositionStepsOverride = settings.mNumVelocityStepsOverride / 5;
        settings.mSpace = EConstraintSpace::LocalToBodyCOM;
        point_a = RVec3(to_jolt(desc->positions[0]) - a.GetShape()->GetCenterOfMass());
        point_b = RVec3(to_jolt(desc->positions[1]) - b.GetShape()->GetCenterOfMass());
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
                            ? create_constraint(rigid, rigid.mPoint1, rigid.mPoint2)
                            : create_constraint(limited, limited.mPosition1, limited.mPosition2);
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
