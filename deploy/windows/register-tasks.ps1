# Registers Gapferry's scheduled tasks. Run in an elevated PowerShell, after `init`. Running it again replaces them.
param(
    [string]$Prefix = "$env:ProgramFiles\Gapferry",
    [string]$Backups = "$env:ProgramData\Gapferry\backups",
    [int]$Keep = 14
)
$ErrorActionPreference = 'Stop'

$installed = Get-Content -Raw -Encoding UTF8 "$Prefix\installed.json" | ConvertFrom-Json
$role = if ($installed.side -eq 'inside') { 'portal' } else { 'agent' }

# Only Local Service, the system and administrators may read the keys. SIDs, since names differ by language.
New-Item -ItemType Directory -Force $Backups | Out-Null
foreach ($folder in $installed.home, $Backups) {
    icacls $folder /inheritance:r /grant:r '*S-1-5-19:(OI)(CI)M' '*S-1-5-18:(OI)(CI)F' '*S-1-5-32-544:(OI)(CI)F'
    if ($LASTEXITCODE) { throw "icacls failed on $folder" }
    if (Get-ChildItem -Force $folder) { icacls "$folder\*" /reset /t /q }
}

function Register-Gapferry($Name, $Arguments, $Trigger) {
    $log = Join-Path $installed.home "logs\task-$($Name.ToLower()).log"
    $action = New-ScheduledTaskAction -Execute "$Prefix\deploy\run-task.cmd" -Argument "`"$log`" $Arguments"
    $principal = New-ScheduledTaskPrincipal -UserId 'S-1-5-19' -LogonType ServiceAccount
    $settings = New-ScheduledTaskSettingsSet -ExecutionTimeLimit ([TimeSpan]::Zero) -StartWhenAvailable `
        -AllowStartIfOnBatteries -DontStopIfGoingOnBatteries -RestartCount 3 -RestartInterval (New-TimeSpan -Minutes 1)
    Register-ScheduledTask -TaskPath '\Gapferry\' -TaskName $Name -Action $action -Trigger $Trigger `
        -Principal $principal -Settings $settings -Force
}

$atStartup = New-ScheduledTaskTrigger -AtStartup
if ($role -eq 'portal') {
    Register-Gapferry 'Portal' 'portal serve' $atStartup
    Register-Gapferry 'Import' 'portal import --watch' $atStartup
} else {
    Register-Gapferry 'Agent' 'agent console --no-open' $atStartup
    $desktop = [Environment]::GetFolderPath('CommonDesktopDirectory')
    Set-Content -Encoding ASCII "$desktop\Gapferry.url" '[InternetShortcut]', 'URL=http://127.0.0.1:8090/'
}
# A backslash at its end would swallow the quote.
$place = $Backups.Replace('\', '/')
Register-Gapferry 'Backup' "$role backup `"$place`" --keep $Keep" (New-ScheduledTaskTrigger -Daily -At '02:30')
