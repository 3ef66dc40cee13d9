# shellcheck shell=bash
# The Debian 12 packages that Calor needs, and how to install those that are missing.
# shellcheck disable=SC2034  # The scripts that source this file use the lists.

collector_packages=(
  gcc libc6-dev meson ninja-build pkg-config
  libarchive-dev libdebuginfod-dev libdeflate-dev libdw-dev libelf-dev libexpat1-dev libglib2.0-dev
  libiberty-dev libjson-glib-dev liblzma-dev libotf2-trace-dev libpfm4-dev libzstd-dev libzydis-dev
)

gui_packages=(
  adwaita-icon-theme gettext libadwaita-1-dev libgtk-4-dev libgtksourceview-5-dev librsvg2-common
  libxml2-utils
)

test_packages=(
  ca-certificates clang-format clang-tidy flake8 git mypy python3-pytest shellcheck
  binutils clang dwz g++ gfortran libc6-dbg libclang-rt-dev libomp-dev libtbb-dev lld llvm mount
  sqlite3 zstd
  bash-completion locales man-db util-linux valgrind xz-utils
  munge openssh-client openssh-server slurm-client slurmctld slurmd
  libc++-dev libc++abi-dev libjemalloc2 linux-perf nodejs python3-dev python3-numpy
  libmpich-dev libopenmpi-dev mpich openmpi-bin otf2-tools python3-mpi4py
  chromium
  appstream at-spi2-core dbus dbus-x11 desktop-file-utils fonts-cantarell fonts-dejavu-core
  gir1.2-atspi-2.0 imagemagick openbox python3-gi python3-pyatspi x11-apps xauth xclip xdotool xvfb
)

packaging_packages=(
  build-essential debhelper fakeroot flatpak flatpak-builder flatpak-xdg-utils lintian
)

# What the tests take from conda-forge, by the folder that it goes to.
declare -A conda_tools=(
  [py3.12]='python=3.12' [py3.13]='python=3.13' [py3.14]='python=3.14'
  [tools]='go-nocgo gprof2dot ittapi-static'
)

say() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
  say "$@"
  exit 1
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "there is no apt-get here; if the build fails, install the equivalents of: $*"
    return
  fi

  local package missing=() as_root=()
  local -A installed=()
  while read -r package; do
    installed[$package]=1
  done < <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
    sed -n 's/^installed //p')
  for package in "$@"; do
    [[ -v installed[$package] ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local remedy="as root, run: apt-get update && apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing and there is no sudo; $remedy"
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
    apt-get -qq -o DPkg::Lock::Timeout=120)
  # One broken source fails the update, though the others may serve all that is needed.
  "${apt[@]}" update </dev/null >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >/dev/null ||
    die "cannot install the missing packages; $remedy"
}

# Without micromamba, the tests that need these are skipped.
install_conda_tools() {
  local top=$1 name wanted
  if ! command -v micromamba >/dev/null; then
    say "there is no micromamba here, so the tests that need ${conda_tools[*]} will be skipped"
    return
  fi
  for name in "${!conda_tools[@]}"; do
    [[ ! -f $top/$name/packages || $(<"$top/$name/packages") != "${conda_tools[$name]}" ]] || continue
    say "installing ${conda_tools[$name]} from conda-forge"
    read -ra wanted <<<"${conda_tools[$name]}"
    micromamba create -q -y -p "$top/$name" --override-channels -c conda-forge "${wanted[@]}" \
      </dev/null >&2 || die "cannot install ${wanted[*]}; check that conda-forge can be reached"
    echo "${conda_tools[$name]}" >"$top/$name/packages"
  done
}
