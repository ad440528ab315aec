name: Refresh image tables

on:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:

permissions:
  contents: read

concurrency: refresh-tables

jobs:
  # Reads other projects' files, so it has no right to write.
  generate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci --ignore-scripts
      - name: Write the tables and the bundle
        run: |
          git clone --depth 1 https://github.com/knative/operator "$RUNNER_TEMP/knative"
          git clone --filter=blob:none --no-checkout https://github.com/tigera/operator "$RUNNER_TEMP/tigera"
          node scripts/knative-table.mjs "$RUNNER_TEMP/knative"
          node scripts/tigera-table.mjs "$RUNNER_TEMP/tigera"
          npx prettier --write src/overrides/*/table.json
          npm run bundle
          git add src/overrides dist
          git diff --cached --binary > "$RUNNER_TEMP/tables.patch"
      - uses: actions/upload-artifact@v6
        with:
          name: tables
          path: ${{ runner.temp }}/tables.patch

  propose:
    needs: generate
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v7
        with:
          name: tables
          path: ${{ runner.temp }}
      - name: Open or update the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          BRANCH: refresh-tables
          TITLE: Refresh the operators' image tables
        run: |
          [ -s "$RUNNER_TEMP/tables.patch" ] || exit 0
          git switch -c "$BRANCH"
          git apply --index "$RUNNER_TEMP/tables.patch"
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit -m "$TITLE"
          git push --force origin "$BRANCH"
          [ -n "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ] || gh pr create --title "$TITLE" \
            --body 'The tables hold names only. Check the new releases for changed override rules. Close and reopen this pull request to run CI.'
