// Times feet in snow against a pass over a whole height map, and the SIMD kernels against the scalar build.
#include "measure.h"
#include "scalar.h"

#include "base/sort.h"
#include "shared/common.h"
#include "snow/surface.h"

enum {
    FEET = 1000,
    FRAMES = 121,
    ROUNDS = 3,
    MAP_SIDE = 2048,
    STAGING = 1 << 20
};

#define PACE 1.4   // Metres a second.
#define STRIDE 1.4 // Metres from one print to the same foot's next.

typedef struct walk_case {
    const char *name, *preset;
    double size; // Of the field.
    bool drags;  // No foot ever rests or leaves the snow.
    bool scalar;
} walk_case;

typedef struct walkers {
    walk_case kind;
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_deformer *feet[FEET];
    double times[FRAMES], best; // The least of the rounds' medians.
    size_t texels;
    uint64_t hash;
} walkers;

static walkers *create_walkers(sunder_context *context, walk_case kind)
{
    // A shoe of 28 by 10 cm, with a rounded sole and an ankle.
    static const sunder_vec3 SHOE[] = {
        {-0.03f, 0, -0.1f},      {0.03f, 0, -0.1f},      {-0.05f, 0, 0.08f},     {0.05f, 0, 0.08f},
        {-0.025f, 0.01f, 0.18f}, {0.025f, 0.01f, 0.18f}, {-0.04f, 0.12f, -0.1f}, {0.04f, 0.12f, -0.1f},
        {-0.04f, 0.12f, 0},      {0.04f, 0.12f, 0},      {-0.03f, 0.05f, 0.17f}, {0.03f, 0.05f, 0.17f}};
    walkers *group = xcalloc(1, sizeof *group);
    must(context, sunder_snow_create(context, &group->snow));
    group->kind = kind;
    group->snow->kernels = kind.scalar ? &scalar_snow_kernels : &su_snow_kernels;
    sunder_substance substance = sunder_substance_default();
    must(context, sunder_substance_preset(context, kind.preset, &substance));
    sunder_surface_desc field = sunder_surface_desc_default();
    field.size_x = field.size_z = kind.size;
    field.substance = &substance;
    field.max_bytes = 256 << 20;
    must(context, sunder_snow_add_surface(context, group->snow, &field, &group->surface));
    sunder_deformer_desc foot = sunder_deformer_desc_default();
    foot.shape = &(sunder_shape_desc){SUNDER_SHAPE_HULL, .points = SHOE, .point_count = COUNT_OF(SHOE)};
    for (int i = 0; i < FEET; i++)
        must(context, sunder_deformer_create(context, &foot, &group->feet[i]));
    return group;
}

static void destroy_walkers(walkers *group)
{
    for (int i = 0; i < FEET; i++)
        sunder_deformer_destroy(group->feet[i]);
    sunder_snow_destroy(group->snow);
    free(group);
}

// Walkers start on a grid over the whole field, and each has a heading and a phase of its own. A foot rolls
// from heel to toe while it stands, and swings through just above the snow.
static transform foot_pose(const walk_case *kind, int foot, int frame)
{
    int walker = foot / 2, row = walker / 23;
    double heading = walker * 2.4, cycles = frame / 60.0 * PACE / STRIDE + walker * 0.37 + foot % 2 * 0.5;
    double phase = cycles - floor(cycles), swing = maximum(phase - 0.55, 0) / 0.45, span = kind->size - 8;
    double distance =
        kind->drags ? STRIDE * cycles : STRIDE * (floor(cycles) + swing * swing * (3 - 2 * swing));
    double pitch =
        kind->drags ? 0.1 * sin(2 * PI * phase) : -0.3 * cos(PI * minimum(phase / 0.55, 1)) + 0.6 * -swing;
    quat yaw = {0, (float)sin(heading / 2), 0, (float)cos(heading / 2)};
    dvec3 start = {span * (walker % 23 / 22.0 - 0.5), kind->drags ? 0.08 : 0.08 + 0.16 * sin(PI * swing),
                   span * (row / 22.0 - 0.5)};
    dvec3 offset = {foot % 2 ? 0.1 : -0.1, 0, distance - STRIDE * (walker * 0.37 + foot % 2 * 0.5)};
    return (transform){add(start, rotate(yaw, offset)),
                       quat_mul(yaw, (quat){(float)sin(pitch / 2), 0, 0, (float)cos(pitch / 2)}), 1};
}

// Presses every foot, and reads heights and normals for all that changed.
static void run_frame(sunder_context *context, walkers *group, int frame, bool moves)
{
    static transform poses[FEET];
    static float heights[STAGING];
    static int8_t normals[4 * STAGING];
    for (int i = 0; i < FEET; i++)
        poses[i] = foot_pose(&group->kind, i, moves ? frame : FRAMES - 1);
    double start = now_ms();
    for (int i = 0; i < FEET; i++)
        must(context, sunder_snow_press(context, group->snow, group->feet[i], &poses[i], false, NULL));
    uint32_t count;
    const sunder_rect *changes = sunder_surface_take_changes(group->surface, &count);
    for (uint32_t i = 0; i < count; i++) {
        must(context, texels_in(changes[i]) <= STAGING
                          ? sunder_surface_read(context, group->surface, changes[i], heights, normals, 0)
                          : SUNDER_OUT_OF_MEMORY);
        size_t middle = texels_in(changes[i]) / 2 + (size_t)changes[i].width / 2;
        group->hash = group->hash * 31 + double_sort_key(heights[middle % texels_in(changes[i])]) +
                      (uint8_t)normals[4 * (middle % texels_in(changes[i]))];
        group->texels += texels_in(changes[i]);
    }
    group->times[frame] = now_ms() - start;
}

// The baseline, which a render-target method runs for each object: blends a depth image into the whole height
// map, and recomputes the normals. The compiler vectorises both loops.
static double pass_over_whole_map(float *restrict heights, const float *restrict image,
                                  uint32_t *restrict normals)
{
    double start = now_ms();
    for (size_t i = 0; i < (size_t)MAP_SIDE * MAP_SIDE; i++)
        heights[i] = image[i] < heights[i] ? image[i] : heights[i];
    for (size_t i = MAP_SIDE; i < (size_t)MAP_SIDE * (MAP_SIDE - 1); i++) {
        float x = heights[i - 1] - heights[i + 1], z = heights[i - MAP_SIDE] - heights[i + MAP_SIDE];
        float unit = 127 / sqrtf(x * x + z * z + 0.0016f);
        normals[i] = (uint32_t)(int32_t)(x * unit + 128.5f) |
                     (uint32_t)(int32_t)(0.04f * unit + 128.5f) << 8 |
                     (uint32_t)(int32_t)(z * unit + 128.5f) << 16;
    }
    return now_ms() - start;
}

static double median_frame_time(walkers *group)
{
    return quantile(group->times, FRAMES, 0.5);
}

static void print_snow_tables(sunder_context *context, walkers **cases, size_t count, double pass)
{
    print_heading("1,000 feet at 2 cm beside one pass over 2048 by 2048 texels",
                  "Feet | Field, m | Preset | Texels read | Frame, ms | Pass, ms | Share of a pass");
    for (size_t i = 0; i < count - 1; i++) {
        const walk_case *kind = &cases[i]->kind;
        printf("| %s | %.0f | %s | %zu | %.2f | %.2f |", kind->name, kind->size, kind->preset,
               cases[i]->texels / FRAMES, cases[i]->best, pass);
        print_ratio(cases[i]->best / pass, 0, i < 3 ? 1 : 0);
        puts("");
    }
    print_heading("Size, SIMD, rest and memory",
                  "10 km against 40 m | Scalar frame, ms | SIMD is faster | Same bits | 1,000 feet at rest, "
                  "ms | No feet, ms | Bytes a texel");
    printf("|");
    print_ratio(cases[1]->best / cases[0]->best, 0, 1.5);
    printf(" %.2f |", cases[count - 1]->best);
    print_ratio(cases[count - 1]->best / cases[2]->best, 3, 0);
    printf(" %s |", cases[count - 1]->hash == cases[2]->hash ? "yes" : "NO");
    double idle[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        run_frame(context, cases[0], frame, false);
        double start = now_ms();
        sunder_surface_take_changes(cases[0]->surface, NULL);
        idle[frame] = now_ms() - start;
    }
    const sunder_surface_info *info = sunder_surface_get_info(cases[0]->surface);
    printf(" %.3f | %.4f |", median_frame_time(cases[0]), quantile(idle, FRAMES, 0.5));
    print_ratio((double)info->bytes / info->tile_count / (TILE_SIDE * TILE_SIDE), 0, 4);
    puts("");
}

void bench_snow(sunder_context *context)
{
    static const walk_case CASES[] = {{"walking", "snow", 40, false, false},
                                      {"walking", "snow", 1e4, false, false},
                                      {"dragged", "snow", 40, true, false},
                                      {"walking", "sand", 40, false, false},
                                      {"dragged", "snow", 40, true, true}};
    enum {
        COUNT = COUNT_OF(CASES)
    };
    size_t texels = (size_t)MAP_SIDE * MAP_SIDE;
    float *maps = xcalloc(3 * texels, sizeof *maps);
    for (size_t i = 0; i < 3 * texels; i++)
        maps[i] = (float)(i % 97) * 0.002f;
    walkers *cases[COUNT] = {0};
    double passes[FRAMES], pass = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++) {
            double best = round ? cases[i]->best : INFINITY;
            if (round)
                destroy_walkers(cases[i]);
            cases[i] = create_walkers(context, CASES[i]);
            for (int frame = 0; frame < FRAMES; frame++)
                run_frame(context, cases[i], frame, true);
            cases[i]->best = minimum(best, median_frame_time(cases[i]));
        }
        for (int frame = 0; frame < FRAMES; frame++)
            passes[frame] = pass_over_whole_map(maps, maps + texels, (uint32_t *)(maps + 2 * texels));
        pass = minimum(pass, quantile(passes, FRAMES, 0.5));
    }
    print_snow_tables(context, cases, COUNT, pass);
    for (int i = 0; i < COUNT; i++)
        destroy_walkers(cases[i]);
    free(maps);
}
