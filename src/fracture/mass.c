// Computes each chunk's mass, centre and inertia. They are exact, except that overlaps are sampled.
#include "fracture/state.h"

#include "base/blade.h"
#include "geometry/ray_grid.h"

// The rays that sample overlaps: in a bake, in one with jagged faces, in a cut that may run during a frame,
// and the fewest in a chunk.
enum {
    RAY_BUDGET = 1 << 15,
    JAGGED_RAY_BUDGET = 1 << 12,
    QUICK_RAY_BUDGET = 1 << 10,
    MIN_RAYS = 64
};

// Each ray meets every layer of a pile of shells, so one with more layers than this gets fewer rays.
#define MANY_LAYERS 8

typedef struct mass_pass {
    const fracture_state *state;
    box_tree pieces; // Empty if there is one material.
} mass_pass;

static bool bodies_may_overlap(const fracture_state *state, const uint32_t *members, uint32_t count)
{
    const cell_piece *first = piece_at(state, members[0]);
    for (uint32_t i = 1; i < count; i++) {
        const cell_piece *piece = piece_at(state, members[i]);
        if (piece->body != first->body && !are_members_of_one_body(state, piece->group, first->group))
            return true;
    }
    return false;
}

// Where two materials overlap, the space goes to the one with less volume, such as a pane sunk in a wall.
static bool owns_overlap(const fracture_state *state, uint32_t group, uint32_t other)
{
    double volume = group_at(state, group)->volume, other_volume = group_at(state, other)->volume;
    return volume != other_volume ? volume < other_volume : group < other;
}

// The nearby pieces of other materials that may take space from a chunk.
typedef struct overlap_list {
    uint32_t chunk, group;
    box bounds;
    box swept; // What the rays pass through until they have left the chunk.
    index_array pieces;
} overlap_list;

static bool may_take_space(const fracture_state *state, const overlap_list *list, uint32_t index)
{
    const cell_piece *piece = piece_at(state, index);
    return state->chunk_of[index] != list->chunk && boxes_overlap(piece->bounds, list->bounds) &&
           !are_members_of_one_body(state, piece->group, list->group) &&
           owns_overlap(state, piece->group, list->group);
}

static sunder_result list_overlapping_pieces(const mass_pass *pass, uint32_t chunk, arena *memory,
                                             overlap_list *list)
{
    const fracture_state *state = pass->state;
    list->pieces.count = 0;
    list->chunk = chunk;
    if (!pass->pieces.count)
        return SUNDER_OK;
    const cell_piece *largest = largest_piece_of(state, chunk);
    list->group = largest->group;
    // Pieces that only touch the chunk take nothing from it.
    list->bounds = box_expand(chunk_bounds(state, chunk), -piece_tolerance(state, largest));
    for (box_search near = search_boxes(&pass->pieces, list->bounds); next_box(&near);)
        if (may_take_space(state, list, near.item))
            TRY(PUSH(memory, &list->pieces, near.item));
    return SUNDER_OK;
}

// Adds a piece of the list's chunk, or with `subtract` one of its other pieces. A cut face between two of a
// kind is left out, since its two sides would cancel.
static sunder_result add_piece_to_ray_grid(const fracture_state *state, const overlap_list *list,
                                           uint32_t index, bool subtract, ray_grid *grid)
{
    const cell_piece *piece = piece_at(state, index);
    uint32_t beyond = NONE;
    bool cancels = false;
    for (uint32_t k = 0; k < piece->facet_count; k++) {
        const cap *face = facet_cap(&state->cut, &piece_facets(&state->cut, piece)[k]);
        if (face && beyond != face->pieces[face->pieces[0] == index]) {
            beyond = face->pieces[face->pieces[0] == index];
            cancels = subtract ? may_take_space(state, list, beyond) : state->chunk_of[beyond] == list->chunk;
        }
        if (face && cancels)
            continue;
        dvec3 corners[3];
        load_facet(state, piece, k, corners);
        box bounds = box_of_points(corners, 3);
        if (maximum(max_component(sub(bounds.min, list->swept.max)),
                    max_component(sub(list->swept.min, bounds.max))) <= 0)
            TRY(su_add_triangle_to_rays(grid, corners, subtract));
    }
    return SUNDER_OK;
}

// Casts a grid of rays through a chunk and the pieces that take space from it. `volume` counts overlaps
// twice.
static sunder_result sample_chunk(const fracture_state *state, uint32_t chunk, double volume,
                                  overlap_list *overlapping, ray_grid *grid)
{
    double budget = state->parent || state->desc.blade ? QUICK_RAY_BUDGET : RAY_BUDGET;
    // Jagged faces have more triangles for each ray to meet, and planks lie beside many others.
    if (is_jagged_pattern(state->plans[largest_piece_of(state, chunk)->group].pattern))
        budget = minimum(budget, JAGGED_RAY_BUDGET);
    box bounds = chunk_bounds(state, chunk);
    dvec3 extent = box_extent(bounds);
    double room = MANY_LAYERS * extent.x * extent.y * extent.z;
    budget *= volume > room ? room / volume : 1;
    su_begin_ray_grid_in_box(grid, bounds, maximum(budget / state->result->chunks.count, MIN_RAYS), chunk);
    overlapping->swept = (box){add_scaled(bounds.min, grid->layout.axes.normal, -DBL_MAX / 2), bounds.max};
    for (uint32_t i = 0; i < group_size(&state->chunk_pieces, chunk); i++)
        TRY(add_piece_to_ray_grid(state, overlapping, group_members(&state->chunk_pieces, chunk)[i], false,
                                  grid));
    for (uint32_t i = 0; i < overlapping->pieces.count; i++)
        TRY(add_piece_to_ray_grid(state, overlapping, overlapping->pieces.items[i], true, grid));
    return su_find_ray_grid_spans(grid);
}

// Whether some body inside `bounds` could have these moments. Along each axis its variance is positive, and
// at most the product of its centre's distances from the two sides (Bhatia and Davis, 2000).
static bool are_moments_real(moments volume, box bounds)
{
    tensor second = central_moments(volume);
    dvec3 centre = centroid_of(volume), axes[3];
    dvec3 limits = scale(mul(sub(bounds.max, centre), sub(centre, bounds.min)), volume.measure);
    double values[3];
    su_principal_axes(second, values, axes);
    return values[2] > 0 && second.xx <= limits.x && second.yy <= limits.y && second.zz <= limits.z;
}

// The moments of a volume that is spread evenly over a chunk's surface, relative to `origin`.
static moments spread_over_surface(const fracture_state *state, uint32_t chunk, dvec3 origin, double volume)
{
    moments surface = {0};
    for (uint32_t i = 0; i < group_size(&state->chunk_pieces, chunk); i++) {
        const cell_piece *piece = piece_at(state, group_members(&state->chunk_pieces, chunk)[i]);
        for (uint32_t k = 0; k < piece->facet_count; k++) {
            dvec3 corners[3];
            load_facet(state, piece, k, corners);
            add_triangle(&surface, sub(corners[0], origin), sub(corners[1], origin), sub(corners[2], origin),
                         length(area_normal(corners[0], corners[1], corners[2])));
        }
    }
    return moments_add_scaled((moments){0}, surface, volume / surface.measure);
}

static sunder_result compute_mass_batch(void *data, batch *task)
{
    const fracture_state *state = ((const mass_pass *)data)->state;
    ray_grid grid = {.memory = &task->scratch};
    overlap_list overlapping = {0};
    for (uint32_t chunk = task->begin; chunk < task->end; chunk++) {
        const uint32_t *members = group_members(&state->chunk_pieces, chunk);
        uint32_t count = group_size(&state->chunk_pieces, chunk);
        const cell_piece *largest_piece = largest_piece_of(state, chunk);
        moments volume = {0};
        for (uint32_t i = 0; i < count; i++) {
            const cell_piece *piece = piece_at(state, members[i]);
            volume = moments_add_scaled(
                volume, moments_translate(piece->volume, sub(piece->origin, largest_piece->origin)), 1);
        }
        TRY(list_overlapping_pieces(data, chunk, &task->scratch, &overlapping));
        if (overlapping.pieces.count || bodies_may_overlap(state, members, count)) {
            TRY(sample_chunk(state, chunk, volume.measure, &overlapping, &grid));
            volume = su_count_overlaps_once(&grid, volume, largest_piece->origin);
        }
        // Where a shell passes through itself and is inside out, its volume counts against the rest.
        box bounds = chunk_bounds(state, chunk);
        if (!are_moments_real(volume, (box){sub(bounds.min, largest_piece->origin),
                                            sub(bounds.max, largest_piece->origin)}))
            volume = spread_over_surface(state, chunk, largest_piece->origin, volume.measure);

        uint32_t material = group_at(state, largest_piece->group)->material;
        double density = state->result->materials[material].density;
        dvec3 centre = add(largest_piece->origin, centroid_of(volume));
        uint32_t site = state->desc.stencil ? region_of_piece(state, largest_piece) : largest_piece->site;
        if (state->desc.blade && state->plans[largest_piece->group].sites.count == 1)
            site = blade_signed_distance(&state->blade, centre) > 0;
        state->result->chunks.items[chunk] = (sunder_chunk){
            .centre = centre,
            .inertia = inertia_of(tensor_add_scaled((tensor){0}, central_moments(volume), density)),
            .mass = density * volume.measure,
            .volume = volume.measure,
            .material = material,
            .site = site,
            .grain = to_vec3(state->plans[largest_piece->group].grain)};
    }
    return SUNDER_OK;
}

// Scales the masses and volumes to add up to the parent chunk's. They differ because overlaps are sampled,
// and because the parent may have lost space to another material.
static void scale_to_parent_mass(const fracture_state *state)
{
    sunder_chunk *chunks = state->result->chunks.items, *end = chunks + state->result->chunks.count;
    double mass = 0, volume = 0;
    for (const sunder_chunk *chunk = chunks; chunk < end; chunk++) {
        mass += chunk->mass;
        volume += chunk->volume;
    }
    for (sunder_chunk *chunk = chunks; chunk < end; chunk++) {
        chunk->mass *= state->parent->mass / mass;
        chunk->inertia = tensor_add_scaled((tensor){0}, chunk->inertia, state->parent->mass / mass);
        chunk->volume *= state->parent->volume / volume;
    }
}

sunder_result su_compute_chunk_masses(fracture_state *state)
{
    uint32_t count = state->result->chunks.count;
    mass_pass pass = {.state = state};
    if (state->solid->material_groups.count > 1)
        TRY(su_build_piece_tree(state, state->memory, &pass.pieces));
    TRY(su_parallel(state->context, count, fine_grain(count), &pass, compute_mass_batch, NULL));
    su_free(state->memory, pass.pieces.nodes);
    bool has_volume = count > 0;
    for (uint32_t i = 0; i < count; i++)
        has_volume = has_volume && state->result->chunks.items[i].volume > 0;
    REQUIRE(state->context, has_volume,
            "the model encloses no volume, even when thickened; try another thickness");
    if (state->parent)
        scale_to_parent_mass(state);
    return SUNDER_OK;
}
