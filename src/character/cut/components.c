// Finds what stays together after a cut. Connectivity is not enough, because a character's mesh is often many
// shells that only its bones hold together.
//
// The skin is first divided into clusters. An untouched site is one cluster. Any other site has a cluster for
// each connected part of its skin on each side. Clusters are then joined by shared skin, by overlap on one
// site and side, and across the joints.
#include "character/cut/components.h"

#include "base/box_tree.h"

// Boxes that are this fraction of the mesh's size apart still count as overlapping.
#define OVERLAP_MARGIN 0.005
// A mask of sides has bit 0 for behind the blade, and bit 1 for in front.
#define BOTH_SIDES 3u

typedef struct skin_cluster {
    box bounds;
    uint32_t site, group; // The group is its region's, or NONE if the cluster is unused.
    uint32_t old_shell;   // Equal for all clusters that were one shell before the cut.
    uint8_t sides;        // A bit for each side of the blade on which it has skin.
    bool is_cut;          // It has a vertex that the cut added.
} skin_cluster;

typedef struct component_finder {
    posed_mesh *mesh;
    const sunder_blade *blade;
    uint32_t *surfaces;           // Disjoint sets of welds. Uniform runs on untouched sites are left out.
    uint32_t *cluster_of;         // For each vertex; NONE if it is unused.
    ARRAY(skin_cluster) clusters; // The first are the whole sites, in order.
    uint32_t *sets;               // Disjoint sets of clusters, which become the components.
    groups by_group;
    index_array links; // Pairs of vertices whose clusters are connected.
    map lookup;
} component_finder;

// Sets each region's `sides`. An unbounded blade touches a region with both, even if it cuts no triangle.
static void find_region_sides(posed_mesh *mesh, const sunder_blade *blade)
{
    const posed_vertex *vertices = mesh->vertices.items;
    for (const keyed_run *run = mesh->site_runs.items; run < END_OF(mesh->site_runs); run++) {
        uint32_t in_front = 0;
        for (uint32_t i = run->first; i < run->end; i++)
            in_front += vertices[i].side;
        site_region *region = &mesh->regions.items[run->key];
        region->sides |= (uint8_t)((in_front < run->end - run->first) | (in_front > 0) << 1);
        region->touched |= blade->radius == 0 && region->sides == BOTH_SIDES;
    }
}

static sunder_result link_vertices(component_finder *finder, uint32_t a, uint32_t b)
{
    TRY(PUSH(finder->mesh->memory, &finder->links, a));
    return PUSH(finder->mesh->memory, &finder->links, b);
}

// Joins the welds of each triangle, links its corners on different sites, and marks its vertices as used.
static sunder_result join_triangle_range(component_finder *finder, uint32_t first, uint32_t end)
{
    const posed_mesh *mesh = finder->mesh;
    const posed_vertex *vertices = mesh->vertices.items;
    for (uint32_t i = first; i < end; i++) {
        const posed_triangle *triangle = &mesh->triangles.items[i];
        const uint32_t a = triangle->corners[0], b = triangle->corners[1], c = triangle->corners[2];
        if (triangle->section == NONE)
            continue;
        finder->cluster_of[a] = finder->cluster_of[b] = finder->cluster_of[c] = 0;
        sets_join_three(finder->surfaces, vertices[a].weld, vertices[b].weld, vertices[c].weld);
        TRY(vertices[a].site != vertices[b].site ? link_vertices(finder, a, b) : SUNDER_OK);
        TRY(vertices[a].site != vertices[c].site ? link_vertices(finder, a, c) : SUNDER_OK);
    }
    return SUNDER_OK;
}

static sunder_result join_connected_skin(component_finder *finder)
{
    const posed_mesh *mesh = finder->mesh;
    uint32_t done = 0;
    for (const keyed_run *run = mesh->uniform_runs.items; run < END_OF(mesh->uniform_runs); run++) {
        if (mesh->regions.items[run->key].touched)
            continue;
        TRY(join_triangle_range(finder, done, run->first));
        done = run->end;
    }
    for (uint32_t i = 0; i < mesh->site_seams.count; i++)
        TRY(link_vertices(finder, mesh->site_seams.items[i], weld_of(mesh, mesh->site_seams.items[i])));
    return join_triangle_range(finder, done, mesh->triangles.count);
}

// Finds or adds the cluster for a vertex of a touched site.
static sunder_result get_cluster(component_finder *finder, uint32_t vertex, uint32_t surface, uint32_t *index)
{
    posed_mesh *mesh = finder->mesh;
    const posed_vertex *posed = &mesh->vertices.items[vertex];
    TRY(map_reserve(mesh->memory, &finder->lookup, 2));
    *index = *map_at_or(&finder->lookup, pair_key(surface, 2u * posed->site + posed->side),
                        finder->clusters.count);
    if (*index < finder->clusters.count)
        return SUNDER_OK;
    TRY(link_vertices(finder, vertex, *map_at_or(&finder->lookup, pair_key(surface, NONE), vertex)));
    return PUSH(mesh->memory, &finder->clusters,
                (skin_cluster){empty_box(), posed->site, mesh->regions.items[posed->site].group, surface,
                               (uint8_t)(1u << posed->side), false});
}

// Puts a range of vertices, which are on one site, into their clusters.
static sunder_result assign_clusters(component_finder *finder, uint32_t first, uint32_t end)
{
    posed_mesh *mesh = finder->mesh;
    const posed_vertex *vertices = mesh->vertices.items;
    uint32_t index = vertices[first].site;
    const bool is_touched = mesh->regions.items[index].touched;
    for (uint32_t i = first; !is_touched && i < end; i++)
        finder->cluster_of[i] = index;
    uint64_t last = UINT64_MAX;
    for (uint32_t i = first; is_touched && i < end; i++) {
        if (finder->cluster_of[i] == NONE)
            continue;
        uint32_t surface = sets_find(finder->surfaces, vertices[i].weld);
        if (pair_key(surface, vertices[i].side) != last)
            TRY(get_cluster(finder, i, surface, &index));
        last = pair_key(surface, vertices[i].side);
        skin_cluster *cluster = &finder->clusters.items[finder->cluster_of[i] = index];
        cluster->bounds = box_including(cluster->bounds, posed_position(mesh, i));
        cluster->is_cut |= vertices[i].id >= mesh->part->vertex_count;
    }
    return SUNDER_OK;
}

static sunder_result make_clusters(component_finder *finder)
{
    posed_mesh *mesh = finder->mesh;
    for (uint32_t i = 0; i < mesh->regions.count; i++) {
        const site_region *region = &mesh->regions.items[i];
        uint32_t group = region->touched || !region->vertex_count ? NONE : region->group;
        TRY(PUSH(mesh->memory, &finder->clusters,
                 (skin_cluster){region->bounds, i, group, NONE, region->sides, false}));
    }
    for (uint32_t i = 0; i < mesh->site_runs.count; i++)
        TRY(assign_clusters(finder, mesh->site_runs.items[i].first, mesh->site_runs.items[i].end));
    for (uint32_t i = mesh->vertices.count - mesh->added.count; i < mesh->vertices.count; i++)
        TRY(assign_clusters(finder, i, i + 1));
    TRY(sets_create(mesh->memory, &finder->sets, finder->clusters.count));
    for (const uint32_t *ends = finder->links.items; ends < END_OF(finder->links); ends += 2)
        if (finder->cluster_of[ends[0]] != NONE && finder->cluster_of[ends[1]] != NONE)
            sets_join(finder->sets, finder->cluster_of[ends[0]], finder->cluster_of[ends[1]]);
    for (uint32_t i = 0; i < mesh->shell_pairs.count; i += 2)
        sets_join(finder->surfaces, weld_of(mesh, mesh->shell_pairs.items[i]),
                  weld_of(mesh, mesh->shell_pairs.items[i + 1]));
    for (uint32_t i = mesh->regions.count; i < finder->clusters.count; i++)
        finder->clusters.items[i].old_shell =
            sets_find(finder->surfaces, finder->clusters.items[i].old_shell);
    return GROUP_BY(mesh->memory, &finder->clusters, group, mesh->regions.count, &finder->by_group);
}

static box bounds_of_cluster(const void *data, uint32_t index)
{
    const component_finder *finder = data;
    return finder->clusters.items[finder->mesh->regions.count + index].bounds;
}

// Joins clusters of one group and side whose boxes overlap. Clusters from one shell are not joined: if their
// skin is no longer connected they have come apart, however near they are.
static sunder_result join_overlapping_clusters(component_finder *finder)
{
    uint32_t first = finder->mesh->regions.count;
    box_tree tree;
    TRY(su_box_tree(finder->mesh->memory, finder->clusters.count - first, bounds_of_cluster, finder, &tree));
    for (uint32_t i = first; i < finder->clusters.count; i++) {
        const skin_cluster *cluster = &finder->clusters.items[i];
        box reach = box_expand(cluster->bounds, OVERLAP_MARGIN * finder->mesh->size);
        for (box_search near = search_boxes(&tree, reach); next_box(&near);) {
            const skin_cluster *other = &finder->clusters.items[first + near.item];
            if (other->group == cluster->group && other->sides == cluster->sides &&
                other->old_shell != cluster->old_shell)
                sets_join(finder->sets, i, first + near.item);
        }
    }
    return SUNDER_OK;
}

// Of the listed clusters with skin on one of these sides, finds the nearest to a box; or NONE.
static uint32_t find_nearest_cluster(const component_finder *finder, const uint32_t *clusters, uint32_t count,
                                     box target, unsigned sides)
{
    uint32_t nearest = NONE;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const skin_cluster *cluster = &finder->clusters.items[clusters[i]];
        // Of several that touch the box, the largest wins.
        double distance = box_distance_squared(cluster->bounds, target);
        distance = distance > 0 ? distance : -box_max_extent(cluster->bounds);
        nearest = cluster->sides & sides && distance < least ? clusters[i] : nearest;
        least = cluster->sides & sides ? minimum(least, distance) : least;
    }
    return nearest;
}

// Joins each cluster that is not connected to any cut to the nearest cut cluster of its group and side. If
// there is none, it joins the other such clusters of that group and side.
static sunder_result join_floating_clusters(component_finder *finder)
{
    arena *memory = finder->mesh->memory;
    bool *held; // For each set, whether it has a cluster that was cut.
    index_array cut = {0};
    TRY(ALLOCATE_ZERO(memory, held, finder->clusters.count));
    for (uint32_t i = 0; i < finder->clusters.count; i++)
        held[sets_find(finder->sets, i)] |= finder->clusters.items[i].is_cut;
    for (uint32_t group = 0; group < finder->mesh->regions.count; group++) {
        const uint32_t *members = group_members(&finder->by_group, group),
                       count = group_size(&finder->by_group, group);
        uint32_t first_by_sides[4] = {NONE, NONE, NONE, NONE};
        cut.count = 0;
        for (uint32_t i = 0; i < count; i++)
            TRY(finder->clusters.items[members[i]].is_cut ? PUSH(memory, &cut, members[i]) : SUNDER_OK);
        for (uint32_t i = 0; count > 1 && i < count; i++) {
            const skin_cluster *cluster = &finder->clusters.items[members[i]];
            if (held[sets_find(finder->sets, members[i])])
                continue;
            uint32_t holder =
                find_nearest_cluster(finder, cut.items, cut.count, cluster->bounds, cluster->sides);
            first_by_sides[cluster->sides] = min_u32(first_by_sides[cluster->sides], members[i]);
            held[sets_join(finder->sets, members[i],
                           holder == NONE ? first_by_sides[cluster->sides] : holder)] = holder != NONE;
        }
    }
    return SUNDER_OK;
}

static uint32_t find_cluster_on_site(const component_finder *finder, uint32_t site, dvec3 point,
                                     unsigned sides)
{
    return find_nearest_cluster(finder, group_members(&finder->by_group, site),
                                group_size(&finder->by_group, site), (box){point, point}, sides);
}

// Joins the clusters of a site and of its parent that are nearest to their joint, on these sides.
static void join_at_joint(component_finder *finder, uint32_t site, uint32_t parent, unsigned sides)
{
    const posed_mesh *mesh = finder->mesh;
    const site_region *region = &mesh->regions.items[site];
    const dvec3 joint = region_joint(region);
    bool is_bounded = finder->blade->radius != 0;
    uint32_t lower = find_cluster_on_site(finder, site, joint, sides);
    lower = lower == NONE && is_bounded ? find_cluster_on_site(finder, site, joint, BOTH_SIDES) : lower;
    if (lower == NONE)
        return;
    const skin_cluster *child = &finder->clusters.items[lower];
    bool is_untouched = is_bounded && !region->touched && !mesh->regions.items[parent].touched;
    unsigned child_sides = child->sides & sides ? sides : child->sides;
    uint32_t upper = find_cluster_on_site(finder, parent, joint, is_untouched ? BOTH_SIDES : child_sides);
    if (upper == NONE && child->sides == BOTH_SIDES)
        upper = find_cluster_on_site(finder, parent, joint, BOTH_SIDES);
    if (upper == NONE)
        return;
    const skin_cluster *above = &finder->clusters.items[upper];
    if (!child->is_cut || !above->is_cut ||
        (!region->joint_is_cut &&
         boxes_overlap(box_expand(child->bounds, OVERLAP_MARGIN * mesh->size), above->bounds)))
        sets_join(finder->sets, lower, upper);
}

// Joins each site to the nearest site above it that has skin. Sites with none above join the first of them.
static void join_across_joints(component_finder *finder)
{
    const site_region *regions = finder->mesh->regions.items;
    uint32_t first_orphan = regions->vertex_count ? 0 : NONE;
    for (uint32_t i = 1; i < finder->mesh->regions.count; i++) {
        uint32_t parent = regions[i].parent;
        if (regions[i].group != i || !regions[i].vertex_count)
            continue;
        while (parent != NONE && !regions[parent].vertex_count)
            parent = regions[parent].parent;
        first_orphan = parent == NONE ? min_u32(first_orphan, i) : first_orphan;
        parent = parent == NONE ? first_orphan : parent;
        unsigned side = blade_signed_distance(finder->blade, region_joint(&regions[i])) > 0 ? 2 : 1;
        join_at_joint(finder, i, parent, side);
        if (finder->blade->radius == 0)
            join_at_joint(finder, i, parent, BOTH_SIDES - side);
    }
}

// The largest cluster of the first site with skin, preferring those on the root bone's side of the blade.
static uint32_t find_root_cluster(const component_finder *finder)
{
    unsigned side =
        blade_signed_distance(finder->blade, region_joint(finder->mesh->regions.items)) > 0 ? 2 : 1;
    uint32_t root = NONE;
    for (uint32_t group = 0; root == NONE && group < finder->mesh->regions.count; group++) {
        double best = -DBL_MAX;
        for (uint32_t i = 0; i < group_size(&finder->by_group, group); i++) {
            const skin_cluster *cluster = &finder->clusters.items[group_members(&finder->by_group, group)[i]];
            double score =
                length(box_extent(cluster->bounds)) - (cluster->sides & side ? 0 : 4 * finder->mesh->size);
            root = score > best ? group_members(&finder->by_group, group)[i] : root;
            best = maximum(best, score);
        }
    }
    return root;
}

sunder_result su_find_cut_components(posed_mesh *mesh, const sunder_blade *blade, component_set *components)
{
    component_finder finder = {.mesh = mesh, .blade = blade};
    find_region_sides(mesh, blade);
    TRY(sets_create(mesh->memory, &finder.surfaces, mesh->vertices.count));
    TRY(ALLOCATE_NONE(mesh->memory, finder.cluster_of, mesh->vertices.count));
    TRY(RESERVE(mesh->memory, &finder.links, 4 * mesh->site_seams.count + 64));
    TRY(join_connected_skin(&finder));
    TRY(make_clusters(&finder));
    TRY(join_overlapping_clusters(&finder));
    TRY(join_floating_clusters(&finder));
    join_across_joints(&finder);
    uint32_t root = find_root_cluster(&finder), *numbers;
    TRY(ALLOCATE_NONE(mesh->memory, numbers, finder.clusters.count));
    for (uint32_t i = 0; i < finder.clusters.count; i++) {
        uint32_t *number = &numbers[sets_find(finder.sets, i)];
        if (finder.clusters.items[i].group != NONE && *number == NONE)
            *number = components->count++;
        numbers[i] = *number;
    }
    components->root = root == NONE ? components->count++ : numbers[root];
    components->of_vertex = finder.cluster_of;
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        components->of_vertex[i] = finder.cluster_of[i] == NONE ? NONE : numbers[finder.cluster_of[i]];
    return SUNDER_OK;
}

sunder_result su_drop_small_components(posed_mesh *mesh, double size, component_set *components)
{
    box *bounds;
    uint32_t *numbers, kept = 0, *of_vertex = components->of_vertex;
    TRY(ALLOCATE(mesh->memory, bounds, components->count));
    TRY(ALLOCATE(mesh->memory, numbers, components->count));
    for (uint32_t i = 0; i < components->count; i++)
        bounds[i] = empty_box();
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        if (of_vertex[i] != NONE)
            bounds[of_vertex[i]] = box_including(bounds[of_vertex[i]], posed_position(mesh, i));
    for (uint32_t i = 0; i < components->count; i++)
        numbers[i] = i == components->root || box_max_extent(bounds[i]) >= size ? kept++ : NONE;
    if (kept == components->count)
        return SUNDER_OK;
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        of_vertex[i] = of_vertex[i] == NONE ? NONE : numbers[of_vertex[i]];
    for (posed_triangle *triangle = mesh->triangles.items; triangle < END_OF(mesh->triangles); triangle++)
        triangle->section =
            triangle->section == NONE || of_vertex[triangle->corners[0]] == NONE ? NONE : triangle->section;
    components->root = numbers[components->root];
    components->count = kept;
    return SUNDER_OK;
}
