/* Timed waits on other threads: condition variables, semaphores, mutexes and bare futexes. */
#include "shared_page.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <threads.h>

/* A Java machine's own threads wake many times a second to take statistics and tidy up. No game's time goes by
 * them, and each wake costs as much as a step, so they rest until called. Their short waits are for one another. */
static int64_t unless_housekeeping(int64_t deadline) {
    static const char *const THREADS[] = {"VM Periodic Tas", "VM Thread",       "G1 Service",      "Monitor Deflati",
                                          "Common-Cleaner",  "C1 CompilerThre", "C2 CompilerThre", "Sweeper thread"};
    char name[16];
    if (deadline == NEVER || deadline - thread_now() <= 20 * MILLISECOND) return deadline;
    if (RAW_SYSCALL(SYS_prctl, PR_GET_NAME, name) < 0) return deadline;
    for (size_t i = 0; i < sizeof THREADS / sizeof *THREADS; i++)
        if (!strcmp(name, THREADS[i])) return NEVER;
    return deadline;
}

EXPORT int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                                  const struct timespec *until) {
    if (!time_is_virtual()) {
        struct timespec real = on_real_clock(until);
        return REAL(pthread_cond_clockwait)(condition, mutex, clock, &real);
    }
    struct wait wait;
    wait_begin(&wait, unless_housekeeping(deadline_at(until)), TIMER_SLEEP);
    int error = REAL(pthread_cond_clockwait)(condition, mutex, CLOCK_MONOTONIC, &real_timeout);
    wait_end(&wait, 0);
    return error;
}

EXPORT int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until) {
    /* glibc keeps the clock that the condition was made with in this bit. */
    bool monotonic = condition->__data.__wrefs & 2;
    return pthread_cond_clockwait(condition, mutex, monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME, until);
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *until) {
    if (!time_is_virtual()) {
        struct timespec real = on_real_clock(until);
        return REAL(pthread_mutex_clocklock)(mutex, clock, &real);
    }
    struct wait wait;
    wait_begin(&wait, deadline_at(until), TIMER_SLEEP);
    int error = REAL(pthread_mutex_clocklock)(mutex, CLOCK_MONOTONIC, &real_timeout);
    wait_end(&wait, 0);
    return error;
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *until) {
    return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, until);
}

/* glibc's C11 functions reach their POSIX twins by a private name. */
static int c11_result(int error) { return !error ? thrd_success : error == ETIMEDOUT ? thrd_timedout : thrd_error; }

EXPORT int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *until) {
    return c11_result(pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)mutex, until));
}

EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *until) {
    return c11_result(pthread_mutex_timedlock((pthread_mutex_t *)mutex, until));
}

static long finish(struct wait *wait, long result) {
    if (wait_end(wait, result)) errno = ETIMEDOUT;
    return result;
}

EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until) {
    if (!time_is_virtual()) {
        struct timespec real = on_real_clock(until);
        return REAL(sem_clockwait)(semaphore, clock, &real);
    }
    struct wait wait;
    int result;
    wait_begin(&wait, deadline_at(until), TIMER_SLEEP);
    do result = REAL(sem_clockwait)(semaphore, CLOCK_MONOTONIC, &real_timeout);
    while (wait_again(&wait, result));
    return finish(&wait, result);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *until) {
    return sem_clockwait(semaphore, CLOCK_REALTIME, until);
}

long timed_futex(long address, long operation, long value, const struct timespec *timeout, long other, long bits) {
    int command = operation & FUTEX_CMD_MASK;
    struct timespec real;
    if ((command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && timeout) {
        if (time_is_virtual()) {
            int64_t deadline = command == FUTEX_WAIT ? deadline_after(nanoseconds(timeout)) : deadline_at(timeout);
            struct wait wait;
            long result;
            wait_begin(&wait, deadline, TIMER_SLEEP);
            do result = RAW_SYSCALL(SYS_futex, address, operation, value, &real_timeout, other, bits);
            while (wait_again(&wait, result));
            return finish(&wait, result);
        }
        real = on_real_clock(timeout);
        timeout = &real;
    }
    return RAW_SYSCALL(SYS_futex, address, operation, value, timeout, other, bits);
}
