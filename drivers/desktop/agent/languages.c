/* Starts our scripts inside a pygame or LÖVE game. They lie in the folder that PLAYTROUPE_LENT names. */
#include "agent.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define FOUND(type, name) ((type(*)())dlsym(RTLD_DEFAULT, #name))

void join_python(void) {
    static bool has_tried;
    const char *folder = getenv("PLAYTROUPE_LENT");
    if (has_tried || !folder || !FOUND(int, PyRun_SimpleString) || !FOUND(int, Py_IsInitialized)()) return;
    has_tried = true;
    char code[PATH_MAX + 200];
    snprintf(code, sizeof code,
             "with open(r'''%s/in_pygame.py''', 'rb') as _playtroupe_file:\n"
             "    exec(compile(_playtroupe_file.read(), '<frozen playtroupe>', 'exec'), {'__name__': '_playtroupe_pygame'})\n"
             "del _playtroupe_file",
             folder);
    int state = FOUND(int, PyGILState_Ensure)();
    FOUND(int, PyRun_SimpleString)(code);
    FOUND(void, PyGILState_Release)(state);
}

typedef int load_function(void *lua, const char *text, size_t size, const char *name, const char *mode);

static uint32_t checksum(const char *text, size_t size) {
    uint32_t sum = 1, sum_of_sums = 0;
    for (size_t i = 0; i < size; i++) {
        sum = (sum + (uint8_t)text[i]) % 65521;
        sum_of_sums = (sum_of_sums + sum) % 65521;
    }
    return sum_of_sums << 16 | sum;
}

/* A file's rewritten twin is named by its size and its Adler-32. One that does not load gives way to the original. */
static bool loads_twin(load_function *load, void *lua, const char *text, size_t size, const char *name) {
    static const char START[] = "if not ('').playtroupe then dofile(os.getenv('PLAYTROUPE_LENT') .. '/in_love.lua') end";
    const char *folder = getenv("PLAYTROUPE_LUA");
    if (!folder || !name || *name != '@') return false;
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%zu-%u", folder, size, checksum(text, size));
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    void *twin = fstat(file, &status) ? MAP_FAILED : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (twin == MAP_FAILED) return false;
    bool failed = load(lua, START, sizeof START - 1, "=playtroupe", NULL) || FOUND(int, lua_pcall)(lua, 0, 0, 0) ||
                  load(lua, twin, status.st_size, name, NULL);
    munmap(twin, status.st_size);
    if (failed) FOUND(void, lua_settop)(lua, -2);
    return !failed;
}

EXPORT int luaL_loadbufferx(void *lua, const char *text, size_t size, const char *name, const char *mode) {
    load_function *load = original_for("luaL_loadbufferx", __builtin_return_address(0));
    return loads_twin(load, lua, text, size, name) ? 0 : load(lua, text, size, name, mode);
}

EXPORT int luaL_loadbuffer(void *lua, const char *text, size_t size, const char *name) {
    load_function *load = original_for("luaL_loadbuffer", __builtin_return_address(0));
    return loads_twin(load, lua, text, size, name) ? 0 : load(lua, text, size, name, NULL);
}
