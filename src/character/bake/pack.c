// Sorts a draft's faces into patches, and makes parts of them.
#include "base/sort.h"
#include "character/bake/draft.h"

// Vertices at one point are welded if their bones have this much of their weight in common. The halves of a
// mirrored body may differ by a thigh each.
#define WELDED_WEIGHT 0.5

typedef struct packer {
    bakery *work;
    key_value *order;     // The faces, patch after patch.
    index_array vertices; // The draft's vertex for each of the part in hand.
    map places;
} packer;

static uint32_t section_of(const bakery *work, uint32_t own)
{
    for (uint32_t i = 0; own == NONE && i < work->source->sections.count; i++)
        own = work->source->sections.items[i].render_material == SUNDER_INTERIOR ? i : NONE;
    return own == NONE ? work->source->sections.count : own;
}

// The leader's mesh is the first layer, and then come the levels of each site that has any.
static uint32_t layer_of(const bakery *work, condition when)
{
    uint32_t layer = 1 + when.level;
    if (when.owner == ANY_LEVEL || work->made->settings.combine == SUNDER_COMBINE_MERGE)
        return 0;
    for (uint32_t i = 0; i < when.owner; i++)
        layer += work->made->sites.items[i].level_count > 1 || rule_of(work, i)->level_count
                     ? work->made->sites.items[i].level_count
                     : 0;
    return layer;
}

static sunder_result list_patches(packer *tool)
{
    bakery *work = tool->work;
    const face_array *faces = &work->mesh.faces;
    TRY(ALLOCATE(&work->scratch, tool->order, faces->count));
    for (uint32_t i = 0; i < faces->count; i++) {
        condition when = faces->items[i].when;
        uint32_t rest =
            (uint32_t)when.kind << 29 | (uint32_t)when.zone << 18 | (uint32_t)when.model << 8 | when.level;
        tool->order[i] = (key_value){(uint64_t)section_of(work, faces->items[i].section) << 44 |
                                         pair_key((uint16_t)(when.owner + 1), rest),
                                     i};
    }
    TRY(su_sort(&work->scratch, tool->order, faces->count));
    for (uint32_t first = 0, end; first < faces->count; first = end) {
        const skin_face *own = &faces->items[tool->order[first].value];
        end = run_end(tool->order, faces->count, first);
        TRY(PUSH(&work->made->memory, &work->made->patches,
                 (patch){own->when, section_of(work, own->section), 3 * first, 3 * (end - first),
                         .layer = layer_of(work, own->when)}));
    }
    return SUNDER_OK;
}

static sunder_result add_patch(packer *tool, const patch *own, uint32_t *last_section, sunder_part *made)
{
    const bakery *work = tool->work;
    if (own->section != *last_section) {
        sunder_section next = own->section < work->source->sections.count
                                  ? work->source->sections.items[own->section]
                                  : (sunder_section){SUNDER_INTERIOR, 0, 0, "interior"};
        TRY(PUSH(&made->memory, &made->sections,
                 (sunder_section){next.render_material, made->indices.count, 0,
                                  su_copy_string(&made->memory, next.render_material_name)}));
        TRY(ALLOCATED(made->sections.items[made->sections.count - 1].render_material_name));
    }
    *last_section = own->section;
    made->sections.items[made->sections.count - 1].index_count += own->index_count;
    TRY(map_reset(work->mesh.memory, &tool->places, own->index_count));
    for (uint32_t i = own->first_index; i < own->first_index + own->index_count; i++) {
        uint32_t vertex = work->mesh.faces.items[tool->order[i / 3].value].corners[i % 3],
                 place = *map_at_or(&tool->places, vertex, tool->vertices.count);
        TRY(place == tool->vertices.count ? PUSH(work->mesh.memory, &tool->vertices, vertex) : SUNDER_OK);
        TRY(PUSH(&made->memory, &made->indices, place));
    }
    return SUNDER_OK;
}

static sunder_result pack_vertices(const packer *tool, sunder_part *made)
{
    const skin_draft *mesh = &tool->work->mesh;
    const sunder_part *source = mesh->source;
    made->influence_count = source->influence_count;
    made->vertex_count = tool->vertices.count;
    made->reach = source->reach;
    TRY(su_allocate_vertices(made, mesh->layout.attributes));
    for (size_t i = 0; i < made->vertex_count; i++)
        su_store_vertex(made, &mesh->layout, i, &mesh->vertices.items[tool->vertices.items[i]]);
    for (uint32_t i = 0; i < source->joints.count; i++) {
        TRY(PUSH(&made->memory, &made->joints, source->joints.items[i]));
        TRY(PUSH(&made->memory, &made->joints_used, source->joints_used.items[i]));
    }
    return PUSH(&made->memory, &made->ranges,
                (sunder_range){"body", 0, made->vertex_count, affine_to_matrix(AFFINE_IDENTITY)});
}

// With NONE for `layer`, it takes all patches.
static sunder_result fill_part(packer *tool, uint32_t layer, sunder_part *made)
{
    bakery *work = tool->work;
    const sunder_part *source = work->source;
    uint32_t section = NONE;
    tool->vertices.count = 0;
    TRY(RESERVE(&work->scratch, &tool->vertices, 1u));
    TRY(ALLOCATED(tool->vertices.items));
    TRY(sunder_skeleton_create(work->context, source->skeleton->info.bones, source->skeleton->info.bone_count,
                               &made->skeleton));
    for (patch *own = work->made->patches.items; own < END_OF(work->made->patches); own++) {
        if (layer != NONE && own->layer != layer)
            continue;
        uint32_t first = tool->vertices.count;
        own->first_in_layer = made->indices.count;
        TRY(add_patch(tool, own, &section, made));
        if (layer == NONE) {
            own->first_vertex = first;
            own->vertex_count = tool->vertices.count - first;
        }
    }
    const lineage family = {source, work->mesh.vertices.items + source->vertex_count,
                            work->mesh.vertices.count - source->vertex_count, &tool->vertices};
    TRY(su_add_lenders(&work->scratch, &family));
    TRY(pack_vertices(tool, made));
    return su_inherit(work->context, &work->scratch, &family, made);
}

static double shared_weight(const sunder_part *source, const draft_vertex *a, const draft_vertex *b)
{
    double shared = 0;
    for (uint32_t i = 0; i < SUNDER_MAX_INFLUENCES && a->weights[i] > 0; i++)
        for (uint32_t k = 0; k < SUNDER_MAX_INFLUENCES && b->weights[k] > 0; k++)
            shared += source->joints.items[a->joints[i]].bone == source->joints.items[b->joints[k]].bone
                          ? minimum(a->weights[i], b->weights[k])
                          : 0;
    return shared;
}

// Each vertex gets the number of the first that is at its point and moves with it.
static sunder_result find_welds(packer *tool)
{
    bakery *work = tool->work;
    const draft_vertex *vertices = work->mesh.vertices.items;
    uint32_t *latest, *earlier, *welds;
    TRY(ALLOCATE_NONE(&work->scratch, latest, work->mesh.points.count));
    TRY(ALLOCATE(&work->scratch, earlier, tool->vertices.count));
    TRY(ALLOCATE(&work->made->memory, welds, tool->vertices.count));
    for (uint32_t i = 0; i < tool->vertices.count; i++) {
        const draft_vertex *own = &vertices[tool->vertices.items[i]];
        uint32_t twin = latest[own->point];
        while (twin != NONE &&
               shared_weight(work->source, own, &vertices[tool->vertices.items[twin]]) < WELDED_WEIGHT)
            twin = earlier[twin];
        welds[i] = min_u32(twin, i);
        earlier[i] = latest[own->point];
        latest[own->point] = twin == NONE ? i : earlier[i];
    }
    work->made->welds = welds;
    return SUNDER_OK;
}

static sunder_result make_part(packer *tool, uint32_t layer, sunder_part **part)
{
    sunder_part *made;
    TRY(CREATE(tool->work->context, made));
    return su_deliver_part(tool->work->context, fill_part(tool, layer, made), made, part);
}

sunder_result su_pack_patches(bakery *work)
{
    sunder_character_asset *made = work->made;
    packer tool = {.work = work};
    TRY(list_patches(&tool));
    TRY(make_part(&tool, NONE, &made->part));
    TRY(find_welds(&tool));
    for (uint32_t i = 0; i < work->source->clips.count; i++)
        TRY(sunder_part_add_clip(work->context, made->part, &work->source->clips.items[i]));
    uint32_t layers = layer_of(work, (condition){.owner = (uint16_t)made->sites.count});
    TRY(RESERVE(&made->memory, &made->layers, layers));
    for (; made->layers.count < layers; made->layers.count++)
        TRY(make_part(&tool, made->layers.count, &made->layers.items[made->layers.count]));
    return sunder_part_set_physics(work->context, made->part, work->source->physics);
}
