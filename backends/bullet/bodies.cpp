// Shapes, bodies and joints.
#include "bullet/backend.hpp"

#include <BulletCollision/CollisionShapes/btConvexPolyhedron.h>
#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>

namespace sunder::bullet
{
namespace
{

// A fast body is swept as a sphere of this fraction of its least half-width, so that sliding is no hit.
constexpr btScalar SWEEP_RADIUS_FRACTION = 0.7f;

std::unique_ptr<btConvexHullShape> make_hull(const shape &source, float scale, btScalar margin)
{
    auto hull = std::make_unique<btConvexHullShape>();
    for (const btVector3 &point : source.points)
        hull->addPoint(scale * point, false);
    hull->setMargin(margin);
    hull->recalcLocalAabb();
    return hull;
}

// Finding a hull's faces takes a hundred times as long as scaling them.
void scale_faces(btConvexPolyhedron &faces, btScalar scale)
{
    for (int i = 0; i < faces.m_vertices.size(); i++)
        faces.m_vertices[i] *= scale;
    for (int i = 0; i < faces.m_faces.size(); i++)
        faces.m_faces[i].m_plane[3] *= scale;
    for (btVector3 *length : {&faces.m_localCenter, &faces.m_extents, &faces.mC, &faces.mE})
        *length *= scale;
    faces.m_radius *= scale;
}

std::unique_ptr<btCollisionShape> make_polyhedron(const shape &source, float scale, btScalar margin)
{
    if (source.desc.kind == SUNDER_SHAPE_BOX) {
        auto box = std::make_unique<btBoxShape>(scale * to_bullet(source.desc.half_extents));
        box->setMargin(std::min(margin, box->getMargin()));
        box->initializePolyhedralFeatures();
        return box;
    }
    auto hull = make_hull(source, scale, margin);
    if (scale != 1) {
        const auto &unit = static_cast<const btConvexHullShape &>(*source.scaled.at(1));
        if (unit.getConvexPolyhedron()) {
            hull->setPolyhedralFeatures(const_cast<btConvexPolyhedron &>(*unit.getConvexPolyhedron()));
            scale_faces(const_cast<btConvexPolyhedron &>(*hull->getConvexPolyhedron()), scale);
        }
        return hull;
    }
    // With faces, Bullet finds a whole patch of contact at once and not one point each step.
    hull->initializePolyhedralFeatures();
    // A point gets no face and a line one with an undefined normal, and Bullet would clip against it anyway.
    if (hull->getConvexPolyhedron()->m_faces.size() < 2)
        return make_hull(source, scale, margin);
    return hull;
}

btCollisionShape *scaled_shape(shape &source, float scale, btScalar margin)
{
    std::unique_ptr<btCollisionShape> &collision_shape = source.scaled[scale];
    if (collision_shape)
        return collision_shape.get();
    if (source.side) {
        auto [lowest, highest] = std::minmax_element(source.heights.begin(), source.heights.end());
        collision_shape = std::make_unique<btHeightfieldTerrainShape>(
            source.side, source.side, source.heights.data(), *lowest, *highest, 1, false);
        collision_shape->setLocalScaling(scale * btVector3(source.spacing, 1, source.spacing));
        btScalar half = source.spacing * btScalar(source.side - 1) / 2;
        source.offset = btVector3(half, (*lowest + *highest) / 2, half);
    } else if (source.desc.kind == SUNDER_SHAPE_SPHERE) {
        collision_shape = std::make_unique<btSphereShape>(scale * source.desc.radius);
    } else if (source.desc.kind == SUNDER_SHAPE_CAPSULE) {
        collision_shape = std::make_unique<btCapsuleShape>(scale * source.desc.radius,
                                                           2 * scale * source.desc.half_extents.y);
    } else {
        collision_shape = make_polyhedron(source, scale, margin);
    }
    return collision_shape.get();
}

// This user index tells the backend's bodies from the game's.
constexpr int SUNDER_BODY_MARK = 0x53554e44;

// Puts a body in Bullet's usual group for its motion type, so that a game's masks work unchanged. A
// controller's usual mask leaves out hit boxes.
void add_to_world(btDiscreteDynamicsWorld &world, body &target)
{
    if (target.isStaticOrKinematicObject())
        world.addRigidBody(
            &target, target.is_hit_box ? btBroadphaseProxy::KinematicFilter : btBroadphaseProxy::StaticFilter,
            btBroadphaseProxy::AllFilter ^ btBroadphaseProxy::StaticFilter ^
                btBroadphaseProxy::KinematicFilter);
    else
        world.addRigidBody(&target, btBroadphaseProxy::DefaultFilter, btBroadphaseProxy::AllFilter);
}

} // namespace

body::body(backend *physics) : btRigidBody(0, nullptr, nullptr), owner(physics)
{
    m_checkCollideWith = 1;
    setUserIndex3(SUNDER_BODY_MARK);
}

body *as_sunder_body(const btCollisionObject *object)
{
    return object->getUserIndex3() == SUNDER_BODY_MARK
               ? static_cast<body *>(const_cast<btCollisionObject *>(object))
               : nullptr;
}

static btTransform body_frame(const btCollisionObject &object)
{
    const body *ours = as_sunder_body(&object);
    return ours ? object.getWorldTransform() * ours->principal.inverse() : object.getWorldTransform();
}

saved_state current_state(const btCollisionObject &object)
{
    if (const btRigidBody *rigid = btRigidBody::upcast(&object))
        return {&object, object.getWorldTransform(), rigid->getLinearVelocity(), rigid->getAngularVelocity()};
    return {&object, object.getWorldTransform()};
}

sunder_body_state get_body_state(const btCollisionObject &object)
{
    saved_state now = current_state(object);
    return to_body_state(body_frame(object), now.velocity, now.angular_velocity,
                         object.isActive() && (object.isKinematicObject() || !object.isStaticObject()));
}

bool body::checkCollideWithOverride(const btCollisionObject *other) const
{
    return mask.collides_with(owner->get_channel_mask(other)) &&
           !std::count(ignored.begin(), ignored.end(), other) && btRigidBody::checkCollideWithOverride(other);
}

// A height field reports a triangle in place of its child.
uint32_t body::child_id(int index) const
{
    return children[size_t(index) < children.size() ? size_t(index) : 0].id;
}

// The id of the child whose bounds are nearest to a point. A tie goes to the nearest centre.
uint32_t body::child_near(const btVector3 &point) const
{
    btVector3 local_point = getWorldTransform().invXform(point), low, high;
    std::pair least(BT_LARGE_FLOAT, BT_LARGE_FLOAT);
    int nearest = 0;
    for (int i = 0; i < compound->getNumChildShapes(); i++) {
        compound->getChildShape(i)->getAabb(compound->getChildTransform(i), low, high);
        btVector3 clamped = local_point;
        clamped.setMax(low);
        clamped.setMin(high);
        std::pair distances(clamped.distance2(local_point), local_point.distance2((low + high) / 2));
        nearest = distances < least ? i : nearest;
        least = std::min(least, distances);
    }
    return child_id(nearest);
}

// Giving each shape a new margin takes time, so a small change is ignored.
void backend::suggest_tolerance(float tolerance)
{
    if (has_fixed_tolerance || (tolerance > margin && tolerance < 4 * margin))
        return;
    margin = tolerance / 2;
    world->getSolverInfo().m_linearSlop = margin;
    for (auto &[id, source] : shapes) {
        for (auto &[scale, collision_shape] : source->scaled) {
            if (collision_shape->getShapeType() != CONVEX_HULL_SHAPE_PROXYTYPE)
                continue;
            collision_shape->setMargin(margin);
            static_cast<btConvexHullShape &>(*collision_shape).recalcLocalAabb();
        }
    }
}

sunder_shape_id backend::create_shape(const sunder_shape_desc *desc)
{
    auto created = std::make_unique<shape>();
    created->desc = *desc;
    for (uint32_t i = 0; desc->kind == SUNDER_SHAPE_HULL && i < desc->point_count; i++)
        created->points.push_back(to_bullet(desc->points[i]));
    if (desc->kind == SUNDER_SHAPE_HULL && created->points.empty())
        return 0;
    scaled_shape(*created, 1, margin);
    sunder_shape_id id = id_of(created.get());
    shapes[id] = std::move(created);
    return id;
}

sunder_shape_id backend::create_height_field(const float *heights, uint32_t side, float spacing)
{
    if (side < 2)
        return 0;
    auto created = std::make_unique<shape>();
    created->heights.assign(heights, heights + size_t(side) * side);
    created->side = int(side);
    created->spacing = spacing;
    sunder_shape_id id = id_of(created.get());
    shapes[id] = std::move(created);
    return id;
}

void backend::destroy_shape(sunder_shape_id id)
{
    shapes.erase(id);
}

void backend::add_child(body &target, const sunder_child &child) const
{
    shape &source = *object_of<shape>(child.shape);
    btCollisionShape *collision_shape = scaled_shape(source, child.scale, margin);
    btTransform placed(to_bullet(child.rotation), to_bullet(child.position));
    placed.setOrigin(placed * (child.scale * source.offset));
    target.compound->addChildShape(target.principal.inverseTimes(placed), collision_shape);
}

void backend::make_compound(body &target, const sunder_mass *mass) const
{
    target.principal =
        mass ? btTransform(to_bullet(mass->axes), to_bullet(mass->centre)) : btTransform::getIdentity();
    target.compound = std::make_unique<btCompoundShape>(true, int(target.children.size()));
    for (const sunder_child &child : target.children)
        add_child(target, child);
    target.setCollisionShape(target.compound.get());
    target.setMassProps(mass ? mass->mass : 0, mass ? to_bullet(mass->inertia) : btVector3(0, 0, 0));
}

sunder_body_id backend::create_body(const sunder_body_desc *desc)
{
    auto created = std::make_unique<body>(this);
    sunder_body_id id = id_of<btCollisionObject>(created.get());
    bodies[id] = std::move(created);
    reuse_body(id, desc);
    return id;
}

bool backend::reuse_body(sunder_body_id id, const sunder_body_desc *desc)
{
    body &target = *bodies[id];
    bool dynamic = desc->motion == SUNDER_MOTION_DYNAMIC;
    target.children.assign(desc->children, desc->children + desc->child_count);
    target.user = desc->user;
    target.reports_contacts = desc->reports_contacts;
    target.mask = {desc->channel, desc->ignores};
    target.is_hit_box = is_hit_box(desc->motion, desc->channel);
    make_compound(target, dynamic ? &desc->mass : nullptr);
    int kind = dynamic                                ? 0
               : desc->motion == SUNDER_MOTION_STATIC ? body::CF_STATIC_OBJECT
                                                      : body::CF_KINEMATIC_OBJECT;
    target.setCollisionFlags(kind | body::CF_CUSTOM_MATERIAL_CALLBACK);
    target.setFriction(desc->friction);
    target.setRestitution(desc->restitution);
    target.setDamping(0, 1 - std::exp(-desc->spin_damping));

    btVector3 low, high;
    target.compound->getAabb(btTransform::getIdentity(), low, high);
    btVector3 half = (high - low) / 2;
    target.sweep_radius = dynamic && desc->fast ? SWEEP_RADIUS_FRACTION * half[half.minAxis()] : 0;
    target.slow_seconds = 0;
    target.bounding_radius = half.length();
    target.setSleepingThresholds(BT_LARGE_FLOAT, BT_LARGE_FLOAT); // See update_sleep_timer().

    target.setWorldTransform(btTransform(to_bullet(desc->state.rotation), to_bullet(desc->state.position)) *
                             target.principal);
    add_to_world(*world, target);
    set_state(id, &desc->state);
    return true;
}

void backend::park_body(sunder_body_id id)
{
    body &target = *bodies[id];
    int index = target.getWorldArrayIndex();
    if (index < 0)
        return;
    // Bullet moves its last body into the gap.
    saved_state last =
        state_before_substep(world->getCollisionObjectArray()[world->getNumCollisionObjects() - 1]);
    world->removeRigidBody(&target);
    if (size_t(index) < saved_states.size())
        saved_states[size_t(index)] = last;
    target.ignored.clear();
}

void backend::destroy_body(sunder_body_id id)
{
    park_body(id);
    bodies.erase(id);
}

void backend::edit_body(sunder_body_id id, const uint32_t *removed, uint32_t removed_count,
                        const sunder_child *added, uint32_t added_count, const sunder_mass *mass)
{
    body &target = *bodies[id];
    std::vector<sunder_child> &children = target.children;
    bool dynamic = !target.isStaticOrKinematicObject();
    world->getPairCache()->cleanProxyFromPairs(target.getBroadphaseHandle(), world->getDispatcher());
    for (size_t i = children.size(); i-- > 0;) {
        if (!std::binary_search(removed, removed + removed_count, children[i].id))
            continue;
        children[i] = children.back();
        children.pop_back();
        if (!dynamic)
            target.compound->removeChildShapeByIndex(int(i));
    }
    children.insert(children.end(), added, added + added_count);
    for (uint32_t i = 0; !dynamic && i < added_count; i++)
        add_child(target, added[i]);
    // A new centre of mass moves every child within Bullet's frame.
    if (dynamic) {
        btTransform frame = body_frame(target);
        btVector3 velocity = point_velocity(&target, frame * to_bullet(mass->centre));
        make_compound(target, mass);
        target.setLinearVelocity(velocity);
        target.setCenterOfMassTransform(frame * target.principal);
        target.activate();
        save_state(target);
    }
    world->updateSingleAabb(&target);
}

// Null unless the body is in Bullet's world. The game may have deleted one of its bodies, so the id is
// searched for before it is used as a pointer.
btCollisionObject *backend::find_object_in_world(sunder_body_id id) const
{
    auto *object = object_of<btCollisionObject>(id);
    bool present = bodies.count(id) ? object->getWorldArrayIndex() >= 0
                                    : world->getCollisionObjectArray().findLinearSearch2(object) >= 0;
    return present ? object : nullptr;
}

btRigidBody *backend::find_rigid_body_in_world(sunder_body_id id) const
{
    btCollisionObject *object = find_object_in_world(id);
    return object ? btRigidBody::upcast(object) : nullptr;
}

bool backend::get_state(sunder_body_id id, sunder_body_state *state)
{
    const btCollisionObject *object = find_object_in_world(id);
    if (object)
        *state = get_body_state(*object);
    return object != nullptr;
}

void backend::set_state(sunder_body_id id, const sunder_body_state *state)
{
    btRigidBody *object = find_rigid_body_in_world(id);
    if (!object)
        return;
    body *ours = find_body(object);
    bool awake = state->awake && (object->isKinematicObject() || !object->isStaticObject());
    btTransform frame(to_bullet(state->rotation), to_bullet(state->position));
    object->setLinearVelocity(awake ? to_bullet(state->velocity) : btVector3(0, 0, 0));
    object->setAngularVelocity(awake ? to_bullet(state->angular_velocity) : btVector3(0, 0, 0));
    object->setCenterOfMassTransform(ours ? frame * ours->principal : frame);
    object->setDeactivationTime(awake ? 0 : 2 * gDeactivationTime);
    if (ours || object->getActivationState() != DISABLE_DEACTIVATION)
        object->forceActivationState(awake ? ACTIVE_TAG : ISLAND_SLEEPING);
    if (ours && ours->isKinematicObject()) {
        ours->kinematic_velocity = ours->getLinearVelocity();
        ours->kinematic_angular_velocity = ours->getAngularVelocity();
        bool moving = !ours->kinematic_velocity.isZero() || !ours->kinematic_angular_velocity.isZero();
        ours->forceActivationState(moving ? DISABLE_DEACTIVATION : ISLAND_SLEEPING);
        apply_kinematic_velocity(*ours);
    }
    world->updateSingleAabb(object);
    save_state(*object);
}

void backend::apply_impulse(sunder_body_id id, sunder_vec3 impulse, sunder_dvec3 point)
{
    if (btRigidBody *object = find_rigid_body_in_world(id)) {
        object->applyImpulse(to_bullet(impulse), to_bullet(point) - object->getCenterOfMassPosition());
        object->activate();
        save_state(*object);
    }
}

sunder_vec3 backend::velocity_at(sunder_body_id id, sunder_dvec3 point)
{
    return to_vec3(point_velocity(find_rigid_body_in_world(id), to_bullet(point)));
}

void backend::ignore_pair(sunder_body_id id, sunder_body_id other, bool ignored)
{
    body &target = *bodies[id];
    const auto *object = object_of<btCollisionObject>(other);
    target.ignored.erase(std::remove(target.ignored.begin(), target.ignored.end(), object),
                         target.ignored.end());
    btCollisionObject *present = find_object_in_world(other);
    // Bullet's character controller asks only the masks.
    if (btBroadphaseProxy *proxy = target.getBroadphaseProxy(); proxy && !ignored)
        proxy->m_collisionFilterMask |= btBroadphaseProxy::CharacterFilter;
    else if (proxy && present && is_controller(*present))
        proxy->m_collisionFilterMask &= ~btBroadphaseProxy::CharacterFilter;
    if (!ignored)
        return;
    target.ignored.push_back(object);
    btOverlappingPairCache *pairs = world->getPairCache();
    if (btBroadphasePair *pair =
            present ? pairs->findPair(target.getBroadphaseHandle(), present->getBroadphaseHandle()) : nullptr)
        pairs->cleanOverlappingPair(*pair, world->getDispatcher());
}

sunder_joint_id backend::create_joint(const sunder_joint_desc *desc)
{
    btRigidBody *pair[2];
    btTransform frames[2];
    for (int i = 0; i < 2; i++) {
        pair[i] = find_rigid_body_in_world(desc->bodies[i]);
        frames[i] = btTransform(to_bullet(desc->rotations[i]), to_bullet(desc->positions[i]));
        if (const body *ours = find_body(pair[i]))
            frames[i] = ours->principal.inverseTimes(frames[i]);
    }
    // Bullet measures the first frame's rotation in the second, so the limits are negated.
    auto joint = std::make_unique<btGeneric6DofSpring2Constraint>(*pair[0], *pair[1], frames[0], frames[1]);
    joint->setAngularLowerLimit(-to_bullet(desc->highest));
    joint->setAngularUpperLimit(-to_bullet(desc->lowest));
    if (int(desc->iterations) > world->getSolverInfo().m_numIterations)
        joint->setOverrideNumSolverIterations(int(desc->iterations));
    world->addConstraint(joint.get());
    sunder_joint_id id = id_of(joint.get());
    joints[id] = std::move(joint);
    return id;
}

void backend::destroy_joint(sunder_joint_id joint)
{
    btTypedConstraint &constraint = *joints[joint];
    constraint.getRigidBodyA().activate();
    constraint.getRigidBodyB().activate();
    world->removeConstraint(&constraint);
    joints.erase(joint);
}

} // namespace sunder::bullet
