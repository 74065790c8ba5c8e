/* Logs the integers that the game compares its input with, and how near its other integers come to each other.
 *
 * The breakpoint is on the jump or `set` that follows a `cmp`, so the operands are known to be readable. We do that
 * instruction's work, and the breakpoint stays until the branch has used up its credit for the episode. */
#include "page.h"

#ifdef __x86_64__
/* What a trap costs. The credit is renewed when a smaller gap is logged, which can happen only so often. */
enum { CREDIT = 48, JUST_PARSED = 0, WITH_INPUT = 1, NEARER = 2, NO_NEARER = 12, SETTLED = 24 };
enum { CONSTANT, REGISTER, MEMORY, GLOBAL };
enum { BELOW = 2, EQUAL = 4, BELOW_OR_EQUAL = 6, LESS = 12, LESS_OR_EQUAL = 14, NEGATED = 1 };
enum { MOST_DIGITS = 18, EXACT_GAP = 8, BOTH_WAYS = 3 };

struct watch {
    uint32_t least_gap;
    uint8_t original, spent, outcomes;
};

static const struct branch *branches;
static size_t branch_count;
static struct watch *watches;

static bool holds(int condition, greg_t flags) {
    bool carry = flags & 1, zero = flags >> 6 & 1, less = (flags >> 7 ^ flags >> 11) & 1, result;
    switch (condition & ~NEGATED) {
    case BELOW: result = carry; break;
    case EQUAL: result = zero; break;
    case BELOW_OR_EQUAL: result = carry || zero; break;
    case LESS: result = less; break;
    default: result = less || zero;
    }
    return result != (condition & NEGATED);
}

static bool tests_equality(const struct branch *branch) { return (branch->condition & ~NEGATED) == EQUAL; }

static int64_t value_of(const struct branch *branch, const struct operand *operand, const greg_t *registers) {
    uint64_t value = operand->offset + (operand->kind == GLOBAL ? program_base : 0);
    if (operand->base >= 0) value += registers[operand->base];
    if (operand->index >= 0) value += (uint64_t)registers[operand->index] * operand->scale;
    if (operand->kind >= MEMORY) {
        const uint8_t *bytes = (const uint8_t *)value;
        value = 0;
        for (int i = branch->width; i--;) value = value << 8 | bytes[i];
    }
    int unused = 64 - 8 * branch->width;
    bool is_signed = tests_equality(branch) ? branch->width >= 4 : branch->condition >= LESS;
    return is_signed ? (int64_t)(value << unused) >> unused : (int64_t)(value << unused >> unused);
}

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static bool is_typed_number(int64_t value, size_t typed) {
    const char *input = page->input;
    for (size_t at = 0; at < typed; at++) {
        size_t first = at;
        uint64_t number = 0;
        while (at < typed && is_digit(input[at])) number = number * 10 + (input[at++] - '0');
        if (at == first || at - first > MOST_DIGITS) continue;
        if (value == (int64_t)number || (first && input[first - 1] == '-' && value == -(int64_t)number)) return true;
    }
    return false;
}

static bool is_visible(int64_t code) { return code > ' ' && code < 127; }

/* Returns whether `ours` is the input: a number in it, a key's code or its first letter. */
static bool log_if_input(const struct branch *branch, int64_t ours, int64_t theirs, size_t typed) {
    bool is_key = typed == 1 && ours == page->input[0];
    /* Zero is in too many places to be told from the input. */
    bool is_number = ours && is_typed_number(ours, typed);
    bool is_letter = is_visible(ours) && lower(ours) == lower(page->input[0]);
    if (!is_key && !is_number && !is_letter) return false;
    if (ours == theirs || !is_new(((uint32_t)branch->address * 16777619 ^ theirs) * 2 + is_number)) return true;
    if (is_number || (is_key && theirs > 0)) log_numbers(branch->address, ours, theirs);
    else if (is_visible(theirs) && tests_equality(branch))
        log_texts(branch->address, &(char){ours}, 1, &(char){theirs}, 1);
    return true;
}

static int coarse(uint32_t gap) { return gap <= EXACT_GAP ? (int)gap : 5 + 32 - __builtin_clz(gap); }

/* Returns whether they are nearer than before. */
static bool log_if_nearer(const struct branch *branch, struct watch *watch, int64_t one, int64_t other) {
    if (one != (int32_t)one || other != (int32_t)other) return false;
    uint32_t gap = one > other ? one - other : other - one, least = watch->least_gap;
    if (gap >= least) return false;
    watch->least_gap = gap;
    if (coarse(gap) < coarse(least)) {
        log_gap(branch->address, one < other ? -coarse(gap) : coarse(gap));
        watch->spent = 0;
    }
    return true;
}

/* Returns what the trap costs. */
static int look(const struct branch *branch, struct watch *watch, const greg_t *registers) {
    size_t typed = page->input_length < sizeof page->input ? page->input_length : 0;
    int64_t one = value_of(branch, &branch->one, registers), other = value_of(branch, &branch->other, registers);
    bool may_be_either = branch->other.kind != CONSTANT, is_recent = traps_after_number;
    traps_after_number -= is_recent;
    bool has_input = typed && (log_if_input(branch, one, other, typed) ||
                               (may_be_either && log_if_input(branch, other, one, typed)));
    if (is_recent && (one == latest_number || (may_be_either && other == latest_number))) return JUST_PARSED;
    if (has_input) return WITH_INPUT;
    bool ends_a_loop = branch->target < branch->address;
    if (ends_a_loop || watch->outcomes == BOTH_WAYS) return SETTLED;
    return log_if_nearer(branch, watch, one, other) ? NEARER : NO_NEARER;
}

bool take_branch(uint64_t place, greg_t *registers) {
    size_t low = 0, high = branch_count;
    while (high - low > 1) *(branches[(low + high) / 2].address <= place ? &low : &high) = (low + high) / 2;
    if (!branch_count || branches[low].address != place) return false;
    const struct branch *branch = &branches[low];
    struct watch *watch = &watches[low];
    bool taken = holds(branch->condition, registers[REG_EFL]);
    watch->outcomes |= 1 << taken;
    int cost = look(branch, watch, registers);
    if ((watch->spent += cost) >= CREDIT) *(uint8_t *)(program_base + place) = watch->original;
    if (branch->result >= 0) registers[branch->result] = (registers[branch->result] & ~0xff) | taken;
    registers[REG_RIP] = program_base + (taken ? branch->target : place + branch->length);
    return true;
}

void watch_branches(const struct branch *all, size_t count) {
    if (!count || !(watches = allocate(count * sizeof *watches))) return;
    branches = all, branch_count = count;
    for (size_t i = 0; i < count; i++) {
        uint8_t *code = (uint8_t *)(program_base + all[i].address);
        watches[i] = (struct watch){.original = *code, .least_gap = UINT32_MAX};
        *code = BREAKPOINT;
    }
}
#endif
