// Traces the borders between the regions of a picture, and simplifies them by the method of Douglas and
// Peucker. Borders run along the pixels' edges, from corner to corner.
#include "fracture/patterns.h"

enum {
    // A smaller picture is taken pixel for pixel.
    MIN_SMOOTHED_SIZE = 64,
    // A longer border is simplified in parts, which bounds the time.
    MAX_PATH_LENGTH = 4096,
    ALL_DIRECTIONS = 15,
    JUNCTION = 16 // A flag on a pixel corner at which borders end.
};

// Right, down, left and up.
static const int STEP_X[4] = {1, 0, -1, 0}, STEP_Y[4] = {0, 1, 0, -1};

typedef struct border_tracer {
    projected_stencil *stencil;
    uint32_t width, height;
    uint8_t *directions; // For each corner, a bit for each border that leaves it and is not yet traced.
    dvec2_array path;
    index_array ends;
} border_tracer;

// Gives each pixel of a line to the nearest region, by a breadth-first flood.
static sunder_result fill_line_pixels(projected_stencil *stencil)
{
    uint32_t width = stencil->source->width, height = stencil->source->height, *queue, queued = 0;
    uint32_t *regions = su_copy(stencil->memory, stencil->source->regions, width * height, sizeof *regions);
    TRY(ALLOCATED(stencil->regions = regions));
    TRY(ALLOCATE(stencil->memory, queue, width * height));
    for (uint32_t i = 0; i < width * height; i++)
        if (regions[i] != NONE)
            queue[queued++] = i;
    for (uint32_t next = 0; next < queued && queued < width * height; next++) {
        for (int direction = 0; direction < 4; direction++) {
            uint32_t x = queue[next] % width + (uint32_t)STEP_X[direction],
                     y = queue[next] / width + (uint32_t)STEP_Y[direction];
            if (x < width && y < height && regions[y * width + x] == NONE) {
                regions[y * width + x] = regions[queue[next]];
                queue[queued++] = y * width + x;
            }
        }
    }
    su_free(stencil->memory, queue);
    return SUNDER_OK;
}

static sunder_result mark_border_edges(border_tracer *tracer)
{
    uint32_t width = tracer->width, row = width + 1, count = row * (tracer->height + 1);
    TRY(ALLOCATE_ZERO(tracer->stencil->memory, tracer->directions, count));
    for (uint32_t y = 0; y < tracer->height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            const uint32_t *pixel = &tracer->stencil->regions[y * width + x];
            uint8_t *corner = &tracer->directions[y * row + x];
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
    for (uint8_t *bits = tracer->directions; bits < tracer->directions + count; bits++)
        if (*bits && (*bits & 1) + (*bits >> 1 & 1) + (*bits >> 2 & 1) + (*bits >> 3) != 2)
            *bits |= JUNCTION;
    return SUNDER_OK;
}

// The path's farthest point from the line between `first` and `last`; NONE if it is within tolerance.
static uint32_t farthest_between(const border_tracer *tracer, uint32_t first, uint32_t last)
{
    const dvec2 *path = tracer->path.items, a = path[first], b = path[last];
    double span = square(b.x - a.x) + square(b.y - a.y), max_distance = square(tracer->stencil->tolerance);
    uint32_t farthest = NONE;
    for (uint32_t i = first + 1; i < last; i++) {
        double gap = span > 0 ? square(orient2d(a, b, path[i])) / span
                              : square(path[i].x - a.x) + square(path[i].y - a.y);
        if (gap > max_distance) {
            max_distance = gap;
            farthest = i;
        }
    }
    return farthest;
}

static dvec2 path_point_in_metres(const border_tracer *tracer, uint32_t index)
{
    dvec2 corner = tracer->path.items[index], size = tracer->stencil->size;
    return (dvec2){size.x * corner.x / tracer->width, size.y * (1 - corner.y / tracer->height)};
}

// Adds the traced path to the stencil as straight segments.
static sunder_result simplify_path(border_tracer *tracer)
{
    projected_stencil *stencil = tracer->stencil;
    TRY(PUSH(stencil->memory, &tracer->ends, tracer->path.count - 1));
    for (uint32_t first = 0; tracer->ends.count;) {
        uint32_t last = tracer->ends.items[tracer->ends.count - 1],
                 bend = farthest_between(tracer, first, last);
        if (bend != NONE) {
            TRY(PUSH(stencil->memory, &tracer->ends, bend));
            continue;
        }
        TRY(PUSH(stencil->memory, &stencil->borders,
                 (border_segment){path_point_in_metres(tracer, first), path_point_in_metres(tracer, last)}));
        first = last;
        tracer->ends.count--;
    }
    return SUNDER_OK;
}

// Traces a border from a pixel corner to the next junction, and clears its edges.
static sunder_result follow_region_border(border_tracer *tracer, uint32_t x, uint32_t y)
{
    tracer->path.count = 0;
    for (;;) {
        uint8_t *directions = &tracer->directions[y * (tracer->width + 1) + x];
        TRY(PUSH(tracer->stencil->memory, &tracer->path, (dvec2){x, y}));
        if (!(*directions & ALL_DIRECTIONS) || (tracer->path.count > 1 && *directions & JUNCTION) ||
            tracer->path.count == MAX_PATH_LENGTH) {
            *directions |= JUNCTION;
            return simplify_path(tracer);
        }
        int direction = 0;
        while (!(*directions >> direction & 1))
            direction++;
        *directions ^= (uint8_t)(1 << direction);
        x += (uint32_t)STEP_X[direction];
        y += (uint32_t)STEP_Y[direction];
        tracer->directions[y * (tracer->width + 1) + x] ^= (uint8_t)(1 << (direction ^ 2));
    }
}

sunder_result su_trace_picture(projected_stencil *stencil)
{
    border_tracer tracer = {stencil, stencil->source->width, .height = stencil->source->height};
    stencil->tolerance = max_u32(tracer.width, tracer.height) >= MIN_SMOOTHED_SIZE;
    TRY(fill_line_pixels(stencil));
    TRY(mark_border_edges(&tracer));
    // First the borders that end in junctions, and then the closed loops that remain.
    for (int loops = 0; loops < 2; loops++)
        for (uint32_t i = 0; i < (tracer.width + 1) * (tracer.height + 1); i++)
            while (tracer.directions[i] & ALL_DIRECTIONS && (loops || tracer.directions[i] & JUNCTION))
                TRY(follow_region_border(&tracer, i % (tracer.width + 1), i / (tracer.width + 1)));
    return SUNDER_OK;
}

uint32_t su_region_beside(const projected_stencil *stencil, dvec3 point, dvec3 away)
{
    uint32_t width = stencil->source->width, height = stencil->source->height;
    dvec3 step =
        scale(normalize((dvec3){away.x * stencil->size.x / width, -away.y * stencil->size.y / height, 0}),
              0.25 + 1.25 * stencil->tolerance);
    uint32_t x = (uint32_t)clamp(point.x / stencil->size.x * width + step.x, 0, width - 1);
    uint32_t y = (uint32_t)clamp((1 - point.y / stencil->size.y) * height + step.y, 0, height - 1);
    return stencil->regions[y * width + x];
}
