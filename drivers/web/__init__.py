"""Web games, in Chromium through Playwright."""
