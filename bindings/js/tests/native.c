// Fractures the triangles on standard input, as floats, and writes the blob to standard output.
#include <sunder/sunder.h>

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    static sunder_vec3 corners[30000];
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions.data = corners;
    mesh.vertex_count = (uint32_t)fread(corners, sizeof *corners, sizeof corners / sizeof *corners, stdin);

    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 40;
    desc.seed = 7;
    desc.roughness = 0.5f;
    desc.anchors = SUNDER_ANCHOR_BOTTOM | SUNDER_ANCHOR_LEFT;

    sunder_context *context = NULL;
    sunder_breakable *breakable = NULL;
    if (sunder_context_create(NULL, &context) || sunder_fracture(context, &mesh, 1, &desc, &breakable))
        return 1;
    size_t size = sunder_breakable_blob_size(breakable);
    void *blob = malloc(size);
    bool failed = sunder_breakable_save(context, breakable, blob, size) || fwrite(blob, size, 1, stdout) != 1;
    free(blob);
    return failed;
}
