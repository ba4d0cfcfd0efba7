name: Set up Terrane
description: Installs Terrane and OpenTofu. Add the step that signs in to your cloud.
runs:
  using: composite
  steps:
    - uses: opentofu/setup-opentofu@v1
      with:
        tofu_wrapper: false
    - shell: bash
      run: |
        mkdir -p "$RUNNER_TEMP/bin"
        curl --fail --silent --show-error --location --output "$RUNNER_TEMP/bin/terrane" "${TERRANE_URL:?Set the variable TERRANE_URL}"
        chmod +x "$RUNNER_TEMP/bin/terrane"
        echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
