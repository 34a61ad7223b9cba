// Forks a child for a task, and reads its results through a pipe. The child has only the thread that forked
// it, so it runs none of the program's callbacks or signal handlers. If it blocks on a lock that another
// thread held, as in some allocators, it exits and is forked again.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier): for setitimer.
#include "util/isolation.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SANITIZED
#endif
#endif

// docs/limits.md states these.
enum {
    BASE_SECONDS = 4,
    BYTES_PER_SECOND = 200000,
    BASE_MEMORY = 512 << 20,
    MEMORY_PER_BYTE = 512,
    // Seconds without progress that count as a stall. Each retry allows four times as many.
    MIN_STALL_SECONDS = 2,
    MAX_STALL_SECONDS = 32
};

enum {
    STALLED = 75,          // A child's exit status.
    MIN_PROGRESS = 1000000 // In nanoseconds of CPU time; reading the clock takes far less.
};

// Precedes each message. The child sends any warnings, and then its result with the output or the error.
typedef struct message_header {
    uint64_t size;
    uint32_t is_warning, result;
} message_header;

// These are only ever set in a child.
static bool is_child;
static struct rlimit original_memory_limit;
static long long last_cpu_time;

static bool send_all(int pipe_fd, const void *data, size_t size)
{
    for (ssize_t sent = 0; size > 0; size -= (size_t)sent, data = (const char *)data + sent)
        if ((sent = write(pipe_fd, data, size)) < 0)
            return false;
    return true;
}

static void send_message(int pipe_fd, message_header header, const void *contents)
{
    if (!send_all(pipe_fd, &header, sizeof header) || !send_all(pipe_fd, contents, (size_t)header.size))
        _exit(1);
}

static void send_warning(void *pipe_fd, const char *message)
{
    send_message(*(const int *)pipe_fd, (message_header){strlen(message), true, SUNDER_OK}, message);
}

// The size of this process's address space, or 0 if the system does not report it.
static uint64_t get_mapped_bytes(void)
{
    char text[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    bool known = file >= 0 && read(file, text, sizeof text - 1) > 0;
    if (file >= 0)
        close(file);
    return known ? strtoull(text, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static void set_cpu_time_limit(size_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)seconds}, NULL);
}

static void exit_if_stalled(int signal_number)
{
    (void)signal_number;
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    long long before = last_cpu_time;
    last_cpu_time = used.tv_sec * 1000000000LL + used.tv_nsec;
    if (last_cpu_time - before < MIN_PROGRESS)
        _exit(STALLED);
}

void sio_begin_limits(size_t input_bytes)
{
    if (!is_child)
        return;
    uint64_t mapped = get_mapped_bytes(),
             limit = mapped + BASE_MEMORY + (uint64_t)input_bytes * MEMORY_PER_BYTE;
    if (mapped && limit < original_memory_limit.rlim_cur)
        setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)limit, original_memory_limit.rlim_max});
    set_cpu_time_limit(BASE_SECONDS + input_bytes / BYTES_PER_SECOND);
}

void sio_end_limits(void)
{
    if (!is_child)
        return;
    setrlimit(RLIMIT_AS, &original_memory_limit);
    set_cpu_time_limit(0);
}

// Sets the child's signals, stall timer, limits and locale. Only the signals that end it are unblocked.
static void set_up_child(int pipe_fd, int stall_seconds)
{
    static const int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGABRT,
                                        SIGTRAP, SIGPIPE, SIGPROF, SIGALRM, SIGXCPU};
    sigset_t fatal;
    sigemptyset(&fatal);
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++) {
        signal(FATAL_SIGNALS[i], SIG_DFL);
        sigaddset(&fatal, FATAL_SIGNALS[i]);
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = exit_if_stalled, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_interval.tv_sec = stall_seconds, .it_value.tv_sec = stall_seconds},
              NULL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    is_child = true;
    getrlimit(RLIMIT_AS, &original_memory_limit);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    // A crashing decoder's output is of no use to the user, but a sanitizer's report must be seen.
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
    (void)pipe_fd;
#else
    if (pipe_fd != STDERR_FILENO)
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
#endif
}

static _Noreturn void run_child(int pipe_fd, int stall_seconds, isolated_task *task, const void *data)
{
    set_up_child(pipe_fd, stall_seconds);
    sunder_context_desc desc = sunder_context_desc_default();
    desc.log = send_warning;
    desc.log_user = &pipe_fd;
    sunder_context *context = NULL;
    pool memory = {0};
    bytes output = {0};
    sunder_result result = sunder_context_create(&desc, &context);
    result = result == SUNDER_OK ? task(context, &memory, data, &output) : result;
    if (result != SUNDER_OK)
        output =
            (bytes){(const uint8_t *)sunder_error_message(context), strlen(sunder_error_message(context))};
    send_message(pipe_fd, (message_header){output.size, false, result}, output.data);
    _exit(0);
}

static bool receive_all(int pipe_fd, void *data, size_t size)
{
    while (size > 0) {
        ssize_t got = read(pipe_fd, data, size);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        size -= got > 0 ? (size_t)got : 0;
        data = (char *)data + (got > 0 ? got : 0);
    }
    return true;
}

// False if the child ended without an answer.
static bool receive_answer(sunder_context *context, pool *memory, int pipe_fd, sunder_result *result,
                           bytes *output)
{
    for (message_header header; receive_all(pipe_fd, &header, sizeof header) && header.size < SIZE_MAX;) {
        uint8_t *contents;
        if ((*result = ALLOCATE(memory, contents, (size_t)header.size + 1)) != SUNDER_OK)
            return true;
        if (!receive_all(pipe_fd, contents, (size_t)header.size))
            return false;
        if (header.is_warning) {
            sunder_context_warn(context, (const char *)contents);
            continue;
        }
        *result = (sunder_result)header.result;
        if (*result == SUNDER_OK)
            *output = (bytes){contents, (size_t)header.size};
        else
            sio_set_message(context, "%s", (const char *)contents);
        return true;
    }
    return false;
}

// Reads the child's messages and reaps it. If the program reaps its children itself, there is no exit status,
// and any early exit counts as a stall.
static sunder_result await_child(sunder_context *context, pool *memory, const char *decoder, pid_t child,
                                 int pipe_fd, bytes *output, bool *stalled)
{
    sunder_result result = SUNDER_OK;
    bool answered = receive_answer(context, memory, pipe_fd, &result, output);
    int status = 0;
    pid_t reaped;
    close(pipe_fd);
    while ((reaped = waitpid(child, &status, 0)) < 0 && errno == EINTR)
        continue;
    int fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    bool timed_out = WIFEXITED(status) && WEXITSTATUS(status) == STALLED;
    *stalled = !answered && (timed_out || reaped < 0);
    CHECK(context, answered || !timed_out,
          "%s stalled on it; the disk may be slow, or the allocator unsafe after fork()", decoder);
    CHECK(context, answered, "it is damaged: %s %s; export it again", decoder,
          fatal_signal == SIGPROF || fatal_signal == SIGXCPU ? "did not finish with it" : "crashed on it");
    return result;
}

static sunder_result fork_task(sunder_context *context, pool *memory, const char *decoder,
                               isolated_task *task, const void *data, bytes *output, int stall_seconds,
                               bool *stalled)
{
    int pipe_ends[2];
    if (pipe(pipe_ends) != 0)
        return task(context, memory, data, output);
    fcntl(pipe_ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(pipe_ends[1], F_SETFD, FD_CLOEXEC);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pid_t child = fork();
    close(pipe_ends[child == 0 ? 0 : 1]);
    if (child == 0)
        run_child(pipe_ends[1], stall_seconds, task, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (child > 0)
        return await_child(context, memory, decoder, child, pipe_ends[0], output, stalled);
    close(pipe_ends[0]);
    return task(context, memory, data, output);
}

sunder_result sio_run_isolated(sunder_context *context, pool *memory, const char *decoder,
                               isolated_task *task, const void *data, bytes *output)
{
    for (int stall_seconds = MIN_STALL_SECONDS;; stall_seconds *= 4) {
        bool stalled = false;
        sunder_result result =
            fork_task(context, memory, decoder, task, data, output, stall_seconds, &stalled);
        if (!stalled || stall_seconds == MAX_STALL_SECONDS)
            return result;
    }
}
