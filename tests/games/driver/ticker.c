/* Counts tenths of a second with the named kind of wait. */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <termios.h>
#include <threads.h>
#include <unistd.h>

static const char *kind;
static int ticks;
static char key;
static const struct timespec TENTH = {0, 100000000};

#define IS(name) (strcmp(kind, name) == 0)

static void tick(int unused) { dprintf(1, "\rticks %d", ticks++ + 0 * unused); }

static struct timespec *soon(clockid_t clock) {
    static struct timespec time;
    clock_gettime(clock, &time);
    time.tv_sec += (time.tv_nsec + TENTH.tv_nsec) / 1000000000;
    time.tv_nsec = (time.tv_nsec + TENTH.tv_nsec) % 1000000000;
    return &time;
}

static void *count_in_thread(void *unused) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    sem_t semaphore;
    mtx_t c11_mutex;
    cnd_t c11_condition;
    sigset_t signals;
    sem_init(&semaphore, 0, 0);
    pthread_mutex_lock(&mutex);
    mtx_init(&c11_mutex, mtx_timed);
    mtx_lock(&c11_mutex);
    cnd_init(&c11_condition);
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    for (;; tick(0)) {
        if (IS("condvar")) pthread_cond_timedwait(&condition, &mutex, soon(CLOCK_REALTIME));
        if (IS("mutex")) pthread_mutex_timedlock(&mutex, soon(CLOCK_REALTIME));
        if (IS("semaphore")) sem_timedwait(&semaphore, soon(CLOCK_REALTIME));
        if (IS("c11-condvar")) cnd_timedwait(&c11_condition, &c11_mutex, soon(CLOCK_REALTIME));
        if (IS("c11-mutex")) mtx_timedlock(&c11_mutex, soon(CLOCK_REALTIME));
        if (IS("sigtimedwait")) sigtimedwait(&signals, NULL, &TENTH);
        if (IS("usleep")) usleep(100000);
        if (IS("absolute")) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, soon(CLOCK_MONOTONIC), NULL);
    }
    return unused;
}

static int key_came(void) {
    static int set;
    struct epoll_event event = {.events = EPOLLIN};
    fd_set files;
    FD_ZERO(&files);
    FD_SET(0, &files);
    if (!set) epoll_ctl(set = epoll_create1(0), EPOLL_CTL_ADD, 0, &event);
    if (IS("poll")) return poll(&(struct pollfd){0, POLLIN, 0}, 1, 100);
    if (IS("select")) return select(1, &files, NULL, NULL, &(struct timeval){0, 100000});
    if (IS("epoll")) return epoll_wait(set, &event, 1, 100);
    if (IS("look-and-sleep")) return poll(&(struct pollfd){0, POLLIN, 0}, 1, 0) || nanosleep(&TENTH, NULL);
    return 1;
}

static void on_alarm(int number) {
    tick(number);
    alarm(1);
}

int main(int count, char **words) {
    struct termios modes;
    pthread_t thread;
    kind = words[1];
    tcgetattr(0, &modes);
    modes.c_lflag &= ~(ICANON | ECHO);
    modes.c_cc[VMIN] = !IS("vtime");
    modes.c_cc[VTIME] = IS("vtime");
    tcsetattr(0, TCSANOW, &modes);
    tick(0);
    signal(SIGALRM, IS("alarm") ? on_alarm : tick);
    if (IS("alarm")) alarm(1);
    if (IS("itimer")) setitimer(ITIMER_REAL, &(struct itimerval){{0, 100000}, {0, 100000}}, NULL);
    if (IS("timerfd")) timerfd_create(CLOCK_MONOTONIC, 0);
    if (count > 2) pthread_create(&thread, NULL, count_in_thread, NULL);
    for (;;)
        if (!key_came() || read(0, &key, 1) == 0) tick(0);
}
