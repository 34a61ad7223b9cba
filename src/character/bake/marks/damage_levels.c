// Generates damage levels. Each level adds marks to the one before, on a site's front, and a large one's
// back: first gashes, then craters, and last wounds to the bone. A face is stored once, for all the levels
// that show it.
#include "character/bake/marks/marks.h"

// Stands for the kind of a face that has been replaced, until all sites are done.
#define REPLACED_FACE PATCH_KINDS

// How far round from the front a crater lies, so that it shows from the side too.
#define CRATER_ANGLE 0.6

// How far outside a site another may hide it or close it, as a fraction of the character's size.
#define NEIGHBOUR_DISTANCE 0.04

static uint64_t face_key(const skin_face *face)
{
    return mix_bits(pair_key(face->corners[0], face->corners[1])) + face->corners[2];
}

// Moves the faces of the level before that a new level lacks to the mesh, and sets the level of the faces
// that it adds.
static sunder_result store_changed_faces(marked_skin *skin, const face_array *before, uint32_t level,
                                         map *keys)
{
    skin_mesh *mesh = skin->mesh;
    TRY(map_reset(mesh->memory, keys, (size_t)before->count + skin->faces.count));
    for (const skin_face *face = before->items; face < END_OF(*before); face++)
        ++*map_at_or(keys, face_key(face), 0);
    for (skin_face *face = skin->faces.items; face < END_OF(skin->faces); face++) {
        uint32_t *unmatched = map_at_or(keys, face_key(face), 0);
        face->when.level = *unmatched ? face->when.level : (uint8_t)level;
        *unmatched -= *unmatched > 0;
    }
    for (const skin_face *face = before->items; face < END_OF(*before); face++) {
        uint32_t *unmatched = map_at(keys, face_key(face));
        skin_face replaced = *face;
        replaced.when.later_levels = (uint8_t)(level - 1 - face->when.level);
        TRY(*unmatched && face->when.level < level ? PUSH(mesh->memory, &mesh->faces, replaced) : SUNDER_OK);
        *unmatched -= *unmatched > 0;
    }
    return SUNDER_OK;
}

// The direction of a site's bone at rest: from its joint through the middle of its skin.
static dvec3 rest_axis_of_site(const sunder_skeleton_info *skeleton, const sunder_character_asset *asset,
                               uint32_t index)
{
    const bone_site *site = &asset->sites.items[index];
    affine bone = affine_from_matrix(&skeleton->rest_matrices[site->bone]);
    dvec3 end = affine_point(&bone, site->body.centre), ends = splat(0);
    uint32_t children = 0;
    for (uint32_t child = index + 1; child < site->end; child = asset->sites.items[child].end, children++)
        ends = add(ends, load3(skeleton->rest_matrices[asset->sites.items[child].bone].columns[3]));
    end = children ? scale(ends, 1.0 / children) : end;
    return normalize_or(sub(end, bone.offset), unit_axis(1));
}

// `step` counts the generated levels from 1.
static sunder_result add_level_marks(const asset_baker *baker, marked_skin *skin, uint32_t index,
                                     uint32_t step)
{
    const sunder_bone_rule *rule = site_rule(baker, index);
    const bone_site *site = &baker->asset->sites.items[index];
    double severity = (double)step / rule->generated_levels;
    mark_request request = {severity > 0.8   ? MARK_TO_BONE
                            : severity > 0.4 ? MARK_CRATER
                                             : MARK_GASH,
                            rest_axis_of_site(&baker->source->skeleton->info, baker->asset, index),
                            .is_head = su_is_head_name(rule->bone),
                            .is_limb = site->end == index + 1 || site[1].end == site->end};
    double angle = request.kind == MARK_CRATER || rule->generated_levels > 3 ? CRATER_ANGLE : 0.1;
    angle *= (random_bits(&skin->rng) & 1 ? 1 : -1) * (rule->generated_levels > 3 ? 0.5 * (step % 4) : 1);
    for (int side = 0; side < (request.kind == MARK_CRATER ? 1 : 2); side++) {
        damage_mark mark = {0};
        request.angle = angle + side * (angle < 0 ? PI : -PI);
        request.is_optional = side;
        TRY(su_place_mark(skin, &request, &mark) ? su_apply_mark(skin, &mark) : SUNDER_OK);
    }
    return SUNDER_OK;
}

// Starts from the site's level 0. The leader's faces are taken over. An artist's are copied, since that
// artist's other levels come between, and so are their caps.
static sunder_result take_intact_faces(asset_baker *baker, marked_skin *skin, const groups *site_faces,
                                       uint32_t index)
{
    const sunder_bone_rule *rule = site_rule(baker, index);
    skin->faces.count = skin->marks.count = 0;
    for (uint32_t i = 0; i < group_size(site_faces, index); i++) {
        skin_face *face = &baker->mesh.faces.items[group_members(site_faces, index)[i]], copy = *face;
        if (face->when.level)
            continue;
        face->when.kind = rule->level_count ? face->when.kind : REPLACED_FACE;
        copy.when.owner = (uint16_t)index;
        copy.when.level = (uint8_t)rule->level_count;
        copy.when.later_levels = (uint8_t)(rule->generated_levels - 1);
        TRY(PUSH(&baker->scratch, copy.when.kind <= PATCH_PROP ? &skin->faces : &baker->mesh.faces, copy));
    }
    if (!skin->faces.count && rule < baker->rules.items + baker->user_rule_count)
        WARN(baker->context, "bone \"%s\" has no skin, so its generated levels show nothing", rule->bone);
    return SUNDER_OK;
}

// Lists the other sites' intact faces near the site's. `sites` has the site of each face that the mesh began
// with.
static sunder_result list_other_faces(marked_skin *skin, const index_array *sites, uint32_t index)
{
    const skin_mesh *mesh = skin->mesh;
    box bounds = empty_box();
    for (uint32_t i = 0; i < 3 * skin->faces.count; i++)
        bounds = box_including(bounds, face_vertex(mesh, &skin->faces.items[i / 3], i)->rest);
    bounds = box_expand(bounds, NEIGHBOUR_DISTANCE * mesh->size);
    skin->others.count = 0;
    for (uint32_t i = 0; i < sites->count; i++) {
        const skin_face *face = &mesh->faces.items[i];
        dvec3 corners[3];
        load_face_corners(mesh, face, corners);
        if (sites->items[i] != index && (is_intact_skin(face) || face->when.kind == REPLACED_FACE) &&
            boxes_overlap(bounds, box_of_points(corners, 3)))
            TRY(PUSH(mesh->memory, &skin->others, *face));
    }
    return SUNDER_OK;
}

static sunder_result generate_site_levels(asset_baker *baker, marked_skin *skin, uint32_t index)
{
    const sunder_bone_rule *rule = site_rule(baker, index);
    uint32_t last = baker->asset->sites.items[index].level_count - 1;
    face_array before = {0};
    map keys = {0};
    skin->rng = (random_stream){baker->asset->settings.seed ^ su_hash_name(rule->bone)};
    for (uint32_t step = 1; skin->faces.count && step <= rule->generated_levels; step++) {
        TRY(RESIZE(&baker->scratch, &before, skin->faces.count));
        memcpy(before.items, skin->faces.items, before.count * sizeof *before.items);
        TRY(add_level_marks(baker, skin, index, step));
        TRY(store_changed_faces(skin, &before, last - rule->generated_levels + step, &keys));
    }
    for (skin_face *face = skin->faces.items; face < END_OF(skin->faces); face++) {
        face->when.owner = face->when.level ? face->when.owner : ANY_LEVEL;
        face->when.later_levels = face->when.level ? (uint8_t)(last - face->when.level) : 0;
        TRY(PUSH(&baker->scratch, &baker->mesh.faces, *face));
    }
    su_free(&baker->scratch, before.items);
    su_free(&baker->scratch, keys.entries);
    return SUNDER_OK;
}

// Finds the edges that must stay whole, and the shells that are closed. `sites` has each face's site, or
// NONE.
static sunder_result find_skin_borders(marked_skin *skin, const uint32_t *sites)
{
    const skin_mesh *mesh = skin->mesh;
    TRY(map_reset(mesh->memory, &skin->shared_edges, 3 * (size_t)mesh->faces.count));
    TRY(ALLOCATE_ZERO(mesh->memory, skin->shell_borders, mesh->points.count));
    for (uint32_t i = 0; i < 3 * mesh->faces.count; i++) {
        const skin_face *face = &mesh->faces.items[i / 3];
        uint32_t from = face->corners[i % 3], to = face->corners[(i + 1) % 3],
                 user = face->when.kind > PATCH_PROP || sites[i / 3] == NONE
                            ? SHARED_EDGE
                            : sites[i / 3] * MAX_SITES + face->when.zone;
        uint32_t a = mesh->vertices.items[from].point, b = mesh->vertices.items[to].point;
        if (face->when.kind == PATCH_MODEL)
            continue;
        uint32_t *users = map_at_or(&skin->shared_edges, skin_edge_key(mesh, from, to), user);
        *users = *users == user ? user : SHARED_EDGE;
        if (is_intact_skin(face))
            skin->shell_borders[face->shell] += mix_bits(pair_key(a, b)) - mix_bits(pair_key(b, a));
    }
    return SUNDER_OK;
}

sunder_result su_generate_damage_levels(asset_baker *baker)
{
    face_array *faces = &baker->mesh.faces;
    marked_skin skin = {&baker->mesh, su_tissue_palette(&baker->asset->settings),
                        .forward = su_find_forward(&baker->segmented)};
    groups site_faces; // Those of an artist's meshes for a site, or else the leader's on it.
    index_array sites = {0};
    uint32_t kept = 0, total = 0;
    for (uint32_t i = 0; i < baker->asset->sites.count; i++)
        total += site_rule(baker, i)->generated_levels;
    if (!total)
        return SUNDER_OK;
    TRY(RESIZE(&baker->scratch, &sites, faces->count));
    for (uint32_t i = 0; i < faces->count; i++) {
        const skin_face *face = &faces->items[i];
        bool is_leaders = face->when.kind <= PATCH_PROP && !site_rule(baker, face->site)->level_count;
        sites.items[i] = face->when.owner != ANY_LEVEL ? face->when.owner : is_leaders ? face->site : NONE;
    }
    TRY(find_skin_borders(&skin, sites.items));
    TRY(su_group(&baker->scratch, sites.items, sizeof *sites.items, faces->count, baker->asset->sites.count,
                 &site_faces));
    for (uint32_t i = 0; i < baker->asset->sites.count; i++) {
        if (!site_rule(baker, i)->generated_levels)
            continue;
        TRY(take_intact_faces(baker, &skin, &site_faces, i));
        TRY(list_other_faces(&skin, &sites, i));
        TRY(generate_site_levels(baker, &skin, i));
    }
    for (const skin_face *face = faces->items; face < END_OF(*faces); face++)
        if (face->when.kind != REPLACED_FACE)
            faces->items[kept++] = *face;
    faces->count = kept;
    return SUNDER_OK;
}
