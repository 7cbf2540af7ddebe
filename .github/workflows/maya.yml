# Builds the plug-in for each Maya year and system whose devkit the repository's owner has supplied.
# docs/maya-testing.md says how to set the variable MAYA_DEVKITS. Without it, nothing runs.
name: maya
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    if: vars.MAYA_DEVKITS != ''
    strategy:
      fail-fast: false
      matrix:
        devkit: ${{ fromJSON(vars.MAYA_DEVKITS) }}
    name: Maya ${{ matrix.devkit.year }} ${{ matrix.devkit.system }}
    runs-on: ${{ matrix.devkit.system == 'windows' && 'windows-2022' || matrix.devkit.system == 'macos' && 'macos-14' || 'ubuntu-24.04' }}
    # Maya for Linux needs Rocky 8's older C library.
    container: ${{ matrix.devkit.system == 'linux' && 'rockylinux:8' || null }}
    defaults:
      run:
        shell: bash
    steps:
      - name: Install the compiler that Maya for Linux uses
        if: matrix.devkit.system == 'linux'
        run: |
          dnf install -y cmake gcc-toolset-11 git make mesa-libGL-devel mesa-libGLU-devel
          echo /opt/rh/gcc-toolset-11/root/usr/bin >> "$GITHUB_PATH"
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - name: Unpack the devkit
        env:
          ADDRESS: ${{ matrix.devkit.url }}
        run: |
          mkdir ../devkit && cd ../devkit
          curl --fail --location --silent --show-error --output archive "$ADDRESS"
          if [[ $ADDRESS == *.dmg ]]; then hdiutil attach archive -mountpoint volume; else cmake -E tar xf archive; fi
          header=$(find . -path '*/include/maya/MFnPlugin.h' -print -quit)
          cd "${header%/include/maya/MFnPlugin.h}"
          echo "DEVKIT_LOCATION=$(pwd -W 2>/dev/null || pwd)" >> "$GITHUB_ENV"
      - name: Build
        run: |
          cmake -S . -B build/maya
          cmake --build build/maya --config Release
      - uses: actions/upload-artifact@v4
        with:
          name: crowdSim-maya${{ matrix.devkit.year }}-${{ matrix.devkit.system }}
          path: |
            build/maya/crowdSim.so
            build/maya/crowdSim.bundle
            build/maya/Release/crowdSim.mll
          if-no-files-found: error
