// Digging and slumping follow Sumner, O'Brien and Hodgins, "Animating Sand, Mud, and Snow" (1999). They move
// what is dug to the nearest free cell; a blur does that here, and needs no search.
#include "snow/kernels.h"

#include "base/simd.h"

#define ALL(value) octet_spread(value)
#define LANE_NUMBERS OCTET(0, 1, 2, 3, 4, 5, 6, 7)

// A rim lies only on snow within this share of the highest that was dug, so that none falls into the track.
#define SHOULDER 0.03f

// A cell below the shoulder has this share of a claim.
#define LEAST_CLAIM 1e-5f

KERNEL octet within_unit(octet v)
{
    return octet_min(octet_max(v, ALL(0)), ALL(1));
}

KERNEL void unpack(const transfer *job)
{
    const transfer own = *job;
    const window view = *own.view;
    octet full = ALL(own.full), fall = ALL(own.fall), wear = ALL(own.fall / 2), step = ALL(own.step);
    octet unit = ALL(1.0f / 255), cover = ALL(-own.fall / own.full);
    for (int32_t x = 0; x < own.part.width; x += 8) {
        const texel_run *run = own.runs + (size_t)x / 8 * own.stride, *end = run + own.part.height;
        for (size_t cell = cell_of(&view, own.part.x + x, own.part.y); run < end;
             run++, cell += (size_t)view.area.width) {
            octet level = octet_of_shorts(run->steps);
            octet packing = octet_mul(octet_of_bytes(run->packs), unit);
            if (own.fall > 0) {
                level = octet_max(octet_min(octet_add(level, fall), full), octet_sub(level, wear));
                packing = octet_max(octet_add(packing, cover), ALL(0));
            }
            octet_store(view.levels + cell, octet_mul(level, step));
            octet_store(view.packing + cell, packing);
        }
    }
}

KERNEL void pack(const transfer *job)
{
    const transfer own = *job;
    const window view = *own.view;
    octet steps = ALL(1 / own.step), half = ALL(0.5f), most = ALL(UINT16_MAX), peak = ALL(*own.peak);
    for (int32_t x = 0; x < own.part.width; x += 8) {
        texel_run *run = own.runs + (size_t)x / 8 * own.stride, *end = run + own.part.height;
        for (size_t cell = cell_of(&view, own.part.x + x, own.part.y); run < end;
             run++, cell += (size_t)view.area.width) {
            octet level = octet_min(octet_mul_add(octet_load(view.levels + cell), steps, half), most);
            peak = octet_max(peak, level);
            octet_to_shorts(run->steps, level);
            octet_to_bytes(run->packs, octet_mul_add(octet_load(view.packing + cell), ALL(255), half));
        }
    }
    *own.peak = octet_most(peak);
}

KERNEL octet height_over_planes(sunder_vec3 point, octet slopes_x, octet slopes_z)
{
    return octet_sub(ALL(point.y), octet_mul_add(slopes_x, ALL(point.x), octet_mul(slopes_z, ALL(point.z))));
}

KERNEL void drop_planes(const impression *job)
{
    sunder_vec3 back = {-job->sweep.x, -job->sweep.y, -job->sweep.z};
    for (uint32_t i = 0; i < job->plane_count; i += 8) {
        octet x = octet_load(job->slopes_x + i), z = octet_load(job->slopes_z + i), lowest = ALL(OPEN_SKY);
        for (uint32_t k = 0; k < job->point_count; k++)
            lowest = octet_min(lowest, height_over_planes(job->points[k], x, z));
        octet_store(job->heights + i, octet_add(lowest, octet_min(height_over_planes(back, x, z), ALL(0))));
    }
}

KERNEL void draw_planes(const impression *job)
{
    const impression own = *job;
    const window view = *own.view;
    drop_planes(&own);
    for (int32_t y = own.part.y; y < bottom_of(own.part); y += BLOCK_HEIGHT) {
        for (int32_t x = own.part.x; x < right_of(own.part); x += BLOCK_WIDTH) {
            octet across = octet_add(ALL((float)(x - own.x)), LANE_NUMBERS), down = ALL((float)(y - own.y));
            octet rows[BLOCK_HEIGHT] = {ALL(-OPEN_SKY), ALL(-OPEN_SKY), ALL(-OPEN_SKY), ALL(-OPEN_SKY)};
            for (uint32_t i = 0; i < own.plane_count; i++) {
                octet rise = ALL(own.slopes_z[i]);
                octet height = octet_mul_add(ALL(own.slopes_x[i]), across,
                                             octet_mul_add(rise, down, ALL(own.heights[i])));
                UNROLLED
                for (int row = 0; row < BLOCK_HEIGHT; row++, height = octet_add(height, rise))
                    rows[row] = octet_max(rows[row], height);
            }
            UNROLLED
            for (int row = 0; row < BLOCK_HEIGHT; row++) {
                float *cells = view.ceiling + cell_of(&view, x, y + row);
                octet_store(cells, octet_min(octet_load(cells), rows[row]));
            }
        }
    }
}

// The lowest ball over a cell lies downhill of it, where the ball's own slope along the rod equals the rod's.
KERNEL void draw_rod(const impression *job)
{
    const impression own = *job;
    const window view = *own.view;
    bool falls = own.points[1].y < own.points[0].y;
    sunder_vec3 low = own.points[falls], high = own.points[!falls];
    float run_x = high.x - low.x, run_z = high.z - low.z, run = sqrtf(run_x * run_x + run_z * run_z);
    bool lies = run > 1e-6f && high.y - low.y < 0.999f * own.skirt * run;
    float slope = lies ? (high.y - low.y) / run : 0, skirt = own.skirt;
    octet way_x = ALL(lies ? run_x / run : 1), way_z = ALL(lies ? run_z / run : 0), end = ALL(lies ? run : 0);
    octet on_ball = ALL(slope / sqrtf(1 + slope * slope));
    octet on_skirt = ALL(slope / sqrtf(skirt * skirt - slope * slope));
    octet hem = ALL(own.radius * skirt / sqrtf(1 + skirt * skirt)), squared = ALL(own.radius * own.radius);
    for (int32_t y = own.part.y; y < bottom_of(own.part); y++) {
        for (int32_t x = own.part.x; x < right_of(own.part); x += 8) {
            octet dx = octet_add(ALL((float)(x - own.x) - low.x), LANE_NUMBERS);
            octet dz = ALL((float)(y - own.y) - low.z);
            octet along = octet_mul_add(dx, way_x, octet_mul(dz, way_z));
            octet aside = octet_size(octet_sub(octet_mul(dz, way_x), octet_mul(dx, way_z)));
            octet chord = octet_root(octet_max(octet_sub(squared, octet_mul(aside, aside)), ALL(0)));
            octet lag = octet_max(octet_mul(chord, on_ball), octet_mul(aside, on_skirt));
            octet at = octet_min(octet_max(octet_sub(along, lag), ALL(0)), end), past = octet_sub(along, at);
            octet out = octet_root(octet_mul_add(past, past, octet_mul(aside, aside)));
            octet in = octet_min(out, hem);
            octet sag = octet_root(octet_max(octet_sub(squared, octet_mul(in, in)), ALL(0)));
            octet height = octet_mul_add(octet_sub(out, in), ALL(skirt),
                                         octet_sub(octet_mul_add(at, ALL(slope), ALL(low.y)), sag));
            float *cells = view.ceiling + cell_of(&view, x, y);
            octet_store(cells, octet_min(octet_load(cells), height));
        }
    }
}

KERNEL void dig(const digging *job)
{
    const digging own = *job;
    const window view = *own.view;
    octet volume = ALL(0), deepest = ALL(0), highest = ALL(0), most_sunk = ALL(0), depth = ALL(own.depth);
    octet firming = ALL(own.compaction / own.depth), sharply = ALL(1e4f);
    // Each side of the dug rectangle is measured from the far side of the window, so that all are maxima.
    size_t width = (size_t)view.area.width, first_row = own.first / width;
    octet sides[4] = {ALL(0), ALL(0), ALL(0), ALL(0)}, column = LANE_NUMBERS, row = ALL((float)first_row);
    octet wide = ALL((float)width), tall = ALL((float)view.area.height);
    for (size_t i = own.first, row_end = i + width; i < own.first + own.count; i += 8) {
        if (i == row_end) {
            row_end += width;
            column = LANE_NUMBERS;
            row = octet_add(row, ALL(1));
        }
        octet ceiling = octet_max(octet_load(view.ceiling + i), ALL(0)), before = octet_load(view.levels + i);
        octet level = octet_min(before, ceiling), dug = octet_sub(before, level);
        octet pressed = octet_min(octet_mul(dug, sharply), ALL(1));
        octet sunk = octet_mul(octet_sub(depth, level), pressed);
        octet counts = octet_min(octet_mul(octet_sub(dug, ALL(own.noise)), ALL(1e20f)), ALL(1));
        octet reaches[4] = {octet_sub(wide, column), octet_sub(tall, row), octet_add(column, ALL(1)),
                            octet_add(row, ALL(1))};
        UNROLLED
        for (int k = 0; k < 4; k++)
            sides[k] = octet_max(sides[k], octet_mul(reaches[k], counts));
        column = octet_add(column, ALL(8));
        volume = octet_add(volume, dug);
        highest = octet_max(highest, octet_mul(before, pressed));
        deepest = octet_max(deepest, dug);
        most_sunk = octet_max(most_sunk, sunk);
        octet_store(view.levels + i, level);
        octet_store(view.loose + i, dug);
        octet_store(view.packing + i, octet_max(octet_load(view.packing + i), octet_mul(sunk, firming)));
    }
    *own.sums = (dig_sums){octet_sum(volume),
                           octet_most(deepest),
                           octet_most(highest),
                           own.depth - octet_most(most_sunk),
                           0,
                           0,
                           rect_between(right_of(view.area) - (int32_t)octet_most(sides[0]),
                                        bottom_of(view.area) - (int32_t)octet_most(sides[1]),
                                        view.area.x + (int32_t)octet_most(sides[2]),
                                        view.area.y + (int32_t)octet_most(sides[3]))};
}

KERNEL void blur(const blurring *job)
{
    const blurring own = *job;
    const window view = *own.view;
    int32_t width = view.area.width, end_row = own.first_row + own.row_count;
    for (int32_t cell = own.first_row * width; cell < end_row * width; cell += BLOCK) {
        octet sums[4] = {ALL(0), ALL(0), ALL(0), ALL(0)};
        for (int32_t tap = -own.radius; tap <= own.radius; tap++) {
            UNROLLED
            for (int i = 0; i < 4; i++)
                sums[i] = octet_mul_add(octet_load(view.loose + cell + 8 * i - tap), ALL(own.taps[0][tap]),
                                        sums[i]);
        }
        UNROLLED
        for (int i = 0; i < 4; i++)
            octet_store(view.spare + cell + 8 * i, sums[i]);
    }
    for (int32_t y = 0; y < view.area.height; y += BLOCK_HEIGHT) {
        int32_t first = most_of(y - own.radius, own.first_row);
        int32_t end = least_of(y + BLOCK_HEIGHT + own.radius, end_row);
        for (int32_t x = 0; x < width; x += 8) {
            octet sums[BLOCK_HEIGHT] = {ALL(0), ALL(0), ALL(0), ALL(0)};
            for (int32_t source = first; source < end; source++) {
                octet value = octet_load(view.spare + source * width + x);
                UNROLLED
                for (int i = 0; i < BLOCK_HEIGHT; i++)
                    sums[i] = octet_mul_add(value, ALL(own.taps[1][y + i - source]), sums[i]);
            }
            UNROLLED
            for (int i = 0; i < BLOCK_HEIGHT; i++)
                octet_store(view.loose + (y + i) * width + x, sums[i]);
        }
    }
}

// A claim grows with the room under the ceiling, so a rim rises smoothly from the edge of its print.
KERNEL void weigh(const digging *job)
{
    const digging own = *job;
    const window view = *own.view;
    float shoulder = (float)minimum(own.sums->highest, own.depth);
    float sunk = (float)maximum(shoulder - own.sums->lowest, SHOULDER * own.depth);
    octet roominess = ALL(2.5f / sunk), ramp = ALL(1 / (SHOULDER * sunk)),
          foot = ALL(shoulder - SHOULDER * sunk);
    octet least = ALL(LAST_RESORT * own.sums->volume), total = ALL(0);
    for (size_t i = own.first; i < own.first + own.count; i += 8) {
        octet level = octet_load(view.levels + i);
        octet room = within_unit(octet_mul(octet_sub(octet_load(view.ceiling + i), level), roominess));
        octet high = octet_min(octet_max(octet_mul(octet_sub(level, foot), ramp), ALL(LEAST_CLAIM)), ALL(1));
        octet claim = octet_mul(octet_mul_add(octet_load(view.loose + i), high, least), room);
        total = octet_add(total, claim);
        octet_store(view.loose + i, claim);
    }
    own.sums->weight = octet_sum(total);
}

KERNEL void heap(const digging *job)
{
    const digging own = *job;
    const window view = *own.view;
    octet total = ALL(0);
    for (size_t i = own.first; i < own.first + own.count; i += 8) {
        octet level = octet_load(view.levels + i);
        octet room = octet_max(octet_sub(octet_load(view.ceiling + i), level), ALL(0));
        octet rise = octet_min(octet_mul(octet_load(view.loose + i), ALL(own.gain)), room);
        total = octet_add(total, rise);
        octet_store(view.levels + i, octet_add(level, rise));
    }
    own.sums->heaped = octet_sum(total);
}

KERNEL void find_steepest(const slumping *job)
{
    const window view = *job->view;
    size_t width = (size_t)view.area.width;
    octet across = ALL(0), down = ALL(0);
    for (size_t row = 0; row + width < texels_in(view.area); row += width) {
        for (size_t x = 0; x < width; x += 8) {
            // The last octet steps back, so as not to meet the next row.
            const float *cells = view.levels + row + x - (x + 8 == width);
            octet level = octet_load(cells);
            across = octet_max(across, octet_size(octet_sub(level, octet_load(cells + 1))));
            down = octet_max(down, octet_size(octet_sub(level, octet_load(cells + width))));
        }
    }
    *job->most = octet_most(octet_max(across, down));
}

// Between each cell and the one `offset` on, half of what is too steep flows. `spare` holds the flows.
KERNEL octet slump_along(const window *view, size_t offset, float limit)
{
    size_t end = texels_in(view->area) - (size_t)view->area.width;
    octet most = ALL(0), steepest = ALL(limit), half = ALL(0.5f);
    for (size_t i = 0; i < end; i += 8) {
        octet near = octet_load(view->levels + i), far = octet_load(view->levels + i + offset);
        octet out = octet_min(octet_sub(octet_sub(near, far), steepest),
                              octet_sub(octet_load(view->ceiling + i + offset), far));
        octet in = octet_min(octet_sub(octet_sub(far, near), steepest),
                             octet_sub(octet_load(view->ceiling + i), near));
        octet open =
            octet_mul(octet_mul(octet_load(view->loose + i), octet_load(view->loose + i + offset)), half);
        octet flow = octet_mul(octet_sub(octet_max(out, ALL(0)), octet_max(in, ALL(0))), open);
        most = octet_max(most, octet_size(flow));
        octet_store(view->spare + i, flow);
    }
    for (size_t i = (size_t)view->area.width; i < end; i += 8)
        octet_store(view->levels + i,
                    octet_add(octet_load(view->levels + i),
                              octet_sub(octet_load(view->spare + i - offset), octet_load(view->spare + i))));
    return most;
}

KERNEL void slump(const slumping *job)
{
    const window view = *job->view;
    size_t width = (size_t)view.area.width;
    float straight = job->talus, slanted = job->talus * 1.41421356f;
    octet most = slump_along(&view, 1, straight);
    most = octet_max(most, slump_along(&view, width, straight));
    most = octet_max(most, slump_along(&view, width + 1, slanted));
    *job->most = octet_most(octet_max(most, slump_along(&view, width - 1, slanted)));
}

KERNEL void shade(const shading *job)
{
    const shading own = *job;
    const window view = *own.view;
    size_t width = (size_t)view.area.width;
    for (int32_t row = 0; row < own.part.height; row++) {
        for (int32_t next = 0; next < own.part.width; next += 8) {
            size_t x = (size_t)least_of(next, own.part.width - 8), texel = (size_t)row * own.stride + x;
            size_t cell = cell_of(&view, own.part.x, own.part.y + row) + x;
            const float *levels = view.levels + cell;
            if (own.heights)
                octet_store(own.heights + texel,
                            octet_mul_add(octet_load(levels), ALL(own.texel), ALL(own.offset)));
            if (!own.normals)
                continue;
            octet across = octet_sub(octet_load(levels - 1), octet_load(levels + 1));
            octet down = octet_sub(octet_load(levels - width), octet_load(levels + width));
            octet size = octet_root(octet_mul_add(across, across, octet_mul_add(down, down, ALL(4))));
            octet unit = octet_div(ALL(127), size);
            octet_to_signed_quads(own.normals + 4 * texel, octet_mul(across, unit), octet_add(unit, unit),
                                  octet_mul(down, unit),
                                  octet_mul(octet_load(view.packing + cell), ALL(127)));
        }
    }
}

DISPATCH(unpack, transfer)
DISPATCH(pack, transfer)
DISPATCH(draw_planes, impression)
DISPATCH(draw_rod, impression)
DISPATCH(dig, digging)
DISPATCH(blur, blurring)
DISPATCH(weigh, digging)
DISPATCH(heap, digging)
DISPATCH(find_steepest, slumping)
DISPATCH(slump, slumping)
DISPATCH(shade, shading)

const snow_kernels su_snow_kernels = {run_unpack,        run_pack,  run_draw_planes, run_draw_rod,
                                      run_dig,           run_blur,  run_weigh,       run_heap,
                                      run_find_steepest, run_slump, run_shade};
