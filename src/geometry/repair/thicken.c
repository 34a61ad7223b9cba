// Gives a sheet a back and a rim. The sheet itself stays where it is, as the front.
#include "geometry/repair/close.h"

// The default thickness is the smallest of these fractions of the model's size, the sheet's size and the
// sheet's width. A strip that was any thicker would look like a rod. One that was modelled with two sides, as
// a knife's blade, shows both, and gets less.
#define THICKNESS_OF_MODEL 0.01
#define THICKNESS_OF_SHEET 0.1
#define THICKNESS_OF_WIDTH 0.05
#define THICKNESS_OF_TWO_SIDED_WIDTH 0.02

// To stay below a small part that stands out behind it, a sheet thins down to this fraction.
#define MIN_THINNING 0.25

// A sheet that is not opaque is no thicker than a window pane, and one that is cut out than a leaf. In
// metres.
#define PANE_THICKNESS 0.004
#define LEAF_THICKNESS 0.0002

// A float tells a back from its front down to this fraction of the model's size.
#define MIN_THICKNESS_OF_MODEL 1e-5

// At a crease the back moves farther, to keep the thickness even, but at most by this factor.
#define MITRE_LIMIT 2.0

// Where a sheet curls tighter than its thickness, the back turns inside out. So the thickness is halved, at
// most MAX_HALVINGS times, until the solid has MIN_VOLUME_FRACTION of the volume that a flat sheet would.
#define MAX_HALVINGS 8
#define MIN_VOLUME_FRACTION 0.5

typedef struct back_vertex {
    uint32_t front;
    dvec3 direction;
    double least_cosine; // Between `direction` and the inward normals of the triangles around it.
} back_vertex;

typedef struct sheet_thickener {
    repair_mesh *mesh;
    const uint32_t *triangles;
    uint32_t count, first_back;
    uint32_t *back_of;
    ARRAY(back_vertex) backs;
} sheet_thickener;

static back_vertex *back_vertex_of(const sheet_thickener *sheet, uint32_t vertex)
{
    return &sheet->backs.items[sheet->back_of[vertex] - sheet->first_back];
}

// Approximates the angle at a triangle's corner without acos. Normals that are weighted by it do not depend
// on how a face is triangulated.
static double approximate_corner_angle(const dvec3 corners[3], int k)
{
    dvec3 u = normalize(sub(corners[(k + 1) % 3], corners[k])),
          v = normalize(sub(corners[(k + 2) % 3], corners[k]));
    double chord = length(sub(u, v));
    return chord * (1 + chord * chord / 18);
}

static sunder_result find_back_directions(sheet_thickener *sheet)
{
    repair_mesh *mesh = sheet->mesh;
    for (uint32_t i = 0; i < sheet->count; i++) {
        const uint32_t *v = mesh->triangles.items[sheet->triangles[i]].vertices;
        dvec3 corners[3], normal = normalize(repair_triangle_normal(mesh, sheet->triangles[i]));
        load_corners(mesh->positions.items, v, corners);
        for (int k = 0; k < 3; k++) {
            if (sheet->back_of[v[k]] == NONE) {
                sheet->back_of[v[k]] = sheet->first_back + sheet->backs.count;
                TRY(PUSH(mesh->memory, &sheet->backs, (back_vertex){v[k], splat(0), 1}));
            }
            back_vertex *back = back_vertex_of(sheet, v[k]);
            back->direction = add_scaled(back->direction, normal, -approximate_corner_angle(corners, k));
        }
    }
    for (uint32_t i = 0; i < sheet->backs.count; i++)
        sheet->backs.items[i].direction = normalize(sheet->backs.items[i].direction);

    for (uint32_t i = 0; i < sheet->count; i++) {
        dvec3 inward = negate(normalize(repair_triangle_normal(mesh, sheet->triangles[i])));
        for (int k = 0; k < 3 && length_squared(inward) > 0; k++) {
            back_vertex *back = back_vertex_of(sheet, mesh->triangles.items[sheet->triangles[i]].vertices[k]);
            if (length_squared(back->direction) == 0)
                back->direction = inward;
            back->least_cosine = minimum(back->least_cosine, dot(back->direction, inward));
        }
    }
    return SUNDER_OK;
}

static sunder_result add_back_and_rim(const sheet_thickener *sheet, uint32_t shell_index,
                                      const index_array *rim)
{
    repair_mesh *mesh = sheet->mesh;
    const uint32_t *back_of = sheet->back_of;
    for (uint32_t i = 0; i < sheet->count; i++) {
        const uint32_t *v = mesh->triangles.items[sheet->triangles[i]].vertices;
        TRY(su_add_interior_triangle(mesh, back_of[v[0]], back_of[v[2]], back_of[v[1]], shell_index));
        TRY(su_give_back_look(mesh, mesh->triangles.count - 1, sheet->triangles[i]));
    }
    for (uint32_t i = 0; i < rim->count; i++) {
        uint32_t from = start_vertex(mesh, rim->items[i]), to = end_vertex(mesh, rim->items[i]);
        TRY(su_add_interior_triangle(mesh, to, from, back_of[from], shell_index));
        TRY(su_add_interior_triangle(mesh, to, back_of[from], back_of[to], shell_index));
        TRY(su_give_rim_look(mesh, mesh->triangles.count - 2, rim->items[i]));
    }
    return SUNDER_OK;
}

// Moves the back's vertices to a thickness behind the front, and returns the volume of the thickened sheet.
static double position_back_vertices(const sheet_thickener *sheet, uint32_t first_added, double thickness)
{
    repair_mesh *mesh = sheet->mesh;
    dvec3 *positions = mesh->positions.items,
          apex = positions[mesh->triangles.items[sheet->triangles[0]].vertices[0]];
    for (uint32_t i = 0; i < sheet->backs.count; i++) {
        const back_vertex *back = &sheet->backs.items[i];
        double depth = thickness / maximum(back->least_cosine, 1 / MITRE_LIMIT);
        positions[sheet->first_back + i] = add_scaled(positions[back->front], back->direction, depth);
    }
    double volume = 0;
    for (uint32_t i = 0; i < sheet->count; i++)
        volume += cone_volume(mesh, sheet->triangles[i], apex);
    for (uint32_t t = first_added; t < mesh->triangles.count; t++)
        volume += cone_volume(mesh, t, apex);
    return volume;
}

// Four times the area over the perimeter: a square's side, and twice a strip's width.
static double measure_sheet_width(const repair_mesh *mesh, const shell *sheet, const index_array *rim)
{
    double perimeter = 0;
    for (const uint32_t *edge = rim->items; edge < END_OF(*rim); edge++)
        perimeter += length(sub(mesh->positions.items[end_vertex(mesh, *edge)],
                                mesh->positions.items[start_vertex(mesh, *edge)]));
    return perimeter > 0 ? 4 * sheet->area / perimeter : DBL_MAX;
}

double su_choose_thickness(const repair_mesh *mesh, uint32_t shell_index, const index_array *rim,
                           const shell_probe *probe)
{
    const shell *sheet = &mesh->shells.items[shell_index];
    if (mesh->desc->thickness > 0)
        return mesh->desc->thickness;
    double size = box_max_extent(mesh->solid->report.bounds);
    double of_width =
        sheet->two_sided_area > sheet->area / 2 ? THICKNESS_OF_TWO_SIDED_WIDTH : THICKNESS_OF_WIDTH;
    double usual =
        minimum(minimum(THICKNESS_OF_MODEL * size, THICKNESS_OF_SHEET * box_max_extent(sheet->bounds)),
                of_width * measure_sheet_width(mesh, sheet, rim));
    double clearance = clamp(2 * MIN_THINNING * usual, probe->least_clearance, probe->clearance);
    double limit = sheet->opacities & OPACITY_BIT(OPAQUE)        ? clearance / 2
                   : sheet->opacities & OPACITY_BIT(SEE_THROUGH) ? PANE_THICKNESS
                                                                 : LEAF_THICKNESS;
    return maximum(minimum(usual, limit), minimum(MIN_THICKNESS_OF_MODEL * size,
                                                  THICKNESS_OF_SHEET * box_max_extent(sheet->bounds)));
}

sunder_result su_thicken_sheet(repair_mesh *mesh, uint32_t shell_index, const index_array *rim,
                               double thickness, uint32_t *back_of)
{
    const shell *measured = &mesh->shells.items[shell_index];
    sheet_thickener sheet = {.mesh = mesh,
                             .triangles = group_members(&mesh->shell_triangles, shell_index),
                             .count = group_size(&mesh->shell_triangles, shell_index),
                             .first_back = mesh->positions.count};
    sheet.back_of = back_of;
    uint32_t first_added = mesh->triangles.count;
    TRY(RESERVE(mesh->memory, &sheet.backs, sheet.count));
    TRY(find_back_directions(&sheet));
    TRY(EXTEND(mesh->memory, &mesh->positions, sheet.backs.count));
    TRY(add_back_and_rim(&sheet, shell_index, rim));

    for (int halvings = 0; halvings <= MAX_HALVINGS; halvings++, thickness /= 2)
        if (position_back_vertices(&sheet, first_added, thickness) >=
            MIN_VOLUME_FRACTION * thickness * measured->area)
            break;
    su_free(mesh->memory, sheet.backs.items);
    return SUNDER_OK;
}
