// Cuts the skin at each joint that severs. The weights say which side a vertex is on where they are sure, and
// the plane across the joint says elsewhere; an edge between the sides is split on that plane if it crosses
// it.
#include "base/sets.h"
#include "character/bake/draft.h"

// How far the plane may outvote the weights, from a half; and how many limb radii from it that takes.
#define PLANE_VOTE 0.4
#define VOTING_DISTANCE 0.25

// Keeps a cut this share of an edge away from its ends, so that no triangle is without area.
#define END_MARGIN 0.01

// This share of a bone's vertices are within its radius of the joint.
#define NEAR_SHARE 0.15

// In limb radii, and of the limb's skin.
#define STRAY_DISTANCE 2
#define STRAY_SHARE 0.1

typedef struct cutter {
    bakery *work;
    uint32_t cut;
    ARRAY(float) votes; // For each vertex: above 0 on the limb's side, and 0 on the cut.
    index_array owners; // For each vertex, the site whose artist's mesh it is of, or NONE.
    key_value_array nearest;
} cutter;

static uint32_t site_of_joint(const bakery *work, uint16_t joint)
{
    return work->made->bone_sites[work->source->joints.items[joint].bone];
}

static double weight_below(const bakery *work, const draft_vertex *vertex, uint32_t cut)
{
    double sum = 0;
    for (uint32_t i = 0; i < SUNDER_MAX_INFLUENCES && vertex->weights[i] > 0; i++)
        sum += is_below(work->made, site_of_joint(work, vertex->joints[i]), cut) ? vertex->weights[i] : 0;
    return sum;
}

// The axis leads from the joint into the nearest skin of the limb, or to the next joint if there is just one.
static sunder_result find_plane(cutter *knife, cut_plane *plane)
{
    bakery *work = knife->work;
    const draft_vertex *vertices = work->mesh.vertices.items;
    const bone_site *own = &work->made->sites.items[knife->cut];
    const sunder_matrix *rest = work->source->skeleton->info.rest_matrices;
    uint32_t own_count = 0;
    plane->joint = load3(rest[own->bone].columns[3]);
    knife->nearest.count = 0;
    for (uint32_t i = 0; i < work->source->vertex_count; i++) {
        if (weight_below(work, &vertices[i], knife->cut) < 0.5)
            continue;
        own_count += site_of_joint(work, vertices[i].joints[0]) == knife->cut;
        TRY(PUSH(&work->scratch, &knife->nearest,
                 (key_value){double_sort_key(distance_squared(vertices[i].rest, plane->joint)), i}));
    }
    TRY(su_sort(&work->scratch, knife->nearest.items, knife->nearest.count));
    uint32_t count = own_count ? own_count : knife->nearest.count;
    dvec3 sum = splat(0), whole = splat(0);
    for (uint32_t i = 0; i < knife->nearest.count; i++) {
        whole = add(whole, normalize(sub(vertices[knife->nearest.items[i].value].rest, plane->joint)));
        sum = i < count ? whole : sum;
    }
    plane->radius =
        maximum(count ? length(sub(vertices[knife->nearest.items[(uint32_t)(NEAR_SHARE * count)].value].rest,
                                   plane->joint))
                      : 0,
                1e-3 * work->body.size);
    plane->axis = normalize_or(sum, unit_axis(1));
    if (own->end > knife->cut + 1 && own[1].end == own->end) {
        dvec3 along = normalize(sub(load3(rest[own[1].bone].columns[3]), plane->joint));
        plane->axis =
            maximum(dot(along, plane->axis), dot(along, normalize(whole))) > 0.5 ? along : plane->axis;
    }
    return SUNDER_OK;
}

static double height_of(const cutter *knife, uint32_t vertex)
{
    const cut_plane *plane = &knife->work->planes[knife->cut];
    return dot(sub(knife->work->mesh.vertices.items[vertex].rest, plane->joint), plane->axis) / plane->radius;
}

// On other branches of the body, such as the other leg.
static double foreign_weight(const cutter *knife, uint32_t vertex)
{
    const draft_vertex *own = &knife->work->mesh.vertices.items[vertex];
    double sum = 0;
    for (uint32_t i = 0; i < SUNDER_MAX_INFLUENCES && own->weights[i] > 0; i++) {
        uint32_t on = site_of_joint(knife->work, own->joints[i]);
        sum += is_below(knife->work->made, on, knife->cut) || is_below(knife->work->made, knife->cut, on)
                   ? 0
                   : own->weights[i];
    }
    return sum;
}

// An artist's mesh for a bone goes whole with that bone, and is cut only where no other mesh begins.
static float vote_of(const cutter *knife, uint32_t vertex)
{
    const bakery *work = knife->work;
    uint32_t owner = knife->owners.items[vertex];
    if (owner != NONE && (is_below(work->made, owner, knife->cut) || rule_of(work, knife->cut)->level_count))
        return is_below(work->made, owner, knife->cut) ? 1 : -1;
    double below = weight_below(work, &work->mesh.vertices.items[vertex], knife->cut),
           foreign = foreign_weight(knife, vertex);
    double vote = below - 0.5 + PLANE_VOTE * clamp(height_of(knife, vertex) / VOTING_DISTANCE, -1, 1);
    // What two limbs share, as legs do a skirt, goes with the one that has more of it.
    vote = foreign > below ? minimum(vote, below - foreign) : vote;
    return fabs(vote) < 1e-6 ? -1e-6f : (float)vote;
}

// Skin that the cut would leave afloat goes with what it is attached to, whatever bone it is on. That is a
// piece on one side that touches the other and does not reach back to the joint; on the limb's side, only a
// small one.
static sunder_result move_strays(cutter *knife, float side)
{
    const skin_draft *mesh = &knife->work->mesh;
    const cut_plane *plane = &knife->work->planes[knife->cut];
    float *votes = knife->votes.items;
    uint32_t *sets, total = 0;
    struct stray {
        uint32_t size;
        bool touches, reaches;
    } * pieces;
    TRY(sets_create(mesh->memory, &sets, mesh->points.count));
    TRY(ALLOCATE_ZERO(mesh->memory, pieces, mesh->points.count));
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < 3 * (size_t)mesh->faces.count; i++) {
            uint32_t from = mesh->faces.items[i / 3].corners[i % 3],
                     to = mesh->faces.items[i / 3].corners[(i + 1) % 3];
            if (votes[from] * side > 0 && !pass && votes[to] * side > 0)
                sets_join(sets, mesh->vertices.items[from].point, mesh->vertices.items[to].point);
            if (votes[from] * side <= 0 || !pass)
                continue;
            struct stray *own = &pieces[sets_find(sets, mesh->vertices.items[from].point)];
            own->size++;
            own->touches |= votes[to] * side < 0;
            own->reaches |= side < 0
                                ? height_of(knife, from) < STRAY_DISTANCE || foreign_weight(knife, from) > 0.5
                                : length(sub(mesh->vertices.items[from].rest, plane->joint)) <
                                      STRAY_DISTANCE * plane->radius;
            total++;
        }
    }
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        const struct stray *own = &pieces[sets_find(sets, mesh->vertices.items[i].point)];
        votes[i] = votes[i] * side > 0 && own->touches && !own->reaches &&
                           (side < 0 || own->size < STRAY_SHARE * total)
                       ? -side
                       : votes[i];
    }
    su_free(mesh->memory, sets);
    su_free(mesh->memory, pieces);
    return SUNDER_OK;
}

static double judge_edge(const void *data, uint32_t from, uint32_t to)
{
    const cutter *knife = data;
    double a = knife->votes.items[from], b = knife->votes.items[to];
    if (a * b > 0)
        return 0;
    double low = height_of(knife, from), high = height_of(knife, to);
    // An end that lies just on the wrong side of the plane is as good as on it.
    bool planar = (high - low) * b > 0 && fabs(low + high) < fabs(high - low) + 2 * VOTING_DISTANCE;
    return clamp(planar ? low / (low - high) : a / (a - b), END_MARGIN, 1 - END_MARGIN);
}

static sunder_result cut_zone(cutter *knife)
{
    bakery *work = knife->work;
    skin_draft *mesh = &work->mesh;
    TRY(find_plane(knife, &work->planes[knife->cut]));
    TRY(RESIZE(&work->scratch, &knife->votes, mesh->vertices.count));
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        knife->votes.items[i] = vote_of(knife, i);
    TRY(move_strays(knife, -1));
    TRY(move_strays(knife, 1));
    TRY(su_split_edges(mesh, &mesh->faces, judge_edge, knife));
    for (uint32_t i = knife->votes.count; i < mesh->vertices.count; i++) {
        uint32_t owner = knife->owners.items[mesh->vertices.items[i].parents[0]];
        TRY(PUSH(&work->scratch, &knife->votes, 0));
        TRY(PUSH(&work->scratch, &knife->owners, owner));
    }
    const float *votes = knife->votes.items;
    for (skin_face *at = mesh->faces.items; at < END_OF(mesh->faces); at++)
        if (at->when.kind != PATCH_MODEL && at->when.zone == zone_above(work->made, knife->cut) &&
            votes[at->corners[0]] + votes[at->corners[1]] + votes[at->corners[2]] > 0)
            at->when.zone = (uint16_t)knife->cut;
    return SUNDER_OK;
}

static const ingredient *ingredient_of(const bakery *work, uint32_t vertex)
{
    const ingredient *own = work->ingredients.items;
    while (vertex >= own->vertex_end)
        own++;
    return own;
}

// The leader's cloth is a prop, and so is each of its meshes that is rigid on one bone.
static sunder_result find_props(const bakery *work, bool **props)
{
    const sunder_part *leader = work->leader;
    TRY(ALLOCATE_ZERO(work->mesh.memory, *props, work->source->vertex_count));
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

static sunder_result label_faces(cutter *knife)
{
    bakery *work = knife->work;
    bool *props;
    TRY(find_props(work, &props));
    TRY(RESIZE(&work->scratch, &knife->owners, work->source->vertex_count));
    for (uint32_t i = 0; i < work->source->vertex_count; i++) {
        uint32_t rule = ingredient_of(work, i)->rule;
        knife->owners.items[i] = rule == NONE ? NONE
                                              : work->made->bone_sites[sunder_skeleton_find(
                                                    work->source->skeleton, work->rules.items[rule].bone)];
    }
    for (skin_face *at = work->mesh.faces.items; at < END_OF(work->mesh.faces); at++) {
        const ingredient *from = ingredient_of(work, at->corners[0]);
        uint16_t owner = (uint16_t)knife->owners.items[at->corners[0]];
        at->when = from->model == NONE ? (condition){0, owner, (uint8_t)from->level,
                                                     .kind = props[at->corners[0]] ? PATCH_PROP : PATCH_SKIN}
                                       : (condition){owner, ANY_LEVEL, (uint8_t)from->level, PATCH_MODEL,
                                                     .model = (uint8_t)from->model};
    }
    return SUNDER_OK;
}

// The site of its heaviest joint, if that is in its zone.
static uint32_t site_of_face(const bakery *work, const skin_face *own)
{
    const draft_vertex *heaviest = corner_of_face(&work->mesh, own, 0);
    for (uint32_t k = 1; k < 3; k++)
        heaviest = corner_of_face(&work->mesh, own, k)->weights[0] > heaviest->weights[0]
                       ? corner_of_face(&work->mesh, own, k)
                       : heaviest;
    uint32_t found = site_of_joint(work, heaviest->joints[0]);
    return work->made->sites.items[found].zone == own->when.zone ? found : own->when.zone;
}

sunder_result su_cut_zones(bakery *work)
{
    cutter knife = {.work = work};
    TRY(su_begin_draft(work->context, &work->scratch, work->source, work->body.size, &work->mesh));
    TRY(ALLOCATE_ZERO(&work->scratch, work->planes, work->made->sites.count));
    TRY(label_faces(&knife));
    for (knife.cut = 1; knife.cut < work->made->sites.count; knife.cut++)
        TRY(severs(work->made, knife.cut) ? cut_zone(&knife) : SUNDER_OK);
    for (skin_face *at = work->mesh.faces.items; at < END_OF(work->mesh.faces); at++)
        at->site = site_of_face(work, at);
    return SUNDER_OK;
}
