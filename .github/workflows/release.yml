# Releases the version in package.json. Raise it, add its section to CHANGELOG.md, merge, then run this on main.
name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

jobs:
  ci:
    if: github.ref == 'refs/heads/main'
    uses: ./.github/workflows/ci.yml

  release:
    needs: ci
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - name: Tag the version and move the major tag
        run: node scripts/release.mjs >"$RUNNER_TEMP/notes.md"
      - name: Publish the release, with the package
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version=$(node -p 'require("./package.json").version')
          options=(--verify-tag --notes-file "$RUNNER_TEMP/notes.md")
          if [[ $version == *-* ]]; then options+=(--prerelease); fi
          gh release create "v$version" "$(npm pack --silent)" "${options[@]}"
