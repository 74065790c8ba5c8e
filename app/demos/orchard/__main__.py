"""Orchard: catch ten apples before five have fallen."""

import random

import pygame

SIZE, GROUND = (640, 400), 350
BASKET_WIDTHS = (90, 130, 180)
TO_WIN, TO_LOSE = 10, 5


class Orchard:
    def __init__(self) -> None:
        pygame.init()
        self.screen, self.clock = pygame.display.set_mode(SIZE), pygame.time.Clock()
        self.font = pygame.font.Font(None, 32)
        self.coins = self.basket = self.rounds = self.picked = 0

    def write(self, text: str, x: int, y: int) -> pygame.Rect:
        return self.screen.blit(self.font.render(text, True, "white"), (x, y))

    def next_frame(self) -> list[pygame.event.Event]:
        pygame.display.flip()
        self.clock.tick(60)
        events = pygame.event.get()
        if any(event.type == pygame.QUIT for event in events):
            raise SystemExit
        return events

    def choose(self, heading: str, *options: str) -> str:
        while True:
            self.screen.fill("darkgreen")
            self.write(heading, 60, 50)
            boxes = {name: self.write(name, 80, 140 + 50 * row) for row, name in enumerate(options)}
            for event in self.next_frame():
                for name, box in boxes.items():
                    if event.type == pygame.MOUSEBUTTONDOWN and box.collidepoint(event.pos):
                        return name

    def shop(self) -> None:
        while (
            self.choose(f"Coins: {self.coins}   Basket: {BASKET_WIDTHS[self.basket]}", "Wider basket", "Back")
            != "Back"
        ):
            if self.coins:
                self.coins, self.basket = self.coins - 1, self.basket + 1

    def play(self) -> None:
        player, apple = pygame.Rect(280, GROUND, BASKET_WIDTHS[self.basket], 20), pygame.Rect(320, 60, 16, 16)
        caught = fallen = 0
        self.rounds += 1
        while caught < TO_WIN and fallen < TO_LOSE:
            keys = pygame.key.get_pressed()
            player.move_ip(6 * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]), 0)
            player.clamp_ip(self.screen.get_rect())
            apple.y += 4
            if apple.colliderect(player):
                caught, self.coins, self.picked = caught + 1, self.coins + 1, self.picked + 1
            elif apple.top > GROUND:
                fallen += 1
            if apple.colliderect(player) or apple.top > GROUND:
                apple.topleft = (random.randrange(160, 480), 60)
            self.screen.fill("skyblue4")
            pygame.draw.rect(self.screen, "burlywood", player)
            pygame.draw.ellipse(self.screen, "red", apple)
            self.write(f"Apples: {caught}   Fallen: {fallen}", 20, 16)
            if any(
                event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE for event in self.next_frame()
            ):
                return
        self.choose("THE HARVEST IS IN!" if caught == TO_WIN else "Too many fell. Game over.", "Menu")

    def run(self) -> None:
        while (choice := self.choose("Catch ten apples.", "Play", "Shop", "Records", "Quit")) != "Quit":
            if choice == "Play":
                self.play()
            elif choice == "Shop":
                self.shop()
            else:
                self.choose(f"Apples a round: {self.picked // self.rounds}", "Back")


Orchard().run()
