// Contacts, from Bullet's manifolds.
#include "bullet/backend.hpp"

#include <utility>

namespace sunder::bullet
{
namespace
{

// In metres: how far from a box's edges a normal is snapped to the face.
constexpr btScalar EDGE_CLEARANCE = 1;

ContactAddedCallback game_callback;

// The radius of a sphere or a capsule, and 0 for any other shape.
btScalar ball_radius(const btCollisionShape &shape)
{
    if (shape.getShapeType() == SPHERE_SHAPE_PROXYTYPE)
        return static_cast<const btSphereShape &>(shape).getRadius();
    return shape.getShapeType() == CAPSULE_SHAPE_PROXYTYPE
               ? static_cast<const btCapsuleShape &>(shape).getRadius()
               : 0;
}

// Finds the face through which a point inside a compound last leaves a child along a direction.
struct surface_search final : btDbvt::ICollide {
    const body &compound;
    btVector3 point, direction, surface{0, 0, 0};
    btScalar depth = 0;

    surface_search(const body &target, const btVector3 &from, const btVector3 &along)
        : compound(target), point(from), direction(along)
    {
    }

    using ICollide::Process;
    void Process(const btDbvtNode *leaf) override
    {
        hull_span span;
        btScalar margin = compound.compound->getChildShape(leaf->dataAsInt)->getMargin();
        if (clip_to_child(compound, leaf->dataAsInt, point, direction, margin, span) && span.entry <= 0 &&
            span.exit > depth) {
            depth = span.exit;
            surface = span.exit_normal;
        }
    }
};

// On a thin pane Bullet may give a ball only contacts with edges, so dropping all would let it through. Those
// that lean less than this from the face beside them are kept.
constexpr btScalar MIN_FACE_COSINE = 0.95f;

// Makes a ball's contact the one that it has with the plane through that point, whose normal is `face`.
void move_to_face(btManifoldPoint &point, const btCollisionObject &ball, const btCollisionObject &compound,
                  btScalar radius, const btVector3 &face, btScalar sign)
{
    btVector3 &on_compound = sign > 0 ? point.m_positionWorldOnB : point.m_positionWorldOnA;
    btVector3 &on_ball = sign > 0 ? point.m_positionWorldOnA : point.m_positionWorldOnB;
    btVector3 to_centre = (radius + point.getDistance()) * sign * point.m_normalWorldOnB;
    on_ball = on_compound + to_centre - radius * face;
    point.m_distance1 = to_centre.dot(face) - radius;
    point.m_normalWorldOnB = sign * face;
    on_compound = on_ball - point.m_distance1 * face;
    (sign > 0 ? point.m_localPointB : point.m_localPointA) =
        compound.getWorldTransform().invXform(on_compound);
    (sign > 0 ? point.m_localPointA : point.m_localPointB) = ball.getWorldTransform().invXform(on_ball);
}

// If a ball's contact is with an internal edge of a compound, moves its points a metre apart, so that Bullet
// drops it. `sign` is 1 if the compound is body B.
void drop_at_seam(btManifoldPoint &point, const btCollisionObjectWrapper &ball,
                  const btCollisionObject *other, btScalar sign)
{
    const btRigidBody *rolling = btRigidBody::upcast(ball.getCollisionObject());
    body *compound = as_sunder_body(other);
    btScalar radius = ball_radius(*ball.getCollisionShape());
    if (!rolling || !compound || compound->children.size() < 2 || radius < seam_probe::MIN_RADIUS)
        return;
    btVector3 position = sign > 0 ? point.m_positionWorldOnB : point.m_positionWorldOnA,
              normal = sign * point.m_normalWorldOnB, ends[2];
    btVector3 velocity = rolling->getLinearVelocity() - point_velocity(compound, position);
    btVector3 direction = btVector3(velocity).safeNormalize(), u, v;
    btPlaneSpace1(normal, u, v);
    const btTransform &pose = compound->getWorldTransform();
    auto search_at = [&](const btVector3 &end) {
        surface_search search(*compound, position + end, normal);
        const btDbvt &tree = *compound->compound->getDynamicAabbTree();
        tree.collideTV(tree.m_root, btDbvtVolume::FromCR(pose.invXform(search.point), 0), search);
        return search;
    };
    btVector3 face(0, 0, 0);
    auto hits = [&](const btVector3 &, const btVector3 &end) {
        face = search_at(end).surface;
        return !face.isZero();
    };
    bool is_at_seam = seam_probe::is_landing_at_seam(normal, u, v, float(-velocity.dot(normal)),
                                                     float(radius), float(-point.getDistance()), hits);
    if (is_at_seam && face.dot(normal) > MIN_FACE_COSINE)
        return move_to_face(point, *rolling, *compound, radius, face, sign);
    if (!is_at_seam && seam_probe::make_rolling_ray(normal, direction, float(-direction.dot(normal)), ends)) {
        surface_search search = search_at(ends[1]);
        is_at_seam =
            search.depth > 0 && std::abs(direction.dot(search.surface)) < seam_probe::MAX_ROLLING_SINE;
    }
    if (!is_at_seam)
        return;
    (sign > 0 ? point.m_localPointB : point.m_localPointA) -= normal * pose.getBasis();
    point.m_distance1 += 1;
}

// Against a box as large as the ground, Bullet's rounding now and then gives a normal that points anywhere,
// even inward. Far from the box's edges it can only be that of the face. `sign` is 1 if the box is B.
void snap_normal_to_face(btManifoldPoint &point, const btCollisionObjectWrapper &box, btScalar sign)
{
    if (box.getCollisionShape()->getShapeType() != BOX_SHAPE_PROXYTYPE)
        return;
    const btTransform &pose = box.getWorldTransform();
    btVector3 local_point = pose.invXform(sign > 0 ? point.m_positionWorldOnB : point.m_positionWorldOnA);
    btVector3 gaps = static_cast<const btBoxShape *>(box.getCollisionShape())->getHalfExtentsWithMargin() -
                     local_point.absolute();
    int axis = gaps.minAxis();
    if (gaps[(axis + 1) % 3] > EDGE_CLEARANCE && gaps[(axis + 2) % 3] > EDGE_CLEARANCE)
        point.m_normalWorldOnB =
            std::copysign(btScalar(1), local_point[axis]) * sign * pose.getBasis().getColumn(axis);
}

bool on_contact_added(btManifoldPoint &point, const btCollisionObjectWrapper *a, int part_a, int index_a,
                      const btCollisionObjectWrapper *b, int part_b, int index_b)
{
    bool game_wants_callback = false;
    body *ours = nullptr;
    for (const btCollisionObject *object : {a->getCollisionObject(), b->getCollisionObject()}) {
        ours = as_sunder_body(object) ? as_sunder_body(object) : ours;
        game_wants_callback |= !as_sunder_body(object) &&
                               object->getCollisionFlags() & btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK;
    }
    if (ours) {
        ours->owner->adjust_contact_point(point, a->getCollisionObject(), b->getCollisionObject());
        snap_normal_to_face(point, *b, 1);
        snap_normal_to_face(point, *a, -1);
        drop_at_seam(point, *a, b->getCollisionObject(), 1);
        drop_at_seam(point, *b, a->getCollisionObject(), -1);
    }
    return game_wants_callback && game_callback &&
           game_callback(point, a, part_a, index_a, b, part_b, index_b);
}

bool has_hit_box(const btCollisionObject *const pair[2])
{
    return std::any_of(pair, pair + 2, [](const btCollisionObject *object) {
        return as_sunder_body(object) && as_sunder_body(object)->is_hit_box;
    });
}

} // namespace

void backend::listen_for_contacts()
{
    static std::mutex lock;
    std::lock_guard<std::mutex> guard(lock);
    if (gContactAddedCallback != on_contact_added)
        game_callback = std::exchange(gContactAddedCallback, on_contact_added);
}

// Combines friction and restitution as geometric means, where Bullet would multiply them. Also saves the
// state of the game's bodies: the game may have set a velocity since the last step, and this is the last
// moment at which that can be read.
void backend::adjust_contact_point(btManifoldPoint &point, const btCollisionObject *a,
                                   const btCollisionObject *b)
{
    point.m_combinedFriction = std::sqrt(a->getFriction() * b->getFriction());
    point.m_combinedRestitution = std::sqrt(a->getRestitution() * b->getRestitution());
    for (const btCollisionObject *object : {a, b}) {
        if (find_body(object) || object->isStaticOrKinematicObject() || !btRigidBody::upcast(object))
            continue;
        std::lock_guard<std::mutex> guard(saved_states_lock);
        save_state(*btRigidBody::upcast(object));
    }
}

// Fills in a contact's bodies, users and masses, and keeps it if it is needed. The caller fills in the rest.
void backend::add_contact(sunder_contact contact, const btCollisionObject *const pair[2])
{
    bool reports_contacts = false;
    for (int i = 0; i < 2; i++) {
        const btRigidBody *rigid = btRigidBody::upcast(pair[i]);
        const body *ours = find_body(pair[i]);
        contact.bodies[i] = id_of(pair[i]);
        contact.users[i] = ours ? ours->user : nullptr;
        contact.masses[i] = rigid && rigid->getInvMass() > 0 ? float(1 / rigid->getInvMass()) : 0;
        reports_contacts |= ours && ours->reports_contacts;
    }
    if (least_reported_speed > 0 &&
        !(reports_contacts && (has_hit_box(pair) || is_contact_needed(contact, least_reported_speed))))
        return;
    contacts.push_back(contact);
    for (int i = 0; i < 2 && (has_hit_box(pair) || is_contact_needed(contact, MIN_IMPACT_SPEED)); i++)
        if (contact.masses[i] > 0)
            before_impacts.try_emplace(contact.bodies[i], state_before_substep(pair[i]));
}

void backend::record_contact(const btPersistentManifold &manifold)
{
    const btCollisionObject *pair[2] = {manifold.getBody0(), manifold.getBody1()};
    btVector3 impulse(0, 0, 0), point(0, 0, 0), normal(0, 0, 0);
    btScalar total_weight = 0;
    for (int i = 0; i < manifold.getNumContacts(); i++) {
        const btManifoldPoint &p = manifold.getContactPoint(i);
        // A point that is only being pushed out of penetration has no impulse.
        btScalar weight = p.m_appliedImpulse + (p.getDistance() < 0 ? SIMD_EPSILON : 0);
        total_weight += weight;
        point += weight * p.m_positionWorldOnB;
        normal -= weight * p.m_normalWorldOnB;
        if (p.m_appliedImpulse > 0)
            impulse -= p.m_appliedImpulseLateral1 * p.m_lateralFrictionDir1 +
                       p.m_appliedImpulseLateral2 * p.m_lateralFrictionDir2;
    }
    auto takes_part = [](const btCollisionObject *object) {
        return object->hasContactResponse() && !is_controller(*object);
    };
    if (!(total_weight > 0) || normal.length2() == 0 || (!pair[0]->isActive() && !pair[1]->isActive()) ||
        !std::all_of(pair, pair + 2, takes_part))
        return;
    sunder_contact contact = {};
    point /= total_weight;
    contact.point = to_dvec3(point);
    contact.normal = to_vec3(normal.normalized());
    contact.impulse = to_vec3(impulse + normal);
    for (int i = 0; i < 2; i++) {
        const btManifoldPoint &first = manifold.getContactPoint(0);
        const body *ours = find_body(pair[i]);
        saved_state before = state_before_substep(pair[i]);
        // Against a moving mesh, Bullet gives a triangle in place of the child.
        bool meets_mesh = pair[!i]->getCollisionShape()->getShapeType() == GIMPACT_SHAPE_PROXYTYPE;
        contact.children[i] = !ours        ? SUNDER_NONE
                              : meets_mesh ? ours->child_near(to_bullet(contact.point))
                                           : ours->child_id(i ? first.m_index1 : first.m_index0);
        contact.velocities[i] =
            to_vec3(before.velocity + before.angular_velocity.cross(point - before.pose.getOrigin()));
    }
    add_contact(contact, pair);
}

const sunder_contact *backend::take_contacts(float least_speed, uint32_t *count)
{
    auto is_dropped = [&](const sunder_contact &contact) {
        auto is_box = [&](sunder_body_id id) { return bodies.count(id) && bodies[id]->is_hit_box; };
        return !is_contact_needed(contact, least_speed) &&
               std::none_of(contact.bodies, contact.bodies + 2, is_box);
    };
    contacts.erase(std::remove_if(contacts.begin(), contacts.end(), is_dropped), contacts.end());
    *count = uint32_t(contacts.size());
    return contacts.data();
}

} // namespace sunder::bullet
