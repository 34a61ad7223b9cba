// The piece of an island: its mass, its hulls and its body.
#include "world/structures/prediction.h"

// Needles make solvers unstable, so no principal inertia is less than this fraction of the greatest.
#define MIN_INERTIA_FRACTION 0.02

// Rubble is rough, and does not roll as its hulls would.
#define RUBBLE_DAMPING 0.4f

// The hulls of one body overlap a little, so that rounding opens no seam between them.
#define SEAMLESS_SCALE 1.0005

sunder_mass su_update_island_mass(world_piece *piece)
{
    const island *mass_island = piece_island(piece);
    dvec3 centre = sub(island_centre(mass_island), piece->origin);
    piece->velocity.linear = piece_velocity_at(piece, transform_point(&piece->pose, centre));
    piece->centre = centre;
    piece->mass = mass_island->mass.measure;
    piece->chunk_count = mass_island->count;
    piece->bounds = empty_box();
    FOR_CHUNKS (chunk, piece) {
        dvec3 at = sub(structure_chunk(piece->structure, chunk)->centre, piece->origin);
        double radius = chunk_radius(chunk_instance(piece->structure, chunk), chunk);
        piece->bounds = box_union(piece->bounds, box_expand((box){at, at}, radius));
    }
    double values[3], axes[4];
    tensor inertia = inertia_of(central_moments(mass_island->mass));
    sunder_tensor_principal(&inertia, values, axes);
    double least = MIN_INERTIA_FRACTION * maximum(max_component((dvec3){values[0], values[1], values[2]}),
                                                  1e-4 * piece->mass * square(piece_diagonal(piece)));
    for (int i = 0; i < 3; i++)
        values[i] = clamp_to_float(maximum(values[i], least));
    return (sunder_mass){clamp_to_float(piece->mass), to_vec3(centre),
                         to_vec3((dvec3){values[0], values[1], values[2]}),
                         unit_quat((dvec3){axes[0], axes[1], axes[2]}, axes[3])};
}

bool su_add_chunk_hulls(sunder_world *world, const world_piece *piece, uint32_t chunk)
{
    const world_instance *instance = chunk_instance(piece->structure, chunk);
    const world_asset *asset = instance->asset;
    const sunder_chunk *source = &asset->breakable->chunks.items[chunk - instance->info.first_chunk];
    sunder_vec3 at = to_vec3(sub(structure_chunk(piece->structure, chunk)->centre, piece->origin));
    bool is_alone = piece->broke_off && piece_island(piece)->count == 1;
    double size = instance->placement.scale * (is_alone ? 1 : SEAMLESS_SCALE / LOOSE_SCALE);
    for (uint32_t i = source->first_collider; i < source->first_collider + source->collider_count; i++) {
        sunder_shape_id shape =
            is_alone || !asset->enlarged_shapes[i] ? asset->shapes[i] : asset->enlarged_shapes[i];
        sunder_child child = {shape, at, instance->placement.rotation, (float)size, chunk};
        if (!WORLD_PUSH(world, children, child))
            return false;
    }
    return true;
}

static bool list_island_hulls(sunder_world *world, const world_piece *piece)
{
    world->children.count = 0;
    FOR_CHUNKS (chunk, piece)
        if (!su_is_predicted_chunk(piece->structure, chunk) && !su_add_chunk_hulls(world, piece, chunk))
            return false;
    return true;
}

void su_edit_island_body(sunder_world *world, world_piece *piece, const uint32_t *removed, uint32_t count)
{
    // A body needs a hull, so a piece has none while all its chunks are predicted to be gone.
    if (piece->state == PIECE_FIXED && piece->structure->predictions.count &&
        (!piece->body || piece_island(piece)->count <= su_predicted_chunk_count(piece->structure))) {
        su_create_island_body(world, piece);
        return;
    }
    // An anchored piece keeps its bounds, so that a hit costs nothing for the chunks that it spared.
    sunder_mass mass = piece->state == PIECE_FIXED ? (sunder_mass){0} : su_update_island_mass(piece);
    piece->chunk_count = piece_island(piece)->count;
    piece->engine_mass = 0;
    if (piece->body)
        PHYSICS(world, edit_body, piece->body, removed, count, world->children.items, world->children.count,
                &mass);
}

void su_create_island_body(sunder_world *world, world_piece *piece)
{
    uint32_t first = piece_island(piece)->first;
    const world_instance *instance = chunk_instance(piece->structure, first);
    const sunder_breakable *breakable = instance->asset->breakable;
    const sunder_material *material =
        &breakable->materials[breakable->chunks.items[first - instance->info.first_chunk].material];
    bool fixed = piece->state == PIECE_FIXED;
    const sunder_profile *profile = fixed ? &instance->asset->profile : &instance->asset->debris_profile;
    sunder_body_desc desc = sunder_body_desc_default();
    desc.motion = !fixed                                       ? SUNDER_MOTION_DYNAMIC
                  : body_of_handle(&piece->structure->carrier) ? SUNDER_MOTION_KINEMATIC
                                                               : SUNDER_MOTION_STATIC;
    desc.mass = su_update_island_mass(piece);
    desc.state = piece_body_state(piece);
    desc.friction = material->friction;
    desc.restitution = material->restitution;
    desc.spin_damping = piece->chunk_count <= MAX_RUBBLE_CHUNKS ? RUBBLE_DAMPING : 0;
    desc.channel = profile->channel;
    desc.ignores = profile->ignores;
    desc.fast = !fixed && (piece->chunk_count <= MAX_SWEPT_CHUNKS || piece_diagonal(piece) < MAX_SWEPT_SIZE);
    desc.reports_contacts = true;
    desc.user = piece;
    su_release_body(world, piece);
    if (list_island_hulls(world, piece) && world->children.count) {
        desc.children = world->children.items;
        desc.child_count = world->children.count;
        su_acquire_body(world, piece, &desc);
    }
    if (piece->body && fixed && body_of_handle(&piece->structure->carrier))
        PHYSICS(world, ignore_pair, piece->body, piece->structure->carrier.id, true);
    piece->world_bounds = transform_box(&piece->pose, piece->bounds);
    if (piece->body || fixed)
        return;
    su_set_piece_state(world, piece, PIECE_FLYING);
    if (!world->warned_of_bodies && world->call_result == SUNDER_OK)
        WARN(world->context,
             "the engine has no room for more bodies, so the lightest debris goes without; give it more");
    world->warned_of_bodies = true;
}

static void set_island_engine_mass(sunder_world *world, world_piece *piece, double engine_mass)
{
    sunder_mass mass = su_update_island_mass(piece);
    piece->engine_mass = engine_mass;
    if (engine_mass > 0) {
        mass.inertia = to_vec3(scale(to_dvec3(mass.inertia), engine_mass / piece->mass));
        mass.mass = clamp_to_float(engine_mass);
    }
    PHYSICS(world, edit_body, piece->body, NULL, 0, NULL, 0, &mass);
}

static void release_island(sunder_world *world, world_piece *piece)
{
    if (piece_island(piece))
        su_remove_world_island(world, piece->structure, piece->island);
}

static sunder_result visit_island_shapes(const sunder_world *world, const world_piece *piece,
                                         shape_visitor *visit, void *user)
{
    (void)world;
    FOR_CHUNKS (chunk, piece) {
        chunk_shape source = structure_chunk_shape(piece->structure, chunk);
        transform placed = source.placement;
        placed.position = sub(structure_chunk(piece->structure, chunk)->centre, piece->origin);
        FOR_HULLS (collider, &source) {
            sunder_shape_desc shape = {SUNDER_SHAPE_HULL, .points = collider->vertices,
                                       .point_count = collider->vertex_count};
            TRY(visit(user, &shape, &placed));
        }
    }
    return SUNDER_OK;
}

// An object that was free from the start is not debris until it has lost half of itself.
static bool island_is_debris(const world_piece *piece)
{
    return piece->broke_off || piece->mass < piece->initial_mass / 2;
}

static const sunder_profile *island_profile(const world_piece *piece)
{
    return &piece->structure->instances->asset->debris_profile;
}

static double island_support(const world_piece *piece, dvec3 direction)
{
    double reach = 0;
    FOR_CHUNKS (chunk, piece) {
        dvec3 offset =
            sub(structure_chunk(piece->structure, chunk)->centre, add(piece->origin, piece->centre));
        reach = maximum(reach, dot(offset, direction) + su_chunk_support(piece->structure, chunk, direction));
    }
    return reach;
}

const piece_type su_island_type = {release_island,
                                   visit_island_shapes,
                                   island_is_debris,
                                   island_profile,
                                   island_support,
                                   su_create_island_body,
                                   .set_engine_mass = set_island_engine_mass};

void su_place_island(world_piece *piece, sunder_island_id id, const transform *space)
{
    const world_structure *structure = piece->structure;
    piece->island = id;
    piece->initial_mass = find_island(structure->live, id)->mass.measure;
    piece->origin = island_centre(find_island(structure->live, id));
    piece->pose = piece->previous_pose =
        (transform){transform_point(space, piece->origin), space->rotation, 1};
}

world_piece *su_add_island(sunder_world *world, world_structure *structure, sunder_island_id id,
                           const transform *space, piece_state state)
{
    world_piece *piece =
        su_new_piece(world, (world_piece){&su_island_type, .state = state, .structure = structure});
    if (!piece)
        return NULL;
    su_place_island(piece, id, space);
    FOR_CHUNKS (chunk, piece)
        structure->pieces[chunk] = piece;
    return piece;
}
