// Builds Voronoi cells on an integer lattice, and walks through them.
#include "geometry/voronoi.h"

#include "base/map.h"
#include "base/sort.h"
#include "base/tasks.h"

// The model spans about 2^34 steps of the lattice, a thousand times finer than a float. Sites may reach
// 2^45, which leaves room for the four far ones.
#define MODEL_REACH 0x1p34
#define SITE_REACH 0x1p45
#define LEAST_MODEL_REACH 0x1p22

static double power_of_two_below(double value)
{
    int exponent;
    (void)frexp(value, &exponent);
    return ldexp(1, exponent - 1);
}

// Scales by `factor`, and along `grain` by `along` times that.
static matrix anisotropic_scaling(double factor, dvec3 grain, double along)
{
    dvec3 extra = scale(grain, along - 1);
    return (matrix){scale(add_scaled(unit_axis(0), extra, grain.x), factor),
                    scale(add_scaled(unit_axis(1), extra, grain.y), factor),
                    scale(add_scaled(unit_axis(2), extra, grain.z), factor)};
}

// Lists the sites that could be nearest to some point within `radius` of `centre`.
static void keep_near_sites(const site_set *sites, dvec3 centre, double radius, voronoi *cells,
                            double *farthest)
{
    double nearest = DBL_MAX;
    for (uint32_t i = 0; i < sites->count; i++)
        nearest = minimum(nearest, length(sub(sites->points[i], centre)));
    *farthest = radius;
    for (uint32_t i = 0; i < sites->count; i++) {
        double distance = length(sub(sites->points[i], centre));
        if (distance <= (nearest + 3 * radius) * maximum(sites->stretch, 1 / sites->stretch)) {
            cells->source_indices[cells->site_count++] = i;
            *farthest = maximum(*farthest, distance);
        }
    }
}

// Fills in the lattice sites in Z-order, so that near ones are near in memory. Equal ones keep their order.
static sunder_result load_sites_in_z_order(arena *memory, const dvec3 *points, voronoi *cells)
{
    uint32_t count = cells->site_count;
    key_value *order;
    TRY(ALLOCATE(memory, order, count));
    TRY(ALLOCATE(memory, cells->sites, (size_t)count + 4));
    for (uint32_t i = 0; i < count; i++)
        cells->sites[i] = to_lattice(&cells->grid, points[cells->source_indices[i]]);
    box bounds = box_of_points(cells->sites, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (key_value){su_morton_code(cells->sites[i], bounds), cells->source_indices[i]};
    TRY(su_sort(memory, order, count));
    for (uint32_t i = 0; i < count; i++) {
        cells->source_indices[i] = order[i].value;
        cells->sites[i] = to_lattice(&cells->grid, points[order[i].value]);
    }
    su_free(memory, order);
    return SUNDER_OK;
}

static sunder_result put_sites_on_lattice(sunder_context *context, arena *memory, const site_set *sites,
                                          box bounds, voronoi *cells)
{
    // A round origin and a power of two keep sites that form an exact grid exact.
    double radius = box_max_extent(bounds), coarse = power_of_two_below(radius) / 64, farthest;
    dvec3 origin = scale(round_vector(scale(box_centre(bounds), 1 / coarse)), coarse);
    TRY(ALLOCATE(memory, cells->source_indices, sites->count));
    keep_near_sites(sites, origin, radius, cells, &farthest);

    double steps = power_of_two_below(minimum(MODEL_REACH / radius, SITE_REACH / farthest));
    REQUIRE(context, steps * radius >= LEAST_MODEL_REACH,
            "the nearest sites are %.3g m from a model %.3g m across; give them in the model's space",
            farthest, radius);
    double across = steps * minimum(sites->stretch, 1);
    cells->grid = (lattice){origin, anisotropic_scaling(across, sites->grain, 1 / sites->stretch),
                            anisotropic_scaling(1 / across, sites->grain, sites->stretch)};

    TRY(load_sites_in_z_order(memory, sites->points, cells));

    // These enclose every site, and are farther from the model than any of them.
    static const dvec3 FAR_SITES[4] = {{1, 1, 1}, {-1, 1, -1}, {1, -1, -1}, {-1, -1, 1}};
    for (uint32_t i = 0; i < 4; i++)
        cells->sites[cells->site_count + i] = scale(FAR_SITES[i], power_of_two_below(8 * farthest * steps));
    return SUNDER_OK;
}

static sunder_result compute_cell_corners(void *data, batch *task)
{
    voronoi *cells = data;
    for (uint32_t i = task->begin; i < task->end; i++)
        cells->corners[i] = su_compute_cell_corner(cells->sites, cells->tetrahedra.items[i].sites);
    return SUNDER_OK;
}

typedef struct face_search {
    voronoi *cells;
    arena *memory;
    groups sides; // The tetrahedra's sides, by the site opposite each.
} face_search;

// Lists a face of each cell for each other site that meets it at a corner.
static sunder_result list_cell_faces(void *data, batch *task)
{
    const face_search *search = data;
    voronoi *cells = search->cells;
    ARRAY(cell_face) faces = {0};
    map seen = {0};
    TRY(RESERVE(&task->kept, &faces, (task->end - task->begin) * 16 + 128));
    for (uint32_t site = task->begin; site < task->end; site++) {
        uint32_t count = group_size(&search->sides, site);
        cells->face_starts[site] = faces.count;
        TRY(map_reset(&task->scratch, &seen, 8 * (size_t)count));
        TRY(RESERVE(&task->kept, &faces, count + 1));
        for (uint32_t i = 0; i < count; i++) {
            uint32_t side = group_members(&search->sides, site)[i];
            for (uint32_t which = 1; which < 4; which++) {
                uint32_t other = edge_site(cells, side, which);
                faces.items[faces.count] = (cell_face){other, side / 4};
                faces.count += (uint32_t)map_add(&seen, other) & (other < cells->site_count);
            }
        }
    }
    KEEP(task, 0, faces);
    return SUNDER_OK;
}

static sunder_result join_cell_faces(void *data, parallel_loop *loop)
{
    const face_search *search = data;
    voronoi *cells = search->cells;
    TRY(GATHER(loop, 0, search->memory, &cells->faces));
    for (const batch *task = loop->batches; task < loop->batches + loop->batch_count; task++)
        for (uint32_t site = task->begin; site < task->end; site++)
            cells->face_starts[site] += task->outputs[0].offset;
    cells->face_starts[cells->site_count] = cells->faces.count;
    return SUNDER_OK;
}

sunder_result su_build_voronoi(sunder_context *context, arena *memory, const site_set *sites, box bounds,
                               voronoi *cells)
{
    *cells = (voronoi){0};
    TRY(put_sites_on_lattice(context, memory, sites, bounds, cells));
    TRY(su_build_delaunay(context, memory, cells->sites, cells->site_count, &cells->tetrahedra));
    TRY(ALLOCATE(memory, cells->corners, cells->tetrahedra.count));
    TRY(su_parallel(context, cells->tetrahedra.count, 2048, cells, compute_cell_corners, NULL));

    face_search search = {.cells = cells, .memory = memory};
    uint32_t *side_sites, side_count = 4 * cells->tetrahedra.count;
    TRY(ALLOCATE(memory, side_sites, side_count));
    for (uint32_t side = 0; side < side_count; side += 4)
        memcpy(&side_sites[side], cells->tetrahedra.items[side / 4].sites, 4 * sizeof *side_sites);
    TRY(su_group(memory, side_sites, sizeof *side_sites, side_count, cells->site_count + 4, &search.sides));
    su_free(memory, side_sites);
    TRY(ALLOCATE(memory, cells->face_starts, (size_t)cells->site_count + 1));
    TRY(su_parallel(context, cells->site_count, 128, &search, list_cell_faces, join_cell_faces));
    su_free_groups(memory, &search.sides);
    return SUNDER_OK;
}

uint32_t su_find_nearest_site(const voronoi *cells, dvec3 point, uint32_t start)
{
    uint32_t best = start;
    double best_squared = distance_squared(point, cells->sites[best]);
    for (uint32_t site = NONE; site != best;) {
        site = best;
        for (uint32_t face = cells->face_starts[site]; face < cells->face_starts[site + 1]; face++) {
            uint32_t other = cells->faces.items[face].site;
            double squared = distance_squared(point, cells->sites[other]);
            if (is_closer(cells->sites, point, other, squared, best, best_squared)) {
                best = other;
                best_squared = squared;
            }
        }
    }
    return best;
}

uint32_t su_find_next_cell(const voronoi *cells, dvec3 from, dvec3 to, uint32_t site)
{
    uint32_t first = NONE;
    double site_squared = distance_squared(to, cells->sites[site]);
    for (uint32_t face = cells->face_starts[site]; face < cells->face_starts[site + 1]; face++) {
        uint32_t other = cells->faces.items[face].site;
        if (is_closer(cells->sites, to, other, distance_squared(to, cells->sites[other]), site,
                      site_squared) &&
            (first == NONE || su_crosses_in_order(cells->sites, from, to, site, other, first)))
            first = other;
    }
    return first;
}
