"""The man pages and completion against the programs' own --help and settings."""
import json
import re
import shutil
import subprocess

import pytest

from product import BUILD, PROFD, ROOT, msprof

MAN = BUILD / "share/man"
COMPLETION = BUILD / "share/bash-completion/completions/msprof"
COMMANDS = [((), "man1/msprof.1"), (("op",), "man1/msprof-op.1"),
            (("op", "simulator"), "man1/msprof-op.1")]


def page(name):
    return re.sub(r"\\f[BIR]|\\[&:]", "", (MAN / name).read_text()).replace("\\-", "-")


def options_in_help(*command):
    found = re.findall(r"^  (--[\w-]+)", msprof(*command, "--help"), re.M)
    assert len(found) > 10
    return set(found)


def complete(line, cwd=None):
    script = ('. "$0"; COMP_LINE=$1; COMP_POINT=${#1}; _msprof; '
              'for word in "${COMPREPLY[@]}"; do echo "$word"; done')
    done = subprocess.run(["bash", "-c", script, COMPLETION, line], capture_output=True, text=True,
                          cwd=cwd, check=True)
    assert done.stderr == ""
    return set(done.stdout.splitlines())


@pytest.mark.parametrize("command, name", COMMANDS)
def test_a_page_has_every_option(command, name):
    assert options_in_help(*command) <= set(re.findall(r"^\.TP\n(--[\w-]+)", page(name), re.M))


def test_a_page_says_which_commands_take_an_option():
    entries = dict(re.findall(r"^\.TP\n--([\w-]+)(.*?)(?=^\.)", page("man1/msprof.1"), re.M | re.S))
    assert "Also for report." in entries["output"] and "Only for diff." in entries["fail-above"]


def test_the_daemons_page_has_its_options_and_no_other():
    usage = subprocess.run([PROFD, "--help"], capture_output=True, text=True, check=True).stdout
    assert set(re.findall(r"--[\w-]+", page("man8/profd.8").split("SIGNALS")[0])) == \
        set(re.findall(r"--[\w-]+", usage))


def test_the_settings_page_has_every_key_and_default():
    entries = dict(re.findall(r"^\.TP\n\.B (\w+)\n(.*?)(?=^\.TP|^\.SH)",
                              page("man5/profd.json.5"), re.M | re.S))
    defaults = json.loads((ROOT / "etc/profd.json").read_text())
    limits = defaults["limits"]
    assert set(entries) == {*defaults, *limits, "user", "driver_group"}
    assert set(limits) == set(re.findall(r"\{LIMIT\((\w+)", (ROOT / "daemon/config.c").read_text()))
    for key, value in limits.items():
        assert f"Default: {value}." in entries[key]


@pytest.mark.skipif(not shutil.which("groff"), reason="needs groff")
@pytest.mark.parametrize("name", ["man1/msprof.1", "man1/msopprof.1", "man5/profd.json.5",
                                  "man8/profd.8"])
def test_a_page_typesets_without_warning(name):
    done = subprocess.run(["groff", "-man", "-ww", "-Tutf8", name], capture_output=True, text=True,
                          cwd=MAN, check=True)
    assert done.stderr == "" and "NAME" in re.sub(".\b", "", done.stdout)


def test_completion_has_every_option():
    def offered(command):
        return {word.rstrip("=") for word in complete(f"msprof {command} --")}

    assert offered("op") == options_in_help("op")
    assert offered("op simulator") == options_in_help("op", "simulator")
    subcommands = complete("msprof ") - {"op"}
    assert {"stats", "doctor"} <= subcommands
    assert set().union(*map(offered, ["", *subcommands])) == options_in_help()


def test_completion_has_the_metric_groups_of_the_help():
    text = re.search(r"AI Core counters:(.*?)Custom", msprof("--help"), re.S)[1]
    assert complete("msprof --aic-metrics=") == set(re.findall(r"[A-Z]\w+", text)) > {"Memory"}


@pytest.mark.parametrize("line, words", [
    ("msprof --on-full=", {"drop", "wait"}),
    ("msprof --on-full w", {"wait"}),
    ("msprof --formats=csv,t", {"csv,timeline"}),
    ("msprof --output=", {"a folder"}),
    ("msprof jobs --l", {"--limit="}),
    ("msprof status --l", set()),
    ("msprof stats ", {"a folder"}),
    ("msprof stats a\\ f", {"a folder"}),
    ("msprof stats 'a f", {"a folder"}),
    ("msprof --output=a\\ folder/lr=3:", {"1/"}),
    ("msprof stats a\\ folder/lr=3:", {"1/"}),
    ("msprof --application='python3 train.py' --on-f", {"--on-full="}),
    ("msprof cancel ", set()),
    ("msprof --sim python3 ", {"a folder", "train.py"}),
    ("msprof python3 --on-f", set()),
    ("/opt/bin/msopprof --replay-mode=a", {"application"}),
    ("msopprof simulator --soc", {"--soc-version="}),
])
def test_completion_follows_the_line(tmp_path, line, words):
    (tmp_path / "a folder/lr=3:1").mkdir(parents=True)
    (tmp_path / "train.py").touch()
    assert complete(line, tmp_path) == words
