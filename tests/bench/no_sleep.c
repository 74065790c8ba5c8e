/* For the bare round trip: a game's own sleeps are not the terminal's cost. */
#include <unistd.h>

int usleep(useconds_t microseconds) {
    (void)microseconds;
    return 0;
}
