// Sites files, outline files, and the screening of STL, PLY, OBJ and FBX that comes before Assimp. An input's
// first byte says which it is.
// Short run: 2000 inputs.
#include "files/folder.h"

#include "config/config.h"
#include "import/import.h"

#include <math.h>

static const char *const NAMES[] = {"input.csv", "input.txt", "input.stl",
                                    "input.ply", "input.obj", "input.fbx"};

#define SEED(text)                                \
    {                                             \
        (const uint8_t *)(text), sizeof(text) - 1 \
    }
#define PLY_HEADER                                                                               \
    " 1.0\ncomment a\nelement vertex 1\nproperty float x\nproperty double y\nproperty short z\n" \
    "element face 1\nproperty list uchar int vertex_indices\nelement tristrips 0\nend_header\n"
#define ZEROS "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"

static const bytes SEEDS[] = {
    SEED("\0\xef\xbb\xbfSites\r\nx;y;z\r\n0,5;1;\xe2\x88\x92"
         "2 # a\r\n(1, 2, 3e2),\n\"1\"\xc2\xa0\"2\"\t3 // b\n"),
    SEED("\0\xff\xfe"
         "1\0 \0"
         "2\0 \0"
         "3\0#\0\x3d\xd8\0\xde\n\0"),
    SEED("\1(0, 0) (1.5, 0) (0, 1) # a\n0,5;1;2;3;4;5\n"),
    SEED("\2SOLID a\n facet normal -nan(ind) 0 1\nouter loop\nvertex 0 0 0\nendloop\nendfacet\nendsolid a"),
    SEED("\2" ZEROS ZEROS ZEROS ZEROS "\1\0\0\0" ZEROS ZEROS "0123456789"),
    SEED("\3ply\nformat ascii" PLY_HEADER "0 0 0\n3 0 0 0"),
    SEED("\3ply\nformat binary_big_endian" PLY_HEADER "\n1234567890123\1\0\0\0\0"),
    SEED("\4mtllib a.mtl\r\nv 0 0 0 # a\r\nv 1.#QNAN 0 0\n\tf 1/1 1/1 1/1\n"),
    SEED("\5; FBX\nObjects: {\nModel: \"}\" {\nVertices: *2 {\na: 0,1\n}\n}\n}\nConnections: {\n}\n"),
    SEED("\5Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0\x3f\0\0\0\2\0\0\0\x16\0\0\0\1A"
         "S\0\0\0\0i\1\0\0\0\0\0\0\0\4\0\0\0abcd" ZEROS ZEROS ZEROS ZEROS ZEROS ZEROS ZEROS ZEROS ZEROS
             ZEROS)};

static sunder_context *context;

int LLVMFuzzerInitialize(int *argument_count, char ***arguments)
{
    (void)argument_count;
    (void)arguments;
    context = open_folder();
    for (size_t i = 0; i < COUNT_OF(SEEDS); i++)
        write_seed(SEEDS[i].data, SEEDS[i].size);
    return 0;
}

static void read_sites(pool *memory, const char *path)
{
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    if (sio_read_sites(context, memory, path, &desc) == SUNDER_OK)
        for (uint32_t i = 0; i < desc.site_count; i++)
            FUZZ_ASSERT(isfinite(desc.sites[i].x) && isfinite(desc.sites[i].y) && isfinite(desc.sites[i].z));
}

static void read_outlines(pool *memory, const char *path)
{
    sunder_stencil stencil;
    if (sio_read_stencil(context, memory, path, &stencil) != SUNDER_OK)
        return;
    const float *value = stencil.corners;
    for (uint32_t i = 0; i < stencil.outline_count; i++)
        for (uint32_t k = 0; k < 2 * stencil.corner_counts[i]; k++)
            FUZZ_ASSERT(isfinite(*value++));
}

// Assimp reads the whole of a file that passes, so ASan checks that all of it is readable.
static void screen(loader *load, bytes input)
{
    uint8_t *copy;
    bool only_points;
    FUZZ_ASSERT(ALLOCATE(&load->scratch, copy, input.size + 1) == SUNDER_OK);
    bytes file = {memcpy(copy, input.data, input.size), input.size};
    if (sio_validate_import(load, &file, &only_points) != SUNDER_OK)
        return;
    FUZZ_ASSERT(file.size && ALLOCATE(&load->scratch, copy, file.size) == SUNDER_OK);
    memcpy(copy, file.data, file.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    size_t kind = data[0] % COUNT_OF(NAMES);
    loader load = {context, .path = NAMES[kind]};
    if (kind < 2)
        (kind ? read_outlines : read_sites)(&load.scratch, put_file(NAMES[kind], data + 1, size - 1));
    else
        screen(&load, (bytes){data + 1, size - 1});
    sio_free_pool(&load.scratch);
    return 0;
}
