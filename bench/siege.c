// The scene "siege", without drawing.
#include "measure.h"

#include "stage/siege.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    SOLDIERS = 100,
    STEPS = SIEGE_SECONDS * STEPS_PER_SECOND,
    ROUNDS = 1,
    OWN = SUNDER_PHASE_COUNT, // These two follow the phases.
    WHOLE,
    ROW_COUNT
};

#define SOAK_MINUTES 20
#define SOAK_REPORTS 5

static void open_siege(stage *scene, uint32_t soldiers)
{
    must(scene->context, build_siege_of(scene, soldiers));
    must(scene->context, stage_start(scene, NULL));
}

// Each run takes the same steps, so the least of a step's times is the one that the machine disturbed least.
static void time_step(stage *scene, double (*spent)[STEPS], int step, bool is_first)
{
    double start = milliseconds(), now[ROW_COUNT];
    must(scene->context, stage_advance(scene, 1.0 / STEPS_PER_SECOND));
    now[WHOLE] = milliseconds() - start;
    memcpy(now, scene->watch.spent, sizeof scene->watch.spent);
    now[OWN] = now[WHOLE] - now[SUNDER_PHASE_ENGINE];
    for (int row = 0; row < ROW_COUNT; row++)
        spent[row][step] = is_first ? now[row] : fmin(spent[row][step], now[row]);
}

static double mean_of(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / count;
}

static void describe(stage *scene, uint32_t most_awake)
{
    uint32_t chunks = 0, fallen = 0, limbs = 0;
    for (uint32_t i = 0; i < scene->placements.count; i++)
        chunks += stage_actor(scene, i)->chunk_count;
    for (uint32_t i = 0; i < scene->roles.count; i++)
        fallen += sunder_world_character(scene->world, scene->roles.items[i].id)->is_ragdoll;
    while (sunder_world_limb(scene->world, limbs))
        limbs++;
    print_heading("The scene siege",
                  "Backend | Chunks | Soldiers | Bonds broken | Chunks split | Most awake | Fallen | Limbs");
    printf("| %s | %u | %u | %u | %u | %u | %u | %u |\n", scene->physics->name, chunks, scene->roles.count,
           scene->broken_count, scene->split_count, most_awake, fallen, limbs);
}

static void report(double (*spent)[STEPS], int first)
{
    double means[ROW_COUNT];
    int count = STEPS - first;
    char title[100];
    snprintf(title, sizeof title, "A step of its collapse, from %.2f to %d s",
             (double)first / STEPS_PER_SECOND, SIEGE_SECONDS);
    print_heading(title, "Subsystem | Mean, ms | 99th percentile | Worst");
    for (uint32_t row = SUNDER_PHASE_ENGINE; row < ROW_COUNT; row++) {
        means[row] = mean_of(spent[row] + first, count);
        printf("| %s | %.2f | %.2f |",
               row == OWN     ? "all but the engine"
               : row == WHOLE ? "whole step"
                              : phase_name(row),
               means[row], quantile(spent[row] + first, (size_t)count, 0.99));
        printf(" %.2f |\n", spent[row][STEPS - 1]);
    }
    print_heading("Sunder's own work in it", "Of the whole step | Its worst step over its mean");
    printf("|");
    print_ratio(means[OWN] / means[WHOLE], 0, 1.0 / 3);
    print_ratio(spent[OWN][STEPS - 1] / means[OWN], 0, 5);
    puts("");
}

void bench_siege(sunder_context *context)
{
    static double spent[ROW_COUNT][STEPS];
    int first_break = 0;
    for (int round = 0; round < ROUNDS; round++) {
        stage scene = {.context = context};
        open_siege(&scene, SOLDIERS);
        uint32_t most_awake = 0;
        for (int step = 0; step < STEPS; step++) {
            first_break = scene.broken_count ? first_break : step;
            time_step(&scene, spent, step, round == 0);
            most_awake = (uint32_t)fmax(most_awake, sunder_world_get_info(scene.world)->awake_count);
        }
        if (round == 0)
            describe(&scene, most_awake);
        stage_free(&scene);
    }
    report(spent, first_break);
}

// The engine's memory too, where the C library can tell.
static double heap_bytes(void)
{
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
#else
    return NAN;
#endif
}

// No two rounds break alike, so each row has the most that any of its rounds held just after its reset.
void bench_soak(sunder_context *context)
{
    (void)context;
    tally counts = {0};
    stage scene = {.context = tallied_context(&counts)};
    const char *given = getenv("SUNDER_SOLDIERS");
    open_siege(&scene, given ? (uint32_t)strtoul(given, NULL, 10) : SOLDIERS);
    print_heading("The scene siege, broken and reset in one world",
                  "Minutes | Resets | Bonds broken | Sunder holds, MB | The heap, MB");
    for (int row = 1, resets = 0; row <= SOAK_REPORTS; row++) {
        double own = 0, heap = 0;
        for (; stage_time(&scene) < 60.0 * SOAK_MINUTES * row / SOAK_REPORTS; resets++) {
            for (int step = 0; step < STEPS; step++)
                must(scene.context, stage_advance(&scene, 1.0 / STEPS_PER_SECOND));
            must(scene.context, stage_rewind(&scene));
            own = fmax(own, (double)counts.bytes);
            heap = fmax(heap, heap_bytes());
        }
        printf("| %.1f | %d | %u | %.2f | %.2f |\n", stage_time(&scene) / 60, resets, scene.broken_count,
               own / 1e6, heap / 1e6);
        fflush(stdout);
    }
    stage_free(&scene);
    sunder_context_destroy(scene.context);
}
