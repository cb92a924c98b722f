"""Packs the built package into a wheel for pip, with the standard library alone (PEP 517)."""
import base64
import hashlib
import platform
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

METADATA = """Metadata-Version: 2.1
Name: mspti
Version: {version}
Summary: Monitors for the kernels, markers and collectives of an Ascend application
Requires-Python: >=3.10
"""
WHEEL = """Wheel-Version: 1.0
Generator: msprof
Root-Is-Purelib: false
Tag: {tag}
"""


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    if not (ROOT / "VERSION").exists():
        raise SystemExit("This folder lacks the libraries. Run make, and install "
                         "build/tools/mspti/python instead.")
    version = (ROOT / "VERSION").read_text().strip()
    tag = f"py3-none-linux_{platform.machine()}"
    info = f"mspti-{version}.dist-info"
    files = {str(path.relative_to(ROOT)): path.read_bytes()
             for path in sorted((ROOT / "mspti").rglob("*"))
             if not path.is_dir() and path.suffix != ".pyc"}
    files[f"{info}/METADATA"] = METADATA.format(version=version).encode()
    files[f"{info}/WHEEL"] = WHEEL.format(tag=tag).encode()
    record = "".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()

    name = f"mspti-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory) / name, "w") as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return name
