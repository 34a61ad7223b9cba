// Gives each heap the hulls and the mass of its part of each site.
#include "character/cut/carving.h"

// A hull keeps few vertices, so about this many of a site's do.
#define MOST_POINTS 32
// A hull of those has at least this share of the volume of a hull of all.
#define KEPT_VOLUME 0.8

static bool needs_hull(const region *own)
{
    return own->touched || !own->body->shell.vertex_count;
}

// Takes the furthest points along each axis, and others at about even steps.
static sunder_result fit_portion(const carving *work, hull_builder *builder, const uint32_t *vertices,
                                 uint32_t count, portion *made)
{
    dvec3 points[MOST_POINTS + 6];
    uint32_t taken = 0, ends[6];
    float reaches[6];
    affine into = affine_inverse(work->regions.items[made->site].placed);
    for (int k = 0; k < 6; k++) {
        ends[k] = vertices[0];
        reaches[k] = -FLT_MAX;
    }
    for (const uint32_t *next = vertices; count > MOST_POINTS && next < vertices + count; next++) {
        sunder_vec3 at = work->positions.items[*next];
        const float values[6] = {at.x, at.y, at.z, -at.x, -at.y, -at.z};
        for (int k = 0; k < 6; k++) {
            ends[k] = values[k] > reaches[k] ? *next : ends[k];
            reaches[k] = values[k] > reaches[k] ? values[k] : reaches[k];
        }
    }
    for (int k = 0; k < 6; k++)
        points[taken++] = affine_point(&into, position_of_spot(work, ends[k]));
    for (uint64_t i = 0, steps = min_u32(count, MOST_POINTS); i < steps; i++) {
        uint64_t play = count > MOST_POINTS ? (mix_bits(i) >> 32) * count >> 32 : 0;
        points[taken++] = affine_point(&into, position_of_spot(work, vertices[(i * count + play) / steps]));
    }
    return su_measure_bulk(builder, points, taken, &made->body);
}

// What needs a hull has its volume as its mass so far. Where a wound has taken some away, that mass is lost.
static sunder_result share_mass(carving *work)
{
    struct kin {
        double mass, volume, whole;
    } * kins;
    TRY(ALLOCATE_ZERO(work->memory, kins, work->regions.count));
    for (const region *own = work->regions.items; own < END_OF(work->regions); own++) {
        kins[own->kin].mass += own->body->mass;
        kins[own->kin].whole += KEPT_VOLUME * own->body->shell.volume;
    }
    for (int summed = 0; summed < 2; summed++) {
        for (portion *own = work->portions.items; own < END_OF(work->portions); own++) {
            struct kin *all = &kins[work->regions.items[own->site].kin];
            if (!needs_hull(&work->regions.items[own->site]))
                continue;
            all->volume += summed ? 0 : own->body.mass;
            own->body.mass *= summed ? all->mass / maximum(maximum(all->volume, all->whole), DBL_MIN) : 1;
        }
    }
    return SUNDER_OK;
}

static sunder_result add_portion(carving *work, hull_builder *builder, uint32_t heap, const key_value *rows,
                                 uint32_t count, uint32_t *vertices)
{
    uint32_t index = (uint32_t)rows->key, taken = 0;
    TRY(PUSH(work->memory, &work->portions, (portion){heap, index, *work->regions.items[index].body}));
    if (!needs_hull(&work->regions.items[index]))
        return SUNDER_OK;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t vertex = work->vertex_rows.items[rows[i].value].first,
                      end = work->vertex_rows.items[rows[i].value].end;
             vertex < end; vertex++)
            vertices[taken++] = vertex;
    return fit_portion(work, builder, vertices, taken, &work->portions.items[work->portions.count - 1]);
}

sunder_result su_measure_portions(carving *work)
{
    hull_builder builder = {.memory = work->memory};
    uint32_t *vertices;
    key_value *rows;
    TRY(su_sort_vertices(work));
    TRY(ALLOCATE(work->memory, vertices, work->spots.count));
    TRY(ALLOCATE(work->memory, rows, work->vertex_rows.count));
    TRY(RESERVE(work->memory, &work->portions, work->regions.count + 16));
    for (uint32_t heap = 0; heap < work->heap_count; heap++) {
        uint32_t count = 0;
        FOR_ROWS(own, work->vertex_rows, &work->heap_vertices, heap)
        rows[count++] =
            (key_value){work->spots.items[own->first].site, (uint32_t)(own - work->vertex_rows.items)};
        TRY(su_sort(work->memory, rows, count));
        for (uint32_t first = 0, end; first < count; first = end) {
            end = run_end(rows, count, first);
            TRY(add_portion(work, &builder, heap, rows + first, end - first, vertices));
        }
    }
    return share_mass(work);
}
