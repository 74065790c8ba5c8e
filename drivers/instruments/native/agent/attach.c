/* Joins the page: in a compiled game when it is loaded, and for Node's agent when that asks. */
#include "page.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct page *page;
uintptr_t program_base, program_start, program_end;

void *map_file(const char *path, bool shared, size_t *size) {
    struct stat status;
    int file = path ? open(path, (shared ? O_RDWR : O_RDONLY) | O_CLOEXEC) : -1;
    if (file < 0) return NULL;
    void *memory = MAP_FAILED;
    if (fstat(file, &status) == 0) {
        *size = status.st_size;
        memory = mmap(NULL, *size, PROT_READ | (shared ? PROT_WRITE : 0), MAP_SHARED, file, 0);
    }
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Not from the game's heap. The mapping has a file's name, so that memory.py does not take it for the game's. */
void *allocate(size_t size) {
    int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC), flags = MAP_PRIVATE | (zeros < 0 ? MAP_ANONYMOUS : 0);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, zeros, 0);
    if (zeros >= 0) close(zeros);
    return memory == MAP_FAILED ? NULL : memory;
}

static int find_code(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    program_base = object->dlpi_addr;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_X)) continue;
        if (!program_start) program_start = program_base + part->p_vaddr;
        program_end = program_base + part->p_vaddr + part->p_memsz;
    }
    return 1; /* The program itself comes first. */
}

__attribute__((constructor)) static void start(void) {
    int saved_errno = errno;
    size_t size;
    struct stat own;
    const struct program *program = map_file(getenv("PLAYTROUPE_PROGRAM"), false, &size);
    if (program && stat("/proc/self/exe", &own) == 0 && (uint64_t)own.st_size == program->size) {
        dl_iterate_phdr(find_code, NULL);
        if (getauxval(AT_ENTRY) == program_base + program->entry) page = map_file(getenv("PLAYTROUPE_SIGNALS"), true, &size);
        if (page && program->line_count) set_breakpoints(program);
    }
    errno = saved_errno;
}

/* Node's interface for addons is stable, and these two functions are all that we need of it. */
EXPORT void *napi_register_module_v1(void *env, void *exports) {
    int (*wrap)(void *, void *, size_t, void *, void *, void **) = dlsym(RTLD_DEFAULT, "napi_create_external_arraybuffer");
    int (*set)(void *, void *, const char *, void *) = dlsym(RTLD_DEFAULT, "napi_set_named_property");
    size_t size;
    void *buffer, *memory = map_file(getenv("PLAYTROUPE_SIGNALS"), true, &size);
    if (memory && wrap && set && wrap(env, memory, size, NULL, NULL, &buffer) == 0) set(env, exports, "page", buffer);
    return exports;
}
