/* Snapshots. A game that waits for input is parked for good, and a copy of it plays on. Each later wake makes another.
 *
 * This runs in a signal handler, and the game must not notice. So it makes only raw system calls, and runs no
 * fork handlers: the copy keeps its random streams. */
#include "shared_page.h"

#include <fcntl.h>
#include <sys/wait.h>

enum { MOST_FILES = 32 }; /* parking.py takes no snapshot of a game with more */

/* Copies share what lies behind a file descriptor, so each new one puts these back. */
struct open_file {
    long flags, offset;
};

static void reap(void) {
    int status;
    for (long ended; (ended = RAW_SYSCALL(SYS_wait4, -1L, &status, WNOHANG, NULL)) > 0;)
        if (ended == shared_page()->copy)
            __atomic_store_n(&shared_page()->copy_ended, (uint64_t)ended << 32 | (uint32_t)status, __ATOMIC_SEQ_CST);
}

/* Returns only in a copy. */
static void make_copies(void) {
    uint64_t awaited = 1ULL << (WAKE_SIGNAL - 1) | 1ULL << (SIGCHLD - 1);
    for (long heard = WAKE_SIGNAL;; heard = RAW_SYSCALL(SYS_rt_sigtimedwait, &awaited, NULL, NULL, sizeof awaited)) {
        if (heard == WAKE_SIGNAL) {
            long copy = RAW_SYSCALL(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L);
            if (copy == 0) return;
            __atomic_store_n(&shared_page()->copy, copy, __ATOMIC_SEQ_CST);
        }
        reap();
    }
}

void park_if_asked(void) {
    if (!__sync_bool_compare_and_swap(&shared_page()->asked_to_park, 1, 0)) return;
    int saved_errno = errno;
    uint64_t all = ~0ULL, mask;
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof all);
    struct sigaction on_child;
    real_sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    static struct open_file files[MOST_FILES];
    for (long file = 0; file < MOST_FILES; file++) {
        files[file].flags = RAW_SYSCALL(SYS_fcntl, file, F_GETFL);
        files[file].offset = files[file].flags < 0 ? -1 : RAW_SYSCALL(SYS_lseek, file, 0L, SEEK_CUR);
    }
    pid_t parked = RAW_SYSCALL(SYS_getpid), its_parent = RAW_SYSCALL(SYS_getppid);

    make_copies();

    for (long file = 0; file < MOST_FILES; file++) {
        if (files[file].flags >= 0) RAW_SYSCALL(SYS_fcntl, file, F_SETFL, files[file].flags);
        if (files[file].offset >= 0) RAW_SYSCALL(SYS_lseek, file, files[file].offset, SEEK_SET);
    }
    take_over_identity(parked, its_parent);
    for (int i = 0; i < shared_page()->timers_used; i++)
        if (shared_page()->timers[i].owner == parked) shared_page()->timers[i].owner = RAW_SYSCALL(SYS_getpid);
    real_sigaction(SIGCHLD, &on_child, NULL);
    RAW_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    errno = saved_errno;
}
