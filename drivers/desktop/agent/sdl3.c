/* The hooks for SDL 3, whose table, events and results differ. Its sound plays in its own thread, on the game's clock. */
#include "agent.h"

enum { FULL_SCREEN = 0x1, HAS_FOCUS = 0x600, PEEK = 1, GET = 2 };
enum { SHOWN = 0x202, EXPOSED = 0x204, ENTERED = 0x20c, FOCUSED = 0x20e, LAST_OF_A_WINDOW = 0x2ff };

struct event3 {
    uint32_t type, spare;
    uint64_t time;
    uint32_t window, device;
    union {
        struct {
            int32_t scancode, code;
            uint16_t modifiers, raw;
            bool is_down;
        } key;
        struct {
            uint32_t buttons;
            float x, y, by_x, by_y;
        } motion;
        struct {
            uint8_t number, is_down, clicks;
            float x, y;
        } button;
        struct {
            float x, y;
            int32_t direction;
            float at_x, at_y;
            int32_t whole_x, whole_y;
        } wheel;
        const char *text;
        char room[104];
    };
};

struct surface3 {
    uint32_t flags, format;
    int w, h, pitch;
    void *pixels;
};

void *sdl3[SLOTS3];
bool is_sdl3;

/* The rest of the agent calls these by SDL 2's numbers. */
void share_sdl3(void) {
    is_sdl3 = true;
#define SHARE(name) sdl[SLOT_##name] = sdl3[SLOT3_##name]
    SHARE(Init);
    SHARE(GetRenderTarget);
    SHARE(GetScancodeFromKey);
    SHARE(GetWindowSize);
    SHARE(GL_GetCurrentContext);
    SHARE(GL_GetProcAddress);
}

struct picture picture_of_sdl3(void) {
    struct surface3 *surface = SDL3(struct surface3 *, GetWindowSurface, window);
    return surface ? (struct picture){surface->w, surface->h, surface->pitch, surface->pixels} : (struct picture){0};
}

static void push(struct event3 event) {
    event.window = window ? SDL3(uint32_t, GetWindowID, window) : 0;
    SDL3(bool, PushEvent, &event);
}

void push_to_sdl3(const struct event *old) {
    static char texts[256][8]; /* an event only points to its text */
    static uint8_t next_text;
    struct event3 event = {.type = old->type};
    switch (old->type) {
    case KEY_DOWN:
    case KEY_UP:
        event.key = (__typeof__(event.key)){old->key.scancode, old->key.code, old->key.modifiers, 0, old->key.is_down};
        break;
    case TEXT:
        if (!window || !SDL3(bool, TextInputActive, window)) return;
        event.text = memcpy(texts[next_text++], old->text, sizeof *texts);
        break;
    case MOTION:
        event.motion = (__typeof__(event.motion)){old->motion.buttons, old->motion.x, old->motion.y, old->motion.by_x, old->motion.by_y};
        break;
    case WHEEL: event.wheel = (__typeof__(event.wheel)){.y = old->wheel.y, .whole_y = old->wheel.y}; break;
    default: event.button = (__typeof__(event.button)){old->button.number, old->button.is_down, 1, old->button.x, old->button.y};
    }
    push(event);
}

static void *opened(void *made) {
    if (!made) return NULL;
    window = made;
    has_gl = has_vsync = false;
    SDL3(void, FlushEvents, SHOWN, LAST_OF_A_WINDOW);
    static const uint32_t CHANGES[] = {SHOWN, EXPOSED, ENTERED, FOCUSED};
    for (size_t i = 0; i < sizeof CHANGES / sizeof *CHANGES; i++) push((struct event3){.type = CHANGES[i]});
    return made;
}

HOOK3(void *, CreateWindow, const char *title, int w, int h, uint64_t flags) {
    before_a_window();
    return opened(ORIGINAL3(CreateWindow)(title, w, h, flags & ~(uint64_t)FULL_SCREEN));
}

HOOK3(void *, CreateWindowWithProperties, uint32_t properties) {
    before_a_window();
    return opened(ORIGINAL3(CreateWindowWithProperties)(properties));
}

HOOK3(void *, CreateRenderer, void *within) { return renderer = SDL3(void *, CreateRenderer, within, "software"); }

HOOK3(void *, CreateRendererWithProperties, uint32_t properties) {
    SDL3(bool, SetStringProperty, properties, "SDL.renderer.create.name", "software");
    SDL3(bool, ClearProperty, properties, "SDL.renderer.create.present_vsync");
    return renderer = ORIGINAL3(CreateRendererWithProperties)(properties);
}

HOOK3(bool, CreateWindowAndRenderer, const char *title, int w, int h, uint64_t flags, void **its_window, void **its_renderer) {
    *its_window = our3_CreateWindow(title, w, h, flags);
    return (*its_renderer = our3_CreateRenderer(*its_window)) != NULL;
}

HOOK3(void, DestroyWindow, void *which) {
    if (which == window) window = renderer = NULL;
    ORIGINAL3(DestroyWindow)(which);
}

HOOK3(void, Quit, void) {
    window = renderer = NULL;
    ORIGINAL3(Quit)();
}

HOOK3(void *, GL_CreateContext, void *within) {
    has_gl = true;
    gl_contexts++;
    return ORIGINAL3(GL_CreateContext)(within);
}

HOOK3(bool, SetRenderVSync, void *within UNUSED, int interval) {
    has_vsync = interval;
    return true;
}

HOOK3(bool, GL_SetSwapInterval, int interval) {
    has_vsync = interval;
    return true;
}

HOOK3(bool, SetWindowFullscreen, void) { return true; }
HOOK3(bool, SetWindowRelativeMouseMode, void *within UNUSED, bool is_on) {
    is_pointer_locked = is_on;
    return true;
}

HOOK3(uint64_t, GetWindowFlags, void *which) { return ORIGINAL3(GetWindowFlags)(which) | HAS_FOCUS; }
HOOK3(void *, GetKeyboardFocus, void) { return window; }
HOOK3(void *, GetMouseFocus, void) { return window; }
HOOK3(uint16_t, GetModState, void) { return modifiers(); }
HOOK3(const uint8_t *, GetKeyboardState, int *count) { return keyboard(count); }

static uint32_t mouse_in_floats(bool is_relative, float *x, float *y) {
    int whole[2];
    uint32_t buttons = mouse(is_relative, &whole[0], &whole[1]);
    if (x) *x = whole[0];
    if (y) *y = whole[1];
    return buttons;
}

HOOK3(uint32_t, GetMouseState, float *x, float *y) { return mouse_in_floats(false, x, y); }
HOOK3(uint32_t, GetRelativeMouseState, float *x, float *y) { return mouse_in_floats(true, x, y); }

static int take(void *event) {
    struct event3 spare;
    return SDL3(int, PeepEvents, event ? event : &spare, 1, event ? GET : PEEK, 0, 0xffff) > 0;
}

HOOK3(void, PumpEvents, void) { note_poll(); }
HOOK3(bool, PollEvent, void *event) { return next_event(take, event, 0); }
HOOK3(bool, WaitEvent, void *event) { return next_event(take, event, -1); }
HOOK3(bool, WaitEventTimeout, void *event, int milliseconds) { return next_event(take, event, milliseconds); }

HOOK3(bool, RenderTexture, void *within, void *texture, const struct box *part, const struct box *place) {
    return (texture && is_skipped(within)) || ORIGINAL3(RenderTexture)(within, texture, part, place);
}

HOOK3(bool, RenderClear, void *within) { return is_skipped(within) || ORIGINAL3(RenderClear)(within); }

HOOK3(bool, RenderPresent, void *within) {
    ORIGINAL3(RenderPresent)(within);
    present(true);
    return true;
}

HOOK3(bool, UpdateWindowSurface, void) {
    present(true);
    return true;
}

HOOK3(bool, UpdateWindowSurfaceRects, void) {
    present(false);
    return true;
}

HOOK3(bool, GL_SwapWindow, void *within) {
    present_gl(within);
    return true;
}
