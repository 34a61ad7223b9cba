// Measures the skin of each node, and orders the nodes.
#include "merge/segmentation/segmenter.h"

// The skeleton's height may raise the character's size to at most this many times the size of the skin.
#define MAX_SKELETON_TO_SKIN 8

// A chain of this many bones whose names earlier bones have is another figure's, with all that is below it.
#define REPEATS_OF_A_FIGURE 3

// As a fraction of the skeleton's size. A bone this near to its namesake is a copy of it.
#define COPIED_JOINT_DISTANCE 0.01

// A lighter weight does not make two bones share a vertex.
#define MIN_SHARED_WEIGHT 0.05f

static sunder_result add_node_contact(segmenter *state, uint32_t a, uint32_t b)
{
    if (a == b || a == NONE || b == NONE)
        return SUNDER_OK;
    TRY(map_reserve(state->memory, &state->contacts, 1));
    map_at_or(&state->contacts, pair_key(min_u32(a, b), max_u32(a, b)), 1);
    return SUNDER_OK;
}

static uint32_t node_of_vertex(const segmenter *state, uint32_t vertex)
{
    return state->vertex_bones[vertex] == NONE ? NONE : state->bone_nodes[state->vertex_bones[vertex]];
}

static sunder_result measure_node_bounds(segmenter *state, bool finds_contacts)
{
    const sunder_part *part = state->body->part;
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        uint32_t node = node_of_vertex(state, vertex);
        if (node == NONE)
            continue;
        bone_skin *skin = &state->bones[node];
        skin->bounds = box_including(
            skin->bounds, inverse_transform_point(&skin->frame, to_dvec3(state->body->points[vertex])));
        skin->vertex_count++;
        for (size_t i = (size_t)vertex * part->influence_count + 1;
             finds_contacts && i % part->influence_count && part->weights[i] > MIN_SHARED_WEIGHT; i++)
            TRY(add_node_contact(state, node,
                                 state->bone_nodes[part->joints.items[part->joint_indices[i]].bone]));
    }
    return SUNDER_OK;
}

// Each corner of a triangle gets a third of its area.
static sunder_result measure_node_areas(segmenter *state, bool finds_contacts)
{
    const sunder_part *part = state->body->part;
    for (const uint32_t *triangle = part->indices.items; triangle < END_OF(part->indices); triangle += 3) {
        dvec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = to_dvec3(state->body->points[triangle[k]]);
        double area = length(area_normal(corners[0], corners[1], corners[2])) / 6;
        for (int k = 0; k < 3; k++) {
            uint32_t node = node_of_vertex(state, triangle[k]);
            if (node == NONE || !(area > 0))
                continue;
            bone_skin *skin = &state->bones[node];
            skin->area += area;
            skin->centre = lerp(skin->centre, corners[k], area / skin->area);
            TRY(finds_contacts ? add_node_contact(state, node, node_of_vertex(state, triangle[(k + 1) % 3]))
                               : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

sunder_result su_measure_node_skins(segmenter *state, bool finds_contacts)
{
    for (uint32_t i = 0; i < state->bone_count; i++) {
        bone_skin *skin = &state->bones[i];
        *skin = (bone_skin){skin->frame, empty_box(), skin->frame.position, .is_node = skin->is_node};
        state->bone_nodes[i] = find_node(state, i);
    }
    TRY(map_reset(state->memory, &state->contacts, 0));
    TRY(measure_node_bounds(state, finds_contacts));
    return measure_node_areas(state, finds_contacts);
}

// A part may be a small piece of the character that its joints outline.
static double measure_character_size(const segmenter *state)
{
    const sunder_part *part = state->body->part;
    box skin = empty_box(), joints = empty_box();
    for (uint32_t i = 0; i < part->vertex_count; i++)
        skin =
            node_of_vertex(state, i) == NONE ? skin : box_including(skin, to_dvec3(state->body->points[i]));
    for (uint32_t i = 0; i < part->joints.count; i++)
        joints = box_including(joints, joint_position(state, part->joints.items[i].bone));
    return maximum(box_max_extent(skin),
                   minimum(box_extent(joints).y, MAX_SKELETON_TO_SKIN * box_max_extent(skin)));
}

// Gives each bone the length of the chain of repeated names that it ends. Every bone of another figure gets
// REPEATS_OF_A_FIGURE.
static void count_repeated_names(const sunder_skeleton *skeleton, uint32_t *repeats)
{
    const sunder_bone *bones = skeleton->info.bones;
    for (uint32_t i = 0; i < skeleton->info.bone_count; i++) {
        uint32_t above = bones[i].parent == NONE ? 0 : repeats[bones[i].parent];
        bool is_repeated = *bones[i].name && map_get(&skeleton->bones_by_name, skeleton->name_hashes[i]) < i;
        repeats[i] = above == REPEATS_OF_A_FIGURE ? above : is_repeated * (above + 1);
    }
    for (uint32_t i = skeleton->info.bone_count; i-- > 0;)
        if (bones[i].parent != NONE && repeats[bones[i].parent] && repeats[i] == REPEATS_OF_A_FIGURE)
            repeats[bones[i].parent] = REPEATS_OF_A_FIGURE;
}

// An outfit often comes with its own copy of the armature, in the same place. Hangs each bone of such a copy
// on its original, and takes it off the list of another figure's bones.
static void hang_copies_on_originals(const segmenter *state, uint32_t *repeats)
{
    const sunder_skeleton *skeleton = state->body->part->skeleton;
    double reach = COPIED_JOINT_DISTANCE * box_max_extent(su_skeleton_bounds(skeleton));
    for (uint32_t i = 0; i < state->bone_count; i++) {
        uint32_t original = map_get(&skeleton->bones_by_name, skeleton->name_hashes[i]),
                 parent = state->skeleton[i].parent;
        if (repeats[i] != REPEATS_OF_A_FIGURE)
            continue;
        if (original < i && length(sub(joint_position(state, i), joint_position(state, original))) <= reach)
            state->body->skin_parents[i] = original;
        else if (original < i || parent == NONE || repeats[parent] == REPEATS_OF_A_FIGURE)
            continue;
        repeats[i] = 1;
    }
}

sunder_result su_measure_bone_skins(segmenter *state)
{
    const sunder_part *part = state->body->part;
    const sunder_skeleton *skeleton = part->skeleton;
    uint32_t *repeats;
    TRY(ALLOCATE(state->memory, state->bones, state->bone_count));
    TRY(ALLOCATE(state->memory, state->bone_nodes, state->bone_count));
    TRY(ALLOCATE_NONE(state->memory, state->vertex_bones, part->vertex_count));
    TRY(ALLOCATE(state->memory, repeats, state->bone_count));
    count_repeated_names(skeleton, repeats);
    for (uint32_t i = 0; i < state->bone_count; i++) {
        bool is_named = map_get(&skeleton->bones_by_name, skeleton->name_hashes[i]) == i;
        state->bones[i] = (bone_skin){rigid_part_of_matrix(&skeleton->info.rest_matrices[i]),
                                      .is_node = is_named && !repeats[i]};
        state->body->skin_parents[i] = state->skeleton[i].parent;
    }
    hang_copies_on_originals(state, repeats);
    for (const uint32_t *vertex = part->indices.items; vertex < END_OF(part->indices); vertex++) {
        uint32_t bone = main_bone(part, *vertex);
        if (repeats[bone] < REPEATS_OF_A_FIGURE)
            state->vertex_bones[*vertex] = bone;
        else
            state->body->repeated_bone = min_u32(state->body->repeated_bone, bone);
    }
    for (uint32_t i = 0; i < part->cloths.count; i++)
        for (uint32_t k = 0; k < part->cloths.items[i].binding_count; k++)
            state->vertex_bones[part->cloths.items[i].bindings[k].vertex] = NONE;
    TRY(su_measure_node_skins(state, false));
    state->body->size = measure_character_size(state);
    return SUNDER_OK;
}

sunder_result su_order_nodes(segmenter *state)
{
    index_array *order = &state->order;
    bool *is_listed;
    order->count = 0;
    TRY(RESERVE(state->memory, order, state->bone_count));
    TRY(ALLOCATE_ZERO(state->memory, is_listed, state->bone_count));
    for (uint32_t i = 0; i < state->bone_count; i++) {
        uint32_t first = order->count;
        for (uint32_t node = i; node != NONE && state->bones[node].is_node && !is_listed[node];
             node = parent_node(state, node))
            is_listed[order->items[order->count++] = node] = true;
        for (uint32_t last = order->count; first + 1 < last; first++, last--)
            SWAP(uint32_t, order->items[first], order->items[last - 1]);
        state->bones[i].child_count = 0;
        state->bones[i].subtree_area = state->bones[i].area;
    }
    for (uint32_t i = order->count; i-- > 0;) {
        uint32_t parent = parent_node(state, order->items[i]);
        if (parent == NONE)
            continue;
        state->bones[parent].child_count++;
        state->bones[parent].subtree_area += state->bones[order->items[i]].subtree_area;
    }
    su_free(state->memory, is_listed);
    return SUNDER_OK;
}

// The border between two nodes is on the seam of each node between them and their common ancestor.
static void add_seam_length(const segmenter *state, const uint32_t *ranks, uint32_t a, uint32_t b,
                            double size)
{
    while (a != b) {
        uint32_t *lower = ranks[a] > ranks[b] ? &a : &b;
        state->bones[*lower].seam += size;
        *lower = parent_node(state, *lower);
    }
}

sunder_result su_measure_seams(segmenter *state)
{
    const sunder_part *part = state->body->part;
    uint32_t *ranks;
    TRY(ALLOCATE(state->memory, ranks, state->bone_count));
    for (uint32_t i = 0; i < state->order.count; i++)
        ranks[state->order.items[i]] = i;
    for (const uint32_t *triangle = part->indices.items; triangle < END_OF(part->indices); triangle += 3) {
        for (int k = 0; k < 3; k++) {
            uint32_t from = triangle[(k + 1) % 3], to = triangle[(k + 2) % 3];
            uint32_t node = node_of_vertex(state, triangle[k]), other = node_of_vertex(state, from);
            // The border cuts this corner off, through the middles of its two edges.
            if (node != other && other == node_of_vertex(state, to) && node != NONE && other != NONE)
                add_seam_length(
                    state, ranks, node, other,
                    length(sub(to_dvec3(state->body->points[from]), to_dvec3(state->body->points[to]))) / 2);
        }
    }
    return SUNDER_OK;
}
