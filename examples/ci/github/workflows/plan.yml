# Plans what a pull request affects, on up to four machines, and comments with each job's summary.
name: Plan
on: pull_request
permissions:
  contents: read
  id-token: write
  pull-requests: write
env:
  TERRANE_URL: ${{ vars.TERRANE_URL }}
  TG_WORKING_DIR: live
jobs:
  select:
    runs-on: ubuntu-latest
    outputs:
      jobs: ${{ steps.select.outputs.jobs }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: ./.github/actions/setup-terrane
      - id: select
        run: |
          jobs=$(terrane ci github --matrix --jobs 4 --filter "...[origin/$GITHUB_BASE_REF]")
          printf 'jobs=%s\n' "$jobs" >> "$GITHUB_OUTPUT"
  plan:
    name: plan ${{ matrix.job }}
    needs: select
    if: needs.select.outputs.jobs != '[]'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.select.outputs.jobs) }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup-terrane
      - env:
          UNITS: ${{ matrix.units }}
        run: |
          printf '%s\n' "$UNITS" > "$RUNNER_TEMP/units"
          terrane run --all --filters-file "$RUNNER_TEMP/units" --summary-file "$PWD/summary.md" -- plan
      - if: ${{ !cancelled() && hashFiles('summary.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file summary.md
