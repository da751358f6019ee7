@echo off
rem The installed app's command line: the app itself serves as Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Session Watchdog.exe" "%~dp0..\app.asar\dist\cli.cjs" %*
