/* A breakpoint on each line, handled inside the game, so that it needs no special build and no debugger.
 *
 * A trap costs a thousand instructions' time. So a breakpoint is lifted when it is hit, and put back at the
 * next trap only until it has been hit a few times in the episode. */
#include "page.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_HITS = 3, STACK_BYTES = 1 << 18 };

static const uint64_t *places;
static size_t place_count;
static uint8_t *originals;
static uint8_t *lifted;

#ifdef __x86_64__
static void on_trap(int number, siginfo_t *details, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs, *next = &registers[REG_RIP];
    uint8_t *code = (uint8_t *)(*next - 1);
    uint64_t place = (uintptr_t)code - program_base;
    if (details->si_code > 0 && take_branch(place, registers)) return;
    size_t low = 0, high = place_count;
    while (high - low > 1) *(places[(low + high) / 2] <= place ? &low : &high) = (low + high) / 2;
    if (details->si_code <= 0 || places[low] != place || originals[low] == BREAKPOINT) {
        /* The game's own trap takes its usual course. */
        REAL(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(number);
        return;
    }
    uint32_t hits = ++((uint32_t *)((char *)page + page->counters_at))[low];
    uint8_t *earlier = __atomic_exchange_n(&lifted, hits < MOST_HITS ? code : NULL, __ATOMIC_SEQ_CST);
    if (earlier) *earlier = BREAKPOINT;
    *code = originals[low];
    *next = (greg_t)code;
}

void set_breakpoints(const struct program *program) {
    const uint64_t *addresses = program->lines;
    size_t count = program->line_count;
    uintptr_t start = program_start & -(uintptr_t)getpagesize();
    originals = allocate(count);
    if (!originals || mprotect((void *)start, program_end - start, PROT_READ | PROT_WRITE | PROT_EXEC)) return;
    /* On a stack of our own, a trap leaves no trace in memory that the game, or memory.py, reads. */
    stack_t stack = {.ss_sp = allocate(STACK_BYTES), .ss_size = STACK_BYTES};
    if (stack.ss_sp) sigaltstack(&stack, NULL);
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    REAL(sigaction)(SIGTRAP, &action, NULL);
    places = addresses, place_count = count;
    for (size_t i = 0; i < count; i++) {
        uint8_t *code = (uint8_t *)(program_base + addresses[i]);
        originals[i] = *code;
        *code = BREAKPOINT;
    }
    watch_branches((const struct branch *)(addresses + count), program->branch_count);
}
#else
void set_breakpoints(const struct program *program) {
    (void)program, (void)places, (void)originals, (void)lifted;
}
#endif

/* A trap kills a game that has blocked the signal or taken it over, so the game can do neither. */
static const sigset_t *letting_traps_through(const sigset_t *mask, sigset_t *copy) {
    if (!mask || !place_count) return mask;
    *copy = *mask;
    sigdelset(copy, SIGTRAP);
    return copy;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (number == SIGTRAP && place_count) {
        if (old) *old = (struct sigaction){.sa_handler = SIG_DFL};
        return 0;
    }
    if (!action) return REAL(sigaction)(number, action, old);
    struct sigaction copy = *action;
    letting_traps_through(&action->sa_mask, &copy.sa_mask);
    return REAL(sigaction)(number, &copy, old);
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    return number == SIGTRAP && place_count ? SIG_DFL : REAL(signal)(number, handler);
}

EXPORT int sigprocmask(int how, const sigset_t *mask, sigset_t *old) {
    sigset_t copy;
    return REAL(sigprocmask)(how, letting_traps_through(mask, &copy), old);
}

EXPORT int pthread_sigmask(int how, const sigset_t *mask, sigset_t *old) {
    sigset_t copy;
    return REAL(pthread_sigmask)(how, letting_traps_through(mask, &copy), old);
}

EXPORT int sigsuspend(const sigset_t *mask) {
    sigset_t copy;
    return REAL(sigsuspend)(letting_traps_through(mask, &copy));
}
