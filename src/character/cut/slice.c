// Cuts the skin by a blade. Only the band of triangles that cross its plane goes to the clipper.
#include "character/cut/clipping.h"

// As shares of the size: how near to the plane a vertex is on it, how far the clipper then sees it from
// there, and the length below which a cut edge is only rounding.
#define ON_PLANE 0x1p-19
#define NUDGE 0x1p-28
#define TOLERANCE 0x1p-20
#define UNDECIDED 2
// Shorter rows of triangles are not worth listing.
#define LEAST_ROW 8

// Vertices on the plane that are joined by edges.
typedef struct flat {
    double area; // Of the triangles among them, along the normal.
    bool meets[2];
} flat;

// Triangles of the band that are joined by edges which cross the plane.
typedef struct cross_section {
    box bounds; // In the plane's axes.
    double area;
    bool spared;
} cross_section;

// The blade's plane, by its point nearest to the skin. Heights over a far one would be too coarse to agree
// with the clipper.
static sunder_blade plane_of(const carving *work)
{
    dvec3 normal = work->blade.normal;
    return (sunder_blade){.point = scale(normal, dot(work->blade.point, normal)), .normal = normal};
}

// A face that lies in the plane stays with the volume behind it, so that no sliver is shaved off.
static sunder_result decide_flats(carving *work)
{
    skin_spot *spots = work->spots.items;
    uint32_t *sets;
    flat *flats;
    TRY(sets_create(work->memory, &sets, work->spots.count));
    TRY(ALLOCATE_ZERO(work->memory, flats, work->spots.count));
    for (int joined = 0; joined < 2; joined++) {
        for (const shred *own = work->shreds.items; own < END_OF(work->shreds); own++) {
            const skin_spot *ends[3] = {&spots[own->corners[0]], &spots[own->corners[1]],
                                        &spots[own->corners[2]]};
            for (int k = 0; (ends[0]->side | ends[1]->side | ends[2]->side) & UNDECIDED && k < 6; k++) {
                const skin_spot *from = ends[k / 2], *to = ends[(k / 2 + 1 + k % 2) % 3];
                if (from->side == UNDECIDED && to->side == UNDECIDED && !joined)
                    sets_join(sets, from->weld, to->weld);
                if (from->side == UNDECIDED && to->side != UNDECIDED && joined)
                    flats[sets_find(sets, from->weld)].meets[to->side] = true;
            }
            if (joined && ends[0]->side & ends[1]->side & ends[2]->side & UNDECIDED) {
                dvec3 corners[3];
                load_shred(work, own, corners);
                flats[sets_find(sets, ends[0]->weld)].area +=
                    dot(area_normal(corners[0], corners[1], corners[2]), work->blade.normal);
            }
        }
    }
    for (skin_spot *own = spots; own < spots + work->spots.count; own++) {
        const flat *around = own->side == UNDECIDED ? &flats[sets_find(sets, own->weld)] : NULL;
        own->side = around ? around->meets[1] && (!around->meets[0] || around->area < 0) : own->side;
    }
    return SUNDER_OK;
}

static sunder_result take_sides(carving *work)
{
    const sunder_blade blade = plane_of(work);
    double near = ON_PLANE * work->size;
    bool undecided = false;
    for (const row *own = work->spot_rows.items; own < END_OF(work->spot_rows); own++) {
        box bounds = work->regions.items[own->key].bounds;
        double middle = blade_signed_distance(&blade, box_centre(bounds));
        bool clear = fabs(middle) > dot(box_extent(bounds), absolute(blade.normal)) / 2 + 2 * near;
        skin_spot *spots = work->spots.items;
        for (uint32_t i = own->first, end = own->end; clear && middle > 0 && i < end; i++)
            spots[i].side = 1;
        for (uint32_t i = own->first, end = own->end; !clear && i < end; i++) {
            double height = blade_signed_distance(&blade, position_of_spot(work, i));
            spots[i].side = (uint8_t)(fabs(height) <= near ? UNDECIDED : height > 0);
            undecided |= fabs(height) <= near;
        }
    }
    return undecided ? decide_flats(work) : SUNDER_OK;
}

static uint32_t mark_of(const skin_spot *own)
{
    return own->site | (uint32_t)own->side << 16;
}

// The end of the triangles from this one on that are in its section, and on the site and side of its first
// corner.
static uint32_t end_of_plain(const carving *work, uint32_t first)
{
    const skin_spot *spots = work->spots.items;
    const shred *own = work->shreds.items + first, *end = END_OF(work->shreds);
    for (uint32_t section = own->section, mark = mark_of(&spots[own->corners[0]]); own < end; own++)
        if ((own->section ^ section) | (mark_of(&spots[own->corners[0]]) ^ mark) |
            (mark_of(&spots[own->corners[1]]) ^ mark) | (mark_of(&spots[own->corners[2]]) ^ mark))
            break;
    return (uint32_t)(own - work->shreds.items);
}

// Finds the plain rows on the way, unless the triangles were added by sealing.
static sunder_result list_band(clipping *clip, uint32_t first)
{
    carving *work = clip->work;
    const skin_spot *spots = work->spots.items;
    for (uint32_t i = first, end; i < work->shreds.count; i = max_u32(end, i + 1)) {
        shred *own = &work->shreds.items[i];
        end = end_of_plain(work, i);
        if (end > i + LEAST_ROW && !first)
            TRY(PUSH(work->memory, &work->plain_rows, (row){spots[own->corners[0]].site, i, end}));
        if (spots[own->corners[0]].side == spots[own->corners[1]].side &&
            spots[own->corners[0]].side == spots[own->corners[2]].side)
            continue;
        own->section = is_pinched(work, own) ? NONE : own->section;
        TRY(own->section == NONE ? SUNDER_OK : PUSH(work->memory, &clip->shreds, i));
    }
    return su_pair_edges(clip, true);
}

// Where a half-edge meets the plane. Returns 1 if it runs to the front, -1 if back, and 0 if it does not
// cross.
static int crossing_of(const clipping *clip, uint32_t half_edge, dvec3 *point)
{
    const carving *work = clip->work;
    uint32_t from = vertex_of_corner(clip, half_edge), to = vertex_of_corner(clip, next_half_edge(half_edge));
    int way = work->spots.items[to].side - work->spots.items[from].side;
    if (way) {
        dvec3 a = position_of_spot(work, from), b = position_of_spot(work, to);
        double start = blade_signed_distance(&work->blade, a), end = blade_signed_distance(&work->blade, b);
        *point = lerp(a, b, start != end ? clamp(start / (start - end), 0, 1) : 0);
    }
    return way;
}

static sunder_result close_band(clipping *clip)
{
    carving *work = clip->work;
    index_array open = {0};
    dvec3 point;
    TRY(list_band(clip, 0));
    for (uint32_t i = 0; i < 3 * clip->shreds.count; i++)
        if (clip->solid.twins.items[i] == NONE && crossing_of(clip, i, &point) &&
            blade_covers(&work->blade, point))
            TRY(PUSH(work->memory, &open, vertex_of_corner(clip, i)));
    if (!open.count)
        return SUNDER_OK;
    uint32_t first_added = work->shreds.count;
    TRY(su_seal_shells(work, &open));
    return list_band(clip, first_added);
}

static void measure_sections(const clipping *clip, const uint32_t *owners, cross_section *sections)
{
    const sunder_blade *blade = &clip->work->blade;
    plane_axes axes = axes_from_normal(blade->normal);
    for (uint32_t i = 0; i < clip->shreds.count; i++) {
        cross_section *own = &sections[owners[i]];
        dvec2 ends[2] = {{0, 0}, {0, 0}};
        for (uint32_t half_edge = 3 * i; half_edge < 3 * i + 3; half_edge++) {
            dvec3 point;
            int way = crossing_of(clip, half_edge, &point);
            if (!way)
                continue;
            dvec2 end = ends[way > 0] = to_plane_coords(&axes, point);
            own->bounds = box_including(own->bounds, (dvec3){end.x, end.y, 0});
            own->spared |= clip->solid.twins.items[half_edge] == NONE || !blade_covers(blade, point);
        }
        own->area += orient2d((dvec2){0, 0}, ends[0], ends[1]);
    }
}

// A cross-section that runs clockwise may be a hole in any other that holds it, so they are capped together.
// One that lies within a spared one is spared too. Leaves only what is cut in the band, and gives each its
// body.
static sunder_result choose_sections(clipping *clip, uint32_t **bodies)
{
    arena *memory = clip->work->memory;
    uint32_t *owners, *nests, kept = 0;
    cross_section *sections;
    TRY(sets_create(memory, &owners, clip->shreds.count));
    for (uint32_t i = 0; i < 3 * clip->shreds.count; i++)
        if (clip->earlier[i] != NONE)
            sets_join(owners, i / 3, clip->earlier[i] / 3);
    uint32_t count = sets_number(owners, clip->shreds.count);
    TRY(sets_create(memory, &nests, count));
    TRY(ALLOCATE(memory, sections, count));
    for (uint32_t i = 0; i < count; i++)
        sections[i] = (cross_section){empty_box(), 0, false};
    measure_sections(clip, owners, sections);
    for (uint32_t inner = 0; inner < count; inner++) {
        bool is_hole = sections[inner].area < -square(TOLERANCE * clip->work->size);
        for (uint32_t outer = 0; (is_hole || clip->work->blade.radius > 0) && outer < count; outer++) {
            if (sections[outer].area <= 0 || !box_contains(sections[outer].bounds, sections[inner].bounds))
                continue;
            sections[inner].spared |= sections[outer].spared;
            if (is_hole)
                sets_join(nests, inner, outer);
        }
    }
    sets_number(nests, count);
    for (uint32_t i = 0; i < clip->shreds.count; i++) {
        bool is_cut = !sections[owners[i]].spared;
        clip->shreds.items[kept] = clip->shreds.items[i];
        owners[kept] = nests[owners[i]];
        kept += is_cut;
    }
    *bodies = owners;
    bool fewer = kept < clip->shreds.count;
    clip->shreds.count = kept;
    return fewer ? su_pair_edges(clip, true) : SUNDER_OK;
}

static sunder_result clip_band(clipping *clip, const uint32_t *bodies)
{
    carving *work = clip->work;
    const sunder_blade plane = plane_of(work);
    dvec3 sites[2];
    TRY(su_load_solid(clip, bodies, &AFFINE_IDENTITY, TOLERANCE * work->size));
    for (uint32_t i = 0; i < clip->welds.count; i++) {
        double height = blade_signed_distance(&plane, clip->solid.positions.items[i]);
        double wanted = (work->spots.items[clip->welds.items[i]].side ? NUDGE : -NUDGE) * work->size;
        if (fabs(height) <= ON_PLANE * work->size)
            clip->solid.nudges.items[i] = to_vec3(scale(work->blade.normal, wanted - height));
    }
    box *bounds = &clip->solid.lots.items->bounds;
    su_blade_sites(&plane, *bounds = box_expand(*bounds, work->size / 2), sites);
    return su_clip_solid(clip, sites, 2);
}

static sunder_result take_facets(clipping *clip, const cell_piece *part, bool caps)
{
    carving *work = clip->work;
    uint8_t side = (uint8_t)part->site;
    plane_axes facing = axes_from_normal(scale(work->blade.normal, side ? -1 : 1));
    uint32_t interior = su_section_for(work, SUNDER_INTERIOR), corners[3];
    for (uint32_t i = 0; i < part->facet_count; i++) {
        const facet *own = &facets_of(&clip->parts, part)[i];
        if ((cap_of(&clip->parts, own) != NULL) != caps)
            continue;
        for (int k = 0; k < 3; k++)
            TRY(caps ? su_wall_vertex(clip, own->points[k], part, side, 0, &facing, &corners[k])
                     : su_surface_vertex(clip, own->points[k], own->source, side, &corners[k]));
        TRY(add_shred(work, corners[0], corners[1], corners[2],
                      caps ? interior : work->shreds.items[clip->shreds.items[own->source]].section));
    }
    return SUNDER_OK;
}

sunder_result su_slice_skin(carving *work)
{
    clipping clip = {.work = work};
    uint32_t *bodies;
    TRY(take_sides(work));
    TRY(close_band(&clip));
    TRY(choose_sections(&clip, &bodies));
    TRY(RESERVE(work->memory, &work->fresh, 4 * clip.shreds.count + 64));
    TRY(clip.shreds.count ? clip_band(&clip, bodies) : SUNDER_OK);
    for (uint32_t i = 0; i < clip.parts.pieces.count; i++)
        TRY(take_facets(&clip, &clip.parts.pieces.items[i], false));
    TRY(RESERVE(work->memory, &work->parted, 2 * clip.parts.points.count));
    for (const cut_point *made = clip.parts.points.items; made < END_OF(clip.parts.points); made++) {
        work->parted.items[work->parted.count++] = vertex_of_corner(&clip, made->half_edge);
        work->parted.items[work->parted.count++] = vertex_of_corner(&clip, next_half_edge(made->half_edge));
    }
    for (uint32_t i = 0; i < clip.shreds.count; i++)
        su_cut_shred(work, clip.shreds.items[i]);
    for (uint32_t i = 0; i < clip.parts.pieces.count; i++)
        TRY(take_facets(&clip, &clip.parts.pieces.items[i], true));
    su_drop_unused_fillings(work);
    return su_form_heaps(work);
}
