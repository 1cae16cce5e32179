name: release
on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24, package-manager-cache: false }
      - uses: actions/setup-python@v6
        with: { python-version: "3.13" }
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: The tag names the version in Cargo.toml
        run: test "v$(cargo pkgid | sed 's/.*[#@]//')" = "$GITHUB_REF_NAME"
      - run: .ci/package dist
      - name: Each package installs and runs
        run: |
          npm install --global ./dist/*.tgz
          auic check specs
          npm uninstall --global auic
          python -m pip install dist/*.whl
          auic check specs
      - name: Keep one copy of the package that all platforms share
        if: matrix.runner != 'ubuntu-24.04'
        run: rm dist/auic-[0-9]*.tgz
      - uses: actions/upload-artifact@v6
        with: { name: "${{ matrix.runner }}", path: dist }

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with: { path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md." dist/*
        env: { GH_TOKEN: "${{ github.token }}" }
