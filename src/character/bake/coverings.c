// Tells flesh from hair, cloth and armour, face by face.
//
// Names and material hints decide first. One material often serves a whole character, so each shell that
// they leave open is judged by its shape: a sheet is cloth, and so is what lies over another shell,
// or is carried beside the skeleton. What is left is the body, on which clothes may still be painted.
#include "base/box_tree.h"
#include "base/name_words.h"
#include "base/sets.h"
#include "character/bake/baker.h"
#include "geometry/loops.h"
#include "geometry/polygon.h"
#include "geometry/ray_grid.h"
#include "geometry/sheet.h"

#define UNKNOWN_COVERING UINT8_MAX

// A shell is worn if another lies within this fraction of the character's size under enough of its samples.
// Only the outer wall of a thick shell can find one, so under half is enough.
#define WORN_DISTANCE 0.03
#define WORN_FRACTION 0.35
#define WORN_SAMPLES 48

// A shell with no bone in it is carried, as a pouch or a hat is, if it has less than the first share of its
// bone's skin, or if shells with a bone in them have more than the second.
#define CARRIED_FRACTION 0.2
#define BODY_FRACTION 0.1
// A bone is in a shell if it is in its bounds, grown by this fraction.
#define BONE_MARGIN 0.1

// glTF's default material is metal. So metalness tells nothing of a material with this much of the area.
#define SOLE_MATERIAL_FRACTION 0.9

// A material with this much of the area may be named "skin" in the sense of a character's whole look.
#define WHOLE_SKIN_FRACTION 0.6

// Each list also matches its words with a final "s".
static const char *const FLESH_WORDS[] = {"skin",  "flesh",  "face", "eye", "eyeball",
                                          "teeth", "tongue", "gum",  NULL};
static const char *const FACIAL_HAIR_WORDS[] = {"brow",     "eyebrow",   "lash", "eyelash",   "eyelashe",
                                                "mustache", "moustache", "wig",  "hairstyle", NULL};
static const char *const CLOTH_WORDS[] = {
    "cloth",    "clothe", "clothing", "fabric", "outfit",  "garment", "shirt",    "tshirt", "top",
    "bottom",   "pant",   "trouser",  "jean",   "short",   "skirt",   "dress",    "robe",   "coat",
    "jacket",   "vest",   "sweater",  "hoodie", "suit",    "sleeve",  "cape",     "cloak",  "scarf",
    "hood",     "hat",    "glove",    "sock",   "shoe",    "boot",    "footwear", "belt",   "leather",
    "backpack", "bag",    "apron",    "tunic",  "uniform", NULL};
static const char *const ARMOUR_WORDS[] = {
    "armor",  "armour",    "helmet", "helm",  "visor", "plate",  "breastplate", "pauldron", "gauntlet",
    "greave", "chainmail", "metal",  "steel", "iron",  "shield", "sword",       "axe",      "knife",
    "dagger", "weapon",    "gun",    "rifle", "staff", "wand",   "glasse",      NULL};

static bool has_word_or_plural(const char *name, const char *const *words)
{
    char word[MAX_NAME_WORD + 1];
    bool found = false;
    while (!found && (name = su_read_name_word(name, word))) {
        char *last = word + strlen(word) - 1;
        found = su_is_listed_word(word, words);
        if (*last == 's')
            *last = '\0';
        found |= su_is_listed_word(word, words);
    }
    return found;
}

// A name with words for both flesh and a covering, such as "SkinAndHair", tells nothing.
static uint8_t covering_of_name(const char *name)
{
    uint8_t kind = su_is_hair_name(name) || has_word_or_plural(name, FACIAL_HAIR_WORDS) ? SUNDER_COVERING_HAIR
                   : has_word_or_plural(name, ARMOUR_WORDS) ? SUNDER_COVERING_ARMOUR
                   : has_word_or_plural(name, CLOTH_WORDS)  ? SUNDER_COVERING_CLOTH
                                                            : UNKNOWN_COVERING;
    if (!has_word_or_plural(name, FLESH_WORDS))
        return kind;
    return kind == UNKNOWN_COVERING ? SUNDER_COVERING_FLESH : UNKNOWN_COVERING;
}

// What is known of one material or mesh.
typedef struct covering_clues {
    uint8_t given, named; // By the desc, and by the words of its name.
    bool is_metal, is_see_through, is_whole_skin;
} covering_clues;

// The area of the intact faces that a bone weighs most in, and of those on shells with a bone in them.
typedef struct bone_areas {
    double area, body_area;
} bone_areas;

typedef struct covering_finder {
    asset_baker *baker;
    skin_mesh *mesh;
    covering_clues *materials, *meshes; // For each section, and for each range.
    groups shells;                      // The intact faces of each shell, by its lowest point.
    box_tree tree;                      // Of all faces. It is built when a shell first needs it.
    bone_areas *bone_areas;             // For each bone.
    bool *has_bone;                     // For each shell.
    bool *may_be_painted;               // For each face: no clue says that it is bare.
    loop_finder border;
    loop_capper holes;
} covering_finder;

static covering_clues read_name_clues(const sunder_character_asset_desc *desc, const char *name)
{
    covering_clues clues = {UNKNOWN_COVERING, covering_of_name(name), false, false, false};
    for (uint32_t i = 0; i < desc->covering_count; i++)
        clues.given = strcmp(desc->coverings[i].name, name) ? clues.given : (uint8_t)desc->coverings[i].kind;
    return clues;
}

static sunder_result check_given_covering(const asset_baker *baker, const sunder_covering *given)
{
    const sunder_part *source = baker->source;
    const char *nearest = "";
    REQUIRE(baker->context, given->name && *given->name && given->kind < COVERING_KINDS,
            "a covering has no name, or its kind is not a sunder_covering_kind");
    for (uint32_t i = 0, count = source->sections.count; i < count + source->ranges.count; i++) {
        const char *name =
            i < count ? source->sections.items[i].render_material_name : source->ranges.items[i - count].name;
        if (strcmp(name, given->name) == 0)
            return SUNDER_OK;
        if (!*nearest || sunder_name_distance(given->name, name) < sunder_name_distance(given->name, nearest))
            nearest = name;
    }
    return FAIL(baker->context, SUNDER_INVALID_ARGUMENT,
                "coverings: there is no material or mesh \"%.200s\"; did you mean \"%.200s\"?", given->name,
                nearest);
}

static bool is_listed_material(const uint32_t *materials, uint32_t count, uint32_t material)
{
    while (count && materials[count - 1] != material)
        count--;
    return count;
}

static sunder_result gather_covering_clues(covering_finder *finder)
{
    asset_baker *baker = finder->baker;
    const sunder_character_asset_desc *desc = &baker->asset->settings;
    const sunder_part *source = baker->source;
    double *areas, total = 0;
    REQUIRE(baker->context,
            (desc->coverings || !desc->covering_count) &&
                (desc->metal_materials || !desc->metal_material_count) &&
                (desc->see_through_materials || !desc->see_through_material_count),
            "coverings, metal_materials or see_through_materials is NULL");
    for (uint32_t i = 0; i < desc->covering_count; i++)
        TRY(check_given_covering(baker, &desc->coverings[i]));
    TRY(ALLOCATE_ZERO(&baker->scratch, areas, source->sections.count));
    TRY(ALLOCATE(&baker->scratch, finder->materials, source->sections.count));
    TRY(ALLOCATE(&baker->scratch, finder->meshes, source->ranges.count));
    for (const skin_face *face = baker->mesh.faces.items; face < END_OF(baker->mesh.faces); face++) {
        double area = length(face_area_vector(&baker->mesh, face));
        areas[face->section] += area;
        total += area;
    }
    for (uint32_t i = 0; i < source->sections.count; i++) {
        uint32_t material = source->sections.items[i].render_material;
        covering_clues *clues = &finder->materials[i];
        *clues = read_name_clues(desc, source->sections.items[i].render_material_name);
        clues->is_metal = areas[i] < SOLE_MATERIAL_FRACTION * total &&
                          is_listed_material(desc->metal_materials, desc->metal_material_count, material);
        clues->is_whole_skin = areas[i] > WHOLE_SKIN_FRACTION * total;
        clues->is_see_through =
            is_listed_material(desc->see_through_materials, desc->see_through_material_count, material);
    }
    for (uint32_t i = 0; i < source->ranges.count; i++)
        finder->meshes[i] = read_name_clues(desc, source->ranges.items[i].name);
    return SUNDER_OK;
}

// Gives each face the first kind that a clue tells, from the surest clue on.
static sunder_result apply_covering_clues(covering_finder *finder)
{
    const sunder_part *source = finder->baker->source;
    const sunder_skeleton_info *skeleton = &source->skeleton->info;
    uint32_t *ranges;
    uint8_t *by_bone, *by_cloth;
    TRY(ALLOCATE_ZERO(finder->mesh->memory, ranges, source->vertex_count));
    TRY(ALLOCATE(finder->mesh->memory, by_bone, skeleton->bone_count));
    TRY(ALLOCATE(finder->mesh->memory, by_cloth, source->vertex_count));
    TRY(ALLOCATE(finder->mesh->memory, finder->may_be_painted, finder->mesh->faces.count));
    memset(by_cloth, UNKNOWN_COVERING, source->vertex_count);
    for (uint32_t i = 0; i < source->ranges.count; i++)
        for (uint32_t k = 0; k < source->ranges.items[i].vertex_count; k++)
            ranges[source->ranges.items[i].first_vertex + k] = i;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        by_bone[i] = su_is_hair_name(skeleton->bones[i].name)       ? SUNDER_COVERING_HAIR
                     : su_is_dangling_name(skeleton->bones[i].name) ? SUNDER_COVERING_CLOTH
                                                                    : UNKNOWN_COVERING;
    for (const sunder_cloth *cloth = source->cloths.items; cloth < END_OF(source->cloths); cloth++)
        for (uint32_t i = 0; i < cloth->binding_count; i++)
            by_cloth[cloth->bindings[i].vertex] = SUNDER_COVERING_CLOTH;
    for (skin_face *face = finder->mesh->faces.items; face < END_OF(finder->mesh->faces); face++) {
        uint32_t vertex = face->corners[0];
        const covering_clues *material = &finder->materials[face->section],
                             *mesh = &finder->meshes[ranges[vertex]];
        const uint8_t kinds[] = {mesh->given,
                                 material->given,
                                 material->named == SUNDER_COVERING_HAIR ? material->named : by_cloth[vertex],
                                 material->named,
                                 mesh->named == SUNDER_COVERING_FLESH ? UNKNOWN_COVERING : mesh->named,
                                 by_bone[main_bone(source, vertex)],
                                 material->is_metal ? SUNDER_COVERING_ARMOUR : UNKNOWN_COVERING};
        face->covering = UNKNOWN_COVERING;
        for (size_t i = 0; i < COUNT_OF(kinds) && face->covering == UNKNOWN_COVERING; i++)
            face->covering = kinds[i];
        finder->may_be_painted[face - finder->mesh->faces.items] =
            mesh->given == UNKNOWN_COVERING && material->given == UNKNOWN_COVERING &&
            (material->named == UNKNOWN_COVERING || material->is_whole_skin);
    }
    return SUNDER_OK;
}

static sunder_result group_faces_into_shells(covering_finder *finder)
{
    skin_mesh *mesh = finder->mesh;
    uint32_t *sets;
    TRY(sets_create(mesh->memory, &sets, mesh->points.count));
    for (const skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        for (uint32_t k = 1; is_intact_skin(face) && k < 3; k++)
            sets_join(sets, face_vertex(mesh, face, 0)->point, face_vertex(mesh, face, k)->point);
    for (skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        face->shell = is_intact_skin(face) ? sets_find(sets, face_vertex(mesh, face, 0)->point) : NONE;
    return GROUP_BY(mesh->memory, &mesh->faces, shell, mesh->points.count, &finder->shells);
}

// Leaves the shell's holes in `finder->holes`.
static sunder_result is_shell_a_sheet(covering_finder *finder, uint32_t shell, bool *is_sheet)
{
    const skin_mesh *mesh = finder->mesh;
    loop_finder *border = &finder->border;
    shell_measure measure = {0};
    TRY(su_begin_border(border));
    for (uint32_t i = 0; i < group_size(&finder->shells, shell); i++) {
        const skin_face *face = &mesh->faces.items[group_members(&finder->shells, shell)[i]];
        dvec3 corners[3];
        load_face_corners(mesh, face, corners);
        su_measure_shell_triangle(&measure, corners);
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t from = face_vertex(mesh, face, k + 1)->point, to = face_vertex(mesh, face, k)->point;
            TRY(from != to ? su_add_border_edge(border, from, to, from) : SUNDER_OK);
        }
    }
    TRY(su_chain_border(border));
    capper_reset(&finder->holes);
    for (uint32_t loop = 0; loop < border->ends.count; loop++) {
        TRY(capper_begin_loop(&finder->holes));
        for (uint32_t i = loop_start(border, loop); i < border->ends.items[loop]; i++)
            TRY(capper_add_point(&finder->holes, mesh->points.items[border->labels.items[i]],
                                 border->labels.items[i]));
    }
    TRY(su_cap_holes(&finder->holes));
    *is_sheet = su_is_sheet(&measure, &finder->holes, false);
    return SUNDER_OK;
}

static box box_of_skin_face(const void *mesh, uint32_t face)
{
    dvec3 corners[3];
    load_face_corners(mesh, &((const skin_mesh *)mesh)->faces.items[face], corners);
    return box_of_points(corners, 3);
}

// Whether a face of another shell lies close under a face, and faces the same way.
static bool lies_over_other_shell(const covering_finder *finder, uint32_t face)
{
    const skin_mesh *mesh = finder->mesh;
    dvec3 corners[3];
    load_face_corners(mesh, &mesh->faces.items[face], corners);
    plane_axes axes =
        axes_from_normal(normalize_or(face_area_vector(mesh, &mesh->faces.items[face]), unit_axis(1)));
    double reach = WORN_DISTANCE * mesh->size, height;
    dvec3 centre = point_in_triangle(corners, 1.0 / 3, 1.0 / 3),
          ends[2] = {centre, add_scaled(centre, axes.normal, -reach)};
    for (box_search search = search_boxes(&finder->tree, box_of_points(ends, 2)); next_box(&search);) {
        const skin_face *other = &mesh->faces.items[search.item];
        load_face_corners(mesh, other, corners);
        if (other->shell != NONE && other->shell != mesh->faces.items[face].shell &&
            other->covering != SUNDER_COVERING_HAIR &&
            su_intersect_line(&axes, centre, corners, &height) > 0 && height < 0 && height > -reach &&
            dot(normalize(face_area_vector(mesh, other)), axes.normal) > 0.5)
            return true;
    }
    return false;
}

static sunder_result is_shell_worn(covering_finder *finder, uint32_t shell, bool *is_worn)
{
    const skin_mesh *mesh = finder->mesh;
    uint32_t count = group_size(&finder->shells, shell), samples = min_u32(count, WORN_SAMPLES);
    double area = 0, worn_area = 0;
    if (!finder->tree.count)
        TRY(su_box_tree(mesh->memory, mesh->faces.count, box_of_skin_face, mesh, &finder->tree));
    for (uint32_t i = 0; i < samples; i++) {
        uint32_t face = group_members(&finder->shells, shell)[(uint64_t)i * count / samples];
        double weight = length(face_area_vector(mesh, &mesh->faces.items[face]));
        area += weight;
        worn_area += lies_over_other_shell(finder, face) ? weight : 0;
    }
    *is_worn = worn_area > WORN_FRACTION * area;
    return SUNDER_OK;
}

// The way to a joint with no skin of its own, such as the top of a head, does not count.
static bool has_bone_in_shell(const covering_finder *finder, uint32_t shell)
{
    const sunder_skeleton_info *skeleton = &finder->mesh->source->skeleton->info;
    box bounds = empty_box();
    for (uint32_t i = 0; i < group_size(&finder->shells, shell); i++)
        bounds = box_union(bounds, box_of_skin_face(finder->mesh, group_members(&finder->shells, shell)[i]));
    dvec3 margin = scale(box_extent(bounds), BONE_MARGIN);
    bounds = (box){sub(bounds.min, margin), add(bounds.max, margin)};
    for (uint32_t bone = 0; bone < skeleton->bone_count; bone++) {
        uint32_t parent = finder->baker->segmented.skin_parents[bone];
        dvec3 joint = load3(skeleton->rest_matrices[bone].columns[3]),
              above = parent == NONE ? joint : load3(skeleton->rest_matrices[parent].columns[3]),
              nearest = nearest_on_segment(box_centre(bounds), above, joint);
        if (finder->bone_areas[bone].area > 0 && box_contains(bounds, (box){nearest, nearest}))
            return true;
    }
    return false;
}

static bone_areas *areas_of_face_bone(const covering_finder *finder, const skin_face *face)
{
    return &finder->bone_areas[main_bone(finder->mesh->source, face->corners[0])];
}

static sunder_result measure_bone_areas(covering_finder *finder)
{
    const skin_mesh *mesh = finder->mesh;
    TRY(ALLOCATE_ZERO(mesh->memory, finder->bone_areas, mesh->source->skeleton->info.bone_count));
    TRY(ALLOCATE(mesh->memory, finder->has_bone, mesh->points.count));
    for (const skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        if (face->shell != NONE)
            areas_of_face_bone(finder, face)->area += length(face_area_vector(mesh, face));
    for (uint32_t shell = 0; shell < mesh->points.count; shell++)
        finder->has_bone[shell] = group_size(&finder->shells, shell) && has_bone_in_shell(finder, shell);
    for (const skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        if (face->shell != NONE && finder->has_bone[face->shell])
            areas_of_face_bone(finder, face)->body_area += length(face_area_vector(mesh, face));
    return SUNDER_OK;
}

static bool is_shell_carried(const covering_finder *finder, uint32_t shell)
{
    if (finder->has_bone[shell] || finder->baker->segmented.segments.count < 2)
        return false;
    double area = 0, share = 0, body_share = 0;
    for (uint32_t i = 0; i < group_size(&finder->shells, shell); i++) {
        const skin_face *face = &finder->mesh->faces.items[group_members(&finder->shells, shell)[i]];
        const bone_areas *skin = areas_of_face_bone(finder, face);
        double size = length(face_area_vector(finder->mesh, face)),
               fraction = size / maximum(skin->area, DBL_MIN);
        area += size;
        share += fraction;
        body_share += fraction * skin->body_area;
    }
    return share < CARRIED_FRACTION || body_share > BODY_FRACTION * area;
}

// Decides for those of a shell's faces that no clue has.
static sunder_result judge_shell_shape(covering_finder *finder, uint32_t shell)
{
    const uint32_t *members = group_members(&finder->shells, shell),
                   count = group_size(&finder->shells, shell);
    skin_face *faces = finder->mesh->faces.items;
    bool is_undecided = false, is_sheet, is_worn;
    for (uint32_t i = 0; i < count; i++)
        is_undecided |= faces[members[i]].covering == UNKNOWN_COVERING;
    if (!is_undecided || count == finder->shells.starts[finder->mesh->points.count])
        return SUNDER_OK;
    TRY(is_shell_a_sheet(finder, shell, &is_sheet));
    is_worn = !is_sheet && is_shell_carried(finder, shell);
    TRY(is_sheet || is_worn ? SUNDER_OK : is_shell_worn(finder, shell, &is_worn));
    for (uint32_t i = 0; (is_sheet || is_worn) && i < count; i++) {
        skin_face *face = &faces[members[i]];
        if (face->covering == UNKNOWN_COVERING)
            face->covering = is_sheet && finder->materials[face->section].is_see_through
                                 ? SUNDER_COVERING_HAIR
                             : is_sheet || finder->holes.loops.count ? SUNDER_COVERING_CLOTH
                                                                     : SUNDER_COVERING_ARMOUR;
    }
    return SUNDER_OK;
}

sunder_result su_find_coverings(asset_baker *baker)
{
    skin_mesh *mesh = &baker->mesh;
    covering_finder finder = {baker, mesh, .border.memory = mesh->memory,
                              .holes.polygon.memory = mesh->memory};
    TRY(gather_covering_clues(&finder));
    TRY(apply_covering_clues(&finder));
    TRY(group_faces_into_shells(&finder));
    TRY(measure_bone_areas(&finder));
    for (uint32_t shell = 0; shell < mesh->points.count; shell++)
        TRY(judge_shell_shape(&finder, shell));
    for (skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        face->covering = face->covering == UNKNOWN_COVERING ? SUNDER_COVERING_FLESH : face->covering;
    return su_find_painted_coverings(baker, finder.may_be_painted);
}
