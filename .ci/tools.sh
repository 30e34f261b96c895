# shellcheck shell=sh
# Sourced by the checks. Installs the tools they need below the build folder.

cd "$(dirname "$0")/.." || exit
target=${CARGO_TARGET_DIR:-$PWD/target}
tools=$target/tools
PATH=$tools/python/bin:$PATH:$tools/conda/bin

# Installs Python packages in the virtual environment $tools/$1.
install_python() {
    environment=$tools/$1
    shift
    [ -x "$environment/bin/pip" ] || python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet "$@"
}

need_python_tools() {
    install_python python mypy==2.5.0 pytest==9.2.0 ruff==0.17.8
}

need_shell_linters() {
    command -v actionlint >/dev/null && command -v shellcheck >/dev/null && return
    micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge actionlint shellcheck
}

need_hermes() {
    [ -n "${HERMES_BIN:-}" ] && return
    install_python hermes 'hermes-agent[anthropic]==0.19.0'
    export HERMES_BIN="$tools/hermes/bin/hermes"
}
