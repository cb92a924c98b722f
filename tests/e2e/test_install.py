"""make install, uninstall and deb, and what the installed binaries are made of."""
import os
import re
import shutil
import subprocess

import pytest

from product import BUILD, ROOT, SANITIZED, TIMEOUT, capture_in, outside_make, summary

pytestmark = pytest.mark.skipif(SANITIZED, reason="an instrumented tree is not for installing")


def run(*command, status=0, **popen):
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, timeout=TIMEOUT, **popen)
    assert (done.returncode == 0) == (status == 0), done.stdout
    return done.stdout


def make(*arguments, status=0):
    return run("make", "-s", "-C", ROOT, f"BUILD={os.path.relpath(BUILD, ROOT)}", *arguments,
               status=status, env=outside_make(), umask=0o077)


def files(root):
    return {str(path.relative_to(root)) for path in root.rglob("*")
            if path.is_symlink() or not path.is_dir()}


def profile_with(program, tree, output):
    run(program, "--sim", f"--output={output}", tree / "examples/add")
    assert len(summary(capture_in(output), "op_summary")) == 1


def test_a_prefix_of_its_own_gets_the_tree_and_gives_it_back(tmp_path):
    prefix = tmp_path / "my tools"
    (prefix / "lib").mkdir(parents=True)
    (prefix / "lib/other.so").write_text("someone else's")
    make("install", f"PREFIX={prefix}")
    assert {"bin/msprof", "bin/profd", "share/man/man8/profd.8", "lib/sysusers.d/profd.conf",
            "share/bash-completion/completions/msprof"} <= files(prefix)
    assert f'ExecStart="{prefix}/bin/profd"\n' in \
        (prefix / "lib/systemd/system/profd.service").read_text()
    assert all(path.stat().st_mode & 0o026 == 0o004 for path in (prefix / "share").rglob("*"))
    profile_with(prefix / "bin/msprof", prefix, tmp_path / "out")

    # As if an earlier release had had one more file.
    (prefix / "lib/retired.so").touch()
    with open(prefix / "lib/msprof/installed-files", "a") as manifest:
        manifest.write("lib/retired.so\n")
    make("install", f"PREFIX={prefix}")
    assert not (prefix / "lib/retired.so").exists()

    make("uninstall", f"PREFIX={prefix}")
    assert files(prefix) == {"lib/other.so"}
    assert "has put nothing" in make("uninstall", f"PREFIX={prefix}", status=2)


def test_installing_into_cann_replaces_nothing(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/msprof").write_text("the vendor's")
    assert f"{tmp_path}/bin/msprof" in make("install", f"PREFIX={tmp_path}", status=2)
    assert files(tmp_path) == {"bin/msprof"}
    assert (tmp_path / "bin/msprof").read_text() == "the vendor's"


def test_the_systems_paths_get_no_library_or_header(tmp_path):
    staged = tmp_path / "R&D's \\new root"
    make("install", f"DESTDIR={staged}", "PREFIX=/usr//local/.")
    prefix = staged / "usr/local"
    assert {path.name for path in prefix.iterdir()} == {"bin", "lib", "share"}
    assert [name for name in files(prefix) if re.search(r"\.(so|h)\b", name)
            and not name.startswith(("lib/msprof/", "share/doc/"))] == []
    flags = run("pkg-config", "--libs", "mspti",
                env={**os.environ, "PKG_CONFIG_PATH": prefix / "lib/pkgconfig"})
    assert "-L/usr/local/lib/msprof/lib " in flags
    profile_with(prefix / "bin/msprof", prefix / "lib/msprof", tmp_path / "out")
    make("uninstall", f"DESTDIR={staged}")
    assert files(prefix) == set() and (prefix / "share/man").is_dir()
    assert "below /" in make("install", f"DESTDIR={staged}", "PREFIX=//", status=2)
    assert "cannot have" in make("install", f"DESTDIR={staged}", "PREFIX=/opt/a:b", status=2)


@pytest.mark.parametrize("package, header, function", [
    ("mspti", "mspti.h", "msptiActivityFlushAll"),
    ("mstx", "mstx/ms_tools_ext.h", "mstxMarkA"),
    ("msprof-probe", "acl/acl_prof.h", "aclprofCreateStamp"),
])
def test_pkg_config_builds_a_program_that_runs(tmp_path, package, header, function):
    env = {**os.environ, "PKG_CONFIG_PATH": BUILD / "lib/pkgconfig"}
    (tmp_path / "a.c").write_text(f"#define MSTX_NO_IMPL\n#include <{header}>\n"
                                  f"void *volatile used = {function};\nint main(void) {{}}\n")
    run("cc", "a.c", *run("pkg-config", "--cflags", "--libs", package, env=env).split(),
        cwd=tmp_path)
    run(tmp_path / "a.out")


def test_binaries_are_hardened_and_libraries_have_sonames():
    libraries = [path for path in (BUILD / "lib").rglob("lib*.so") if not path.is_symlink()]
    programs = [BUILD / "bin/msprof", BUILD / "bin/profd"]
    assert len(libraries) > 3
    for path in libraries + programs:
        facts = run("readelf", "--wide", "--dynamic", "--segments", "--dyn-syms", path)
        assert "GNU_RELRO" in facts and "BIND_NOW" in facts, path
        assert re.search(r"GNU_STACK.* RW ", facts), path
        if path in libraries:
            assert f"soname: [{path.name}]" in facts
        else:
            assert " PIE" in facts and "__stack_chk_fail" in facts and "printf_chk" in facts, path


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_deb_is_whole(tmp_path):
    # From the tested tree, which saves building a second one.
    package = make("deb", f"DEB_DIRECTORY={tmp_path}/new", "DEB_BUILD=$(BUILD)").splitlines()[-1]
    run("dpkg-deb", "--raw-extract", package, tmp_path / "root")
    root = tmp_path / "root"
    assert "libsqlite3-0" in run("dpkg-deb", "--field", package, "Depends")
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/profd.json\n"
    assert {"DEBIAN/postinst", "usr/lib/systemd/system/profd.socket",
            "usr/share/man/man1/msprof.1.gz", "usr/lib/pkgconfig/mspti.pc"} <= files(root)
    run(root / "usr/bin/profd", "--check-config", f"--config={root}/etc/profd.json")
    profile_with(root / "usr/bin/msprof", root / "usr/lib/msprof", tmp_path / "out")


def test_the_debs_kernels_name_the_sources_that_it_brings(tmp_path):
    kernels = tmp_path / "examples/kernels.o"
    make(f"BUILD={tmp_path}", "SOURCES_AT=/usr/share/doc/msprof", kernels)
    assert b"/usr/share/doc/msprof\0" in kernels.read_bytes()
    assert os.fsencode(ROOT) + b"\0" not in kernels.read_bytes()
