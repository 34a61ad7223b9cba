// The child has only the thread that forked it. It therefore runs none of the program's callbacks or signal
// handlers. If it waits for a lock that another thread held, as in some allocators, it ends and is forked
// anew.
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
    // The seconds without progress that make a stall. Each new try has four times as many.
    FIRST_PATIENCE = 2,
    LAST_PATIENCE = 32
};

enum {
    STALLED = 75,            // A child's exit status.
    LEAST_PROGRESS = 1000000 // In nanoseconds of its own time; looking at the clock takes far less.
};

// The child sends any warnings, and then its result with the output or the message.
typedef struct letter {
    uint64_t size;
    uint32_t is_warning, result;
} letter;

// These are only ever set in a child.
static bool is_child;
static struct rlimit given_memory;
static long long progress;

static bool send_all(int channel, const void *data, size_t size)
{
    for (ssize_t sent = 0; size > 0; size -= (size_t)sent, data = (const char *)data + sent)
        if ((sent = write(channel, data, size)) < 0)
            return false;
    return true;
}

static void send_letter(int channel, letter head, const void *contents)
{
    if (!send_all(channel, &head, sizeof head) || !send_all(channel, contents, (size_t)head.size))
        _exit(1);
}

static void send_warning(void *channel, const char *message)
{
    send_letter(*(const int *)channel, (letter){strlen(message), true, SUNDER_OK}, message);
}

// 0 where the system does not tell.
static uint64_t mapped_bytes(void)
{
    char text[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    bool known = file >= 0 && read(file, text, sizeof text - 1) > 0;
    if (file >= 0)
        close(file);
    return known ? strtoull(text, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static void set_timer(size_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = (time_t)seconds}, NULL);
}

static void end_if_stalled(int signal_number)
{
    (void)signal_number;
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    long long before = progress;
    progress = used.tv_sec * 1000000000LL + used.tv_nsec;
    if (progress - before < LEAST_PROGRESS)
        _exit(STALLED);
}

void sio_begin_limits(size_t input_bytes)
{
    if (!is_child)
        return;
    uint64_t mapped = mapped_bytes(), most = mapped + BASE_MEMORY + (uint64_t)input_bytes * MEMORY_PER_BYTE;
    if (mapped && most < given_memory.rlim_cur)
        setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)most, given_memory.rlim_max});
    set_timer(BASE_SECONDS + input_bytes / BYTES_PER_SECOND);
}

void sio_end_limits(void)
{
    if (!is_child)
        return;
    setrlimit(RLIMIT_AS, &given_memory);
    set_timer(0);
}

// All signals are blocked when it begins. Only those that end a decoder are let through.
static void become_child(int channel, int patience)
{
    static const int ENDINGS[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGABRT,
                                  SIGTRAP, SIGPIPE, SIGPROF, SIGALRM, SIGXCPU};
    sigset_t endings;
    sigemptyset(&endings);
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        signal(ENDINGS[i], SIG_DFL);
        sigaddset(&endings, ENDINGS[i]);
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_if_stalled, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_interval.tv_sec = patience, .it_value.tv_sec = patience},
              NULL);
    sigprocmask(SIG_UNBLOCK, &endings, NULL);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    is_child = true;
    getrlimit(RLIMIT_AS, &given_memory);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    // A decoder's last words are of no use to the user, but a sanitizer's report must be seen.
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__)
    (void)channel;
#else
    if (channel != STDERR_FILENO)
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
#endif
}

static _Noreturn void serve(int channel, int patience, isolated_work *work, const void *data)
{
    become_child(channel, patience);
    sunder_context_desc desc = sunder_context_desc_default();
    desc.log = send_warning;
    desc.log_user = &channel;
    sunder_context *context = NULL;
    pool memory = {0};
    bytes output = {0};
    sunder_result result = sunder_context_create(&desc, &context);
    result = result == SUNDER_OK ? work(context, &memory, data, &output) : result;
    if (result != SUNDER_OK)
        output =
            (bytes){(const uint8_t *)sunder_error_message(context), strlen(sunder_error_message(context))};
    send_letter(channel, (letter){output.size, false, result}, output.data);
    _exit(0);
}

static bool receive_all(int channel, void *data, size_t size)
{
    while (size > 0) {
        ssize_t got = read(channel, data, size);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        size -= got > 0 ? (size_t)got : 0;
        data = (char *)data + (got > 0 ? got : 0);
    }
    return true;
}

// False if the child ended without an answer.
static bool receive_answer(sunder_context *context, pool *memory, int channel, sunder_result *result,
                           bytes *output)
{
    for (letter head; receive_all(channel, &head, sizeof head) && head.size < SIZE_MAX;) {
        uint8_t *contents;
        if ((*result = ALLOCATE(memory, contents, (size_t)head.size + 1)) != SUNDER_OK)
            return true;
        if (!receive_all(channel, contents, (size_t)head.size))
            return false;
        if (head.is_warning) {
            sunder_context_warn(context, (const char *)contents);
            continue;
        }
        *result = (sunder_result)head.result;
        if (*result == SUNDER_OK)
            *output = (bytes){contents, (size_t)head.size};
        else
            sio_set_message(context, "%s", (const char *)contents);
        return true;
    }
    return false;
}

// The program may reap its children itself. Then there is no status, and any end may have been a stall.
static sunder_result await_child(sunder_context *context, pool *memory, const char *decoder, pid_t child,
                                 int channel, bytes *output, bool *stalled)
{
    sunder_result result = SUNDER_OK;
    bool answered = receive_answer(context, memory, channel, &result, output);
    int status = 0;
    pid_t reaped;
    close(channel);
    while ((reaped = waitpid(child, &status, 0)) < 0 && errno == EINTR)
        continue;
    int ending = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    bool gave_up = WIFEXITED(status) && WEXITSTATUS(status) == STALLED;
    *stalled = !answered && (gave_up || reaped < 0);
    CHECK(context, answered || !gave_up,
          "%s stalled on it; the disk may be slow, or the allocator unsafe after fork()", decoder);
    CHECK(context, answered, "it is damaged: %s %s; export it again", decoder,
          ending == SIGPROF || ending == SIGXCPU ? "did not finish with it" : "crashed on it");
    return result;
}

static sunder_result try_child(sunder_context *context, pool *memory, const char *decoder,
                               isolated_work *work, const void *data, bytes *output, int patience,
                               bool *stalled)
{
    int ends[2];
    if (pipe(ends) != 0)
        return work(context, memory, data, output);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pid_t child = fork();
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        serve(ends[1], patience, work, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (child > 0)
        return await_child(context, memory, decoder, child, ends[0], output, stalled);
    close(ends[0]);
    return work(context, memory, data, output);
}

sunder_result sio_isolate(sunder_context *context, pool *memory, const char *decoder, isolated_work *work,
                          const void *data, bytes *output)
{
    for (int patience = FIRST_PATIENCE;; patience *= 4) {
        bool stalled = false;
        sunder_result result = try_child(context, memory, decoder, work, data, output, patience, &stalled);
        if (!stalled || patience == LAST_PATIENCE)
            return result;
    }
}
