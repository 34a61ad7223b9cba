// The bodies of a limb: one if it is static, and one for each segment if it is jointed.
//
// The first segment's piece stands for the whole limb as debris. The others have pieces only while it has a
// body. Without one, they keep their places in its frame, and the limb is rigid until it gets a body again.
#include "geometry/shapes.h"
#include "world/characters/characters.h"

#define LIMB_DAMPING 1.5f
#define LIMB_JOINT_ITERATIONS 30

// A joint that turns further than this about its X is a knee or an elbow. It starts towards the middle of its
// range, by so many times the angle to there in a second.
#define MIN_HINGE_RANGE 1.5
#define RELAXING_RATE 2.5

static const piece_type SEGMENT_TYPE = {.visit_shapes = su_visit_limb_shapes};

sunder_result su_visit_limb_shapes(const sunder_world *world, const world_piece *piece, shape_visitor *visit,
                                   void *user)
{
    (void)world;
    const limb_slot *slot = limb_slot_of(piece);
    const limb_segment whole = {.shape_count = slot->limb.shape_count},
                       *segment = slot->limb.bone_count ? &slot->rig.segments[piece->segment] : &whole;
    return su_visit_bone_shapes(slot->limb.shapes + segment->first_shape, segment->shape_count, piece->scale,
                                visit, user);
}

static box scaled_bounds(const world_piece *piece, box bounds)
{
    return transform_box(&(transform){splat(0), QUAT_IDENTITY, piece->scale}, bounds);
}

segment_state su_get_segment_state(const world_piece *root, uint32_t index)
{
    segment_state state = limb_slot_of(root)->rig.states[index];
    const world_piece *piece = state.body;
    if (index && piece) {
        state.pose = relative_transform(&root->pose, &piece->pose);
        state.velocity = spatial_add_scaled(
            piece->velocity, shift_motion(root->velocity, sub(centre_in_world(piece), centre_in_world(root))),
            -1);
    }
    return state;
}

box su_limb_bounds(const world_piece *root)
{
    const limb_slot *slot = limb_slot_of(root);
    box bounds =
        slot->limb.bone_count
            ? empty_box()
            : scaled_bounds(root, su_body_bounds(&(sunder_bone_body){.shapes = slot->limb.shapes,
                                                                     .shape_count = slot->limb.shape_count}));
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        transform pose = su_get_segment_state(root, i).pose;
        bounds = box_union(bounds, transform_box(&pose, scaled_bounds(root, su_segment_bounds(slot, i))));
    }
    return bounds;
}

double su_limb_reach(const world_piece *piece, dvec3 direction)
{
    const limb_slot *slot = limb_slot_of(piece);
    double reach = 0;
    for (uint32_t i = 0; !slot->limb.bone_count && i < slot->limb.shape_count; i++)
        for (uint32_t k = 0; k < slot->limb.shapes[i].point_count; k++)
            reach = maximum(reach, piece->scale * dot(to_dvec3(slot->limb.shapes[i].points[k]), direction));
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        transform pose = piece->body ? translation(splat(0)) : slot->rig.states[i].pose;
        dvec3 point =
            scale(su_segment_support(slot, i, inverse_rotate(pose.rotation, direction)), piece->scale);
        if (!piece->body || i == piece->segment)
            reach = maximum(reach, dot(sub(transform_point(&pose, point), piece->centre), direction));
    }
    return reach;
}

static void add_limb_children(sunder_world *world, world_piece *piece, uint32_t first, uint32_t count,
                              uint32_t room)
{
    world_limb *limb = piece->limb;
    for (uint32_t i = first; i < first + count && limb->child_count < room; i++) {
        sunder_shape_desc desc = bone_shape_to_desc(&limb->source->shapes[i]);
        limb->children[limb->child_count] = (sunder_child){
            su_create_shape(&world->physics, &desc), {0, 0, 0}, QUAT_IDENTITY, (float)piece->scale, 0};
        limb->child_count += limb->children[limb->child_count].shape != 0;
    }
}

bool su_create_limb_shapes(sunder_world *world, world_piece *piece)
{
    world_limb *limb = piece->limb;
    const limb_slot *slot = limb_slot_of(piece);
    uint32_t count = slot->limb.bone_count;
    const sunder_mass *mass = count ? &slot->rig.segments->mass : &slot->limb.mass;
    piece->mass = piece->initial_mass = mass->mass;
    piece->jointed_mass = maximum(slot->limb.mass.mass - piece->mass, 0);
    piece->centre = scale(to_dvec3(mass->centre), piece->scale);
    piece->bone = slot->limb.bone;
    piece->chunk_count = 1;
    piece->bounds = su_limb_bounds(piece);
    add_limb_children(world, piece, 0, count ? 0 : slot->limb.shape_count, MAX_LIMB_SHAPES);
    for (uint32_t i = 0; i < count; i++) {
        segment_state *state = &slot->rig.states[i];
        state->first_child = limb->child_count;
        add_limb_children(world, piece, slot->rig.segments[i].first_shape, slot->rig.segments[i].shape_count,
                          MAX_LIMB_SHAPES - (count - 1 - i));
        state->child_count = limb->child_count - state->first_child;
        for (uint32_t k = 0; k < i; k++)
            state->ignored |= (uint32_t)!su_do_segments_collide(slot, k, i) << k;
    }
    return (count ? slot->rig.states->child_count : limb->child_count) > 0;
}

void su_destroy_limb_shapes(sunder_world *world, world_limb *limb)
{
    for (uint32_t i = 0; i < limb->child_count; i++)
        PHYSICS(world, destroy_shape, limb->children[i].shape);
    limb->child_count = 0;
}

// Adds to each segment's velocity its share of bending one joint by this angular velocity, half on each side.
static void bend_at_joint(const limb_slot *slot, uint32_t index, dvec3 spin, double size,
                          spatial_vector *velocities)
{
    const limb_segment *segments = slot->rig.segments;
    for (uint32_t i = 0, below = 0; i < slot->limb.bone_count; i++) {
        below |= (uint32_t)(i == index || (i && below >> segments[i].parent & 1)) << i;
        dvec3 arm = scale(sub(to_dvec3(segments[i].mass.centre), to_dvec3(segments[index].pivot)), size);
        velocities[i] = spatial_add_scaled(velocities[i], shift_motion((spatial_vector){splat(0), spin}, arm),
                                           below >> i & 1 ? 0.5 : -0.5);
    }
}

void su_relax_limb(world_piece *root)
{
    const limb_slot *slot = limb_slot_of(root);
    const limb_segment *segments = slot->rig.segments;
    spatial_vector velocities[SUNDER_MAX_LIMB_BONES] = {0};
    dvec3 drift = splat(0);
    for (uint32_t i = 1; i < slot->limb.bone_count; i++) {
        // Twice the sine of half the angle is close enough to the angle.
        quat bent = quat_mul(quat_conjugate(segments[i].rotations[0]), segments[i].rotations[1]);
        double middle = (segments[i].lowest.x + segments[i].highest.x) / 2,
               angle = 2 * (bent.w < 0 ? -bent.x : bent.x);
        if (segments[i].highest.x - segments[i].lowest.x > MIN_HINGE_RANGE)
            bend_at_joint(
                slot, i,
                scale(rotate(segments[i].rotations[0], unit_axis(0)), RELAXING_RATE * (middle - angle)),
                root->scale, velocities);
    }
    for (uint32_t i = 0; i < slot->limb.bone_count; i++)
        drift = add_scaled(drift, velocities[i].linear, segments[i].mass.mass / slot->limb.mass.mass);
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        velocities[i] = (spatial_vector){rotate(root->pose.rotation, sub(velocities[i].linear, drift)),
                                         rotate(root->pose.rotation, velocities[i].angular)};
        dvec3 arm = rotate(root->pose.rotation,
                           add_scaled(negate(root->centre), to_dvec3(segments[i].mass.centre), root->scale));
        slot->rig.states[i].velocity =
            spatial_add_scaled(velocities[i], shift_motion(velocities[0], arm), -1);
    }
    root->velocity = spatial_add_scaled(root->velocity, velocities[0], 1);
}

spatial_vector su_limb_velocity(const world_piece *root)
{
    const limb_slot *slot = limb_slot_of(root);
    const world_piece *heaviest = root;
    for (uint32_t i = 1; i < slot->limb.bone_count; i++) {
        const world_piece *piece = slot->rig.states[i].body;
        if (piece && piece->mass > slot->rig.segments[heaviest->segment].mass.mass)
            heaviest = piece;
    }
    return shift_motion(heaviest->velocity, sub(centre_in_world(root), centre_in_world(heaviest)));
}

void su_release_limb_segments(sunder_world *world, world_piece *root)
{
    const limb_slot *slot = limb_slot_of(root);
    if (!slot->limb.bone_count)
        return;
    root->bounds = su_limb_bounds(root);
    root->velocity = su_limb_velocity(root);
    // A segment's joint goes before its body, and its children before it.
    for (uint32_t i = slot->limb.bone_count; i-- > 1;) {
        segment_state *state = &slot->rig.states[i];
        world_piece *piece = state->body;
        *state = su_get_segment_state(root, i);
        if (state->joint)
            PHYSICS(world, destroy_joint, state->joint);
        state->joint = 0;
        state->body = NULL;
        if (!piece)
            continue;
        // It stays where it is as part of the limb, so what lies on it is not woken.
        su_set_piece_state(world, piece, PIECE_FLYING);
        su_remove_piece(world, piece);
    }
}

static void acquire_limb_body(sunder_world *world, world_piece *piece, const sunder_child *children,
                              uint32_t count, sunder_mass mass)
{
    const sunder_profile *profile = piece->limb->avoiding ? &piece->limb->avoidance : &piece->limb->profile;
    // A limb meets its own cloth from the start, which would otherwise be thrown out of it later.
    uint32_t meets = limb_slot_of(piece)->rig.cloth.vertex_count
                         ? SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH) & ~piece->limb->profile.ignores
                         : 0;
    mass.centre = to_vec3(piece->centre);
    su_acquire_body(world, piece,
                    &(sunder_body_desc){SUNDER_MOTION_DYNAMIC, children, count, mass, piece_body_state(piece),
                                        LIMB_FRICTION, 0, LIMB_DAMPING, profile->channel,
                                        profile->ignores & ~meets, .fast = true, .user = piece});
    piece->world_bounds = transform_box(&piece->pose, piece->bounds);
}

// Gives a segment a piece with a body, where it last lay in the limb. Returns NULL if there is no room.
static world_piece *create_segment_piece(sunder_world *world, world_piece *root, uint32_t index)
{
    const limb_slot *slot = limb_slot_of(root);
    const segment_state *state = &slot->rig.states[index];
    const sunder_mass *mass = &slot->rig.segments[index].mass;
    world_piece *piece =
        su_new_piece(world, (world_piece){&SEGMENT_TYPE, .state = root->state, .limb = root->limb,
                                          .limb_root = root, .segment = index, .scale = root->scale,
                                          .chunk_count = 1, .tag = root->tag, .bone = slot->rig.bones[index],
                                          .centre = scale(to_dvec3(mass->centre), root->scale),
                                          .bounds = scaled_bounds(root, su_segment_bounds(slot, index)),
                                          .mass = mass->mass, .initial_mass = mass->mass});
    if (!piece)
        return NULL;
    piece->pose = transform_mul(&root->pose, &state->pose);
    piece->previous_pose = transform_mul(&root->previous_pose, &state->pose);
    piece->velocity = spatial_add_scaled(
        state->velocity, shift_motion(root->velocity, sub(centre_in_world(piece), centre_in_world(root))), 1);
    acquire_limb_body(world, piece, root->limb->children + state->first_child, state->child_count, *mass);
    if (!piece->body)
        su_remove_piece(world, piece);
    return piece->body ? piece : NULL;
}

static void create_jointed_segment(sunder_world *world, world_piece *root, uint32_t index)
{
    const limb_rig *rig = &limb_slot_of(root)->rig;
    const limb_segment *segment = &rig->segments[index];
    segment_state *state = &rig->states[index];
    const world_piece *parent = rig->states[segment->parent].body,
                      *piece = state->body =
                          parent && state->child_count ? create_segment_piece(world, root, index) : NULL;
    if (!piece)
        return;
    sunder_vec3 pivot = to_vec3(scale(to_dvec3(segment->pivot), root->scale));
    state->joint = PHYSICS(world, create_joint,
                           &(sunder_joint_desc){{parent->body, piece->body},
                                                {pivot, pivot},
                                                {segment->rotations[0], segment->rotations[1]},
                                                segment->lowest,
                                                segment->highest,
                                                LIMB_JOINT_ITERATIONS});
    track_result(world, ALLOCATED(state->joint));
    for (uint32_t i = 0; i < index; i++)
        if (state->ignored >> i & 1 && rig->states[i].body)
            PHYSICS(world, ignore_pair, piece->body, ((const world_piece *)rig->states[i].body)->body, true);
}

void su_create_limb_body(sunder_world *world, world_piece *piece)
{
    const limb_slot *slot = limb_slot_of(piece);
    // Without joints in the engine, the limb is one body, as a static one is.
    bool bends = slot->limb.bone_count && world->physics.create_joint && world->physics.destroy_joint;
    sunder_mass mass = slot->limb.mass;
    su_release_body(world, piece);
    if (slot->limb.bone_count && !bends) {
        piece->velocity = shift_motion(piece->velocity, rotate(piece->pose.rotation, negate(piece->centre)));
        piece->centre = splat(0), piece->mass = mass.mass, piece->jointed_mass = 0;
    }
    acquire_limb_body(world, piece, piece->limb->children,
                      bends ? slot->rig.states->child_count : piece->limb->child_count,
                      bends ? slot->rig.segments->mass : mass);
    if (!piece->body)
        su_set_piece_state(world, piece, PIECE_FLYING);
    if (!piece->body || !bends)
        return;
    piece->bounds = scaled_bounds(piece, su_segment_bounds(slot, 0));
    slot->rig.states->body = piece;
    for (uint32_t i = 1; i < slot->limb.bone_count; i++)
        create_jointed_segment(world, piece, i);
}
