/* A Godot script can call nothing of ours. So the addon asks for PLAYTROUPE_PARK in the environment, and then reads what
 * came of it from PLAYTROUPE_PARKED. */
#include "parking.h"

#include <stdio.h>
#include <string.h>

extern char **environ;
static char outcome[16];

void thread_goes_on(int old_id) { (void)old_id; }

static char *look_up(const char *name) {
    size_t length = strlen(name);
    for (char **entry = environ; entry && *entry; entry++)
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=') return *entry + length + 1;
    return NULL;
}

__attribute__((visibility("default"))) char *getenv(const char *name) {
    if (!strcmp(name, "PLAYTROUPE_PARKED")) return outcome;
    if (strcmp(name, "PLAYTROUPE_PARK")) return look_up(name);
    snprintf(outcome, sizeof outcome, "%ld", park());
    return outcome;
}
