"""Puts the native parts into the wheel: the library inside the package, and the rest where `make install`
would put it, with the environment as the prefix.

It builds with `make`, in the folder that $LOWTIDE_WHEEL_BUILD names, or else in build/.
"""

import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeParts(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.stage = tempfile.TemporaryDirectory()
        build = os.environ.get("LOWTIDE_WHEEL_BUILD", "build")
        install = ["make", "install", f"BUILD={build}", "PREFIX=/usr", f"DESTDIR={self.stage.name}"]
        subprocess.run(install, cwd=self.root, check=True)
        prefix = Path(self.stage.name, "usr")
        library = next(prefix.glob("lib*/**/liblowtide.so.0"))
        build_data["force_include"][str(library.resolve())] = f"lowtide/{library.name}"
        build_data["shared_scripts"][str(prefix / "bin/lowtide")] = "lowtide"
        build_data["shared_data"][str(prefix / "share")] = "share"
        # ctypes needs no particular Python.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.stage.cleanup()
