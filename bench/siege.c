// Times the scene "siege" without drawing, and watches its memory over many resets.
#include "measure.h"

#include "demos/siege.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    SOLDIERS = 100,
    STEPS = SIEGE_SECONDS * STEPS_PER_SECOND,
    ROUNDS = 3,
    SUNDER_ONLY = SUNDER_PHASE_COUNT, // These two rows come after the phases.
    WHOLE_STEP,
    ROW_COUNT
};

#define SOAK_MINUTES 20
#define SOAK_REPORTS 10

// The milliseconds of each step in which something has broken.
typedef struct timings {
    double spent[ROW_COUNT][ROUNDS * STEPS];
    int count;
} timings;

static void open_siege(scene_runner *scene)
{
    must(scene->context, build_siege_with_soldiers(scene, SOLDIERS));
    must(scene->context, scene_start(scene, NULL));
}

static void time_step(scene_runner *scene, timings *steps)
{
    double start = clock_ms(CLOCK_THREAD_CPUTIME_ID), now[ROW_COUNT];
    must(scene->context, scene_advance(scene, 1.0 / STEPS_PER_SECOND));
    now[WHOLE_STEP] = clock_ms(CLOCK_THREAD_CPUTIME_ID) - start;
    memcpy(now, scene->timer.spent, sizeof scene->timer.spent);
    now[SUNDER_ONLY] = now[WHOLE_STEP] - now[SUNDER_PHASE_ENGINE];
    for (int row = 0; row < ROW_COUNT; row++)
        steps->spent[row][steps->count] = now[row];
    steps->count += scene->broken_count > 0;
}

static double mean_of(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static void play_round(scene_runner *scene, timings *steps)
{
    uint32_t chunks = 0, fallen = 0, most_awake = 0;
    int first = steps->count;
    scene->broken_count = 0;
    for (int step = 0; step < STEPS; step++) {
        time_step(scene, steps);
        most_awake = (uint32_t)fmax(most_awake, sunder_world_get_info(scene->world)->awake_count);
    }
    for (uint32_t i = 0; i < scene->placements.count; i++)
        chunks += scene_object_chunks(scene, i)->chunk_count;
    for (uint32_t i = 0; i < scene->characters.count; i++)
        fallen += sunder_world_get_character(scene->world, scene->characters.items[i].id)->is_ragdoll;
    printf("| %s | %u | %u | %u | %u | %u | %.2f |\n", scene->physics->name, chunks, scene->characters.count,
           scene->broken_count, most_awake, fallen,
           mean_of(steps->spent[SUNDER_ONLY] + first, steps->count - first) /
               mean_of(steps->spent[WHOLE_STEP] + first, steps->count - first));
    must(scene->context, scene_rewind(scene));
}

static void print_step_times(timings *steps)
{
    double means[ROW_COUNT];
    size_t count = (size_t)steps->count;
    print_heading("A step of those collapses, from the first break on",
                  "Subsystem | Mean, ms | 99th percentile | Worst");
    for (uint32_t row = SUNDER_PHASE_ENGINE; row < ROW_COUNT; row++) {
        const char *name = row == SUNDER_ONLY  ? "all but the engine"
                           : row == WHOLE_STEP ? "whole step"
                                               : phase_name(row);
        means[row] = mean_of(steps->spent[row], steps->count);
        printf("| %s | %.2f | %.2f |", name, means[row], quantile(steps->spent[row], count, 0.99));
        printf(" %.2f |\n", quantile(steps->spent[row], count, 1));
    }
    print_heading("Sunder's own work in them", "Of the whole step | Its worst step over its mean");
    printf("|");
    print_ratio(means[SUNDER_ONLY] / means[WHOLE_STEP], 0, 1.0 / 3);
    print_ratio(quantile(steps->spent[SUNDER_ONLY], count, 1) / means[SUNDER_ONLY], 0, 5);
    puts("");
}

// Plays several rounds, since no two break alike.
void bench_siege(sunder_context *context)
{
    timings *steps = xcalloc(1, sizeof *steps);
    scene_runner scene = {.context = context, .timer.counts_cpu = true};
    open_siege(&scene);
    print_heading("The scene siege, round by round",
                  "Backend | Chunks | Soldiers | Bonds broken | Most awake | Fallen | Sunder's share");
    for (int round = 0; round < ROUNDS; round++)
        play_round(&scene, steps);
    print_step_times(steps);
    scene_free(&scene);
    free(steps);
}

// The bytes of the whole heap, the engine's included, where the C library can tell.
static double heap_bytes(void)
{
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return NAN;
#endif
}

// Each row has the most that any of its rounds held just after its reset.
void bench_soak(sunder_context *context)
{
    (void)context;
    tally counts = {0};
    scene_runner scene = {.context = tallied_context(&counts)};
    open_siege(&scene);
    print_heading("The scene siege, broken and reset in one world",
                  "Minutes | Resets | Bonds broken | Sunder holds, MB | The heap, MB");
    for (int row = 1, resets = 0; row <= SOAK_REPORTS; row++) {
        double sunder_bytes = 0, heap = 0;
        for (; scene_time(&scene) < 60.0 * SOAK_MINUTES * row / SOAK_REPORTS; resets++) {
            for (int step = 0; step < STEPS; step++)
                must(scene.context, scene_advance(&scene, 1.0 / STEPS_PER_SECOND));
            must(scene.context, scene_rewind(&scene));
            sunder_bytes = fmax(sunder_bytes, (double)counts.bytes);
            heap = fmax(heap, heap_bytes());
        }
        printf("| %.1f | %d | %u | %.2f | %.2f |\n", scene_time(&scene) / 60, resets, scene.broken_count,
               sunder_bytes / 1e6, heap / 1e6);
        fflush(stdout);
    }
    scene_free(&scene);
    sunder_context_destroy(scene.context);
}
