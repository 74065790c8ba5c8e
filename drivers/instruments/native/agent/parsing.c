/* Notes where the game reads its input as a number, so that the bots try numbers there. */
#include "page.h"

int64_t latest_number;
unsigned traps_after_number;

static long noted(void *caller, const char *text, long number) {
    if (!page || (uintptr_t)caller < program_start || (uintptr_t)caller >= program_end) return number;
    latest_number = number, traps_after_number = 4;
    uintptr_t site = (uintptr_t)caller - program_base;
    size_t length = number ? 0 : length_of(text, LONGEST_TEXT);
    if (is_input(text, length) && is_new(site)) log_parsed(site, text, length);
    return number;
}

/* The C library's headers may rename these functions or inline them, so ours go by their symbols alone. */
#define STAND_IN(type, name, parameters, ...) \
    EXPORT type our_##name parameters __asm__(#name); \
    EXPORT type our_##name parameters { \
        static __typeof__(&our_##name) next; \
        if (!next) next = dlsym(RTLD_NEXT, #name); \
        return noted(__builtin_return_address(0), text, next(__VA_ARGS__)); \
    }

STAND_IN(int, atoi, (const char *text), text)
STAND_IN(long, atol, (const char *text), text)
STAND_IN(long, strtol, (const char *text, char **end, int base), text, end, base)
STAND_IN(long, strtoul, (const char *text, char **end, int base), text, end, base)
STAND_IN(long, __isoc23_strtol, (const char *text, char **end, int base), text, end, base)
STAND_IN(long, __isoc23_strtoul, (const char *text, char **end, int base), text, end, base)
