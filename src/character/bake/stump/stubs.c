// Adds what stands out of a cap: bones with their marrow, or a machine's struts and wires.
#include "base/random.h"
#include "character/bake/stump/shaper.h"

// As fractions of the region's radius.
#define BONE_RADIUS 0.27
#define WIRE_RADIUS 0.065
// A trunk's spine is thinner for its size than a limb's bone: beyond this radius in metres, a bone has only
// that fraction.
#define LIMB_BONE_RADIUS 0.02
#define TRUNK_BONE_RADIUS 0.18
// A cut along a limb has about twice the radius of one across it.
#define LYING_BONE_SCALE 0.65
// A bone's direction leans no further from the cut's normal than this cosine.
#define MIN_BONE_COSINE 0.6
// The room that a bone must gain to be worth moving it by a metre.
#define BONE_MOVE_COST 0.15
// A stub is at least this many of its footprints away from the floor's edge.
#define STUB_CLEARANCE 1.25
#define MAX_WIRES 8
#define WIRE_ATTEMPTS 40

// One ring of a stub, and the faces that lead to it. The last has a width of 0, and is a single point.
typedef struct stub_ring {
    float width, length, stain; // The first two are fractions of the stub's.
    float splinters;            // How far the ring follows a broken end.
    uint8_t layer, group;
} stub_ring;

static const stub_ring BONE_RINGS[] = {{1.1f, 0, 1, 0, TISSUE_BONE, 0},
                                       {0.97f, 0.4f, 0.42f, 0.2f, TISSUE_BONE, 0},
                                       {0.97f, 1, 0.08f, 1, TISSUE_BONE, 0},
                                       {0.62f, 1, 0.25f, 0.8f, TISSUE_BONE, 1},
                                       {0, 0.9f, 0.8f, 0, TISSUE_MARROW, 0}};
static const stub_ring WIRE_RINGS[] = {{1, 0, 0.8f, 0, TISSUE_BONE, 0},
                                       {1, 0.4f, 0.1f, 0, TISSUE_BONE, 0},
                                       {1, 0.8f, 0, 0, TISSUE_BONE, 0},
                                       {0.55f, 0.82f, 0, 0, TISSUE_BONE, 1},
                                       {0, 1.1f, 0, 0, TISSUE_MARROW, 0}};

typedef struct stub_list {
    stump_stub items[MAX_STUBS];
    uint32_t count;
} stub_list;

// The largest footprint that a stub can have at a point.
static double room_for_stub(const stump_shaper *shaper, const stub_list *stubs, dvec3 point)
{
    double room = su_depth_in_loops(&shaper->floor, NONE, point);
    for (const stump_stub *other = stubs->items; other < stubs->items + stubs->count; other++)
        room = minimum(
            room, sqrt(segment_distance_squared(flatten_z(point), flatten_z(sub(other->centre, other->span)),
                                                flatten_z(add(other->centre, other->span)))) -
                      other->footprint);
    return room / STUB_CLEARANCE;
}

// Rigs often have a bone just under the skin, and a rim may be pinched there. A bone that does not fit moves
// towards the best of the centres of the circles that the samples reach.
static void move_bone_inwards(const stump_shaper *shaper, const stub_list *stubs, double wanted,
                              dvec3 *centre)
{
    dvec3 target = *centre;
    double best = -DBL_MAX;
    for (const rim_sample *sample = shaper->samples.items; sample < END_OF(shaper->samples); sample++) {
        dvec3 point = add_scaled(sample->position, sample->inward, sample->reach);
        double cost = BONE_MOVE_COST * length(flatten_z(sub(point, *centre)));
        if (minimum(sample->reach / STUB_CLEARANCE, 1.5 * wanted) - cost <= best)
            continue;
        double score = minimum(room_for_stub(shaper, stubs, point), 1.5 * wanted) - cost;
        target = score > best ? point : target;
        best = maximum(best, score);
    }
    for (int steps = 4; steps > 0 && room_for_stub(shaper, stubs, *centre) < wanted; steps--)
        *centre = lerp(*centre, target, 1.0 / steps);
}

// Shortens a bone that lies along the cut until all of it has room. Returns whether any is left.
static bool fit_lying_bone(const stump_shaper *shaper, const stub_list *stubs, stump_stub *stub)
{
    enum {
        STEPS = 12
    };
    int first = 0, best_first = 0, best_last = 0;
    for (int i = 0; i <= STEPS; i++) {
        if (room_for_stub(shaper, stubs, add_scaled(stub->centre, stub->span, 2.0 * i / STEPS - 1)) <
            stub->radius) {
            first = i + 1;
        } else if (i - first > best_last - best_first) {
            best_first = first;
            best_last = i;
        }
    }
    stub->centre = add_scaled(stub->centre, stub->span, (double)(best_first + best_last) / STEPS - 1);
    stub->span = scale(stub->span, (double)(best_last - best_first) / STEPS);
    return best_last > best_first;
}

static void place_bone_stub(const stump_shaper *shaper, const bone_segment *bone, stub_list *stubs)
{
    const stump_region *region = shaper->region;
    stump_stub stub = {region->centre, {0, 0, shaper->outward}, .paint = 0};
    double radius = clamp(LIMB_BONE_RADIUS, TRUNK_BONE_RADIUS * region->radius, BONE_RADIUS * region->radius);
    // Most bones are far from the region, and no point of it is further from its centre than this.
    bool crosses =
        su_meet_stump_plane(shaper, region, bone, &stub) &&
        length(flatten_z(sub(stub.centre, region->centre))) < region->perimeter / 2 + length(stub.span);
    if (crosses && length_squared(stub.span) > 0 && !shaper->cut->is_at_joint) {
        stub.radius = stub.footprint = LYING_BONE_SCALE * radius;
        if (fit_lying_bone(shaper, stubs, &stub))
            stubs->items[stubs->count++] = stub;
        return;
    }
    crosses = crosses && su_depth_in_loops(&shaper->builder->rim.polygon, region->loop, stub.centre) >
                             -0.25 * region->radius;
    if (!crosses && !shaper->needs_bone)
        return;
    stub.centre = crosses ? stub.centre : region->centre;
    stub.span = splat(0);
    double cosine = maximum(fabs(stub.direction.z), MIN_BONE_COSINE), wanted = radius / cosine;
    stub.direction = scale(normalize(flatten_z(stub.direction)), sqrt(maximum(1 - square(cosine), 0)));
    stub.direction.z = shaper->outward * cosine;
    for (uint32_t i = 0; i < stubs->count; i++)
        if (length(flatten_z(sub(stubs->items[i].centre, stub.centre))) <
            stubs->items[i].footprint + 2 * wanted)
            return;
    if (room_for_stub(shaper, stubs, stub.centre) < wanted)
        move_bone_inwards(shaper, stubs, wanted, &stub.centre);
    stub.footprint = minimum(wanted, room_for_stub(shaper, stubs, stub.centre));
    stub.radius = stub.footprint * cosine;
    if (stub.footprint > 0.3 * wanted)
        stubs->items[stubs->count++] = stub;
}

static void place_wire_stubs(const stump_shaper *shaper, random_stream *rng, stub_list *stubs)
{
    double radius = WIRE_RADIUS * shaper->region->radius;
    for (uint32_t i = 0, wires = 0; i < WIRE_ATTEMPTS && wires < MAX_WIRES; i++) {
        const rim_sample *sample = &shaper->samples.items[random_bits(rng) % shaper->samples.count];
        dvec3 centre =
            add_scaled(sample->position, sample->inward, sample->reach * random_between(rng, 0.3, 0.7));
        if (room_for_stub(shaper, stubs, centre) >= radius)
            stubs->items[stubs->count++] = (stump_stub){centre,
                                                        {0, 0, shaper->outward},
                                                        radius,
                                                        radius,
                                                        .paint = (uint8_t)(1 + wires++ % WIRE_PAINTS)};
    }
}

// What is random in the shape of one stub.
typedef struct stub_shape {
    uint32_t sides;
    double length;
    dvec3 ends[10]; // Along a bone that lies in the cap, from its centre to the end that each side is at.
    dvec3 bend;
    dvec3 spokes[10];     // From its axis to its surface, in the plane of the cap.
    double splinters[10]; // How much longer it is on each side.
} stub_shape;

static stub_shape choose_stub_shape(const stump_shaper *shaper, const stump_stub *stub, random_stream *rng)
{
    bool is_torn = shaper->cut->is_torn, is_broken = is_torn && !stub->paint;
    stub_shape shape = {stub->paint ? 5 : COUNT_OF(shape.spokes),
                        .length = shaper->relief * (is_torn ? 0.85 : 0.42)};
    dvec2 slant = su_unit_circle(random_between(rng, -PI, PI));
    if (stub->paint) {
        shape.length *= random_between(rng, 0.9, 1.9);
        shape.bend = scale((dvec3){slant.x, slant.y, 0}, shape.length * (is_torn ? 0.6 : 0.35));
    }
    shape.length *= length_squared(stub->span) > 0 ? 0.25 : 1;
    dvec3 lean = normalize_or(add(flatten_z(stub->direction), stub->span), unit_axis(0)),
          across = {-lean.y, lean.x, 0};
    for (uint32_t i = 0; i < shape.sides; i++) {
        dvec2 around = su_unit_circle(2 * PI * i / shape.sides);
        double width = shaper->cut->tissues.is_machine ? 1 : random_between(rng, 0.9, 1.05);
        shape.spokes[i] = add_scaled(scale(lean, width * around.x * stub->footprint), across,
                                     width * around.y * stub->radius);
        shape.ends[i] = scale(stub->span, around.x > 0 ? 1 : -1);
        if (is_broken)
            shape.splinters[i] = shape.length * (0.3 * (around.x * slant.x + around.y * slant.y) +
                                                 random_between(rng, 0, 0.25) * (i % 2 ? 1 : -0.6));
    }
    return shape;
}

// Adds a ring's points, and the faces between them and the ring before, whose points come just before.
static sunder_result add_stub_ring(stump_shaper *shaper, const stump_stub *stub, const stub_shape *shape,
                                   const stub_ring *ring, stump_point base)
{
    stump_builder *builder = shaper->builder;
    uint32_t first = builder->points.count, before = first - shape->sides;
    stump_face like = {.layer = ring->layer, .group = ring->group, .paint = stub->paint};
    like.paint = stub->paint && ring->layer == TISSUE_MARROW ? COPPER_PAINT : like.paint;
    for (uint32_t i = 0; i < (ring->width > 0 ? shape->sides : 1); i++) {
        stump_point point = base;
        dvec3 on_axis =
            add_scaled(add_scaled(base.position, shape->ends[i], ring->width > 0), stub->direction,
                       ring->length * shape->length + ring->splinters * shape->splinters[i]);
        point.position =
            add_scaled(add_scaled(on_axis, shape->spokes[i], ring->width), shape->bend, square(ring->length));
        point.stain = ring->stain * (ring->length > 0 && i % 3 == 0 ? 2.0 : 1.0);
        point.retraction = ring->length == 0 ? 1 : 0.5;
        TRY(PUSH(builder->memory, &builder->points, point));
    }
    for (uint32_t i = 0; ring->length > 0 && i < shape->sides; i++) {
        uint32_t next = (i + 1) % shape->sides;
        TRY(ring->width > 0
                ? add_stump_quad(builder, like, before + i, before + next, first + i, first + next)
                : add_stump_face(builder, like, before + i, before + next, first));
    }
    return SUNDER_OK;
}

sunder_result su_add_stump_stubs(stump_shaper *shaper)
{
    const stump_cut *cut = shaper->cut;
    random_stream rng = {shaper->seed};
    stub_list stubs = {0};
    for (uint32_t i = 0; !cut->has_flesh && i < cut->bone_count && stubs.count < MAX_STUMP_BONES; i++)
        place_bone_stub(shaper, &cut->bones[i], &stubs);
    if (cut->tissues.is_machine)
        place_wire_stubs(shaper, &rng, &stubs);
    for (const stump_stub *stub = stubs.items; stub < stubs.items + stubs.count; stub++) {
        stub_shape shape = choose_stub_shape(shaper, stub, &rng);
        stump_point base = su_span_stump_rim(shaper, stub->centre);
        uint32_t first = shaper->builder->points.count;
        for (uint32_t i = 0; i < COUNT_OF(BONE_RINGS); i++)
            TRY(add_stub_ring(shaper, stub, &shape, stub->paint ? &WIRE_RINGS[i] : &BONE_RINGS[i], base));
        TRY(begin_floor_loop(shaper));
        for (uint32_t i = shape.sides; i-- > 0;)
            TRY(add_floor_point(shaper, first + i));
    }
    return SUNDER_OK;
}
