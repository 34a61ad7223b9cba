// Moves skin that a cut would leave floating to the zone that holds it, whatever its weights. A beard that is
// weighted to the chest goes with the head, and a patch of thigh that is weighted to a hand stays on the
// thigh.
//
// An island is skin of one zone that is joined by its points, or that passes through the same cells of a
// grid.
#include "base/random.h"
#include "base/sets.h"
#include "character/bake/baker.h"

// As a fraction of the character's size.
#define TOUCH_CELL 0.01

// An island with this fraction of the skin of its largest site never moves.
#define MAIN_ISLAND_FRACTION 0.4

// In limb radii. An island this near to its joint belongs to the limb if it meets the body there.
#define JOINT_REACH 2

typedef struct skin_island {
    double area, site_area;
    uint32_t zone;
    bool is_near_joint, meets_parent, meets_child, is_held;
} skin_island;

// Two faces of different zones that meet, and later their islands.
typedef struct island_contact {
    uint32_t ends[2];
    bool is_welded;
} island_contact;

typedef struct island_finder {
    asset_baker *baker;
    uint32_t *sets;     // Of faces, and then the number of each face's island.
    map first_in_place; // From a point or a cell to the first face there.
    map first_in_zone;  // The same, for each zone.
    ARRAY(island_contact) contacts;
    skin_island *islands;
    bool *is_bypassed; // For each zone: skin below it is welded straight to skin above it.
} island_finder;

static sunder_result add_face_to_place(island_finder *finder, uint32_t face, uint64_t place, bool is_welded)
{
    arena *memory = &finder->baker->scratch;
    TRY(map_reserve(memory, &finder->first_in_place, 1));
    TRY(map_reserve(memory, &finder->first_in_zone, 1));
    const skin_face *faces = finder->baker->mesh.faces.items;
    uint32_t first = *map_at_or(&finder->first_in_place, place, face), same = first;
    if (faces[first].when.zone != faces[face].when.zone)
        same = *map_at_or(&finder->first_in_zone, mix_bits(place) + faces[face].when.zone, face);
    sets_join(finder->sets, face, same);
    return same == face && first != face
               ? PUSH(memory, &finder->contacts, (island_contact){{first, face}, is_welded})
               : SUNDER_OK;
}

// Samples a face at least once in each cell's width.
static sunder_result add_face_to_cells(island_finder *finder, uint32_t face, const dvec3 corners[3])
{
    double cell = TOUCH_CELL * finder->baker->segmented.size;
    uint32_t steps = 1 + (uint32_t)minimum(box_max_extent(box_of_points(corners, 3)) / cell, 1 / TOUCH_CELL);
    uint64_t last = 0;
    for (uint32_t i = 0; i <= steps; i++) {
        for (uint32_t k = 0; i + k <= steps; k++) {
            dvec3 at = scale(sub(point_in_triangle(corners, (double)i / steps, (double)k / steps),
                                 finder->baker->mesh.points.items[0]),
                             1 / cell);
            uint64_t place = 1;
            for (unsigned axis = 0; axis < 3; axis++)
                place = place << 20 | (uint32_t)clamp(dot(at, unit_axis(axis)) + 0x80000, 0, 0xfffff);
            TRY(place == last ? SUNDER_OK : add_face_to_place(finder, face, place, false));
            last = place;
        }
    }
    return SUNDER_OK;
}

static sunder_result join_touching_faces(island_finder *finder)
{
    const skin_mesh *mesh = &finder->baker->mesh;
    TRY(sets_create(mesh->memory, &finder->sets, mesh->faces.count));
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        const skin_face *face = &mesh->faces.items[i];
        dvec3 corners[3];
        load_face_corners(mesh, face, corners);
        for (uint32_t k = 0; k < 3 && is_intact_skin(face); k++)
            TRY(add_face_to_place(finder, i, face_vertex(mesh, face, k)->point, true));
        TRY(is_intact_skin(face) ? add_face_to_cells(finder, i, corners) : SUNDER_OK);
    }
    return SUNDER_OK;
}

static void note_island_contact(const island_finder *finder, const island_contact *contact)
{
    const sunder_character_asset *asset = finder->baker->asset;
    for (int side = 0; side < 2; side++) {
        skin_island *upper = &finder->islands[contact->ends[side]],
                    *lower = &finder->islands[contact->ends[!side]];
        if (!site_is_in_subtree(asset, lower->zone, upper->zone))
            continue;
        lower->meets_parent = upper->meets_child = true;
        for (uint32_t zone = parent_zone(asset, lower->zone); contact->is_welded && zone != upper->zone;
             zone = parent_zone(asset, zone))
            finder->is_bypassed[zone] = true;
    }
}

// A collar bone may have only a patch of the shoulder, apart from its arm. That is no part of the limb.
static bool is_island_held(const island_finder *finder, const skin_island *island)
{
    if (finder->is_bypassed[island->zone] && island->meets_parent && !island->meets_child)
        return false;
    return island->area >= MAIN_ISLAND_FRACTION * island->site_area ||
           (island->meets_parent && (island->is_near_joint || island->meets_child));
}

static sunder_result measure_islands(island_finder *finder)
{
    const asset_baker *baker = finder->baker;
    const skin_mesh *mesh = &baker->mesh;
    uint32_t count = sets_number(finder->sets, mesh->faces.count);
    double *site_areas;
    TRY(ALLOCATE_ZERO(mesh->memory, finder->islands, count));
    TRY(ALLOCATE_ZERO(mesh->memory, finder->is_bypassed, baker->asset->sites.count));
    TRY(ALLOCATE_ZERO(mesh->memory, site_areas, baker->asset->sites.count));
    for (const skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        site_areas[face->site] += is_intact_skin(face) ? length(face_area_vector(mesh, face)) : 0;
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        const skin_face *face = &mesh->faces.items[i];
        const cut_plane *plane = &baker->planes[face->when.zone];
        skin_island *island = &finder->islands[finder->sets[i]];
        island->zone = face->when.zone;
        island->area += length(face_area_vector(mesh, face));
        island->site_area = maximum(island->site_area, site_areas[face->site]);
        island->is_near_joint |=
            length(sub(face_vertex(mesh, face, 0)->rest, plane->joint)) < JOINT_REACH * plane->radius;
        island->is_held |= face->when.owner != ANY_LEVEL || !is_intact_skin(face);
    }
    for (island_contact *contact = finder->contacts.items; contact < END_OF(finder->contacts); contact++) {
        contact->ends[0] = finder->sets[contact->ends[0]];
        contact->ends[1] = finder->sets[contact->ends[1]];
        note_island_contact(finder, contact);
    }
    for (skin_island *island = finder->islands; island < finder->islands + count; island++)
        island->is_held |= is_island_held(finder, island);
    return SUNDER_OK;
}

// Gives each island that is not held the zone of a held one that it is welded to, or of one below that it
// touches. Returns whether any has moved.
static bool move_stray_islands(const island_finder *finder, bool by_welds)
{
    bool has_moved = false;
    for (const island_contact *contact = finder->contacts.items; contact < END_OF(finder->contacts);
         contact++) {
        for (int side = 0; side < 2 && contact->is_welded == by_welds; side++) {
            skin_island *stray = &finder->islands[contact->ends[side]];
            const skin_island *holder = &finder->islands[contact->ends[!side]];
            if (stray->is_held || !holder->is_held ||
                !(by_welds || site_is_in_subtree(finder->baker->asset, holder->zone, stray->zone)))
                continue;
            stray->zone = holder->zone;
            stray->is_held = has_moved = true;
        }
    }
    return has_moved;
}

sunder_result su_move_stray_skin(asset_baker *baker)
{
    island_finder finder = {.baker = baker};
    TRY(join_touching_faces(&finder));
    TRY(measure_islands(&finder));
    while (move_stray_islands(&finder, true) || move_stray_islands(&finder, false))
        continue;
    for (uint32_t i = 0; i < baker->mesh.faces.count; i++) {
        skin_face *face = &baker->mesh.faces.items[i];
        uint32_t zone = finder.islands[finder.sets[i]].zone;
        face->site = zone == face->when.zone ? face->site : zone;
        face->when.zone = (uint16_t)zone;
    }
    su_free(&baker->scratch, finder.first_in_place.entries);
    su_free(&baker->scratch, finder.first_in_zone.entries);
    return SUNDER_OK;
}
