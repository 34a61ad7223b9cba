// Replaces a file so that a full disk or an interrupt leaves the old one whole, and nothing beside it.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for O_TMPFILE.
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

typedef struct replacement {
    const char *path, *folder, *temporary;
    file_writer *write;
    const void *data;
} replacement;

// Closes the descriptor. On failure, errno has the cause.
static bool fill(const replacement *job, int descriptor)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file) {
        if (descriptor >= 0)
            close(descriptor);
        return false;
    }
    job->write(file, job->data);
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

// A file without a name vanishes with the process, however that ends. -1 where there is no such thing.
static int open_nameless(const char *folder)
{
#ifdef O_TMPFILE
    return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
#else
    (void)folder;
    return -1;
#endif
}

static bool make_temporary(const replacement *job, int nameless)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", nameless);
    unlink(job->temporary);
    return (nameless >= 0 && linkat(AT_FDCWD, link, AT_FDCWD, job->temporary, AT_SYMLINK_FOLLOW) == 0) ||
           fill(job, open(job->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

// Signals wait for as long as the temporary file has a name.
static bool put_in_place(const replacement *job, int nameless)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool done = make_temporary(job, nameless) && rename(job->temporary, job->path) == 0;
    int cause = errno;
    if (!done)
        unlink(job->temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return done;
}

static sunder_result replace(sunder_context *context, const replacement *job)
{
    int nameless = open_nameless(job->folder);
    bool done =
        (nameless < 0 || fill(job, fcntl(nameless, F_DUPFD_CLOEXEC, 0))) && put_in_place(job, nameless);
    sunder_result result =
        done ? SUNDER_OK : FAIL(context, SUNDER_FILE_ERROR, "cannot write it: %s", strerror(errno));
    if (nameless >= 0)
        close(nameless);
    return result;
}

sunder_result sio_replace_file(sunder_context *context, const char *path, file_writer *write,
                               const void *data)
{
    pool memory = {0};
    replacement job = {path, sio_path_beside(&memory, path, "."), NULL, write, data};
    // The address tells threads apart.
    if (job.folder)
        job.temporary =
            sio_format(&memory, "%s/.sunder-%ld-%p.part", job.folder, (long)getpid(), (void *)&job);
    sunder_result result = job.temporary ? replace(context, &job) : SUNDER_OUT_OF_MEMORY;
    sio_release(&memory);
    return result;
}

static void put_bytes(FILE *file, const void *data)
{
    const bytes *contents = data;
    fwrite(contents->data, 1, contents->size, file);
}

sunder_result sio_write_file(sunder_context *context, const char *path, bytes contents)
{
    return sio_replace_file(context, path, put_bytes, &contents);
}

sunder_result sunder_bytes_export(sunder_context *context, const void *data, size_t size, const char *path)
{
    if (!data || !path)
        return FAIL(context, SUNDER_INVALID_ARGUMENT, "sunder_bytes_export: an argument is NULL");
    return within(context, path, sio_write_file(context, path, (bytes){data, size}));
}
