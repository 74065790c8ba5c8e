/* Nothing on its screen leads to its bug. */
#include <stdio.h>
#include <string.h>

static int hp = 8;

static void dive(volatile int *rope) {
    *rope = hp;
}

int main(void) {
    char word[80];
    while (printf("> "), fflush(stdout), scanf("%79s", word) == 1) {
        if (strcmp(word, "rest") == 0) {
            hp++;
            puts("You rest.");
        } else if (strcmp(word, "plugh") == 0) {
            dive(NULL);
        } else if (hp > 1000000) {
            puts("A giant.");
        } else {
            puts("What?");
        }
    }
    return 0;
}
