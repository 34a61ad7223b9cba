// Gives each component a mass hull for its part of each site.
#include "character/cut/components.h"

// A hull keeps few vertices, so it is fitted to only this many samples of a site's vertices.
#define HULL_SAMPLES 32
// And to the extremes along the axes and the diagonals, in both directions, which keep a box's corners.
#define HULL_AXES 7
// The hull of those samples has at least this fraction of the volume of the hull of all vertices.
#define SAMPLED_VOLUME_FRACTION 0.8

static bool needs_new_hull(const site_region *region)
{
    return region->touched || !region->uncut.hull->convex.vertex_count;
}

// What a vertex shows. Bones that stand out are no part of a hull, and muscle counts only at its extremes.
// Cloth holds nothing up, so it counts only where there is nothing else.
enum {
    SHOWS_SURFACE,
    SHOWS_MUSCLE,
    SHOWS_CORE,
    SHOWS_CLOTH
};

static sunder_result find_shown_layers(const posed_mesh *mesh, uint8_t **layers)
{
    TRY(ALLOCATE_ZERO(mesh->memory, *layers, mesh->vertices.count));
    FOR_POSED_TRIANGLES (triangle, mesh) {
        uint32_t material =
            triangle->section == NONE ? 0 : mesh->sections.items[triangle->section].render_material;
        for (int k = 0; is_tissue_material(material) && k < 3; k++)
            (*layers)[triangle->corners[k]] = material == SUNDER_CORE ? SHOWS_CORE : SHOWS_MUSCLE;
    }
    const vertex_origins origins = posed_origins(mesh);
    for (uint32_t i = 0; mesh->part->cloths.count && i < mesh->vertices.count; i++)
        (*layers)[i] = su_is_cloth_vertex(&origins, mesh->vertices.items[i].id) ? SHOWS_CLOTH : (*layers)[i];
    return SUNDER_OK;
}

// Fits a hull to the extremes of `total` vertices, and to the first `count` at roughly even steps.
static sunder_result fit_sampled_hull(const posed_mesh *mesh, hull_builder *builder, const uint32_t *vertices,
                                      uint32_t count, uint32_t total, component_hull *entry)
{
    dvec3 points[HULL_SAMPLES + 2 * HULL_AXES];
    uint32_t point_count = 0, extremes[2 * HULL_AXES];
    float maxima[2 * HULL_AXES];
    affine to_bone = affine_inverse(affine_from_matrix(mesh->regions.items[entry->site].uncut.bone));
    for (int k = 0; k < 2 * HULL_AXES; k++) {
        extremes[k] = vertices[0];
        maxima[k] = -FLT_MAX;
    }
    for (const uint32_t *vertex = vertices; total > min_u32(count, HULL_SAMPLES) && vertex < vertices + total;
         vertex++) {
        sunder_vec3 point = mesh->positions.items[*vertex];
        float sum = point.x + point.y, difference = point.x - point.y;
        const float values[HULL_AXES] = {point.x,
                                         point.y,
                                         point.z,
                                         sum + point.z,
                                         sum - point.z,
                                         difference + point.z,
                                         difference - point.z};
        // Few vertices are a new extreme, so these branches are well predicted.
        for (int k = 0; k < HULL_AXES; k++) {
            if (values[k] > maxima[2 * k]) {
                maxima[2 * k] = values[k];
                extremes[2 * k] = *vertex;
            }
            if (-values[k] > maxima[2 * k + 1]) {
                maxima[2 * k + 1] = -values[k];
                extremes[2 * k + 1] = *vertex;
            }
        }
    }
    for (int k = 0; k < 2 * HULL_AXES; k++)
        points[point_count++] = affine_point(&to_bone, posed_position(mesh, extremes[k]));
    for (uint64_t i = 0, steps = min_u32(count, HULL_SAMPLES); i < steps; i++) {
        uint64_t jitter = count > HULL_SAMPLES ? (mix_bits(i) >> 32) * count >> 32 : 0;
        points[point_count++] =
            affine_point(&to_bone, posed_position(mesh, vertices[(i * count + jitter) / steps]));
    }
    return su_build_mass_hull(builder, points, point_count, &entry->hull);
}

// Divides each region group's mass among its new hulls by volume, which is what their `mass` holds so far.
// The mass of any volume that a wound has removed is lost.
static sunder_result distribute_region_mass(const posed_mesh *mesh, component_set *components)
{
    struct group_total {
        double mass, new_volume, old_volume;
    } * totals;
    const site_region *regions = mesh->regions.items;
    TRY(ALLOCATE_ZERO(mesh->memory, totals, mesh->regions.count));
    for (const site_region *region = regions; region < END_OF(mesh->regions); region++) {
        totals[region->group].mass += region->uncut.hull->mass;
        totals[region->group].old_volume += SAMPLED_VOLUME_FRACTION * region->uncut.hull->convex.volume;
    }
    for (const component_hull *entry = components->hulls.items; entry < END_OF(components->hulls); entry++)
        if (needs_new_hull(&regions[entry->site]))
            totals[regions[entry->site].group].new_volume += entry->hull.mass;
    for (component_hull *entry = components->hulls.items; entry < END_OF(components->hulls); entry++) {
        const struct group_total *total = &totals[regions[entry->site].group];
        if (needs_new_hull(&regions[entry->site]))
            entry->hull.mass *= total->mass / maximum(maximum(total->new_volume, total->old_volume), DBL_MIN);
    }
    return SUNDER_OK;
}

static bool is_only_cloth(const component_set *components, const uint8_t *layers, const key_value *runs,
                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const keyed_run run = components->vertex_runs.items[runs[i].value];
        for (uint32_t vertex = run.first; vertex < run.end; vertex++)
            if (layers[vertex] != SHOWS_CLOTH)
                return false;
    }
    return true;
}

// Adds a component's hulls. `runs` and `vertices` are scratch, with room for all runs and all vertices.
static sunder_result add_component_hulls(const posed_mesh *mesh, component_set *components, uint32_t index,
                                         hull_builder *builder, const uint8_t *layers, key_value *runs,
                                         uint32_t *vertices)
{
    uint32_t run_count = 0;
    FOR_RUNS (run, components->vertex_runs, &components->vertex_groups, index)
        runs[run_count++] =
            (key_value){site_of(mesh, run->first), (uint32_t)(run - components->vertex_runs.items)};
    TRY(su_sort(mesh->memory, runs, run_count));
    // A limb has no hull for a site of which it has only cloth, unless that is all that it has.
    bool skips_cloth = index != components->root && !is_only_cloth(components, layers, runs, run_count);
    for (uint32_t first = 0, end; first < run_count; first = end) {
        uint32_t site = (uint32_t)runs[first].key, count = 0, total = 0;
        end = run_end(runs, run_count, first);
        if (skips_cloth && is_only_cloth(components, layers, runs + first, end - first))
            continue;
        TRY(PUSH(mesh->memory, &components->hulls,
                 (component_hull){index, site, *mesh->regions.items[site].uncut.hull}));
        if (!needs_new_hull(&mesh->regions.items[site]))
            continue;
        for (unsigned layer = SHOWS_SURFACE; layer < SHOWS_CORE || !total; layer++) {
            for (uint32_t i = first; i < end; i++) {
                const keyed_run run = components->vertex_runs.items[runs[i].value];
                for (uint32_t vertex = run.first; vertex < run.end; vertex++)
                    if (layers[vertex] == layer)
                        vertices[total++] = vertex;
            }
            count = count ? count : total;
        }
        TRY(fit_sampled_hull(mesh, builder, vertices, count, total, END_OF(components->hulls) - 1));
    }
    return SUNDER_OK;
}

sunder_result su_measure_component_hulls(const posed_mesh *mesh, component_set *components)
{
    hull_builder builder = {.memory = mesh->memory};
    uint32_t *vertices;
    key_value *runs;
    uint8_t *layers;
    TRY(find_shown_layers(mesh, &layers));
    TRY(su_group_vertex_runs(mesh, components));
    TRY(ALLOCATE(mesh->memory, vertices, mesh->vertices.count));
    TRY(ALLOCATE(mesh->memory, runs, components->vertex_runs.count));
    TRY(RESERVE(mesh->memory, &components->hulls, mesh->regions.count + 16));
    for (uint32_t i = 0; i < components->count; i++)
        TRY(add_component_hulls(mesh, components, i, &builder, layers, runs, vertices));
    TRY(ALLOCATE(mesh->memory, components->posed_hulls, components->hulls.count));
    for (uint32_t i = 0; i < components->hulls.count; i++) {
        const component_hull *entry = &components->hulls.items[i];
        components->posed_hulls[i] =
            (posed_hull){&entry->hull, mesh->regions.items[entry->site].uncut.bone, entry->site};
    }
    return distribute_region_mass(mesh, components);
}
