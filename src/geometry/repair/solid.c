// Creates a solid: reads the meshes, and runs the steps of repair on each material.
#include "geometry/solid.h"

#include "geometry/repair/repair_mesh.h"

// Half-edge ids need two more bits, and thickening can make seven triangles of one.
#define MAX_TRIANGLES 50000000u

// Within these, a float holds any offset and its square, and a double tells apart a millionth of the model.
#define MIN_SIZE 1e-9
#define MAX_COORDINATE 1e12
#define MAX_SIZES_FROM_ORIGIN 1e9

typedef struct solid_input {
    sunder_mesh *meshes;
    uint32_t *formats; // For each mesh, its index among the solid's section formats.
    uint32_t count;
    ARRAY(repair_mesh) repairs;
} solid_input;

sunder_solid_desc sunder_solid_desc_default(void)
{
    // Just over 30 degrees, so that the edges of a twelve-sided prism all fall on one side.
    return (sunder_solid_desc){.crease_angle = 0.524f};
}

static sunder_result read_source_meshes(sunder_context *context, arena *scratch, const sunder_mesh *sources,
                                        solid_input *input, sunder_solid *solid)
{
    map known_formats = {0};
    uint32_t all_attributes = solid->layout.attributes;
    TRY(ALLOCATE(scratch, input->meshes, input->count));
    TRY(ALLOCATE(scratch, input->formats, input->count));
    TRY(map_reset(scratch, &known_formats, input->count));
    for (uint32_t i = 0; i < input->count; i++) {
        sunder_mesh *mesh = &input->meshes[i];
        section_format format = {0};
        TRY(su_check_mesh(context, sources, i, mesh, &format.attributes));
        REQUIRE(context, mesh->index_count / 3 <= MAX_TRIANGLES - solid->report.source_triangles,
                "the meshes have more than %u triangles", MAX_TRIANGLES);
        solid->report.source_triangles += mesh->index_count / 3;
        all_attributes |= format.attributes;

        uint32_t variant = format.attributes | mesh->opacity << ATTRIBUTE_COUNT;
        uint32_t *known = map_at(&known_formats, pair_key(mesh->render_material, variant));
        if (*known == NONE) {
            *known = solid->formats.count;
            format.render_material = mesh->render_material;
            format.opacity = mesh->opacity;
            format.name = mesh->render_material_name;
            TRY(append_format(&solid->memory, &solid->formats, format));
        }
        input->formats[i] = *known;
    }
    solid->layout = su_vertex_layout(all_attributes);
    return SUNDER_OK;
}

// Makes one repair mesh for each material, as a copy of `initial`.
static sunder_result gather_materials(solid_input *input, repair_mesh initial)
{
    arena *scratch = initial.memory;
    key_value *order;
    TRY(ALLOCATE(scratch, order, input->count));
    for (uint32_t i = 0; i < input->count; i++)
        order[i] = (key_value){input->meshes[i].material, i};
    TRY(su_sort(scratch, order, input->count));

    box *bounds = &initial.solid->report.bounds;
    *bounds = empty_box();
    for (uint32_t first = 0, end; first < input->count; first = end) {
        end = run_end(order, input->count, first);
        repair_mesh mesh = initial;
        mesh.material = (uint32_t)order[first].key;
        TRY(su_gather_meshes(&mesh, input->meshes, input->formats, order + first, end - first));
        *bounds = box_union(*bounds, mesh.bounds);
        TRY(PUSH(scratch, &input->repairs, mesh));
    }
    return SUNDER_OK;
}

static sunder_result check_model_size(sunder_context *context, const sunder_solid_info *report)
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

static sunder_result repair_meshes(repair_mesh *meshes, uint32_t count)
{
    bool closed = meshes->trusted;
    for (repair_mesh *mesh = meshes; mesh < meshes + count; mesh++) {
        TRY(su_link_edges(mesh));
        mesh->solid->report.boundary_edges += mesh->boundary_edges;
        mesh->solid->report.nonmanifold_edges += mesh->nonmanifold_edges;
        if (!mesh->trusted) {
            TRY(su_remove_duplicate_triangles(mesh));
            TRY(su_close_cracks(mesh));
            TRY(su_weld_seams(mesh));
        }
        TRY(su_find_shells(mesh));
        for (uint32_t i = 0; i < mesh->shells.count; i++)
            closed = closed && !mesh->shells.items[i].open_edges;
    }
    if (!closed)
        TRY(su_close_shells(meshes, count));
    for (repair_mesh *mesh = meshes; mesh < meshes + count; mesh++) {
        TRY(su_nest_shells(mesh));
        TRY(su_restore_flipped_looks(mesh));
        TRY(su_append_material_group(mesh));
    }
    return SUNDER_OK;
}

static sunder_result build_solid(const sunder_mesh *meshes, uint32_t mesh_count, repair_mesh initial)
{
    solid_input input = {.count = mesh_count};
    TRY(read_source_meshes(initial.context, initial.memory, meshes, &input, initial.solid));
    TRY(gather_materials(&input, initial));
    TRY(check_model_size(initial.context, &initial.solid->report));
    TRY(repair_meshes(input.repairs.items, input.repairs.count));
    REQUIRE(initial.context, initial.solid->material_groups.count,
            "none of the model's %u triangles has any area", initial.solid->report.source_triangles);
    return SUNDER_OK;
}

static sunder_result create_solid(const sunder_mesh *meshes, uint32_t mesh_count, uint32_t attributes,
                                  repair_mesh initial, sunder_solid **solid)
{
    arena scratch = arena_like(&initial.context->memory);
    TRY(end_call(initial.context, CREATE(initial.context, initial.solid)));
    initial.memory = &scratch;
    initial.solid->layout.attributes = attributes;
    sunder_result result = release_after(&scratch, build_solid(meshes, mesh_count, initial));
    if (result == SUNDER_OK)
        *solid = initial.solid;
    else
        sunder_solid_destroy(initial.solid);
    return end_call(initial.context, result);
}

sunder_result su_create_solid_from_sections(sunder_context *context, const sunder_mesh *sections,
                                            uint32_t count, uint32_t attributes, sunder_solid **solid)
{
    const sunder_solid_desc options = sunder_solid_desc_default();
    return create_solid(sections, count, attributes,
                        (repair_mesh){.context = context, .desc = &options, .trusted = true}, solid);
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
    return create_solid(meshes, mesh_count, 0, (repair_mesh){.context = context, .desc = &options}, solid);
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
