// The sites that divide a panel, a block or a barrel into boards, and each board into lengths.
//
// Distance along the grain hardly counts, so the cells of the sites on one line fill a straight column, and
// two columns meet halfway between their lines. Within a column, tiny offsets of the sites slant the breaks.
#include "fracture/boards.h"

#include "geometry/parts.h"

// A column's sides are straight to the square of this. A power of two keeps the lattice exact.
#define COLUMN_STRETCH 0x1p8

// In metres. What is wider than any real board is divided into boards of the usual width.
#define MAX_BOARD_WIDTH 0.45
#define BOARD_WIDTH 0.16

// Their seams are shifted by this fraction of a board, so that none lies in the very middle, where games aim.
#define SEAM_SHIFT 0.125

// Boards also split lengthwise, where their chunks would be less than this many times as long as wide.
#define MIN_LENGTH_ASPECT 4

// A break's slope is at most this, and it takes up at most this fraction of a chunk's length.
#define MAX_BREAK_SLOPE 2.5
#define BREAK_LENGTH 0.5

// Through a board, a break has only this fraction of that slope, so that a bullet meets one chunk and not
// two.
#define THROUGH_SLANT 0.04

// A line of sites keeps this fraction of its row's width from both sides.
#define ROW_MARGIN 0.08

// Where there are too many seams, one is passed over if its row would have less than this fraction of the
// width that the chunks allow.
#define MIN_ROW_SHARE 0.85

// A block needs this many seams to be boards. Its columns break into this many lengths, or more.
#define MIN_BLOCK_SEAMS 2
#define MIN_LENGTHS_IN_BLOCK 1.5

// A part by itself is nailed together only if it shows this many seams.
#define MIN_NAILED_SEAMS 3

// A chunk is rigid, so a long board or a stave needs this many lengths to snap under a load. Unless the model
// shows more boards, there are few enough for that.
#define MIN_LENGTHS_IN_BOARD 2.5

#define MIN_STAVES 4

// Staves reach in to this fraction of the radius, if there are this many chunks for each. The rest is a core.
#define STAVE_DEPTH 0.7
#define CHUNKS_PER_CORED_STAVE 3

#define SAMPLES_PER_LENGTH 6

// A row of columns, at one x or y of the board coordinates.
typedef struct board_row {
    double centre, end; // Of its sites, and of its cells.
    uint32_t board;     // Rows of one board have the same number, which is below the number of rows.
} board_row;

typedef ARRAY(board_row) row_array;

typedef struct board_sample {
    double along, weight;
} board_sample;

typedef struct board_placer {
    site_placer *placer;
    board_layout layout;
    row_array rows[2];
    board_sample *samples;
    key_value *order; // The samples, by column and then along it.
    double weight_per_site;
    double owed;        // The sites that the columns so far should have had, less those that they got.
    index_array boards; // For each site.
} board_placer;

double su_plank_site_density(const void *data, dvec3 point)
{
    const site_placer *placer = data;
    const dvec3 *impact = placer->state->desc.impact;
    return impact ? impact_weight(distance_squared(point, *impact), placer->group->bounds) : 1;
}

// Adds a row from `start` to `end`. Its line mirrors the last one in `start`. Where that would leave the row,
// the last row is split first.
static sunder_result add_board_row(arena *memory, row_array *rows, double start, double end, uint32_t board)
{
    double width = end - start, offset = rows->count ? start - END_OF(*rows)[-1].centre : width / 2;
    if (offset > (1 - ROW_MARGIN) * width) {
        board_row *last = END_OF(*rows) - 1;
        offset = width / 2;
        last->end = (last->centre + start - offset) / 2;
        board_row rest = {start - offset, start, last->board};
        TRY(PUSH(memory, rows, rest));
    }
    return PUSH(memory, rows, (board_row){start + offset, end, board});
}

// Divides one axis into about `most` rows or fewer: at the seams, and then evenly. Rows that are twice
// `split_width` wide are split.
static sunder_result list_board_rows(board_placer *boards, unsigned axis, double most, double split_width)
{
    const board_layout *layout = &boards->layout;
    const offset_array *seams = &layout->seams[axis];
    double start = axis ? layout->bounds.min.y : layout->bounds.min.x;
    double last = axis ? layout->bounds.max.y : layout->bounds.max.x, least = (last - start) / most;
    bool keeps_all_seams = seams->count + 1 <= most;
    for (uint32_t i = 0; i <= seams->count; i++) {
        double end = i < seams->count ? seams->items[i] : last, width = end - start;
        if (i < seams->count && !keeps_all_seams && minimum(width, last - end) < MIN_ROW_SHARE * least)
            continue;
        bool is_one_board = width <= MAX_BOARD_WIDTH;
        double wanted = maximum(is_one_board ? 1 : width / BOARD_WIDTH + 0.5, width / split_width);
        uint32_t count = (uint32_t)maximum(minimum(wanted, round(width / least)), 1),
                 first = boards->rows[axis].count;
        double shift = layout->shape == BOARDS_PANEL ? SEAM_SHIFT : 0, from = start;
        for (uint32_t k = 1; k <= count; k++) {
            double to = k == count ? end : start + width * (k + shift) / count;
            TRY(add_board_row(boards->placer->scratch, &boards->rows[axis], from, to,
                              is_one_board ? first : first + k - 1));
            from = to;
        }
        start = end;
    }
    return SUNDER_OK;
}

static sunder_result list_board_columns(board_placer *boards)
{
    const board_layout *layout = &boards->layout;
    arena *scratch = boards->placer->scratch;
    dvec3 extent = box_extent(layout->bounds);
    double count = boards->placer->plan->target_count;
    if (layout->shape == BOARDS_BLOCK) {
        double width = su_cube_root(extent.x * extent.y * extent.z / (count * MIN_LENGTH_ASPECT));
        double columns = maximum(count / MIN_LENGTHS_IN_BLOCK, 2);
        TRY(list_board_rows(boards, 1, maximum(sqrt(columns * extent.y / extent.x), 1), width));
        return list_board_rows(boards, 0, maximum(columns / boards->rows[1].count, 1), width);
    }
    bool is_barrel = layout->shape == BOARDS_BARREL;
    double rows = is_barrel || extent.z > MAX_NAILED_LENGTH ? count / MIN_LENGTHS_IN_BOARD : count;
    rows = minimum(maximum(rows, max_u32(layout->seams[0].count + 1, is_barrel ? MIN_STAVES : 1)), count);
    TRY(list_board_rows(boards, 0, rows, sqrt(extent.x * extent.z / (count * MIN_LENGTH_ASPECT))));
    bool has_core = is_barrel && count >= CHUNKS_PER_CORED_STAVE * boards->rows[0].count;
    double inner = has_core ? STAVE_DEPTH * layout->radius : layout->bounds.min.y;
    if (has_core)
        TRY(PUSH(scratch, &boards->rows[1], (board_row){2 * inner - layout->radius, inner, 1}));
    return PUSH(scratch, &boards->rows[1],
                (board_row){is_barrel ? layout->radius : 0, layout->bounds.max.y, 0});
}

static uint32_t find_board_row(const row_array *rows, double offset)
{
    uint32_t found = 0;
    for (uint32_t left = rows->count; left > 1; left -= left / 2)
        found += rows->items[found + left / 2 - 1].end < offset ? left / 2 : 0;
    return found;
}

static sunder_result sample_board_columns(board_placer *boards, uint32_t count)
{
    site_placer *placer = boards->placer;
    const box *bounds = &boards->layout.bounds;
    dvec3 *points;
    TRY(su_sample_inside(placer, count, &points));
    TRY(ALLOCATE(placer->scratch, boards->samples, count));
    TRY(ALLOCATE(placer->scratch, boards->order, count));
    for (uint32_t i = 0; i < count; i++) {
        dvec3 at = su_to_board_coords(&boards->layout, points[i]);
        uint32_t column = find_board_row(&boards->rows[0], at.x) +
                          boards->rows[0].count * find_board_row(&boards->rows[1], at.y);
        double fraction = clamp((at.z - bounds->min.z) / box_extent(*bounds).z, 0, 1);
        boards->order[i] = (key_value){pair_key(column, (uint32_t)(fraction * 0x1p31)), i};
        boards->samples[i] = (board_sample){at.z, su_plank_site_density(placer, points[i])};
        boards->weight_per_site += boards->samples[i].weight / placer->plan->target_count;
    }
    return su_sort(placer->scratch, boards->order, count);
}

// Adds a site on a column's line, but for the offsets that slant its breaks. `spacing` is its chunk's length.
static sunder_result add_column_site(board_placer *boards, uint32_t column, double along, double spacing)
{
    site_placer *placer = boards->placer;
    const board_row *x = &boards->rows[0].items[column % boards->rows[0].count],
                    *y = &boards->rows[1].items[column / boards->rows[0].count];
    double width = box_extent(boards->layout.bounds).x / boards->rows[0].count;
    double slant =
        minimum(BREAK_LENGTH * spacing / width, MAX_BREAK_SLOPE) * spacing / square(COLUMN_STRETCH);
    dvec3 at = {x->centre, y->centre, along};
    at.x += random_between(&placer->random, -slant, slant);
    at.y += random_between(&placer->random, -slant, slant) * THROUGH_SLANT;
    TRY(su_try_add_site(placer, su_from_board_coords(&boards->layout, at)));
    if (boards->boards.count == placer->sites.count)
        return SUNDER_OK;
    return PUSH(placer->state->memory, &boards->boards, x->board + y->board * boards->rows[0].count);
}

// Gives a column its share of the sites, one from each equal part of its samples' weight.
static sunder_result add_column_sites(board_placer *boards, const key_value *order, uint32_t count)
{
    double weight = 0, passed = 0;
    for (uint32_t i = 0; i < count; i++)
        weight += boards->samples[order[i].value].weight;
    boards->owed += weight / boards->weight_per_site;
    uint32_t sites = (uint32_t)clamp(boards->owed + 0.5, 1, count);
    boards->owed -= sites;
    for (uint32_t site = 0, i = 0; site < sites && i < count; site++, i++) {
        double wanted = (site + random_between(&boards->placer->random, 0.1, 0.9)) * weight / sites;
        passed += boards->samples[order[i].value].weight;
        while (passed < wanted && i + 1 < count)
            passed += boards->samples[order[++i].value].weight;
        TRY(add_column_site(boards, (uint32_t)(order->key >> 32), boards->samples[order[i].value].along,
                            box_extent(boards->layout.bounds).z / sites));
    }
    return SUNDER_OK;
}

static bool is_made_of_boards(const board_layout *layout, uint32_t chunk_count)
{
    uint32_t seams = count_seams(layout);
    switch (layout->shape) {
    case BOARDS_PANEL:
        return seams || box_extent(layout->bounds).x > MAX_BOARD_WIDTH;
    case BOARDS_BLOCK:
        return seams >= MIN_BLOCK_SEAMS;
    case BOARDS_BARREL:
        return chunk_count >= MIN_STAVES && (seams + 1 >= MIN_STAVES || 2 * layout->radius > MAX_BOARD_WIDTH);
    default:
        return false;
    }
}

static bool are_boards_nailed(const board_layout *layout, const group_plan *plan)
{
    if (layout->shape == BOARDS_PANEL && box_extent(layout->bounds).z > MAX_NAILED_LENGTH)
        return false;
    return count_seams(layout) >= MIN_NAILED_SEAMS || plan->target_count < plan->material_target_count;
}

sunder_result su_place_board_sites(site_placer *placer)
{
    board_placer boards = {.placer = placer};
    group_plan *plan = placer->plan;
    TRY(su_find_board_layout(placer, &boards.layout));
    if (!is_made_of_boards(&boards.layout, plan->target_count))
        return SUNDER_OK;
    uint32_t count = SAMPLES_PER_LENGTH * (plan->target_count + 2);
    TRY(list_board_columns(&boards));
    TRY(sample_board_columns(&boards, count));
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && boards.order[end].key >> 32 == boards.order[first].key >> 32)
            end++;
        TRY(add_column_sites(&boards, boards.order + first, end - first));
    }
    plan->grain = plan->sites.grain = boards.layout.axes.normal;
    plan->sites.stretch = COLUMN_STRETCH;
    plan->has_columns = true;
    plan->boards = are_boards_nailed(&boards.layout, plan) ? boards.boards.items : NULL;
    return SUNDER_OK;
}
