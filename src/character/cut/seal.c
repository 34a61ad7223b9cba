// Closes the open shells that a cut runs into, in their own material. One that encloses something has its
// holes filled, and a sheet gets a back. Neither shows, so only what the cut needs is done.
#include "character/cut/carving.h"
#include "geometry/sheet.h"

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

// Hands one of the border's loops to a capper. Reversed, its cap closes the triangles around it.
static sunder_result load_opening(const carving *work, uint32_t loop, bool reversed, loop_capper *capper)
{
    uint32_t first = loop_start(&work->border, loop), end = work->border.ends.items[loop];
    TRY(capper_begin_loop(capper));
    for (uint32_t i = first; i < end; i++) {
        uint32_t vertex = work->border.labels.items[reversed ? first + end - 1 - i : i];
        TRY(capper_add_point(capper, position_of_spot(work, vertex), vertex));
    }
    return SUNDER_OK;
}

sunder_result su_span_opening(carving *work, uint32_t loop, dvec3 *normal)
{
    loop_capper capper = {.polygon = work->polygon};
    TRY(load_opening(work, loop, false, &capper));
    *normal = normalize_or(su_loop_area_normal(&capper, 0), unit_axis(1));
    sunder_result result = su_cap_in_plane(&capper, *normal, splat(0), CAP_TOLERANCE * work->size);
    work->polygon = capper.polygon;
    return result;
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

// Adds the triangles that su_cap_holes() made, as one filling for each hole.
static sunder_result add_fillings(carving *work, const loop_capper *holes, uint32_t section)
{
    for (const capper_loop *hole = holes->loops.items; hole < END_OF(holes->loops); hole++) {
        uint32_t first = work->shreds.count;
        for (uint32_t i = hole->first_corner; i < hole->first_corner + hole->corner_count; i += 3)
            TRY(add_shred(work, capper_corner(holes, i)->id, capper_corner(holes, i + 1)->id,
                          capper_corner(holes, i + 2)->id, section));
        TRY(PUSH(work->memory, &work->fillings, (filling){first, work->shreds.count}));
    }
    return SUNDER_OK;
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
    shell_measure measure;
    bool is_sheet;
    uint32_t section;
} open_shell;

// Finds which of the open shells are sheets, and fills the holes of the others. `shells` has each vertex's.
static sunder_result fill_open_shells(carving *work, const uint32_t *shells, open_shell *open, uint32_t count)
{
    loop_capper holes = {.polygon = {.memory = work->memory}};
    groups loops;
    TRY(su_group_loops(&work->border, shells, count, &loops));
    for (uint32_t shell = 0; shell < count; shell++) {
        if (!group_size(&loops, shell))
            continue;
        capper_reset(&holes);
        for (uint32_t i = 0; i < group_size(&loops, shell); i++)
            TRY(load_opening(work, group_members(&loops, shell)[i], true, &holes));
        TRY(su_cap_holes(&holes));
        open[shell].is_sheet = su_is_sheet(&open[shell].measure, &holes);
        TRY(open[shell].is_sheet ? SUNDER_OK : add_fillings(work, &holes, open[shell].section));
    }
    return SUNDER_OK;
}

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
            open.items[numbers[shells[vertices->items[i]]] = open.count++] = (open_shell){.section = NONE};
    for (uint32_t i = 0; i < work->spots.count; i++)
        shells[i] = numbers[shells[i]];
    for (uint32_t i = 0; i < work->shreds.count; i++) {
        const shred *own = &work->shreds.items[i];
        uint32_t number = shells[own->corners[0]];
        if (own->section == NONE || number == NONE)
            continue;
        dvec3 corners[3];
        load_shred(work, own, corners);
        su_measure_shell_triangle(&open.items[number].measure, corners);
        open.items[number].section = min_u32(open.items[number].section, own->section);
        members.items[members.count++] = i;
    }
    TRY(su_find_openings(work, &members));
    TRY(fill_open_shells(work, shells, open.items, open.count));
    for (uint32_t i = 0; i < members.count; i++) {
        shred front = work->shreds.items[members.items[i]];
        TRY(open.items[shells[front.corners[0]]].is_sheet ? add_back(work, front, backs) : SUNDER_OK);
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
