/* Prints every source that a game might seed itself from, one a line. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wunused-value"

static unsigned long value;
#define SHOW(name, filling) (value = 0, (void)!(filling), printf("%s %lu\n", name, value), fflush(stdout))

static void *in_thread(void *unused) {
    SHOW("thread", getrandom(&value, sizeof value, 0));
    return unused;
}

int main(void) {
    struct timespec spec;
    struct timeval val;
    struct timeb old;
    struct tms used;
    pthread_t thread;
    SHOW("time", value = time(NULL));
    SHOW("gettimeofday", (gettimeofday(&val, NULL), value = val.tv_sec * 1000000 + val.tv_usec));
    SHOW("ftime", (ftime(&old), value = old.time * 1000 + old.millitm));
    SHOW("timespec_get", (timespec_get(&spec, TIME_UTC), value = spec.tv_sec + spec.tv_nsec));
    SHOW("realtime", (clock_gettime(CLOCK_REALTIME, &spec), value = spec.tv_sec + spec.tv_nsec));
    SHOW("uptime", (clock_gettime(CLOCK_MONOTONIC, &spec), value = spec.tv_sec + spec.tv_nsec));
    SHOW("ticks", value = times(&used));
    SHOW("getpid", value = getpid());
    SHOW("getrandom", getrandom(&value, sizeof value, 0));
    SHOW("getentropy", getentropy(&value, sizeof value));
    SHOW("syscall", syscall(SYS_getrandom, &value, sizeof value, 0));
    SHOW("urandom", read(open("/dev/urandom", O_RDONLY), &value, sizeof value));
    SHOW("random", read(open("/dev/random", O_RDONLY), &value, sizeof value));
    SHOW("fread", fread(&value, sizeof value, 1, fopen("/dev/urandom", "r")));
#if __GLIBC_PREREQ(2, 36)
    SHOW("arc4random", value = arc4random());
#endif
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    if (!fork()) return SHOW("child", getrandom(&value, sizeof value, 0));
    wait(NULL);
    return getchar();
}
