// Feet in snow beside a pass over a whole map, and the kernels beside the scalar build.
#include "measure.h"
#include "scalar.h"

#include "base/sort.h"
#include "snow/surface.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FEET = 1000,
    FRAMES = 121,
    ROUNDS = 3,
    MAP_SIDE = 2048,
    STAGING = 1 << 20
};

#define PACE 1.4   // Metres a second.
#define STRIDE 1.4 // Metres from one print to the same foot's next.

typedef struct march {
    const char *name, *preset;
    double size; // Of the field.
    bool drags;  // No foot ever rests or leaves the snow.
    bool scalar;
} march;

typedef struct crowd {
    march kind;
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_deformer *feet[FEET];
    double times[FRAMES], best; // The least of the rounds' medians.
    size_t texels;
    uint64_t hash;
} crowd;

static crowd *gather(sunder_context *context, march kind)
{
    // A shoe of 28 by 10 cm, with a rounded sole and an ankle.
    static const sunder_vec3 SHOE[] = {
        {-0.03f, 0, -0.1f},      {0.03f, 0, -0.1f},      {-0.05f, 0, 0.08f},     {0.05f, 0, 0.08f},
        {-0.025f, 0.01f, 0.18f}, {0.025f, 0.01f, 0.18f}, {-0.04f, 0.12f, -0.1f}, {0.04f, 0.12f, -0.1f},
        {-0.04f, 0.12f, 0},      {0.04f, 0.12f, 0},      {-0.03f, 0.05f, 0.17f}, {0.03f, 0.05f, 0.17f}};
    crowd *own = calloc(1, sizeof *own);
    if (!own)
        abort();
    must(context, sunder_snow_create(context, &own->snow));
    own->kind = kind;
    own->snow->kernels = kind.scalar ? &scalar_snow_kernels : &su_snow_kernels;
    sunder_substance substance = sunder_substance_default();
    must(context, sunder_substance_preset(context, kind.preset, &substance));
    sunder_surface_desc field = sunder_surface_desc_default();
    field.size_x = field.size_z = kind.size;
    field.substance = &substance;
    field.max_bytes = 256 << 20;
    must(context, sunder_snow_add_surface(context, own->snow, &field, &own->surface));
    sunder_deformer_desc foot = sunder_deformer_desc_default();
    foot.shape = &(sunder_shape_desc){SUNDER_SHAPE_HULL, .points = SHOE, .point_count = COUNT_OF(SHOE)};
    for (int i = 0; i < FEET; i++)
        must(context, sunder_deformer_create(context, &foot, &own->feet[i]));
    return own;
}

static void disperse(crowd *own)
{
    for (int i = 0; i < FEET; i++)
        sunder_deformer_destroy(own->feet[i]);
    sunder_snow_destroy(own->snow);
    free(own);
}

// Walkers start on a grid over the whole field, and each has a heading and a phase of its own. A foot rolls
// from heel to toe while it stands, and swings through just above the snow.
static transform foot_at(const march *kind, int foot, int frame)
{
    int walker = foot / 2, row = walker / 23;
    double heading = walker * 2.4, cycles = frame / 60.0 * PACE / STRIDE + walker * 0.37 + foot % 2 * 0.5;
    double phase = cycles - floor(cycles), swing = maximum(phase - 0.55, 0) / 0.45, room = kind->size - 8;
    double gone = kind->drags ? STRIDE * cycles : STRIDE * (floor(cycles) + swing * swing * (3 - 2 * swing));
    double pitch =
        kind->drags ? 0.1 * sin(2 * PI * phase) : -0.3 * cos(PI * minimum(phase / 0.55, 1)) + 0.6 * -swing;
    quat turn = {0, (float)sin(heading / 2), 0, (float)cos(heading / 2)};
    dvec3 start = {room * (walker % 23 / 22.0 - 0.5), kind->drags ? 0.08 : 0.08 + 0.16 * sin(PI * swing),
                   room * (row / 22.0 - 0.5)};
    dvec3 offset = {foot % 2 ? 0.1 : -0.1, 0, gone - STRIDE * (walker * 0.37 + foot % 2 * 0.5)};
    return (transform){add(start, rotate(turn, offset)),
                       quat_mul(turn, (quat){(float)sin(pitch / 2), 0, 0, (float)cos(pitch / 2)}), 1};
}

// Presses every foot, and reads heights and normals for all that changed.
static void take_frame(sunder_context *context, crowd *own, int frame, bool moves)
{
    static transform poses[FEET];
    static float heights[STAGING];
    static int8_t normals[4 * STAGING];
    for (int i = 0; i < FEET; i++)
        poses[i] = foot_at(&own->kind, i, moves ? frame : FRAMES - 1);
    double start = milliseconds();
    for (int i = 0; i < FEET; i++)
        must(context, sunder_snow_press(context, own->snow, own->feet[i], &poses[i], false, NULL));
    uint32_t count;
    const sunder_rect *changes = sunder_surface_take_changes(own->surface, &count);
    for (uint32_t i = 0; i < count; i++) {
        must(context, texels_in(changes[i]) <= STAGING
                          ? sunder_surface_read(context, own->surface, changes[i], heights, normals, 0)
                          : SUNDER_OUT_OF_MEMORY);
        size_t middle = texels_in(changes[i]) / 2 + (size_t)changes[i].width / 2;
        own->hash = own->hash * 31 + double_sort_key(heights[middle % texels_in(changes[i])]) +
                    (uint8_t)normals[4 * (middle % texels_in(changes[i]))];
        own->texels += texels_in(changes[i]);
    }
    own->times[frame] = milliseconds() - start;
}

// What the blueprint's method does for each object: blends a depth image into the height map, and works out
// the normals. The compiler vectorises both loops.
static double pass_over_whole_map(float *restrict heights, const float *restrict image,
                                  uint32_t *restrict normals)
{
    double start = milliseconds();
    for (size_t i = 0; i < (size_t)MAP_SIDE * MAP_SIDE; i++)
        heights[i] = image[i] < heights[i] ? image[i] : heights[i];
    for (size_t i = MAP_SIDE; i < (size_t)MAP_SIDE * (MAP_SIDE - 1); i++) {
        float x = heights[i - 1] - heights[i + 1], z = heights[i - MAP_SIDE] - heights[i + MAP_SIDE];
        float unit = 127 / sqrtf(x * x + z * z + 0.0016f);
        normals[i] = (uint32_t)(int32_t)(x * unit + 128.5f) |
                     (uint32_t)(int32_t)(0.04f * unit + 128.5f) << 8 |
                     (uint32_t)(int32_t)(z * unit + 128.5f) << 16;
    }
    return milliseconds() - start;
}

static double time_of(crowd *own)
{
    return quantile(own->times, FRAMES, 0.5);
}

static void report(sunder_context *context, crowd **crowds, size_t count, double pass)
{
    print_heading("1,000 feet at 2 cm beside one pass over 2048 by 2048 texels",
                  "Feet | Field, m | Preset | Texels read | Frame, ms | Pass, ms | Share of a pass");
    for (size_t i = 0; i < count - 1; i++) {
        const march *kind = &crowds[i]->kind;
        printf("| %s | %.0f | %s | %zu | %.2f | %.2f |", kind->name, kind->size, kind->preset,
               crowds[i]->texels / FRAMES, crowds[i]->best, pass);
        print_ratio(crowds[i]->best / pass, 0, i < 3 ? 1 : 0);
        puts("");
    }
    print_heading("Size, SIMD, rest and memory",
                  "10 km against 40 m | Scalar frame, ms | SIMD is faster | Same bits | 1,000 feet at rest, "
                  "ms | No feet, ms | Bytes a texel");
    printf("|");
    print_ratio(crowds[1]->best / crowds[0]->best, 0, 1.5);
    printf(" %.2f |", crowds[count - 1]->best);
    print_ratio(crowds[count - 1]->best / crowds[2]->best, 3, 0);
    printf(" %s |", crowds[count - 1]->hash == crowds[2]->hash ? "yes" : "NO");
    double idle[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        take_frame(context, crowds[0], frame, false);
        double start = milliseconds();
        sunder_surface_take_changes(crowds[0]->surface, NULL);
        idle[frame] = milliseconds() - start;
    }
    const sunder_surface_info *info = sunder_surface_get_info(crowds[0]->surface);
    printf(" %.3f | %.4f |", time_of(crowds[0]), quantile(idle, FRAMES, 0.5));
    print_ratio((double)info->bytes / info->tile_count / (TILE_SIDE * TILE_SIDE), 0, 4);
    puts("");
}

void bench_snow(sunder_context *context)
{
    static const march MARCHES[] = {{"walking", "snow", 40, false, false},
                                    {"walking", "snow", 1e4, false, false},
                                    {"dragged", "snow", 40, true, false},
                                    {"walking", "sand", 40, false, false},
                                    {"dragged", "snow", 40, true, true}};
    enum {
        COUNT = COUNT_OF(MARCHES)
    };
    size_t texels = (size_t)MAP_SIDE * MAP_SIDE;
    float *maps = malloc(3 * texels * sizeof *maps);
    if (!maps)
        abort();
    for (size_t i = 0; i < 3 * texels; i++)
        maps[i] = (float)(i % 97) * 0.002f;
    crowd *crowds[COUNT] = {0};
    double passes[FRAMES], pass = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++) {
            double best = round ? crowds[i]->best : INFINITY;
            if (round)
                disperse(crowds[i]);
            crowds[i] = gather(context, MARCHES[i]);
            for (int frame = 0; frame < FRAMES; frame++)
                take_frame(context, crowds[i], frame, true);
            crowds[i]->best = minimum(best, time_of(crowds[i]));
        }
        for (int frame = 0; frame < FRAMES; frame++)
            passes[frame] = pass_over_whole_map(maps, maps + texels, (uint32_t *)(maps + 2 * texels));
        pass = minimum(pass, quantile(passes, FRAMES, 0.5));
    }
    report(context, crowds, COUNT, pass);
    for (int i = 0; i < COUNT; i++)
        disperse(crowds[i]);
    free(maps);
}
