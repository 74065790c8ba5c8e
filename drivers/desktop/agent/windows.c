/* The window and the monitor. What SDL cannot do without a display succeeds, since an error would be a false crash. */
#include "agent.h"

enum { OPENGL = 0x2, WHOLE_DESKTOP = 0x1001, HAS_FOCUS = 0x604, SOFTWARE = 0x1, VSYNC = 0x4 };
enum { PIXEL_FORMAT = 0x16161804, REFRESH_RATE = 60, DOTS_AN_INCH = 96, X11 = 2 };

struct mode {
    uint32_t format;
    int w, h, rate;
    void *data;
};

void *window, *renderer;
bool has_gl, has_vsync;
static uint32_t full_screen;
static struct rect window_before;

static struct rect screen(void) {
    struct rect size = {0, 0, 1280, 800};
    const char *text = getenv("PLAYTROUPE_SCREEN");
    if (text) sscanf(text, "%dx%d", &size.w, &size.h);
    return size;
}

/* For a game that is only started to see whether it opens a window. `project/windows.py` reads this. */
static void tell(const char *words) { (void)!write(STDERR_FILENO, words, strlen(words)); }

static char *variable(const char *name) {
    size_t length = strlen(name);
    for (char **entry = environ; entry && *entry; entry++)
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=') return *entry + length + 1;
    return NULL;
}

EXPORT char *getenv(const char *name) {
    bool is_of_a_display = !strcmp(name, "DISPLAY") || !strcmp(name, "SDL_VIDEODRIVER");
    if (is_of_a_display && variable("PLAYTROUPE_LOOKS_FOR_A_WINDOW")) tell("[playtroupe: asks for a display]\n");
    return variable(name);
}

void before_a_window(void) {
    if (variable("PLAYTROUPE_LOOKS_FOR_A_WINDOW")) {
        tell("[playtroupe: opens a window]\n");
        _exit(0);
    }
    join_python();
    open_link();
}

HOOK(void *, CreateWindow, const char *title, int x, int y, int w, int h, uint32_t flags) {
    before_a_window();
    struct rect whole = screen();
    full_screen = flags & WHOLE_DESKTOP;
    if (full_screen == WHOLE_DESKTOP || !w || !h) w = whole.w, h = whole.h;
    /* Off screen, OpenGL's buffer keeps its first size. */
    bool is_larger = flags & OPENGL;
    void *made = ORIGINAL(CreateWindow)(title, x, y, is_larger && whole.w > w ? whole.w : w,
                                        is_larger && whole.h > h ? whole.h : h, flags & ~WHOLE_DESKTOP);
    if (!made) return NULL;
    SDL(void, SetWindowSize, made, w, h);
    window = made;
    has_gl = has_vsync = false;
    announce_window();
    return made;
}

HOOK(void, DestroyWindow, void *which) {
    if (which == window) window = NULL;
    ORIGINAL(DestroyWindow)(which);
}

HOOK(void, Quit, void) {
    window = renderer = NULL;
    end_timers();
    ORIGINAL(Quit)();
}

HOOK(void *, CreateRenderer, void *within, int driver UNUSED, uint32_t flags) {
    has_vsync = flags & VSYNC;
    return renderer = ORIGINAL(CreateRenderer)(within, -1, SOFTWARE);
}

HOOK(void, DestroyRenderer, void *which) {
    if (which == renderer) renderer = NULL;
    ORIGINAL(DestroyRenderer)(which);
}

HOOK(int, CreateWindowAndRenderer, int w, int h, uint32_t flags, void **its_window, void **its_renderer) {
    *its_window = our_CreateWindow("", 0, 0, w, h, flags);
    return (*its_renderer = our_CreateRenderer(*its_window, -1, 0)) ? 0 : -1;
}

HOOK(void *, GL_CreateContext, void *within) {
    void *context = ORIGINAL(GL_CreateContext)(within);
    int w, h;
    SDL(void, GetWindowSize, within, &w, &h);
    if (context) ((void (*)(int, int, int, int))SDL(void *, GL_GetProcAddress, "glViewport"))(0, 0, w, h);
    has_gl |= context != NULL;
    gl_contexts++;
    return context;
}

HOOK(int, GL_SetSwapInterval, int interval) {
    has_vsync = interval;
    return 0;
}

HOOK(int, GL_GetSwapInterval, void) { return has_vsync; }

HOOK(int, SetWindowFullscreen, void *which, uint32_t flags) {
    bool was_whole = full_screen == WHOLE_DESKTOP, is_whole = (flags & WHOLE_DESKTOP) == WHOLE_DESKTOP;
    if (is_whole && !was_whole) SDL(void, GetWindowSize, which, &window_before.w, &window_before.h);
    struct rect size = is_whole ? screen() : window_before;
    if (is_whole != was_whole && size.w) SDL(void, SetWindowSize, which, size.w, size.h);
    full_screen = flags & WHOLE_DESKTOP;
    return 0;
}

HOOK(uint32_t, GetWindowFlags, void *which) {
    return ORIGINAL(GetWindowFlags)(which) | (which == window ? full_screen | HAS_FOCUS : 0);
}

static const struct rect SMALLER_MODES[] = {{0, 0, 1280, 720}, {0, 0, 1024, 768}, {0, 0, 800, 600}, {0, 0, 640, 480}};

HOOK(int, GetNumDisplayModes, int display UNUSED) { return 1 + sizeof SMALLER_MODES / sizeof *SMALLER_MODES; }

HOOK(int, GetDisplayMode, int display, int number, struct mode *mode) {
    if (number < 0 || number >= our_GetNumDisplayModes(display)) return ORIGINAL(GetDisplayMode)(display, -1, mode);
    struct rect size = number ? SMALLER_MODES[number - 1] : screen();
    if (mode) *mode = (struct mode){PIXEL_FORMAT, size.w, size.h, REFRESH_RATE, NULL};
    return 0;
}

HOOK(int, GetDesktopDisplayMode, int display, struct mode *mode) { return our_GetDisplayMode(display, 0, mode); }
HOOK(int, GetCurrentDisplayMode, int display, struct mode *mode) { return our_GetDisplayMode(display, 0, mode); }

HOOK(struct mode *, GetClosestDisplayMode, int display UNUSED, const struct mode *wanted, struct mode *closest) {
    *closest = (struct mode){PIXEL_FORMAT, wanted->w, wanted->h, REFRESH_RATE, NULL};
    return closest;
}

HOOK(int, GetDisplayBounds, int display UNUSED, struct rect *bounds) {
    *bounds = screen();
    return 0;
}

HOOK(int, GetDisplayUsableBounds, int display, struct rect *bounds) { return our_GetDisplayBounds(display, bounds); }

HOOK(int, GetDisplayDPI, int display UNUSED, float *diagonal, float *across, float *down) {
    float *wanted[] = {diagonal, across, down};
    for (int i = 0; i < 3; i++)
        if (wanted[i]) *wanted[i] = DOTS_AN_INCH;
    return 0;
}

struct system_window {
    uint8_t version[4];
    int system;
    void *display, *window;
};

/* pygame only goes to full screen on a system that it knows. */
HOOK(int, GetWindowWMInfo, void *which, struct system_window *details) {
    if (ORIGINAL(GetWindowWMInfo)(which, details)) return true;
    if (!is_hosted) return false;
    details->system = X11;
    details->display = details->window = which;
    return true;
}

static char cursor;
HOOK(void *, CreateCursor, void) { return &cursor; }
HOOK(void *, CreateColorCursor, void) { return &cursor; }
HOOK(void *, CreateSystemCursor, void) { return &cursor; }
HOOK(void *, GetCursor, void) { return &cursor; }
HOOK(void *, GetDefaultCursor, void) { return &cursor; }
HOOK(void, SetCursor, void) {}
HOOK(void, FreeCursor, void) {}
HOOK(void, MinimizeWindow, void) {}
HOOK(int, SetWindowDisplayMode, void) { return 0; }
HOOK(int, SetWindowBrightness, void) { return 0; }
HOOK(int, SetWindowGammaRamp, void) { return 0; }
HOOK(int, SetWindowOpacity, void) { return 0; }
HOOK(int, SetWindowInputFocus, void) { return 0; }
HOOK(int, RenderSetVSync, void) { return 0; }
HOOK(int, CaptureMouse, void) { return 0; }
HOOK(int, OpenURL, void) { return 0; }

HOOK(int, ShowSimpleMessageBox, uint32_t flags UNUSED, const char *title, const char *message) {
    fprintf(stderr, "%s: %s\n", title ? title : "", message ? message : "");
    return 0;
}

struct message_box {
    uint32_t flags;
    void *window;
    const char *title, *message;
    int button_count;
    const struct {
        uint32_t flags;
        int id;
    } *first_button;
};

HOOK(int, ShowMessageBox, const struct message_box *box, int *pressed) {
    if (pressed) *pressed = box->button_count ? box->first_button->id : -1;
    return our_ShowSimpleMessageBox(0, box->title, box->message);
}
