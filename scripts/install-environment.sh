#!/usr/bin/env bash
# Creates or updates the conda environment at PREFIX, with micromamba, mamba or conda from PATH.
# With none of them, it first gets micromamba from its makers' release into .tools/.
# LITHIFY_MICROMAMBA_URL names a mirror: a folder that holds that release's files.
set -euo pipefail

if (($# != 2)); then
  echo "usage: $0 ENVIRONMENT_YML PREFIX" >&2
  exit 2
fi
specification=$(realpath "$1")
prefix=$(realpath -m "$2")
tools=$(realpath "$(dirname "$0")/..")/.tools

version=2.3.3-0
release=${LITHIFY_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/$version}

download_micromamba() {
  local url=$release/micromamba-linux-64 download=$tools/micromamba.partial published actual
  echo "Getting micromamba from $url" >&2
  mkdir -p "$tools"
  published=$(curl --fail --silent --show-error --location "$url.sha256")
  curl --fail --silent --show-error --location --output "$download" "$url"
  actual=$(sha256sum <"$download")
  if [[ ${actual:0:64} != "${published:0:64}" ]]; then
    rm "$download"
    echo "error: $url does not match its published checksum, so it was not installed" >&2
    exit 1
  fi
  chmod +x "$download"
  mv "$download" "$tools/micromamba"
}

if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
  installer=$tools/micromamba
  [[ -x $installer ]] || download_micromamba
  # Keeps its package cache out of the home folder.
  export MAMBA_ROOT_PREFIX=$tools/mamba
fi

# Not every installer's `env` commands have --yes, but all read these.
export CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
if [[ -d $prefix/conda-meta ]]; then action=update; else action=create; fi
"$installer" env "$action" --prefix "$prefix" --file "$specification"
