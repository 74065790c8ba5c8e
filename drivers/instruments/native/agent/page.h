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

enum { LOG_BYTES = 1 << 17 };

struct page {
    uint32_t log_length, step, mode, most_variables, counters_at, log_at, variables_at, input_length;
    char input[256];
};

/* NULL in every process but the game's own. */
extern struct page *page;
/* Where the game's program is loaded, and the end of its code. */
extern uintptr_t program_base, program_start, program_end;

void *map_file(const char *path, bool shared, size_t *size);
void set_breakpoints(const uint64_t *addresses, size_t count);
