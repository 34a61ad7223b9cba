// Closes the open shells that a cut runs into, in their own material. One that encloses something has its
// holes filled, and a sheet gets a back. Neither shows, so only what the cut needs is done.
#include "character/cut/carving.h"

// A shell is a sheet if its holes have more than this share of its area. A hood has 0.3, and a shirt 0.1.
#define ENCLOSING 0.25

sunder_result su_find_skin_shells(carving *work, uint32_t **shells)
{
    TRY(sets_create(work->memory, shells, work->spots.count));
    for (const shred *own = work->shreds.items; own < END_OF(work->shreds); own++)
        if (own->section != NONE)
            join_three(*shells, weld_of(work, own->corners[0]), weld_of(work, own->corners[1]),
                       weld_of(work, own->corners[2]));
    for (uint32_t i = 0; i < work->spots.count; i++)
        (*shells)[i] = (*shells)[(*shells)[weld_of(work, i)]];
    return SUNDER_OK;
}

// Around a vertex that is on no border, the hashes of what comes after it and what comes before it cancel.
sunder_result su_find_openings(carving *work, const index_array *shreds)
{
    uint64_t *balances;
    TRY(ALLOCATE_ZERO(work->memory, balances, work->spots.count));
    TRY(su_begin_border(&work->border));
    for (uint32_t i = 0; i < shreds->count; i++) {
        const uint32_t *corners = work->shreds.items[shreds->items[i]].corners;
        uint32_t a = weld_of(work, corners[0]), b = weld_of(work, corners[1]), c = weld_of(work, corners[2]);
        uint64_t first = mix_bits(a + 1), second = mix_bits(b + 1), third = mix_bits(c + 1);
        balances[a] += second - third;
        balances[b] += third - first;
        balances[c] += first - second;
    }
    for (uint32_t i = 0; i < shreds->count; i++) {
        const uint32_t *corners = work->shreds.items[shreds->items[i]].corners;
        for (int k = 0, before = 2; k < 3; before = k++) {
            uint32_t from = weld_of(work, corners[before]), to = weld_of(work, corners[k]);
            TRY(balances[from] && balances[to] ? su_add_border_edge(&work->border, from, to, corners[before])
                                               : SUNDER_OK);
        }
    }
    su_free(work->memory, balances);
    return su_chain_border(&work->border);
}

// Twice its area, along its normal.
static dvec3 area_of_opening(const carving *work, uint32_t loop)
{
    const uint32_t *vertices = work->border.labels.items;
    uint32_t first = loop_start(&work->border, loop);
    dvec3 sum = splat(0);
    for (uint32_t i = first + 2; i < work->border.ends.items[loop]; i++)
        sum = add(sum,
                  area_normal(position_of_spot(work, vertices[first]),
                              position_of_spot(work, vertices[i - 1]), position_of_spot(work, vertices[i])));
    return sum;
}

sunder_result su_span_opening(carving *work, uint32_t loop, dvec3 *normal)
{
    plane_axes axes = axes_from_normal(*normal = normalize_or(area_of_opening(work, loop), unit_axis(1)));
    polygon_begin(&work->polygon);
    TRY(polygon_begin_loop(&work->polygon));
    for (uint32_t i = loop_start(&work->border, loop); i < work->border.ends.items[loop]; i++) {
        uint32_t vertex = work->border.labels.items[i];
        TRY(polygon_add_point(&work->polygon, to_plane_coords(&axes, position_of_spot(work, vertex)),
                              vertex));
    }
    return su_triangulate(&work->polygon, 1e-6 * work->size);
}

sunder_result su_stop_opening(carving *work, uint32_t loop, uint32_t section)
{
    dvec3 normal;
    TRY(su_span_opening(work, loop, &normal));
    for (uint32_t i = 0; i < work->polygon.indices.count; i += 3) {
        const uint32_t *corners = work->polygon.indices.items + i;
        TRY(add_shred(work, corners[2], corners[1], corners[0], section));
    }
    return SUNDER_OK;
}

static sunder_result fill_opening(carving *work, uint32_t loop, uint32_t section)
{
    uint32_t first = work->shreds.count;
    TRY(su_stop_opening(work, loop, section));
    return PUSH(work->memory, &work->fillings, (filling){first, work->shreds.count});
}

// `backs` has each vertex's copy that faces the other way, or NONE.
static sunder_result add_back(carving *work, shred front, uint32_t *backs)
{
    for (int k = 0; k < 3; k++) {
        uint32_t *back = &backs[front.corners[k]];
        if (*back != NONE)
            continue;
        TRY(su_copy_spot(work, front.corners[k], back));
        float *normal = work->fresh.items[work->fresh.count - 1].attributes;
        store3(normal, negate(load3(normal)));
        work->normals.items[*back] = to_vec3(negate(to_dvec3(work->normals.items[*back])));
    }
    return add_shred(work, backs[front.corners[2]], backs[front.corners[1]], backs[front.corners[0]],
                     front.section);
}

typedef struct open_shell {
    double margin; // What its holes leave of the area that they may have.
    uint32_t section;
} open_shell;

sunder_result su_seal_shells(carving *work, const index_array *vertices)
{
    uint32_t *shells, *numbers, *backs;
    ARRAY(open_shell) open = {0};
    index_array members = {0};
    TRY(su_find_skin_shells(work, &shells));
    TRY(ALLOCATE_NONE(work->memory, numbers, work->spots.count));
    TRY(ALLOCATE_NONE(work->memory, backs, work->spots.count));
    TRY(RESERVE(work->memory, &open, vertices->count));
    TRY(RESERVE(work->memory, &members, work->shreds.count));
    for (uint32_t i = 0; i < vertices->count; i++)
        if (numbers[shells[vertices->items[i]]] == NONE)
            open.items[numbers[shells[vertices->items[i]]] = open.count++] = (open_shell){0, NONE};
    for (uint32_t i = 0; i < work->shreds.count; i++) {
        const shred *own = &work->shreds.items[i];
        uint32_t number = numbers[shells[own->corners[0]]];
        if (own->section == NONE || number == NONE)
            continue;
        dvec3 corners[3];
        load_shred(work, own, corners);
        open.items[number].margin += ENCLOSING * length(area_normal(corners[0], corners[1], corners[2]));
        open.items[number].section = min_u32(open.items[number].section, own->section);
        members.items[members.count++] = i;
    }
    TRY(su_find_openings(work, &members));
    for (int fills = 0; fills < 2; fills++) {
        for (uint32_t loop = 0; loop < work->border.ends.count; loop++) {
            open_shell *own =
                &open.items[numbers[shells[work->border.labels.items[loop_start(&work->border, loop)]]]];
            own->margin -= fills ? 0 : length(area_of_opening(work, loop));
            TRY(fills && own->margin >= 0 ? fill_opening(work, loop, own->section) : SUNDER_OK);
        }
    }
    for (uint32_t i = 0; i < members.count; i++) {
        shred front = work->shreds.items[members.items[i]];
        TRY(open.items[numbers[shells[front.corners[0]]]].margin < 0 ? add_back(work, front, backs)
                                                                     : SUNDER_OK);
    }
    return SUNDER_OK;
}

void su_drop_unused_fillings(carving *work)
{
    for (const filling *own = work->fillings.items; work->fillings.count; own++, work->fillings.count--) {
        bool used = false;
        for (uint32_t i = own->first; i < own->end; i++)
            used |= work->shreds.items[i].section == NONE;
        for (uint32_t i = own->first; !used && i < own->end; i++)
            work->shreds.items[i].section = NONE;
    }
}
