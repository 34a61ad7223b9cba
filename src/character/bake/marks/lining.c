// Lines the hole that a mark has cut in one layer.
//
// The lining is rings that have a point for each corner of the outline. Each edge of the hole's border is
// joined to the nearest points of the first ring. A sector of the rings is then added as often as the border
// goes past it, less as often as it comes back, so that whatever was closed stays closed.
#include "character/bake/marks/marks.h"

#define MAX_RINGS 5
#define BONE_SIDES 4

// Stands in a tissue's place for the material of the layer itself.
#define LAYER_MATERIAL TISSUE_COUNT
// The vertex colour of a torn hem.
#define HEM_SHADE 0.35

// A ring, and the band of faces between it and the one before.
typedef struct lining_ring {
    double reach;      // As a fraction of its outline. At 0 it is one point.
    double depth;      // As a fraction of the mark's.
    tissue layer;      // Of the band.
    double stains[2];  // At the band's outer and inner edges.
    bool follows_hole; // Its outline is the hole's, and not the wound's within that.
} lining_ring;

static const lining_ring HEM_RING = {0.93, 0.06, LAYER_MATERIAL, .follows_hole = true};
static const lining_ring PLATE_RING = {0.76, 0.2, LAYER_MATERIAL, .follows_hole = true};
static const lining_ring DENT_RINGS[] = {{0.8, 1.2, LAYER_MATERIAL, .follows_hole = true},
                                         {0, 1.6, LAYER_MATERIAL, .follows_hole = true}};
static const lining_ring BARED_SKIN_RING = {0.95, 0.14, TISSUE_SKIN, {0.1, 0.55}, false};
static const lining_ring CAVITY_RINGS[] = {{0.88, 0.24, TISSUE_FAT, {0.8, 0.15}, false},
                                           {0.62, 0.72, TISSUE_MUSCLE, {0.45, 0}, false},
                                           {0, 1, TISSUE_MUSCLE, {0, 0.45}, false}};

// A face of the lining, whose corners have their places but not yet their looks.
typedef struct lining_face {
    skin_face face;
    uint32_t source; // The vertex whose look it has, if it is of the layer's own material.
    tissue layer;
    double stains[3];
} lining_face;

typedef struct hole_liner {
    marked_skin *skin;
    const mark_hole *hole;
    lining_ring rings[MAX_RINGS];
    uint32_t ring_count;
    uint32_t first_vertex;                    // The rings' vertices count from this one.
    uint32_t points[MAX_RINGS][MARK_CORNERS]; // The vertex at each point of each ring.
    int passes[MARK_CORNERS];                 // How often the border goes from each corner to the next.
    ARRAY(lining_face) faces;
} hole_liner;

static void choose_rings(hole_liner *liner)
{
    const damage_mark *mark = liner->hole->mark;
    if (!liner->hole->is_body || mark->body_covering != NONE)
        liner->rings[liner->ring_count++] = liner->hole->is_body && mark->is_plated ? PLATE_RING : HEM_RING;
    if (liner->hole->is_body && mark->body_covering != NONE && !mark->is_plated)
        liner->rings[liner->ring_count++] = BARED_SKIN_RING;
    for (size_t i = 0; liner->hole->is_body && i < COUNT_OF(CAVITY_RINGS); i++)
        if (mark->kind != MARK_GASH || i != 1)
            liner->rings[liner->ring_count++] = CAVITY_RINGS[i];
    for (size_t i = 0; !liner->hole->is_body && liner->hole->is_closed && i < COUNT_OF(DENT_RINGS); i++)
        liner->rings[liner->ring_count++] = DENT_RINGS[i];
    if (liner->hole->is_body && mark->kind == MARK_TO_BONE && mark->bone == BONE_SKULL)
        liner->rings[liner->ring_count - 1] = (lining_ring){0, 0.5, TISSUE_BONE, {0.6, 0}, false};
}

static uint32_t nearest_hole_corner(const hole_liner *liner, uint32_t vertex, double *height)
{
    dvec3 point = to_mark_space(liner->hole->mark, liner->skin->mesh->vertices.items[vertex].rest);
    uint32_t corner = 0;
    su_outline_distance(&liner->hole->outline, (dvec2){point.x, point.y}, &corner);
    *height = point.z;
    return corner;
}

// Adds a vertex at a place, skinned like another.
static sunder_result add_lining_point(hole_liner *liner, uint32_t source, dvec3 place, uint32_t *vertex)
{
    TRY(su_copy_vertex(liner->skin->mesh, source, vertex));
    return su_move_vertex(liner->skin->mesh, *vertex, place, liner->hole->mark->axes.normal);
}

// Each corner of the rings starts from the lowest vertex of the border near it.
static sunder_result place_rings(hole_liner *liner)
{
    const mark_hole *hole = liner->hole;
    double heights[MARK_CORNERS], height, middle = 0;
    uint32_t sources[MARK_CORNERS];
    for (uint32_t i = 0; i < MARK_CORNERS; i++)
        sources[i] = NONE;
    for (uint32_t i = 0; i < 2 * hole->border.count; i++) {
        uint32_t vertex = hole->border.items[i / 2].corners[i % 2],
                 corner = nearest_hole_corner(liner, vertex, &height);
        if (sources[corner] == NONE || height < heights[corner]) {
            sources[corner] = vertex;
            heights[corner] = height;
        }
    }
    for (uint32_t i = 1; i < 2 * MARK_CORNERS; i++) {
        uint32_t corner = i % MARK_CORNERS, before = (i - 1) % MARK_CORNERS;
        if (sources[corner] == NONE && (sources[corner] = sources[before]) != NONE)
            heights[corner] = heights[before];
    }
    for (uint32_t i = 0; i < MARK_CORNERS; i++)
        middle += (heights[i] = maximum(heights[i], hole->mark->floor)) / MARK_CORNERS;
    middle = hole->is_body ? minimum(middle / 2, 0) : middle;
    liner->first_vertex = liner->skin->mesh->vertices.count;
    for (uint32_t i = 0; i < liner->ring_count * MARK_CORNERS; i++) {
        const lining_ring *ring = &liner->rings[i / MARK_CORNERS];
        uint32_t corner = i % MARK_CORNERS, *points = liner->points[i / MARK_CORNERS];
        dvec2 outer = (ring->follows_hole ? &hole->outline : &hole->mark->outline)->corners[corner];
        double reach = ring->reach +
                       0.4 * ring->reach * (1 - ring->reach) * random_between(&liner->skin->rng, -1, 1),
               depth = ring->depth * hole->mark->depth * random_between(&liner->skin->rng, 0.8, 1.2);
        height = middle + (heights[corner] - middle) * minimum(1.2 * square(reach), 1) - depth;
        points[corner] = corner ? points[0] : NONE;
        if (ring->reach > 0 || !corner)
            TRY(add_lining_point(
                liner, sources[corner],
                from_mark_space(hole->mark, (dvec2){reach * outer.x, reach * outer.y}, height),
                &points[corner]));
    }
    return SUNDER_OK;
}

// `outer` has a bit for each corner that is on the band's outer edge.
static sunder_result add_band_face(hole_liner *liner, const skin_face *source, const lining_ring *ring,
                                   const uint32_t corners[3], unsigned outer, bool is_reversed)
{
    lining_face added = {*source, source->corners[0], .layer = ring->layer};
    // A hole in the tissue of an earlier mark has no hem, whose UVs would all be alike.
    if (ring->layer == LAYER_MATERIAL && is_tissue_section(source->section))
        added.layer = TISSUE_MUSCLE;
    if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0])
        return SUNDER_OK;
    for (uint32_t k = 0; k < 3; k++) {
        added.face.corners[is_reversed ? 2 - k : k] = corners[k];
        added.stains[is_reversed ? 2 - k : k] = ring->stains[!(outer >> k & 1)];
    }
    return PUSH(liner->skin->mesh->memory, &liner->faces, added);
}

static sunder_result join_border_edge(hole_liner *liner, const skin_face *edge)
{
    double height;
    const uint32_t *ring = liner->points[0], from = edge->corners[0], to = edge->corners[1];
    uint32_t corner = nearest_hole_corner(liner, from, &height),
             last = nearest_hole_corner(liner, to, &height);
    bool goes_back = (last + MARK_CORNERS - corner) % MARK_CORNERS > MARK_CORNERS / 2;
    TRY(add_band_face(liner, edge, liner->rings, (uint32_t[]){from, to, ring[last]}, 3, false));
    for (uint32_t next; corner != last; corner = next) {
        next = (corner + (goes_back ? MARK_CORNERS - 1 : 1)) % MARK_CORNERS;
        liner->passes[goes_back ? next : corner] += goes_back ? -1 : 1;
        TRY(add_band_face(liner, edge, liner->rings, (uint32_t[]){from, ring[next], ring[corner]}, 1, false));
    }
    return SUNDER_OK;
}

static sunder_result add_sector(hole_liner *liner, uint32_t corner, bool is_reversed)
{
    const skin_face *source = liner->hole->border.items;
    uint32_t next = (corner + 1) % MARK_CORNERS;
    for (uint32_t i = 1; i < liner->ring_count; i++) {
        const uint32_t *outer = liner->points[i - 1], *inner = liner->points[i];
        TRY(add_band_face(liner, source, &liner->rings[i],
                          (uint32_t[]){outer[corner], outer[next], inner[next]}, 3, is_reversed));
        TRY(add_band_face(liner, source, &liner->rings[i],
                          (uint32_t[]){outer[corner], inner[next], inner[corner]}, 1, is_reversed));
    }
    return SUNDER_OK;
}

// Adds a bone across the cavity's bottom. It is a closed prism that reaches into the walls, and is joined to
// them at two points of a ring.
static sunder_result add_bone_across(hole_liner *liner, uint32_t from, uint32_t to, double radius)
{
    static const lining_ring BONE = {.layer = TISSUE_BONE, .stains = {0.8, 0.06}};
    const damage_mark *mark = liner->hole->mark;
    const uint32_t *ring = liner->points[liner->ring_count - 2], ends[2] = {ring[from], ring[to]};
    uint32_t sides[2][BONE_SIDES];
    for (uint32_t i = 0; i < 2 * BONE_SIDES; i++) {
        const unpacked_vertex *vertices = liner->skin->mesh->vertices.items;
        dvec2 around = su_unit_circle(2 * PI * (i % BONE_SIDES + 0.5) / BONE_SIDES);
        dvec3 place =
            lerp(vertices[ends[i / BONE_SIDES]].rest, vertices[ends[1 - i / BONE_SIDES]].rest, -0.06);
        dvec3 sideways = cross(sub(vertices[ends[1]].rest, vertices[ends[0]].rest), mark->axes.normal);
        place = add_scaled(place, normalize_or(sideways, mark->axes.v), radius * around.x);
        TRY(add_lining_point(liner, ends[i / BONE_SIDES],
                             add_scaled(place, mark->axes.normal, 0.8 * radius * around.y),
                             &sides[i / BONE_SIDES][i % BONE_SIDES]));
    }
    for (uint32_t i = 0; i < BONE_SIDES; i++) {
        uint32_t k = (i + 1) % BONE_SIDES;
        const uint32_t faces[4][3] = {{ends[0], sides[0][i], sides[0][k]},
                                      {sides[0][k], sides[0][i], sides[1][i]},
                                      {sides[0][k], sides[1][i], sides[1][k]},
                                      {ends[1], sides[1][k], sides[1][i]}};
        for (uint32_t j = 0; j < 4; j++)
            TRY(add_band_face(liner, liner->hole->border.items, &BONE, faces[j], j % 3 == 0,
                              liner->passes[0] < 0));
    }
    return SUNDER_OK;
}

static sunder_result add_bones(hole_liner *liner)
{
    const damage_mark *mark = liner->hole->mark;
    bool shows = liner->hole->is_body && mark->kind == MARK_TO_BONE && mark->bone != BONE_SKULL;
    for (uint32_t i = 0; i < MARK_CORNERS; i++)
        shows &= liner->passes[i] != 0;
    if (!shows)
        return SUNDER_OK;
    if (mark->bone == BONE_SHAFT)
        return add_bone_across(liner, 0, MARK_CORNERS / 2, 0.3 * mark->radii.y);
    static const uint8_t RIB_CORNERS[2][3][2] = {{{2, 5}, {0, 7}, {12, 9}}, {{2, 12}, {3, 10}, {5, 9}}};
    for (int i = 0; i < 3; i++) {
        const uint8_t *corners = RIB_CORNERS[mark->bone == BONE_RIBS_ACROSS][i];
        TRY(add_bone_across(liner, corners[0], corners[1], 0.13 * mark->radii.y));
    }
    return SUNDER_OK;
}

// A hem has the look of the layer's vertex beside it, but darker.
static void shade_hem_vertex(skin_mesh *mesh, uint32_t vertex, uint32_t source, dvec3 normal)
{
    float *attributes = mesh->vertices.items[vertex].attributes,
          *color = attributes + mesh->layout.offsets[ATTRIBUTE_COLOR];
    matrix to_mesh = matrix_inverse(vertex_skinning_map(mesh->palette, &mesh->vertices.items[vertex]).linear);
    memcpy(attributes, mesh->vertices.items[source].attributes, mesh->layout.floats * sizeof *attributes);
    store3(attributes, normalize_or(matrix_apply(&to_mesh, normal), load3(attributes)));
    store3(color, scale(load3(color), HEM_SHADE));
}

// Replaces a corner by a vertex that has the face's look. `copies` has those made so far.
static sunder_result shade_lining_corner(hole_liner *liner, lining_face *lined, uint32_t k, dvec3 face_normal,
                                         const dvec3 *normals, map *copies)
{
    skin_mesh *mesh = liner->skin->mesh;
    const plane_axes *axes = &liner->hole->mark->axes;
    uint32_t *corner = &lined->face.corners[k],
             chart = su_choose_tissue_chart(to_axes_coords(axes, face_normal));
    bool is_hem = lined->layer == LAYER_MATERIAL, is_on_border = *corner < liner->first_vertex;
    if (is_hem && is_on_border)
        return SUNDER_OK;
    dvec3 normal = is_on_border ? add(face_normal, axes->normal) : normals[*corner - liner->first_vertex];
    uint32_t *copy = map_at_or(
        copies, pair_key(*corner, is_hem ? lined->source : NONE - chart * TISSUE_COUNT - lined->layer), NONE);
    if (*copy == NONE) {
        TRY(su_copy_vertex(mesh, *corner, copy));
        normal =
            add_scaled(normalize_or(normal, face_normal), axes->normal,
                       lined->layer == TISSUE_BONE ? 0 : WALL_NORMAL_LEAN * (liner->passes[0] < 0 ? -1 : 1));
        normal = normalize_or(normal, face_normal);
        plane_axes local = su_tissue_chart_axes(chart);
        const matrix to_model = {axes->u, axes->v, axes->normal};
        double mottle =
            0.6 * square(random_unit(&(random_stream){hash_point(mesh->vertices.items[*copy].rest)}));
        if (is_hem)
            shade_hem_vertex(mesh, *copy, lined->source, normal);
        else
            su_shade_skin_vertex(
                mesh, *copy,
                &(tissue_shading){
                    normal,
                    su_tissue_color(&liner->skin->tissues, lined->layer,
                                    lined->stains[k] + (lined->layer == TISSUE_BONE ? mottle / 2 : mottle)),
                    {.u = matrix_apply(&to_model, local.u),
                     .v = matrix_apply(&to_model, local.v),
                     .normal = matrix_apply(&to_model, local.normal)}});
    }
    *corner = *copy;
    return SUNDER_OK;
}

static sunder_result shade_lining(hole_liner *liner)
{
    skin_mesh *mesh = liner->skin->mesh;
    dvec3 *normals;
    map copies = {0};
    TRY(ALLOCATE_ZERO(mesh->memory, normals, mesh->vertices.count - liner->first_vertex));
    TRY(map_reset(mesh->memory, &copies, 3 * (size_t)liner->faces.count));
    for (const lining_face *lined = liner->faces.items; lined < END_OF(liner->faces); lined++)
        for (const uint32_t *corner = lined->face.corners; corner < lined->face.corners + 3; corner++)
            if (*corner >= liner->first_vertex)
                normals[*corner - liner->first_vertex] =
                    add(normals[*corner - liner->first_vertex], face_area_vector(mesh, &lined->face));
    for (lining_face *lined = liner->faces.items; lined < END_OF(liner->faces); lined++) {
        dvec3 normal = normalize_or(face_area_vector(mesh, &lined->face), liner->hole->mark->axes.normal);
        for (uint32_t k = 0; k < 3; k++)
            TRY(shade_lining_corner(liner, lined, k, normal, normals, &copies));
        if (lined->layer != LAYER_MATERIAL) {
            lined->face.section = tissue_section(lined->layer);
            lined->face.covering = SUNDER_COVERING_FLESH;
        }
        TRY(PUSH(mesh->memory, &liner->skin->faces, lined->face));
    }
    su_free(mesh->memory, normals);
    su_free(mesh->memory, copies.entries);
    return SUNDER_OK;
}

sunder_result su_line_hole(marked_skin *skin, const mark_hole *hole)
{
    hole_liner liner = {skin, .hole = hole};
    choose_rings(&liner);
    TRY(place_rings(&liner));
    for (const skin_face *edge = hole->border.items; edge < END_OF(hole->border); edge++)
        TRY(join_border_edge(&liner, edge));
    // The border of an open body may not go all the way round.
    for (uint32_t i = 0; hole->is_body && !hole->is_closed && i < MARK_CORNERS; i++)
        liner.passes[i] += !liner.passes[i];
    for (uint32_t i = 0; i < MARK_CORNERS; i++)
        for (int pass = 0; pass < liner.passes[i] || pass < -liner.passes[i]; pass++)
            TRY(add_sector(&liner, i, liner.passes[i] < 0));
    TRY(add_bones(&liner));
    TRY(shade_lining(&liner));
    su_free(skin->mesh->memory, liner.faces.items);
    return SUNDER_OK;
}
