// Chooses the colour of each chunk's inside from the colours of its surface.
#include "fracture/breakable.h"

#include "geometry/albedo.h"

// About how many points of a chunk's surface are looked at.
#define TINT_SAMPLES 48

// A surface is bare, and decides the colour alone, once this share of it is. The rest may be mortar or nails.
#define BARE_SHARE 0.3

// A colour stops looking bare over this distance outside a range.
#define BARE_MARGIN 0.08

// No real material reflects more.
#define MAX_ALBEDO 0.9

// The colours that a material has when it is not painted, by sunder_texture_kind. Plaster is always covered.
static const struct bare_colors {
    float green_to_red[2], blue_to_green[2], brightest;
    float gain;      // A fresh break is this much lighter than the surface, which has weathered.
    float influence; // How far the inside goes from the preset's colour to that.
} BARE_COLORS[] = {
    [SUNDER_TEXTURE_CONCRETE] = {{0.78f, 1.1f}, {0.68f, 1.2f}, 0.6f, 1.15f, 0.6f},
    [SUNDER_TEXTURE_BRICK] = {{0.14f, 0.8f}, {0.25f, 0.95f}, 0.85f, 1.4f, 0.8f},
    [SUNDER_TEXTURE_STONE] = {{0.3f, 1.35f}, {0.33f, 1.45f}, 1, 1.2f, 0.95f},
    [SUNDER_TEXTURE_WOOD] = {{0.22f, 0.86f}, {0.22f, 0.86f}, 1, 1.7f, 0.9f},
    [SUNDER_TEXTURE_GLASS] = {{0, 1e9f}, {0, 1e9f}, 1, 1, 0.5f},
    [SUNDER_TEXTURE_ICE] = {{0.9f, 1e9f}, {0.9f, 1e9f}, 1, 1.1f, 0.5f},
};

// Sums over the samples of one chunk's surface, each weighted by its area.
typedef struct surface_tally {
    const struct bare_colors *bare;
    double area, bare_area;
    dvec3 bare_color;
    double spacing, until_next; // In area.
} surface_tally;

static double share_within(double value, double low, double high)
{
    return clamp(1 - maximum(low - value, value - high) / BARE_MARGIN, 0, 1);
}

static void tally_color(surface_tally *tally, dvec3 color, double area)
{
    const struct bare_colors *bare = tally->bare;
    // Black has no hue, and counts as grey.
    dvec3 lifted = add(color, splat(1e-3));
    double weight = area * share_within(lifted.y / lifted.x, bare->green_to_red[0], bare->green_to_red[1]) *
                    share_within(lifted.z / lifted.y, bare->blue_to_green[0], bare->blue_to_green[1]) *
                    share_within(max_component(color), 0, bare->brightest);
    tally->area += area;
    tally->bare_area += weight;
    tally->bare_color = add_scaled(tally->bare_color, color, weight);
}

// Samples a section at even steps of area.
static void tally_section(surface_tally *tally, const sunder_mesh *mesh, const sunder_albedo *albedo)
{
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        const uint32_t vertices[3] = {read_index(mesh, i), read_index(mesh, i + 1), read_index(mesh, i + 2)};
        dvec3 corners[3];
        su_load_corner_values(mesh->positions, 3, vertices, corners);
        tally->until_next -= length(area_normal(corners[0], corners[1], corners[2]));
        for (uint32_t step = 1; tally->until_next < 0 && step <= TINT_SAMPLES; step++) {
            tally_color(tally, su_sample_albedo(mesh, albedo, vertices, su_triangle_sample(step)), 1);
            tally->until_next += tally->spacing;
        }
    }
}

static sunder_result add_twice_area(void *sum, const dvec3 corners[3])
{
    *(double *)sum += length(area_normal(corners[0], corners[1], corners[2]));
    return SUNDER_OK;
}

// The colours of the material's bare surface, or NULL if it is not to be tinted.
static const struct bare_colors *find_bare_colors(const sunder_material *material)
{
    uint32_t kind = material->interior_kind;
    sunder_material preset;
    if (kind >= COUNT_OF(BARE_COLORS) || BARE_COLORS[kind].influence == 0 ||
        sunder_material_preset(NULL, sunder_interior_get_info(kind)->name, &preset) != SUNDER_OK)
        return NULL;
    return same_point(load3(material->interior_color), load3(preset.interior_color)) ? &BARE_COLORS[kind]
                                                                                     : NULL;
}

// Returns whether the chunk's own surface, or its material, has decided its colour.
static bool tint_chunk(const sunder_breakable *breakable, uint32_t index, const sunder_albedo *albedos,
                       uint32_t albedo_count, sunder_vec3 *color)
{
    const sunder_chunk *chunk = &breakable->chunks.items[index];
    const sunder_material *material = &breakable->materials[chunk->material];
    const sunder_albedo white = sunder_albedo_default();
    surface_tally tally = {.bare = find_bare_colors(material)};
    *color = to_vec3(load3(material->interior_color));
    if (!tally.bare)
        return true;
    su_visit_chunk_triangles(breakable, index, true, add_twice_area, &tally.spacing);
    tally.spacing /= TINT_SAMPLES;
    tally.until_next = tally.spacing / 2;
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        sunder_mesh mesh;
        sunder_breakable_get_section(breakable, chunk->first_section + i, &mesh);
        bool is_given = mesh.render_material < albedo_count;
        if (mesh.render_material != SUNDER_INTERIOR &&
            (is_given ? !albedos[mesh.render_material].is_unknown : mesh.colors[0].data != NULL))
            tally_section(&tally, &mesh, is_given ? &albedos[mesh.render_material] : &white);
    }
    if (tally.bare_area > 0) {
        dvec3 fresh = scale(tally.bare_color, tally.bare->gain / tally.bare_area);
        fresh = scale(fresh, MAX_ALBEDO / maximum(max_component(fresh), MAX_ALBEDO));
        double share = minimum(tally.bare_area / (BARE_SHARE * tally.area), 1);
        *color = to_vec3(lerp(to_dvec3(*color), fresh, share * tally.bare->influence));
    }
    return tally.spacing > 0;
}

// Spreads colours over the bonds, one ring of chunks at a time. `rings` is 1 where a chunk has its colour.
static void spread_tints(const sunder_breakable *breakable, uint32_t *rings, sunder_vec3 *colors)
{
    const sunder_chunk *chunks = breakable->chunks.items;
    for (uint32_t ring = 1, last_ring = 1; ring == last_ring; ring++) {
        for (const sunder_bond *bond = breakable->bonds.items; bond < END_OF(breakable->bonds); bond++) {
            if (bond->b == SUNDER_GROUND || chunks[bond->a].material != chunks[bond->b].material)
                continue;
            uint32_t from = rings[bond->a] ? bond->a : bond->b, to = bond->a + bond->b - from;
            if (rings[from] == ring && !rings[to]) {
                colors[to] = colors[from];
                last_ring = rings[to] = ring + 1;
            }
        }
    }
}

sunder_result sunder_breakable_tint_interiors(sunder_context *context, const sunder_breakable *breakable,
                                              const sunder_albedo *albedos, uint32_t albedo_count,
                                              sunder_vec3 *colors)
{
    REQUIRE_ARGUMENTS(context, context && breakable && colors && (albedos || !albedo_count));
    TRY(su_check_albedos(context, "albedo", albedos, albedo_count));
    arena scratch = arena_like(&context->memory);
    uint32_t *rings;
    TRY(end_call(context, ALLOCATE(&scratch, rings, breakable->chunks.count)));
    for (uint32_t i = 0; i < breakable->chunks.count; i++)
        rings[i] = tint_chunk(breakable, i, albedos, albedo_count, &colors[i]);
    spread_tints(breakable, rings, colors);
    return release_after(&scratch, SUNDER_OK);
}

uint32_t sunder_breakable_find_chunk(const sunder_breakable *breakable, sunder_dvec3 point, uint32_t material)
{
    uint32_t nearest = NONE;
    double least = INFINITY;
    for (uint32_t i = 0; breakable && i < breakable->chunks.count; i++) {
        double squared = distance_squared(breakable->chunks.items[i].centre, point);
        if (breakable->chunks.items[i].material == material && squared < least) {
            least = squared;
            nearest = i;
        }
    }
    return nearest;
}
