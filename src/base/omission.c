// Finds the nodes of a scene that are left out. A name such as "Rock_LOD1" or "Rock-col" is not enough: the
// mesh that it stands in for must be there too, beside it under the same stem, or in its place under any
// name.
#include "base/box_tree.h"
#include "base/context.h"
#include "base/node_names.h"
#include "base/sort.h"

#include <sunder/omission.h>

// The searches for meshes in one place visit this many boxes, and so many more for each node. After that
// nodes are kept, so that a pile of meshes takes linear time.
#define OMISSION_VISITS (1 << 22)
#define OMISSION_VISITS_PER_NODE 64

// Two boxes take the same place if they share this fraction of their extents.
#define SHARED_EXTENT 0.5

// In the order that they apply. Proxies come before hidden nodes, so that they never take a hidden model's
// place.
typedef enum omission_rule {
    OMIT_STATED_LODS,
    OMIT_PROXIES,
    OMIT_HIDDEN,
    OMIT_DOUBTFUL_PROXIES,
    OMIT_NAMED_LODS,
    OMISSION_RULE_COUNT
} omission_rule;

typedef struct omission_node {
    node_name name;
    uint32_t level;    // Its name's, or else that of the nearest named one above it.
    bool is_doubtful;  // It or a group above it has the name of a possible or a likely proxy.
    uint32_t omission; // By the rules so far.
    // These four are of its own mesh or, for a group, of the meshes below it that are still used.
    box bounds;
    bool has_meshes, has_material, has_marked_names;
    uint32_t
        original_level; // The first level of detail among the siblings and the parent with its stem, or NONE.
    bool is_matched, passes_on; // By the present rule; and whether its children are too.
} omission_node;

typedef struct omission_search {
    const sunder_scene_node *scene;
    omission_node *nodes;
    uint32_t count;
    index_array meshes; // The nodes in `tree`.
    box_tree tree;
    int64_t visits_left;
} omission_search;

sunder_scene_node sunder_scene_node_default(void)
{
    return (sunder_scene_node){.parent = NONE};
}

// Bounds that are not finite count as a point.
static box scene_mesh_bounds(const sunder_scene_node *node)
{
    return length(node->bounds.min) + length(node->bounds.max) < 1e100 ? node->bounds : (box){0};
}

static box listed_mesh_bounds(const void *data, uint32_t item)
{
    const omission_search *search = data;
    return scene_mesh_bounds(&search->scene[search->meshes.items[item]]);
}

static void parse_scene_names(omission_search *search)
{
    for (uint32_t i = 0; i < search->count; i++) {
        omission_node *node = &search->nodes[i];
        uint32_t parent = search->scene[i].parent;
        node->name = su_parse_node_name(search->scene[i].name);
        node->level =
            node->name.level == NONE && parent != NONE ? search->nodes[parent].level : node->name.level;
        node->is_doubtful =
            node->name.tag == TAG_POSSIBLE_PROXY || node->name.tag == TAG_LIKELY_PROXY ||
            (parent != NONE && !search->scene[parent].has_mesh && search->nodes[parent].is_doubtful);
    }
}

// Gives each group the bounds of the meshes below it that are still used.
static void measure_groups(omission_search *search)
{
    for (uint32_t i = 0; i < search->count; i++) {
        omission_node *node = &search->nodes[i];
        node->has_meshes = search->scene[i].has_mesh && !node->omission;
        node->has_material = node->has_meshes && search->scene[i].has_material;
        node->bounds = node->has_meshes ? scene_mesh_bounds(&search->scene[i]) : empty_box();
        node->has_marked_names = false;
    }
    for (uint32_t i = search->count; i-- > 0;) {
        const omission_node *node = &search->nodes[i];
        uint32_t parent = search->scene[i].parent;
        if (parent == NONE || search->scene[parent].has_mesh || !node->has_meshes)
            continue;
        omission_node *group = &search->nodes[parent];
        group->bounds = box_union(group->bounds, node->bounds);
        group->has_meshes = true;
        group->has_material |= node->has_material;
        group->has_marked_names |= node->has_marked_names || node->name.level != NONE || node->is_doubtful;
    }
}

// The level of detail at which a node can be the original of others with its stem, or NONE. A name without a
// level is the first, unless it is only the group that holds the levels.
static uint32_t level_as_original(const omission_node *node, omission_rule rule)
{
    if (!node->has_meshes || (rule == OMIT_DOUBTFUL_PROXIES && node->is_doubtful))
        return NONE;
    return node->name.level != NONE                     ? node->name.level
           : node->name.stem && !node->has_marked_names ? 0
                                                        : NONE;
}

// Sets each node's `original_level`. A node is listed among its siblings, and a mesh also among its children.
static sunder_result find_original_levels(omission_search *search, arena *scratch, omission_rule rule)
{
    const uint64_t GOLDEN_RATIO = 0x9e3779b97f4a7c15;
    key_value_array listed = {0};
    for (uint32_t i = 0; i < search->count; i++) {
        uint64_t stem = search->nodes[i].name.stem;
        TRY(PUSH(scratch, &listed, (key_value){stem + GOLDEN_RATIO * search->scene[i].parent, 2 * i}));
        if (search->scene[i].has_mesh)
            TRY(PUSH(scratch, &listed, (key_value){stem + GOLDEN_RATIO * i, 2 * i + 1}));
    }
    TRY(su_sort(scratch, listed.items, listed.count));
    for (uint32_t first = 0, end; first < listed.count; first = end) {
        uint32_t level = NONE;
        end = run_end(listed.items, listed.count, first);
        for (uint32_t i = first; i < end; i++)
            level = min_u32(level, level_as_original(&search->nodes[listed.items[i].value / 2], rule));
        for (uint32_t i = first; i < end; i++)
            if (listed.items[i].value % 2 == 0)
                search->nodes[listed.items[i].value / 2].original_level = level;
    }
    return SUNDER_OK;
}

// A stand-in may be thinner than its original, as a billboard is, so along its thinnest axis it need only lie
// within.
static bool takes_same_place(box stand_in, box original)
{
    dvec3 size = box_extent(stand_in), both = box_extent(box_union(stand_in, original));
    unsigned thinnest = size.x <= size.y && size.x <= size.z ? 0 : size.y <= size.z ? 1 : 2;
    for (unsigned axis = 0; axis < 3; axis++) {
        double shared = component(size, axis) + component(box_extent(original), axis) - component(both, axis);
        if (!(shared >=
              SHARED_EXTENT * component(axis == thinnest ? size : both, axis) - 1e-9 * max_component(size)))
            return false;
    }
    return true;
}

static bool may_stand_in_for(const omission_node *node, const omission_node *other, omission_rule rule)
{
    bool has_same_stem = node->name.stem && node->name.stem == other->name.stem;
    if (rule == OMIT_NAMED_LODS)
        return other->level == NONE ? has_same_stem && node->level > 0 : other->level < node->level;
    bool is_coarser = other->level != NONE && other->level > (node->level == NONE ? 0 : node->level);
    return !other->is_doubtful && !is_coarser &&
           (has_same_stem || node->name.tag == TAG_LIKELY_PROXY ||
            (other->has_material && !node->has_material));
}

// Whether the meshes that a node may stand in for take its place between them. Much larger ones are scenery.
static bool has_original_in_place(omission_search *search, const omission_node *node, omission_rule rule)
{
    box originals = empty_box();
    bool has_any = false;
    for (box_search boxes = search_boxes(&search->tree, node->bounds);
         search->visits_left-- > 0 && next_box(&boxes);) {
        const omission_node *other = &search->nodes[search->meshes.items[boxes.item]];
        if (!other->has_meshes || !may_stand_in_for(node, other, rule) ||
            SHARED_EXTENT * box_max_extent(other->bounds) > box_max_extent(node->bounds))
            continue;
        originals = box_union(originals, other->bounds);
        has_any = true;
    }
    return has_any && takes_same_place(node->bounds, originals);
}

// The surer its tag, the less else must say that a mesh is a proxy.
static bool is_confirmed_proxy(omission_search *search, const omission_node *node)
{
    bool has_namesake = node->original_level <= (node->name.level == NONE ? 0 : node->name.level);
    if (node->name.tag == TAG_LIKELY_PROXY && (has_namesake || !node->has_material))
        return true;
    return (has_namesake && !node->has_material) ||
           has_original_in_place(search, node, OMIT_DOUBTFUL_PROXIES);
}

static bool matches_omission_rule(omission_search *search, uint32_t index, omission_rule rule)
{
    const omission_node *node = &search->nodes[index];
    uint32_t stated = search->scene[index].omission, level = node->name.level;
    name_tag tag = node->name.tag;
    switch (rule) {
    case OMIT_STATED_LODS:
        return stated == SUNDER_OMISSION_LOD;
    case OMIT_PROXIES:
        return stated == SUNDER_OMISSION_PROXY || tag == TAG_PROXY;
    case OMIT_HIDDEN:
        return stated == SUNDER_OMISSION_HIDDEN || tag == TAG_NOT_IMPORTED;
    case OMIT_DOUBTFUL_PROXIES:
        return node->has_meshes && (tag == TAG_POSSIBLE_PROXY || tag == TAG_LIKELY_PROXY) &&
               is_confirmed_proxy(search, node);
    default:
        return node->has_meshes && level != NONE && level > 0 &&
               (node->original_level < level || has_original_in_place(search, node, rule));
    }
}

// Omits the nodes that match a rule, with what hangs from them, unless no mesh would remain. What hangs from
// a proxy's mesh stays, as it does in engines, and so does a finer level that hangs from a coarser one's
// mesh.
static void apply_omission_rule(omission_search *search, omission_rule rule)
{
    static const uint32_t OMISSIONS[OMISSION_RULE_COUNT] = {SUNDER_OMISSION_LOD, SUNDER_OMISSION_PROXY,
                                                            SUNDER_OMISSION_HIDDEN, SUNDER_OMISSION_PROXY,
                                                            SUNDER_OMISSION_LOD};
    bool leaves_a_mesh = false;
    for (uint32_t i = 0; i < search->count; i++) {
        omission_node *node = &search->nodes[i];
        uint32_t parent = search->scene[i].parent;
        bool inherits = parent != NONE && search->nodes[parent].passes_on &&
                        !(rule == OMIT_NAMED_LODS && search->scene[parent].has_mesh &&
                          node->level < search->nodes[parent].level);
        node->is_matched = inherits || matches_omission_rule(search, i, rule);
        node->passes_on =
            inherits ||
            (node->is_matched && (OMISSIONS[rule] != SUNDER_OMISSION_PROXY || !search->scene[i].has_mesh));
        leaves_a_mesh |= search->scene[i].has_mesh && !node->omission && !node->is_matched;
    }
    for (uint32_t i = 0; leaves_a_mesh && i < search->count; i++)
        if (search->nodes[i].is_matched && !search->nodes[i].omission)
            search->nodes[i].omission = OMISSIONS[rule];
}

static sunder_result find_omissions(omission_search *search, arena *scratch, uint32_t *omissions)
{
    TRY(ALLOCATE_ZERO(scratch, search->nodes, search->count));
    parse_scene_names(search);
    for (uint32_t i = 0; i < search->count; i++)
        TRY(search->scene[i].has_mesh ? PUSH(scratch, &search->meshes, i) : SUNDER_OK);
    TRY(su_box_tree(scratch, search->meshes.count, listed_mesh_bounds, search, &search->tree));
    for (omission_rule rule = OMIT_STATED_LODS; rule < OMISSION_RULE_COUNT; rule++) {
        if (rule >= OMIT_DOUBTFUL_PROXIES) {
            measure_groups(search);
            TRY(find_original_levels(search, scratch, rule));
        }
        apply_omission_rule(search, rule);
    }
    for (uint32_t i = 0; i < search->count; i++)
        omissions[i] = search->nodes[i].omission;
    return SUNDER_OK;
}

sunder_result sunder_find_omissions(sunder_context *context, const sunder_scene_node *nodes,
                                    uint32_t node_count, uint32_t *omissions)
{
    const uint32_t MAX_NODES = 1u << 30;
    REQUIRE_ARGUMENTS(context, context && (!node_count || (nodes && omissions)));
    REQUIRE(context, node_count <= MAX_NODES, "node_count is %u, and the limit is %u", node_count, MAX_NODES);
    for (uint32_t i = 0; i < node_count; i++) {
        REQUIRE(context, nodes[i].parent == NONE || nodes[i].parent < i,
                "nodes[%u].parent is %u, which is not an earlier node", i, nodes[i].parent);
        REQUIRE(context, nodes[i].omission <= SUNDER_OMISSION_HIDDEN,
                "nodes[%u].omission is %u, which is not a sunder_omission", i, nodes[i].omission);
    }
    arena scratch = arena_like(&context->memory);
    omission_search search = {nodes, .count = node_count,
                              .visits_left =
                                  OMISSION_VISITS + (int64_t)OMISSION_VISITS_PER_NODE * node_count};
    return end_call(context, release_after(&scratch, find_omissions(&search, &scratch, omissions)));
}
