// Poses the skin that is to be cut, and adds vertices to it.
#include "character/cut/carving.h"

// Room for what a cut usually adds.
#define SPARE 2048

static sunder_result reserve_spots(carving *work, size_t extra)
{
    TRY(RESERVE(work->memory, &work->spots, extra));
    TRY(RESERVE(work->memory, &work->positions, extra));
    TRY(RESERVE(work->memory, &work->normals, extra));
    return work->source->attributes[ATTRIBUTE_TANGENT] ? RESERVE(work->memory, &work->tangents, 4 * extra)
                                                       : SUNDER_OK;
}

static void count_spots(carving *work, uint32_t count)
{
    work->spots.count = work->positions.count = work->normals.count = count;
    work->tangents.count = work->tangents.items ? 4 * count : 0;
}

// A vertex is on the site of its heaviest joint, if that is in its patch's zone. Joints mostly come in runs.
static void label_spots(carving *work, const patch *own, skin_spot *spots)
{
    const uint16_t *joints = work->source->joint_indices;
    const size_t width = work->source->influence_count, first = own->first_vertex;
    uint32_t zone = own->when.kind == PATCH_STUMP ? zone_above(work->asset, own->when.zone) : own->when.zone,
             joint = NONE, found = 0;
    for (uint32_t i = 0, count = own->vertex_count; i < count; i++) {
        if (joints[width * (first + i)] != joint) {
            joint = joints[width * (first + i)];
            found = work->asset->bone_sites[work->source->joints.items[joint].bone];
            found = work->asset->sites.items[found].zone == zone ? found : zone;
        }
        spots[i].site = (uint16_t)found;
    }
}

static void add_spots(carving *work, const patch *own, uint32_t *firsts)
{
    uint32_t first = work->spots.count, end = first + own->vertex_count, *seams = work->seams.items,
             seam_count = work->seams.count;
    const uint32_t *welds = work->source_welds;
    sunder_vec3 *positions = work->positions.items;
    skin_spot *spots = work->spots.items;
    su_skin_range(work->source, work->palette, work->morph_weights, own->first_vertex, own->vertex_count,
                  positions + first, work->normals.items + first,
                  work->tangents.items ? work->tangents.items + work->tangents.count : NULL);
    su_drape_range(work->source, work->cloth[0], work->cloth[1], splat(0), own->first_vertex,
                   own->vertex_count, positions + first, work->normals.items + first);
    for (uint32_t i = first; work->source_flesh && i < end; i++)
        spots[i].site = work->source_flesh->sites[i];
    if (!work->source_flesh)
        label_spots(work, own, spots + first);
    for (uint32_t i = first, id = own->first_vertex; i < end; i++, id++) {
        uint32_t weld = spots[i].weld = firsts[welds[id]] = min_u32(firsts[welds[id]], i);
        spots[i].id = id;
        spots[i].side = 0;
        if (weld != i) {
            positions[i] = positions[weld];
            seams[seam_count] = i;
            seam_count += spots[i].site != spots[weld].site;
        }
    }
    work->seams.count = seam_count;
    count_spots(work, end);
}

static void add_shreds(carving *work, uint32_t section, uint32_t first_index, uint32_t index_count,
                       uint32_t shift)
{
    const uint32_t *at = work->source->indices.items + first_index;
    shred *made = work->shreds.items + work->shreds.count;
    work->shreds.count += index_count / 3;
    for (const shred *end = made + index_count / 3; made < end; made++, at += 3)
        *made = (shred){{at[0] + shift, at[1] + shift, at[2] + shift}, section};
}

// Four floats at a time, of which the last belongs to the next point, so there must be room after it. A sum
// shows whether any was not a number.
static box bounds_of_points(const sunder_vec3 *points, uint32_t count)
{
    float low[4], high[4], sum[4] = {0};
    memcpy(low, points, sizeof low);
    memcpy(high, points, sizeof high);
    for (uint32_t i = 0; i < count; i++) {
        float next[4];
        memcpy(next, points + i, sizeof next);
        for (int k = 0; k < 4; k++) {
            low[k] = next[k] < low[k] ? next[k] : low[k];
            high[k] = next[k] > high[k] ? next[k] : high[k];
            sum[k] += next[k];
        }
    }
    return (box){load3(low), is_finite(load3(sum)) ? load3(high) : splat(INFINITY)};
}

static sunder_result measure_regions(carving *work)
{
    box all = empty_box();
    const skin_spot *spots = work->spots.items;
    work->positions.items[work->spots.count] = (sunder_vec3){0};
    for (uint32_t first = 0, end, count = work->spots.count; first < count; first = end) {
        for (end = first; end < count && spots[end].site == spots[first].site;)
            end++;
        region *own = &work->regions.items[spots[first].site];
        box bounds = bounds_of_points(work->positions.items + first, end - first);
        REQUIRE(work->context,
                is_finite(bounds.max) && box_contains((box){splat(-1e12), splat(1e12)}, bounds),
                "the pose puts skin more than 1e12 m from the model's origin");
        own->bounds = box_union(own->bounds, bounds);
        own->vertex_count += end - first;
        all = box_union(all, bounds);
        TRY(PUSH(work->memory, &work->spot_rows, (row){spots[first].site, first, end}));
    }
    work->size =
        work->spots.count ? maximum(box_max_extent(all), max_component(absolute(box_centre(all)))) : 0;
    return SUNDER_OK;
}

sunder_result su_pose_skin(carving *work)
{
    const sunder_part *source = work->source;
    patch whole = {.index_count = work->source_flesh ? source->indices.count : 0,
                   .vertex_count =
                       work->source_flesh ? source->vertex_count - source->info.cloth_vertex_count : 0};
    for (uint32_t i = 0; i < work->patches.count; i++) {
        whole.vertex_count += work->asset->patches.items[work->patches.items[i]].vertex_count;
        whole.index_count += work->asset->patches.items[work->patches.items[i]].index_count;
    }
    uint32_t *firsts;
    work->layout = su_vertex_layout(su_attributes_of_part(source));
    TRY(ALLOCATE_NONE(work->memory, firsts, work->weld_count));
    TRY(reserve_spots(work, (size_t)whole.vertex_count + SPARE));
    TRY(RESERVE(work->memory, &work->shreds, whole.index_count / 3 + SPARE));
    TRY(RESERVE(work->memory, &work->seams, whole.vertex_count));
    TRY(RESERVE(work->memory, &work->sections, source->sections.count + 2));
    for (uint32_t i = 0; i < source->sections.count; i++) {
        const sunder_section *own = &source->sections.items[i];
        work->sections.items[work->sections.count++] = *own;
        add_shreds(work, i, own->first_index, work->source_flesh ? own->index_count : 0, 0);
    }
    if (work->source_flesh)
        add_spots(work, &whole, firsts);
    for (uint32_t i = 0; i < work->patches.count; i++) {
        const patch *own = &work->asset->patches.items[work->patches.items[i]];
        add_shreds(work, own->section, own->first_index, own->index_count,
                   work->spots.count - own->first_vertex);
        add_spots(work, own, firsts);
    }
    su_free(work->memory, firsts);
    return measure_regions(work);
}

uint32_t su_section_for(carving *work, uint32_t render_material)
{
    for (uint32_t i = 0; i < work->sections.count; i++)
        if (work->sections.items[i].render_material == render_material)
            return i;
    work->sections.items[work->sections.count] =
        (sunder_section){render_material, 0, 0, render_material == SUNDER_CORE ? "core" : "interior"};
    return work->sections.count++;
}

// `buffer` holds it unless it is fresh.
static const draft_vertex *vertex_of(const carving *work, uint32_t vertex, draft_vertex *buffer)
{
    uint32_t id = work->spots.items[vertex].id;
    if (id >= work->source->vertex_count)
        return &work->fresh.items[id - work->source->vertex_count];
    su_load_vertex(work->source, &work->layout, id, buffer);
    return buffer;
}

// Leaves its entry among the fresh ones to the caller.
static sunder_result add_spot(carving *work, uint32_t like, uint32_t *made)
{
    TRY(reserve_spots(work, 1));
    TRY(EXTEND(work->memory, &work->fresh, 1u));
    uint32_t index = *made = work->spots.count;
    count_spots(work, index + 1);
    work->spots.items[index] = work->spots.items[like];
    work->spots.items[index].id = work->source->vertex_count + work->fresh.count - 1;
    work->positions.items[index] = work->positions.items[like];
    work->normals.items[index] = work->normals.items[like];
    if (work->tangents.items)
        memcpy(work->tangents.items + 4 * (size_t)index, work->tangents.items + 4 * (size_t)like,
               4 * sizeof(float));
    return SUNDER_OK;
}

sunder_result su_copy_spot(carving *work, uint32_t like, uint32_t *made)
{
    TRY(add_spot(work, like, made));
    draft_vertex *own = &work->fresh.items[work->fresh.count - 1];
    const draft_vertex *source = vertex_of(work, like, own);
    if (source != own)
        *own = *source;
    own->parents[0] = own->parents[1] = work->spots.items[like].id;
    own->share = 0;
    return SUNDER_OK;
}

static affine skinning_of(const carving *work, const draft_vertex *vertex)
{
    return su_blend_joints(work->palette, vertex->joints, vertex->weights, SUNDER_MAX_INFLUENCES);
}

// Mixed weights would pose a mixed position off the straight edge, so it moves to make up for that. Where the
// blend has all but collapsed, that would fling it.
static void keep_on_edge(const carving *work, const draft_vertex *ends[2], draft_vertex *made)
{
    if (made->weights[0] == 1 ||
        (memcmp(ends[0]->joints, ends[1]->joints, sizeof made->joints) == 0 &&
         ends[0]->weights[0] == ends[1]->weights[0] && ends[0]->weights[2] + ends[1]->weights[2] == 0))
        return;
    affine from = skinning_of(work, ends[0]), to = skinning_of(work, ends[1]), own = skinning_of(work, made);
    dvec3 a = load3(ends[0]->position), b = load3(ends[1]->position), middle = load3(made->position);
    matrix back = matrix_inverse(own.linear);
    dvec3 shift = matrix_apply(&back, sub(lerp(affine_point(&from, a), affine_point(&to, b), made->share),
                                          affine_point(&own, middle)));
    if (length_squared(shift) <= 4 * distance_squared(a, b))
        store3(made->position, add(middle, shift));
}

sunder_result su_mix_spots(carving *work, uint32_t from, uint32_t to, double share, uint32_t *made)
{
    TRY(add_spot(work, share > 0.5 ? to : from, made));
    draft_vertex buffers[2], *own = &work->fresh.items[work->fresh.count - 1];
    const draft_vertex *ends[2] = {vertex_of(work, from, &buffers[0]), vertex_of(work, to, &buffers[1])};
    *own = (draft_vertex){.parents = {work->spots.items[from].id, work->spots.items[to].id}};
    su_mix_vertices(ends, share, &work->layout, work->source->influence_count, own);
    keep_on_edge(work, ends, own);
    sunder_vec3 *normals = work->normals.items;
    work->spots.items[*made].weld = *made;
    work->positions.items[*made] =
        to_vec3(lerp(position_of_spot(work, from), position_of_spot(work, to), share));
    normals[*made] = to_vec3(
        normalize_or(lerp(to_dvec3(normals[from]), to_dvec3(normals[to]), share), to_dvec3(normals[*made])));
    return SUNDER_OK;
}

sunder_result su_move_spot(carving *work, uint32_t like, dvec3 point, uint32_t *made)
{
    TRY(su_copy_spot(work, like, made));
    draft_vertex *own = &work->fresh.items[work->fresh.count - 1];
    matrix back = matrix_inverse(skinning_of(work, own).linear);
    dvec3 moved = add(load3(own->position), matrix_apply(&back, sub(point, position_of_spot(work, like))));
    if (is_in_range(moved))
        store3(own->position, moved);
    work->positions.items[*made] = to_vec3(point);
    return SUNDER_OK;
}

sunder_result su_interior_spot(carving *work, uint32_t like, const plane_axes *facing, uint32_t *made)
{
    TRY(su_copy_spot(work, like, made));
    draft_vertex *own = &work->fresh.items[work->fresh.count - 1];
    matrix back = matrix_inverse(skinning_of(work, own).linear);
    store3(own->attributes, normalize_or(matrix_apply(&back, facing->normal), unit_axis(1)));
    su_dress_as_interior(
        own, &work->layout,
        to_plane_coords(facing, scale(position_of_spot(work, like), INTERIOR_REPEATS / work->size)),
        matrix_apply(&back, facing->u));
    work->normals.items[*made] = to_vec3(facing->normal);
    if (work->tangents.items) {
        store3(work->tangents.items + 4 * (size_t)*made, facing->u);
        work->tangents.items[4 * (size_t)*made + 3] = 1;
    }
    return SUNDER_OK;
}

void su_cut_shred(carving *work, uint32_t index)
{
    shred *own = &work->shreds.items[index];
    for (int k = 0; k < 3; k++)
        work->regions.items[work->spots.items[own->corners[k]].site].touched = true;
    own->section = NONE;
    work->has_cut = true;
}
