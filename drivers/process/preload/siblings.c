/* Whether the other threads of a game have stayed at rest since the driver saw them so, and woke this one. */
#include "shared_page.h"

#include <fcntl.h>
#include <stdio.h>

enum { THREADS_FIELD = 20, STATE_FIELD = 3 };

/* The processor time of the others when this thread was woken, or -1. */
static PER_THREAD int64_t used_at_wake = -1;

static int64_t used_by_others(int32_t self) {
    int64_t used = 0;
    for (int i = 0; i < LEAVE_THREADS; i++) {
        int32_t thread = shared_page()->leave.threads[i];
        if (!thread || thread == self) continue;
        struct timespec time;
        /* The kernel's number for that thread's processor clock. */
        if (RAW_SYSCALL(SYS_clock_gettime, (long)(int32_t)(~(uint32_t)thread << 3 | 6), &time) < 0) return -1;
        used += nanoseconds(&time);
    }
    return used;
}

/* Returns how many threads the process has, or 0 unless this one is asleep. */
static int threads_if_asleep(int32_t thread) {
    char text[512];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
    long file = RAW_SYSCALL(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    long length = RAW_SYSCALL(SYS_read, file, text, sizeof text - 1);
    RAW_SYSCALL(SYS_close, file);
    text[length > 0 ? length : 0] = 0;
    const char *field = strrchr(text, ')');
    if (!field || strncmp(field, ") S ", 4)) return 0;
    field += 2;
    for (int number = STATE_FIELD; field && number < THREADS_FIELD; number++) field = strchr(field + 1, ' ');
    return field ? atoi(field) : 0;
}

void note_siblings(bool woken_by_the_driver) {
    bool may_skip = woken_by_the_driver && shared_page()->leave.sleeps > 0 && shared_page()->leave.threads[1];
    used_at_wake = may_skip ? used_by_others(RAW_SYSCALL(SYS_gettid)) : -1;
}

/* The states come first: a thread that is woken after its state was read, was woken by one that has used time. */
bool siblings_are_at_rest(void) {
    if (used_at_wake < 0) return false;
    int32_t self = RAW_SYSCALL(SYS_gettid);
    int known = 0, present = 0;
    for (int32_t thread; known < LEAVE_THREADS && (thread = shared_page()->leave.threads[known]); known++)
        if (thread != self && !(present = threads_if_asleep(thread))) return false;
    return present && present == known && used_by_others(self) == used_at_wake;
}
