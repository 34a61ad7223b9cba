// Exports a surface's heights as a PNG or as raw floats, and its displaced mesh as glTF.
#include "simulation/surface.h"

#include "rigged/rigged.h"
#include "util/images.h"

// Floats keep a tenth of a millimetre this far out, so a mesh within it needs no offset on its node.
#define NEAR_ORIGIN 1000

// Must match apps/shared/render/shaders/snow.glsl.
static float darken_by_compaction(float color, float compaction)
{
    return powf(fminf(fmaxf(color, 0), 1), 1 + 3 * compaction) * (1 - 0.5f * compaction);
}

sunder_result sio_write_surface_mesh(gltf_exporter *exporter, sunder_surface *surface,
                                     const sunder_surface_mesh_desc *desc, uint32_t *index,
                                     sunder_dvec3 *offset)
{
    const sunder_substance *substance = sunder_surface_get_info(surface)->substance;
    const sunder_mesh *displaced;
    TRY(sunder_surface_mesh(exporter->context, surface, desc, &displaced));
    CHECK(exporter->context, displaced->index_count, "the region holds none of the surface");
    sunder_dvec3 at = {displaced->transform[12], displaced->transform[13], displaced->transform[14]};
    bool is_near = !offset || fabs(at.x) + fabs(at.y) + fabs(at.z) < NEAR_ORIGIN;
    if (offset)
        *offset = is_near ? (sunder_dvec3){0, 0, 0} : at;
    float *positions, *normals, *colors;
    TRY(ALLOCATE(&exporter->writer.memory, positions, 3 * (size_t)displaced->vertex_count));
    TRY(ALLOCATE(&exporter->writer.memory, normals, 3 * (size_t)displaced->vertex_count));
    TRY(ALLOCATE(&exporter->writer.memory, colors, 4 * (size_t)displaced->vertex_count));
    for (size_t i = 0; i < displaced->vertex_count; i++) {
        read_vector(displaced->positions, i, positions + 3 * i, 3);
        read_vector(displaced->normals, i, normals + 3 * i, 3);
        read_vector(displaced->colors[0], i, colors + 4 * i, 4);
        float compaction = colors[4 * i];
        for (size_t k = 0; k < 3; k++) {
            positions[3 * i + k] =
                (float)(positions[3 * i + k] + (is_near ? displaced->transform[12 + k] : 0));
            colors[4 * i + k] = darken_by_compaction(substance->color[k], compaction);
        }
    }
    sunder_mesh mesh = *displaced;
    mesh.positions = (sunder_view){positions, 3 * sizeof(float)};
    mesh.normals = (sunder_view){normals, 3 * sizeof(float)};
    mesh.colors[0] = (sunder_view){colors, 4 * sizeof(float)};
    exporter->desc = sunder_export_desc_default();
    TRY(sio_copy_materials(exporter));
    sunder_section all = {.index_count = mesh.index_count,
                          .render_material_name = substance->sparkle > 0.5f ? "sunder_snow" : "sunder_soil"};
    return sio_write_rigid_mesh(exporter, &mesh, &all, 1, index);
}

static sunder_result write_scene(gltf_exporter *exporter, sunder_surface *surface,
                                 const sunder_surface_mesh_desc *desc)
{
    uint32_t mesh, node;
    sunder_dvec3 offset;
    TRY(sio_begin_document(&exporter->writer));
    TRY(sio_write_surface_mesh(exporter, surface, desc, &mesh, &offset));
    const sunder_transform *to_world = &sunder_surface_get_info(surface)->transform;
    sunder_dvec3 at = sunder_transform_point(to_world, offset);
    sunder_quat rotation = to_world->rotation;
    TRY(sio_write_item(&exporter->writer, LIST_NODES,
                       json_pack("{sssIs[fff]s[ffff]}", "name", "surface", "mesh", (json_int_t)mesh,
                                 "translation", at.x, at.y, at.z, "rotation", (double)rotation.x,
                                 (double)rotation.y, (double)rotation.z, (double)rotation.w),
                       &node));
    return sio_add_to_scene(&exporter->writer, node);
}

sunder_result sunder_surface_export(sunder_context *context, sunder_surface *surface,
                                    const sunder_surface_mesh_desc *desc, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && surface && path);
    if (!sio_has_extension(path, ".glb") && !sio_has_extension(path, ".gltf"))
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "%s: a surface must end in .glb or .gltf", path);
    gltf_exporter exporter = {.context = context};
    return sio_finish_gltf(context, &exporter.writer, write_scene(&exporter, surface, desc), path);
}

static sunder_result write_heights(sunder_context *context, pool *memory, const sunder_surface *surface,
                                   sunder_rect region, const char *path, double range[2])
{
    size_t count = (size_t)region.width * (size_t)region.height;
    float *heights;
    TRY(ALLOCATE(memory, heights, count));
    TRY(sunder_surface_read(context, surface, region, heights, NULL, 0));
    range[0] = 0;
    range[1] = 2 * sunder_surface_get_info(surface)->depth;
    for (size_t i = 0; i < count; i++) {
        range[0] = fmin(range[0], heights[i]);
        range[1] = fmax(range[1], heights[i]);
    }
    bytes file = {(const uint8_t *)heights, count * sizeof *heights};
    if (sio_has_extension(path, ".png")) {
        uint16_t *pixels;
        TRY(ALLOCATE(memory, pixels, count));
        for (size_t i = 0; i < count; i++)
            pixels[i] = (uint16_t)lround((heights[i] - range[0]) / (range[1] - range[0]) * UINT16_MAX);
        TRY(sio_encode_png(memory, pixels, (uint32_t)region.width, (uint32_t)region.height, 1, 16, &file));
    }
    return sio_write_file(context, path, file);
}

sunder_result sunder_surface_export_heights(sunder_context *context, const sunder_surface *surface,
                                            sunder_rect region, const char *path, double range[2])
{
    REQUIRE_ARGUMENTS(context, surface && path);
    if (!sio_has_extension(path, ".png") && !sio_has_extension(path, ".r32"))
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "%s: heights must end in .png or .r32", path);
    if (region.width <= 0 || region.height <= 0)
        region = sunder_surface_get_info(surface)->bounds;
    if (region.width > SUNDER_MAX_EXPORTED_TEXELS || region.height > SUNDER_MAX_EXPORTED_TEXELS)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "%s: the map is %d by %d texels, and the limit is %d each way", path, region.width,
                    region.height, SUNDER_MAX_EXPORTED_TEXELS);
    pool memory = {0};
    double unused_range[2];
    sunder_result result =
        write_heights(context, &memory, surface, region, path, range ? range : unused_range);
    sio_free_pool(&memory);
    return prefix_error(context, path, result);
}
