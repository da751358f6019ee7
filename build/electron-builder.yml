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
  extendInfo:
    LSUIElement: true

linux:
  target: [deb, tar.gz]
  icon: assets/icon.png
  category: Development
  # The plain name belongs to the command line.
  executableName: session-watchdog-app
  maintainer: Session Watchdog maintainers
deb:
  fpm: [build/packaging/session-watchdog=/usr/bin/session-watchdog]
