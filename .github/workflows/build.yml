name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, system: linux }
          - { os: macos-latest, system: mac }
          - { os: windows-latest, system: win }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
      # A deb package must name a home page.
      - run: npm pkg set "homepage=${{ github.server_url }}/${{ github.repository }}"
      # With the system named, a package that cannot be built fails the job.
      - run: npm run package -- --${{ matrix.system }}
        shell: bash
        env:
          # Otherwise a pull request's app is left unsigned. An ad hoc signature needs no secret.
          CSC_FOR_PULL_REQUEST: "true"
      - uses: actions/upload-artifact@v4
        with:
          name: session-watchdog-${{ matrix.os }}
          path: |
            release/*.exe
            release/*.dmg
            release/*.deb
            release/*.tar.gz
