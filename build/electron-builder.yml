appId: app.session-watchdog
directories:
  output: release
  buildResources: assets
# Everything but Electron is already in the bundles.
files: [dist/**, assets/**]
npmRebuild: false
publish: null
extraResources:
  - from: build/packaging
    to: bin
    filter: [session-watchdog*]
  - from: dist/config.schema.json
    to: config.schema.json

win:
  target: nsis
  icon: assets/icon.ico
nsis:
  oneClick: true
  perMachine: false

mac:
  target: dmg
  icon: assets/icon.icns
  category: public.app-category.developer-tools
  # Signed ad hoc, as macOS calls an app with no signature damaged. The hardened runtime would refuse its libraries then.
  identity: "-"
  hardenedRuntime: false
  extendInfo:
    LSUIElement: true

linux:
  target: [tar.gz, deb]
  icon: assets/icon.png
  category: Development
  # The plain name belongs to the command line.
  executableName: session-watchdog-app
  maintainer: Session Watchdog maintainers
  # package.ts gives the product another name on Linux.
  desktop:
    entry:
      Name: Session Watchdog
      StartupWMClass: Session Watchdog
deb:
  # This replaces electron-builder's own list, which lacks the first two.
  depends:
    - libgbm1
    - libasound2t64 | libasound2
    - libatspi2.0-0
    - libgtk-3-0
    - libnotify4
    - libnss3
    - libsecret-1-0
    - libuuid1
    - libxss1
    - libxtst6
    - xdg-utils
  fpm:
    - build/packaging/session-watchdog=/usr/bin/session-watchdog
