// A stroke on a mesh. The texels near the deformer are lifted out of the atlas as pegs. Those that face one
// way share a flat window, in which the underside is drawn and snow is moved about, so that nothing knows of
// seams. Each peg then looks along its own normal.
#include "geometry/polygon.h"
#include "snow/stroke.h"

// The cosine of 60 degrees. No peg leans further from its window.
#define WINDOW_CONE 0.5
#define MOST_WINDOWS 12

// The underside is drawn this many times finer than the texels, since pegs fall between its cells.
#define FINENESS 2

// A peg takes the level of the slumped window once that has changed by this share of the talus.
#define SLUMPED 0.1f

// In texels: a peg that lies further from the mean ground of a cell is on another sheet.
#define SAME_SHEET 4

typedef struct peg_facing {
    const stroke *pass;
    sunder_surface *surface;
    sunder_snow *snow;
    dvec3 origin;
    matrix to_window; // Only turns.
    box ground;       // Holds its members, as the window sees them.
    window row;       // Has a cell for each member.
    window view;
    bool dips; // The deformer is below some of them, and the view has its crown.
    bool has_dug;
} peg_facing;

static sunder_result gather_panel(const peg_facing *work, const panel *face, box near)
{
    const sunder_surface *own = work->surface;
    sunder_snow *snow = work->snow;
    dvec3 corners[3];
    convex_polygon within;
    panel_corners(&own->coat, face, corners);
    polygon_from_triangle(&within, corners);
    su_clip_polygon_to_box(&within, near);
    rect area = {0};
    for (uint32_t i = 0; i < within.count; i++) {
        double weights[3];
        su_barycentric(corners, within.points[i], weights);
        dvec2 at = panel_texel(face, (dvec2){weights[1], weights[2]});
        area = rect_union(area, rect_grown((rect){texel_at(at.x), texel_at(at.y), 1, 1}, 3));
    }
    double texel = own->info.texel,
           covered = fabs(orient2d(face->texels[0], face->texels[1], face->texels[2]));
    for (scan walk = su_begin_scan(face, 1, face->has_gutter ? GUTTER : 0, area); su_scan_on(&walk);) {
        dvec3 point = point_in_triangle(corners, walk.weights.x, walk.weights.y);
        if (!box_contains(near, (box){point, point}))
            continue;
        TRY(map_reserve(&snow->memory, &snow->peg_places, 1));
        TRY(RESERVE(&snow->memory, &snow->pegs, 1u));
        uint32_t place =
            *map_at_or(&snow->peg_places, pair_key((uint32_t)walk.x, (uint32_t)walk.y), snow->pegs.count);
        if (place < snow->pegs.count && snow->pegs.items[place].gap <= walk.gap)
            continue;
        post blend = su_blend_posts(&own->coat, face, walk.nearest);
        double size = walk.gap > 0 ? 0 : length(panel_normal(&own->coat, face)) / (covered * square(texel));
        snow->pegs.count += place == snow->pegs.count;
        snow->pegs.items[place] = (peg){walk.x,
                                        walk.y,
                                        (float)walk.gap,
                                        (float)size * blend.cover,
                                        to_vec3(scale(sub(point, work->origin), 1 / texel)),
                                        blend.normal,
                                        blend.cover,
                                        false};
    }
    return SUNDER_OK;
}

static sunder_result gather_pegs(const peg_facing *work)
{
    const sunder_surface *own = work->surface;
    box touched = box_expand(work->pass->reach, peak_of(own));
    box_search search = search_boxes(&own->coat.tree, touched);
    work->snow->pegs.count = 0;
    if (!next_box(&search))
        return SUNDER_OK;
    double margin = work->pass->rim + 2 + HEADROOM * own->depth / minimum(own->talus, work->pass->skirt);
    box near =
        box_expand(work->pass->reach, maximum(peak_of(own), own->info.depth / 2 + margin * own->info.texel));
    TRY(map_reset(&work->snow->memory, &work->snow->peg_places, 0));
    for (search = search_boxes(&own->coat.tree, near); next_box(&search);)
        TRY(gather_panel(work, &own->coat.panels.items[search.item], near));
    return SUNDER_OK;
}

// The peg that is left whose snow is nearest to the deformer's middle, among those that it may reach.
static const peg *find_seed(const peg_facing *work)
{
    const sunder_surface *own = work->surface;
    const peg *seed = NULL;
    double least = DBL_MAX, peak = peak_of(own) / own->info.texel;
    dvec3 half = scale(box_extent(work->pass->reach), 0.5 / own->info.texel);
    for (const peg *next = work->snow->pegs.items; next < END_OF(work->snow->pegs); next++) {
        dvec3 point = to_dvec3(next->point),
              top = add_scaled(point, to_dvec3(next->normal), peak * next->cover);
        double distance = length_squared(add_scaled(point, to_dvec3(next->normal), own->depth));
        if (!next->done && distance < least &&
            boxes_overlap(box_including((box){point, point}, top), (box){negate(half), half})) {
            least = distance;
            seed = next;
        }
    }
    return seed;
}

static peg *member_at(const peg_facing *work, uint32_t index)
{
    return &work->snow->pegs.items[work->snow->members.items[index]];
}

// From here on the members' points and normals are as the window sees them.
static sunder_result choose_members(peg_facing *work, dvec3 up)
{
    sunder_snow *snow = work->snow;
    dvec3 across = axes_from_normal(up).u;
    work->to_window = matrix_transpose((matrix){across, up, cross(across, up)});
    work->ground = empty_box();
    snow->members.count = 0;
    for (uint32_t i = 0; i < snow->pegs.count; i++) {
        peg *own = &snow->pegs.items[i];
        if (own->done || dot(to_dvec3(own->normal), up) < WINDOW_CONE)
            continue;
        TRY(PUSH(&snow->memory, &snow->members, i));
        own->done = true;
        own->point = to_vec3(matrix_apply(&work->to_window, to_dvec3(own->point)));
        own->normal = to_vec3(matrix_apply(&work->to_window, to_dvec3(own->normal)));
        work->ground = box_including(work->ground, to_dvec3(own->point));
    }
    TRY(su_open_window(snow, &snow->cells[1],
                       (rect){0, 0, (int32_t)snow->members.count / BLOCK_HEIGHT + 1, 1}, &work->row));
    const tile_store *tiles = &work->surface->tiles;
    for (uint32_t i = 0; i < texels_in(work->row.area); i++) {
        const peg *own = i < snow->members.count ? member_at(work, i) : NULL;
        dvec2 stored =
            own ? su_read_texel(tiles, su_find_tile(tiles, own->x, own->y), own->x, own->y) : (dvec2){0, 0};
        work->row.levels[i] = work->row.spare[i] = (float)stored.x;
        work->row.packing[i] = (float)stored.y;
        work->row.ceiling[i] = own ? OPEN_SKY : 0;
    }
    return SUNDER_OK;
}

// The four cells around a point of a window, and their shares.
typedef struct stencil {
    size_t cells[4];
    float shares[4];
} stencil;

static stencil stencil_at(const window *view, float x, float z)
{
    int32_t column = texel_at(x), row = texel_at(z);
    size_t first = cell_of(view, column, row), width = (size_t)view->area.width;
    float right = x - (float)column, down = z - (float)row;
    return (stencil){{first, first + 1, first + width, first + width + 1},
                     {(1 - right) * (1 - down), right * (1 - down), (1 - right) * down, right * down}};
}

static float filtered(const stencil *at, const float *cells)
{
    float sum = 0;
    for (int i = 0; i < 4; i++)
        sum += cells[at->cells[i]] * at->shares[i];
    return sum;
}

static void scatter_to_cells(const stencil *at, float *cells, float value)
{
    for (int i = 0; i < 4; i++)
        cells[at->cells[i]] += value * at->shares[i];
}

// The level at which a peg's snow would meet the underside, if that is below `most`.
static float look_up(const peg_facing *work, const peg *own, float most, float highest)
{
    const window *fine = &work->view;
    dvec3 start = scale(to_dvec3(own->point), FINENESS),
          way = scale(to_dvec3(own->normal), FINENESS * own->cover * most);
    box passed = box_including((box){start, start}, add(start, way));
    rect inner = {fine->area.x, fine->area.y, fine->area.width - 1, fine->area.height - 1};
    if (passed.max.x < inner.x || passed.min.x > right_of(inner) || passed.max.z < inner.y ||
        passed.min.z > bottom_of(inner))
        return OPEN_SKY;
    if (passed.min.y > highest)
        return OPEN_SKY;
    int steps = 1 + (int)maximum(fabs(way.x), fabs(way.z));
    double earlier = 0;
    for (int step = 0; step <= steps; step++) {
        sunder_vec3 at = to_vec3(add_scaled(start, way, (double)step / steps));
        if (!rect_has(inner, texel_at(at.x), texel_at(at.z))) {
            earlier = OPEN_SKY;
            continue;
        }
        stencil around = stencil_at(fine, at.x, at.z);
        double room = filtered(&around, fine->ceiling) - at.y;
        if (room <= 0) {
            double share = step ? (step + room / (earlier - room)) / steps : 0;
            float buried = work->dips ? ((float)start.y - filtered(&around, fine->loose)) / FINENESS : 0;
            return start.y + way.y * share > highest
                       ? OPEN_SKY
                       : (float)maximum(share * most, spared(work->pass, buried));
        }
        earlier = room;
    }
    return OPEN_SKY;
}

static rect rect_over(box bounds, double factor)
{
    return rect_within((dvec2){bounds.min.x * factor, bounds.min.z * factor},
                       (dvec2){bounds.max.x * factor, bounds.max.z * factor});
}

static bool is_below_a_member(const peg_facing *work)
{
    const window *fine = &work->view;
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        sunder_vec3 point = member_at(work, i)->point;
        int32_t x = texel_at(FINENESS * point.x), y = texel_at(FINENESS * point.z);
        if (rect_has(fine->area, x, y) && fine->ceiling[cell_of(fine, x, y)] < FINENESS * (point.y - SHALLOW))
            return true;
    }
    return false;
}

// Without `swept`, it is that of the deformer where it ends up.
static sunder_result find_ceilings(peg_facing *work, bool swept)
{
    const stroke *pass = work->pass;
    const sunder_surface *own = work->surface;
    float most = (float)maximum(HEADROOM * own->depth, peak_of(own) / own->info.texel), highest;
    sweep motion = {.top = FINENESS * ((float)work->ground.max.y + most),
                    .hem = FINENESS * most / pass->skirt};
    matrix linear = matrix_scale(work->to_window, FINENESS / own->info.texel);
    TRY(su_place_mould(pass, (affine){linear, negate(matrix_apply(&linear, work->origin))}, &motion));
    motion.from = swept ? motion.from : motion.to;
    rect print =
        rect_shared(su_footprint(&motion, &highest), rect_over(box_expand(work->ground, most + 1), FINENESS));
    if (is_empty(print))
        print = (rect){0};
    TRY(su_open_window(work->snow, &work->snow->cells[0], rect_grown(print, 1), &work->view));
    su_draw_sweep(work->snow->kernels, &motion, &work->view, print);
    work->dips = is_below_a_member(work);
    if (work->dips)
        su_find_crown(pass, motion, &work->view, print);
    for (uint32_t i = 0; i < work->snow->members.count; i++)
        work->row.ceiling[i] = eased(pass, look_up(work, member_at(work, i), most, highest));
    return SUNDER_OK;
}

static sunder_result open_flat_window(peg_facing *work)
{
    TRY(su_open_window(work->snow, &work->snow->cells[0],
                       rect_grown(rect_over(work->ground, 1), work->pass->rim + 3), &work->view));
    size_t bytes = texels_in(work->view.area) * sizeof(float);
    memset(work->view.levels, 0, bytes);
    memset(work->view.ceiling, 0, bytes);
    memset(work->view.loose, 0, bytes);
    return SUNDER_OK;
}

static stencil stencil_of(const peg_facing *work, uint32_t member)
{
    return stencil_at(&work->view, member_at(work, member)->point.x, member_at(work, member)->point.z);
}

static double volume_of(const peg_facing *work, const float *heights)
{
    double sum = 0;
    for (uint32_t i = 0; i < work->snow->members.count; i++)
        sum += (double)heights[i] * member_at(work, i)->area;
    return sum;
}

static sunder_result dig_and_heap_coat(peg_facing *work)
{
    const snow_kernels *kernels = work->snow->kernels;
    const window *row = &work->row, *view = &work->view;
    dig_sums sums;
    digging job = {
        row, 0, texels_in(row->area), work->surface->depth, work->surface->substance.compaction, 0, &sums, 0};
    kernels->dig(&job);
    work->has_dug = sums.deepest >= work->surface->tiles.step;
    if (!work->has_dug || !work->pass->rim)
        return SUNDER_OK;
    TRY(open_flat_window(work));
    double volume = volume_of(work, row->loose), before = volume_of(work, row->levels);
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        stencil at = stencil_of(work, i);
        scatter_to_cells(&at, view->loose, row->loose[i] * member_at(work, i)->area);
    }
    su_spread_loose(work->pass, view, &work->to_window, BLOCK_HEIGHT / 2, view->area.height - BLOCK_HEIGHT);
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        stencil at = stencil_of(work, i);
        row->loose[i] = filtered(&at, view->loose);
    }
    double left = volume * (1 - job.compaction), goal = before + left;
    for (int round = 0; round < MOST_HEAPINGS && left > UNHEAPED * volume; round++) {
        kernels->weigh(&job);
        double weight = volume_of(work, row->loose);
        job.gain = weight > 0 ? clamp_to_float(left / weight) : 0;
        kernels->heap(&job);
        left = goal - volume_of(work, row->levels);
    }
    return SUNDER_OK;
}

// Where a ledge hides one sheet behind another, nothing may flow. `loose` comes with each cell's area.
static void close_ledges(const peg_facing *work)
{
    const window *view = &work->view;
    memset(view->spare, 0, texels_in(view->area) * sizeof *view->spare);
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        stencil at = stencil_of(work, i);
        scatter_to_cells(&at, view->spare, member_at(work, i)->point.y * member_at(work, i)->area);
    }
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        const peg *own = member_at(work, i);
        stencil at = stencil_of(work, i);
        for (int k = 0; k < 4 && own->area > 0; k++) {
            float *area = &view->loose[at.cells[k]];
            *area = fabsf(own->point.y * *area - view->spare[at.cells[k]]) > SAME_SHEET * *area ? 0 : *area;
        }
    }
}

// Afterwards `packing` holds a copy of the window's levels, and `loose` is 1 where it has any.
static sunder_result flatten_levels(peg_facing *work)
{
    const window *row = &work->row, *view = &work->view;
    TRY(open_flat_window(work));
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        stencil at = stencil_of(work, i);
        float area = member_at(work, i)->area;
        scatter_to_cells(&at, view->levels, row->levels[i] * area);
        scatter_to_cells(&at, view->ceiling,
                         (float)minimum(row->ceiling[i], row->levels[i] + work->surface->depth) * area);
        scatter_to_cells(&at, view->loose, area);
    }
    close_ledges(work);
    for (size_t i = 0; i < texels_in(view->area); i++) {
        float unit = view->loose[i] > 1e-6f ? 1 / view->loose[i] : 0;
        view->packing[i] = view->levels[i] *= unit;
        view->ceiling[i] *= unit;
        view->loose[i] = unit > 0 ? 1.0f : 0.0f;
    }
    return SUNDER_OK;
}

static sunder_result hold_members(const peg_facing *work, float height, bool held)
{
    for (uint32_t i = 0; is_loose(work->surface) && i < work->snow->members.count; i++) {
        const peg *own = member_at(work, i);
        if (work->row.ceiling[i] < height)
            TRY(su_hold_texel(&work->surface->tiles, &work->snow->undo, own->x, own->y, held));
    }
    return SUNDER_OK;
}

static sunder_result settle_coat(peg_facing *work)
{
    const window *row = &work->row, *view = &work->view;
    TRY(work->pass->kind == STROKE_PRESS ? find_ceilings(work, false) : SUNDER_OK);
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        const peg *own = member_at(work, i);
        if (is_loose(work->surface) &&
            is_held(su_find_tile(&work->surface->tiles, own->x, own->y), own->x, own->y))
            row->ceiling[i] = row->levels[i];
        else if (work->pass->kind == STROKE_LEAVE)
            row->ceiling[i] = OPEN_SKY;
    }
    TRY(flatten_levels(work));
    if (!su_let_slump(work->surface, view))
        return SUNDER_OK;
    double gained = 0, weight = 0;
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        stencil at = stencil_of(work, i);
        float open = filtered(&at, view->loose), level = filtered(&at, view->levels);
        float share = open > 0.1f ? (float)minimum(fabsf(level - filtered(&at, view->packing)) /
                                                       (SLUMPED * work->surface->talus),
                                                   1)
                                  : 0;
        float change = share > 0
                           ? share * ((float)minimum(level / open, maximum(row->ceiling[i], row->levels[i])) -
                                      row->levels[i])
                           : 0;
        row->levels[i] += change;
        row->loose[i] = share;
        gained += change * member_at(work, i)->area;
        weight += share * member_at(work, i)->area;
    }
    // Filtering must neither make nor lose any.
    for (uint32_t i = 0; weight > 0 && i < work->snow->members.count; i++)
        row->levels[i] = (float)maximum(row->levels[i] - row->loose[i] * gained / weight, 0);
    return SUNDER_OK;
}

static sunder_result keep_members(const peg_facing *work)
{
    tile_store *tiles = &work->surface->tiles;
    matrix back = matrix_scale(matrix_transpose(work->to_window), work->surface->info.texel);
    tile *last = NULL;
    for (uint32_t i = 0; i < work->snow->members.count; i++) {
        const peg *own = member_at(work, i);
        if (fabsf(work->row.levels[i] - work->row.spare[i]) < tiles->step / 2)
            continue;
        if (!tile_has(last, own->x, own->y))
            TRY(ALLOCATED(last = su_touch_tile(tiles, &work->snow->undo, own->x, own->y)));
        su_write_texel(tiles, last, own->x, own->y, (dvec2){work->row.levels[i], work->row.packing[i]});
        last->marked =
            box_including(last->marked, add(work->origin, matrix_apply(&back, to_dvec3(own->point))));
    }
    return SUNDER_OK;
}

static sunder_result press_members(peg_facing *work)
{
    const stroke *pass = work->pass;
    matrix back = matrix_transpose(work->to_window);
    TRY(find_ceilings(work, true));
    for (uint32_t i = 0; pass->sums && i < work->snow->members.count; i++) {
        const peg *own = member_at(work, i);
        su_bear(pass, work->surface, work->row.levels[i], work->row.ceiling[i], own->area,
                add_scaled(sub(work->origin, pass->ends[1].position),
                           matrix_apply(&back, to_dvec3(own->point)), work->surface->info.texel),
                matrix_apply(&back, to_dvec3(own->normal)));
    }
    if (pass->kind == STROKE_PROBE)
        return SUNDER_OK;
    TRY(hold_members(work, letting_go_height(work->surface), false));
    if (pass->kind == STROKE_LET_GO)
        return SUNDER_OK;
    TRY(pass->kind == STROKE_PRESS ? dig_and_heap_coat(work) : SUNDER_OK);
    TRY(is_loose(work->surface) || (work->has_dug && work->surface->talus < OPEN_SKY) ? settle_coat(work)
                                                                                      : SUNDER_OK);
    TRY(keep_members(work));
    return hold_members(work, work->surface->depth, true);
}

sunder_result su_press_coat(const stroke *pass)
{
    sunder_surface *own = pass->surface;
    peg_facing work = {pass, own, own->snow, .origin = box_centre(pass->reach)};
    TRY(gather_pegs(&work));
    const peg *seed;
    for (int round = 0; round < MOST_WINDOWS && own->snow->pegs.count && (seed = find_seed(&work)); round++) {
        dvec3 up = normalize(to_dvec3(seed->normal)),
              ground = add_scaled(work.origin, to_dvec3(seed->point), own->info.texel);
        double height =
            minimum(dot(pass->ends[0].position, up), dot(pass->ends[1].position, up)) - dot(ground, up);
        TRY(choose_members(&work, up));
        TRY(is_traced(pass, height - own->info.depth) ? press_members(&work) : SUNDER_OK);
    }
    return SUNDER_OK;
}
