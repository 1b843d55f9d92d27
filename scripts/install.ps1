# Installs evalsmith for the current Windows user. Settings, all optional:
#   EVALSMITH_VERSION      the version to install, such as 0.1.0 (default: the latest)
#   EVALSMITH_INSTALL_DIR  where to put it (default: ~\.local\bin)
#   EVALSMITH_BASE_URL     the folder that holds the archives and SHA256SUMS: a mirror, or file:// for an air gap
#   EVALSMITH_REPOSITORY   the repository whose releases to use when there is no EVALSMITH_BASE_URL

# One block that throws and never exits: under Invoke-Expression, variables and an exit would reach the user's shell.
& {
  $ErrorActionPreference = 'Stop'
  # The progress bar makes downloads many times slower in Windows PowerShell.
  $ProgressPreference = 'SilentlyContinue'

  # Filled in by `deno task release`.
  $published_at = ''

  function Get-Target {
    # The first is set only for a 32-bit shell on a 64-bit system.
    $processor = "$env:PROCESSOR_ARCHITEW6432"
    if (-not $processor) { $processor = "$env:PROCESSOR_ARCHITECTURE" }
    $architecture = @{ AMD64 = 'x86_64'; ARM64 = 'aarch64' }[$processor]
    if (-not $architecture) { throw 'This installer is for 64-bit Windows. On Linux and macOS, use install.sh.' }
    "$architecture-pc-windows-msvc"
  }

  function Get-ReleaseFolder {
    if ($env:EVALSMITH_BASE_URL) { return $env:EVALSMITH_BASE_URL.TrimEnd('/', '\') }
    $repository = if ($env:EVALSMITH_REPOSITORY) { $env:EVALSMITH_REPOSITORY } else { $published_at }
    if (-not $repository) {
      throw 'This installer knows of no published release. Set EVALSMITH_BASE_URL (in the action, base-url) to a ' +
      'release folder, or run "deno task install" in a clone.'
    }
    if ($version) { "$repository/releases/download/v$version" } else { "$repository/releases/latest/download" }
  }

  function Get-ReleaseFile($name) {
    $url = "$base/$name"
    $path = Join-Path $stage $name
    try {
      if ($url -match '^https?://') { Invoke-WebRequest -UseBasicParsing -Uri $url -OutFile $path }
      elseif ($url -match '^file://') { Copy-Item -LiteralPath ([Uri]$url).LocalPath -Destination $path }
      else { Copy-Item -LiteralPath $url -Destination $path }
    } catch {
      # A mirror's address may hold a password, which must not reach a log.
      throw ("Cannot get ${url}: $($_.Exception.Message)" -replace '://[^/]*@', '://')
    }
    $path
  }

  function Assert-Checksum($sums, $path) {
    $name = Split-Path -Leaf $path
    $line = Get-Content -LiteralPath $sums | Where-Object { ($_ -split '[\s*]+')[1] -eq $name } | Select-Object -First 1
    if (-not $line) { throw "SHA256SUMS has no checksum for $name, so nothing was installed." }
    if (($line -split '\s')[0] -ne (Get-FileHash -Algorithm SHA256 -LiteralPath $path).Hash) {
      throw "$name does not match its checksum in SHA256SUMS, so nothing was installed. Download it again."
    }
  }

  $version = "$env:EVALSMITH_VERSION" -replace '^v|^latest$'
  if ($version -notmatch '^(\d[0-9a-z.+-]*)?\z') { throw 'The version must be "latest" or look like 0.1.0.' }
  $archiveName = "evalsmith-$(Get-Target).zip"
  $base = Get-ReleaseFolder
  $folder = if ($env:EVALSMITH_INSTALL_DIR) { $env:EVALSMITH_INSTALL_DIR } else { Join-Path $HOME '.local/bin' }
  $folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)
  $installed = Join-Path $folder 'evalsmith.exe'

  # Beside the destination, so that the last step is a rename within one volume.
  $stage = [IO.Directory]::CreateDirectory((Join-Path $folder ".evalsmith-download-$([Guid]::NewGuid())")).FullName
  try {
    $sums = Get-ReleaseFile 'SHA256SUMS'
    $archive = Get-ReleaseFile $archiveName
    Assert-Checksum $sums $archive
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory($archive, $stage)
    $executable = Join-Path $stage 'evalsmith.exe'
    $reported = try { & $executable --version } catch { $null }
    if (-not $reported -or $LASTEXITCODE -ne 0) {
      throw 'The downloaded evalsmith does not run on this machine, so nothing was installed.'
    }
    if ($version -and $reported -ne $version) {
      throw "The release folder holds version $reported, not $version, so nothing was installed."
    }
    # Windows lets a running program be renamed but not overwritten, hence the backup name.
    if (Test-Path -LiteralPath $installed) { [IO.File]::Replace($executable, $installed, (Join-Path $stage 'old.exe')) }
    else { [IO.File]::Move($executable, $installed) }
  } finally {
    Remove-Item -LiteralPath $stage -Recurse -Force -ErrorAction SilentlyContinue
  }

  "Installed evalsmith $reported as $installed"
  if (($env:PATH -split [IO.Path]::PathSeparator) -notcontains $folder) { "Add $folder to your PATH." }
}
