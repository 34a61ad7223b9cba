// A reference stress solver: assembles the stiffness matrix, and factors it with CHOLMOD.
#include "cholmod_peer.h"

#include "base/numerics.h"
#include "measure.h"

#include <cholmod.h>
#include <stdlib.h>

// A bond as a finite element: its load on chunk `a` is stiffness * strain * (the motions of `a` and `b`).
typedef struct element {
    double stiffness[6][6], strain[6][12];
} element;

static double spring_length(const sunder_bond *bond, dvec3 centre)
{
    dvec3 offset = sub(bond->centroid, centre);
    return fmax(fabs(dot(offset, to_dvec3(bond->normal))), fmax(length(offset) / 4, sqrt(bond->area) / 100));
}

// The second moments in the face's plane, no less than an ellipse of that area has.
static void face_moments(const sunder_bond *bond, dvec3 axes[3], double second[3])
{
    plane_axes plane = axes_from_normal(normalize(to_dvec3(bond->normal)));
    dvec3 along_u = tensor_apply(bond->second_moments, plane.u),
          along_v = tensor_apply(bond->second_moments, plane.v);
    double angle = atan2(2 * dot(along_u, plane.v), dot(along_u, plane.u) - dot(along_v, plane.v)) / 2;
    double disc = square(bond->area) / (4 * PI);
    axes[0] = from_plane_coords(&plane, (dvec2){cos(angle), sin(angle)});
    axes[1] = cross(plane.normal, axes[0]);
    axes[2] = plane.normal;
    second[0] = fmax(dot(axes[0], tensor_apply(bond->second_moments, axes[0])), disc);
    second[1] = fmax(dot(axes[1], tensor_apply(bond->second_moments, axes[1])), disc * disc / second[0]);
}

static element make_element(const blocks *model, const sunder_bond *bond)
{
    element result = {0};
    double depth = 0, second[3];
    for (unsigned side = 0; side < (bond->b == SUNDER_GROUND ? 1u : 2u); side++) {
        dvec3 centre = model->chunks[side ? bond->b : bond->a].centre;
        depth += spring_length(bond, centre);
        for (unsigned k = 0; k < 3; k++) {
            double sign = side ? 1 : -1;
            result.strain[k][6 * side + k] = result.strain[3 + k][6 * side + 3 + k] = sign;
            for (unsigned i = 0; i < 3; i++)
                result.strain[i][6 * side + 3 + k] =
                    sign * component(cross(unit_axis(k), sub(bond->centroid, centre)), i);
        }
    }
    dvec3 axes[3];
    face_moments(bond, axes, second);
    double e = sunder_material_default().youngs_modulus / depth,
           g = sunder_material_default().shear_modulus / depth;
    const double linear_stiffness[3] = {g * bond->area, g * bond->area, e * bond->area};
    const double angular_stiffness[3] = {e * second[1], e * second[0], g * (second[0] + second[1])};
    for (unsigned i = 0; i < 27; i++) {
        unsigned axis = i / 9, row = i / 3 % 3, column = i % 3;
        double outer = component(axes[axis], row) * component(axes[axis], column);
        result.stiffness[row][column] += linear_stiffness[axis] * outer;
        result.stiffness[3 + row][3 + column] += angular_stiffness[axis] * outer;
    }
    return result;
}

static bool is_anchored(const sunder_structure *structure, uint32_t chunk)
{
    sunder_island island = sunder_island_default();
    return sunder_structure_get_island(structure, sunder_structure_island_of(structure, chunk), &island) &&
           island.anchored;
}

static sunder_bond_state anchored_bond_state(const sunder_structure *structure, uint32_t bond)
{
    sunder_bond_state state = sunder_bond_state_default();
    sunder_structure_get_bond(structure, bond, &state);
    state.health *= is_anchored(structure, state.a);
    return state;
}

static int global_dof(const sunder_bond *bond, int local_dof)
{
    uint32_t chunk = local_dof < 6 ? bond->a : bond->b;
    return chunk == SUNDER_GROUND ? -1 : 6 * (int)chunk + local_dof % 6;
}

static void add_entry(cholmod_triplet *entries, int row, int column, double value)
{
    if (row < 0 || row > column)
        return;
    ((int *)entries->i)[entries->nnz] = row;
    ((int *)entries->j)[entries->nnz] = column;
    ((double *)entries->x)[entries->nnz++] = value;
}

static cholmod_sparse *assemble(const blocks *model, const sunder_structure *structure, bool whole_blocks,
                                cholmod_common *common)
{
    size_t size = 6 * (size_t)model->chunk_count;
    cholmod_triplet *entries =
        cholmod_allocate_triplet(size, size, 78 * (size_t)model->bond_count + size, 1, CHOLMOD_REAL, common);
    for (int i = 0; i < (int)size; i++)
        add_entry(entries, i, i, !is_anchored(structure, (uint32_t)i / 6));
    for (uint32_t i = 0; i < model->bond_count; i++) {
        if (anchored_bond_state(structure, i).health == 0)
            continue;
        element bond_element = make_element(model, &model->bonds[i]);
        for (int entry = 0; entry < 144; entry++) {
            double sum = 0;
            for (int k = 0; k < 36; k++)
                sum += bond_element.strain[k / 6][entry / 12] * bond_element.stiffness[k / 6][k % 6] *
                       bond_element.strain[k % 6][entry % 12];
            add_entry(entries, global_dof(&model->bonds[i], entry / 12),
                      global_dof(&model->bonds[i], entry % 12), sum);
        }
    }
    cholmod_sparse *stiffness = cholmod_triplet_to_sparse(entries, 0, common);
    if (!whole_blocks)
        cholmod_drop(0, stiffness, common);
    cholmod_free_triplet(&entries, common);
    return stiffness;
}

static comparison compare_forces(const blocks *model, const sunder_structure *structure,
                                 const double *motions)
{
    double greatest[2] = {0, 0}, errors[2] = {0, 0};
    for (uint32_t i = 0; i < model->bond_count; i++) {
        sunder_bond_state ours = anchored_bond_state(structure, i);
        if (ours.health == 0)
            continue;
        element bond_element = make_element(model, &model->bonds[i]);
        double load[6] = {0};
        for (int local_dof = 0; local_dof < 12; local_dof++)
            for (int k = 0, unknown = global_dof(&model->bonds[i], local_dof); k < 36 && unknown >= 0; k++)
                load[k / 6] += bond_element.stiffness[k / 6][k % 6] * bond_element.strain[k % 6][local_dof] *
                               motions[unknown];
        for (int half = 0; half < 2; half++) {
            dvec3 theirs = {load[3 * half], load[3 * half + 1], load[3 * half + 2]};
            greatest[half] = fmax(greatest[half], length(theirs));
            errors[half] = fmax(errors[half], length(sub(theirs, half ? ours.moment : ours.force)));
        }
        greatest[1] = fmax(greatest[1], length((dvec3){load[0], load[1], load[2]}) * sqrt(ours.area) / 6);
    }
    return (comparison){0, errors[0] / greatest[0], errors[1] / greatest[1]};
}

comparison compare_with_cholmod(const blocks *model, const sunder_structure *structure, bool whole_blocks)
{
    cholmod_common common;
    cholmod_start(&common);
    cholmod_sparse *stiffness = assemble(model, structure, whole_blocks, &common);
    cholmod_dense *weights = cholmod_zeros(stiffness->nrow, 1, CHOLMOD_REAL, &common);
    for (uint32_t i = 0; i < model->chunk_count; i++)
        ((double *)weights->x)[6 * (size_t)i + 1] = -9.81 * model->chunks[i].mass;

    double start = now_ms();
    cholmod_factor *factor = cholmod_analyze(stiffness, &common);
    cholmod_factorize(stiffness, factor, &common);
    cholmod_dense *motions = cholmod_solve(CHOLMOD_A, factor, weights, &common);
    double spent = now_ms() - start;
    if (common.status != CHOLMOD_OK)
        abort();

    comparison result = compare_forces(model, structure, motions->x);
    result.milliseconds = spent;
    cholmod_free_dense(&motions, &common);
    cholmod_free_dense(&weights, &common);
    cholmod_free_factor(&factor, &common);
    cholmod_free_sparse(&stiffness, &common);
    cholmod_finish(&common);
    return result;
}
