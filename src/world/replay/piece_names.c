// Names the pieces of a replica to other worlds, and tells where they are.
//
// An island's name is one of its chunks, and a prop's is 0. A character's hit box is named by twice its
// index, and a segment of one of its limbs by an odd number.
#include "world/replay/motion.h"

static const world_piece *whole_piece(const world_piece *piece)
{
    return piece->limb_root ? piece->limb_root : piece;
}

bool su_is_solid_piece(const sunder_world *world, const world_piece *piece)
{
    if (piece->state == PIECE_FIXED || piece->state == PIECE_FADING || !(piece->mass > 0))
        return false;
    return piece->prop || piece->character ||
           whole_piece(piece)->mass + whole_piece(piece)->jointed_mass >= world->desc.solid_mass;
}

static const world_character *character_of_piece(const sunder_world *world, const world_piece *piece)
{
    return su_look_up_id(world, ENTRY_CHARACTER, piece->limb ? piece->limb->character : piece->character);
}

replica *su_replica_of_piece(const sunder_world *world, const world_piece *piece)
{
    if (piece->structure)
        return su_find_replica(world, REPLICA_STRUCTURE, piece->structure->key);
    if (piece->prop)
        return su_find_replica(world, REPLICA_PROP, piece->prop->key);
    const world_character *character = character_of_piece(world, piece);
    bool is_named = character && (!piece->limb || piece->limb->number);
    return is_named ? su_find_replica(world, REPLICA_CHARACTER, character->key) : NULL;
}

static uint32_t limb_segment_name(const world_limb *limb, uint32_t segment)
{
    return 2 * (limb->number * SUNDER_MAX_LIMB_BONES + segment) + 1;
}

uint32_t su_piece_name(const sunder_world *world, const world_piece *piece)
{
    if (piece->structure)
        return piece_island(piece)->first;
    if (piece->limb)
        return limb_segment_name(piece->limb, piece->segment);
    uint32_t index = 0;
    for (const world_character *character = character_of_piece(world, piece);
         character && character->boxes[index].piece != piece;)
        index++;
    return 2 * index;
}

// NULL if the limb has no such segment, or that has no body.
static world_piece *limb_segment_piece(world_piece *root, uint32_t segment)
{
    bool has_segment = root->body && segment < root->limb->source->bone_count;
    return !segment ? root : has_segment ? limb_slot_of(root)->rig.states[segment].body : NULL;
}

// A follower may have added the character again since a limb came off, so limbs are found by its key.
static world_piece *find_character_piece(const sunder_world *world, const world_character *character,
                                         uint32_t name)
{
    if (name % 2 == 0) {
        bool has_box = name / 2 < character->asset.body_count && character->bodies[name / 2];
        return has_box && character->view.is_ragdoll ? character->boxes[name / 2].piece : NULL;
    }
    uint32_t segment = name / 2 % SUNDER_MAX_LIMB_BONES;
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        world_piece *root = world->characters->limbs.items[i];
        if (root->limb->character_key == character->key && root->limb->number &&
            limb_segment_name(root->limb, segment) == name)
            return limb_segment_piece(root, segment);
    }
    return NULL;
}

world_piece *su_find_named_piece(const sunder_world *world, const replica *subject, uint32_t name)
{
    const world_structure *structure = subject->object;
    world_piece *piece = subject->kind == REPLICA_PROP ? subject->object
                         : subject->kind == REPLICA_CHARACTER
                             ? find_character_piece(world, subject->object, name)
                         : name < structure->live->graph->info.chunk_count ? structure->pieces[name]
                                                                           : NULL;
    return piece && piece->state != PIECE_FIXED && piece->mass > 0 ? piece : NULL;
}

uint32_t su_piece_chunk_count(const world_piece *piece)
{
    return piece->structure ? piece_island(piece)->count : 1;
}

static sunder_result list_character_pieces(sunder_world *world, const world_character *character,
                                           piece_array *pieces)
{
    for (uint32_t i = 0; i < character->asset.body_count; i++)
        TRY(character->bodies[i] ? PUSH(&world->memory, pieces, character->boxes[i].piece) : SUNDER_OK);
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        world_piece *root = world->characters->limbs.items[i];
        uint32_t count =
            root->limb->character == character->id ? max_u32(root->limb->source->bone_count, 1) : 0;
        for (uint32_t segment = 0; segment < count; segment++) {
            world_piece *piece = limb_segment_piece(root, segment);
            TRY(piece ? PUSH(&world->memory, pieces, piece) : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

sunder_result su_list_replica_pieces(sunder_world *world, const replica *subject, piece_array *pieces)
{
    pieces->count = 0;
    if (subject->kind == REPLICA_PROP)
        return PUSH(&world->memory, pieces, subject->object);
    if (subject->kind == REPLICA_CHARACTER)
        return list_character_pieces(world, subject->object, pieces);
    const world_structure *structure = subject->object;
    for (const island *each = structure->live->islands.items; each < END_OF(structure->live->islands); each++)
        if (each->count && structure->pieces[each->first])
            TRY(PUSH(&world->memory, pieces, structure->pieces[each->first]));
    return SUNDER_OK;
}

static box absolute_piece_bounds(const sunder_world *world, const world_piece *piece)
{
    transform pose = piece->pose;
    pose.position = add(pose.position, world->origin);
    return transform_box(&pose, piece->bounds);
}

// An anchored piece on a carrier and an animated character move without being movers.
static box find_replica_bounds(const sunder_world *world, replica *subject)
{
    const world_structure *structure = subject->object;
    if (subject->kind == REPLICA_PROP)
        return box_union(subject->bounds, absolute_piece_bounds(world, subject->object));
    if (subject->kind == REPLICA_CHARACTER) {
        const world_character *character = subject->object;
        return box_including(subject->bounds, add(character->view.transform.position, world->origin));
    }
    if (subject->bounds.min.x <= subject->bounds.max.x && !structure->carrier.id)
        return subject->bounds;
    subject->bounds = empty_box();
    for (const island *each = structure->live->islands.items; each < END_OF(structure->live->islands); each++)
        if (each->count && structure->pieces[each->first])
            subject->bounds =
                box_union(subject->bounds, absolute_piece_bounds(world, structure->pieces[each->first]));
    return subject->bounds;
}

// A structure of which nothing is left is near to all.
double su_distance_to_replica(sunder_world *world, replica *subject, dvec3 point)
{
    box bounds = find_replica_bounds(world, subject);
    return bounds.min.x <= bounds.max.x ? sqrt(box_distance_squared(bounds, (box){point, point})) : 0;
}

void su_extend_replica_bounds(sunder_world *world, replica *subject, const world_piece *piece)
{
    if (subject->kind == REPLICA_STRUCTURE && piece->structure->carrier.id)
        return;
    subject->bounds =
        box_including(find_replica_bounds(world, subject), add(centre_in_world(piece), world->origin));
}
