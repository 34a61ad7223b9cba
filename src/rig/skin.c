// Skins two vertices at a time with SIMD. Normals and tangents use the positions' matrix, as in most engines.
#include "rig/skin.h"

#include "base/simd.h"

// The blended matrices of two vertices. Each field holds one column of both.
typedef struct matrix_pair {
    octet x, y, z, offset;
} matrix_pair;

KERNEL void blend_joints(const sunder_matrix *palette, const uint16_t *joints, const float *weights,
                         uint32_t count, octet halves[2])
{
    const float *first = (const float *)&palette[joints[0]];
    halves[0] = octet_mul(octet_load(first), octet_splat(weights[0]));
    halves[1] = octet_mul(octet_load(first + 8), octet_splat(weights[0]));
    UNROLLED
    for (uint32_t i = 1; i < count; i++) {
        const float *next = (const float *)&palette[joints[i]];
        halves[0] = octet_mul_add(octet_load(next), octet_splat(weights[i]), halves[0]);
        halves[1] = octet_mul_add(octet_load(next + 8), octet_splat(weights[i]), halves[1]);
    }
}

KERNEL octet transform_vector_pair(const matrix_pair *m, octet v)
{
    octet sum = octet_mul(m->x, OCTET_PICK(v, v, 0, 0, 0, 0, 4, 4, 4, 4));
    sum = octet_mul_add(m->y, OCTET_PICK(v, v, 1, 1, 1, 1, 5, 5, 5, 5), sum);
    return octet_mul_add(m->z, OCTET_PICK(v, v, 2, 2, 2, 2, 6, 6, 6, 6), sum);
}

KERNEL octet normalize_pair(octet v)
{
    octet squares = octet_mul(v, v);
    octet sum = octet_add(OCTET_PICK(squares, squares, 0, 0, 0, 0, 4, 4, 4, 4),
                          OCTET_PICK(squares, squares, 1, 1, 1, 1, 5, 5, 5, 5));
    sum = octet_add(sum, OCTET_PICK(squares, squares, 2, 2, 2, 2, 6, 6, 6, 6));
    return octet_mul(v, octet_div(octet_splat(1), octet_sqrt(octet_add(sum, octet_splat(FLT_MIN)))));
}

// Loads two packed 3D vectors. It reads one float beyond them.
KERNEL octet load_pair(const float *at)
{
    return octet_join(quad_load(at), quad_load(at + 3));
}

KERNEL void store_pair(float *at, octet v)
{
    quad first = octet_half(v, 0), second = octet_half(v, 1);
    memcpy(at, &first, sizeof first);
    for (int i = 0; i < 3; i++)
        at[3 + i] = quad_at(second, i);
}

KERNEL void skin_pairs(skin_job job, uint32_t influences, size_t end)
{
    for (size_t i = 0; i < end; i += 2) {
        octet a[2], b[2];
        blend_joints(job.palette, job.joints + influences * i, job.weights + influences * i, influences, a);
        blend_joints(job.palette, job.joints + influences * (i + 1), job.weights + influences * (i + 1),
                     influences, b);
        const matrix_pair m = {OCTET_PICK(a[0], b[0], 0, 1, 2, 3, 8, 9, 10, 11),
                               OCTET_PICK(a[0], b[0], 4, 5, 6, 7, 12, 13, 14, 15),
                               OCTET_PICK(a[1], b[1], 0, 1, 2, 3, 8, 9, 10, 11),
                               OCTET_PICK(a[1], b[1], 4, 5, 6, 7, 12, 13, 14, 15)};
        store_pair(
            job.targets[SKIN_POSITIONS] + 3 * i,
            octet_add(transform_vector_pair(&m, load_pair(job.sources[SKIN_POSITIONS] + 3 * i)), m.offset));
        if (job.targets[SKIN_NORMALS])
            store_pair(
                job.targets[SKIN_NORMALS] + 3 * i,
                normalize_pair(transform_vector_pair(&m, load_pair(job.sources[SKIN_NORMALS] + 3 * i))));
        if (job.targets[SKIN_TANGENTS]) {
            octet tangents = octet_load(job.sources[SKIN_TANGENTS] + 4 * i),
                  skinned = normalize_pair(transform_vector_pair(&m, tangents));
            octet_store(job.targets[SKIN_TANGENTS] + 4 * i,
                        OCTET_PICK(skinned, tangents, 0, 1, 2, 11, 4, 5, 6, 15));
        }
    }
}

// Skins all the vertices. The last one or two go through a padded copy, because load_pair() reads past them.
KERNEL void skin_all(const skin_job *job)
{
    if (!job->vertex_count)
        return;
    size_t pair_end = (job->vertex_count - 1) & ~1u, remaining = job->vertex_count - pair_end,
           count = job->influence_count;
    if (count == 4)
        skin_pairs(*job, 4, pair_end);
    else
        skin_pairs(*job, 8, pair_end);

    uint16_t joints[16] = {0};
    float weights[16] = {0}, values[SKIN_STREAMS][8] = {{0}};
    skin_job tail = {job->palette,
                     memcpy(joints, job->joints + count * pair_end, count * remaining * sizeof *joints),
                     memcpy(weights, job->weights + count * pair_end, count * remaining * sizeof *weights),
                     .vertex_count = 2};
    for (int k = 0; k < SKIN_STREAMS; k++)
        if (k == SKIN_POSITIONS || job->targets[k])
            tail.sources[k] = tail.targets[k] =
                memcpy(values[k], job->sources[k] + stream_width(k) * pair_end,
                       stream_width(k) * remaining * sizeof(float));
    skin_pairs(tail, job->influence_count, 2);
    for (int k = 0; k < SKIN_STREAMS; k++)
        if (job->targets[k])
            memcpy(job->targets[k] + stream_width(k) * pair_end, values[k],
                   stream_width(k) * remaining * sizeof(float));
}

DISPATCH(skin_all, skin_job)

void su_skin(const skin_job *job)
{
    run_skin_all(job);
}
