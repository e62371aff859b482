name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # Tests install Debian's packages as root, and run some programs in a network namespace of their own.
    container:
      image: node:20-bookworm
      options: --init --privileged --shm-size=2g
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory '*'
      - run: .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm test
      - name: Try what differs by platform
        run: |
          node dist/cli/perch.js doctor --self-test
          node dist/cli/perch.js quit

  # On a machine of its own: the Keychain would ask before it gave the packaged app a key that the tests had made.
  macos-app:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Build the dmg and the zip
        run: npm run package
        env:
          CSC_LINK: ${{ secrets.CSC_LINK }}
          CSC_KEY_PASSWORD: ${{ secrets.CSC_KEY_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_APP_SPECIFIC_PASSWORD: ${{ secrets.APPLE_APP_SPECIFIC_PASSWORD }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
      - name: Install the app, open it and run its self-test
        timeout-minutes: 5
        run: |
          ditto -x -k release/Perch-*-mac-arm64.zip /Applications
          codesign --verify --deep /Applications/Perch.app
          open /Applications/Perch.app
          perch="$HOME/Library/Application Support/Perch/bin/perch"
          until [ -x "$perch" ]; do sleep 1; done
          "$perch" doctor --self-test
          "$perch" quit
      - uses: actions/upload-artifact@v4
        with:
          name: perch-macos
          if-no-files-found: error
          path: |
            release/*.dmg
            release/*.zip
            release/*.mcpb
