/* Fills SDL's table of functions: with its own, and then with our hooks. */
#include "agent.h"

void *sdl[SLOTS];
extern struct hook __start_hooks[], __stop_hooks[];

static void *in_the_object_of(void *address, const char *name) {
    Dl_info place;
    void *object = dladdr(address, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return object ? dlsym(object, name) : NULL;
}

void *original_for(const char *name, void *caller) {
    void *found = dlsym(RTLD_NEXT, name);
    return found ? found : in_the_object_of(caller, name);
}

EXPORT int SDL_DYNAPI_entry(uint32_t version, void **table, uint32_t size) {
    __typeof__(&SDL_DYNAPI_entry) fill = in_the_object_of(table, "SDL_DYNAPI_entry");
    /* A program with SDL built into it plays on the system's. */
    if (!fill || fill == dlsym(RTLD_DEFAULT, "SDL_DYNAPI_entry")) {
        void *system = dlopen("libSDL2-2.0.so.0", RTLD_LAZY);
        fill = system ? dlsym(system, "SDL_DYNAPI_entry") : NULL;
    }
    if (!fill || fill(version, table, size) < 0) return -1;
    size_t count = size / sizeof *table;
    bool only_looks = getenv("PLAYTROUPE_LOOKS_FOR_A_WINDOW");
    if (version != 1 || !(time_is_virtual() || only_looks)) return 0;
    /* A second copy of SDL, such as a library's own, is left as it is. */
    if (sdl[SLOT_Init]) return 0;
    memcpy(sdl, table, sizeof *table * (count < SLOTS ? count : SLOTS));
    for (struct hook *hook = __start_hooks; hook < __stop_hooks; hook++)
        if ((size_t)hook->slot < count && (!only_looks || hook->slot == SLOT_CreateWindow)) table[hook->slot] = hook->function;
    return 0;
}

HOOK(int, InitSubSystem, uint32_t parts) {
    join_python();
    return ORIGINAL(InitSubSystem)(parts);
}

HOOK(int, Init, uint32_t parts) { return our_InitSubSystem(parts); }
