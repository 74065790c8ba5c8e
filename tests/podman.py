"""Real Podman with a store of its own, and images made by `podman import` from this machine's programs."""

import json
import os
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

from tests.support import need


class Podman:
    """vfs and runc also work where the tests themselves are in a container or a small VM."""

    def __init__(self, folder):
        self._folder, self._program = folder, need("podman")
        need("runc")
        (folder / "containers.conf").write_text(
            '[engine]\nruntime = "runc"\ncgroup_manager = "cgroupfs"\n'
            f'events_logger = "none"\ntmp_dir = "{folder}/tmp"\n'
        )
        (folder / "storage.conf").write_text(
            f'[storage]\ndriver = "vfs"\ngraphroot = "{folder}/graph"\nrunroot = "{folder}/run"\n'
        )
        self.env = {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
            "PLAYTROUPE_ENGINE": "podman",
        }

    def __call__(self, *words):
        return subprocess.check_output(
            [self._program, *map(str, words)], env=os.environ | self.env, text=True
        )

    def containers(self):
        return self("ps", "--all", "--quiet").split()

    def inspect(self, container):
        return json.loads(self("container", "inspect", container))[0]

    def make_image(self, name, programs, files=None, changes=()):
        """`programs` maps paths in the image to programs here, which come with their libraries. Returns its digest."""
        root = self._folder / "root"
        shutil.rmtree(root, ignore_errors=True)
        copies = dict(programs)
        for program in programs.values():
            listed = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
            copies |= {library: library for library in re.findall(r"(/\S+) \(0x", listed)}
        for inside, source in (copies | (files or {})).items():
            target = root / inside.lstrip("/")
            target.parent.mkdir(parents=True, exist_ok=True)
            if inside not in copies and not isinstance(source, Path):
                target.write_text(source)
            else:
                (shutil.copytree if Path(source).is_dir() else shutil.copy)(source, target)
        with tarfile.open(self._folder / "root.tar", "w") as archive:
            archive.add(root, ".")
        options = [f"--change={change}" for change in changes]
        return self("import", "--quiet", *options, self._folder / "root.tar", name).strip()
