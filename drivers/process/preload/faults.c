/* Notes where a fatal signal struck, also when the game catches it, and then lets it take its course. */
#include "shared_page.h"

#include <setjmp.h>
#include <sys/mman.h>
#include <unwind.h>

enum { SIGNAL_STACK_BYTES = 256 * 1024 };

static const int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

/* What the game believes is installed. */
static struct sigaction wanted[NSIG];
static bool watched[NSIG];
static PER_THREAD sigjmp_buf *broken_stack;

int real_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    return REAL(sigaction)(number, action, old);
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *below_handler) {
    struct fault *fault = &shared_page()->fault;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (interrupted) *(bool *)below_handler = true;
    Dl_info place;
    if (!*(bool *)below_handler || !dladdr((void *)address, &place) || !place.dli_fname) return _URC_NO_REASON;
    const char *slash = strrchr(place.dli_fname, '/');
    char *module = fault->frames[fault->frame_count].module;
    strncpy(module, slash ? slash + 1 : place.dli_fname, sizeof fault->frames[0].module - 1);
    fault->frames[fault->frame_count].offset = address - (uintptr_t)place.dli_fbase;
    return ++fault->frame_count < FAULT_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void note_stack(void) {
    sigjmp_buf escape;
    sigset_t faults, before;
    bool below_handler = false;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    sigprocmask(SIG_UNBLOCK, &faults, &before);
    broken_stack = &escape;
    if (!sigsetjmp(escape, 0)) _Unwind_Backtrace(note_frame, &below_handler);
    broken_stack = NULL;
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void on_fault(int number, siginfo_t *details, void *context) {
    if (broken_stack) siglongjmp(*broken_stack, 1);
    struct fault *fault = &shared_page()->fault;
    bool first = __sync_bool_compare_and_swap(&fault->signal, 0, number);
    if (first) {
        fault->sent = details->si_code <= 0;
        fault->fatal = fault->frame_count = 0;
        note_stack();
    }
    struct sigaction game = wanted[number];
    if (game.sa_handler == SIG_DFL) {
        fault->fatal = 1;
        real_sigaction(number, &game, NULL);
        raise(number);
        return;
    }
    if (game.sa_flags & SA_RESETHAND) sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (game.sa_flags & SA_SIGINFO) game.sa_sigaction(number, details, context);
    else game.sa_handler(number);
    /* A handler that stays and returns has dealt with it: virtual machines fault on purpose. */
    if (first && number != SIGABRT && wanted[number].sa_handler != SIG_DFL) fault->signal = 0;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (number == WAKE_SIGNAL && time_is_virtual()) {
        if (old) *old = (struct sigaction){.sa_handler = SIG_DFL};
        return 0;
    }
    if (number <= 0 || number >= NSIG || !watched[number]) return real_sigaction(number, action, old);
    struct sigaction before = wanted[number];
    if (action) {
        struct sigaction ours = wanted[number] = *action;
        if (ours.sa_handler != SIG_IGN) {
            ours.sa_flags = (ours.sa_flags | SA_SIGINFO | SA_ONSTACK) & ~SA_RESETHAND;
            ours.sa_sigaction = on_fault;
        }
        real_sigaction(number, &ours, NULL);
    }
    if (old) *old = before;
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;
    return sigaction(number, &action, &old) ? SIG_ERR : old.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    bool ours = number == WAKE_SIGNAL || (number > 0 && number < NSIG && watched[number]);
    return ours ? set_handler(number, handler, SA_RESTART) : REAL(signal)(number, handler);
}

/* What `signal` means in strict ISO C builds. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, SA_RESETHAND | SA_NODEFER);
}

static void note_exit(int code, void *unused) {
    (void)unused;
    if (shared_page()) shared_page()->chosen_exit_code = code & 0xff;
}

EXPORT void _exit(int code) {
    note_exit(code, NULL);
    for (;;) RAW_SYSCALL(SYS_exit_group, code);
}

void watch_faults(void) {
    on_exit(note_exit, NULL);
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        void *memory = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED) sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    }
    for (size_t i = 0; i < sizeof FATAL_SIGNALS / sizeof *FATAL_SIGNALS; i++) {
        struct sigaction current;
        real_sigaction(FATAL_SIGNALS[i], NULL, &current);
        watched[FATAL_SIGNALS[i]] = true;
        sigaction(FATAL_SIGNALS[i], &current, NULL);
    }
}
