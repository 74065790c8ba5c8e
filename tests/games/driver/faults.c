/* Ends, or does not, in the way that its line of input names. */
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char line[64];
static volatile int *nowhere, *page;
static sigjmp_buf recovery;

#define IS(name) (strcmp(line, name "\n") == 0)

static void apologise(int number) { _exit(number > 0); }
static void recover(int number) { siglongjmp(recovery, number); }
static void mend(int number) { mprotect((void *)page, 4096, PROT_READ | PROT_WRITE | 0 * number); }
static int descend(volatile char *above) {
    volatile char frame[256] = {*above};
    return descend(frame) + frame[1];
}

int main(void) {
    page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sigsetjmp(recovery, 1)) puts("recovered");
    while (puts("ready"), fgets(line, sizeof line, stdin)) {
        if (IS("caught")) signal(SIGSEGV, apologise);
        if (IS("recovered")) signal(SIGSEGV, recover);
        if (IS("segfault") || IS("caught") || IS("recovered")) *nowhere = 1;
        if (IS("elsewhere")) nowhere[1] = 2;
        if (IS("mended")) signal(SIGSEGV, mend), *page = 1;
        if (IS("overflow")) descend(line);
        if (IS("abort")) abort();
        if (IS("killed")) kill(getpid(), SIGTERM);
        if (IS("exit")) exit(139);
        if (IS("_exit")) _exit(139);
        if (IS("owner")) printf("owner %d\n", fcntl(0, F_SETOWN, getpid()));
    }
}
