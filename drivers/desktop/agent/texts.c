/* Follows each text that SDL_ttf makes through copies to the screen, and notes where small pictures are put there. */
#include "agent.h"

enum { MOST_TEXTS = 1024, LONGEST_TEXT = 160, MOST_THINGS = 48, SMALLEST_THING = 12, LARGEST_THING = 400 };
#define EVERYWHERE ((struct box){-1e4, -1e4, 3e4, 3e4})
#define MOST_OF_IT 0.6f

static struct text {
    const void *owner;
    struct box place;
    int64_t frame, covered_in;
    float covered;
    char words[LONGEST_TEXT];
} texts[MOST_TEXTS];
static int text_count;
static struct box things[MOST_THINGS];
static int64_t thing_count, things_frame;
static char lock;

/* Loaders draw in threads of their own. */
static void take_lock(void) {
    while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE)) RAW_SYSCALL(SYS_sched_yield);
}

static void release_lock(void) { __atomic_clear(&lock, __ATOMIC_RELEASE); }

static float overlap(float start, float length, float other_start, float other_length) {
    float first = start > other_start ? start : other_start;
    float last = start + length < other_start + other_length ? start + length : other_start + other_length;
    return last > first ? last - first : 0;
}

static float shared_area(struct box one, struct box other) {
    return overlap(one.x, one.w, other.x, other.w) * overlap(one.y, one.h, other.y, other.h);
}

/* A picture with clear parts may be a new background, or only a tint. So it hides only what earlier frames drew.
 * What one frame covers adds up, since a background may come in tiles. */
void note_cover(const void *owner, struct box place, enum cover cover) {
    take_lock();
    for (struct text *each = texts + text_count - 1; each >= texts; each--) {
        if (each->owner != owner || (cover == SHOWS_THROUGH && each->frame == frames)) continue;
        each->covered = shared_area(each->place, place) + (each->covered_in == frames ? each->covered : 0);
        each->covered_in = frames;
        if (each->covered >= MOST_OF_IT * each->place.w * each->place.h) *each = texts[--text_count];
    }
    release_lock();
}

void forget(const void *owner) { note_cover(owner, EVERYWHERE, COVERS); }

/* A renderer's screen is drawn anew for each frame. */
void forget_earlier_frames(const void *owner) { note_cover(owner, EVERYWHERE, SHOWS_THROUGH); }

static const void *screen(void) { return renderer ?: (const void *)window_picture().pixels; }

static void note_thing(struct box place) {
    if (things_frame != frames) thing_count = 0;
    things_frame = frames;
    if (place.w >= SMALLEST_THING && place.h >= SMALLEST_THING && place.w <= LARGEST_THING && place.h <= LARGEST_THING)
        things[thing_count++ % MOST_THINGS] = place;
}

void note_copy(const void *from, struct box part, const void *to, struct box place, enum cover cover) {
    if (from == to || part.w <= 0 || part.h <= 0) return;
    note_cover(to, place, cover);
    float across = place.w / part.w, down = place.h / part.h;
    take_lock();
    int known = text_count;
    for (int i = 0; i < known && text_count < MOST_TEXTS; i++) {
        struct box at = texts[i].place;
        if (texts[i].owner != from || shared_area(at, part) < MOST_OF_IT * at.w * at.h) continue;
        struct text *copy = &texts[text_count++];
        *copy = texts[i];
        copy->owner = to;
        copy->frame = frames;
        copy->covered = 0;
        copy->place = (struct box){place.x + (at.x - part.x) * across, place.y + (at.y - part.y) * down, at.w * across, at.h * down};
    }
    bool has_text = text_count > known;
    release_lock();
    if (!has_text && playtroupe_is_closing && to == screen()) note_thing(place);
}

/* The texts of the frame that was last presented have the list itself for their owner. */
void keep_texts(void) {
    forget(texts);
    if (screen()) note_copy(screen(), EVERYWHERE, texts, EVERYWHERE, COVERS);
}

static void say_place(struct box place) { say(",%d,%d,%d,%d]", (int)place.x, (int)place.y, (int)place.w, (int)place.h); }

void say_texts(void) {
    say("\"texts\":[");
    for (int i = 0, said = 0; i < text_count; i++) {
        if (texts[i].owner != texts) continue;
        say(said++ ? ",[" : "[");
        say_text(texts[i].words);
        say_place(texts[i].place);
    }
    say("],\"things\":[");
    for (int i = 0; i < thing_count && i < MOST_THINGS; i++) {
        say(i ? ",[\"\"" : "[\"\"");
        say_place(things[i]);
    }
    say("],");
}

static struct surface *labelled(struct surface *surface, const char *words) {
    if (!surface || is_hosted || is_sdl3 || !sdl[SLOT_Init]) return surface;
    forget(owner_of(surface));
    take_lock();
    if (text_count < MOST_TEXTS) {
        texts[text_count] = (struct text){owner_of(surface), {0, 0, surface->w, surface->h}, frames, 0, 0, ""};
        strncpy(texts[text_count++].words, words, LONGEST_TEXT - 1);
    }
    release_lock();
    return surface;
}

/* SDL_ttf has no table, so these are stood in for by name. All that follows the text fits in three registers. */
#define OF_TEXT(name) \
    EXPORT struct surface *name(void *font, const char *text, long a, long b, long c) { \
        return labelled(NEXT(name)(font, text, a, b, c), text); \
    }
#define OF_A_GLYPH(name) \
    EXPORT struct surface *name(void *font, long letter, long a, long b) { \
        return labelled(NEXT(name)(font, letter, a, b), (char[]){(uint16_t)letter < 0x80 ? letter : '?', 0}); \
    }
#define IN_STYLE(style) \
    OF_TEXT(TTF_RenderText_##style) \
    OF_TEXT(TTF_RenderUTF8_##style) \
    OF_TEXT(TTF_RenderText_##style##_Wrapped) \
    OF_TEXT(TTF_RenderUTF8_##style##_Wrapped) \
    OF_A_GLYPH(TTF_RenderGlyph_##style) \
    OF_A_GLYPH(TTF_RenderGlyph32_##style)
IN_STYLE(Solid)
IN_STYLE(Shaded)
IN_STYLE(Blended)
