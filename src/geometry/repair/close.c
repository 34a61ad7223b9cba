// Closes every open shell. Artists leave out the faces that nobody sees, so a shell may be part of a solid:
// it is capped, or joined by a band to the shell behind it. What is left is a sheet, and is thickened.
#include "geometry/repair/close.h"

#include "geometry/bridge.h"

// A shell whose caps have less than this fraction of its area is solid, unless they would hide something.
#define SMALL_HOLES 0.1

// Caps may hide other surfaces, or lie on their own shell, with up to this fraction of that shell's area.
#define UNNOTICED_AREA 0.015

// What this share of a probe's rays finds holds for the shell.
#define MOST_RAYS 0.7

// A sheet with another surface behind it is filled to this fraction of the gap, to stay below that surface.
#define FILLED_GAP 0.98

// A moulding stands out from what it lies on by at most this fraction of the model's size, on average. A ray
// from its face reaches that surface within MOULDING_REACH times as far.
#define MOULDING_DEPTH 0.05
#define MOULDING_REACH 6

// A container's mean depth is at least this fraction of the width of its opening.
#define CONTAINER_DEPTH 0.25

typedef enum closing {
    CLOSING_DONE,
    CLOSING_CAPS,
    CLOSING_THICKNESS
} closing;

typedef struct closing_plan {
    closing plan;
    shell_probe probe;
} closing_plan;

// The open shells of one material.
typedef struct material_closer {
    repair_mesh *mesh;
    closing_plan *shells; // For each shell; NULL if none is open.
    uint32_t *back_of;
} material_closer;

typedef struct shell_closer {
    hole_tracer tracer;
    ray_caster caster;
    inlay_set sheets;
} shell_closer;

static shell_measure measure_of(const shell *open)
{
    return (shell_measure){open->bounds, open->apex, open->area, open->volume, open->two_sided_area};
}

// Whether a shell is opaque and has one side. Any other shows its back, so nothing solid is behind it.
static bool may_hide_solid(const shell *open)
{
    return open->opacities & OPACITY_BIT(OPAQUE) && open->two_sided_area <= open->area / 2;
}

// Whether a shell is cut out all over, as a ball of leaves is. One sees into it, so it is a sheet even if
// closed.
static bool is_cut_out(const repair_mesh *mesh, const shell *surface)
{
    return surface->opacities == OPACITY_BIT(CUT_OUT) && !mesh->trusted;
}

static bool bulges_outwards(const shell *open, closure_measure closed)
{
    return closed.volume > 0 && !is_flat_shell(open->bounds, open->area, closed.volume) &&
           closed.cap_area < ENCLOSING_FLAT_HOLES * open->area;
}

static sunder_result trace_shell_holes(hole_tracer *tracer, const repair_mesh *mesh, uint32_t index)
{
    tracer->rim.count = 0;
    TRY(su_list_open_edges(tracer, mesh, index));
    return su_trace_holes(tracer, mesh);
}

static sunder_result cap_traced_shell(hole_tracer *tracer, material_closer *material, uint32_t index)
{
    material->shells[index].plan = CLOSING_DONE;
    material->mesh->solid->report.closed_holes += tracer->holes.loops.count;
    return su_add_hole_caps(tracer, material->mesh, index);
}

// Closes a ring that has no back, such as a hoop, with a band between its two edges. The holes must be
// capped. Where those caps enclose something, they stay unless one would block a view through the ring.
static sunder_result try_closing_ring(shell_closer *closer, material_closer *material, uint32_t index)
{
    loop_capper *holes = &closer->tracer.holes;
    const shell *ring = &material->mesh->shells.items[index];
    bridge_candidate pair;
    if (!su_find_ring_edges(holes, &pair))
        return SUNDER_OK;
    const capper_loop *smaller = &holes->loops.items[pair.loops[1]];
    cap_probe disc = {0};
    if (material->shells[index].plan == CLOSING_CAPS)
        TRY(su_probe_caps(&closer->caster, material->mesh, index, holes, smaller->first_corner,
                          smaller->corner_count, &disc));
    if (disc.exposed < disc.area / 2)
        return SUNDER_OK;
    shell_measure measure = measure_of(ring);
    double disc_area = su_measure_closure(&measure, holes).cap_area;
    TRY(su_bridge_and_cap(holes, &pair, 1));
    closure_measure closed = su_measure_closure(&measure, holes);
    return bulges_outwards(ring, closed) && closed.cap_area < disc_area / 2
               ? cap_traced_shell(&closer->tracer, material, index)
               : SUNDER_OK;
}

// Whether a shell's opening shows something: another surface, as in a basket of fruit, or the shell's own
// back, as in a bucket whose material is double-sided. A road between kerbs may also lie in its own opening.
static bool is_meant_to_be_open(const material_closer *material, uint32_t index, const cap_probe *caps,
                                closure_measure closed)
{
    const repair_mesh *mesh = material->mesh;
    double area = mesh->shells.items[index].area, large = SMALL_HOLES * area;
    if ((caps->hiding > UNNOTICED_AREA * area && caps->hiding > caps->backed / 2) || caps->coincident > large)
        return true;
    return mesh->flags.items[*group_members(&mesh->shell_triangles, index)] & TRIANGLE_DRAWN_FROM_BEHIND &&
           caps->upward > large && !material->shells[index].probe.has_facing_sides &&
           fabs(closed.volume) > CONTAINER_DEPTH * caps->upward * sqrt(caps->upward);
}

// Decides how to close a shell, by its shape and by what lies behind it. What needs no more thought is
// closed.
static sunder_result plan_closing(shell_closer *closer, material_closer *material, uint32_t index)
{
    const repair_mesh *mesh = material->mesh;
    const shell *measured = &mesh->shells.items[index];
    closing_plan *open = &material->shells[index];
    loop_capper *holes = &closer->tracer.holes;
    shell_measure measure = measure_of(measured);
    TRY(trace_shell_holes(&closer->tracer, mesh, index));
    TRY(su_cap_holes(holes));
    closure_measure closed = su_measure_closure(&measure, holes);
    bool is_opaque = measured->opacities & OPACITY_BIT(OPAQUE);
    bool is_sheet = is_cut_out(mesh, measured) || su_is_sheet(&measure, holes, !is_opaque);
    *open = (closing_plan){is_sheet ? CLOSING_THICKNESS : CLOSING_CAPS,
                           {.partner = NONE, .clearance = DBL_MAX, .least_clearance = DBL_MAX}};
    if (open->plan == CLOSING_CAPS && closed.cap_area < SMALL_HOLES * measured->area) {
        cap_probe small_caps = {0};
        if (is_opaque && !mesh->trusted && closed.cap_area > UNNOTICED_AREA * measured->area)
            TRY(su_probe_caps(&closer->caster, mesh, index, holes, 0, holes->corners.count, &small_caps));
        if (!is_meant_to_be_open(material, index, &small_caps, closed))
            return closer->caster.mesh_count > 1 ? SUNDER_OK
                                                 : cap_traced_shell(&closer->tracer, material, index);
    }
    if (!is_opaque || mesh->trusted)
        return SUNDER_OK;

    bool bulges = may_hide_solid(measured) && bulges_outwards(measured, closed);
    double depth = bulges ? closed.volume / closed.cap_area : 0;
    depth = depth <= MOULDING_DEPTH * box_max_extent(mesh->solid->report.bounds) ? depth : 0;
    TRY(su_probe_behind_shell(&closer->caster, mesh, index, MOULDING_REACH * depth, &open->probe));
    if (bulges && (open->probe.has_facing_sides || open->probe.covered_share >= MOST_RAYS))
        open->plan = CLOSING_CAPS;
    cap_probe caps = {0};
    if (open->plan == CLOSING_CAPS)
        TRY(su_probe_caps(&closer->caster, mesh, index, holes, 0, holes->corners.count, &caps));
    if (open->plan == CLOSING_CAPS && is_meant_to_be_open(material, index, &caps, closed))
        open->plan = CLOSING_THICKNESS;
    return may_hide_solid(measured) ? try_closing_ring(closer, material, index) : SUNDER_OK;
}

// The shell that this one has behind it, if each covers most of the other and both are still open; or NONE.
static uint32_t find_mutual_partner(const material_closer *material, uint32_t index)
{
    uint32_t pair[2] = {index, material->shells[index].probe.partner};
    for (int i = 0; i < 2; i++) {
        const closing_plan *open = &material->shells[pair[i]];
        if (open->plan == CLOSING_DONE || open->probe.partner_share < MOST_RAYS ||
            open->probe.partner != pair[!i] || !may_hide_solid(&material->mesh->shells.items[pair[i]]))
            return NONE;
    }
    return pair[1];
}

// Makes one solid of two shells that are its two sides, such as a wall's, with bands between their edges.
static sunder_result try_joining_sides(hole_tracer *tracer, material_closer *material, uint32_t index,
                                       uint32_t partner)
{
    repair_mesh *mesh = material->mesh;
    const shell *front = &mesh->shells.items[index], *back = &mesh->shells.items[partner];
    TRY(trace_shell_holes(tracer, mesh, index));
    uint32_t front_loops = tracer->holes.loops.count, pair_count;
    TRY(su_list_open_edges(tracer, mesh, partner));
    TRY(su_trace_holes(tracer, mesh));
    bridge_candidate pairs[MAX_BRIDGED_LOOPS];
    double gap = material->shells[index].probe.least_gap;
    if (!(pair_count = su_match_loops(&tracer->holes, front_loops, gap, pairs)))
        return SUNDER_OK;
    TRY(su_bridge_and_cap(&tracer->holes, pairs, pair_count));

    const uint32_t *members = group_members(&mesh->shell_triangles, partner);
    shell_measure both = measure_of(front);
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, partner); i++)
        both.volume += cone_volume(mesh, members[i], front->apex);
    // If the outer edges found no match, each side was capped by itself and they enclose next to nothing.
    double volume = su_measure_closure(&both, &tracer->holes).volume;
    if (volume < gap * minimum(front->area, back->area) / 2 ||
        is_flat_shell(front->bounds, front->area, volume))
        return SUNDER_OK;
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, partner); i++)
        mesh->triangles.items[members[i]].body = index;
    material->shells[partner].plan = CLOSING_DONE;
    return cap_traced_shell(tracer, material, index);
}

static sunder_result close_sheet(shell_closer *closer, material_closer *material, uint32_t index)
{
    repair_mesh *mesh = material->mesh;
    const shell_probe *probe = &material->shells[index].probe;
    uint32_t first_added = mesh->triangles.count;
    closer->tracer.rim.count = 0;
    TRY(su_list_open_edges(&closer->tracer, mesh, index));
    double thickness = su_choose_thickness(mesh, index, &closer->tracer.rim, probe);
    if (probe->backed_share >= MOST_RAYS && may_hide_solid(&mesh->shells.items[index])) {
        // An uneven gap is narrower somewhere than any ray found it, so it is filled less.
        double evenness = probe->least_gap / probe->greatest_gap;
        thickness = maximum(thickness, FILLED_GAP * evenness * probe->least_gap);
    }
    mesh->solid->report.thickened_sheets++;
    TRY(su_thicken_sheet(mesh, index, &closer->tracer.rim, thickness, material->back_of));
    if (closer->caster.mesh_count > 1)
        TRY(su_register_inlay(&closer->sheets, mesh, &closer->tracer.rim, first_added));
    return su_twin_added_edges(&closer->tracer, mesh, first_added);
}

// Closes a shell's holes: with a recess behind each sheet that is set into one, and then with caps.
static sunder_result close_enclosing_shell(shell_closer *closer, repair_mesh *mesh, uint32_t index)
{
    hole_tracer *tracer = &closer->tracer;
    uint32_t first_added = mesh->triangles.count;
    TRY(trace_shell_holes(tracer, mesh, index));
    mesh->solid->report.closed_holes += tracer->holes.loops.count;
    TRY(su_add_inlay_recesses(&closer->sheets, mesh, index, &tracer->rim));
    TRY(su_twin_added_edges(tracer, mesh, first_added));

    // The edges that the recesses left open are the new rim.
    for (uint32_t half_edge = 3 * first_added; half_edge < mesh->twins.count; half_edge++)
        TRY(PUSH(mesh->memory, &tracer->rim, half_edge));
    uint32_t *rim = tracer->rim.items, *twins = mesh->twins.items, open = 0;
    for (uint32_t i = 0; i < tracer->rim.count; i++) {
        if (twins[rim[i]] == NONE || twins[twins[rim[i]]] != rim[i]) {
            twins[rim[i]] = NONE;
            rim[open++] = rim[i];
        }
    }
    tracer->rim.count = open;
    TRY(su_trace_holes(tracer, mesh));
    TRY(su_cap_holes(&tracer->holes));
    return su_add_hole_caps(tracer, mesh, index);
}

static void drop_shell(repair_mesh *mesh, uint32_t index)
{
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, index); i++)
        mesh->triangles.items[group_members(&mesh->shell_triangles, index)[i]].body = NONE;
    mesh->solid->report.empty_triangles += group_size(&mesh->shell_triangles, index);
}

static sunder_result plan_material_shells(shell_closer *closer, material_closer *material)
{
    repair_mesh *mesh = material->mesh;
    for (uint32_t index = 0; index < mesh->shells.count; index++) {
        const shell *open = &mesh->shells.items[index];
        if (!open->open_edges && !is_cut_out(mesh, open) &&
            !is_flat_shell(open->bounds, open->area, open->volume))
            continue;
        if (!material->shells) {
            TRY(ALLOCATE_ZERO(mesh->memory, material->shells, mesh->shells.count));
            TRY(ALLOCATE_NONE(mesh->memory, material->back_of, mesh->positions.count));
        }
        if (open->area <= FLAT_SHELL * square(box_max_extent(open->bounds)))
            drop_shell(mesh, index);
        else
            TRY(plan_closing(closer, material, index));
    }
    return SUNDER_OK;
}

static sunder_result join_or_thicken_shells(shell_closer *closer, material_closer *material)
{
    for (uint32_t index = 0; material->shells && index < material->mesh->shells.count; index++) {
        uint32_t partner = find_mutual_partner(material, index);
        if (partner != NONE && partner > index)
            TRY(try_joining_sides(&closer->tracer, material, index, partner));
        if (material->shells[index].plan == CLOSING_THICKNESS)
            TRY(close_sheet(closer, material, index));
    }
    return SUNDER_OK;
}

static sunder_result cap_remaining_shells(shell_closer *closer, const material_closer *material)
{
    if (!material->shells)
        return SUNDER_OK;
    for (uint32_t index = 0; index < material->mesh->shells.count; index++)
        if (material->shells[index].plan == CLOSING_CAPS)
            TRY(close_enclosing_shell(closer, material->mesh, index));
    su_free(material->mesh->memory, material->shells);
    return su_measure_shells(material->mesh);
}

sunder_result su_close_shells(repair_mesh *meshes, uint32_t count)
{
    shell_closer closer = {.tracer.holes.polygon.memory = meshes->memory,
                           .caster = {.meshes = meshes, .mesh_count = count}};
    material_closer *materials;
    TRY(ALLOCATE(meshes->memory, materials, count));
    for (uint32_t i = 0; i < count; i++) {
        materials[i] = (material_closer){.mesh = &meshes[i]};
        TRY(plan_material_shells(&closer, &materials[i]));
    }
    su_free(meshes->memory, closer.caster.tree.nodes);
    for (uint32_t i = 0; i < count; i++)
        TRY(join_or_thicken_shells(&closer, &materials[i]));
    // Capping waits until the sheets of all materials are known, since one may be set into a hole.
    for (uint32_t i = 0; i < count; i++)
        TRY(cap_remaining_shells(&closer, &materials[i]));
    su_free(meshes->memory, closer.tracer.unpaired.entries);
    return SUNDER_OK;
}
