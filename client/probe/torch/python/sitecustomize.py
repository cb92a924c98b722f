"""Starts msprof's PyTorch hook, then steps aside for the user's own sitecustomize.

Every Python that the application starts runs this file, so it is valid in Python 2 as well.
"""
import os
import sys

if sys.version_info >= (3, 6):
    import msprof_torch_hook
    msprof_torch_hook.watch_imports()

_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]

# Python 2 empties a module that nothing refers to, even while it runs.
_this_module = sys.modules.pop("sitecustomize")

# If there is no other, the ImportError is the one that Python's start-up expects and ignores.
__import__("sitecustomize")
