/* Puts back all that a game can change in its container. No process of the game is alive meanwhile. */
#include "init.h"

#include <dirent.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>

enum { FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC, DEEPEST = 64 };

struct listing {
    long folder, size, at;
    _Alignas(8) char entries[2048];
};

static void begin_listing(struct listing *list, long folder) {
    list->folder = folder;
    list->size = list->at = 0;
    CALL(lseek, folder, 0, SEEK_SET);
}

static const char *next_name(struct listing *list) {
    for (;;) {
        if (list->at >= list->size) {
            list->size = CALL(getdents64, list->folder, list->entries, sizeof list->entries);
            list->at = 0;
            if (list->size <= 0) return 0;
        }
        struct dirent64 *entry = (struct dirent64 *)(list->entries + list->at);
        list->at += entry->d_reclen;
        const char *name = entry->d_name;
        if (name[0] != '.' || (name[1] && (name[1] != '.' || name[2]))) return name;
    }
}

/* A game can nest folders without end, so a deep one moves to the top, where the next pass finds it. */
static long lift(long folder, const char *name, long top) {
    static uint64_t lifted;
    char fresh[17];
    lifted++;
    for (int digit = 0; digit < 16; digit++) fresh[digit] = 'a' + (lifted >> 4 * digit & 15);
    fresh[16] = 0;
    return CALL(renameat2, folder, name, top, fresh, 0);
}

static long empty(long folder, long top, int depth) {
    struct listing list;
    for (bool found = true; found;) {
        found = false;
        begin_listing(&list, folder);
        for (const char *name; (name = next_name(&list));) {
            found = true;
            long error = CALL(unlinkat, folder, name, 0);
            if (error == -EISDIR) {
                CALL(fchmodat, folder, name, 0700);
                if (depth == DEEPEST) {
                    error = lift(folder, name, top);
                } else {
                    long inner = CALL(openat, folder, name, FOLDER);
                    error = inner < 0 ? inner : empty(inner, top, depth + 1);
                    CALL(close, inner);
                    error = error ?: CALL(unlinkat, folder, name, AT_REMOVEDIR);
                }
            }
            if (error && error != -ENOENT) return error;
        }
    }
    return 0;
}

static long fill(long from, long to);

static long copy_entry(long from, long to, const char *name) {
    static char target[4096];
    struct stat status;
    long error = CALL(newfstatat, from, name, &status, AT_SYMLINK_NOFOLLOW);
    if (error) return error;
    if (S_ISLNK(status.st_mode)) {
        long length = CALL(readlinkat, from, name, target, sizeof target - 1);
        if (length < 0) return length;
        target[length] = 0;
        return CALL(symlinkat, target, to, name);
    }
    bool is_folder = S_ISDIR(status.st_mode);
    if (!is_folder && !S_ISREG(status.st_mode)) return 0;
    if (is_folder) CALL(mkdirat, to, name, 0755);
    long source = CALL(openat, from, name, O_RDONLY | O_CLOEXEC);
    long copy = CALL(openat, to, name, is_folder ? FOLDER : O_WRONLY | O_CREAT, (status.st_mode & 0777) | 0600);
    if (source < 0 || copy < 0) error = source < 0 ? source : copy;
    else if (is_folder) error = fill(source, copy);
    else while ((error = CALL(sendfile, copy, source, 0, 1 << 30)) > 0) {}
    struct timespec times[] = {status.st_mtim, status.st_mtim};
    CALL(utimensat, copy, 0, times, 0);
    CALL(close, source);
    CALL(close, copy);
    return error;
}

static long fill(long from, long to) {
    struct listing list;
    long error = 0;
    begin_listing(&list, from);
    for (const char *name; !error && (name = next_name(&list));) error = copy_entry(from, to, name);
    return error;
}

long reset_folder(const char *path, const char *seed) {
    CALL(fchmodat, AT_FDCWD, path, 0755); /* It fails for the engine's own, which the game cannot change either. */
    long folder = CALL(openat, AT_FDCWD, path, FOLDER & ~O_NOFOLLOW);
    if (folder < 0) return *seed ? folder : 0;
    long error = empty(folder, folder, 0);
    if (!error && *seed) {
        long source = CALL(openat, AT_FDCWD, seed, FOLDER);
        error = source < 0 ? source : fill(source, folder);
        CALL(close, source);
    }
    CALL(close, folder);
    return error;
}

/* System V's segments, queues and semaphores outlive their processes. Each INFO gives the highest slot in use. */
void remove_shared_memory(void) {
    long info[64], id;
    for (long slot = CALL(shmctl, 0, IPC_INFO, info); slot >= 0; slot--)
        if ((id = CALL(shmctl, slot, SHM_STAT_ANY, info)) >= 0) CALL(shmctl, id, IPC_RMID, 0);
    for (long slot = CALL(msgctl, 0, IPC_INFO, info); slot >= 0; slot--)
        if ((id = CALL(msgctl, slot, MSG_STAT_ANY, info)) >= 0) CALL(msgctl, id, IPC_RMID, 0);
    for (long slot = CALL(semctl, 0, 0, IPC_INFO, info); slot >= 0; slot--)
        if ((id = CALL(semctl, slot, 0, SEM_STAT_ANY, info)) >= 0) CALL(semctl, id, 0, IPC_RMID, 0);
}
