/* The keyboard and the mouse. SDL's own never change, so the driver's orders go on its queue, and we keep their state. */
#include "agent.h"

enum { WINDOW = 0x200, KEY_DOWN = 0x300, KEY_UP, TEXT = 0x303, MOTION = 0x400, BUTTON_DOWN, BUTTON_UP, WHEEL };
enum { SHOWN = 1, EXPOSED = 3, ENTERED = 10, FOCUSED = 12, PEEK = 1, GET = 2 };
enum { SCANCODES = 512, CTRL = 224, SHIFT, ALT };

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

bool is_pointer_locked;
static uint8_t keys[SCANCODES];
static uint32_t buttons;
static int pointer[2], moved[2];

static void push(struct event event) {
    event.window = window ? SDL(uint32_t, GetWindowID, window) : 0;
    SDL(int, PushEvent, &event);
}

void announce_window(void) {
    static const uint8_t CHANGES[] = {SHOWN, EXPOSED, ENTERED, FOCUSED};
    SDL(void, FlushEvent, WINDOW);
    for (size_t i = 0; i < sizeof CHANGES; i++) push((struct event){WINDOW, .change = CHANGES[i]});
}

HOOK(int, GetModState, void) { return keys[SHIFT] * 0x1 | keys[CTRL] * 0x40 | keys[ALT] * 0x100; }

static void press_key(int code, bool is_down) {
    int scancode = SDL(int, GetScancodeFromKey, code);
    keys[scancode] = is_down && scancode;
    push((struct event){is_down ? KEY_DOWN : KEY_UP, .key = {is_down, 0, {0}, scancode, code, our_GetModState()}});
}

static void type_letter(wchar_t letter) {
    struct event event = {.type = TEXT};
    int length = letter < 0x80 ? 1 : letter < 0x800 ? 2 : letter < 0x10000 ? 3 : 4;
    for (int at = length - 1; at > 0; at--, letter >>= 6) event.text[at] = 0x80 | (letter & 0x3f);
    event.text[0] = length == 1 ? letter : 0xf00 >> length | letter;
    if (SDL(int, IsTextInputActive)) push(event);
}

static void move(int by_x, int by_y, bool stays) {
    moved[0] += by_x;
    moved[1] += by_y;
    pointer[0] += stays ? 0 : by_x;
    pointer[1] += stays ? 0 : by_y;
    push((struct event){MOTION, .motion = {0, buttons, pointer[0], pointer[1], by_x, by_y}});
}

static void press_button(int number, bool is_down) {
    if (number <= 3) {
        buttons = (buttons & ~(1 << (number - 1))) | is_down << (number - 1);
        push((struct event){is_down ? BUTTON_DOWN : BUTTON_UP, .button = {0, number, is_down, 1, 0, pointer[0], pointer[1]}});
    } else if (is_down) {
        int up = number == 4 ? 1 : -1;
        push((struct event){WHEEL, .wheel = {.y = up, .exact_y = up}});
    }
}

/* A letter and two numbers, as `orders.py` writes them. */
void deliver(const char *order) {
    char *rest;
    int one = strtol(order + 1, &rest, 10), other = strtol(rest, NULL, 10);
    switch (*order) {
    case 'k': press_key(one, other); break;
    case 't': type_letter(one); break;
    case 'm': move(one - pointer[0], other - pointer[1], false); break;
    case 'r': move(one, other, is_pointer_locked); break;
    case 'b': press_button(one, other); break;
    }
}

HOOK(void, PumpEvents, void) { note_poll(); }

static int take(struct event *event) {
    struct event spare[2];
    return SDL(int, PeepEvents, event ? event : spare, 1, event ? GET : PEEK, 0, 0xffff) > 0;
}

HOOK(int, PollEvent, struct event *event) {
    if (take(event)) return 1;
    note_poll();
    return take(event);
}

HOOK(int, WaitEventTimeout, struct event *event, int milliseconds) {
    int64_t until = milliseconds < 0 ? NEVER : shared_page()->now + milliseconds * MILLISECOND;
    for (bool found = our_PollEvent(event); !found; found = take(event)) {
        if (shared_page()->now >= until) return 0;
        wait_for_an_event();
    }
    return 1;
}

HOOK(int, WaitEvent, struct event *event) { return our_WaitEventTimeout(event, -1); }

HOOK(const uint8_t *, GetKeyboardState, int *count) {
    if (count) *count = SCANCODES;
    return keys;
}

static uint32_t give(const int *pair, int *x, int *y) {
    if (x) *x = pair[0];
    if (y) *y = pair[1];
    return buttons;
}

HOOK(uint32_t, GetMouseState, int *x, int *y) { return give(pointer, x, y); }
HOOK(uint32_t, GetGlobalMouseState, int *x, int *y) { return give(pointer, x, y); }

HOOK(uint32_t, GetRelativeMouseState, int *x, int *y) {
    give(moved, x, y);
    moved[0] = moved[1] = 0;
    return buttons;
}

HOOK(void, WarpMouseInWindow, void *within UNUSED, int x, int y) {
    pointer[0] = x;
    pointer[1] = y;
}

HOOK(int, SetRelativeMouseMode, int is_on) {
    is_pointer_locked = is_on;
    return 0;
}

HOOK(int, GetRelativeMouseMode, void) { return is_pointer_locked; }
HOOK(void *, GetKeyboardFocus, void) { return window; }
HOOK(void *, GetMouseFocus, void) { return window; }
