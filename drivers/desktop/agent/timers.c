/* pygame's timers only post events, so they are run as the clock moves, which is far quicker than waking SDL's thread.
 * Any other game may be waiting for its timer, which therefore keeps that thread. */
#include "agent.h"

enum { TIMERS = 64, FIRST_ID = 1 << 20 };
typedef uint32_t timer_function(uint32_t interval, void *context);

static struct {
    timer_function *function;
    void *context;
    uint32_t interval;
    int64_t due;
    int id;
} timers[TIMERS];

HOOK(int, AddTimer, uint32_t interval, timer_function *function, void *context) {
    static int ids_used;
    for (int i = 0; i < TIMERS && is_hosted; i++) {
        if (timers[i].id) continue;
        timers[i] = (__typeof__(*timers)){function, context, interval, shared_page()->now + interval * MILLISECOND, 0};
        return timers[i].id = FIRST_ID + ids_used++;
    }
    return ORIGINAL(AddTimer)(interval, function, context);
}

HOOK(int, RemoveTimer, int id) {
    for (int i = 0; i < TIMERS && id; i++)
        if (timers[i].id == id) {
            timers[i].id = 0;
            return true;
        }
    return ORIGINAL(RemoveTimer)(id);
}

void end_timers(void) { memset(timers, 0, sizeof timers); }

void run_timers(void) {
    for (int i = 0; i < TIMERS; i++)
        for (int id = timers[i].id; id && id == timers[i].id && timers[i].due <= shared_page()->now;) {
            uint32_t interval = timers[i].function(timers[i].interval, timers[i].context);
            if (id != timers[i].id) break;
            timers[i].due += (timers[i].interval = interval) * MILLISECOND;
            if (!interval) timers[i].id = 0;
        }
}
