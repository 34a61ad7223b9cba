// Runs Assimp on a virtual file system, so that it opens only the files that the model is allowed to use.
#include "import/import.h"
#include "util/isolation.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>

#define BLANK_MTL "# No materials\n"

typedef struct virtual_files {
    importer *import;
    const char *name; // The model's file name, as Assimp asks for it.
    bytes model;
    bool warned, out_of_memory;
} virtual_files;

typedef struct virtual_file {
    struct aiFile base;
    bytes contents;
    size_t offset;
} virtual_file;

static size_t read_virtual(struct aiFile *file, char *target, size_t size, size_t count)
{
    virtual_file *stream = (virtual_file *)file;
    size_t available = size ? (stream->contents.size - stream->offset) / size : 0;
    count = count < available ? count : available;
    memcpy(target, stream->contents.data + stream->offset, size * count);
    stream->offset += size * count;
    return count;
}

static size_t tell_virtual(struct aiFile *file)
{
    return ((virtual_file *)file)->offset;
}

static size_t get_virtual_size(struct aiFile *file)
{
    return ((virtual_file *)file)->contents.size;
}

static enum aiReturn seek_virtual(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    virtual_file *stream = (virtual_file *)file;
    offset += origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? stream->offset : stream->contents.size;
    if (offset > stream->contents.size)
        return aiReturn_FAILURE;
    stream->offset = offset;
    return aiReturn_SUCCESS;
}

// Any file but the model that Assimp asks for is a material library. Warns once if it cannot be read.
// Assimp drops the options of its maps, so mtl.c reads it, and Assimp gets a blank one.
static bool read_mtl_file(virtual_files *files, const char *name, bytes *contents)
{
    loader *load = files->import->load;
    if (sio_read_reference(load->context, &load->scratch, load->path, name, load->allow_outside, contents) ==
        SUNDER_OK) {
        files->out_of_memory |= sio_index_mtl(files->import, *contents) != SUNDER_OK;
        *contents = (bytes){(const uint8_t *)BLANK_MTL, strlen(BLANK_MTL)};
        return true;
    }
    if (!files->warned)
        sio_warn(load->context, "%s: materials \"%.300s\" are left out: %s", load->path, name,
                 sunder_error_message(load->context));
    files->warned = true;
    return false;
}

static struct aiFile *open_virtual(struct aiFileIO *system, const char *name, const char *mode)
{
    virtual_files *files = (virtual_files *)system->UserData;
    bytes contents = files->model;
    if (*mode != 'r' || (strcmp(name, files->name) != 0 && !read_mtl_file(files, name, &contents)))
        return NULL;
    virtual_file *stream = sio_allocate(&files->import->load->scratch, 1, sizeof *stream);
    struct aiFile base = {read_virtual, .TellProc = tell_virtual, .FileSizeProc = get_virtual_size,
                          .SeekProc = seek_virtual};
    if (stream)
        *stream = (virtual_file){base, contents, 0};
    return (struct aiFile *)stream;
}

static void close_virtual(struct aiFileIO *system, struct aiFile *file)
{
    (void)system;
    (void)file;
}

// A log callback. Assimp reports an FBX object that it cannot read only in its log.
static void report_skipped_object(const char *message, char *user)
{
    virtual_files *files = (virtual_files *)user;
    const char *cause =
        strstr(message, "FBX-DOM") ? strstr(message, "FBX-DOM") : strstr(message, "FBX-Parser");
    // Blend shapes need no normals, and are not taken from Assimp. A mesh may be only points and edges.
    if (strncmp(message, "Error", 5) != 0 || strstr(message, "required element \"Normals\"") ||
        strstr(message, "required element \"PolygonVertexIndex\""))
        return;
    files->out_of_memory |= strstr(message, "bad_alloc") != NULL;
    if (cause && !files->warned)
        sio_warn(files->import->load->context, "%s: a damaged object is left out: %.*s",
                 files->import->load->path, (int)strcspn(cause, "\n"), cause);
    files->warned |= cause != NULL;
}

sunder_result sio_run_assimp(importer *import, bytes file)
{
    loader *load = import->load;
    const struct aiScene **scene = &import->scene;
    const char *slash = strrchr(load->path, '/');
    virtual_files files = {import, slash ? slash + 1 : load->path, file, false, false};
    struct aiLogStream log = {report_skipped_object, (char *)&files};
    struct aiFileIO system = {open_virtual, close_virtual, (aiUserData)&files};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_CAMERAS, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_LIGHTS, 0);
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_READ_WEIGHTS, 0);
    sio_begin_limits(file.size);
    aiAttachLogStream(&log);
    *scene = aiImportFileExWithProperties(files.name, aiProcess_ValidateDataStructure | aiProcess_FlipUVs,
                                          &system, settings);
    aiDetachLogStream(&log);
    sio_end_limits();
    aiReleasePropertyStore(settings);
    bool lost_all = files.warned && *scene && !(*scene)->mNumMeshes;
    if (files.out_of_memory || lost_all)
        aiReleaseImport(*scene);
    CHECK(load->context, !lost_all, "it is damaged: none of its meshes can be read");
    CHECK(load->context, !files.out_of_memory, "Assimp ran out of memory on it; it may be damaged");
    CHECK(load->context, *scene && (*scene)->mRootNode,
          "it is damaged, or has what Assimp cannot read: %.200s", aiGetErrorString());
    return SUNDER_OK;
}
