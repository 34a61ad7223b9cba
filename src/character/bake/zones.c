// Cuts the skin at each joint that severs. Clear skin weights decide which side a vertex is on, and the plane
// across the joint decides elsewhere. An edge between the sides is split on that plane if it crosses it.
//
// A face begins in the zone of the lowest site that all its weights hang on. Only the cuts between that site
// and its weights look at it, so the time is near-linear in the number of cuts.
#include "character/bake/baker.h"

// The plane adds up to this much to a vertex's weight on the limb, reached at this many limb radii from it.
#define PLANE_VOTE 0.4
#define VOTING_DISTANCE 0.25

// Keeps a cut this fraction of an edge away from its ends, so that every triangle has an area.
#define END_MARGIN 0.01

// A limb's radius is the distance from the joint that holds this fraction of its bone's vertices.
#define NEAR_FRACTION 0.15

typedef struct zone_cutter {
    asset_baker *baker;
    uint32_t cut;
    uint32_t first_on_cut;  // The vertices from this one on were added by the present cut.
    index_array owners;     // For each vertex, the site of the artist's mesh that it is from, or NONE.
    index_array *cut_faces; // For each site, the faces that its cut may divide, some more than once.
    index_array last_cuts;  // For each face, the last cut that took it.
    groups site_vertices;   // The source's vertices, by the site of their heaviest joint.
    dvec3 *position_sums;   // For each site, the sum of the positions of those of all earlier sites.
    key_value_array nearest;
    index_array slots; // The faces of the present cut, and copies of them.
    face_array faces;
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

static sunder_result group_vertices_by_site(zone_cutter *cutter)
{
    asset_baker *baker = cutter->baker;
    uint32_t *sites, site_count = baker->asset->sites.count;
    TRY(ALLOCATE(&baker->scratch, sites, baker->source->vertex_count));
    TRY(ALLOCATE_ZERO(&baker->scratch, cutter->position_sums, site_count + 1));
    for (uint32_t i = 0; i < baker->source->vertex_count; i++) {
        sites[i] = site_of_joint(baker, baker->mesh.vertices.items[i].joints[0]);
        cutter->position_sums[sites[i] + 1] =
            add(cutter->position_sums[sites[i] + 1], baker->mesh.vertices.items[i].rest);
    }
    for (uint32_t i = 0; i < site_count; i++)
        cutter->position_sums[i + 1] = add(cutter->position_sums[i + 1], cutter->position_sums[i]);
    return su_group(&baker->scratch, sites, sizeof *sites, baker->source->vertex_count, site_count,
                    &cutter->site_vertices);
}

// Fits the current cut's plane. Its axis leads from the joint into the limb's nearest skin, or to the next
// joint if there is just one.
static sunder_result find_cut_plane(zone_cutter *cutter, cut_plane *plane)
{
    asset_baker *baker = cutter->baker;
    const unpacked_vertex *vertices = baker->mesh.vertices.items;
    const bone_site *site = &baker->asset->sites.items[cutter->cut];
    const sunder_matrix *rest = baker->source->skeleton->info.rest_matrices;
    const uint32_t *starts = cutter->site_vertices.starts;
    uint32_t first = cutter->cut;
    while (first + 1 < site->end && !group_size(&cutter->site_vertices, first))
        first++;
    uint32_t count = group_size(&cutter->site_vertices, first);
    plane->joint = load3(rest[site->bone].columns[3]);
    dvec3 sum = splat(0),
          total = add_scaled(sub(cutter->position_sums[site->end], cutter->position_sums[cutter->cut]),
                             plane->joint, (double)starts[cutter->cut] - starts[site->end]);
    TRY(RESIZE(&baker->scratch, &cutter->nearest, count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = group_members(&cutter->site_vertices, first)[i];
        cutter->nearest.items[i] =
            (key_value){double_sort_key(distance_squared(vertices[vertex].rest, plane->joint)), vertex};
        sum = add(sum, normalize(sub(vertices[vertex].rest, plane->joint)));
    }
    TRY(su_sort(&baker->scratch, cutter->nearest.items, count));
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

// Returns a vertex's vote, which is positive on the limb's side and 0 on the cut. An artist's mesh for a bone
// goes whole with that bone, and is cut only where no other mesh begins.
static double limb_side_vote(const zone_cutter *cutter, uint32_t vertex)
{
    const asset_baker *baker = cutter->baker;
    if (vertex >= cutter->first_on_cut)
        return 0;
    uint32_t owner = cutter->owners.items[vertex];
    if (owner != NONE &&
        (site_is_in_subtree(baker->asset, owner, cutter->cut) || site_rule(baker, cutter->cut)->level_count))
        return site_is_in_subtree(baker->asset, owner, cutter->cut) ? 1 : -1;
    branch_weights on = sum_branch_weights(cutter, vertex);
    double vote =
        on.limb - 0.5 + PLANE_VOTE * clamp(height_above_cut(cutter, vertex) / VOTING_DISTANCE, -1, 1);
    // Skin that two limbs share, as legs share a skirt, goes with the limb that has more weight.
    vote = on.others > on.limb ? minimum(vote, on.limb - on.others) : vote;
    return fabs(vote) < 1e-6 ? -1e-6 : vote;
}

static double split_at_zone_border(const void *data, uint32_t from, uint32_t to)
{
    const zone_cutter *cutter = data;
    double a = limb_side_vote(cutter, from), b = limb_side_vote(cutter, to);
    if (a * b > 0)
        return 0;
    double low = height_above_cut(cutter, from), high = height_above_cut(cutter, to);
    // An end that is just on the wrong side of the plane counts as on the plane.
    bool planar = (high - low) * b > 0 && fabs(low + high) < fabs(high - low) + 2 * VOTING_DISTANCE;
    return clamp(planar ? low / (low - high) : a / (a - b), END_MARGIN, 1 - END_MARGIN);
}

// The sites of a face's joints, and of the artist's mesh that it is from.
typedef struct face_sites {
    uint32_t items[3 * (SUNDER_MAX_INFLUENCES + 1)], count;
    uint32_t common; // The lowest site that all are at or below.
} face_sites;

static void add_face_site(const sunder_character_asset *asset, uint32_t site, face_sites *sites)
{
    for (uint32_t i = 0; i < sites->count; i++)
        if (sites->items[i] == site)
            return;
    sites->common = sites->count ? sites->common : site;
    sites->items[sites->count++] = site;
    while (!site_is_in_subtree(asset, site, sites->common))
        sites->common = asset->sites.items[sites->common].parent;
}

static face_sites find_face_sites(const zone_cutter *cutter, const skin_face *face)
{
    const asset_baker *baker = cutter->baker;
    face_sites sites = {0};
    for (uint32_t k = 0; k < 3; k++) {
        const unpacked_vertex *vertex = face_vertex(&baker->mesh, face, k);
        for (uint32_t i = 0; i < SUNDER_MAX_INFLUENCES && vertex->weights[i] > 0; i++)
            add_face_site(baker->asset, site_of_joint(baker, vertex->joints[i]), &sites);
        if (cutter->owners.items[face->corners[k]] != NONE)
            add_face_site(baker->asset, cutter->owners.items[face->corners[k]], &sites);
    }
    return sites;
}

// Lists a face for each cut after the present one that lies between its zone and one of its weights.
static sunder_result list_face_for_cuts(zone_cutter *cutter, uint32_t index, const face_sites *sites)
{
    const sunder_character_asset *asset = cutter->baker->asset;
    for (uint32_t i = 0; i < sites->count; i++) {
        for (uint32_t cut = asset->sites.items[sites->items[i]].zone; cut > cutter->cut;
             cut = parent_zone(asset, cut)) {
            index_array *faces = &cutter->cut_faces[cut];
            if (site_is_in_subtree(asset, cutter->baker->mesh.faces.items[index].when.zone, cut) &&
                site_is_in_subtree(asset, sites->common, cut))
                break;
            if (!faces->count || faces->items[faces->count - 1] != index)
                TRY(PUSH(&cutter->baker->scratch, faces, index));
        }
    }
    return SUNDER_OK;
}

// Copies the faces of the present cut, once each.
static sunder_result take_cut_faces(zone_cutter *cutter)
{
    asset_baker *baker = cutter->baker;
    const index_array *listed = &cutter->cut_faces[cutter->cut];
    cutter->slots.count = cutter->faces.count = 0;
    for (const uint32_t *index = listed->items; index < END_OF(*listed); index++) {
        if (cutter->last_cuts.items[*index] == cutter->cut)
            continue;
        cutter->last_cuts.items[*index] = cutter->cut;
        TRY(PUSH(&baker->scratch, &cutter->slots, *index));
        TRY(PUSH(&baker->scratch, &cutter->faces, baker->mesh.faces.items[*index]));
    }
    return SUNDER_OK;
}

// Puts the divided faces in place of those that were taken, and appends the rest.
static sunder_result return_cut_faces(zone_cutter *cutter)
{
    asset_baker *baker = cutter->baker;
    for (uint32_t i = 0; i < cutter->faces.count; i++) {
        uint32_t index = i < cutter->slots.count ? cutter->slots.items[i] : baker->mesh.faces.count;
        if (index == baker->mesh.faces.count) {
            TRY(EXTEND(&baker->scratch, &baker->mesh.faces, 1u));
            TRY(PUSH(&baker->scratch, &cutter->last_cuts, cutter->cut));
        }
        baker->mesh.faces.items[index] = cutter->faces.items[i];
        face_sites sites = find_face_sites(cutter, &cutter->faces.items[i]);
        TRY(list_face_for_cuts(cutter, index, &sites));
    }
    return SUNDER_OK;
}

static sunder_result cut_zone(zone_cutter *cutter)
{
    asset_baker *baker = cutter->baker;
    skin_mesh *mesh = &baker->mesh;
    cutter->first_on_cut = mesh->vertices.count;
    TRY(find_cut_plane(cutter, &baker->planes[cutter->cut]));
    TRY(take_cut_faces(cutter));
    TRY(su_split_edges(mesh, &cutter->faces, split_at_zone_border, cutter));
    for (uint32_t i = cutter->first_on_cut; i < mesh->vertices.count; i++) {
        uint32_t owner = cutter->owners.items[mesh->vertices.items[i].parents[0]];
        TRY(PUSH(&baker->scratch, &cutter->owners, owner));
    }
    for (skin_face *face = cutter->faces.items; face < END_OF(cutter->faces); face++)
        if (face->when.kind != PATCH_MODEL && face->when.zone == parent_zone(baker->asset, cutter->cut) &&
            limb_side_vote(cutter, face->corners[0]) + limb_side_vote(cutter, face->corners[1]) +
                    limb_side_vote(cutter, face->corners[2]) >
                0)
            face->when.zone = (uint16_t)cutter->cut;
    return return_cut_faces(cutter);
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

static sunder_result list_all_faces_for_cuts(zone_cutter *cutter)
{
    asset_baker *baker = cutter->baker;
    TRY(ALLOCATE_ZERO(&baker->scratch, cutter->cut_faces, baker->asset->sites.count));
    TRY(RESIZE(&baker->scratch, &cutter->last_cuts, baker->mesh.faces.count));
    for (uint32_t i = 0; i < baker->mesh.faces.count; i++) {
        skin_face *face = &baker->mesh.faces.items[i];
        face_sites sites = find_face_sites(cutter, face);
        face->when.zone = face->when.kind == PATCH_MODEL
                              ? face->when.zone
                              : (uint16_t)baker->asset->sites.items[sites.common].zone;
        cutter->last_cuts.items[i] = 0;
        TRY(list_face_for_cuts(cutter, i, &sites));
    }
    return SUNDER_OK;
}

sunder_result su_split_into_zones(asset_baker *baker)
{
    zone_cutter cutter = {.baker = baker};
    TRY(su_load_skin_mesh(baker->context, &baker->scratch, baker->source, baker->segmented.size,
                          &baker->mesh));
    TRY(ALLOCATE_ZERO(&baker->scratch, baker->planes, baker->asset->sites.count));
    TRY(label_faces(&cutter));
    TRY(su_find_coverings(baker));
    TRY(group_vertices_by_site(&cutter));
    TRY(list_all_faces_for_cuts(&cutter));
    for (cutter.cut = 1; cutter.cut < baker->asset->sites.count; cutter.cut++)
        TRY(site_can_sever(baker->asset, cutter.cut) ? cut_zone(&cutter) : SUNDER_OK);
    for (skin_face *face = baker->mesh.faces.items; face < END_OF(baker->mesh.faces); face++)
        face->site = site_of_face(baker, face);
    return SUNDER_OK;
}
