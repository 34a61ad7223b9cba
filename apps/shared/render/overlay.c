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

void add_line(frame *shot, dvec3 from, dvec3 to, const float color[3])
{
    for (int end = 0; end < 2; end++) {
        dvec3 p = sub(end ? to : from, shot->origin);
        APPEND(shot->lines, (line_end){to_vec3(p), {color[0], color[1], color[2]}});
    }
}

// Each chunk takes the colour of its worst bond, from blue at a hundredth of the worst of all up to red.
static double show_stress(puppet *own, const sunder_instance_info *instance)
{
    double *usages = zeroed(instance->chunk_count, sizeof *usages), worst = 0;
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
        puppet_tint(own, i, color);
    }
    free(usages);
    return worst;
}

static bool is_joined(const sunder_instance_info *instance, const sunder_bond *bond)
{
    sunder_island_id id = sunder_structure_island_of(instance->structure, instance->first_chunk + bond->a);
    sunder_island island = sunder_island_default();
    return sunder_structure_get_island(instance->structure, id, &island) &&
           (bond->b == SUNDER_GROUND
                ? island.anchored
                : id == sunder_structure_island_of(instance->structure, instance->first_chunk + bond->b));
}

static void show_bond(frame *shot, overlay shown, puppet *own, const sunder_breakable *breakable,
                      const sunder_instance_info *instance, const sunder_bond *bond)
{
    const sunder_transform *at = &instance->transforms[bond->a];
    const float *color = BOND_COLORS[bond->kind];
    dvec3 centre = transform_point(at, sunder_breakable_get_chunk(breakable, bond->a)->centre);
    if (bond->b != SUNDER_GROUND) {
        if (shown == SHOW_BONDS)
            add_line(shot, centre,
                     transform_point(&instance->transforms[bond->b],
                                     sunder_breakable_get_chunk(breakable, bond->b)->centre),
                     color);
        return;
    }
    add_line(shot, centre, transform_point(at, bond->centroid), color);
    for (uint32_t k = 0; k < bond->outline_count; k++)
        add_line(
            shot, transform_point(at, add(bond->centroid, to_dvec3(bond->outline[k]))),
            transform_point(at, add(bond->centroid, to_dvec3(bond->outline[(k + 1) % bond->outline_count]))),
            color);
    if (shown == SHOW_ANCHORS)
        puppet_tint(own, bond->a, ANCHORED_TINT);
}

double add_overlay(frame *shot, overlay shown, puppet *own, const sunder_breakable *breakable,
                   const sunder_instance_info *instance)
{
    if (!instance->structure || shown == SHOW_NOTHING || shown == SHOW_COLLIDERS || shown >= SHOW_SKELETON)
        return 0;
    if (shown == SHOW_STRESS)
        return show_stress(own, instance);
    for (uint32_t i = 0; i < instance->chunk_count; i++) {
        float color[4], tone = 0.55f + 0.2f * sinf(2.4f * (float)(instance->first_chunk + i));
        index_color(instance->first_chunk + i, 0.38f, 0.7f, color);
        puppet_tint(own, i, shown == SHOW_CHUNKS ? color : (float[]){tone, tone, tone, 0.85f});
    }
    const sunder_bond *bond;
    for (uint32_t i = 0; shown != SHOW_CHUNKS && (bond = sunder_breakable_get_bond(breakable, i)); i++)
        if (is_joined(instance, bond))
            show_bond(shot, shown, own, breakable, instance, bond);
    return 0;
}
