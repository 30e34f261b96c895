name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        # The oldest supported Ubuntu, because `herma` needs a glibc at least as new as the builder's.
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cargo/registry
            target
          key: release-${{ matrix.os }}-${{ hashFiles('Cargo.*') }}
      - run: cargo test --locked
      - run: .ci/package
      - run: .ci/archive dist
      - name: Check that the tag names this version
        run: ls dist/"herma-${GITHUB_REF_NAME#v}"-*.tar.gz
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist

  publish:
    needs: archive
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
