/* Answers the driver's requests, which come through the relay as lines of JSON. Only their few fixed forms are read. */
#include "agent.h"

#include "../../relayed/parking/parking.h"

#include <pthread.h>
#include <stdarg.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { ROOM = 1 << 17, SAMPLES_ACROSS = 64, SAMPLES_DOWN = 48 };

static int link_file = -1;
/* None of it is on the game's heap, which must be the same whatever is asked. */
static char request[ROOM], reply[ROOM];
static size_t reply_length;

bool is_linked(void) { return link_file >= 0; }

void open_link(void) {
    const char *name = getenv("PLAYTROUPE_LINK");
    if (is_linked() || !name) return;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    strncpy(address.sun_path + 1, name, sizeof address.sun_path - 2);
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    shared_page()->is_stepping = 1;
    if (connect(file, (struct sockaddr *)&address, sizeof address.sun_family + 1 + strlen(name)) == 0) link_file = file;
}

static void send_all(const char *text, size_t length) {
    for (size_t sent = 0; sent < length;) {
        ssize_t count = send(link_file, text + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) _exit(0);
        sent += count > 0 ? count : 0;
    }
}

static void flush(void) {
    send_all(reply, reply_length);
    reply_length = 0;
}

static void say_letter(char letter) {
    if (reply_length == ROOM) flush();
    reply[reply_length++] = letter;
}

void say(const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *letter = text; *letter; letter++) say_letter(*letter);
}

/* Each byte goes as one character, since a game's text need not be UTF-8. */
void say_text(const char *text) {
    say_letter('"');
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        if (*letter < ' ' || *letter > '~' || *letter == '"' || *letter == '\\') say("\\u%04x", *letter);
        else say_letter(*letter);
    say_letter('"');
}

static void say_hex(uint8_t byte) {
    say_letter("0123456789abcdef"[byte >> 4]);
    say_letter("0123456789abcdef"[byte & 15]);
}

/* For the agents in Python and Lua, during a look. */
EXPORT void playtroupe_show(const char *json) {
    say("\"host\":");
    for (const char *letter = json; *letter; letter++) say_letter(*letter);
    say(",");
}

void notify(const char *method) {
    char line[64];
    if (is_linked()) send_all(line, snprintf(line, sizeof line, "{\"method\":\"%s\"}\n", method));
}

static void say_pixels(void) {
    struct picture shown = picture();
    say("{\"size\":[%d,%d],\"pixels\":\"", shown.w, shown.h);
    for (int y = 0; y < shown.h; y++)
        for (int x = 0; x < 4 * shown.w; x++)
            if (x % 4 != 3) say_hex(shown.pixels[y * shown.pitch + x]);
    say("\"}");
}

void send_frame(void) {
    say("{\"method\":\"frame\",\"params\":[%ld,", (long)(shared_page()->now / MILLISECOND));
    say_pixels();
    say("]}\n");
    flush();
}

static uint32_t hash_of(struct picture shown) {
    uint64_t hash = 0;
    for (int y = 0; y < shown.h; y += 2) {
        const uint32_t *row = (const uint32_t *)(shown.pixels + y * shown.pitch);
        uint64_t sum = 0, sum_of_sums = 0;
        for (int x = 0; x < shown.w; x++) sum_of_sums += sum += row[x] & 0xffffff;
        hash = mix(hash, sum_of_sums);
    }
    return hash | 1;
}

static void say_look(void) {
    struct picture shown = picture();
    say("{");
    if (host) host(HOST_LOOKS);
    say_texts();
    say("\"pid\":%ld,\"size\":[%d,%d],", RAW_SYSCALL(SYS_getpid), shown.w, shown.h);
    say("\"locked\":%d,\"picture\":%u,\"samples\":\"", is_pointer_locked, frames ? hash_of(shown) : 0);
    for (int down = 0; shown.w && down < SAMPLES_DOWN; down++)
        for (int across = 0; across < SAMPLES_ACROSS; across++) {
            int x = across * shown.w / SAMPLES_ACROSS, y = down * shown.h / SAMPLES_DOWN;
            const uint8_t *pixel = shown.pixels + y * shown.pitch + 4 * x;
            say_hex((pixel[0] + 2 * pixel[1] + pixel[2]) / 4);
        }
    say("\"}");
}

void thread_goes_on(int old_id) { go_on_waiting(old_id); }

/* SDL's and Mesa's threads block all signals, and could then not be stopped for a snapshot. */
EXPORT int pthread_sigmask(int how, const sigset_t *signals, sigset_t *old) {
    sigset_t allowed;
    if (signals) {
        allowed = *signals;
        sigdelset(&allowed, STOP_SIGNAL);
    }
    return REAL(pthread_sigmask)(how, signals ? &allowed : NULL, old);
}

static void answer_park(long id) {
    pid_t own = RAW_SYSCALL(SYS_getpid), parent = RAW_SYSCALL(SYS_getppid);
    long parked = own == RAW_SYSCALL(SYS_gettid) ? park() : -1;
    if (parked) {
        say("{\"id\":%ld,\"result\":{\"copy\":%ld,\"files\":null}}\n", id, parked);
        return;
    }
    take_over_identity(own, parent);
    say("{\"method\":\"resumed\",\"params\":%ld}\n", RAW_SYSCALL(SYS_getpid));
}

static void read_request(void) {
    for (size_t length = 0; !length || request[length - 1] != '\n';) {
        long count = RAW_SYSCALL(SYS_read, link_file, request + length, ROOM - 1 - length);
        if (count == 0 || (count < 0 && errno != EINTR)) _exit(0);
        length += count > 0 ? count : 0;
        request[length] = 0;
    }
}

/* Answers the step that has ended, if there is one, and then every request up to the next step. */
void serve(void) {
    static long step;
    static bool wants_a_look;
    int64_t clock_before = last_read;
    int saved_errno = errno;
    shared_page()->is_stepping = 0;
    for (long id = step;;) {
        if (id) {
            say("{\"id\":%ld,\"result\":", id);
            if (id != step && strstr(request, "\"screenshot\"")) say_pixels();
            else if (id != step || wants_a_look) say_look();
            else say("{}");
            say("}\n");
        }
        flush();
        read_request();
        id = atol(strstr(request, "\"id\":") + strlen("\"id\":"));
        char *orders = strstr(request, "\"orders\": \"");
        if (orders) {
            step = id;
            wants_a_look = strstr(request, "\"look\": true");
            begin_step(orders + strlen("\"orders\": \""));
            break;
        }
        if (strstr(request, "\"park\"")) {
            answer_park(id);
            id = 0;
        }
    }
    shared_page()->is_stepping = 1;
    if (host) host(HOST_GOES_ON);
    last_read = clock_before;
    errno = saved_errno;
}
