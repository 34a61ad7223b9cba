// Decides how many points each cut face gets, adds them, and chooses where each moves.
#include "fracture/jagged.h"

#include "base/noise.h"
#include "base/random.h"

// The result has at most this many times the triangles that plain cells would have. A model of few chunks,
// which are seen large, gets a bonus; at BONUS_CHUNKS chunks, half of it.
#define TRIANGLE_BUDGET 2.55
#define TRIANGLE_BONUS 0.9
#define BONUS_CHUNKS 50
#define TRIANGLES_PER_POINT 4

// Plain cells have at least the source's triangles, and this many for each chunk but the first.
#define PLAIN_TRIANGLES_PER_CHUNK 21

// Most of a dense source's triangles are only copied, which is quick. So that the time stays within the same
// budget, those beyond the second number earn only this share of points.
#define SOURCE_SHARE 0.15
#define SPARSE_SOURCE 50

// Each point takes time too. At most this many are added for each chunk, or for each triangle of a dense
// source.
#define POINTS_PER_CHUNK 10
#define BONUS_POINTS 50
#define POINTS_PER_TRIANGLE 0.1

// Likewise for the points that only slide along an edge of the solid. Plain cells take longer on several
// shells, so each shell earns more.
#define SLIDES_PER_CHUNK 2.5
#define SLIDES_PER_SHELL 0.5
#define MAX_SLIDES_PER_CHUNK 10

// In spacings. Points slide on longer edges than the first, and every other one on longer than the second.
#define SHORT_EDGE 1.43
#define SHORTEST_EDGE 0.4

// The distance between points is this fraction of a chunk's width, unless the budget or the style needs more.
#define MIN_SPACING 0.09
#define MAX_SPACING 1.0

// On a face that slants along the grain, fibres are longer by this many times its slope, up to a limit.
#define FIBRE_OF_SLOPE 1.3
#define MAX_FIBRE_SLOPE 8

// Wood splits cleanly along its grain. A face stays flat if the cosine of its normal to the grain is below
// this.
#define SPLIT_COSINE 0.1

typedef struct face_style {
    double least_spacing;
    double amplitude;     // How far points move, in spacings.
    double inner_density; // The points inside a cap, for each square of the spacing.
} face_style;

static const face_style FIBROUS_STYLE = {MIN_SPACING, 4, 0.6}, JAGGED_STYLE = {0.14, 0.8, 0.14},
                        WAVY_STYLE = {0.6, 0.07, 0};

enum {
    MAX_INNER_POINTS = 8,
    MAX_CRACK_POINTS = 64,
    SPACING_STEPS = 7,
    CAPS_PER_BATCH = 64
};

// The room that one flat cap gets among the jagged points and indices, so that caps can be shaped in
// parallel.
typedef struct cap_layout {
    double width;        // Of a typical chunk across the grain; 0 if the cap stays flat.
    double inner_points; // How many inner points it would get at a spacing of 1.
    uint32_t first_point, first_inner, inner_count;
    uint32_t first_index;
} cap_layout;

typedef struct jagged_pass {
    const fracture_state *state;
    arena *scratch;
    dissection *jagged;
    cap_layout *layouts; // For each flat cap.
    double spacing;      // In their widths.
    bool *is_pinned;     // For each flat cut point: others were merged into it, so it may be in several caps.
    map sources;         // From a directed edge between cut points to the outer facet's triangle.
    index_array point_sources; // For each added point, the triangle of the solid that it lies in, or NONE.
    cap_changes changes;
} jagged_pass;

static const group_plan *plan_of_cap(const fracture_state *state, const cap *face)
{
    return &state->plans[piece_at(state, face->pieces[0])->group];
}

static bool is_fibrous(const fracture_state *state, const cap *face)
{
    return plan_of_cap(state, face)->pattern == SUNDER_PATTERN_PLANKS;
}

static const face_style *style_of_cap(const fracture_state *state, const cap *face)
{
    return is_fibrous(state, face)                                      ? &FIBROUS_STYLE
           : plan_of_cap(state, face)->pattern == SUNDER_PATTERN_SHARDS ? &WAVY_STYLE
                                                                        : &JAGGED_STYLE;
}

static dvec3 cap_axis(const fracture_state *state, const cap *face)
{
    dvec3 grain = plan_of_cap(state, face)->grain;
    return !is_fibrous(state, face) ? face->normal : dot(grain, face->normal) < 0 ? negate(grain) : grain;
}

static bool is_free_point(const jagged_pass *pass, uint32_t point)
{
    uint32_t vertices = pass->state->solid->positions.count;
    return point >= vertices && !pass->is_pinned[point - vertices];
}

// Finds the pinned points, and the triangle that each crack crosses.
static sunder_result find_crack_sources(jagged_pass *pass)
{
    const fracture_state *state = pass->state;
    const dissection *flat = &state->cut;
    TRY(ALLOCATE_ZERO(pass->scratch, pass->is_pinned, flat->points.count));
    for (uint32_t i = 0; i < flat->points.count; i++)
        if (flat->points.items[i].merged != i + state->solid->positions.count &&
            find_cut_point(flat, flat->points.items[i].merged))
            pass->is_pinned[flat->points.items[i].merged - state->solid->positions.count] = true;
    TRY(map_reset(pass->scratch, &pass->sources, 5 * (size_t)flat->caps.count));
    for (const cell_piece *piece = flat->pieces.items; piece < END_OF(flat->pieces); piece++) {
        const group_plan *plan = &state->plans[piece->group];
        for (uint32_t i = 0; is_jagged_plan(plan) && i < piece->facet_count; i++) {
            const facet *triangle = &piece_facets(flat, piece)[i];
            TRY(map_reserve(pass->scratch, &pass->sources, 3));
            for (int k = 0; k < 3 && !(triangle->source & CAP_SOURCE); k++)
                if (is_free_point(pass, triangle->points[k]) &&
                    is_free_point(pass, triangle->points[(k + 1) % 3]))
                    *map_at(&pass->sources, pair_key(triangle->points[k], triangle->points[(k + 1) % 3])) =
                        triangle->source;
        }
    }
    return SUNDER_OK;
}

// What may be spent on jagged faces.
typedef struct jagged_budget {
    double triangles, sliding_points;
} jagged_budget;

static jagged_budget measure_jagged_budget(const fracture_state *state)
{
    double source = 0, chunks = 0, present = 0, isotropic = 0;
    for (const cell_piece *piece = state->cut.pieces.items; piece < END_OF(state->cut.pieces); piece++) {
        const group_plan *plan = &state->plans[piece->group];
        if (!is_jagged_plan(plan))
            continue;
        for (uint32_t i = 0; i < piece->facet_count; i++)
            present += !is_inside_chunk(state, &piece_facets(&state->cut, piece)[i]);
        isotropic +=
            plan->sites.stretch == 1 && !plan->joins_cells && !plan->regions ? piece->facet_count : 0;
    }
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++) {
        source += is_jagged_plan(&state->plans[i]) ? group_at(state, i)->triangle_count : 0;
        chunks += is_jagged_plan(&state->plans[i]) ? state->plans[i].target_count : 0;
    }
    double plain = maximum(source + PLAIN_TRIANGLES_PER_CHUNK * (chunks - 1), isotropic),
           budget = TRIANGLE_BUDGET + TRIANGLE_BONUS / (1 + chunks / BONUS_CHUNKS);
    double slides =
        minimum(SLIDES_PER_CHUNK + SLIDES_PER_SHELL * state->solid->report.shells, MAX_SLIDES_PER_CHUNK);
    double spare =
        budget * plain - present - (budget - 1) * (1 - SOURCE_SHARE) * maximum(source - SPARSE_SOURCE, 0);
    return (jagged_budget){
        minimum(spare, TRIANGLES_PER_POINT *
                           maximum(POINTS_PER_CHUNK * chunks + BONUS_POINTS, POINTS_PER_TRIANGLE * source)),
        maximum(slides * chunks, POINTS_PER_TRIANGLE * source)};
}

static sunder_result list_cracks_of_cap(jagged_pass *pass, uint32_t index)
{
    const fracture_state *state = pass->state;
    const cap *face = &state->cut.caps.items[index];
    const group_plan *plan = plan_of_cap(state, face);
    const cell_piece *first = piece_at(state, face->pieces[0]);
    if (!is_jagged_plan(plan) || !face->index_count ||
        state->chunk_of[face->pieces[0]] == state->chunk_of[face->pieces[1]] ||
        !(face->area > 0 && first->volume.measure > 0 &&
          piece_at(state, face->pieces[1])->volume.measure > 0))
        return SUNDER_OK;
    if (dot(face->normal, cap_axis(state, face)) < SPLIT_COSINE)
        return SUNDER_OK;
    pass->layouts[index].width = plan->chunk_width / sqrt(cell_elongation(plan));
    pass->layouts[index].inner_points = face->area * dot(face->normal, cap_axis(state, face)) /
                                        square(pass->layouts[index].width) *
                                        style_of_cap(state, face)->inner_density;
    const uint32_t *corners = state->cut.cap_indices.items + face->first_index;
    for (uint32_t i = 0; i < face->index_count; i++) {
        uint32_t from = corners[i], to = corners[next_half_edge(i)],
                 source = map_get(&pass->sources, pair_key(to, from));
        if (source == NONE || source != map_get(&pass->sources, pair_key(from, to)))
            continue;
        dvec3 edge = project_on_plane(sub(point_position(&state->cut, to), point_position(&state->cut, from)),
                                      cap_axis(state, face));
        TRY(map_reserve(pass->scratch, &pass->changes.crack_of_edge, 1));
        *map_at(&pass->changes.crack_of_edge, pair_key(from, to)) = pass->changes.cracks.count;
        TRY(PUSH(pass->scratch, &pass->changes.cracks,
                 (surface_crack){index,
                                 source,
                                 {from, to},
                                 .length = length(edge) / pass->layouts[index].width,
                                 .least_spacing = style_of_cap(state, face)->least_spacing}));
    }
    return SUNDER_OK;
}

static uint32_t count_crack_points(const surface_crack *crack, double spacing)
{
    return (uint32_t)clamp(crack->length / maximum(spacing, crack->least_spacing) - 0.3, 0, MAX_CRACK_POINTS);
}

static uint32_t count_inner_points(const jagged_pass *pass, uint32_t index, double spacing)
{
    spacing = maximum(spacing, style_of_cap(pass->state, &pass->state->cut.caps.items[index])->least_spacing);
    return (uint32_t)clamp(pass->layouts[index].inner_points / square(spacing) + 0.3, 0, MAX_INNER_POINTS);
}

// Bisects for the least spacing that adds no more than `spare` triangles.
static void choose_spacing(jagged_pass *pass, double spare)
{
    double low = MIN_SPACING, high = MAX_SPACING;
    for (int step = 0; step < SPACING_STEPS; step++) {
        double spacing = sqrt(low * high), points = 0;
        for (const surface_crack *crack = pass->changes.cracks.items; crack < END_OF(pass->changes.cracks);
             crack++)
            points += count_crack_points(crack, spacing);
        for (uint32_t i = 0; i < pass->state->cut.caps.count; i++)
            points += count_inner_points(pass, i, spacing);
        *(TRIANGLES_PER_POINT * points > spare ? &low : &high) = spacing;
    }
    pass->spacing = high;
}

// Whether a point of the flat faces lies where a crack crosses an edge of the solid, and that edge is long
// enough for a move to be seen. Where edges are short, every other point is enough.
static bool can_slide_on_edge(const jagged_pass *pass, uint32_t id, double spacing)
{
    const sunder_solid *solid = pass->state->solid;
    const cut_point *point = find_cut_point(&pass->state->cut, id);
    return is_free_point(pass, id) && point->half_edge != NONE &&
           distance_squared(solid->positions.items[half_edge_start(solid->triangles.items, point->half_edge)],
                            solid->positions.items[half_edge_end(solid->triangles.items, point->half_edge)]) >
               square(spacing * (id % 2 ? SHORT_EDGE : SHORTEST_EDGE));
}

static double spacing_of_cap(const jagged_pass *pass, uint32_t index)
{
    const face_style *style = style_of_cap(pass->state, &pass->state->cut.caps.items[index]);
    return maximum(pass->spacing, style->least_spacing) * pass->layouts[index].width;
}

// Fills in `slides`, with an even choice of at most `most` of the points that can.
static sunder_result choose_sliding_points(jagged_pass *pass, double most)
{
    const dissection *flat = &pass->state->cut;
    double count = 0, owed = 0;
    TRY(ALLOCATE_ZERO(pass->scratch, pass->changes.slides, next_point_id(flat)));
    bool *slides = pass->changes.slides;
    for (uint32_t index = 0; index < flat->caps.count; index++) {
        const cap *face = &flat->caps.items[index];
        double spacing = spacing_of_cap(pass, index);
        for (uint32_t i = 0; spacing > 0 && i < face->index_count; i++) {
            uint32_t id = flat->cap_indices.items[face->first_index + i];
            if (!slides[id] && can_slide_on_edge(pass, id, spacing)) {
                slides[id] = true;
                count++;
            }
        }
    }
    for (uint32_t i = 0; count > most && i < next_point_id(flat); i++) {
        owed += slides[i] ? most / count : 0;
        slides[i] = owed >= 1;
        owed -= slides[i];
    }
    return SUNDER_OK;
}

static sunder_result add_jagged_point(jagged_pass *pass, dvec3 position, uint32_t source)
{
    TRY(append_cut_point(pass->jagged, position));
    return PUSH(pass->scratch, &pass->point_sources, source);
}

// Divides a cap's cracks evenly, and makes room for its inner points and its triangles. `next_crack` is its
// first crack, and becomes the next cap's.
static sunder_result lay_out_cap(jagged_pass *pass, uint32_t index, uint32_t *next_crack)
{
    dissection *jagged = pass->jagged;
    const cap *face = &pass->state->cut.caps.items[index];
    const uint32_t *corners = pass->state->cut.cap_indices.items + face->first_index;
    cap_layout *layout = &pass->layouts[index];
    layout->first_point = next_point_id(jagged);
    for (; *next_crack < pass->changes.cracks.count && pass->changes.cracks.items[*next_crack].cap == index;
         ++*next_crack) {
        surface_crack *crack = &pass->changes.cracks.items[*next_crack];
        dvec3 from = point_position(jagged, crack->ends[0]), to = point_position(jagged, crack->ends[1]);
        crack->first_point = next_point_id(jagged);
        for (uint32_t k = 0, count = count_crack_points(crack, pass->spacing); k < count; k++)
            TRY(add_jagged_point(pass, lerp(from, to, (k + 1.0) / (count + 1)), crack->source));
    }
    layout->first_inner = next_point_id(jagged);
    layout->inner_count = count_inner_points(pass, index, pass->spacing);
    for (uint32_t k = 0; k < layout->inner_count; k++)
        TRY(add_jagged_point(pass, point_position(jagged, corners[0]), NONE));

    bool moves = next_point_id(jagged) > layout->first_point;
    for (uint32_t i = 0; i < face->index_count && !moves && layout->width > 0; i++)
        moves = pass->changes.slides[corners[i]];
    uint32_t triangles =
        face->index_count / 3 + layout->first_inner - layout->first_point + 2 * layout->inner_count;
    layout->width = moves ? layout->width : 0;
    layout->first_index = jagged->cap_indices.count;
    pass->changes.first_caps[index + 1] = pass->changes.first_caps[index] + (moves ? triangles : 1);
    return EXTEND(jagged->memory, &jagged->cap_indices, 3 * triangles);
}

// Splits the loaded cap's outline at the points of its cracks.
static sunder_result insert_crack_points(const jagged_pass *pass, cap_mesh *mesh, uint32_t index)
{
    // Splitting moves outline edges to new triangles, so those are visited too.
    for (uint32_t i = 0; i < mesh->corners.count; i++) {
        uint64_t key = pair_key(mesh->corners.items[i], mesh->corners.items[next_half_edge(i)]);
        uint32_t found = mesh->twins.items[i] == NONE ? map_get(&pass->changes.crack_of_edge, key) : NONE;
        surface_crack *crack = found == NONE ? NULL : &pass->changes.cracks.items[found];
        if (!crack || crack->cap != index || crack->point_count)
            continue;
        crack->point_count = count_crack_points(crack, pass->spacing);
        for (uint32_t k = 0, edge = i; k < crack->point_count; k++) {
            uint32_t rest = mesh->corners.count;
            TRY(su_split_cap_edge(mesh, edge, crack->first_point + k));
            edge = rest;
        }
    }
    return su_flip_to_delaunay(mesh, 0);
}

// Halves the longest inner edge of the loaded cap with each of its inner points.
static sunder_result insert_inner_points(cap_shaper *shaper, const cap_layout *layout)
{
    cap_mesh *mesh = &shaper->mesh;
    for (uint32_t added = 0; added < layout->inner_count; added++) {
        uint32_t best = NONE;
        double longest = 0;
        for (uint32_t i = 0; i < mesh->corners.count; i++) {
            double squared = mesh->twins.items[i] < i ? half_edge_length_squared(mesh, i) : 0;
            if (squared > longest) {
                longest = squared;
                best = i;
            }
        }
        if (best == NONE)
            break;
        find_cut_point(shaper->jagged, layout->first_inner + added)->position =
            lerp(half_edge_position(mesh, best), half_edge_position(mesh, next_half_edge(best)), 0.5);
        TRY(su_split_cap_edge(mesh, best, layout->first_inner + added));
    }
    return layout->inner_count > 1 ? su_flip_to_delaunay(mesh, 0) : SUNDER_OK;
}

// How far a point is to move along the cap's axis, from -1 to 1. In stone that is noise, so that the two
// sides of a thin plate agree. In wood, long and short fibres alternate.
static double choose_height(const cap_shaper *shaper, uint32_t point, double spacing)
{
    const fracture_state *state = shaper->state;
    if (is_fibrous(state, shaper->face)) {
        random_stream random = {mix_bits(state->desc.seed + point)};
        return (point % 2 ? 1 : -1) * (0.15 + 0.85 * square(random_unit(&random)));
    }
    dvec3 offset = sub(point_position(shaper->jagged, point), state->solid->report.bounds.min);
    uint64_t seed = state->desc.seed + (uint64_t)(shaper->face - state->cut.caps.items);
    return clamp(1.35 * su_value_noise(seed, scale(offset, 1.3 / spacing), 0) +
                     0.6 * su_value_noise(~seed, scale(offset, 0.35 / spacing), 0),
                 -1, 1);
}

// Moves the point at which a half-edge starts: within its triangle of the solid, along its edge of the solid,
// or inside along the cap's axis.
static sunder_result move_point(cap_shaper *shaper, uint32_t half_edge, uint32_t source, double spacing,
                                double reach)
{
    const sunder_solid *solid = shaper->state->solid;
    uint32_t id = shaper->mesh.corners.items[half_edge];
    cut_point *point = find_cut_point(shaper->jagged, id);
    double height = choose_height(shaper, id, spacing), moved;
    dvec3 offset = scale(shaper->axis, height < 0 ? -reach : reach);
    if (source != NONE)
        offset = project_on_plane(
            offset, normalize(triangle_normal(solid->positions.items, &solid->triangles.items[source])));
    if (point->half_edge == NONE)
        return su_move_cap_point(shaper, half_edge, source, offset, fabs(height), &moved);

    dvec3 start = solid->positions.items[half_edge_start(solid->triangles.items, point->half_edge)],
          end = solid->positions.items[half_edge_end(solid->triangles.items, point->half_edge)];
    double step = clamp(dot(offset, sub(end, start)) / distance_squared(start, end), -0.8 * point->along,
                        0.8 * (1 - point->along));
    TRY(su_move_cap_point(shaper, half_edge, NONE, scale(sub(end, start), step), fabs(height), &moved));
    point->along += step * moved;
    point->position = lerp(start, end, point->along);
    return SUNDER_OK;
}

// Writes each triangle of the loaded cap as a cap of its own, and empty caps in any room that is left.
static void write_shaped_cap(const jagged_pass *pass, const cap_shaper *shaper, uint32_t index)
{
    dissection *jagged = pass->jagged;
    const index_array *corners = &shaper->mesh.corners;
    uint32_t first_index = pass->layouts[index].first_index, first_cap = pass->changes.first_caps[index];
    memcpy(jagged->cap_indices.items + first_index, corners->items, corners->count * sizeof *corners->items);
    for (uint32_t i = 0; first_cap + i < pass->changes.first_caps[index + 1]; i++) {
        cap *face = &jagged->caps.items[first_cap + i];
        *face = *shaper->face;
        face->fan = true;
        face->first_index = first_index + 3 * i;
        face->index_count = 3 * i < corners->count ? 3 : 0;
        if (!face->index_count)
            continue;
        dvec3 p[3];
        load_points(jagged, corners->items + 3 * (size_t)i, p);
        dvec3 normal = area_normal(p[0], p[1], p[2]);
        face->area = length(normal) / 2;
        face->normal = face->area > 0 ? scale(normal, 0.5 / face->area) : face->normal;
    }
}

static sunder_result shape_cap(const jagged_pass *pass, cap_shaper *shaper, uint32_t index)
{
    cap_mesh *mesh = &shaper->mesh;
    const dissection *flat = &pass->state->cut;
    const cap_layout *layout = &pass->layouts[index];
    const cap *face = shaper->face = &flat->caps.items[index];
    shaper->axis = cap_axis(pass->state, face);
    shaper->tolerance = pass->state->solid->tolerances.items[face->body];
    mesh->corners.count = mesh->twins.count = 0;
    TRY(su_load_cap(mesh, flat, face));
    TRY(insert_crack_points(pass, mesh, index));
    TRY(insert_inner_points(shaper, layout));

    double cosine = dot(face->normal, shaper->axis), slope = 1 / maximum(cosine, 1.0 / MAX_FIBRE_SLOPE) - 1;
    double spacing = spacing_of_cap(pass, index),
           reach = spacing * (style_of_cap(pass->state, face)->amplitude + FIBRE_OF_SLOPE * slope);
    TRY(su_list_cap_limits(shaper, reach * minimum(cosine + 0.5, 1)));
    for (uint32_t i = 0, inner_moved = 0; i < mesh->corners.count; i++) {
        uint32_t point = mesh->corners.items[i];
        bool is_added = point >= layout->first_point;
        if (point >= layout->first_inner && !(inner_moved >> (point - layout->first_inner) & 1)) {
            inner_moved |= 1u << (point - layout->first_inner);
            TRY(move_point(shaper, i, NONE, spacing, reach));
        } else if (mesh->twins.items[i] == NONE && (is_added || pass->changes.slides[point])) {
            TRY(move_point(shaper, i,
                           is_added ? pass->point_sources.items[point - next_point_id(flat)] : NONE, spacing,
                           reach));
        }
    }
    write_shaped_cap(pass, shaper, index);
    return SUNDER_OK;
}

// Each point that moves belongs to one cap, so batches do not meet.
static sunder_result shape_cap_batch(void *data, batch *task)
{
    const jagged_pass *pass = data;
    const dissection *flat = &pass->state->cut;
    dissection *jagged = pass->jagged;
    cap_shaper shaper = {pass->state, jagged, .mesh = {.points = jagged, .scratch = &task->scratch}};
    for (uint32_t i = task->begin; i < task->end; i++) {
        if (pass->layouts[i].width > 0) {
            TRY(shape_cap(pass, &shaper, i));
            continue;
        }
        cap *copy = &jagged->caps.items[pass->changes.first_caps[i]];
        *copy = flat->caps.items[i];
        copy->first_index = pass->layouts[i].first_index;
        memcpy(jagged->cap_indices.items + copy->first_index,
               flat->cap_indices.items + flat->caps.items[i].first_index,
               copy->index_count * sizeof(uint32_t));
    }
    return SUNDER_OK;
}

static sunder_result shape_all_caps(jagged_pass *pass)
{
    const dissection *flat = &pass->state->cut;
    dissection *jagged = pass->jagged;
    jagged_budget budget = measure_jagged_budget(pass->state);
    TRY(find_crack_sources(pass));
    TRY(ALLOCATE_ZERO(pass->scratch, pass->layouts, flat->caps.count));
    TRY(map_reset(pass->scratch, &pass->changes.crack_of_edge, 2 * (size_t)flat->caps.count));
    for (uint32_t i = 0; i < flat->caps.count; i++)
        TRY(list_cracks_of_cap(pass, i));
    choose_spacing(pass, budget.triangles);
    TRY(choose_sliding_points(pass, budget.sliding_points));

    *jagged = (dissection){flat->memory, .solid = flat->solid};
    uint32_t most = (uint32_t)clamp(budget.triangles, 0, 4.0 * flat->facets.count);
    TRY(RESERVE(flat->memory, &jagged->points, flat->points.count + most / TRIANGLES_PER_POINT));
    TRY(RESERVE(flat->memory, &jagged->facets, flat->facets.count + most));
    TRY(RESERVE(flat->memory, &jagged->cap_indices, flat->cap_indices.count + most / 2 * 3));
    TRY(RESIZE(flat->memory, &jagged->points, flat->points.count));
    TRY(RESIZE(flat->memory, &jagged->pieces, flat->pieces.count));
    memcpy(jagged->points.items, flat->points.items, flat->points.count * sizeof(cut_point));
    memcpy(jagged->pieces.items, flat->pieces.items, flat->pieces.count * sizeof(cell_piece));
    TRY(ALLOCATE_ZERO(pass->scratch, pass->changes.first_caps, (size_t)flat->caps.count + 1));
    for (uint32_t i = 0, next_crack = 0; i < flat->caps.count; i++)
        TRY(lay_out_cap(pass, i, &next_crack));
    TRY(RESIZE(flat->memory, &jagged->caps, pass->changes.first_caps[flat->caps.count]));
    TRY(su_parallel(pass->state->context, flat->caps.count, CAPS_PER_BATCH, pass, shape_cap_batch, NULL));
    return su_rebuild_jagged_pieces(pass->state, pass->scratch, &pass->changes, jagged);
}

sunder_result su_make_faces_jagged(const fracture_state *state, dissection *jagged)
{
    bool is_wanted = false;
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++)
        is_wanted |= is_jagged_plan(&state->plans[i]);
    if (!is_wanted || !state->cut.cap_indices.count)
        return SUNDER_OK;
    arena scratch = arena_like(state->memory);
    jagged_pass pass = {state, &scratch, .jagged = jagged};
    return release_after(&scratch, shape_all_caps(&pass));
}
