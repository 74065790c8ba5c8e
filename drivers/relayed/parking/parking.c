/* Snapshots of an engine that has threads.
 *
 * Every other thread is stopped in a signal handler, and the process is forked. The child stays parked, and forks again
 * at each SIGUSR1. That copy starts new threads which return from the stopped ones' handlers, on their stacks. Only raw
 * system calls are made meanwhile, so the C library never learns that anything has changed.
 * All these processes are the relay's children. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "parking.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define PARKED_NAME "playtroupe-park" /* keeper.py does not count these towards the limits */
enum { MOST_THREADS = 512, MOST_FILES = 256, STACK_BYTES = 4096, MOST_WAITS = 5000 };
enum { AS_A_THREAD = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM };

static struct thread {
    ucontext_t context;
    void *locals;
    int *id_for_join;
    _Alignas(64) char stack[STACK_BYTES];
} threads[MOST_THREADS];
static int taken, stopped, is_holding;

static int load(int *number) { return __atomic_load_n(number, __ATOMIC_SEQ_CST); }

/* The clock library stands in for getpid and usleep, but not for these. */
static int own_id(void) { return syscall(SYS_gettid); }
static void wait_briefly(void) { syscall(SYS_nanosleep, &(struct timespec){0, 20000}, NULL); }

static void stop_here(int signal) {
    (void)signal;
    int saved_errno = errno;
    if (!load(&is_holding)) return;
    struct thread *self = &threads[__atomic_fetch_add(&taken, 1, __ATOMIC_SEQ_CST)];
    volatile int has_stopped = 0, id = own_id();
    self->locals = __builtin_thread_pointer();
    if (prctl(PR_GET_TID_ADDRESS, &self->id_for_join)) self->id_for_join = NULL;
    getcontext(&self->context);
    if (!has_stopped) {
        has_stopped = 1;
        __atomic_add_fetch(&stopped, 1, __ATOMIC_SEQ_CST);
    }
    while (load(&is_holding)) syscall(SYS_futex, &is_holding, FUTEX_WAIT_PRIVATE, 1, NULL);
    thread_goes_on(id);
    __atomic_sub_fetch(&taken, 1, __ATOMIC_SEQ_CST);
    errno = saved_errno;
}

static void release_threads(void) {
    __atomic_store_n(&is_holding, 0, __ATOMIC_SEQ_CST);
    syscall(SYS_futex, &is_holding, FUTEX_WAKE_PRIVATE, INT_MAX);
    while (load(&taken)) sched_yield();
    stopped = 0;
}

static int list_other_threads(pid_t *ids) {
    DIR *folder = opendir("/proc/self/task");
    int count = 0;
    if (!folder) return -1;
    for (struct dirent *entry; count < MOST_THREADS && (entry = readdir(folder));)
        if ((ids[count] = atoi(entry->d_name)) > 0 && ids[count] != own_id()) count++;
    closedir(folder);
    return count < MOST_THREADS ? count : -1;
}

static int stop_threads(void) {
    pid_t ids[MOST_THREADS];
    int count = list_other_threads(ids);
    struct sigaction action = {.sa_handler = stop_here, .sa_flags = SA_RESTART};
    if (count < 0 || sigaction(STOP_SIGNAL, &action, NULL)) return 0;
    __atomic_store_n(&is_holding, 1, __ATOMIC_SEQ_CST);
    for (int i = 0; i < count; i++) syscall(SYS_tgkill, own_id(), ids[i], STOP_SIGNAL);
    for (int waits = 0; load(&stopped) < count && waits < MOST_WAITS; waits++) wait_briefly();
    struct stat tasks; /* It has a link for each thread, and two more. */
    if (load(&stopped) < count || stat("/proc/self/task", &tasks) || (int)tasks.st_nlink != count + 3) return 0;
    for (int i = 0; i < count; i++)
        if (!threads[i].id_for_join) return 0;
    return 1;
}

static int go_on(void *thread) { return setcontext(&((struct thread *)thread)->context); }

static long fork_a_sibling(void) { return syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0L, 0L, 0L, 0L); }

/* Returns only in a copy. */
static void make_copies(const off_t *offsets) {
    char name[16];
    sigset_t wake;
    sigemptyset(&wake);
    sigaddset(&wake, SIGUSR1);
    prctl(PR_GET_NAME, name);
    prctl(PR_SET_NAME, PARKED_NAME);
    while (sigwaitinfo(&wake, NULL) != SIGUSR1 || fork_a_sibling() != 0) continue;
    prctl(PR_SET_NAME, name);
    /* Copies share what lies behind a file descriptor. */
    for (int file = 3; file < MOST_FILES; file++)
        if (offsets[file] >= 0) lseek(file, offsets[file], SEEK_SET);
    for (struct thread *each = threads; each < threads + stopped; each++) {
        int flags = AS_A_THREAD | CLONE_SETTLS | CLONE_CHILD_CLEARTID;
        if (clone(go_on, each->stack + STACK_BYTES, flags, each, NULL, each->locals, each->id_for_join) < 0) _exit(1);
    }
}

long park(void) {
    const char *relay = getenv("PLAYTROUPE_RELAY");
    if (!relay || atoi(relay) != syscall(SYS_getppid)) return -1;
    long parked = -1;
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    if (stop_threads()) {
        off_t offsets[MOST_FILES];
        for (int file = 3; file < MOST_FILES; file++) offsets[file] = lseek(file, 0, SEEK_CUR);
        if ((parked = fork_a_sibling()) == 0) make_copies(offsets);
    }
    release_threads();
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return parked;
}
