# shellcheck shell=bash
# For the other scripts: compilers and libraries from conda-forge, which need no root.

conda_installer() { command -v micromamba || command -v mamba || command -v conda; }

# conda_install PREFIX PACKAGE...: makes sure that the folder has them. Downloads stay beside it, off the home folder's quota.
conda_install() {
    local prefix=$1 packages=("${@:2}") action=create installer
    [[ -f $prefix/asked-for ]] && ! printf '%s\n' "${packages[@]}" | grep -qvxFf "$prefix/asked-for" && return
    installer=$(conda_installer) || { echo "$0: this needs micromamba or conda" >&2; return 2; }
    [[ ! -d $prefix/conda-meta ]] || action=install
    echo "Taking ${#packages[@]} packages from conda-forge into $prefix" >&2
    mkdir -p "${prefix%/*}"
    CONDA_PKGS_DIRS=${CONDA_PKGS_DIRS:-$prefix-downloads} "$installer" "$action" --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "${packages[@]}" &>"$prefix.log" || { cat "$prefix.log" >&2; return 1; }
    printf '%s\n' "${packages[@]}" >>"$prefix/asked-for"
}

# conda_enter PREFIX: uses the folder's programs from now on, and sets conda_options for CMake. Its compilers have a glibc
# of their own, so the headers and libraries of the system and of loaded modules must stay out.
conda_enter() {
    export PATH=$1/bin:$PATH
    unset CC CXX FC CFLAGS CXXFLAGS FFLAGS LDFLAGS CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH \
        LD_RUN_PATH PKG_CONFIG_PATH
    conda_options=(-DCMAKE_PREFIX_PATH="$1" -DCMAKE_{C,ASM}_COMPILER="$1/bin/gcc" -DCMAKE_CXX_COMPILER="$1/bin/g++"
        -DCMAKE_FIND_USE_{CMAKE_SYSTEM,CMAKE_ENVIRONMENT,SYSTEM_ENVIRONMENT}_PATH=OFF -DLIKWID_AUTO_WITHOUT=CUDA)
}

# Once scripts/deps has made this folder, every build uses it.
conda_prefix=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/build/conda
# shellcheck disable=SC2034
conda_options=()
conda_enter_if_made() { [[ ! -f $conda_prefix/asked-for ]] || conda_enter "$conda_prefix"; }
