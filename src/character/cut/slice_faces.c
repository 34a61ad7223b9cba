// Turns the pieces that the clipper has made of a slice's band into triangles and caps.
#include "character/cut/clipping.h"
#include "character/cut/cut_caps.h"
#include "geometry/loops.h"

typedef struct band_builder {
    mesh_clipper *clip;
    const map *sleeves;
    map corners[2]; // On each side, from an edge between two of the clipper's points to the corner that
                    // starts it.
    loop_finder border;
    stump_builder stump;
} band_builder;

static sunder_result add_piece_surface(band_builder *band, const cell_piece *piece)
{
    mesh_clipper *clip = band->clip;
    posed_mesh *mesh = clip->mesh;
    uint8_t side = (uint8_t)piece->site;
    for (uint32_t i = 0, vertices[3]; i < piece->facet_count; i++) {
        const facet *face = &piece_facets(&clip->cells, piece)[i];
        if (facet_cap(&clip->cells, face))
            continue;
        for (uint32_t k = 0; k < 3; k++) {
            TRY(su_get_surface_vertex(clip, face->points[k], face->source, side, &vertices[k]));
            *map_at(&band->corners[side], pair_key(face->points[k], face->points[(k + 1) % 3])) =
                3 * mesh->triangles.count + k;
        }
        TRY(add_posed_triangle(mesh, vertices, clipped_triangle(clip, face->source)->section));
    }
    return SUNDER_OK;
}

// Adds to the rim the edge that starts at a corner of the clipper's facets. Where the plane runs along an
// edge of the mesh, only one side has a triangle of the band beside it.
static sunder_result add_slice_rim_edge(band_builder *band, uint8_t side, uint32_t facet_corner)
{
    mesh_clipper *clip = band->clip;
    const facet *face = &clip->cells.facets.items[facet_corner / 3];
    uint32_t from = face->points[facet_corner % 3], to = face->points[(facet_corner + 1) % 3], ends[2],
             corner = map_get(&band->corners[side], pair_key(to, from));
    if (corner != NONE) {
        const posed_triangle *beside = &clip->mesh->triangles.items[corner / 3];
        return su_add_cut_rim_edge(clip->mesh, &band->stump, beside->corners[(corner + 1) % 3],
                                   beside->corners[corner % 3], beside->section);
    }
    const cell_piece *piece = clip->cells.pieces.items;
    while (facet_corner / 3 - piece->first_facet >= piece->facet_count)
        piece++;
    TRY(su_get_clip_weld(clip, from, piece, side, &ends[0]));
    TRY(su_get_clip_weld(clip, to, piece, side, &ends[1]));
    corner = map_get(&band->corners[!side], pair_key(from, to));
    return su_add_cut_rim_edge(clip->mesh, &band->stump, ends[0], ends[1],
                               corner == NONE ? NONE : clip->mesh->triangles.items[corner / 3].section);
}

static bool is_corner_on_sleeve(const band_builder *band, uint32_t facet_corner)
{
    const mesh_clipper *clip = band->clip;
    const cut_point *point =
        find_cut_point(&clip->cells, clip->cells.facets.items[facet_corner / 3].points[facet_corner % 3]);
    return band->sleeves->count && point && point->half_edge != NONE &&
           map_get(band->sleeves, weld_of(clip->mesh, vertex_of_corner(clip, point->half_edge))) != NONE;
}

static bool is_at_or_beside_cut(const posed_mesh *mesh, uint32_t site)
{
    const site_region *regions = mesh->regions.items;
    bool is_near =
        regions[site].touched || (regions[site].parent != NONE && regions[regions[site].parent].touched);
    for (uint32_t i = site + 1; !is_near && i < mesh->regions.count; i++)
        is_near = regions[i].parent == site && regions[i].touched;
    return is_near;
}

// How far the skin of the regions at and beside the cut reaches from the plane, on one side.
static double measure_side_depth(const posed_mesh *mesh, const sunder_blade *blade, uint8_t side)
{
    double depth = 0;
    for (const keyed_run *run = mesh->site_runs.items; run < END_OF(mesh->site_runs); run++) {
        // That is deep enough for any cap.
        if (depth > mesh->size / 8 || !is_at_or_beside_cut(mesh, run->key))
            continue;
        for (uint32_t i = run->first; i < run->end; i++)
            depth = maximum(depth, (side ? 1 : -1) * blade_signed_distance(blade, posed_position(mesh, i)));
    }
    return depth;
}

// Replaces the clipper's flat caps on one side by a cap with their outline.
static sunder_result cap_slice_side(band_builder *band, const sunder_blade *blade, uint8_t side)
{
    const dissection *cells = &band->clip->cells;
    loop_finder *border = &band->border;
    TRY(su_begin_border(border));
    for (const cell_piece *piece = cells->pieces.items; piece < END_OF(cells->pieces); piece++) {
        for (uint32_t i = 3 * piece->first_facet;
             piece->site == side && i < 3 * (piece->first_facet + piece->facet_count); i++) {
            const facet *face = &cells->facets.items[i / 3];
            if (facet_cap(cells, face))
                TRY(su_add_border_edge(border, face->points[i % 3], face->points[(i + 1) % 3], i));
        }
    }
    TRY(su_chain_border(border));
    reset_stump_rim(&band->stump);
    for (uint32_t loop = 0; loop < border->ends.count; loop++) {
        TRY(capper_begin_loop(&band->stump.rim));
        for (uint32_t i = loop_start(border, loop); i < border->ends.items[loop]; i++) {
            TRY(add_slice_rim_edge(band, side, border->labels.items[i]));
            END_OF(band->stump.edges)[-1].is_sheet = is_corner_on_sleeve(band, border->labels.items[i]);
        }
    }
    stump_cut cut = {scale(blade->normal, side ? -1 : 1),
                     .depth = measure_side_depth(band->clip->mesh, blade, side)};
    return su_add_cut_cap(band->clip->mesh, &band->stump, &cut, NONE);
}

sunder_result su_rebuild_sliced_band(mesh_clipper *clip, const sunder_blade *blade, const map *sleeves)
{
    arena *memory = clip->mesh->memory;
    band_builder band = {clip, sleeves, .border.memory = memory, .stump = make_stump_builder(memory)};
    for (int side = 0; side < 2; side++)
        TRY(map_reset(memory, &band.corners[side], 3 * (size_t)clip->cells.facets.count));
    for (uint32_t i = 0; i < clip->cells.pieces.count; i++)
        TRY(add_piece_surface(&band, &clip->cells.pieces.items[i]));
    for (uint32_t i = 0; i < clip->triangles.count; i++)
        su_remove_cut_triangle(clip->mesh, clip->triangles.items[i]);
    TRY(cap_slice_side(&band, blade, 0));
    return cap_slice_side(&band, blade, 1);
}
