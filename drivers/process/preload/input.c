/* Reads and waits on files: their timeouts are virtual, and the random devices give seeded bytes. */
#include "shared_page.h"

#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>

enum device { OTHER, TERMINAL, RANDOM };
enum { LOOKS_PER_PAUSE = 32 };

static PER_THREAD unsigned fruitless_looks;

static enum device device_of(int file) {
    struct stat status;
    int saved_errno = errno;
    bool is_device = RAW_SYSCALL(SYS_fstat, file, &status) == 0 && S_ISCHR(status.st_mode);
    errno = saved_errno;
    if (!is_device) return OTHER;
    unsigned family = major(status.st_rdev), member = minor(status.st_rdev);
    if (family == 1 && (member == 8 || member == 9)) return RANDOM;
    return family == 5 || (family >= 136 && family <= 143) ? TERMINAL : OTHER;
}

/* A loop that polls the keyboard and never sleeps is made to pause, so that it comes to rest too. */
static void note_look(bool found_input) {
    int saved_errno = errno;
    found_no_input = !found_input;
    fruitless_looks = found_input ? 0 : fruitless_looks + 1;
    if (fruitless_looks == LOOKS_PER_PAUSE) {
        fruitless_looks = 0;
        sleep_until(deadline_after(5 * MILLISECOND));
    }
    errno = saved_errno;
}

static const sigset_t *letting_wake_through(const sigset_t *mask, sigset_t *copy) {
    if (!mask) return NULL;
    *copy = *mask;
    sigdelset(copy, WAKE_SIGNAL);
    return copy;
}

static void begin(struct wait *wait, int64_t deadline, bool keyboard) {
    wait_begin(wait, deadline, keyboard || found_no_input ? TIMER_INPUT : TIMER_SLEEP);
    found_no_input = false;
    fruitless_looks = 0;
}

EXPORT int ppoll(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask) {
    if (!time_is_virtual()) return REAL(ppoll)(files, count, timeout, mask);
    bool keyboard = false;
    for (nfds_t i = 0; i < count && !keyboard; i++)
        keyboard = files[i].events & POLLIN && device_of(files[i].fd) == TERMINAL;
    int64_t duration = timeout ? nanoseconds(timeout) : NEVER;
    int ready;
    if (duration <= 0) {
        ready = REAL(ppoll)(files, count, timeout, mask);
        if (keyboard) note_look(ready > 0);
        return ready;
    }
    struct wait wait;
    sigset_t copy;
    begin(&wait, deadline_after(duration), keyboard);
    do ready = REAL(ppoll)(files, count, &real_timeout, letting_wake_through(mask, &copy));
    while (wait_again(&wait, ready));
    return wait_end(&wait, ready) ? 0 : ready;
}

EXPORT int poll(struct pollfd *files, nfds_t count, int milliseconds) {
    if (!time_is_virtual()) return REAL(poll)(files, count, milliseconds);
    struct timespec timeout = to_timespec(milliseconds * MILLISECOND);
    return ppoll(files, count, milliseconds < 0 ? NULL : &timeout, NULL);
}

EXPORT int pselect(int count, fd_set *readable, fd_set *writable, fd_set *failed, const struct timespec *timeout,
                   const sigset_t *mask) {
    if (!time_is_virtual()) return REAL(pselect)(count, readable, writable, failed, timeout, mask);
    bool keyboard = false;
    for (int file = 0; readable && file < count && file < FD_SETSIZE && !keyboard; file++)
        keyboard = FD_ISSET(file, readable) && device_of(file) == TERMINAL;
    int64_t duration = timeout ? nanoseconds(timeout) : NEVER;
    int ready;
    if (duration <= 0) {
        ready = REAL(pselect)(count, readable, writable, failed, timeout, mask);
        if (keyboard) note_look(ready > 0);
        return ready;
    }
    struct wait wait;
    sigset_t copy;
    begin(&wait, deadline_after(duration), keyboard);
    do ready = REAL(pselect)(count, readable, writable, failed, &real_timeout, letting_wake_through(mask, &copy));
    while (wait_again(&wait, ready));
    if (!wait_end(&wait, ready)) return ready;
    /* The interrupted call left the sets as they came; this one empties them. */
    return REAL(pselect)(count, readable, writable, failed, &(struct timespec){0, 0}, NULL);
}

EXPORT int select(int count, fd_set *readable, fd_set *writable, fd_set *failed, struct timeval *timeout) {
    if (!time_is_virtual()) return REAL(select)(count, readable, writable, failed, timeout);
    if (!timeout) return pselect(count, readable, writable, failed, NULL, NULL);
    struct timespec duration = {timeout->tv_sec + timeout->tv_usec / 1000000, timeout->tv_usec % 1000000 * 1000};
    int64_t deadline = deadline_after(nanoseconds(&duration));
    int ready = pselect(count, readable, writable, failed, &duration, NULL);
    struct timespec left = to_timespec(deadline - thread_now());
    *timeout = (struct timeval){left.tv_sec, left.tv_nsec / MICROSECOND};
    return ready;
}

EXPORT int epoll_pwait(int set, struct epoll_event *events, int most, int milliseconds, const sigset_t *mask) {
    if (!time_is_virtual() || milliseconds == 0) return REAL(epoll_pwait)(set, events, most, milliseconds, mask);
    /* Counted from the shared clock: how often an event loop has read its own varies from run to run. */
    int64_t deadline = milliseconds < 0 ? NEVER : shared_page()->now + milliseconds * MILLISECOND;
    if (deadline <= thread_now()) deadline = (thread_now() / MILLISECOND + 1) * MILLISECOND;
    struct wait wait;
    sigset_t copy;
    int ready;
    begin(&wait, deadline, true);
    do ready = REAL(epoll_pwait)(set, events, most, real_timeout.tv_sec ? -1 : 0, letting_wake_through(mask, &copy));
    while (wait_again(&wait, ready));
    return wait_end(&wait, ready) ? 0 : ready;
}

EXPORT int epoll_wait(int set, struct epoll_event *events, int most, int milliseconds) {
    return epoll_pwait(set, events, most, milliseconds, NULL);
}

static ssize_t read_terminal(int file, void *buffer, size_t size) {
    struct termios modes;
    bool timed = tcgetattr(file, &modes) == 0 && !(modes.c_lflag & ICANON) && !modes.c_cc[VMIN] && modes.c_cc[VTIME];
    if (timed) {
        int ready = poll(&(struct pollfd){file, POLLIN, 0}, 1, modes.c_cc[VTIME] * 100);
        if (ready <= 0) return ready;
    }
    ssize_t count = REAL(read)(file, buffer, size);
    if (count > 0) note_wait();
    note_look(count > 0);
    return count;
}

EXPORT ssize_t read(int file, void *buffer, size_t size) {
    enum device device = shared_page() ? device_of(file) : OTHER;
    if (device == TERMINAL && time_is_virtual()) return read_terminal(file, buffer, size);
    if (device != RANDOM) return REAL(read)(file, buffer, size);
    fill_random(buffer, size);
    return size;
}

EXPORT int ioctl(int file, unsigned long request, ...) {
    __builtin_va_list arguments;
    __builtin_va_start(arguments, request);
    void *argument = __builtin_va_arg(arguments, void *);
    __builtin_va_end(arguments);
    int result = REAL(ioctl)(file, request, argument);
    if (request == FIONREAD && result == 0 && time_is_virtual() && device_of(file) == TERMINAL)
        note_look(*(int *)argument > 0);
    return result;
}

/* stdio reads behind our back. A random stream's buffer stays empty, so only an empty one needs a look. */
static bool is_random(FILE *stream) {
    return shared_page() && stream->_IO_read_ptr == stream->_IO_read_end && device_of(stream->_fileno) == RANDOM;
}

EXPORT size_t fread(void *buffer, size_t size, size_t count, FILE *stream) {
    if (!is_random(stream)) return REAL(fread)(buffer, size, count, stream);
    fill_random(buffer, size * count);
    return count;
}

#undef fread_unlocked
EXPORT size_t fread_unlocked(void *buffer, size_t size, size_t count, FILE *stream) {
    return fread(buffer, size, count, stream);
}

EXPORT int fgetc(FILE *stream) {
    if (!is_random(stream)) return REAL(fgetc)(stream);
    unsigned char byte;
    fill_random(&byte, 1);
    return byte;
}

#undef getc
EXPORT int getc(FILE *stream) { return fgetc(stream); }

/* Fortified builds call these names. Their overflow checks are findings, so they stay. */
extern void __chk_fail(void) __attribute__((noreturn));

EXPORT ssize_t __read_chk(int file, void *buffer, size_t size, size_t room) {
    if (size > room) __chk_fail();
    return read(file, buffer, size);
}

EXPORT size_t __fread_chk(void *buffer, size_t room, size_t size, size_t count, FILE *stream) {
    if (size && count > room / size) __chk_fail();
    return fread(buffer, size, count, stream);
}

EXPORT size_t __fread_unlocked_chk(void *buffer, size_t room, size_t size, size_t count, FILE *stream) {
    return __fread_chk(buffer, room, size, count, stream);
}

EXPORT int __poll_chk(struct pollfd *files, nfds_t count, int milliseconds, size_t room) {
    if (count > room / sizeof *files) __chk_fail();
    return poll(files, count, milliseconds);
}

EXPORT int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask,
                       size_t room) {
    if (count > room / sizeof *files) __chk_fail();
    return ppoll(files, count, timeout, mask);
}

/* A real terminal would have shown the output long since. Ours may not have read it yet. */
EXPORT int tcflush(int file, int queue) {
    if (queue == TCOFLUSH) return isatty(file) ? 0 : -1;
    return REAL(tcflush)(file, queue == TCIOFLUSH ? TCIFLUSH : queue);
}
