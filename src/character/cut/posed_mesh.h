// The working mesh of a cut: skin posed in model space, whose triangles are replaced as they are cut.
#pragma once

#include "base/blade.h"
#include "base/sets.h"
#include "base/sort.h"
#include "character/bake/stump.h"
#include "character/runtime/character.h"

// The skin that is cut, in bind space: either a cut mesh, or some patches of an asset.
typedef struct cut_source {
    const sunder_character_asset *asset; // NULL for a limb.
    cut_mesh *mesh;                      // NULL for a character that has not been cut before.
    index_array patches;                 // The patches that such a character has.
    const sunder_part *part;
    const uint32_t *welds; // A number below `weld_count` for each of the part's vertices.
    uint32_t weld_count;
} cut_source;

// The pose in which the skin is cut.
typedef struct cut_pose {
    transform model; // From model space to world space.
    sunder_matrix *matrices, *palette;
    float *morph_weights;
    cloth_pose cloth;
} cut_pose;

typedef struct posed_vertex {
    uint32_t id;   // Its index in the source part; an added vertex's counts on from that part's last.
    uint32_t weld; // The first vertex at the same position.
    uint16_t site;
    uint8_t side;     // 0 behind the blade, and 1 in front.
    uint8_t covering; // As in bake/covering.h.
} posed_vertex;

typedef struct posed_triangle {
    uint32_t corners[3];
    uint32_t section; // NONE once the triangle has been removed.
} posed_triangle;

// Consecutive vertices or triangles with one key. Most skin is far from the cut, and is handled by the run.
typedef struct keyed_run {
    uint32_t key, first, end;
} keyed_run;

typedef ARRAY(keyed_run) keyed_run_array;

// The skin of one site.
typedef struct site_region {
    posed_hull uncut; // The site's mass hull before this cut, and its bone.
    box bounds;
    uint32_t parent, vertex_count;
    uint32_t group;    // Regions of one group hold together where they overlap, and share their mass.
    uint8_t sides;     // A bit for each side of the blade on which it has skin.
    bool touched;      // The cut may have divided its skin.
    bool joint_is_cut; // A wound has removed its joint.
} site_region;

typedef struct posed_mesh {
    arena *memory;
    const sunder_part *part; // The source's.
    const sunder_matrix *palette;
    vertex_layout layout;
    tissue_palette tissues;
    ARRAY(bone_segment) bones; // In the pose.
    double size;               // The scale of its coordinates, for tolerances.
    ARRAY(site_region) regions;

    ARRAY(posed_vertex) vertices;
    ARRAY(sunder_vec3) positions, normals;
    float_array tangents;
    ARRAY(unpacked_vertex) added; // The vertices that the cut has added, in bind space.
    ARRAY(posed_triangle) triangles;
    ARRAY(sunder_section) sections;

    keyed_run_array site_runs;    // The source's vertices, keyed by site.
    keyed_run_array uniform_runs; // Triangles with one site, side and section, keyed by site.
    index_array site_seams;       // Vertices that are welded to a vertex of another site.
    index_array shell_pairs;      // Pairs of vertices that were on one shell before the cut.
    bool is_cut;
} posed_mesh;

// Loops over all triangles, including the removed ones.
#define FOR_POSED_TRIANGLES(each, mesh) \
    for (const posed_triangle *(each) = (mesh)->triangles.items; (each) < END_OF((mesh)->triangles); (each)++)

// posed_mesh.c

// Fills a mesh that has its memory and its regions, and is otherwise zero.
sunder_result su_pose_mesh(sunder_context *context, posed_mesh *mesh, const cut_source *source,
                           const cut_pose *pose);
// The section for SUNDER_INTERIOR or SUNDER_CORE, which is added if there is none yet.
uint32_t su_get_cut_section(posed_mesh *mesh, uint32_t render_material);
sunder_result su_add_vertex_copy(posed_mesh *mesh, uint32_t original, uint32_t *vertex);
// Adds a vertex that is posed on the straight line between two others, and is welded to nothing.
sunder_result su_add_vertex_between(posed_mesh *mesh, uint32_t from, uint32_t to, double fraction,
                                    uint32_t *vertex);
// Returns a vertex in bind space. A vertex of the source is first loaded into `buffer`.
const unpacked_vertex *su_get_bind_vertex(const posed_mesh *mesh, uint32_t vertex, unpacked_vertex *buffer);
// Moves a vertex that the cut has added, so that it is posed at a point.
void su_move_added_vertex(posed_mesh *mesh, uint32_t vertex, dvec3 point);
// Adds a copy of a vertex that is posed at another point.
sunder_result su_add_vertex_at(posed_mesh *mesh, uint32_t original, dvec3 point, uint32_t *vertex);
// Adds a copy of a vertex, with the attributes of tissue.
sunder_result su_add_tissue_vertex(posed_mesh *mesh, uint32_t original, const tissue_shading *shading,
                                   uint32_t *vertex);
// Removes a triangle that has been cut, and marks its regions as touched.
void su_remove_cut_triangle(posed_mesh *mesh, uint32_t index);

// slice.c and carve.c

// Splits the triangles that a blade covers, caps both sides, and gives each vertex its side.
sunder_result su_slice_mesh(sunder_context *context, posed_mesh *mesh, const sunder_blade *blade);
// Subtracts a wound's shape, and lines the cavity. `to_model` leads from wound space to model space.
sunder_result su_carve_wound(sunder_context *context, posed_mesh *mesh, const shader_wound *wound,
                             const affine *to_model);

static inline dvec3 posed_position(const posed_mesh *mesh, uint32_t vertex)
{
    return to_dvec3(mesh->positions.items[vertex]);
}

static inline uint32_t weld_of(const posed_mesh *mesh, uint32_t vertex)
{
    return mesh->vertices.items[vertex].weld;
}

static inline uint32_t site_of(const posed_mesh *mesh, uint32_t vertex)
{
    return mesh->vertices.items[vertex].site;
}

static inline vertex_origins posed_origins(const posed_mesh *mesh)
{
    return (vertex_origins){mesh->part, mesh->added.items, .added_count = mesh->added.count};
}

// Where a region's bone has its origin, in model space.
static inline dvec3 region_joint(const site_region *region)
{
    return load3(region->uncut.bone->columns[3]);
}

static inline void load_posed_corners(const posed_mesh *mesh, const posed_triangle *triangle,
                                      dvec3 corners[3])
{
    for (int k = 0; k < 3; k++)
        corners[k] = posed_position(mesh, triangle->corners[k]);
}

// Whether two of a triangle's corners are welded together, so that it has no area.
static inline bool has_welded_corners(const posed_mesh *mesh, const posed_triangle *triangle)
{
    uint32_t a = weld_of(mesh, triangle->corners[0]), b = weld_of(mesh, triangle->corners[1]),
             c = weld_of(mesh, triangle->corners[2]);
    return a == b || b == c || c == a;
}

static inline sunder_result add_posed_triangle(posed_mesh *mesh, const uint32_t corners[3], uint32_t section)
{
    return PUSH(mesh->memory, &mesh->triangles,
                (posed_triangle){{corners[0], corners[1], corners[2]}, section});
}

// Joins three disjoint sets. It is quick in the usual case, where a triangle's corners share a set already.
static inline void sets_join_three(uint32_t *sets, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t x = sets[a], y = sets[b], z = sets[c], least = min_u32(x, min_u32(y, z));
    if (((x == least) | (x == a)) & ((y == least) | (y == b)) & ((z == least) | (z == c)))
        sets[a] = sets[b] = sets[c] = least;
    else
        sets_join(sets, sets_join(sets, a, b), c);
}
