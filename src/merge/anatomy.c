#include "merge/anatomy.h"

// As shares of the figure's size. A bone whose skin is smaller than the first, or that is shorter than the
// second, is no segment. One that begins further than the third from its parent's skin does not hang on that.
#define LEAST_SKIN 0.085
#define LEAST_LENGTH 0.05
#define WIDEST_GAP 0.08

// Likewise. Three or more branches that are all shorter than this are fingers.
#define LONGEST_FINGER 0.24

// Of the parent's size. An eye or a jaw is no segment, however large the head.
#define BURIED_MARGIN 0.12

#define MOST_UNSEEN 8

typedef struct bone_flesh {
    transform frame;
    box bounds; // Empty if the bone carries no skin.
    uint32_t root;
    uint32_t vertex_count, subtree_count, kept_children, kept_below;
    double next_joint; // How far off the furthest kept child begins.
    double reach;      // How far off the skin of those ends.
    bool attached, lesser;
    bool whole; // It has taken in all that it carries.
} bone_flesh;

typedef struct study {
    arena *memory;
    anatomy *body;
    bone_flesh *bones;
    uint32_t bone_count;
    uint32_t *vertex_bones; // NONE for those that are left out.
    map bonds;              // Pairs of bones, to how many vertices they share.
} study;

// Helpers have no names to go by, so their skin counts for the bone above.
static uint32_t named_bone(const sunder_skeleton *skeleton, uint32_t bone)
{
    while (bone != NONE && map_get(&skeleton->bones_by_name, skeleton->name_hashes[bone]) != bone)
        bone = skeleton->info.bones[bone].parent;
    return bone;
}

static sunder_result sort_vertices(study *work)
{
    const sunder_part *part = work->body->part;
    TRY(ALLOCATE_NONE(work->memory, work->vertex_bones, part->vertex_count));
    for (uint32_t i = 0; i < part->indices.count; i++)
        work->vertex_bones[part->indices.items[i]] =
            named_bone(part->skeleton, main_bone(part, part->indices.items[i]));
    for (uint32_t i = 0; i < part->cloths.count; i++)
        for (uint32_t k = 0; k < part->cloths.items[i].binding_count; k++)
            work->vertex_bones[part->cloths.items[i].bindings[k].vertex] = NONE;
    box all = empty_box();
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        uint32_t bone = work->vertex_bones[vertex];
        if (bone == NONE)
            continue;
        bone_flesh *own = &work->bones[bone];
        own->bounds = box_including(
            own->bounds, inverse_transform_point(&own->frame, to_dvec3(work->body->points[vertex])));
        own->vertex_count++;
        all = box_including(all, to_dvec3(work->body->points[vertex]));
        for (size_t i = (size_t)vertex * part->influence_count + 1;
             i % part->influence_count && part->weights[i] > 0.05f; i++) {
            uint32_t other = part->joints.items[part->joint_indices[i]].bone;
            TRY(map_reserve(work->memory, &work->bonds, 1));
            ++*map_at_or(&work->bonds, pair_key(min_u32(bone, other), max_u32(bone, other)), 0);
        }
    }
    // A part may be a small piece of the figure that its joints outline.
    box joints = empty_box();
    for (uint32_t i = 0; i < part->joints.count; i++)
        joints = box_including(joints, work->bones[part->joints.items[i].bone].frame.position);
    work->body->size =
        maximum(box_max_extent(all), minimum(box_extent(joints).y, MOST_UNSEEN * box_max_extent(all)));
    return SUNDER_OK;
}

// From where one bone begins to the skin of another.
static double gap_between(const bone_flesh *from, const bone_flesh *to)
{
    dvec3 point = inverse_transform_point(&to->frame, from->frame.position);
    return sqrt(box_distance_squared((box){point, point}, to->bounds));
}

static uint32_t shared_vertices(const study *work, uint32_t a, uint32_t b)
{
    return map_get(&work->bonds, pair_key(min_u32(a, b), max_u32(a, b))) + 1;
}

// Follows the skeleton where the skin agrees. That leaves a tree for each bone that hangs on nothing.
static void follow_skeleton(study *work)
{
    const sunder_bone *bones = work->body->part->skeleton->info.bones;
    uint32_t *carriers = work->body->carriers;
    for (uint32_t i = 0; i < work->bone_count; i++) {
        bone_flesh *own = &work->bones[i];
        uint32_t above = bones[i].parent;
        carriers[i] = above == NONE || work->bones[above].vertex_count ? above : carriers[above];
        if (own->vertex_count && carriers[i] != NONE && !shared_vertices(work, i, carriers[i]) &&
            gap_between(own, &work->bones[carriers[i]]) > WIDEST_GAP * work->body->size)
            carriers[i] = NONE;
        own->root = carriers[i] == NONE ? i : work->bones[carriers[i]].root;
        work->bones[own->root].subtree_count += own->vertex_count > 0;
    }
}

// Lower is likelier. Shared skin outranks nearness.
static double misfit(const study *work, uint32_t root, uint32_t carrier)
{
    const bone_flesh *own = &work->bones[root], *other = &work->bones[carrier];
    double apart =
        gap_between(own, other) +
        0.1 * length(sub(own->frame.position, transform_point(&other->frame, box_centre(other->bounds))));
    return apart / (1 + shared_vertices(work, root, carrier)) +
           (shared_vertices(work, root, carrier) ? 0 : WIDEST_GAP * work->body->size);
}

// Begins with the tree of the most bones, and hangs the others on it one by one, the likeliest first. Lists
// the bones that have skin, each after its carrier.
static sunder_result join_trees(study *work, index_array *order)
{
    uint32_t next = 0, *best;
    double *misfits;
    TRY(ALLOCATE_NONE(work->memory, best, work->bone_count));
    TRY(ALLOCATE(work->memory, misfits, work->bone_count));
    for (uint32_t i = 0; i < work->bone_count; i++)
        next = work->bones[i].subtree_count > work->bones[next].subtree_count ? i : next;
    while (next != NONE && work->bones[next].subtree_count) {
        uint32_t first = order->count, tree = next;
        work->bones[tree].attached = true;
        work->body->carriers[tree] = best[tree];
        work->body->rehung[tree] = best[tree] != NONE;
        for (uint32_t i = tree; i < work->bone_count; i++)
            if (work->bones[i].root == tree && work->bones[i].vertex_count)
                TRY(PUSH(work->memory, order, i));
        next = NONE;
        for (uint32_t i = 0; i < work->bone_count; i++) {
            if (!work->bones[i].subtree_count || work->bones[i].attached)
                continue;
            for (uint32_t k = first; k < order->count; k++) {
                double found = misfit(work, i, order->items[k]);
                if (best[i] == NONE || found < misfits[i]) {
                    best[i] = order->items[k];
                    misfits[i] = found;
                }
            }
            next = next == NONE || misfits[i] < misfits[next] ? i : next;
        }
    }
    return SUNDER_OK;
}

// Whether a bone takes in all that it carries: a hand its fingers, or a foot its toes.
static bool takes_its_tips(const bone_flesh *own, double size)
{
    if (own->kept_children >= 3)
        return own->reach - own->next_joint < LONGEST_FINGER * size;
    return own->kept_children == 1 && own->kept_below == 1 && own->next_joint < 2 * LEAST_LENGTH * size &&
           own->reach - own->next_joint < box_max_extent(own->bounds);
}

// From the tips inwards, each lesser bone leaves its skin and its children to its carrier.
static void absorb_lesser_bones(study *work, const index_array *order)
{
    double size = work->body->size;
    for (uint32_t i = order->count; i-- > 1;) {
        uint32_t bone = order->items[i];
        bone_flesh *own = &work->bones[bone], *carrier = &work->bones[work->body->carriers[bone]];
        transform seen = relative_transform(&carrier->frame, &own->frame);
        box within = transform_box(&seen, own->bounds);
        if ((own->whole = takes_its_tips(own, size)))
            own->kept_children = own->kept_below = 0;
        bool slight =
            !own->kept_children && !own->whole &&
            (box_max_extent(own->bounds) < LEAST_SKIN * size ||
             box_contains(box_expand(carrier->bounds, BURIED_MARGIN * box_max_extent(carrier->bounds)),
                          within));
        own->lesser = slight || (own->kept_children == 1 && own->next_joint < LEAST_LENGTH * size);
        work->body->substantial[bone] = !slight;
        carrier->kept_children += own->lesser ? own->kept_children : 1;
        carrier->kept_below += own->kept_below + !own->lesser;
        if (!slight) {
            carrier->next_joint =
                maximum(carrier->next_joint, length(seen.position) + (own->lesser ? own->next_joint : 0));
            carrier->reach = maximum(
                carrier->reach,
                length(seen.position) + maximum(own->reach, maximum(max_component(own->bounds.max),
                                                                    max_component(negate(own->bounds.min)))));
        }
        if (own->lesser)
            carrier->bounds = box_union(carrier->bounds, within);
    }
    for (uint32_t i = 1; i < order->count; i++) {
        bone_flesh *own = &work->bones[order->items[i]];
        if (work->bones[work->body->carriers[order->items[i]]].whole) {
            own->lesser = own->whole = true;
            work->body->substantial[order->items[i]] = false;
        }
    }
}

static sunder_result make_segments(study *work, const index_array *order)
{
    anatomy *body = work->body;
    uint32_t *places;
    TRY(ALLOCATE(work->memory, places, work->bone_count));
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t bone = order->items[i], parent = i ? places[body->carriers[bone]] : NONE;
        places[bone] = work->bones[bone].lesser ? parent : body->segments.count;
        if (work->bones[bone].lesser)
            continue;
        TRY(PUSH(work->memory, &body->segments,
                 (segment){bone, parent, 0, work->bones[bone].frame, empty_box()}));
        if (i)
            body->segments.items[parent].child_count++;
    }
    for (uint32_t vertex = 0; vertex < body->part->vertex_count; vertex++) {
        if (work->vertex_bones[vertex] == NONE)
            continue;
        segment *own = &body->segments.items[work->vertex_bones[vertex] = places[work->vertex_bones[vertex]]];
        own->bounds =
            box_including(own->bounds, inverse_transform_point(&own->frame, to_dvec3(body->points[vertex])));
    }
    return su_group(work->memory, work->vertex_bones, sizeof(uint32_t), body->part->vertex_count,
                    body->segments.count, &body->skins);
}

sunder_result su_study_anatomy(sunder_context *context, arena *memory, const sunder_part *part, anatomy *body)
{
    const sunder_skeleton_info *skeleton = &part->skeleton->info;
    study work = {memory, body, .bone_count = skeleton->bone_count};
    index_array order = {0};
    *body = (anatomy){.part = part};
    TRY(su_rest_positions(context, memory, part, &body->points, NULL));
    TRY(ALLOCATE(memory, body->carriers, work.bone_count));
    TRY(ALLOCATE_ZERO(memory, body->substantial, work.bone_count));
    TRY(ALLOCATE_ZERO(memory, body->rehung, work.bone_count));
    TRY(ALLOCATE(memory, work.bones, work.bone_count));
    TRY(map_reset(memory, &work.bonds, 0));
    for (uint32_t i = 0; i < work.bone_count; i++)
        work.bones[i] =
            (bone_flesh){rigid_part_of_matrix(&skeleton->rest_matrices[i]), .bounds = empty_box()};
    TRY(sort_vertices(&work));
    follow_skeleton(&work);
    TRY(join_trees(&work, &order));
    absorb_lesser_bones(&work, &order);
    return make_segments(&work, &order);
}
