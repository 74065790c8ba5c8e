#pragma once

#define STOP_SIGNAL 60

/* For the main thread. It returns the parked process's id, 0 in a copy, and -1 if it cannot be done. */
long park(void);

/* Each other thread calls this as it goes on, here or in a copy. The user of `park` defines it. */
void thread_goes_on(int old_id);
