"""Names, lines and inlined calls across toolchains, debug files and source trees.

Most tests resolve every instruction of a program, through the resolver and a real result, so that
they do not depend on where samples fall.
"""

import collections
import http.server
import os
import re
import shutil
import socket
import tempfile
import threading
import time
from pathlib import Path

import pytest

from support import (BUILD_DIR, WORKLOADS, build, calor, close, collect, line_of, require, rows,
                     run, summary, total)

RESOLVE = BUILD_DIR / "tests" / "resolve" / "resolve-addresses"

Frame = collections.namedtuple("Frame", "id name full_name home file line")

CPP_FUNCTIONS = {
    "(anonymous namespace)::Secret::peek", "(anonymous namespace)::hidden", "file_local", "main",
    "main::{lambda(int)#1}::operator()", "main::{lambda(int)#2}::operator()",
    "outer::Box<int>::Box", "outer::Box<int>::convert<long>", "outer::Box<int>::operator()",
    "outer::Box<int>::operator<", "outer::Box<int>::~Box", "outer::shared",
    "outer::shared::{lambda()#1}::operator()", "outer::tagged",
    "outer::tagged::{lambda(char)#1}::operator()", "plain",
}
FORTRAN_FUNCTIONS = {"contained_step", "external_step", "grid::relax"}


def instructions(program):
    """Their addresses, without the padding between functions."""
    listing = run("objdump", "-d", "--no-show-raw-insn", program).stdout
    return re.findall(r"^ *([0-9a-f]+):\t(?!.*nop|xchg +%ax|int3)", listing, re.MULTILINE)


class Resolved:
    """`chains` has the frames of each address, innermost first."""

    def __init__(self, program, *search_dirs, addresses=None):
        self.chains, self.warnings = {}, []
        # The stored ids depend on the order in which the resolver's threads work.
        ids = {}
        self.result = Path(tempfile.mkdtemp(dir="."))
        done = run(RESOLVE, self.result, Path(program).resolve(), *search_dirs,
                   input="\n".join(addresses or instructions(program)))
        for kind, *fields in (line.split("\t") for line in done.stdout.splitlines()):
            if kind == "address":
                chain = self.chains[fields[0]] = []
            elif kind == "frame":
                chain.append(Frame(ids.setdefault(fields[0], len(ids)), *fields[1:]))
            else:
                self.warnings += fields
        assert all(self.chains.values())
        self.frames = {frame for chain in self.chains.values() for frame in chain}
        self.names = {frame.name for frame in self.frames}

    def functions_of(self, source):
        return {(f.name, f.full_name, f.home) for f in self.frames if f.home.endswith(source)}

    def names_of(self, source):
        return {name for name, _, _ in self.functions_of(source)}

    def ids_of(self, name):
        return {frame.id for frame in self.frames if frame.name == name}

    def copies(self):
        """How many source files the result holds."""
        return sum(path.is_file() and path.suffix != ".symbols" for path in self.result.rglob("*"))


def symbol_addresses(program):
    listing = run("nm", "--defined-only", program).stdout
    return {name: f"{int(address, 16):x}"
            for address, _, name in (line.split() for line in listing.splitlines())}


def build_id(program):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]


def split_off(program, debug_file, *strip_options):
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", program, debug_file)
    run("objcopy", "--strip-all", *strip_options, program)


def expect_same(resolved, reference):
    assert resolved.warnings == []
    assert resolved.chains == reference.chains


@pytest.mark.parametrize("toolchain", [
    "gcc", "clang", "clang -gdwarf-4", "gcc -no-pie", "gcc -static", "gcc -fuse-ld=gold",
    "gcc -fuse-ld=lld", "gcc -flto", "gcc -gdwarf-4 -gz", "gcc -gz=zlib-gnu", "gcc -gdwarf64",
    "gcc -Wl,--compress-debug-sections=zstd", "gcc -fno-asynchronous-unwind-tables",
])
def test_lines_agree_with_llvm(toolchain):
    require("llvm-symbolizer")
    compiler, *flags = toolchain.split()
    program = build("split.c", *flags, compiler=compiler)
    run("objcopy", "--decompress-debug-sections", program, "plain")
    resolved = Resolved(program)
    own = {address: chain for address, chain in resolved.chains.items() if chain[-1].home}
    answers = run("llvm-symbolizer", "-e", "plain", input="\n".join(f"0x{a}" for a in own)).stdout

    assert {"main", "two_lines", "host", "inlined"} <= resolved.names_of("split.c")
    for chain, answer in zip(own.values(), answers.strip().split("\n\n"), strict=True):
        lines = [int(line) for line in re.findall(r":(\d+):\d+$", answer, re.MULTILINE)]
        assert [int(frame.line) for frame in chain] == lines


def test_cpp_function_is_the_same_at_every_level():
    builds = [Resolved(build("names.cpp", *flags.split(), compiler="g++"))
              for flags in ("-O0", "-O2", "-O2 -flto")]
    assert builds[0].names_of("names.cpp") == CPP_FUNCTIONS
    assert {full_name for name, full_name, _ in builds[0].functions_of("names.cpp")
            if name == "file_local"} == {"file_local(char const*, unsigned long)",
                                         "file_local(double)"}
    for resolved in builds[1:]:
        assert resolved.functions_of("names.cpp") == builds[0].functions_of("names.cpp")


def test_cpp_names_without_dwarf_and_with_clang():
    assert Resolved(build("names.cpp", "-O0", "-g0", compiler="g++")).names >= CPP_FUNCTIONS
    clang = Resolved(build("names.cpp", compiler="clang++"))
    assert clang.names_of("names.cpp") >= {name for name in CPP_FUNCTIONS if "lambda" not in name}


@pytest.mark.parametrize("toolchain", ["g++ -g0 -g1", "clang++ -gline-tables-only"])
def test_minimal_debug_information_invents_no_parameters(toolchain):
    compiler, *flags = toolchain.split()
    frames = Resolved(build("names.cpp", *flags, compiler=compiler)).frames
    assert {frame.full_name for frame in frames if frame.name == "file_local"} == {"file_local"}


def test_fortran_names():
    described = Resolved(build("names.f90", "-fopenmp", compiler="gfortran"))
    assert described.names >= FORTRAN_FUNCTIONS | {"solver"}
    bare = Resolved(build("names.f90", "-fopenmp", "-O0", "-g0", compiler="gfortran"))
    assert bare.names >= FORTRAN_FUNCTIONS | {"MAIN__"}


@pytest.mark.parametrize("flags", [[], ["-Csymbol-mangling-version=v0"]], ids=["default", "v0"])
def test_rust_names(flags):
    require("rustc")
    run("rustc", "-g", "-O", *flags, WORKLOADS / "names.rs")
    addresses = [f"{int(start, 16) + offset:x}" for name, start in symbol_addresses("names").items()
                 if "5names" in name or "..grid" in name for offset in range(16)]
    assert Resolved("names", addresses=addresses).names >= {
        "names::main", "names::twice", "<names::grid::Cell as core::clone::Clone>::clone"}


@pytest.mark.parametrize("toolchain", ["g++", "g++ -O0", "g++ -flto", "clang++", "clang++ -O0",
                                       "clang++ -fno-pic -no-pie -fuse-ld=lld"])
def test_outlined_body_is_its_parent(toolchain):
    compiler, *flags = toolchain.split()
    resolved = Resolved(build("outlined.cpp", "-fopenmp", *flags, compiler=compiler))
    assert not [name for name in resolved.names if re.search(r"\._?omp", name)]
    assert all(len(resolved.ids_of(name)) == 1 for name in resolved.names_of("outlined.cpp"))
    for number, text in enumerate(Path("outlined.cpp").read_text().splitlines(), 1):
        if wanted := re.search(r"// in (.*)", text):
            chains = [chain for chain in resolved.chains.values()
                      if chain[0].line == str(number) and chain[0].file.endswith("outlined.cpp")]
            names = {re.sub(r"\$_\d|{lambda.*}", "lambda", chain[0].name) for chain in chains}
            assert names == set(wanted[1].split())
            assert all(len({frame.id for frame in chain}) == len(chain) for chain in chains)


@pytest.mark.parametrize("toolchain", ["gcc -g0", "clang -g0", "clang -gline-tables-only"])
def test_outlined_body_is_its_parent_without_debug_information(toolchain):
    compiler, flag = toolchain.split()
    program = build("omp.c", "-fopenmp", flag, compiler=compiler)
    resolved = Resolved(program)
    bodies = [resolved.chains[address][-1] for name, address in symbol_addresses(program).items()
              if re.search(r"\._?omp", name) and address in resolved.chains]
    assert {body.name for body in bodies} == {"even", "lopsided", "main"}
    assert all(len(resolved.ids_of(body.name)) == 1 for body in bodies)


def test_outlined_bodies_of_inlined_instances_stay_apart_with_minimal_information():
    program = build("outlined.cpp", "-fopenmp", "-g0", "-g1", compiler="g++")
    bodies = [address for name, address in symbol_addresses(program).items()
              if re.match(r"_Z3sum.*_omp_fn", name)]
    assert Resolved(program, addresses=bodies).names == {"sum<int>", "sum<double>"}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_adding_a_pragma_keeps_the_function(compiler):
    for result, pragma in (("serial", ""), ("parallel", "#pragma omp parallel for\n")):
        Path("fill.c").write_text(f"""#include "truth.h"
            static void fill(void) {{
              {pragma}for (int part = 0; part < 2; part++)
                BURN(0.1);
            }}
            int main(void) {{ fill(); }}""")
        collect(build("fill.c", "-fopenmp", compiler=compiler), result=result)
    row, = (row for row in rows("-r", "parallel", result="serial") if "fill" in row["Function"])
    assert min(row["Result 1:CPU Time"], row["Result 2:CPU Time"]) > 0.15
    listing = calor("-report", "hotspots", "-r", "parallel", "-source-object", "function=fill",
                    "-group-by", "address").stdout
    assert "mulsd" in listing


@pytest.mark.parametrize("flags", ["-g", "-g0", "-g -flto", "-g0 -flto"])
def test_static_namesakes_stay_apart_and_parts_stay_together(flags):
    step = "static __attribute__((noipa)) int step(int x) {{ return x * {0}; }}\n"
    Path("a.c").write_text(step.format(3) + "int other(int x) { return step(x); }\n")
    Path("b.c").write_text(step.format(5) + """
        void abort(void); int other(int);
        __attribute__((noipa)) int checked(int x) { if (x == 99) abort(); return step(x); }
        int main(int argc, char **argv) { return checked(argc) + other(argc); }""")
    program = build("b.c", "a.c", *flags.split())
    assert "checked.cold" in symbol_addresses(program)
    resolved = Resolved(program)
    assert (len(resolved.ids_of("step")), len(resolved.ids_of("checked"))) == (2, 1)
    assert not [name for name in resolved.names if "." in name]


def test_discarded_function_lends_no_lines():
    Path("gc.c").write_text("volatile int sink;\nint main(void) { return sink * 7 + sink; }\n"
                            "void unused(void) {\n" + "sink++;\n" * 2000 + "}\n")
    resolved = Resolved(build("gc.c", "-ffunction-sections", "-Wl,--gc-sections"))
    assert {(frame.name, frame.line) for frame in resolved.frames if frame.file} == {("main", "2")}


@pytest.mark.parametrize("flags", ["", "-Wl,-z,now", "-fcf-protection -Wl,-z,ibtplt",
                                   "-fuse-ld=lld", "-fuse-ld=gold", "-static"])
def test_linker_stubs(flags):
    Path("stubs.c").write_text("""
        #include <string.h>
        int main(int argc, char **argv) { return strlen(argv[0]); }""")
    program = build("stubs.c", *flags.split())
    listing = run("objdump", "-d", "--disassemble=main", program).stdout
    assert Resolved(program, addresses=re.findall(r"call +(\w+)", listing)).names == {"strlen@plt"}


@pytest.mark.parametrize("flags", ["", "-fno-asynchronous-unwind-tables"])
def test_stripped_function_is_not_named_after_its_neighbour(flags):
    Path("lib.c").write_text("""
        static int secret(int);
        int exported(int x) { return secret(x) + 1; }
        static int secret(int x) { return x * 3; }
        static int after(int x) { return x * 5; }
        int last(int x) { return after(x) + secret(x); }
        static int caller(int);
        static int callee(int x) { return x ? caller(x - 1) : 0; }
        static int caller(int x) { return callee(x) + 1; }""")
    library = build("lib.c", "-O0", "-shared", "-fPIC", *flags.split())
    starts = symbol_addresses(library)
    run("strip", library)
    resolved = Resolved(library)
    assert resolved.warnings == []
    assert resolved.chains[starts["exported"]][0].name == "exported"
    for name in ("secret", "callee", "caller"):
        assert resolved.chains[starts[name]][0].name == f"func@0x{starts[name]}"


def test_file_without_section_headers():
    program = Path(build("split.c"))
    start = symbol_addresses(program)["two_lines"]
    content = bytearray(program.read_bytes())
    content[0x28:0x30], content[0x3c:0x40] = bytes(8), bytes(4)
    program.write_bytes(content)
    assert Resolved(program, addresses=[f"{int(start, 16) + 9:x}"]).names == {f"func@0x{start}"}


def test_public_name_of_a_libc_function():
    libc = run("gcc", "-print-file-name=libc.so.6").stdout.strip()
    listing = run("nm", "-D", libc).stdout
    for name in ("malloc", "free", "puts", "__libc_start_main"):
        address = re.search(rf"0*(\w+) \w {name}@@", listing)[1]
        assert Resolved(libc, addresses=[address]).chains[address][-1].name == name


@pytest.mark.parametrize("toolchain", ["gcc", "gcc -gdwarf-4", "clang"])
def test_split_dwarf_in_place_moved_and_missing(toolchain):
    compiler, *flags = toolchain.split()
    reference = Resolved(build("split.c", *flags, compiler=compiler))
    Path("built").mkdir()
    run(compiler, "-O2", "-g", "-gsplit-dwarf", *flags, "-c", Path("split.c").resolve(),
        cwd="built")
    run(compiler, "-pthread", "split.o", "-o", "split", cwd="built")
    expect_same(Resolved("built/split"), reference)

    Path("built").rename("moved")
    expect_same(Resolved("moved/split"), reference)

    Path("moved/split.dwo").unlink()
    resolved = Resolved("moved/split")
    assert len(resolved.warnings) == 1 and "split.dwo" in resolved.warnings[0]
    assert "two_lines" in resolved.names_of("split.c")


def test_dwz():
    require("dwz")
    program = build("names.cpp", compiler="g++")
    reference = Resolved(program)
    shutil.copy(program, "twin")
    run("dwz", "-m", "common.debug", program, "twin")
    expect_same(Resolved(program), reference)

    Path("elsewhere").mkdir()
    Path("common.debug").rename("elsewhere/common.debug")
    expect_same(Resolved(program, "elsewhere"), reference)
    resolved = Resolved(program)
    assert "dwz" in resolved.warnings[0] and "main" in resolved.names


@pytest.mark.parametrize("link_flag", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_debug_link_past_a_stripped_copy_and_a_mismatch(link_flag):
    program = build("split.c", link_flag)
    reference = Resolved(program)
    split_off(program, ".debug/split.debug", "--add-gnu-debuglink=.debug/split.debug")
    shutil.copy(program, "split.debug")
    expect_same(Resolved(program), reference)

    split_off(build("split.c", "-O1", link_flag, output="other"), ".debug/split.debug")
    resolved = Resolved(program)
    assert "another build" in resolved.warnings[0] and "two_lines" not in resolved.names


def test_mini_debug_info():
    require("xz")
    program = build("split.c")
    run("objcopy", "--only-keep-debug", program, "mini")
    run("objcopy", "--strip-debug", "mini")
    run("xz", "mini")
    run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", program)
    assert {"two_lines", "host"} <= Resolved(program).names


@pytest.mark.parametrize("prefix", [".", "/gone/away"])
def test_remapped_and_moved_sources(prefix):
    Path("tree/src").mkdir(parents=True)
    Path("tree/build").mkdir()
    Path("tree/src/one.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "-g", f"-ffile-prefix-map={Path('tree').resolve()}={prefix}", "src/one.c", "-o",
        "build/one", cwd="tree")
    assert Resolved("tree/build/one").copies() == (1 if prefix == "." else 0)
    Path("tree/src").rename("new place")
    assert Resolved("tree/build/one").copies() == 0
    assert Resolved("tree/build/one", "new place").copies() == 1


def test_source_that_is_a_pipe_is_not_read():
    Path("one.c").write_text("int main(void) { return 0; }\n")
    program = build("one.c")
    Path("one.c").unlink()
    os.mkfifo("one.c")
    assert Resolved(program).copies() == 0


@pytest.fixture
def use_server(monkeypatch, work_dir):
    def use(port):
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(work_dir / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
    return use


@pytest.fixture
def served(use_server):
    """A folder that a server on this machine offers as debuginfod does."""
    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        use_server(server.server_port)
        yield Path("buildid")
        server.shutdown()


def test_debuginfod_sends_debug_file_and_supplement(served):
    require("dwz")
    program = build("names.cpp", compiler="g++")
    reference = Resolved(program)
    shutil.copy(program, "twin")
    run("dwz", "-m", "common.debug", program, "twin")
    split_off(program, served / build_id(program) / "debuginfo")
    (served / build_id("common.debug")).mkdir()
    Path("common.debug").rename(served / build_id("common.debug") / "debuginfo")
    expect_same(Resolved(program), reference)


def test_debuginfod_without_the_file_or_with_a_wrong_one(served):
    program = build("split.c", "-g0")
    assert Resolved(program).warnings == []
    shutil.rmtree("cache")
    split_off(build("split.c", "-O1", output="other"), served / build_id(program) / "debuginfo")
    assert not Resolved(program).functions_of("split.c")


def test_silent_debuginfod_is_given_up(use_server):
    program = build("split.c", "-g0")
    with socket.create_server(("127.0.0.1", 0)) as server:
        use_server(server.getsockname()[1])
        start = time.monotonic()
        resolved = Resolved(program)
    assert time.monotonic() - start < 30
    assert "two_lines" in resolved.names and "debuginfod" in resolved.warnings[0]


def test_collection_finds_debug_file_by_build_id():
    program = build("split.c")
    name = build_id(program)
    split_off(program, f"debug/.build-id/{name[:2]}/{name[2:]}.debug")
    truth = collect(program, options=["-search-dir", "debug"])
    assert total(rows(), Function="inlined") == close(truth["inlined"])


@pytest.mark.parametrize("afterwards", ["rm once", "rm once; cp /bin/true once"])
def test_program_that_is_gone_before_the_end(sampler, afterwards):
    Path("once.c").write_text(f"""
        #include "truth.h"
        #include <stdlib.h>
        __attribute__((noipa)) void spin(double seconds) {{ BURN(seconds); }}
        int main(void) {{ spin(0.1); system("{afterwards}; rm -f once.c"); spin(0.2); }}""")
    collect(build("once.c"), sampler=sampler)
    assert total(rows(), Function="spin", Source_File="once.c") == close(0.3, 0.2)


def test_matrix_multiplication(sampler):
    collect(build("matrix.cpp", compiler="g++"), sampler=sampler)
    assert rows()[0]["Function"] == "multiply"
    inner_loop = line_of("matrix.cpp", "int k")
    assert rows("-group-by", "source-line")[0]["Source Line"] in (inner_loop, inner_loop + 1)
    assert summary()["warnings"] == []
    assert "c[i][j] +=" in calor("-report", "hotspots", "-r", "r", "-source-object",
                                 "function=multiply").stdout
