# SPDX-License-Identifier: MIT
"""Each way in, as the README and the embedding page give it."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from manual import EMBEDDING, README
from shell import (CHECKOUT, HERE, STRICT, expect, expect_greetings, expect_same, needed, sh,
                   symbols)


@dataclass(frozen=True)
class Backend:
    name: str
    modules: tuple[str, ...] = ()  # all that pkg-config must know to build it
    library: str = ""

    @property
    def libraries(self) -> set[str]:
        return {f"lib{self.library}"} if self.library else set()


BACKENDS = (Backend("mutex"), Backend("ck_ring", ("ck",)),
            Backend("wfcq", ("liburcu-cds", "liburcu"), "urcu-common"))

# What the README's programs print. They get one more function, to show what they were linked with.
ANSWER = "144"
NAME_THE_BACKEND = """
#include <stdio.h>

__attribute__((constructor)) static void name_the_backend(void)
{
    printf("backend: %s\\n", tide_backend());
}
"""


def compile_command(build: Path, source: str) -> str:
    commands = json.loads((build / "compile_commands.json").read_text())
    return next(each["command"] for each in commands if Path(each["file"]).name == source)


def make_repository(work: Path) -> None:
    """Commit a copy of the working tree, so that changes not yet committed are tested too."""
    def ignored(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if name in (".git", "__pycache__", ".mypy_cache") or (
            Path(folder) == CHECKOUT and name.startswith("build"))]

    shutil.copytree(CHECKOUT, work / "repository", ignore=ignored)
    sh("git init -q; git add -A; git -c user.name=test -c user.email=test@example.org commit -qm -",
       work / "repository", GIT_CONFIG_GLOBAL="/dev/null")


def readme_installs(work: Path) -> None:
    script, = README.take("sh", "meson install")
    sh(script, work / "repository", DESTDIR=work / "staged")
    expect(any((work / "staged").rglob("libtidepool.so.0")), "no library was installed")


def readme_commands_are_steps_of_ci() -> None:
    """These take minutes, so they are not run a second time."""
    ci = (CHECKOUT / ".ci/run").read_text()
    for command in re.findall(r"^\S+", README.take("sh", "tests/run")[0], re.MULTILINE):
        expect(re.search(rf"^[^#\n]*\s{re.escape(command)}\b", ci, re.MULTILINE),
               f".ci/run does not run {command}")


def tarball(work: Path) -> None:
    """Everything that is installed from here on is built from the tarball."""
    script, = EMBEDDING.take("sh", section="Release tarball")
    sh(script.replace("/path/to/hello", str(work)), work / "repository")
    unpacked, = work.glob("tidepool-*")
    unpacked.rename(work / "release")


class User:
    """Someone who follows the embedding page with one backend."""

    def __init__(self, work: Path, backend: Backend) -> None:
        self.work = work
        self.backend = backend
        self.home = work / backend.name
        self.prefix = self.home / "prefix"
        # No other package is to be seen, so none can be required.
        self.variables: dict[str, str | Path] = {
            "PKG_CONFIG_LIBDIR": self.prefix / "lib/pkgconfig", "PKG_CONFIG_PATH": "",
            "LD_LIBRARY_PATH": self.prefix / "lib"}

    def adapt(self, text: str) -> str:
        link = f"-l{self.backend.library}" if self.backend.library else ""
        for theirs, ours in (("wfcq", self.backend.name), ("-lurcu-common", link),
                             ("/opt/tidepool", self.prefix),
                             ("/path/to/tidepool", self.work / "repository")):
            text = re.sub(f"(?<![\\w-]){re.escape(theirs)}", str(ours), text)
        return text

    def scripts(self, section: str) -> list[str]:
        return [self.adapt(script) for script in EMBEDDING.take("sh", section=section)]

    def project(self, section: str) -> Path:
        """A new folder with the README's programs and the files that the section shows."""
        folder = self.home / section.replace(" ", "-")
        programs = {Path(f"hello.{language}"): README.take(language)[0] + NAME_THE_BACKEND
                    for language in ("c", "cpp")}
        for name, text in {**programs, **EMBEDDING.take_files(section)}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(self.adapt(text))
        return folder

    def follow(self, section: str, programs: int, **variables: str | Path) -> Path:
        folder = self.project(section)
        output = sh("".join(self.scripts(section)), folder, **{**self.variables, **variables})
        expect_greetings(output, self.backend.name, programs, ANSWER)
        return folder

    def install(self) -> None:
        script, = self.scripts("Install")
        if (self.work / "release/build").exists():
            script = script.replace("meson setup", "meson setup --reconfigure")
        sh(script, self.work / "release", CFLAGS="-g")  # for the ABI check
        expect_same("libraries", needed(self.prefix / "lib/libtidepool.so"), self.backend.libraries)

    def single_file(self) -> None:
        folder = self.project("Single file")
        generate, build = self.scripts("Single file")
        sh(generate.replace("/path/to/hello", str(folder)), self.work / "release")
        # A variable that two sources both declare static would silently become one.
        sh(f"cc -std=c11 {STRICT} -Wredundant-decls -fsyntax-only tidepool.c", folder)
        expect_greetings(sh(build, folder), self.backend.name, greeting=ANSWER)
        expect_same("libraries", needed(folder / "hello"), self.backend.libraries)
        self.runs_cxx(folder, self.cxx_snippet("sh", "tidepool.o") + "./hello-cpp")

    def cxx_snippet(self, language: str, containing: str = "") -> str:
        snippet, = EMBEDDING.take(language, containing, section="C++")
        return self.adapt(snippet).replace("c++ -std", f"c++ {STRICT} -std")

    def runs_cxx(self, folder: Path, script: str) -> None:
        """The header is the same for every backend, and slow to compile."""
        if self.backend == BACKENDS[0]:
            expect_greetings(sh(script, folder, **self.variables), self.backend.name, 1, ANSWER)

    def add_cxx_to(self, build_file: Path, language: str) -> None:
        build_file.write_text(build_file.read_text() + self.cxx_snippet(language))

    def admin(self) -> None:
        folder = self.project("The admin library")
        output = sh("".join(self.scripts("The admin library")), folder, **self.variables)
        expect(re.search(r"^tidepool_\w+\{.*orders", output, re.MULTILINE), f"no metric: {output}")

    def pkg_config(self) -> None:
        folder = self.follow("pkg-config", programs=2)
        expect_same("libraries", needed(folder / "hello"), {"libtidepool"})
        expect_same("libraries", needed(folder / "hello-static"), set())
        headers = sh("cc -M hello.c $(pkg-config --cflags tidepool)", folder, **self.variables)
        expect(not re.search(r"/ck_\w+\.h|/urcu", headers), f"a backend's header is in: {headers}")
        named = sh("pkg-config --variable=queue_backend tidepool", folder, **self.variables)
        expect(named.strip() == self.backend.name, f"queue_backend is {named}")
        self.runs_cxx(folder, self.cxx_snippet("sh", "pkg-config") + "./hello-cpp")

    def cmake_from_a_moved_prefix(self) -> None:
        installed = self.prefix
        self.prefix = installed.rename(self.home / "moved")
        try:
            folder = self.follow("CMake", programs=2)
            self.add_cxx_to(folder / "CMakeLists.txt", "cmake")
            self.runs_cxx(folder, "cmake --build shared; shared/hello-cpp")
        finally:
            self.prefix = self.prefix.rename(installed)
        expect_same("libraries", needed(folder / "shared/hello"), {"libtidepool"})
        expect_same("libraries", needed(folder / "static/hello"), self.backend.libraries)

    def plugins(self) -> None:
        folder = self.project("Plugins")
        shutil.copy(HERE / "plugin.c", folder)
        sh("".join(self.scripts("Plugins")), folder, **self.variables)
        expect_same("exports", symbols(folder / "private.so"), {"plugin_run"})
        output = sh(f'cc {STRICT} "$HOST" -ldl -o host; ./host ./plugin.so; ./host ./private.so',
                    folder, HOST=HERE / "host.c", **self.variables,
                    GLIBC_TUNABLES="glibc.malloc.tcache_count=0")  # its blocks count as in use
        expect(output.count(f"backend: {self.backend.name}\n") == 2, output)

    def older_structs(self) -> None:
        output = sh(f'cc {STRICT} "$OLDER" $(pkg-config --libs tidepool) -o older; ./older',
                    self.home, OLDER=HERE / "older.c", **self.variables)
        expect_greetings(output, self.backend.name)

    def subproject(self) -> None:
        modules = self.home / "modules"
        modules.mkdir(parents=True)
        for module in self.backend.modules:
            sh(f'cp "$(pkg-config --variable=pcfiledir {module})/{module}.pc" .', modules)
        folder = self.follow("Meson subproject", programs=1, CXX="false", PKG_CONFIG_LIBDIR=modules)
        expect_same("libraries", needed(folder / "build/hello"), self.backend.libraries)

        def introspect(what: str) -> str:
            return (folder / f"build/meson-info/intro-{what}.json").read_text()

        built = {each["name"] for each in json.loads(introspect("targets"))
                 if each["build_by_default"]}
        expect_same("targets", built, {"hello", "core", "tidepool"})
        expect(introspect("tests") == "[]", "the subproject adds tests")
        expect(introspect("installed") == "{}", "the subproject installs files")

        if self.backend == BACKENDS[0]:
            sh("meson setup debug --force-fallback-for=tidepool", folder)
            for build, level in (("build", "-O3"), ("debug", "-O0")):
                found = re.findall(r"-O\w+", compile_command(folder / build, "submit.c")) or ["-O0"]
                expect(found == [level], f"the subproject has {found} in a project with {level}")
        self.add_cxx_to(folder / "meson.build", "meson")
        self.runs_cxx(folder, "meson compile -C build; build/hello-cpp")
