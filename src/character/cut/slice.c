// Slices a posed mesh. Only the band of triangles that cross the blade's plane goes to the clipper.
#include "character/cut/clipping.h"
#include "character/cut/seal.h"

// As fractions of the mesh's size: how near to the plane a vertex counts as on it, how far off the plane the
// clipper then sees that vertex, and the length below which a cut edge is only rounding.
#define ON_PLANE_DISTANCE 0x1p-19
#define ON_PLANE_NUDGE 0x1p-28
#define SLICE_TOLERANCE 0x1p-20
// A vertex's side until assign_coplanar_sides() has decided it.
#define ON_PLANE 2
// Shorter runs of triangles are not worth listing.
#define MIN_UNIFORM_RUN 8

// Vertices on the plane that are joined by edges.
typedef struct coplanar_patch {
    double area; // Of the triangles between those vertices, signed along the plane's normal.
    bool meets_side[2];
} coplanar_patch;

// Triangles of the band that are joined by edges which cross the plane.
typedef struct cross_section {
    box bounds; // In the plane's axes.
    double area;
    bool is_spared;  // It is not cut, because it is open or the blade does not cover all of it.
    bool meets_body; // It is not only of a bone or a wire that stands out of an earlier cap.
} cross_section;

// The blade's plane, given by its point nearest to the model's origin. Heights measured from a far point
// would be too coarse to agree with the clipper.
static sunder_blade blade_plane(const sunder_blade *blade)
{
    dvec3 normal = blade->normal;
    return (sunder_blade){.point = scale(normal, dot(blade->point, normal)), .normal = normal};
}

// Gives each vertex on the plane a side. A face in the plane stays with the volume behind it, so that no
// sliver is shaved off.
static sunder_result assign_coplanar_sides(posed_mesh *mesh, const sunder_blade *blade)
{
    posed_vertex *vertices = mesh->vertices.items;
    uint32_t *sets;
    coplanar_patch *patches;
    TRY(sets_create(mesh->memory, &sets, mesh->vertices.count));
    TRY(ALLOCATE_ZERO(mesh->memory, patches, mesh->vertices.count));
    // The first pass joins the patches, and the second measures them.
    for (int joined = 0; joined < 2; joined++) {
        FOR_POSED_TRIANGLES (triangle, mesh) {
            const posed_vertex *ends[3] = {&vertices[triangle->corners[0]], &vertices[triangle->corners[1]],
                                           &vertices[triangle->corners[2]]};
            for (int k = 0; (ends[0]->side | ends[1]->side | ends[2]->side) & ON_PLANE && k < 6; k++) {
                const posed_vertex *from = ends[k / 2], *to = ends[(k / 2 + 1 + k % 2) % 3];
                if (from->side == ON_PLANE && to->side == ON_PLANE && !joined)
                    sets_join(sets, from->weld, to->weld);
                if (from->side == ON_PLANE && to->side != ON_PLANE && joined)
                    patches[sets_find(sets, from->weld)].meets_side[to->side] = true;
            }
            if (joined && ends[0]->side & ends[1]->side & ends[2]->side & ON_PLANE) {
                dvec3 corners[3];
                load_posed_corners(mesh, triangle, corners);
                patches[sets_find(sets, ends[0]->weld)].area +=
                    dot(area_normal(corners[0], corners[1], corners[2]), blade->normal);
            }
        }
    }
    for (posed_vertex *vertex = vertices; vertex < vertices + mesh->vertices.count; vertex++) {
        if (vertex->side != ON_PLANE)
            continue;
        const coplanar_patch *around = &patches[sets_find(sets, vertex->weld)];
        vertex->side = around->meets_side[1] && (!around->meets_side[0] || around->area < 0);
    }
    return SUNDER_OK;
}

static sunder_result assign_blade_sides(posed_mesh *mesh, const sunder_blade *blade)
{
    const sunder_blade plane = blade_plane(blade);
    double tolerance = ON_PLANE_DISTANCE * mesh->size;
    bool any_on_plane = false;
    for (const keyed_run *run = mesh->site_runs.items; run < END_OF(mesh->site_runs); run++) {
        box bounds = mesh->regions.items[run->key].bounds;
        double middle = blade_signed_distance(&plane, box_centre(bounds));
        bool is_clear = fabs(middle) > dot(box_extent(bounds), absolute(plane.normal)) / 2 + 2 * tolerance;
        posed_vertex *vertices = mesh->vertices.items;
        for (uint32_t i = run->first, end = run->end; is_clear && middle > 0 && i < end; i++)
            vertices[i].side = 1;
        for (uint32_t i = run->first, end = run->end; !is_clear && i < end; i++) {
            double height = blade_signed_distance(&plane, posed_position(mesh, i));
            vertices[i].side = (uint8_t)(fabs(height) <= tolerance ? ON_PLANE : height > 0);
            any_on_plane |= fabs(height) <= tolerance;
        }
    }
    return any_on_plane ? assign_coplanar_sides(mesh, blade) : SUNDER_OK;
}

static uint32_t site_and_side(const posed_vertex *vertex)
{
    return vertex->site | (uint32_t)vertex->side << 16;
}

// The end of the run of triangles that have this triangle's section, and its first corner's site and side.
static uint32_t find_uniform_run_end(const posed_mesh *mesh, uint32_t first)
{
    const posed_vertex *vertices = mesh->vertices.items;
    const posed_triangle *triangle = mesh->triangles.items + first, *end = END_OF(mesh->triangles);
    for (uint32_t section = triangle->section, key = site_and_side(&vertices[triangle->corners[0]]);
         triangle < end; triangle++)
        if ((triangle->section ^ section) | (site_and_side(&vertices[triangle->corners[0]]) ^ key) |
            (site_and_side(&vertices[triangle->corners[1]]) ^ key) |
            (site_and_side(&vertices[triangle->corners[2]]) ^ key))
            break;
    return (uint32_t)(triangle - mesh->triangles.items);
}

// Adds the triangles from `first` on that cross the plane to the clipper. The first call also lists the
// mesh's uniform runs; a later one sees only triangles that sealing has added.
static sunder_result list_band_triangles(mesh_clipper *clip, uint32_t first)
{
    posed_mesh *mesh = clip->mesh;
    const posed_vertex *vertices = mesh->vertices.items;
    for (uint32_t i = first, end; i < mesh->triangles.count; i = max_u32(end, i + 1)) {
        posed_triangle *triangle = &mesh->triangles.items[i];
        end = find_uniform_run_end(mesh, i);
        if (end > i + MIN_UNIFORM_RUN && !first)
            TRY(PUSH(mesh->memory, &mesh->uniform_runs,
                     (keyed_run){vertices[triangle->corners[0]].site, i, end}));
        if (vertices[triangle->corners[0]].side == vertices[triangle->corners[1]].side &&
            vertices[triangle->corners[0]].side == vertices[triangle->corners[2]].side)
            continue;
        triangle->section = has_welded_corners(mesh, triangle) ? NONE : triangle->section;
        TRY(triangle->section == NONE ? SUNDER_OK : PUSH(mesh->memory, &clip->triangles, i));
    }
    return su_pair_clip_edges(clip, true);
}

// Finds where a half-edge crosses the plane. Returns 1 if it runs to the front, -1 to the back, or else 0.
static int find_plane_crossing(const mesh_clipper *clip, const sunder_blade *blade, uint32_t half_edge,
                               dvec3 *point)
{
    const posed_mesh *mesh = clip->mesh;
    uint32_t from = vertex_of_corner(clip, half_edge), to = vertex_of_corner(clip, next_half_edge(half_edge));
    int direction = mesh->vertices.items[to].side - mesh->vertices.items[from].side;
    if (direction) {
        dvec3 a = posed_position(mesh, from), b = posed_position(mesh, to);
        double start = blade_signed_distance(blade, a), end = blade_signed_distance(blade, b);
        *point = lerp(a, b, start != end ? clamp(start / (start - end), 0, 1) : 0);
    }
    return direction;
}

// Lists the band, and seals each shell that has an open edge where the blade cuts.
static sunder_result find_closed_band(mesh_clipper *clip, mesh_sealer *sealer, const sunder_blade *blade)
{
    posed_mesh *mesh = clip->mesh;
    index_array open = {0};
    dvec3 point;
    TRY(list_band_triangles(clip, 0));
    for (uint32_t i = 0; i < 3 * clip->triangles.count; i++)
        if (clip->solid.twins.items[i] == NONE && find_plane_crossing(clip, blade, i, &point) &&
            blade_covers(blade, point))
            TRY(PUSH(mesh->memory, &open, vertex_of_corner(clip, i)));
    if (!open.count)
        return SUNDER_OK;
    uint32_t first_added = mesh->triangles.count;
    sealer->closes_sleeves = true;
    TRY(su_seal_shells(sealer, &open));
    TRY(su_keep_hidden_fillings(sealer));
    return list_band_triangles(clip, first_added);
}

static void measure_cross_sections(const mesh_clipper *clip, const sunder_blade *blade,
                                   const uint32_t *section_of, cross_section *sections)
{
    plane_axes axes = axes_from_normal(blade->normal);
    for (uint32_t i = 0; i < clip->triangles.count; i++) {
        cross_section *section = &sections[section_of[i]];
        dvec2 ends[2] = {{0, 0}, {0, 0}};
        uint32_t drawn = clipped_triangle(clip, i)->section;
        section->meets_body |=
            drawn == SEAL_SECTION || clip->mesh->sections.items[drawn].render_material != SUNDER_CORE;
        for (uint32_t half_edge = 3 * i; half_edge < 3 * i + 3; half_edge++) {
            dvec3 point;
            int direction = find_plane_crossing(clip, blade, half_edge, &point);
            if (!direction)
                continue;
            dvec2 end = ends[direction > 0] = to_plane_coords(&axes, point);
            section->bounds = box_including(section->bounds, (dvec3){end.x, end.y, 0});
            section->is_spared |= clip->solid.twins.items[half_edge] == NONE || !blade_covers(blade, point);
        }
        section->area += orient2d((dvec2){0, 0}, ends[0], ends[1]);
    }
}

// Removes the spared cross-sections from the band, and gives each remaining triangle its body. A clockwise
// cross-section may be a hole in any other that contains it, so the two are one body and are capped together.
// A cross-section inside a spared one is spared too.
static sunder_result choose_cross_sections(mesh_clipper *clip, const sunder_blade *blade, uint32_t **bodies)
{
    arena *memory = clip->mesh->memory;
    uint32_t *section_of, *nests, kept = 0;
    cross_section *sections;
    TRY(sets_create(memory, &section_of, clip->triangles.count));
    for (uint32_t i = 0; i < 3 * clip->triangles.count; i++)
        if (clip->same_edge[i] != NONE)
            sets_join(section_of, i / 3, clip->same_edge[i] / 3);
    uint32_t count = sets_number(section_of, clip->triangles.count);
    TRY(sets_create(memory, &nests, count));
    TRY(ALLOCATE(memory, sections, count));
    for (uint32_t i = 0; i < count; i++)
        sections[i] = (cross_section){.bounds = empty_box()};
    measure_cross_sections(clip, blade, section_of, sections);
    for (uint32_t inner = 0; inner < count; inner++) {
        sections[inner].is_spared |= !sections[inner].meets_body && sections[inner].area > 0;
        bool is_hole = sections[inner].area < -square(SLICE_TOLERANCE * clip->mesh->size);
        for (uint32_t outer = 0; (is_hole || blade->radius > 0) && outer < count; outer++) {
            if (sections[outer].area <= 0 || !box_contains(sections[outer].bounds, sections[inner].bounds))
                continue;
            sections[inner].is_spared |= sections[outer].is_spared;
            if (is_hole)
                sets_join(nests, inner, outer);
        }
    }
    sets_number(nests, count);
    for (uint32_t i = 0; i < clip->triangles.count; i++) {
        bool is_cut = !sections[section_of[i]].is_spared;
        clip->triangles.items[kept] = clip->triangles.items[i];
        section_of[kept] = nests[section_of[i]];
        kept += is_cut;
    }
    *bodies = section_of;
    bool fewer = kept < clip->triangles.count;
    clip->triangles.count = kept;
    return fewer ? su_pair_clip_edges(clip, true) : SUNDER_OK;
}

static sunder_result clip_band(sunder_context *context, mesh_clipper *clip, const sunder_blade *blade,
                               const uint32_t *bodies)
{
    posed_mesh *mesh = clip->mesh;
    const sunder_blade plane = blade_plane(blade);
    dvec3 seeds[2];
    TRY(su_load_clip_solid(clip, bodies, &AFFINE_IDENTITY, SLICE_TOLERANCE * mesh->size));
    for (uint32_t i = 0; i < clip->welds.count; i++) {
        double height = blade_signed_distance(&plane, clip->solid.positions.items[i]);
        double wanted =
            (mesh->vertices.items[clip->welds.items[i]].side ? ON_PLANE_NUDGE : -ON_PLANE_NUDGE) * mesh->size;
        if (fabs(height) <= ON_PLANE_DISTANCE * mesh->size)
            clip->solid.nudges.items[i] = to_vec3(scale(blade->normal, wanted - height));
    }
    box *bounds = &clip->solid.material_groups.items->bounds;
    su_blade_sites(&plane, *bounds = box_expand(*bounds, mesh->size / 2), seeds);
    return su_clip_into_cells(context, clip, seeds, 2);
}

sunder_result su_slice_mesh(sunder_context *context, posed_mesh *mesh, const sunder_blade *blade)
{
    mesh_clipper clip = {.mesh = mesh};
    mesh_sealer sealer = make_mesh_sealer(mesh);
    uint32_t *bodies;
    TRY(assign_blade_sides(mesh, blade));
    TRY(find_closed_band(&clip, &sealer, blade));
    TRY(choose_cross_sections(&clip, blade, &bodies));
    TRY(RESERVE(mesh->memory, &mesh->added, 4 * clip.triangles.count + 64));
    TRY(clip.triangles.count ? clip_band(context, &clip, blade, bodies) : SUNDER_OK);
    TRY(RESERVE(mesh->memory, &mesh->shell_pairs, 2 * clip.cells.points.count));
    for (uint32_t i = 0; i < clip.cells.points.count; i++) {
        uint32_t edge = clip.cells.points.items[i].half_edge;
        mesh->shell_pairs.items[mesh->shell_pairs.count++] = vertex_of_corner(&clip, edge);
        mesh->shell_pairs.items[mesh->shell_pairs.count++] = vertex_of_corner(&clip, next_half_edge(edge));
    }
    TRY(clip.triangles.count ? su_rebuild_sliced_band(&clip, blade, &sealer.sleeves) : SUNDER_OK);
    su_remove_seals(&sealer);
    return SUNDER_OK;
}
