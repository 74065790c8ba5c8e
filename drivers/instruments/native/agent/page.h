/* The game's side of the file that instruments/page.py lays out, and what the library's files share. */
#pragma once
#undef _FORTIFY_SOURCE
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

#if !defined(__linux__) || !defined(__GLIBC__) || !defined(__LP64__)
#error "This library needs 64-bit Linux with glibc. Without it, only Python games are seen from inside."
#endif

#define EXPORT __attribute__((visibility("default")))

/* The function that ours stands in for. */
#define REAL(name) \
    ({ \
        static void *next; \
        if (!next) next = dlsym(RTLD_NEXT, #name); \
        (__typeof__(&name))next; \
    })

enum { LOG_BYTES = 1 << 17, LONGEST_TEXT = 40, BREAKPOINT = 0xcc };

struct page {
    uint32_t log_length, step, mode, most_variables, counters_at, log_at, variables_at, input_length;
    char input[256];
};

/* As branches.py finds them. A register that is not used is -1. */
struct operand {
    int64_t offset;
    int8_t kind, base, index, scale;
};

struct branch {
    uint64_t address, target;
    int8_t length, condition, result, width;
    struct operand one, other;
};

/* The driver writes this. A wrapper script loads us too, so the program is known by its size and entry. */
struct program {
    uint64_t size, entry, line_count, branch_count;
    uint64_t lines[]; /* The branches follow. */
};

/* NULL in every process but the game's own. */
extern struct page *page;
/* Where the game's program is loaded, and the end of its code. */
extern uintptr_t program_base, program_start, program_end;

void *map_file(const char *path, bool shared, size_t *size);
void *allocate(size_t size);
void set_breakpoints(const struct program *program);

void watch_branches(const struct branch *branches, size_t count);
/* Returns false if there is none at the place. */
bool take_branch(uint64_t place, greg_t *registers);

size_t length_of(const char *text, size_t most);
bool is_input(const char *text, size_t length);

/* What the game last read from a text, and for how many more traps a branch may be about that. */
extern int64_t latest_number;
extern unsigned traps_after_number;

/* Whether the episode has yet to log a record with this hash. */
bool is_new(uint32_t hash);
void log_texts(uintptr_t site, const char *ours, size_t our_length, const char *theirs, size_t length);
void log_numbers(uintptr_t site, int64_t ours, int64_t theirs);
void log_parsed(uintptr_t site, const char *ours, size_t length);
void log_gap(uintptr_t site, int gap);

static inline char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; }
