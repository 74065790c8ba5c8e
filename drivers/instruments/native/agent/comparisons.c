/* Logs what the game's own code compares its input with, through the C library. That needs no debug information. */
#include "page.h"

#include <string.h>
#include <strings.h>

/* Up to the end of its line. */
size_t length_of(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && length <= LONGEST_TEXT && (unsigned char)text[length] >= ' ') length++;
    return length;
}

/* Whether the text starts one of the input's words. Many games cut words short. */
bool is_input(const char *text, size_t length) {
    const char *input = page->input;
    size_t typed = page->input_length < sizeof page->input ? page->input_length : 0;
    for (size_t start = 0; length && start + length <= typed; start++) {
        if (start && input[start - 1] != ' ') continue;
        size_t same = 0;
        while (same < length && lower(input[start + same]) == lower(text[same])) same++;
        if (same == length) return true;
    }
    return false;
}

static void log_comparison(uintptr_t site, const char *ours, size_t our_length, const char *theirs, size_t length) {
    uint32_t hash = site + (our_length < page->input_length ? lower(page->input[0]) : 0);
    for (size_t i = 0; i < length; i++) hash = hash * 16777619 ^ theirs[i];
    if (length && length <= LONGEST_TEXT && is_new(hash)) log_texts(site, ours, our_length, theirs, length);
}

static inline bool is_the_game(void *caller) {
    return page && page->input_length && (uintptr_t)caller >= program_start && (uintptr_t)caller < program_end;
}

/* `whole` is how far each may be read, where `compared` is how much of it counts. */
static void look(void *caller, const char *one, const char *other, size_t compared, size_t whole) {
    if (!is_the_game(caller) || !compared) return;
    uintptr_t site = (uintptr_t)caller - program_base;
    size_t first = length_of(one, compared), second = length_of(other, compared);
    if (is_input(one, first)) log_comparison(site, one, first, other, length_of(other, whole));
    else if (is_input(other, second)) log_comparison(site, other, second, one, length_of(one, whole));
}

#define CALLER __builtin_return_address(0)

EXPORT int strcmp(const char *one, const char *other) {
    look(CALLER, one, other, SIZE_MAX, SIZE_MAX);
    return REAL(strcmp)(one, other);
}

EXPORT int strcasecmp(const char *one, const char *other) {
    look(CALLER, one, other, SIZE_MAX, SIZE_MAX);
    return REAL(strcasecmp)(one, other);
}

/* A table's word may have no end mark, so no more of it is read than the game reads. */
EXPORT int strncmp(const char *one, const char *other, size_t length) {
    look(CALLER, one, other, length, length);
    return REAL(strncmp)(one, other, length);
}

EXPORT int strncasecmp(const char *one, const char *other, size_t length) {
    look(CALLER, one, other, length, length);
    return REAL(strncasecmp)(one, other, length);
}

EXPORT int memcmp(const void *one, const void *other, size_t length) {
    look(CALLER, one, other, length, length);
    return REAL(memcmp)(one, other, length);
}

EXPORT int bcmp(const void *one, const void *other, size_t length) {
    look(CALLER, one, other, length, length);
    return REAL(memcmp)(one, other, length);
}

EXPORT char *strstr(const char *text, const char *part) {
    look(CALLER, text, part, SIZE_MAX, SIZE_MAX);
    return REAL(strstr)(text, part);
}

/* Games ask whether a key is among those that they take. */
EXPORT char *strchr(const char *keys, int key) {
    char pressed = key;
    if (is_the_game(CALLER) && page->input_length == 1 && is_input(&pressed, 1)) {
        for (size_t i = 0, count = length_of(keys, SIZE_MAX); i < count; i++)
            log_comparison((uintptr_t)CALLER - program_base, &pressed, 1, keys + i, 1);
    }
    return REAL(strchr)(keys, key);
}
