// Sorts the baked faces into patches, and builds parts from them.
#include "base/sort.h"
#include "character/bake/baker.h"

// Vertices at one point are welded if their bones have this much of their weight in common. The halves of a
// mirrored body may differ by a thigh each.
#define WELDED_WEIGHT 0.5

typedef struct patch_packer {
    asset_baker *baker;
    key_value *order;     // The faces, patch after patch.
    index_array vertices; // For each vertex of the current part, its vertex in the skin mesh.
    map packed_vertices;  // The inverse of that, within the current patch.
} patch_packer;

// Replaces a section of tissue by the source's with its material, or else by one after the source's.
static uint32_t resolve_section(const asset_baker *baker, uint32_t section)
{
    if (!is_tissue_section(section))
        return section;
    uint32_t material = section == CORE_SECTION ? SUNDER_CORE : SUNDER_INTERIOR;
    for (uint32_t i = 0; i < baker->source->sections.count; i++)
        if (baker->source->sections.items[i].render_material == material)
            return i;
    return baker->source->sections.count + (section == CORE_SECTION);
}

// A patch's layer. The leader's mesh is the first, and then come the levels of each site that has any.
static uint32_t patch_layer(const asset_baker *baker, patch_condition when)
{
    uint32_t layer = 1 + when.level;
    if (when.owner == ANY_LEVEL || baker->asset->settings.combine == SUNDER_COMBINE_MERGE)
        return 0;
    for (uint32_t i = 0; i < when.owner; i++)
        if (baker->asset->sites.items[i].level_count > 1 || site_rule(baker, i)->level_count)
            layer += baker->asset->sites.items[i].level_count;
    return layer;
}

static sunder_result sort_faces_into_patches(patch_packer *packer)
{
    asset_baker *baker = packer->baker;
    const face_array *faces = &baker->mesh.faces;
    TRY(ALLOCATE(&baker->scratch, packer->order, faces->count));
    for (uint32_t i = 0; i < faces->count; i++) {
        patch_condition when = faces->items[i].when;
        uint32_t low_bits = (uint32_t)when.kind << 29 | (uint32_t)when.zone << 19 |
                            (uint32_t)when.model << 10 | (uint32_t)when.level << 5 | when.later_levels;
        packer->order[i] =
            (key_value){(uint64_t)resolve_section(baker, faces->items[i].section) << 46 |
                            pair_key((uint16_t)(when.owner + 1), low_bits) << 3 | faces->items[i].covering,
                        i};
    }
    TRY(su_sort(&baker->scratch, packer->order, faces->count));
    for (uint32_t first = 0, end; first < faces->count; first = end) {
        const skin_face *face = &faces->items[packer->order[first].value];
        end = run_end(packer->order, faces->count, first);
        TRY(PUSH(&baker->asset->memory, &baker->asset->patches,
                 (patch){face->when, resolve_section(baker, face->section), 3 * first, 3 * (end - first),
                         .layer = patch_layer(baker, face->when), .covering = face->covering}));
    }
    return SUNDER_OK;
}

// Appends a patch's indices to a part, and lists the vertices that they use.
static sunder_result add_patch(patch_packer *packer, const patch *run, uint32_t *last_section,
                               sunder_part *part)
{
    const asset_baker *baker = packer->baker;
    if (run->section != *last_section) {
        uint32_t count = baker->source->sections.count;
        sunder_section next =
            run->section < count
                ? baker->source->sections.items[run->section]
                : empty_tissue_section(run->section == count ? SUNDER_INTERIOR : SUNDER_CORE);
        next.first_index = part->indices.count;
        next.index_count = 0;
        TRY(su_append_part_section(part, next));
    }
    *last_section = run->section;
    part->sections.items[part->sections.count - 1].index_count += run->index_count;
    TRY(map_reset(baker->mesh.memory, &packer->packed_vertices, run->index_count));
    for (uint32_t i = run->first_index; i < run->first_index + run->index_count; i++) {
        uint32_t vertex = baker->mesh.faces.items[packer->order[i / 3].value].corners[i % 3],
                 packed = *map_at_or(&packer->packed_vertices, vertex, packer->vertices.count);
        TRY(packed == packer->vertices.count ? PUSH(baker->mesh.memory, &packer->vertices, vertex)
                                             : SUNDER_OK);
        TRY(PUSH(&part->memory, &part->indices, packed));
    }
    return SUNDER_OK;
}

// Fills a part with the patches of one layer, or with all patches if `layer` is NONE.
static sunder_result fill_part(patch_packer *packer, uint32_t layer, sunder_part *part)
{
    asset_baker *baker = packer->baker;
    const sunder_part *source = baker->source;
    const skin_mesh *mesh = &baker->mesh;
    uint32_t section = NONE;
    packer->vertices.count = 0;
    TRY(RESERVE(&baker->scratch, &packer->vertices, 1u));
    TRY(ALLOCATED(packer->vertices.items));
    TRY(sunder_skeleton_create(baker->context, source->skeleton->info.bones,
                               source->skeleton->info.bone_count, &part->skeleton));
    for (patch *run = baker->asset->patches.items; run < END_OF(baker->asset->patches); run++) {
        if (layer != NONE && run->layer != layer)
            continue;
        uint32_t first = packer->vertices.count;
        run->first_in_layer = part->indices.count;
        TRY(add_patch(packer, run, &section, part));
        if (layer == NONE) {
            run->first_vertex = first;
            run->vertex_count = packer->vertices.count - first;
        }
    }
    const vertex_origins origins = {source, mesh->vertices.items + source->vertex_count,
                                    mesh->vertices.count - source->vertex_count, &packer->vertices};
    TRY(su_allocate_derived_vertices(&baker->scratch, &origins, mesh->layout.attributes, part));
    for (size_t i = 0; i < part->vertex_count; i++)
        su_store_vertex(part, &mesh->layout, i, &mesh->vertices.items[packer->vertices.items[i]]);
    for (uint32_t i = 0; i < source->joints.count; i++) {
        TRY(PUSH(&part->memory, &part->joints, source->joints.items[i]));
        TRY(PUSH(&part->memory, &part->joints_used, source->joints_used.items[i]));
    }
    return su_copy_morphs_and_cloth(baker->context, &baker->scratch, &origins, part);
}

static double common_weight(const sunder_part *source, const unpacked_vertex *a, const unpacked_vertex *b)
{
    double shared = 0;
    for (uint32_t i = 0; i < SUNDER_MAX_INFLUENCES && a->weights[i] > 0; i++)
        for (uint32_t k = 0; k < SUNDER_MAX_INFLUENCES && b->weights[k] > 0; k++)
            if (source->joints.items[a->joints[i]].bone == source->joints.items[b->joints[k]].bone)
                shared += minimum(a->weights[i], b->weights[k]);
    return shared;
}

// Gives each vertex the index of the first vertex that is at its point and moves with it.
static sunder_result find_welds(patch_packer *packer)
{
    asset_baker *baker = packer->baker;
    const unpacked_vertex *vertices = baker->mesh.vertices.items;
    uint32_t *latest, *earlier, *welds;
    TRY(ALLOCATE_NONE(&baker->scratch, latest, baker->mesh.points.count));
    TRY(ALLOCATE(&baker->scratch, earlier, packer->vertices.count));
    TRY(ALLOCATE(&baker->asset->memory, welds, packer->vertices.count));
    for (uint32_t i = 0; i < packer->vertices.count; i++) {
        const unpacked_vertex *vertex = &vertices[packer->vertices.items[i]];
        uint32_t twin = latest[vertex->point];
        while (twin != NONE &&
               common_weight(baker->source, vertex, &vertices[packer->vertices.items[twin]]) < WELDED_WEIGHT)
            twin = earlier[twin];
        welds[i] = min_u32(twin, i);
        earlier[i] = latest[vertex->point];
        latest[vertex->point] = twin == NONE ? i : earlier[i];
    }
    baker->asset->welds = welds;
    return SUNDER_OK;
}

static sunder_result make_part(patch_packer *packer, uint32_t layer, sunder_part **output)
{
    sunder_part *part;
    TRY(CREATE(packer->baker->context, part));
    return su_finish_part(packer->baker->context, fill_part(packer, layer, part), part, output);
}

// The part has no section that no patch uses.
static void renumber_patch_sections(sunder_character_asset *asset)
{
    uint32_t last = NONE, count = 0;
    for (patch *run = asset->patches.items; run < END_OF(asset->patches); run++) {
        count += run->section != last;
        last = run->section;
        run->section = count - 1;
    }
}

sunder_result su_pack_patches(asset_baker *baker)
{
    sunder_character_asset *asset = baker->asset;
    patch_packer packer = {.baker = baker};
    TRY(sort_faces_into_patches(&packer));
    TRY(make_part(&packer, NONE, &asset->part));
    TRY(find_welds(&packer));
    for (uint32_t i = 0; i < baker->source->clips.count; i++)
        TRY(sunder_part_add_clip(baker->context, asset->part, &baker->source->clips.items[i]));
    uint32_t layers = patch_layer(baker, (patch_condition){.owner = (uint16_t)asset->sites.count});
    TRY(RESERVE(&asset->memory, &asset->layers, layers));
    for (; asset->layers.count < layers; asset->layers.count++)
        TRY(make_part(&packer, asset->layers.count, &asset->layers.items[asset->layers.count]));
    renumber_patch_sections(asset);
    return sunder_part_set_physics(baker->context, asset->part, baker->source->physics);
}
