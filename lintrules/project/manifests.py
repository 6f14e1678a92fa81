"""The collections that some files declare."""

import os
from collections.abc import Iterable

from lintrules.lazy_regex import regex
from lintrules.project.disk import Disk

# A build may fill in the version, and write galaxy.yml from one of these.
TEMPLATE_OF_A_MANIFEST = regex(r"/galaxy(?:\.ya?ml)?\.(?:j2|in|tm?pl|template)$")
_FIELD = regex(r"""(?m)^(namespace|name): *["']?(\w+)""")


def collections_among(disk: Disk, files: Iterable[str]) -> dict[str, str]:
    """The folder of each, by its name."""
    found = {}
    for path in files:
        info: object = None
        if path.endswith(("/galaxy.yml", "/MANIFEST.json")):
            tree = disk.parsed(path)
            info = tree.get("collection_info", tree) if isinstance(tree, dict) else None
        elif "/galaxy." in path and TEMPLATE_OF_A_MANIFEST.search(path):
            info = dict(_FIELD.findall(disk.peek(path)))
        if isinstance(info, dict):
            found[f"{info.get('namespace')}.{info.get('name')}"] = os.path.dirname(path)
    return found
