/* No device is opened. The game's callback is called as its clock moves, so a sound always lasts the same frames. */
#include "agent.h"

#include <pthread.h>

enum { DEVICES = 8, LARGEST_BUFFER = 1 << 18, SIGNED_16 = 0x8010, UNSIGNED_8 = 0x8, STOPPED = 0, PLAYING, PAUSED };

struct format {
    int rate;
    uint16_t type;
    uint8_t channels, silence;
    uint16_t samples, spare;
    uint32_t size;
    void (*callback)(void *, uint8_t *, int);
    void *context;
};

static struct device {
    struct format format;
    int status;
    int64_t due;
    uint32_t queued;
} devices[DEVICES];
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static PER_THREAD int locks_held;

/* The first is for ids that name none, and the second is the one of SDL's oldest functions. */
static struct device *device_of(uint32_t id) { return &devices[id < DEVICES ? id : 0]; }

void play_sound(void) {
    static _Alignas(16) uint8_t buffer[LARGEST_BUFFER];
    if (locks_held || pthread_mutex_trylock(&lock)) return;
    for (struct device *each = devices + 1; each < devices + DEVICES; each++)
        while (each->status == PLAYING && each->due <= shared_page()->now) {
            each->due += SECOND * each->format.samples / each->format.rate;
            each->queued -= each->queued < each->format.size ? each->queued : each->format.size;
            if (each->format.callback) each->format.callback(each->format.context, buffer, each->format.size);
        }
    pthread_mutex_unlock(&lock);
}

static void open_device(uint32_t id, struct format format, struct format *obtained) {
    if (format.rate <= 0) format.rate = 44100;
    if (!format.type) format.type = SIGNED_16;
    if (!format.channels) format.channels = 2;
    int sample_size = (format.type & 0xff) / 8 * format.channels;
    if (!format.samples || format.samples * sample_size > LARGEST_BUFFER) format.samples = 2048;
    format.silence = format.type == UNSIGNED_8 ? 0x80 : 0;
    format.size = format.samples * sample_size;
    devices[id] = (struct device){.format = format, .status = PAUSED};
    if (obtained) *obtained = format;
}

HOOK(uint32_t, OpenAudioDevice, const char *name UNUSED, int records, struct format *wanted, struct format *obtained) {
    for (uint32_t id = 2; id < DEVICES && !records; id++)
        if (devices[id].status == STOPPED) {
            open_device(id, *wanted, obtained);
            return id;
        }
    return 0;
}

HOOK(int, OpenAudio, struct format *wanted, struct format *obtained) {
    open_device(1, *wanted, obtained ? obtained : wanted);
    return 0;
}

HOOK(void, PauseAudioDevice, uint32_t id, int pauses) {
    struct device *device = device_of(id);
    if (device->status == PAUSED) device->due = shared_page()->now;
    if (device->status != STOPPED) device->status = pauses ? PAUSED : PLAYING;
}

HOOK(void, LockAudioDevice, void) {
    pthread_mutex_lock(&lock);
    locks_held++;
}

HOOK(void, UnlockAudioDevice, void) {
    if (!locks_held) return;
    locks_held--;
    pthread_mutex_unlock(&lock);
    note_spin();
}

HOOK(int, QueueAudio, uint32_t id, const void *data UNUSED, uint32_t size) {
    device_of(id)->queued += size;
    return 0;
}

HOOK(uint32_t, GetQueuedAudioSize, uint32_t id) {
    note_spin();
    return device_of(id)->queued;
}

HOOK(void, ClearQueuedAudio, uint32_t id) { device_of(id)->queued = 0; }
HOOK(int, GetAudioDeviceStatus, uint32_t id) { return device_of(id)->status; }
HOOK(void, CloseAudioDevice, uint32_t id) { device_of(id)->status = STOPPED; }
HOOK(int, GetAudioStatus, void) { return devices[1].status; }
HOOK(void, CloseAudio, void) { our_CloseAudioDevice(1); }
HOOK(void, PauseAudio, int pauses) { our_PauseAudioDevice(1, pauses); }
HOOK(void, LockAudio, void) { our_LockAudioDevice(); }
HOOK(void, UnlockAudio, void) { our_UnlockAudioDevice(); }

/* SDL_mixer answers this without the lock, and games spin on it. */
EXPORT int Mix_Playing(int channel) {
    note_spin();
    return NEXT(Mix_Playing)(channel);
}
