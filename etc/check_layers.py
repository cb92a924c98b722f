"""Holds the sources' #include lines to the table of folders in docs/architecture.md."""
import os
import re
import sys
from pathlib import Path

TOP_FOLDERS = ("common", "proto", "hal", "daemon", "client")
EVERYONES = "common/"


def read_table(manual: Path) -> dict[str, set[str]]:
    """For each folder, the folders and single headers that it uses."""
    rows = re.findall(r"^\| `(\S+/)` \|.*\|(.*)\|$", manual.read_text(), re.M)
    return {folder: set(re.findall(r"`(.+?)`", uses)) for folder, uses in rows}


def folder_of(path: str, table: dict[str, set[str]]) -> str:
    return max((folder for folder in table if path.startswith(folder)), key=len, default="")


def find_faults(root: Path) -> list[str]:
    table = read_table(root / "docs/architecture.md")
    unused = {(folder, use) for folder, uses in table.items() for use in uses}
    faults = [f"{folder} is in the table, but does not exist"
              for folder in table if not (root / folder).is_dir()]
    for path in sorted(path for top in TOP_FOLDERS for path in (root / top).rglob("*.[ch]")):
        name = str(path.relative_to(root))
        folder = folder_of(name, table)
        if not folder:
            faults.append(f"{name} is in no folder of the table")
            continue
        for header in re.findall(r'^# *include "(.+)"', path.read_text(), re.M):
            if header.startswith("../"):
                header = os.path.relpath(path.parent / header, root)
            owner = folder_of(header, table)
            grants = table[folder] & {owner, header}
            unused -= {(folder, use) for use in grants}
            if not (grants or owner in ("", folder, EVERYONES)):
                faults.append(f"{name} includes {header}, which {folder} may not use")
    faults += [f"{folder} does not use {use}" for folder, use in sorted(unused)]

    # Taking away the folders that use no remaining one leaves only cycles, and their users.
    waiting = {folder: {folder_of(use, table) for use in uses} for folder, uses in table.items()}
    while free := [folder for folder, uses in waiting.items() if not uses & waiting.keys()]:
        waiting = {folder: uses for folder, uses in waiting.items() if folder not in free}
    if waiting:
        faults.append("there is a cycle among " + ", ".join(waiting))
    return faults


if __name__ == "__main__":
    found = find_faults(Path(sys.argv[1]))
    for fault in found:
        print(f"docs/architecture.md: {fault}", file=sys.stderr)
    sys.exit(1 if found else 0)
