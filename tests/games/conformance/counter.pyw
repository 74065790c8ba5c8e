"""The conformance game, in a window."""

import random
from pathlib import Path

import pygame

pygame.init()
screen, font = pygame.display.set_mode((640, 300)), pygame.font.Font(None, 24)
count, roll, saved = 0, random.randrange(10**9), Path("save")
while True:
    screen.fill("black")
    status = f"Count: {count}  Roll: {roll}  Saved: {'yes' if saved.exists() else 'no'}"
    texts = enumerate((status, "add", "save", "fail", "hang"))
    boxes = {text: screen.blit(font.render(text, True, "white"), (40, 40 + 40 * row)) for row, text in texts}
    pygame.display.flip()
    event = pygame.event.wait()
    is_a_click = event.type == pygame.MOUSEBUTTONDOWN
    move = next((name for name, box in boxes.items() if is_a_click and box.collidepoint(event.pos)), "")
    if move == "add":
        count, roll = count + 1, random.randrange(10**9)
    elif move == "save":
        saved.touch()
    elif move == "fail" and count >= 2:
        raise ValueError("planted")
    while move == "hang":
        pass
