// Cuts the skin at each joint that severs. Clear skin weights decide which side a vertex is on, and the plane
// across the joint decides elsewhere. An edge between the sides is split on that plane if it crosses it.
#include "base/sets.h"
#include "character/bake/baker.h"

// The plane adds up to this much to a vertex's weight on the limb, reached at this many limb radii from it.
#define PLANE_VOTE 0.4
#define VOTING_DISTANCE 0.25

// Keeps a cut this fraction of an edge away from its ends, so that every triangle has an area.
#define END_MARGIN 0.01

// A limb's radius is the distance from the joint that holds this fraction of its bone's vertices.
#define NEAR_FRACTION 0.15

// For move_stray_islands(): in limb radii, and as a fraction of the limb's skin.
#define STRAY_DISTANCE 2
#define STRAY_FRACTION 0.1

typedef struct zone_cutter {
    asset_baker *baker;
    uint32_t cut;
    ARRAY(float) votes; // For each vertex: above 0 on the limb's side, and 0 on the cut.
    index_array owners; // For each vertex, the site of the artist's mesh that it is from, or NONE.
    key_value_array nearest;
} zone_cutter;

static uint32_t site_of_joint(const asset_baker *baker, uint16_t joint)
{
    return baker->asset->bone_sites[baker->source->joints.items[joint].bone];
}

// A vertex's weight on the limb that is being cut, and on other branches of the body, such as the other leg.
typedef struct branch_weights {
    double limb, others;
} branch_weights;

static branch_weights sum_branch_weights(const zone_cutter *cutter, uint32_t vertex)
{
    const asset_baker *baker = cutter->baker;
    const unpacked_vertex *skinned = &baker->mesh.vertices.items[vertex];
    branch_weights sums = {0, 0};
    for (uint32_t i = 0; i < SUNDER_MAX_INFLUENCES && skinned->weights[i] > 0; i++) {
        uint32_t site = site_of_joint(baker, skinned->joints[i]);
        if (site_is_in_subtree(baker->asset, site, cutter->cut))
            sums.limb += skinned->weights[i];
        else if (!site_is_in_subtree(baker->asset, cutter->cut, site))
            sums.others += skinned->weights[i];
    }
    return sums;
}

// Fits the current cut's plane. Its axis leads from the joint into the limb's nearest skin, or to the next
// joint if there is just one.
static sunder_result find_cut_plane(zone_cutter *cutter, cut_plane *plane)
{
    asset_baker *baker = cutter->baker;
    const unpacked_vertex *vertices = baker->mesh.vertices.items;
    const bone_site *site = &baker->asset->sites.items[cutter->cut];
    const sunder_matrix *rest = baker->source->skeleton->info.rest_matrices;
    uint32_t site_vertex_count = 0;
    plane->joint = load3(rest[site->bone].columns[3]);
    cutter->nearest.count = 0;
    for (uint32_t i = 0; i < baker->source->vertex_count; i++) {
        if (sum_branch_weights(cutter, i).limb < 0.5)
            continue;
        site_vertex_count += site_of_joint(baker, vertices[i].joints[0]) == cutter->cut;
        TRY(PUSH(&baker->scratch, &cutter->nearest,
                 (key_value){double_sort_key(distance_squared(vertices[i].rest, plane->joint)), i}));
    }
    TRY(su_sort(&baker->scratch, cutter->nearest.items, cutter->nearest.count));
    uint32_t count = site_vertex_count ? site_vertex_count : cutter->nearest.count;
    dvec3 sum = splat(0), total = splat(0);
    for (uint32_t i = 0; i < cutter->nearest.count; i++) {
        total = add(total, normalize(sub(vertices[cutter->nearest.items[i].value].rest, plane->joint)));
        sum = i < count ? total : sum;
    }
    dvec3 sample =
        count ? vertices[cutter->nearest.items[(uint32_t)(NEAR_FRACTION * count)].value].rest : plane->joint;
    plane->radius = maximum(length(sub(sample, plane->joint)), 1e-3 * baker->segmented.size);
    plane->axis = normalize_or(sum, unit_axis(1));
    if (site->end > cutter->cut + 1 && site[1].end == site->end) {
        dvec3 along = normalize(sub(load3(rest[site[1].bone].columns[3]), plane->joint));
        plane->axis =
            maximum(dot(along, plane->axis), dot(along, normalize(total))) > 0.5 ? along : plane->axis;
    }
    return SUNDER_OK;
}

static double height_above_cut(const zone_cutter *cutter, uint32_t vertex)
{
    const cut_plane *plane = &cutter->baker->planes[cutter->cut];
    return dot(sub(cutter->baker->mesh.vertices.items[vertex].rest, plane->joint), plane->axis) /
           plane->radius;
}

// Returns a vertex's vote, which is positive on the limb's side. An artist's mesh for a bone goes whole with
// that bone, and is cut only where no other mesh begins.
static float limb_side_vote(const zone_cutter *cutter, uint32_t vertex)
{
    const asset_baker *baker = cutter->baker;
    uint32_t owner = cutter->owners.items[vertex];
    if (owner != NONE &&
        (site_is_in_subtree(baker->asset, owner, cutter->cut) || site_rule(baker, cutter->cut)->level_count))
        return site_is_in_subtree(baker->asset, owner, cutter->cut) ? 1 : -1;
    branch_weights on = sum_branch_weights(cutter, vertex);
    double vote =
        on.limb - 0.5 + PLANE_VOTE * clamp(height_above_cut(cutter, vertex) / VOTING_DISTANCE, -1, 1);
    // Skin that two limbs share, as legs share a skirt, goes with the limb that has more weight.
    vote = on.others > on.limb ? minimum(vote, on.limb - on.others) : vote;
    return fabs(vote) < 1e-6 ? -1e-6f : (float)vote;
}

// Moves skin that the cut would leave floating to the side that it is attached to, whatever its weights. That
// is an island on one side that touches the other side and does not reach back to the joint. On the limb's
// side, only small islands move.
static sunder_result move_stray_islands(zone_cutter *cutter, float side)
{
    const skin_mesh *mesh = &cutter->baker->mesh;
    const cut_plane *plane = &cutter->baker->planes[cutter->cut];
    float *votes = cutter->votes.items;
    uint32_t *sets, total = 0;
    struct skin_island {
        uint32_t size;
        bool touches, reaches;
    } * islands;
    TRY(sets_create(mesh->memory, &sets, mesh->points.count));
    TRY(ALLOCATE_ZERO(mesh->memory, islands, mesh->points.count));
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < 3 * (size_t)mesh->faces.count; i++) {
            uint32_t from = mesh->faces.items[i / 3].corners[i % 3],
                     to = mesh->faces.items[i / 3].corners[(i + 1) % 3];
            if (votes[from] * side > 0 && !pass && votes[to] * side > 0)
                sets_join(sets, mesh->vertices.items[from].point, mesh->vertices.items[to].point);
            if (votes[from] * side <= 0 || !pass)
                continue;
            struct skin_island *island = &islands[sets_find(sets, mesh->vertices.items[from].point)];
            island->size++;
            island->touches |= votes[to] * side < 0;
            island->reaches |= side < 0 ? height_above_cut(cutter, from) < STRAY_DISTANCE ||
                                              sum_branch_weights(cutter, from).others > 0.5
                                        : length(sub(mesh->vertices.items[from].rest, plane->joint)) <
                                              STRAY_DISTANCE * plane->radius;
            total++;
        }
    }
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        const struct skin_island *island = &islands[sets_find(sets, mesh->vertices.items[i].point)];
        bool is_stray =
            island->touches && !island->reaches && (side < 0 || island->size < STRAY_FRACTION * total);
        votes[i] = is_stray && votes[i] * side > 0 ? -side : votes[i];
    }
    su_free(mesh->memory, sets);
    su_free(mesh->memory, islands);
    return SUNDER_OK;
}

static double split_at_zone_border(const void *data, uint32_t from, uint32_t to)
{
    const zone_cutter *cutter = data;
    double a = cutter->votes.items[from], b = cutter->votes.items[to];
    if (a * b > 0)
        return 0;
    double low = height_above_cut(cutter, from), high = height_above_cut(cutter, to);
    // An end that is just on the wrong side of the plane counts as on the plane.
    bool planar = (high - low) * b > 0 && fabs(low + high) < fabs(high - low) + 2 * VOTING_DISTANCE;
    return clamp(planar ? low / (low - high) : a / (a - b), END_MARGIN, 1 - END_MARGIN);
}

static sunder_result cut_zone(zone_cutter *cutter)
{
    asset_baker *baker = cutter->baker;
    skin_mesh *mesh = &baker->mesh;
    TRY(find_cut_plane(cutter, &baker->planes[cutter->cut]));
    TRY(RESIZE(&baker->scratch, &cutter->votes, mesh->vertices.count));
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        cutter->votes.items[i] = limb_side_vote(cutter, i);
    TRY(move_stray_islands(cutter, -1));
    TRY(move_stray_islands(cutter, 1));
    TRY(su_split_edges(mesh, &mesh->faces, split_at_zone_border, cutter));
    for (uint32_t i = cutter->votes.count; i < mesh->vertices.count; i++) {
        uint32_t owner = cutter->owners.items[mesh->vertices.items[i].parents[0]];
        TRY(PUSH(&baker->scratch, &cutter->votes, 0));
        TRY(PUSH(&baker->scratch, &cutter->owners, owner));
    }
    const float *votes = cutter->votes.items;
    for (skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        if (face->when.kind != PATCH_MODEL && face->when.zone == parent_zone(baker->asset, cutter->cut) &&
            votes[face->corners[0]] + votes[face->corners[1]] + votes[face->corners[2]] > 0)
            face->when.zone = (uint16_t)cutter->cut;
    return SUNDER_OK;
}

static const bake_input *input_of_vertex(const asset_baker *baker, uint32_t vertex)
{
    const bake_input *input = baker->inputs.items;
    while (vertex >= input->vertex_end)
        input++;
    return input;
}

// Marks the vertices of props: the leader's cloth, and each of its meshes that is rigid on one bone.
static sunder_result find_prop_vertices(const asset_baker *baker, bool **props)
{
    const sunder_part *leader = baker->leader;
    TRY(ALLOCATE_ZERO(baker->mesh.memory, *props, baker->source->vertex_count));
    for (const sunder_range *range = leader->ranges.items; range < END_OF(leader->ranges); range++) {
        bool rigid = true;
        for (uint32_t i = range->first_vertex; rigid && i < range->first_vertex + range->vertex_count; i++)
            rigid = leader->weights[(size_t)i * leader->influence_count] == 1 &&
                    main_bone(leader, i) == main_bone(leader, range->first_vertex);
        memset(*props + range->first_vertex, rigid, range->vertex_count);
    }
    for (uint32_t i = 0; i < leader->cloths.count; i++)
        for (uint32_t k = 0; k < leader->cloths.items[i].binding_count; k++)
            (*props)[leader->cloths.items[i].bindings[k].vertex] = true;
    return SUNDER_OK;
}

// Gives each vertex its owner and each face its patch condition, by the input that they came from.
static sunder_result label_faces(zone_cutter *cutter)
{
    asset_baker *baker = cutter->baker;
    bool *props;
    TRY(find_prop_vertices(baker, &props));
    TRY(RESIZE(&baker->scratch, &cutter->owners, baker->source->vertex_count));
    for (uint32_t i = 0; i < baker->source->vertex_count; i++) {
        uint32_t rule = input_of_vertex(baker, i)->rule;
        cutter->owners.items[i] = rule == NONE ? NONE
                                               : baker->asset->bone_sites[sunder_skeleton_find(
                                                     baker->source->skeleton, baker->rules.items[rule].bone)];
    }
    for (skin_face *face = baker->mesh.faces.items; face < END_OF(baker->mesh.faces); face++) {
        const bake_input *from = input_of_vertex(baker, face->corners[0]);
        uint16_t owner = (uint16_t)cutter->owners.items[face->corners[0]];
        face->when = from->model == NONE
                         ? (patch_condition){0, owner, (uint8_t)from->level,
                                             .kind = props[face->corners[0]] ? PATCH_PROP : PATCH_SKIN}
                         : (patch_condition){owner, ANY_LEVEL, (uint8_t)from->level, PATCH_MODEL,
                                             .model = (uint8_t)from->model};
    }
    return SUNDER_OK;
}

// Returns the site of a face's heaviest joint if that is in the face's zone, or else the zone's site.
static uint32_t site_of_face(const asset_baker *baker, const skin_face *face)
{
    const unpacked_vertex *heaviest = face_vertex(&baker->mesh, face, 0);
    for (uint32_t k = 1; k < 3; k++)
        if (face_vertex(&baker->mesh, face, k)->weights[0] > heaviest->weights[0])
            heaviest = face_vertex(&baker->mesh, face, k);
    uint32_t found = site_of_joint(baker, heaviest->joints[0]);
    return baker->asset->sites.items[found].zone == face->when.zone ? found : face->when.zone;
}

sunder_result su_split_into_zones(asset_baker *baker)
{
    zone_cutter cutter = {.baker = baker};
    TRY(su_load_skin_mesh(baker->context, &baker->scratch, baker->source, baker->segmented.size,
                          &baker->mesh));
    TRY(ALLOCATE_ZERO(&baker->scratch, baker->planes, baker->asset->sites.count));
    TRY(label_faces(&cutter));
    for (cutter.cut = 1; cutter.cut < baker->asset->sites.count; cutter.cut++)
        TRY(site_can_sever(baker->asset, cutter.cut) ? cut_zone(&cutter) : SUNDER_OK);
    for (skin_face *face = baker->mesh.faces.items; face < END_OF(baker->mesh.faces); face++)
        face->site = site_of_face(baker, face);
    return SUNDER_OK;
}
