// Times merging against memcpy, and skinning against the scalar build.
#include "measure.h"
#include "scalar.h"

#include "demos/models/mannequin.h"
#include "shared/posing.h"

#define RUNS 201

enum {
    PART_COUNT = GARMENT_CAPE + 1
};

static size_t part_bytes(const sunder_part_info *info)
{
    const sunder_mesh *mesh = info->mesh;
    size_t vertex = mesh->positions.stride + mesh->normals.stride + mesh->uvs[0].stride +
                    mesh->colors[0].stride + info->influence_count * (sizeof(float) + sizeof(uint16_t));
    return vertex * mesh->vertex_count + mesh->index_count * sizeof(uint32_t);
}

void bench_merge(sunder_context *context)
{
    sunder_part *parts[PART_COUNT], *merged;
    sunder_merge_item items[PART_COUNT];
    for (garment i = 0; i <= GARMENT_CAPE; i++) {
        must(context,
             mannequin_part(context, i, i <= GARMENT_SHIRT || i == GARMENT_BOOTS || i >= GARMENT_HAT ? 4 : 3,
                            &parts[i]));
        items[i] = (sunder_merge_item){.part = parts[i]};
    }
    must(context, sunder_merge(context, items, PART_COUNT, NULL, &merged));
    size_t bytes = part_bytes(sunder_part_get_info(merged));
    uint32_t triangles = sunder_part_get_info(merged)->mesh->index_count / 3;
    char *from = xcalloc(bytes, 1), *volatile to = xcalloc(bytes, 1);
    double merges[RUNS], copies[RUNS];
    memset(from, 1, bytes);
    // Each runs twice in a row, and the second counts, so that both find their data in the caches.
    for (int i = 0; i < 2 * RUNS; i += 2) {
        for (int k = 0; k < 2; k++) {
            double start = now_ms();
            sunder_part_destroy(merged);
            must(context, sunder_merge(context, items, PART_COUNT, NULL, &merged));
            merges[i / 2] = now_ms() - start;
        }
        for (int k = 0; k < 2; k++) {
            double start = now_ms();
            memcpy(to, from, bytes);
            copies[i / 2] = now_ms() - start;
        }
    }
    double merge = quantile(merges, RUNS, 0.5), copy = quantile(copies, RUNS, 0.5);
    print_heading("Merging beside a memcpy of the result",
                  "Parts | Triangles | MB | memcpy, ms | Merge, ms | Longer");
    printf("| %d | %u | %.1f | %.3f | %.3f |", PART_COUNT, triangles, (double)bytes / 1e6, copy, merge);
    print_ratio(merge / copy, 0, 5);
    puts("");
    free(from);
    free(to);
    sunder_part_destroy(merged);
    for (garment i = 0; i <= GARMENT_CAPE; i++)
        sunder_part_destroy(parts[i]);
}

static void compare_skinning(const sunder_part_info *info, const sunder_matrix *palette, uint32_t influences)
{
    size_t count = info->mesh->vertex_count;
    uint16_t *joints = xcalloc(count * influences, sizeof *joints);
    float *weights = xcalloc(count * influences, sizeof *weights),
          *results = xcalloc(12 * count, sizeof *results);
    for (size_t i = 0; i < count * influences; i++) {
        joints[i] =
            (uint16_t)((info->joint_indices[i / influences * 4] + i % influences) % info->joint_count);
        weights[i] = 1.0f / (float)influences;
    }
    double times[2][RUNS];
    for (size_t i = 0; i < 2 * (size_t)RUNS; i++) {
        float *output = results + i % 2 * 6 * count;
        skin_job job = {palette,
                        joints,
                        weights,
                        influences,
                        (uint32_t)count,
                        {info->mesh->positions.data, info->mesh->normals.data},
                        {output, output + 3 * count}};
        double start = now_ms();
        (i % 2 ? su_skin : scalar_skin)(&job);
        times[i % 2][i / 2] = now_ms() - start;
    }
    double scalar = quantile(times[0], RUNS, 0.5), simd = quantile(times[1], RUNS, 0.5);
    printf("| %zu | %u | %.3f | %.3f |", count, influences, scalar, simd);
    print_ratio(scalar / simd, 3, 0);
    printf(" %s |\n", memcmp((const void *)results, (const void *)(results + 6 * count),
                             6 * count * sizeof *results) == 0
                          ? "yes"
                          : "NO");
    free(joints);
    free(weights);
    free(results);
}

void bench_skin(sunder_context *context)
{
    sunder_part *body;
    part_pose pose = {0};
    must(context, mannequin_part(context, GARMENT_BODY, 5, &body));
    const sunder_part_info *info = sunder_part_get_info(body);
    sunder_matrix *palette = xcalloc(info->joint_count, sizeof *palette);
    part_pose_sample(&pose, body, info->clips, 0.3);
    sunder_part_palette(body, pose.matrices, palette);
    print_heading("Skinning positions and normals beside the scalar build",
                  "Vertices | Influences | Scalar, ms | SIMD, ms | Faster | Same bits");
    compare_skinning(info, palette, 4);
    compare_skinning(info, palette, 8);
    free(palette);
    part_pose_free(&pose);
    sunder_part_destroy(body);
}
