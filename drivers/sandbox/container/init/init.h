/* The init process has to run in any image, so it uses no C library: only the kernel, and headers for its numbers. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#pragma GCC visibility push(hidden)

/* Returns minus the error's number on failure. */
static inline long kernel(long number, long a, long b, long c, long d, long e) {
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8) : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__) && defined(__linux__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4) : "memory");
    return x0;
#else
#error "Containers need Linux on x86-64 or arm64."
#endif
}

#define FIVE(number, a, b, c, d, e, ...) kernel(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))
#define CALL(name, ...) FIVE(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0)

/* Empties a folder, then fills it from `seed` unless that is "". Returns 0, or minus an error's number. */
long reset_folder(const char *path, const char *seed);
void remove_shared_memory(void);
