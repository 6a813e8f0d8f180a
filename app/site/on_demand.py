"""In the browser: fetches the pack that holds a module when the module is first imported.

It runs before the package can be imported, so it is packed beside the standard library and uses nothing else.
"""

import sys
from collections.abc import Callable
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder


class OnDemand:
    def __init__(self, folder: str, packs: dict[str, list[str]], unpack: Callable[[str], bool]) -> None:
        """`packs` names the modules in each pack. `unpack` puts one into `folder`, if it can be had."""
        self.folder, self.unpack = folder, unpack
        self.pack_of = {module: pack for pack, modules in packs.items() for module in modules}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.pack_of:
            return None
        if not self.unpack(self.pack_of[name]):
            raise ConnectionError(self.pack_of[name])
        invalidate_caches()
        return PathFinder.find_spec(name, ["/".join([self.folder, *name.split(".")[:-1]])])


def install(folder: str, packs: dict[str, list[str]], unpack: Callable[[str], bool]) -> None:
    sys.meta_path.append(OnDemand(folder, packs, unpack))
