"""One playtest: it runs the players, has what they find proven, and tells a front end about it."""
