/* Counts frames, reads the picture, and leaves out the drawing of frames that nobody will see. */
#include "agent.h"

#include <sys/mman.h>

enum { TARGETS = 16, FRAMES_OF_A_LOOP = 3, FRAMES_AFTER_READING = 60, LARGEST_SIDE = 4096 };
enum { GL_DISCARD = 0x8C89, GL_BGRA = 0x80E1, GL_BYTES = 0x1401, GL_FOR_READING = 0x8CA8 };

static struct picture kept;
static bool discards;
static int64_t draws_until; /* a game that has read its pixels may soon do so again */
static uintptr_t framebuffer;

/* Only what is drawn again and again can be left out: a texture that is made once has to be there later. */
static bool skips(uintptr_t target) {
    static struct {
        uintptr_t target;
        int64_t frame, in_a_row;
    } targets[TARGETS];
    __typeof__(*targets) *known = &targets[mix(target, 0) % TARGETS];
    if (known->target != target || known->frame < frames - 1) known->in_a_row = 0;
    known->in_a_row += known->frame != frames;
    known->target = target;
    known->frame = frames;
    return !is_drawing && frames >= draws_until && (!target || known->in_a_row > FRAMES_OF_A_LOOP);
}

struct picture window_picture(void) {
    if (!window || !frames || (has_gl && !renderer)) return (struct picture){0};
    if (is_sdl3) return picture_of_sdl3();
    struct surface *surface = SDL(struct surface *, GetWindowSurface, window);
    if (!surface || surface->pitch < 4 * surface->w) return (struct picture){0};
    return (struct picture){surface->w, surface->h, surface->pitch, surface->pixels};
}

/* Many games clear their screen before they next ask for input, so a frame is kept as it is presented. */
struct picture picture(void) { return kept.w ? kept : window_picture(); }

static uint8_t *room_for(int w, int h) {
    static uint8_t *room;
    size_t size = 4UL * LARGEST_SIDE * LARGEST_SIDE;
    if (!room) room = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && 4UL * w * h <= size ? room : NULL;
}

void present(bool is_whole) {
    frames++;
    struct picture shown = window_picture();
    uint8_t *room = is_watched() && shown.w ? room_for(shown.pitch / 4, shown.h) : NULL;
    kept = room ? (struct picture){shown.w, shown.h, shown.pitch, memcpy(room, shown.pixels, shown.pitch * shown.h)} : (struct picture){0};
    keep_texts();
    note_present(is_whole);
}

/* Surfaces. Games read their pixels, so they are always drawn on. */

HOOK(int, UpdateWindowSurface, void) {
    present(true);
    return 0;
}

HOOK(int, UpdateWindowSurfaceRects, void) {
    present(false);
    return 0;
}

static struct box box_of(const struct rect *rect, int w, int h) {
    return rect ? (struct box){rect->x, rect->y, rect->w, rect->h} : (struct box){0, 0, w, h};
}

static enum cover cover_of(struct surface *surface) {
    int blends;
    uint32_t key;
    SDL(int, GetSurfaceBlendMode, surface, &blends);
    return blends || (surface->w < 200 && SDL(int, GetColorKey, surface, &key) == 0) ? SHOWS_THROUGH : COVERS;
}

HOOK(int, UpperBlit, struct surface *from, const struct rect *part, struct surface *to, struct rect *place) {
    if (from && to && !is_hosted) {
        struct box taken = box_of(part, from->w, from->h), put = {place ? place->x : 0, place ? place->y : 0, taken.w, taken.h};
        note_copy(owner_of(from), taken, owner_of(to), put, cover_of(from));
    }
    return ORIGINAL(UpperBlit)(from, part, to, place);
}

HOOK(int, UpperBlitScaled, struct surface *from, const struct rect *part, struct surface *to, struct rect *place) {
    if (from && to && !is_hosted)
        note_copy(owner_of(from), box_of(part, from->w, from->h), owner_of(to), box_of(place, to->w, to->h), cover_of(from));
    return ORIGINAL(UpperBlitScaled)(from, part, to, place);
}

HOOK(int, FillRect, struct surface *surface, const struct rect *place, uint32_t colour) {
    if (surface) note_cover(owner_of(surface), box_of(place, surface->w, surface->h), COVERS);
    return ORIGINAL(FillRect)(surface, place, colour);
}

static void note_made(struct surface *from, const void *owner) {
    struct box whole = box_of(NULL, from->w, from->h);
    forget(owner);
    note_copy(owner_of(from), whole, owner, whole, COVERS);
}

static void *made_from(struct surface *surface, struct surface *made) {
    if (made) note_made(surface, owner_of(made));
    return made;
}

HOOK(void *, ConvertSurface, struct surface *surface, void *format, uint32_t flags) {
    return made_from(surface, ORIGINAL(ConvertSurface)(surface, format, flags));
}

HOOK(void *, ConvertSurfaceFormat, struct surface *surface, uint32_t format, uint32_t flags) {
    return made_from(surface, ORIGINAL(ConvertSurfaceFormat)(surface, format, flags));
}

HOOK(void, FreeSurface, struct surface *surface) {
    if (surface) forget(owner_of(surface));
    ORIGINAL(FreeSurface)(surface);
}

/* SDL's renderer. Its screen is an owner of texts too. */

HOOK(void *, CreateTextureFromSurface, void *within, struct surface *surface) {
    void *texture = ORIGINAL(CreateTextureFromSurface)(within, surface);
    if (texture) note_made(surface, texture);
    return texture;
}

HOOK(int, UpdateTexture, void *texture, const struct rect *part, const void *pixels, int pitch) {
    int w, h;
    if (!part && SDL(int, QueryTexture, texture, NULL, NULL, &w, &h) == 0)
        note_copy(pixels, box_of(NULL, w, h), texture, box_of(NULL, w, h), COVERS);
    return ORIGINAL(UpdateTexture)(texture, part, pixels, pitch);
}

HOOK(void, DestroyTexture, void *texture) {
    forget(texture);
    ORIGINAL(DestroyTexture)(texture);
}

static void *target_of(void *within) { return SDL(void *, GetRenderTarget, within); }
bool is_skipped(void *within) { return within == renderer && skips((uintptr_t)target_of(within)); }

static void note_texture(void *within, void *texture, const struct rect *part, const struct box *place) {
    int w, h, blends;
    float across, down;
    struct rect view;
    if (is_hosted || SDL(int, QueryTexture, texture, NULL, NULL, &w, &h) < 0) return;
    SDL(int, GetTextureBlendMode, texture, &blends);
    SDL(void, RenderGetViewport, within, &view);
    SDL(void, RenderGetScale, within, &across, &down);
    struct box at = place ? *place : (struct box){0, 0, view.w, view.h};
    at = (struct box){(view.x + at.x) * across, (view.y + at.y) * down, at.w * across, at.h * down};
    note_copy(texture, box_of(part, w, h), target_of(within) ?: within, at, blends ? SHOWS_THROUGH : COVERS);
}

HOOK(int, RenderCopyF, void *within, void *texture, const struct rect *part, const struct box *place) {
    note_texture(within, texture, part, place);
    return texture && is_skipped(within) ? 0 : ORIGINAL(RenderCopyF)(within, texture, part, place);
}

HOOK(int, RenderCopy, void *within, void *texture, const struct rect *part, const struct rect *place) {
    struct box at = box_of(place, 0, 0);
    note_texture(within, texture, part, place ? &at : NULL);
    return texture && is_skipped(within) ? 0 : ORIGINAL(RenderCopy)(within, texture, part, place);
}

HOOK(int, RenderCopyExF, void *within, void *texture, const struct rect *part, const struct box *place, double angle,
     void *pivot, int flip) {
    note_texture(within, texture, part, place);
    return texture && is_skipped(within) ? 0 : ORIGINAL(RenderCopyExF)(within, texture, part, place, angle, pivot, flip);
}

HOOK(int, RenderCopyEx, void *within, void *texture, const struct rect *part, const struct rect *place, double angle,
     void *pivot, int flip) {
    struct box at = box_of(place, 0, 0);
    note_texture(within, texture, part, place ? &at : NULL);
    return texture && is_skipped(within) ? 0 : ORIGINAL(RenderCopyEx)(within, texture, part, place, angle, pivot, flip);
}

HOOK(int, RenderClear, void *within) {
    forget(target_of(within) ?: within);
    return is_skipped(within) ? 0 : ORIGINAL(RenderClear)(within);
}

HOOK(int, RenderFillRect, void *within, const struct rect *place) {
    return is_skipped(within) ? 0 : ORIGINAL(RenderFillRect)(within, place);
}

HOOK(int, RenderReadPixels, void *within, const struct rect *part, uint32_t format, void *pixels, int pitch) {
    draws_until = frames + FRAMES_AFTER_READING;
    return ORIGINAL(RenderReadPixels)(within, part, format, pixels, pitch);
}

HOOK(void, RenderPresent, void *within) {
    ORIGINAL(RenderPresent)(within);
    forget_earlier_frames(within);
    present(true);
}

/* OpenGL. A game that asks SDL for its functions has its draw calls left out. Any other has their pixels discarded. */

#define GL(name, ...) \
    ({ \
        static void (*function)(); \
        static int found_for; \
        if (!function || found_for != gl_contexts) function = SDL(void *, GL_GetProcAddress, #name); \
        found_for = gl_contexts; \
        function(__VA_ARGS__); \
    })

static bool asks_sdl;
int gl_contexts; /* SDL may unload the library between two, and its functions then move */

static void bind_framebuffer(unsigned use, unsigned number) {
    if (use != GL_FOR_READING) framebuffer = number;
    GL(glBindFramebuffer, use, number);
}

static void draw_arrays(unsigned mode, int first, int count) {
    if (!skips(framebuffer)) GL(glDrawArrays, mode, first, count);
}

static void draw_elements(unsigned mode, int count, unsigned type, void *indices) {
    if (!skips(framebuffer)) GL(glDrawElements, mode, count, type, indices);
}

static void clear(unsigned parts) {
    if (!skips(framebuffer)) GL(glClear, parts);
}

static void read_pixels(int x, int y, int w, int h, unsigned format, unsigned type, void *pixels) {
    draws_until = frames + FRAMES_AFTER_READING;
    GL(glReadPixels, x, y, w, h, format, type, pixels);
}

HOOK(void *, GL_GetProcAddress, const char *name) {
    asks_sdl |= !strcmp(name, "glDrawArrays");
    if (!strcmp(name, "glBindFramebuffer")) return bind_framebuffer;
    if (!strcmp(name, "glDrawArrays")) return draw_arrays;
    if (!strcmp(name, "glDrawElements")) return draw_elements;
    if (!strcmp(name, "glClear")) return clear;
    if (!strcmp(name, "glReadPixels")) return read_pixels;
    return ORIGINAL(GL_GetProcAddress)(name);
}

void begin_drawing(void) {
    bool wanted = has_gl && !renderer && !asks_sdl && !is_drawing && SDL(void *, GL_GetCurrentContext);
    if (wanted && !discards) GL(glEnable, GL_DISCARD);
    if (discards && !wanted) GL(glDisable, GL_DISCARD);
    discards = wanted;
}

static void read_gl_picture(void *within) {
    int w, h;
    SDL(void, GetWindowSize, within, &w, &h);
    uint8_t *room = room_for(w, h);
    if (!room) return;
    GL(glReadPixels, 0, 0, w, h, GL_BGRA, GL_BYTES, room);
    kept = (struct picture){w, h, -4 * w, room + 4 * w * (h - 1)};
}

void present_gl(void *within) {
    int64_t clock_before = last_read;
    if (is_watched()) read_gl_picture(within);
    else GL(glFlush);
    last_read = clock_before;
    frames++;
    note_present(true);
}

HOOK(void, GL_SwapWindow, void *within) { present_gl(within); }
