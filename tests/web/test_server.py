import http.client
from contextlib import closing

import pytest

from playtroupe.drivers.web.server import HOST, GameServer


@pytest.mark.parametrize(
    ("path", "host", "status"),
    [
        ("/", HOST, 200),
        ("/a%20b/c.txt?v=1", HOST, 200),
        ("/a%20b", HOST, 302),
        ("/", "rebound.example", 403),
        *(
            (path, HOST, 404)
            for path in ("/../secret", "/%2e%2e/secret", "/link", "/.env", "/.playtroupe/store", "/%00")
        ),
    ],
)
def test_nothing_outside_the_game_is_served(project, path, host, status):
    for name in ("secret", "game/index.html", "game/a b/c.txt", "game/.env", "game/.playtroupe/store"):
        project.write(name, "x")
    (project.folder / "game/link").symlink_to(project.folder / "secret")
    with (
        closing(GameServer(project.folder / "game")) as server,
        closing(http.client.HTTPConnection(*server.server_address)) as link,
    ):
        link.request("GET", path, headers={"Host": host})
        assert link.getresponse().status == status
