// Fractures a wall, and walks through the result.
#include "wall.h"

int main(void)
{
    sunder_context *context = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    sunder_breakable *wall = fracture_wall(context, 20);

    for (uint32_t i = 0; i < sunder_breakable_get_info(wall)->chunk_count; i++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(wall, i);
        printf("chunk %u: %.0f kg", i, chunk->mass);

        // Each section is one draw call, with its vertices relative to chunk->centre.
        sunder_mesh section = sunder_mesh_default();
        for (uint32_t k = 0; k < chunk->section_count; k++) {
            sunder_breakable_get_section(wall, chunk->first_section + k, &section);
            printf(", %u %s triangles", section.index_count / 3,
                   section.render_material == SUNDER_INTERIOR ? "interior" : "outer");
        }
        printf(", a hull of %u points\n",
               sunder_breakable_get_collider(wall, chunk->first_collider)->vertex_count);
    }

    sunder_breakable_destroy(wall);
    sunder_context_destroy(context);
    return 0;
}
