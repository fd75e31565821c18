"""The recipe for Spack 1.0 and later. It builds the git checkout that holds it."""

from pathlib import Path
from typing import List

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class LikwidAuto(CMakePackage):
    """A profiler for OpenMP, pthread and MPI programs that needs no code change, rebuild or privileges."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")

    version("main", branch="main")

    variant("libpfm4", default=True, description="Take libpfm4's event names")
    # Zydis is loaded at run time, and Spack's recipe does not ask for its shared library. Use an external one.
    variant("zydis", default=False, when="target=x86_64:", description="Tell the vector width of hot loops")
    variant("lua", default=False, description="Build the Lua module")
    variant("fortran", default=False, description="Build likwid.mod with gfortran")
    variant("cuda", default=False, description="Measure GPU markers")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("llvm-openmp", type="build")  # For omp-tools.h.
    depends_on("cli11@2.1:", type="build")
    depends_on("elfutils@0.188:")
    depends_on("fmt@9.1:")
    depends_on("hwloc@2.9:")
    depends_on("libunwind@1.6:")
    depends_on("muparser@2.3.3:")
    depends_on("simdjson@3:")
    depends_on("utf8proc@2.8:")
    depends_on("yaml-cpp@0.7:")
    depends_on("zlib-api")
    depends_on("libpfm4@4.13:", when="+libpfm4")
    depends_on("zydis@4", when="+zydis")
    depends_on("lua@5.4", when="+lua")
    depends_on("cuda@12.8:", when="+cuda")

    conflicts("%gcc@:11", msg="It needs GCC 12 or later")
    conflicts("platform=darwin", msg="It needs Linux")
    conflicts("platform=windows", msg="It needs Linux")

    def cmake_args(self) -> List[str]:
        parts = ("libpfm4", "Zydis", "Lua", "Fortran", "CUDA")
        left_out = [part for part in parts if not self.spec.satisfies("+" + part.lower())]
        return [
            self.define("BUILD_TESTING", False),
            self.define("LIKWID_AUTO_WERROR", False),
            self.define("LIKWID_AUTO_WITHOUT", left_out),
        ]
