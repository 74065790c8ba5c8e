/* The agent for a game on SDL. SDL calls all of its functions through one table, and SDL_DYNAMIC_API lets us fill that.
 *
 * It is built without SDL's headers, so the few types that it needs are declared here. */
#pragma once
#include "../../process/preload/shared_page.h"
#include "slots.h"

#include <stdio.h>

#define FRAME (SECOND / 60)

struct rect {
    int x, y, w, h;
};

struct box {
    float x, y, w, h;
};

struct surface {
    uint32_t flags;
    void *format;
    int w, h, pitch;
    void *pixels;
};

/* SDL 2's. */
enum { WINDOW = 0x200, KEY_DOWN = 0x300, KEY_UP, TEXT = 0x303, MOTION = 0x400, BUTTON_DOWN, BUTTON_UP, WHEEL };
struct event {
    uint32_t type, time, window;
    union {
        struct {
            uint8_t is_down, repeats, spare[2];
            int32_t scancode, code;
            uint16_t modifiers;
        } key;
        struct {
            uint32_t device, buttons;
            int32_t x, y, by_x, by_y;
        } motion;
        struct {
            uint32_t device;
            uint8_t number, is_down, clicks, spare;
            int32_t x, y;
        } button;
        struct {
            uint32_t device;
            int32_t x, y, direction;
            float exact_x, exact_y;
        } wheel;
        uint8_t change;
        char text[44];
    };
};

/* sdl.c. HOOK defines the function that takes a slot's place. */
struct hook {
    long slot;
    void *function;
};
extern void *sdl[SLOTS], *sdl3[SLOTS3];
#define HOOK_IN(list, slot, type, ours, ...) \
    static type ours(__VA_ARGS__); \
    __attribute__((section(list), used, aligned(16))) static struct hook hook_##ours = {slot, ours}; \
    static type ours(__VA_ARGS__)
#define HOOK(type, name, ...) HOOK_IN("hooks", SLOT_##name, type, our_##name, __VA_ARGS__)
#define HOOK3(type, name, ...) HOOK_IN("hooks3", SLOT3_##name, type, our3_##name, __VA_ARGS__)
#define ORIGINAL3(name) ((__typeof__(&our3_##name))sdl3[SLOT3_##name])
#define SDL3(type, name, ...) ((type(*)())sdl3[SLOT3_##name])(__VA_ARGS__)
#define ORIGINAL(name) ((__typeof__(&our_##name))sdl[SLOT_##name])
#define SDL(type, name, ...) ((type(*)())sdl[SLOT_##name])(__VA_ARGS__)
#define UNUSED __attribute__((unused))

/* For a function that we stand in for by name: the one that its caller would have got, wherever that was loaded. */
void *original_for(const char *name, void *caller);
#define NEXT(name) \
    ({ \
        static void *next; \
        if (!next) next = original_for(#name, __builtin_return_address(0)); \
        (__typeof__(&name))next; \
    })

/* link.c */
bool is_linked(void);
void open_link(void);
void notify(const char *method);
void send_frame(void);
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_text(const char *text);
void serve(void);

/* steps.c */
enum host_call { HOST_LOOKS, HOST_GOES_ON };
extern void (*host)(enum host_call);
extern int playtroupe_is_closing;
extern bool is_drawing;
extern bool is_hosted;
extern int64_t playtroupe_frames;
#define frames playtroupe_frames
void begin_step(char *orders);
void pass_time(int64_t duration);
void note_poll(void);
void note_present(bool is_whole);
void note_spin(void);
bool is_watched(void);
void wait_for_an_event(void);

/* events.c */
extern bool is_pointer_locked;
void deliver(const char *order);
void announce_window(void);
int modifiers(void);
const uint8_t *keyboard(int *count);
uint32_t mouse(bool is_relative, int *x, int *y);
bool next_event(int (*take_one)(void *), void *event, int milliseconds);

/* windows.c */
extern void *window, *renderer;
extern bool has_gl, has_vsync;
void before_a_window(void);

/* drawing.c */
struct picture {
    int w, h, pitch;
    const uint8_t *pixels; /* blue, green, red and a spare byte */
};
struct picture picture(void);
struct picture window_picture(void);
extern int gl_contexts;
void begin_drawing(void);
bool is_skipped(void *within);
void present(bool is_whole);
void present_gl(void *within);

/* sdl3.c */
extern bool is_sdl3;
void share_sdl3(void);
void push_to_sdl3(const struct event *event);
struct picture picture_of_sdl3(void);

/* texts.c. An owner is a texture, or the pixels of a surface. */
static inline const void *owner_of(const struct surface *surface) { return surface->pixels ?: surface; }
enum cover { SHOWS_THROUGH, COVERS };
void forget(const void *owner);
void forget_earlier_frames(const void *owner);
void note_cover(const void *owner, struct box place, enum cover cover);
void note_copy(const void *from, struct box part, const void *to, struct box place, enum cover cover);
void keep_texts(void);
void say_texts(void);

/* sound.c, timers.c, languages.c */
void run_timers(void);
void end_timers(void);
void play_sound(void);
void join_python(void);
