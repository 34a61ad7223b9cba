// Delaunay tetrahedralisation by incremental insertion (Bowyer and Watson, 1981), in a biased randomised
// order along a space-filling curve (Amenta, Choi and Rote, 2003).
#include "geometry/delaunay.h"

#include "base/map.h"
#include "base/random.h"
#include "base/sort.h"
#include "geometry/predicates.h"

// Scattered sites make seven tetrahedra each. Only sites along crossing lines or curves make this many,
// and their number then grows with the square.
enum {
    MAX_TETRAHEDRA_PER_SITE = 64,
    SPARE_TETRAHEDRA = 4000000
};

// A face of the cavity, with the tetrahedron that will join it to the new site.
typedef struct cavity_face {
    uint32_t sites[4];
    uint32_t slot, outside;
} cavity_face;

typedef struct delaunay_builder {
    arena *memory, *scratch;
    const dvec3 *sites;
    tetrahedron_array *tetrahedra;
    index_array visits; // For each tetrahedron: twice the last site tested against it, plus one if inside.
    index_array cavity; // Between insertions, the tetrahedra that are free.
    ARRAY(cavity_face) cavity_faces;
    map open_edges;
    uint32_t latest;
} delaunay_builder;

// Walks to the tetrahedron that contains the point. In a Delaunay triangulation such a walk cannot cycle.
static uint32_t locate_tetrahedron(const delaunay_builder *build, dvec3 point)
{
    uint32_t current = build->latest, entered = NONE;
    for (uint32_t slot = 0; slot < 4;) {
        const tetrahedron *t = &build->tetrahedra->items[current];
        dvec3 corners[4] = {build->sites[t->sites[0]], build->sites[t->sites[1]], build->sites[t->sites[2]],
                            build->sites[t->sites[3]]};
        for (slot = 0; slot < 4; slot++) {
            if (slot == entered)
                continue;
            // Measured from the point, the short edges keep the filter tight beside a far corner.
            int sign = su_orientation(point, corners[slot ^ 1], corners[slot ^ 2], corners[slot ^ 3]);
            if (sign < 0) {
                current = t->neighbours[slot] / 4;
                entered = t->neighbours[slot] % 4;
                break;
            }
        }
    }
    return current;
}

// Adds every tetrahedron whose circumsphere contains the site to `cavity`, and lists the faces around them.
static sunder_result find_cavity(delaunay_builder *build, uint32_t site, uint32_t start)
{
    const tetrahedron *tetrahedra = build->tetrahedra->items;
    uint32_t *visits = build->visits.items, next = build->cavity.count;
    build->cavity_faces.count = 0;
    visits[start] = 2 * site + 1;
    TRY(PUSH(build->scratch, &build->cavity, start));

    for (; next < build->cavity.count; next++) {
        const tetrahedron *t = &tetrahedra[build->cavity.items[next]];
        TRY(RESERVE(build->scratch, &build->cavity, 4u));
        TRY(RESERVE(build->scratch, &build->cavity_faces, 4u));
        for (uint32_t slot = 0; slot < 4; slot++) {
            uint32_t outside = t->neighbours[slot], other = outside / 4;
            if (outside != NONE && visits[other] / 2 != site) {
                bool inside = su_in_sphere(build->sites, tetrahedra[other].sites, site);
                visits[other] = 2 * site + inside;
                build->cavity.items[build->cavity.count] = other;
                build->cavity.count += inside;
            }
            cavity_face *face = &build->cavity_faces.items[build->cavity_faces.count];
            memcpy(face->sites, t->sites, sizeof face->sites);
            face->slot = slot;
            face->outside = outside;
            build->cavity_faces.count += outside == NONE || visits[other] % 2 == 0;
        }
    }
    return SUNDER_OK;
}

// Joins each face of the cavity to the site with a new tetrahedron, and links their neighbours.
static sunder_result fill_cavity(delaunay_builder *build, uint32_t site)
{
    uint32_t count = build->cavity_faces.count;
    TRY(RESERVE(build->memory, build->tetrahedra, count));
    TRY(RESERVE(build->scratch, &build->visits, count));
    TRY(map_reset(build->scratch, &build->open_edges, (size_t)count * 8));
    tetrahedron *tetrahedra = build->tetrahedra->items;

    for (uint32_t i = 0; i < count; i++) {
        const cavity_face *face = &build->cavity_faces.items[i];
        uint32_t slot = face->slot;
        uint32_t added =
            build->cavity.count ? build->cavity.items[--build->cavity.count] : build->tetrahedra->count++;
        tetrahedron *t = &tetrahedra[added];
        memcpy(t->sites, face->sites, sizeof t->sites);
        t->sites[slot] = site;
        t->neighbours[slot] = face->outside;
        if (face->outside != NONE)
            tetrahedra[face->outside / 4].neighbours[face->outside % 4] = added * 4 + slot;
        build->visits.items[added] = NONE;
        build->latest = added;

        // Each edge of the cavity is run once in each direction, and the two runs share a new face.
        uint32_t a = face->sites[slot ^ 1], b = face->sites[slot ^ 2], c = face->sites[slot ^ 3];
        *map_at(&build->open_edges, pair_key(b, c)) = added * 4 + (slot ^ 1);
        *map_at(&build->open_edges, pair_key(c, a)) = added * 4 + (slot ^ 2);
        *map_at(&build->open_edges, pair_key(a, b)) = added * 4 + (slot ^ 3);
        build->cavity_faces.items[i].outside = added;
    }
    for (uint32_t i = 0; i < count; i++) {
        const cavity_face *face = &build->cavity_faces.items[i];
        uint32_t slot = face->slot, *neighbours = tetrahedra[face->outside].neighbours;
        uint32_t a = face->sites[slot ^ 1], b = face->sites[slot ^ 2], c = face->sites[slot ^ 3];
        neighbours[slot ^ 1] = map_get(&build->open_edges, pair_key(c, b));
        neighbours[slot ^ 2] = map_get(&build->open_edges, pair_key(a, c));
        neighbours[slot ^ 3] = map_get(&build->open_edges, pair_key(b, a));
    }
    build->visits.count = build->tetrahedra->count;
    return SUNDER_OK;
}

static sunder_result insert_site(delaunay_builder *build, uint32_t site)
{
    uint32_t start = locate_tetrahedron(build, build->sites[site]);
    for (int i = 0; i < 4; i++)
        if (same_point(build->sites[build->tetrahedra->items[start].sites[i]], build->sites[site]))
            return SUNDER_OK;
    TRY(find_cavity(build, site, start));
    return fill_cavity(build, site);
}

// A cavity can have fewer faces than tetrahedra. This moves the last tetrahedra into the slots left free.
static void compact_tetrahedra(delaunay_builder *build)
{
    tetrahedron *tetrahedra = build->tetrahedra->items;
    uint32_t *count = &build->tetrahedra->count;
    for (uint32_t i = 0; i < build->cavity.count; i++)
        tetrahedra[build->cavity.items[i]].sites[0] = NONE;
    for (uint32_t i = 0; i < build->cavity.count; i++) {
        while (tetrahedra[*count - 1].sites[0] == NONE)
            --*count;
        uint32_t gap = build->cavity.items[i];
        if (gap >= *count)
            continue;
        tetrahedra[gap] = tetrahedra[--*count];
        for (uint32_t slot = 0; slot < 4; slot++) {
            uint32_t side = tetrahedra[gap].neighbours[slot];
            if (side != NONE)
                tetrahedra[side / 4].neighbours[side % 4] = gap * 4 + slot;
        }
    }
}

// Each round holds eight times the sites of the one before. A site's round comes from its position, so
// that equal sites keep their order.
static sunder_result order_insertions(arena *scratch, const dvec3 *sites, uint32_t count, key_value **order)
{
    TRY(ALLOCATE(scratch, *order, count));
    for (uint32_t i = 0; i < count; i++) {
        uint64_t hash = hash_point(sites[i]);
        uint32_t round = 8;
        for (; round > 0 && hash % 8 == 0; hash /= 8)
            round--;
        (*order)[i] = (key_value){round, i};
    }
    return su_sort(scratch, *order, count);
}

static sunder_result insert_all_sites(sunder_context *context, delaunay_builder *build, uint32_t count)
{
    key_value *order;
    TRY(order_insertions(build->scratch, build->sites, count, &order));
    TRY(RESERVE(build->memory, build->tetrahedra, 7 * count + 64));
    TRY(PUSH(build->memory, build->tetrahedra,
             (tetrahedron){{count, count + 1, count + 2, count + 3}, {NONE, NONE, NONE, NONE}}));
    TRY(PUSH(build->scratch, &build->visits, NONE));
    for (uint32_t i = 0; i < count; i++) {
        TRY(insert_site(build, order[i].value));
        REQUIRE(context, build->tetrahedra->count <= MAX_TETRAHEDRA_PER_SITE * count + SPARE_TETRAHEDRA,
                "the sites lie along crossing lines or curves, so each cell has thousands of faces; "
                "use fewer or scatter them");
    }
    compact_tetrahedra(build);
    return SUNDER_OK;
}

sunder_result su_build_delaunay(sunder_context *context, arena *memory, const dvec3 *sites, uint32_t count,
                                tetrahedron_array *tetrahedra)
{
    arena scratch = arena_like(memory);
    delaunay_builder build = {memory, &scratch, sites, .tetrahedra = tetrahedra};
    return release_after(&scratch, insert_all_sites(context, &build, count));
}
