# shellcheck shell=sh
# Sourced by the checks. Installs the tools they need in $HERMA_TOOLS, or below the build folder.

cd "$(dirname "$0")/.." || exit
target=${CARGO_TARGET_DIR:-$PWD/target}
tools=${HERMA_TOOLS:-$target/tools}
PATH=$tools/python/bin:$PATH:$tools/conda/bin

# Installs Python packages in the virtual environment $tools/$1.
install_python() {
    environment=$tools/$1
    shift
    [ "$(cat "$environment/installed" 2>/dev/null)" != "$*" ] || return 0
    [ -x "$environment/bin/pip" ] || python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet "$@"
    echo "$*" >"$environment/installed"
}

need_python_tools() {
    install_python python mypy==2.5.0 pytest==9.2.0 pytest-xdist==3.8.0 ruff==0.17.8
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

# The other hosts. Their install scripts only copy an executable that the tests find where it is.
need_hosts() {
    set -- @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
    export HERMA_HOSTS="$tools/hosts/node_modules"
    [ "$(cat "$tools/hosts/installed" 2>/dev/null)" != "$*" ] || return 0
    npm install --prefix "$tools/hosts" --ignore-scripts --no-audit --no-fund --loglevel=error "$@"
    echo "$*" >"$tools/hosts/installed"
}
