/* The container's first process: init SOCKET [FOLDER SEED]...
 *
 * For each episode it resets the folders, starts the game on a new terminal and hands that terminal out, so no
 * engine stands between the game and its driver. It ends when the socket closes, and the container with it.
 * `link.py` is the other end.
 */
#include "init.h"

#include <asm/termbits.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

enum { READY, STARTED, EXITED, ENDED, NOT_RESET, NO_TERMINAL, NO_FOLDER, NOT_EXECUTED };
enum { LAUNCH = 1, MOST_WORDS = 8192, SIGNAL_SET_BYTES = 8 };

/* The words are the folder, then three lists that each end in an empty slot: paths to try, arguments, variables. */
static struct {
    uint32_t kind, rows, columns, piped, instrumented, counts[3];
    char words[1 << 17];
} order;
static char *lists[MOST_WORDS];
static long link_to_keeper, leader;

static _Noreturn void leave(int code) {
    for (;;) CALL(exit_group, code);
}

static void tell(int kind, int value, const int *files, int count) {
    int32_t body[] = {kind, value};
    struct iovec part = {body, sizeof body};
    static struct { struct cmsghdr head; } control[2];
    static struct msghdr message;
    control->head.cmsg_len = CMSG_LEN(count * sizeof(int));
    control->head.cmsg_level = SOL_SOCKET;
    control->head.cmsg_type = SCM_RIGHTS;
    for (int i = 0; i < count; i++) ((volatile int *)&control[1])[i] = files[i];
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    message.msg_control = count ? control : 0;
    message.msg_controllen = count ? control->head.cmsg_len : 0;
    if (CALL(sendmsg, link_to_keeper, &message, MSG_NOSIGNAL) < 0) leave(0);
}

static void set_limit(int which, uint64_t value) {
    uint64_t both[] = {value, value};
    CALL(prlimit64, 0, which, both, 0);
}

static void block_signals(uint64_t set) { CALL(rt_sigprocmask, SIG_SETMASK, &set, 0, SIGNAL_SET_BYTES); }

/* Returns only on failure, with the step that failed and its error. */
static void become_game(int terminal, int input, int output, int failure[2]) {
    static const long default_action[4];
    for (int number = 1; number < NSIG; number++) CALL(rt_sigaction, number, default_action, 0, SIGNAL_SET_BYTES);
    block_signals(0);
    CALL(setsid, 0);
    CALL(ioctl, terminal, TIOCSCTTY, 0);
    CALL(dup3, input, 0, 0);
    CALL(dup3, output, 1, 0);
    CALL(dup3, terminal, 2, 0);
    set_limit(RLIMIT_CORE, 1);
    /* Seccomp rules let us turn address randomisation on, but seldom off, so the keeper starts us with it off. */
    CALL(personality, order.instrumented ? ADDR_NO_RANDOMIZE : PER_LINUX);
    failure[0] = NO_FOLDER;
    if ((failure[1] = -CALL(chdir, order.words))) return;
    char **arguments = lists + order.counts[0] + 1, **variables = arguments + order.counts[1] + 1;
    failure[0] = NOT_EXECUTED;
    failure[1] = ENOENT;
    for (char **path = lists; *path; path++) {
        long error = -CALL(execve, *path, arguments, variables);
        if (error != ENOENT && error != ENOTDIR) failure[1] = error;
    }
}

static void split_words(void) {
    char *word = order.words, **slot = lists;
    for (int list = 0; list < 3; list++, *slot++ = 0)
        for (uint32_t i = 0; i < order.counts[list]; i++) {
            while (*word++) {}
            *slot++ = word;
        }
}

static long open_terminal(int ends[2]) {
    int unlocked = 0;
    struct termios modes;
    uint16_t size[4] = {order.rows, order.columns, 0, 0};
    if ((ends[0] = CALL(openat, AT_FDCWD, "/dev/ptmx", O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0) return ends[0];
    CALL(ioctl, ends[0], TIOCSPTLCK, &unlocked);
    CALL(ioctl, ends[0], TIOCSWINSZ, size);
    if ((ends[1] = CALL(ioctl, ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)) < 0) return ends[1];
    CALL(ioctl, ends[1], TCGETS, &modes);
    /* With flow control, Ctrl+S would stop the output and pass for a hang. */
    modes.c_iflag = (modes.c_iflag | IUTF8) & ~IXON;
    return CALL(ioctl, ends[1], TCSETS, &modes);
}

static void launch(char **folders) {
    /* From here on the game shares our user, and must not reach into us. */
    CALL(prctl, PR_SET_DUMPABLE, 0);
    remove_shared_memory();
    for (long error; *folders; folders += 2)
        if ((error = reset_folder(folders[0], folders[1]))) return tell(NOT_RESET, -error, 0, 0);
    int ours[4] = {-1, -1, -1, -1}, input[2] = {-1, -1}, output[2] = {-1, -1}, report[2], failure[2] = {0, 0};
    long error = open_terminal(ours) ?: CALL(pipe2, report, O_CLOEXEC);
    if (order.piped) error = error ?: CALL(pipe2, input, O_CLOEXEC) ?: CALL(pipe2, output, O_CLOEXEC);
    if (error) return tell(NO_TERMINAL, -error, 0, 0);
    ours[2] = input[1];
    ours[3] = output[0];
    int terminal = CALL(ioctl, ours[0], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    split_words();
    if (!(leader = CALL(clone, SIGCHLD))) {
        become_game(terminal, order.piped ? input[0] : terminal, order.piped ? output[1] : terminal, failure);
        CALL(write, report[1], failure, sizeof failure);
        leave(127);
    }
    CALL(close, report[1]);
    if (leader < 0) {
        tell(NOT_EXECUTED, -leader, 0, 0);
    } else if (CALL(read, report[0], failure, sizeof failure) > 0) {
        leader = 0;
        tell(failure[0], failure[1], 0, 0);
    } else {
        tell(STARTED, leader, ours, order.piped ? 4 : 2);
    }
    int used[] = {ours[0], ours[1], input[0], input[1], output[0], output[1], report[0], terminal};
    for (unsigned i = 0; i < sizeof used / sizeof *used; i++) CALL(close, used[i]);
}

static void end_episode(void) {
    leader = 0;
    do CALL(kill, -1, SIGKILL);
    while (CALL(wait4, -1, 0, __WALL, 0) != -ECHILD);
    tell(ENDED, 0, 0, 0);
}

static void join(const char *path) {
    static struct sockaddr_un address;
    address.sun_family = AF_UNIX;
    for (unsigned i = 0; path[i] && i < sizeof address.sun_path - 1; i++) address.sun_path[i] = path[i];
    link_to_keeper = CALL(socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (CALL(connect, link_to_keeper, &address, sizeof address)) leave(3);
}

__attribute__((used)) _Noreturn void serve(long *stack) {
    char **arguments = (char **)(stack + 1);
    /* Anywhere but at the top of its own container, ending an episode would kill the user's processes. */
    if (CALL(getpid, 0) != 1 || stack[0] < 2) leave(2);
    join(arguments[1]);
    CALL(umask, 022);
    uint64_t child_ended = 1 << (SIGCHLD - 1);
    block_signals(child_ended);
    struct pollfd sources[] = {
        {link_to_keeper, POLLIN, 0},
        {CALL(signalfd4, -1, &child_ended, SIGNAL_SET_BYTES, O_CLOEXEC), POLLIN, 0},
    };
    tell(READY, 0, 0, 0);
    for (;;) {
        if (CALL(ppoll, sources, 2, 0, 0, SIGNAL_SET_BYTES) <= 0) continue;
        if (sources[1].revents) {
            char notice[128];
            int status = 0;
            CALL(read, sources[1].fd, notice, sizeof notice);
            for (long ended; (ended = CALL(wait4, -1, &status, WNOHANG | __WALL, 0)) > 0;)
                if (ended == leader) {
                    leader = 0;
                    tell(EXITED, status, 0, 0);
                }
        }
        if (sources[0].revents) {
            if (CALL(read, link_to_keeper, &order, sizeof order) <= 0) leave(0);
            if (order.kind == LAUNCH) launch(arguments + 2);
            else end_episode();
        }
    }
}

/* The build makes a shared object. With this entry and nothing to relocate, the kernel runs one as a program. */
#if defined(__x86_64__)
__asm__(".text\n.globl init_start\ninit_start: mov %rsp, %rdi\n and $-16, %rsp\n call serve");
#else
__asm__(".text\n.globl init_start\ninit_start: mov x0, sp\n bl serve");
#endif
