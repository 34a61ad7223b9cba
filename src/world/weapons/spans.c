// Finds where a ray enters and leaves each object. The engine says which chunks it meets, and their meshes
// give the exact span, since a hull may be much thicker than its chunk.
#include "world/weapons/weapons.h"

#include "base/material.h"
#include "geometry/polygon.h"

// In metres: how far behind a ray's start to look for a chunk that contains the start, and how far past a
// body's near face to look for its far one.
#define LEAD_DISTANCE 2
#define MAX_BODY_THICKNESS 20

// In kilograms; see is_light_debris().
#define MAX_LIGHT_MASS 1

// In metres. Two hits that are nearer than this are on one surface.
#define SAME_SURFACE 2e-4

typedef struct span_search {
    sunder_world *world;
    const sunder_ray *ray;
    dvec3 direction;
    double length;
} span_search;

// The ray in a chunk's own frame, where it runs along z through the origin.
typedef struct chunk_ray {
    sunder_world *world;
    matrix onto;
    dvec3 origin;
    quat to_world;
} chunk_ray;

static sunder_result add_ray_crossing(void *user, const dvec3 corners[3])
{
    const chunk_ray *ray = user;
    weapon_state *state = ray->world->weapons;
    dvec3 seen[3];
    double distance;
    for (int i = 0; i < 3; i++)
        seen[i] = matrix_apply(&ray->onto, sub(corners[i], ray->origin));
    if (!su_intersect_z_axis(seen[0], seen[1], seen[2], &distance))
        return SUNDER_OK;
    TRY(EXTEND(&ray->world->memory, &state->crossings, 1u));
    ray_crossing *slot = END_OF(state->crossings) - 1;
    for (; slot > state->crossings.items && slot[-1].distance > distance; slot--)
        *slot = slot[-1];
    *slot = (ray_crossing){distance,
                           rotate(ray->to_world, normalize(area_normal(corners[0], corners[1], corners[2])))};
    return SUNDER_OK;
}

// Inserts a span in order of entry. They are found in nearly that order.
static sunder_result insert_span(sunder_world *world, ray_span span)
{
    weapon_state *state = world->weapons;
    TRY(EXTEND(&world->memory, &state->spans, 1u));
    ray_span *slot = END_OF(state->spans) - 1;
    for (; slot > state->spans.items && slot[-1].entry > span.entry; slot--)
        *slot = slot[-1];
    *slot = span;
    return SUNDER_OK;
}

static sunder_result add_chunk_spans(const span_search *search, const sunder_ray_hit *hit)
{
    sunder_world *world = search->world;
    weapon_state *state = world->weapons;
    world_piece *piece = hit->user;
    chunk_shape shape = structure_chunk_shape(piece->structure, hit->child);
    transform space = structure_transform(piece);
    shape.placement.position = structure_chunk(piece->structure, hit->child)->centre;
    transform frame = transform_mul(&space, &shape.placement);
    plane_axes axes = axes_from_normal(inverse_rotate(frame.rotation, search->direction));
    chunk_ray ray = {world,
                     matrix_scale(matrix_transpose((matrix){axes.u, axes.v, axes.normal}), frame.scale),
                     inverse_transform_point(&frame, search->ray->from), frame.rotation};
    state->crossings.count = 0;
    TRY(su_visit_chunk_triangles(shape.breakable, shape.chunk, false, add_ray_crossing, &ray));
    const ray_crossing *entry = NULL;
    int depth = 0;
    for (const ray_crossing *next = state->crossings.items; next < END_OF(state->crossings); next++) {
        if (dot(next->normal, search->direction) < 0) {
            entry = depth++ ? entry : next;
        } else if (depth && !--depth && next->distance > 0 && entry->distance < search->length) {
            double from = maximum(entry->distance, 0), to = minimum(next->distance, search->length);
            ray_span span = {from, to, entry->normal, next->normal, hit->body, piece, .chunk = hit->child};
            TRY(insert_span(world, span));
        }
    }
    return SUNDER_OK;
}

// Adds the span of a body that is not a chunk. A ray in the opposite direction finds where it ends.
static sunder_result add_body_span(const span_search *search, const sunder_ray_hit *hit)
{
    weapon_state *state = search->world->weapons;
    ray_span span = {hit->fraction * search->length, search->length, .body = hit->body, hit->user, NONE};
    span.entry_normal = to_dvec3(hit->normal);
    span.exit_normal = search->direction;
    for (const ray_span *earlier = state->spans.items; earlier < END_OF(state->spans); earlier++)
        if (earlier->body == hit->body && earlier->exit + SAME_SURFACE >= span.entry)
            return SUNDER_OK;
    uint32_t count;
    double far = minimum(span.entry + MAX_BODY_THICKNESS, search->length), reach = far - span.entry;
    const sunder_ray_hit *back =
        su_cast_ray_all(search->world, add_scaled(search->ray->from, search->direction, far),
                        scale(search->direction, -reach), search->ray->ignores, &count);
    for (uint32_t i = 0; i < count; i++) {
        double distance = far - back[i].fraction * reach;
        if (back[i].body == hit->body &&
            distance > span.entry + SAME_SURFACE + FLT_EPSILON * search->length) {
            span.exit = distance;
            span.exit_normal = to_dvec3(back[i].normal);
        }
    }
    return insert_span(search->world, span);
}

// Whether a piece is debris too light to stop a bullet. Such pieces would lie in a crater and armour it.
static bool is_light_debris(const sunder_world *world, const world_piece *piece)
{
    return is_island_piece(piece) && is_loose_debris(piece) &&
           piece->mass < minimum(world->desc.solid_mass, MAX_LIGHT_MASS);
}

// Appends to `ray_hits` what lies along `reach` from the ray's start; with `is_lead`, the chunks before it.
static sunder_result append_ray_hits(const span_search *search, dvec3 reach, bool is_lead)
{
    sunder_world *world = search->world;
    dvec3 from = is_lead ? sub(search->ray->from, reach) : search->ray->from;
    uint32_t count;
    const sunder_ray_hit *found = su_cast_ray_all(world, from, reach, search->ray->ignores, &count);
    for (uint32_t i = 0; i < count; i++)
        if ((!is_lead || is_island_piece(found[i].user)) && !is_light_debris(world, found[i].user))
            TRY(PUSH(&world->memory, &world->weapons->ray_hits, found[i]));
    return SUNDER_OK;
}

static bool has_jagged_faces(const sunder_ray_hit *hit)
{
    const world_piece *piece = hit->user;
    return is_island_piece(piece) && is_jagged_pattern(chunk_material(piece->structure, hit->child)->pattern);
}

// The hulls are those of flat faces, so within one the ray may pass through a neighbour's jagged edge. This
// appends a hit on each neighbour of the first `count` hits.
static sunder_result append_jagged_neighbours(sunder_world *world, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        sunder_ray_hit hit = world->weapons->ray_hits.items[i];
        const world_piece *piece = hit.user;
        if (!has_jagged_faces(&hit))
            continue;
        const uint32_t chunk = hit.child;
        FOR_NEIGHBOURS (next, piece->structure->live->graph, chunk) {
            hit.child = next->chunk;
            if (next->chunk != SUNDER_GROUND && piece->structure->pieces[next->chunk] == piece)
                TRY(PUSH(&world->memory, &world->weapons->ray_hits, hit));
        }
    }
    return SUNDER_OK;
}

// A chunk whose hull the ray met, but only a neighbour's edge within it, shares that span. A hole then opens
// both.
static sunder_result share_neighbours_span(const span_search *search, const sunder_ray_hit *hit)
{
    const weapon_state *state = search->world->weapons;
    const ray_span *shared = NULL;
    double distance = hit->fraction * search->length;
    for (const ray_span *span = state->spans.items; span < END_OF(state->spans); span++) {
        if (span->piece == hit->user && span->chunk == hit->child)
            return SUNDER_OK;
        if (span->piece == hit->user && span->entry <= distance + SAME_SURFACE && span->exit > distance)
            shared = span;
    }
    if (!shared)
        return SUNDER_OK;
    ray_span copy = *shared;
    copy.chunk = hit->child;
    return insert_span(search->world, copy);
}

sunder_result su_find_ray_spans(sunder_world *world, const sunder_ray *ray)
{
    weapon_state *state = world->weapons;
    dvec3 reach = sub(ray->to, ray->from);
    const span_search search = {world, ray, normalize(reach), length(reach)};
    state->spans.count = state->ray_hits.count = 0;
    // Not every engine reports the body that a ray starts in.
    TRY(append_ray_hits(&search, scale(search.direction, LEAD_DISTANCE), true));
    uint32_t first_ahead = state->ray_hits.count;
    TRY(append_ray_hits(&search, reach, false));
    uint32_t hull_hits = state->ray_hits.count;
    TRY(append_jagged_neighbours(world, hull_hits));
    for (const sunder_ray_hit *hit = state->ray_hits.items; hit < END_OF(state->ray_hits); hit++)
        if (!su_is_hit_ignored(world, ray, hit) && !su_is_repeated_hit(state->ray_hits.items, hit))
            TRY(is_island_piece(hit->user) ? add_chunk_spans(&search, hit) : add_body_span(&search, hit));
    for (uint32_t i = first_ahead; i < hull_hits; i++)
        TRY(has_jagged_faces(&state->ray_hits.items[i])
                ? share_neighbours_span(&search, &state->ray_hits.items[i])
                : SUNDER_OK);
    return SUNDER_OK;
}
