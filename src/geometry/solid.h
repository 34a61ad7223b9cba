// The internals of a solid: closed, oriented surfaces in which every half-edge has a twin.
//
// A shell is one connected surface. A body is a shell with its cavities. Bodies share no vertices, and may
// touch or overlap. A material group is all the bodies of one material.
#pragma once

#include "base/mesh.h"
#include "base/numerics.h"

#include <sunder/breakable.h>
#include <sunder/solid.h>

// Half-edge `3 * t + k` runs from vertex k of triangle t to the next.
typedef struct solid_triangle {
    uint32_t vertices[3];
    uint32_t corners[3]; // Records of attributes; NONE on an interior triangle that repair added.
    uint32_t format;     // Index of its section format; NONE on an opaque interior triangle.
    uint32_t body;       // During repair this is its shell.
} solid_triangle;

typedef ARRAY(solid_triangle) triangle_array;

// What the source triangles of one mesh section have in common. `attributes` has a bit for each.
typedef struct section_format {
    uint32_t render_material, attributes;
    const char *name;
    uint32_t opacity;
} section_format;

typedef ARRAY(section_format) section_format_array;

// Appends a format with a copy of its name. A NULL name becomes an empty one.
static inline sunder_result append_format(arena *memory, section_format_array *formats, section_format format)
{
    TRY(ALLOCATED(format.name = su_copy_string(memory, format.name ? format.name : "")));
    return PUSH(memory, formats, format);
}

static inline section_format interior_format(uint32_t opacity)
{
    return (section_format){SUNDER_INTERIOR, BASIC_ATTRIBUTES, "interior", opacity};
}

// The format with this index. NONE is the opaque interior.
static inline section_format format_at(const section_format_array *formats, uint32_t index)
{
    return index == NONE ? interior_format(SUNDER_OPACITY_OPAQUE) : formats->items[index];
}

// Sets `index` to that of an equal format, which is appended if there is none.
sunder_result su_intern_format(arena *memory, section_format_array *formats, section_format format,
                               uint32_t *index);

typedef struct material_group {
    uint32_t material;
    uint32_t first_triangle, triangle_count, first_vertex, vertex_count, body_count;
    box bounds;
    double volume, area;
} material_group;

struct sunder_solid {
    arena memory;
    dvec3_array positions;
    // For each vertex, a tiny offset into the solid. Cutting classifies the offset vertex, so a face that
    // lies in a bisector goes to the cell that has the solid behind it.
    ARRAY(sunder_vec3) nudges;
    triangle_array triangles;
    index_array twins; // For each half-edge, the opposite one.
    vertex_layout layout;
    float_array attributes;
    section_format_array formats;
    ARRAY(material_group) material_groups;
    ARRAY(double) tolerances; // For each body, the length below which a cut edge is only rounding.
    index_array cut_formats;  // For each body, the format of the faces that cut it.
    sunder_solid_info report;
};

// Creates the solid that a chunk's sections enclose, without repair. Its layout has at least `attributes`.
sunder_result su_create_solid_from_sections(sunder_context *context, const sunder_mesh *sections,
                                            uint32_t count, uint32_t attributes, sunder_solid **solid);

static inline uint32_t next_half_edge(uint32_t half_edge)
{
    return half_edge % 3 == 2 ? half_edge - 2 : half_edge + 1;
}

static inline uint32_t previous_half_edge(uint32_t half_edge)
{
    return half_edge % 3 == 0 ? half_edge + 2 : half_edge - 1;
}

static inline uint32_t half_edge_start(const solid_triangle *triangles, uint32_t half_edge)
{
    return triangles[half_edge / 3].vertices[half_edge % 3];
}

static inline uint32_t half_edge_end(const solid_triangle *triangles, uint32_t half_edge)
{
    return half_edge_start(triangles, next_half_edge(half_edge));
}

static inline void load_corners(const dvec3 *positions, const uint32_t vertices[3], dvec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = positions[vertices[i]];
}

// A triangle's normal, as long as twice its area.
static inline dvec3 triangle_normal(const dvec3 *positions, const solid_triangle *triangle)
{
    const uint32_t *v = triangle->vertices;
    return area_normal(positions[v[0]], positions[v[1]], positions[v[2]]);
}
