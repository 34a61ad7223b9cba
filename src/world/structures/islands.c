// The piece of an island: its mass, its hulls and its body.
#include "world/structures/structures.h"

// Engines lose their footing on needles, so no principal inertia is less than this share of the greatest.
#define LEAST_INERTIA_SHARE 0.02

// Rubble is rough, and does not roll as its hulls would.
#define RUBBLE_DAMPING 0.4f

// The hulls of one body overlap a little, so that rounding opens no seam between them.
#define SEAMLESS_SCALE 1.0005

sunder_mass su_update_mass(world_piece *piece)
{
    const island *body = find_island(piece->structure->live, piece->island);
    dvec3 centre = sub(island_centre(body), piece->origin);
    piece->velocity.linear = velocity_of(piece, transform_point(&piece->pose, centre));
    piece->centre = centre;
    piece->mass = body->mass.measure;
    piece->chunk_count = body->count;
    piece->bounds = empty_box();
    FOR_CHUNKS (chunk, piece) {
        const world_instance *instance = instance_of(piece->structure, chunk);
        dvec3 at = sub(piece->structure->live->graph->chunks[chunk].centre, piece->origin);
        double radius =
            instance->source->radii[chunk - instance->info.first_chunk] * instance->placement.scale;
        piece->bounds = box_union(piece->bounds, box_expand((box){at, at}, radius));
    }
    double values[3], turn[4];
    tensor inertia = inertia_of(central_moments(body->mass));
    sunder_tensor_principal(&inertia, values, turn);
    double least = LEAST_INERTIA_SHARE * maximum(max_component((dvec3){values[0], values[1], values[2]}),
                                                 1e-4 * piece->mass * square(size_of(piece)));
    return (sunder_mass){clamp_to_float(piece->mass),
                         to_vec3(centre),
                         {clamp_to_float(maximum(values[0], least)),
                          clamp_to_float(maximum(values[1], least)),
                          clamp_to_float(maximum(values[2], least))},
                         unit_quat((dvec3){turn[0], turn[1], turn[2]}, turn[3])};
}

bool su_list_hulls(sunder_world *world, const world_piece *piece, uint32_t chunk)
{
    const world_instance *instance = instance_of(piece->structure, chunk);
    const sunder_chunk *source =
        &instance->source->breakable->chunks.items[chunk - instance->info.first_chunk];
    sunder_vec3 at = to_vec3(sub(piece->structure->live->graph->chunks[chunk].centre, piece->origin));
    bool is_alone = piece->broke_off && find_island(piece->structure->live, piece->island)->count == 1;
    double size = instance->placement.scale * (is_alone ? 1 : SEAMLESS_SCALE / LOOSE_SCALE);
    for (uint32_t i = source->first_collider; i < source->first_collider + source->collider_count; i++) {
        sunder_shape_id shape = is_alone || !instance->source->covers[i] ? instance->source->shapes[i]
                                                                         : instance->source->covers[i];
        if (!NOTE(world, children,
                  (sunder_child){shape, at, instance->placement.rotation, (float)size, chunk}))
            return false;
    }
    return true;
}

static bool list_children(sunder_world *world, const world_piece *piece)
{
    world->children.count = 0;
    FOR_CHUNKS (chunk, piece)
        if (!su_list_hulls(world, piece, chunk))
            return false;
    return true;
}

void su_edit_piece(sunder_world *world, world_piece *piece, const uint32_t *removed, uint32_t count)
{
    // What is anchored keeps its bounds, so that a hit costs nothing for the chunks that it spared.
    sunder_mass mass = piece->state == PIECE_FIXED ? (sunder_mass){0} : su_update_mass(piece);
    piece->chunk_count = find_island(piece->structure->live, piece->island)->count;
    piece->engine_mass = 0;
    if (piece->body)
        PHYSICS(world, edit_body, piece->body, removed, count, world->children.items, world->children.count,
                &mass);
}

void su_create_island_body(sunder_world *world, world_piece *piece)
{
    uint32_t first = find_island(piece->structure->live, piece->island)->first;
    const world_instance *instance = instance_of(piece->structure, first);
    const sunder_breakable *breakable = instance->source->breakable;
    const sunder_material *material =
        &breakable->materials[breakable->chunks.items[first - instance->info.first_chunk].material];
    bool fixed = piece->state == PIECE_FIXED;
    const sunder_profile *profile = fixed ? &instance->source->profile : &instance->source->debris_profile;
    sunder_body_desc desc = sunder_body_desc_default();
    desc.motion = !fixed                                       ? SUNDER_MOTION_DYNAMIC
                  : body_of_handle(&piece->structure->carrier) ? SUNDER_MOTION_KINEMATIC
                                                               : SUNDER_MOTION_STATIC;
    desc.mass = su_update_mass(piece);
    desc.state = body_state_of(piece);
    desc.friction = material->friction;
    desc.restitution = material->restitution;
    desc.spin_damping = piece->chunk_count <= MOST_RUBBLE_CHUNKS ? RUBBLE_DAMPING : 0;
    desc.channel = profile->channel;
    desc.ignores = profile->ignores;
    desc.fast = !fixed && (piece->chunk_count <= MOST_SWEPT_CHUNKS || size_of(piece) < MOST_SWEPT_SIZE);
    desc.reports_contacts = true;
    desc.user = piece;
    su_release_body(world, piece);
    if (list_children(world, piece)) {
        desc.children = world->children.items;
        desc.child_count = world->children.count;
        su_take_body(world, piece, &desc);
    }
    if (piece->body && fixed && body_of_handle(&piece->structure->carrier))
        PHYSICS(world, ignore_pair, piece->body, piece->structure->carrier.id, true);
    piece->place = transform_box(&piece->pose, piece->bounds);
    if (piece->body || fixed)
        return;
    su_set_state(world, piece, PIECE_FLYING);
    if (!world->told_of_bodies && world->outcome == SUNDER_OK)
        WARN(world->context,
             "the engine has no room for more bodies, so the lightest debris goes without; give it more");
    world->told_of_bodies = true;
}

static void set_island_engine_mass(sunder_world *world, world_piece *piece, double engine_mass)
{
    sunder_mass mass = su_update_mass(piece);
    piece->engine_mass = engine_mass;
    if (engine_mass > 0) {
        mass.inertia = to_vec3(scale(to_dvec3(mass.inertia), engine_mass / piece->mass));
        mass.mass = clamp_to_float(engine_mass);
    }
    PHYSICS(world, edit_body, piece->body, NULL, 0, NULL, 0, &mass);
}

static void release_island(sunder_world *world, world_piece *piece)
{
    if (find_island(piece->structure->live, piece->island))
        su_lose_island(world, piece->structure, piece->island);
}

static sunder_result visit_island_shapes(const sunder_world *world, const world_piece *piece,
                                         shape_visitor *visit, void *user)
{
    (void)world;
    FOR_CHUNKS (chunk, piece) {
        chunk_shape source = shape_of(piece->structure, chunk);
        transform placed = source.placement;
        placed.position = sub(piece->structure->live->graph->chunks[chunk].centre, piece->origin);
        FOR_HULLS (collider, &source) {
            sunder_shape_desc shape = {.kind = SUNDER_SHAPE_HULL,
                                       .points = collider->vertices,
                                       .point_count = collider->vertex_count};
            TRY(visit(user, &shape, &placed));
        }
    }
    return SUNDER_OK;
}

// An object that was free from the start is not debris until it has lost half of itself.
static bool island_is_debris(const world_piece *piece)
{
    return piece->broke_off || piece->mass < piece->first_mass / 2;
}

static const sunder_profile *island_profile(const world_piece *piece)
{
    return &piece->structure->instances->source->debris_profile;
}

static double island_reach(const world_piece *piece, dvec3 way)
{
    double reach = 0;
    FOR_CHUNKS (chunk, piece) {
        double base = dot(
            sub(piece->structure->live->graph->chunks[chunk].centre, add(piece->origin, piece->centre)), way);
        reach = maximum(reach, base + su_chunk_reach(piece->structure, chunk, way));
    }
    return reach;
}

const piece_type su_island_type = {release_island,        visit_island_shapes, island_is_debris,
                                   island_profile,        island_reach,        su_create_island_body,
                                   set_island_engine_mass};

world_piece *su_add_island(sunder_world *world, world_structure *structure, sunder_island_id id,
                           const transform *space, piece_state state)
{
    world_piece *made =
        su_new_piece(world, (world_piece){&su_island_type, .state = state, .structure = structure});
    if (!made)
        return NULL;
    made->island = id;
    made->first_mass = find_island(structure->live, id)->mass.measure;
    made->origin = island_centre(find_island(structure->live, id));
    made->pose = made->before = (transform){transform_point(space, made->origin), space->rotation, 1};
    FOR_CHUNKS (chunk, made)
        structure->pieces[chunk] = made;
    return made;
}
