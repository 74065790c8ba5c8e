/* The system's randomness, as one seeded stream a thread. */
#include "shared_page.h"

#include <poll.h>
#include <sys/random.h>

enum { MERSENNE_TWISTER_BYTES = 624 * 4 }; /* what Python's `random` asks for as it is imported */

static PER_THREAD uint64_t stream, drawn;

void restart_random(void) { stream = drawn = 0; }

static uint64_t next_random(void) {
    static uint64_t other_threads;
    if (!stream) {
        bool main_thread = RAW_SYSCALL(SYS_gettid) == RAW_SYSCALL(SYS_getpid);
        stream = mix(process_key, main_thread ? 0 : __atomic_add_fetch(&other_threads, 1, __ATOMIC_SEQ_CST)) | 1;
    }
    return mix(stream, drawn++);
}

void fill_random(void *buffer, size_t size) {
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t bits = next_random();
        memcpy((char *)buffer + done, &bits, size - done < sizeof bits ? size - done : sizeof bits);
    }
}

/* A snapshot is taken during this wait. Each copy wakes to another seed, and is spared the runtime's start. */
static void wait_for_a_seed(void) {
    int saved_errno = errno;
    shared_page()->waits_for_a_seed = SEED_IS_AWAITED;
    while (__atomic_load_n(&shared_page()->waits_for_a_seed, __ATOMIC_SEQ_CST))
        RAW_SYSCALL(SYS_ppoll, &(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1L, NULL, NULL, 0L);
    take_the_new_seed();
    stream = 0;
    errno = saved_errno;
}

EXPORT ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    if (!shared_page()) return RAW_SYSCALL(SYS_getrandom, buffer, size, flags);
    if (size == MERSENNE_TWISTER_BYTES && shared_page()->waits_for_a_seed) wait_for_a_seed();
    fill_random(buffer, size);
    return size;
}

EXPORT int getentropy(void *buffer, size_t size) { return getrandom(buffer, size, 0) < 0 ? -1 : 0; }

EXPORT void arc4random_buf(void *buffer, size_t size) { (void)!getrandom(buffer, size, 0); }

EXPORT uint32_t arc4random(void) {
    uint32_t value;
    arc4random_buf(&value, sizeof value);
    return value;
}

EXPORT uint32_t arc4random_uniform(uint32_t bound) {
    uint64_t value;
    arc4random_buf(&value, sizeof value);
    return bound ? value % bound : 0;
}

/* C++'s std::random_device asks the processor, not the system. */
EXPORT unsigned random_device_value(void *device) __asm__("_ZNSt13random_device9_M_getvalEv");
EXPORT unsigned random_device_value(void *device) {
    (void)device;
    return arc4random();
}
