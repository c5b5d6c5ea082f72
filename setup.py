"""Builds the compiled modules. Where that fails, the install goes on and their pure-Python equivalents are used."""

import sys
import sysconfig

from setuptools import Extension, setup

# The core relies on the global interpreter lock, and free-threaded builds have no stable ABI.
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    setup()
else:
    core = Extension(
        "shared.hashtrie._compiled",
        sources=["shared/hashtrie/_compiled.c"],
        depends=["shared/hashtrie/array.h", "shared/hashtrie/hashes.h", "shared/hashtrie/trie.h"],
        py_limited_api=True,
        optional=True,
    )
    loops = Extension(
        "shared.text._compiled",
        sources=["shared/text/_compiled.c"],
        libraries=[] if sys.platform == "win32" else ["m"],
        py_limited_api=True,
        optional=True,
    )
    setup(ext_modules=[core, loops], options={"bdist_wheel": {"py_limited_api": "cp311"}})
