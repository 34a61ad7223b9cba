// Draws the stress, bond, anchor and chunk overlays of a breakable.
#include "shared/render/overlay.h"

const char *const OVERLAY_NAMES[SHOW_COUNT] = {NULL,      "stress", "bonds",    "colliders",
                                               "anchors", "chunks", "skeleton", "cloth"};

const float BOND_COLORS[4][3] = {
    {0.0f, 0.25f, 0.9f}, {0.0f, 0.6f, 0.15f}, {0.9f, 0.0f, 0.8f}, {0.95f, 0.15f, 0.0f}};

const float STRESS_RAMP[STRESS_STEPS][3] = {{0.02f, 0.08f, 0.55f},
                                            {0.02f, 0.45f, 0.6f},
                                            {0.1f, 0.55f, 0.06f},
                                            {0.85f, 0.6f, 0.02f},
                                            {0.8f, 0.02f, 0.01f}};
const float ANCHORED_TINT[4] = {0.05f, 0.3f, 0.85f, 0.9f};
const float BONE_COLOR[3] = {0.95f, 0.2f, 0}, PINNED_COLOR[3] = {0.95f, 0.05f, 0},
            CLOTH_COLOR[3] = {0, 0.25f, 0.9f};

void add_line(render_frame *frame, dvec3 from, dvec3 to, const float color[3])
{
    APPEND(frame->lines, (line_vertex){to_vec3(sub(from, frame->origin)), {color[0], color[1], color[2]}});
    APPEND(frame->lines, (line_vertex){to_vec3(sub(to, frame->origin)), {color[0], color[1], color[2]}});
}

// Colours each chunk by its worst bond, from blue at 1% of the highest usage to red. Returns that usage.
static double tint_by_stress(draw_instance *gpu, const sunder_instance_info *instance)
{
    double *usages = xcalloc(instance->chunk_count, sizeof *usages), worst = 0;
    sunder_bond_state bond = sunder_bond_state_default();
    for (uint32_t i = 0; sunder_structure_get_bond(instance->structure, i, &bond); i++) {
        const uint32_t ends[2] = {bond.a - instance->first_chunk, bond.b - instance->first_chunk};
        worst = fmax(worst, bond.usage);
        for (int k = 0; k < 2; k++)
            if (ends[k] < instance->chunk_count)
                usages[ends[k]] = fmax(usages[ends[k]], bond.usage);
    }
    for (uint32_t i = 0; i < instance->chunk_count; i++) {
        float along = usages[i] > 0 ? (float)clamp(4 + 2 * log10(usages[i] / worst), 0, 3.999) : 0,
              color[4] = {0, 0, 0, 1};
        int step = (int)along;
        for (int k = 0; k < 3; k++)
            color[k] = STRESS_RAMP[step][k] +
                       (STRESS_RAMP[step + 1][k] - STRESS_RAMP[step][k]) * (along - (float)step);
        instance_set_tint(gpu, i, color);
    }
    free(usages);
    return worst;
}

// Whether both sides of the bond are in one island, or for an anchor, whether that island is anchored.
static bool is_joined(const sunder_instance_info *instance, const sunder_bond *bond)
{
    sunder_island_id id = sunder_structure_island_of(instance->structure, instance->first_chunk + bond->a);
    sunder_island island = sunder_island_default();
    return sunder_structure_get_island(instance->structure, id, &island) &&
           (bond->b == SUNDER_GROUND
                ? island.anchored
                : id == sunder_structure_island_of(instance->structure, instance->first_chunk + bond->b));
}

// Draws a line between the chunks' centres, or for an anchor, the outline of its face.
static void draw_bond(render_frame *frame, overlay kind, draw_instance *gpu,
                      const sunder_instance_info *instance, const sunder_bond *bond)
{
    const sunder_transform *at = &instance->transforms[bond->a];
    const float *color = BOND_COLORS[bond->kind];
    dvec3 centre = transform_point(at, sunder_breakable_get_chunk(instance->breakable, bond->a)->centre);
    if (bond->b != SUNDER_GROUND) {
        dvec3 other = sunder_breakable_get_chunk(instance->breakable, bond->b)->centre;
        if (kind == SHOW_BONDS)
            add_line(frame, centre, transform_point(&instance->transforms[bond->b], other), color);
        return;
    }
    add_line(frame, centre, transform_point(at, bond->centroid), color);
    for (uint32_t k = 0; k < bond->outline_count; k++)
        add_line(
            frame, transform_point(at, add(bond->centroid, to_dvec3(bond->outline[k]))),
            transform_point(at, add(bond->centroid, to_dvec3(bond->outline[(k + 1) % bond->outline_count]))),
            color);
    if (kind == SHOW_ANCHORS)
        instance_set_tint(gpu, bond->a, ANCHORED_TINT);
}

double add_overlay(render_frame *frame, overlay kind, draw_instance *gpu,
                   const sunder_instance_info *instance)
{
    if (!instance->structure || kind == SHOW_NOTHING || kind == SHOW_COLLIDERS || kind >= SHOW_SKELETON)
        return 0;
    if (kind == SHOW_STRESS)
        return tint_by_stress(gpu, instance);
    for (uint32_t i = 0; i < instance->chunk_count; i++) {
        float color[4], tone = 0.55f + 0.2f * sinf(2.4f * (float)(instance->first_chunk + i));
        index_color(instance->first_chunk + i, 0.38f, 0.7f, color);
        instance_set_tint(gpu, i, kind == SHOW_CHUNKS ? color : (float[]){tone, tone, tone, 0.85f});
    }
    const sunder_bond *bond;
    for (uint32_t i = 0; kind != SHOW_CHUNKS && (bond = sunder_breakable_get_bond(instance->breakable, i));
         i++)
        if (is_joined(instance, bond))
            draw_bond(frame, kind, gpu, instance, bond);
    return 0;
}
