// Runs Assimp on files that we have read ourselves, so that it opens nothing that a model may not.
#include "import/import.h"

#include "util/isolation.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>

typedef struct served_files {
    loader *load;
    const char *name; // What Assimp knows the model as.
    bytes model;
    bool warned, ran_out;
} served_files;

typedef struct open_file {
    struct aiFile base;
    bytes contents;
    size_t offset;
} open_file;

static size_t read_served(struct aiFile *file, char *target, size_t size, size_t count)
{
    open_file *open = (open_file *)file;
    size_t available = size ? (open->contents.size - open->offset) / size : 0;
    count = count < available ? count : available;
    memcpy(target, open->contents.data + open->offset, size * count);
    open->offset += size * count;
    return count;
}

static size_t tell_served(struct aiFile *file)
{
    return ((open_file *)file)->offset;
}

static size_t size_served(struct aiFile *file)
{
    return ((open_file *)file)->contents.size;
}

static enum aiReturn seek_served(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    open_file *open = (open_file *)file;
    offset += origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? open->offset : open->contents.size;
    if (offset > open->contents.size)
        return aiReturn_FAILURE;
    open->offset = offset;
    return aiReturn_SUCCESS;
}

// Any file but the model is a material library.
static bool read_library(served_files *files, const char *name, bytes *contents)
{
    loader *load = files->load;
    if (sio_read_referred(load->context, &load->scratch, load->path, name, load->allow_outside, contents) ==
        SUNDER_OK)
        return sio_tidy_lines(&load->scratch, contents) == SUNDER_OK;
    if (!files->warned)
        sio_warn(load->context, "%s: materials \"%.300s\" are left out: %s", load->path, name,
                 sunder_error_message(load->context));
    files->warned = true;
    return false;
}

static struct aiFile *open_served(struct aiFileIO *system, const char *name, const char *mode)
{
    served_files *files = (served_files *)system->UserData;
    bytes contents = files->model;
    if (*mode != 'r' || (strcmp(name, files->name) != 0 && !read_library(files, name, &contents)))
        return NULL;
    open_file *open = sio_allocate(&files->load->scratch, 1, sizeof *open);
    if (open)
        *open = (open_file){{.ReadProc = read_served,
                             .TellProc = tell_served,
                             .FileSizeProc = size_served,
                             .SeekProc = seek_served},
                            contents,
                            0};
    return (struct aiFile *)open;
}

static void close_served(struct aiFileIO *system, struct aiFile *file)
{
    (void)system;
    (void)file;
}

// Of an FBX object that it cannot read, Assimp tells only its log.
static void report_lost_object(const char *message, char *user)
{
    served_files *files = (served_files *)user;
    const char *cause =
        strstr(message, "FBX-DOM") ? strstr(message, "FBX-DOM") : strstr(message, "FBX-Parser");
    if (strncmp(message, "Error", 5) != 0)
        return;
    files->ran_out |= strstr(message, "bad_alloc") != NULL;
    if (cause && !files->warned)
        sio_warn(files->load->context, "%s: a damaged object is left out: %.*s", files->load->path,
                 (int)strcspn(cause, "\n"), cause);
    files->warned |= cause != NULL;
}

sunder_result sio_run_assimp(loader *load, bytes file, const struct aiScene **scene)
{
    const char *slash = strrchr(load->path, '/');
    served_files files = {load, slash ? slash + 1 : load->path, file, false, false};
    struct aiLogStream log = {report_lost_object, (char *)&files};
    struct aiFileIO system = {open_served, close_served, (aiUserData)&files};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 0);
    sio_begin_limits(file.size);
    aiAttachLogStream(&log);
    *scene = aiImportFileExWithProperties(files.name, aiProcess_ValidateDataStructure | aiProcess_FlipUVs,
                                          &system, settings);
    aiDetachLogStream(&log);
    sio_end_limits();
    aiReleasePropertyStore(settings);
    bool lost_all = files.warned && *scene && !(*scene)->mNumMeshes;
    if (files.ran_out || lost_all)
        aiReleaseImport(*scene);
    CHECK(load->context, !lost_all, "it is damaged: none of its meshes can be read");
    CHECK(load->context, !files.ran_out, "Assimp ran out of memory on it; it may be damaged");
    CHECK(load->context, *scene && (*scene)->mRootNode, "it is damaged or cut off: %.200s",
          aiGetErrorString());
    return SUNDER_OK;
}
