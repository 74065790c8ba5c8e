/* The keyboard and the mouse. SDL's own never change, so the driver's orders go on its queue, and we keep their state. */
#include "agent.h"

enum { SHOWN = 1, EXPOSED = 3, ENTERED = 10, FOCUSED = 12, PEEK = 1, GET = 2 };
enum { SCANCODES = 512, CTRL = 224, SHIFT, ALT };

bool is_pointer_locked;
static uint8_t keys[SCANCODES];
static uint32_t buttons;
static int pointer[2], moved[2];

static void push(struct event event) {
    /* An SDL 2 that is built on SDL 3 crashes on an event with text. */
    if (is_sdl3 || (event.type == TEXT && sdl3[SLOT3_Init])) return push_to_sdl3(&event);
    event.window = window ? SDL(uint32_t, GetWindowID, window) : 0;
    SDL(int, PushEvent, &event);
}

void announce_window(void) {
    static const uint8_t CHANGES[] = {SHOWN, EXPOSED, ENTERED, FOCUSED};
    SDL(void, FlushEvent, WINDOW);
    for (size_t i = 0; i < sizeof CHANGES; i++) push((struct event){WINDOW, .change = CHANGES[i]});
}

int modifiers(void) { return keys[SHIFT] * 0x1 | keys[CTRL] * 0x40 | keys[ALT] * 0x100; }

static void press_key(int code, bool is_down) {
    int scancode = SDL(int, GetScancodeFromKey, code, NULL);
    keys[scancode] = is_down && scancode;
    push((struct event){is_down ? KEY_DOWN : KEY_UP, .key = {is_down, 0, {0}, scancode, code, modifiers()}});
}

static void type_letter(wchar_t letter) {
    struct event event = {.type = TEXT};
    int length = letter < 0x80 ? 1 : letter < 0x800 ? 2 : letter < 0x10000 ? 3 : 4;
    for (int at = length - 1; at > 0; at--, letter >>= 6) event.text[at] = 0x80 | (letter & 0x3f);
    event.text[0] = length == 1 ? letter : 0xf00 >> length | letter;
    if (is_sdl3 || SDL(int, IsTextInputActive)) push(event);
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

static int take(void *event) {
    struct event spare[2];
    return SDL(int, PeepEvents, event ? event : spare, 1, event ? GET : PEEK, 0, 0xffff) > 0;
}

bool next_event(int (*take_one)(void *), void *event, int milliseconds) {
    int64_t until = milliseconds < 0 ? NEVER : shared_page()->now + milliseconds * MILLISECOND;
    if (take_one(event)) return true;
    for (note_poll(); !take_one(event); wait_for_an_event())
        if (shared_page()->now >= until) return false;
    return true;
}

HOOK(int, PollEvent, void *event) { return next_event(take, event, 0); }
HOOK(int, WaitEvent, void *event) { return next_event(take, event, -1); }
HOOK(int, WaitEventTimeout, void *event, int milliseconds) { return next_event(take, event, milliseconds); }

const uint8_t *keyboard(int *count) {
    if (count) *count = SCANCODES;
    return keys;
}

uint32_t mouse(bool is_relative, int *x, int *y) {
    if (x) *x = is_relative ? moved[0] : pointer[0];
    if (y) *y = is_relative ? moved[1] : pointer[1];
    if (is_relative) moved[0] = moved[1] = 0;
    return buttons;
}

HOOK(int, GetModState, void) { return modifiers(); }
HOOK(const uint8_t *, GetKeyboardState, int *count) { return keyboard(count); }
HOOK(uint32_t, GetMouseState, int *x, int *y) { return mouse(false, x, y); }
HOOK(uint32_t, GetGlobalMouseState, int *x, int *y) { return mouse(false, x, y); }
HOOK(uint32_t, GetRelativeMouseState, int *x, int *y) { return mouse(true, x, y); }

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
