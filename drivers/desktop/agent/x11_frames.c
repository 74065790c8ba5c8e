/* On a display of its own, a game that counts on vertical sync would never rest. With no GPU, each swap of its buffers
 * ends in one of these calls, so each takes as long as a monitor's frame, unless the game has slept since the last. */
#include "agent.h"

enum { SMALLEST_FRAME = 160 * 120, FREE_FRAMES = 3 };

static void note_image(unsigned w, unsigned h) {
    static PER_THREAD int64_t shown_at;
    static PER_THREAD int in_a_row;
    if (!time_is_virtual() || is_linked() || w * h < SMALLEST_FRAME) return;
    int64_t slept = shared_page()->now - shown_at;
    in_a_row = slept < 2 * MILLISECOND ? in_a_row + 1 : 0;
    if (in_a_row >= FREE_FRAMES) sleep_until(shown_at + FRAME);
    shown_at = shared_page()->now;
}

EXPORT int XPutImage(void *display, long to, void *pen, void *image, int x, int y, int to_x, int to_y, unsigned w, unsigned h) {
    note_image(w, h);
    return NEXT(XPutImage)(display, to, pen, image, x, y, to_x, to_y, w, h);
}

EXPORT int XShmPutImage(void *display, long to, void *pen, void *image, int x, int y, int to_x, int to_y, unsigned w,
                        unsigned h, int tells) {
    note_image(w, h);
    return NEXT(XShmPutImage)(display, to, pen, image, x, y, to_x, to_y, w, h, tells);
}

EXPORT unsigned xcb_put_image(void *link, uint8_t format, uint32_t to, uint32_t pen, uint16_t w, uint16_t h, int16_t x,
                              int16_t y, uint8_t margin, uint8_t depth, uint32_t size, const void *pixels) {
    note_image(w, h);
    return NEXT(xcb_put_image)(link, format, to, pen, w, h, x, y, margin, depth, size, pixels);
}

EXPORT unsigned xcb_shm_put_image(void *link, uint32_t to, uint32_t pen, uint16_t whole_w, uint16_t whole_h, uint16_t x,
                                  uint16_t y, uint16_t w, uint16_t h, int16_t to_x, int16_t to_y, uint8_t depth,
                                  uint8_t format, uint8_t tells, uint32_t memory, uint32_t offset) {
    note_image(w, h);
    return NEXT(xcb_shm_put_image)(link, to, pen, whole_w, whole_h, x, y, w, h, to_x, to_y, depth, format, tells, memory, offset);
}
