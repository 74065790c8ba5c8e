/* Fills SDL's table of functions: with its own, and then with our hooks. */
#include "agent.h"

void *sdl[SLOTS];
extern struct hook __start_hooks[], __stop_hooks[], __start_hooks3[], __stop_hooks3[];

static void *in_the_object_of(void *address, const char *name) {
    Dl_info place;
    void *object = dladdr(address, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return object ? dlsym(object, name) : NULL;
}

void *original_for(const char *name, void *caller) {
    void *found = dlsym(RTLD_NEXT, name);
    return found ? found : in_the_object_of(caller, name);
}

static void hook(void **table, size_t count, struct hook *each, struct hook *end) {
    for (; each < end && time_is_virtual(); each++)
        if ((size_t)each->slot < count) table[each->slot] = each->function;
}

EXPORT int SDL_DYNAPI_entry(uint32_t version, void **table, uint32_t size) {
    bool is_second = version == 1;
    __typeof__(&SDL_DYNAPI_entry) fill = in_the_object_of(table, "SDL_DYNAPI_entry");
    /* A program with SDL built into it plays on the system's. */
    if (!fill || fill == dlsym(RTLD_DEFAULT, "SDL_DYNAPI_entry")) {
        void *system = dlopen(is_second ? "libSDL2-2.0.so.0" : "libSDL3.so.0", RTLD_LAZY);
        fill = system ? dlsym(system, "SDL_DYNAPI_entry") : NULL;
    }
    if (!fill || fill(version, table, size) < 0) return -1;
    size_t count = size / sizeof *table;
    bool only_looks = getenv("PLAYTROUPE_LOOKS_FOR_A_WINDOW");
    /* A second copy of one SDL is left as it is. */
    if (is_second && !sdl[SLOT_Init]) {
        memcpy(sdl, table, sizeof *table * (count < SLOTS ? count : SLOTS));
        hook(table, count, __start_hooks, __stop_hooks);
        if (only_looks) table[SLOT_CreateWindow] = table[SLOT_CreateWindowAndRenderer] = before_a_window;
    } else if (!is_second && !sdl3[SLOT3_Init] && count >= SLOTS3) {
        memcpy(sdl3, table, sizeof sdl3);
        /* Newer systems build their SDL 2 on SDL 3. */
        if (sdl[SLOT_Init] || dlopen("libSDL2-2.0.so.0", RTLD_LAZY | RTLD_NOLOAD)) return 0;
        share_sdl3();
        hook(table, count, __start_hooks3, __stop_hooks3);
        if (only_looks) table[SLOT3_CreateWindow] = table[SLOT3_CreateWindowAndRenderer] = before_a_window;
        if (only_looks) table[SLOT3_CreateWindowWithProperties] = before_a_window;
    }
    return 0;
}

HOOK(int, InitSubSystem, uint32_t parts) {
    join_python();
    return ORIGINAL(InitSubSystem)(parts);
}

HOOK(int, Init, uint32_t parts) { return our_InitSubSystem(parts); }
