// Generates damage levels. Each level adds marks to the one before: first scratches, then dents, and then
// tears. A mark is a ragged oval on the skin, around which the mesh is refined and pressed in.
#include "base/random.h"
#include "character/bake/baker.h"
#include "geometry/polygon.h"
#include "geometry/ray_grid.h"

#define MAX_REFINEMENTS 6

// A mark's outline has this many corners, which are moved in and out at random.
#define OUTLINE_POINTS 12

// No point of a mark is further from its centre than this many times its longest radius.
#define MAX_MARK_REACH 1.2

// Marks that are this far apart go evenly round a site, however many there are.
#define GOLDEN_ANGLE 2.399963229728653

typedef struct damage_mark {
    dvec3 centre;
    plane_axes axes;
    dvec3 radii; // The last is along the normal.
    double depth, outline_scales[OUTLINE_POINTS];
    bool tears;
} damage_mark;

typedef struct level_generator {
    skin_mesh *mesh;
    face_array faces;  // The level so far. It has vertices of its own.
    face_array near;   // Those that the current mark may reach, while it is applied.
    map border_edges;  // The edges that do not have the same zone on both sides. They are never split.
    map border_points; // The ends of those edges, which never move.
    map copies;        // From a vertex to its copy for the current mark.
    bool *is_hair;     // For each section of the source.
    double area;
    double outer_area; // Without the layers that lie under others.
    double side;       // The angle about Y, from +Z, of the side that gets the next mark.
    damage_mark mark;
} level_generator;

static dvec3 to_mark_space(const damage_mark *mark, dvec3 point)
{
    dvec3 offset = sub(point, mark->centre);
    return (dvec3){dot(offset, mark->axes.u) / mark->radii.x, dot(offset, mark->axes.v) / mark->radii.y,
                   dot(offset, mark->axes.normal) / mark->radii.z};
}

// Returns a point's normalised distance from a mark's centre, which is 1 on the outline.
static double mark_distance(const damage_mark *mark, dvec3 point)
{
    dvec3 local = to_mark_space(mark, point);
    double slope = local.y / (fabs(local.x) + fabs(local.y) + DBL_MIN),
           around = (local.x < 0 ? 3 - slope : 1 + slope) * OUTLINE_POINTS / 4;
    int sector = (int)clamp(around, 0, OUTLINE_POINTS - 1e-9);
    return sqrt(square(local.x) + square(local.y) + square(square(local.z))) *
           (mark->outline_scales[sector] +
            (around - sector) *
                (mark->outline_scales[(sector + 1) % OUTLINE_POINTS] - mark->outline_scales[sector]));
}

// Returns how far a mark presses a point in. A dent is smooth, and a tear has steep sides.
static double mark_depth_at(const damage_mark *mark, dvec3 point)
{
    double inside = maximum(0, 1 - square(mark_distance(mark, point)));
    return mark->depth * (mark->tears ? minimum(1, 1.6 * inside) : square(inside));
}

static bool is_border_edge(const level_generator *damage, uint32_t from, uint32_t to)
{
    return map_get(&damage->border_edges, pair_key(damage->mesh->vertices.items[from].point,
                                                   damage->mesh->vertices.items[to].point)) == 1;
}

// Halves the edges near a mark until they are about half its length. A mark that lies within one triangle is
// nearer to some edge than 0.29 of that edge's length.
static double split_near_mark(const void *data, uint32_t from, uint32_t to)
{
    const level_generator *damage = data;
    dvec3 a = damage->mesh->vertices.items[from].rest, b = damage->mesh->vertices.items[to].rest;
    dvec3 start = scale(sub(a, damage->mark.centre), 1 / damage->mark.radii.x),
          along = scale(sub(b, a), 1 / damage->mark.radii.x);
    double size = length(along),
           nearest = length(
               add_scaled(start, along, clamp(-dot(start, along) / maximum(square(size), DBL_MIN), 0, 1)));
    return size > 1.1 && nearest < 0.3 + 0.29 * size && !is_border_edge(damage, from, to) ? 0.5 : 0;
}

// Splits the edges that cross a scratch's centre line, because a scratch is narrower than the halved edges.
static double split_along_scratch(const void *data, uint32_t from, uint32_t to)
{
    const level_generator *damage = data;
    dvec3 a = damage->mesh->vertices.items[from].rest, b = damage->mesh->vertices.items[to].rest;
    double start = to_mark_space(&damage->mark, a).y, end = to_mark_space(&damage->mark, b).y;
    if (start * end >= 0 || minimum(fabs(start), fabs(end)) < 0.5 || is_border_edge(damage, from, to))
        return 0;
    return mark_distance(&damage->mark, lerp(a, b, start / (start - end))) < 0.9 ? start / (start - end) : 0;
}

// Negative inside the mark's outline. A vertex on a border always counts as outside, so that it never moves.
static double distance_outside_mark(const level_generator *damage, uint32_t vertex)
{
    const unpacked_vertex *unpacked = &damage->mesh->vertices.items[vertex];
    double outside = mark_distance(&damage->mark, unpacked->rest) - 1;
    return map_get(&damage->border_points, unpacked->point) != NONE ? maximum(outside, 0.2) : outside;
}

static double split_at_outline(const void *data, uint32_t from, uint32_t to)
{
    double a = distance_outside_mark(data, from), b = distance_outside_mark(data, to);
    return (a < 0) != (b < 0) ? clamp(a / (a - b), 0.02, 0.98) : 0;
}

// Replaces a corner's vertex by a copy that only the current mark uses.
static sunder_result unshare_corner(level_generator *damage, uint32_t *corner, bool *is_new)
{
    TRY(map_reserve(damage->mesh->memory, &damage->copies, 1));
    uint32_t *copy = map_at(&damage->copies, *corner);
    TRY((*is_new = *copy == NONE) ? su_copy_vertex(damage->mesh, *corner, copy) : SUNDER_OK);
    *corner = *copy;
    return SUNDER_OK;
}

// Whitens a vertex's colours in a tear. With `moves`, also presses the vertex in and tilts its normal.
static sunder_result press_vertex(level_generator *damage, uint32_t vertex, bool moves)
{
    skin_mesh *mesh = damage->mesh;
    const damage_mark *mark = &damage->mark;
    unpacked_vertex *pressed = &mesh->vertices.items[vertex];
    for (unsigned which = ATTRIBUTE_COLOR; mark->tears && which < ATTRIBUTE_COUNT; which++)
        for (uint32_t k = 0; mesh->layout.attributes & ATTRIBUTE_BIT(which) && k < 4; k++)
            pressed->attributes[mesh->layout.offsets[which] + k] = 1;
    if (!moves)
        return SUNDER_OK;
    matrix skinning = vertex_skinning_map(mesh->palette, pressed).linear;
    dvec3 normal = normalize_or(matrix_apply(&skinning, load3(pressed->attributes)), unit_axis(1));
    dvec3 rest = pressed->rest, slope = splat(0);
    double step = 0.05 * mark->radii.y, facing = dot(normal, mark->axes.normal);
    for (int k = 0; k < 2; k++) {
        dvec3 direction = k ? mark->axes.u : mark->axes.v;
        double ahead = mark_depth_at(mark, add_scaled(rest, direction, step)),
               behind = mark_depth_at(mark, add_scaled(rest, direction, -step));
        slope = add_scaled(slope, direction, (ahead - behind) / (2 * step));
    }
    return su_move_vertex(mesh, vertex, add_scaled(rest, mark->axes.normal, -mark_depth_at(mark, rest)),
                          add_scaled(normal, slope, facing));
}

// Moves the faces that the mark may split or press from `faces` to `near`.
static sunder_result take_faces_near_mark(level_generator *damage)
{
    uint32_t kept = 0;
    damage->near.count = 0;
    for (const skin_face *face = damage->faces.items; face < END_OF(damage->faces); face++) {
        dvec3 corners[3], centre = damage->mark.centre;
        load_face_corners(damage->mesh, face, corners);
        box bounds = box_of_points(corners, 3);
        double reach = MAX_MARK_REACH * damage->mark.radii.x + 0.29 * length(box_extent(bounds));
        if (box_distance_squared(bounds, (box){centre, centre}) < square(reach))
            TRY(PUSH(damage->mesh->memory, &damage->near, *face));
        else
            damage->faces.items[kept++] = *face;
    }
    damage->faces.count = kept;
    return SUNDER_OK;
}

static sunder_result apply_mark(level_generator *damage)
{
    skin_mesh *mesh = damage->mesh;
    TRY(take_faces_near_mark(damage));
    for (uint32_t pass = 0, before = 0; pass < MAX_REFINEMENTS && before != damage->near.count; pass++) {
        before = damage->near.count;
        TRY(su_split_edges(mesh, &damage->near, split_near_mark, damage));
    }
    TRY(damage->mark.tears ? su_split_edges(mesh, &damage->near, split_along_scratch, damage) : SUNDER_OK);
    uint32_t outline = mesh->vertices.count;
    TRY(damage->mark.tears ? su_split_edges(mesh, &damage->near, split_at_outline, damage) : SUNDER_OK);
    TRY(map_reset(mesh->memory, &damage->copies, 0));
    for (skin_face *face = damage->near.items; face < END_OF(damage->near); face++) {
        bool inside[3], touched = false, is_new;
        for (int k = 0; k < 3; k++)
            touched |= inside[k] =
                face->corners[k] < outline && distance_outside_mark(damage, face->corners[k]) < 0;
        face->section = touched && damage->mark.tears ? NONE : face->section;
        for (int k = 0; touched && k < 3; k++) {
            if (!inside[k] && !damage->mark.tears)
                continue;
            TRY(unshare_corner(damage, &face->corners[k], &is_new));
            TRY(is_new ? press_vertex(damage, face->corners[k], inside[k]) : SUNDER_OK);
        }
        TRY(PUSH(mesh->memory, &damage->faces, *face));
    }
    return SUNDER_OK;
}

// Moves a point of the skin along `direction` to the outermost face, and returns that face's normal on the
// side that is seen from there.
static dvec3 move_to_outer_face(const skin_mesh *mesh, const face_array *faces, dvec3 direction, dvec3 *point)
{
    plane_axes view = axes_from_normal(direction);
    dvec3 normal = direction;
    double furthest = -DBL_MAX;
    for (const skin_face *face = faces->items; face < END_OF(*faces); face++) {
        dvec3 corners[3];
        double distance = 0;
        load_face_corners(mesh, face, corners);
        int facing = su_intersect_line(&view, *point, corners, &distance);
        if (facing && distance > furthest) {
            furthest = distance;
            normal = normalize_or(scale(face_area_vector(mesh, face), facing), direction);
        }
    }
    *point = furthest > -DBL_MAX ? add_scaled(*point, direction, furthest) : *point;
    return normal;
}

// Places a random mark, on the next side of the site. `kind` is 0 for a scratch, 1 for a dent and 2 for a
// tear; `severity` is at most 1.
static void choose_mark(level_generator *damage, const face_array *intact, random_stream *rng, int kind,
                        double severity)
{
    const skin_face *face = intact->items;
    for (double left = damage->area * random_unit(rng);
         face + 1 < END_OF(*intact) && (left -= length(face_area_vector(damage->mesh, face))) > 0;)
        face++;
    dvec3 corners[3];
    load_face_corners(damage->mesh, face, corners);
    double size = sqrt(damage->outer_area) * (0.06 + 0.06 * severity) * random_between(rng, 0.8, 1.25),
           second = random_between(rng, 0.1, 0.6);
    dvec2 side = su_unit_circle(damage->side);
    damage->side += damage->side + GOLDEN_ANGLE > PI ? GOLDEN_ANGLE - 2 * PI : GOLDEN_ANGLE;
    dvec3 centre = point_in_triangle(corners, second, (0.9 - second) * random_unit(rng));
    plane_axes axes =
        axes_from_normal(move_to_outer_face(damage->mesh, intact, (dvec3){side.y, 0, side.x}, &centre));
    dvec2 heading = su_unit_circle(random_between(rng, 0, PI));
    axes.u = from_plane_coords(&axes, heading);
    axes.v = cross(axes.normal, axes.u);
    damage->mark =
        (damage_mark){centre, axes, scale(kind == 0 ? (dvec3){1.9, 0.17, 0.8} : (dvec3){1.25, 1, 0.8}, size),
                      size * (kind == 0 ? 0.08 : 0.25), .tears = kind != 1};
    for (int i = 0; i < OUTLINE_POINTS; i++)
        damage->mark.outline_scales[i] = kind == 2 ? random_between(rng, 0.9, 1.5) : 1;
}

// Fills `border_edges` and `border_points`. An edge is a border unless one zone runs it once each way.
static sunder_result find_zone_borders(level_generator *damage)
{
    const skin_mesh *mesh = damage->mesh;
    map zones = {0};
    TRY(map_reset(mesh->memory, &zones, 3 * (size_t)damage->faces.count));
    TRY(map_reset(mesh->memory, &damage->border_edges, 3 * (size_t)damage->faces.count));
    TRY(map_reset(mesh->memory, &damage->border_points, 3 * (size_t)damage->faces.count));
    for (size_t i = 0; i < 6 * (size_t)damage->faces.count; i++) {
        const skin_face *face = &damage->faces.items[i / 3 % damage->faces.count];
        uint32_t from = face_vertex(mesh, face, (uint32_t)(i % 3))->point,
                 to = face_vertex(mesh, face, (uint32_t)(i % 3 + 1))->point;
        if (i < 3 * (size_t)damage->faces.count) {
            map_at_or(&zones, pair_key(from, to), face->when.zone);
        } else if (map_get(&zones, pair_key(to, from)) != face->when.zone) {
            map_at_or(&damage->border_edges, pair_key(min_u32(from, to), max_u32(from, to)), 1);
            map_at_or(&damage->border_points, from, 1);
            map_at_or(&damage->border_points, to, 1);
        }
    }
    su_free(mesh->memory, zones.entries);
    return SUNDER_OK;
}

// Lists the faces of a site's level 0: the artist's mesh, or else the leader's skin on the site. Hair and
// props are left out, and so stay undamaged, unless the site has no other skin.
static sunder_result claim_intact_faces(asset_baker *baker, const level_generator *damage,
                                        const groups *site_faces, uint32_t index, face_array *intact)
{
    for (int pass = 0; pass < 3 && !intact->count; pass++) {
        for (uint32_t i = 0; i < group_size(site_faces, index); i++) {
            skin_face *face = &baker->mesh.faces.items[group_members(site_faces, index)[i]];
            bool is_hair = face->section != NONE && damage->is_hair[face->section];
            if (face->when.kind > (pass ? PATCH_PROP : PATCH_SKIN) || face->when.level ||
                (is_hair && pass < 2))
                continue;
            face->when.owner = (uint16_t)index;
            TRY(PUSH(&baker->scratch, intact, *face));
        }
    }
    return SUNDER_OK;
}

// Appends a generated level's faces to the mesh, with a copy of the caps of an artist's level 0.
static sunder_result append_level_faces(asset_baker *baker, const groups *site_faces, const face_array *faces,
                                        uint32_t index, uint32_t level)
{
    for (uint32_t i = 0, count = group_size(site_faces, index); i < count + faces->count; i++) {
        skin_face next = i < count ? baker->mesh.faces.items[group_members(site_faces, index)[i]]
                                   : faces->items[i - count];
        if (i < count && (next.when.level || next.when.kind <= PATCH_PROP))
            continue;
        next.when.level = (uint8_t)level;
        TRY(PUSH(&baker->scratch, &baker->mesh.faces, next));
    }
    return SUNDER_OK;
}

static uint64_t face_key(const skin_face *face)
{
    return mix_bits(pair_key(face->corners[0], face->corners[1])) + face->corners[2];
}

// Keeps one copy of the leader's faces that no mark has reached, for all levels. Those from `first_copy` on
// are the levels'.
static sunder_result share_unmarked_faces(asset_baker *baker, const groups *site_faces,
                                          const face_array *last_level, uint32_t index, uint32_t first_copy)
{
    face_array *faces = &baker->mesh.faces;
    map unmarked = {0};
    TRY(map_reset(&baker->scratch, &unmarked, last_level->count));
    for (const skin_face *face = last_level->items; face < END_OF(*last_level); face++)
        map_at_or(&unmarked, face_key(face), 0);
    for (uint32_t i = 0; i < group_size(site_faces, index); i++) {
        skin_face *face = &faces->items[group_members(site_faces, index)[i]];
        if (map_get(&unmarked, face_key(face)) == NONE)
            continue;
        *map_at(&unmarked, face_key(face)) = 1;
        face->when.owner = ANY_LEVEL;
    }
    uint32_t kept = first_copy;
    for (uint32_t i = first_copy; i < faces->count; i++)
        if (map_get(&unmarked, face_key(&faces->items[i])) != 1)
            faces->items[kept++] = faces->items[i];
    faces->count = kept;
    su_free(&baker->scratch, unmarked.entries);
    return SUNDER_OK;
}

static sunder_result generate_site_levels(asset_baker *baker, level_generator *damage,
                                          const groups *site_faces, uint32_t index)
{
    const sunder_bone_rule *rule = site_rule(baker, index);
    random_stream rng = {baker->asset->settings.seed ^ su_hash_name(rule->bone)};
    face_array intact = {0};
    uint32_t first_copy = baker->mesh.faces.count;
    TRY(claim_intact_faces(baker, damage, site_faces, index, &intact));
    damage->faces.count = 0;
    damage->area = damage->side = 0;
    box bounds = empty_box();
    for (uint32_t i = 0; i < intact.count; i++) {
        bounds = box_including(bounds, face_vertex(damage->mesh, &intact.items[i], 0)->rest);
        damage->area += length(face_area_vector(damage->mesh, &intact.items[i]));
        TRY(PUSH(&baker->scratch, &damage->faces, intact.items[i]));
    }
    // No convex surface has more area than its box.
    dvec3 extent = box_extent(bounds);
    damage->outer_area = minimum(damage->area, 2 * dot(extent, (dvec3){extent.y, extent.z, extent.x}));
    if (!intact.count && rule < baker->rules.items + baker->user_rule_count)
        WARN(baker->context, "bone \"%s\" has no skin, so its generated levels show nothing", rule->bone);
    TRY(find_zone_borders(damage));
    for (uint32_t level = 1; level <= rule->generated_levels; level++) {
        double severity = (double)level / rule->generated_levels;
        const int counts[3] = {level == 1 ? 4 : 1, severity > 0.4 ? 2 : 0,
                               severity > 0.9 ? 3 : severity > 0.5};
        for (int kind = 2; intact.count && damage->area > 0 && kind >= 0; kind--) {
            for (int i = 0; i < counts[kind]; i++) {
                choose_mark(damage, &intact, &rng, kind, severity);
                TRY(apply_mark(damage));
            }
        }
        TRY(append_level_faces(baker, site_faces, &damage->faces, index,
                               max_u32(rule->level_count, 1) - 1 + level));
    }
    return rule->level_count ? SUNDER_OK
                             : share_unmarked_faces(baker, site_faces, &damage->faces, index, first_copy);
}

sunder_result su_generate_damage_levels(asset_baker *baker)
{
    level_generator damage = {.mesh = &baker->mesh};
    const face_array *faces = &baker->mesh.faces;
    groups site_faces; // Those of an artist's meshes for a site, or else the leader's on it.
    uint32_t *sites;
    const sunder_part *source = baker->mesh.source;
    TRY(ALLOCATE(&baker->scratch, damage.is_hair, source->sections.count));
    for (uint32_t i = 0; i < source->sections.count; i++)
        damage.is_hair[i] = su_is_hair_name(source->sections.items[i].render_material_name);
    TRY(ALLOCATE(&baker->scratch, sites, faces->count));
    for (uint32_t i = 0; i < faces->count; i++) {
        const skin_face *face = &faces->items[i];
        bool is_leaders = face->when.kind <= PATCH_PROP && !site_rule(baker, face->site)->level_count;
        sites[i] = face->when.owner != ANY_LEVEL ? face->when.owner : is_leaders ? face->site : NONE;
    }
    TRY(su_group(&baker->scratch, sites, sizeof *sites, faces->count, baker->asset->sites.count,
                 &site_faces));
    for (uint32_t i = 0; i < baker->asset->sites.count; i++)
        TRY(site_rule(baker, i)->generated_levels ? generate_site_levels(baker, &damage, &site_faces, i)
                                                  : SUNDER_OK);
    return SUNDER_OK;
}
