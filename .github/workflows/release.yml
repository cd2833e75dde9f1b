# Pushing the tag vX.Y.Z, for the version in Cargo.toml, makes a release with binaries and wheels.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  build:
    name: Build for ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
    strategy:
      matrix:
        # action/binary.sh downloads these by name.
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build the wheel
        uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Check and pack the binary
        shell: bash
        env:
          TARGET: ${{ matrix.target }}
        run: |
          binary=sqlsieve
          [[ $RUNNER_OS != Windows ]] || binary=sqlsieve.exe
          [[ $("target/$TARGET/release/$binary" --version) == "sqlsieve ${GITHUB_REF_NAME#v}" ]] || exit 1
          "target/$TARGET/release/$binary" scan --fail-on never test-corpus/demo
          mkdir dist
          cp wheels/*.whl dist
          tar -czf "dist/sqlsieve-$TARGET.tar.gz" LICENSE-APACHE LICENSE-MIT -C "target/$TARGET/release" "$binary"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    name: Make the release
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write # To create the release.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          merge-multiple: true
      - name: Attach the files and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          for archive in *.tar.gz; do sha256sum "$archive" >"$archive.sha256"; done
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
