# SPDX-License-Identifier: MIT
"""Plant violations in a clean tree, and see .ci/layers report them and nothing else."""

import itertools
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LAYERS = Path(__file__).resolve().parents[2] / ".ci/layers"

CORE = ["base", "sync", "task", "sched", "workers", "pool"]
ADMIN = ["common", "events", "config", "tuner", "monitor", "page", "http"]


def includes(*names):
    return "".join(f'#include "{name}"\n' for name in names)


def clean_tree():
    """In each folder, user.c includes all that it may, and leaf.h includes nothing."""
    tree = {
        "core/include/tidepool.h": "#include <tidepool/base.h>\n",
        "core/include/tidepool/base.h": "#include <stddef.h>\n",
        "core/admin/include/tidepool/admin.h": "#include <tidepool.h>\n",
        "core/admin/admin.c": includes(*(f"{folder}/leaf.h" for folder in ADMIN)),
        "core/admin/admin.h": "",
        "core/package/meson.build": "",
        "queues/backend.h": includes("not_in_the_tree.h"),
        "queues/mutex.c": includes("backend.h", "../core/base/leaf.h"),
        "tests/harness.h": includes("../core/pool/leaf.h"),
    }
    libraries = ("core", CORE, "backend.h"), ("core/admin", ADMIN, "tidepool/admin.h")
    for top, folders, extra in libraries:
        for count, folder in enumerate(folders, 1):
            allowed = [f"{lower}/leaf.h" for lower in folders[:count]]
            allowed += [] if folder == "base" else [extra]
            tree[f"{top}/{folder}/leaf.h"] = tree[f"{top}/{folder}/user.h"] = ""
            tree[f"{top}/{folder}/user.c"] = includes("user.h", "tidepool.h", *allowed)
    return tree


def check(tree):
    with tempfile.TemporaryDirectory() as root:
        for name, text in tree.items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return subprocess.run([sys.executable, LAYERS, root], capture_output=True, text=True)


class Layers(unittest.TestCase):
    def expect(self, planted, *lines):
        result = check(clean_tree() | planted)
        self.assertCountEqual(result.stderr.splitlines(), lines)
        self.assertEqual(result.returncode, 1 if lines else 0)

    def expect_refused(self, source, text, target, line=1):
        with self.subTest(source=source, text=text):
            folder = Path(source).parent
            self.expect({source: text},
                        f"{source}:{line}: includes {target}, which {folder}/ may not use")

    def test_a_clean_tree_passes(self):
        self.expect({})

    def test_a_tree_with_no_sources_fails(self):
        self.assertEqual(check({}).returncode, 1)

    def test_no_folder_includes_a_later_one(self):
        planted, lines = {}, []
        for top, folders in ("core", CORE), ("core/admin", ADMIN):
            for lower, higher in itertools.combinations(folders, 2):
                source = f"{top}/{lower}/uses_{higher}.c"
                planted[source] = "\n" + includes(f"{higher}/leaf.h")
                lines.append(f"{source}:2: includes {top}/{higher}/leaf.h, "
                             f"which {top}/{lower}/ may not use")
        self.expect(planted, *lines)

    def test_the_spelling_makes_no_difference(self):
        for text in [
            '#include "../pool/leaf.h"',
            '#include "base/../pool/leaf.h"',
            "#include <pool/leaf.h>",
            "#include <../core/pool/leaf.h>",
            ' #  include"pool/leaf.h" // why',
            '/* a */ # /* b */ include /* c */ "pool/leaf.h"',
            '#include \\\n\t"pool/leaf.h"',
            '#include_next "pool/leaf.h"',
        ]:
            self.expect_refused("core/base/bad.c", text, "core/pool/leaf.h")

    def test_comments_are_skipped_and_their_lines_counted(self):
        bad = includes("pool/leaf.h")
        text = f'/*\n{bad}*/\n// {bad}char *s = "/*";\n#if 0\n{bad}#endif /* */\n'
        self.expect_refused("core/base/bad.c", text, "core/pool/leaf.h", line=7)

    def test_only_quotes_look_beside_the_file(self):
        twin = {"core/admin/http/backend.h": ""}
        self.expect(twin | {"core/admin/http/a.c": includes("backend.h")})
        self.expect(twin | {"core/admin/http/a.c": "#include <backend.h>"},
                    "core/admin/http/a.c:1: includes queues/backend.h, "
                    "which core/admin/http/ may not use")

    def test_public_headers_include_nothing_private(self):
        self.expect_refused("core/include/bad.h", includes("base/leaf.h"), "core/base/leaf.h")
        self.expect_refused("core/admin/include/bad.h", includes("common/leaf.h"),
                            "core/admin/common/leaf.h")

    def test_the_admin_uses_only_the_public_api(self):
        self.expect_refused("core/admin/bad.c", includes("base/leaf.h"), "core/base/leaf.h")
        self.expect_refused("core/admin/http/bad.c", includes("backend.h"), "queues/backend.h")

    def test_the_admin_s_folders_do_not_include_its_top(self):
        self.expect_refused("core/admin/http/bad.c", includes("admin.h"), "core/admin/admin.h")

    def test_the_core_does_not_use_the_admin(self):
        self.expect_refused("core/pool/bad.c", includes("common/leaf.h"),
                            "core/admin/common/leaf.h")
        self.expect_refused("core/pool/bad.c", "#include <tidepool/admin.h>",
                            "core/admin/include/tidepool/admin.h")

    def test_the_core_includes_no_backend_and_no_test(self):
        self.expect_refused("core/pool/bad.c", includes("mutex.c"), "queues/mutex.c")
        self.expect_refused("core/pool/bad.c", includes("../../tests/harness.h"), "tests/harness.h")

    def test_queues_come_between_the_base_and_the_rest_of_the_core(self):
        self.expect_refused("queues/bad.c", "#include <tidepool.h>", "core/include/tidepool.h")
        self.expect_refused("queues/bad.c", includes("../core/sync/leaf.h"), "core/sync/leaf.h")
        self.expect_refused("core/base/bad.c", includes("backend.h"), "queues/backend.h")

    def test_every_c_file_is_in_a_known_folder(self):
        folders = ["core", "core/misc", "core/package", "core/pool/inner", "core/admin/misc"]
        strays = [Path(folder, name) for folder in folders for name in ("stray.c", "stray.h")]
        self.expect({str(path): "" for path in strays}, *(
            f"{path}:1: {path.parent}/ is not a folder for C files; see .ci/layers"
            for path in strays))

    def test_an_include_through_a_macro_is_refused(self):
        self.expect({"core/base/bad.c": '#define NAME "pool/leaf.h"\n#include NAME\n'},
                    "core/base/bad.c:2: an include through a macro cannot be checked")

    def test_a_cycle_through_sources_and_headers_is_named(self):
        self.expect(
            {
                "core/task/a.h": "",
                "core/task/a.c": includes("a.h", "task/b.h"),
                "core/task/b.h": includes("c.h"),
                "core/task/c.h": "",
                "core/task/c.c": includes("../task/a.h"),
            },
            "core/task/a.c:2: cycle of modules: "
            "core/task/a -> core/task/b -> core/task/c -> core/task/a",
            "    core/task/a.c:2: includes core/task/b.h",
            "    core/task/b.h:1: includes core/task/c.h",
            "    core/task/c.c:1: includes core/task/a.h",
        )

    def test_each_separate_cycle_is_named(self):
        planted, lines = {}, []
        for folder in "core/admin/http", "queues":
            a, b = f"{folder}/a", f"{folder}/b"
            planted |= {f"{a}.h": includes("b.h"), f"{b}.h": includes("a.h")}
            lines += [f"{a}.h:1: cycle of modules: {a} -> {b} -> {a}",
                      f"    {a}.h:1: includes {b}.h", f"    {b}.h:1: includes {a}.h"]
        self.expect(planted, *lines)
