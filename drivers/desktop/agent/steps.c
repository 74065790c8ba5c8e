/* Moves the game's clock, and says where a step ends: when its time is up, and the game next asks for input.
 *
 * A step's orders are `MILLISECONDS SKIPS FILMS HURRIES;`, and then events and pauses, each with a semicolon. */
#include "agent.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/wait.h>

enum { FREE_POLLS = 40, FREE_PRESENTS = 8, FREE_SPINS = 2000, SPINS_A_MILLISECOND = 8 };
enum { WAITS_FOR_A_CHILD = 100 };
#define LONGEST_FRAME (100 * MILLISECOND)
#define BETWEEN_FILMED_FRAMES (30 * MILLISECOND)
#define SHORTEST_FRAME (8 * MILLISECOND)
#define OVERDUE (500 * MILLISECOND)
#define LONGEST_START (10 * SECOND)
#define BETWEEN_SIGNS_OF_LIFE (250 * MILLISECOND)

void (*host)(enum host_call);
bool is_hosted;
EXPORT int64_t playtroupe_frames;
bool is_drawing = true;
/* The frame that is being drawn may be the last of its step. */
EXPORT int playtroupe_is_closing = 1;

static struct {
    char *orders;
    int64_t next_order, end, closed_at_frame;
    int skips, films, hurries;
    bool has_begun, is_closing;
} step;
static int64_t napped, polled_at, presented_at, frame_length, frames_when_polled;
static unsigned steady_frames, polls, idle_polls, presents, spins;
static bool lua_serves, has_idled;
static PER_THREAD bool is_the_player, is_asleep;

static int64_t now(void) { return shared_page()->now; }

/* Another frame is sure to come. A game that has been seen to draw only on events has to show that for longer. */
static bool is_steady(void) { return steady_frames >= (has_idled ? 120 : 24) && now() - presented_at <= LONGEST_FRAME; }

static bool is_running(int tasks, const char *name) {
    char text[128];
    snprintf(text, sizeof text, "%.20s/stat", name);
    long file = RAW_SYSCALL(SYS_openat, tasks, text, O_RDONLY | O_CLOEXEC);
    long length = file < 0 ? 0 : RAW_SYSCALL(SYS_read, file, text, sizeof text - 1);
    RAW_SYSCALL(SYS_close, file);
    text[length > 0 ? length : 0] = 0;
    const char *state = strrchr(text, ')');
    return state && (state[2] == 'R' || state[2] == 'D');
}

static bool others_are_running(void) {
    _Alignas(struct dirent64) char entries[4096];
    long own = RAW_SYSCALL(SYS_gettid), tasks = RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/task", O_RDONLY | O_CLOEXEC);
    long length = RAW_SYSCALL(SYS_getdents64, tasks, entries, sizeof entries);
    bool found = false;
    for (long at = 0; at < length && !found; at += ((struct dirent64 *)(entries + at))->d_reclen) {
        const char *name = ((struct dirent64 *)(entries + at))->d_name;
        found = atoi(name) && atoi(name) != own && is_running(tasks, name);
    }
    RAW_SYSCALL(SYS_close, tasks);
    return found;
}

static bool others_are_due(int64_t until) {
    for (const struct timer *each = shared_page()->timers; each < shared_page()->timers + shared_page()->timers_used; each++)
        if (each->owner && each->deadline && each->deadline <= until) return true;
    return false;
}

/* Other threads have their turns in a fixed order, which the driver sees to. Most frames need none. */
void pass_time(int64_t duration) {
    int64_t until = now() + duration;
    is_asleep = true;
    if ((!step.hurries && others_are_running()) || others_are_due(until))
        while (sleep_until(until) < 0) continue;
    if (until > now()) shared_page()->now = until;
    note_wait();
    polls = presents = spins = 0;
    run_timers();
    play_sound();
    is_asleep = false;
}

void note_waiting(bool has_a_deadline) {
    if (!is_the_player) return;
    shared_page()->player_waits = has_a_deadline;
    if (has_a_deadline) notify("waiting");
}

/* A game that has run a program, such as fontconfig's, naps until that has ended. How often would differ in each play. */
static bool has_waited_for_a_child(void) {
    static int waits;
    for (siginfo_t child = {0}; RAW_SYSCALL(SYS_waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT, NULL) == 0;) {
        if (waits == WAITS_FOR_A_CHILD) return false;
        waits++;
        if (child.si_pid) return true;
        RAW_SYSCALL(SYS_nanosleep, &(struct timespec){0, MILLISECOND}, NULL);
    }
    waits = 0;
    return false;
}

bool sleeps_by_itself(int64_t deadline) {
    if (is_asleep || deadline == NEVER || !(is_the_player || sdl[SLOT_Init])) return false;
    if (deadline - thread_now() < FRAME / 4 && has_waited_for_a_child()) return true;
    if (!is_the_player) return false;
    /* How often the clock has been read must not add up. */
    int64_t duration = deadline - thread_now();
    /* A loop of short naps and looks for input, with nothing drawn, is a wait for an event. */
    if (duration > 0 && duration < FRAME / 4 && idle_polls > FREE_PRESENTS) duration = FRAME / 2;
    napped += duration > 0 ? duration : 0;
    if (duration > 0) pass_time((duration + 50 * MICROSECOND) / (100 * MICROSECOND) * (100 * MICROSECOND));
    return true;
}

void begin_step(char *orders) {
    long milliseconds = strtol(orders, &orders, 10);
    step.skips = strtol(orders, &orders, 10);
    step.films = strtol(orders, &orders, 10);
    step.hurries = strtol(orders, &orders, 10);
    step.orders = orders + 1;
    step.next_order = now();
    step.end = now() + milliseconds * MILLISECOND;
    step.has_begun = true;
    step.is_closing = false;
}

static bool has_orders(void) { return *step.orders != '"' || now() < step.next_order; }

static void follow_orders(void) {
    while (*step.orders != '"' && now() >= step.next_order) {
        char *order = step.orders;
        step.orders = strchr(order, ';') + 1;
        if (*order == 'p') step.next_order = now() + atol(order + 1) * MILLISECOND - FRAME / 8;
        else deliver(order);
    }
    bool is_in_its_last_frame = is_steady() && *step.orders == '"' && now() + frame_length * 3 / 2 >= step.end;
    if (!step.is_closing && (is_in_its_last_frame || (!has_orders() && now() >= step.end))) {
        step.is_closing = true;
        step.closed_at_frame = frames;
    }
    playtroupe_is_closing = step.is_closing || !is_steady();
    is_drawing = playtroupe_is_closing || !step.skips;
    begin_drawing();
}

bool is_watched(void) { return playtroupe_is_closing || step.films; }

static bool is_over(void) {
    if (!step.has_begun) return true;
    if (!step.is_closing || has_orders() || (!frames && now() < LONGEST_START)) return false;
    return is_steady() ? frames > step.closed_at_frame : now() >= step.end;
}

static void show_life(void) {
    static int64_t shown_at;
    struct timespec time;
    REAL(clock_gettime)(CLOCK_MONOTONIC, &time);
    if (nanoseconds(&time) < shown_at + BETWEEN_SIGNS_OF_LIFE) return;
    shown_at = nanoseconds(&time);
    notify("running");
}

static void poll_for_input(bool may_end) {
    static bool has_a_player;
    if (!is_linked() || is_asleep || (has_a_player && !is_the_player)) return;
    is_the_player = has_a_player = true;
    /* A frame with no sleep in it takes as long as a monitor's. So does looking for input again and again. */
    int64_t slept = now() - polled_at;
    if (frames > frames_when_polled && napped < 2 * MILLISECOND && slept < FRAME) pass_time(FRAME - slept);
    else if (++polls > FREE_POLLS) pass_time(FRAME);
    idle_polls = frames > frames_when_polled ? 0 : idle_polls + (slept > 0);
    has_idled |= frames > 1 && idle_polls > FREE_PRESENTS && now() - presented_at > LONGEST_FRAME;
    frames_when_polled = frames;
    if (step.has_begun) follow_orders();
    if (may_end && is_over()) {
        serve();
        follow_orders();
    }
    polled_at = now();
    napped = 0;
    show_life();
}

void note_poll(void) { poll_for_input(!lua_serves); }

/* LuaJIT can only be called back during a call that it has made in this way. */
EXPORT void playtroupe_poll(void (*callback)(enum host_call)) {
    is_hosted = lua_serves = true;
    host = callback;
    poll_for_input(true);
    host = NULL;
}

EXPORT void playtroupe_host(void (*callback)(enum host_call), int is_pygame) {
    is_hosted = is_pygame;
    host = callback;
}

void wait_for_an_event(void) {
    steady_frames = 0;
    if (is_the_player) pass_time(5 * MILLISECOND);
    else usleep(5000);
    poll_for_input(true);
}

/* No machine shows more than so many frames a second. Parts of one frame may be shown one by one. */
void note_present(bool is_whole) {
    int64_t since = now() - presented_at;
    if (!is_the_player || is_asleep) return;
    show_life();
    static int64_t filmed_at;
    if (step.films && now() >= filmed_at + BETWEEN_FILMED_FRAMES) {
        filmed_at = now();
        send_frame();
    }
    int64_t shortest = has_vsync ? FRAME : is_whole || ++presents > FREE_PRESENTS ? SHORTEST_FRAME : 0;
    if (since < shortest) pass_time(shortest - since);
    if (now() > presented_at) {
        frame_length = now() - presented_at;
        steady_frames = frame_length <= LONGEST_FRAME ? steady_frames + 1 : 0;
        presented_at = now();
    }
    /* An animation that asks for no input. */
    if (now() > step.end + OVERDUE && now() > polled_at + OVERDUE) {
        steady_frames = 0;
        int64_t last_polled_at = polled_at;
        poll_for_input(true);
        polled_at = last_polled_at;
    }
}

/* A loop that only looks at the clock, or at whether a sound has ended, sees time pass. */
void note_spin(void) {
    if (!is_the_player || is_asleep || ++spins < FREE_SPINS) return;
    pass_time(MILLISECOND);
    spins = FREE_SPINS - SPINS_A_MILLISECOND;
}

HOOK(uint64_t, GetTicks64, void) {
    if (!is_the_player) {
        struct timespec unused;
        clock_gettime(CLOCK_MONOTONIC, &unused);
    }
    note_spin();
    return now() / MILLISECOND;
}

HOOK(uint32_t, GetTicks, void) { return our_GetTicks64(); }
