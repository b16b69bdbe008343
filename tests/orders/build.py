# SPDX-License-Identifier: MIT
"""Build the scenarios, and a copy of the library with its sites marked, for each backend."""

import re
import subprocess
from pathlib import Path

import sites

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FOLDER = ROOT / "build-orders"
BACKENDS = ["mutex", "ck_ring", "wfcq"]

# So that a few items fill a block or a ring.
SHRUNK = {
    "queues/mutex.c": {"SEGMENT_ITEMS": "((size_t)2)"},
    "queues/wfcq.c": {"BLOCK_NODES": "((size_t)2)"},
    "core/base/blocks.h": {"TIDE_BLOCK_BYTES": "((size_t)4096)"},
    "queues/ck_ring.c": {"SMALLEST_SLOTS": "4U", "RING_COUNT": "4", "SHOWN_AT_ONCE": "2U"},
    "queues/backend.h": {"TIDE_STORE_KEEP_MAX": "((size_t)16)", "TIDE_SWEEP_STEP": "2"},
}

# The copy is what users get on a CPU that reorders. shim/ck_ring.h says why a slot is read so.
REPLACED = {
    "core/base/cpu.h": {"#define TIDE_TSAN 1": ""},
    "core/base/sanitizer.h": {"#ifdef TIDE_TSAN": "#if 1"},
    "queues/ck_ring.c": {
        "#if defined(__x86_64__) || defined(__i386__)": "#if 0",
        "*item = slots[head & out->mask];":
            "copy_relaxed(item, &slots[head & out->mask], sizeof(*item));",
    },
}

RULES = f"""
common = -g -fno-pie -D_GNU_SOURCE -I{HERE}/model -MD
rule checked
  command = clang $common -std=c11 -Werror=implicit-function-declaration -fsanitize=thread $
    -fsanitize-coverage=func,trace-loads,trace-stores $
    -mllvm -tsan-instrument-func-entry-exit=0 -femulated-tls -include site.h -D_LGPL_SOURCE $
    '-DTIDE_VERSION=""' -I. -I{HERE}/shim -Icore -Icore/include -Iqueues $
    -MF $out.dep -c $in -o $out
  depfile = $out.dep
rule model
  command = clang $common -O2 $flags -MF $out.dep -c $in -o $out
  depfile = $out.dep
rule link
  command = ld -r $in $$(nm system.o | sed -n 's/.* __wrap_/--wrap=/p') -o $out.all && $
    clang++ -no-pie $out.all $model -o $out
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def adapt(name: str, source: str) -> str:
    for constant, value in SHRUNK.get(name, {}).items():
        source, count = re.subn(rf"^(#define {constant}) .*", rf"\1 {value}", source, flags=re.M)
        if count != 1:
            raise SystemExit(f"{name} does not define {constant}; see SHRUNK in {__file__}")
    for old, new in REPLACED.get(name, {}).items():
        if old not in source:
            raise SystemExit(f"{name} does not have {old}; see REPLACED in {__file__}")
        source = source.replace(old, new)
    return source


def copy_wfcqueue() -> None:
    """liburcu relies on plain writes of links, and on dependent loads, which C11 does not order."""
    source = next(Path("/usr/include").glob("**/urcu/static/wfcqueue.h")).read_text()
    source = re.sub(r"\t(\S+[>.]next) = (\w+);", r"\tSTORE_RELAXED(\1, \2);", source)
    write(FOLDER / "urcu/static/wfcqueue.h",
          source.replace("next = CMM_LOAD_SHARED(", "next = LOAD_TO_FOLLOW("))


def build() -> list[str]:
    """Returns every site."""
    found: list[str] = []
    core = []
    for path in sorted([*ROOT.glob("core/**/*.[ch]"), *ROOT.glob("queues/*.[ch]")]):
        name = path.relative_to(ROOT).as_posix()
        if not name.startswith("core/admin/"):
            source, in_file = sites.mark(name, adapt(name, path.read_text()))
            write(FOLDER / name, source)
            found += in_file
            if name.endswith(".c") and name not in [f"queues/{each}.c" for each in BACKENDS]:
                core.append(name)
    copy_wfcqueue()

    model = [*HERE.glob("model/*.cpp"), *sorted(HERE.glob("model/*.c"))]
    write(FOLDER / "core.c", "".join(f'#include "{name}"\n' for name in core))
    checked = {"core.o": "core.c"}  # as one file it compiles several times faster
    checked |= {f"scenarios/{path.stem}.o": str(path) for path in sorted(HERE.glob("scenarios/*.c"))}
    model_objects = " ".join(f"{path.stem}.o" for path in model)
    lines = [f"model = {model_objects}", RULES]
    for path in model:
        lines.append(f"build {path.stem}.o: model {path}")
        if path.suffix == ".cpp":
            lines.append("  flags = -std=c++17 -O1 -g0")
    lines += [f"build {target}: checked {source}" for target, source in checked.items()]
    for backend in BACKENDS:
        lines += [f"build {backend}.o: checked queues/{backend}.c",
                  f"build {backend}: link {backend}.o {' '.join(checked)} | {model_objects}"]
    write(FOLDER / "build.ninja", "\n".join(lines) + "\n")
    result = subprocess.run(["ninja", "--quiet", "-C", FOLDER], capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(result.stdout + result.stderr)
    return found
