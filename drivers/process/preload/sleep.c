/* Waiting for virtual time: the steps that every timed wait shares, and the plain sleeps. */
#include "shared_page.h"

#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <threads.h>

/* Handed to the real call. It lies far ahead until the driver wakes us, so a call that retries after a
 * signal, as a condition variable does, then finds its time run out. */
PER_THREAD struct timespec real_timeout;
/* A sleep that follows a look at the keyboard is a game's way of waiting for a key. */
PER_THREAD bool found_no_input;
static PER_THREAD volatile bool woken;

static const struct timespec FAR_AHEAD = {.tv_sec = 8000000000LL};

static struct timer *find_timer(int32_t owner, bool alarm) {
    for (int i = 0; i < shared_page()->timers_used; i++) {
        struct timer *timer = &shared_page()->timers[i];
        if (timer->owner == owner && (timer->kind == TIMER_ALARM) == alarm) return timer;
    }
    return NULL;
}

struct timer *claim_timer(int32_t owner, bool alarm) {
    struct timer *timer = find_timer(owner, alarm);
    for (int32_t i = 0; !timer && i < TIMER_SLOTS; i++) {
        if (!__sync_bool_compare_and_swap(&shared_page()->timers[i].owner, 0, owner)) continue;
        timer = &shared_page()->timers[i];
        timer->deadline = timer->interval = 0;
        timer->kind = alarm ? TIMER_ALARM : TIMER_SLEEP;
        for (int32_t used; (used = shared_page()->timers_used) <= i;)
            __sync_bool_compare_and_swap(&shared_page()->timers_used, used, i + 1);
    }
    if (timer) return timer;
    static PER_THREAD struct timer unseen;
    shared_page()->has_real_timers = 1;
    return &unseen;
}

/* After a signal of ours that was not for its wait, which is then made again. A copy's threads have new ids. */
void go_on_waiting(int32_t old_id) {
    struct timer *timer = find_timer(old_id, false);
    if (timer) timer->owner = RAW_SYSCALL(SYS_gettid);
    woken = timer != NULL;
}

static void on_wake(int number) {
    (void)number;
    park_if_asked();
    woken = true;
    real_timeout = (struct timespec){0, 0};
    struct timer *timer = find_timer(RAW_SYSCALL(SYS_gettid), false);
    if (timer) timer->deadline = 0;
}

void start_waking(void) {
    struct sigaction action = {.sa_handler = on_wake, .sa_flags = SA_RESTART};
    real_sigaction(WAKE_SIGNAL, &action, NULL);
}

static bool is_due(const struct wait *wait) { return thread_now() >= wait->deadline; }

static void arm(struct wait *wait) {
    woken = false;
    real_timeout = is_due(wait) ? (struct timespec){0, 0} : FAR_AHEAD;
    wait->timer->deadline = is_due(wait) ? 0 : wait->deadline;
}

void wait_begin(struct wait *wait, int64_t deadline, enum timer_kind kind) {
    sigset_t wake;
    sigemptyset(&wake);
    sigaddset(&wake, WAKE_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &wake, &wait->mask);
    wait->deadline = deadline;
    wait->timer = claim_timer(RAW_SYSCALL(SYS_gettid), false);
    wait->outer = *wait->timer; /* a signal handler may sleep inside a wait */
    wait->timer->kind = kind;
    arm(wait);
    if (note_waiting) note_waiting(deadline != NEVER);
}

static bool was_interrupted(long result) { return result < 0 && errno == EINTR; }

/* Whether the real call, which gave `result`, was woken too early and has to be made again. */
bool wait_again(struct wait *wait, long result) {
    if (!was_interrupted(result) || !woken || is_due(wait)) return false;
    arm(wait);
    return true;
}

/* Returns whether the real call ended because its time ran out. */
bool wait_end(struct wait *wait, long result) {
    int saved_errno = errno;
    bool timed_out = was_interrupted(result) && woken && is_due(wait);
    if (note_waiting) note_waiting(false);
    wait->timer->deadline = wait->outer.deadline;
    wait->timer->kind = wait->outer.kind;
    if (!wait->outer.deadline) __atomic_store_n(&wait->timer->owner, 0, __ATOMIC_SEQ_CST);
    woken = false;
    real_timeout = FAR_AHEAD;
    if (sigismember(&wait->mask, WAKE_SIGNAL)) pthread_sigmask(SIG_SETMASK, &wait->mask, NULL);
    note_wait();
    errno = saved_errno;
    return timed_out;
}

extern char __libc_single_threaded __attribute__((weak));

/* Nothing else in the game could run, or come due, while this thread sleeps. */
static bool is_alone(int64_t deadline) {
    bool has_one_thread = &__libc_single_threaded && __libc_single_threaded;
    for (int i = 0; i < shared_page()->timers_used; i++) {
        const struct timer *timer = &shared_page()->timers[i];
        if (timer->owner && timer->deadline && (has_one_thread || timer->deadline <= deadline)) return false;
    }
    if (!has_one_thread && !siblings_are_at_rest()) return false;
    siginfo_t child;
    return RAW_SYSCALL(SYS_waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT, NULL) < 0 && errno == ECHILD;
}

/* Text that is typed out letter by letter sleeps hundreds of times in a step, and each wake by the driver is slow. */
static bool skip_sleep(int64_t deadline) {
    struct shared_page *page = shared_page();
    if (page->leave.sleeps <= 0 || deadline > page->leave.until) return false;
    bool is_a_short_pause = !found_no_input && deadline - thread_now() <= 100 * MILLISECOND;
    if (!(is_a_short_pause || page->leave.of_any_kind) || !is_alone(deadline)) return false;
    page->leave.sleeps--;
    if (deadline > thread_now()) page->now = deadline;
    found_no_input = false;
    note_wait();
    return true;
}

/* Returns 0, or -1 with EINTR when one of the game's own signals came first. */
int sleep_until(int64_t deadline) {
    struct wait wait;
    int result, saved_errno = errno;
    if (skip_sleep(deadline) || (sleeps_by_itself && sleeps_by_itself(deadline))) {
        errno = saved_errno;
        return 0;
    }
    wait_begin(&wait, deadline, found_no_input ? TIMER_INPUT : TIMER_SLEEP);
    found_no_input = false;
    do result = REAL(ppoll)(NULL, 0, &real_timeout, NULL);
    while (wait_again(&wait, result));
    bool timed_out = wait_end(&wait, result);
    if (!timed_out && result < 0) return -1;
    note_siblings(timed_out);
    errno = saved_errno;
    return 0;
}

static bool is_valid(const struct timespec *time) {
    return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND;
}

EXPORT int nanosleep(const struct timespec *duration, struct timespec *left) {
    if (!time_is_virtual() || !is_valid(duration)) return REAL(nanosleep)(duration, left);
    int64_t deadline = deadline_after(nanoseconds(duration));
    if (sleep_until(deadline) == 0) return 0;
    if (left) *left = to_timespec(deadline - thread_now());
    return -1;
}

EXPORT int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left) {
    if (!is_valid(time)) return REAL(clock_nanosleep)(clock, flags, time, left);
    if (!(flags & TIMER_ABSTIME)) return nanosleep(time, left) ? errno : 0;
    if (time_is_virtual()) return sleep_until(deadline_at(time)) ? errno : 0;
    struct timespec real = on_real_clock(time);
    return REAL(clock_nanosleep)(clock, flags, &real, left);
}

EXPORT int usleep(useconds_t microseconds) {
    struct timespec duration = to_timespec(microseconds * MICROSECOND);
    return nanosleep(&duration, NULL);
}

EXPORT unsigned sleep(unsigned seconds) {
    struct timespec duration = {seconds, 0};
    return nanosleep(&duration, &duration) ? duration.tv_sec : 0;
}

EXPORT int sigtimedwait(const sigset_t *signals, siginfo_t *details, const struct timespec *duration) {
    if (!time_is_virtual() || !is_valid(duration)) return REAL(sigtimedwait)(signals, details, duration);
    struct wait wait;
    sigset_t theirs = *signals;
    int result;
    sigdelset(&theirs, WAKE_SIGNAL);
    wait_begin(&wait, deadline_after(nanoseconds(duration)), TIMER_SLEEP);
    do result = REAL(sigtimedwait)(&theirs, details, &real_timeout);
    while (wait_again(&wait, result));
    if (wait_end(&wait, result)) errno = EAGAIN;
    return result;
}

EXPORT int thrd_sleep(const struct timespec *duration, struct timespec *left) {
    return nanosleep(duration, left) == 0 ? 0 : errno == EINTR ? -1 : -2;
}
