// Computes resting contact forces from masses alone, since engines do not report them reliably. From the top
// down, each body divides its weight and its load among its supports, balanced about its centre.
#include "world/core/core.h"

#include "math/moments.h"

// A contact supports if its normal is at least this near to the vertical.
#define MIN_SUPPORT_COSINE 0.25

// Tyres push sideways with at most this fraction of a body's weight, and a walking person with the second.
#define TRACTION 0.4
#define WALKING_TRACTION 0.15

// A node of the graph of resting contacts.
typedef struct loaded_body {
    dvec3 force, moment; // What it passes down, about `centre`.
    dvec3 centre;
    double mass;
    uint32_t last_support; // A contact's index; `next_supports` links it to the others.
    uint32_t waiting;      // Its contacts with bodies above that have not passed their weight on.
    uint32_t push_count;   // Its contacts in which it pushes sideways.
    bool is_person, is_queued, is_grounded;
} loaded_body;

// The side of a contact that rests on the other, or -1 if it is not a resting contact.
static int upper_side(const sunder_world *world, const sunder_contact *contact)
{
    double rise = -dot(to_dvec3(contact->normal), normalize(world->gravity));
    bool rests = fabs(closing_speed(contact)) < world->desc.impact_speed && is_in_range(contact->point);
    return rests && fabs(rise) >= MIN_SUPPORT_COSINE ? rise > 0 : -1;
}

// NULL unless the body has a mass.
static loaded_body *find_loaded_body(const sunder_world *world, sunder_body_id id)
{
    loaded_body *bodies = world->contacts.loaded_bodies.items;
    uint32_t index = map_get(&world->lookup, id);
    return index != NONE && bodies[index].mass > 0 ? &bodies[index] : NULL;
}

// The lower body of a resting contact if it is dynamic. A static or kinematic one passes no load on.
static loaded_body *supporting_body(const sunder_world *world, const sunder_contact *contact)
{
    int lower = !upper_side(world, contact);
    return contact->masses[lower] > 0 ? find_loaded_body(world, contact->bodies[lower]) : NULL;
}

static void add_loaded_body(sunder_world *world, const sunder_contact *contact, int side)
{
    const world_piece *piece = contact->users[side];
    uint32_t *index = map_at(&world->lookup, contact->bodies[side]);
    if (*index != NONE)
        return;
    body_properties body = {.mass = piece && is_dynamic(piece) ? piece->mass : 0};
    body.centre = piece ? transform_point(&piece->previous_pose, piece->centre) : splat(0);
    if (!piece || (piece->prop && piece->prop->motion == SUNDER_MOTION_KINEMATIC))
        su_get_contact_body_properties(world, contact, side, &body);
    contact_set *set = &world->contacts;
    *index = set->loaded_bodies.count++;
    set->loaded_bodies.items[*index] = (loaded_body){scale(world->gravity, body.mass), .centre = body.centre,
                                                     body.mass, NONE, .is_person = body.is_person};
}

// Builds the graph: a node for each body, with a list of the contacts that hold it up.
static void list_supports(sunder_world *world)
{
    contact_set *set = &world->contacts;
    for (uint32_t i = 0; i < set->count; i++) {
        const sunder_contact *contact = &set->all[i];
        int upper = upper_side(world, contact);
        add_loaded_body(world, contact, 0);
        add_loaded_body(world, contact, 1);
        loaded_body *body = upper < 0 ? NULL : find_loaded_body(world, contact->bodies[upper]);
        if (!body)
            continue;
        set->next_supports.items[i] = body->last_support;
        body->last_support = i;
        if (supporting_body(world, contact))
            supporting_body(world, contact)->waiting++;
    }
}

// Divides a body's load among its supports as in a bolt group: evenly, plus a linear term. None can pull.
static void distribute_weight(sunder_world *world, const loaded_body *body)
{
    const contact_set *set = &world->contacts;
    plane_axes level = axes_from_normal(normalize(world->gravity));
    moments spread = {0};
    for (uint32_t i = body->last_support; i != NONE; i = set->next_supports.items[i]) {
        dvec2 at = to_plane_coords(&level, sub(set->all[i].point, body->centre));
        spread =
            moments_add_scaled(spread, moments_translate((moments){.measure = 1}, (dvec3){at.x, at.y, 0}), 1);
    }
    dvec2 line =
        to_plane_coords(&level, scale(cross(body->force, body->moment), 1 / length_squared(body->force)));
    dvec3 middle = centroid_of(spread);
    tensor central = central_moments(spread),
           padding = isotropic_tensor(1e-3 * trace(central) / spread.measure + 1e-8);
    matrix inverse =
        matrix_inverse(tensor_to_matrix(tensor_add_scaled(padding, central, 1 / spread.measure)));
    dvec3 slope = matrix_apply(&inverse, sub((dvec3){line.x, line.y, 0}, middle));
    double total = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = body->last_support; i != NONE; i = set->next_supports.items[i]) {
            dvec2 at = to_plane_coords(&level, sub(set->all[i].point, body->centre));
            double fraction = maximum(1 + dot(slope, sub((dvec3){at.x, at.y, 0}, middle)), 1e-9);
            total += pass ? 0 : fraction;
            if (pass)
                set->forces.items[i] =
                    scale(body->force, (upper_side(world, &set->all[i]) ? -fraction : fraction) / total);
        }
    }
}

static void enqueue_loaded_body(sunder_world *world, loaded_body *body)
{
    body->is_queued = true;
    world->ids.items[world->ids.count++] = (uint32_t)(body - world->contacts.loaded_bodies.items);
}

static void pass_weight_down(sunder_world *world, const loaded_body *body)
{
    const contact_set *set = &world->contacts;
    if (body->last_support != NONE)
        distribute_weight(world, body);
    for (uint32_t i = body->last_support; i != NONE; i = set->next_supports.items[i]) {
        loaded_body *support = supporting_body(world, &set->all[i]);
        if (!support || support->is_queued)
            continue;
        dvec3 force = scale(set->forces.items[i], upper_side(world, &set->all[i]) ? -1 : 1);
        support->force = add(support->force, force);
        support->moment = add(support->moment, cross(sub(set->all[i].point, support->centre), force));
        if (!--support->waiting)
            enqueue_loaded_body(world, support);
    }
}

// Visits bodies from the top down, and leaves that order in `ids`. A cycle is broken at its highest body.
static sunder_result propagate_weights(sunder_world *world)
{
    loaded_body *bodies = world->contacts.loaded_bodies.items;
    uint32_t count = world->contacts.loaded_bodies.count;
    world->ids.count = 0;
    TRY(RESERVE(&world->memory, &world->ids, count));
    TRY(RESIZE(&world->memory, &world->order, count));
    for (uint32_t i = 0; i < count; i++) {
        world->order.items[i] = (key_value){double_sort_key(dot(bodies[i].centre, world->gravity)), i};
        if (!bodies[i].waiting)
            enqueue_loaded_body(world, &bodies[i]);
    }
    TRY(su_sort(&world->memory, world->order.items, count));
    for (uint32_t done = 0, highest = 0; done < count; done++) {
        for (; done == world->ids.count; highest++)
            if (!bodies[world->order.items[highest].value].is_queued)
                enqueue_loaded_body(world, &bodies[world->order.items[highest].value]);
        pass_weight_down(world, &bodies[world->ids.items[done]]);
    }
    return SUNDER_OK;
}

// Bodies that fall together do not press on each other.
static void clear_ungrounded_forces(sunder_world *world)
{
    const contact_set *set = &world->contacts;
    for (uint32_t k = world->ids.count; k-- > 0;) {
        loaded_body *body = &set->loaded_bodies.items[world->ids.items[k]];
        for (uint32_t i = body->last_support; i != NONE; i = set->next_supports.items[i])
            body->is_grounded |=
                !supporting_body(world, &set->all[i]) || supporting_body(world, &set->all[i])->is_grounded;
        for (uint32_t i = body->last_support; i != NONE && !body->is_grounded;
             i = set->next_supports.items[i])
            set->forces.items[i] = splat(0);
    }
}

// The body of the game's, or the prop, that pushes sideways in a contact; or NULL.
static loaded_body *pushing_body(const sunder_world *world, const sunder_contact *contact)
{
    int side = contact->users[0] && !((const world_piece *)contact->users[0])->prop;
    const world_piece *piece = contact->users[side];
    bool is_level = fabs(dot(to_dvec3(contact->normal), normalize(world->gravity))) < MIN_SUPPORT_COSINE;
    bool pushes = is_level && (!piece || piece->prop) && closing_speed(contact) > 0;
    return pushes && is_in_range(contact->point) ? find_loaded_body(world, contact->bodies[side]) : NULL;
}

// Adds the forces of bodies that the game drives against something. Such a body regains in each step the
// speed that it loses there, so its force is the mass times that acceleration, up to its traction. Traction
// acts along the body's motion, so one that grazes a wall presses on it with only a small part of that.
static void add_sideways_pushes(sunder_world *world)
{
    const contact_set *set = &world->contacts;
    for (uint32_t i = 0; i < set->count; i++)
        if (pushing_body(world, &set->all[i]))
            pushing_body(world, &set->all[i])->push_count++;
    for (uint32_t i = 0; i < set->count; i++) {
        const loaded_body *body = pushing_body(world, &set->all[i]);
        if (!body)
            continue;
        double traction = (body->is_person ? WALKING_TRACTION : TRACTION) * length(world->gravity);
        double closing = closing_speed(&set->all[i]);
        double acceleration = minimum(closing / world->desc.step_seconds,
                                      traction * closing / length(relative_velocity(&set->all[i])));
        set->forces.items[i] =
            scale(to_dvec3(set->all[i].normal), body->mass * acceleration / body->push_count);
    }
}

sunder_result su_compute_contact_forces(sunder_world *world)
{
    contact_set *set = &world->contacts;
    set->loaded_bodies.count = 0;
    TRY(RESIZE(&world->memory, &set->forces, set->count));
    memset(set->forces.items, 0, set->count * sizeof *set->forces.items);
    if (!(length(world->gravity) > 0))
        return SUNDER_OK;
    TRY(RESIZE(&world->memory, &set->next_supports, set->count));
    TRY(RESERVE(&world->memory, &set->loaded_bodies, 2 * set->count));
    TRY(map_reset(&world->memory, &world->lookup, 2 * (size_t)set->count));
    list_supports(world);
    TRY(propagate_weights(world));
    clear_ungrounded_forces(world);
    add_sideways_pushes(world);
    return SUNDER_OK;
}
