@echo off
rem run-task LOG WORDS: runs `gapferry WORDS` and keeps what it prints, which Task Scheduler would throw away.
setlocal
set "log=%~1"
if not exist "%~dp1" mkdir "%~dp1"
if exist "%log%" for %%f in ("%log%") do if %%~zf gtr 10000000 move /y "%log%" "%log%.1" >nul
rem A process of the last run may still hold the file. Then the second `set` is not run.
set "log=%~dpn1-2.log"
set "log=%~1" >>"%~1"
echo %date% %time% %2 %3 >>"%log%"
call "%~dp0..\bin\gapferry.cmd" %2 %3 %4 %5 %6 %7 %8 %9 >>"%log%" 2>&1
exit /b %errorlevel%
