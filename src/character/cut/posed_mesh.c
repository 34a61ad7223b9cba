// Skins the vertices that are to be cut, and adds vertices to the posed mesh.
#include "character/cut/posed_mesh.h"

// Room for the vertices and triangles that a cut usually adds.
#define SPARE_CUT_CAPACITY 2048

static sunder_result reserve_posed_vertices(posed_mesh *mesh, size_t extra)
{
    TRY(RESERVE(mesh->memory, &mesh->vertices, extra));
    TRY(RESERVE(mesh->memory, &mesh->positions, extra));
    TRY(RESERVE(mesh->memory, &mesh->normals, extra));
    return mesh->part->attributes[ATTRIBUTE_TANGENT] ? RESERVE(mesh->memory, &mesh->tangents, 4 * extra)
                                                     : SUNDER_OK;
}

static void set_posed_vertex_count(posed_mesh *mesh, uint32_t count)
{
    mesh->vertices.count = mesh->positions.count = mesh->normals.count = count;
    mesh->tangents.count = mesh->tangents.items ? 4 * count : 0;
}

// A vertex is on the site of its heaviest joint if that is in the patch's zone, and otherwise on the zone's
// site. Consecutive vertices mostly have the same joint, so the last answer is kept.
static void assign_vertex_sites(const sunder_character_asset *asset, const patch *range,
                                posed_vertex *vertices)
{
    const uint16_t *joints = asset->part->joint_indices;
    const size_t width = asset->part->influence_count, first = range->first_vertex;
    uint32_t zone = range->when.kind == PATCH_STUMP ? parent_zone(asset, range->when.zone) : range->when.zone,
             joint = NONE, site = 0;
    for (uint32_t i = 0, count = range->vertex_count; i < count; i++) {
        if (joints[width * (first + i)] != joint) {
            joint = joints[width * (first + i)];
            site = asset->bone_sites[asset->part->joints.items[joint].bone];
            site = asset->sites.items[site].zone == zone ? site : zone;
        }
        vertices[i].site = (uint16_t)site;
    }
}

// Skins, welds and appends a patch's vertices. `first_at_weld` has each weld's first posed vertex, or NONE.
static void pose_patch_vertices(posed_mesh *mesh, const cut_source *source, const cut_pose *pose,
                                const patch *range, uint32_t *first_at_weld)
{
    uint32_t first = mesh->vertices.count, end = first + range->vertex_count, *seams = mesh->site_seams.items,
             seam_count = mesh->site_seams.count;
    const uint32_t *welds = source->welds;
    sunder_vec3 *positions = mesh->positions.items;
    posed_vertex *vertices = mesh->vertices.items;
    su_skin_range(mesh->part, mesh->palette, pose->morph_weights, range->first_vertex, range->vertex_count,
                  positions + first, mesh->normals.items + first,
                  mesh->tangents.items ? mesh->tangents.items + mesh->tangents.count : NULL);
    su_drape_range(mesh->part, pose->cloth.targets, pose->cloth.positions, splat(0), range->first_vertex,
                   range->vertex_count, positions + first, mesh->normals.items + first);
    for (uint32_t i = first; source->mesh && i < end; i++)
        vertices[i].site = source->mesh->sites[i];
    if (!source->mesh)
        assign_vertex_sites(source->asset, range, vertices + first);
    for (uint32_t i = first, id = range->first_vertex; i < end; i++, id++) {
        uint32_t weld = vertices[i].weld = first_at_weld[welds[id]] = min_u32(first_at_weld[welds[id]], i);
        vertices[i].id = id;
        vertices[i].side = 0;
        vertices[i].covering = source->mesh ? source->mesh->coverings[i] : range->covering;
        if (weld != i) {
            positions[i] = positions[weld];
            seams[seam_count] = i;
            seam_count += vertices[i].site != vertices[weld].site;
        }
    }
    mesh->site_seams.count = seam_count;
    set_posed_vertex_count(mesh, end);
}

// Appends a range of the source's triangles. `shift` turns the source's vertex indices into the mesh's.
static void copy_source_triangles(posed_mesh *mesh, uint32_t section, uint32_t first_index,
                                  uint32_t index_count, uint32_t shift)
{
    const uint32_t *indices = mesh->part->indices.items + first_index;
    posed_triangle *triangle = mesh->triangles.items + mesh->triangles.count;
    mesh->triangles.count += index_count / 3;
    for (const posed_triangle *end = triangle + index_count / 3; triangle < end; triangle++, indices += 3)
        *triangle = (posed_triangle){{indices[0] + shift, indices[1] + shift, indices[2] + shift}, section};
}

// The bounds of some points, whose maximum is infinite if any is NaN. Loads four floats at a time, so one
// more point must be readable after the last.
static box bounds_of_padded_points(const sunder_vec3 *points, uint32_t count)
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

// Finds the runs of vertices on one site, each region's bounds, and the mesh's size.
static sunder_result measure_regions(sunder_context *context, posed_mesh *mesh)
{
    box all = empty_box();
    const posed_vertex *vertices = mesh->vertices.items;
    mesh->positions.items[mesh->vertices.count] = (sunder_vec3){0};
    for (uint32_t first = 0, end, count = mesh->vertices.count; first < count; first = end) {
        for (end = first; end < count && vertices[end].site == vertices[first].site;)
            end++;
        site_region *region = &mesh->regions.items[vertices[first].site];
        box bounds = bounds_of_padded_points(mesh->positions.items + first, end - first);
        REQUIRE(context, is_finite(bounds.max) && box_contains((box){splat(-1e12), splat(1e12)}, bounds),
                "the pose puts skin more than 1e12 m from the model's origin");
        region->bounds = box_union(region->bounds, bounds);
        region->vertex_count += end - first;
        all = box_union(all, bounds);
        TRY(PUSH(mesh->memory, &mesh->site_runs, (keyed_run){vertices[first].site, first, end}));
    }
    mesh->size =
        mesh->vertices.count ? maximum(box_max_extent(all), max_component(absolute(box_centre(all)))) : 0;
    return SUNDER_OK;
}

sunder_result su_pose_mesh(sunder_context *context, posed_mesh *mesh, const cut_source *source,
                           const cut_pose *pose)
{
    const sunder_part *part = mesh->part = source->part;
    patch whole = {.index_count = source->mesh ? part->indices.count : 0,
                   .vertex_count = source->mesh ? part->vertex_count - part->info.cloth_vertex_count : 0};
    for (uint32_t i = 0; i < source->patches.count; i++) {
        whole.vertex_count += source->asset->patches.items[source->patches.items[i]].vertex_count;
        whole.index_count += source->asset->patches.items[source->patches.items[i]].index_count;
    }
    uint32_t *first_at_weld;
    mesh->palette = pose->palette;
    mesh->layout = su_vertex_layout(su_part_attribute_mask(part));
    TRY(ALLOCATE_NONE(mesh->memory, first_at_weld, source->weld_count));
    TRY(reserve_posed_vertices(mesh, (size_t)whole.vertex_count + SPARE_CUT_CAPACITY));
    TRY(RESERVE(mesh->memory, &mesh->triangles, whole.index_count / 3 + SPARE_CUT_CAPACITY));
    TRY(RESERVE(mesh->memory, &mesh->site_seams, whole.vertex_count));
    TRY(RESERVE(mesh->memory, &mesh->sections, part->sections.count + CUT_SECTIONS));
    for (uint32_t i = 0; i < part->sections.count; i++) {
        const sunder_section *section = &part->sections.items[i];
        mesh->sections.items[mesh->sections.count++] = *section;
        copy_source_triangles(mesh, i, section->first_index, source->mesh ? section->index_count : 0, 0);
    }
    if (source->mesh)
        pose_patch_vertices(mesh, source, pose, &whole, first_at_weld);
    for (uint32_t i = 0; i < source->patches.count; i++) {
        const patch *next = &source->asset->patches.items[source->patches.items[i]];
        copy_source_triangles(mesh, next->section, next->first_index, next->index_count,
                              mesh->vertices.count - next->first_vertex);
        pose_patch_vertices(mesh, source, pose, next, first_at_weld);
    }
    su_free(mesh->memory, first_at_weld);
    return measure_regions(context, mesh);
}

uint32_t su_get_cut_section(posed_mesh *mesh, uint32_t render_material)
{
    for (uint32_t i = 0; i < mesh->sections.count; i++)
        if (mesh->sections.items[i].render_material == render_material)
            return i;
    mesh->sections.items[mesh->sections.count] = empty_tissue_section(render_material);
    return mesh->sections.count++;
}

const unpacked_vertex *su_get_bind_vertex(const posed_mesh *mesh, uint32_t vertex, unpacked_vertex *buffer)
{
    uint32_t id = mesh->vertices.items[vertex].id;
    if (id >= mesh->part->vertex_count)
        return &mesh->added.items[id - mesh->part->vertex_count];
    su_load_vertex(mesh->part, &mesh->layout, id, buffer);
    return buffer;
}

// Appends a posed copy of a vertex. The caller fills its entry in `added`.
static sunder_result append_posed_vertex(posed_mesh *mesh, uint32_t original, uint32_t *vertex)
{
    TRY(reserve_posed_vertices(mesh, 1));
    TRY(EXTEND(mesh->memory, &mesh->added, 1u));
    uint32_t index = *vertex = mesh->vertices.count;
    set_posed_vertex_count(mesh, index + 1);
    mesh->vertices.items[index] = mesh->vertices.items[original];
    mesh->vertices.items[index].id = mesh->part->vertex_count + mesh->added.count - 1;
    mesh->positions.items[index] = mesh->positions.items[original];
    mesh->normals.items[index] = mesh->normals.items[original];
    if (mesh->tangents.items)
        memcpy(mesh->tangents.items + 4 * (size_t)index, mesh->tangents.items + 4 * (size_t)original,
               4 * sizeof(float));
    return SUNDER_OK;
}

sunder_result su_add_vertex_copy(posed_mesh *mesh, uint32_t original, uint32_t *vertex)
{
    TRY(append_posed_vertex(mesh, original, vertex));
    unpacked_vertex *added = &mesh->added.items[mesh->added.count - 1];
    const unpacked_vertex *source = su_get_bind_vertex(mesh, original, added);
    if (source != added)
        *added = *source;
    added->parents[0] = added->parents[1] = mesh->vertices.items[original].id;
    added->fraction = 0;
    return SUNDER_OK;
}

// Blended weights would skin a blended position off the straight posed edge, so this moves the bind position
// to make up for that. A large shift is skipped: it means that the blend has nearly collapsed.
static void keep_on_posed_edge(const posed_mesh *mesh, const unpacked_vertex *ends[2], unpacked_vertex *added)
{
    if (added->weights[0] == 1 ||
        (memcmp(ends[0]->joints, ends[1]->joints, sizeof added->joints) == 0 &&
         ends[0]->weights[0] == ends[1]->weights[0] && ends[0]->weights[2] + ends[1]->weights[2] == 0))
        return;
    affine from = vertex_skinning_map(mesh->palette, ends[0]),
           to = vertex_skinning_map(mesh->palette, ends[1]),
           blend = vertex_skinning_map(mesh->palette, added);
    dvec3 a = load3(ends[0]->position), b = load3(ends[1]->position), middle = load3(added->position);
    matrix to_bind = matrix_inverse(blend.linear);
    dvec3 shift =
        matrix_apply(&to_bind, sub(lerp(affine_point(&from, a), affine_point(&to, b), added->fraction),
                                   affine_point(&blend, middle)));
    if (length_squared(shift) <= 4 * distance_squared(a, b))
        store3(added->position, add(middle, shift));
}

sunder_result su_add_vertex_between(posed_mesh *mesh, uint32_t from, uint32_t to, double fraction,
                                    uint32_t *vertex)
{
    if (from == to) {
        TRY(su_add_vertex_copy(mesh, from, vertex));
        mesh->vertices.items[*vertex].weld = *vertex;
        return SUNDER_OK;
    }
    TRY(append_posed_vertex(mesh, fraction > 0.5 ? to : from, vertex));
    unpacked_vertex buffers[2], *added = &mesh->added.items[mesh->added.count - 1];
    const unpacked_vertex *ends[2] = {su_get_bind_vertex(mesh, from, &buffers[0]),
                                      su_get_bind_vertex(mesh, to, &buffers[1])};
    *added = (unpacked_vertex){.parents = {mesh->vertices.items[from].id, mesh->vertices.items[to].id}};
    su_lerp_vertices(ends, fraction, &mesh->layout, mesh->part->influence_count, added);
    keep_on_posed_edge(mesh, ends, added);
    sunder_vec3 *normals = mesh->normals.items;
    mesh->vertices.items[*vertex].weld = *vertex;
    mesh->positions.items[*vertex] =
        to_vec3(lerp(posed_position(mesh, from), posed_position(mesh, to), fraction));
    normals[*vertex] = to_vec3(normalize_or(lerp(to_dvec3(normals[from]), to_dvec3(normals[to]), fraction),
                                            to_dvec3(normals[*vertex])));
    return SUNDER_OK;
}

void su_move_added_vertex(posed_mesh *mesh, uint32_t vertex, dvec3 point)
{
    unpacked_vertex *added = &mesh->added.items[mesh->vertices.items[vertex].id - mesh->part->vertex_count];
    matrix to_bind = matrix_inverse(vertex_skinning_map(mesh->palette, added).linear);
    dvec3 moved =
        add(load3(added->position), matrix_apply(&to_bind, sub(point, posed_position(mesh, vertex))));
    if (is_in_range(moved))
        store3(added->position, moved);
    mesh->positions.items[vertex] = to_vec3(point);
}

sunder_result su_add_vertex_at(posed_mesh *mesh, uint32_t original, dvec3 point, uint32_t *vertex)
{
    TRY(su_add_vertex_copy(mesh, original, vertex));
    su_move_added_vertex(mesh, *vertex, point);
    return SUNDER_OK;
}

sunder_result su_add_tissue_vertex(posed_mesh *mesh, uint32_t original, const tissue_shading *shading,
                                   uint32_t *vertex)
{
    TRY(su_add_vertex_copy(mesh, original, vertex));
    unpacked_vertex *added = &mesh->added.items[mesh->added.count - 1];
    matrix to_bind = matrix_inverse(vertex_skinning_map(mesh->palette, added).linear);
    su_shade_tissue_vertex(added, &mesh->layout, &to_bind, posed_position(mesh, original), shading);
    mesh->normals.items[*vertex] = to_vec3(shading->normal);
    if (mesh->tangents.items) {
        store3(mesh->tangents.items + 4 * (size_t)*vertex, tissue_tangent(shading));
        mesh->tangents.items[4 * (size_t)*vertex + 3] = 1;
    }
    return SUNDER_OK;
}

void su_remove_cut_triangle(posed_mesh *mesh, uint32_t index)
{
    posed_triangle *triangle = &mesh->triangles.items[index];
    for (int k = 0; k < 3; k++)
        mesh->regions.items[site_of(mesh, triangle->corners[k])].touched = true;
    triangle->section = NONE;
    mesh->is_cut = true;
}
