// Traces the borders between the regions of a picture, and straightens their stairs by the method of
// Douglas and Peucker. Borders run along the pixels' edges, from corner to corner.
#include "fracture/patterns.h"

enum {
    // A smaller picture is taken pixel for pixel.
    LEAST_SMOOTHED = 64,
    // A longer border is straightened in parts, which bounds the work.
    LONGEST_PATH = 4096
};

// Right, down, left and up.
static const int STEP_X[4] = {1, 0, -1, 0}, STEP_Y[4] = {0, 1, 0, -1};

typedef struct tracing {
    laid_stencil *laid;
    uint32_t width, height;
    uint8_t *ways; // For each corner, a bit for each border that leaves it and is not yet traced.
    dvec2_array path;
    index_array ends;
} tracing;

enum {
    ALL_WAYS = 15,
    MEETING = 16 // Borders end at this corner.
};

// Each pixel of a line goes to the nearest region.
static sunder_result fill_lines(laid_stencil *laid)
{
    uint32_t width = laid->given->width, height = laid->given->height, *queue, queued = 0;
    uint32_t *regions = laid->regions =
        su_copy(laid->memory, laid->given->regions, width * height, sizeof *regions);
    TRY(ALLOCATED(regions));
    TRY(ALLOCATE(laid->memory, queue, width * height));
    for (uint32_t i = 0; i < width * height; i++)
        if (regions[i] != NONE)
            queue[queued++] = i;
    for (uint32_t next = 0; next < queued && queued < width * height; next++) {
        for (int way = 0; way < 4; way++) {
            uint32_t x = queue[next] % width + (uint32_t)STEP_X[way],
                     y = queue[next] / width + (uint32_t)STEP_Y[way];
            if (x < width && y < height && regions[y * width + x] == NONE) {
                regions[y * width + x] = regions[queue[next]];
                queue[queued++] = y * width + x;
            }
        }
    }
    su_free(laid->memory, queue);
    return SUNDER_OK;
}

static sunder_result find_ways(tracing *trace)
{
    uint32_t width = trace->width, row = width + 1, count = row * (trace->height + 1);
    TRY(ALLOCATE_ZERO(trace->laid->memory, trace->ways, count));
    for (uint32_t y = 0; y < trace->height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            const uint32_t *pixel = &trace->laid->regions[y * width + x];
            uint8_t *corner = &trace->ways[y * row + x];
            if (y > 0 && *pixel != *(pixel - width)) {
                corner[0] |= 1;
                corner[1] |= 4;
            }
            if (x > 0 && *pixel != pixel[-1]) {
                corner[0] |= 2;
                corner[row] |= 8;
            }
        }
    }
    for (uint8_t *ways = trace->ways; ways < trace->ways + count; ways++)
        if (*ways && (*ways & 1) + (*ways >> 1 & 1) + (*ways >> 2 & 1) + (*ways >> 3) != 2)
            *ways |= MEETING;
    return SUNDER_OK;
}

// The point between two others of the path that is farthest from their line, if it is beyond the slack.
static uint32_t farthest_between(const tracing *trace, uint32_t first, uint32_t last)
{
    const dvec2 *path = trace->path.items, a = path[first], b = path[last];
    double span = square(b.x - a.x) + square(b.y - a.y), most = square(trace->laid->slack);
    uint32_t farthest = NONE;
    for (uint32_t i = first + 1; i < last; i++) {
        double gap = span > 0 ? square(orient2d(a, b, path[i])) / span
                              : square(path[i].x - a.x) + square(path[i].y - a.y);
        if (gap > most) {
            most = gap;
            farthest = i;
        }
    }
    return farthest;
}

static dvec2 in_metres(const tracing *trace, uint32_t index)
{
    dvec2 corner = trace->path.items[index], size = trace->laid->size;
    return (dvec2){size.x * corner.x / trace->width, size.y * (1 - corner.y / trace->height)};
}

static sunder_result straighten(tracing *trace)
{
    laid_stencil *laid = trace->laid;
    TRY(PUSH(laid->memory, &trace->ends, trace->path.count - 1));
    for (uint32_t first = 0; trace->ends.count;) {
        uint32_t last = trace->ends.items[trace->ends.count - 1], bend = farthest_between(trace, first, last);
        if (bend != NONE) {
            TRY(PUSH(laid->memory, &trace->ends, bend));
            continue;
        }
        TRY(PUSH(laid->memory, &laid->seams, (seam){in_metres(trace, first), in_metres(trace, last)}));
        first = last;
        trace->ends.count--;
    }
    return SUNDER_OK;
}

static sunder_result follow_region_border(tracing *trace, uint32_t x, uint32_t y)
{
    trace->path.count = 0;
    for (;;) {
        uint8_t *ways = &trace->ways[y * (trace->width + 1) + x];
        TRY(PUSH(trace->laid->memory, &trace->path, (dvec2){x, y}));
        if (!(*ways & ALL_WAYS) || (trace->path.count > 1 && *ways & MEETING) ||
            trace->path.count == LONGEST_PATH) {
            *ways |= MEETING;
            return straighten(trace);
        }
        int way = 0;
        while (!(*ways >> way & 1))
            way++;
        *ways ^= (uint8_t)(1 << way);
        x += (uint32_t)STEP_X[way];
        y += (uint32_t)STEP_Y[way];
        trace->ways[y * (trace->width + 1) + x] ^= (uint8_t)(1 << (way ^ 2));
    }
}

sunder_result su_trace_picture(laid_stencil *laid)
{
    tracing trace = {laid, laid->given->width, .height = laid->given->height};
    laid->slack = max_u32(trace.width, trace.height) >= LEAST_SMOOTHED;
    TRY(fill_lines(laid));
    TRY(find_ways(&trace));
    // What is left after the borders with ends is closed loops.
    for (int loops = 0; loops < 2; loops++)
        for (uint32_t i = 0; i < (trace.width + 1) * (trace.height + 1); i++)
            while (trace.ways[i] & ALL_WAYS && (loops || trace.ways[i] & MEETING))
                TRY(follow_region_border(&trace, i % (trace.width + 1), i / (trace.width + 1)));
    return SUNDER_OK;
}

uint32_t su_region_beside(const laid_stencil *laid, dvec2 point, dvec2 away)
{
    uint32_t width = laid->given->width, height = laid->given->height;
    dvec3 step = scale(normalize((dvec3){away.x * laid->size.x / width, -away.y * laid->size.y / height, 0}),
                       0.25 + 1.25 * laid->slack);
    uint32_t x = (uint32_t)clamp(point.x / laid->size.x * width + step.x, 0, width - 1);
    uint32_t y = (uint32_t)clamp((1 - point.y / laid->size.y) * height + step.y, 0, height - 1);
    return laid->regions[y * width + x];
}
