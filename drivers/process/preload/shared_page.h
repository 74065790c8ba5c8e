/* The page that a game's processes share with the driver, and what the library's files share.
 *
 * The driver moves the clock. A thread that would wait for some time writes its deadline here and
 * blocks; once the whole game is at rest, the driver jumps to the nearest deadline and wakes its owner.
 * shared_page.py mirrors this layout. */
#pragma once
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#if !defined(__linux__) || !defined(__GLIBC__) || !defined(__LP64__)
#error "The preload library needs 64-bit Linux with glibc. Without it, games run on the real clock."
#endif

#define EXPORT __attribute__((visibility("default")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

/* The function that ours stands in for. */
#define REAL(name) \
    ({ \
        static void *next; \
        if (!next) next = dlsym(RTLD_NEXT, #name); \
        (__typeof__(&name))next; \
    })

#define MICROSECOND 1000LL
#define MILLISECOND 1000000LL
#define SECOND 1000000000LL
#define NEVER INT64_MAX

enum { WAKE_SIGNAL = 61, TIMER_SLOTS = 96, FAULT_FRAMES = 24, PID_SLOTS = 256, NAME_SLOTS = 64, LEAVE_THREADS = 8 };
enum timer_kind { TIMER_SLEEP, TIMER_INPUT, TIMER_ALARM };
enum seed_wait { SEED_IS_FINAL, SEED_WILL_CHANGE, SEED_IS_AWAITED };

struct timer {
    int64_t deadline; /* 0 when idle */
    int64_t interval;
    int32_t owner; /* thread id, or process id for an alarm; 0 when free */
    int32_t kind;
};

struct fault {
    int32_t signal; /* 0 when there was none */
    int32_t fatal;
    int32_t sent; /* raised by kill or raise, not by the processor */
    int32_t frame_count;
    struct {
        char module[56];
        uint64_t offset;
    } frames[FAULT_FRAMES];
};

struct shared_page {
    int64_t now; /* nanoseconds since the episode began */
    uint64_t seed;
    int64_t epoch;      /* the wall clock at the start */
    int64_t real_start; /* the real monotonic clock at the start */
    int8_t virtual_time;
    int8_t waits_for_a_seed; /* an enum seed_wait */
    int16_t seeds_v8;
    int32_t timers_used;
    int32_t chosen_exit_code; /* tells exit(139) from a signal that a wrapper reports as 139 */
    int32_t has_real_timers;  /* the game made a kind of timer that is not virtual */
    struct fault fault;
    struct timer timers[TIMER_SLOTS];
    uint32_t pids_used;
    struct {
        int32_t real, shown;
    } pids[PID_SLOTS];
    uint32_t launches[NAME_SLOTS];
    int32_t asked_to_park;
    int32_t copy;        /* the id of the copy that is playing, or -1 if none could be made */
    int32_t cannot_be_copied; /* it holds something that a fork would lose */
    uint64_t copy_ended; /* that id in the upper half, and its wait status in the lower */
    struct {
        int64_t until;
        int32_t sleeps, of_any_kind;
        int32_t threads[LEAVE_THREADS]; /* all that the game has, and then 0 */
    } leave; /* the sleeps that a thread may skip without waiting for the driver */
    int32_t is_stepping; /* an agent in the game lets the driver move the clock */
    int32_t player_waits; /* its thread that reads input is waiting for a time */
};

/* shared_page.c. Without a page, every function passes its call on. */
struct shared_page *shared_page(void);
bool time_is_virtual(void);
uint64_t mix(uint64_t a, uint64_t b);
uint64_t count_launch(const char *program);
void take_the_new_seed(void);
extern uint64_t process_key;

/* clock.c. Times are nanoseconds since the episode began. */
extern PER_THREAD int64_t last_read;
int64_t thread_now(void);
int64_t nanoseconds(const struct timespec *time);
struct timespec to_timespec(int64_t time);
int64_t deadline_after(int64_t duration);
int64_t deadline_at(const struct timespec *absolute);
struct timespec on_real_clock(const struct timespec *absolute);
void note_wait(void);

/* sleep.c */
struct wait {
    int64_t deadline;
    struct timer *timer, outer;
    sigset_t mask;
};
extern PER_THREAD struct timespec real_timeout;
extern PER_THREAD bool found_no_input;
void start_waking(void);
struct timer *claim_timer(int32_t owner, bool alarm);
void wait_begin(struct wait *wait, int64_t deadline, enum timer_kind kind);
bool wait_again(struct wait *wait, long result);
bool wait_end(struct wait *wait, long result);
int sleep_until(int64_t deadline);
void go_on_waiting(int32_t old_id);
/* Only the library for games in a window has these. */
bool sleeps_by_itself(int64_t deadline) __attribute__((weak));
void note_waiting(bool has_a_deadline) __attribute__((weak));

/* siblings.c */
void note_siblings(bool woken_by_the_driver);
bool siblings_are_at_rest(void);

/* random.c, identity.c, locks.c, faults.c, parking.c */
void fill_random(void *buffer, size_t size);
void restart_random(void);
void register_process(bool forked);
void take_over_identity(pid_t parked, pid_t its_parent);
void park_if_asked(void);
pid_t real_pid(pid_t shown);
long timed_futex(long address, long operation, long value, const struct timespec *timeout, long other, long bits);
void watch_faults(void);
int real_sigaction(int number, const struct sigaction *action, struct sigaction *old);

long syscall(long number, ...);
#define RAW_SYSCALL(...) REAL(syscall)(__VA_ARGS__)
