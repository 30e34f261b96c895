#!/bin/sh
# Builds Herma and hands over to `herma install`.
set -eu

usage() {
    cat <<'TEXT'
Usage: ./install.sh [OPTIONS]

Builds Herma, installs it and wires it into Hermes or another agent. It goes into $HERMA_HOME, else
~/.hermes/herma, or without Hermes ~/.local/share/herma.

  --host NAME      act on claude, codex, gemini, opencode or all instead of on Hermes
  --profile NAME   act on this Hermes profile
  --all-profiles   act on every profile
  --preset NAME    start the hooks that have no config yet from this preset
  --shell-hooks    use plain shell hooks instead of the bridge plugin
  --dry-run        show the changes without making them
  --uninstall      take Herma out again; your configs, state and log stay
  --build-only     build, and print the folder that holds the executables
TEXT
}

fail() {
    echo "install.sh: $1" >&2
    exit 2
}

need_toolchain() {
    command -v cargo >/dev/null || PATH=$PATH:${CARGO_HOME:-${HOME:-}/.cargo}/bin
    command -v cargo >/dev/null ||
        fail "cargo was not found; install Rust (https://rustup.rs), then run this again"
    command -v "${CC:-cc}" >/dev/null ||
        fail "no C compiler was found; install build-essential, gcc or Xcode's command line tools"
}

# Builds one executable with these flags for rustc, and prints its path. Cargo is asked for the
# path, because its environment and its config files can all move it.
build() {
    name=$1
    shift
    # The link order knows functions by their names in this form.
    messages=$(CARGO_BUILD_RUSTFLAGS="${CARGO_BUILD_RUSTFLAGS:-} -Csymbol-mangling-version=v0" \
        cargo rustc --manifest-path "$source/Cargo.toml" --locked --profile release \
        --message-format=json-render-diagnostics --bin "$name" -- "$@") || return
    printf '%s\n' "$messages" | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# A hook starts over twice as fast when it is static and not relocatable. `herma` and `recall`
# resolve host names, which a static glibc cannot do.
build_static() {
    hook=$(build "$@" -C target-feature=+crt-static -C relocation-model=static) &&
        "$hook" --version >/dev/null
}

# `.ci/link-order.py` explains the order. It is for Rust's own linker: GNU ld takes minutes over it.
build_in_order() {
    lld=$(rustc --print target-libdir 2>/dev/null)/../bin/gcc-ld
    [ -d "$lld" ] && build_static "$1" -C link-arg=-B"$lld" -C link-arg=-fuse-ld=lld \
        -C link-arg=-Tsrc/bin/link-order.ld ${HERMA_LINK_MAPS:+-C "link-arg=-Wl,-Map=$HERMA_LINK_MAPS/$1.map"}
}

build_hook() {
    if [ "$(uname -s)" = Linux ]; then
        if build_in_order "$1" || build_static "$1"; then return; fi
        echo "install.sh: static linking does not work here; building $1 the ordinary way" >&2
    fi
    build "$1" >/dev/null
}

case $0 in
*/*) source=${0%/*} ;;
*) source=. ;;
esac

action=install
for argument; do
    shift
    case $argument in
    -h | --help) usage && exit ;;
    --uninstall | --build-only) action=${argument#--} ;;
    -p | --profile* | --host* | --all-profiles | --preset* | --shell-hooks | --dry-run | [!-]*)
        set -- "$@" "$argument"
        ;;
    *) fail "unknown option '$argument'; see ./install.sh --help" ;;
    esac
done

if [ "$action" = uninstall ]; then
    hermes_home=${HERMES_HOME:-${HOME:-}/.hermes}
    for folder in "${HERMA_HOME:-$hermes_home/herma}" "${XDG_DATA_HOME:-${HOME:-}/.local/share}/herma" \
        "$hermes_home"/profiles/*/herma; do
        installed=$folder/bin/herma
        case $("$installed" --version 2>/dev/null) in
        "herma "*) exec "$installed" uninstall "$@" ;;
        esac
    done
fi

need_toolchain
herma=$(build herma)
if [ "$action" != uninstall ]; then
    for name in guard validate perception-context; do
        build_hook "$name"
    done
    build recall >/dev/null
fi

if [ "$action" = build-only ]; then
    echo "${herma%/*}"
else
    exec "$herma" "$action" "$@"
fi
