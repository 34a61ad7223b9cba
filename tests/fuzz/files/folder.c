// The temporary folder of the file targets, and the GLB that seeds them.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier): for mkdtemp.
#include "files/folder.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PATH_BYTES = 1024,
    CHARACTER_BYTES = 8192
};

static char folder[PATH_BYTES / 2];

static const uint8_t PICTURE[24] = {[2] = 2, [12] = 2, [14] = 1, [16] = 24, [20] = 255, [21] = 255};

static const struct character_data {
    float positions[8][3], weights[8][4], times[2], rotations[2][4], binds[2][16];
    uint8_t indices[36], joints[8][4];
} CHARACTER_DATA = {
    {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {1, 2, 0}, {0, 0, 1}, {1, 0, 1}, {0, 2, 1}, {1, 2, 1}},
    {{1}, {1}, {1}, {1}, {1}, {1}, {0.5f, 0.25f}, {1}},
    {0, 1},
    {{0, 0, 0, 1}, {0, 1, 0, 0}},
    {{[0] = 1, [5] = 1, [10] = 1, [15] = 1}, {[0] = 1, [5] = 1, [10] = 1, [13] = -1, [15] = 1}},
    {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
     2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6},
    {{0}, {0}, {1}, {1}, {0}, {0}, {1}, {1}}};

// Single quotes stand for double ones.
static const char CHARACTER_JSON[] =
    "{'asset':{'version':'2.0','copyright':'c'},'scene':0,'scenes':[{'nodes':[0,2,3,4]}],"
    "'extensionsUsed':['KHR_texture_transform'],'extensionsRequired':['KHR_texture_transform'],"
    "'nodes':[{'name':'hips','children':[1],'scale':[1,1,1]},"
    "{'name':'head','translation':[0,1,0],'rotation':[0,0,0,1]},"
    "{'name':'body','mesh':0,'skin':0,'weights':[0.5]},{'name':'cape','mesh':1,'skin':0},"
    "{'name':'prop','mesh':2,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,3,0,0,1],"
    "'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'ROTATION':5}}}}],"
    "'skins':[{'joints':[0,1],'inverseBindMatrices':6}],"
    "'meshes':[{'extras':{'targetNames':['fat']},'primitives':[{'indices':1,'material':0,"
    "'targets':[{'POSITION':7}],'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3,'TEXCOORD_0':8}}]},"
    "{'primitives':[{'indices':1,'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3,'COLOR_0':0}}]},"
    "{'primitives':[{'mode':5,'attributes':{'POSITION':0,'NORMAL':0,'TANGENT':3}}]}],"
    "'animations':[{'name':'nod','samplers':[{'input':4,'output':5,'interpolation':'LINEAR'},"
    "{'input':4,'output':4,'interpolation':'STEP'}],'channels':[{'sampler':0,'target':{'node':1,"
    "'path':'rotation'}},{'sampler':1,'target':{'node':2,'path':'weights'}}]}],"
    "'materials':[{'name':'skin','alphaMode':'MASK','pbrMetallicRoughness':{'baseColorFactor':[1,1,1,1],"
    "'baseColorTexture':{'index':0,'texCoord':0,'extensions':{'KHR_texture_transform':{'scale':[2,2]}}}}}],"
    "'textures':[{'source':0,'sampler':0}],'samplers':[{'wrapS':10497}],"
    "'images':[{'uri':'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwAB"
    "AQEAsTj2FAAAAABJRU5ErkJggg=='}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':8},"
    "{'bufferView':1,'componentType':5121,'type':'SCALAR','count':36},"
    "{'bufferView':1,'byteOffset':36,'componentType':5121,'type':'VEC4','count':8},"
    "{'bufferView':0,'byteOffset':96,'componentType':5126,'type':'VEC4','count':8},"
    "{'bufferView':0,'byteOffset':224,'componentType':5126,'type':'SCALAR','count':2},"
    "{'bufferView':0,'byteOffset':232,'componentType':5126,'type':'VEC4','count':2},"
    "{'bufferView':0,'byteOffset':264,'componentType':5126,'type':'MAT4','count':2},"
    "{'componentType':5126,'type':'VEC3','count':8,'sparse':{'count':2,"
    "'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':0}}},"
    "{'bufferView':2,'componentType':5122,'normalized':true,'type':'VEC2','count':8}],"
    "'bufferViews':[{'buffer':0,'byteLength':392},{'buffer':0,'byteOffset':392,'byteLength':68},"
    "{'buffer':0,'byteLength':96,'byteStride':12}],'buffers':[{'byteLength':460}]}";

static void remove_folder(void)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        unlink(path_in_folder(entry->d_name));
    if (listing)
        closedir(listing);
    rmdir(folder);
}

sunder_context *open_folder(void)
{
    sunder_context *context;
    snprintf(folder, sizeof folder, "%s/sunder-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    FUZZ_ASSERT(mkdtemp(folder) && atexit(remove_folder) == 0);
    FUZZ_ASSERT(sunder_context_create(NULL, &context) == SUNDER_OK);
    put_file("red.tga", PICTURE, sizeof PICTURE);
    return context;
}

const char *path_in_folder(const char *name)
{
    static char paths[4][PATH_BYTES];
    static unsigned next;
    char *path = paths[next++ % 4];
    snprintf(path, PATH_BYTES, "%s/%s", folder, name);
    return path;
}

const char *put_file(const char *name, const void *data, size_t size)
{
    const char *path = path_in_folder(name);
    FILE *file = fopen(path, "wb");
    FUZZ_ASSERT(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    return path;
}

uint8_t *read_file(const char *name, size_t *size)
{
    FILE *file = fopen(path_in_folder(name), "rb");
    FUZZ_ASSERT(file && fseek(file, 0, SEEK_END) == 0);
    uint8_t *data = malloc(*size = (size_t)ftell(file));
    rewind(file);
    FUZZ_ASSERT(data && fread(data, 1, *size, file) == *size && fclose(file) == 0);
    return data;
}

size_t pack_glb(uint8_t *target, size_t capacity, const char *json, const void *binary, size_t binary_size)
{
    size_t json_size = strlen(json), size = 28 + json_size + binary_size;
    if (size > capacity)
        return 0;
    const uint32_t header[5] = {0x46546c67, 2, (uint32_t)size, (uint32_t)json_size, 0x4e4f534a},
                   binary_header[2] = {(uint32_t)binary_size, 0x004e4942};
    memmove(target + 28 + json_size, binary, binary_size);
    memcpy(target, header, sizeof header);
    memcpy(target + 20, json, json_size + 1);
    memcpy(target + 20 + json_size, binary_header, sizeof binary_header);
    return size;
}

const char *put_character(const char *name)
{
    char json[sizeof CHARACTER_JSON];
    uint8_t file[CHARACTER_BYTES];
    for (size_t i = 0; i < sizeof CHARACTER_JSON; i++)
        json[i] = (char)(CHARACTER_JSON[i] == '\'' ? '"' : CHARACTER_JSON[i]);
    return put_file(name, file, pack_glb(file, sizeof file, json, &CHARACTER_DATA, sizeof CHARACTER_DATA));
}
