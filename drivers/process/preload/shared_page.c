/* Joins the shared page, and routes the system calls that runtimes make by number. */
#include "shared_page.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/random.h>

uint64_t process_key;
static struct shared_page *shared;
static uint64_t forks;

uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t bits = a + 0x9e3779b97f4a7c15ULL * (b + 1);
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
    return bits ^ bits >> 31;
}

static void before_fork(void) { forks++; }

static void in_forked_child(void) {
    process_key = mix(process_key, forks);
    restart_random();
    register_process(true);
}

static uint64_t hash_of(const char *program) {
    uint64_t name = 0;
    for (const char *letter = program; *letter; letter++) name = mix(name, *letter);
    return name;
}

/* Returns the new program's key. Counted by program, so that the order in which a pipeline starts does not matter. */
uint64_t count_launch(const char *program) {
    uint64_t name = hash_of(program);
    uint32_t earlier = __atomic_fetch_add(&shared->launches[name % NAME_SLOTS], 1, __ATOMIC_SEQ_CST);
    return mix(mix(shared->seed, name), earlier);
}

/* Gives the latest program of its name the key and the id that it would have had with the page's seed. */
void take_the_new_seed(void) {
    shared->launches[hash_of(program_invocation_short_name) % NAME_SLOTS]--;
    process_key = count_launch(program_invocation_short_name);
    register_process(true);
}

/* Other libraries' constructors may call us before ours has run, so any first call joins. */
struct shared_page *shared_page(void) {
    static bool tried;
    if (tried || !environ) return shared;
    tried = true;
    const char *path = getenv("PLAYTROUPE_WORLD");
    if (!path) return NULL;
    int saved_errno = errno;
    long file = RAW_SYSCALL(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (file >= 0) {
        long page = RAW_SYSCALL(SYS_mmap, NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0L);
        RAW_SYSCALL(SYS_close, file);
        if (page != -1) {
            shared = (struct shared_page *)page;
            process_key = count_launch(program_invocation_short_name);
            register_process(false);
            if (shared->virtual_time) start_waking();
        }
    }
    errno = saved_errno;
    return shared;
}

bool time_is_virtual(void) { return shared_page() && shared->virtual_time; }

/* V8 would draw Math.random's seed from a stream that every new symbol and hashed object also draws from. */
static void seed_v8(void) {
    void (*set_flags)(const char *) = dlsym(RTLD_DEFAULT, "_ZN2v82V818SetFlagsFromStringEPKc");
    char flag[40];
    snprintf(flag, sizeof flag, "--random-seed=%d", (int)(shared->seed >> 34) + 1);
    if (set_flags) set_flags(flag);
}

__attribute__((constructor)) static void start(void) {
    if (!shared_page()) return;
    pthread_atfork(before_fork, NULL, in_forked_child);
    watch_faults();
    if (shared->seeds_v8) seed_v8();
}

EXPORT long syscall(long number, ...) {
    long a[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++) a[i] = va_arg(arguments, long);
    va_end(arguments);
    if (shared_page()) {
        switch (number) {
        case SYS_getrandom: return getrandom((void *)a[0], a[1], a[2]);
        case SYS_clock_gettime: return clock_gettime(a[0], (struct timespec *)a[1]);
        case SYS_getpid: return getpid();
        case SYS_futex: return timed_futex(a[0], a[1], a[2], (struct timespec *)a[3], a[4], a[5]);
        case SYS_kill:
        case SYS_tgkill: a[0] = real_pid(a[0]); break;
        case SYS_timerfd_create: shared->has_real_timers = 1; break;
        }
    }
    return RAW_SYSCALL(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}
