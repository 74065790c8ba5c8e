/* It keeps its state in globals of many types. The number that opens the safe is nowhere in its text. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum mood { CALM, ANGRY };
typedef struct {
    int hp;
    struct {
        short x, y;
    } at;
    unsigned cursed : 1;
    int luck : 4;
    char name[12];
} Player;

Player player = {.hp = 8};
enum mood mood;
bool lit;
char keys;
float speed;
unsigned char bag[3];
struct {
    long gold;
} chests[2];
const int most_hp = 10;
static unsigned seed = 7;
int heap_of_sand[100];

static void hurt(void) {
    player.hp -= 3, player.at.y--, player.cursed = 1, player.luck = -2;
    mood = ANGRY, lit = true, keys++, speed = 0.1f, bag[1] = 200, chests[1].gold = 1L << 40;
}

int main(void) {
    char line[80];
    for (int i = 0; i < 5; i++) seed = seed * 1103515245 + 12345;
    int secret = 100000 + seed % 900000;
    while (printf("Code? "), fflush(stdout), fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = 0;
        if (atoi(line) == secret) abort();
        if (!strcmp(line, "hit")) hurt();
        if (!strcmp(line, "dig")) heap_of_sand[50]++;
        if (!strcmp(line, "fly")) speed = NAN;
        if (player.hp < -20) puts("You faint.");
        puts("It stays shut.");
    }
    return 0;
}
