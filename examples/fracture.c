// Breaks a wall that is given as plain arrays, and walks through the result.
#include <sunder/sunder.h>

#include <stdio.h>

static const float POSITIONS[8][3] = {{0, 0, 0},    {4, 0, 0},    {0, 3, 0},    {4, 3, 0},
                                      {0, 0, 0.3f}, {4, 0, 0.3f}, {0, 3, 0.3f}, {4, 3, 0.3f}};
static const uint32_t INDICES[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                     2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};

int main(void)
{
    sunder_context *context = NULL;
    if (sunder_context_create(NULL, &context) != SUNDER_OK)
        return 1;

    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = POSITIONS;
    mesh.vertex_count = 8;
    mesh.indices = INDICES;
    mesh.index_count = 36;

    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 20;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;

    sunder_breakable *wall = NULL;
    if (sunder_fracture(context, &mesh, 1, &desc, &wall) != SUNDER_OK) {
        fprintf(stderr, "%s\n", sunder_error_message(context));
        sunder_context_destroy(context);
        return 1;
    }

    for (uint32_t i = 0; i < sunder_breakable_get_info(wall)->chunk_count; i++) {
        const sunder_chunk *chunk = sunder_breakable_chunk(wall, i);
        printf("chunk %u: %.0f kg", i, chunk->mass);

        // Each section is one draw call, with its vertices relative to chunk->centre.
        sunder_mesh section = sunder_mesh_default();
        for (uint32_t k = 0; k < chunk->section_count; k++) {
            sunder_breakable_section(wall, chunk->first_section + k, &section);
            printf(", %u %s triangles", section.index_count / 3,
                   section.render_material == SUNDER_INTERIOR ? "interior" : "outer");
        }
        printf(", a hull of %u points\n",
               sunder_breakable_collider(wall, chunk->first_collider)->vertex_count);
    }

    sunder_breakable_destroy(wall);
    sunder_context_destroy(context);
    return 0;
}
