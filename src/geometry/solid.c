// Turns ordinary art into a solid.
#include "geometry/solid.h"

#include "base/map.h"
#include "geometry/repair/draft.h"

// Half-edge ids need two more bits, and thickening can make seven triangles of one.
#define MAX_TRIANGLES 50000000u

// Within these, a float holds any offset and its square, and a double tells apart a millionth of the model.
#define MIN_SIZE 1e-9
#define MAX_COORDINATE 1e12
#define MAX_SIZES_FROM_ORIGIN 1e9

typedef struct input {
    sunder_mesh *meshes;
    uint32_t *looks;
    uint32_t count;
    ARRAY(draft) drafts;
} input;

sunder_solid_desc sunder_solid_desc_default(void)
{
    // Just over 30 degrees, so that the edges of a twelve-sided prism all fall on one side.
    return (sunder_solid_desc){.crease_angle = 0.524f};
}

static sunder_result read_meshes(sunder_context *context, arena *scratch, const sunder_mesh *given, input *in,
                                 sunder_solid *solid)
{
    map looks = {0};
    uint32_t all_attributes = solid->layout.attributes;
    TRY(ALLOCATE(scratch, in->meshes, in->count));
    TRY(ALLOCATE(scratch, in->looks, in->count));
    TRY(map_reset(scratch, &looks, in->count));
    for (uint32_t i = 0; i < in->count; i++) {
        sunder_mesh *mesh = &in->meshes[i];
        look made = {0};
        TRY(su_check_mesh(context, given, i, mesh, &made.attributes));
        REQUIRE(context, mesh->index_count / 3 <= MAX_TRIANGLES - solid->report.source_triangles,
                "the meshes have more than %u triangles", MAX_TRIANGLES);
        solid->report.source_triangles += mesh->index_count / 3;
        all_attributes |= made.attributes;

        uint32_t *known = map_at(&looks, pair_key(mesh->render_material, made.attributes));
        if (*known == NONE) {
            *known = solid->looks.count;
            made.render_material = mesh->render_material;
            const char *name = mesh->render_material_name;
            TRY(ALLOCATED(made.name = su_copy_string(&solid->memory, name ? name : "")));
            TRY(PUSH(&solid->memory, &solid->looks, made));
        }
        in->looks[i] = *known;
    }
    solid->layout = su_vertex_layout(all_attributes);
    return SUNDER_OK;
}

// Makes one draft for each material.
static sunder_result gather_drafts(input *in, draft blank)
{
    arena *scratch = blank.memory;
    key_value *order;
    uint32_t *chosen;
    TRY(ALLOCATE(scratch, order, in->count));
    TRY(ALLOCATE(scratch, chosen, in->count));
    for (uint32_t i = 0; i < in->count; i++)
        order[i] = (key_value){in->meshes[i].material, i};
    TRY(su_sort(scratch, order, in->count));
    for (uint32_t i = 0; i < in->count; i++)
        chosen[i] = order[i].value;

    box *bounds = &blank.solid->report.bounds;
    *bounds = empty_box();
    for (uint32_t first = 0, end; first < in->count; first = end) {
        end = run_end(order, in->count, first);
        draft work = blank;
        work.material = (uint32_t)order[first].key;
        TRY(su_gather_meshes(&work, in->meshes, in->looks, chosen + first, end - first));
        *bounds = box_union(*bounds, work.bounds);
        TRY(PUSH(scratch, &in->drafts, work));
    }
    return SUNDER_OK;
}

static sunder_result check_size(sunder_context *context, const sunder_solid_info *report)
{
    REQUIRE(context, report->source_triangles, "the model has no triangles");
    double size = box_max_extent(report->bounds);
    double reach =
        maximum(max_component(absolute(report->bounds.min)), max_component(absolute(report->bounds.max)));
    REQUIRE(context, reach <= MAX_COORDINATE, "the model reaches %g m from the origin, and the limit is %g m",
            reach, MAX_COORDINATE);
    REQUIRE(context, size >= MIN_SIZE && size * MAX_SIZES_FROM_ORIGIN >= reach,
            "the model is only %g m across, at %g m from the origin", size, reach);
    return SUNDER_OK;
}

static sunder_result repair(draft *lots, uint32_t count)
{
    bool closed = lots->sound;
    for (draft *work = lots; work < lots + count; work++) {
        TRY(su_link_edges(work));
        work->solid->report.boundary_edges += work->boundary_edges;
        work->solid->report.nonmanifold_edges += work->nonmanifold_edges;
        if (!work->sound) {
            TRY(su_remove_doubles(work));
            TRY(su_mend_seams(work));
        }
        TRY(su_find_shells(work));
        for (uint32_t i = 0; i < work->shells.count; i++)
            closed = closed && !work->shells.items[i].open_edges;
    }
    if (!closed)
        TRY(su_close_shells(lots, count));
    for (draft *work = lots; work < lots + count; work++) {
        TRY(su_nest_shells(work));
        TRY(su_append_lot(work));
    }
    return SUNDER_OK;
}

static sunder_result build_solid(const sunder_mesh *meshes, uint32_t mesh_count, draft blank)
{
    input in = {.count = mesh_count};
    TRY(read_meshes(blank.context, blank.memory, meshes, &in, blank.solid));
    TRY(gather_drafts(&in, blank));
    TRY(check_size(blank.context, &blank.solid->report));
    TRY(repair(in.drafts.items, in.drafts.count));
    REQUIRE(blank.context, blank.solid->lots.count, "none of the model's %u triangles has any area",
            blank.solid->report.source_triangles);
    return SUNDER_OK;
}

static sunder_result create_solid(const sunder_mesh *meshes, uint32_t mesh_count, uint32_t attributes,
                                  draft blank, sunder_solid **solid)
{
    arena scratch = arena_like(&blank.context->memory);
    TRY(end_call(blank.context, CREATE(blank.context, blank.solid)));
    blank.memory = &scratch;
    blank.solid->layout.attributes = attributes;
    sunder_result result = release_after(&scratch, build_solid(meshes, mesh_count, blank));
    if (result == SUNDER_OK)
        *solid = blank.solid;
    else
        sunder_solid_destroy(blank.solid);
    return end_call(blank.context, result);
}

sunder_result su_solid_of_sections(sunder_context *context, const sunder_mesh *sections, uint32_t count,
                                   uint32_t attributes, sunder_solid **solid)
{
    const sunder_solid_desc options = sunder_solid_desc_default();
    return create_solid(sections, count, attributes,
                        (draft){.context = context, .desc = &options, .sound = true}, solid);
}

sunder_result sunder_solid_create(sunder_context *context, const sunder_mesh *meshes, uint32_t mesh_count,
                                  const sunder_solid_desc *desc, sunder_solid **solid)
{
    REQUIRE(context, context && solid, "sunder_solid_create: the context or the result pointer is NULL");
    REQUIRE(context, meshes || !mesh_count, "meshes is NULL, but mesh_count is %u", mesh_count);
    sunder_solid_desc options = desc ? *desc : sunder_solid_desc_default();
    REQUIRE(context, options.thickness >= 0 && options.thickness <= MAX_COORDINATE,
            "thickness is %g; it must be finite and not negative", (double)options.thickness);
    REQUIRE(context, options.crease_angle >= 0 && options.crease_angle <= (float)PI,
            "crease_angle is %g; it must be from 0 to pi radians", (double)options.crease_angle);
    return create_solid(meshes, mesh_count, 0, (draft){.context = context, .desc = &options}, solid);
}

void sunder_solid_destroy(sunder_solid *solid)
{
    if (solid)
        su_release(&solid->memory);
}

const sunder_solid_info *sunder_solid_get_info(const sunder_solid *solid)
{
    return solid ? &solid->report : NULL;
}
