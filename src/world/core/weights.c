// Passes weights down the graph of resting contacts. Each body, from the top down, shares its own weight and
// what it bears among its supports, so that their forces balance it about its centre as far as they can.
#include "world/core/core.h"

#include "math/moments.h"

// A contact supports if its normal is at least this near to the vertical.
#define LEAST_SUPPORT_COSINE 0.25

// Tyres push sideways with at most this share of a body's weight, and a person who walks into something with
// this.
#define TRACTION 0.4
#define WALKING_TRACTION 0.15

typedef struct weighed_body {
    dvec3 force, moment; // What it passes down, about `centre`.
    dvec3 centre;
    double mass;
    uint32_t last_support; // Of its contacts; `next_supports` leads to the others.
    uint32_t waiting;      // Its contacts with bodies above that have not passed their weight on.
    uint32_t push_count;   // Its contacts in which it pushes sideways.
    bool is_person, is_queued, is_grounded;
} weighed_body;

// The side of a contact that is held up by the other, or -1.
static int upper_side(const sunder_world *world, const sunder_contact *contact)
{
    double rise = -dot(to_dvec3(contact->normal), normalize(world->gravity));
    bool rests = fabs(closing_speed(contact)) < world->desc.impact_speed && is_in_range(contact->point);
    return rests && fabs(rise) >= LEAST_SUPPORT_COSINE ? rise > 0 : -1;
}

// NULL unless it has a weight.
static weighed_body *weighed_of(const sunder_world *world, sunder_body_id id)
{
    uint32_t index = map_get(&world->lookup, id);
    return index == NONE || !(world->contacts.weighed.items[index].mass > 0)
               ? NULL
               : &world->contacts.weighed.items[index];
}

// What the game moves holds up whatever lies on it, and passes on only its own weight.
static weighed_body *bearer_of(const sunder_world *world, const sunder_contact *contact)
{
    int lower = !upper_side(world, contact);
    return contact->masses[lower] > 0 ? weighed_of(world, contact->bodies[lower]) : NULL;
}

static void add_weighed(sunder_world *world, const sunder_contact *contact, int side)
{
    const world_piece *piece = contact->users[side];
    uint32_t *index = map_at(&world->lookup, contact->bodies[side]);
    if (*index != NONE)
        return;
    body_properties body = {.mass = piece && is_dynamic(piece) ? piece->mass : 0,
                            .centre = piece ? transform_point(&piece->before, piece->centre) : splat(0)};
    if (!piece || (piece->prop && piece->prop->motion == SUNDER_MOTION_KINEMATIC))
        su_get_side_properties(world, contact, side, &body);
    *index = world->contacts.weighed.count++;
    world->contacts.weighed.items[*index] =
        (weighed_body){scale(world->gravity, body.mass), .centre = body.centre, body.mass, NONE,
                       .is_person = body.is_person};
}

static void list_supports(sunder_world *world)
{
    contact_set *set = &world->contacts;
    for (uint32_t i = 0; i < set->count; i++) {
        const sunder_contact *contact = &set->all[i];
        int upper = upper_side(world, contact);
        add_weighed(world, contact, 0);
        add_weighed(world, contact, 1);
        weighed_body *body = upper < 0 ? NULL : weighed_of(world, contact->bodies[upper]);
        if (!body)
            continue;
        set->next_supports.items[i] = body->last_support;
        body->last_support = i;
        if (bearer_of(world, contact))
            bearer_of(world, contact)->waiting++;
    }
}

// As the bolts of a flange share a load: evenly, and more on the side towards which it lies. None can pull.
static void share_weight(sunder_world *world, const weighed_body *body)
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
    tensor second =
        tensor_add_scaled(isotropic_tensor(1e-3 * trace(central_moments(spread)) / spread.measure + 1e-8),
                          central_moments(spread), 1 / spread.measure);
    matrix inverse = matrix_inverse(tensor_to_matrix(second));
    dvec3 slope = matrix_apply(&inverse, sub((dvec3){line.x, line.y, 0}, middle));
    double total = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = body->last_support; i != NONE; i = set->next_supports.items[i]) {
            dvec2 at = to_plane_coords(&level, sub(set->all[i].point, body->centre));
            double share = maximum(1 + dot(slope, sub((dvec3){at.x, at.y, 0}, middle)), 1e-9);
            total += pass ? 0 : share;
            if (pass)
                set->forces.items[i] =
                    scale(body->force, (upper_side(world, &set->all[i]) ? -share : share) / total);
        }
    }
}

static void enqueue_weighed(sunder_world *world, weighed_body *body)
{
    body->is_queued = true;
    world->ids.items[world->ids.count++] = (uint32_t)(body - world->contacts.weighed.items);
}

static void pass_weight_down(sunder_world *world, const weighed_body *body)
{
    const contact_set *set = &world->contacts;
    if (body->last_support != NONE)
        share_weight(world, body);
    for (uint32_t i = body->last_support; i != NONE; i = set->next_supports.items[i]) {
        weighed_body *bearer = bearer_of(world, &set->all[i]);
        if (!bearer || bearer->is_queued)
            continue;
        dvec3 force = scale(set->forces.items[i], upper_side(world, &set->all[i]) ? -1 : 1);
        bearer->force = add(bearer->force, force);
        bearer->moment = add(bearer->moment, cross(sub(set->all[i].point, bearer->centre), force));
        if (!--bearer->waiting)
            enqueue_weighed(world, bearer);
    }
}

// Lists the bodies in `ids`, each before those that it lies on. Where some lie on each other in a circle, the
// highest goes first.
static sunder_result pass_weights_down(sunder_world *world)
{
    contact_set *set = &world->contacts;
    world->ids.count = 0;
    TRY(RESERVE(&world->memory, &world->ids, set->weighed.count));
    TRY(RESIZE(&world->memory, &world->order, set->weighed.count));
    for (uint32_t i = 0; i < set->weighed.count; i++) {
        world->order.items[i] =
            (key_value){double_sort_key(dot(set->weighed.items[i].centre, world->gravity)), i};
        if (!set->weighed.items[i].waiting)
            enqueue_weighed(world, &set->weighed.items[i]);
    }
    TRY(su_sort(&world->memory, world->order.items, world->order.count));
    for (uint32_t done = 0, highest = 0; done < set->weighed.count; done++) {
        for (; done == world->ids.count; highest++)
            if (!set->weighed.items[world->order.items[highest].value].is_queued)
                enqueue_weighed(world, &set->weighed.items[world->order.items[highest].value]);
        pass_weight_down(world, &set->weighed.items[world->ids.items[done]]);
    }
    return SUNDER_OK;
}

// Bodies that fall together do not press on each other.
static void drop_ungrounded(sunder_world *world)
{
    const contact_set *set = &world->contacts;
    for (uint32_t k = world->ids.count; k-- > 0;) {
        weighed_body *body = &set->weighed.items[world->ids.items[k]];
        for (uint32_t i = body->last_support; i != NONE; i = set->next_supports.items[i])
            body->is_grounded |=
                !bearer_of(world, &set->all[i]) || bearer_of(world, &set->all[i])->is_grounded;
        for (uint32_t i = body->last_support; i != NONE && !body->is_grounded;
             i = set->next_supports.items[i])
            set->forces.items[i] = splat(0);
    }
}

// The body of the game's, or the prop, that pushes sideways in a contact; or NULL.
static weighed_body *pusher_of(const sunder_world *world, const sunder_contact *contact)
{
    int side = contact->users[0] && !((const world_piece *)contact->users[0])->prop;
    const world_piece *piece = contact->users[side];
    bool is_level = fabs(dot(to_dvec3(contact->normal), normalize(world->gravity))) < LEAST_SUPPORT_COSINE;
    return is_level && (!piece || piece->prop) && closing_speed(contact) > 0 && is_in_range(contact->point)
               ? weighed_of(world, contact->bodies[side])
               : NULL;
}

// A body that the game drives at something gains again in each step the speed that it loses there.
static void add_pushes(sunder_world *world)
{
    const contact_set *set = &world->contacts;
    for (uint32_t i = 0; i < set->count; i++)
        if (pusher_of(world, &set->all[i]))
            pusher_of(world, &set->all[i])->push_count++;
    for (uint32_t i = 0; i < set->count; i++) {
        const weighed_body *body = pusher_of(world, &set->all[i]);
        if (!body)
            continue;
        double acceleration =
            minimum(closing_speed(&set->all[i]) / world->desc.step_seconds,
                    (body->is_person ? WALKING_TRACTION : TRACTION) * length(world->gravity));
        set->forces.items[i] =
            scale(to_dvec3(set->all[i].normal), body->mass * acceleration / body->push_count);
    }
}

sunder_result su_weigh_contacts(sunder_world *world)
{
    contact_set *set = &world->contacts;
    set->weighed.count = 0;
    TRY(RESIZE(&world->memory, &set->forces, set->count));
    memset(set->forces.items, 0, set->count * sizeof *set->forces.items);
    if (!(length(world->gravity) > 0))
        return SUNDER_OK;
    TRY(RESIZE(&world->memory, &set->next_supports, set->count));
    TRY(RESERVE(&world->memory, &set->weighed, 2 * set->count));
    TRY(map_reset(&world->memory, &world->lookup, 2 * (size_t)set->count));
    list_supports(world);
    TRY(pass_weights_down(world));
    drop_ungrounded(world);
    add_pushes(world);
    return SUNDER_OK;
}
