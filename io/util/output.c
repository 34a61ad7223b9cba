// Replaces a file so that a full disk or an interrupt leaves the old file intact, and no temporary file.
#include "util/files.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

// On failure, errno has the cause.
static bool write_and_rename(const char *temporary, const char *path, file_writer *write, const void *data)
{
    // A killed process with the same id may have left this file.
    remove(temporary);
    FILE *file = fopen(temporary, "wbxe");
    if (!file)
        return false;
    write(file, data);
    bool written = !ferror(file);
    return fclose(file) == 0 && written && rename(temporary, path) == 0;
}

sunder_result sio_replace_file(sunder_context *context, const char *path, file_writer *write,
                               const void *data)
{
    pool memory = {0};
    const char *folder = sio_resolve_path(&memory, path, ".");
    // The address of a local variable makes the name unique among threads.
    const char *temporary =
        folder ? sio_format(&memory, "%s/.sunder-%ld-%p.part", folder, (long)getpid(), (void *)&memory)
               : NULL;
    sunder_result result = ALLOCATED(temporary);
    // Signals are held back for as long as the temporary file exists.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (temporary && !write_and_rename(temporary, path, write, data)) {
        result = FAIL(context, SUNDER_FILE_ERROR, "cannot write it: %s", strerror(errno));
        remove(temporary);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    sio_free_pool(&memory);
    return result;
}

static void write_contents(FILE *file, const void *data)
{
    const bytes *contents = data;
    fwrite(contents->data, 1, contents->size, file);
}

sunder_result sio_write_file(sunder_context *context, const char *path, bytes contents)
{
    return sio_replace_file(context, path, write_contents, &contents);
}

sunder_result sunder_bytes_export(sunder_context *context, const void *data, size_t size, const char *path)
{
    REQUIRE_ARGUMENTS(context, data && path);
    return prefix_error(context, path, sio_write_file(context, path, (bytes){data, size}));
}
