/* What time it is. */
#include "shared_page.h"

#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>

/* Games seed from the uptime too. It is small, so a deadline's size tells which clock it was read from. */
#define UPTIME_AT_START ((int64_t)(1000000 + mix(shared_page()->seed, 0) % 100000000) * MILLISECOND)
#define LONGEST_WAIT_SECONDS 4000000000LL

enum { READS_BEFORE_SPINNING = 20000, READS_PER_SPUN_MILLISECOND = 256 };

PER_THREAD int64_t last_read;
static PER_THREAD unsigned reads_since_wait;

int64_t nanoseconds(const struct timespec *time) {
    return time->tv_sec >= LONGEST_WAIT_SECONDS ? NEVER : time->tv_sec * SECOND + time->tv_nsec;
}

struct timespec to_timespec(int64_t time) {
    return time > 0 ? (struct timespec){time / SECOND, time % SECOND} : (struct timespec){0, 0};
}

static int64_t real_time(clockid_t clock) {
    struct timespec time;
    REAL(clock_gettime)(clock, &time);
    return nanoseconds(&time);
}

int64_t thread_now(void) {
    /* On the real clock the date is held for a second, while the game seeds itself from it. */
    int64_t now = shared_page()->virtual_time ? __atomic_load_n(&shared_page()->now, __ATOMIC_SEQ_CST)
                                        : real_time(CLOCK_MONOTONIC) - shared_page()->real_start - SECOND;
    return now > last_read ? now : last_read;
}

int64_t deadline_after(int64_t duration) { return duration == NEVER ? NEVER : thread_now() + duration; }

static bool is_date(int64_t time) { return time > shared_page()->epoch / 2; }

int64_t deadline_at(const struct timespec *absolute) {
    int64_t time = nanoseconds(absolute);
    return time == NEVER ? NEVER : time - (is_date(time) ? shared_page()->epoch : UPTIME_AT_START);
}

/* For when only the date is ours: the same moment as the kernel names it. */
struct timespec on_real_clock(const struct timespec *absolute) {
    if (!shared_page() || nanoseconds(absolute) == NEVER || !is_date(nanoseconds(absolute))) return *absolute;
    return to_timespec(real_time(CLOCK_REALTIME) + deadline_at(absolute) - thread_now());
}

void note_wait(void) { reads_since_wait = 0; }

/* No two reads are equal, as on a real clock, and a loop that spins on the clock sees it move. */
static int64_t read_clock(void) {
    unsigned reads = ++reads_since_wait;
    if (shared_page()->virtual_time && reads > READS_BEFORE_SPINNING && reads % READS_PER_SPUN_MILLISECOND == 0) {
        int saved_errno = errno;
        sleep_until(deadline_after(MILLISECOND));
        reads_since_wait = reads;
        errno = saved_errno;
    }
    return last_read = thread_now() + MICROSECOND;
}

EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
    bool date = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
    bool processor = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
    if (!shared_page() || clock < 0 || !(date || time_is_virtual())) return REAL(clock_gettime)(clock, time);
    int64_t start = date ? shared_page()->epoch : processor ? 0 : UPTIME_AT_START;
    *time = to_timespec(start + read_clock());
    return 0;
}

EXPORT int gettimeofday(struct timeval *time, void *zone) {
    if (zone) memset(zone, 0, sizeof(struct timezone));
    if (!time) return 0;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *time = (struct timeval){now.tv_sec, now.tv_nsec / MICROSECOND};
    return 0;
}

EXPORT time_t time(time_t *result) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (result) *result = now.tv_sec;
    return now.tv_sec;
}

EXPORT int ftime(struct timeb *time) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *time = (struct timeb){.time = now.tv_sec, .millitm = now.tv_nsec / MILLISECOND};
    return 0;
}

EXPORT int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

EXPORT clock_t clock(void) { return time_is_virtual() ? read_clock() / MICROSECOND : REAL(clock)(); }

EXPORT clock_t times(struct tms *used) {
    if (!time_is_virtual()) return REAL(times)(used);
    int64_t tick = SECOND / sysconf(_SC_CLK_TCK), now = read_clock();
    if (used) *used = (struct tms){.tms_utime = now / tick};
    return (UPTIME_AT_START + now) / tick;
}
