/* A line game with one command for each way of going wrong. Its arguments are commands to obey at the start. */
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define IS(word) (!strcmp(command, word))

static int *volatile nowhere;
static int has_key, door_open, omens;

static void read_nowhere(void) { printf("%d\n", *nowhere); }
static void write_nowhere(void) { *nowhere = 1; }

static void apologise(int number) {
    (void)number;
    puts("Sorry, something broke. Your game was saved.");
    exit(0);
}

static void think(double seconds) {
    for (volatile unsigned long turn = 0; turn < seconds * 1e9; turn++) {}
    puts("I have decided.");
}

static void stall(const char *command) {
    int ends[2];
    char byte;
    if (IS("deaf")) {
        for (int number = 1; number < 32; number++) signal(number, SIG_IGN);
        for (;;) {}
    }
    if (IS("spin")) for (;;) {}
    if (IS("block") && !pipe(ends)) exit(read(ends[0], &byte, 1));
    if (IS("sleep")) for (;;) sleep(1);
    if (IS("think")) think(1);
}

static void exceed(const char *command) {
    if (IS("flood")) for (;;) puts("All work and no play makes Jack a dull boy.");
    if (IS("eat")) for (;;) memset(malloc(1 << 20), 1, 1 << 20), usleep(0);
    if (IS("breed")) {
        for (int child = 0; child < 40; child++) if (!fork()) for (;;) pause();
        for (;;) pause();
    }
}

static void crash(const char *command) {
    if (IS("peek")) read_nowhere();
    if (IS("poke")) write_nowhere();
    if (IS("caught")) signal(SIGSEGV, apologise), write_nowhere();
    if (IS("assert")) assert(has_key > 1);
    if (IS("enter") && door_open) write_nowhere();
    if (IS("omen") && ++omens > 7 && labs(time(NULL) - atol(getenv("TODAY"))) > 86400) write_nowhere();
    if (IS("fragile") && getenv("LD_PRELOAD")) abort();
}

static void obey(const char *command) {
    stall(command), exceed(command), crash(command);
    if (IS("take")) has_key = 1, puts("You have the key.");
    if (IS("open") && has_key) door_open = 1, puts("The door is open.");
    if (IS("garble")) puts("\xff\xfe broken \xc3\x28 \xf0\x9f text");
    if (IS("story")) puts("panic: the crew runs! A segmentation fault splits the rock.\nError: the gods are angry.");
    if (IS("daemon") && !fork()) {
        if (setsid() < 0 || fork()) _exit(0);
        close(0), close(1), close(2);
        for (;;) pause();
    }
    if (IS("paint")) puts("\033]0;title\a\033]52;c;aGk=\a\033[31mred\033[0m \xc2\x9b" "2J \xe2\x80\xae");
    if (IS("mute")) for (;;) pause();
    if (!strncmp(command, "quit ", 5)) puts("Goodbye."), exit(atoi(command + 5));
}

int main(int count, char **arguments) {
    char line[256];
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int index = 1; index < count; index++) obey(arguments[index]);
    puts("Welcome to the house of trouble.");
    while (printf("> "), fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = 0;
        obey(line);
    }
    return 0;
}
