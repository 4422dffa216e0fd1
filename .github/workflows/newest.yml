# Fresh fastai installs break through indirect dependencies. Find out before the learners do.
name: newest versions
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - uses: quarto-dev/quarto-actions/setup@v2
      - run: npm install --global configurable-http-proxy
      - name: Drop the pins, and keep only the bounds in pyproject.toml
        run: truncate --size 0 constraints.txt
      - run: python run.py test
  lessons: # [dev] holds fastcore back, and a learner's own pip command does not
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - run: python -m tools.colab /dev/null
