/* The system's randomness, as one seeded stream a thread. */
#include "shared_page.h"

#include <sys/random.h>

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

EXPORT ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    if (!shared_page()) return RAW_SYSCALL(SYS_getrandom, buffer, size, flags);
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
