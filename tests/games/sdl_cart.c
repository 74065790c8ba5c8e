/* A game on SDL 2 and SDL_ttf. It declares what it calls, so that no headers are needed. */
#include <stdio.h>

struct rect {
    int x, y, w, h;
};
struct surface {
    int flags;
    void *format;
    int w, h;
};
void *SDL_CreateWindow(), *SDL_CreateRenderer(), *SDL_CreateTextureFromSurface(), *TTF_OpenFont();
struct surface *TTF_RenderUTF8_Blended();
unsigned char *SDL_GetKeyboardState();
int SDL_Init(), TTF_Init(), SDL_PollEvent(), SDL_RenderCopy(), SDL_RenderClear(), SDL_RenderPresent();
void SDL_DestroyTexture(), SDL_FreeSurface();

int cart, *nothing;

int main(int count, char **arguments) {
    SDL_Init(0x20);
    TTF_Init();
    void *font = TTF_OpenFont(arguments[count - 1], 20);
    void *renderer = SDL_CreateRenderer(SDL_CreateWindow("Cart", 0, 0, 320, 200, 0), -1, 4);
    for (int event[14];;) {
        while (SDL_PollEvent(event)) continue;
        cart += SDL_GetKeyboardState(NULL)[79];
        if (cart == 100) *nothing = 1;
        char words[32];
        snprintf(words, sizeof words, "Wägelchen: %d", cart);
        struct surface *surface = TTF_RenderUTF8_Blended(font, words, -1);
        void *texture = SDL_CreateTextureFromSurface(renderer, surface);
        SDL_RenderCopy(renderer, texture, NULL, &(struct rect){10, 10, surface->w, surface->h});
        SDL_DestroyTexture(texture);
        SDL_FreeSurface(surface);
        SDL_RenderPresent(renderer);
        SDL_RenderClear(renderer);
    }
}
