// The snow's SIMD kernels, after Sumner, O'Brien and Hodgins, "Animating Sand, Mud, and Snow" (1999). They
// move displaced material to the nearest free cell; here a blur does that without a search.
#include "snow/kernels.h"

#include "base/simd.h"

#define SPLAT8(value) octet_splat(value)
#define LANE_NUMBERS OCTET(0, 1, 2, 3, 4, 5, 6, 7)

// A rim forms only on snow that is within this fraction of the print's depth below its edge, so that no snow
// is deposited in the track.
#define RIM_EDGE_BAND 0.03f

// The factor on the deposit weight of a cell below that band.
#define IN_TRACK_WEIGHT 1e-5f

KERNEL octet saturate8(octet v)
{
    return octet_min(octet_max(v, SPLAT8(0)), SPLAT8(1));
}

KERNEL void unpack(const transfer_job *job)
{
    const transfer_job args = *job;
    const snow_window window = *args.window;
    octet rest_level = SPLAT8(args.rest_level), fall = SPLAT8(args.fall), erosion = SPLAT8(args.fall / 2),
          step = SPLAT8(args.step);
    octet unit = SPLAT8(1.0f / 255), loosening = SPLAT8(-args.fall / args.rest_level);
    for (int32_t x = 0; x < args.part.width; x += 8) {
        const texel_run *run = args.runs + (size_t)x / 8 * args.stride, *end = run + args.part.height;
        for (size_t cell = cell_index(&window, args.part.x + x, args.part.y); run < end;
             run++, cell += (size_t)window.area.width) {
            octet level = octet_of_shorts(run->steps);
            octet compaction = octet_mul(octet_of_bytes(run->compactions), unit);
            if (args.fall > 0) {
                level = octet_max(octet_min(octet_add(level, fall), rest_level), octet_sub(level, erosion));
                compaction = octet_max(octet_add(compaction, loosening), SPLAT8(0));
            }
            octet_store(window.levels + cell, octet_mul(level, step));
            octet_store(window.compaction + cell, compaction);
        }
    }
}

KERNEL void pack(const transfer_job *job)
{
    const transfer_job args = *job;
    const snow_window window = *args.window;
    octet steps = SPLAT8(1 / args.step), half = SPLAT8(0.5f), max_steps = SPLAT8(UINT16_MAX),
          peak = SPLAT8(*args.peak);
    for (int32_t x = 0; x < args.part.width; x += 8) {
        texel_run *run = args.runs + (size_t)x / 8 * args.stride, *end = run + args.part.height;
        for (size_t cell = cell_index(&window, args.part.x + x, args.part.y); run < end;
             run++, cell += (size_t)window.area.width) {
            octet level = octet_min(octet_mul_add(octet_load(window.levels + cell), steps, half), max_steps);
            peak = octet_max(peak, level);
            octet_to_shorts(run->steps, level);
            octet_to_bytes(run->compactions,
                           octet_mul_add(octet_load(window.compaction + cell), SPLAT8(255), half));
        }
    }
    *args.peak = octet_max_lane(peak);
}

KERNEL octet height_over_planes(sunder_vec3 point, octet slopes_x, octet slopes_z)
{
    return octet_sub(SPLAT8(point.y),
                     octet_mul_add(slopes_x, SPLAT8(point.x), octet_mul(slopes_z, SPLAT8(point.z))));
}

KERNEL void lower_planes_to_points(const raster_job *job)
{
    sunder_vec3 back = {-job->sweep_offset.x, -job->sweep_offset.y, -job->sweep_offset.z};
    for (uint32_t i = 0; i < job->plane_count; i += 8) {
        octet x = octet_load(job->slopes_x + i), z = octet_load(job->slopes_z + i),
              lowest = SPLAT8(SNOW_INFINITY);
        for (uint32_t k = 0; k < job->point_count; k++)
            lowest = octet_min(lowest, height_over_planes(job->points[k], x, z));
        octet_store(job->heights + i,
                    octet_add(lowest, octet_min(height_over_planes(back, x, z), SPLAT8(0))));
    }
}

KERNEL void draw_planes(const raster_job *job)
{
    const raster_job args = *job;
    const snow_window window = *args.window;
    lower_planes_to_points(&args);
    for (int32_t y = args.part.y; y < rect_bottom(args.part); y += BLOCK_HEIGHT) {
        for (int32_t x = args.part.x; x < rect_right(args.part); x += BLOCK_WIDTH) {
            octet along_x = octet_add(SPLAT8((float)(x - args.x)), LANE_NUMBERS),
                  down = SPLAT8((float)(y - args.y));
            octet rows[BLOCK_HEIGHT] = {SPLAT8(-SNOW_INFINITY), SPLAT8(-SNOW_INFINITY),
                                        SPLAT8(-SNOW_INFINITY), SPLAT8(-SNOW_INFINITY)};
            for (uint32_t i = 0; i < args.plane_count; i++) {
                octet rise = SPLAT8(args.slopes_z[i]);
                octet height = octet_mul_add(SPLAT8(args.slopes_x[i]), along_x,
                                             octet_mul_add(rise, down, SPLAT8(args.heights[i])));
                UNROLLED
                for (int row = 0; row < BLOCK_HEIGHT; row++, height = octet_add(height, rise))
                    rows[row] = octet_max(rows[row], height);
            }
            UNROLLED
            for (int row = 0; row < BLOCK_HEIGHT; row++) {
                float *cells = window.ceiling + cell_index(&window, x, y + row);
                octet_store(cells, octet_min(octet_load(cells), rows[row]));
            }
        }
    }
}

// The lowest sphere over a cell lies downhill of the cell, where the sphere's slope along the capsule's axis
// equals the slope of that axis.
KERNEL void draw_capsule(const raster_job *job)
{
    const raster_job args = *job;
    const snow_window window = *args.window;
    bool descends = args.points[1].y < args.points[0].y;
    sunder_vec3 low = args.points[descends], high = args.points[!descends];
    float run_x = high.x - low.x, run_z = high.z - low.z, run = sqrtf(run_x * run_x + run_z * run_z);
    bool has_length = run > 1e-6f && high.y - low.y < 0.999f * args.wall_slope * run;
    float slope = has_length ? (high.y - low.y) / run : 0, wall_slope = args.wall_slope;
    octet axis_x = SPLAT8(has_length ? run_x / run : 1), axis_z = SPLAT8(has_length ? run_z / run : 0),
          end = SPLAT8(has_length ? run : 0);
    octet sphere_lag = SPLAT8(slope / sqrtf(1 + slope * slope));
    octet wall_lag = SPLAT8(slope / sqrtf(wall_slope * wall_slope - slope * slope));
    octet wall_start = SPLAT8(args.radius * wall_slope / sqrtf(1 + wall_slope * wall_slope)),
          squared = SPLAT8(args.radius * args.radius);
    for (int32_t y = args.part.y; y < rect_bottom(args.part); y++) {
        for (int32_t x = args.part.x; x < rect_right(args.part); x += 8) {
            octet dx = octet_add(SPLAT8((float)(x - args.x) - low.x), LANE_NUMBERS);
            octet dz = SPLAT8((float)(y - args.y) - low.z);
            octet along = octet_mul_add(dx, axis_x, octet_mul(dz, axis_z));
            octet lateral = octet_abs(octet_sub(octet_mul(dz, axis_x), octet_mul(dx, axis_z)));
            octet chord = octet_sqrt(octet_max(octet_sub(squared, octet_mul(lateral, lateral)), SPLAT8(0)));
            octet lag = octet_max(octet_mul(chord, sphere_lag), octet_mul(lateral, wall_lag));
            octet at = octet_min(octet_max(octet_sub(along, lag), SPLAT8(0)), end),
                  past = octet_sub(along, at);
            octet distance = octet_sqrt(octet_mul_add(past, past, octet_mul(lateral, lateral)));
            octet inside = octet_min(distance, wall_start);
            octet sag = octet_sqrt(octet_max(octet_sub(squared, octet_mul(inside, inside)), SPLAT8(0)));
            octet height = octet_mul_add(octet_sub(distance, inside), SPLAT8(wall_slope),
                                         octet_sub(octet_mul_add(at, SPLAT8(slope), SPLAT8(low.y)), sag));
            float *cells = window.ceiling + cell_index(&window, x, y);
            octet_store(cells, octet_min(octet_load(cells), height));
        }
    }
}

KERNEL void dig(const dig_job *job)
{
    const dig_job args = *job;
    const snow_window window = *args.window;
    octet volume = SPLAT8(0), deepest = SPLAT8(0), highest = SPLAT8(0), max_sunk = SPLAT8(0),
          depth = SPLAT8(args.depth);
    octet compaction_rate = SPLAT8(args.compaction / args.depth), step_gain = SPLAT8(1e4f),
          compacting = SPLAT8(args.compaction);
    // Each side of the dug rectangle is measured from the far side of the window, so that all are maxima.
    size_t width = (size_t)window.area.width, first_row = args.first / width;
    octet sides[4] = {SPLAT8(0), SPLAT8(0), SPLAT8(0), SPLAT8(0)}, column = LANE_NUMBERS,
          row = SPLAT8((float)first_row);
    octet wide = SPLAT8((float)width), tall = SPLAT8((float)window.area.height);
    for (size_t i = args.first, row_end = i + width; i < args.first + args.count; i += 8) {
        if (i == row_end) {
            row_end += width;
            column = LANE_NUMBERS;
            row = octet_add(row, SPLAT8(1));
        }
        octet ceiling = octet_max(octet_load(window.ceiling + i), SPLAT8(0)),
              before = octet_load(window.levels + i);
        octet level = octet_min(before, ceiling), dug = octet_sub(before, level);
        octet pressed = octet_min(octet_mul(dug, step_gain), SPLAT8(1));
        octet sunk = octet_mul(octet_sub(depth, level), pressed);
        octet is_dug = octet_min(octet_mul(octet_sub(dug, SPLAT8(args.noise)), SPLAT8(1e20f)), SPLAT8(1));
        octet extents[4] = {octet_sub(wide, column), octet_sub(tall, row), octet_add(column, SPLAT8(1)),
                            octet_add(row, SPLAT8(1))};
        UNROLLED
        for (int k = 0; k < 4; k++)
            sides[k] = octet_max(sides[k], octet_mul(extents[k], is_dug));
        column = octet_add(column, SPLAT8(8));
        octet fresh = octet_max(octet_sub(octet_min(before, depth), level), SPLAT8(0));
        octet displaced = octet_sub(dug, octet_mul(fresh, compacting));
        volume = octet_add(volume, displaced);
        highest = octet_max(highest, octet_mul(before, pressed));
        deepest = octet_max(deepest, dug);
        max_sunk = octet_max(max_sunk, sunk);
        octet_store(window.levels + i, level);
        octet_store(window.displaced + i, displaced);
        octet_store(window.compaction + i,
                    octet_max(octet_load(window.compaction + i), octet_mul(sunk, compaction_rate)));
    }
    rect dug = rect_from_edges(rect_right(window.area) - (int32_t)octet_max_lane(sides[0]),
                               rect_bottom(window.area) - (int32_t)octet_max_lane(sides[1]),
                               window.area.x + (int32_t)octet_max_lane(sides[2]),
                               window.area.y + (int32_t)octet_max_lane(sides[3]));
    *args.sums = (dig_sums){octet_sum(volume), octet_max_lane(deepest), octet_max_lane(highest),
                            args.depth - octet_max_lane(max_sunk), .dug = dug};
}

KERNEL void blur(const blur_job *job)
{
    const blur_job args = *job;
    const snow_window window = *args.window;
    int32_t width = window.area.width, end_row = args.first_row + args.row_count;
    for (int32_t cell = args.first_row * width; cell < end_row * width; cell += BLOCK) {
        octet sums[4] = {SPLAT8(0), SPLAT8(0), SPLAT8(0), SPLAT8(0)};
        for (int32_t tap = -args.radius; tap <= args.radius; tap++) {
            UNROLLED
            for (int i = 0; i < 4; i++)
                sums[i] = octet_mul_add(octet_load(window.displaced + cell + 8 * i - tap),
                                        SPLAT8(args.taps[0][tap]), sums[i]);
        }
        UNROLLED
        for (int i = 0; i < 4; i++)
            octet_store(window.scratch + cell + 8 * i, sums[i]);
    }
    for (int32_t y = 0; y < window.area.height; y += BLOCK_HEIGHT) {
        int32_t first = max_i32(y - args.radius, args.first_row);
        int32_t end = min_i32(y + BLOCK_HEIGHT + args.radius, end_row);
        for (int32_t x = 0; x < width; x += 8) {
            octet sums[BLOCK_HEIGHT] = {SPLAT8(0), SPLAT8(0), SPLAT8(0), SPLAT8(0)};
            for (int32_t source = first; source < end; source++) {
                octet value = octet_load(window.scratch + source * width + x);
                UNROLLED
                for (int i = 0; i < BLOCK_HEIGHT; i++)
                    sums[i] = octet_mul_add(value, SPLAT8(args.taps[1][y + i - source]), sums[i]);
            }
            UNROLLED
            for (int i = 0; i < BLOCK_HEIGHT; i++)
                octet_store(window.displaced + (y + i) * width + x, sums[i]);
        }
    }
}

KERNEL void measure_clumps(const dig_job *job)
{
    const dig_job args = *job;
    const snow_window window = *args.window;
    const clump_pattern pattern = *args.pattern;
    size_t cell = 0;
    for (int32_t y = window.area.y; y < rect_bottom(window.area); y++) {
        for (int32_t x = window.area.x; x < rect_right(window.area); x += 8, cell += 8) {
            octet heaped =
                octet_max(octet_sub(octet_load(window.levels + cell), SPLAT8(args.depth)), SPLAT8(0));
            octet top = octet_mul(octet_of_bytes(clump_heights_at(&pattern, x, y)), SPLAT8(pattern.unit));
            octet_store(args.clump_gaps + cell, octet_max(octet_sub(top, heaped), SPLAT8(0)));
        }
    }
}

// A weight grows with the room under the ceiling, so that a rim rises smoothly from the edge of its print.
KERNEL void weigh_deposit(const dig_job *job)
{
    const dig_job args = *job;
    const snow_window window = *args.window;
    float edge_level = (float)minimum(args.sums->highest, args.depth);
    float sunk = (float)maximum(edge_level - args.sums->lowest, RIM_EDGE_BAND * args.depth);
    octet room_scale = SPLAT8(2.5f / sunk), ramp = SPLAT8(1 / (RIM_EDGE_BAND * sunk)),
          band_start = SPLAT8(edge_level - RIM_EDGE_BAND * sunk);
    octet min_weight = SPLAT8(MIN_DEPOSIT_WEIGHT * args.sums->volume), total = SPLAT8(0),
          in_clumps = SPLAT8(0);
    for (size_t i = args.first; i < args.first + args.count; i += 8) {
        octet level = octet_load(window.levels + i);
        octet room = saturate8(octet_mul(octet_sub(octet_load(window.ceiling + i), level), room_scale));
        octet edge_factor = octet_min(
            octet_max(octet_mul(octet_sub(level, band_start), ramp), SPLAT8(IN_TRACK_WEIGHT)), SPLAT8(1));
        octet weight =
            octet_mul(octet_mul_add(octet_load(window.displaced + i), edge_factor, min_weight), room);
        total = octet_add(total, weight);
        if (args.clump_gaps)
            in_clumps = octet_mul_add(weight, octet_load(args.clump_gaps + i), in_clumps);
        octet_store(window.displaced + i, weight);
    }
    args.sums->weight = octet_sum(total) + args.pattern->rate * octet_sum(in_clumps);
}

KERNEL void deposit(const dig_job *job)
{
    const dig_job args = *job;
    const snow_window window = *args.window;
    octet total = SPLAT8(0), clump_rate = SPLAT8(args.pattern->rate);
    for (size_t i = args.first; i < args.first + args.count; i += 8) {
        octet level = octet_load(window.levels + i);
        octet room = octet_max(octet_sub(octet_load(window.ceiling + i), level), SPLAT8(0));
        octet rise = octet_mul(octet_load(window.displaced + i), SPLAT8(args.gain));
        if (args.clump_gaps)
            rise =
                octet_mul_add(saturate8(octet_mul(rise, clump_rate)), octet_load(args.clump_gaps + i), rise);
        rise = octet_min(rise, room);
        total = octet_add(total, rise);
        octet_store(window.levels + i, octet_add(level, rise));
    }
    args.sums->deposited = octet_sum(total);
}

KERNEL void find_steepest(const slump_job *job)
{
    const snow_window window = *job->window;
    size_t width = (size_t)window.area.width;
    octet along_x = SPLAT8(0), down = SPLAT8(0);
    for (size_t row = 0; row + width < texels_in(window.area); row += width) {
        for (size_t x = 0; x < width; x += 8) {
            // The last octet steps back, so as not to meet the next row.
            const float *cells = window.levels + row + x - (x + 8 == width);
            octet level = octet_load(cells);
            along_x = octet_max(along_x, octet_abs(octet_sub(level, octet_load(cells + 1))));
            down = octet_max(down, octet_abs(octet_sub(level, octet_load(cells + width))));
        }
    }
    *job->result = octet_max_lane(octet_max(along_x, down));
}

// Moves half of the excess height difference between each cell and the cell `offset` further on. Returns the
// largest flows. `scratch` holds the flows meanwhile.
KERNEL octet slump_along(const snow_window *window, size_t offset, float limit)
{
    size_t end = texels_in(window->area) - (size_t)window->area.width;
    octet max_flow = SPLAT8(0), steepest = SPLAT8(limit), half = SPLAT8(0.5f);
    for (size_t i = 0; i < end; i += 8) {
        octet near = octet_load(window->levels + i), far = octet_load(window->levels + i + offset);
        octet out = octet_min(octet_sub(octet_sub(near, far), steepest),
                              octet_sub(octet_load(window->ceiling + i + offset), far));
        octet in = octet_min(octet_sub(octet_sub(far, near), steepest),
                             octet_sub(octet_load(window->ceiling + i), near));
        octet open = octet_mul(
            octet_mul(octet_load(window->displaced + i), octet_load(window->displaced + i + offset)), half);
        octet flow = octet_mul(octet_sub(octet_max(out, SPLAT8(0)), octet_max(in, SPLAT8(0))), open);
        max_flow = octet_max(max_flow, octet_abs(flow));
        octet_store(window->scratch + i, flow);
    }
    for (size_t i = (size_t)window->area.width; i < end; i += 8)
        octet_store(window->levels + i, octet_add(octet_load(window->levels + i),
                                                  octet_sub(octet_load(window->scratch + i - offset),
                                                            octet_load(window->scratch + i))));
    return max_flow;
}

KERNEL void slump(const slump_job *job)
{
    const snow_window window = *job->window;
    size_t width = (size_t)window.area.width;
    float straight = job->talus, diagonal = job->talus * 1.41421356f;
    octet max_flow = slump_along(&window, 1, straight);
    max_flow = octet_max(max_flow, slump_along(&window, width, straight));
    max_flow = octet_max(max_flow, slump_along(&window, width + 1, diagonal));
    *job->result = octet_max_lane(octet_max(max_flow, slump_along(&window, width - 1, diagonal)));
}

KERNEL void write_maps(const map_job *job)
{
    const map_job args = *job;
    const snow_window window = *args.window;
    size_t width = (size_t)window.area.width;
    for (int32_t row = 0; row < args.part.height; row++) {
        for (int32_t next = 0; next < args.part.width; next += 8) {
            size_t x = (size_t)min_i32(next, args.part.width - 8), texel = (size_t)row * args.stride + x;
            size_t cell = cell_index(&window, args.part.x, args.part.y + row) + x;
            const float *levels = window.levels + cell;
            if (args.heights)
                octet_store(args.heights + texel,
                            octet_mul_add(octet_load(levels), SPLAT8(args.texel), SPLAT8(args.offset)));
            if (!args.normals)
                continue;
            octet along_x = octet_sub(octet_load(levels - 1), octet_load(levels + 1));
            octet down = octet_sub(octet_load(levels - width), octet_load(levels + width));
            octet size = octet_sqrt(octet_mul_add(along_x, along_x, octet_mul_add(down, down, SPLAT8(4))));
            octet unit = octet_div(SPLAT8(127), size);
            octet_to_signed_quads(args.normals + 4 * texel, octet_mul(along_x, unit), octet_add(unit, unit),
                                  octet_mul(down, unit),
                                  octet_mul(octet_load(window.compaction + cell), SPLAT8(127)));
        }
    }
}

DISPATCH(unpack, transfer_job)
DISPATCH(pack, transfer_job)
DISPATCH(draw_planes, raster_job)
DISPATCH(draw_capsule, raster_job)
DISPATCH(dig, dig_job)
DISPATCH(blur, blur_job)
DISPATCH(measure_clumps, dig_job)
DISPATCH(weigh_deposit, dig_job)
DISPATCH(deposit, dig_job)
DISPATCH(find_steepest, slump_job)
DISPATCH(slump, slump_job)
DISPATCH(write_maps, map_job)

const snow_kernels su_snow_kernels = {run_unpack,  run_pack,          run_draw_planes,    run_draw_capsule,
                                      run_dig,     run_blur,          run_measure_clumps, run_weigh_deposit,
                                      run_deposit, run_find_steepest, run_slump,          run_write_maps};
