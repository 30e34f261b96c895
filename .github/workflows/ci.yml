name: CI

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/lint

  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        script: [test, hermes, package]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/${{ matrix.script }}

  readme:
    runs-on: ubuntu-latest
    container: ubuntu:24.04
    steps:
      - name: Install what the README takes for granted
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends build-essential ca-certificates git python3 rustup
          rustup default stable
          git config --system --add safe.directory '*'
      - uses: actions/checkout@v4
      - run: .ci/readme.py
