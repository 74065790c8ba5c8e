/* Writes records to the page's log, without the C library: a trap may come in the middle of it. */
#include "page.h"

enum { REMEMBERED = 1 << 13 };

bool is_new(uint32_t hash) {
    static uint32_t logged[REMEMBERED];
    if (logged[hash % REMEMBERED] == hash) return false;
    logged[hash % REMEMBERED] = hash;
    return true;
}

static char *append(char *end, const char *text, size_t length) {
    while (length--) *end++ = *text++;
    return end;
}

static char *append_word(char *end, const char *word) {
    while (*word) *end++ = *word++;
    return end;
}

static char *append_number(char *end, int64_t number) {
    char digits[20], *first = digits + sizeof digits;
    uint64_t left = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do *--first = '0' + left % 10;
    while (left /= 10);
    return append(append_word(end, number < 0 ? "-" : ""), first, digits + sizeof digits - first);
}

static void put(char *record, char *end) {
    *end++ = '\x1e';
    uint32_t at = page->log_length, length = end - record;
    if (at > LOG_BYTES - length) return;
    append((char *)page + page->log_at + at, record, length);
    page->log_length = at + length;
}

void log_texts(uintptr_t site, const char *ours, size_t our_length, const char *theirs, size_t length) {
    char record[2 * LONGEST_TEXT + 48], *end = append_number(append_word(record, "compared\x1f"), site);
    end = append(append_word(end, "\x1fs"), ours, our_length);
    put(record, append(append_word(end, "\x1fs"), theirs, length));
}

void log_numbers(uintptr_t site, int64_t ours, int64_t theirs) {
    char record[96], *end = append_number(append_word(record, "compared\x1f"), site);
    end = append_number(append_word(end, "\x1fn"), ours);
    put(record, append_number(append_word(end, "\x1fn"), theirs));
}

void log_parsed(uintptr_t site, const char *ours, size_t length) {
    char record[LONGEST_TEXT + 48], *end = append_number(append_word(record, "parsed\x1f"), site);
    put(record, append(append_word(end, "\x1fs"), ours, length));
}

void log_gap(uintptr_t site, int gap) {
    char record[64], *end = append_number(append_word(record, "near\x1f"), site);
    put(record, append_number(append_word(end, "\x1f"), gap));
}
