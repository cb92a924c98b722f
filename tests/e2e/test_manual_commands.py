"""Runs the commands of the README and the guides as they are written."""
import os
import re
import subprocess

import pytest

from product import BUILD, ROOT, TIMEOUT, check_clean, outside_make

# `make check` is what runs this test, so for it the rule only has to exist.
MAKE = """make() {
    if [ "$1" = check ]; then set -- --dry-run check; fi
    command make -s -C "$ROOT" BUILD="$TREE" SANITIZE="${MSPROF_SANITIZE:-}" DEMO="$PWD/demo" "$@"
}
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def words(line):
    """What stays of a printed line from run to run."""
    return [word for word in line.split() if not re.search(r"\d", word)]


@pytest.mark.parametrize("page", ["README.md", "docs/quick-start.md", "docs/bottleneck.md"])
def test_a_page_runs_and_prints_what_it_shows(site, tmp_path, page):
    site.serve()  # its software devices play the reader's cards
    (tmp_path / "build").symlink_to(BUILD)
    (tmp_path / "train.py").write_text("import os\nos.execl('build/examples/model', 'model')\n")
    commands = "".join(blocks(page, "sh"))
    assert commands.count("msprof ") >= 4
    done = subprocess.run(
        ["bash", "-exc", MAKE + commands], cwd=tmp_path, text=True, timeout=TIMEOUT,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        env={**outside_make(), "ROOT": ROOT, "TREE": os.path.relpath(BUILD, ROOT),
             "PROFD_SOCKET": site.socket})
    check_clean(done.stdout)
    assert done.returncode == 0, done.stdout
    printed = list(map(words, done.stdout.splitlines()))
    for line in "".join(blocks(page, "text")).splitlines():
        assert words(line) in printed, (line, done.stdout)


def test_links_lead_somewhere_and_every_page_is_linked():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    for page in pages:
        for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-")
                                  for heading in headings], (page.name, path, anchor)
    readme = pages[0].read_text()
    assert [page.name for page in pages[1:] if f"docs/{page.name}" not in readme] == []
