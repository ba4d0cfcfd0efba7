# Applies what has changed since the tag `applied`, and then moves the tag, so that a run that fails or is skipped is
# made up for by the next. Create the tag once: git tag applied && git push origin applied
name: Apply
on:
  push:
    branches: [main]
permissions:
  contents: write
  id-token: write
concurrency: apply
env:
  TERRANE_URL: ${{ vars.TERRANE_URL }}
  TG_WORKING_DIR: live
jobs:
  apply:
    runs-on: ubuntu-latest
    environment: production
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: ./.github/actions/setup-terrane
      - run: terrane run --non-interactive --filter '...[applied]' --summary-file "$GITHUB_STEP_SUMMARY" -- apply
      - run: git push --force origin HEAD:refs/tags/applied
